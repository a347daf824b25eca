//! CityGML as its producers write it.

mod common;

use common::{assert_fails, ids, load_text, reals, texts};
use cpss_maps::{Map, MapError};

/// The first member is on line 2, and each further one on the next.
fn load(system: &str, members: &[String]) -> Result<Map, MapError> {
    let envelope = format!(r#"<gml:boundedBy><gml:Envelope srsName="{system}"/></gml:boundedBy>"#);
    let members: String = members.iter().map(|m| format!("\n<cityObjectMember>{m}</cityObjectMember>")).collect();
    load_text("a.gml", &format!("<CityModel>{envelope}{members}</CityModel>"))
}

fn ring(positions: &str) -> String {
    format!("<gml:LinearRing>{positions}</gml:LinearRing>")
}

fn polygon_of(positions: &str) -> String {
    format!("<gml:Polygon><gml:exterior>{}</gml:exterior></gml:Polygon>", ring(positions))
}

fn pos_list([x, y, width, depth, z]: [f64; 5]) -> String {
    let (east, north) = (x + width, y + depth);
    format!("<gml:posList>{x} {y} {z} {east} {y} {z} {east} {north} {z} {x} {north} {z} {x} {y} {z}</gml:posList>")
}

fn square(x: i32, side: i32, z: i32) -> String {
    polygon_of(&pos_list([x, 0, side, side, z].map(f64::from)))
}

fn within(tag: &str, content: &str) -> String {
    format!("<{tag}>{content}</{}>", tag.split(' ').next().unwrap())
}

fn surfaces(property: &str, polygon: &str) -> String {
    within(property, &within("gml:MultiSurface", &within("gml:surfaceMember", polygon)))
}

fn feature(kind: &str, id: &str, content: &str) -> String {
    within(&format!(r#"{kind} gml:id="{id}""#), content)
}

fn building(id: &str, polygon: &str) -> String {
    feature("bldg:Building", id, &surfaces("bldg:lod1MultiSurface", polygon))
}

fn place(map: &Map) -> [f64; 4] {
    ["x", "y", "area", "height"].map(|name| reals(&map.place_table, name)[0])
}

#[test]
fn positions_in_every_notation() {
    let notations = [
        "<gml:posList>0 0 1 4 0 1 4 3 1 0 3 1 0 0 1</gml:posList>",
        "<gml:posList>0 0 4 0 4 3 2 3 0 3 0 0</gml:posList>",
        r#"<gml:posList srsDimension="2">0 0 2 0 4 0 4 3 2 3 0 3</gml:posList>"#,
        "<gml:pos>0 0 1</gml:pos><gml:pos>4 0 1</gml:pos><gml:pos>4 3 1</gml:pos><gml:pos>0 3 1</gml:pos>",
        "<gml:coordinates>0,0,1 4,0,1\n 4,3,1 0,3,1</gml:coordinates>",
        r#"<gml:coordinates decimal="," cs=" " ts=";">0 0; 4,0 0; 4 3,0; 0 3</gml:coordinates>"#,
        &[(0, 0), (4, 0), (4, 3), (0, 3)].map(|(x, y)| format!("<coord><X>{x}</X><Y>{y}</Y></coord>")).concat(),
    ];
    for positions in notations {
        assert_eq!(place(&load("", &[building("a", &polygon_of(positions))]).unwrap()), [2.0, 1.5, 12.0, 0.0]);
    }
}

#[test]
fn a_courtyard_is_no_part_of_the_area() {
    let [outer, inner] = [[0.0, 0.0, 20.0, 20.0, 0.0], [5.0, 5.0, 10.0, 10.0, 0.0]].map(|at| ring(&pos_list(at)));
    let polygon = within("gml:Polygon", &(within("gml:exterior", &outer) + &within("gml:interior", &inner)));
    assert_eq!(place(&load("", &[building("a", &polygon)]).unwrap())[2], 300.0);
}

#[test]
fn each_part_gives_its_best_footprint() {
    let boundary = |kind, polygon: String| within("boundedBy", &within(kind, &surfaces("lod2MultiSurface", &polygon)));
    let house = surfaces("lod0RoofEdge", &square(-1, 12, 0))
        + &boundary("GroundSurface", square(0, 10, 50))
        + &boundary("RoofSurface", square(-1, 12, 58));
    let shed = surfaces("lod0FootPrint", &square(10, 5, 0)) + &surfaces("lod1MultiSurface", &square(10, 6, 53));
    let balcony = within("BuildingInstallation", &surfaces("lod2Geometry", &square(-9, 9, 70)));
    let parts = [house, shed].map(|part| within("consistsOfBuildingPart", &within("BuildingPart", &part))).concat();
    let map = load("", &[feature("Building", "a", &(parts + &within("outerBuildingInstallation", &balcony)))]).unwrap();
    assert_eq!((ids(&map), place(&map)), (vec!["a"], [6.5, 4.5, 125.0, 8.0]));
}

#[test]
fn attributes_of_every_version() {
    let content = r#"<gml:name>Mill &amp; Co</gml:name>
        <gen:intAttribute name="flats"><gen:value>4</gen:value></gen:intAttribute>
        <genericAttribute><gen:StringAttribute><gen:name>kind</gen:name><gen:value>old</gen:value>
        </gen:StringAttribute></genericAttribute>
        <con:height><con:Height><con:status>measured</con:status><con:value uom="ft">100</con:value></con:Height></con:height>
        <buildingPart><BuildingPart><function>shed</function><storeysAboveGround>3</storeysAboveGround></BuildingPart>
        </buildingPart><bldg:function>mill</bldg:function>"#;
    let map = load("", &[feature("Building", "a", &(surfaces("lod0FootPrint", &square(0, 9, 0)) + content))]).unwrap();
    let found = ["name", "flats", "kind", "file_kind", "height", "function", "storeys", "building", "road"]
        .map(|name| texts(&map.place_table, name).remove(0));
    assert_eq!(found, ["Mill & Co", "4", "building", "old", "30.48", "mill", "3", "true", "false"]);
}

fn referring(id: &str, target: &str) -> String {
    feature("Building", id, &format!(r##"<lod1Solid><gml:surfaceMember xlink:href="#{target}"/></lod1Solid>"##))
}

#[test]
fn references_lead_forwards_backwards_and_to_the_nearest_of_an_id() {
    let named = |id, x| feature("gml:CompositeSurface", id, &square(x, 10, 0));
    let bridge = |id, x| within("Bridge", &surfaces("lod1MultiSurface", &named(id, x)));
    let own = |id, x| {
        referring(id, "p").replace("</Building>", &(surfaces("lod2MultiSurface", &named("p", x)) + "</Building>"))
    };
    let members = [bridge("early", 0), referring("a", "early"), referring("b", "late"), bridge("late", 20)];
    let map = load("", &[&members[..], &[own("c", 40), own("d", 60)]].concat()).unwrap();
    assert_eq!(reals(&map.place_table, "x"), [5.0, 25.0, 45.0, 65.0]);
    assert_eq!(ids(&load("", &[referring("circle", "circle"), building("b", &square(0, 9, 0))]).unwrap()), ["b"]);
}

#[test]
fn sections_and_intersections_stand_for_their_road() {
    let piece =
        |tag: &str, kind, id, x| within(tag, &feature(kind, id, &surfaces("lod2MultiSurface", &square(x, 10, 0))));
    let high_street = [
        "<gml:name>High Street</gml:name>".to_owned(),
        surfaces("lod1MultiSurface", &square(0, 20, 0)),
        piece("section", "Section", "west", 0),
        piece("intersection", "Intersection", "cross", 10),
    ];
    let lane = piece("section", "Section", "east", 20) + r##"<intersection xlink:href="#cross"/>"##;
    let railway = within("Railway", &piece("section", "Section", "rails", 30));
    let map =
        load("", &[feature("Road", "high", &high_street.concat()), feature("Road", "lane", &lane), railway]).unwrap();
    assert_eq!(ids(&map), ["west", "cross", "east"]);
    assert!(map.omission.is_none());
    assert_eq!(texts(&map.place_table, "kind"), ["road", "intersection", "road"]);
    assert_eq!(texts(&map.place_table, "name"), ["High Street", "High Street", ""]);
    assert_eq!(texts(&map.link_table, "kind"), ["touch", "touch"]);
}

#[test]
fn the_arms_of_an_intersection_are_linked_only_through_it() {
    let pieces = [("Intersection", 0.0, 0.0), ("Section", 10.0, 0.0), ("Section", 0.0, 10.0)].map(|(kind, x, y)| {
        within("section", &within(kind, &surfaces("lod2MultiSurface", &polygon_of(&pos_list([x, y, 10.0, 10.0, 0.0])))))
    });
    let map = load("", &[within("Road", &pieces.concat())]).unwrap();
    assert_eq!(Vec::from_iter(map.links.iter().map(|link| (link.from, link.to))), [(0, 1), (0, 2)]);
}

#[test]
fn a_bridge_over_water_is_a_place() {
    let surface = |kind, id, x| feature(kind, id, &surfaces("lod1MultiSurface", &square(x, 10, 0)));
    let members = [surface("Road", "a", 0), surface("wtr:WaterBody", "river", 10), surface("Road", "b", 20)];
    assert_eq!(texts(&load("", &members).unwrap().link_table, "kind"), ["water"]);
    let map = load("", &[&members[..], &[surface("brid:Bridge", "c", 10)]].concat()).unwrap();
    assert_eq!(texts(&map.place_table, "kind"), ["road", "road", "bridge"]);
    assert_eq!(texts(&map.link_table, "kind"), ["touch", "touch"]);
}

#[test]
fn roads_may_be_centre_lines() {
    let line = |id, list| feature("Road", id, &within("lod0Network", &within("LineString", &within("posList", list))));
    let map = load("", &[line("a", "0 0 0 30 0 0"), line("b", "30 0 0 30 40 0")]).unwrap();
    assert_eq!(texts(&map.link_table, "kind"), ["touch"]);
}

/// A floor and a flat roof 10 units up, which runs anticlockwise in the file's numbers if the size is positive.
fn house_in(system: &str, [x, y]: [f64; 2], [width, depth]: [f64; 2]) -> Result<Map, MapError> {
    let levels = [0.0, 10.0].map(|z| polygon_of(&pos_list([x, y, width, depth, z])));
    load(system, &[building("a", &levels.concat())])
}

#[test]
fn degrees_become_metres() {
    // At 60 degrees north, this is 11.12 m each way.
    let (longitude_first, latitude_first) = ([0.0002, 0.0001], [0.0001, -0.0002]);
    let cases = [
        ("http://www.opengis.net/def/crs/EPSG/0/6697", [60.0, 139.0], latitude_first),
        ("urn:ogc:def:crs:EPSG::4326", [60.0, 10.0], latitude_first),
        ("EPSG:4326", [139.0, 60.0], longitude_first),
        ("urn:ogc:def:crs:OGC:1.3:CRS84", [10.0, 60.0], longitude_first),
        ("", [139.0, 60.0], longitude_first),
        ("EPSG:3857", [1e6, 8_399_738.0], [22.264, 22.264]),
    ];
    for (system, corner, size) in cases {
        let [x, y, area, height] = place(&house_in(system, corner, size).unwrap());
        assert!(x.hypot(y) < 0.01 && (area - 123.64).abs() < 0.02 && height == 10.0, "{system}: {area}");
    }
}

#[test]
fn projected_systems_give_metres_east_and_north() {
    let cases = [
        ("EPSG:31467", [5_500_000.0, 3_400_000.0], 10.0, [3_400_005.0, 5_500_005.0, 100.0, 10.0]),
        ("EPSG:31467", [3_400_000.0, 5_500_000.0], 10.0, [3_400_005.0, 5_500_005.0, 100.0, 10.0]),
        ("EPSG:6677", [100.0, 210.0], -10.0, [205.0, 105.0, 100.0, 10.0]),
        ("urn:ogc:def:crs,crs:EPSG:6.12:3068,crs:EPSG:6.12:5783", [100.0, 200.0], 10.0, [105.0, 205.0, 100.0, 10.0]),
        ("EPSG:2263", [995.0, 1995.0], 10.0, [304.801, 609.601, 9.29, 3.048]),
        ("EPSG:2263+5703", [995.0, 1995.0], 10.0, [304.801, 609.601, 9.29, 10.0]),
    ];
    for (system, corner, depth, expected) in cases {
        assert_eq!(place(&house_in(system, corner, [10.0, depth]).unwrap()), expected, "{system}");
    }
}

#[test]
fn what_cannot_be_told_is_refused() {
    let (in_degrees, in_metres) = ([0.0002, 0.0001], [10.0, 10.0]);
    assert_fails(house_in("", [10.0, 60.0], in_degrees), "a.gml", "whether latitude comes first");
    assert_fails(house_in("EPSG:4326", [10.0, 60.0], in_degrees), "a.gml:1:", "as if longitude did");
    assert_fails(house_in("EPSG:25832", [10.0, 60.0], in_degrees), "a.gml:1:", "look like degrees");
    assert_fails(house_in("EPSG:4326", [10.0, 60.0], in_metres), "a.gml:1:", "the coordinates are not");
    assert_fails(house_in("EPSG:4978", [10.0, 60.0], in_metres), "a.gml:1:", "geocentric");
    assert_fails(house_in("EPSG:3395", [10.0, 60.0], in_metres), "a.gml:1:", "stretches lengths");
    assert_fails(house_in("EPSG:999999", [10.0, 60.0], in_metres), "a.gml:1:", "unit is unknown");
    let other_zone = building("a", &square(0, 9, 0).replace("<gml:Polygon", r#"<gml:Polygon srsName="EPSG:25833""#));
    assert_fails(load("EPSG:25832", &[other_zone]), "a.gml:2:", "is not that of line 1");
}

#[test]
fn mistakes_have_their_lines() {
    let good = building("a", &square(0, 9, 0));
    let fails = |second: String, cause| assert_fails(load("", &[good.clone(), second]), "a.gml:3:", cause);
    let listing = |numbers| building("b", &polygon_of(&within("gml:posList", numbers)));
    fails(referring("b", "gone"), "`#gone` refers to nothing");
    fails(feature("Road", "b", r##"<section xlink:href="#gone"/>"##), "`#gone` refers to nothing");
    fails(good.clone(), "already used on line 2");
    fails(listing("0 0 NaN"), "expected a coordinate, found `NaN`");
    fails(listing("0 0 1e300"), "out of range");
    fails(listing("0 0 0 1 1"), "5 numbers");
    fails("<Building><a>".repeat(10_000), "nested");
    assert_fails(load_text("a.gml", &format!("<CityModel>\n{}", &good[..90])), "a.gml:2:", "cut off");
    assert_fails(load_text("a.gml", "<osm/>"), "a.gml:1:", "expected a `CityModel`");
    assert_fails(load("", &[]), "a.gml", "no building or road");
}

#[test]
fn sections_inherit_within_a_limit() {
    let road = |name: &str, sections: i32| {
        let section = |n| feature("Section", &format!("s{n}"), &surfaces("lod2MultiSurface", &square(9 * n, 9, 0)));
        let sections: String = (0..sections).map(|n| within("section", &section(n))).collect();
        load("", &[feature("Road", "main", &(within("gml:name", name) + &sections))])
    };
    assert_eq!(texts(&road("High Street", 2).unwrap().place_table, "name"), ["High Street"; 2]);
    assert_fails(road(&"x".repeat(50_000), 2000), "a.gml:2:", "`main` are too large");
}
