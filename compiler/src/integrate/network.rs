//! The integrated model: one stochastic timed automaton for each class. Every engine and exporter starts from this.
//!
//! The places of a space are not copied into an automaton. An agent's state is a place and a [`Location`], and the
//! edges between places stay a graph with the rules of [`Moves`].

use cpss_grammar::Span;

use crate::model::*;

/// A model with one stochastic timed automaton for each class of agent.
#[derive(Clone, Debug)]
pub struct Network {
    /// Its spaces, classes, variables and functions.
    pub world: World,
    /// One for each class.
    #[doc(hidden)]
    pub automata: Vec<Automaton>,
    #[doc(hidden)]
    pub environment: Environment,
    /// In the order of the source.
    pub queries: Vec<Query>,
    /// Each `param`, with its value as the source would spell it.
    pub params: Vec<(String, String)>,
}

/// An index into [`Automaton::locations`].
pub type LocationId = usize;

/// The location of an agent that is in its place and in no protocol.
pub const IN_PLACE: LocationId = 0;

/// Outcomes come before entries and choices, and those before any timer. An edge changes the location first and then
/// runs its block.
#[derive(Clone, Debug)]
pub struct Automaton {
    pub class: ClassId,
    /// In the order of the variants of [`LocationKind`].
    pub locations: Vec<Location>,
    /// In order of preference, from every location in which the agent waits.
    pub outcomes: Vec<OutcomeRule>,
    /// In order of preference, from [`IN_PLACE`].
    pub entries: Vec<Entry>,
    pub moves: Option<Moves>,
    /// The agent's own `every` timers, which run in every active location.
    pub timers: Vec<Timer>,
}

#[derive(Clone, Debug)]
pub struct Location {
    pub name: String,
    pub span: Span,
    pub kind: LocationKind,
    pub choices: Vec<(Choice, LocationId)>,
    pub timers: Vec<(Timer, LocationId)>,
    /// Runs if the agent takes an outcome from here.
    pub abort: Block,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LocationKind {
    InPlace,
    State {
        protocol: ProtocolId,
        state: usize,
        is_atomic: bool,
    },
    Travel,
    Outcome(usize),
    /// Not deployed or spawned yet.
    Dormant,
}

#[derive(Clone, Debug)]
pub struct OutcomeRule {
    pub guard: Expr,
    pub body: Block,
    pub to: LocationId,
}

/// The way into a protocol, or a reaction, which stays in place.
#[derive(Clone, Debug)]
pub struct Entry {
    pub span: Span,
    pub guard: Expr,
    /// For `when`. The body clears it; it is set again by `put`, and when the guard is found false in a place.
    pub armed: Option<VarId>,
    pub body: Block,
    pub to: LocationId,
}

#[derive(Clone, Debug)]
pub struct Moves {
    pub stay: Delay,
    /// The neighbour and the link, in rules and departures.
    pub to: LocalId,
    pub via: LocalId,
    /// In order of preference.
    pub rules: Vec<MoveRule>,
    /// What follows once a link is drawn. A move is a `put` and then `on arrive`, at once or after the travel.
    pub departures: Vec<(Block, LocationId)>,
}

#[derive(Clone, Debug)]
pub struct MoveRule {
    pub guard: Expr,
    pub weight: Expr,
    pub departure: usize,
}

impl Location {
    pub fn new(name: String, span: Span, kind: LocationKind) -> Location {
        Location { name, span, kind, choices: Vec::new(), timers: Vec::new(), abort: Block::new() }
    }

    pub fn is_active(&self) -> bool {
        !matches!(self.kind, LocationKind::Outcome(_) | LocationKind::Dormant)
    }

    pub fn is_dormant(&self) -> bool {
        self.kind == LocationKind::Dormant
    }

    /// Whether an agent here always has a step, so that no time passes here.
    pub(crate) fn is_fleeting(&self) -> bool {
        self.choices.iter().any(|(choice, _)| choice.is_certain())
    }

    /// Whether an agent can ever take an outcome from here.
    pub(crate) fn admits_outcomes(&self) -> bool {
        self.is_active() && !self.is_fleeting() && !matches!(self.kind, LocationKind::State { is_atomic: true, .. })
    }

    pub fn has_status(&self, status: Status) -> bool {
        match (status, self.kind) {
            (Status::Active, _) => self.is_active(),
            (Status::Outcome(wanted), LocationKind::Outcome(outcome)) => wanted == outcome,
            (Status::Protocol(wanted, wanted_state), LocationKind::State { protocol, state, .. }) => {
                wanted == protocol && wanted_state.is_none_or(|wanted| wanted == state)
            }
            _ => false,
        }
    }
}

impl Automaton {
    /// The `interact` to whose copy of a protocol this location belongs.
    pub(crate) fn entry_into(&self, location: LocationId) -> Option<&Entry> {
        let first_of_copy = |location: LocationId| match self.locations[location].kind {
            LocationKind::State { state, .. } => location.checked_sub(state),
            _ => None,
        };
        let first = first_of_copy(location)?;
        self.entries.iter().find(|entry| first_of_copy(entry.to) == Some(first))
    }

    pub fn dormant(&self) -> LocationId {
        self.locations.len() - 1
    }

    pub(crate) fn add_code<'a>(&'a mut self, code: &mut Code<'a>) {
        for location in &mut self.locations {
            location.choices.iter_mut().for_each(|(choice, _)| choice.add_code(code));
            location.timers.iter_mut().for_each(|(timer, _)| timer.add_code(code));
            code.blocks.push(&mut location.abort);
        }
        let outcomes = self.outcomes.iter_mut().map(|rule| (&mut rule.guard, &mut rule.body));
        for (guard, body) in outcomes.chain(self.entries.iter_mut().map(|entry| (&mut entry.guard, &mut entry.body))) {
            code.exprs.push(guard);
            code.blocks.push(body);
        }
        if let Some(moves) = &mut self.moves {
            code.exprs.extend(&mut moves.stay.parameters);
            code.exprs.extend(moves.rules.iter_mut().flat_map(|rule| [&mut rule.guard, &mut rule.weight]));
            code.blocks.extend(moves.departures.iter_mut().map(|(body, _)| body));
        }
        self.timers.iter_mut().for_each(|timer| timer.add_code(code));
    }

    fn blocks(&self) -> impl Iterator<Item = &Block> {
        let of_locations = self.locations.iter().flat_map(|location| {
            let choices = location.choices.iter().map(|(choice, _)| &choice.body);
            choices.chain(location.timers.iter().map(|(timer, _)| &timer.body)).chain([&location.abort])
        });
        of_locations
            .chain(self.outcomes.iter().map(|rule| &rule.body))
            .chain(self.entries.iter().map(|entry| &entry.body))
            .chain(self.moves.iter().flat_map(|moves| &moves.departures).map(|(body, _)| body))
            .chain(self.timers.iter().map(|timer| &timer.body))
    }
}

impl Network {
    /// Every block that a run can execute, apart from the world's functions.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        let timers = self.environment.timers.iter().map(|(_, timer)| &timer.body);
        self.automata.iter().flat_map(Automaton::blocks).chain(timers).chain([&self.environment.init])
    }
}

impl std::ops::Index<ClassId> for Network {
    type Output = Automaton;

    fn index(&self, class: ClassId) -> &Automaton {
        &self.automata[class.index()]
    }
}
