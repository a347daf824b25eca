use serde_json::Value;

use crate::common::cpss;
use crate::{Desk, FINITE_MODEL, MODEL};

fn rows(text: &str) -> Vec<Vec<String>> {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
    reader.deserialize().map(Result::unwrap).collect()
}

#[test]
fn each_row_is_what_run_gives() {
    let desk = Desk::with(MODEL);
    let options = "--seed 3 --precision 0.05 --json";
    let sweep =
        desk.cpss(&format!("sweep m.cpss --vary P=0.1..0.3:0.1 --vary RATE=1,2 --csv out.csv {options}")).json();
    let rows = rows(&desk.text("out.csv"));
    assert_eq!(rows[0].join(","), "P,RATE,query,estimate,low,high,runs,seed,verdict,approximate");
    let mut rows = rows[1..].iter();
    let points = ["0.1", "0.2", "0.3"].into_iter().flat_map(|chance| [(chance, "1"), (chance, "2")]);
    for (index, (chance, rate)) in points.enumerate() {
        let run = desk.cpss(&format!("run m.cpss --set P={chance} --set RATE={rate} {options}")).json();
        let point = &sweep["points"][index];
        assert_eq!((&point["params"], &point["queries"]), (&run["params"], &run["queries"]));
        for query in run["queries"].as_array().unwrap() {
            let row = rows.next().unwrap();
            assert_eq!(row[..3], [chance, rate, query["name"].as_str().unwrap()]);
            let numbers =
                [&query["estimate"], &query["interval"][0], &query["interval"][1], &query["runs"], &run["seed"]];
            let cells = row[3..8].iter().map(|cell| serde_json::from_str(cell).ok());
            assert!(cells.eq(numbers.map(Value::as_f64)), "{row:?} {query}");
        }
    }
    assert!(rows.next().is_none());
}

#[test]
fn protocols_spaces_enums_and_bools_vary() {
    let radios = cpss(&["sweep", "examples/rescue.cpss", "--vary", "Radio=Bluetooth,ZigBee", "--runs", "5", "--json"]);
    assert_eq!(radios.json()["points"][1]["params"]["Radio"], "ZigBee");
    let desk = Desk::with(
        "space Small = grid(1, 2) {} space Large = grid(3, 3) {} enum Mode { Off, On }
         param Field = Small; param MODE = Off; param TWICE = false;
         query size = expected(final[<= 0](count(Field) * (TWICE ? 2 : 1) + (MODE == On ? 100 : 0)));",
    );
    let output =
        desk.cpss("sweep m.cpss --vary MODE=Off,On --vary Field=Small,Large --vary TWICE=false,true --runs 2 --csv o");
    assert_eq!(output.status, 0, "{}", output.stderr);
    let sizes: Vec<String> = rows(&desk.text("o"))[1..].iter().map(|row| row[4].clone()).collect();
    assert_eq!(sizes, ["2", "4", "9", "18", "102", "104", "109", "118"]);
}

#[test]
fn exact_answers_and_verdicts_have_rows_too() {
    let desk = Desk::with(FINITE_MODEL);
    assert_eq!(desk.cpss("sweep m.cpss --vary N=1,3 --exact --csv out.csv").status, 1);
    let rows = rows(&desk.text("out.csv"));
    let verdicts: Vec<&str> = rows.iter().map(|row| row[7].as_str()).collect();
    assert_eq!(verdicts, ["verdict", "", "true", "true", "", "false", "false"]);
    assert!((rows[1][2].parse::<f64>().unwrap() - (1.0 - (-2f64).exp())).abs() <= 1e-9);
}

#[test]
fn text_stays_text_in_a_spreadsheet() {
    let desk = Desk::with(&format!("{MODEL} param seed = 1;"));
    desk.cpss(
        r#"sweep m.cpss --vary 'LABEL="a,b",=1+1,@x,say "hi",-x' --vary seed=-1 --query labelled --runs 1 --csv o"#,
    );
    let rows = rows(&desk.text("o"));
    let labels: Vec<&str> = rows.iter().map(|row| row[0].as_str()).collect();
    assert_eq!(labels, ["LABEL", "a,b", "'=1+1", "'@x", "say \"hi\"", "'-x"]);
    assert_eq!([&rows[0][1], &rows[1][1]], ["param.seed", "-1"]);
}

#[test]
fn a_mistake_at_any_point_is_found_before_the_first_run() {
    let desk = Desk::with(MODEL);
    let endless = "sweep m.cpss --runs 1000000000000 --csv out.csv";
    desk.assert_refuses(&format!("{endless} --vary P=0.1,0.2,O.3"), "This is at P=O.3");
    desk.assert_refuses(&format!("{endless} --vary RAT=1,2"), "did you mean `RATE`?");
    desk.assert_refuses(&format!("{endless} --vary P=0,1 --set P=1"), "set twice");
    desk.assert_refuses(&format!("{endless} --vary P=0,1 --query sun"), "no query `sun`");
    desk.assert_refuses(&format!("{endless} --vary P=0..1:0.001 --vary RATE=1..1000"), "at most 100000 points");
    desk.assert_refuses(&format!("{endless}/nowhere --vary P=0,1"), "cannot write");
    assert!(!desk.path("out.csv").exists());
}

#[test]
fn a_warning_shows_once() {
    let desk = Desk::with(&format!("{MODEL} const IDLE = 1;"));
    let output = desk.cpss("sweep m.cpss --vary RATE=1..3 --runs 1 --message-format short");
    assert_eq!(output.stderr.matches("`IDLE`").count(), 1, "{}", output.stderr);
}

#[test]
fn a_fault_names_its_point_and_a_command_that_shows_it() {
    let desk = Desk::with(MODEL);
    let output =
        desk.cpss("sweep m.cpss --vary RISK=0,0.01 --vary 'LABEL=a b' --query ticked --runs 900 --csv out.csv");
    assert_eq!(output.status, 2);
    assert!(output.stderr.contains("This is at RISK=0.01, LABEL=a b"), "{}", output.stderr);
    assert_eq!(rows(&desk.text("out.csv")).len(), 2);
    let replay = desk.cpss(output.stderr.split_once("To see the run: cpss ").unwrap().1);
    assert_eq!((replay.status, replay.stderr.lines().next()), (2, output.stderr.lines().next()));
}

#[test]
fn an_existing_file_is_replaced_only_on_request() {
    let desk = Desk::with(MODEL);
    let sweep = "sweep m.cpss --vary P=0,1 --query coin --runs 5 --csv";
    desk.write("mine.csv", "precious");
    desk.write("other.csv.resume", "precious");
    desk.assert_refuses(&format!("{sweep} mine.csv"), "`--force` replaces it");
    desk.assert_refuses(&format!("{sweep} mine.csv --resume"), "mine.csv.resume is missing");
    desk.assert_refuses(&format!("{sweep} other.csv"), "other.csv.resume exists");
    assert_eq!([desk.text("mine.csv"), desk.text("other.csv.resume")], ["precious"; 2]);
    assert_eq!(desk.cpss(&format!("{sweep} mine.csv --force")).status, 0);
    assert_eq!(rows(&desk.text("mine.csv"))[0].join(","), "P,query,estimate,low,high,runs,seed");
}

#[test]
fn a_test_that_runs_out_of_runs_has_an_undecided_row() {
    let desk = Desk::with(MODEL);
    desk.cpss("sweep m.cpss --vary P=0 --query likely --runs 2 --csv out.csv");
    assert_eq!(rows(&desk.text("out.csv"))[1][7], "undecided");
}
