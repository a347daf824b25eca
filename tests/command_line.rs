//! The `cpss` command as users call it.

mod common;

use std::process::{Command, Stdio};

use common::{Output, cpss, cpss_in};
use serde_json::json;

const FLAGS: &str = "examples/capture_the_flag.cpss";
const COIN: &str = "param P = 0.5; var heads = flip(P); query fair = probability(heads);";

fn on_file(name: &str, contents: &[u8], command: &str, options: &[&str]) -> Output {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join(name), contents).unwrap();
    cpss_in(directory.path(), &[&[command, name], options].concat())
}

fn on_model(source: &str, command: &str, options: &[&str]) -> Output {
    on_file("m.cpss", source.as_bytes(), command, options)
}

#[test]
fn one_seed_gives_one_output_on_any_number_of_threads() {
    let with = |threads: &str, seed: &str| cpss(&["run", FLAGS, "--seed", seed, "--threads", threads, "--json"]).stdout;
    assert_eq!(with("1", "7"), with("2", "7"));
    assert_eq!(with("1", "7"), with("5", "7"));
    assert_ne!(with("1", "7"), with("1", "8"));
}

#[test]
fn an_answer_does_not_depend_on_the_other_queries() {
    let all = cpss(&["run", FLAGS, "--seed", "3", "--json"]).json();
    let one = cpss(&["run", FLAGS, "--seed", "3", "--json", "--query", "collected"]).json();
    assert_eq!(one["queries"], json!([all["queries"][1]]));
}

#[test]
fn a_drawn_seed_is_printed_and_repeats_the_output() {
    let first = on_model(COIN, "run", &[]).stdout;
    let seed = first.trim_end().rsplit(' ').next().unwrap();
    assert_eq!(on_model(COIN, "run", &["--seed", seed]).stdout, first);
}

#[test]
fn json_has_the_fields_of_the_contract() {
    let output = cpss(&["run", FLAGS, "--seed", "1", "--json", "--set", "LOSS=0.2"]);
    let (report, status) = (output.json(), output.status);
    let [goal, collected, winnable] = [0, 1, 2].map(|index| &report["queries"][index]);
    assert_eq!((status, &report["params"]["LOSS"]), (0, &json!("0.2")));
    assert_eq!((&goal["name"], &goal["runs"]), (&json!("goal"), &json!(9704)));
    let [low, high] = [0, 1].map(|end| goal["interval"][end].as_f64().unwrap());
    assert!(high - low <= 0.0201 && (low..high).contains(&goal["estimate"].as_f64().unwrap()));
    assert!(goal["steps"].as_u64().unwrap() > 9704 && goal["time"]["quantiles"]["0.5"].is_f64());
    assert_eq!((&collected["approximate"], &collected["range"]), (&json!(false), &json!([0.0, 3.0])));
    assert_eq!(winnable["name"], "winnable");
}

#[test]
fn the_time_taken_has_the_quantiles_of_its_distribution() {
    let source = "var done = false; every uniform(0, 10) { done = true; } query q = probability(eventually(done));";
    let report = on_model(source, "run", &["--seed", "1", "--runs", "100000", "--json"]).json();
    let time = &report["queries"][0]["time"];
    // Five standard errors of the median, the least certain of these.
    for (found, truth) in [(&time["mean"], 5.0), (&time["quantiles"]["0.5"], 5.0), (&time["quantiles"]["0.95"], 9.5)] {
        assert!((found.as_f64().unwrap() - truth).abs() < 0.08, "{time}");
    }
}

#[test]
fn the_exit_status_tells_the_verdict() {
    for (threshold, status, word) in [("0.4", 0, "true"), ("0.6", 1, "false"), ("0.5", 1, "too close to call")] {
        let output = on_model(&COIN.replace("(heads)", &format!("(heads) >= {threshold}")), "run", &["--seed", "1"]);
        assert!(output.status == status && output.stdout.starts_with(&format!("fair  {word}")), "{}", output.stdout);
    }
}

#[test]
fn a_mean_without_a_known_range_is_labelled_approximate() {
    let source = "var n = 0; every exponential(rate = 1) { n += 1; } query q = expected(final[<= 1](n / 2));";
    assert!(on_model(source, "run", &["--runs", "100"]).stdout.contains("(approximate)"));
}

#[test]
fn undecided_runs_widen_the_interval_both_ways() {
    let source = "var stuck = flip(0.5); var n = 0; every exponential(rate = 1) { n = stuck ? 1 - n : 2; }
        query q = probability(eventually(n == 2));";
    let options = ["--seed", "1", "--runs", "1000", "--max-steps", "50"];
    let report = on_model(source, "run", &[&options[..], &["--json"]].concat()).json();
    let query = &report["queries"][0];
    assert!(query["undecided"].as_u64().unwrap() > 400 && query["interval"][0].as_f64().unwrap() < 0.55);
    assert_eq!(query["interval"][1], 1.0);
    assert!(on_model(source, "run", &options).stdout.contains("reached the step limit"));
    let given_up = on_model(source, "run", &["--seed", "1", "--max-steps", "50"]);
    assert!(given_up.status == 1 && given_up.stdout.starts_with("q  undecided"), "{}", given_up.stdout);
}

#[test]
fn a_run_stops_once_a_growing_count_rules_the_goal_out() {
    let source = "var noise = false; every fixed(1) { noise = !noise; }
        agent Drone {} mission for Drone { failure Crashed when now >= 2.5; } deploy drones[2]: Drone;
        query q = probability(eventually(now >= 1000 && count(Drone.Crashed) <= 1));";
    let query = &on_model(source, "run", &["--runs", "1", "--json"]).json()["queries"][0];
    assert_eq!((&query["estimate"], &query["steps"]), (&json!(0.0), &json!(3)));
}

#[test]
fn a_fault_gives_a_command_that_replays_it() {
    let source = "param NOTE = \"\"; param LIMIT = 9; var n: 0..LIMIT = 0;
        agent Robot { every exponential(rate = 1) { n += 1; } } deploy r: Robot;
        query q = expected(final[<= 1](n));";
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("my model.cpss"), source).unwrap();
    let run = cpss_in(directory.path(), &["run", "my model.cpss", "--set", "LIMIT=4", "--set", "NOTE=$(it's)"]);
    let (report, command) = run.stderr.split_once("To see the run: ").unwrap();
    assert!(run.status == 2 && report.contains("my model.cpss:2:") && report.contains("for `r` at time"), "{report}");
    let words = shell_words::split(command).unwrap();
    let trace = cpss_in(directory.path(), &words[1..].iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!((trace.status, trace.stderr.as_str()), (2, report));
    assert!(trace.stdout.contains("n = 4"), "{}", trace.stdout);
}

#[test]
fn a_trace_shows_the_very_run_that_was_counted() {
    let successes = |runs: u64| {
        let report =
            cpss(&["run", FLAGS, "--seed", "5", "--query", "goal", "--runs", &runs.to_string(), "--json"]).json();
        (report["queries"][0]["estimate"].as_f64().unwrap() * runs as f64).round() as usize
    };
    let is_success =
        |run: &u64| cpss(&["trace", FLAGS, "--seed", "5", "--run", &run.to_string()]).stdout.contains("goal: true");
    for runs in [1, 2, 5, 12] {
        assert_eq!((0..runs).filter(is_success).count(), successes(runs));
    }
}

#[test]
fn a_trace_uses_the_models_own_names() {
    let source = "space S { place A, B; A -> B; } enum Mode { Off, On }
        protocol Ping { start Send; end Done; Send -> Done after fixed(0.5); }
        agent Robot in S {
          var mode: array[1..2] of Mode = Off;
          stay fixed(1);
          interact Ping when here == B { on exit { mode[2] = On; } }
        }
        mission for Robot { success Ready when mode[2] == On; }
        deploy fleet[1]: Robot at A;";
    let expected = "seed 1, run 0
0          fleet[0] starts at A
1          fleet[0] moves A -> B
1          fleet[0] enters Ping.Send at B
1.5        fleet[0] goes Ping.Send -> Ping.Done
1.5        fleet[0] exits Ping.Done
             fleet[0].mode[2] = On
1.5        fleet[0] is Ready at B
ends after 2 steps: nothing more can happen
";
    assert_eq!(on_model(source, "trace", &["--seed", "1"]).stdout, expected);
    assert!(
        on_model(source, "trace", &["--until", "1.2"]).stdout.ends_with("at B\nends after 1 step: the time is up\n")
    );
}

#[test]
fn check_shows_the_integrated_model_and_the_bytecode() {
    let integrated = cpss(&["check", FLAGS, "--show", "integrated"]).stdout;
    assert!(integrated.contains("in_place -> Terminated when detections == 2;"), "{integrated}");
    assert!(integrated.contains("in_place -> Notify.Send when !any_outcome && armed1 && here.camera"), "{integrated}");
    assert!(cpss(&["check", FLAGS, "--show", "bytecode"]).stdout.contains("Robot: stay ends:"));
}

#[test]
fn the_code_does_not_grow_with_the_space() {
    let instructions = |side: &str| {
        cpss(&["check", "examples/honeybee.cpss", "--show", "bytecode", "--set", side]).stdout.matches(" { ").count()
    };
    assert_eq!(instructions("SIDE=10"), instructions("SIDE=450"));
}

#[test]
fn short_messages_take_one_line_each() {
    let expected =
        "m.cpss:2:13: error[E010]: unknown name `trve`\nm.cpss:3:15: error[E020]: expected `bool`, found `int`\n";
    for line_end in ["\n", "\r\n", "\r"] {
        let source = ["var é = 1;", "var y = é + trve;", "var z: bool = 3;"].join(line_end);
        let output = on_model(&source, "check", &["--message-format", "short"]);
        assert_eq!((output.status, output.stderr.as_str()), (2, expected));
    }
}

#[test]
fn warnings_of_the_whole_model() {
    let source = "space S { place A, B, Attic; A <-> B; Attic -> A; }
agent Robot in S { var n: 0..2 = 0; stay fixed(1); on arrive { n = min(2, n + 1); } }
mission for Robot { success Done when n == 3; }
deploy r: Robot at A;";
    let output = on_model(source, "check", &["--message-format", "short"]);
    let expected =
        "m.cpss:1:7: warning[W002]: no agent can reach Attic\nm.cpss:3:39: warning[W003]: no agent can become `Done`\n";
    assert_eq!((output.status, output.stderr.as_str()), (0, expected));
}

#[test]
fn a_query_for_a_place_that_ends_the_mission_is_warned_of() {
    let source = "space S { place A, B; A -> B; } agent R in S { stay fixed(1); } deploy r: R at A;
        mission for R { success Done when here == B; } query q = probability(eventually(r at A && next(r at B)));";
    let output = on_model(source, "check", &[]);
    assert!(output.stderr.matches("W003").count() == 1 && output.stderr.contains("agent is Done"), "{}", output.stderr);
}

#[test]
fn lengths_are_read_from_a_column_with_a_unit_and_never_silently_taken_as_one() {
    let distance = |heading: &str, members: &str| {
        let directory = tempfile::tempdir().unwrap();
        let model = format!(
            r#"space W = load("m.csv") {{ {members} }} query d = expected(final[<= 0](distance(W["A"], W["B"])));"#
        );
        std::fs::write(directory.path().join("m.csv"), format!("from,to,{heading}\nA,B,50\n")).unwrap();
        std::fs::write(directory.path().join("m.cpss"), model).unwrap();
        cpss_in(directory.path(), &["run", "m.cpss", "--runs", "2", "--json"])
    };
    for (heading, members, truth) in [
        ("Length (m)", "", 50.0),
        ("Distance [km]", "link distance_km: real; link length = distance_km;", 50.0),
        ("line", "link line: int;", 1.0),
        ("Länge", "link length = 1.0;", 1.0),
    ] {
        assert_eq!(distance(heading, members).json()["queries"][0]["estimate"], truth);
    }
    assert!(distance("length_m", "").stderr.contains("has no column `length`, but has `length_m`"));
    assert!(distance("Länge", "").stderr.contains("has no column `length`, but has `Länge`"));
}

#[test]
fn errors_in_the_call_name_their_cause() {
    for (args, cause) in [
        (&["run", "missing.cpss"][..], "cannot read `missing.cpss`"),
        (&["run", "examples"], "cannot read `examples`"),
        (&["run", FLAGS, "--query", "gaol"], "did you mean `goal`?"),
        (&["run", FLAGS, "--set", "LOS=0.5"], "did you mean `LOSS`?"),
        (&["run", FLAGS, "--set", "LOSS"], "write NAME=VALUE"),
        (&["run", FLAGS, "--confidence", "95"], "95% is 0.95"),
        (&["run", FLAGS, "--precision", "0"], "expected a number from"),
        (&["run", FLAGS, "--runs", "0"], "--runs"),
        (&["space", "LICENSE"], "without an extension"),
    ] {
        let output = cpss(args);
        assert!(
            output.status == 2 && output.stdout.is_empty() && output.stderr.contains(cause),
            "{args:?}: {}",
            output.stderr
        );
    }
}

#[test]
fn a_model_too_large_to_hold_is_refused() {
    let wide = "space S = grid(1000, 1000) {} agent A in S { var seen: array[S] of bool = false; } deploy a[1000]: A at S[0, 0];";
    let doubling = (1..60).map(|n| format!("fn f{n}() {{ f{0}(); f{0}(); }}\n", n - 1)).collect::<String>()
        + "fn f0() {} init { f59(); }";
    let branching = (1..60)
        .map(|n| format!("fn g{n}() -> int {{ return x > 0 ? g{0}() : g{0}() + 1; }}\n", n - 1))
        .collect::<String>()
        + "var x = 1; fn g0() -> int { return x; } init { x = g59(); }";
    for source in [wide, &doubling, &branching] {
        let output = on_model(source, "check", &[]);
        assert!(output.status == 2 && output.stderr.contains("E003"), "{}", output.stderr);
    }
}

#[test]
fn a_file_means_the_same_however_it_was_saved() {
    let source = format!("// Münze\r\n{COIN}\r\n");
    let utf16: Vec<u8> = format!("\u{feff}{source}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let clean = on_model(COIN, "run", &["--seed", "1"]).stdout;
    for bytes in [source.as_bytes(), format!("\u{feff}{source}").as_bytes(), &utf16] {
        assert_eq!(on_file("m.cpss", bytes, "run", &["--seed", "1"]).stdout, clean);
    }
    assert!(on_file("m.cpss", b"// M\xfcnze", "check", &[]).stderr.contains("save it as UTF-8"));
}

#[test]
fn space_describes_models_and_map_files() {
    let office = cpss(&["space", FLAGS, "--json"]).json();
    assert_eq!([&office["places"], &office["links"], &office["components"]], [8, 10, 1]);
    let output = on_file("doors.csv", b"from,to,width\na,b,1\nb,a,1\nc,d,2\nd,e,2\n", "space", &[]);
    assert_eq!(
        output.stdout,
        "doors.csv: 5 places, 3 links, 2 components
  a component of 3 places holds c
  a component of 2 places holds a
  link from: string;   // a, b, c, d
  link to: string;     // b, a, d, e
  link width: real;    // 1 to 2
"
    );
}

#[test]
fn a_closed_pipe_ends_a_trace_quietly() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cpss"));
    command.current_dir(common::root()).args(["trace", "benches/models/crowding.cpss", "--until", "1e9"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    assert_eq!(child.wait_with_output().unwrap().stderr, b"");
}

/// The exit status and the JSON of a `run` that is interrupted.
#[cfg(target_os = "linux")]
fn interrupted(args: &[&str]) -> (Option<i32>, serde_json::Value) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cpss"));
    command.current_dir(common::root()).args(["run", "--json"]).args(args);
    let child = command.stdout(Stdio::piped()).spawn().unwrap();
    // Once it has used some processor time, it is at work.
    let user_ticks = || {
        std::fs::read_to_string(format!("/proc/{}/stat", child.id()))
            .unwrap()
            .split(' ')
            .nth(13)
            .unwrap()
            .parse::<u64>()
            .unwrap()
    };
    while user_ticks() < 30 {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    (output.status.code(), serde_json::from_slice(&output.stdout).unwrap())
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_prints_what_is_known() {
    let (status, report) = interrupted(&[FLAGS, "--runs", "100000000000"]);
    assert_eq!(
        (status, &report["partial"], &report["queries"][0]["status"]),
        (Some(1), &json!(true), &json!("partial"))
    );
    assert!(report["queries"][0]["runs"].as_u64().unwrap() > 0);
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_keeps_the_exact_answers_that_are_finished() {
    let model = tempfile::NamedTempFile::new().unwrap();
    let counter = "var n: 0..100000000 = 0; every exponential(rate = 1) { n = min(n + 1, 100000000); }
        query long = probability(eventually(n == 100000000));";
    std::fs::write(&model, format!("{COIN} {counter}")).unwrap();
    let (status, report) = interrupted(&[model.path().to_str().unwrap(), "--exact"]);
    assert_eq!((status, &report["partial"], &report["queries"][0]["estimate"]), (Some(1), &json!(true), &json!(0.5)));
    assert_eq!(report["queries"].as_array().unwrap().len(), 1);
}

#[test]
fn a_map_is_warned_of_only_where_agents_miss_most_of_it() {
    let warnings = |source: &str, start: &str| {
        let directory = tempfile::tempdir().unwrap();
        let model = format!("space S = {source}; agent R in S {{ stay fixed(1); }} deploy r: R at {start};");
        std::fs::write(directory.path().join("m.csv"), "from,to\nA,B\nB,C\nC,D\nIsle,Rock\n").unwrap();
        std::fs::write(directory.path().join("m.cpss"), model).unwrap();
        cpss_in(directory.path(), &["check", "m.cpss", "--message-format", "short"]).stderr
    };
    let whole = r#"load("m.csv")"#;
    assert_eq!(warnings(whole, r#"S["A"]"#), "");
    assert!(warnings(whole, r#"S["Isle"]"#).contains("no agent can reach A, B, C, D"));
    assert!(warnings(whole, "pick(S)").contains("starts at Isle can reach only 2 of the 6 places"));
    assert_eq!(warnings(&format!("largest_component({whole})"), "pick(S)"), "");
}

#[test]
fn a_value_that_never_varies_is_shown_with_all_its_digits() {
    let output = on_model("query q = expected(final[<= 0](339005362.7));", "run", &["--runs", "10"]);
    assert!(output.stdout.starts_with("q  339005362.7  [339005362.7, 339005362.7]"), "{}", output.stdout);
}

#[test]
fn the_help_of_each_command_has_an_example() {
    let help = cpss(&["--help"]).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<&str> =
        listed.filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help").collect();
    assert!(commands.len() > 10, "{help}");
    for command in commands {
        let help = cpss(&[command, "--help"]).stdout;
        assert!(
            help.split_once("\nExample").is_some_and(|(_, example)| example.contains(&format!("cpss {command}"))),
            "{help}"
        );
    }
}

#[test]
fn no_output_replaces_a_part_of_the_model() {
    let directory = tempfile::tempdir().unwrap();
    let files = [
        ("m.cpss", r#"param N = 1; space _A = load("a.csv"); space _B = load("m.xml"); query q = probability(N > 0);"#),
        ("a.csv", "from,to\nA,B\n"),
        ("m.xml", r#"<graphml><graph edgedefault="undirected"><node id="a"/></graph></graphml>"#),
    ];
    files.iter().for_each(|(name, text)| std::fs::write(directory.path().join(name), text).unwrap());
    for call in [
        "sweep m.cpss --vary N=1..2 --csv ./a.csv",
        "sweep m.cpss --vary N=1..2 --csv m.cpss",
        "run m.cpss --seed 1 --shard 1/2 --part m.cpss",
        "export m.cpss --to uppaal -o .",
    ] {
        let output = cpss_in(directory.path(), &Vec::from_iter(call.split(' ').chain(["--force"])));
        assert!(output.status == 2 && output.stderr.contains("is a part of the model"), "{call}: {}", output.stderr);
    }
    files
        .iter()
        .for_each(|(name, text)| assert_eq!(std::fs::read_to_string(directory.path().join(name)).unwrap(), *text));
}

#[test]
fn a_test_that_runs_out_of_runs_is_not_called_close() {
    let output = on_model("var x = flip(0); query q = probability(x) >= 0.8;", "run", &["--runs", "5"]);
    assert!(output.status == 1 && output.stdout.starts_with("q  undecided") && output.stdout.contains("`--runs`"));
}
