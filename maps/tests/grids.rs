//! Generated grids and MovingAI files.

mod common;

use cpss_maps::{Graph, LoadOptions, Map, MapError, grid};

const HEADER: &str = "type octile\nheight 2\nwidth 4\nmap\n";

fn movingai(text: &str) -> Result<Map, MapError> {
    common::load_text("a.map", text)
}

#[test]
fn a_grid_has_four_neighbours_row_by_row() {
    let map = grid(4, 3).unwrap();
    let cells = map.grid.unwrap();
    assert_eq!((cells.cells[6], cells.place_at(2, 1)), ((2, 1), Some(6)));
    assert_eq!([(4, 0), (0, 3), (-1, 1), (i64::MAX, i64::MAX)].map(|(x, y)| cells.place_at(x, y)), [None; 4]);
    assert_eq!(Graph::new(map.places, map.links).neighbors(6), [2, 5, 7, 10]);
}

#[test]
fn empty_and_huge_grids_are_refused() {
    for (width, height) in [(0, 5), (-2, -2), (5_000, 4_001), (i64::MAX, i64::MAX)] {
        assert!(grid(width, height).is_err());
    }
}

#[test]
fn blocked_cells_are_not_places() {
    let text = format!("{HEADER}.G@O\nTS.W\n\n");
    for text in [text.replace('\n', "\r\n"), text] {
        let map = movingai(&text).unwrap();
        let cells = map.grid.unwrap();
        assert_eq!(cells.cells, [(0, 0), (1, 0), (1, 1), (2, 1)]);
        assert_eq!((cells.place_at(2, 0), cells.place_at(2, 1), map.links.len()), (None, Some(3), 3));
    }
}

#[test]
fn faults_name_their_line_and_cause() {
    for (text, expected) in [
        (format!("{HEADER}....\n"), "a.map:5: the file is cut off after 1 of its 2 rows"),
        (format!("{HEADER}....\n..."), "a.map:6: this row has 3 cells"),
        (format!("{HEADER}.....\n....\n"), "a.map:5: this row has 5 cells"),
        (format!("{HEADER}....\n....\n....\n"), "a.map:7: the map has more rows"),
        (format!("{HEADER}....\n.##.\n"), "a.map:6: `#` is no kind of cell"),
        (format!("{HEADER}@@@@\nTTTT\n"), "a.map: the map has no passable cell"),
        ("type octile\nheight 2\n".into(), "a.map:2: the file ends before"),
        ("height 2\nmap\n".into(), "a.map:2: the header gives no `width`"),
        ("height -2\n".into(), "a.map:1: expected a size"),
        ("height 4000000000\nwidth 4000000000\nmap\n.\n".into(), "a.map:4: this row has 1"),
        ("....\n".into(), "a.map:1: expected `type`"),
    ] {
        let error = movingai(&text).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn options_for_csv_are_not_ignored() {
    let options = LoadOptions { directed: Some(true), ..LoadOptions::default() };
    assert!(common::load_files(&[("a.map", HEADER.as_bytes())], &options).unwrap_err().message.contains("`directed`"));
}
