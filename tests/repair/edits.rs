//! Which repairs are found, and what is said of them.

use crate::{Folder, ROBOT, listed, smallest};

fn walk(space: &str, queries: &str) -> String {
    format!("space S {{ {space} }}\n{ROBOT}deploy r: Robot at A;\n{queries}")
}

fn talk(protocol: &str, queries: &str) -> String {
    format!(
        "var bad = false; var began = false;\nprotocol P {{ {protocol} }}\n\
         agent Host {{ interact P when true {{ on enter {{ began = true; }} }} }}\ndeploy h: Host;\n{queries}"
    )
}

#[test]
fn removing_a_link_is_the_only_repair() {
    let model =
        walk("place A, B, C; A -> B; B -> C, A;", "query q = verify(AG(!(r at C))); query k = verify(EF(r at B));");
    assert_eq!(smallest(&model, &[]), ["S: remove the link B -> C"]);
}

#[test]
fn adding_a_link_is_the_only_repair() {
    let model = walk("place A, B, C; A -> B;", "query q = verify(EF(r at C)); query k = verify(AX(r at B));");
    assert_eq!(smallest(&model, &[]), ["S: add the link B -> C"]);
}

#[test]
fn changing_a_label_is_the_only_repair() {
    let space = "attr lit = true; place A; place B with lit = false; place C; A -> B; B -> C;";
    let model = walk(space, "query q = verify(AG(r.here.lit)); query k = verify(EF(r at B));");
    assert_eq!(smallest(&model, &[]), ["S: make lit true at B"]);
}

#[test]
fn adding_a_place_is_the_only_repair() {
    let model = walk("place A, B; A -> B;", "query q = verify(AX(!(r at B))); query k = verify(AF(r at B));");
    assert_eq!(smallest(&model, &[]), ["S: add the place Added on the link A -> B"]);
}

#[test]
fn removing_a_place_is_the_only_repair() {
    let space = "attr a = false; attr b = false; place A, B; place C with a = true, b = true; A <-> B, C; B <-> C;";
    let model = walk(space, "query q = verify(AG(!r.here.a && !r.here.b));");
    assert_eq!(smallest(&model, &[]), ["S: remove the place C"]);
}

#[test]
fn each_edit_to_a_protocol_is_the_only_repair() {
    let wait = "after exponential(rate = 1)";
    let model = talk(
        &format!("start A; end Z; A -> Z {wait}; A -> Z after exponential(rate = 2) {{ bad = true; }}"),
        "query q = verify(AG(!bad)); query k = verify(h is P.A);",
    );
    assert_eq!(smallest(&model, &[]), ["P: remove the edge A -> Z after exponential(rate = 2)"]);

    let model = talk(
        &format!(
            "start A; state B; end Z; A -> B {wait}; A -> Z {wait}; B -> Z {wait} {{ bad = true; }} A -> B {wait};"
        ),
        "query q = verify(AG(!bad)); query k = verify(h is P.A && AX(!(h is P.A)));",
    );
    assert_eq!(smallest(&model, &["--only", "remove-edge,add-edge,remove-state"]), ["P: remove the state B"]);

    let stuck = format!("start A; state B, C; end Z; A -> B {wait}; B -> C when bad; C -> Z;");
    let queries = "query q = verify(AF(!(h is P))); query k = verify(h is P.A);";
    assert_eq!(smallest(&talk(&stuck, queries), &["--only", "add-edge,remove-edge"]), ["P: add the edge B -> Z"]);

    let stuck = format!("start A; state B; end Z; A -> B {wait}; B -> Z when bad;");
    assert_eq!(smallest(&talk(&stuck, queries), &[]), ["P: add the end state Added with the edge B -> Added"]);
}

#[test]
fn edits_that_act_from_afar_are_found() {
    let far = "place A, B, X, Y; A -> B; X -> Y;";
    assert_eq!(smallest(&walk(far, "query q = verify(AG(hops(Y, X) == 1));"), &[]), ["S: add the link Y -> X"]);
    let fewer = walk(far, "query q = verify(count(S) == 3); query k = verify(EF(r at B) && !(r at X));");
    assert_eq!(smallest(&fewer, &[]), ["S: remove the place Y"]);
    let derived =
        walk(&format!("attr on = false; attr lit = Y.on; {far}"), "query q = verify(AG(r.here.lit) && EF(r at B));");
    assert_eq!(smallest(&derived, &[]), ["S: make on true at Y"]);
}

#[test]
fn vacuous_repairs_come_last_and_say_so() {
    let space = "attr safe = true; place A, C; place B with safe = false; A <-> B, C;";
    let folder = Folder::with(&[("m.cpss", &walk(space, "query q = verify(AG(r at B => r.here.safe));"))]);
    let report = folder.repair(&["--json"]).json();
    assert_eq!(listed(&report, "edits"), ["S: make safe true at B", "S: remove the link A <-> B"]);
    assert!(report["repairs"][0]["vacuous"].is_null());
    assert!(folder.repair(&[]).stdout.contains("repair 2, vacuous: `r at B` is never true"));
    assert_eq!(listed(&folder.repair(&["--json", "--no-vacuous"]).json(), "edits").len(), 1);

    let frozen = Folder::with(&[("m.cpss", &walk("place A, B; A <-> B;", "query q = verify(AG(!(r at B)));"))]);
    assert!(frozen.repair(&[]).stdout.contains("vacuous: nothing can happen any more"));
}

#[test]
fn options_protect_parts_and_limits_are_told() {
    let model = walk("place A, B, C, D; A <-> B, D; B <-> C;", "query q = verify(AG(!(r at C)));");
    assert_eq!(smallest(&model, &["--only", "remove-link"]).len(), 2);
    assert_eq!(smallest(&model, &["--keep", "B -> A"]), ["S: remove the link B <-> C"]);
    assert_eq!(smallest(&model, &["--keep", "S.C"]), ["S: remove the link A <-> B"]);
    let folder = Folder::with(&[("m.cpss", &model)]);
    let none = folder.repair(&["--keep", "B", "--max-edits", "2"]);
    assert_eq!(
        (none.status, none.stdout.trim()),
        (1, "q does not hold, and there is no repair of at most 2 edits that the options allow")
    );
    assert!(folder.repair(&["--keep", "Nowhere"]).stderr.contains("cannot keep `Nowhere`"));
    assert!(folder.cpss(&["repair", "m.cpss", "--query", "qq"]).stderr.contains("no `verify` query `qq`"));

    let wide = format!(
        "space S = grid(4, 4);\n{ROBOT}deploy r: Robot at S[0, 0];\nquery q = verify(hops(r.here, S[3, 3]) < 0);"
    );
    let cut = Folder::with(&[("m.cpss", &wide)]).repair(&["--max-checks", "1"]);
    assert!(cut.status == 1 && cut.stdout.contains("not complete") && cut.stdout.contains("cut at"), "{}", cut.stdout);
}

#[test]
fn two_edits_on_a_large_map_take_few_checks_on_any_number_of_threads() {
    let model = format!(
        "space S = grid(25, 20) {{ remove [23, 19], [24, 18], [1, 19], [0, 18]; }}\n{ROBOT}deploy r: Robot at S[0, 0];\n\
         query q = verify(EF(r at S[24, 19]) && EF(r at S[0, 19]));"
    );
    let folder = Folder::with(&[("m.cpss", &model)]);
    let [one, two] = ["1", "2"].map(|threads| {
        folder
            .repair(&[
                "--json",
                "--threads",
                threads,
                "--only",
                "add-link,remove-link",
                "--keep",
                "[24, 19] <-> [0, 19]",
            ])
            .json()
    });
    assert_eq!(one, two);
    assert!(one["smallest"] == true && one["none_up_to"] == 1 && one["checks"].as_u64().unwrap() < 1000, "{one:#}");
}
