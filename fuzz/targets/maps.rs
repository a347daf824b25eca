//! Loads a map, and draws it.
//!
//! An input is a file's name, any options, a line end and the file: `a.csv places directed\nfrom,to\n...`. What follows
//! a line `=====` stands for any other file, such as a table of places or an image.
#![no_main]

use std::io::Cursor;
use std::path::Path;

use cpss_maps::{Drawing, LoadOptions, Table, Topology, load};

const SEPARATOR: &[u8] = b"\n=====\n";
/// Laying out more would only slow the search.
const MOST_DRAWN: usize = 40;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (heading, files) = split(input, b"\n");
    let (file, other) = split(files, SEPARATOR);
    let heading = String::from_utf8_lossy(heading);
    let (name, options) = heading.split_once(' ').unwrap_or((&heading, ""));
    let name = Path::new(name);
    let loaded = load(name, &options_in(options), &|path| {
        Ok(Box::new(Cursor::new(if path == name { file } else { other }.to_vec())))
    });
    let Ok(map) = loaded.map(Topology::from) else { return };
    survey(&map.place_table);
    survey(&map.link_table);
    if map.graph.places() <= MOST_DRAWN || map.place_table.column("x").is_some() {
        Drawing::new(&map, None).svg("map");
    }
});

fn split<'a>(bytes: &'a [u8], at: &[u8]) -> (&'a [u8], &'a [u8]) {
    let start = bytes.windows(at.len()).position(|window| window == at);
    start.map_or((bytes, &[]), |start| (&bytes[..start], &bytes[start + at.len()..]))
}

fn options_in(text: &str) -> LoadOptions {
    let value = |name: &str| text.split(' ').find_map(|word| Some(word.strip_prefix(name)?.trim_start_matches('=')));
    LoadOptions {
        places: value("places").map(|_| "places.csv".into()),
        directed: value("directed").map(str::is_empty),
        from: value("from").map(String::from),
        to: value("to").map(String::from),
        id: value("id").map(String::from),
        kinds: value("kinds").map(String::from),
        merge: value("merge").map(str::is_empty),
        cell: value("cell").and_then(|side| side.parse().ok()),
    }
}

fn survey(table: &Table) {
    for column in 0..table.names().len() {
        table.survey(column);
    }
}
