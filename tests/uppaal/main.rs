//! Exports models to UPPAAL, and runs the files in a small simulator.
//!
//! The conformance and library models must give their values. The examples and those in `models/` must agree with cpss.

#[path = "../common/mod.rs"]
mod common;
mod engine;
#[path = "../peers/reserved.rs"]
mod reserved;

use std::path::{Path, PathBuf};
use std::process::Command;

use cpss_compiler::Network;
use cpss_compiler::export::{Request, Target, export};
use cpss_compiler::model::QueryKind;
use cpss_runtime::Estimate;
use libtest_mimic::{Arguments, Trial};

use self::engine::system::{Formula, System};

const RUNS: usize = 20_000;
/// A right mean lies this many standard errors from the truth once in a million times.
const STANDARD_ERRORS: f64 = 4.9;

type Settings = &'static [(&'static str, &'static str)];

/// The examples at sizes that the simulator can afford, each with its number of runs.
const EXAMPLES: &[(&str, Settings, usize)] = &[
    ("evacuation", &[("PEOPLE", "5")], 300),
    ("handshake", &[], 2000),
    ("hospital_delivery", &[("SHIFT", "40")], 200),
    ("mass_casualty", &[("AT_SEA", "3"), ("ON_LAND", "3")], 300),
    ("capture_the_flag", &[], RUNS),
    ("honeybee", &[("BEES", "4"), ("SIDE", "3"), ("DEADLINE", "30")], 2000),
    ("rescue", &[("UAVS", "3"), ("VICTIMS", "2"), ("DEADLINE", "60")], 500),
    ("rescue", &[("UAVS", "3"), ("VICTIMS", "2"), ("DEADLINE", "60"), ("Radio", "ZigBee")], 500),
    ("uav_search", &[("SIDE", "5")], 1000),
];

/// Each is the body of an `every fixed(1)`, with `var n = 0; var r: 1..2 = 1; var xs: array[1..2] of int = 0;`.
const FAULTS: [&str; 13] = [
    "n = abs(n - 2147483647 - 1);",
    "r += 1;",
    "r -= 1;",
    "n += 2147483647;",
    "xs[n] = 1;",
    "n = div(1, n);",
    "n = floor(1 / n);",
    "n = floor(sqrt(n - 1));",
    "assert(n > 0);",
    "n = pick(1..n);",
    "n = min(i in 1..n: i);",
    "n = pick(i in 1..2 weight n - i);",
    "if flip(n + 2) { r = 1; }",
];

fn main() {
    let mut trials = Vec::new();
    let with_runs =
        |directory: &str, runs: usize| models_in(directory).map(move |path| (path, runs)).collect::<Vec<_>>();
    for (path, runs) in [with_runs("tests/conformance", RUNS), with_runs("tests/stdlib/models", RUNS / 10)].concat() {
        let (name, source) = (path.file_stem().unwrap().to_string_lossy(), std::fs::read_to_string(&path).unwrap());
        if !source.contains(" = fault") {
            trials.push(Trial::test(name.into_owned(), move || {
                meets_expectations(&source, &common::network_of(&common::Disk, &path, &[]), runs);
                Ok(())
            }));
        }
    }
    for path in models_in("tests/uppaal/models") {
        trials.push(Trial::test(path.file_stem().unwrap().to_string_lossy().into_owned(), move || {
            agrees_with_cpss(&common::network_of(&common::Disk, &path, &[]), RUNS / 4);
            Ok(())
        }));
    }
    for (index, (name, settings, runs)) in EXAMPLES.iter().copied().enumerate() {
        trials.push(Trial::test(format!("example_{index}_{name}"), move || {
            let path = common::root().join(format!("examples/{name}.cpss"));
            agrees_with_cpss(&common::network_of(&common::Disk, &path, settings), runs);
            Ok(())
        }));
    }
    for (index, (kind, source)) in reserved::models().into_iter().enumerate() {
        trials.push(Trial::test(format!("reserved_words_{index}_as_{kind}"), move || {
            for finding in simulate(&common::network(&source), 200) {
                assert!((finding.mean - reserved::CHANCE).abs() <= finding.margin(reserved::CHANCE), "{finding:?}");
            }
            Ok(())
        }));
    }
    trials.push(Trial::test("faults_abort_the_query", || {
        FAULTS.into_iter().for_each(aborts);
        Ok(())
    }));
    trials.push(Trial::test("verifyta_checks_every_conformance_model", || {
        run_verifyta();
        Ok(())
    }));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn models_in(directory: &str) -> impl Iterator<Item = PathBuf> {
    let entries = std::fs::read_dir(common::root().join(directory)).unwrap();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.into_iter().filter(|path| path.extension().is_some_and(|extension| extension == "cpss"))
}

fn exported(network: &Network) -> String {
    let request = Request { network, queries: network.queries.iter().collect(), stem: "model" };
    export(Target::Uppaal, &request).unwrap().files.remove(0).1
}

/// What the simulator finds for one formula.
#[derive(Debug)]
struct Finding {
    comment: String,
    threshold: Option<(bool, f64)>,
    is_probability: bool,
    mean: f64,
    variance: f64,
    runs: f64,
}

impl Finding {
    /// The error of a probability comes from the truth, so that 0 and 1 must be met exactly.
    fn margin(&self, truth: f64) -> f64 {
        let variance = if self.is_probability { truth * (1.0 - truth) } else { self.variance };
        STANDARD_ERRORS * (variance / self.runs).sqrt() + 1e-8 * truth.abs()
    }
}

/// One for each query but those of `verify`.
fn simulate(network: &Network, runs: usize) -> Vec<Finding> {
    let mut system = System::read(&exported(network));
    let (samples, runs) = (system.sample(runs).unwrap(), runs as f64);
    let mut findings = Vec::new();
    for (query, sample) in system.queries.into_iter().zip(samples) {
        let mean = sample.iter().sum::<f64>() / runs;
        let variance = sample.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (runs - 1.0);
        if let Formula::Always(_) = query.formula {
            assert_eq!(mean, 0.0, "{}", query.comment);
        } else {
            let is_probability = !matches!(query.formula, Formula::Max(_));
            findings.push(Finding {
                comment: query.comment,
                threshold: query.threshold,
                is_probability,
                mean,
                variance,
                runs,
            });
        }
    }
    let asked = network.queries.iter().filter(|query| !matches!(query.kind, QueryKind::Verify(_)));
    let (asked, found): (Vec<_>, Vec<_>) =
        (asked.map(|it| &it.name).collect(), findings.iter().map(|it| &it.comment).collect());
    assert_eq!(asked, found, "a query is left out");
    findings
}

fn meets_expectations(source: &str, network: &Network, runs: usize) {
    for finding in simulate(network, runs) {
        let start = format!("// expect {} = ", finding.comment);
        let expected = source.lines().find_map(|line| line.trim().strip_prefix(&start)).expect(&start).trim();
        let is_met = match (finding.threshold, expected.parse::<f64>()) {
            (Some((at_least, limit)), _) => expected == ((finding.mean >= limit) == at_least).to_string(),
            (None, truth) => truth.is_ok_and(|truth| (finding.mean - truth).abs() <= finding.margin(truth)),
        };
        assert!(is_met, "expected {expected}, found {finding:?}");
    }
}

fn agrees_with_cpss(network: &Network, runs: usize) {
    for finding in simulate(network, runs) {
        let answer = common::answer(network, &finding.comment, 20 * runs as u64).unwrap();
        let (Estimate::Probability { value: Some(truth), .. } | Estimate::Mean { value: Some(truth), .. }) =
            answer.estimate
        else {
            panic!("{answer:?}")
        };
        assert!(
            (finding.mean - truth).abs() <= finding.margin(truth),
            "cpss finds {truth}, and the export {finding:?}"
        );
    }
}

fn aborts(statement: &str) {
    let network = common::network(&format!(
        "var n = 0; var r: 1..2 = 1; var xs: array[1..2] of int = 0; every fixed(1) {{ {statement} }}
         query q = expected(final[<= 3](n + r + xs[1]));"
    ));
    assert!(common::answer(&network, "q", 1).is_err(), "`{statement}` is no fault");
    assert!(System::read(&exported(&network)).sample(1).is_err(), "`{statement}` goes unnoticed");
}

fn run_verifyta() {
    if Command::new("verifyta").arg("--version").output().is_err() {
        return eprintln!("skipped: `verifyta` is not on the PATH");
    }
    let directory = tempfile::tempdir().unwrap();
    let has_no_fault = |path: &Path| !std::fs::read_to_string(path).unwrap().contains(" = fault");
    for path in models_in("tests/conformance").filter(|path| has_no_fault(path)) {
        let (file, xml) =
            (directory.path().join("model.xml"), exported(&common::network_of(&common::Disk, &path, &[])));
        std::fs::write(&file, xml).unwrap();
        let output = Command::new("verifyta").arg(&file).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && !errors.contains("[error]"), "{}: {errors}", path.display());
    }
}
