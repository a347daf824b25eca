//! What the test binaries share: running a model in this process or through the command, and `// expect` lines.

// Each binary uses only a part of this.
#![allow(dead_code)]

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use cpss_compiler::model::QueryKind;
use cpss_compiler::{Files, Network, Options};
use cpss_grammar::Diagnostic;
use cpss_runtime::stats::Verdict;
use cpss_runtime::{Answer, Estimate, Observer, Settings};

pub fn root() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR"))
}

/// A test skips without its tool, unless `CPSS_REQUIRE_TOOLS` is set.
pub fn is_available(tool: &str, is_present: bool) -> bool {
    if !is_present {
        assert!(std::env::var_os("CPSS_REQUIRE_TOOLS").is_none(), "this test needs {tool}");
        eprintln!("skipped: this test needs {tool}");
    }
    is_present
}

pub fn is_installed(program: &str) -> bool {
    is_available(program, Command::new(program).arg("--version").output().is_ok())
}

pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<String> {
        std::fs::read_to_string(path)
    }

    fn open(&self, path: &Path) -> io::Result<cpss_compiler::Stream> {
        Ok(Box::new(std::fs::File::open(path)?))
    }
}

pub fn network_of(files: &dyn Files, path: &Path, settings: &[(&str, &str)]) -> Network {
    let settings: Vec<_> = settings.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
    let checked = cpss_compiler::check(files, path, &settings);
    let model = checked.model.unwrap_or_else(|| panic!("{}: {:#?}", path.display(), checked.diagnostics));
    cpss_compiler::integrate(model)
}

pub fn network(source: &str) -> Network {
    network_of(&[("model.cpss", source)].as_slice(), Path::new("model.cpss"), &[])
}

/// The answer to one query with seed 1, or the fault. Its interval misses the truth once in a million times.
pub fn answer(network: &Network, name: &str, runs: u64) -> Result<Answer, Diagnostic> {
    let query = network.queries.iter().find(|query| query.name == name).unwrap_or_else(|| panic!("no query `{name}`"));
    let executable = cpss_compiler::lower(network, &Options { queries: vec![query], trace: false })?;
    let settings = Settings { runs: Some(runs), confidence: 0.999_999, seed: 1, ..Settings::default() };
    let analysis = cpss_runtime::analyse(&executable.program, settings, &Observer::default());
    analysis
        .map(|mut analysis| analysis.answers.remove(0))
        .map_err(|stop| executable.explain_fault(&network.world, &stop.fault))
}

pub const EXACTLY: cpss_exact::Settings = cpss_exact::Settings { engine: None, memory_bytes: 1 << 28, error: 1e-9 };

/// The verdict of a `verify` query, if the engine gives one.
pub fn verdict(network: &Network, name: &str, engine: cpss_exact::Engine) -> Option<bool> {
    let queries: Vec<_> = network.queries.iter().filter(|query| query.name == name).collect();
    let settings = cpss_exact::Settings { engine: Some(engine), ..EXACTLY };
    match cpss_exact::verify(network, &queries, settings, &Observer::default()).unwrap()[0] {
        cpss_exact::Verdict::Known { holds, .. } => Some(holds),
        cpss_exact::Verdict::Unknown(_) => None,
    }
}

pub fn exact_value(network: &Network, name: &str) -> Result<f64, Diagnostic> {
    let queries: Vec<_> = network.queries.iter().filter(|query| query.name == name).collect();
    cpss_exact::solve(network, &queries, EXACTLY, &Observer::default())
        .map(|values| values[0].value)
        .map_err(|failure| failure.error)
}

/// Compares an answer with `VALUE`, `true`, `false`, `fault` or `fault: PART OF ITS MESSAGE`.
pub fn meets(network: &Network, name: &str, expected: &str, runs: u64) -> Result<(), String> {
    meets_within(network, name, expected, runs, 0.0)
}

/// Like `meets`. `unseen` is how much events that are too rare to occur in these runs may add to the truth.
pub fn meets_within(network: &Network, name: &str, expected: &str, runs: u64, unseen: f64) -> Result<(), String> {
    let found = answer(network, name, runs);
    let is_met = match (&found, expected.parse::<f64>()) {
        (Err(fault), _) => expected
            .strip_prefix("fault")
            .is_some_and(|part| fault.message.contains(part.trim_start_matches([':', ' ']))),
        (Ok(Answer { undecided: 1.., .. }), _) => false,
        (Ok(Answer { estimate: Estimate::Threshold { verdict, .. }, .. }), _) => {
            matches!((verdict, expected), (Verdict::Holds, "true") | (Verdict::Fails, "false"))
        }
        (Ok(Answer { estimate: Estimate::Probability { value, .. }, .. }), Ok(certain @ (0.0 | 1.0))) => {
            *value == Some(certain)
        }
        (Ok(Answer { estimate: Estimate::Probability { interval, .. }, .. }), Ok(truth)) => {
            (interval.low..=interval.high).contains(&truth)
        }
        (Ok(Answer { estimate: Estimate::Mean { .. }, .. }), Ok(truth)) => {
            // The spread of the runs gives a far narrower interval than a wide declared range does.
            let interval = sampled_interval(network, name, runs);
            let rounding = 1e-8 * truth.abs() + unseen;
            (interval.0 - rounding..=interval.1 + rounding).contains(&truth)
        }
        _ => false,
    };
    if is_met { Ok(()) } else { Err(format!("{name}: expected {expected}, found {found:?}")) }
}

fn sampled_interval(network: &Network, name: &str, runs: u64) -> (f64, f64) {
    let queries = network.queries.iter().filter(|query| query.name == name).collect();
    let mut program = cpss_compiler::lower(network, &Options { queries, trace: false }).unwrap().program;
    if let cpss_runtime::bytecode::Question::Expectation { range, .. } = &mut program.questions[0] {
        *range = None;
    }
    let settings = Settings { runs: Some(runs), confidence: 0.999_999, seed: 1, ..Settings::default() };
    match cpss_runtime::analyse(&program, settings, &Observer::default()).unwrap().answers[0].estimate {
        Estimate::Mean { interval: Some(interval), .. } => (interval.low, interval.high),
        ref other => panic!("{name}: {other:?}"),
    }
}

/// Tests each `// expect QUERY = VALUE` line of a source, and returns how many it tested. Those of `verify` are passed over.
pub fn assert_expectations(title: &str, source: &str, network: &Network, runs: u64) -> usize {
    let lines = source.lines().filter_map(|line| line.trim().strip_prefix("// expect ")?.split_once(" = "));
    let is_verify = |name: &str| {
        network.queries.iter().any(|query| query.name == name && matches!(query.kind, QueryKind::Verify(_)))
    };
    let results: Vec<_> = lines
        .filter(|(name, _)| !is_verify(name))
        .map(|(name, expected)| meets(network, name, expected.trim(), runs))
        .collect();
    let failures: Vec<&String> = results.iter().filter_map(|result| result.as_ref().err()).collect();
    assert!(failures.is_empty(), "{title}: {failures:#?}");
    results.len()
}

pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {}{}", self.stdout, self.stderr))
    }
}

pub fn cpss_in(directory: &Path, args: &[&str]) -> Output {
    let output = Command::new(env!("CARGO_BIN_EXE_cpss")).current_dir(directory).args(args).output().unwrap();
    let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
    Output { status: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) }
}

pub fn cpss(args: &[&str]) -> Output {
    cpss_in(&root(), args)
}
