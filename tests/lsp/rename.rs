use serde_json::json;

use crate::client::{Editor, MODEL, apply};
use crate::{OFFICE, PART, SPLIT};

/// The new text of each file that changes, or the refusal.
fn rename(editor: &mut Editor, name: &str, piece: &str, new_name: &str) -> Result<Vec<(String, String)>, String> {
    let mut params = editor.at(name, piece);
    params["newName"] = json!(new_name);
    let edit = editor.request("textDocument/rename", params).map_err(|error| error.message)?;
    let changes = edit["changes"].as_object().unwrap().iter().map(|(uri, edits)| (editor.name(uri), edits));
    let mut texts: Vec<_> = changes.map(|(name, edits)| (name.clone(), apply(&editor.text(&name), edits))).collect();
    texts.sort();
    Ok(texts)
}

#[test]
fn every_use_is_renamed() {
    let mut editor = Editor::with_model(OFFICE);
    for old in ["battery", "camera", "Lab", "Wait", "Answered", "Empty", "timeout", "spares", "Mood", "Robot", "door"] {
        let renamed = rename(&mut editor, MODEL, &format!("‸{old}"), "größe").unwrap();
        assert_eq!(renamed, [(MODEL.to_owned(), OFFICE.replace(old, "größe"))], "{old}");
    }
}

#[test]
fn another_name_of_the_same_spelling_stays() {
    let mut editor = Editor::with_model("var n = 0; // n\nfn f(n: int) -> int { return n; }\ninit { n = f(n = n); }");
    let renamed = &rename(&mut editor, MODEL, "var ‸n", "on").unwrap()[0].1;
    assert_eq!(renamed, "var on = 0; // n\nfn f(n: int) -> int { return n; }\ninit { on = f(n = on); }");
}

#[test]
fn what_would_break_or_capture_is_refused() {
    let mut editor = Editor::with_model(OFFICE);
    for (piece, new_name, reason) in [
        ("‸battery", "two words", "`two words` is not a name"),
        ("‸battery", "", "`` is not a name"),
        ("‸battery", "for", "`for` is a reserved word"),
        ("‸battery", "mood", "that would break `model.cpss`: `mood` is declared twice"),
        ("‸battery", "here", "that would break `model.cpss`: `.here` is built in"),
        ("‸other)", "mood", "that would break"),
        ("‸Call", "Broadcast", "that would break"),
        ("‸camera", "x", "an attribute named `x` has a built-in meaning"),
        ("‸Broadcast", "Shout", "`Broadcast` belongs to the standard library"),
        ("‸here ==", "there", "`here` is built in"),
        ("st‸ay", "wait", "there is nothing to rename here"),
    ] {
        let refusal = rename(&mut editor, MODEL, piece, new_name).unwrap_err();
        assert!(refusal.starts_with(reason), "{piece} to {new_name}: {refusal}");
    }
}

#[test]
fn a_capture_is_refused_even_if_the_types_fit() {
    let text = "var total = 0.0;\nfn twice(x: real) -> real { return 2 * x; }\ninit { let step = 1.0; total = twice(step) + sqrt(now); }";
    let mut editor = Editor::with_model(text);
    for (piece, new_name) in [("‸step", "total"), ("‸total", "step"), ("‸twice", "sqrt"), ("‸step", "now")] {
        let refusal = format!("that would change what a use of `{new_name}` means in `model.cpss`");
        assert_eq!(rename(&mut editor, MODEL, piece, new_name), Err(refusal));
    }
}

#[test]
fn what_a_map_file_names_is_refused() {
    let mut editor = Editor::with_files(&[("town.csv", "from,to,toll\nMill,Ford,2\n")]);
    editor.open_with(MODEL, "space Town = load(\"town.csv\") { link toll: int; }\nconst _A = Town.Mill;");
    assert_eq!(rename(&mut editor, MODEL, "‸Mill", "Hill").unwrap_err(), "`Mill` comes from a map file");
    assert!(rename(&mut editor, MODEL, "‸toll", "fee").unwrap_err().contains("has no column `fee`"));
}

#[test]
fn an_error_matters_only_if_it_may_hide_a_use() {
    let mut editor = Editor::with_model("const A = 1;\nconst B = 2;\nconst C = nothing(B) + A;");
    assert!(rename(&mut editor, MODEL, "‸A", "Z").unwrap()[0].1.ends_with("nothing(B) + Z;"));
    assert!(rename(&mut editor, MODEL, "‸B", "Z").unwrap_err().starts_with("first fix the errors of `model.cpss`"));
    editor.replace(MODEL, "2;", "2");
    assert!(rename(&mut editor, MODEL, "‸A", "Z").unwrap_err().contains("expected `;`"));
}

#[test]
fn every_model_that_shares_a_file_is_kept_whole() {
    let other = "import \"parts/robot.cpss\";\nconst FULL = 5;\ndeploy robot: Robot with battery = 1;\n";
    let mut editor = Editor::with_files(SPLIT);
    editor.open("main.cpss");
    editor.write("other.cpss", other);
    let expected =
        [("other.cpss", other), SPLIT[1]].map(|(name, text)| (name.into(), text.replace("battery", "charge")));
    assert_eq!(rename(&mut editor, PART, "‸battery", "charge").unwrap(), expected);
    assert!(
        rename(&mut editor, "main.cpss", "‸FULL", "MOST").unwrap_err().starts_with("that would break `other.cpss`")
    );
}

#[test]
fn preparing_gives_the_name_or_the_refusal() {
    let mut editor = Editor::with_model(OFFICE);
    let range = editor.ask("prepareRename", editor.at(MODEL, "state Wa‸it"));
    assert_eq!(editor.show(&json!({ "uri": editor.uri(MODEL), "range": range })), "state «Wait»;");
    let refusal = editor.request("textDocument/prepareRename", editor.at(MODEL, "‸Broadcast")).unwrap_err();
    assert!(refusal.message.contains("standard library"));
}

#[test]
fn a_name_on_which_the_places_depend_is_kept() {
    let text =
        "space Floor = office(rooms = 4) { attr alarm = sample(2); attr lit = false; place WestExit with lit = true; }";
    let mut editor = Editor::with_model(text);
    assert!(rename(&mut editor, MODEL, "‸alarm", "siren").unwrap_err().contains("seed of its `sample`"));
    assert_eq!(rename(&mut editor, MODEL, "‸WestExit", "Door"), Err("`WestExit` comes from a map file".to_owned()));
    assert_eq!(rename(&mut editor, MODEL, "‸lit", "bright").unwrap()[0].1, text.replace("lit", "bright"));
}
