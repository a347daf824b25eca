//! The timed steps: every timer of every agent and place.

use cpss_runtime::bytecode::{Distribution, Operation, Word};

use super::domain::Arc;
use super::path::{Path, Step, refuse};
use super::settling::{Agent, agents};
use super::{Detail, Refusal, Sort, Term};
use crate::analysis::Timing;
use crate::integrate::{IN_PLACE, Location, LocationId, Moves, Network};
use crate::model::*;

/// Up to this many links for all agents of a class, each move gets a command of its own, as a person would write it.
const SPELLED_OUT_MOVES: usize = 400;

pub struct Clockwork<'n> {
    pub title: String,
    pub delay: &'n Delay,
    kind: Kind<'n>,
}

enum Kind<'n> {
    Stay(Agent, &'n Moves),
    Edge(Agent, LocationId, &'n Timer, LocationId),
    AgentEvery(Agent, &'n Timer),
    /// With the place, if it belongs to one.
    Every(usize, &'n Timer),
}

pub fn timers(network: &Network) -> Vec<Clockwork<'_>> {
    let (mut timers, printer) = (Vec::new(), Printer(&network.world));
    let mut add = |title: String, delay, kind| timers.push(Clockwork { title, delay, kind });
    for agent in agents(&network.world) {
        let (automaton, name) = (&network[agent.class], printer.agent(agent.class, agent.index as u32));
        automaton.moves.iter().for_each(|moves| add(format!("{name} moves"), &moves.stay, Kind::Stay(agent, moves)));
        for (from, location) in automaton.locations.iter().enumerate() {
            for (timer, to) in &location.timers {
                add(
                    format!("{name}: {} -> {}", location.name, automaton.locations[*to].name),
                    &timer.delay,
                    Kind::Edge(agent, from, timer, *to),
                );
            }
        }
        automaton.timers.iter().for_each(|timer| {
            add(format!("{name}: every {}", printer.delay(&timer.delay)), &timer.delay, Kind::AgentEvery(agent, timer))
        });
    }
    for (space, timer) in &network.environment.timers {
        for place in 0..space.map_or(1, |space| network.world[space].map.graph.places()) {
            let owner = space.map_or(String::new(), |space| printer.place(space, place) + ": ");
            add(format!("{owner}every {}", printer.delay(&timer.delay)), &timer.delay, Kind::Every(place, timer));
        }
    }
    timers
}

/// Refuses delays that are not exponential, unless only what can happen matters and no two timers ever race.
pub fn check_delays(network: &Network, detail: Detail) -> Result<(), Refusal> {
    let timing = Timing::of(network);
    let Some(span) = timing.drawn_delay.filter(|_| detail == Detail::Probabilities || timing.has_race) else {
        return Ok(());
    };
    let what = if detail == Detail::Probabilities {
        "a delay that is not exponential"
    } else {
        "a delay that is not exponential beside other timers"
    };
    Err(Refusal {
        span,
        what: what.to_owned(),
        advice: "export to UPPAAL, or write `exponential(mean = ...)` if that is close enough",
    })
}

impl Path<'_> {
    /// Whether the timer's owner is where the timer runs.
    fn is_running(&mut self, timer: &Clockwork) -> Step<Term> {
        match timer.kind {
            Kind::Stay(agent, _) => Ok(self.is_in(agent, IN_PLACE)),
            Kind::Edge(agent, from, ..) => Ok(self.is_in(agent, from)),
            Kind::AgentEvery(agent, _) => {
                self.me = self.terms.int(agent.index as Word);
                self.is_where(agent.class, self.me, Location::is_active)
            }
            Kind::Every(place, _) => {
                self.me = self.terms.int(place as Word);
                Ok(Term::TRUE)
            }
        }
    }

    /// Whether the timer can fire, and its rate.
    pub fn pace(&mut self, timer: &Clockwork) -> Step<(Term, Term)> {
        let (is_running, delay) = (self.is_running(timer)?, timer.delay);
        let is_free = self.and_then(is_running, |path| match timer.kind {
            Kind::Stay(agent, moves) => {
                let (_, rules) = path.allowed_links(agent, moves)?;
                Ok(path.terms.any(rules.into_iter().flatten().map(|(allowed, _)| allowed)))
            }
            Kind::Edge(_, _, timer, _) | Kind::AgentEvery(_, timer) | Kind::Every(_, timer) => {
                path.scalar(&timer.guard)
            }
        })?;
        let rate = self.when(is_free, |path| {
            let parameters =
                delay.parameters.iter().map(|parameter| path.scalar(parameter)).collect::<Step<Vec<_>>>()?;
            if delay.distribution.is_exponential() {
                return path.compute(delay.rate_operation(), Sort::Real, &parameters, delay.span);
            }
            // The one timer fires sooner or later, if its parameters are valid.
            let mut is_valid = |words: &[Word]| {
                let parameters =
                    std::array::from_fn(|index| words.get(index).map_or(0.0, |word| Sort::Real.number(*word)));
                Word::from(delay.distribution.validate(parameters, true).is_ok())
            };
            let Some(is_valid) = path.terms.tabulate(Sort::Bool, &parameters, &mut is_valid) else {
                return refuse(
                    delay.span,
                    "a delay whose parameters have so many values",
                    "use a constant delay, which gives the same verdicts",
                );
            };
            path.fault_unless(is_valid);
            Ok(if delay.distribution == Distribution::ErlangRate { parameters[1] } else { path.terms.real(1.0) })
        })?;
        let zero = self.terms.real(0.0);
        let is_positive = self.compare(Comparison::Gt, rate.unwrap_or(zero), zero, delay.span)?;
        Ok((self.terms.and(is_free, is_positive), rate.unwrap_or(zero)))
    }

    /// The links out of the agent's place, and for each rule the options that it gives if no earlier rule gives any.
    #[expect(clippy::type_complexity, reason = "it is what the comment says")]
    fn allowed_links(&mut self, agent: Agent, moves: &Moves) -> Step<(Vec<Arc>, Vec<Vec<(Term, Term)>>)> {
        let space = self.world[agent.class].space.unwrap_or(SpaceId::ANY);
        let arcs = self.arcs(space, self.state[self.cells.places[agent.class.index()] + agent.index])?;
        let (mut rules, mut remaining) = (Vec::new(), Term::TRUE);
        for rule in &moves.rules {
            let options = self.when(remaining, |path| {
                let option = |arc: &Arc| {
                    path.locals.extend([(moves.to, vec![arc.to]), (moves.via, vec![arc.link])]);
                    path.guarded_weight(arc.exists, &rule.guard, &rule.weight)
                };
                arcs.iter().map(option).collect::<Step<Vec<_>>>()
            })?;
            let options = options.unwrap_or_default();
            let applies = self.terms.any(options.iter().map(|(allowed, _)| *allowed));
            remaining = self.terms.and_not(remaining, applies);
            rules.push(options);
        }
        Ok((arcs, rules))
    }

    /// The timed step, up to the settling.
    pub fn fire(&mut self, timer: &Clockwork) -> Step<()> {
        let is_running = self.is_running(timer)?;
        self.require(is_running)?;
        if let Kind::Stay(agent, _) = timer.kind
            && let Class { space: Some(space), size, .. } = self.world[agent.class]
            && self.world[space].map.graph.arc_targets().len() * size as usize <= SPELLED_OUT_MOVES
        {
            let cell = self.cells.places[agent.class.index()] + agent.index;
            let place = self.split(self.state[cell])?;
            self.state[cell] = self.terms.int(place);
        }
        let (can_fire, rate) = self.pace(timer)?;
        self.stop_at_fault()?;
        self.scale(Operation::MulReal, rate);
        match timer.kind {
            Kind::Stay(agent, moves) => {
                let is_timed = if self.terms.bounds(rate).0 > 0.0 { Term::TRUE } else { can_fire };
                self.require(is_timed)?;
                self.follow_link(agent, moves)
            }
            Kind::Edge(agent, _, timer, to) => {
                self.require(can_fire).and_then(|()| self.take_edge(agent, to, &timer.body))
            }
            Kind::AgentEvery(_, timer) | Kind::Every(_, timer) => {
                self.require(can_fire)?;
                self.block(&timer.body).and_then(|()| self.stop_at_fault())
            }
        }
    }

    fn follow_link(&mut self, agent: Agent, moves: &Moves) -> Step<()> {
        let (arcs, rules) = self.allowed_links(agent, moves)?;
        let used = self.fork(rules.len())?;
        for (earlier, _) in rules[..used].iter().flatten() {
            let is_barred = self.terms.not(*earlier);
            self.require(is_barred)?;
        }
        // `pace` has checked the same guards for faults.
        self.fault = Term::FALSE;
        let arc = &arcs[self.choose(&rules[used])?];
        self.locals.extend([(moves.to, vec![arc.to]), (moves.via, vec![arc.link])]);
        let (body, to) = &moves.departures[moves.rules[used].departure];
        self.take_edge(agent, *to, body)
    }
}
