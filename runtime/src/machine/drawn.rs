//! What is due at a set time: timers whose delay is drawn once, and the alarms of tasks that compare a clock.

use super::agenda::Agenda;
use super::interpreter::Interpreter;
use super::plan::{Plan, Scalar};
use super::rules::Cause;
use super::services::services;
use super::values::Run;
use crate::bytecode::{Word, from_real, to_real};
use crate::instant;

pub const NO_TIMER: Word = -1;

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Off,
    /// It reads its parameters once the model has settled.
    Fresh,
    Running,
    /// It fires in this instant.
    Due,
    /// Blocked, until something that it watches changes.
    Parked,
    /// Paused with time remaining.
    Held,
}

#[derive(Clone, Copy, Default)]
struct Timer {
    /// When it fires, or what remains of it while it is paused.
    time: f64,
    /// Its position in `due`.
    slot: u32,
    phase: Phase,
    is_paused: bool,
    /// An `every` that will only restart, until something that it watches changes.
    is_idle: bool,
}

#[derive(Clone)]
pub struct Drawn {
    /// By task. Empty if no timer is drawn.
    timers: Vec<Timer>,
    running: Agenda,
    due: Vec<u32>,
    idle_timers: usize,
    alarms: Agenda,
}

impl Drawn {
    pub fn new(plan: &Plan) -> Drawn {
        let [timers, alarms] =
            [!plan.drawn_groups.is_empty(), plan.has_alarms].map(|any| if any { plan.task_count as usize } else { 0 });
        let (running, alarms) = (Agenda::new(timers), Agenda::new(alarms));
        Drawn { timers: vec![Timer::default(); timers], running, due: Vec::new(), idle_timers: 0, alarms }
    }

    /// Copies without allocating.
    pub fn restore(&mut self, saved: &Drawn) {
        self.timers.copy_from_slice(&saved.timers);
        self.due.clone_from(&saved.due);
        self.running.restore(&saved.running);
        self.alarms.restore(&saved.alarms);
        self.idle_timers = saved.idle_timers;
    }

    #[inline(always)]
    fn enter(&mut self, machine: &Interpreter, id: Word, phase: Phase, is_deaf: bool) {
        self.timers[id as usize].phase = phase;
        Run(machine).set_deaf(Run(machine).int(id), is_deaf);
    }

    #[inline(always)]
    fn stop(&mut self, machine: &Interpreter, id: Word) {
        let Timer { phase, slot, .. } = self.timers[id as usize];
        if phase == Phase::Running {
            self.running.remove(id as u32);
        } else if phase == Phase::Due {
            self.timers[self.due[self.due.len() - 1] as usize].slot = slot;
            self.due.swap_remove(slot as usize);
        }
        self.set_idle(id, false);
        self.enter(machine, id, Phase::Off, true);
    }

    #[inline(always)]
    fn schedule(&mut self, machine: &Interpreter, id: Word, delay: f64) {
        let timer = &mut self.timers[id as usize];
        timer.time = if timer.is_paused { delay } else { machine.now() + delay };
        let Timer { time, is_paused, is_idle, .. } = *timer;
        self.enter(machine, id, if is_paused { Phase::Held } else { Phase::Running }, !is_idle);
        if !is_paused {
            self.running.no_later_than(id as u32, time);
        }
    }

    #[inline(always)]
    fn set_idle(&mut self, id: Word, is_idle: bool) {
        let was_idle = std::mem::replace(&mut self.timers[id as usize].is_idle, is_idle);
        self.idle_timers = self.idle_timers + usize::from(is_idle) - usize::from(was_idle);
    }

    /// One of the timers of this instant, uniformly at random.
    fn take_due(&mut self, machine: &Interpreter) -> Word {
        let run = Run(machine);
        while let Some(id) = self.running.pop_until(instant::end_of(machine.now())) {
            let timer = &mut self.timers[id as usize];
            (timer.phase, timer.slot) = (Phase::Due, self.due.len() as u32);
            self.due.push(id);
        }
        let slot = if self.due.len() == 1 { 0 } else { run.random_below(run.int(self.due.len() as Word)).1 };
        let id = Word::from(self.due[slot as usize]);
        self.stop(machine, id);
        // Delays too short to leave the instant must still add up.
        run.set_time(run.int(machine.now().max(self.timers[id as usize].time)).real());
        id
    }
}

services! {
    fn start(machine, id) {
        let drawn = &mut *machine.host.drawn.borrow_mut();
        drawn.stop(machine, id);
        drawn.enter(machine, id, Phase::Fresh, false);
        Run(machine).wake_any(Run(machine).int(id))
    }

    fn stop(machine, id) {
        machine.host.drawn.borrow_mut().stop(machine, id)
    }

    fn schedule(machine, id, delay) {
        machine.host.drawn.borrow_mut().schedule(machine, id, to_real(delay))
    }

    fn pause(machine, id) {
        let drawn = &mut *machine.host.drawn.borrow_mut();
        let timer = &mut drawn.timers[id as usize];
        timer.is_paused = true;
        if let Timer { phase: Phase::Running | Phase::Due | Phase::Parked, time, .. } = *timer {
            drawn.stop(machine, id);
            drawn.schedule(machine, id, (time - machine.now()).max(0.0));
        }
    }

    fn resume(machine, id) {
        let drawn = &mut *machine.host.drawn.borrow_mut();
        let timer = &mut drawn.timers[id as usize];
        timer.is_paused = false;
        if let Timer { phase: Phase::Held, time, .. } = *timer {
            drawn.schedule(machine, id, time);
        }
    }

    /// The timer fired and found itself blocked. An `every` has restarted even so.
    fn park(machine, id) {
        let drawn = &mut *machine.host.drawn.borrow_mut();
        if drawn.timers[id as usize].phase == Phase::Fresh {
            drawn.set_idle(id, true);
        } else {
            drawn.stop(machine, id);
            drawn.enter(machine, id, Phase::Parked, false);
        }
    }

    /// Lets a woken timer see the settled state, and answers whether it needs a delay.
    fn refresh(machine, id) {
        let drawn = &mut *machine.host.drawn.borrow_mut();
        let phase = drawn.timers[id as usize].phase;
        match phase {
            Phase::Fresh => {}
            Phase::Parked => drawn.schedule(machine, id, 0.0),
            _ => drawn.set_idle(id, false),
        }
        Word::from(phase == Phase::Fresh)
    }

    fn set_alarm(machine, task, time) {
        machine.host.drawn.borrow_mut().alarms.no_later_than(task as u32, to_real(time))
    }

    /// Answers with the time of the next timer or alarm. Timers that can only restart do not keep a run from being in a deadlock.
    fn next_due(machine, total_rate) {
        let (drawn, now) = (machine.host.drawn.borrow(), machine.now());
        let (timer, alarm) = (if drawn.due.is_empty() { drawn.running.earliest() } else { now }, drawn.alarms.earliest());
        let is_live = to_real(total_rate) > 0.0 || drawn.running.len() + drawn.due.len() > drawn.idle_timers;
        let (time, cause) = if alarm < f64::INFINITY && alarm <= instant::end_of(timer) {
            (alarm.min(timer), Cause::Alarms)
        } else {
            (if is_live || alarm < f64::INFINITY { timer } else { f64::INFINITY }, Cause::DrawnTimer)
        };
        Run(machine).scalar(Scalar::UpcomingCause).set(cause as u32);
        from_real(time.max(now))
    }

    /// Answers with the timer that fires, or else wakes the tasks whose alarm rings.
    fn take_due(machine) {
        let (run, drawn) = (Run(machine), &mut *machine.host.drawn.borrow_mut());
        if run.scalar(Scalar::UpcomingCause).get().1 == Cause::DrawnTimer as Word {
            drawn.take_due(machine)
        } else {
            while let Some(task) = drawn.alarms.pop_until(instant::end_of(machine.now())) {
                run.wake_any(run.int(task));
            }
            NO_TIMER
        }
    }
}
