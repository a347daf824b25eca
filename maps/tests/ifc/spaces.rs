//! The ids, names and outlines of spaces.

use std::f64::consts::PI;

use crate::common::{ids, load_files, reals, texts};
use crate::model::{Block, Model};

const ROOM: Block = [[0.0, 0.0, 0.0], [4.0, 4.0, 2.8]];

#[test]
fn a_name_that_is_not_unique_gives_way_to_the_global_id() {
    let mut model = Model::plain();
    for name in ["101", "WC", "WC", "", "Outside"] {
        model.space(name, ROOM);
    }
    let map = model.load().unwrap();
    let guids = texts(&map.place_table, "guid");
    assert_eq!(ids(&map), ["101", &guids[1], &guids[2], &guids[3], &guids[4], "Outside"]);
}

#[test]
fn escapes_are_decoded() {
    let names = [
        (r"K\X2\00FC\X0\che", "Küche"),
        (r"B\X\FCro", "Büro"),
        (r"T\S\|r", "Tür"),
        (r"\PE\\S\P", "а"),
        (r"\X2\D83DDE00\X0\ \X4\0001F600\X0\", "😀 😀"),
        (r"Ann''s; /* a\\b */", r"Ann's; /* a\b */"),
        (r"C:\X2\é", r"C:\X2\é"),
    ];
    let mut model = Model::plain();
    for (escaped, _) in names {
        model.space(escaped, ROOM);
    }
    assert_eq!(ids(&model.load().unwrap())[..names.len()], names.map(|(_, plain)| plain));
}

#[test]
fn comments_line_breaks_and_latin_1_are_read() {
    let mut model = Model::plain();
    model.space("Caf~", ROOM);
    let text = model.text().replace('=', " /* ; ' * **/ =\r\n ");
    let bytes = Vec::from_iter(text.bytes().map(|byte| if byte == b'~' { 0xE9 } else { byte }));
    assert_eq!(ids(&load_files(&[("house.ifc", &bytes)], &Default::default()).unwrap()), ["Café", "Outside"]);
}

#[test]
fn arcs_are_followed() {
    let mut model = Model::plain();
    let points = model.add("IFCCARTESIANPOINTLIST2D(((2.,0.),(0.,2.),(-2.,0.)))");
    let indexed = model.add(format!("IFCINDEXEDPOLYCURVE({points},(IFCARCINDEX((1,2,3)),IFCLINEINDEX((3,1))),$)"));
    model.space_of("Indexed", "FootPrint", &indexed);
    let (centre, west) = (model.axes([0.0; 3]), model.point(&[-2.0, 0.0]));
    let circle = model.add(format!("IFCCIRCLE({centre},2.)"));
    let arc = model.add(format!("IFCTRIMMEDCURVE({circle},({west}),(IFCPARAMETERVALUE(0.)),.F.,.UNSPECIFIED.)"));
    let segment = model.add(format!("IFCCOMPOSITECURVESEGMENT(.CONTINUOUS.,.F.,{arc})"));
    let composite = model.add(format!("IFCCOMPOSITECURVE(({segment}),.F.)"));
    model.space_of("Trimmed", "FootPrint", &composite);
    let places = model.load().unwrap().place_table;
    let half_of_64_gon = 32.0 * 2.0 * (PI / 32.0).sin();
    for place in 0..2 {
        assert!((reals(&places, "area")[place] - half_of_64_gon).abs() < 2e-3);
        assert!((reals(&places, "y")[place] - 8.0 / (3.0 * PI)).abs() < 2e-3);
    }
}

#[test]
fn the_centre_of_a_gallery_round_a_void_is_on_the_gallery() {
    let mut model = Model::plain();
    let [outer, inner] = [5, 3].map(|r| {
        let points = model.add(format!("IFCCARTESIANPOINTLIST2D((({r},{r}),(-{r},{r}),(-{r},-{r}),({r},-{r})))"));
        model.add(format!("IFCINDEXEDPOLYCURVE({points},$,$)"))
    });
    let profile = model.add(format!("IFCARBITRARYPROFILEDEFWITHVOIDS(.AREA.,$,{outer},({inner}))"));
    let solid = model.add(format!("IFCEXTRUDEDAREASOLID({profile},$,$,2.5)"));
    model.space_of("Gallery", "Body", &solid);
    let places = model.load().unwrap().place_table;
    assert_eq!(reals(&places, "area"), [64.0, 0.0]);
    assert!(reals(&places, "x")[0].abs().max(reals(&places, "y")[0].abs()) > 3.0);
}

#[test]
fn thousands_of_overlapping_faces_give_one_outline() {
    let mut model = Model::plain();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut corner = |z| [rng.f64() * 4.0, rng.f64() * 4.0, z];
    let blocks = Vec::from_iter((0..3000).map(|_| [corner(0.0), corner(2.8)]).chain([ROOM]));
    model.product("IFCSPACE", &blocks);
    assert_eq!(reals(&model.load().unwrap().place_table, "area"), [16.0, 0.0]);
}
