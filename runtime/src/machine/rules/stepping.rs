//! The alternation of settling and timed steps. `docs/semantics.md` gives the rules.

use crate::bytecode::{Fired, Reg};
use crate::machine::engine::{Engine, Flow};
use crate::machine::plan::{Group, Scalar, Stage, Vigil};
use crate::machine::values::{Int, Real, Run, Variable};
use crate::machine::{drawn, round, services};
use crate::{FaultKind, instant};

/// The steps of an instant are counted in lots of this many, which is less than the allowance for one task.
const STEPS_BETWEEN_CHECKS: u32 = 997;

/// Where `proceed` takes up the run.
#[derive(Clone, Copy)]
pub enum Entry {
    /// Finds out what happens next.
    Draw,
    /// Lets happen what was found.
    Advance,
    /// Settles, and no more.
    Settle,
}

/// Why something happens next.
#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    Race,
    Alarms,
    DrawnTimer,
}

impl<'e, E: Engine> Run<'e, E> {
    /// Takes steps until the queries need attention: after a step, which sets `HasStepped`, or before the next.
    #[inline(always)]
    pub fn proceed(self, entry: Int<'e, E>) -> Flow<E> {
        let entry = self.variable(entry);
        self.scalar(Scalar::HasStepped).set(0);
        self.0.repeat(|| {
            let [time, total] = [0.0; 2].map(|zero| self.variable(zero));
            let take_up = || {
                time.set(self.scalar(Scalar::UpcomingTime).real());
                total.set(self.scalar(Scalar::TotalRate).real());
                Ok(())
            };
            self.0.branch(entry.get().is_not(Entry::Draw as u32).1, true, take_up, || {
                total.set(self.total_rate());
                time.set(self.upcoming_time(total.real())?);
                let hand_over = || {
                    self.scalar(Scalar::UpcomingTime).set(time.real());
                    self.scalar(Scalar::TotalRate).set(total.real());
                    Err(self.0.leave())
                };
                self.rarely(self.scalar(Scalar::Alarm).real().le(time.real()), hand_over)?;
                self.rarely(self.scalar(Scalar::EventLimit).get().le(self.scalar(Scalar::Events).get()), hand_over)
            })?;
            let has_changed = self.variable(0);
            self.try_when(entry.get().is_not(Entry::Settle as u32), || {
                self.advance(time.real(), total.real(), &has_changed)
            })?;
            self.settle(&has_changed)?;
            self.leave_if(entry.get().is(Entry::Settle as u32))?;
            entry.set(Entry::Draw as u32);
            self.try_when(has_changed.get().is_not(0), || {
                self.scalar(Scalar::Steps).add(1);
                let is_due = self.scalar(Scalar::LookFrom).real().le(self.now());
                self.try_when(self.touched_queries().is_not(0) | is_due, || {
                    self.try_when(is_due.not(), || self.keep_vigils())?;
                    self.try_when(self.touched_queries().is_not(0) | is_due, || {
                        self.scalar(Scalar::HasStepped).set(1);
                        Err(self.0.leave())
                    })
                })
            })
        })
    }

    #[inline(always)]
    fn touched_queries(self) -> Int<'e, E> {
        self.scalar(Scalar::TouchedQueries).get() & self.scalar(Scalar::QueryMask).get()
    }

    /// Spares handing over for a touch that changes nothing.
    #[inline(always)]
    fn keep_vigils(self) -> Flow<E> {
        for Vigil { bit, guards } in &self.0.plan().vigils {
            self.try_when((self.touched_queries() & *bit as i64).is_not(0), || {
                self.0.repeat(|| {
                    for (routine, uneventful) in guards {
                        self.leave_if(self.call(*routine, &[*routine])?.is_not(*uneventful))?;
                    }
                    let touched = self.scalar(Scalar::TouchedQueries);
                    touched.set(touched.get() & !*bit as i64);
                    Err(self.0.leave())
                })
            })?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn now(self) -> Real<'e, E> {
        self.real_register(Reg::NOW)
    }

    #[inline(always)]
    pub fn set_time(self, time: Real<'e, E>) {
        self.set_register(Reg::NOW, time);
        if self.0.plan().program.compares_clocks {
            self.set_register(Reg::NOW_START, time * instant::start_of(1.0));
            self.set_register(Reg::NOW_END, time * instant::end_of(1.0));
        }
    }

    /// Infinite in a deadlock.
    #[inline(always)]
    fn upcoming_time(self, total: Real<'e, E>) -> Flow<E, Real<'e, E>> {
        let has_agenda = self.0.plan().has_agenda();
        let due = if has_agenda { self.service(drawn::next_due, [total.bits()]) } else { self.int(f64::INFINITY) };
        let upcoming = self.variable(due);
        self.try_when(total.gt(0.0), || {
            let time = self.now() + self.random_exponential()? / total;
            if !has_agenda {
                upcoming.set(time);
                return Ok(());
            }
            self.when(time.lt(due), || {
                upcoming.set(time);
                self.scalar(Scalar::UpcomingCause).set(Cause::Race as u32);
            });
            Ok(())
        })?;
        Ok(upcoming.real())
    }

    #[inline(always)]
    fn advance(self, time: Real<'e, E>, total: Real<'e, E>, has_changed: &Variable<'e, E>) -> Flow<E> {
        let plan = self.0.plan();
        self.scalar(Scalar::Events).add(1);
        self.set_time(time);
        let is_race = if plan.has_agenda() {
            self.scalar(Scalar::UpcomingCause).get().is(Cause::Race as u32)
        } else {
            self.int(1)
        };
        self.either(
            is_race,
            || self.race(total, |group, timer| self.fire(group, timer, has_changed)),
            || {
                let timer = self.service(drawn::take_due, []);
                self.try_when(timer.is_not(drawn::NO_TIMER), || {
                    self.0.with_group(timer.1, &plan.drawn_groups, |group| self.fire(group, timer, has_changed))
                })
            },
        )
    }

    #[inline(always)]
    fn fire(self, group: &Group, timer: Int<'e, E>, has_changed: &Variable<'e, E>) -> Flow<E> {
        let result = self.take_step(group, timer)?;
        has_changed.set(1);
        self.rarely(result.is_not(Fired::Stepped as u32), || {
            has_changed.set(0);
            self.when(result.is(Fired::Blocked as u32), || self.park(group, timer));
            Ok(())
        })
    }

    #[inline(always)]
    fn settle(self, has_changed: &Variable<'e, E>) -> Flow<E> {
        let plan = self.0.plan();
        let [with_outcomes, with_steps, _] = plan.stages.each_ref().map(|groups| !groups.is_empty());
        self.0.repeat(|| {
            if with_outcomes {
                self.try_while(|| self.has_woken(Stage::Outcomes), || self.outcome_round(has_changed))?;
            }
            if !with_steps {
                return Err(self.0.leave());
            }
            self.drain(Stage::Interaction, |group, task| self.review(group, task).map(drop))?;
            let ready = self.scalar(Scalar::ReadyCount).get();
            self.leave_if(ready.is(0))?;
            // A choice of one uses no chance, so that a run with a fixed start can be recognised and copied.
            let chosen = self.variable(0);
            self.when(ready.is_not(1), || chosen.set(self.random_below(ready)));
            let task = self.at(plan.ready, chosen.get()).get();
            has_changed.set(1);
            self.in_stage(Stage::Interaction, task, |group| self.take_step(group, task).map(drop))
        })?;
        self.drain(Stage::Timers, |group, timer| self.refresh(group, timer))
    }

    #[inline(always)]
    fn in_stage(self, stage: Stage, task: Int<'e, E>, body: impl FnMut(&Group) -> Flow<E>) -> Flow<E> {
        self.0.with_group(task.1, &self.0.plan().stages[stage as usize], body)
    }

    #[inline(always)]
    fn drain(self, stage: Stage, mut visit: impl FnMut(&Group, Int<'e, E>) -> Flow<E>) -> Flow<E> {
        self.try_while(
            || self.has_woken(stage),
            || {
                let task = self.dequeue(stage);
                self.rest(task);
                self.in_stage(stage, task, |group| visit(group, task))
            },
        )
    }

    /// An agent that nothing has woken still has no true predicate, so it need not be visited.
    #[inline(always)]
    fn outcome_round(self, has_changed: &Variable<'e, E>) -> Flow<E> {
        if self.0.plan().program.ordered_outcomes {
            self.0.repeat(|| {
                let task = self.service(round::next_task, []);
                self.leave_if(task.is(round::OVER))?;
                self.rest(task);
                self.in_stage(Stage::Outcomes, task, |group| self.review(group, task).map(drop))
            })?;
        } else {
            self.drain(Stage::Outcomes, |group, task| self.review(group, task).map(drop))?;
        }
        self.try_when(self.scalar(Scalar::FinishingCount).get().is_not(0), || {
            has_changed.set(1);
            self.take_outcomes()
        })
    }

    /// All that have an outcome take it together.
    #[inline(always)]
    pub fn take_outcomes(self) -> Flow<E> {
        self.try_while(
            || self.scalar(Scalar::FinishingCount).get().is_not(0),
            || {
                let task = self.at(self.0.plan().finishing, self.scalar(Scalar::FinishingCount).add(-1)).get();
                self.in_stage(Stage::Outcomes, task, |group| self.act(group, task).map(drop))
            },
        )
    }

    #[inline(always)]
    fn take_step(self, group: &Group, task: Int<'e, E>) -> Flow<E, Int<'e, E>> {
        self.rarely(self.scalar(Scalar::UncheckedSteps).add(1).is(STEPS_BETWEEN_CHECKS), || {
            self.scalar(Scalar::UncheckedSteps).set(0);
            self.when(self.now().gt(self.scalar(Scalar::InstantEnd).real()), || {
                self.scalar(Scalar::InstantEnd).set(self.now() * instant::end_of(1.0));
                self.scalar(Scalar::StepsInInstant).set(0);
            });
            let steps = self.scalar(Scalar::StepsInInstant).add(STEPS_BETWEEN_CHECKS);
            self.try_when(self.scalar(Scalar::InstantLimit).get().lt(steps), || {
                self.delegate(services::note_endless, [task]);
                Err(self.0.fail(self.int(0).1, FaultKind::NoTimePasses))
            })
        })?;
        self.act(group, task)
    }
}
