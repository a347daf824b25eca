//! Links across open land, between groups of sites that nothing else joins.

use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::gabriel::{self, Marker};
use super::{Contact, Pair, Site, Water, pair};

/// The shortest link over land between each two neighbouring groups, and as few over water as connect the rest.
pub(super) fn links(sites: &[Site], water: &Water, linked: impl Iterator<Item = Pair>) -> Vec<(Pair, Contact)> {
    let mut joined = UnionFind::new(sites.len());
    for [a, b] in linked {
        joined.union(a, b);
    }
    let groups = joined.clone().into_labeling();

    // A triangulation keeps one marker of each spot, which would leave the others out.
    let mut links = Vec::new();
    let (mut first_in_spot, mut markers) = (FxHashMap::default(), Vec::new());
    for (site, Site { centre, .. }) in (0..).zip(sites) {
        let millimetres = [centre.x, centre.y].map(|metres| (metres * 1000.0).round() as i64);
        let first = *first_in_spot.entry(millimetres).or_insert(site);
        if first == site {
            markers.push(Marker { at: *centre, site });
        } else if joined.union(first, site) {
            links.push(([first, site], Contact::Near));
        }
    }

    let mut edges = gabriel::edges(markers);
    edges.retain(|edge| groups[edge.ends[0].site as usize] != groups[edge.ends[1].site as usize]);
    edges.sort_by(|a, b| a.length.total_cmp(&b.length));
    let (wet, dry): (Vec<_>, Vec<_>) =
        edges.into_iter().partition(|edge| water.lies_between(edge.ends[0].at, edge.ends[1].at));
    let mut linked_groups = FxHashSet::default();
    for edge in dry {
        let [a, b] = edge.ends.map(|end| end.site);
        let joins = joined.union(a, b);
        if (joins || edge.is_gabriel) && linked_groups.insert(pair(groups[a as usize], groups[b as usize])) {
            links.push((pair(a, b), Contact::Near));
        }
    }
    let crossings = wet.into_iter().map(|edge| pair(edge.ends[0].site, edge.ends[1].site));
    links.extend(crossings.filter(|[a, b]| joined.union(*a, *b)).map(|pair| (pair, Contact::Water)));
    links
}
