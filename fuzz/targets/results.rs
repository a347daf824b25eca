//! Reads a part or a journal, and plays back the runs of a part.
//!
//! An input is tried as a file, and as the contents of records, since a fuzzer would never get past their checksums.
#![no_main]

use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

use cpss_compiler::{Executable, Options, check, integrate, lower};
use cpss_runtime::{Observer, Settings, analyse_recorded};
use cpss_study::{FORMAT, Job, Journal, Part, complete_set};
use flate2::Compression;
use flate2::read::GzEncoder;

const MODEL: &str = include_str!("results.cpss");
const SEPARATOR: u8 = b'|';

static EXECUTABLE: LazyLock<Executable> = LazyLock::new(|| {
    let files: &[(&str, &str)] = &[("model.cpss", MODEL)];
    let network = integrate(check(&files, Path::new("model.cpss"), &[]).model.expect("the model is right"));
    lower(&network, &Options { queries: network.queries.iter().collect(), trace: false }).expect("the model is small")
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let _ = (Part::read(input), Journal::read(input));
    if let Ok(journal) = Journal::read(&saved("journal", input.split(|byte| *byte == SEPARATOR))) {
        let _ = journal.check_is_of(&journal.job, [0; 32]);
        journal.job.arguments();
    }
    if let Ok(part) = Part::read(&saved("part", [input].into_iter())) {
        merge(part);
    }
});

fn saved<'a>(kind: &str, records: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    let mut file = format!("cpss {kind} {FORMAT} 0.1.0\n").into_bytes();
    for record in records.take(4) {
        GzEncoder::new(record, Compression::none()).read_to_end(&mut file).expect("a vector takes any bytes");
    }
    file
}

fn merge(part: Part) {
    let Job { settings, .. } = part.job;
    let settings = Settings { runs: Some(settings.runs.unwrap_or(u64::MAX).min(20)), ..settings };
    for (point, share) in part.shares.iter().enumerate().take(2) {
        part.job.values_at(point);
        let _ =
            analyse_recorded(&EXECUTABLE.program, settings, &Vec::from_iter(share.runs.first()), &Observer::default());
    }
    let _ = complete_set(vec![("part".to_owned(), part)]);
}
