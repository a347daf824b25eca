//! What a class of agents does: its moves, interactions, timers and mission.

use cpss_grammar::ast::{self, AgentMember, Event, Name};
use cpss_grammar::{Code, Diagnostic, Span};

use super::names::{Local, Meaning, Scope};
use super::protocol::Checked;
use super::purity::Clocks;
use super::{Checker, Entity, duplicate};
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

    fn movement(&mut self, class: ClassId, members: &[AgentMember]) -> Option<Movement> {
        let first_span = members.iter().find_map(|member| match member {
            AgentMember::Stay(delay) => Some(delay.span),
            AgentMember::Move(clause) => Some(clause.to.span),
            AgentMember::Arrive(handler) | AgentMember::Depart(handler) | AgentMember::Abort(handler) => {
                Some(handler.keyword)
            }
            _ => None,
        })?;
        let place = self.place_type(class, first_span);
        let link = if let Type::Place(space) = place { Type::Link(space) } else { Type::Invalid };
        let [from, to, via] = ["from", "to", "via"].map(|name| self.world.add_local(name));
        let bind = |checker: &mut Self, name: Option<&Name>, id: LocalId| {
            let ty = if id == via { link.clone() } else { place.clone() };
            if let Some(name) = name {
                checker.add_to_scope(Local { name: name.clone(), id, ty, is_assignable: false });
            }
        };
        let (mut stay, mut clauses): (Option<Delay>, _) = (None, Vec::new());
        let mut handlers: [Option<(Span, Block)>; 3] = [None, None, None];
        for member in members {
            match member {
                AgentMember::Stay(delay) => {
                    if let Some(first) = stay.replace(self.delay(delay)) {
                        self.report(duplicate("`stay`", delay.span, first.span));
                    }
                }
                AgentMember::Move(clause) => clauses.push(self.nested(|checker| {
                    bind(checker, Some(&clause.to), to);
                    bind(checker, clause.via.as_ref(), via);
                    checker.move_clause(clause)
                })),
                AgentMember::Arrive(handler) | AgentMember::Depart(handler) | AgentMember::Abort(handler) => {
                    let (slot, name, other_end) = match member {
                        AgentMember::Depart(_) => (0, "`on depart`", to),
                        AgentMember::Arrive(_) => (1, "`on arrive`", from),
                        _ => (2, "`on abort`", to),
                    };
                    let body = self.nested(|checker| {
                        bind(checker, handler.place.as_ref(), other_end);
                        bind(checker, handler.via.as_ref(), via);
                        checker.handler(&handler.body)
                    });
                    if let Some((first, _)) = handlers[slot].replace((handler.keyword, body)) {
                        self.report(duplicate(name, handler.keyword, first));
                    }
                }
                _ => {}
            }
        }
        let Some(stay) = stay else {
            let warning = Diagnostic::new(
                Code::Ignored,
                format!("`{}` has no `stay`, so it never moves", self.world[class].name),
            );
            self.report(
                warning
                    .label(first_span, "this has no effect")
                    .hint("say how long it stays in a place, as in `stay exponential(mean = 1);`"),
            );
            return None;
        };
        if clauses.is_empty() {
            clauses.push(MoveClause {
                guard: Expr::bool(true, stay.span),
                weight: Expr::real(1.0, stay.span),
                takes: None,
            });
        }
        if let Some((keyword, _)) = handlers[2].as_ref().filter(|_| clauses.iter().all(|clause| clause.takes.is_none()))
        {
            let warning = Diagnostic::new(Code::Ignored, "no `move` has `takes`, so there is no travel to cut short")
                .label(*keyword, "this never runs");
            self.report(warning.hint("to act on an outcome, give it a block in the mission"));
        }
        let [depart, arrive, abort] = handlers.map(|handler| handler.map(|(_, body)| body).unwrap_or_default());
        Some(Movement { stay, from, to, via, clauses, depart, arrive, abort })
    }

    fn move_clause(&mut self, clause: &ast::Move) -> MoveClause {
        MoveClause {
            guard: self.step_guard(clause.guard.as_ref(), clause.to.span),
            weight: self.weight(clause.weight.as_ref(), Clocks::Freely, clause.to.span),
            takes: clause.takes.as_ref().map(|delay| self.delay(delay)),
        }
    }

    fn interact(&mut self, class: ClassId, interact: &ast::Interact) -> Trigger {
        let span = interact.protocol.span;
        let guard = self.step_guard(Some(&interact.guard), span);
        let with = interact.with.as_ref().and_then(|name| self.class_named(name));
        let protocol = self.protocol_named(&interact.protocol);
        let checked = protocol.and_then(|protocol| self.protocols.get(&protocol).cloned());
        let args = checked.as_ref().and_then(|checked| {
            self.check_host(class, with, interact, checked);
            self.nested(|checker| checker.protocol_arguments(class, with, interact, checked))
        });

        let (mut body, mut contact, mut seen) = (Block::new(), None, Vec::new());
        let states = checked.map(|checked| checked.protocol.states).unwrap_or_default();
        let (mut exits, mut any_exit): (Vec<Option<Block>>, _) = (vec![None; states.len()], Block::new());
        for ast::Handler { keyword, event, body: block } in &interact.handlers {
            let description = match event {
                Event::Enter => {
                    body = self.handler(block);
                    "`on enter`".to_owned()
                }
                Event::Contact(peer) => {
                    contact = Some(self.contact_handler(class, with, interact, peer, block));
                    "`on contact`".to_owned()
                }
                Event::Exit(None) => {
                    any_exit = self.handler(block);
                    "`on exit`".to_owned()
                }
                Event::Exit(Some(name)) => {
                    let block = self.handler(block);
                    match protocol.and_then(|protocol| self.state_named(protocol, name)) {
                        Some(state) if states[state].is_end => exits[state] = Some(block),
                        Some(_) => self.report(
                            Diagnostic::new(Code::WrongKind, format!("`{}` is not an end state", name.text))
                                .label(name.span, "no exit from here"),
                        ),
                        None => {}
                    }
                    format!("`on exit {}`", name.text)
                }
            };
            if let Some((_, first)) = seen.iter().find(|(other, _)| *other == description) {
                self.report(duplicate(&description, *keyword, *first));
            }
            seen.push((description, *keyword));
        }
        let exit = |(state, own): (&State, Option<Block>)| {
            own.or_else(|| state.is_end.then(|| any_exit.clone())).unwrap_or_default()
        };
        let exits = states.iter().zip(exits).map(exit).collect();
        let interaction =
            protocol.zip(args).map(|(protocol, args)| Interaction { protocol, args, with, contact, exits });
        Trigger { span, guard, repeats: interact.repeats, body, interaction }
    }

    /// Whether this class can run the protocol.
    fn check_host(&mut self, class: ClassId, with: Option<ClassId>, interact: &ast::Interact, checked: &Checked) {
        let (Name { text: protocol, span }, space) = (&interact.protocol, self.world[class].space);
        let name = self.world[class].name.clone();
        let unfit = |message: String, label: &str| Diagnostic::new(Code::Host, message).label(*span, label);
        if checked.host != ClassId::HOST && checked.host != class {
            self.report(unfit(
                format!("`{protocol}` is for `{}`, not for `{name}`", self.world[checked.host].name),
                "used by another class",
            ));
        }
        if let (Some(usage), None) = (checked.effects.peers, &interact.with) {
            let error = unfit(format!("`{protocol}` needs peers"), "has no `with`").label(usage, "needed here");
            self.report(error.hint(format!("write `interact {protocol} with {name}`, or name another class")));
        }
        if let Some((peer, name_span)) = with.zip(interact.with.as_ref().map(|name| name.span))
            && self.world[peer].space != space
        {
            let message = format!("`{name}` and `{}` are not in the same space", self.world[peer].name);
            self.report(Diagnostic::new(Code::Host, message).label(name_span, "peers share their host's space"));
        }
        if let Some(space) = space.filter(|_| checked.effects.lengths.is_some()) {
            self.require_lengths(space, *span);
        }
        match (space, checked.effects.any_place, checked.effects.coordinates) {
            (None, Some(usage), _) if self.declarations.classes[class.index()].space.is_none() => {
                self.report(
                    unfit(format!("`{protocol}` needs places, and `{name}` is in no space"), "used here")
                        .label(usage, "needed here"),
                );
            }
            (Some(space), _, Some(usage)) => self.require_coordinates(space, *span, usage),
            _ => {}
        }
    }

    fn protocol_arguments(
        &mut self,
        class: ClassId,
        with: Option<ClassId>,
        interact: &ast::Interact,
        checked: &Checked,
    ) -> Option<Vec<Expr>> {
        let given =
            self.match_parameters(&interact.protocol.text, &checked.params, &interact.args, interact.protocol.span)?;
        let space = self.world[class].space;
        let mut args = Vec::new();
        for ((param, (_, by_ref)), arg) in checked.params.iter().zip(&checked.protocol.params).zip(given) {
            let mut instantiation = Instantiation { peer: with, ..Instantiation::new(&mut self.world, space) };
            let ty = instantiation.ty(&param.ty);
            let value = match arg {
                _ if ty.contains(&|part| *part == Type::Agent(checked.peer))
                    && with.is_none()
                    && checked.peer.is_abstract() =>
                {
                    return None;
                }
                Some(arg) if *by_ref => self.reference(arg, &ty),
                Some(arg) => self.typed(arg, &ty),
                None => param.default_in(&mut instantiation),
            };
            self.forbid_writes(&value, "a protocol's argument");
            args.push(value);
        }
        Some(args)
    }

    /// The caller's variable itself. An `int` parameter takes a range too, which then limits what is stored.
    fn reference(&mut self, arg: &ast::Expr, ty: &Type) -> Expr {
        let target = self.assignable(arg, "passed as `ref`");
        if self.world.is_clock(&target) {
            let error =
                Diagnostic::new(Code::ClockUse, "a clock cannot be passed as `ref`").label(arg.span, "this is a clock");
            return self.invalid(error.hint("a protocol can declare a clock of its own"));
        }
        if [ty, &target.ty].contains(&&Type::Invalid) || target.ty == *ty || target.ty.widened() == *ty {
            return target;
        }
        let (wanted, found) = (self.show(ty), self.show(&target.ty));
        let error =
            Diagnostic::new(Code::TypeMismatch, format!("expected a variable of type `{wanted}`, found `{found}`"))
                .label(arg.span, format!("this is `{found}`"));
        self.invalid(error.hint("a `ref` is the variable itself, so it cannot be converted"))
    }

    fn contact_handler(
        &mut self,
        class: ClassId,
        with: Option<ClassId>,
        interact: &ast::Interact,
        peer: &Name,
        block: &ast::Block,
    ) -> FunctionId {
        if interact.with.is_none() {
            let error = Diagnostic::new(Code::Host, "`on contact` needs to know the class of the peer")
                .label(peer.span, "of unknown class");
            self.report(error.hint(format!("write `interact {} with CLASS`", interact.protocol.text)));
        }
        let id = self.world.add_function("on_contact".to_owned(), peer.span, Some(class));
        let ty = with.map_or(Type::Invalid, Type::Agent);
        self.nested(|checker| {
            checker.world[id].params = vec![(checker.bind(peer, ty.clone(), false), ty)];
            let body = checker.block(block);
            checker.set_body(id, body);
        });
        id
    }
}
