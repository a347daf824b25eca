//! Joins the three concerns of each class, its space, its protocols and its mission, into one automaton.

mod interaction;
mod movement;
mod network;
mod print;
mod simplify;

pub use network::*;

use crate::model::*;

/// Joins each class's movement, protocols and mission into one automaton.
pub fn integrate(model: Model) -> Network {
    let Model { mut world, protocols, behaviours, environment, queries, params } = model;
    let automata = behaviours.into_iter().enumerate().map(|(index, behaviour)| {
        Builder { world: &mut world, class: ClassId::new(index), locations: Vec::new() }
            .automaton(behaviour, &protocols)
    });
    let automata = automata.collect();
    let mut network = Network { world, automata, environment, queries, params };
    simplify::simplify(&mut network);
    network
}

struct Builder<'w> {
    world: &'w mut World,
    class: ClassId,
    locations: Vec<Location>,
}

impl Builder<'_> {
    fn automaton(mut self, behaviour: Behaviour, protocols: &[Protocol]) -> Automaton {
        let Class { span, outcomes, .. } = self.world[self.class].clone();
        self.add(Location::new("in_place".to_owned(), span, LocationKind::InPlace));
        let entries =
            behaviour.triggers.into_iter().enumerate().map(|(index, trigger)| self.entry(index, trigger, protocols));
        let entries = entries.collect();
        let moves = behaviour.movement.map(|movement| self.moves(movement));
        let rules = behaviour.mission.into_iter().zip(outcomes).enumerate().map(|(index, ((guard, body), outcome))| {
            let to = self.add(Location::new(outcome.name, guard.span, LocationKind::Outcome(index)));
            OutcomeRule { guard, body, to }
        });
        let outcomes = rules.collect();
        self.add(Location::new("dormant".to_owned(), span, LocationKind::Dormant));
        Automaton { class: self.class, locations: self.locations, outcomes, entries, moves, timers: behaviour.timers }
    }

    fn add(&mut self, location: Location) -> LocationId {
        self.locations.push(location);
        self.locations.len() - 1
    }

    /// Keeps `value` in a new variable of the agent: adds the assignment to `block` and returns the variable.
    fn keep(&mut self, name: String, ty: Type, value: Expr, block: &mut Block) -> Expr {
        let var = self.world.add_var(name, value.span, Owner::Agent(self.class), ty);
        let target = self.world.own_var(var, value.span);
        block.push(Stmt::assign(target.clone(), value));
        target
    }
}
