//! Where the state of a run is kept, and how its tasks are numbered.

use std::collections::HashMap;

use cpss_runtime::bytecode::{Reg, TimerKind, to_real};

use super::memory::Memory;
use super::needs::{Field, Needs, Reach};
use crate::integrate::{Automaton, Network};
use crate::model::*;

#[derive(Clone, Copy)]
pub enum Home {
    Register(Reg),
    /// The first cell of a column.
    Heap(u32),
}

/// One task for each instance of `owner`, or a single one.
pub struct Tasks {
    pub first: u32,
    pub count: u32,
    pub owner: Option<Type>,
    pub timer: Option<TimerKind>,
}

/// An index into [`Layout::tasks`].
pub type TasksId = usize;

#[derive(Default)]
pub struct ClassLayout {
    pub locations: u32,
    pub places: Option<u32>,
    /// The number of agents at each place.
    pub occupancy: Option<u32>,
    /// A ring for each place, and a node for each agent.
    pub residents: Option<(u32, u32)>,
    pub outcome_counts: Vec<Reg>,
    pub outcome: Option<TasksId>,
    pub interaction: Option<TasksId>,
    pub stay: Option<TasksId>,
    pub timers: Vec<TasksId>,
    /// For each location, the timer of each of its edges.
    pub edges: Vec<Vec<TasksId>>,
}

#[derive(Default)]
pub struct Layout {
    pub registers: usize,
    /// Holds the state alone, so that a run is reset by one copy.
    pub memory: Memory,
    pub vars: Vec<Home>,
    pub classes: Vec<ClassLayout>,
    /// How many of each group have been spawned.
    pub spawned: HashMap<GroupId, Reg>,
    /// Each tally's total, and the column of its shares.
    pub tallies: Vec<(Reg, u32)>,
    pub rings: HashMap<(Field, Reach), u32>,
    pub tasks: Vec<Tasks>,
    pub environment: Vec<TasksId>,
}

/// Further scalar globals live in the heap, to leave registers for the rest.
const GLOBAL_REGISTERS: usize = Reg::COUNT / 4;

impl Layout {
    pub fn new(network: &Network, needs: &Needs) -> Layout {
        let world = &network.world;
        let mut layout = Layout { registers: usize::from(Reg::FIRST_FREE.0), ..Layout::default() };
        for var in &world.vars {
            let home = if var.owner == Owner::Global && !var.ty.is_array() && layout.registers < GLOBAL_REGISTERS {
                Home::Register(layout.register())
            } else {
                Home::Heap(layout.memory.cells(world.instances(var.owner).saturating_mul(world.words(&var.ty))))
            };
            layout.vars.push(home);
        }
        layout.classes = network.automata.iter().map(|automaton| layout.class(world, automaton, needs)).collect();
        let pools = (0..world.groups.len()).map(GroupId::new).filter(|group| world[*group].is_dormant);
        layout.spawned = pools.map(|group| (group, layout.register())).collect();
        layout.tallies = needs
            .tallies
            .values()
            .map(|tally| (layout.register(), layout.memory.cells(world.count(&tally.owner))))
            .collect();
        for (field, readers) in &needs.readers {
            for reach in &readers.subscriptions {
                let rows = match reach {
                    Reach::Row => field.row_type(world),
                    Reach::Around(space) => Some(Type::Place(*space)),
                    Reach::Residents(class) => world[*class].space.map(Type::Place),
                    Reach::Everything => None,
                };
                let rings = layout.memory.ring_nodes(rows.map_or(1, |ty| world.count(&ty)));
                layout.rings.insert((*field, *reach), rings);
            }
        }
        let timers = network.environment.timers.iter();
        layout.environment =
            timers.map(|(space, timer)| layout.add_tasks(world, space.map(Type::Place), Some(&timer.delay))).collect();
        layout
    }

    fn register(&mut self) -> Reg {
        self.registers += 1;
        Reg((self.registers - 1) as u16)
    }

    fn class(&mut self, world: &World, automaton: &Automaton, needs: &Needs) -> ClassLayout {
        let (id, class) = (automaton.class, &world[automaton.class]);
        let (agents, places) = (class.size as usize, class.space.map_or(0, |space| world[space].map.graph.places()));
        let mut tasks = |delay: Option<&Delay>| self.add_tasks(world, Some(Type::Agent(id)), delay);
        ClassLayout {
            outcome: (!automaton.outcomes.is_empty()).then(|| tasks(None)),
            interaction: (!automaton.entries.is_empty()).then(|| tasks(None)),
            stay: automaton.moves.as_ref().map(|moves| tasks(Some(&moves.stay))),
            timers: automaton.timers.iter().map(|timer| tasks(Some(&timer.delay))).collect(),
            edges: automaton
                .locations
                .iter()
                .map(|from| from.timers.iter().map(|(timer, _)| tasks(Some(&timer.delay))).collect())
                .collect(),
            locations: self.memory.cells(agents),
            places: class.space.map(|_| self.memory.cells(agents)),
            occupancy: needs.counted.contains(&id).then(|| self.memory.cells(places)),
            residents: needs
                .listed
                .contains(&id)
                .then(|| (self.memory.ring_nodes(places), self.memory.ring_nodes(agents))),
            outcome_counts: class.outcomes.iter().map(|_| self.register()).collect(),
        }
    }

    fn add_tasks(&mut self, world: &World, owner: Option<Type>, delay: Option<&Delay>) -> TasksId {
        let first = self.task_count();
        let count = owner.as_ref().map_or(1, |ty| world.count(ty)) as u32;
        self.tasks.push(Tasks { first, count, owner, timer: delay.map(timer_kind) });
        self.tasks.len() - 1
    }

    pub fn task_count(&self) -> u32 {
        self.tasks.last().map_or(0, |last| last.first.saturating_add(last.count))
    }
}

fn timer_kind(delay: &Delay) -> TimerKind {
    if !delay.distribution.is_exponential() {
        return TimerKind::Drawn;
    }
    let rate = delay.parameters[0].as_const().and_then(|word| delay.rate_operation().apply(word, 0).ok()).map(to_real);
    rate.filter(|rate| rate.is_normal()).map_or(TimerKind::Varying, |rate| TimerKind::Steady { rate })
}
