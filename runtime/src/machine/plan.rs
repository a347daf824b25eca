//! Where a run keeps everything in its one block of memory, and what is known of each group of tasks.
//!
//! In order: [`Scalar`]s, registers, scratch arrays, the scheduler's state, and the heap. A run is reset by copying
//! two stretches of it.

use std::collections::HashSet;
use std::ops::Range;

use super::engine::{Array, Halves, Store, Words};
use crate::bytecode::{Op, Pc, Program, Reg, Role, TimerKind, Word};
use crate::monitor::uneventful_answers;

pub const EXPONENTIALS: usize = 16;
/// More steps than this in one instant, plus `STEPS_PER_TASK` for each task, are taken to have no end.
const ZERO_TIME_STEPS: Word = if cfg!(fuzzing) { 5000 } else { 5_000_000 };
const STEPS_PER_TASK: Word = 1000;

#[derive(Clone, Copy)]
pub enum Scalar {
    // These are not reset, as they describe the machine or are set before use.
    ListsAddress,
    StackAddress,
    StackCapacity,
    /// The four words of the random stream's state.
    Random,
    Exponentials = Scalar::Random as isize + 4,
    /// When and why `proceed` must hand over: see `Attention`.
    Alarm = Scalar::Exponentials as isize + EXPONENTIALS as isize,
    LookFrom,
    QueryMask,
    EventLimit,
    /// The most steps in one instant.
    InstantLimit,
    /// What happens next, and the sum of the rates that led to it.
    UpcomingTime,
    UpcomingCause,
    TotalRate,
    HasStepped,
    QueryAlarm,

    // These are part of a run's state.
    /// The latest woken task of each stage, plus one.
    Woken,
    ReadyCount = Scalar::Woken as isize + 3,
    FinishingCount,
    StackSize,
    ExponentialsLeft,
    TouchedQueries,
    /// Timers that fired, blocked or not, and the transitions among them.
    Events,
    Steps,
    UncheckedSteps,
    /// The end of the instant in which `StepsInInstant` were taken.
    InstantEnd,
    StepsInInstant,
}

pub const FIRST_REGISTER: usize = Scalar::StepsInInstant as usize + 1;
/// The scalars and the registers.
pub const FIXED_WORDS: usize = FIRST_REGISTER + Reg::COUNT;

impl Scalar {
    #[inline(always)]
    pub const fn array(self) -> Array {
        Array::new(Store::Scalars, self as usize)
    }
}

/// When a woken task runs, in the order of settling.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Outcomes,
    Interaction,
    Timers,
}

/// The exponential timers of one group.
#[derive(Clone, Copy)]
pub struct Lane {
    /// One word: the sum of the rates of the running timers.
    pub total: Words,
    /// For a constant rate: the running timers, and one word for their number.
    pub members: Halves,
    pub size: Words,
    /// For rates of their own: a tree of partial sums, with its root at 1 and `1 << depth` leaves.
    pub sums: Words,
    pub depth: u32,
}

pub struct Group {
    pub first: u32,
    pub count: u32,
    pub stage: Stage,
    pub timer: Option<TimerKind>,
    pub routine: Pc,
    /// What a timer runs when it fires, the steps of an agent, or the routines that take its outcomes.
    pub actions: Vec<Pc>,
    pub places: Option<Words>,
    pub lane: Lane,
}

/// The columns of the table of tasks. One task's cells are next to each other.
pub struct Tasks {
    /// Zero unless the task is woken, and then one more than what the head of its queue was before.
    pub link: Halves<4>,
    /// The stage in which the task runs when woken, or `DEAF`.
    pub queue: Halves<4>,
    /// One more than its position among the ready agents; or its position in its lane.
    pub slot: Halves<4>,
    /// The routine of an agent's step or outcome; or the phase of an exponential timer.
    pub state: Halves<4>,
}

/// A query that stays open, and has nothing to note, for as long as its guards give these answers.
pub struct Vigil {
    /// Its bit of `Op::Touch`.
    pub bit: u64,
    pub guards: Vec<(Pc, Word)>,
}

pub struct Plan<'p> {
    pub program: &'p Program,
    pub groups: Vec<Group>,
    /// The groups of each stage that have tasks.
    pub stages: [Vec<u32>; 3],
    pub exponential_groups: Vec<u32>,
    pub drawn_groups: Vec<u32>,
    pub has_alarms: bool,
    pub task_count: u32,
    pub vigils: Vec<Vigil>,

    pub group_of_task: Halves,
    pub ring_payloads: Halves,
    pub finishing: Halves,

    pub tasks: Tasks,
    pub ready: Halves,
    pub ring_previous: Halves<2>,
    pub ring_next: Halves<2>,
    pub heap: Words,

    /// The stretches of memory that hold the state of a run.
    pub state: [Range<usize>; 2],
    pub words: usize,
}

struct Allocator {
    words: usize,
}

impl Allocator {
    fn words(&mut self, count: usize) -> Words {
        self.words += count;
        Words(self.words - count)
    }

    /// A table of halves.
    fn columns<const N: usize>(&mut self, rows: u32) -> [Halves<N>; N] {
        let first = 2 * self.words((rows as usize * N).div_ceil(2)).0;
        std::array::from_fn(|column| Halves(first + column))
    }

    fn lane(&mut self, timer: Option<TimerKind>, count: u32) -> Lane {
        let (is_steady, is_varying) =
            (matches!(timer, Some(TimerKind::Steady { .. })), timer == Some(TimerKind::Varying));
        let (size, [members]) = (self.words(usize::from(is_steady)), self.columns(if is_steady { count } else { 0 }));
        let depth = count.next_power_of_two().ilog2();
        let sums = self.words(if is_varying { 2 << depth } else { usize::from(is_steady) });
        Lane { total: sums.skip(u32::from(is_varying)), members, size, sums, depth }
    }
}

impl<'p> Plan<'p> {
    pub fn new(program: &'p Program) -> Plan<'p> {
        let tasks_where = |is_counted: fn(&Role) -> bool| -> u32 {
            program.groups.iter().filter(|group| is_counted(&group.role)).map(|group| group.count).sum()
        };
        let (task_count, mut memory) = (tasks_where(|_| true), Allocator { words: FIXED_WORDS });
        let ([group_of_task], [ring_payloads]) = (memory.columns(task_count), memory.columns(program.ring_nodes));
        let [finishing] = memory.columns(tasks_where(|role| matches!(role, Role::Outcome { .. })));

        let state_start = memory.words;
        let [link, queue, slot, state] = memory.columns(task_count);
        let [ready] = memory.columns(tasks_where(|role| matches!(role, Role::Interaction)));
        let [ring_previous, ring_next] = memory.columns(program.ring_nodes);
        let mut groups = groups(program, &mut memory);
        let heap = memory.words(program.heap_size);
        for (group, given) in groups.iter_mut().zip(&program.groups) {
            group.places = given.places.map(|column| heap.skip(column));
        }

        let listed = |is_listed: &dyn Fn(&Group) -> bool| -> Vec<u32> {
            (0..).zip(&groups).filter(|(_, group)| group.count > 0 && is_listed(group)).map(|(id, _)| id).collect()
        };
        Plan {
            program,
            stages: [Stage::Outcomes, Stage::Interaction, Stage::Timers]
                .map(|stage| listed(&|group| group.stage == stage)),
            exponential_groups: listed(&|group| group.timer.is_some_and(|kind| kind != TimerKind::Drawn)),
            drawn_groups: listed(&|group| group.timer == Some(TimerKind::Drawn)),
            has_alarms: program.code.iter().any(|op| matches!(op, Op::Alarm { .. })),
            vigils: vigils(program),
            groups,
            task_count,
            group_of_task,
            ring_payloads,
            finishing,
            tasks: Tasks { link, queue, slot, state },
            ready,
            ring_previous,
            ring_next,
            heap,
            state: [
                Scalar::Woken as usize..FIRST_REGISTER + program.state_registers,
                state_start..heap.0 + program.state_size,
            ],
            words: memory.words,
        }
    }

    pub fn most_steps_in_an_instant(&self) -> Word {
        ZERO_TIME_STEPS + STEPS_PER_TASK * Word::from(self.task_count)
    }

    /// Whether anything can be due at a set time.
    #[inline(always)]
    pub fn has_agenda(&self) -> bool {
        self.has_alarms || !self.drawn_groups.is_empty()
    }
}

fn groups(program: &Program, memory: &mut Allocator) -> Vec<Group> {
    let (mut groups, mut first) = (Vec::new(), 0);
    for given in &program.groups {
        let (stage, timer, actions) = match given.role {
            Role::Outcome { .. } => (Stage::Outcomes, None, Vec::new()),
            Role::Interaction => (Stage::Interaction, None, Vec::new()),
            Role::Timer { kind, fire } => (Stage::Timers, Some(kind), vec![fire]),
        };
        let (count, lane) = (given.count, memory.lane(timer, given.count));
        groups.push(Group { first, count, stage, timer, routine: given.routine, actions, places: None, lane });
        first += count;
    }
    let mut seen = HashSet::new();
    for op in &program.code {
        if let Op::Ready { group, to, .. } | Op::Finish { group, to } = *op
            && seen.insert((group, to))
        {
            groups[group as usize].actions.push(to);
        }
    }
    groups
}

/// Each costs a test whenever a query is touched, so there are none among many queries. Nor where a guard can ask
/// for an alarm, which only its monitor can note.
fn vigils(program: &Program) -> Vec<Vigil> {
    if program.questions.len() > 8 || program.code.iter().any(|op| matches!(op, Op::QueryAlarm { .. })) {
        return Vec::new();
    }
    let vigil = |(index, question)| Some(Vigil { bit: 1u64 << index, guards: uneventful_answers(question)? });
    (0u32..).zip(&program.questions).filter_map(vigil).collect()
}
