//! The rules of settling: all of it within one step, or one part of it as a step of its own.

use std::collections::BTreeSet;

use cpss_runtime::bytecode::Word;

use super::Term;
use super::cells::{PHASE, SETTLED};
use super::path::{Path, Step, Stop};
use crate::integrate::{IN_PLACE, Location, LocationId};
use crate::model::*;

/// Settling that takes more rounds and steps than this is taken to have no bound.
const MAX_FOLDED_STEPS: usize = 100;

#[derive(Clone, Copy)]
pub struct Agent {
    pub class: ClassId,
    pub index: usize,
}

/// In deployment order.
pub fn agents(world: &World) -> impl Iterator<Item = Agent> {
    world
        .groups
        .iter()
        .flat_map(|group| group.members.clone().map(|index| Agent { class: group.class, index: index as usize }))
}

type Test<'a> = fn(&mut Path<'a>, Agent) -> Step<Vec<Term>>;

impl<'a> Path<'a> {
    /// Makes the agent the one whose code runs, and returns whether it is in the location.
    pub fn is_in(&mut self, agent: Agent, location: LocationId) -> Term {
        self.me = self.terms.int(agent.index as Word);
        self.terms.equals(self.state[self.location_cell(agent)], location as Word)
    }

    fn location_cell(&self, agent: Agent) -> usize {
        self.cells.locations[agent.class.index()] + agent.index
    }

    fn choices(&mut self, location: &Location) -> Step<Vec<(Term, Term)>> {
        location
            .choices
            .iter()
            .map(|(choice, _)| self.guarded_weight(Term::TRUE, &choice.guard, &choice.weight))
            .collect()
    }

    pub fn guarded_weight(&mut self, condition: Term, guard: &Expr, weight: &Expr) -> Step<(Term, Term)> {
        let holds = self.and_then(condition, |path| path.scalar(guard))?;
        let value = self.when(holds, |path| path.scalar(weight))?.unwrap_or_else(|| self.terms.real(0.0));
        self.weighted(holds, value, weight.span)
    }

    /// Whether the agent is in this location and has an edge without delay.
    fn has_choice(&mut self, agent: Agent, at: LocationId) -> Step<Term> {
        let is_there = self.is_in(agent, at);
        self.and_then(is_there, |path| {
            let choices = path.choices(&path.network[agent.class].locations[at])?;
            Ok(path.terms.any(choices.into_iter().map(|(enabled, _)| enabled)))
        })
    }

    /// For each guard, whether it is the first that holds.
    fn first_of<'e>(&mut self, mut remaining: Term, guards: impl Iterator<Item = (Term, &'e Expr)>) -> Step<Vec<Term>> {
        let mut firsts = Vec::new();
        for (is_armed, guard) in guards {
            let reached = self.terms.and(remaining, is_armed);
            let is_first = self.and_then(reached, |path| path.scalar(guard))?;
            remaining = self.terms.and_not(remaining, is_first);
            firsts.push(is_first);
        }
        Ok(firsts)
    }

    /// For each outcome, whether the agent takes it when it is visited.
    fn outcomes(&mut self, agent: Agent) -> Step<Vec<Term>> {
        let (automaton, mut waits) = (&self.network[agent.class], Vec::new());
        for (at, _) in automaton
            .locations
            .iter()
            .enumerate()
            .filter(|(_, location)| location.admits_outcomes() && !automaton.outcomes.is_empty())
        {
            let (is_there, has_choice) = (self.is_in(agent, at), self.has_choice(agent, at)?);
            waits.push(self.terms.and_not(is_there, has_choice));
        }
        let is_visited = self.terms.any(waits);
        self.first_of(is_visited, automaton.outcomes.iter().map(|rule| (Term::TRUE, &rule.guard)))
    }

    fn is_armed(&self, agent: Agent, armed: Option<VarId>) -> Term {
        armed.map_or(Term::TRUE, |armed| self.state[self.cells.vars[armed.index()] + agent.index])
    }

    /// For each entry, whether the agent would take it.
    fn entries(&mut self, agent: Agent) -> Step<Vec<Term>> {
        let entries: Vec<_> = self.network[agent.class]
            .entries
            .iter()
            .map(|entry| (self.is_armed(agent, entry.armed), &entry.guard))
            .collect();
        let is_in_place = self.is_in(agent, IN_PLACE);
        self.first_of(is_in_place, entries.into_iter())
    }

    /// The ways in which the agent can have a step.
    fn steps(&mut self, agent: Agent) -> Step<Vec<Term>> {
        let mut steps = self.entries(agent)?;
        for at in 0..self.network[agent.class].locations.len() {
            steps.push(self.has_choice(agent, at)?);
        }
        Ok(steps)
    }

    /// For each entry, whether it is to be armed again.
    fn lapsed(&mut self, agent: Agent) -> Step<Vec<Term>> {
        let lapsed = self.network[agent.class].entries.iter().map(|entry| {
            let is_in_place = self.is_in(agent, IN_PLACE);
            let is_disarmed = self.terms.and_not(is_in_place, self.is_armed(agent, entry.armed));
            self.and_then(is_disarmed, |path| path.scalar(&entry.guard.clone().negated()))
        });
        lapsed.collect()
    }

    /// A condition or a fault that is the very term that it was before the step is still false.
    fn test(&mut self, agent: Agent, test: Test<'a>) -> Step<Vec<Term>> {
        let earlier = std::mem::replace(&mut self.fault, Term::FALSE);
        let conditions = test(self, agent)?;
        let unless_excluded = |term: Term| if self.excluded.contains(&term) { Term::FALSE } else { term };
        let (fault, conditions) = (unless_excluded(self.fault), conditions.into_iter().map(unless_excluded).collect());
        self.fault = self.terms.or(earlier, fault);
        Ok(conditions)
    }

    /// What is false in every settled state.
    pub fn unsettling(&mut self) -> Step<BTreeSet<Term>> {
        let mut conditions = BTreeSet::new();
        for agent in agents(self.world) {
            for test in [Self::outcomes as Test, Self::steps, Self::lapsed] {
                conditions.extend(test(self, agent)?);
                conditions.insert(std::mem::replace(&mut self.fault, Term::FALSE));
            }
        }
        Ok(conditions)
    }

    /// For each agent, whether any of its conditions holds.
    fn survey(&mut self, test: Test<'a>, name: &str) -> Step<Vec<Term>> {
        let world = self.world;
        let any = |agent: Agent| {
            let conditions = self.test(agent, test)?;
            let holds = self.terms.any(conditions);
            Ok(self
                .terms
                .named(holds, &format!("{}.{name}", Printer(self.world).agent(agent.class, agent.index as u32))))
        };
        let found = agents(world).map(any).collect();
        self.stop_at_fault().and(found)
    }

    /// Each agent's outcome splits the path if `splits` is set. Returns whether any agent may have taken one.
    fn outcome_round(&mut self, splits: bool) -> Step<bool> {
        let mut finishing = Vec::new();
        for agent in agents(self.world) {
            let automaton = &self.network[agent.class];
            for (rule, mut takes) in automaton.outcomes.iter().zip(self.test(agent, Self::outcomes)?) {
                if splits {
                    self.stop_at_fault()?;
                    takes = if self.decide(takes)? { Term::TRUE } else { Term::FALSE };
                }
                let ran = self.when(takes, |path| {
                    let inside: Vec<Term> = (0..automaton.locations.len()).map(|at| path.is_in(agent, at)).collect();
                    for (location, is_there) in
                        automaton.locations.iter().zip(inside).filter(|(location, _)| location.admits_outcomes())
                    {
                        path.when(is_there, |path| path.block(&location.abort))?;
                    }
                    path.block(&rule.body)
                })?;
                finishing.extend(ran.map(|()| (agent, takes, rule.to)));
            }
        }
        for (agent, takes, to) in &finishing {
            let to = self.terms.int(*to as Word);
            self.write(self.location_cell(*agent), *takes, to);
            self.forget_protocols(*agent, *takes);
        }
        self.stop_at_fault().map(|()| !finishing.is_empty())
    }

    /// Outside a protocol or a travel its variables mean nothing, and would only multiply the states.
    fn forget_protocols(&mut self, agent: Agent, condition: Term) {
        for (var, first) in self
            .world
            .vars
            .iter()
            .zip(&self.cells.vars)
            .filter(|(var, _)| var.owner == Owner::Agent(agent.class) && var.initial.is_none())
        {
            let size = self.world.words(&var.ty);
            for cell in first + agent.index * size..first + (agent.index + 1) * size {
                let blank = self.terms.constant(self.cells.all[cell].sort(), self.cells.all[cell].blank());
                self.write(cell, condition, blank);
            }
        }
    }

    fn rearm(&mut self) -> Step<()> {
        for agent in agents(self.world) {
            for (entry, is_lapsed) in self.network[agent.class].entries.iter().zip(self.test(agent, Self::lapsed)?) {
                entry
                    .armed
                    .into_iter()
                    .for_each(|armed| self.write(self.cells.vars[armed.index()] + agent.index, is_lapsed, Term::TRUE));
            }
        }
        Ok(())
    }

    pub fn take_edge(&mut self, agent: Agent, to: LocationId, body: &Block) -> Step<()> {
        let (cell, was_in_place) = (self.location_cell(agent), self.is_in(agent, IN_PLACE));
        (self.me, self.state[cell]) = (self.terms.int(agent.index as Word), self.terms.int(to as Word));
        self.block(body)?;
        if to == IN_PLACE && self.simplified(was_in_place) != Term::TRUE {
            self.forget_protocols(agent, Term::TRUE);
        }
        self.stop_at_fault()
    }

    /// One of the agents that are `ready` takes its step.
    fn interaction_step(&mut self, ready: Vec<Term>) -> Step<()> {
        let one = self.terms.real(1.0);
        let chosen = self.choose(&ready.into_iter().map(|is_ready| (is_ready, one)).collect::<Vec<_>>())?;
        let agent = agents(self.world).nth(chosen).ok_or(Stop::Infeasible)?;
        let (automaton, at) =
            (&self.network[agent.class], self.split(self.state[self.location_cell(agent)])? as LocationId);
        let options = if at == IN_PLACE {
            self.entries(agent)?.into_iter().map(|is_first| (is_first, one)).collect()
        } else {
            self.is_in(agent, at);
            self.choices(&automaton.locations[at])?
        };
        // These guards were checked for faults when the agent was found ready.
        self.fault = Term::FALSE;
        if at == IN_PLACE {
            let chosen = self.fork(options.len())?;
            self.require(options[chosen].0)?;
            return self.take_edge(agent, automaton.entries[chosen].to, &automaton.entries[chosen].body);
        }
        let (choice, to) = &automaton.locations[at].choices[self.choose(&options)?];
        self.take_edge(agent, *to, &choice.body)
    }

    pub fn settle(&mut self) -> Step<()> {
        for _ in 0..MAX_FOLDED_STEPS {
            if self.outcome_round(true)? {
                continue;
            }
            self.rearm()?;
            let ready = self
                .survey(Self::steps, "ready")?
                .into_iter()
                .map(|is_ready| self.decide(is_ready))
                .collect::<Step<Vec<bool>>>()?;
            if !ready.contains(&true) {
                self.state[PHASE] = self.terms.int(SETTLED);
                return Ok(());
            }
            let first = agents(self.world)
                .zip(&ready)
                .position(|(agent, is_ready)| *is_ready && self.settle_alone[agent.class.index()]);
            let chosen = ready
                .iter()
                .enumerate()
                .map(|(index, is_ready)| Term::from(first.map_or(*is_ready, |first| first == index)));
            self.interaction_step(chosen.collect())?;
        }
        Err(Stop::TooLarge)
    }

    fn applies(&mut self, to_agents: &[Term], name: &str) -> Step<bool> {
        let applies = self.terms.any(to_agents.iter().copied());
        self.terms.named(applies, name);
        self.decide(applies)
    }

    /// The first rule that applies: a round of outcomes, arming, one agent's step, or finding that all is settled.
    pub fn settle_once(&mut self) -> Step<()> {
        let finishing = self.survey(Self::outcomes, "finishes")?;
        if self.applies(&finishing, "any_outcome")? {
            return self.outcome_round(false).map(drop);
        }
        let lapsed = self.survey(Self::lapsed, "lapsed")?;
        if self.applies(&lapsed, "any_lapsed")? {
            return self.rearm();
        }
        let ready = self.survey(Self::steps, "ready")?;
        if self.applies(&ready, "any_step")? {
            return self.interaction_step(ready);
        }
        self.state[PHASE] = self.terms.int(SETTLED);
        Ok(())
    }
}
