//! `editors/vscode`: the grammar in vscode-textmate, the snippets, and the answers in a lens.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use crate::common::root;
use crate::{highlighting, is_available, is_installed, output_of};

fn in_extension(path: &str) -> PathBuf {
    root().join("editors/vscode").join(path)
}

fn node(script: &str) -> Option<Command> {
    let mut command = Command::new("node");
    command.arg(in_extension(script));
    let has_packages = in_extension("node_modules").is_dir();
    (is_installed("node") && is_available("`npm ci` to be run in editors/vscode", has_packages)).then_some(command)
}

#[test]
fn highlighting_agrees_with_the_parser() {
    let Some(engine) = node("test/highlight.mjs") else { return };
    highlighting::assert_agrees_with_the_parser(engine);
}

#[test]
fn every_keyword_is_highlighted() {
    let Some(engine) = node("test/highlight.mjs") else { return };
    highlighting::assert_knows_every_keyword(engine);
}

#[test]
fn a_lens_shows_each_kind_of_answer() {
    let Some(mut script) = node("test/answer.mjs") else { return };
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a $name; 'odd'.cpss");
    let model = "var n = 0; var unused = 1;
        query sure = probability(n == 0);
        query refuted = probability(n == 1) >= 0.5;
        query mean = expected(final[<= 1](n + 1 / 3));
        var total = 0; every fixed(1) when total == 0 { total += 2; }
        query unbounded = expected(final[<= 1](total));
        query proof = verify(AG(n == 0));
        query fault = expected(final[<= 1](div(1, n)));";
    fs::write(&path, model).unwrap();
    let answers = [
        ("sure", "1 [0.9996, 1] · 95% confidence, "),
        ("refuted", "false · 95% confidence, "),
        ("mean", "0.3333 [0.3333, 0.3333] · "),
        ("unbounded", "2 [2, 2] (approximate) · "),
        ("proof", "true · 2 states"),
        ("fault", "error[E100]"),
    ];
    let shown = output_of(script.arg(env!("CARGO_BIN_EXE_cpss")).arg(path).args(answers.map(|(query, _)| query)));
    assert_eq!(shown.lines().count(), answers.len());
    assert!(shown.lines().zip(answers).all(|(line, (_, part))| line.contains(part)), "{shown}");
}

#[test]
fn every_snippet_is_valid_syntax() {
    let snippets: Value = serde_json::from_str(&fs::read_to_string(in_extension("snippets.json")).unwrap()).unwrap();
    for (name, snippet) in snippets.as_object().unwrap() {
        let lines = snippet["body"].as_array().unwrap().iter().map(|line| line.as_str().unwrap());
        let body = lines.collect::<String>().replace("$0", "");
        let mut parts = body.split("${");
        let mut text = parts.next().unwrap().to_owned();
        text.extend(parts.map(|placeholder| placeholder.split_once(':').unwrap().1.replacen('}', "", 1)));
        let settings = [text.clone(), format!("agent A {{ {text} }}"), format!("init {{ {text} }}")];
        assert!(settings.iter().any(|source| cpss_grammar::format(source).is_ok()), "{name}: {text}");
    }
}
