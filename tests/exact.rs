//! Verdicts and exact values against the conformance cases, and their runs against the simulator.

mod common;

use common::{EXACTLY, cpss, cpss_in, exact_value, network, verdict};
use cpss_compiler::Network;
use cpss_compiler::model::QueryKind;
use cpss_exact::{Engine, Settings, Trace, Verdict};
use cpss_grammar::Code;
use cpss_runtime::{Estimate, Observer};

const ENGINES: [Engine; 2] = [Engine::Explicit, Engine::Symbolic];

/// Each with its name and source.
fn conformance_cases() -> Vec<(String, String, Network)> {
    let paths = std::fs::read_dir(common::root().join("tests/conformance")).unwrap().map(|entry| entry.unwrap().path());
    paths
        .map(|path| {
            (
                path.display().to_string(),
                std::fs::read_to_string(&path).unwrap(),
                common::network_of(&common::Disk, &path, &[]),
            )
        })
        .collect()
}

fn expectations<'a>(
    source: &'a str,
    network: &'a Network,
) -> impl Iterator<Item = (&'a cpss_compiler::model::Query, &'a str)> {
    let lines = source.lines().filter_map(|line| line.strip_prefix("// expect ")?.split_once(" = "));
    lines.map(|(name, expected)| (network.queries.iter().find(|query| query.name == name).unwrap(), expected))
}

fn run_model(source: &str, args: &[&str]) -> common::Output {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("m.cpss"), source).unwrap();
    cpss_in(directory.path(), &[args, &["m.cpss", "--message-format", "short"]].concat())
}

fn assert_says(output: &common::Output, status: i32, parts: &[&str]) {
    let said = format!("{}{}", output.stdout, output.stderr);
    assert!(output.status == status && parts.iter().all(|part| said.contains(part)), "{}: {said}", output.status);
}

#[test]
fn every_conformance_verdict_holds_in_both_engines() {
    let mut count = 0;
    for (title, source, network) in conformance_cases() {
        for (query, expected) in
            expectations(&source, &network).filter(|(query, _)| matches!(query.kind, QueryKind::Verify(_)))
        {
            ENGINES.iter().for_each(|engine| {
                assert_eq!(
                    verdict(&network, &query.name, *engine),
                    expected.parse().ok(),
                    "{title}: {} in {engine:?}",
                    query.name
                )
            });
            count += 1;
        }
    }
    assert!(count >= 30);
}

#[test]
fn every_supported_conformance_value_is_exact() {
    let mut count = 0;
    for (title, source, network) in conformance_cases() {
        for (query, expected) in
            expectations(&source, &network).filter(|(_, expected)| !matches!(*expected, "true" | "false"))
        {
            match (exact_value(&network, &query.name), expected.parse::<f64>()) {
                (Err(refusal), _) if refusal.message.contains("cannot handle") => continue,
                (Ok(value), Ok(truth)) => assert!((value - truth).abs() < 1e-8, "{title}: {} is {value}", query.name),
                (found, _) => assert!(
                    expected == "fault" && found.is_err_and(|error| error.code == Code::Fault),
                    "{title}: {}",
                    query.name
                ),
            }
            count += 1;
        }
    }
    assert!(count >= 45, "{count}");
}

#[test]
fn capture_the_flag_agrees_with_prism() {
    let report = cpss(&["run", "examples/capture_the_flag.cpss", "--exact", "--json"]).json();
    for (index, truth) in [0.468355, 2.359861].into_iter().enumerate() {
        assert!((report["queries"][index]["estimate"].as_f64().unwrap() - truth).abs() < 1e-6);
    }
    assert_eq!(report["queries"][2]["verdict"], true);
}

#[test]
fn the_search_pattern_has_one_false_property() {
    let queries =
        ["straight_north", "straight_south", "keeps_clear", "never_boxed_in"].map(|name| ["--query", name]).concat();
    let output = cpss(&[&["run", "examples/uav_search.cpss", "--json"], &queries[..]].concat());
    let report = output.json();
    assert_eq!(
        [0, 1, 2, 3].map(|index| report["queries"][index]["verdict"].as_bool()),
        [true, true, true, false].map(Some)
    );
    assert_eq!((output.status, report["queries"][3]["states"].as_f64()), (1, Some(819_200.0)));
    assert_eq!(report["queries"][3]["trace"]["steps"].as_array().unwrap().len(), 2);
}

/// The run as a path formula: its first state, then its second, and so on.
fn as_formula(trace: &Trace) -> String {
    let mut state: Vec<(String, String)> = Vec::new();
    let guards: Vec<String> = trace
        .steps
        .iter()
        .map(|changes| {
            state.retain(|(name, _)| changes.iter().all(|(changed, _)| changed != name));
            state.extend(changes.iter().cloned());
            // A protocol's own variables cannot be named in a query.
            let tests = state.iter().filter(|(name, _)| name.matches('.').count() <= 1).map(|(name, value)| match name
                .strip_suffix(".state")
            {
                Some(agent) if value == "in_place" => format!("{agent}.active"),
                Some(agent) => format!("{agent} is {value}"),
                None => format!("{name} == {value}"),
            });
            tests.collect::<Vec<_>>().join(" && ")
        })
        .collect();
    guards.into_iter().rev().reduce(|later, guard| format!("{guard} && next({later})")).unwrap()
}

#[test]
fn the_simulator_replays_every_counterexample_and_witness() {
    let flags = std::fs::read_to_string(common::root().join("examples/capture_the_flag.cpss")).unwrap();
    let (mut replayed, mut loops) = (0, 0);
    for source in conformance_cases().into_iter().map(|(_, source, _)| source).chain([flags]) {
        let model = network(&source);
        let claims: Vec<_> = model.queries.iter().filter(|query| matches!(query.kind, QueryKind::Verify(_))).collect();
        for engine in ENGINES {
            for verdict in
                cpss_exact::verify(&model, &claims, Settings { engine: Some(engine), ..EXACTLY }, &Observer::default())
                    .unwrap()
            {
                let Verdict::Known { trace: Some(trace), .. } = verdict else { continue };
                let replay = network(&format!("{source}\nquery replay = probability({});", as_formula(&trace)));
                let Estimate::Probability { value, .. } = common::answer(&replay, "replay", 5000).unwrap().estimate
                else {
                    panic!()
                };
                assert!(value.unwrap() > 0.0, "{engine:?}: {trace:?}");
                (replayed, loops) = (replayed + 1, loops + usize::from(trace.loops_to.is_some()));
            }
        }
    }
    assert!(replayed >= 20 && loops >= 4);
}

#[test]
fn a_counterexample_is_a_shortest_one_and_a_loop_closes() {
    let model = network(
        "var n: 0..9 = 0; every exponential(rate = 1) when n < 9 { n += 1; } every exponential(rate = 1) when n < 6 { n += 4; }
        every exponential(rate = 1) when n == 9 { n = 7; }
        query small = verify(AG(n < 9)); query returns = verify(AX(AF(n == 0)));",
    );
    for engine in ENGINES {
        let settings = Settings { engine: Some(engine), ..EXACTLY };
        let verdicts =
            cpss_exact::verify(&model, &model.queries.iter().collect::<Vec<_>>(), settings, &Observer::default())
                .unwrap();
        let [Verdict::Known { trace: Some(way), .. }, Verdict::Known { trace: Some(lasso), .. }] = &verdicts[..] else {
            panic!("{verdicts:?}")
        };
        assert_eq!(way.steps.len(), 4);
        let knot = lasso.loops_to.unwrap();
        assert_eq!((&lasso.steps[knot], lasso.steps.len() - 1 - knot), (lasso.steps.last().unwrap(), 3));
    }
}

#[test]
fn a_verdict_that_depends_on_timing_is_not_guessed() {
    // The hare always wins, but only its delay says so.
    let model = network(
        "var winner: 0..2 = 0; every fixed(1) when winner == 0 { winner = 1; } every fixed(2) when winner == 0 { winner = 2; }
        query hare = verify(AF(winner == 1)); query tortoise = verify(EF(winner == 2)); query someone = verify(AF(winner > 0));
        query undone = verify(EF(winner > 0 && EX(winner == 0))); query timed = verify(AG(now < 5));",
    );
    let verdicts =
        ["hare", "tortoise", "someone", "undone", "timed"].map(|name| verdict(&model, name, Engine::Explicit));
    assert_eq!(verdicts, [None, None, Some(true), Some(false), None]);
}

#[test]
fn both_engines_report_a_fault_and_an_endless_instant() {
    let overflow = "var n: 0..2 = 0; every exponential(rate = 1) { n += 1; } query q = verify(AG(true));";
    let endless = "var on = false; every exponential(rate = 1) { on = true; } protocol P { start A; end B; A -> B; }
        agent R { interact P while on; } deploy r: R; query q = verify(AG(true));";
    for engine in ["explicit", "symbolic"] {
        assert_says(&run_model(overflow, &["run", "--engine", engine]), 2, &["outside its range", "step 2   n = 2"]);
        assert_says(&run_model(endless, &["run", "--engine", engine]), 2, &["no time passes"]);
    }
}

#[test]
fn the_memory_limit_names_what_varies() {
    let source = "var on = false; var ticks = 0; every exponential(rate = 1) { on = !on; ticks += 1; }
        query q = verify(AG(ticks >= 0)); query p = probability(eventually(ticks < 0));";
    let verified = run_model(source, &["run", "--memory", "2", "--query", "q", "--no-slice"]);
    assert_says(&verified, 1, &["mostly by `ticks`, `on`", "simulate"]);
    assert_says(&run_model(source, &["run", "--memory", "2", "--exact"]), 2, &["`ticks`"]);
}

#[test]
fn an_unbounded_probability_is_enclosed_even_if_it_converges_slowly() {
    // A fair gambler with 10 of 60 wins one time in six.
    let model = network(
        "var n: 0..60 = 10; every exponential(rate = 1) when n > 0 && n < 60 { n += flip(0.5) ? 1 : -1; }
        query wins = probability(eventually(n == 60));",
    );
    assert!((exact_value(&model, "wins").unwrap() - 1.0 / 6.0).abs() <= 1e-9);
}

#[test]
fn rates_far_apart_give_an_unbounded_probability_at_once() {
    // With p from state 0 and q from state 1: p = (e + q) / (1 + e) and q = p / (1 + 2e).
    for rare in [1e-3, 1e-7, 1e-12] {
        let model = network(&format!(
            "var s: 0..3 = 0; every exponential(rate = 1) when s < 2 {{ s = 1 - s; }}
            every exponential(rate = {rare:e}) when s == 0 {{ s = 2; }} every exponential(rate = 2 * {rare:e}) when s == 1 {{ s = 3; }}
            query q = probability(eventually(s == 2));"
        ));
        assert!((exact_value(&model, "q").unwrap() - (1.0 + 2.0 * rare) / (3.0 + 2.0 * rare)).abs() <= 1e-9);
    }
}

#[test]
fn rounding_stays_within_the_stated_error() {
    let integral = |declarations: &str, horizon: u32| {
        exact_value(&network(&format!("{declarations} query q = expected(integral[<= {horizon}](n));")), "q")
    };
    // (1 - e^-rT) / r, which is T - rT²/2 to within r²T³.
    for rate in [1e-6, 1e-9, 1e-12, 1e-15] {
        let found = integral(&format!("var n: 0..1 = 1; every exponential(rate = {rate:e}) {{ n = 0; }}"), 1).unwrap();
        assert!((found - (1.0 - rate / 2.0)).abs() <= 1e-9, "{rate}: {found}");
    }
    // The mean at time t is 19.5 + e^-20t / 2.
    let swinging = "var n: 19..20 = 20; every exponential(rate = 10) { n = 39 - n; }";
    assert!((integral(swinging, 1000).unwrap() - 19_500.025).abs() <= 1e-9);

    let long = format!("{swinging} query q = expected(integral[<= 50000](n));");
    assert_says(&run_model(&long, &["run", "--exact"]), 0, &["975000.025000 ± 1e-6"]);
    assert_says(&run_model(&long, &["run", "--exact", "--precision", "1e-4"]), 0, &["975000.0250 ± 1e-4"]);
}

#[test]
fn a_long_chain_takes_time_in_proportion_to_its_length() {
    // A set of states for each step of the way would take 5 GB.
    let model = network(
        "const N = 200000; var n: 0..N = 0; every exponential(rate = 1) when n < N { n += 1; }
        query arrives = verify(AF(n == N)); query short = verify(AG(n < N)); query lingers = verify(EG(n >= 0));",
    );
    let verdicts = ["arrives", "short", "lingers"].map(|name| verdict(&model, name, Engine::Explicit));
    assert_eq!(verdicts, [true, false, true].map(Some));
}

#[test]
fn states_of_over_a_thousand_bits_are_counted() {
    let source =
        "var lit: array[1..1100] of bool = false; every exponential(rate = 1) { for i in 1..1100 { lit[i] = true; } }
        query q = verify(AG(lit[1] == lit[1100]));";
    assert_says(&run_model(source, &["run", "--engine", "symbolic"]), 0, &["true  2 states"]);
}

#[test]
fn an_exact_threshold_has_a_verdict_unless_it_is_within_the_error() {
    for (threshold, status, word) in [("0.499", 0, "true"), ("0.501", 1, "false"), ("0.5", 1, "too close")] {
        let output = run_model(
            &format!("var heads = flip(0.5); query q = probability(heads) >= {threshold};"),
            &["run", "--exact"],
        );
        assert!(output.status == status && output.stdout.starts_with(&format!("q  {word}")), "{}", output.stdout);
    }
}

#[test]
fn a_deep_check_tells_waiting_for_ever_from_entering_again() {
    let model = |guard: &str| {
        format!(
            "var open = true; every exponential(rate = 1) {{ open = false; }}
            protocol Pass {{ start Waiting; end Through; Waiting -> Through after exponential(rate = 1) when {guard}; }}
            agent Robot {{ interact Pass while true; }} deploy robots[2]: Robot;"
        )
    };
    assert_eq!(run_model(&model("open || !open"), &["check", "--deep"]).status, 0);
    let stuck = run_model(&model("open"), &["check", "--deep"]);
    assert!(
        stuck.status == 1 && stuck.stderr.matches("W008").count() == 1 && stuck.stderr.contains("open = false"),
        "{}",
        stuck.stderr
    );
}

#[test]
fn a_lone_drone_in_free_air_flies_its_lane_at_full_speed() {
    // 100 m take 5 s, so after 50 s it has searched 11 of the 400 cells.
    let settings = [("DRONES", "1"), ("THREAT", "0.0"), ("DURATION", "50.0")];
    let team = common::network_of(&common::Disk, &common::root().join("examples/uav_team.cpss"), &settings);
    common::meets(&team, "coverage", "0.0275", 10).unwrap();
}

#[test]
fn steps_whose_order_cannot_matter_are_not_multiplied_out() {
    // Four stages for each of 60 agents would give 4^60 combinations.
    let model = network(
        "var alarm = false; every exponential(rate = 1) when !alarm { alarm = true; }
        protocol Wake { start Stirring; end Awake; Stirring -> Awake; }
        agent Guard { var is_up = false; interact Wake when alarm { on exit { is_up = true; } } }
        deploy guards[60]: Guard;
        query all_up = probability(eventually[<= 1](all(g in Guard: g.is_up)));",
    );
    assert!((exact_value(&model, "all_up").unwrap() - (1.0 - (-1f64).exp())).abs() <= 1e-9);
}

#[test]
fn only_a_function_that_is_called_keeps_a_model_from_being_solved() {
    let model = |call: &str| {
        common::network(&format!(
            "fn _gust() -> real {{ return uniform(0, 1); }}
            fn _is_calm() -> bool {{ return _gust() < 0.5; }}
            var calm = false;
            every exponential(rate = 1) {{ calm = {call}; }}
            query q = probability(next(calm));"
        ))
    };
    assert_eq!(common::exact_value(&model("flip(0.5)"), "q").ok(), Some(0.5));
    assert!(common::exact_value(&model("_is_calm()"), "q").is_err());
}

#[test]
fn a_trace_shows_a_destination_only_during_the_travel() {
    let source = "space Port { place Dock, Pier, Tank; Dock -> Pier; Pier -> Tank; }
        agent Boat in Port { stay exponential(mean = 1); move to n takes exponential(mean = 1); }
        deploy moored: Boat at Tank;
        deploy boat: Boat at Pier;
        query q = verify(EF(boat at Tank));";
    let shown = run_model(source, &["run"]).stdout;
    assert_eq!(
        Vec::from_iter(shown.match_indices("travel.to").map(|(at, _)| &shown[at..at + 16])),
        ["travel.to = Tank"]
    );
}
