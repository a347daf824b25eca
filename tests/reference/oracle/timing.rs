//! What happens in a settled state: the queries observe it, and then a timer fires or time passes.

use cpss_compiler::model::*;
use cpss_runtime::bytecode::{Distribution, Statistic, Word};

use super::expression::Frame;
use super::state::{AgentId, Extent, Location, Observation, TimerId, before};
use super::{Fallible, Step, require};

/// A timer that exists in the present state.
#[derive(Clone, Copy)]
struct Running<'a> {
    id: TimerId,
    delay: &'a Delay,
    frame: Frame,
    effect: Effect<'a>,
}

#[derive(Clone, Copy)]
enum Effect<'a> {
    Every(&'a Timer),
    Edge {
        agent: AgentId,
        trigger: usize,
        edge: &'a Timer,
        to: usize,
    },
    Depart(AgentId, &'a Movement),
    Arrive {
        agent: AgentId,
        movement: &'a Movement,
        to: Word,
        via: Word,
    },
    /// The stay of an agent in a protocol.
    Paused,
}

impl Running<'_> {
    fn is_exponential(&self) -> bool {
        matches!(self.delay.distribution, Distribution::ExponentialRate | Distribution::ExponentialMean)
    }
}

impl<'a> Step<'a> {
    pub fn timed_step(&mut self) -> Fallible<()> {
        let timers = self.timers();
        let mut due = Vec::new();
        for timer in timers.iter().filter(|timer| !timer.is_exponential()) {
            if !self.state.deadlines.contains_key(&timer.id) {
                self.bind_journey(timer.effect);
                let delay = self.draw(timer.delay, timer.frame)?;
                require(delay >= 0.0, "negative delay")?;
                self.state.deadlines.insert(timer.id, self.state.now + delay);
            }
            if !before(self.state.now, self.state.deadlines[&timer.id]) && self.is_free(timer)? {
                due.push(*timer);
            }
        }
        if std::mem::take(&mut self.state.in_transition) {
            self.observe(Extent::Transition)?;
        }
        if due.is_empty() {
            return self.wait(&timers);
        }
        let first = due[self.chance.uniform(due.len())?];
        self.fire(first)
    }

    fn timers(&self) -> Vec<Running<'a>> {
        let mut timers = Vec::new();
        let mut add = |id, delay, frame, effect| timers.push(Running { id, delay, frame, effect });
        for (index, (space, timer)) in self.model.environment.timers.iter().enumerate() {
            for place in 0..space.map_or(1, |space| self.model.world[space].map.graph.places()) {
                add(TimerId::Environment { index, place }, &timer.delay, Frame::of(place), Effect::Every(timer));
            }
        }
        for agent in self.all_agents().filter(|agent| self.state.agent(*agent).is_active()) {
            let (behaviour, frame) = (self.behaviour(agent), Frame::of(agent.index));
            let location = self.state.agent(agent).location;
            for (index, timer) in behaviour.timers.iter().enumerate() {
                add(TimerId::Every(agent, index), &timer.delay, frame, Effect::Every(timer));
            }
            if let Location::InProtocol { trigger, state } = location {
                for (index, (edge, to)) in self.protocol(agent, trigger).states[state].timers.iter().enumerate() {
                    let effect = Effect::Edge { agent, trigger, edge, to: *to };
                    add(TimerId::Edge(agent, index), &edge.delay, Frame::in_protocol(agent, trigger), effect);
                }
            }
            let Some(movement) = &behaviour.movement else { continue };
            match location {
                Location::Travelling { clause, to, via } => {
                    let takes = movement.clauses[clause].takes.as_ref().expect("only `takes` lets a journey last");
                    add(TimerId::Travel(agent), takes, frame, Effect::Arrive { agent, movement, to, via });
                }
                Location::InPlace => add(TimerId::Stay(agent), &movement.stay, frame, Effect::Depart(agent, movement)),
                _ => add(TimerId::Stay(agent), &movement.stay, frame, Effect::Paused),
            }
        }
        timers
    }

    /// Whether the timer is neither blocked nor paused.
    fn is_free(&mut self, timer: &Running) -> Fallible<bool> {
        match timer.effect {
            Effect::Every(_) | Effect::Arrive { .. } => Ok(true),
            Effect::Edge { edge, .. } => self.holds(&edge.guard, timer.frame),
            Effect::Depart(agent, movement) => Ok(self.allowed_links(agent, movement)?.is_some()),
            Effect::Paused => Ok(false),
        }
    }

    /// Lets time pass until something may happen: a deadline, a clock's crossing, or an exponential timer.
    fn wait(&mut self, timers: &[Running<'a>]) -> Fallible<()> {
        let now = self.state.now;
        if self.state.history.last().is_some_and(|last| last.extent == Extent::Interval) {
            self.observe(Extent::Instant)?;
        }
        self.just_after = true;
        self.observe(Extent::Interval)?;
        let (mut end, mut rates) = (f64::INFINITY, vec![0.0; timers.len()]);
        for (timer, rate) in timers.iter().zip(&mut rates) {
            let is_free = self.is_free(timer)?;
            match self.state.deadlines.get(&timer.id) {
                Some(deadline) if is_free || before(now, *deadline) && !matches!(timer.effect, Effect::Paused) => {
                    end = end.min(*deadline);
                }
                None if is_free => *rate = self.rate(timer)?,
                _ => {}
            }
        }
        self.just_after = false;
        end = end.min(self.next_crossing);

        let total: f64 = rates.iter().sum();
        let race = if total > 0.0 { now + self.chance.exponential() / total } else { f64::INFINITY };
        let winner = if race < end { Some(timers[self.chance.weighted(&rates)?]) } else { None };
        end = end.min(race);
        self.accumulate(end)?;
        for timer in timers.iter().filter(|timer| matches!(timer.effect, Effect::Paused)) {
            self.state.deadlines.entry(timer.id).and_modify(|deadline| *deadline += end - now);
        }
        (self.state.now, self.state.steps_in_instant) = (end, 0);
        winner.filter(|_| !before(self.oracle.horizon, end)).map_or(Ok(()), |timer| self.fire(timer))
    }

    fn rate(&mut self, timer: &Running) -> Fallible<f64> {
        self.bind_journey(timer.effect);
        let parameter = self.real(&timer.delay.parameters[0], timer.frame)?;
        let rate =
            if timer.delay.distribution == Distribution::ExponentialMean { parameter.recip() } else { parameter };
        require((0.0..f64::INFINITY).contains(&rate), "not a rate").map(|()| rate)
    }

    fn fire(&mut self, timer: Running) -> Fallible<()> {
        self.state.deadlines.remove(&timer.id);
        match timer.effect {
            Effect::Every(every) if self.holds(&every.guard, timer.frame)? => self.run(&every.body, timer.frame)?,
            Effect::Every(_) | Effect::Paused => return Ok(()),
            Effect::Edge { agent, trigger, edge, to } => self.follow_edge(agent, trigger, to, &edge.body)?,
            Effect::Depart(agent, movement) => self.depart(agent, movement)?,
            Effect::Arrive { agent, movement, to, via } => self.arrive(agent, movement, to, via)?,
        }
        self.state.in_transition = true;
        Ok(())
    }

    fn exits(&self, agent: AgentId) -> Vec<(Word, Word)> {
        let space = self.model.world[agent.class].space.expect("an agent that moves is in a space");
        let exits = &self.oracle.layout.spaces[space.index()].exits[self.state.agent(agent).place as usize];
        exits.iter().map(|(to, via)| (*to as Word, *via as Word)).collect()
    }

    pub fn bind_link(&mut self, agent: AgentId, movement: &Movement, to: Word, via: Word) {
        for (local, value) in [(movement.from, self.state.agent(agent).place), (movement.to, to), (movement.via, via)] {
            self.bind(local, &[value]);
        }
    }

    /// The parameters of `takes` can name the link.
    fn bind_journey(&mut self, effect: Effect) {
        if let Effect::Arrive { agent, movement, to, via } = effect {
            self.bind_link(agent, movement, to, via);
        }
    }

    /// The first clause that allows a link, with the weight that it gives each exit.
    fn allowed_links(&mut self, agent: AgentId, movement: &Movement) -> Fallible<Option<(usize, Vec<f64>)>> {
        for (index, clause) in movement.clauses.iter().enumerate() {
            let mut weights = Vec::new();
            for (to, via) in self.exits(agent) {
                self.bind_link(agent, movement, to, via);
                weights.push(self.weight(&clause.guard, &clause.weight, Frame::of(agent.index))?);
            }
            if weights.iter().any(|weight| *weight > 0.0) {
                return Ok(Some((index, weights)));
            }
        }
        Ok(None)
    }

    fn depart(&mut self, agent: AgentId, movement: &Movement) -> Fallible<()> {
        let (clause, weights) = self.allowed_links(agent, movement)?.expect("a blocked stay does not fire");
        let (to, via) = self.exits(agent)[self.chance.weighted(&weights)?];
        self.bind_link(agent, movement, to, via);
        // Without `takes` there is no travel that a `put` in `on depart` could cancel.
        let travels = movement.clauses[clause].takes.is_some();
        if travels {
            self.state.agent_mut(agent).location = Location::Travelling { clause, to, via };
        }
        self.run(&movement.depart, Frame::of(agent.index))?;
        if travels { Ok(()) } else { self.arrive(agent, movement, to, via) }
    }

    fn arrive(&mut self, agent: AgentId, movement: &Movement, to: Word, via: Word) -> Fallible<()> {
        self.bind_link(agent, movement, to, via);
        self.relocate(agent, to);
        self.run(&movement.arrive, Frame::of(agent.index))
    }

    fn observe(&mut self, extent: Extent) -> Fallible<()> {
        let (time, mut atoms) = (self.state.now, 0);
        for (index, atom) in self.oracle.atoms.iter().enumerate() {
            atoms |= u128::from(self.holds(atom, Frame::default())?) << index;
        }
        self.state.history.push(Observation { time, extent, atoms });
        for (index, query) in self.oracle.queries.iter().enumerate() {
            if let QueryKind::Expectation { statistic: kind @ (Statistic::Peak | Statistic::Least), horizon, value } =
                &query.kind
                && extent == Extent::Transition
                && !before(*horizon, time)
            {
                let value = self.real(value, Frame::default())?;
                let so_far = self.state.statistics[index].unwrap_or(value);
                self.state.statistics[index] =
                    Some(if *kind == Statistic::Peak { so_far.max(value) } else { so_far.min(value) });
            }
        }
        Ok(())
    }

    /// Accounts for the present state holding from now until just before `end`.
    fn accumulate(&mut self, end: f64) -> Fallible<()> {
        let now = self.state.now;
        for (index, query) in self.oracle.queries.iter().enumerate() {
            let QueryKind::Expectation { statistic, horizon, value } = &query.kind else { continue };
            if before(*horizon, now) {
                continue;
            }
            if *statistic == Statistic::Integral {
                let area = self.real(value, Frame::default())? * (end.min(*horizon) - now);
                *self.state.statistics[index].get_or_insert(0.0) += area;
            } else if *statistic == Statistic::Final && before(*horizon, end) {
                self.state.statistics[index] = Some(self.real(value, Frame::default())?);
            }
        }
        Ok(())
    }
}
