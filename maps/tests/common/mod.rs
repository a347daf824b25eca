//! Loading maps from memory, and the published samples, which are not part of the project.
#![allow(dead_code, reason = "each test file uses a part")]

use std::fs::File;
use std::io::{Cursor, ErrorKind};
use std::path::{Path, PathBuf};

use cpss_maps::{Graph, LoadOptions, Map, MapError, Stream, Table, load};
use serde_json::Value;

/// Loads the first of these files.
pub fn load_files(files: &[(&str, &[u8])], options: &LoadOptions) -> Result<Map, MapError> {
    load(Path::new(files[0].0), options, &|path| {
        let (_, bytes) = files.iter().find(|(name, _)| Path::new(name) == path).ok_or(ErrorKind::NotFound)?;
        Ok(Box::new(Cursor::new(bytes.to_vec())))
    })
}

pub fn load_text(name: &str, text: &str) -> Result<Map, MapError> {
    load_files(&[(name, text.as_bytes())], &LoadOptions::default())
}

pub fn load_path(path: &Path, options: &LoadOptions) -> Result<Map, MapError> {
    load(path, options, &|path| File::open(path).map(|file| Box::new(file) as Stream))
}

/// A file in `../shared/maps`, seen from the workspace root. Without it, a test skips.
pub fn sample(name: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/maps").join(name);
    path.metadata().inspect_err(|error| eprintln!("skipped: {}: {error}", path.display())).ok().map(|_| path)
}

/// The samples in one folder, each with its counts in `expected.json`.
pub fn samples(folder: &str) -> Vec<(PathBuf, Value)> {
    let Some(counts) = sample("expected.json") else { return Vec::new() };
    let counts: serde_json::Map<String, Value> = serde_json::from_reader(File::open(counts).unwrap()).unwrap();
    let in_folder = counts.into_iter().filter(|(name, _)| name.starts_with(folder));
    in_folder.filter_map(|(name, counts)| Some((sample(&name)?, counts))).collect()
}

pub fn graph(map: &Map) -> Graph {
    Graph::new(map.places, map.links.clone())
}

pub fn component_sizes(map: &Map) -> Vec<usize> {
    graph(map).components().iter().map(Vec::len).collect()
}

#[track_caller]
pub fn assert_connections(map: &Map, expected: &Value) {
    let components = component_sizes(map);
    assert_eq!(graph(map).connected_pairs(), expected["undirected_edges"]);
    assert_eq!(components.len(), expected["components"]);
    assert_eq!(components[0], expected["largest_component"]);
}

#[track_caller]
pub fn texts(table: &Table, name: &str) -> Vec<String> {
    (0..table.rows()).map(|row| table.text(table.column(name).unwrap(), row).into_owned()).collect()
}

#[track_caller]
pub fn reals(table: &Table, name: &str) -> Vec<f64> {
    (0..table.rows()).map(|row| table.real(table.column(name).unwrap(), row).unwrap()).collect()
}

pub fn ids(map: &Map) -> Vec<&str> {
    map.ids.iter().map(String::as_str).collect()
}

#[track_caller]
pub fn assert_fails<T: std::fmt::Debug>(result: Result<T, MapError>, start: &str, cause: &str) {
    let error = result.unwrap_err();
    let text = format!("{error} ({})", error.hint.as_deref().unwrap_or_default());
    assert!(text.starts_with(start) && text.contains(cause), "{text}");
}
