//! Finds the ways from one space to another. All distances are in metres.

mod doors;
mod doorway;
mod open_sides;
mod stairs;

use glam::DVec3;

use super::geometry::Shapes;
use super::step::Entity;
use super::{Building, Result};

/// The most that two floors differ where one walks from one to the other.
const HIGHEST_STEP: f64 = 0.4;
const NARROWEST_PASSAGE: f64 = 0.5;
/// The height above the floor at which spaces and walls are looked for.
const PROBE_HEIGHT: f64 = 0.7;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Door,
    Stair,
    Open,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Kind::Door => "door",
            Kind::Stair => "stair",
            Kind::Open => "open",
        }
    }
}

pub struct Passage {
    pub from: usize,
    /// `None` is the outside.
    pub to: Option<usize>,
    pub kind: Kind,
    /// The points between the centres of the two spaces.
    pub route: Vec<DVec3>,
    /// 0 if the file does not tell.
    pub width: f64,
    pub name: String,
    pub line: usize,
}

impl Passage {
    fn through(element: &Entity, kind: Kind, from: usize, to: Option<usize>, width: f64) -> Result<Passage> {
        Ok(Passage { from, to, kind, route: Vec::new(), width, name: element.at(2).text()?, line: element.line })
    }
}

pub fn find(building: &Building, shapes: &mut Shapes) -> Result<Vec<Passage>> {
    let mut passages = doors::doors(building, shapes)?;
    passages.extend(doors::empty_openings(building, shapes)?);
    passages.extend(stairs::find(building, shapes)?);
    passages.extend(open_sides::find(building)?);
    Ok(passages)
}

/// The spaces whose boundaries name this element.
fn bounded_spaces(building: &Building, element: u64) -> Vec<usize> {
    let boundaries = building.relations.boundaries.get(&element).into_iter();
    boundaries.flat_map(|found| &found.spaces).filter_map(|space| building.spaces.of_entity(*space)).collect()
}
