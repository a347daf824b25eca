//! States and runs in the model's own names.

use std::collections::{HashMap, HashSet};

use cpss_compiler::Network;
use cpss_compiler::flatten::{Cell, Meaning};
use cpss_compiler::integrate::{LocationId, LocationKind};
use cpss_compiler::model::{ClassId, Owner, Printer, Type, VarId};
use cpss_runtime::bytecode::Word;
use serde::{Deserialize, Serialize};

use crate::evidence::Run;

/// A run from a start state.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Trace {
    /// The whole first state, and then what each transition changes, as names and values.
    pub steps: Vec<Vec<(String, String)>>,
    /// The last step leads to the state after this one again, and so on for ever.
    pub loops_to: Option<usize>,
    /// For each state: the location and the place of each agent, class by class.
    pub agents: Vec<Vec<(LocationId, u32)>>,
}

pub struct Vocabulary<'a> {
    pub network: &'a Network,
    pub cells: &'a [Cell],
}

impl Vocabulary<'_> {
    /// The compiler's own cells have none.
    fn value(&self, cell: &Cell, word: Word) -> Option<String> {
        let world = &self.network.world;
        let is_own = |var: VarId| {
            matches!(world[var].owner, Owner::Agent(class) if self.network[class].entries.iter().any(|entry| entry.armed == Some(var)))
                || world[var].is_clock
        };
        match &cell.meaning {
            Meaning::Location(class) => Some(self.network[*class].locations[word as usize].name.clone()),
            Meaning::Value(ty @ Type::Place(_)) => Some(Printer(world).value(word, ty)),
            Meaning::Value(ty) if cell.var.is_some_and(|var| !is_own(var)) => Some(Printer(world).value(word, ty)),
            _ => None,
        }
    }

    pub fn trace(&self, run: &Run) -> Trace {
        let hosts = self.hosts();
        let shown = |state: &[Word], cell: usize| {
            let is_live = |(class, location): (ClassId, usize)| {
                let kind = self.network[class].locations[state[location] as usize].kind;
                matches!(kind, LocationKind::State { .. } | LocationKind::Travel)
            };
            hosts[cell].is_none_or(is_live).then_some(state[cell])
        };
        let step = |(index, state): (usize, &Vec<Word>)| {
            let is_new = |cell: &usize| index == 0 || shown(&run.states[index - 1], *cell) != shown(state, *cell);
            let describe = |cell: usize| {
                Some((self.cells[cell].name.clone(), self.value(&self.cells[cell], shown(state, cell)?)?))
            };
            (0..state.len()).filter(is_new).filter_map(describe).collect()
        };
        let agents = run.states.iter().map(|state| self.agents(state)).collect();
        Trace { steps: run.states.iter().enumerate().map(step).collect(), loops_to: run.loops_to, agents }
    }

    /// For each cell that means something only during a protocol or a travel: its agent's class, and the cell of its location.
    fn hosts(&self) -> Vec<Option<(ClassId, usize)>> {
        let world = &self.network.world;
        let (mut first_locations, mut first_cells) = (HashMap::new(), HashMap::new());
        let host = |(index, cell): (usize, &Cell)| {
            if let Meaning::Location(class) = cell.meaning {
                first_locations.entry(class).or_insert(index);
            }
            let var = cell.var.filter(|var| world[*var].initial.is_none())?;
            let Owner::Agent(class) = world[var].owner else { return None };
            let agent = (index - *first_cells.entry(var).or_insert(index)) / world.words(&world[var].ty);
            Some((class, first_locations.get(&class)? + agent))
        };
        self.cells.iter().enumerate().map(host).collect()
    }

    /// The cells of a class's places follow those of its locations.
    fn agents(&self, state: &[Word]) -> Vec<(LocationId, u32)> {
        let agent = |(index, cell): (usize, &Cell)| {
            let Meaning::Location(class) = cell.meaning else { return None };
            Some((state[index] as LocationId, state[index + self.network.world[class].size as usize] as u32))
        };
        self.cells.iter().enumerate().filter_map(agent).collect()
    }

    /// The variables that differ most between these states.
    pub fn costliest(&self, sample: &[Vec<Word>]) -> Vec<String> {
        let mut bits: HashMap<&str, f64> = HashMap::new();
        for (index, cell) in self.cells.iter().enumerate() {
            let name =
                cell.var.map_or(cell.name.rsplit('.').next().unwrap_or_default(), |var| &self.network.world[var].name);
            *bits.entry(name).or_default() +=
                (sample.iter().map(|state| state[index]).collect::<HashSet<_>>().len() as f64).log2();
        }
        let mut costs: Vec<(&str, f64)> = bits.into_iter().filter(|(_, bits)| *bits > 0.0).collect();
        costs.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(b.0)));
        costs.into_iter().take(3).map(|(name, _)| format!("`{name}`")).collect()
    }
}
