//! Runs Storm, PRISM and NuSMV on an export.

use std::collections::HashMap;
use std::process::Command;

use cpss_compiler::Network;
use cpss_compiler::export::{Export, Request, Target};
use cpss_grammar::Diagnostic;
use serde_json::Value;

use crate::common;

pub struct Tool {
    target: Target,
    program: String,
}

#[derive(Debug)]
pub struct Answers(HashMap<String, Value>);

impl Answers {
    pub fn number(&self, name: &str) -> Option<f64> {
        let get = |name: &str| self.0.get(name)?.as_f64();
        let lowered = |raised: &String| {
            Some(get(raised)? - raised.strip_prefix(&format!("{name}_plus_"))?.replace('_', ".").parse::<f64>().ok()?)
        };
        get(name).or_else(|| Some(1.0 - get(&format!("{name}_fails"))?)).or_else(|| self.0.keys().find_map(lowered))
    }

    pub fn verdict(&self, name: &str) -> Option<bool> {
        self.0.get(name)?.as_bool()
    }

    pub fn all(&self) -> impl Iterator<Item = &Value> {
        self.0.values()
    }

    pub fn has_fault(&self) -> bool {
        self.number("fault").is_some_and(|chance| chance > 0.0) || self.verdict("no_fault") == Some(false)
    }
}

impl Tool {
    pub fn find(target: Target) -> Option<Tool> {
        let program = match target {
            Target::Prism => Command::new("prism").arg("-version").output().ok().map(|_| "prism".to_owned()),
            _ => std::env::var(format!("CPSS_{}_PYTHON", target.option().to_uppercase())).ok(),
        };
        if program.is_none() {
            assert!(
                target == Target::Prism || std::env::var_os("CPSS_REQUIRE_TOOLS").is_none(),
                "{} is required",
                target.title()
            );
            eprintln!("skipped: {} is not installed; see the top of tests/peers/main.rs", target.title());
        }
        program.map(|program| Tool { target, program })
    }

    pub fn export(&self, network: &Network) -> Result<Export, Diagnostic> {
        cpss_compiler::export::export(
            self.target,
            &Request { network, queries: network.queries.iter().collect(), stem: "m" },
        )
    }

    pub fn answers(&self, network: &Network) -> Answers {
        self.check(&self.export(network).unwrap())
    }

    pub fn check(&self, export: &Export) -> Answers {
        let (directory, mut command) = (tempfile::tempdir().unwrap(), Command::new(&self.program));
        if self.target != Target::Prism {
            command.arg(common::root().join(format!("tests/peers/{}.py", self.target.option())));
        }
        for (extension, text) in &export.files {
            std::fs::write(directory.path().join(format!("m.{extension}")), text).unwrap();
            command.arg(format!("m.{extension}"));
        }
        let output = command.current_dir(directory.path()).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(output.status.success() && !stdout.contains("Error"), "{stdout}{stderr}");
        let questions = export.files[export.files.len() - 1].1.lines();
        let (names, values): (Vec<&str>, Vec<&str>) = match self.target {
            Target::Storm => return Answers(serde_json::from_str(stdout.lines().last().unwrap()).unwrap()),
            Target::Prism => (
                questions.filter_map(|line| line.strip_prefix('"')?.split('"').next()).collect(),
                stdout.lines().filter_map(|line| line.strip_prefix("Result: ")?.split(' ').next()).collect(),
            ),
            _ => {
                assert!(stdout.contains("The transition relation is total"), "{stdout}");
                let is_verdict = |line: &&str| line.starts_with("-- specification") || line.starts_with("-- invariant");
                (
                    questions.filter_map(|line| line.split_once("SPEC NAME ")?.1.split(' ').next()).collect(),
                    stdout.lines().filter(is_verdict).filter_map(|line| line.rsplit(' ').next()).collect(),
                )
            }
        };
        assert_eq!(names.len(), values.len(), "{stdout}");
        Answers(names.into_iter().zip(values).map(|(name, value)| (name.to_owned(), value.parse().unwrap())).collect())
    }
}
