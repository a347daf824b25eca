//! Files that cannot be read.

use crate::common::{assert_fails, load_text};
use crate::model::Model;

fn one_room() -> Model {
    let mut model = Model::plain();
    model.space("A", [[0.0; 3], [4.0; 3]]);
    model
}

#[track_caller]
fn assert_edit_fails(old: &str, new: &str, cause: &str) {
    let text = one_room().text();
    let line = 1 + text[..text.find(old).unwrap()].matches('\n').count();
    assert_fails(load_text("house.ifc", &text.replacen(old, new, 1)), &format!("house.ifc:{line}: "), cause);
}

#[test]
fn mistakes_are_reported_at_their_line() {
    assert_edit_fails("ISO-10303-21", "<?xml", "plain .ifc");
    assert_edit_fails("IFCUNITASSIGNMENT((#1))", "IFCUNITASSIGNMENT((#999))", "#999, which is not in the file");
    assert_edit_fails("#2=", "#1=", "already defined on line 4");
    assert_edit_fails("$,4.0,4.0", "$,'wide',4.0", "needs a finite number in attribute 4");
    assert_edit_fails("$,4.0,4.0", "$,4.0,1.E999", "needs a finite number in attribute 5");
    assert_edit_fails("$,4.0,4.0", "$,NaN,4.0", "expected a value, found `NaN`");
    assert_edit_fails("$,4.0,4.0", &"(".repeat(100_000), "nested more than");
}

#[test]
fn a_file_cut_off_anywhere_is_an_error() {
    let text = one_room().text();
    for end in "ISO-10303-21;".len()..text.rfind("21;").unwrap() {
        let line = text[..end].trim_end().lines().count();
        assert_fails(load_text("house.ifc", &text[..end]), &format!("house.ifc:{line}: "), "cut off");
    }
}

#[test]
fn a_model_without_spaces_says_how_to_export_them() {
    assert_fails(Model::plain().load(), "house.ifc: the model has no spaces", "export it with them as IfcSpace");
}

#[test]
fn cycles_are_errors() {
    let text = one_room().text().replace("IFCLOCALPLACEMENT($", "IFCLOCALPLACEMENT(#10");
    assert_fails(load_text("house.ifc", &text), "house.ifc:", "placed relative to itself");
    for item in ["IFCCSGSOLID(#)", "IFCBOOLEANRESULT(.DIFFERENCE.,#,#)", "IFCBOOLEANRESULT(.UNION.,#,#)"] {
        let mut model = Model::plain();
        let item = model.add(item.replace('#', &format!("#{}", model.entities.len() + 1)));
        model.space_of("A", "Body", &item);
        assert_fails(model.load(), "house.ifc:", "part of itself");
    }
}

#[test]
fn a_shape_that_doubles_at_each_level_is_refused() {
    let mut model = Model::plain();
    let solid = model.solid([[0.0; 3], [1.0; 3]]);
    let item = (0..50).fold(solid, |item, _| model.mapped(&format!("{item},{item}"), [0.0; 3]));
    model.space_of("A", "Body", &item);
    assert_fails(model.load(), "house.ifc:", "repeated too often");
}

#[test]
fn repeated_profiles_and_faces_are_refused_before_they_are_built() {
    let mut model = Model::plain();
    let circle = model.add("IFCCIRCLEPROFILEDEF(.AREA.,$,$,1.)");
    let profile = (0..6).fold(circle, |part, _| {
        model.add(format!("IFCCOMPOSITEPROFILEDEF(.AREA.,$,({}),$)", [part.as_str(); 30].join(",")))
    });
    let solid = model.add(format!("IFCEXTRUDEDAREASOLID({profile},$,$,1.)"));
    model.space_of("A", "Body", &solid);
    assert_fails(model.load(), "house.ifc:", "(IFCCIRCLEPROFILEDEF) is repeated too often");

    let mut model = Model::plain();
    let points = model.add("IFCCARTESIANPOINTLIST3D(((0.,0.,0.)))");
    let face = model.add(format!("IFCINDEXEDPOLYGONALFACE(({}))", ["1"; 10_000].join(",")));
    let set = model.add(format!("IFCPOLYGONALFACESET({points},$,({}),$)", [face.as_str(); 1000].join(",")));
    model.space_of("A", "Body", &set);
    assert_fails(model.load(), "house.ifc:", "(IFCINDEXEDPOLYGONALFACE) is repeated too often");
}

#[test]
fn a_tangled_outline_is_refused() {
    let mut model = Model::plain();
    let star = Vec::from_iter((0..5000).map(|turn| format!("{:?}", (f64::from(turn) * 3.0).sin_cos())));
    let points = model.add(format!("IFCCARTESIANPOINTLIST2D(({}))", star.join(",")));
    let outline = model.add(format!("IFCINDEXEDPOLYCURVE({points},$,$)"));
    model.space_of("A", "FootPrint", &outline);
    assert_fails(model.load(), "house.ifc:", "crosses itself");
}

#[test]
fn a_long_chain_of_placements_is_followed() {
    let mut model = Model::plain();
    let step = model.axes([1.0, 0.0, 0.0]);
    let last = (0..100_000).fold("$".to_owned(), |parent, _| model.add(format!("IFCLOCALPLACEMENT({parent},{step})")));
    model.add(format!("IFCSPACE('g',$,'A',$,$,{last},$,$,$,$,$)"));
    assert_eq!(crate::common::reals(&model.load().unwrap().place_table, "x")[0], 100_000.0);
}
