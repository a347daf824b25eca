//! Sliced and whole models have equal exact answers and verdicts.

use cpss_compiler::Network;
use cpss_compiler::model::{Query, QueryKind};
use cpss_compiler::slice::{Kind, Slicer};
use cpss_exact::Verdict;
use cpss_runtime::Observer;

use crate::common::{EXACTLY, network};
use crate::generator::{self, Rules};

/// Small parts, each of which touches one or two others at random.
const LOOSE_PARTS: Rules = &[
    ("flag", &["x", "y", "z", "cells[0]", "cells[1]", "A.lit", "B.lit"]),
    (
        "guard",
        &[
            "<flag>",
            "!<flag>",
            "<flag>",
            "(r at A)",
            "(r is Talk)",
            "w.tired",
            "(w is Gone)",
            "any(Walker at B)",
            "(count(Parcel) > 0)",
            "(<guard> && <flag>)",
            "seen(<flag>)",
            "any(p in S: p.lit)",
            "r.active",
        ],
    ),
    (
        "statement",
        &[
            "<flag> = true;",
            "<flag> = !<flag>;",
            "<flag> = flip(0.3);",
            "",
            "if <guard> { <statement> }",
            "put r at B;",
            "put w at A;",
            "raise();",
            "if count(Parcel) < 1 { spawn parcels; }",
            "cells[<flag> ? 0 : 1] = true;",
            "if <guard> { return; } <flag> = false;",
            "if true { let old = <flag>; <flag> = old; }",
            "r.here.lit = true;",
        ],
    ),
    ("when", &["", "", "when <guard>"]),
    ("rate", &["1", "2", "<flag> ? 3 : 0.5"]),
    (
        "moves",
        &[
            "",
            "stay exponential(rate = <rate>);",
            "stay exponential(rate = 1); on arrive { <statement> }",
            "stay exponential(rate = 2); move to n takes exponential(rate = 1);",
        ],
    ),
    (
        "wait",
        &[
            "Send -> Over;",
            "Send -> Over after exponential(rate = 1);",
            "Send -> Over when <guard>;",
            "Send -> Over after exponential(rate = 2) { slot = true; }",
        ],
    ),
    ("atomic", &["", "atomic"]),
    ("entry", &["", "when <guard> && !has_reacted { has_reacted = true; <statement> }"]),
    ("mission", &["false", "false", "<guard>"]),
    (
        "model",
        &["
space S { var lit = false; place A, B; A <-> B; }
var x = false; var y = flip(0.5); var z = false; var cells: array[0..1] of bool = false;
fn seen(value: bool) -> bool { if z { return false; } return value; }
fn raise() { if y { return; } x = true; }
every exponential(rate = <rate>) <when> { <statement> }
every exponential(rate = 1) <when> { <statement> }
<atomic> protocol Talk(ref slot: bool) { start Send; end Over; <wait> }
agent Robot in S {
  var has_reacted = false; var has_talked = false;
  <moves> <entry>
  interact Talk(<flag>) when <flag> && !has_talked { on enter { has_talked = true; } }
}
agent Walker in S { var has_reacted = false; var tired = y; <moves> <entry> }
agent Parcel { every exponential(rate = 1) { <statement> } }
mission for Walker { success Gone when <mission> { <statement> } }
deploy r: Robot at A; deploy w: Walker at B; deploy parcels[1]: Parcel dormant;
query soon = probability(eventually[<= 1](<guard>));
query later = probability(until[0.5..1](<guard>, <guard>));
query ever = probability(eventually(<guard> && <flag>));
query then = probability(next(<guard>));
query area = expected(integral[<= 1](<guard> ? 1 : 0));
query possible = verify(EF(<guard> && <flag>));
query recoverable = verify(AG(<flag> => EU(<guard>, <flag>)));
query inevitable = verify(AF(<guard>) || EF(deadlock));
query surely_then = verify(AX(<guard>));
"],
    ),
];

/// A verdict counts as 0 or 1.
fn answers(network: &Network, queries: &[&Query]) -> Vec<f64> {
    let (claims, quantities): (Vec<&Query>, Vec<&Query>) =
        queries.iter().partition(|query| matches!(query.kind, QueryKind::Verify(_)));
    let solved = cpss_exact::solve(network, &quantities, EXACTLY, &Observer::default()).unwrap();
    let mut values: Vec<f64> = solved.iter().map(|computed| computed.value).collect();
    for verdict in cpss_exact::verify(network, &claims, EXACTLY, &Observer::default()).unwrap() {
        let Verdict::Known { holds, .. } = verdict else { panic!("{verdict:?}") };
        values.push(holds.into());
    }
    values
}

/// Gives the kind of each thing that was dropped for some query.
fn compare(source: &str) -> Vec<Kind> {
    let network = network(source);
    let (whole, slicer) = (answers(&network, &Vec::from_iter(&network.queries)), Slicer::new(&network, true));
    let mut dropped = Vec::new();
    for (query, expected) in whole.into_iter().enumerate() {
        let slice = slicer.slice(&[query]);
        if !slice.dropped.is_empty() {
            let (name, found) = (&network.queries[query].name, answers(&slice.network, &slice.queries())[0]);
            assert!((found - expected).abs() <= 2.0 * EXACTLY.error, "{name}: {found}, not {expected}, in {source}");
            dropped.extend(slice.dropped.iter().map(|item| item.kind));
        }
    }
    dropped
}

#[test]
fn models_of_loose_parts_keep_their_answers() {
    let count = std::env::var("CPSS_MODELS").map_or(120, |count| count.parse().unwrap());
    let dropped: Vec<Kind> = (0..count).flat_map(|seed| compare(&generator::by_rules(LOOSE_PARTS, seed))).collect();
    for kind in [Kind::Class, Kind::Interaction, Kind::Movement, Kind::Timer, Kind::Variable] {
        let times = dropped.iter().filter(|other| **other == kind).count();
        println!("{kind:?}: dropped {times} times");
        assert!(times >= 20, "{kind:?} was dropped only {times} times");
    }
}
