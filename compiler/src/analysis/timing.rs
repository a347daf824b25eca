//! What in a model's use of time stands in the way of going through its states.

use std::collections::HashSet;

use cpss_grammar::Span;

use super::Effects;
use crate::integrate::Network;
use crate::model::*;

#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    /// The first reading of a clock or `now`, and the first real that a block draws.
    pub clock: Option<Span>,
    pub draw: Option<Span>,
    /// The first delay that is not exponential.
    pub drawn_delay: Option<Span>,
    /// Two timers can run at once.
    pub has_race: bool,
}

struct Finder<'w> {
    world: &'w World,
    found: Timing,
    visited: HashSet<FunctionId>,
}

impl Rewrite for Finder<'_> {
    fn after_expr(&mut self, expr: &mut Expr) {
        self.found.clock = self.found.clock.or(self.world.is_clock(expr).then_some(expr.span));
        self.found.draw = self.found.draw.or(matches!(expr.kind, ExprKind::Draw(_)).then_some(expr.span));
        if let ExprKind::Call(function, _) = expr.kind {
            let Function { effects, body, .. } = &self.world[function];
            self.found.clock = self.found.clock.or(effects.time);
            if effects.chance.is_some() && self.visited.insert(function) {
                crate::with_stack(|| self.block(&mut body.clone()));
            }
        }
    }
}

impl Timing {
    pub fn of(network: &Network) -> Timing {
        let (world, mut automata, mut environment) =
            (&network.world, network.automata.clone(), network.environment.clone());
        automata.retain(|automaton| world[automaton.class].size > 0);
        let of_agents = automata.iter().map(|automaton| {
            let in_location = automaton
                .locations
                .iter()
                .map(|location| location.timers.len())
                .chain([usize::from(automaton.moves.is_some())]);
            (in_location.max().unwrap_or(0) + automaton.timers.len()) * world[automaton.class].size as usize
        });
        let of_places =
            environment.timers.iter().map(|(space, _)| space.map_or(1, |space| world[space].map.graph.places()));
        let has_race = of_agents.chain(of_places).sum::<usize>() > 1;
        let of_automata = automata.iter().flat_map(|automaton| {
            let edges = automaton.locations.iter().flat_map(|location| &location.timers).map(|(timer, _)| timer);
            edges
                .chain(&automaton.timers)
                .map(|timer| &timer.delay)
                .chain(automaton.moves.iter().map(|moves| &moves.stay))
        });
        let mut delays = of_automata.chain(environment.timers.iter().map(|(_, timer)| &timer.delay));
        let drawn_delay = delays.find(|delay| !delay.distribution.is_exponential()).map(|delay| delay.span);

        let mut initial: Vec<Expr> = world
            .vars
            .iter()
            .filter(|var| world.instances(var.owner) > 0)
            .flat_map(|var| var.initial.iter().chain(var.overrides.iter().map(|(_, value)| value)))
            .cloned()
            .collect();
        initial.extend(
            world
                .groups
                .iter()
                .flat_map(|group| group.at.iter().chain(group.with.iter().map(|(_, value)| value)))
                .cloned(),
        );
        let mut code = Code { exprs: initial.iter_mut().collect(), blocks: vec![&mut environment.init] };
        automata.iter_mut().for_each(|automaton| automaton.add_code(&mut code));
        environment.timers.iter_mut().for_each(|(_, timer)| timer.add_code(&mut code));
        let found = Timing { drawn_delay, has_race, ..Timing::default() };
        let mut finder = Finder { world, found, visited: HashSet::new() };
        finder.code(code);
        finder.found
    }

    /// Where a query reads a clock.
    pub fn clock_in(world: &World, query: &Query) -> Option<Span> {
        let (mut kind, mut guards) = (query.kind.clone(), Vec::new());
        kind.add_guards(&mut guards);
        guards.into_iter().find_map(|guard| Effects::of(world, guard).time)
    }
}
