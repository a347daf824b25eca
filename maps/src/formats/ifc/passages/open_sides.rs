//! Spaces that meet with nothing between them.

use std::collections::BTreeMap;

use geo::{Line, LinesIter};
use glam::{DVec2, DVec3};

use super::{HIGHEST_STEP, Kind, NARROWEST_PASSAGE, PROBE_HEIGHT, Passage, bounded_spaces};
use crate::formats::ifc::prisms::vector;
use crate::formats::ifc::{Building, Result};

/// Outlines further apart than this have a partition between them.
const WIDEST_GAP: f64 = 0.03;
/// A glass wall may stand a little off the line that divides two spaces.
const WALL_OFFSET: f64 = 0.1;
const SAMPLE_SPACING: f64 = 0.1;
const MOST_SAMPLES: f64 = 256.0;

/// The open part of the border between two spaces.
#[derive(Default)]
struct Border {
    width: f64,
    widest_stretch: f64,
    middle: DVec3,
}

pub fn find(building: &Building) -> Result<Vec<Passage>> {
    let mut borders = borders(building);
    let mut passages = Vec::new();
    for element in building.file.all(&["IFCVIRTUALELEMENT"]) {
        let element = element?;
        if let [from, to] = bounded_spaces(building, element.id)[..]
            && are_level(building, from, to)
        {
            let border = borders.remove(&(from.min(to), from.max(to)));
            let width = border.as_ref().map_or(0.0, |border| border.width);
            let route = Vec::from_iter(border.map(|border| border.middle));
            passages.push(Passage { route, ..Passage::through(&element, Kind::Open, from, Some(to), width)? });
        }
    }
    for ((from, to), Border { width, middle, .. }) in borders {
        if width >= NARROWEST_PASSAGE && may_be_open(building, from) && may_be_open(building, to) {
            let (name, line) = (String::new(), building.spaces.all[from].line);
            passages.push(Passage { from, to: Some(to), kind: Kind::Open, route: vec![middle], width, name, line });
        }
    }
    Ok(passages)
}

fn are_level(building: &Building, a: usize, b: usize) -> bool {
    (building.spaces.floor(a) - building.spaces.floor(b)).abs() <= HIGHEST_STEP
}

/// In a model without the shapes of walls, only the boundaries tell of them.
fn may_be_open(building: &Building, space: usize) -> bool {
    let has_virtual_boundary = building.relations.has_virtual_boundary.get(&building.spaces.all[space].entity);
    !building.walls.index.is_empty() || has_virtual_boundary != Some(&false)
}

fn borders(building: &Building) -> BTreeMap<(usize, usize), Border> {
    let mut borders = BTreeMap::<_, Border>::new();
    for (space, prism) in building.spaces.walkable() {
        for side in prism.outline.lines_iter() {
            let [start, end] = [side.start, side.end].map(|end| vector(end).extend(prism.bottom + PROBE_HEIGHT));
            let near = building.spaces.index.sides_beside(start, end, WIDEST_GAP).into_iter();
            for other in near.filter(|other| other.owner > space && are_level(building, space, other.owner)) {
                let Some(ends) = overlap(side, other.line) else { continue };
                let floor = prism.bottom.max(building.spaces.floor(other.owner));
                for (width, middle) in free_stretches(building, ends.map(|end| end.extend(floor))) {
                    let border = borders.entry((space, other.owner)).or_default();
                    border.width += width;
                    if width > border.widest_stretch {
                        (border.widest_stretch, border.middle) = (width, middle);
                    }
                }
            }
        }
    }
    borders
}

/// The part of `side` along which `other` runs the opposite way, as the side of a neighbour does.
fn overlap(side: Line, other: Line) -> Option<[DVec2; 2]> {
    let (origin, (along, length)) = (vector(side.start), vector(side.delta()).normalize_and_length());
    let [near, far] = [other.end, other.start].map(|end| {
        let offset = vector(end) - origin;
        DVec2::new(along.dot(offset), along.perp_dot(offset))
    });
    let shared = [near.x.max(0.0), far.x.min(length)];
    let gap_at = |distance: f64| near.lerp(far, (distance - near.x) / (far.x - near.x)).y.abs();
    let touches = shared[1] - shared[0] > 1e-3 && shared.iter().all(|distance| gap_at(*distance) <= WIDEST_GAP);
    touches.then(|| shared.map(|distance| origin + along * distance))
}

/// The width and the middle of each stretch of a line on the floor that no wall stands on.
fn free_stretches(building: &Building, [start, end]: [DVec3; 2]) -> Vec<(f64, DVec3)> {
    let samples = (start.distance(end) / SAMPLE_SPACING).round().clamp(1.0, MOST_SAMPLES);
    let step = (end - start) / samples;
    let across = step.cross(DVec3::Z).normalize_or_zero() * WALL_OFFSET;
    let is_free = |sample: usize| {
        let point = start + step * (sample as f64 + 0.5) + DVec3::Z * PROBE_HEIGHT;
        !building.walls.index.blocks(point - across, point + across)
    };
    let free: Vec<_> = (0..samples as usize).filter(|sample| is_free(*sample)).collect();
    let measure = |run: &[usize]| {
        let count = run.len() as f64;
        (step.length() * count, start + step * (run[0] as f64 + count / 2.0))
    };
    free.chunk_by(|a, b| a + 1 == *b).map(measure).collect()
}
