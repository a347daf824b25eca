//! What `-o` writes.

use cpss_repair::{Limits, Problem};

use crate::common::Disk;
use crate::{Folder, ROBOT};

#[test]
fn comments_line_ends_and_encoding_stay() {
    let text = format!(
        "space S {{\n\tattr lit = false;\n\tplace A, /* two */ B, C;  // rooms\n\tA -> B;\n\tB -> C;  // last\n}}\n{ROBOT}\
         deploy r: Robot at A;\nquery q = verify(AX(r at B && r.here.lit) && AG(!(r at C)));\n"
    );
    let expected = text
        .replace("A, /* two */ B, C;", "A;\n\tplace /* two */ B with lit = true;\n\tplace C;")
        .replace("B -> C;  // last", "// last");
    let encoded = |text: &str| -> Vec<u8> {
        format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    let folder = Folder::with(&[]);
    folder.write("m.cpss", encoded(&text));
    assert_eq!(folder.repair(&["-o", "new.cpss"]).status, 0);
    assert_eq!(std::fs::read(folder.0.path().join("new.cpss")).unwrap(), encoded(&expected));
    assert_eq!(std::fs::read(folder.0.path().join("m.cpss")).unwrap(), encoded(&text));
}

#[test]
fn a_loaded_map_is_changed_in_its_block_whatever_its_ids() {
    let links = "from,to,length\nA,Main hall,1\nMain hall,\"The \"\"Lab\"\"\",2\n";
    let model = format!(
        "space S = load(\"maps/links.csv\");\n{ROBOT}deploy r: Robot at A;\n\
         query q = verify(AG(r at A || r at S[\"Main hall\"]));\nquery k = verify(EF(r at S[\"Main hall\"]));\n"
    );
    let folder = Folder::with(&[("m.cpss", &model), ("maps/links.csv", links), ("out/old.cpss", "mine")]);
    assert!(folder.repair(&["-o", "out/old.cpss"]).stderr.contains("exists"));
    assert_eq!(folder.read("out/old.cpss"), "mine");
    folder.repair(&["-o", "out/old.cpss", "--force"]);
    let block = "space S = load(\"../maps/links.csv\") {\n  remove \"Main hall\" <-> [2];\n}\n";
    assert!(folder.read("out/old.cpss").starts_with(block), "{}", folder.read("out/old.cpss"));
    folder.assert_all_hold("out/old.cpss");
    assert_eq!(folder.cpss(&["fmt", "--check", "out/old.cpss"]).status, 0);

    folder.repair(&["-o", "second.cpss", "--pick", "2"]);
    assert!(folder.read("second.cpss").contains("remove [2];"));
    folder.assert_all_hold("second.cpss");
    assert!(folder.repair(&["-o", "third.cpss", "--pick", "3"]).stderr.contains("cannot pick repair 3 of 2"));
}

#[test]
fn an_imported_file_is_copied_or_changed_in_place() {
    let space = "space S { place A, B, C; A <-> B; B <-> C; }\n";
    let model = "import \"parts/robot.cpss\";\ndeploy r: Robot at A;\nquery q = verify(AG(!(r at C)) && EF(r at B));\n";
    let robot = format!("import \"space.cpss\";\n{ROBOT}");
    let folder = Folder::with(&[("m.cpss", model), ("parts/robot.cpss", &robot), ("parts/space.cpss", space)]);
    assert_eq!(folder.repair(&["-o", "new.cpss"]).status, 0);
    folder.assert_all_hold("new.cpss");
    assert_eq!(folder.read("new.space.cpss"), "space S { place A, B, C; A <-> B; }\n");
    assert_eq!(folder.read("parts/space.cpss"), space);

    for input in ["parts/space.cpss", "parts/robot.cpss"] {
        assert!(folder.repair(&["-o", input, "--force"]).stderr.contains("is a part of the model"));
    }
    assert_eq!(folder.read("parts/space.cpss"), space);

    folder.repair(&["-o", "m.cpss", "--force"]);
    assert_eq!(folder.read("m.cpss"), model);
    assert!(folder.repair(&[]).stdout.contains("holds already"));
}

#[test]
fn a_path_that_would_not_resolve_is_refused() {
    let model = format!(
        "param MAP = \"none.csv\";\nspace S = load(MAP);\n{ROBOT}deploy r: Robot at A;\nquery q = verify(AG(r at A));"
    );
    let folder = Folder::with(&[("m.cpss", &model), ("links.csv", "from,to\nA,B\n"), ("out/empty", "")]);
    let output = folder.repair(&["--set", "MAP=links.csv", "-o", "out/new.cpss"]);
    assert!(output.status == 2 && output.stderr.contains("would not read the same files"), "{}", output.stderr);
    assert!(!folder.0.path().join("out/new.cpss").exists());
}

#[test]
fn a_model_that_is_edited_during_the_search_is_not_replaced() {
    let model =
        format!("space S {{ place A, B; A -> B; }}\n{ROBOT}deploy r: Robot at A; query q = verify(AG(r at A));");
    let folder = Folder::with(&[("m.cpss", &model)]);
    let request = crate::request(&Disk, folder.0.path().join("m.cpss"));
    let observer = Default::default();
    let Ok(problem) = Problem::new(&request, &observer) else { panic!("the model is right") };
    let repairs = problem.search(Limits { edits: 1, checks: 100, wanted: None }, &Default::default());
    let in_place = || problem.written_to(&repairs.found[0], request.path.clone()).err();
    assert_eq!(in_place(), None);
    folder.write("m.cpss", format!("{model} // An hour of work."));
    assert!(in_place().is_some_and(|refusal| refusal.contains("was changed during the search")));
}

#[test]
fn a_short_new_link_keeps_its_length() {
    let model = format!(
        "space S = load(\"links.csv\", places = \"places.csv\");\n{ROBOT}deploy r: Robot at A;\n\
         query q = verify(EX(r at C)); query d = expected(final[<= 0](distance(S[\"A\"], S[\"C\"])));"
    );
    let places = "id,x,y\nA,0,0\nB,0.003,0\nC,0.003,0.004\n";
    let links = "from,to,length\nA,B,0.003\nB,C,0.004\n";
    let folder = Folder::with(&[("m.cpss", &model), ("links.csv", links), ("places.csv", places)]);
    let output = folder.repair(&["--only", "add-link"]);
    // Two sides of a right triangle, and then the third.
    assert!(output.stdout.contains("d: from 0.00700 to 0.00500"), "{}{}", output.stdout, output.stderr);
}
