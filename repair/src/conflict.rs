//! Conflicts: why a candidate fails, as the edits of which any repair that extends it must have one.

use std::collections::HashSet;

use cpss_compiler::Network;
use cpss_compiler::model::{Ctl, Topology};
use cpss_exact::Grounds;
use fixedbitset::FixedBitSet;

use crate::edit::{Edit, Kind, NEW, SpaceEdit};
use crate::goal::confinements;
use crate::influence::{Influence, Reading};
use crate::inventory::{Inventory, Space};

pub enum Conflict {
    /// No further edit helps.
    Hopeless,
    /// A protocol can no longer end.
    Protocol,
    /// The model names the place or state that is yet to be added.
    Missing,
    /// A constant or a run faults before the first transition, and so before anything looks at a link.
    Start,
    /// One for each space. Any edit to a protocol meets it too.
    Runs(Vec<Exposure>),
}

/// Whether to count the edits that can only act from afar. Without them, a search is quick but proves nothing.
#[derive(Clone, Copy, PartialEq)]
pub enum Range {
    Near,
    Whole,
}

/// Places as numbered before any edit, with a last bit for the new one.
#[derive(Clone)]
pub struct Places(FixedBitSet);

/// Where an edit to one space can break the grounds on which a query is false.
#[derive(Clone)]
pub struct Exposure {
    /// Removing one of these arcs, or any that leaves one of these places.
    arcs: HashSet<(u32, u32)>,
    exits: Places,
    /// Adding an arc from a place of the first set to one of the second.
    pub openings: Vec<[Places; 2]>,
    /// Removing one of these places, and changing a label of one of these.
    places: Places,
    labelled: Places,
}

impl Places {
    pub fn all(space: &Space) -> Places {
        Places(FixedBitSet::with_capacity(space.places() as usize + 1)).complement()
    }

    fn complement(&self) -> Places {
        let mut rest = self.clone();
        rest.0.toggle_range(..);
        rest
    }

    fn has(&self, place: u32) -> bool {
        self.0[(place as usize).min(self.0.len() - 1)]
    }

    fn insert(&mut self, place: u32) {
        self.0.insert((place as usize).min(self.0.len() - 1));
    }

    fn add(&mut self, other: &Places) {
        self.0.union_with(&other.0);
    }

    pub fn count(&self) -> u64 {
        self.0.count_ones(..) as u64
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> {
        self.0.ones().map(|place| if place + 1 == self.0.len() { NEW } else { place as u32 })
    }
}

impl Conflict {
    pub fn is_met_by(&self, edit: Edit, influence: &Influence, range: Range) -> bool {
        match (self, edit) {
            (Conflict::Hopeless, _) | (Conflict::Protocol, Edit::Space(..)) => false,
            (Conflict::Missing, _) => edit.kind() == Kind::AddPlace,
            (_, Edit::Protocol(..)) => true,
            (Conflict::Start, Edit::Space(space, _)) => {
                edit.kind() != Kind::AddLink || influence.spaces[space].far_links
            }
            (Conflict::Runs(exposures), Edit::Space(space, edit)) => {
                let reach = &influence.spaces[space];
                let is_far = match edit {
                    SpaceEdit::Label { label, .. } if reach.labels[label] == Reading::Never => return false,
                    SpaceEdit::Label { label, .. } => reach.labels[label] == Reading::Far,
                    SpaceEdit::AddLink(_) | SpaceEdit::RemoveLink(_) => reach.far_links,
                    SpaceEdit::AddPlace(..) | SpaceEdit::RemovePlace(_) => reach.far_places,
                };
                is_far && range == Range::Whole || exposures[space].is_met_by(edit)
            }
        }
    }

    /// The arcs among which are all added links that meet it, or nothing if that may be any.
    pub fn openings(&self, space: usize, influence: &Influence, range: Range) -> Option<&[[Places; 2]]> {
        let is_far = influence.spaces[space].far_links;
        match self {
            Conflict::Runs(exposures) => (!is_far || range == Range::Near).then_some(&exposures[space].openings),
            Conflict::Start if is_far => None,
            _ => Some(&[]),
        }
    }

    /// Roughly how many edits meet it.
    pub fn breadth(&self) -> u64 {
        let of_space = |exposure: &Exposure| {
            let added: u64 = exposure.openings.iter().map(|[from, to]| from.count() * to.count()).sum();
            added
                + exposure.arcs.len() as u64
                + 4 * exposure.exits.count()
                + exposure.places.count()
                + exposure.labelled.count()
        };
        match self {
            Conflict::Runs(exposures) => exposures.iter().map(of_space).sum(),
            Conflict::Start => u64::MAX,
            _ => 0,
        }
    }
}

impl Exposure {
    fn is_met_by(&self, edit: SpaceEdit) -> bool {
        let is_opening =
            |(from, to): (u32, u32)| self.openings.iter().any(|[tails, heads]| tails.has(from) && heads.has(to));
        let is_needed = |arc: (u32, u32)| self.exits.has(arc.0) || self.arcs.contains(&arc);
        match edit {
            SpaceEdit::Label { place, .. } => self.labelled.has(place),
            SpaceEdit::RemovePlace(place) => self.places.has(place),
            _ => {
                edit.added().any(|way| way.arcs().any(is_opening))
                    || edit.removed().is_some_and(|way| way.arcs().any(is_needed))
            }
        }
    }
}

/// Turns the grounds on which a candidate fails into conflicts.
pub struct Translator<'a> {
    network: &'a Network,
    influence: &'a Influence,
    spaces: Vec<Numbering<'a>>,
}

/// A space of the candidate, and what each of its places was before any edit.
struct Numbering<'a> {
    map: &'a Topology,
    original: Vec<u32>,
    all: Places,
}

impl Numbering<'_> {
    fn places(&self, places: impl IntoIterator<Item = usize>) -> Places {
        let mut set = self.all.complement();
        places.into_iter().for_each(|place| set.insert(self.original[place]));
        set
    }

    fn flagged(&self, flags: &[bool]) -> Places {
        self.places((0..flags.len()).filter(|place| flags[*place]))
    }

    fn around(&self, places: &FixedBitSet) -> Places {
        let neighbours = places.ones().flat_map(|place| self.map.graph.neighbors(place as u32));
        self.places(neighbours.map(|place| *place as usize).chain(places.ones()))
    }
}

impl<'a> Translator<'a> {
    pub fn new(inventory: &Inventory, influence: &'a Influence, network: &'a Network) -> Translator<'a> {
        let numbering = |(now, before): (&'a cpss_compiler::model::Space, &Space)| {
            let original = |place: usize| match (&now.map.grid, &before.map.grid) {
                (Some(now), Some(before)) => before.place_at(now.cells[place].0.into(), now.cells[place].1.into()),
                _ => before.map.ids.get_index_of(&now.map.ids[place]).map(|index| index as u32),
            };
            let original = (0..now.map.graph.places()).map(|place| original(place).unwrap_or(NEW)).collect();
            Numbering { map: &now.map, original, all: Places::all(before) }
        };
        Translator {
            network,
            influence,
            spaces: network.world.spaces.iter().zip(&inventory.spaces).map(numbering).collect(),
        }
    }

    pub fn conflicts(&self, grounds: &Grounds) -> Vec<Conflict> {
        let exposures = Vec::from_iter((0..self.spaces.len()).map(|space| self.exposure(grounds, space)));
        let Some((goal, places)) = &grounds.unreached else { return vec![Conflict::Runs(exposures)] };
        let with_cut = |(space, opening, labelled): (usize, [Places; 2], Places)| {
            let mut exposures = exposures.clone();
            exposures[space].labelled.add(&labelled);
            exposures[space].openings.push(opening);
            Conflict::Runs(exposures)
        };
        self.cuts(goal, places).into_iter().map(with_cut).collect()
    }

    fn exposure(&self, grounds: &Grounds, index: usize) -> Exposure {
        let (space, has_preference) = (&self.spaces[index], self.influence.spaces[index].has_preference);
        let (left, original) = (space.places(grounds.left[index].ones()), |place: u32| space.original[place as usize]);
        let steps = grounds
            .steps
            .iter()
            .filter(|(space, ..)| *space == index)
            .map(|(_, from, to)| (original(*from), original(*to)));
        let mut exposure = Exposure {
            // A move along a loop changes no place.
            arcs: steps.chain(left.iter().map(|place| (place, place))).collect(),
            exits: space.all.complement(),
            openings: Vec::new(),
            places: left.clone(),
            labelled: space.places(grounds.visited[index].ones()),
        };
        exposure.arcs.iter().for_each(|(_, to)| exposure.places.insert(*to));
        if !self.influence.moves_show {
            exposure.exits.add(&left);
            exposure.places.add(&space.around(&grounds.left[index]));
        }
        if has_preference || !self.influence.moves_show {
            exposure.labelled.add(&space.around(&grounds.left[index]));
        }
        if has_preference {
            exposure.openings.push([left, space.all.clone()]);
        }
        for closure in &grounds.closures {
            let (inside, around) = (space.places(closure.states[index].ones()), space.around(&closure.states[index]));
            exposure.labelled.add(&around);
            if closure.minds_deadlock || has_preference {
                exposure.exits.add(&inside);
                exposure.places.add(&around);
            }
            // Without memory, a link to a place of the closure leads to one of its states.
            let stays_inside = self.influence.is_memoryless && !closure.minds_deadlock && !has_preference;
            let heads = if stays_inside { inside.complement() } else { space.all.clone() };
            exposure.openings.push([inside, heads]);
        }
        exposure
    }

    /// Where no links lead an agent to the places of a goal, a new one must leave all that the agent can reach, and a new
    /// one must enter all that leads there. Each comes with the places at which a label could move the goal instead.
    fn cuts(&self, goal: &Ctl, places: &[Vec<u32>]) -> Vec<(usize, [Places; 2], Places)> {
        let mut cuts = Vec::new();
        for confinement in confinements(self.network, goal).into_iter().filter(|_| self.influence.follows_links) {
            let (class, agent) = confinement.agent;
            let (Some(id), Some(start)) = (self.network.world[class].space, places[class.index()].get(agent)) else {
                continue;
            };
            let space = &self.spaces[id.index()];
            let leading = space.map.graph.reaching(&confinement.places);
            if leading[*start as usize] {
                continue;
            }
            let (reached, mut leading) =
                (space.flagged(&space.map.graph.reachable_from(&[*start])), space.flagged(&leading));
            let astray = leading.complement();
            let possible = confinement
                .at_most
                .map_or(space.all.clone(), |places| space.places(places.into_iter().map(|place| place as usize)));
            let [near, far] = [&reached, &astray].map(|side| Places(&side.0 & &possible.0));
            if possible.has(NEW) {
                // A new place may have the label from the start.
                leading.insert(NEW);
            }
            cuts.push((id.index(), [reached.clone(), reached.complement()], near));
            cuts.push((id.index(), [astray, leading], far));
        }
        cuts
    }
}
