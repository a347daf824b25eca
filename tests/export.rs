//! `cpss export`: what it writes, what it leaves alone, and the DOT target.

mod common;

use std::fs;
use std::process::Command;

use common::{Output, cpss, cpss_in, root};
use tempfile::TempDir;

const WALK: &str = "
param RATE = 1.0;
space Line { place A, B; A <-> B; }
agent Walker in Line { stay exponential(rate = RATE); }
deploy w: Walker at A;
query soon = probability(eventually[<= 1](w at B));
query ever = probability(eventually(w at B));
query possible = verify(EF(w at B));
";

fn directory_with(files: &[(&str, &str)]) -> TempDir {
    let directory = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(directory.path().join(name), text).unwrap());
    directory
}

fn export(directory: &TempDir, model: &str, target: &str, options: &[&str]) -> Output {
    let call = ["export", model, "--to", target, "-o", "out", "--message-format", "short"];
    cpss_in(directory.path(), &[&call, options].concat())
}

fn read(directory: &TempDir, name: &str) -> String {
    fs::read_to_string(directory.path().join("out").join(name)).unwrap()
}

fn entries(directory: &TempDir) -> usize {
    fs::read_dir(directory.path().join("out")).map_or(0, Iterator::count)
}

/// Has Graphviz draw the file, and returns the picture.
fn drawn(directory: &TempDir, name: &str) -> Option<String> {
    let output = Command::new("dot").arg("-Tsvg").arg(directory.path().join("out").join(name)).output();
    let output = output.inspect_err(|_| eprintln!("skipped: Graphviz's `dot` is not on the PATH")).ok()?;
    assert!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
    Some(String::from_utf8(output.stdout).unwrap())
}

#[test]
fn names_what_it_wrote_and_what_it_left_out() {
    let directory = directory_with(&[("walk.cpss", WALK)]);
    let output = export(&directory, "walk.cpss", "uppaal", &[]);
    assert_eq!((output.status, output.stdout.replace('\\', "/").as_str()), (0, "wrote out/walk.xml\n"));
    assert!(output.stderr.contains("warning[W006]: the UPPAAL export leaves out the query `possible`"));
    assert!(output.stderr.contains("warning[W007]: the UPPAAL export is approximate: `ever` has no time bound"));
    assert!(read(&directory, "walk.xml").lines().nth(1).unwrap().ends_with("verifyta walk.xml"));
    assert_eq!(entries(&directory), 1);
}

#[test]
fn follows_settings_and_selects_queries() {
    let directory = directory_with(&[("walk.cpss", WALK)]);
    assert_eq!(export(&directory, "walk.cpss", "uppaal", &["--set", "RATE=2.5", "--query", "soon"]).stderr, "");
    let xml = read(&directory, "walk.xml");
    assert!(xml.contains("param RATE = 2.5") && xml.contains("id, 2.5);"));
    assert_eq!(xml.matches("<formula>").count(), 1);

    let output = export(&directory, "walk.cpss", "uppaal", &["--query", "son"]);
    assert!(output.status == 2 && output.stderr.contains("did you mean `soon`?"));
}

#[test]
fn replaces_only_its_own_files_unless_forced() {
    let directory = directory_with(&[("walk.cpss", WALK)]);
    for (target, file) in [("uppaal", "walk.xml"), ("dot", "walk.dot")] {
        (0..2).for_each(|_| assert_eq!(export(&directory, "walk.cpss", target, &[]).status, 0));
        fs::write(directory.path().join("out").join(file), "mine").unwrap();
        let output = export(&directory, "walk.cpss", target, &[]);
        assert!(output.status == 2 && output.stderr.contains("add `--force`"), "{}", output.stderr);
        assert_eq!(read(&directory, file), "mine");
        assert_eq!(export(&directory, "walk.cpss", target, &["--force"]).status, 0);
        assert_ne!(read(&directory, file), "mine");
    }
}

#[test]
fn explains_a_directory_that_cannot_take_the_files() {
    let directory = directory_with(&[("walk.cpss", WALK), ("out", "a file")]);
    let output = export(&directory, "walk.cpss", "dot", &[]);
    assert!(output.status == 2 && output.stderr.contains("cannot create the directory out"), "{}", output.stderr);

    let directory = directory_with(&[("walk.cpss", WALK)]);
    fs::create_dir_all(directory.path().join("out/walk.dot")).unwrap();
    let output = export(&directory, "walk.cpss", "dot", &["--force"]);
    assert!(output.status == 2 && output.stderr.contains("is a directory"), "{}", output.stderr);
}

#[test]
fn writes_nothing_for_an_error_or_a_refusal() {
    let huge = "var seen: array[1..5000000] of bool = false;\nquery q = probability(seen[1]);";
    for (source, message) in [("var x = ;", "error[E002]"), (huge, "m.cpss:1:5: error[E070]")] {
        let directory = directory_with(&[("m.cpss", source)]);
        let output = export(&directory, "m.cpss", "uppaal", &[]);
        assert!(output.status == 2 && output.stderr.contains(message), "{}", output.stderr);
        assert_eq!(entries(&directory), 0);
    }
}

#[test]
fn ints_that_a_target_cannot_hold_are_refused() {
    for (variable, update) in [
        ("n: -2147483647 - 1..-2147483646 = -2147483646", "n - 1"),
        ("n: 2147483645..2147483647 = 2147483645", "n + 1"),
        ("n: 0..100000 = 2", "n * n > 0 ? 1 : 0"),
    ] {
        let model =
            format!("var {variable}; every exponential(rate = 1) {{ n = {update}; }} query q = verify(EF(n == 0));");
        let directory = directory_with(&[("m.cpss", &model)]);
        for target in ["prism", "nusmv"] {
            let output = export(&directory, "m.cpss", target, &[]);
            assert!(output.status == 2 && output.stderr.contains("32 bits"), "{variable}: {}", output.stderr);
        }
        assert_eq!(export(&directory, "m.cpss", "storm", &[]).status, 0);
    }
}

#[test]
fn a_loop_that_cannot_be_written_out_is_refused() {
    let model =
        "var n: 0..1 = 0; init { for i in 1..2147483647 where i == 7 { n = 1; } } query q = probability(n == 1);";
    let output = export(&directory_with(&[("m.cpss", model)]), "m.cpss", "prism", &[]);
    assert!(output.status == 2 && output.stderr.contains("error[E070]"), "{}", output.stderr);
}

#[test]
fn every_example_exports_the_same_way_twice() {
    let directory = directory_with(&[]);
    let paths = fs::read_dir(root().join("examples")).unwrap().map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "cpss")) {
        for (target, extension) in [("uppaal", "xml"), ("dot", "dot")] {
            let file = format!("{}.{extension}", path.file_stem().unwrap().display());
            let [first, second] = [(); 2].map(|()| {
                let output = export(&directory, path.to_str().unwrap(), target, &[]);
                assert_eq!(output.status, 0, "{}", output.stderr);
                read(&directory, &file)
            });
            assert!(first == second, "{file} differs");
        }
    }
}

#[test]
fn a_large_space_is_a_table_in_uppaal() {
    let directory = directory_with(&[]);
    let out = directory.path().join("out");
    let city = ["--set", "LINKS=city500.links.csv", "--set", "PLACES=city500.places.csv", "--set", "VICTIMS=1000"];
    let call = ["export", "examples/rescue.cpss", "--to", "uppaal", "-o", out.to_str().unwrap()];
    assert_eq!(cpss(&[&call[..], &city].concat()).status, 0);
    let xml = read(&directory, "rescue.xml");
    assert!(xml.matches("<location ").count() < 30 && xml.len() < 200_000);
}

#[test]
fn dot_draws_the_space_the_protocols_and_the_automata() {
    let directory = directory_with(&[("flags.cpss", include_str!("../examples/capture_the_flag.cpss"))]);
    export(&directory, "flags.cpss", "dot", &[]);
    let text = read(&directory, "flags.dot");
    assert!(text.starts_with("// dot -Tsvg -O flags.dot\n"));
    for label in ["space Office", "protocol Notify", "agent Robot", "Notify.Send", "when detections == 2"] {
        assert!(text.contains(&format!("label=\"{label}\"")), "{label}");
        assert!(drawn(&directory, "flags.dot").is_none_or(|picture| picture.contains(label)), "{label}");
    }
}

#[test]
fn the_text_of_users_stays_text() {
    let model = r#"param NOTE = "";
        space Map = load("links.csv") {}
        agent Walker in Map { stay fixed(1); }
        deploy w: Walker at pick(Map);
        query q = probability(eventually[<= 1](w.here.index == 1 && NOTE != "x"));"#;
    let links = "from,to\n\"a\"\"]; b\",</label>&amp;\n\\N */ --> \\,\"two\nlines\"\n";
    let directory = directory_with(&[("it's --odd.cpss", model), ("links.csv", links)]);
    for target in ["uppaal", "dot"] {
        let output = export(&directory, "it's --odd.cpss", target, &["--set", "NOTE=---> <a>\u{1}\nb\\"]);
        assert_eq!(output.status, 0, "{}", output.stderr);
    }

    let xml = read(&directory, "it's --odd.xml");
    let mut reader = quick_xml::Reader::from_str(&xml);
    reader.config_mut().check_comments = true;
    while reader.read_event().unwrap() != quick_xml::events::Event::Eof {}
    assert!(!xml.contains('\u{1}') && !xml.contains("\nlines"));
    let command = xml.lines().nth(1).unwrap().trim_start_matches("<!--");
    assert_eq!(shell_words::split(command).unwrap(), ["verifyta", "it's --odd.xml"]);

    assert!(drawn(&directory, "it's --odd.dot").is_none_or(|picture| picture.contains("&lt;/label&gt;&amp;amp;")));
}

#[test]
fn a_long_chain_opens_few_brackets_in_uppaal() {
    let terms =
        |term: &str, operator: &str| Vec::from_iter((0..300).map(|i| term.replace('#', &i.to_string()))).join(operator);
    let model = format!(
        "{} every fixed(1) {{ {} }} query q = probability(eventually[<= 1]({} && {} == 300));",
        terms("var v#: 0..1 = 0;", " "),
        terms("v# = 1;", " "),
        terms("v# == 1", " && "),
        terms("v#", " + ")
    );
    let directory = directory_with(&[("m.cpss", &model)]);
    assert_eq!(export(&directory, "m.cpss", "uppaal", &[]).status, 0);
    assert!(!read(&directory, "m.xml").contains("(((((("));
}
