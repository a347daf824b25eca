//! `interact`: whether a protocol fits its host, its arguments, and the handlers.

use cpss_grammar::ast::{self, Event, Name};
use cpss_grammar::{Code, Diagnostic};

use super::protocol::Checked;
use super::{Checker, duplicate};
use crate::model::*;

/// An `interact`, with the class that has it and the class after its `with`.
#[derive(Clone, Copy)]
struct Clause<'s> {
    interact: &'s ast::Interact,
    class: ClassId,
    with: Option<ClassId>,
}

impl Checker<'_> {
    pub(super) fn interact(&mut self, class: ClassId, interact: &ast::Interact) -> Trigger {
        let span = interact.protocol.span;
        let guard = self.step_guard(Some(&interact.guard), span);
        let with = interact.with.as_ref().and_then(|name| self.class_named(name));
        let clause = Clause { interact, class, with };
        let protocol = self.protocol_named(&interact.protocol);
        let checked = protocol.and_then(|protocol| self.protocols.get(&protocol).cloned());
        let args = checked.as_ref().and_then(|checked| {
            self.check_host(clause, checked);
            self.nested(|checker| checker.protocol_arguments(clause, checked))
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
                    contact = Some(self.contact_handler(clause, peer, block));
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
    fn check_host(&mut self, Clause { interact, class, with }: Clause, checked: &Checked) {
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

    fn protocol_arguments(&mut self, Clause { interact, class, with }: Clause, checked: &Checked) -> Option<Vec<Expr>> {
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
        Clause { interact, class, with }: Clause,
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
