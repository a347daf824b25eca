//! Stairs and ramps, which link the spaces at the floors that they reach.

use std::collections::{BTreeMap, HashSet};

use geo::{Closest, ClosestPoint};
use glam::DVec3;

use super::doorway::plan_rectangle;
use super::{HIGHEST_STEP, Kind, PROBE_HEIGHT, Passage, bounded_spaces};
use crate::formats::ifc::geometry::{Face, Shapes, points};
use crate::formats::ifc::prisms::{coord, vector};
use crate::formats::ifc::{Building, Result};

const WHOLES: &[&str] = &["IFCSTAIR", "IFCRAMP"];
const FLIGHTS: &[&str] = &["IFCSTAIRFLIGHT", "IFCRAMPFLIGHT"];
/// How far from the end of a stair a space may begin, as across a landing.
const REACH: f64 = 2.0;
/// The part of a stair within this height of a floor is where it meets that floor.
const BAND: f64 = 0.3;

/// Where a stair meets the floor of a space.
struct Stop {
    space: usize,
    point: DVec3,
    distance: f64,
}

pub fn find(building: &Building, shapes: &mut Shapes) -> Result<Vec<Passage>> {
    let Building { file, relations, .. } = building;
    let (mut passages, mut parts) = (Vec::new(), HashSet::new());
    for stair in file.all(WHOLES).chain(file.all(FLIGHTS)) {
        let stair = stair?;
        if parts.contains(&stair.id) {
            continue;
        }
        let mut faces = shapes.faces(&stair)?;
        for part in relations.parts.get(&stair.id).into_iter().flatten() {
            let part = file.entity(*part)?;
            if (FLIGHTS.contains(&part.kind) || part.kind.starts_with("IFCSLAB")) && parts.insert(part.id) {
                faces.extend(shapes.faces(&part)?);
            }
        }
        let (stops, width) = (stops(building, &faces), width(&faces));
        for [lower, upper] in stops.array_windows() {
            let passage = Passage::through(&stair, Kind::Stair, lower.space, Some(upper.space), width)?;
            passages.push(Passage { route: vec![lower.point, upper.point], ..passage });
        }
        if let [from, to] = bounded_spaces(building, stair.id)[..]
            && (faces.is_empty() || [from, to].iter().any(|space| building.spaces.all[*space].prism.is_none()))
        {
            passages.push(Passage::through(&stair, Kind::Stair, from, Some(to), width)?);
        }
    }
    Ok(passages)
}

/// The nearest space on each floor, from the lowest up.
fn stops(building: &Building, faces: &[Face]) -> Vec<Stop> {
    let mut corners: Vec<_> = points(faces).copied().collect();
    corners.sort_by(|a, b| a.z.total_cmp(&b.z));
    let Some((low, high)) = bounds(&corners) else { return Vec::new() };
    let band = BAND.min((high.z - low.z) / 3.0);
    let margin = DVec3::new(REACH, REACH, HIGHEST_STEP);
    let near = building.spaces.index.near(low - margin, high + margin);
    let mut stops: Vec<_> = near
        .filter_map(|space| {
            let floor = building.spaces.floor(space);
            let height = Some(floor.clamp(low.z, high.z)).filter(|height| (height - floor).abs() <= HIGHEST_STEP)?;
            let [first, last] = [height - band, height + band].map(|z| corners.partition_point(|corner| corner.z < z));
            let (a, b) = bounds(&corners[first..last])?;
            stop_in(building, space, a.midpoint(b).with_z(floor))
        })
        .collect();
    stops.sort_by(|a, b| a.point.z.total_cmp(&b.point.z).then(a.space.cmp(&b.space)));
    let area = |stop: &Stop| building.spaces.all[stop.space].area();
    stops.dedup_by(|next, best| {
        let is_same_floor = next.point.z - best.point.z <= band;
        if is_same_floor && (next.distance, area(next)) < (best.distance, area(best)) {
            std::mem::swap(next, best);
        }
        is_same_floor
    });
    stops
}

fn stop_in(building: &Building, space: usize, point: DVec3) -> Option<Stop> {
    let nearest = match building.spaces.all[space].prism.as_ref()?.outline.closest_point(&coord(point).into()) {
        Closest::Intersection(_) => return Some(Stop { space, point, distance: 0.0 }),
        Closest::SinglePoint(nearest) => vector(nearest.0).extend(point.z),
        Closest::Indeterminate => return None,
    };
    let (distance, raised) = (point.distance(nearest), DVec3::Z * PROBE_HEIGHT);
    let is_reached = distance <= REACH && !building.walls.index.blocks(point + raised, nearest + raised);
    is_reached.then_some(Stop { space, point, distance })
}

fn bounds(points: &[DVec3]) -> Option<(DVec3, DVec3)> {
    points.iter().map(|point| (*point, *point)).reduce(|(low, high), (point, _)| (low.min(point), high.max(point)))
}

/// Each tread has level edges as long as the stair is wide, so that length adds up to the most.
fn width(faces: &[Face]) -> f64 {
    let edges = faces.iter().flatten().flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1)));
    let mut totals = BTreeMap::<u64, f64>::new();
    for length in edges.filter(|(a, b)| (a.z - b.z).abs() < 1e-3).map(|(a, b)| a.distance(*b)) {
        *totals.entry((length * 100.0).round() as u64).or_default() += length;
    }
    let narrow_side = plan_rectangle(points(faces)).map_or(0.0, |(_, [_, side])| side.length());
    let lengths = totals.into_iter().map(|(centimetres, total)| (centimetres as f64 / 100.0, total));
    let fitting = lengths.filter(|(length, _)| (super::NARROWEST_PASSAGE..narrow_side + 0.01).contains(length));
    fitting.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(narrow_side, |(length, _)| length)
}
