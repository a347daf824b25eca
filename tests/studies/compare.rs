use cpss_compiler::Options;
use cpss_runtime::{Observer, Settings, analyse};
use cpss_study::{Difference, Finding, Point, settings_for_comparing};

use crate::common::network;
use crate::{Desk, FINITE_MODEL, MODEL};

#[test]
fn intervals_cover_known_differences_as_often_as_they_claim() {
    const TRIALS: u64 = 400;
    let designs = [0.45, 0.55].map(|chance| {
        let network = network(&format!(
            "var heads = flip({chance}); query p = probability(heads); query m = expected(final[<= 0](heads ? 1 : 0));"
        ));
        let options = Options { queries: network.queries.iter().collect(), trace: false };
        (cpss_compiler::lower(&network, &options).unwrap().program, network.queries)
    });
    let mut misses = [0; 2];
    for trial in 0..TRIALS {
        let asked = Settings { runs: Some(150), confidence: 0.8, seed: 2 * trial, ..Settings::default() };
        let [first, second] = [0, 1].map(|side| {
            let (program, queries) = &designs[side];
            let answers = analyse(program, settings_for_comparing(asked)[side], &Observer::default()).unwrap().answers;
            let findings = queries.iter().cloned().zip(answers.into_iter().map(Finding::Estimated)).collect();
            Point { fingerprints: Vec::new(), values: Vec::new(), params: Vec::new(), findings }
        });
        for (count, difference) in misses.iter_mut().zip(Difference::between(&first, &second, asked.confidence)) {
            let interval = difference.interval.unwrap();
            *count += u64::from(!(interval.low..=interval.high).contains(&0.1));
        }
    }
    assert!(misses.iter().all(|count| *count <= TRIALS / 5), "{misses:?}");
    assert!(misses[0] >= TRIALS / 20, "the interval is needlessly wide: {misses:?}");
}

#[test]
fn the_verdict_names_the_higher_design_or_neither() {
    let desk = Desk::with(MODEL);
    let output = desk.cpss("compare m.cpss --set P=0.7 -b P=0.4 -b RATE=2 --precision 0.04 --seed 1 --json");
    let entry =
        |name: &str| output.json()["queries"].as_array().unwrap().iter().find(|query| query["name"] == name).cloned();
    let gain = (-1f64).exp() - (-2f64).exp();
    for (name, truth, higher) in
        [("coin", -0.3, Some("A")), ("likely", -0.3, Some("A")), ("soon", gain, Some("B")), ("labelled", 0.0, None)]
    {
        let entry = entry(name).unwrap();
        let [estimate, low, high] =
            [&entry["difference"], &entry["interval"][0], &entry["interval"][1]].map(|n| n.as_f64().unwrap());
        assert!(low <= truth && truth <= high && estimate - low <= 0.04 && high - estimate <= 0.04, "{entry}");
        assert_eq!(entry["higher"].as_str(), higher);
    }
    assert_eq!(entry("weighed").unwrap()["approximate"], true);
    assert_eq!(output.status, 1);
}

#[test]
fn two_files_are_compared_by_the_names_of_their_queries() {
    let desk = Desk::with(FINITE_MODEL);
    desk.write("b.cpss", "query other = probability(true); var heads = flip(0.25); query full = probability(heads);");
    let output = desk.cpss("compare m.cpss b.cpss --exact --json");
    let (queries, truth) = (&output.json()["queries"], 0.25 - (1.0 - 3.0 * (-2f64).exp()));
    assert_eq!((output.status, queries.as_array().unwrap().len()), (0, 1));
    assert!((queries[0]["difference"].as_f64().unwrap() - truth).abs() <= 2e-9);
}

#[test]
fn a_query_that_is_given_up_has_no_difference() {
    let output = Desk::with(MODEL).cpss("compare m.cpss -b P=1 --query late --max-steps 2 --seed 1");
    assert!(output.status == 1 && output.stdout.contains("late  undecided"), "{}", output.stdout);
}

#[test]
fn what_cannot_be_compared_is_refused() {
    let desk = Desk::with(FINITE_MODEL);
    desk.write("mean.cpss", "query full = expected(final[<= 1](1));");
    desk.write("other.cpss", MODEL);
    desk.assert_refuses("compare m.cpss", "the designs are the same");
    desk.assert_refuses("compare m.cpss -b N=x --runs 1000000000000", "unknown name `x`");
    desk.assert_refuses("compare m.cpss -b N=3 --query low", "no number to compare");
    desk.assert_refuses("compare m.cpss mean.cpss", "different kind");
    desk.assert_refuses("compare m.cpss other.cpss", "share no");
}
