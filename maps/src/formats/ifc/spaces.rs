//! The spaces of a building, with their storeys.

use std::collections::{HashMap, HashSet};

use geo::{Centroid, Contains, InteriorPoint};
use glam::DVec3;

use super::Result;
use super::geometry::Shapes;
use super::prisms::{Prism, PrismIndex, vector};
use super::relations::Relations;
use super::step::{Entity, StepFile};

/// In metres. Storeys closer than this, as in two wings, are one level.
const LEVEL_SPREAD: f64 = 0.5;

pub struct Space {
    pub entity: u64,
    pub line: usize,
    pub guid: String,
    pub name: String,
    pub long_name: String,
    pub storey: Storey,
    pub level: usize,
    /// On the floor, and within the outline.
    pub centre: DVec3,
    pub prism: Option<Prism>,
    /// A terrace, say.
    pub is_external: bool,
    /// A flat or a gross floor area, which overlaps the rooms in it.
    pub is_group: bool,
}

#[derive(Clone, Default)]
pub struct Storey {
    pub name: String,
    /// Above the building's own zero.
    pub elevation: f64,
    pub is_entrance: bool,
}

pub struct Spaces {
    pub all: Vec<Space>,
    pub index: PrismIndex,
    by_entity: HashMap<u64, usize>,
}

impl Spaces {
    pub fn read(file: &StepFile, relations: &Relations, shapes: &mut Shapes) -> Result<Spaces> {
        let mut storeys = HashMap::new();
        for storey in file.all(&["IFCBUILDINGSTOREY"]) {
            let storey = storey?;
            storeys.insert(storey.id, read_storey(&storey, relations, shapes)?);
        }
        let spaces = file.all(&["IFCSPACE"]).map(|space| read_space(&space?, &storeys, relations, shapes));
        let mut all = spaces.collect::<Result<Vec<_>>>()?;
        let wholes: HashSet<_> = all.iter().flat_map(|space| relations.ancestors(space.entity)).collect();
        all.iter_mut().for_each(|space| space.is_group |= wholes.contains(&space.entity));
        number_levels(&mut all);
        let by_entity = all.iter().enumerate().map(|(number, space)| (space.entity, number)).collect();
        Ok(Spaces { index: PrismIndex::new(walkable(&all)), all, by_entity })
    }

    pub fn of_entity(&self, entity: u64) -> Option<usize> {
        self.by_entity.get(&entity).copied()
    }

    pub fn floor(&self, space: usize) -> f64 {
        self.all[space].centre.z
    }

    /// Where spaces overlap, the one with the highest floor, and then the smallest.
    pub fn at(&self, point: DVec3) -> Option<usize> {
        let rank = |space: &usize| ((self.floor(*space) / LEVEL_SPREAD).round(), -self.all[*space].area());
        self.index.at(point).max_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(a.cmp(b)))
    }

    pub fn walkable(&self) -> impl Iterator<Item = (usize, &Prism)> {
        walkable(&self.all)
    }
}

impl Space {
    pub fn area(&self) -> f64 {
        self.prism.as_ref().map_or(0.0, |prism| prism.area)
    }
}

fn walkable(spaces: &[Space]) -> impl Iterator<Item = (usize, &Prism)> {
    let single = spaces.iter().enumerate().filter(|(_, space)| !space.is_group);
    single.filter_map(|(number, space)| Some((number, space.prism.as_ref()?)))
}

fn read_storey(storey: &Entity, relations: &Relations, shapes: &mut Shapes) -> Result<Storey> {
    let placed = shapes.frame(storey)?.map_or(0.0, |frame| frame.translation.z);
    let elevation = storey.at(9).optional_number()?.map_or(placed, |elevation| elevation * shapes.metres);
    Ok(Storey { name: storey.at(2).text()?, elevation, is_entrance: relations.entrance_levels.contains(&storey.id) })
}

fn read_space(
    space: &Entity,
    storeys: &HashMap<u64, Storey>,
    relations: &Relations,
    shapes: &mut Shapes,
) -> Result<Space> {
    let prism = Prism::around(&shapes.faces(space)?);
    let origin = shapes.frame(space)?.map_or(DVec3::ZERO, |frame| frame.translation);
    let centre = prism.as_ref().and_then(centre_of).unwrap_or(origin);
    let storey = relations.ancestors(space.id).find_map(|whole| storeys.get(&whole).cloned());
    Ok(Space {
        entity: space.id,
        line: space.line,
        guid: space.at(0).text()?,
        name: space.at(2).text()?,
        long_name: space.at(7).text()?,
        storey: storey.unwrap_or(Storey { elevation: centre.z, ..Storey::default() }),
        level: 0,
        centre,
        prism,
        is_external: space.at(9).is("EXTERNAL") || relations.external.contains(&space.id),
        is_group: space.at(9).is("GFA"),
    })
}

fn centre_of(prism: &Prism) -> Option<DVec3> {
    let centroid = prism.outline.centroid().filter(|centroid| prism.outline.contains(centroid));
    Some(vector(centroid.or_else(|| prism.outline.interior_point())?.0).extend(prism.bottom))
}

fn number_levels(spaces: &mut [Space]) {
    let mut lowest_of_level: Vec<_> = spaces.iter().map(|space| space.storey.elevation).collect();
    lowest_of_level.sort_by(f64::total_cmp);
    lowest_of_level.dedup_by(|next, lowest| *next - *lowest < LEVEL_SPREAD);
    for space in spaces {
        space.level = lowest_of_level.partition_point(|lowest| *lowest <= space.storey.elevation) - 1;
    }
}
