//! The layout of saved results: a line `cpss KIND FORMAT VERSION`, and then records.
//!
//! A record is postcard in a gzip member of its own, whose checksum tells a whole one from a damaged or half-written one.
//! Zeros follow a member that packs better than [`MAX_EXPANSION`] allows.

use std::io::{Read, Write};

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The version of the layout of parts and journals. Raise it when any saved type changes.
pub const FORMAT: u32 = 3;
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
/// A record unpacks to at most this many times its size. A limit from the saved job would be none, as a forged file
/// can claim any job.
const MAX_EXPANSION: usize = 4;

pub fn title(kind: &str) -> Vec<u8> {
    format!("cpss {kind} {FORMAT} {VERSION}\n").into_bytes()
}

/// Whether the bytes start like a file of this kind, of any version.
pub fn is_of_kind(kind: &str, start: &[u8]) -> bool {
    start.starts_with(format!("cpss {kind} ").as_bytes())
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
    encoder.write_all(&plain)?;
    let mut record = encoder.finish()?;
    record.resize(padded(record.len(), plain.len()), 0);
    Ok(record)
}

/// Reads one record and moves on, if it is whole.
pub fn decode<T: DeserializeOwned>(unread: &mut &[u8]) -> Option<T> {
    let (mut decoder, mut plain) = (GzDecoder::new(*unread), Vec::new());
    // One byte more than fits makes the record longer than the file.
    let limit = unread.len().saturating_mul(MAX_EXPANSION) as u64;
    decoder.by_ref().take(limit.saturating_add(1)).read_to_end(&mut plain).ok()?;
    let rest = unread.get(padded(unread.len() - decoder.into_inner().len(), plain.len())..)?;
    let value = postcard::from_bytes(&plain).ok()?;
    *unread = rest;
    Some(value)
}

fn padded(packed: usize, plain: usize) -> usize {
    packed.max(plain.div_ceil(MAX_EXPANSION))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_that_pack_well_are_read_back_in_turn() {
        let values = [0, 1, 99, 100_000, 100_001, 7].map(|length| vec![1u8; length]);
        let file = values.iter().flat_map(|value| encode(value).unwrap()).collect::<Vec<u8>>();
        let mut unread = &file[..];
        assert_eq!(Vec::from_iter(std::iter::from_fn(|| decode::<Vec<u8>>(&mut unread))), values);
        assert!(unread.is_empty());
    }

    #[test]
    fn a_record_that_unpacks_to_over_four_times_its_size_is_refused() {
        // With the three bytes of its length, that is 100,000.
        let record = encode(&vec![0u8; 99_997]).unwrap();
        assert_eq!(record.len(), 25_000);
        for (length, is_read) in [(25_000, true), (24_999, false), (1000, false)] {
            assert_eq!(decode::<Vec<u8>>(&mut &record[..length]).is_some(), is_read, "{length}");
        }
    }
}
