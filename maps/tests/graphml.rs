//! Graphs from GraphML files.

mod common;
mod networks;

use common::*;
use cpss_maps::{LoadOptions, Map, MapError};
use networks::*;

const SITE: &str = r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
  <key id="c" for="node" attr.name="colour"><default>red</default></key>
  <key id="w" for="edge" attr.name="width"><desc>In metres</desc><default>1.5</default></key>
  <key id="note"/>
  <graph edgedefault="undirected">
    <edge source="a" target="hall::b" directed="true"><data key="w">3</data></edge>
    <node id="a"><data key="c">green</data><port name="p"><data key="note">of a port</data></port></node>
    <node id="hall">
      <graph edgedefault="directed">
        <node id="hall::b"><data key="c">nan</data></node>
        <node id="hall::c"/>
        <edge source="hall::b" target="hall::c"/>
      </graph>
      <data key="note">R&amp;D</data>
    </node>
    <edge source="hall" target="a"/>
  </graph>
</graphml>"#;

/// Two nodes with an edge of a given length, and one without.
fn streets(crs: &str, [east, north]: [&str; 2], positions: [[f64; 2]; 2]) -> Result<Map, MapError> {
    let [a, b] = positions.map(|[x, y]| format!("<data key='e'>{x}</data><data key='n'>{y}</data>"));
    let text = format!(
        "<graphml><key id='e' attr.name='{east}'/><key id='n' attr.name='{north}'/><key id='length'/><key id='crs'/>
         <graph edgedefault='directed'><node id='a'>{a}</node><node id='b'>{b}</node>
         <edge source='a' target='b'><data key='length'>123.456</data></edge><edge source='b' target='a'/>
         <data key='crs'>{crs}</data></graph></graphml>"
    );
    load_text("a.graphml", &text)
}

#[test]
fn published_graphs() {
    for (path, expected) in samples("graphml/") {
        let map = load_path(&path, &LoadOptions::default()).unwrap();
        assert_eq!(map.places, expected["nodes"]);
        assert_eq!(map.links.len(), expected["edge_records"]);
        assert_eq!(graph(&map).arc_targets().len(), expected["distinct_ordered_pairs"]);
        assert_connections(&map, &expected);

        // No street is shorter than the straight line, up to the scale of the projection.
        let [x, y] = ["x", "y"].map(|axis| reals(&map.place_table, axis));
        for (link, length) in map.links.iter().zip(reals(&map.link_table, "length")) {
            let (from, to) = (link.from as usize, link.to as usize);
            assert!((x[from] - x[to]).hypot(y[from] - y[to]) < 1.01 * length);
        }
    }
}

#[test]
fn nested_graphs_defaults_and_directions() {
    let map = load_text("a.graphml", SITE).unwrap();
    assert_eq!(ids(&map), ["a", "hall::b", "hall::c", "hall"]);
    assert_eq!(links(&map), ["a>hall::b", "hall::b>hall::c", "hall-a"]);
    assert_eq!(texts(&map.place_table, "colour"), ["green", "", "red", "red"]);
    assert_eq!(texts(&map.place_table, "note"), ["", "", "", "R&D"]);
    assert_eq!(map.link_table.names(), ["width"]);
    assert_eq!(reals(&map.link_table, "width"), [3.0, 1.5, 1.5]);

    for directed in [false, true] {
        let options = LoadOptions { directed: Some(directed), ..Default::default() };
        let map = load_files(&[("a.graphml", SITE.as_bytes())], &options).unwrap();
        assert!(map.links.iter().all(|link| link.two_way != directed));
    }
}

#[test]
fn coordinates_become_metres() {
    let positions = [[10.0, 60.0], [10.001, 60.0]];
    let assert_apart = |crs: &str, names, metres: f64| {
        let map = streets(crs, names, positions).unwrap();
        let (x, lengths) = (reals(&map.place_table, "x"), reals(&map.link_table, "straight_length"));
        assert_eq!(texts(&map.link_table, "length"), ["123.456", ""]);
        assert!(
            [x[1] - x[0], lengths[1]].iter().all(|found| (found / metres - 1.0).abs() < 1e-4),
            "{crs}: {lengths:?}"
        );
    };
    for crs in ["epsg:4326", "{'init': 'epsg:4326'}", "+proj=longlat +ellps=WGS84 +datum=WGS84 +no_defs"] {
        assert_apart(crs, ["x", "y"], 55.597);
    }
    for crs in ["", "EPSG:32629", "+proj=utm +zone=29 +ellps=WGS84 +units=m", "{'datum': 'WGS84', 'proj': 'utm'}"] {
        assert_apart(crs, ["x", "y"], 0.001);
    }
    assert_apart("", ["Longitude", "Latitude"], 55.597);
    assert_fails(streets("epsg:4326", ["x", "y"], [[500.0, 0.0]; 2]), "a.graphml:2:", "not a longitude and a latitude");
}

/// A path through the nodes, whose edges all have 70 for `attribute`.
fn path(attribute: &str, crs: &str, positions: &[Option<[f64; 2]>]) -> Result<Map, MapError> {
    let mut text = format!("<graphml><key id='x'/><key id='y'/><key id='crs'/><key id='{attribute}'/><graph>");
    for (id, position) in positions.iter().enumerate() {
        let data = position.map(|[x, y]| format!("<data key='x'>{x}</data><data key='y'>{y}</data>"));
        text += &format!("<node id='{id}'>{}</node>", data.unwrap_or_default());
    }
    for id in 1..positions.len() {
        text += &format!("<edge source='{}' target='{id}'><data key='{attribute}'>70</data></edge>", id - 1);
    }
    load_text("a.graphml", &format!("{text}<data key='crs'>{crs}</data></graph></graphml>"))
}

#[test]
fn straight_lines_do_not_hide_a_length_of_another_name() {
    let table = |attribute| path(attribute, "", &[Some([0.0, 0.0]), Some([3.0, 4.0])]).unwrap().link_table;
    for attribute in ["weight", "distance", "length_m", "Shape_Leng", "Cost (s)"] {
        let table = table(attribute);
        assert_eq!((table.column("length"), table.like_length()), (None, Some(attribute)));
        assert_eq!(reals(&table, "straight_length"), [5.0]);
    }
    for attribute in ["district", "max_weight", "km/h"] {
        assert_eq!(reals(&table(attribute), "length"), [5.0], "{attribute}");
    }
    assert_eq!(reals(&table("Length"), "length"), [70.0]);
}

#[test]
fn a_node_without_a_position_leaves_a_gap() {
    let map = path("lanes", "EPSG:4326", &[None, Some([10.0, 60.0]), Some([10.001, 60.0])]).unwrap();
    let [x, lengths] = [texts(&map.place_table, "x"), texts(&map.link_table, "length")];
    assert_eq!([&x[0], &x[2][..5], &lengths[0], &lengths[1][..5]], ["", "27.79", "", "55.59"]);
    assert_fails(path("lanes", "", &[Some([f64::INFINITY, 0.0]), Some([3.0, 4.0])]), "a.graphml:1:", "`inf`");
}

#[test]
fn degrees_do_not_pass_for_metres() {
    let street = [Some([10.0, 60.0]), Some([10.0625, 60.0])];
    assert_fails(path("lanes", "", &street), "a.graphml:", "look like degrees");
    for (crs, positions) in [("local", street), ("", [Some([0.5, 0.5]), Some([0.5625, 0.5])])] {
        assert_eq!(reals(&path("lanes", crs, &positions).unwrap().link_table, "length"), [0.0625]);
    }
}

#[test]
fn labels_and_geometry_of_yed() {
    let node = |id: &str, x: u32, y: u32| {
        format!(
            "<node id='{id}'><data key='g'><y:ShapeNode><y:Geometry height='10' width='20' x='{x}' y='{y}'/><y:NodeLabel/>
             <y:NodeLabel x='1' y='1'>Room {id}<y:LabelModel/></y:NodeLabel></y:ShapeNode></data></node>"
        )
    };
    let text = format!(
        "<graphml><key id='g' yfiles.type='nodegraphics'/><graph>{}{}<edge source='a' target='b'><data key='g'>
         <y:PolyLineEdge><y:EdgeLabel>door</y:EdgeLabel></y:PolyLineEdge></data></edge></graph></graphml>",
        node("a", 0, 0),
        node("b", 30, 40)
    );
    let map = load_text("a.graphml", &text).unwrap();
    assert_eq!(texts(&map.place_table, "label"), ["Room a", "Room b"]);
    assert_eq!(["x", "y"].map(|axis| reals(&map.place_table, axis)), [[10.0, 40.0], [-5.0, -45.0]]);
    assert_eq!(texts(&map.link_table, "label"), ["door"]);
    assert_eq!(reals(&map.link_table, "length"), [50.0]);
}

#[test]
fn faults_have_their_line() {
    let changed = |old: &str, new: &str| load_text("a.graphml", &SITE.replacen(old, new, 1));
    assert_fails(changed("target=\"a\"", "target=\"z\""), "a.graphml:16:", "the node `z` is not in the file");
    assert_fails(changed("key=\"c\"", "key=\"z\""), "a.graphml:7:", "the key `z` is not declared");
    assert_fails(changed("id=\"hall::c\"", "id=\"a\""), "a.graphml:11:", "already used on line 7");
    assert_fails(changed("source=", "from="), "a.graphml:6:", "needs a `source`");
    assert_fails(changed("<node id=\"hall::c\"/>", "<hyperedge/>"), "a.graphml:11:", "hyperedge");
    assert_fails(changed("</graphml>", ""), "a.graphml:18:", "cut off");
    assert_fails(load_text("a.graphml", "<graphml/>"), "a.graphml:", "no nodes");
    let deep = format!("<graphml>{}", "<graph><node id='a'>".repeat(100_000));
    assert_fails(load_text("a.graphml", &deep), "a.graphml:1:", "nested");
}

#[test]
fn damage_causes_no_panic() {
    load_damaged(&[("a.graphml", SITE.as_bytes())], 0);
}

#[test]
fn huge_defaults_are_refused() {
    let text = format!("<graphml>\n<key id='a'><default>{}</default></key></graphml>", "a".repeat(20_000));
    assert_fails(load_text("a.graphml", &text), "a.graphml:2:", "take more than 16 kB");
}

#[test]
fn a_projection_is_in_its_own_unit_or_refused() {
    let street = |crs| path("lanes", crs, &[Some([500.0, 0.0]), Some([600.0, 0.0])]);
    for crs in ["+proj=lcc +units=ft", "+proj=lcc +to_meter=0.3048", "{'proj': 'lcc', 'units': 'ft'}"] {
        assert!((reals(&street(crs).unwrap().link_table, "length")[0] - 30.48).abs() < 1e-9, "{crs}");
    }
    assert_fails(street("+proj=merc +a=6378137 +b=6378137 +units=m"), "a.graphml:", "stretches lengths");
    assert_fails(street("+proj=lcc +units=yd"), "a.graphml:", "unknown unit");
    assert_fails(street(r#"PROJCS["Long Island",UNIT["US survey foot",0.3048006]]"#), "a.graphml:", "EPSG code");
}

#[test]
fn degrees_give_the_lengths_beside_a_layout() {
    let node = |id, x, lon| {
        let data = [("x", x), ("y", 0.0), ("lon", lon), ("lat", 60.0)];
        let data = data.map(|(key, value)| format!("<data key='{key}'>{value}</data>"));
        format!("<node id='{id}'>{}</node>", data.concat())
    };
    let keys = "<key id='x'/><key id='y'/><key id='lon'/><key id='lat'/>";
    let nodes = node("a", 0.0, 10.0) + &node("b", 300.0, 10.001);
    let text = format!("<graphml>{keys}<graph>{nodes}<edge source='a' target='b'/></graph></graphml>");
    let map = load_text("a.graphml", &text).unwrap();
    assert_eq!(&texts(&map.link_table, "length")[0][..6], "55.597");
    assert_eq!(reals(&map.place_table, "x"), [0.0, 300.0]);
}
