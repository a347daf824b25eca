//! Protocols. Each is checked once, whatever classes use it.

use cpss_grammar::ast::{self, AgentMember, Name, ProtocolMember, StateRole};
use cpss_grammar::{Code, Diagnostic, Span, did_you_mean};

use super::declare::{Definition, VarSource};
use super::function::Parameter;
use super::names::{Meaning, Scope};
use super::purity::Clocks;
use super::record::Referent;
use super::{Checker, Entity};
use crate::analysis::Effects;
use crate::model::*;

/// A protocol, with what each `interact` that uses it must satisfy.
#[derive(Clone)]
pub struct Checked {
    pub protocol: Protocol,
    pub params: Vec<Parameter>,
    pub host: ClassId,
    pub peer: ClassId,
    pub effects: Effects,
}

impl Checker<'_> {
    pub(super) fn protocol_named(&mut self, name: &Name) -> Option<ProtocolId> {
        self.global_named(name, "protocol", |found| if let Meaning::Protocol(id) = found { Some(*id) } else { None })
    }

    pub(super) fn state_named(&mut self, id: ProtocolId, name: &Name) -> Option<usize> {
        self.suggest_states(id, name);
        let found = self.declarations.states[id.index()].get_index_of(&name.text);
        let found = found.inspect(|state| self.note_use(name, Referent::State(id, *state)));
        let (protocol, states) = &self.world.protocols[id.index()];
        if found.is_none() && !self.has_enough_errors() {
            let error = Diagnostic::new(Code::UnknownName, format!("`{protocol}` has no state `{}`", name.text))
                .label(name.span, "unknown state")
                .hint(format!("its states are {}", states.join(", ")));
            self.report(error.prefer_hint(did_you_mean(&name.text, states.iter().map(String::as_str))));
        }
        found
    }

    pub(super) fn protocol_scope(&mut self, id: ProtocolId) -> Scope {
        let class = |name: &Name| match self.declarations.member(Owner::Global, &name.text) {
            Some((Definition::Class(class), _)) => Some(class),
            _ => None,
        };
        let declaration = self.declarations.protocols[id.index()];
        let host = declaration.host.as_ref().and_then(class);
        // A protocol for one class knows its peers too, if all of that class's interactions have the same.
        let peer = host.map_or(ClassId::PEER, |host| {
            let interactions =
                self.declarations.classes[host.index()].members.iter().filter_map(|member| match member {
                    AgentMember::Interact(interact) => Some(interact),
                    _ => None,
                });
            let is_other = |name: &Name| {
                let declared = self.declarations.member(Owner::Global, &name.text);
                let declared = declared.or_else(|| self.declarations.library.get(&name.text).copied());
                matches!(declared, Some((Definition::Protocol(other), _)) if other != id)
            };
            let mut peers = interactions
                .filter(|interact| !is_other(&interact.protocol))
                .filter_map(|interact| class(interact.with.as_ref()?));
            let first = peers.next();
            first.filter(|first| peers.all(|other| other == *first)).unwrap_or(ClassId::PEER)
        });
        Scope { protocol: Some((id, peer)), ..Scope::of(Owner::Agent(host.unwrap_or(ClassId::HOST))) }
    }

    pub(super) fn check_protocol(&mut self, id: ProtocolId) {
        let declaration = self.declarations.protocols[id.index()];
        let host = declaration.host.as_ref().and_then(|name| self.class_named(name)).unwrap_or(ClassId::HOST);
        self.scope = self.protocol_scope(id);
        let peer = self.scope.protocol.map_or(ClassId::PEER, |(_, peer)| peer);
        let mut protocol = Protocol { is_atomic: declaration.atomic, ..Protocol::default() };
        let (mut params, mut vars, mut effects) = (Vec::new(), Vec::new(), Effects::default());
        for (member, _) in self.declarations.names.get(&Owner::Protocol(id)).cloned().unwrap_or_default().into_values()
        {
            let Definition::Var(var) = member else { continue };
            self.require(Entity::VarValue(var), declaration.name.span);
            for code in self.world[var].initial.iter().chain([&self.world.own_var(var, self.world[var].span)]) {
                effects.add(&self.world, code);
            }
            match self.declarations.vars[var.index()] {
                VarSource::Param(param) => {
                    protocol.params.push((var, param.by_ref));
                    params.push(self.parameter(param, self.world[var].ty.clone()));
                }
                VarSource::Var(_) => vars.push(var),
            }
        }
        protocol.vars = self.initialisation_order(&vars);
        let errors = self.errors.len();
        self.declare_states(id, &mut protocol);
        let mut abort: Option<Span> = None;
        for member in &declaration.members {
            match member {
                ProtocolMember::Edge(edge) => drop(self.edge(id, &mut protocol, edge)),
                ProtocolMember::Abort(span, block) => {
                    if let Some(first) = abort.replace(*span) {
                        self.report(super::duplicate("`on abort`", *span, first));
                    } else if declaration.atomic {
                        self.report(
                            Diagnostic::new(Code::Ignored, "an `atomic` protocol is never aborted")
                                .label(*span, "this never runs"),
                        );
                    }
                    protocol.abort = self.handler(block);
                }
                _ => {}
            }
        }
        if !self.errors[errors..].iter().any(|error| matches!(error.code, Code::UnknownName | Code::ProtocolShape)) {
            self.check_reachability(id, &protocol);
        }
        let code = protocol.code();
        code.exprs.into_iter().for_each(|expr| effects.add(&self.world, expr));
        code.blocks.into_iter().for_each(|block| effects.add_block(&self.world, block));
        self.protocols.insert(id, Checked { protocol, params, host, peer, effects });
    }

    fn declare_states(&mut self, id: ProtocolId, protocol: &mut Protocol) {
        let declaration = self.declarations.protocols[id.index()];
        protocol.states = vec![State::default(); self.world.protocols[id.index()].1.len()];
        let mut start: Option<Span> = None;
        for member in &declaration.members {
            let ProtocolMember::States { role, names, .. } = member else { continue };
            for name in names {
                let Some(index) = self.declarations.states[id.index()].get_index_of(&name.text) else { continue };
                self.note_declaration(name, Referent::State(id, index));
                (protocol.states[index].span, protocol.states[index].is_end) = (name.span, *role == StateRole::End);
                if *role == StateRole::Start {
                    protocol.start = index;
                    if let Some(first) = start.replace(name.span) {
                        let error = Diagnostic::new(Code::ProtocolShape, "a protocol has one `start` state");
                        self.report(error.label(name.span, "a second one").label(first, "the first"));
                    }
                }
            }
        }
        for (role, is_present) in
            [("start", start.is_some()), ("end", protocol.states.iter().any(|state| state.is_end))]
        {
            if !is_present {
                let error =
                    Diagnostic::new(Code::ProtocolShape, format!("`{}` has no `{role}` state", declaration.name.text));
                self.report(error.label(declaration.name.span, format!("needs `{role} NAME;`")));
            }
        }
    }

    fn edge(&mut self, id: ProtocolId, protocol: &mut Protocol, edge: &ast::Edge) -> Option<()> {
        let span = edge.from.span.to(edge.to.span);
        let ends = [&edge.from, &edge.to].map(|name| self.state_named(id, name));
        let guard = self.step_guard(edge.guard.as_ref(), span);
        let delay = edge.after.as_ref().map(|delay| self.nested(|checker| checker.delay(delay)));
        let weight = self.weight(edge.weight.as_ref(), Clocks::Never, span);
        let body = self.handler(&edge.body);
        if delay.is_some() && edge.weight.is_some() {
            let error = Diagnostic::new(Code::ProtocolShape, "an edge with `after` cannot have a `weight`")
                .label(weight.span, "timed edges race, so a weight has no meaning")
                .hint("wait in one edge, and choose by weight in edges out of a further state");
            self.report(error);
        }
        let (from, to) = (&mut protocol.states[ends[0]?], ends[1]?);
        if from.is_end {
            let error =
                Diagnostic::new(Code::ProtocolShape, format!("no edge may leave the end state `{}`", edge.from.text));
            self.report(error.label(span, "this edge").label(from.span, "declared as an end"));
        }
        match delay {
            Some(delay) => from.timers.push((Timer { delay, guard, body }, to)),
            None => from.choices.push((Choice { guard, weight, body }, to)),
        }
        Some(())
    }

    /// An absent weight is 1.
    pub(super) fn weight(&mut self, weight: Option<&ast::Expr>, clocks: Clocks, span: Span) -> Expr {
        weight.map_or(Expr::real(1.0, span), |weight| self.pure(weight, &Type::Real, "a weight", clocks))
    }

    fn check_reachability(&mut self, id: ProtocolId, protocol: &Protocol) {
        let edges = protocol.states.iter().enumerate().flat_map(|(from, state)| {
            let targets = state.choices.iter().map(|(_, to)| *to).chain(state.timers.iter().map(|(_, to)| *to));
            targets.map(move |to| cpss_maps::Link { from: from as u32, to: to as u32, two_way: false })
        });
        let graph = cpss_maps::Graph::new(protocol.states.len(), edges.collect());
        let ends: Vec<u32> =
            (0..).zip(&protocol.states).filter(|(_, state)| state.is_end).map(|(index, _)| index).collect();
        let (to_end, from_start) = (graph.hops_to_nearest(&ends), graph.reachable_from(&[protocol.start as u32]));
        for (index, name) in self.world.protocols[id.index()].1.clone().into_iter().enumerate() {
            let span = protocol.states[index].span;
            if to_end[index] as usize == graph.places() {
                let error = Diagnostic::new(Code::EndUnreachable, format!("no end state can be reached from `{name}`"));
                self.report(
                    error
                        .label(span, "an agent here could never return to its place")
                        .hint("add an edge that leads towards an `end` state"),
                );
            } else if !from_start[index] {
                self.report(
                    Diagnostic::new(Code::Unused, format!("the state `{name}` is never entered"))
                        .label(span, "no path from the start leads here"),
                );
            }
        }
    }
}
