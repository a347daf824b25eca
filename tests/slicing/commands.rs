//! Slices in `slice`, `run`, `trace`, shards and `export`.

use std::fs;

use crate::common::{Output, cpss_in, root};

pub struct Folder(pub tempfile::TempDir);

impl Folder {
    pub fn with(model: &str) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        folder.save("m.cpss", model);
        folder
    }

    pub fn save(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    pub fn cpss(&self, arguments: &str) -> Output {
        cpss_in(self.0.path(), &Vec::from_iter(arguments.split_whitespace()))
    }
}

pub fn casualties() -> String {
    fs::read_to_string(root().join("examples/mass_casualty_by_side.cpss")).unwrap()
}

#[test]
fn the_sea_goal_needs_the_ambulances_only_with_a_shared_hospital() {
    let folder = Folder::with(&casualties());
    assert_eq!(folder.cpss("slice m.cpss --query sea_goal --why ambulances").stdout, "ambulances is dropped\n");
    let chain = folder.cpss("slice m.cpss --query sea_goal --why Ambulance --set SEA_HOSPITAL=General").stdout;
    assert!(chain.contains("Coast.beds") && chain.contains("the class Ambulance"), "{chain}");
    let unknown = folder.cpss("slice m.cpss --why Ambulence");
    assert!(unknown.status == 2 && unknown.stderr.contains("`Ambulance`"), "{}", unknown.stderr);
    let graph = folder.cpss("slice m.cpss --query sea_goal --dot").stdout;
    assert!(graph.contains("the class Helicopter") && !graph.contains("Ambulance"), "{graph}");
    for (option, has_ambulances) in [("", false), ("--no-slice", true)] {
        folder.cpss(&format!("export m.cpss --to storm -o . --query sea_goal --set AT_SEA=2 --set ON_LAND=2 {option}"));
        assert_eq!(fs::read_to_string(folder.0.path().join("m.prism")).unwrap().contains("ambulances"), has_ambulances);
    }
}

#[test]
fn a_query_has_the_same_runs_alone_in_a_sweep_and_in_shards() {
    let (folder, options) = (Folder::with(&casualties()), "m.cpss --seed 3 --runs 300");
    let all = folder.cpss(&format!("run {options} --json")).json();
    assert_eq!(folder.cpss(&format!("run {options} --json --query land_goal")).json()["queries"][0], all["queries"][1]);
    let sweep = folder.cpss(&format!("sweep {options} --json --vary AMBULANCES=3,4")).json();
    assert_eq!(sweep["points"][0]["queries"], all["queries"]);
    folder.cpss(&format!("run {options} --shard 1/2"));
    folder.cpss(&format!("run {options} --shard 2/2"));
    assert_eq!(folder.cpss("merge m.1-of-2.part m.2-of-2.part --json").json(), all);
    folder.cpss(&format!("run {options} --shard 2/2 --force --no-slice"));
    assert!(folder.cpss("merge m.1-of-2.part m.2-of-2.part").stderr.contains("a different `--no-slice`"));
}

#[test]
fn a_fault_is_replayed_whether_it_is_kept_or_dropped() {
    let quiet = "var done = false; every exponential(rate = 1) { done = flip(0.1); } \
                 query quiet = probability(eventually[<= 9](done));";
    let overflow = "var level: 0..3 = 0; every exponential(rate = 2) { level += 1; }";
    let endless =
        "agent Spinner { var lit = false; when lit { lit = false; } when !lit { lit = true; } } deploy s: Spinner;";
    let reader = "query high = expected(final[<= 1](level));";
    for (model, option) in [
        (format!("{quiet} {overflow} {reader}"), "--query high"),
        (format!("{quiet} {overflow}"), "--no-slice"),
        (format!("{quiet} {endless}"), "--no-slice"),
    ] {
        let folder = Folder::with(&model);
        let run = folder.cpss("run m.cpss --seed 1 --message-format short");
        let (error, command) =
            run.stderr.split_once("To see the run: cpss ").unwrap_or_else(|| panic!("{}", run.stderr));
        assert!(run.status == 2 && command.contains(option), "{}", run.stderr);
        let time = error.rsplit_once("at time").unwrap().1.trim();
        assert!(folder.cpss(command).stderr.contains(time), "{command}");
    }
    let proof =
        Folder::with(&format!("{quiet} {overflow} query safe = verify(EF(done));")).cpss("run m.cpss --query safe");
    assert_eq!(proof.status, 2, "{}", proof.stdout);
}
