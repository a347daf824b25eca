//! Street networks from OpenStreetMap files.

mod common;
mod networks;

use common::*;
use cpss_maps::{LoadOptions, Map, MapError};
use networks::*;

const VILLAGE: &str = include_str!("fixtures/village.osm");
/// Written by `osmium cat village.osm`.
const VILLAGE_PBF: &[u8] = include_bytes!("fixtures/village.osm.pbf");
/// Written by `osmium add-locations-to-ways --ignore-missing-nodes -f pbf,pbf_dense_nodes=false,pbf_compression=none`.
const VILLAGE_LOCATED_PBF: &[u8] = include_bytes!("fixtures/village_located.osm.pbf");

const NODES: &str = "<node id='1' lat='0' lon='0'/><node id='2' lat='0' lon='0.001'/>";

fn village(options: LoadOptions) -> Result<Map, MapError> {
    load_files(&[("a.osm", VILLAGE.as_bytes())], &options)
}

fn load_pbf(bytes: &[u8]) -> Result<Map, MapError> {
    load_files(&[("a.osm.pbf", bytes)], &LoadOptions::default())
}

fn load_elements(elements: &str) -> Result<Map, MapError> {
    load_text("a.osm", &format!("<osm>{elements}</osm>"))
}

/// A way from 1 to 2, with tags as `key=value,key=value`.
fn road(tags: &str) -> Map {
    let tags = tags.split(',').map(|tag| format!("<tag k='{}'/>", tag.replace('=', "' v='")));
    load_elements(&format!("{NODES}<way id='1'><nd ref='1'/><nd ref='2'/>{}</way>", String::from_iter(tags))).unwrap()
}

#[test]
fn published_extracts() {
    for (path, expected) in samples("osm/") {
        let map = load_path(&path, &LoadOptions::default()).unwrap();
        assert_eq!(map.places, expected["nodes"]);
        assert_connections(&map, &expected);
        assert!(reals(&map.link_table, "estimated_speed").iter().all(|speed| (5.0..=130.0).contains(speed)));

        let merged = load_path(&path, &LoadOptions { merge: Some(true), ..Default::default() }).unwrap();
        assert!(merged.places < map.places);
        assert_keeps_distances(&map, &merged);
    }
}

#[test]
fn roads_become_links_with_attributes() {
    let map = village(LoadOptions::default()).unwrap();
    assert_eq!(ids(&map), ["1", "2", "3", "4", "5", "6", "7"]);
    assert_eq!(links(&map), ["1-2", "2-3", "4>3", "5>4", "6-7"]);
    let (places, links) = (&map.place_table, &map.link_table);
    assert_eq!(texts(links, "kind"), ["primary", "primary", "residential", "residential", "footway"]);
    assert_eq!(texts(links, "name")[1..3], ["Long Road", ""]);
    assert_eq!(texts(links, "way")[1..3], ["101", "102"]);
    assert_eq!(texts(links, "oneway")[1..3], ["false", "true"]);
    assert_eq!(texts(links, "bridge")[1..3], ["false", "true"]);
    assert_eq!(reals(links, "estimated_speed")[1..], [25.0 * 1.609344, 30.0, 30.0, 5.0]);
    assert_eq!(texts(links, "maxspeed")[1..3], ["40.2336", ""]);
    assert_eq!(texts(places, "name")[1..3], ["", "Märkt & Kirche"]);
    assert_eq!(texts(places, "kind")[1..3], ["", "traffic_signals"]);
    assert_eq!((reals(places, "lon")[3], reals(places, "lat")[3]), (8.0012345, 50.002));

    // A thousandth of a degree along a meridian.
    let y = reals(places, "y");
    assert!([reals(links, "length")[0], y[1] - y[0]].iter().all(|metres| (metres - 111.195).abs() < 0.001));
}

#[test]
fn pbf_gives_the_same_map() {
    let contents = |map: Map| {
        let tables = [&map.place_table, &map.link_table];
        let columns = tables.map(|table| Vec::from_iter(table.names().iter().map(|name| texts(table, name))));
        (links(&map), columns)
    };
    for pbf in [VILLAGE_PBF, VILLAGE_LOCATED_PBF] {
        assert_eq!(contents(load_pbf(pbf).unwrap()), contents(village(LoadOptions::default()).unwrap()));
    }
}

#[test]
fn the_extension_may_be_xml() {
    assert_eq!(load_text("a.xml", VILLAGE).unwrap().places, 7);
}

#[test]
fn one_way_streets() {
    for (tags, link) in [
        ("highway=service,oneway=yes", "1>2"),
        ("highway=service,oneway=true", "1>2"),
        ("highway=service,oneway=1", "1>2"),
        ("highway=service,oneway=-1", "2>1"),
        ("highway=service,oneway=reversible", "1-2"),
        ("highway=service,oneway:bicycle=yes", "1-2"),
        ("highway=primary,junction=roundabout", "1>2"),
        ("highway=primary,junction=roundabout,oneway=no", "1-2"),
        ("highway=motorway", "1>2"),
        ("highway=motorway,oneway=no", "1-2"),
        ("highway=motorway_link", "1-2"),
    ] {
        assert_eq!(links(&road(tags)), [link], "{tags}");
    }
    let on_foot = village(LoadOptions { directed: Some(false), ..Default::default() }).unwrap();
    assert!(on_foot.links.iter().all(|link| link.two_way));
}

#[test]
fn speed_limits() {
    for (tag, speed) in [
        ("70", 70.0),
        ("10 knots", 18.52),
        ("DE:zone:20", 20.0),
        ("60;40", 40.0),
        ("walk", 5.0),
        ("none", 50.0),
        ("0", 50.0),
    ] {
        assert_eq!(
            reals(&road(&format!("highway=primary_link,maxspeed={tag}")).link_table, "estimated_speed"),
            [speed],
            "{tag}"
        );
    }
}

#[test]
fn kinds_select_roads() {
    let of_kinds = |kinds: &str| village(LoadOptions { kinds: Some(kinds.into()), ..Default::default() });
    assert_eq!(ids(&of_kinds("residential, primary,motorway").unwrap()), ["1", "2", "3", "4", "5"]);
    assert_fails(of_kinds("primary, residental"), "a.osm: `residental` is not", "`footway`, `primary`, `residential`");
    assert_fails(of_kinds("motorway"), "a.osm: the file has no road of", "`footway`");
}

#[test]
fn a_road_that_is_not_built_is_no_link_unless_it_is_asked_for() {
    let text = VILLAGE.replace("footway", "proposed");
    assert_eq!(links(&load_text("a.osm", &text).unwrap()), ["1-2", "2-3", "4>3", "5>4"]);
    let options = LoadOptions { kinds: Some("proposed".into()), ..Default::default() };
    assert_eq!(links(&load_files(&[("a.osm", text.as_bytes())], &options).unwrap()), ["6-7"]);
}

#[test]
fn edits_in_josm() {
    let map = load_elements(&format!(
        "<way id='-1' action='modify'><nd ref='-5'/><nd ref='1'/><nd ref='1'/><nd ref='2'/><nd ref='3'/><nd ref='4'/>
           <tag k='highway' v='path'/></way>
         <way id='2' action='delete'><nd ref='-5'/><nd ref='2'/><tag k='highway' v='path'/></way>
         <way id='3'><nd ref='-5'/><nd ref='2'/><tag k='highway' v='path'/></way><way id='3' visible='false'/>
         <node id='3' action='delete' lat='1' lon='1'/><node id='4' visible='false'/>
         <node id='-5' lat='0.001' lon='0'/>{NODES}"
    ));
    assert_eq!(links(&map.unwrap()), ["-5-1", "1-2"]);
}

#[test]
fn output_of_overpass() {
    let way = "<way id='1'><nd ref='1'/><nd ref='2'/><tag k='highway' v='path'/></way>";
    let named = "<node id='1' lat='0' lon='0'><tag k='name' v='Gate'/></node>";
    let repeated = load_elements(&format!("<note>n</note><meta/>{named}{way}{way}<way id='1'/>{NODES}")).unwrap();
    assert_eq!(links(&repeated), ["1-2"]);
    assert_eq!(texts(&repeated.place_table, "name"), ["Gate", ""]);

    let with_geometry = way.replace("'1'/>", "'1' lat='0' lon='0'/>").replace("'2'/>", "'2' lat='0' lon='1'/>");
    assert_eq!(links(&load_elements(&with_geometry).unwrap()), ["1-2"]);
    assert_fails(load_elements(way), "a.osm: the file has roads, but none", "Overpass");
    let timed_out = format!("{NODES}{way}\n<remark> runtime error: Query timed out </remark>");
    assert_fails(load_elements(&timed_out), "a.osm:2: the download is incomplete", "timed out");
}

#[test]
fn faults_have_their_line() {
    let changed = |old: &str, new: &str| load_text("a.osm", &VILLAGE.replacen(old, new, 1));
    assert_fails(changed("50.0010000", "north"), "a.osm:5:", "expected a number as `lat`, found `north`");
    assert_fails(changed("50.0010000", "95"), "a.osm:5:", "not on the earth");
    assert_fails(changed("50.0010000", "NaN"), "a.osm:5:", "not on the earth");
    assert_fails(changed("ref=", "fer="), "a.osm:16:", "this `nd` has no `ref`");
    assert_fails(load_text("a.osm", &VILLAGE[..VILLAGE.find("<way").unwrap()]), "a.osm:15:", "cut off");
    assert_fails(load_text("a.osm", "<osmChange/>"), "a.osm:1:", "expected the element `osm`");
    assert_fails(load_elements(NODES), "a.osm: the file has no roads", "highway");
    assert_fails(load_pbf(VILLAGE.as_bytes()), "a.osm.pbf:", "PBF format");
}

#[test]
fn a_cut_within_a_block_is_noticed() {
    let loads = |end: &usize| load_pbf(&VILLAGE_PBF[..*end]).is_ok();
    // The format cannot show a cut between the block of ways and that of relations.
    assert_eq!((0..VILLAGE_PBF.len()).filter(loads).count(), 1);
}

#[test]
fn damage_causes_no_panic() {
    load_damaged(&[("a.osm", VILLAGE.as_bytes())], 0);
    load_damaged(&[("a.pbf", VILLAGE_PBF)], 0);
    load_damaged(&[("a.pbf", VILLAGE_LOCATED_PBF)], 0);
}

#[test]
fn pbf_deltas_may_overflow() {
    let field = |number: u8, bytes: &[u8]| [&[number << 3 | 2, bytes.len() as u8], bytes].concat();
    let least = [[0xff; 9].as_slice(), &[1]].concat();
    let way = [vec![8, 1], field(8, &least.repeat(2))].concat();
    let blob = field(1, &[field(1, &[]), field(2, &field(3, &way))].concat());
    let header = [field(1, b"OSMData"), vec![24, blob.len() as u8]].concat();
    assert_fails(load_pbf(&[vec![0, 0, 0, header.len() as u8], header, blob].concat()), "a.osm.pbf:", "no roads");
}
