//! Fingerprints, `--reuse` and `--watch`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use serde_json::json;

use crate::commands::{Folder, casualties};

const RUN: &str = "run m.cpss --runs 200 --json --message-format short";
const ON_A_MAP: &str = r#"space Town = load("town.csv"); import "rate.cpss";
    agent Van in Town { stay exponential(rate = RATE); } deploy van: Van at Town["a"];
    var rang = false; every exponential(rate = 1) { rang = true; }
    query arrives = probability(eventually[<= 1](van at Town["b"]));
    query rings = probability(eventually[<= 1](rang));"#;

fn said(stderr: &str) -> Vec<&str> {
    stderr.lines().filter(|line| line.starts_with("reusing") || line.starts_with("answering")).collect()
}

#[test]
fn only_the_goals_that_an_edit_touches_are_answered_again() {
    let (model, folder) = (casualties(), Folder::with(&casualties()));
    let first = folder.cpss(RUN);
    folder.save("first.json", &first.stdout);
    let again = format!("{RUN} --reuse first.json");

    let unrelated = "enum Sky { Clear } var sky = Clear; agent Gull { var far = \"x\" == \"y\"; } deploy gull: Gull;";
    folder.save("m.cpss", &format!("// A comment.\n{unrelated}\n{}", model.replace("  ", "\t")));
    let output = folder.cpss(&again);
    assert_eq!(said(&output.stderr), ["reusing sea_goal", "reusing land_goal", "reusing both_goals"]);
    assert_eq!(output.json(), first.json());

    folder.save("m.cpss", &model.replace("WaitExponential(45)", "WaitExponential(30)"));
    let output = folder.cpss(&again);
    let changed = ["answering land_goal: its slice has changed", "answering both_goals: its slice has changed"];
    assert_eq!(said(&output.stderr), [&["reusing sea_goal"], &changed[..]].concat());
    assert_eq!(output.json(), folder.cpss(&format!("{RUN} --seed {}", first.json()["seed"])).json());
    assert!(folder.cpss(&format!("{again} --confidence 0.9")).stderr.contains("sea_goal: the options have changed"));
}

#[test]
fn foreign_newer_and_damaged_files_are_refused() {
    let folder = Folder::with(&casualties());
    let saved = folder.cpss(RUN).json();
    let with = |field: &str, value| {
        let mut edited = saved.clone();
        edited[field] = value;
        edited.to_string()
    };
    for (text, status, message) in [
        (String::new(), 2, "it is not the output of `cpss run --json`"),
        ("[1]".to_owned(), 2, "it is not the output of `cpss run --json`"),
        (with("format", json!(99)), 2, "its format 99 is newer"),
        (with("reusable", json!("00ff")), 2, "it is damaged"),
        (with("version", json!("0.0.1")), 0, "answering sea_goal: another version of cpss answered it"),
    ] {
        folder.save("saved.json", &text);
        let output = folder.cpss(&format!("{RUN} --reuse saved.json"));
        assert!(output.status == status && output.stderr.contains(message), "{}", output.stderr);
    }
}

#[test]
fn a_partial_answer_is_not_kept() {
    let network = crate::common::network("query sure = probability(true);");
    let mut answer = crate::common::answer(&network, "sure", 1).unwrap();
    let print = cpss_study::QueryFingerprint { slice: [0; 32], data: [0; 32], settings: [0; 32] };
    for is_partial in [false, true] {
        answer.partial = is_partial;
        let findings = vec![(network.queries[0].clone(), cpss_study::Finding::Estimated(answer.clone()))];
        let point = cpss_study::Point { values: Vec::new(), params: Vec::new(), findings, fingerprints: vec![print] };
        assert_eq!(cpss_study::Reusable::of(&point).finding(&network.queries[0], print).is_err(), is_partial);
    }
}

struct Watching(Child);

impl Drop for Watching {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[test]
fn watching_follows_imports_and_maps_through_renames_and_errors() {
    let folder = Folder::with(ON_A_MAP);
    folder.save("town.csv", "from,to\na,b\n");
    folder.save("rate.cpss", "const RATE = 1;");
    let mut command = Command::new(env!("CARGO_BIN_EXE_cpss"));
    command.current_dir(folder.0.path()).args(RUN.split(' ')).arg("--watch");
    let mut child = Watching(command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
    let (stderr, (sender, lines)) = (BufReader::new(child.0.stderr.take().unwrap()), mpsc::channel());
    std::thread::spawn(move || stderr.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    let round = || {
        let lines = std::iter::repeat_with(|| lines.recv_timeout(Duration::from_secs(120)).unwrap());
        Vec::from_iter(lines.take_while(|line| !line.starts_with("watching"))).join("\n")
    };
    let after_saving = |name: &str, text: &str| {
        folder.save("draft", text);
        fs::rename(folder.0.path().join("draft"), folder.0.path().join(name)).unwrap();
        round()
    };
    assert_eq!(round(), "");
    assert!(after_saving("rate.cpss", "const RATE = ;").contains("error"));
    assert_eq!(
        said(&after_saving("rate.cpss", "const RATE = 2.5;")),
        ["answering arrives: its slice has changed", "reusing rings"]
    );
    let changed = "answering arrives: a map or an attribute that it uses has changed";
    assert_eq!(said(&after_saving("town.csv", "from,to\na,b\na,c\n")), [changed, "reusing rings"]);
}
