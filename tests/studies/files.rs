//! A full disk, a closed pipe and Ctrl-C, for each command that writes files.

use std::collections::BTreeMap;
use std::process::{Command, Stdio};
use std::{fs, io};

use crate::common::Output;
use crate::{Desk, FINITE_MODEL, MODEL, finish, press_ctrl_c};

const WALK: &str = "param N=1;space S{place A,B;A<->B;}space T=grid(90,90);agent R in S{stay exponential(rate=N);}
    deploy r:R at A;query q=verify(AG(r at A));query p=probability(eventually[<=1](r at B));";

impl Desk {
    fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let names = fs::read_dir(self.path("")).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        names.map(|name| (name.clone(), self.bytes(&name))).collect()
    }

    /// As on a disk where no file can grow beyond so many blocks of 512 bytes.
    fn cramped(&self, blocks: u32, line: &str) -> Output {
        let mut shell = Command::new("sh");
        shell.current_dir(self.path("")).args(["-c", &format!("ulimit -f {blocks}; exec \"$0\" {line}")]);
        finish(shell.arg(env!("CARGO_BIN_EXE_cpss")).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
    }

    /// With nobody to read either stream.
    fn unheard(&self, line: &str) -> Option<i32> {
        let (reader, writer) = io::pipe().unwrap();
        drop(reader);
        self.command(line).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap().code()
    }
}

const WRITERS: [&str; 10] = [
    "run m.cpss --seed 1 --runs 9 --report run.html",
    "trace m.cpss --seed 1 --until 500 --report trace.html",
    "sweep m.cpss --seed 1 --runs 9 --vary N=1..3 --csv out.csv --report sweep.html --force",
    "sweep m.cpss --seed 1 --runs 9 --vary N=1..3 --shard 1/1 --force",
    "merge m.1-of-1.part --csv merged.csv --force",
    "export m.cpss --to prism --query p -o .",
    "space m.cpss --svg map.svg",
    "repair m.cpss --query q -o repaired.cpss --force",
    "new fresh",
    "fmt m.cpss",
];

#[test]
fn a_full_disk_leaves_every_file_as_it_was() {
    let desk = Desk::with(WALK);
    for call in WRITERS {
        // First where the files are new, and then where they replace others.
        for _ in 0..if call.starts_with("new") || call.starts_with("fmt") { 1 } else { 2 } {
            let (before, output) = (desk.files(), desk.cramped(0, call));
            assert!(output.status == 2 && output.stderr.contains("cannot write"), "{call}: {}", output.stderr);
            assert!(desk.files() == before, "{call}");
            assert_ne!(desk.cpss(call).status, 2, "{call}");
        }
    }
}

#[test]
fn a_closed_pipe_costs_no_file() {
    let [heard, unheard] = [WALK; 2].map(Desk::with);
    for call in WRITERS {
        heard.cpss(call);
        assert_eq!(unheard.unheard(call), Some(2), "{call}");
        assert!(heard.files() == unheard.files(), "{call}");
    }
}

#[test]
fn several_files_are_written_all_or_none() {
    let desk = Desk::with(WALK);
    // The drawing of the first space would fit.
    assert_eq!(desk.cramped(2, "space m.cpss --svg map.svg").status, 2);
    assert_eq!(Vec::from_iter(desk.files().into_keys()), ["m.cpss"]);
    desk.cpss("space m.cpss --svg map.svg");
    assert!(desk.bytes("map.S.svg").len() < 1024);
}

#[test]
fn a_sweep_that_fills_the_disk_keeps_whole_rows_and_can_be_resumed() {
    // With a long label it is the rows that outgrow the limit, and otherwise the journal.
    for (label, full) in [("x".repeat(300), "out.csv:"), ("x".to_owned(), "out.csv.resume:")] {
        let desk = Desk::with(MODEL);
        let sweep =
            format!("sweep m.cpss --vary RATE=1..60 --vary LABEL={label} --query soon --runs 9 --seed 1 --json");
        let plain = desk.cpss(&format!("{sweep} --csv plain.csv"));
        let stopped = desk.cramped(4, &format!("{sweep} --csv out.csv"));
        assert!(stopped.status == 2 && stopped.stderr.contains(full), "{}", stopped.stderr);
        let (rows, shown) = (desk.text("out.csv"), stopped.json());
        assert!(rows.ends_with('\n') && desk.text("plain.csv").starts_with(&rows));
        // The header counts for the point that could only be shown.
        assert!(shown["partial"] == true && shown["points"].as_array().unwrap().len() == rows.lines().count());
        assert_eq!(desk.cpss(&format!("{sweep} --csv out.csv --resume")).stdout, plain.stdout);
        assert_eq!(desk.text("out.csv"), desk.text("plain.csv"));
    }
}

#[test]
fn ctrl_c_leaves_each_model_old_or_formatted_and_nothing_else() {
    let (messy, tidy) = ("var a=1;", "var a = 1;\n");
    for _ in 0..5 {
        let desk = Desk::with(messy);
        (0..300).for_each(|number| desk.write(&format!("{number:03}.cpss"), messy));
        let child = desk.command("fmt .").spawn().unwrap();
        while desk.text("000.cpss") == messy {
            std::thread::yield_now();
        }
        press_ctrl_c(&child);
        finish(child);
        let files = desk.files();
        assert!(files.len() == 301 && files.values().all(|text| text == messy.as_bytes() || text == tidy.as_bytes()));
    }
}

#[test]
fn neither_a_pipe_nor_a_strange_picture_is_replaced() {
    let desk = Desk::with(WALK);
    Command::new("mkfifo").arg(desk.path("pipe")).status().unwrap();
    for call in ["run m.cpss --seed 1 --shard 1/2 --part pipe", "sweep m.cpss --vary N=1 --csv pipe"] {
        desk.assert_refuses(&format!("{call} --force"), "not a regular file");
    }
    desk.write("plan.T.svg", "<svg/>");
    desk.assert_refuses("space m.cpss --svg plan.svg", "plan.T.svg exists and is not a drawing");
    assert!(desk.text("plan.T.svg") == "<svg/>" && !desk.path("plan.S.svg").exists());
}

#[test]
fn a_file_without_end_is_refused_by_its_start() {
    let desk = Desk::with(MODEL);
    desk.assert_refuses("merge /dev/zero", "not a part");
    desk.assert_refuses("run m.cpss --reuse /dev/zero", "not the output of");
}

#[test]
fn saved_findings_must_fit_their_queries() {
    let desk = Desk::with(FINITE_MODEL);
    desk.cpss("run m.cpss --exact --seed 1 --shard 1/1");
    let forgeries: [fn(&mut Vec<cpss_study::Finding>); 2] = [|findings| findings.reverse(), Vec::clear];
    for forge in forgeries {
        let mut part = cpss_study::Part::read(&desk.bytes("m.1-of-1.part")).unwrap();
        forge(part.shares[0].from_all_states.as_mut().unwrap());
        desk.write("odd", part.to_bytes().unwrap());
        desk.assert_refuses("merge odd", "do not fit");
    }
}
