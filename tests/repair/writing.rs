//! What `-o` writes.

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
