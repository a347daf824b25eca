//! Turns a network into bytecode.
//!
//! A write must wake whoever reads it, and the readers are only known once all code is written. So the code is
//! written again until a pass finds no new reader: usually two or three times.

mod aggregate;
mod assembler;
mod branch;
mod domain;
mod exhaustive;
mod frame;
mod layout;
mod life;
mod memory;
mod movement;
mod nearby;
mod needs;
mod query;
mod settling;
mod setup;
mod statement;
mod storage;
mod tally;
mod timers;
mod value;
mod watch;

use cpss_grammar::{Code, Diagnostic, Span};
use cpss_runtime::bytecode::{Exhaustive, Op, Pc, Program, Question, Reg, Role, TaskGroup, Word};

use self::assembler::{Assembler, Label, MAX_INSTRUCTIONS};
use self::frame::{Frame, Watcher};
use self::layout::{Layout, TasksId};
use self::memory::{MAX_CELLS, Memory};
use self::needs::Needs;
use crate::analysis::Ranges;
use crate::explain::{Executable, Note, Problem, Site};
use crate::integrate::{Automaton, LocationId, Network};
use crate::model::*;

const MAX_TASKS: u32 = 100_000_000;

/// What [`lower`] puts into a program.
#[derive(Clone, Debug, Default)]
pub struct Options<'a> {
    /// The program's questions, in order. A `verify` query is not one for the simulator, and is left out.
    pub queries: Vec<&'a Query>,
    /// Report each step as an event. The course of a run stays the same.
    pub trace: bool,
}

struct Lowerer<'n> {
    network: &'n Network,
    world: &'n World,
    ranges: &'n Ranges<'n>,
    /// What the last pass found, for which `layout` has made room.
    needs: &'n Needs,
    layout: &'n Layout,
    found: Needs,
    asm: Assembler,
    memory: Memory,
    frame: Frame,
    /// The `interact` whose protocol is being written, if that stands in another file.
    interact: Option<Span>,
    /// For each group of tasks: the routine that it runs when woken, and the one for firing.
    routines: Vec<[Label; 2]>,
    /// For each class and location: the routine that takes one of its choices.
    choices: Vec<Vec<Label>>,
    titles: Vec<(Label, String)>,
    notes: Option<Vec<Note>>,
    /// No task is woken and no timer is started, since whoever runs the program asks each in every state.
    is_exhaustive: bool,
    compares_clocks: bool,
}

/// Turns a network into bytecode. It fails only if the model is too large.
pub fn lower(network: &Network, options: &Options) -> Result<Executable, Diagnostic> {
    write_until_stable(network, options, false)
}

/// For going through all states. Each guard or value of the queries becomes an observable.
pub fn lower_exhaustively(network: &Network, options: &Options) -> Result<Executable, Diagnostic> {
    write_until_stable(network, options, true)
}

fn write_until_stable(network: &Network, options: &Options, is_exhaustive: bool) -> Result<Executable, Diagnostic> {
    let ranges = Ranges::new(&network.world, network.blocks());
    let mut needs = Needs::default();
    loop {
        let layout = Layout::new(network, &needs);
        let mut lowerer = Lowerer { is_exhaustive, ..Lowerer::new(network, &ranges, &needs, &layout, options.trace) };
        lowerer.check_limits()?;
        network.automata.iter().for_each(|automaton| lowerer.automaton(automaton));
        lowerer.environment_timers();
        let setup = lowerer.setup();
        let exhaustive = is_exhaustive.then(|| lowerer.exhaustive(&options.queries));
        let questions = if is_exhaustive { Vec::new() } else { lowerer.questions(&options.queries) };
        lowerer.check_limits()?;
        if !lowerer.found.has_grown_from(&needs) {
            return Ok(lowerer.finish(setup, questions, exhaustive));
        }
        needs = lowerer.found;
    }
}

impl<'n> Lowerer<'n> {
    fn new(network: &'n Network, ranges: &'n Ranges, needs: &'n Needs, layout: &'n Layout, trace: bool) -> Lowerer<'n> {
        let mut asm = Assembler::new(layout.registers);
        let routines = layout.tasks.iter().map(|_| [asm.label(), asm.label()]).collect();
        let choices = network
            .automata
            .iter()
            .map(|automaton| automaton.locations.iter().map(|_| asm.label()).collect())
            .collect();
        Lowerer {
            network,
            world: &network.world,
            ranges,
            needs,
            layout,
            found: needs.clone(),
            asm,
            memory: layout.memory.clone(),
            frame: Frame::new(None, None),
            interact: None,
            routines,
            choices,
            titles: Vec::new(),
            notes: trace.then(Vec::new),
            is_exhaustive: false,
            compares_clocks: false,
        }
    }

    fn check_limits(&self) -> Result<(), Diagnostic> {
        let error = |message: String| Err(Diagnostic::new(Code::Limit, message));
        if self.memory.is_exhausted() {
            let size = |var: &&Var| self.world.instances(var.owner).saturating_mul(self.world.words(&var.ty));
            let error = Diagnostic::new(Code::Limit, format!("the state of a run has more than {MAX_CELLS} values"));
            let largest = self.world.vars.iter().max_by_key(size);
            Err(largest
                .into_iter()
                .fold(error, |error, var| error.label(var.span, format!("the largest variable has {}", size(&var)))))
        } else if self.layout.task_count() > MAX_TASKS {
            error(format!("the model has more than {MAX_TASKS} timers and guards over all its agents and places"))
        } else if self.asm.is_too_long() {
            error(format!(
                "with every call written out in place, the model takes more than {MAX_INSTRUCTIONS} instructions"
            ))
        } else if self.asm.is_out_of_registers() {
            error(format!("the model's code has more than {} distinct constants and local values", Reg::COUNT))
        } else {
            Ok(())
        }
    }

    fn finish(
        self,
        [prepare, start]: [Label; 2],
        questions: Vec<Question>,
        exhaustive: Option<Exhaustive>,
    ) -> Executable {
        let assembly = self.asm.finish(self.titles.iter().map(|(label, _)| *label));
        let address = |label: Label| assembly.labels[label as usize];
        let groups = self.layout.tasks.iter().zip(&self.routines).enumerate().map(|(id, (tasks, [routine, fire]))| {
            let class = if let Some(Type::Agent(class)) = tasks.owner { Some(class) } else { None };
            let role = match (tasks.timer, class) {
                (Some(kind), _) => Role::Timer { kind, fire: address(*fire) },
                (None, Some(class)) if self.layout.classes[class.index()].outcome == Some(id) => {
                    Role::Outcome { order: deployment_order(self.world, class) }
                }
                (None, _) => Role::Interaction,
            };
            let places = class.and_then(|class| self.layout.classes[class.index()].places);
            TaskGroup { role, count: tasks.count, routine: address(*routine), places }
        });
        let has_blocks = |automaton: &Automaton| {
            automaton
                .outcomes
                .iter()
                .any(|rule| !rule.body.is_empty() || automaton.locations.iter().any(|from| !from.abort.is_empty()))
        };
        let mut titles: Vec<(Pc, String)> =
            self.titles.into_iter().map(|(label, title)| (address(label), title)).collect();
        titles.sort_by_key(|(pc, _)| *pc);
        let program = Program {
            groups: groups.collect(),
            questions: questions.into_iter().map(|question| query::resolved(question, &address)).collect(),
            exhaustive: exhaustive.map(|plan| {
                let observables = plan.observables.iter().copied().map(address).collect();
                Exhaustive { resume: address(plan.resume), tidy: address(plan.tidy), observables, ..plan }
            }),
            prepare: address(prepare),
            start: address(start),
            code: assembly.code,
            switches: assembly.switches,
            constants: assembly.constants,
            lists: self.memory.lists,
            graphs: self.world.spaces.iter().map(|space| space.map.graph.clone()).collect(),
            state_registers: self.layout.registers,
            heap_size: self.memory.cells,
            state_size: self.layout.memory.cells,
            data: self.memory.data,
            ring_nodes: self.memory.ring_nodes as u32,
            compares_clocks: self.compares_clocks,
            tier: Default::default(),
            ordered_outcomes: self.network.automata.iter().any(has_blocks),
        };
        Executable { program, sites: assembly.sites, notes: self.notes.unwrap_or_default(), titles }
    }

    /// Starts a routine that the given task runs.
    fn begin(&mut self, label: Label, task: Option<TasksId>, span: Span, title: String) {
        let owner = task.and_then(|task| self.layout.tasks[task].owner.as_ref());
        let (class, actor) = match owner {
            Some(Type::Agent(class)) => (Some(*class), Owner::Agent(*class)),
            Some(Type::Place(space)) => (None, Owner::Place(*space)),
            _ => (None, Owner::Global),
        };
        self.frame = Frame::new(task, class);
        self.asm.next_temporary = self.layout.registers;
        self.asm.site = Site { span, caller: self.interact, actor: Some((actor, Reg::ME)), problem: None };
        self.asm.bind(label);
        self.titles.push((label, title));
    }

    /// Writes the routines of a location so that a fault in an imported protocol also points at its `interact`.
    fn in_location(&mut self, automaton: &Automaton, at: LocationId, write: impl FnOnce(&mut Self)) {
        let is_apart = |span: &Span| span.file != automaton.locations[at].span.file;
        self.interact = automaton.entry_into(at).map(|entry| entry.span).filter(is_apart);
        write(self);
        self.interact = None;
    }

    /// For an instruction that wakes a task, or starts or stops a timer.
    fn schedule(&mut self, op: Op) {
        if !self.is_exhaustive {
            self.asm.emit(op);
        }
    }

    fn give(&mut self, word: Word) {
        let value = self.asm.constant(word);
        self.asm.emit(Op::Return { value });
    }

    /// Frees the temporaries and names that `write` introduces.
    fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let Frame { locals, assignable, alive, me, .. } = &self.frame;
        let (temporaries, locals, assignable, alive, me) =
            (self.asm.next_temporary, locals.len(), assignable.len(), alive.len(), *me);
        let result = crate::with_stack(|| write(self));
        (self.asm.next_temporary, self.frame.me) = (temporaries, me);
        self.frame.locals.truncate(locals);
        self.frame.assignable.truncate(assignable);
        self.frame.alive.truncate(alive);
        result
    }

    fn watched_by<T>(&mut self, watcher: Watcher, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.frame.watcher, watcher);
        let result = write(self);
        self.frame.watcher = outer;
        result
    }

    /// Code that `write` can leave by jumping to the label that it is given.
    fn skippable(&mut self, write: impl FnOnce(&mut Self, Label)) {
        let end = self.asm.label();
        self.scoped(|this| write(this, end));
        self.asm.bind(end);
    }

    /// Emits an instruction whose failure means `problem`, with the register of the offending value.
    fn emit_check(&mut self, span: Span, problem: Problem, value: Reg, op: Op) {
        self.asm.site.problem = Some((problem, value));
        self.asm.emit_at(span, op);
        self.asm.site.problem = None;
    }

    /// Faults if `attempt` jumps to the label that it is given.
    fn or_fail(&mut self, span: Span, problem: Problem, value: Reg, attempt: impl FnOnce(&mut Self, Label)) {
        let (failed, passed) = (self.asm.label(), self.asm.label());
        attempt(self, failed);
        self.asm.jump(passed);
        self.asm.bind(failed);
        self.emit_check(span, problem, value, Op::Fail);
        self.asm.bind(passed);
    }

    fn note(&mut self, note: Note, registers: &[Reg]) {
        let Some(notes) = &mut self.notes else { return };
        notes.push(note);
        let values = std::array::from_fn(|index| registers.get(index).copied().unwrap_or(Reg::ZERO));
        self.asm.emit(Op::Note { note: notes.len() as u32 - 1, values });
    }
}

/// The position of each of a class's agents among all agents.
fn deployment_order(world: &World, class: ClassId) -> Vec<u32> {
    let agents = world.groups.iter().flat_map(|group| group.members.clone().map(|_| group.class));
    (0..).zip(agents).filter(|(_, of)| *of == class).map(|(position, _)| position).collect()
}
