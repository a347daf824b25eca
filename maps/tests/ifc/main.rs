//! Reading IFC buildings.

#[path = "../common/mod.rs"]
mod common;
mod faults;
mod floors;
mod model;
mod passages;
mod samples;
mod spaces;

use cpss_maps::Map;

fn link_text(a: &str, b: &str, kind: &str) -> String {
    format!("{} {kind} {}", a.min(b), a.max(b))
}

/// Sorted, as in `A door B`.
fn links(map: &Map) -> Vec<String> {
    let (ids, kinds) = (common::ids(map), common::texts(&map.link_table, "kind"));
    let texts = map.links.iter().zip(kinds);
    let mut texts =
        Vec::from_iter(texts.map(|(link, kind)| link_text(ids[link.from as usize], ids[link.to as usize], &kind)));
    texts.sort();
    texts
}
