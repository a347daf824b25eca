//! What `--report` writes, and where it refuses to.

use std::fs;

use crate::common::{cpss, root};

const FLAGS: &str = "examples/capture_the_flag.cpss";

fn page(call: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("report.html");
    let output = cpss(&[call, &["--report", path.to_str().unwrap()]].concat());
    fs::read_to_string(path).unwrap_or_else(|_| panic!("{}", output.stderr))
}

#[test]
fn the_page_has_the_printed_numbers_whatever_the_threads() {
    let call = ["run", FLAGS, "--seed", "1", "--runs", "300"];
    let [one, three] = ["1", "3"].map(|threads| page(&[&call[..], &["--threads", threads]].concat()));
    assert!(one == three && one.contains("first 300 runs"));
    let printed = cpss(&call).stdout;
    assert!(printed.lines().next().unwrap().split_whitespace().all(|part| one.contains(part)), "{printed}");
}

#[test]
fn only_a_report_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let trace_to = |name: &str| cpss(&["trace", FLAGS, "--report", folder.path().join(name).to_str().unwrap()]);
    fs::write(folder.path().join("mine.html"), "<!DOCTYPE html>").unwrap();
    for (name, message) in [("mine.html", "is not a report"), ("no/such.html", "cannot write"), (".", "directory")] {
        let output = trace_to(name);
        assert!(output.status == 2 && output.stdout.is_empty() && output.stderr.contains(message), "{}", output.stderr);
    }
    assert_eq!(fs::read_to_string(folder.path().join("mine.html")).unwrap(), "<!DOCTYPE html>");
    assert_eq!([trace_to("new.html").status, trace_to("new.html").status], [0, 0]);
}

#[test]
fn long_runs_of_many_agents_on_a_large_map_stay_small() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("crowd.cpss");
    let model = "space Plain = grid(300, 300) {}
        agent Walker in Plain { stay exponential(mean = 1); }
        deploy walkers[5000]: Walker at pick(Plain);";
    let asking = format!("{model} query q = probability(eventually[100..100](walkers[0].here.x < 150));");
    fs::write(&path, asking).unwrap();
    let page = page(&["run", path.to_str().unwrap(), "--runs", "4", "--seed", "1"]);
    assert!(page.len() < 5_000_000 && page.contains("agents of 5000"), "{}", page.len());
}

#[test]
fn each_case_study_gives_its_plot() {
    let text = fs::read_to_string(root().join("docs/case-studies.md")).unwrap();
    for command in text.lines().filter(|line| line.starts_with("cpss sweep ")) {
        let (call, report) = command.split_once(" --report ").unwrap();
        let mut words: Vec<&str> = call.split(' ').skip(1).collect();
        let runs = words.iter().position(|word| *word == "--runs").unwrap();
        words[runs + 1] = "2";
        assert_eq!(page(&words).matches("\n<svg").count(), 1, "{command}");
        assert!(text.contains(&format!("](case-studies/{})", report.replace(".html", ".svg"))), "{command}");
    }
}
