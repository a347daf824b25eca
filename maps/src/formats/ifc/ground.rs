//! Tells exits from balcony doors, by the height of the ground.

use super::passages::{Kind, Passage};
use super::spaces::{Space, Spaces};

/// In metres. A few steps may lead down from an exit, but not half a storey.
const HIGHEST_EXIT: f64 = 1.5;

/// Drops the ways out that are above the ground, and opens external spaces on it. Gives a space of the ground floor.
pub fn keep_exits<'a>(spaces: &'a Spaces, passages: &mut Vec<Passage>) -> &'a Space {
    let level = ground_level(spaces, passages);
    let mut ground_floor: Vec<_> = spaces.all.iter().filter(|space| space.level == level).collect();
    ground_floor.sort_by(|a, b| a.centre.z.total_cmp(&b.centre.z));
    let typical = ground_floor[ground_floor.len() / 2];
    let external = spaces.all.iter().enumerate().filter(|(_, space)| space.is_external && !space.is_group);
    for (from, space) in external.filter(|(_, space)| space.level == level) {
        let (name, line, width) = (String::new(), space.line, space.area().sqrt());
        passages.push(Passage { from, to: None, kind: Kind::Open, route: vec![space.centre], width, name, line });
    }
    let is_low = |passage: &Passage| {
        passage.route.first().map_or(spaces.floor(passage.from), |sill| sill.z) <= typical.centre.z + HIGHEST_EXIT
    };
    passages.retain(|passage| passage.to.is_some() || is_low(passage));
    typical
}

fn ground_level(spaces: &Spaces, passages: &[Passage]) -> usize {
    let entrance = spaces.all.iter().filter(|space| space.storey.is_entrance).map(|space| space.level).max();
    let from_zero = |space: &&Space| space.storey.elevation.abs();
    let near_zero = spaces.all.iter().filter(|space| from_zero(space) <= HIGHEST_EXIT);
    let at_zero = near_zero.min_by(|a, b| from_zero(a).total_cmp(&from_zero(b))).map(|space| space.level);
    let ways_out = passages.iter().filter(|passage| passage.to.is_none());
    entrance.or(at_zero).or(ways_out.map(|passage| spaces.all[passage.from].level).min()).unwrap_or(0)
}
