//! The layout of saved results: a line `cpss KIND FORMAT VERSION`, and then records.
//!
//! A record is postcard in a gzip member of its own, whose checksum tells a whole one from a damaged or half-written one.

use std::io::Read;

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Raise this when any saved type changes.
const FORMAT: u32 = 2;
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

pub fn title(kind: &str) -> Vec<u8> {
    format!("cpss {kind} {FORMAT} {VERSION}\n").into_bytes()
}

/// What follows the title.
pub fn after_title<'a>(kind: &str, bytes: &'a [u8]) -> Result<&'a [u8]> {
    let parse = || {
        let rest = bytes.strip_prefix(format!("cpss {kind} ").as_bytes())?;
        let end = rest.iter().position(|byte| *byte == b'\n')?;
        let (format, version) = str::from_utf8(&rest[..end]).ok()?.split_once(' ')?;
        Some((format.parse::<u32>().ok()?, version, &rest[end + 1..]))
    };
    let (format, version, records) = parse().with_context(|| format!("it is not a {kind} that cpss saved"))?;
    ensure!(format <= FORMAT, "its format {format} is newer than this cpss reads; use cpss {version}, which saved it");
    ensure!(
        format == FORMAT && version == VERSION,
        "cpss {version} saved it, and this is cpss {VERSION}, whose runs may differ"
    );
    Ok(records)
}

pub fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    let plain = postcard::to_stdvec(value).context("cannot save the results; is the model's path UTF-8?")?;
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    std::io::Write::write_all(&mut encoder, &plain)?;
    Ok(encoder.finish()?)
}

/// Reads one record and moves on, if it is whole.
pub fn decode<T: DeserializeOwned>(unread: &mut &[u8]) -> Option<T> {
    let (mut decoder, mut plain) = (GzDecoder::new(*unread), Vec::new());
    decoder.read_to_end(&mut plain).ok()?;
    let value = postcard::from_bytes(&plain).ok()?;
    *unread = decoder.into_inner();
    Some(value)
}
