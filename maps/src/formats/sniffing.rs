//! Tells apart the formats that share the extensions `.xml` and `.json`, by how a file starts.

use std::io::Read;

use super::Input;
use super::xml::XmlReader;
use crate::MapError;

const HEAD_SIZE: u64 = 1 << 16;
/// Members may come in any order, so `type` is not always near the start.
const GEOJSON_WORDS: &[&str] = &["\"FeatureCollection\"", "\"Feature\"", "\"features\"", "\"coordinates\""];
const CITYJSON_WORDS: &[&str] = &["\"CityJSON\"", "\"CityObjects\"", "\"vertices\""];
const LINK_WORDS: &[&str] = &["\"links\"", "\"edges\""];

/// The extension that is proper to the file's contents, or else the one it has.
pub(super) fn telling_extension(input: &Input) -> Result<String, MapError> {
    let extension = input.extension();
    Ok(match extension.as_str() {
        "xml" => match XmlReader::new(&input.name, input.stream()?)?.name() {
            root @ ("osm" | "graphml") => root.to_owned(),
            _ => extension,
        },
        "json" | "jsonl" if is_geojson(input)? => "geojson".to_owned(),
        _ => extension,
    })
}

fn is_geojson(input: &Input) -> Result<bool, MapError> {
    let mut head = Vec::new();
    input.text_stream()?.take(HEAD_SIZE).read_to_end(&mut head).map_err(|error| input.unreadable(&error))?;
    let head = String::from_utf8_lossy(&head);
    let first_of = |words: &[&str]| words.iter().filter_map(|word| head.find(word)).min().unwrap_or(usize::MAX);
    let (geojson, cityjson) = (first_of(GEOJSON_WORDS), first_of(CITYJSON_WORDS));
    // Other formats have `nodes` or `links` too, but not both.
    let node_link = first_of(&["\"multigraph\""]).min(first_of(&["\"nodes\""]).max(first_of(LINK_WORDS)));
    if node_link < geojson.min(cityjson) {
        let error = input.error("this is a graph in node-link JSON, but a .json map must be GeoJSON or CityJSON");
        return Err(error.with_hint("save it as GraphML: in NetworkX, `write_graphml(graph, \"map.graphml\")`"));
    }
    Ok(geojson < cityjson)
}
