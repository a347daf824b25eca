//! Doors, and openings that nothing fills.

use std::collections::HashSet;

use glam::DVec3;

use super::doorway::{Beyond, Doorway, is_in_the_open};
use super::{HIGHEST_STEP, Kind, NARROWEST_PASSAGE, Passage, bounded_spaces};
use crate::formats::ifc::geometry::Shapes;
use crate::formats::ifc::prisms::{Prism, PrismIndex};
use crate::formats::ifc::step::Entity;
use crate::formats::ifc::{Building, Result};

/// Anything lower is a hatch or a trapdoor.
const LOWEST_PASSAGE: f64 = 1.4;
/// How far beyond an opening its wall must have ended, or else it is a niche.
const CLEARANCE: f64 = 0.02;

/// A space, and another or the outside.
type Ends = (usize, Option<usize>);

pub fn doors(building: &Building, shapes: &mut Shapes) -> Result<Vec<Passage>> {
    let mut passages = Vec::new();
    for door in building.file.all(&["IFCDOOR", "IFCDOORSTANDARDCASE"]) {
        let door = door?;
        let stated_width = door.at(9).optional_number()?.map(|width| width * shapes.metres);
        let stated_width = stated_width.filter(|width| (0.01..1e3).contains(width));
        let doorway = doorway_of(building, shapes, &door, stated_width)?;
        if doorway.as_ref().is_some_and(is_too_low) {
            continue;
        }
        let bounded = bounded_spaces(building, door.id);
        let has_outlines = bounded.iter().all(|space| building.spaces.all[*space].prism.is_some());
        let ends = match doorway.as_ref().filter(|_| has_outlines) {
            Some(doorway) => ends_by_shape(building, door.id, doorway),
            None => ends_by_boundaries(building, door.id, &bounded),
        };
        if let Some((from, to)) = ends {
            let width = stated_width.or(doorway.as_ref().map(|doorway| doorway.width)).unwrap_or(0.0);
            let route = Vec::from_iter(doorway.map(|doorway| doorway.sill));
            passages.push(Passage { route, ..Passage::through(&door, Kind::Door, from, to, width)? });
        }
    }
    Ok(passages)
}

pub fn empty_openings(building: &Building, shapes: &mut Shapes) -> Result<Vec<Passage>> {
    let Building { relations, walls, spaces, file } = building;
    let filled: HashSet<_> = relations.openings.values().collect();
    let (mut openings, mut prisms, mut hosts) = (Vec::new(), Vec::new(), Vec::new());
    for opening in file.all(&["IFCOPENINGELEMENT", "IFCOPENINGSTANDARDCASE"]) {
        let opening = opening?;
        let Some(host) = relations.hosts.get(&opening.id).filter(|_| !filled.contains(&opening.id)) else { continue };
        if !file.entity(*host)?.kind.contains("WALL") {
            continue;
        }
        let faces = shapes.faces(&opening)?;
        prisms.extend(Prism::around(&faces));
        hosts.resize(prisms.len(), *host);
        let doorway = Doorway::around(&faces, None, &walls.index);
        openings
            .extend(doorway.filter(|gap| gap.width >= NARROWEST_PASSAGE && !is_too_low(gap)).map(|gap| (opening, gap)));
    }
    let cuts = PrismIndex::new(prisms.iter().enumerate());
    let is_solid =
        |point| walls.index.at(point).any(|wall| cuts.at(point).all(|cut| hosts[cut] != walls.entities[wall]));
    let mut passages = Vec::new();
    for (opening, doorway) in openings {
        let Some((from, to)) = ends_by_shape(building, opening.id, &doorway) else { continue };
        let floor = spaces.floor(from).max(spaces.floor(to.unwrap_or(from)));
        if doorway.sill.z - floor <= HIGHEST_STEP && !points_through(building, &doorway).any(is_solid) {
            let passage = Passage::through(&opening, Kind::Open, from, to, doorway.width)?;
            passages.push(Passage { route: vec![doorway.sill.with_z(floor)], ..passage });
        }
    }
    Ok(passages)
}

/// From just before an opening to just behind it, closely enough to meet a pane of glass.
fn points_through(building: &Building, doorway: &Doorway) -> impl Iterator<Item = DVec3> {
    const SAMPLES: u32 = 64;
    let centre = doorway.sill.with_z(doorway.middle(&building.walls.index).z);
    let span = doorway.across * (doorway.depth + 2.0 * CLEARANCE);
    (0..=SAMPLES).map(move |sample| centre + span * (f64::from(sample) / f64::from(SAMPLES) - 0.5))
}

/// The opening is preferred: it is a plain box, whereas a door has handles and may be drawn open.
fn doorway_of(building: &Building, shapes: &mut Shapes, door: &Entity, width: Option<f64>) -> Result<Option<Doorway>> {
    let opening =
        building.relations.openings.get(&door.id).map(|opening| building.file.entity(*opening)).transpose()?;
    // One wide opening may hold a whole screen, of which the door is a part.
    let fits = |doorway: &Doorway| width.is_none_or(|width| doorway.width < width + NARROWEST_PASSAGE);
    let mut around = |product| shapes.faces(product).map(|faces| Doorway::around(&faces, width, &building.walls.index));
    let of_opening = opening.as_ref().map(&mut around).transpose()?.flatten();
    if of_opening.as_ref().is_some_and(fits) {
        return Ok(of_opening);
    }
    let of_shape = around(door)?.or(of_opening);
    let frame = shapes.frame(door)?.filter(|_| door.at(5).given().is_some());
    Ok(of_shape.or_else(|| Doorway::placed(frame?, width?)))
}

fn is_too_low(doorway: &Doorway) -> bool {
    doorway.height.is_some_and(|height| height < LOWEST_PASSAGE)
}

fn ends_by_shape(building: &Building, element: u64, doorway: &Doorway) -> Option<Ends> {
    match doorway.sides(building) {
        [Beyond::Space(from), Beyond::Space(to)] => Some((from, Some(to))),
        [Beyond::Space(from), Beyond::Nothing(point)] | [Beyond::Nothing(point), Beyond::Space(from)] => {
            let boundaries = building.relations.boundaries.get(&element);
            // Some producers mark a front door as internal, so the mark counts only where no walls can tell.
            let is_internal = building.walls.index.is_empty()
                && boundaries.is_some_and(|found| found.is_internal && !found.is_external);
            let is_external = building.relations.external.contains(&element);
            (is_external || !is_internal && is_in_the_open(building, point)).then_some((from, None))
        }
        _ => None,
    }
}

fn ends_by_boundaries(building: &Building, door: u64, bounded: &[usize]) -> Option<Ends> {
    let relations = &building.relations;
    match *bounded {
        [from, to] => Some((from, Some(to))),
        [from] if relations.external.contains(&door) || relations.boundaries[&door].is_external => Some((from, None)),
        _ => None,
    }
}
