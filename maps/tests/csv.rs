//! CSV files as people save them: each reads like the clean one, or gets a message that names the cause.

mod common;

use common::*;
use cpss_maps::{Link, LoadOptions, Map, MapError, Table};

fn load_with(text: &str, options: LoadOptions) -> Result<Map, MapError> {
    load_files(&[("links.csv", text.as_bytes())], &options)
}

fn links(text: &str) -> Result<Map, MapError> {
    load_text("links.csv", text)
}

fn places_by(id: Option<&str>, text: &str) -> Result<Map, MapError> {
    let options = LoadOptions { places: Some("places.csv".into()), id: id.map(Into::into), ..LoadOptions::default() };
    load_files(&[("links.csv", b"from,to\nA,B\n"), ("places.csv", text.as_bytes())], &options)
}

fn places(text: &str) -> Result<Map, MapError> {
    places_by(None, text)
}

/// A table whose column 2 holds these cells.
fn column(cells: &[&str]) -> Table {
    let rows: String = cells.iter().map(|cell| format!("A;B;{cell}\n")).collect();
    links(&format!("from;to;value\n{rows}")).unwrap().link_table
}

#[test]
fn untidy_files_read_like_a_clean_one() {
    for text in [
        "from,to,length\nA,B,1.5\nB,C,2\n",
        "from,to,length\r\nA,B,1.5\r\nB,C,2",
        "from,to,length\rA,B,1.5\rB,C,2\r",
        "from;to;length\nA;B;1,5\nB;C;2\n",
        "sep=;\nfrom;to;length\nA;B;1,5\nB;C;2,0\n",
        "from\tto\tlength\nA\tB\t1,5\nB\tC\t2\n",
        "\"from\",\"to\",\"length\"\n\"A\",\"B\",\"1,5\"\n\"B\",\"C\",2\n",
        " From , TO , Length \n A , \"B\" , \"1,5\" \n\u{a0}B,C ,2\n",
        "\n,,\nfrom,to,length\n\nA,B,1.5\n , ,\nB,C,2\n,,\n\n",
        "Road map\n\nfrom,to,length\nA,B,1.5\nB,C,2\n",
        "Roads, spring 2024, draft;;\n;;\nfrom;to;length\nA;B;1,5\nB;C;2\n",
        "Roads, 2024, draft\nfrom,to,length\nA,B,1.5\nB,C,2\n",
        "# made by a script\n# from,to,length\nA,B,1.5\nB,C,2\n",
        "from,to,length,,\nA,B,1.5,,\nB,C,2,,\n",
        "from,to,length\nA,B,1.5,\nB,C,2,\n",
        ",from,to,length\n0,A,B,1.5\n1,B,C,2\n",
        "length,to,from,note\n1.5,B,A,\"two\nlines, \"\"quoted\"\"\"\n2,C,B,5\" pipe\n",
        "From Node-ID,To Node-ID,length\nA,B,1.5\nB,C,2\n",
        "source,target,length\nA,B,1.5\nB,C,2\n",
        "u,v,length\nA,B,1.5\nB,C,2\n",
        "station1,station2,length\nA,B,1.5\nB,C,2\n",
        "from_stop,to_stop,length\nA,B,1.5\nB,C,2\n",
    ] {
        let map = links(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(ids(&map), ["A", "B", "C"], "{text:?}");
        assert_eq!(map.links, [Link { from: 0, to: 1, two_way: true }, Link { from: 1, to: 2, two_way: true }]);
        let length = map.link_table.column("length").unwrap();
        assert_eq!([0, 1].map(|row| map.link_table.real(length, row).unwrap()), [1.5, 2.0], "{text:?}");
    }
}

#[test]
fn faults_in_links_name_their_line_and_cause() {
    for (text, line, cause) in [
        ("from,to\n", 1, "no links"),
        ("from,to\r\n\r\nA,B\r\n\r\n\r\nC\r\n", 6, "has 1 cell,"),
        ("from,to,note\nA,B,\"x\ny\"\nC,,z\n", 4, "`to` is empty"),
        ("from,to,length\nA,B,1,5\n", 2, "\"1,5\""),
        ("from,to,length,note\nA,B,2,\nB,C,1,5,\n", 3, "\"1,5\""),
        ("from,to\nA,\"B\nB,C\n", 2, "quote"),
        ("from,to\nA,\"B\nB,\"C\"\n", 2, "quote"),
        ("from,to\nA,B\nfrom,to\nB,C\n", 3, "repeats the header"),
        ("from,to,x,x\nA,B,1,2\n", 1, "two columns are named `x`"),
        ("A,B\nfrom,to\nB,C\n", 1, "looks like data"),
        ("from,to\n1,2\n2.0,3\n", 3, "one place or two"),
        ("from,to\nA,\u{c9}cluse\nE\u{301}cluse,B\n", 3, r"`E\u{301}cluse` and `\u{c9}cluse` both appear"),
        ("from,to\nA,Dock\nDock\u{200b},B\n", 3, "one place or two"),
        ("from,to\nA,dock\nDock,B\n", 3, "`Dock` and `dock` both appear"),
        ("from to\nA B\n", 1, "separate cells"),
        ("Title\nhead;tail\nA;B\n", 2, "the columns are `head`, `tail` (pass `from = \"...\", to = \"...\"`"),
        ("head,tail\nn1,n2\nn2,n3\n", 1, "the columns are `head`, `tail`"),
        ("node1,node2,start,end\nA,B,8,9\n", 1, "several pairs"),
        ("1,2\n2,3\n", 1, "no header"),
        ("hall,lab\nlab,yard\n", 1, "no header"),
        ("room1,room2\nroom3,room4\n", 1, "no header"),
        ("A1,A2\nB1,B2\n", 1, "no header"),
        ("start,end\nend,exit\n", 1, "no header"),
    ] {
        assert_fails(links(text), &format!("links.csv:{line}: "), cause);
    }
    assert_fails(links("\n \n"), "links.csv: ", "empty");
}

#[test]
fn options_name_the_ends() {
    let named = |from: Option<&str>, to: Option<&str>| LoadOptions {
        from: from.map(Into::into),
        to: to.map(Into::into),
        directed: Some(true),
        ..LoadOptions::default()
    };
    let text = "Title\nHead,Tail\nA,B\n";
    let map = load_with(text, named(Some("tail"), Some("head"))).unwrap();
    assert_eq!(ids(&map), ["B", "A"]);
    assert_eq!(map.links, [Link { from: 0, to: 1, two_way: false }]);
    assert_fails(load_with(text, named(Some("tail"), Some("top"))), "links.csv:2: ", "no column `top`");
    assert_fails(load_with(text, named(Some("tail"), Some("Tail"))), "links.csv:2: ", "both name");
    assert_fails(load_with(text, named(Some("tail"), None)), "links.csv: ", "together");
}

#[test]
fn the_places_file_fixes_the_order() {
    for text in [
        "id\nC\nB\nA\n",
        "My places\nID\nC\nB\nA\n",
        "name,Node ID\nx,C\ny,B\nz,A\n",
        "Rooms, 2024\nid,size\nC,1\nB,2\nA,3\n",
        "Rooms\nroom;size\nC;1,5\nB;2,5\nA;3,5\n",
        "code,kind\nC,road\nB,place\nA,node\n",
    ] {
        let map = places(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(ids(&map), ["C", "B", "A"], "{text:?}");
        assert_eq!((map.links[0].from, map.links[0].to, map.place_table.rows()), (2, 1, 3));
    }
    assert_eq!(ids(&places_by(Some("code"), "id,code\n1,B\n2,A\n").unwrap()), ["B", "A"]);
}

#[test]
fn faults_in_places_name_their_line_and_cause() {
    assert_fails(places("id\nA\n"), "links.csv:2: ", "`B` is not in places.csv");
    assert_fails(places("id\nA\nb\n"), "links.csv:2: ", "it has `b`");
    assert_fails(places("id\nA\nB\n\nA\n"), "places.csv:5: ", "already used on line 2");
    assert_fails(places("id,x\nA,1\n,2\n"), "places.csv:3: ", "no id");
    assert_fails(places("id,x\n"), "places.csv:1: ", "no places");
    for headerless in ["A\nB\n", "C,1\nA,2\nB,3\n", "C,hall\nA,hall\nB,lab\n", "A,place\nB,road\n"] {
        assert_fails(places(headerless), "places.csv:1: ", "no header");
    }
}

#[test]
fn cells_are_read_as_the_type_asked_for() {
    let table = column(&["TRUE", "yes", "1", "False", "No", "0.0", "2", ""]);
    assert_eq!([0, 1, 2, 3, 4, 5].map(|row| table.bool(2, row).unwrap()), [true, true, true, false, false, false]);
    assert_fails(table.bool(2, 6), "links.csv:8: ", "true or false in column `value`, found `2`");
    assert_fails(table.real(2, 7), "links.csv:9: ", "an empty cell");

    let table = column(&["3.0", "\u{2212}4", "1e3", "2.5", "3000000000", "NaN", "1,234.5"]);
    assert_eq!([0, 1, 2].map(|row| table.int(2, row).unwrap()), [3, -4, 1000]);
    assert_fails(table.int(2, 3), "links.csv:5: ", "whole number");
    assert_fails(table.int(2, 4), "links.csv:6: ", "32 bits");
    assert_fails(table.real(2, 5), "links.csv:7: ", "a number");
    assert_fails(table.real(2, 6), "links.csv:8: ", "thousands");
}

#[test]
fn a_mark_before_three_digits_needs_evidence() {
    for cells in [&["1,234"][..], &["1,234", "2.5"], &["1.234", "2,5"], &["1.234", "950"]] {
        assert_fails(column(cells).real(2, 0), "links.csv:2: ", "ambiguous");
    }
    for cells in [&["1,234", "2,5"][..], &["1,234", "0,125"], &["1.234"], &["1.234", "950", "2.5"]] {
        assert_eq!(column(cells).real(2, 0).unwrap(), 1.234);
    }
}

#[test]
fn columns_match_exactly_before_loosely() {
    let table = links("from,to,Max Speed,x,X\nA,B,1,2,3\n").unwrap().link_table;
    assert_eq!(["max_speed", "x", "X", "y"].map(|name| table.column(name)), [Some(2), Some(3), Some(4), None]);
}

#[test]
fn the_extension_picks_the_reader() {
    let load_as = |name| load_text(name, "from,to\nA,B\n");
    assert!(["a.CSV", "a.tsv", "dir.map/a.Txt"].into_iter().all(|name| load_as(name).is_ok()));
    assert_fails(load_as("a.xlsx"), "a.xlsx: ", ".csv");
    assert_fails(load_as("a"), "a: ", "without an extension");
}

#[test]
fn scrambled_text_never_panics() {
    let pieces =
        ["from", "to", "id", "A", "é", "1", ".", ",", ",", ";", "\t", "\"", " ", "#", "\n", "\n", "\r", "\u{feff}"];
    let mut rng = fastrand::Rng::with_seed(1);
    for round in 0..5_000 {
        let start = ["", "from,to\n", "id\n"][round % 3];
        let text = (0..rng.u8(..20)).fold(start.to_owned(), |text, _| text + pieces[rng.usize(..pieces.len())]);
        for map in [links(&text), places(&text)].into_iter().flatten() {
            assert_eq!(map.link_table.rows(), map.links.len());
        }
    }
}

fn both(links: &str, places: &str) -> Result<Map, MapError> {
    let options = LoadOptions { places: Some("places.csv".into()), ..LoadOptions::default() };
    load_files(&[("links.csv", links.as_bytes()), ("places.csv", places.as_bytes())], &options)
}

#[test]
fn ids_are_in_the_column_that_the_ends_name() {
    let stops = "stop_code,id,stop_id\n2,2,1\n1,1,2\n";
    assert_eq!(ids(&both("from_stop_id,to_stop_id\n1,2\n", stops).unwrap()), ["1", "2"]);
    assert_eq!(ids(&both("from,to\n1,2\n", "stop_code,stop_id\n2,1\n1,2\n").unwrap()), ["1", "2"]);
}

#[test]
fn a_column_tells_directions() {
    let link = |name: &str, cell: &str, directed| {
        let options = LoadOptions { directed, ..LoadOptions::default() };
        load_with(&format!("from,to,{name}\nA,B,{cell}\n"), options)
            .map(|map| (map.links[0].from, map.links[0].two_way))
    };
    for (name, cell, expected) in [
        ("directed", "TRUE", (0, false)),
        ("directed", "0", (0, true)),
        ("One way", "1.0", (0, false)),
        ("oneway", "-1", (1, false)),
        ("oneway", "", (0, true)),
        ("is_bidirectional", "0", (0, false)),
        ("is_bidirectional", "1", (0, true)),
        ("Bidirectional", "no", (0, false)),
        ("two way", "no", (0, false)),
        ("is_oneway", "yes", (0, false)),
    ] {
        assert_eq!(link(name, cell, None).unwrap(), expected, "{name} {cell}");
    }
    assert_fails(link("oneway", "F", None), "links.csv:2:", "cannot tell a direction");
    assert_eq!(link("oneway", "F", Some(false)).unwrap(), (0, true));
    assert_eq!(link("oneway", "no", Some(true)).unwrap(), (0, false));
}

#[test]
fn faulty_degrees_do_not_turn_lengths_into_hops() {
    let map = both("from,to\nA,B\nB,C\n", "id,lon,lat\nA,,\nB,10,60\nC,10.001,60\n").unwrap();
    let lengths = texts(&map.link_table, "length");
    assert_eq!([&lengths[0], &lengths[1][..5]], ["", "55.59"]);

    let swapped = "id,lon,lat\nA,37.8,-122.3\nB,37.9,-122.3\n";
    assert_fails(both("from,to\nA,B\n", swapped), "places.csv:2:", "not a longitude and a latitude");
    assert_eq!(reals(&both("from,to,length\nA,B,7\n", swapped).unwrap().link_table, "length"), [7.0]);
}

#[test]
fn a_wide_matrix_is_refused_quickly() {
    let row = Vec::from_iter((0..3000).map(|column| format!("p{column}_1"))).join(",") + "\n";
    assert_fails(load_text("a.csv", &row.repeat(100)), "a.csv:1:", "cannot tell which columns");
}

#[test]
fn a_row_that_is_commented_out_is_no_link() {
    assert_fails(links("from,to\nA,B\n#B,C\n"), "links.csv:3:", "looks like a comment");
    assert_fails(links("from,to\n# B,C\nA,B\n"), "links.csv:2:", "looks like a comment");
    assert_eq!(ids(&links("from,to\n#1,#2\n#2,#3\n").unwrap()), ["#1", "#2", "#3"]);
    assert_eq!(ids(&links("from,to\nA,#2\n\n \"#2\",B\n").unwrap()), ["A", "#2", "B"]);
}

#[test]
fn degrees_give_the_lengths_beside_axes_of_the_table() {
    let map = places("id,x,y,lon,lat\nA,0,0,10,60\nB,1,0,10.001,60\n").unwrap();
    assert_eq!(&texts(&map.link_table, "length")[0][..6], "55.597");
    assert_eq!(reals(&map.place_table, "x"), [0.0, 1.0]);
}
