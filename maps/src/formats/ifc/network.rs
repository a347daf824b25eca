//! Turns spaces and passages into places and links.

use std::collections::{HashMap, HashSet};

use glam::DVec3;

use super::Result;
use super::passages::Passage;
use super::spaces::Space;
use crate::builder::MapBuilder;
use crate::numbers::to_thousandths;
use crate::{Link, Map};

const OUTSIDE: &str = "Outside";
/// In metres, from the exit at which it is drawn.
const OUTSIDE_DISTANCE: f64 = 3.0;

pub fn build(file: &str, spaces: &[Space], ground: &Space, passages: Vec<Passage>) -> Result<Map> {
    let passages = one_for_each_pair(spaces, passages);
    let mut builder = MapBuilder::new(file);
    add_places(&mut builder, spaces, ground, &passages)?;
    // A building without links has these columns too.
    builder.link_table.find_or_add("kind");
    builder.link_table.find_or_add("name");
    for passage in &passages {
        let link = Link { from: passage.from as u32, to: passage.to.unwrap_or(spaces.len()) as u32, two_way: true };
        builder.add_link(link, passage.line);
        builder.link_table.set("kind", passage.kind.name());
        builder.link_table.set("name", &passage.name);
    }
    builder.link_table.set_numbers("length", rounded(passages.iter().map(|passage| length(spaces, passage))));
    builder.link_table.set_numbers("width", rounded(passages.iter().map(|passage| passage.width)));
    Ok(builder.finish())
}

fn add_places(builder: &mut MapBuilder, spaces: &[Space], ground: &Space, passages: &[Passage]) -> Result<()> {
    let entered: HashSet<_> = passages.iter().flat_map(|passage| [Some(passage.from), passage.to]).flatten().collect();
    for (number, (space, id)) in spaces.iter().zip(ids(spaces)).enumerate() {
        builder.add_place(id, space.line)?;
        let table = &mut builder.place_table;
        table.set("name", if space.long_name.is_empty() { &space.name } else { &space.long_name });
        table.set("guid", &space.guid);
        table.set("storey", &space.storey.name);
        table.set_flag("outside", false);
        table.set_flag("room", entered.contains(&number) && !space.is_external);
    }
    builder.add_place(OUTSIDE.to_owned(), 0)?;
    let table = &mut builder.place_table;
    table.set("name", OUTSIDE);
    table.set("storey", &ground.storey.name);
    table.set_flag("outside", true);
    table.set_flag("room", false);
    table.set_numbers("level", spaces.iter().chain([ground]).map(|space| space.level as f64).collect());
    let outside = outside_position(spaces, passages).with_z(ground.centre.z);
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        table.set_numbers(name, rounded(spaces.iter().map(|space| space.centre[axis]).chain([outside[axis]])));
    }
    table.set_numbers("area", rounded(spaces.iter().map(Space::area).chain([0.0])));
    Ok(())
}

fn ids(spaces: &[Space]) -> impl Iterator<Item = String> {
    let mut uses = HashMap::from([("", 1), (OUTSIDE, 1)]);
    for text in spaces.iter().flat_map(|space| [&space.name, &space.guid]) {
        *uses.entry(text).or_default() += 1;
    }
    spaces.iter().map(move |space| {
        let unique = [&space.name, &space.guid].into_iter().find(|text| uses[text.as_str()] == 1);
        unique.cloned().unwrap_or_else(|| format!("#{}", space.entity))
    })
}

/// The first kind wins, and then the shortest.
fn one_for_each_pair(spaces: &[Space], mut passages: Vec<Passage>) -> Vec<Passage> {
    let pair = |passage: &Passage| {
        let to = passage.to.unwrap_or(spaces.len());
        (passage.from.min(to), passage.from.max(to))
    };
    passages.retain(|passage| passage.to != Some(passage.from));
    passages.sort_by(|a, b| {
        (pair(a), a.kind).cmp(&(pair(b), b.kind)).then_with(|| length(spaces, a).total_cmp(&length(spaces, b)))
    });
    passages.dedup_by_key(|passage| pair(passage));
    passages
}

fn length(spaces: &[Space], passage: &Passage) -> f64 {
    let mut way = vec![spaces[passage.from].centre];
    way.extend(passage.route.iter().copied().chain(passage.to.map(|to| spaces[to].centre)));
    way.windows(2).map(|leg| leg[0].distance(leg[1])).sum()
}

/// In front of the widest exit, or else beside the building.
fn outside_position(spaces: &[Space], passages: &[Passage]) -> DVec3 {
    let widest = passages.iter().filter(|passage| passage.to.is_none()).max_by(|a, b| a.width.total_cmp(&b.width));
    match widest.and_then(|exit| Some((spaces[exit.from].centre, *exit.route.first()?))) {
        Some((centre, door)) => door + (door - centre).normalize_or(DVec3::NEG_Y) * OUTSIDE_DISTANCE,
        None => spaces.iter().fold(DVec3::MAX, |corner, space| corner.min(space.centre)) - OUTSIDE_DISTANCE,
    }
}

fn rounded(numbers: impl Iterator<Item = f64>) -> Vec<f64> {
    numbers.map(to_thousandths).collect()
}
