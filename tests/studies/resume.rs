use std::io::{BufRead, BufReader};
use std::process::Child;

use crate::{Desk, MODEL, finish, press_ctrl_c};

const SWEEP: &str = "sweep m.cpss --vary P=0.2..0.8:0.2 --runs 50 --csv out.csv";

fn await_lines(child: &mut Child, count: usize) {
    assert_eq!(BufReader::new(child.stdout.as_mut().unwrap()).lines().take(count).count(), count);
}

#[test]
fn a_sweep_that_is_killed_and_resumed_equals_the_plain_one() {
    let desk = Desk::with(MODEL);
    // Such wide rows fill the pipe, so the sweep cannot end before it is killed.
    let sweep = format!("sweep m.cpss --vary RATE=1..30 --vary LABEL={} --runs 200", "x".repeat(2000));
    let mut child = desk.command(&format!("{sweep} --csv out.csv")).spawn().unwrap();
    await_lines(&mut child, 20);
    desk.assert_refuses(&format!("{sweep} --csv out.csv --resume"), "another sweep is writing");
    child.kill().unwrap();
    child.wait().unwrap();
    let saved = desk.text("out.csv");
    let seed = saved.lines().nth(1).unwrap().split(',').nth(7).unwrap();

    let resumed = desk.cpss(&format!("{sweep} --csv out.csv --resume --json"));
    let plain = desk.cpss(&format!("{sweep} --csv plain.csv --seed {seed} --json"));
    assert!(saved.len() < desk.text("plain.csv").len());
    assert_eq!(
        (resumed.status, resumed.stdout, desk.text("out.csv")),
        (plain.status, plain.stdout, desk.text("plain.csv"))
    );
}

#[test]
fn half_written_rows_and_points_are_made_whole() {
    let desk = Desk::with(MODEL);
    let plain = desk.cpss(SWEEP).stdout;
    let (rows, journal) = (desk.bytes("out.csv"), desk.bytes("out.csv.resume"));
    for (rows_lost, journal_lost) in [(0, 0), (7, 0), (rows.len() - 3, 0), (0, 1), (rows.len() / 2, journal.len() / 3)]
    {
        desk.write("out.csv", &rows[..rows.len() - rows_lost]);
        desk.write("out.csv.resume", &journal[..journal.len() - journal_lost]);
        assert_eq!(desk.cpss(&format!("{SWEEP} --resume")).stdout, plain);
        assert!(desk.bytes("out.csv") == rows && desk.bytes("out.csv.resume") == journal);
    }
}

#[test]
fn ctrl_c_saves_no_partial_point() {
    let desk = Desk::with(
        "param T = 1.0; var on = false; every fixed(1) { on = !on; } query q = expected(integral[<= T](on ? 1 : 0));",
    );
    let mut child = desk
        .command("sweep m.cpss --vary T=2,1e13 --max-steps 100000000000000 --runs 9 --csv out.csv")
        .spawn()
        .unwrap();
    await_lines(&mut child, 2);
    press_ctrl_c(&child);
    let output = finish(child);
    assert!(output.status == 1 && output.stderr.contains("interrupted after 1 of 2 points"), "{}", output.stderr);
    assert_eq!(desk.text("out.csv").lines().count(), 2);
}

#[test]
fn anything_that_would_change_the_rows_is_refused() {
    let desk = Desk::with(&format!("import \"lib.cpss\"; space Map = load(\"map.csv\") {{}} {MODEL}"));
    let files = [("lib.cpss", "param K = 1;", "param K = 2;"), ("map.csv", "from,to\na,b\n", "from,to\na,c\n")];
    files.iter().for_each(|(name, text, _)| desk.write(name, text));
    desk.cpss(&format!("{SWEEP} --seed 1"));
    let (rows, journal, resume) = (desk.text("out.csv"), desk.bytes("out.csv.resume"), format!("{SWEEP} --resume"));

    for (name, text, edited) in files {
        desk.write(name, edited);
        desk.assert_refuses(&resume, "has changed");
        desk.write(name, text);
    }
    for option in ["--seed 2", "--set RATE=2", "--vary RATE=1", "--query coin", "--confidence 0.9", "--max-steps 9"] {
        desk.assert_refuses(
            &format!("{resume} {option}"),
            &format!("different `{}`", option.split(' ').next().unwrap()),
        );
    }
    let records = &journal[journal.iter().position(|byte| *byte == b'\n').unwrap()..];
    for (title, complaint) in [("cpss journal 1 0.0.1", "cpss 0.0.1 saved it"), ("cpss journal 99 9.0.0", "newer")] {
        desk.write("out.csv.resume", [title.as_bytes(), records].concat());
        desk.assert_refuses(&resume, complaint);
    }
    assert_eq!(desk.text("out.csv"), rows);

    let edited = rows.replace("coin", "my note");
    desk.write("out.csv.resume", journal);
    desk.write("out.csv", &edited);
    desk.assert_refuses(&resume, "has been edited");
    assert_eq!(desk.text("out.csv"), edited);
}
