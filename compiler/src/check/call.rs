//! Calls, and the matching of arguments to parameters.

use cpss_grammar::ast::{self, Arg, Name};
use cpss_grammar::{Code, Diagnostic, Span, did_you_mean};

use super::column::COLUMN_FUNCTIONS;
use super::declare::Definition;
use super::function::Parameter;
use super::names::Meaning;
use super::{Checker, Entity, builtin};
use crate::model::*;

impl Checker<'_> {
    /// The callee's name, unless the user has a function that hides the built-in one.
    pub(super) fn built_in_name<'e>(&self, callee: &'e ast::Expr) -> Option<&'e Name> {
        callee.as_name().filter(|name| !matches!(self.definition(name), Some((Definition::Function(_), _))))
    }

    pub(super) fn call(&mut self, callee: &ast::Expr, args: &[Arg], span: Span) -> Expr {
        if let Some(operator) = self.temporal_operator(callee) {
            return self.invalid(super::query::misplaced_operator(operator.name, callee.span));
        }
        if let Some(name) = self.built_in_name(callee).filter(|name| builtin::names().any(|known| known == name.text)) {
            return self.built_in_call(name, args, span);
        }
        if let Some(name) = self.built_in_name(callee).filter(|name| COLUMN_FUNCTIONS.contains(&name.text.as_str())) {
            let error =
                Diagnostic::new(Code::Context, format!("`{}` must be the whole value of an attribute", name.text))
                    .label(span, "used here")
                    .hint(format!("in the space, write `attr NAME = {}(...);`", name.text));
            return self.invalid(error);
        }
        let meaning = match callee.as_name().map(|name| (name, self.definition(name))) {
            Some((name, Some(found @ (Definition::Function(_), _)))) => self.own_member(name, found, span),
            Some((name, _)) => self.lookup(name, None).unwrap_or_else(|| self.unknown(name, "function")),
            None => self.meaning(callee, None),
        };
        let Meaning::Function(function, receiver) = meaning else {
            self.wrong_kind(&meaning, "a function", callee.span);
            self.explore(args.iter().map(|arg| &arg.value));
            return Expr::invalid(span);
        };
        if !self.require(Entity::Function(function), callee.span) {
            return Expr::invalid(span);
        }
        let (name, params) = (self.world[function].name.clone(), self.function_params[&function].clone());
        let Some(given) = self.match_parameters(&name, &params, args, span) else { return Expr::invalid(span) };

        let (space, args) = self.function_arguments(&params, &given);
        if self.world[function].is_generic() {
            let Some(space) = space else {
                let error =
                    Diagnostic::new(Code::TypeMismatch, format!("no argument tells `{name}` which space `Place` is"));
                let is_reported = args.iter().any(|arg| arg.ty == Type::Invalid);
                return if is_reported { Expr::invalid(span) } else { self.invalid(error.label(span, "in this call")) };
            };
            if let Some(usage) = self.world[function].effects.coordinates {
                self.require_coordinates(space, span, usage);
            }
            if self.world[function].effects.lengths.is_some() {
                self.require_lengths(space, span);
            }
        }
        let function = Instantiation::new(&mut self.world, space).function(function);
        let call = ExprKind::Call(function, receiver.into_iter().chain(args).collect());
        Expr::new(call, self.world[function].returns.clone(), span)
    }

    /// With the space that `Place` stands for, which the first argument that has one fixes for all.
    fn function_arguments(
        &mut self,
        params: &[Parameter],
        given: &[Option<&ast::Expr>],
    ) -> (Option<SpaceId>, Vec<Expr>) {
        let (mut space, mut found) = (None, Vec::new());
        for (param, arg) in params.iter().zip(given) {
            let expected = Instantiation::new(&mut self.world, space).ty(&param.ty);
            let arg = arg.map(|arg| self.expr(arg, Some(&expected)));
            space = space.or_else(|| matching_space(&param.ty, &arg.as_ref()?.ty));
            found.push(arg);
        }
        let args = params.iter().zip(found).map(|(param, arg)| {
            let mut instantiation = Instantiation::new(&mut self.world, space);
            let wanted = instantiation.ty(&param.ty);
            let arg = arg.unwrap_or_else(|| param.default_in(&mut instantiation));
            self.convert(arg, &wanted)
        });
        (space, args.collect())
    }

    pub(super) fn match_parameters<'e>(
        &mut self,
        callee: &str,
        params: &[Parameter],
        args: &'e [Arg],
        span: Span,
    ) -> Option<Vec<Option<&'e ast::Expr>>> {
        self.note_arguments(params, args);
        let names: Vec<(&str, bool)> =
            params.iter().map(|param| (param.name.as_str(), param.default.is_none())).collect();
        self.match_arguments(callee, &names, args, span)
    }

    /// The argument for each parameter, which is given with whether it is required.
    pub(super) fn match_arguments<'e>(
        &mut self,
        callee: &str,
        params: &[(&str, bool)],
        args: &'e [Arg],
        span: Span,
    ) -> Option<Vec<Option<&'e ast::Expr>>> {
        let names = || params.iter().map(|(name, _)| *name);
        let error = |message: String, span: Span, label: &str| {
            let signature = format!("it is `{callee}({})`", names().collect::<Vec<_>>().join(", "));
            Diagnostic::new(Code::Arguments, message).label(span, label).hint(signature)
        };
        let mut given: Vec<Option<&ast::Expr>> = vec![None; params.len()];
        let mut errors = Vec::new();
        for (position, Arg { name, value }) in args.iter().enumerate() {
            let slot = match name {
                Some(name) => names().position(|known| known == name.text).ok_or_else(|| {
                    error(format!("`{callee}` has no parameter `{}`", name.text), name.span, "unknown parameter")
                        .prefer_hint(did_you_mean(&name.text, names()))
                }),
                None if position >= params.len() => {
                    Err(error(format!("too many arguments for `{callee}`"), value.span, "one too many"))
                }
                None => Ok(position),
            };
            match slot.map(|slot| (slot, given[slot].replace(value))) {
                Ok((slot, Some(first))) => {
                    errors.push(super::duplicate(&format!("`{}`", params[slot].0), value.span, first.span))
                }
                Ok(_) => {}
                Err(error) => errors.push(error),
            }
        }
        let missing = params.iter().zip(&given).find(|((_, required), arg)| *required && arg.is_none());
        let missing = missing
            .map(|((name, _), _)| error(format!("`{callee}` needs an argument for `{name}`"), span, "in this call"));
        match errors.into_iter().chain(missing).next() {
            Some(error) => {
                self.report(error);
                self.explore(args.iter().map(|arg| &arg.value));
                None
            }
            None => Some(given),
        }
    }

    pub(super) fn arguments<'e, const N: usize>(
        &mut self,
        callee: &str,
        params: [&str; N],
        args: &'e [Arg],
        span: Span,
    ) -> Option<[&'e ast::Expr; N]> {
        let given = self.match_arguments(callee, &params.map(|name| (name, true)), args, span)?;
        given.into_iter().flatten().collect::<Vec<_>>().try_into().ok()
    }
}

/// The space that stands in `found` where `generic` has `Place`.
fn matching_space(generic: &Type, found: &Type) -> Option<SpaceId> {
    match (generic, found) {
        (Type::Place(SpaceId::ANY), Type::Place(space)) => Some(*space),
        (Type::Optional(generic), _) => matching_space(generic, found),
        (_, Type::Optional(found)) => matching_space(generic, found),
        (Type::Array { index, element }, Type::Array { index: found_index, element: found_element }) => {
            matching_space(index, found_index).or_else(|| matching_space(element, found_element))
        }
        _ => None,
    }
}
