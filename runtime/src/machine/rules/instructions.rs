//! What each instruction of the bytecode does.

use super::chance::STACK;
use crate::FaultKind;
use crate::bytecode::{Op, Operation, Pc, Reg};
use crate::machine::engine::{Array, Engine, Flow, Store};
use crate::machine::plan::{Scalar, Stage};
use crate::machine::values::{Cell, Int, Run};
use crate::machine::{drawn, services};

impl<'e, E: Engine> Run<'e, E> {
    #[inline(always)]
    pub fn execute(self, pc: Pc, op: &Op) -> Flow<E> {
        let int = |register: Reg| self.register(register);
        let real = |register: Reg| self.real_register(register);
        let set = |register: Reg, value: Int<'e, E>| self.set_register(register, value);
        let task = |group: u32, index: Reg| int(index) + self.group(group).first;
        let stack_size = self.scalar(Scalar::StackSize);
        match *op {
            Op::Move { dst, src } => set(dst, int(src)),
            Op::Update { dst, src, to } => {
                self.jump_if(int(dst).is(int(src)), to)?;
                set(dst, int(src));
            }
            Op::Load { dst, base, index } => set(dst, self.heap(base, int(index)).get()),
            Op::LoadCell { dst, base, row, stride, index } => {
                set(dst, self.heap(base, int(row) * stride + int(index)).get())
            }
            Op::Store { src, base, index } => self.heap(base, int(index)).set(int(src)),
            Op::StoreChanged { src, base, index, to } => {
                let cell = self.heap(base, int(index));
                self.jump_if(cell.get().is(int(src)), to)?;
                cell.set(int(src));
            }
            Op::Bump { base, index, by } => _ = self.heap(base, int(index)).add(by),
            Op::Offset { dst, row, stride, index, base } => set(dst, int(row) * stride + int(index) + base),
            Op::Fill { src, base, index, count } => {
                self.delegate(services::fill, [int(index) + base, self.int(count), int(src)])
            }
            Op::Copy { target, source, count } => {
                self.delegate(services::copy, [int(target), int(source), self.int(count)])
            }
            Op::Lookup { dst, base, index } => set(dst, self.listed(base, int(index))),

            Op::AddInt { dst, a, b } => set(dst, self.fitting(pc, int(a) + int(b))?),
            Op::SubInt { dst, a, b } => set(dst, self.fitting(pc, int(a) - int(b))?),
            Op::Compute { operation, dst, a, b } => set(dst, self.compute(pc, operation, int(a), int(b))?),
            Op::CheckRange { value, low, high } => {
                let count = (i64::from(high) - i64::from(low) + 1).max(0);
                self.require((int(value) - low).below(count), pc, FaultKind::Check)?;
            }
            Op::Fail => return Err(self.0.fail(self.int(pc).1, FaultKind::Check)),

            Op::Jump { to } => return Err(self.0.jump(to)),
            Op::JumpIfEq { a, b, to } => self.jump_if(int(a).is(int(b)), to)?,
            Op::JumpIfNe { a, b, to } => self.jump_if(int(a).is_not(int(b)), to)?,
            Op::JumpIfLt { a, b, to } => self.jump_if(int(a).lt(int(b)), to)?,
            Op::JumpIfLe { a, b, to } => self.jump_if(int(a).le(int(b)), to)?,
            Op::JumpIfEqReal { a, b, to } => self.jump_if(real(a).is(real(b)), to)?,
            Op::JumpIfNeReal { a, b, to } => self.jump_if(real(a).is_not(real(b)), to)?,
            Op::JumpIfLtReal { a, b, to } => self.jump_if(real(a).lt(real(b)), to)?,
            Op::JumpIfLeReal { a, b, to } => self.jump_if(real(a).le(real(b)), to)?,
            Op::JumpIfCell { base, index, low, span, inside, to } => {
                let is_outside = int(span).below(self.heap(base, int(index)).get() - int(low));
                self.jump_if(is_outside.is(i32::from(!inside)), to)?;
            }
            Op::Switch { base, index, table, count } => {
                let targets = &self.0.plan().program.switches[table as usize..][..count as usize];
                return Err(self.0.switch(self.heap(base, int(index)).get().1, targets));
            }
            Op::Return { value } => return Err(self.0.give(int(value).1)),

            Op::Next { item, cursor, end, to } => self.next_item([item, cursor, end], to, |position| position)?,
            Op::NextListed { item, cursor, end, to } => {
                self.next_item([item, cursor, end], to, |position| self.listed(0, position))?
            }
            Op::NextCollected { item, cursor, end, to } => {
                self.next_item([item, cursor, end], to, |position| self.at(STACK, position).get())?;
            }
            Op::Row { cursor, end, base, index } => {
                let row = int(index);
                set(cursor, self.listed(base, row));
                set(end, self.listed(base + 1, row));
            }

            Op::Mark { dst } => set(dst, stack_size.get()),
            Op::Release { mark } => stack_size.set(int(mark)),
            Op::Collect { item } => self.push(pc, [int(item)])?,
            Op::CollectWeighted { item, weight } => {
                let weight = self.compute(pc, Operation::Weight, int(weight), self.int(0))?;
                self.try_when(weight.real().gt(0.0), || self.push(pc, [int(item), weight]))?;
            }

            Op::PickCollected { dst, mark, to } => {
                let mark = int(mark);
                let count = stack_size.get() - mark;
                self.jump_if(count.is(0), to)?;
                set(dst, self.at(STACK, mark + self.random_below(count)).get());
                stack_size.set(mark);
            }
            Op::PickWeighted { dst, mark, to } => {
                let (mark, size) = (int(mark), stack_size.get());
                self.jump_if(size.is(mark), to)?;
                set(dst, self.pick_weighted(mark, size)?);
                stack_size.set(mark);
            }
            Op::PickBetween { dst, first, end, to } => set(dst, self.pick_between(int(first), int(end), to)?),
            Op::PickInRow { dst, base, index, to } => {
                let position =
                    self.pick_between(self.listed(base, int(index)), self.listed(base + 1, int(index)), to)?;
                set(dst, self.listed(0, position));
            }
            Op::Flip { probability, heads, to } => {
                let chance = real(probability);
                self.require(self.int(0.0).real().le(chance) & chance.le(1.0), pc, FaultKind::BadProbability)?;
                self.jump_if(self.flip(chance).is(i32::from(heads)), to)?;
            }
            Op::Draw { distribution, dst, a, b, c, .. } => {
                set(dst, self.draw(pc, distribution, [int(a), int(b), int(c)])?)
            }

            Op::Hops { dst, space, a, b } => set(dst, self.service(services::hops, [self.int(space), int(a), int(b)])),
            Op::WithinHops { dst, space, a, b, limit } => {
                set(dst, self.service(services::within_hops, [self.int(space), int(a), int(b), int(limit)]));
            }
            Op::GridHops { dst, width, a, b } => {
                let apart = |a: Int<'e, E>, b: Int<'e, E>| a.lt(b).select(b - a, a - b);
                set(dst, apart(int(a) % width, int(b) % width) + apart(int(a) / width, int(b) / width));
            }
            Op::Distance { dst, space, a, b } => {
                set(dst, self.service(services::distance, [self.int(space), int(a), int(b)]))
            }

            Op::Join { nodes, member, rings, index } => self.join(int(member) + nodes, int(index) + rings, int(member)),
            Op::Leave { nodes, member } => self.leave(int(member) + nodes),
            Op::Gather { count, buffer, rings, index } => {
                set(count, self.service(services::gather, [int(index) + rings, self.int(buffer)]));
            }
            Op::GatherNear { count, nearby, index, limit } => {
                set(count, self.service(services::gather_near, [self.int(nearby), int(index), int(limit)]));
            }

            Op::Wake { group, index } => match self.group(group).stage {
                Stage::Timers => self.wake_any(task(group, index)),
                stage => self.wake(task(group, index), stage),
            },
            Op::Watch { group, nodes, rings, index } => {
                self.join(int(Reg::ME) + nodes, int(index) + rings, task(group, Reg::ME))
            }
            Op::Notify { rings, index } => self.notify(int(index) + rings)?,
            Op::Alarm { group, time } => self.when(real(time).gt(real(Reg::NOW_END)), || {
                self.delegate(drawn::set_alarm, [task(group, Reg::ME), int(time)]);
            }),
            Op::QueryAlarm { time } => {
                let alarm = self.scalar(Scalar::QueryAlarm);
                self.when(real(Reg::NOW_START).le(real(time)) & real(time).lt(alarm.real()), || alarm.set(int(time)));
            }
            Op::Touch { queries } => {
                let touched = self.scalar(Scalar::TouchedQueries);
                touched.set(touched.get() | queries as i64);
            }

            Op::Ready { group, index, to } => self.set_ready(task(group, index), to),
            Op::Unready { group, index } => self.set_unready(task(group, index)),
            Op::Finish { group, to } => self.finish(task(group, Reg::ME), to),
            Op::Start { group, index } => self.start(self.group(group), task(group, index)),
            Op::Stop { group, index } => self.stop(self.group(group), task(group, index)),
            Op::Pause { group, index } => self.delegate(drawn::pause, [task(group, index)]),
            Op::Resume { group, index } => self.delegate(drawn::resume, [task(group, index)]),

            Op::Note { note, values } => {
                let [first, second, third, fourth] = values;
                self.delegate(services::note, [self.int(note)]);
                self.delegate(services::tell, [int(first), int(second), int(third), int(fourth)]);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn heap(self, base: u32, index: Int<'e, E>) -> Cell<'e, E> {
        self.at(self.0.plan().heap.skip(base), index)
    }

    #[inline(always)]
    fn listed(self, base: u32, index: Int<'e, E>) -> Int<'e, E> {
        self.at(Array::new(Store::Lists, base as usize), index).get()
    }

    #[inline(always)]
    fn next_item(self, [item, cursor, end]: [Reg; 3], to: Pc, value: impl FnOnce(Int<'e, E>) -> Int<'e, E>) -> Flow<E> {
        let position = self.register(cursor);
        self.try_when(position.lt(self.register(end)), || {
            self.set_register(cursor, position + 1);
            self.set_register(item, value(position));
            Err(self.0.jump(to))
        })
    }

    /// Jumps if there is nothing to pick.
    #[inline(always)]
    fn pick_between(self, first: Int<'e, E>, end: Int<'e, E>, to: Pc) -> Flow<E, Int<'e, E>> {
        self.rarely(end.le(first), || Err(self.0.jump(to)))?;
        Ok(first + self.random_below(end - first))
    }

    #[inline(always)]
    fn push<const N: usize>(self, pc: Pc, words: [Int<'e, E>; N]) -> Flow<E> {
        let size = self.scalar(Scalar::StackSize).add(N as u32);
        self.rarely(self.scalar(Scalar::StackCapacity).get().lt(size), || {
            self.unless_failed(pc, self.service(services::grow_stack, [size])).map(drop)
        })?;
        for (offset, word) in (0..).zip(words) {
            self.at(Array::new(Store::Stack, offset), size - N as u32).set(word);
        }
        Ok(())
    }
}
