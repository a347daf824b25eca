//! Stairs and ramps, which link the spaces at the floors that they reach.

use std::collections::{BTreeMap, HashSet};

use geo::{Closest, ClosestPoint};
use glam::DVec3;
use rstar::RTree;
use rstar::primitives::GeomWithData;

use super::doorway::plan_rectangle;
use super::{HIGHEST_STEP, Kind, PROBE_HEIGHT, Passage, bounded_spaces};
use crate::formats::ifc::geometry::{Face, Shapes, points};
use crate::formats::ifc::prisms::{coord, vector};
use crate::formats::ifc::step::Entity;
use crate::formats::ifc::{Building, Result};

const WHOLES: &[&str] = &["IFCSTAIR", "IFCRAMP"];
const FLIGHTS: &[&str] = &["IFCSTAIRFLIGHT", "IFCRAMPFLIGHT"];
/// How far from the end of a stair a space may begin, as across a landing.
const REACH: f64 = 2.0;
/// The part of a stair within this height of a floor is where it meets that floor.
const BAND: f64 = 0.3;
/// The furthest that the ends of two flights are apart on one landing.
const LONGEST_LANDING: f64 = 4.0;

/// A stair or ramp with its parts, or a flight that is part of none.
struct Stair<'a> {
    entity: Entity<'a>,
    /// From the lowest up.
    corners: Vec<DVec3>,
    width: f64,
}

/// Where a stair meets the floor of a space.
struct Stop {
    space: usize,
    point: DVec3,
    distance: f64,
}

/// The way up from the last space.
#[derive(Clone)]
struct Climb {
    from: usize,
    route: Vec<DVec3>,
}

pub fn find(building: &Building, shapes: &mut Shapes) -> Result<Vec<Passage>> {
    let mut stairs = read(building, shapes)?;
    let mut passages = Vec::new();
    for stair in &stairs {
        if let [from, to] = bounded_spaces(building, stair.entity.id)[..]
            && (stair.corners.is_empty() || [from, to].iter().any(|space| building.spaces.all[*space].prism.is_none()))
        {
            passages.push(Passage::through(&stair.entity, Kind::Stair, from, Some(to), stair.width)?);
        }
    }
    stairs.retain(|stair| !stair.corners.is_empty());
    stairs.sort_by(|a, b| a.bottom().total_cmp(&b.bottom()));
    // Where each flight is a stair of its own, a climb waits on a half landing for the next.
    let mut landings = RTree::<GeomWithData<[f64; 3], Climb>>::new();
    for stair in &stairs {
        let landing = stair.meets(stair.bottom()).and_then(|foot| {
            landings.nearest_neighbor(foot.into()).filter(|landing| continues(building, (*landing.geom()).into(), foot))
        });
        let mut climb = landing
            .map(|landing| Climb { route: vec![landing.data.route[0], (*landing.geom()).into()], ..landing.data });
        for Stop { space, point, .. } in stops(building, stair) {
            if let Some(Climb { from, mut route }) = climb.replace(Climb { from: space, route: vec![point] }) {
                route.push(point);
                passages.push(Passage {
                    route,
                    ..Passage::through(&stair.entity, Kind::Stair, from, Some(space), stair.width)?
                });
            }
        }
        if let (Some(climb), Some(head)) = (climb, stair.meets(stair.top()))
            && head.z - climb.route[0].z > HIGHEST_STEP
        {
            landings.insert(GeomWithData::new(head.into(), climb));
        }
    }
    Ok(passages)
}

fn read<'a>(building: &Building<'a>, shapes: &mut Shapes) -> Result<Vec<Stair<'a>>> {
    let Building { file, relations, .. } = building;
    let (mut stairs, mut parts) = (Vec::new(), HashSet::new());
    for entity in file.all(WHOLES).chain(file.all(FLIGHTS)) {
        let entity = entity?;
        if parts.contains(&entity.id) {
            continue;
        }
        let mut faces = shapes.faces(&entity)?;
        for part in relations.parts.get(&entity.id).into_iter().flatten() {
            let part = file.entity(*part)?;
            if (FLIGHTS.contains(&part.kind) || part.kind.starts_with("IFCSLAB")) && parts.insert(part.id) {
                faces.extend(shapes.faces(&part)?);
            }
        }
        let mut corners: Vec<_> = points(&faces).copied().collect();
        corners.sort_by(|a, b| a.z.total_cmp(&b.z));
        stairs.push(Stair { entity, corners, width: width(&faces) });
    }
    Ok(stairs)
}

impl Stair<'_> {
    fn bottom(&self) -> f64 {
        self.corners[0].z
    }

    fn top(&self) -> f64 {
        self.corners[self.corners.len() - 1].z
    }

    fn band(&self) -> f64 {
        BAND.min((self.top() - self.bottom()) / 3.0)
    }

    /// The point at which it meets a floor at this height.
    fn meets(&self, floor: f64) -> Option<DVec3> {
        let height =
            Some(floor.clamp(self.bottom(), self.top())).filter(|height| (height - floor).abs() <= HIGHEST_STEP)?;
        let first = self.corners.partition_point(|corner| corner.z < height - self.band());
        let end = self.corners.partition_point(|corner| corner.z <= height + self.band());
        bounds(&self.corners[first..end]).map(|(low, high)| low.midpoint(high).with_z(floor))
    }
}

fn continues(building: &Building, head: DVec3, foot: DVec3) -> bool {
    (head.z - foot.z).abs() <= HIGHEST_STEP && head.distance(foot) <= LONGEST_LANDING && is_clear(building, head, foot)
}

fn is_clear(building: &Building, a: DVec3, b: DVec3) -> bool {
    !building.walls.index.blocks(a + DVec3::Z * PROBE_HEIGHT, b + DVec3::Z * PROBE_HEIGHT)
}

/// The nearest space on each floor, from the lowest up.
fn stops(building: &Building, stair: &Stair) -> Vec<Stop> {
    let Some((low, high)) = bounds(&stair.corners) else { return Vec::new() };
    let margin = DVec3::new(REACH, REACH, HIGHEST_STEP);
    let near = building.spaces.index.near(low - margin, high + margin);
    let stop = |space| stop_in(building, space, stair.meets(building.spaces.floor(space))?);
    let mut stops: Vec<_> = near.filter_map(stop).collect();
    stops.sort_by(|a, b| a.point.z.total_cmp(&b.point.z).then(a.space.cmp(&b.space)));
    let area = |stop: &Stop| building.spaces.all[stop.space].area();
    stops.dedup_by(|next, best| {
        let is_same_floor = next.point.z - best.point.z <= stair.band();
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
    let distance = point.distance(nearest);
    (distance <= REACH && is_clear(building, point, nearest)).then_some(Stop { space, point, distance })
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
