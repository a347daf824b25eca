//! The page in headless Chromium. `report/test/visit.mjs` works it as a reader would, and says what it saw.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use serde_json::{Value, json};

use crate::common::{cpss_in, is_available, is_installed, root};

const PLACE: &str = "</script>";
const LABEL: &str = "<img src=x><!--";
const MODEL: &str = r#"param LABEL = "";
    space Way = load("way.csv", directed = true) {}
    agent Robot in Way { stay exponential(mean = 1); }
    mission for Robot { success Home when here == Way["</script>"]; }
    deploy robot: Robot at Way["A"];
    query soon = probability(eventually[<= 2](robot is Home && LABEL != "</script>"));
    query never = verify(AG(robot.active));"#;

fn chromium() -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let names = ["chromium", "chromium-browser", "google-chrome"];
    let found = env::split_paths(&path).flat_map(|folder| names.map(|name| folder.join(name))).find(|it| it.is_file());
    let has_packages = root().join("report/node_modules").is_dir();
    let is_ready = is_available("Chromium", found.is_some())
        && is_installed("node")
        && is_available("`npm ci` to be run in report", has_packages);
    found.filter(|_| is_ready)
}

fn visit(command: &str, options: &[&str]) -> Option<Value> {
    let (browser, folder) = (chromium()?, tempfile::tempdir().unwrap());
    fs::write(folder.path().join("way.csv"), format!("from,to\nA,B\nB,{PLACE}\n")).unwrap();
    fs::write(folder.path().join("way.cpss"), MODEL).unwrap();
    let said =
        cpss_in(folder.path(), &[&[command, "way.cpss", "--seed", "1", "--report", "way.html"], options].concat());
    assert!(said.status < 2, "{}", said.stderr);
    let script = root().join("report/test/visit.mjs");
    let output = Command::new("node").arg(script).arg(browser).arg(folder.path().join("way.html")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let seen: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!([&seen["errors"], &seen["requests"]], [&json!([]); 2]);
    assert_eq!([&seen["scripts"], &seen["images"]], [2, 0], "a user's text became an element");
    let saved = seen["saved"].as_array().unwrap();
    assert!(!saved.is_empty() && saved.iter().all(|file| file["isSvg"] == true), "{saved:?}");
    Some(seen)
}

fn assert_shows_the_way_home(player: &Value) {
    assert_eq!([&player["start"]["nearest"], &player["end"]["nearest"]], ["A", PLACE], "{player}");
    assert!(player["start"]["legend"].as_str().unwrap().contains("Robot Home: 0"), "{player}");
    assert!(player["end"]["legend"].as_str().unwrap().contains("Robot Home: 1"), "{player}");
    assert!(player["end"]["log"].as_str().unwrap().contains(PLACE), "{player}");
    assert_eq!(player["buttons"], json!(["Pause", "Play"]));
}

#[test]
fn a_run_replays_a_success_a_failure_and_a_counterexample() {
    for engine in ["explicit", "symbolic"] {
        let Some(seen) = visit("run", &["--runs", "100", "--engine", engine, "--set", &format!("LABEL={LABEL}")])
        else {
            return;
        };
        let [success, failure, counterexample] = &seen["players"].as_array().unwrap()[..] else { panic!("{seen}") };
        [success, counterexample].into_iter().for_each(assert_shows_the_way_home);
        assert_eq!([&failure["end"]["clock"], &counterexample["end"]["clock"]], ["time 2", "step 2"]);
        assert_ne!(failure["end"]["nearest"], PLACE);
        assert!(seen["text"].as_str().unwrap().contains(LABEL));
    }
}

#[test]
fn a_trace_is_replayed() {
    let Some(seen) = visit("trace", &["--until", "100"]) else { return };
    assert_shows_the_way_home(&seen["players"][0]);
    assert_eq!(seen["players"][0]["end"]["clock"], "time 100");
}

#[test]
fn a_sweep_shows_its_values_as_text() {
    let Some(seen) = visit("sweep", &["--runs", "10", "--vary", &format!("LABEL=\"{PLACE}\",\"{LABEL}\"")]) else {
        return;
    };
    assert!([PLACE, LABEL].iter().all(|text| seen["saved"][0]["text"].as_str().unwrap().contains(text)), "{seen}");
}
