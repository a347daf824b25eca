//! What the figures show, against values derived on paper.

use cpss_compiler::{Network, Options};
use cpss_grammar::Sources;
use cpss_runtime::stats::clopper_pearson;
use cpss_runtime::{Estimate, Observer, Settings};

use crate::observe::{Sample, Simulator, TIME_SLOTS};
use crate::sections::Progress;

const RUNS: u64 = 2000;
const CONFIDENCE: f64 = 0.999_999;

/// The robot leaves `A` at rate 1, and is lost on reaching `B`.
const CLIFF: &str = "space Way { place A, B; A -> B; }
    agent Robot in Way { stay exponential(mean = 1); }
    mission for Robot { failure Lost when here == B; }
    deploy robot: Robot at A;";

/// `done` comes true at rate 1, and `broken` at rate 2.
const RACE: &str = "var done = false; var broken = false;
    every exponential(mean = 1) when !done { done = true; }
    every exponential(mean = 0.5) when !broken { broken = true; }";

fn network(source: &str) -> Network {
    let checked = cpss_compiler::check(&[("model.cpss", source)].as_slice(), "model.cpss".as_ref(), &[]);
    cpss_compiler::integrate(checked.model.unwrap())
}

fn sample(network: &Network) -> Sample<'_> {
    let simulator = Simulator { network, sources: &Sources::default(), seed: 1, max_steps: None };
    let sample = Sample::take(simulator, &Vec::from_iter(&network.queries), RUNS).unwrap().unwrap();
    assert_eq!(sample.census.runs.len() as u64, RUNS);
    sample
}

#[track_caller]
fn assert_share(count: u64, truth: f64) {
    let interval = clopper_pearson(count, 0, RUNS, CONFIDENCE);
    assert!((interval.low..=interval.high).contains(&truth), "{count} of {RUNS} is not {truth}");
}

#[track_caller]
fn assert_causes(formula: &str, expected: &[(&str, f64)]) {
    let network = network(&format!("{RACE} query q = probability({formula});"));
    let causes = &sample(&network).failures[0].causes;
    assert!(causes.iter().map(|cause| &cause.text).eq(expected.iter().map(|(text, _)| text)), "{}", causes[0].text);
    causes.iter().zip(expected).for_each(|(cause, (_, truth))| assert_share(cause.runs.len() as u64, *truth));
}

fn by(time: f64, rate: f64) -> f64 {
    1.0 - (-rate * time).exp()
}

#[test]
fn time_failures_and_outcomes_go_on_after_a_run_is_decided() {
    let network = network(&format!("{CLIFF} query decided_at_once = probability(eventually[<= 2](robot at A));"));
    let census = sample(&network).census;
    assert_eq!((census.until, census.cut_short, census.time_at[0].len(), census.failures_at[0].len()), (2.0, 0, 1, 1));
    // By Hoeffding's inequality, for values from 0 to 2.
    let error = 2.0 * ((2.0 / (1.0 - CONFIDENCE)).ln() / (2.0 * RUNS as f64)).sqrt();
    assert!((census.time_at[0][&0] / RUNS as f64 - by(2.0, 1.0)).abs() < error);
    assert_share(census.failures_at[0][&1] as u64, by(2.0, 1.0));
    assert_share(census.taken_in_slot[&(0, 0)][..=TIME_SLOTS / 4].iter().sum(), by(0.5, 1.0));
}

#[test]
fn a_travel_counts_for_the_place_that_it_starts_from() {
    let network = network(
        "space Way { place A, B; A -> B; }
        agent Robot in Way { stay fixed(1); move to next takes fixed(2); }
        deploy robot: Robot at A;
        query q = expected(final[<= 10](1));",
    );
    let time_at = &sample(&network).census.time_at[0];
    assert_eq!([time_at[&0], time_at[&1]], [3.0, 7.0].map(|time| time * RUNS as f64));
}

#[test]
fn the_curves_are_distribution_functions_of_the_very_runs_that_were_counted() {
    let network = network(&format!(
        "{RACE} query comes = probability(eventually[<= 1](done)); query stays = probability(always[<= 1](!broken));"
    ));
    let sample = sample(&network);
    let truths: [fn(f64) -> f64; 2] = [|time| by(time, 1.0), |time| 1.0 - by(time, 2.0)];
    for (failures, truth) in sample.failures.iter().zip(truths) {
        let curve = Progress::of(&sample, failures, CONFIDENCE).unwrap().curve;
        assert!(curve.iter().all(|at| at.interval.is_some_and(|[low, high]| (low..=high).contains(&truth(at.x)))));
        let executable = cpss_compiler::lower(&network, &Options { queries: vec![failures.query], trace: false });
        let settings = Settings { runs: Some(RUNS), seed: 1, ..Settings::default() };
        let printed = cpss_runtime::analyse(&executable.unwrap().program, settings, &Observer::default()).unwrap();
        assert!(
            matches!(printed.answers[0].estimate, Estimate::Probability { value, .. } if value == curve[TIME_SLOTS].y)
        );
    }
}

#[test]
fn each_failed_run_counts_under_what_went_wrong_first() {
    let (broke_first, neither) = (2.0 / 3.0 * by(0.5, 3.0), 1.0 - by(0.5, 3.0));
    let late = ("Time ran out without: done", neither);
    assert_causes("eventually[<= 0.5](done && !broken)", &[("Out of reach for good: !broken", broke_first), late]);
    assert_causes("until[<= 0.5](!broken, done)", &[("Stopped holding: !broken", broke_first), late]);
    assert_causes("until(!broken, done)", &[("Stopped holding: !broken", 2.0 / 3.0)]);
    assert_causes(
        "always[<= 0.5](!done && !broken)",
        &[("Stopped holding: !broken", broke_first), ("Stopped holding: !done", broke_first / 2.0)],
    );
    let (done, broken) = (by(1.0, 1.0), by(1.0, 2.0));
    assert_causes(
        "eventually[<= 1](done) && always[<= 1](!broken)",
        &[
            ("False: always[<= 1](!broken)", done * broken),
            ("False: eventually[<= 1](done) and always[<= 1](!broken)", (1.0 - done) * broken),
            ("False: eventually[<= 1](done)", (1.0 - done) * (1.0 - broken)),
        ],
    );
}
