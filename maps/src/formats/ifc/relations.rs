//! What the relationship entities of a file say, by the number of the entity that they say it of.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::Result;
use super::step::{Entity, Field, StepFile};

const BOUNDARIES: &[&str] = &["IFCRELSPACEBOUNDARY", "IFCRELSPACEBOUNDARY1STLEVEL", "IFCRELSPACEBOUNDARY2NDLEVEL"];
/// A project, site, building, storey and space leave room for many levels between them.
const DEEPEST_PART: usize = 32;

/// The space boundaries of one element.
#[derive(Default)]
pub struct Boundaries {
    pub spaces: BTreeSet<u64>,
    pub is_external: bool,
    pub is_internal: bool,
}

#[derive(Default)]
pub struct Relations {
    /// What something is part of, or else contained in.
    parents: HashMap<u64, u64>,
    pub parts: HashMap<u64, Vec<u64>>,
    /// The element that an opening is cut into.
    pub hosts: HashMap<u64, u64>,
    /// The opening that a door or window fills.
    pub openings: HashMap<u64, u64>,
    pub boundaries: HashMap<u64, Boundaries>,
    /// For each space with boundaries, whether any is virtual.
    pub has_virtual_boundary: HashMap<u64, bool>,
    /// Those whose property `IsExternal` is true.
    pub external: HashSet<u64>,
    /// Those whose property `EntranceLevel` is true.
    pub entrance_levels: HashSet<u64>,
}

impl Relations {
    pub fn of(file: &StepFile) -> Result<Relations> {
        let mut relations = Relations::default();
        for relation in file.all(&["IFCRELCONTAINEDINSPATIALSTRUCTURE"]) {
            let relation = relation?;
            relations.adopt(relation.at(5).id()?, &relation.at(4).map(Field::id)?);
        }
        for relation in file.all(&["IFCRELAGGREGATES"]) {
            let relation = relation?;
            let (whole, parts) = (relation.at(4).id()?, relation.at(5).map(Field::id)?);
            relations.adopt(whole, &parts);
            relations.parts.entry(whole).or_default().extend(parts);
        }
        relations.hosts = relating_by_related(file, &["IFCRELVOIDSELEMENT"])?;
        relations.openings = relating_by_related(file, &["IFCRELFILLSELEMENT"])?;
        for boundary in file.all(BOUNDARIES) {
            relations.add_boundary(&boundary?)?;
        }
        [relations.external, relations.entrance_levels] = flagged(file, ["IsExternal", "EntranceLevel"])?;
        Ok(relations)
    }

    /// Nearest first.
    pub fn ancestors(&self, id: u64) -> impl Iterator<Item = u64> {
        std::iter::successors(Some(id), |id| self.parents.get(id).copied()).skip(1).take(DEEPEST_PART)
    }

    fn adopt(&mut self, parent: u64, children: &[u64]) {
        self.parents.extend(children.iter().map(|child| (*child, parent)));
    }

    fn add_boundary(&mut self, boundary: &Entity) -> Result<()> {
        let space = boundary.at(4).id()?;
        *self.has_virtual_boundary.entry(space).or_default() |= boundary.at(7).is("VIRTUAL");
        if let Some(element) = boundary.at(5).given() {
            let boundaries = self.boundaries.entry(element.id()?).or_default();
            boundaries.spaces.insert(space);
            boundaries.is_external |= boundary.at(8).is("EXTERNAL");
            boundaries.is_internal |= boundary.at(8).is("INTERNAL");
        }
        Ok(())
    }
}

fn relating_by_related(file: &StepFile, kinds: &[&str]) -> Result<HashMap<u64, u64>> {
    file.all(kinds).map(|relation| relation.and_then(|found| Ok((found.at(5).id()?, found.at(4).id()?)))).collect()
}

/// For each name, the objects that have a true property of that name.
fn flagged<const N: usize>(file: &StepFile, names: [&str; N]) -> Result<[HashSet<u64>; N]> {
    let mut name_of_property = HashMap::new();
    for property in file.all(&["IFCPROPERTYSINGLEVALUE"]) {
        let property = property?;
        if property.at(2).is("T") {
            let name = property.at(0).text()?;
            name_of_property.extend(names.iter().position(|known| *known == name).map(|name| (property.id, name)));
        }
    }
    let mut names_in_set: HashMap<u64, BTreeSet<usize>> = HashMap::new();
    for set in file.all(&["IFCPROPERTYSET"]) {
        let set = set?;
        let properties = set.at(4).members().into_iter().flatten().filter_map(|property| property.id().ok());
        for name in properties.filter_map(|property| name_of_property.get(&property)) {
            names_in_set.entry(set.id).or_default().insert(*name);
        }
    }
    let mut objects = names.map(|_| HashSet::new());
    for relation in file.all(&["IFCRELDEFINESBYPROPERTIES"]) {
        let relation = relation?;
        for name in relation.at(5).id().ok().and_then(|set| names_in_set.get(&set)).into_iter().flatten() {
            objects[*name].extend(relation.at(4).map(Field::id)?);
        }
    }
    Ok(objects)
}
