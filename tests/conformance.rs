//! The models in `tests/conformance/`, whose `// expect` lines were derived on paper.

mod common;

use std::path::PathBuf;

use libtest_mimic::{Arguments, Trial};

const RUNS: u64 = 200_000;

fn main() {
    let entries = std::fs::read_dir(common::root().join("tests/conformance")).unwrap();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let trials = paths.into_iter().map(|path| {
        let name = path.file_stem().unwrap().to_string_lossy().into_owned();
        Trial::test(name.clone(), move || {
            let source = std::fs::read_to_string(&path)?;
            assert!(source.contains("\n// expect "), "{name} has no line that starts with `// expect`");
            common::assert_expectations(&name, &source, &common::network_of(&common::Disk, &path, &[]), RUNS);
            Ok(())
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}
