//! Values derived on paper, each from the slice of its query alone.

use std::fs;

use cpss_compiler::Network;
use cpss_compiler::model::QueryKind;
use cpss_compiler::slice::Slicer;
use cpss_exact::Engine;

use crate::common::{Disk, meets, network_of, root, verdict};

const RUNS: u64 = 4000;

/// Gives the names of the queries whose slices drop something.
fn check_folder(folder: &str, is_checked: impl Fn(&Network, usize, &str) -> bool) -> Vec<String> {
    let mut sliced = Vec::new();
    let paths = fs::read_dir(root().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "cpss")) {
        let (source, network) = (fs::read_to_string(&path).unwrap(), network_of(&Disk, &path, &[]));
        let slicer = Slicer::new(&network, true);
        for (name, value) in source.lines().filter_map(|line| line.strip_prefix("// expect ")?.split_once(" = ")) {
            let query = network.queries.iter().position(|query| query.name == name).unwrap();
            let slice = slicer.slice(&[query]);
            sliced.extend((!slice.dropped.is_empty()).then(|| name.to_owned()));
            if !is_checked(&network, query, value) {
                continue;
            } else if matches!(network.queries[query].kind, QueryKind::Verify(_)) {
                assert_eq!(verdict(&slice.network, name, Engine::Explicit), value.parse().ok(), "{path:?}: {name}");
            } else {
                assert_eq!(meets(&slice.network, name, value.trim(), RUNS), Ok(()), "{path:?}");
            }
        }
    }
    sliced
}

#[test]
fn no_trap_changes_an_answer() {
    let sliced = check_folder("tests/slicing/traps", |_, _, _| true);
    for name in ["within", "recoverable", "highest", "one_wins", "slow_wins", "moved", "ticks", "second", "ever"] {
        assert!(sliced.iter().any(|other| other == name), "nothing is dropped for {name}");
    }
}

#[test]
fn the_conformance_values_hold_in_slices() {
    let sliced = check_folder("tests/conformance", |network, query, value| {
        let is_simulated = !matches!(network.queries[query].kind, QueryKind::Verify(_));
        is_simulated && !value.starts_with("fault") && !Slicer::new(network, true).items(&[query], false).is_empty()
    });
    assert!(sliced.len() >= 40, "only {} queries were sliced", sliced.len());
}
