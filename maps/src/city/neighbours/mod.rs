//! Which footprints are linked: those that touch, those that face each other, and enough others to join all.

mod facing;
mod gabriel;
mod joining;
mod touching;

use geo::{Centroid, Closest, ClosestPoint, Coord, MultiPolygon};

pub(super) use touching::meets;

use super::{Kind, Water};

/// Roads with more metres than this between their heights pass over one another.
const HEADROOM: f64 = 3.0;

pub(super) struct Site {
    pub footprint: MultiPolygon,
    /// The centroid, or the nearest point to it that is on the footprint.
    pub centre: Coord,
    kind: Kind,
    /// The lowest and the highest height.
    levels: [f64; 2],
}

impl Site {
    pub fn new(kind: Kind, footprint: MultiPolygon, levels: [f64; 2]) -> Site {
        let centroid = footprint.centroid().unwrap_or_default();
        let centre = match footprint.closest_point(&centroid) {
            Closest::SinglePoint(nearest) => nearest.0,
            Closest::Intersection(_) | Closest::Indeterminate => centroid.0,
        };
        Site { footprint, centre, kind, levels }
    }

    fn is_road(&self) -> bool {
        self.kind != Kind::Building
    }

    fn is_level_with(&self, other: &Site) -> bool {
        let ([low, high], [other_low, other_high]) = (self.levels, other.levels);
        !(self.is_road() && other.is_road()) || (low - other_high).max(other_low - high) <= HEADROOM
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Contact {
    Touch,
    Near,
    /// The last resort, where no bridge joins two shores.
    Water,
}

impl Contact {
    pub fn name(self) -> &'static str {
        match self {
            Contact::Touch => "touch",
            Contact::Near => "near",
            Contact::Water => "water",
        }
    }
}

/// Two sites, the earlier first.
type Pair = [u32; 2];

fn pair(a: u32, b: u32) -> Pair {
    [a.min(b), a.max(b)]
}

/// The error is a site around which so many overlap that the links would not fit in memory.
pub(super) fn links(sites: &[Site], water: &Water) -> Result<Vec<(Pair, Contact)>, usize> {
    let mut links: Vec<_> = touching::pairs(sites)?.into_iter().map(|pair| (pair, Contact::Touch)).collect();
    links.extend(facing::pairs(sites, water).into_iter().map(|pair| (pair, Contact::Near)));
    links.retain(|([a, b], _)| sites[*a as usize].is_level_with(&sites[*b as usize]));
    drop_ways_round_intersections(sites, &mut links);
    links.extend(joining::links(sites, water, links.iter().map(|(pair, _)| *pair)));
    links.sort_unstable();
    links.dedup_by_key(|(pair, _)| *pair);
    Ok(links)
}

/// The arms of an intersection touch at its corners, but the way from one to the next leads through it.
fn drop_ways_round_intersections(sites: &[Site], links: &mut Vec<(Pair, Contact)>) {
    let mut intersections_of = vec![Vec::new(); sites.len()];
    for ([a, b], _) in links.iter().filter(|(_, contact)| *contact == Contact::Touch) {
        for (arm, crossing) in [(*a as usize, *b as usize), (*b as usize, *a as usize)] {
            if sites[arm].kind == Kind::Road && sites[crossing].kind == Kind::Intersection {
                intersections_of[arm].push(crossing);
            }
        }
    }
    links.retain(|([a, b], _)| {
        !intersections_of[*a as usize].iter().any(|crossing| intersections_of[*b as usize].contains(crossing))
    });
}
