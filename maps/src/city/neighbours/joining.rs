//! Links across open land, between groups of sites that nothing else joins.

use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::gabriel::{self, Marker};
use super::{Pair, Site, pair};

/// The shortest link between each two neighbouring groups. With them, the network is connected.
pub(super) fn pairs(sites: &[Site], links: impl Iterator<Item = Pair>) -> Vec<Pair> {
    let mut joined = UnionFind::new(sites.len());
    for [a, b] in links {
        joined.union(a, b);
    }
    let groups = joined.clone().into_labeling();

    // A triangulation keeps one marker of each spot, which would leave the others out.
    let mut pairs = Vec::new();
    let (mut first_in_spot, mut markers) = (FxHashMap::default(), Vec::new());
    for (site, Site { centre, .. }) in (0..).zip(sites) {
        let millimetres = [centre.x, centre.y].map(|metres| (metres * 1000.0).round() as i64);
        let first = *first_in_spot.entry(millimetres).or_insert(site);
        if first == site {
            markers.push(Marker { at: *centre, site });
        } else if joined.union(first, site) {
            pairs.push([first, site]);
        }
    }

    let mut edges = gabriel::edges(markers);
    edges.retain(|edge| groups[edge.ends[0].site as usize] != groups[edge.ends[1].site as usize]);
    edges.sort_by(|a, b| a.length.total_cmp(&b.length));
    let mut linked_groups = FxHashSet::default();
    for edge in edges {
        let [a, b] = edge.ends.map(|end| end.site);
        let joins = joined.union(a, b);
        if (joins || edge.is_gabriel) && linked_groups.insert(pair(groups[a as usize], groups[b as usize])) {
            pairs.push(pair(a, b));
        }
    }
    pairs
}
