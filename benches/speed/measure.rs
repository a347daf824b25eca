//! Timing whole processes.

use std::process::Command;
use std::time::Instant;

use serde_json::Value;

const ROUNDS: usize = 5;

/// The seconds that a process took, and the JSON that it printed, if any.
pub struct Measurement {
    pub seconds: f64,
    output: Value,
}

impl Measurement {
    pub fn of(command: &mut Command) -> Measurement {
        let start = Instant::now();
        let output = command.current_dir(env!("CARGO_MANIFEST_DIR")).output().expect("the command starts");
        let seconds = start.elapsed().as_secs_f64();
        // A false verdict exits with 1.
        assert!(
            matches!(output.status.code(), Some(0 | 1)),
            "{command:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        Measurement { seconds, output: serde_json::from_slice(&output.stdout).unwrap_or_default() }
    }

    /// Of each query, or of a simulator written by hand.
    fn numbers(&self, field: &str) -> impl Iterator<Item = f64> {
        let answers = self.output["queries"].as_array().map_or(std::slice::from_ref(&self.output), Vec::as_slice);
        answers.iter().filter_map(move |answer| answer[field].as_f64())
    }

    pub fn has(&self, field: &str) -> bool {
        self.numbers(field).next().is_some()
    }

    /// The greatest, if there are several.
    pub fn number(&self, field: &str) -> f64 {
        self.numbers(field).reduce(f64::max).expect("an answer has that field")
    }

    pub fn nanoseconds_a_step(&self) -> f64 {
        1e9 * self.seconds / self.number("steps")
    }
}

pub fn cpss(args: &str) -> Measurement {
    Measurement::of(Command::new(env!("CARGO_BIN_EXE_cpss")).args(args.split_whitespace()))
}

pub fn run(args: &str) -> Measurement {
    cpss(&format!("run --seed 1 --json {args}"))
}

/// The round with the median of `key`.
pub fn median<T>(measure: impl Fn() -> T, key: impl Fn(&T) -> f64) -> T {
    let mut rounds: Vec<T> = (0..ROUNDS).map(|_| measure()).collect();
    rounds.sort_by(|a, b| key(a).total_cmp(&key(b)));
    rounds.swap_remove(ROUNDS / 2)
}
