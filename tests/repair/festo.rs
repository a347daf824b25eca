//! R-TNCES modules, and the rebuilding of the FESTO line.

use crate::{Folder, ROBOT, common, listed};

const DRILL3: &str = "query drill3 = verify(AG(piece at Drill3 => piece.mode == Light1) \
    && (piece.sound && piece.mode == Light1 => AF(piece at Drill3 && AX(piece at Drill1))));\n";

const CELL: &str = "[components.A]\nplaces = [\"p1\"]\ntransitions = [\"t1\"]\n\n\
    [components.B]\nplaces = [\"p2\"]\ntransitions = [\"t2\", \"t3\"]\n";

#[test]
fn one_signal_is_deleted_and_then_a_drill_is_added() {
    let example = |name: &str| std::fs::read_to_string(common::root().join("examples").join(name)).unwrap();
    let folder = Folder::with(&[("festo.cpss", &example("festo.cpss")), ("festo.toml", &example("festo.toml"))]);
    let repair = |args: &[&str]| folder.cpss(&[&["repair", "--all", "--json"], args].concat()).json();

    let first = repair(&["festo.cpss", "--query", "failed_is_not_drilled", "-o", "first.cpss"]);
    assert_eq!(listed(&first, "instructions")[0], "De(ev(t12, t13))");
    assert_eq!(folder.read("first.toml"), example("festo.toml").replace("t12 = [\"t13\"]", "t12 = []"));
    assert_eq!(first["repairs"][0]["queries"][0]["estimate"], 0.0);
    folder.assert_all_hold("first.cpss");

    folder.write("first.cpss", folder.read("first.cpss") + DRILL3);
    let second = repair(&["first.cpss", "--query", "drill3", "--new", "Drill3", "-o", "second.cpss"]);
    assert_eq!(second["smallest"], true);
    assert_eq!(
        listed(&second, "edits"),
        ["Line: add the place Drill3 on the link Rotate -> Drill1; Line: make light1 true at Drill3"]
    );
    assert_eq!(
        listed(&second, "instructions"),
        ["Cr(Drill3); De(ev(t18, t19)); Cr(ev(t18, Drill3_t1)); Cr(ev(Drill3_t1, t19)); Cr(cn(light1, Drill3_t1))"]
    );
    folder.assert_all_hold("second.cpss");
}

#[test]
fn conditions_and_components_are_deleted_and_created() {
    let instructions = |tables: &str, query: &str, kind: &str| {
        let model = format!(
            "space S = load(\"m.toml\") {{ attr p1: bool; }}\n{ROBOT}deploy r: Robot at t1;\nquery q = verify({query});"
        );
        let folder = Folder::with(&[("m.cpss", &model), ("m.toml", &format!("{CELL}{tables}"))]);
        let report = folder.repair(&["--json", "--only", kind, "-o", "new.cpss"]).json();
        folder.assert_all_hold("new.cpss");
        listed(&report, "instructions").remove(0)
    };
    let linked = "[events]\nt1 = [\n  \"t2\", # on\n]\n[conditions]\np1 = [\"t3\"]\n";
    assert_eq!(instructions(linked, "AG(!r.here.p1)", "label"), "De(cn(p1, t3))");
    assert_eq!(instructions(linked, "AG(r.here.p1)", "label"), "Cr(cn(p1, t1))");
    assert_eq!(instructions(linked, "AG(r at A)", "remove-place"), "De(ev(t1, t2)); De(cn(p1, t3)); De(B)");
    assert_eq!(instructions("[conditions]\np1 = []\n", "AF(r at p2)", "add-link"), "Cr(ev(t1, t2))");
}

#[test]
fn a_bad_module_is_an_error_at_its_line() {
    let cases = [
        ("[events\n", "m.toml:8: this is not valid TOML"),
        ("[events]\nt1 = [\"t9\"]\n", "m.toml:9: there is no transition `t9`"),
        ("[events]\np1 = [\"t2\"]\n", "m.toml:9: expected a transition, but `p1` is a place"),
        ("[events]\nt1 = \"t2\"\n", "m.toml:9: expected a list of names"),
        ("intervals = { t2 = [3, 1] }\n", "m.toml:8: `t2` has no valid interval"),
        ("intervals = { t2 = [0, nan] }\n", "m.toml:8: `t2` has no valid interval"),
        ("[components.C]\nplaces = [\"p1\"]\n", "m.toml:9: `p1` already names a place on line 2"),
        ("[components.C]\nplaces = [\"p3\"]\n", "m.toml:8: `C` has no transitions"),
        ("[signals]\n", "m.toml:8: unknown key `signals`"),
        ("[configurations]\nlatest = []\n", "m.toml:9: a label cannot be named `latest`"),
    ];
    for (more, message) in cases {
        let output = Folder::with(&[("m.toml", &format!("{CELL}{more}"))]).cpss(&["space", "m.toml"]);
        assert!(output.status == 2 && output.stderr.contains(message), "{more}: {}", output.stderr);
    }
}
