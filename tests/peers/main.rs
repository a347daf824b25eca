//! Checks the PRISM, Storm and NuSMV exports with those tools themselves.
//!
//! `CPSS_STORM_PYTHON` names a Python with stormpy and `CPSS_NUSMV_PYTHON` one with pynusmv; `prism` is looked for on
//! the PATH. A test whose tool is missing skips with a message, but `CPSS_REQUIRE_TOOLS` requires the first two.

#[path = "../common/mod.rs"]
mod common;
mod generator;
mod reserved;
mod tools;

use std::path::Path;

use cpss_compiler::Network;
use cpss_compiler::export::Target;
use cpss_compiler::model::QueryKind;
use cpss_exact::Engine;
use rayon::prelude::*;
use serde_json::Value;

use self::tools::{Answers, Tool};

fn example(name: &str, settings: &[(&str, &str)]) -> Network {
    common::network_of(&common::Disk, &common::root().join(format!("examples/{name}.cpss")), settings)
}

fn assert_close(answers: &Answers, name: &str, truth: f64, tolerance: f64, title: &str) {
    let found = answers.number(name).unwrap_or_else(|| panic!("{title}: no {name} in {answers:?}"));
    assert!((found - truth).abs() <= tolerance, "{title}: {name} is {found}, and should be {truth}");
}

/// Compares every value that the tool gives for a conformance case, and returns how many there were.
fn conformance(tool: &Tool) -> usize {
    let paths: Vec<_> = std::fs::read_dir(common::root().join("tests/conformance"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    let compare = |path: &Path| {
        let (source, title) = (std::fs::read_to_string(path).unwrap(), path.display().to_string());
        let network = common::network_of(&common::Disk, path, &[]);
        let export = match tool.export(&network) {
            Ok(export) => export,
            Err(refusal) => {
                let reasons = ["not exponential", "a clock", "drawn at random", "no small set of values", "32 bits"];
                assert!(reasons.iter().any(|reason| refusal.message.contains(reason)), "{title}: {}", refusal.message);
                return 0;
            }
        };
        if source.contains("= fault") {
            assert!(tool.check(&export).has_fault(), "{title}: the fault does not show");
            return 1;
        }
        // Steps at a fast rate are an approximation, and too much for PRISM's numerical engines.
        if export.warnings.iter().any(|warning| warning.code == cpss_grammar::Code::Approximate) {
            return 0;
        }
        let answers = tool.check(&export);
        assert!(!answers.has_fault(), "{title}: {answers:?}");
        let expectations = source.lines().filter_map(|line| line.strip_prefix("// expect ")?.split_once(" = "));
        let is_given = |name: &str| answers.number(name).is_some() || answers.verdict(name).is_some();
        let compared = expectations.filter(|(name, _)| {
            let is_named = export.warnings.iter().any(|warning| warning.message.contains(&format!("`{name}`")));
            assert!(is_given(name) || is_named, "{title}: {name} is missing, and no warning says so");
            is_given(name)
        });
        let compare = |(name, expected): (&str, &str)| match expected.parse::<Value>().unwrap() {
            Value::Bool(verdict) => assert_eq!(answers.verdict(name), Some(verdict), "{title}: {name}"),
            number => assert_close(&answers, name, number.as_f64().unwrap(), 1e-5, &title),
        };
        compared.map(compare).count()
    };
    paths.par_iter().map(|path| compare(path)).sum()
}

#[test]
fn storm_gives_the_conformance_values() {
    let Some(storm) = Tool::find(Target::Storm) else { return };
    assert!(conformance(&storm) >= 35);
}

#[test]
fn prism_gives_the_conformance_values() {
    let Some(prism) = Tool::find(Target::Prism) else { return };
    assert!(conformance(&prism) >= 35);
}

#[test]
fn nusmv_gives_the_conformance_verdicts() {
    let Some(nusmv) = Tool::find(Target::Nusmv) else { return };
    assert!(conformance(&nusmv) >= 25);
}

#[test]
fn capture_the_flag_is_solved_exactly() {
    let network = example("capture_the_flag", &[]);
    for tool in [Target::Storm, Target::Prism].into_iter().filter_map(Tool::find) {
        let answers = tool.answers(&network);
        assert_close(&answers, "goal", 0.468355, 1e-6, "flags");
        assert_close(&answers, "collected", 2.359861, 1e-6, "flags");
    }
    if let Some(nusmv) = Tool::find(Target::Nusmv) {
        assert_eq!(nusmv.answers(&network).verdict("winnable"), Some(true));
    }
}

#[test]
fn nusmv_checks_the_search_pattern() {
    let Some(nusmv) = Tool::find(Target::Nusmv) else { return };
    let answers = nusmv.answers(&example("uav_search", &[]));
    let verdicts =
        ["straight_north", "straight_south", "keeps_clear", "never_boxed_in"].map(|name| answers.verdict(name));
    assert_eq!(verdicts, [true, true, true, false].map(Some));
    assert!(!answers.has_fault());
}

#[test]
fn storm_agrees_on_a_small_swarm_with_a_random_start() {
    let Some(storm) = Tool::find(Target::Storm) else { return };
    let network = example("honeybee", &[("BEES", "3"), ("SIDE", "2"), ("DEADLINE", "2.0")]);
    let exact = storm.answers(&network).number("gathers").unwrap();
    common::meets(&network, "gathers", &exact.to_string(), 200_000).unwrap();
}

#[test]
fn two_timers_that_lead_to_one_state_both_count_in_a_markov_automaton() {
    let Some(storm) = Tool::find(Target::Storm) else { return };
    let source = "var coin = flip(0.5); var done = false; every exponential(rate = 1) { done = true; } every exponential(rate = 1) { done = true; }
        query q = probability(eventually[<= 1](done && coin)); query late = probability(until[1..2](!done, done));";
    let answers = storm.answers(&common::network(source));
    assert_close(&answers, "q", (1.0 - (-2f64).exp()) / 2.0, 1e-5, "twins");
    assert_eq!(answers.number("late"), None);
}

#[test]
fn a_remainder_near_the_end_of_the_ints_fits_the_target() {
    let source = "var x: -2147483647..-2147483645 = -2147483646; every exponential(rate = 1) { x = pick(-2147483647..-2147483645); }
        query q = probability(eventually[<= 1](x % 7 == 6));";
    for tool in [Target::Storm, Target::Prism].into_iter().filter_map(Tool::find) {
        assert_close(&tool.answers(&common::network(source)), "q", 1.0 - (-1f64 / 3.0).exp(), 1e-6, "remainder");
    }
}

#[test]
fn a_loop_without_end_in_no_time_shows_as_a_fault() {
    // Only half the runs come to the loop, so the others give NuSMV fair paths.
    let network = common::network(
        "var mode: 0..2 = 0; every exponential(rate = 1) when mode == 0 { mode = pick(1..2); }
        protocol P { start A; end B; A -> B; } agent R { interact P while mode == 1; } deploy r: R;
        query q = verify(AF(mode == 2));",
    );
    for tool in [Target::Storm, Target::Prism].into_iter().filter_map(Tool::find) {
        assert_close(&tool.answers(&network), "fault", 0.5, 1e-6, "endless");
    }
    assert!(Tool::find(Target::Nusmv).is_none_or(|nusmv| nusmv.answers(&network).has_fault()));
}

#[test]
fn a_random_start_is_quick_even_if_the_timers_are_slow() {
    let Some(prism) = Tool::find(Target::Prism) else { return };
    let source = "var heads = flip(0.5); var done = false; every exponential(rate = 1e-6) { done = true; }
        query q = probability(eventually[<= 1](heads && !done));";
    assert_close(&prism.answers(&common::network(source)), "q", 0.5, 1e-6, "slow");
}

#[test]
fn every_reserved_word_can_name_anything() {
    let tools: Vec<Tool> = [Target::Storm, Target::Prism, Target::Nusmv].into_iter().filter_map(Tool::find).collect();
    // These targets get the name of a protocol and of its state only as one word, so a few of those will do.
    let mut models = reserved::models();
    models.dedup_by_key(|(kind, _)| *kind);
    models.par_iter().for_each(|(kind, source)| {
        let network = common::network(source);
        for answers in tools.iter().map(|tool| tool.answers(&network)) {
            let is_right = |value: &&Value| {
                **value == true || value.as_f64().is_some_and(|value| (value - reserved::CHANCE).abs() < 1e-6)
            };
            // Some tools get a further property, which says that there is no fault.
            let wanted =
                if answers.verdict("zzq").is_some() { answers.all().count() } else { network.queries.len() - 1 };
            assert_eq!(answers.all().filter(is_right).count(), wanted, "{kind}: {answers:?}");
        }
    });
}

#[test]
fn reserved_words_and_odd_ids_stay_names() {
    let source = "enum mod { init, TRUE, formula }
        space S { place A, F, G, größe; A -> F; F -> G; G -> größe; }
        var module = mod.init; var step: 0..3 = 0; var phase = false; var FAST = false;
        agent X in S { stay exponential(rate = 1); on arrive { step += 1; module = TRUE; phase = !phase; FAST = phase; } }
        deploy U: X at A;
        query rate = probability(eventually[<= 1](U at F && module == TRUE && FAST));
        query settled = verify(AF(U at größe && step == 3));";
    let network = common::network(source);
    for tool in [Target::Storm, Target::Prism].into_iter().filter_map(Tool::find) {
        assert_close(&tool.answers(&network), "rate_2", 1.0 - (-1f64).exp(), 1e-6, "names");
    }
    if let Some(nusmv) = Tool::find(Target::Nusmv) {
        assert_eq!(nusmv.answers(&network).verdict("settled_2"), Some(true));
    }
}

/// Storm's values must equal ours and lie in the simulator's intervals, and NuSMV's verdicts must equal those of both engines.
#[test]
fn generated_models_agree() {
    let Some((storm, nusmv)) = Tool::find(Target::Storm).zip(Tool::find(Target::Nusmv)) else { return };
    let count = std::env::var("CPSS_MODELS").map_or(30, |count| count.parse().unwrap());
    let compare = |seed: u64| {
        let source = generator::model(seed);
        let network = common::network(&source);
        let exact = std::panic::catch_unwind(|| {
            let mut export = storm.export(&network).unwrap();
            // On a Markov automaton, Storm takes many seconds over a window that opens late.
            if export.files[0].1.contains("\nma\n") {
                export.files[1].1 = export.files[1].1.replace("\"later\"", "//");
            }
            let (exact, verdicts) = (storm.check(&export), nusmv.answers(&network));
            assert!(!exact.has_fault() && !verdicts.has_fault());
            for query in network
                .queries
                .iter()
                .filter(|query| !matches!(query.kind, QueryKind::Verify(_)) && query.name != "ever")
            {
                // Storm rounds, so it cannot vouch for exactly 0 or 1.
                let Some(value) = exact.number(&query.name) else { continue };
                let value = if matches!(query.kind, QueryKind::Probability { .. }) {
                    value.clamp(1e-9, 1.0 - 1e-9)
                } else {
                    value
                };
                common::meets_within(&network, &query.name, &value.to_string(), 20_000, 1e-3).unwrap();
            }
            for query in &network.queries {
                if let QueryKind::Verify(_) = query.kind {
                    for engine in [Engine::Explicit, Engine::Symbolic] {
                        assert_eq!(
                            common::verdict(&network, &query.name, engine),
                            verdicts.verdict(&query.name),
                            "{} in {engine:?}",
                            query.name
                        );
                    }
                } else if let Some(value) = exact.number(&query.name) {
                    let ours = common::exact_value(&network, &query.name).unwrap();
                    assert!((ours - value).abs() <= 1e-5, "{}: {ours} against Storm's {value}", query.name);
                }
            }
            let ever = exact.number("ever").unwrap();
            assert_eq!(verdicts.verdict("never"), Some(ever == 0.0));
            assert!(verdicts.verdict("inevitable") != Some(true) || ever > 1.0 - 1e-5);
            assert_eq!(verdicts.verdict("inevitable"), verdicts.verdict("inevitable_by_duality"));
            let next = common::answer(&network, "then", 2000).unwrap().estimate;
            let cpss_runtime::Estimate::Probability { value: Some(next), .. } = next else { panic!("{next:?}") };
            assert!(verdicts.verdict("surely_then") != Some(true) || next == 1.0);
            assert!(verdicts.verdict("never_then") != Some(true) || next == 0.0);
            exact
        });
        let exact = exact.unwrap_or_else(|_| panic!("seed {seed}:\n{source}"));
        exact.number("soon").is_some_and(|soon| (0.01..0.99).contains(&soon))
    };
    let telling = (0..count).into_par_iter().filter(|seed| compare(*seed)).count();
    assert!(telling as u64 >= count / 4, "only {telling} models had an uncertain answer");
}

#[test]
fn nusmv_confirms_the_repair_of_the_festo_line() {
    let Some(nusmv) = Tool::find(Target::Nusmv) else { return };
    let (directory, query) = (tempfile::tempdir().unwrap(), "failed_is_not_drilled");
    assert_eq!(nusmv.answers(&example("festo", &[])).verdict(query), Some(false));
    let repaired = directory.path().join("line.cpss");
    common::cpss(&["repair", "examples/festo.cpss", "--query", query, "-o", repaired.to_str().unwrap()]);
    let answers = nusmv.answers(&common::network_of(&common::Disk, &repaired, &[]));
    for name in [query, "bad_is_caught", "sound_is_finished"] {
        assert_eq!(answers.verdict(name), Some(true), "{name}");
    }
}
