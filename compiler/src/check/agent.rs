//! What a class of agents does: its timers, reactions and mission, with its moves and interactions.

use cpss_grammar::Span;
use cpss_grammar::ast::{self, AgentMember};

use super::names::{Meaning, Scope};
use super::purity::Clocks;
use super::{Checker, Entity};
use crate::model::*;

impl Checker<'_> {
    pub(super) fn check_class_space(&mut self, class: ClassId) {
        let name = self.declarations.classes[class.index()].space.as_ref();
        let select = |found: &Meaning| if let Meaning::Space(space) = found { Some(*space) } else { None };
        self.world[class].space = name.and_then(|name| self.global_named(name, "space", select));
    }

    pub(super) fn space_of(&mut self, class: ClassId, span: Span) -> Option<SpaceId> {
        if class.is_abstract() {
            return Some(SpaceId::ANY);
        }
        self.require(Entity::ClassSpace(class), span);
        self.world[class].space
    }

    pub(super) fn behaviour(&mut self, class: ClassId) -> Behaviour {
        self.world[class].vars = self.initialisation_order(&self.world[class].vars.clone());
        self.within(Scope::of(Owner::Agent(class)), |checker| {
            let members = &checker.declarations.classes[class.index()].members;
            let mut behaviour = Behaviour { movement: checker.movement(class, members), ..Behaviour::default() };
            for member in members {
                match member {
                    AgentMember::Every(every) => behaviour.timers.push(checker.every(every)),
                    AgentMember::Interact(interact) => behaviour.triggers.push(checker.interact(class, interact)),
                    AgentMember::Reaction { guard, body } => {
                        let (span, guard) = (guard.span, checker.step_guard(Some(guard), guard.span));
                        behaviour.triggers.push(Trigger {
                            span,
                            guard,
                            repeats: false,
                            body: checker.handler(body),
                            interaction: None,
                        });
                    }
                    _ => {}
                }
            }
            for outcome in checker.declarations.missions[class.index()].clone().into_values() {
                behaviour.mission.push((
                    checker.step_guard(Some(&outcome.guard), outcome.name.span),
                    checker.handler(&outcome.body),
                ));
            }
            behaviour
        })
    }

    pub(super) fn every(&mut self, every: &ast::Every) -> Timer {
        let delay = if every.guard.is_some() {
            self.nested(|checker| checker.delay(&every.delay))
        } else {
            self.delay(&every.delay)
        };
        let guard = every.guard.as_ref().map(|guard| self.pure(guard, &Type::Bool, "a guard", Clocks::Compared));
        Timer { guard: guard.unwrap_or(Expr::bool(true, delay.span)), delay, body: self.handler(&every.body) }
    }
}
