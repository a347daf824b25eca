//! The engine that carries out the rules as it meets them. It needs no preparation, and checks every access.

use std::cell::Cell;

use super::Host;
use super::engine::{Array, Engine, Flow, Primitive, Store};
use super::plan::{FIRST_REGISTER, FIXED_WORDS, Group, Plan};
use super::services::Service;
use super::values::Run;
use crate::bytecode::{Pc, Reg, Word, to_real};
use crate::fault::{FaultKind, Trap};

/// A view of a machine. Services get one too, whichever engine calls them.
pub struct Interpreter<'m, 'p> {
    pub plan: &'m Plan<'p>,
    pub host: &'m Host<'p>,
    pub memory: &'m [Cell<Word>],
    /// The start of `memory`, with a length that spares checking the index of a register.
    fixed: &'m [Cell<Word>; FIXED_WORDS],
}

pub enum Exit {
    Leave,
    Jump(Pc),
    Return(Word),
    Trap(Trap),
}

impl<'m, 'p> Interpreter<'m, 'p> {
    #[inline(always)]
    pub fn new(plan: &'m Plan<'p>, host: &'m Host<'p>, memory: &'m mut [Word]) -> Interpreter<'m, 'p> {
        let memory = Cell::from_mut(memory).as_slice_of_cells();
        Interpreter { plan, host, memory, fixed: memory.first_chunk().expect("the plan has room for the registers") }
    }

    #[inline(always)]
    pub fn now(&self) -> f64 {
        to_real(self.register(Reg::NOW))
    }

    pub fn heap(&self) -> &'m [Cell<Word>] {
        &self.memory[self.plan.heap.0..]
    }

    #[inline(always)]
    pub fn group_of(&self, task: Word) -> usize {
        self.load(self.plan.group_of_task.into(), task) as usize
    }

    #[inline(never)]
    pub fn interpret(&self, mut pc: Pc) -> Result<Word, Trap> {
        let code = &self.plan.program.code[..];
        loop {
            match Run(self).execute(pc, &code[pc as usize]) {
                Ok(()) => pc += 1,
                Err(Exit::Jump(to)) => {
                    // A real branch lets the processor run ahead; a conditional move would make it wait.
                    std::hint::cold_path();
                    pc = to;
                }
                Err(Exit::Return(value)) => return Ok(value),
                Err(exit) => return Err(exit.trap()),
            }
        }
    }

    /// The fault of a task whose next step is one of many without end. It becomes the running task.
    #[cold]
    pub fn endless(&self, task: u32) -> Trap {
        let (run, group) = (Run(self), &self.plan.groups[self.group_of(task.into())]);
        run.enter(group, run.int(task));
        Trap { pc: run.action(group, run.int(task)).1 as Pc, kind: FaultKind::NoTimePasses }
    }

    #[inline(always)]
    fn word(&self, address: usize) -> &Cell<Word> {
        &self.memory[address]
    }
}

impl Exit {
    /// Nothing else leaves the rules as a whole.
    #[inline(always)]
    pub fn trap(self) -> Trap {
        let Exit::Trap(trap) = self else { unreachable!("loops and routines catch their own exits") };
        trap
    }
}

#[inline(always)]
fn position(array: Array, index: Word) -> usize {
    array.first.wrapping_add((index as usize).wrapping_mul(array.stride))
}

impl Engine for Interpreter<'_, '_> {
    type Value = Word;
    type Variable = Cell<Word>;
    type Exit = Exit;

    #[inline(always)]
    fn plan(&self) -> &Plan<'_> {
        self.plan
    }

    #[inline(always)]
    fn is_exhaustive(&self) -> bool {
        self.plan.program.exhaustive.is_some()
    }

    #[inline(always)]
    fn constant(&self, word: Word) -> Word {
        word
    }

    #[inline(always)]
    fn apply(&self, primitive: Primitive, a: Word, b: Word) -> Word {
        primitive.apply(a, b)
    }

    #[inline(always)]
    fn select(&self, condition: Word, then: Word, otherwise: Word) -> Word {
        std::hint::select_unpredictable(condition != 0, then, otherwise)
    }

    #[inline(always)]
    fn load(&self, array: Array, index: Word) -> Word {
        let at = position(array, index);
        match array.store {
            Store::Scalars => self.fixed[at].get(),
            Store::Words => self.word(at).get(),
            Store::Halves => Word::from((self.word(at / 2).get() >> (at % 2 * 32)) as u32),
            Store::Lists => Word::from(self.plan.program.lists[at]),
            Store::Stack => self.host.stack.borrow()[at],
        }
    }

    #[inline(always)]
    fn store(&self, array: Array, index: Word, value: Word) {
        let at = position(array, index);
        match array.store {
            Store::Scalars => self.fixed[at].set(value),
            Store::Words => self.word(at).set(value),
            Store::Halves => {
                let shift = at % 2 * 32;
                self.word(at / 2)
                    .update(|word| word & !(Word::from(u32::MAX) << shift) | Word::from(value as u32) << shift);
            }
            Store::Lists => unreachable!("the lists are only read"),
            Store::Stack => self.host.stack.borrow_mut()[at] = value,
        }
    }

    #[inline(always)]
    fn register(&self, register: Reg) -> Word {
        self.fixed[FIRST_REGISTER + usize::from(register.0)].get()
    }

    #[inline(always)]
    fn set_register(&self, register: Reg, value: Word) {
        self.fixed[FIRST_REGISTER + usize::from(register.0)].set(value);
    }

    #[inline(always)]
    fn variable(&self, value: Word) -> Cell<Word> {
        Cell::new(value)
    }

    #[inline(always)]
    fn get(&self, variable: &Cell<Word>) -> Word {
        variable.get()
    }

    #[inline(always)]
    fn set(&self, variable: &Cell<Word>, value: Word) {
        variable.set(value);
    }

    #[inline(always)]
    fn service(&self, service: Service, [a, b, c, d]: [Word; 4]) -> Word {
        service(self, a, b, c, d)
    }

    #[inline(always)]
    fn branch(
        &self,
        condition: Word,
        is_rare: bool,
        then: impl FnOnce() -> Flow<Self>,
        otherwise: impl FnOnce() -> Flow<Self>,
    ) -> Flow<Self> {
        if condition == 0 {
            return otherwise();
        } else if is_rare {
            std::hint::cold_path();
        }
        then()
    }

    #[inline(always)]
    fn repeat(&self, mut body: impl FnMut() -> Flow<Self>) -> Flow<Self> {
        loop {
            match body() {
                Ok(()) => {}
                Err(Exit::Leave) => return Ok(()),
                exit => return exit,
            }
        }
    }

    #[inline(always)]
    fn leave(&self) -> Exit {
        Exit::Leave
    }

    #[inline(always)]
    fn with_group(&self, task: Word, _: &[u32], mut body: impl FnMut(&Group) -> Flow<Self>) -> Flow<Self> {
        body(&self.plan.groups[self.group_of(task)])
    }

    #[inline(always)]
    fn call(&self, routine: Word, _: &[Pc]) -> Flow<Self, Word> {
        self.interpret(routine as Pc).map_err(Exit::Trap)
    }

    #[inline(always)]
    fn jump(&self, to: Pc) -> Exit {
        Exit::Jump(to)
    }

    #[inline(always)]
    fn switch(&self, index: Word, targets: &[Pc]) -> Exit {
        Exit::Jump(targets[index as usize])
    }

    #[inline(always)]
    fn give(&self, value: Word) -> Exit {
        Exit::Return(value)
    }

    #[inline(always)]
    fn fail(&self, pc: Word, kind: FaultKind) -> Exit {
        Exit::Trap(Trap { pc: pc as Pc, kind })
    }

    #[inline(always)]
    fn fail_as_noted(&self, pc: Pc) -> Exit {
        Exit::Trap(Trap { pc, kind: self.host.noted_fault.get() })
    }
}
