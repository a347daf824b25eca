//! Values derived on paper, each from the slice of its query alone.

use std::fs;

use cpss_compiler::Network;
use cpss_compiler::model::QueryKind;
use cpss_compiler::slice::Slicer;
use cpss_exact::Engine;
use cpss_grammar::Code;
use cpss_runtime::Observer;

use crate::common::{Disk, EXACTLY, meets, network, network_of, root, verdict};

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

#[test]
fn the_slice_of_a_verdict_keeps_every_kind_of_fault() {
    let bystanders = "var done = false; every exponential(rate = 1) { done = true; } query q = verify(EF(done));
        space S { place A, B; } var n: 0..1 = 0; var r = 0.0; var xs: array[1..2] of bool = false; var far = 2000000000;
        agent R in S { var lit = false; var home = here; fn light() { lit = true; } fn look() { let seen = home; } }
        deploy pool[1]: R dormant; var chosen: R? = none; fn narrow(value: 1..2) {}";
    let steps = [
        "put pool[0] at B;",
        "pool[0].lit = true;",
        "pool[0].light();",
        "pool[0].look();",
        "let seen = pool[0].home;",
        "let seen = pool[0].here;",
        "spawn pool at A;",
        "chosen.lit = true;",
        "n += 1;",
        "narrow(n);",
        "xs[n] = true;",
        "far += far;",
        "r = 1 / r;",
        "r = log(r);",
        "n = pick(1..n);",
        "n = min(i in 1..n: 0);",
        "xs[1] = flip(r - 1);",
        "for i in 1..far { for j in 1..far { xs[1] = true; } }",
        "assert(n > 0);",
    ];
    let others = [
        "agent Q in S { var seen = late.here; } deploy early: Q at A; deploy late: Q at B;",
        "agent Q in S {} deploy early: Q at late.here; deploy late: Q at B;",
        "agent Q in S { var has_looked = peek(); } deploy early: Q at A; deploy late: Q at B;
        fn peek() -> bool { let seen = late.here; return true; }",
        "every exponential(rate = 1e300) {}",
        "every exponential(rate = r - 1) {}",
        "space T { place C, D; C -> D; } agent Q in T { stay exponential(rate = 1); move to p weight 1e300; } deploy one: Q at C;",
    ];
    let timers = steps.map(|step| format!("every exponential(rate = 1) {{ {step} }}"));
    for part in timers.iter().map(String::as_str).chain(others) {
        let whole = network(&format!("{bystanders} {part}"));
        for slices in [false, true] {
            let slice = Slicer::new(&whole, slices).slice(&[0]);
            let outcome = cpss_exact::verify(&slice.network, &slice.queries(), EXACTLY, &Observer::default());
            assert!(outcome.is_err_and(|failure| failure.error.code == Code::Fault), "{part} (sliced: {slices})");
        }
    }
}
