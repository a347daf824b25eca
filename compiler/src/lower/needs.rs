//! Who reads what. Code that writes a field wakes exactly the readers that are listed here.

use std::collections::{BTreeMap, BTreeSet};

use cpss_runtime::bytecode::Word;
use indexmap::IndexMap;

use crate::model::*;

/// A part of the state that can change. It has a row for each agent, place or link, or a single one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Field {
    /// The rows of a global array are those of its first index.
    Var(VarId),
    Place(ClassId),
    Location(ClassId),
    /// Whether an agent is dormant, active or finished, which changes less often than its location.
    Life(ClassId),
    /// The active agents of a class, for each place.
    Occupancy(ClassId),
    OutcomeCount(ClassId, usize),
    Tally(usize),
}

/// The rows that one subscription covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Reach {
    Row,
    /// The neighbours of a place, or the links out of it.
    Around(SpaceId),
    /// The agents at a place.
    Residents(ClassId),
    Everything,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Readers {
    /// The task groups whose instances read their own row.
    pub owners: BTreeSet<usize>,
    /// The ways in which tasks subscribe to other rows.
    pub subscriptions: BTreeSet<Reach>,
    pub queries: u64,
    /// The queries that read just a few rows, which are known beforehand, for each of those rows.
    pub queries_of_rows: BTreeMap<Word, u64>,
    pub tallies: BTreeSet<usize>,
}

/// A sum over all agents of a class or places of a space, which is kept up to date and never recounted.
#[derive(Clone, Debug)]
pub struct Tally {
    pub owner: Type,
    /// What one of them adds, in terms of `Me`.
    pub share: Expr,
}

#[derive(Clone, Debug, Default)]
pub struct Needs {
    pub readers: BTreeMap<Field, Readers>,
    /// The classes whose agents are counted at each place, and those whose agents are also listed.
    pub counted: BTreeSet<ClassId>,
    pub listed: BTreeSet<ClassId>,
    /// By a text that is the same for equal tallies.
    pub tallies: IndexMap<String, Tally>,
}

impl Needs {
    pub fn readers_of(&mut self, field: Field) -> &mut Readers {
        self.readers.entry(field).or_default()
    }

    /// Needs only grow from one pass to the next.
    pub fn has_grown_from(&self, earlier: &Needs) -> bool {
        let sizes = |needs: &Needs| (needs.counted.len(), needs.listed.len(), needs.tallies.len());
        self.readers != earlier.readers || sizes(self) != sizes(earlier)
    }
}

impl Field {
    /// What numbers the rows, unless there is only one.
    pub fn row_type(self, world: &World) -> Option<Type> {
        match self {
            Field::Var(var) => match (world[var].owner.ty(), &world[var].ty) {
                (None, Type::Array { index, .. }) => Some((**index).clone()),
                (owner, _) => owner,
            },
            Field::Place(class) | Field::Location(class) | Field::Life(class) => Some(Type::Agent(class)),
            Field::Occupancy(class) => world[class].space.map(Type::Place),
            Field::OutcomeCount(..) | Field::Tally(_) => None,
        }
    }
}
