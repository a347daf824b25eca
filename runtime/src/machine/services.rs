//! What the rules hand over to plain Rust, because it is rare, long, or a library's job. Both engines call the same code.

use rand::{RngExt, SeedableRng};
use rand_distr::Exp1;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::Event;
use super::interpreter::Interpreter;
use super::plan::{EXPONENTIALS, Scalar};
use super::values::Run;
use crate::FaultKind;
use crate::bytecode::{Op, Operation, Word, from_real, to_real};

pub type Service = extern "C" fn(&Interpreter, Word, Word, Word, Word) -> Word;

/// The answer of a service that has noted a fault. No value has these bits, which are those of a NaN.
pub const FAILED: Word = Word::MAX;

/// A loop or a pick over more elements than this is refused, as it would exhaust the memory.
const MAX_COLLECTED: Word = 1 << 26;

/// Defines functions of the type [`Service`]. Arguments that one does not name are ignored, and so is an answer of `()`.
macro_rules! services {
    ($($(#[$doc:meta])* fn $name:ident($machine:ident $(, $argument:ident)*) $body:block)*) => {$(
        $(#[$doc])*
        #[inline]
        pub extern "C" fn $name($machine: &Interpreter, a: Word, b: Word, c: Word, d: Word) -> Word {
            let [$($argument,)* ..] = [a, b, c, d];
            $crate::machine::services::Answer::word($body)
        }
    )*};
}
pub(super) use services;

pub trait Answer {
    fn word(self) -> Word;
}

impl Answer for Word {
    fn word(self) -> Word {
        self
    }
}

impl Answer for () {
    fn word(self) -> Word {
        0
    }
}

/// Lends the run's random stream to the library's distributions.
#[inline(always)]
fn with_stream<T>(machine: &Interpreter, draw: impl FnOnce(&mut Xoshiro256PlusPlus) -> T) -> T {
    let cells = &machine.memory[Scalar::Random as usize..][..4];
    let mut seed = [0; 32];
    seed.as_chunks_mut().0.iter_mut().zip(cells).for_each(|(bytes, cell)| *bytes = cell.get().to_le_bytes());
    let mut stream = Xoshiro256PlusPlus::from_seed(seed);
    let drawn = draw(&mut stream);
    cells.iter().zip(stream.state().as_chunks().0).for_each(|(cell, bytes)| cell.set(Word::from_le_bytes(*bytes)));
    drawn
}

fn or_note(machine: &Interpreter, answer: Result<Word, FaultKind>) -> Word {
    answer.inspect_err(|kind| machine.host.noted_fault.set(*kind)).unwrap_or(FAILED)
}

/// Writes the members of some rings to the heap in ascending order, and returns their number.
fn write_members(machine: &Interpreter, rings: impl IntoIterator<Item = Word>, buffer: Word) -> Word {
    let (run, mut members) = (Run(machine), machine.host.members.borrow_mut());
    members.clear();
    for ring in rings {
        let after = |node: &Word| Some(run.next(run.int(*node)).get().1).filter(|next| *next != ring);
        members.extend(std::iter::successors(after(&ring), after).map(|node| run.payload(run.int(node)).get().1));
    }
    members.sort_unstable();
    machine.heap()[buffer as usize..].iter().zip(&*members).for_each(|(cell, member)| cell.set(*member));
    members.len() as Word
}

services! {
    fn compute(machine, pc, a, b) {
        let operation = match machine.plan.program.code[pc as usize] {
            Op::Compute { operation, .. } => operation,
            _ => Operation::Weight,
        };
        or_note(machine, operation.apply(a, b))
    }

    fn draw_exponentials(machine) {
        with_stream(machine, |stream| {
            let cells = &machine.memory[Scalar::Exponentials as usize..][..EXPONENTIALS];
            cells.iter().for_each(|cell| cell.set(from_real(stream.sample(Exp1))));
        });
        Run(machine).scalar(Scalar::ExponentialsLeft).set(EXPONENTIALS as Word)
    }

    fn draw(machine, pc, a, b, c) {
        let Op::Draw { distribution, timer, .. } = machine.plan.program.code[pc as usize] else {
            unreachable!("only that instruction draws")
        };
        or_note(machine, with_stream(machine, |stream| distribution.sample([a, b, c].map(to_real), timer, stream)).map(from_real))
    }

    fn trail_below(machine, count) {
        Word::from(machine.host.trail.borrow_mut().below(u32::try_from(count).unwrap_or(u32::MAX)))
    }

    fn trail_flip(machine, chance) {
        Word::from(machine.host.trail.borrow_mut().flip(to_real(chance)))
    }

    fn trail_weighted(machine, mark, size) {
        let stack = machine.host.stack.borrow();
        let candidates: &[[Word; 2]] = stack[mark as usize..size as usize].as_chunks().0;
        let total: f64 = candidates.iter().map(|[_, weight]| to_real(*weight)).sum();
        let chance = |index: u32| to_real(candidates[index as usize][1]) / total;
        candidates[machine.host.trail.borrow_mut().choose(candidates.len() as u32, chance) as usize][0]
    }

    fn grow_stack(machine, size) {
        let mut stack = machine.host.stack.borrow_mut();
        stack.resize((2 * size).clamp(64, MAX_COLLECTED) as usize, 0);
        Run(machine).scalar(Scalar::StackCapacity).set(stack.len() as Word);
        Run(machine).scalar(Scalar::StackAddress).set(stack.as_mut_ptr().expose_provenance() as Word);
        or_note(machine, if size <= MAX_COLLECTED { Ok(0) } else { Err(FaultKind::TooManyElements) })
    }

    fn fill(machine, address, count, value) {
        machine.heap()[address as usize..][..count as usize].iter().for_each(|cell| cell.set(value))
    }

    /// The two arrays are the same or lie apart.
    fn copy(machine, target, source, count) {
        let [target, source] = [target, source].map(|address| &machine.heap()[address as usize..][..count as usize]);
        target.iter().zip(source).for_each(|(target, source)| target.set(source.get()))
    }

    fn gather(machine, ring, buffer) {
        write_members(machine, [ring], buffer)
    }

    /// Where the search would take longer than testing every agent, it lists them all.
    fn gather_near(machine, nearby, centre, limit) {
        let [space, rings, buffer, agents] = std::array::from_fn(|field| machine.plan.program.lists[nearby as usize + field]);
        match machine.host.routers.borrow_mut()[space as usize].ball(centre as u32, limit, agents as usize / 2) {
            Some(places) => write_members(machine, places.iter().map(|place| Word::from(rings + place)), buffer.into()),
            None => (0..agents).zip(&machine.heap()[buffer as usize..]).map(|(agent, cell)| cell.set(agent.into())).count() as Word,
        }
    }

    fn hops(machine, space, a, b) {
        Word::from(machine.host.routers.borrow_mut()[space as usize].hops(a as u32, b as u32))
    }

    fn within_hops(machine, space, a, b, limit) {
        Word::from(machine.host.routers.borrow_mut()[space as usize].within_hops(a as u32, b as u32, limit))
    }

    fn distance(machine, space, a, b) {
        from_real(machine.host.routers.borrow_mut()[space as usize].distance(a as u32, b as u32))
    }

    /// Describing this fault needs no second run, which would be a long one.
    fn note_endless(machine, task) {
        machine.host.endless_task.set(Some(task as u32))
    }

    /// Names the event whose values `tell` brings.
    fn note(machine, note) {
        machine.host.note.set(note as u32)
    }

    fn tell(machine, a, b, c, d) {
        let event = Event { time: machine.now(), note: machine.host.note.get(), values: [a, b, c, d] };
        machine.host.listener.borrow_mut().iter_mut().for_each(|listener| listener(event))
    }
}
