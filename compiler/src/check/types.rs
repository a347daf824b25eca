//! Types as they are written.

use cpss_grammar::ast::{self, BinaryOp, Name};
use cpss_grammar::{Code, Diagnostic};

use super::declare::Definition;
use super::names::Meaning;
use super::{Checker, Entity};
use crate::model::*;

impl Checker<'_> {
    pub(super) fn ty(&mut self, ty: &ast::Type) -> Type {
        let unsuitable =
            |message: String, label: &str, span| Diagnostic::new(Code::TypeMismatch, message).label(span, label);
        let error = match ty {
            ast::Type::Plain(expr) => return self.plain_type(expr),
            ast::Type::Optional(expr) => match self.plain_type(expr) {
                Type::Invalid => return Type::Invalid,
                inner @ (Type::Agent(_) | Type::Place(_)) => return Type::Optional(Box::new(inner)),
                other => unsuitable(
                    format!("`{}` cannot be optional", self.show(&other)),
                    "only an agent or a place can",
                    expr.span,
                ),
            },
            ast::Type::Array { index: index_syntax, element, span } => {
                let (index, element) = (self.plain_type(index_syntax), self.ty(element));
                if let Type::Agent(class) = index
                    && !class.is_abstract()
                    && !self.require(Entity::ClassSize(class), index_syntax.span)
                {
                    return Type::Invalid;
                }
                if index == Type::Invalid || element == Type::Invalid {
                    return Type::Invalid;
                }
                let is_index = matches!(index, Type::Range(..) | Type::Enum(_) | Type::Place(_) | Type::Agent(_));
                let shown = self.show(&index);
                let array = Type::Array { index: Box::new(index), element: Box::new(element) };
                if !is_index {
                    unsuitable(
                        format!("`{shown}` cannot index an array"),
                        "needs a range, enum, space or class",
                        index_syntax.span,
                    )
                } else if self.world.words(&array) > MAX_ARRAY_CELLS {
                    too_many_cells().label(*span, "this has more")
                } else {
                    return array;
                }
            }
        };
        self.report(error);
        Type::Invalid
    }

    fn plain_type(&mut self, expr: &ast::Expr) -> Type {
        let error = match &expr.kind {
            ast::ExprKind::Name(name) => return self.named_type(name),
            ast::ExprKind::Binary(BinaryOp::Range, low, high) => {
                let [low, high] = [low, high].map(|end| self.constant_word(end, &Type::Int, "the end of a range type"));
                let Some((low, high)) = low.zip(high) else { return Type::Invalid };
                if low <= high {
                    return Type::Range(low as i32, high as i32);
                }
                Diagnostic::new(Code::InvalidValue, format!("the range {low}..{high} is empty"))
                    .label(expr.span, "has no values")
            }
            _ => Diagnostic::new(Code::WrongKind, "expected a type").label(expr.span, "this is an expression").hint(
                "a type is `bool`, `int`, `low..high`, `real`, an enum, a space, a class or `array[INDEX] of TYPE`",
            ),
        };
        self.report(error);
        Type::Invalid
    }

    fn named_type(&mut self, name: &Name) -> Type {
        self.suggest_generic_types(name);
        let is_type = |(definition, _): &(Definition, _)| {
            matches!(definition, Definition::Enum(_) | Definition::Space(_) | Definition::Class(_))
        };
        let built_in = match name.text.as_str() {
            _ if self.definition(name).filter(is_type).is_some() => None,
            "bool" => Some(Type::Bool),
            "int" => Some(Type::Int),
            "real" => Some(Type::Real),
            "string" => Some(Type::String),
            _ => self.generic_type(name),
        };
        let named = || {
            self.global_named(name, "type", |found| match found {
                Meaning::Enum(id) => Some(Type::Enum(*id)),
                Meaning::Space(space) => Some(Type::Place(*space)),
                Meaning::Class(class) => Some(Type::Agent(*class)),
                _ => None,
            })
        };
        built_in.or_else(named).unwrap_or(Type::Invalid)
    }

    /// `Place` or `Peer`, where they have a meaning and the user has not taken the name.
    pub(super) fn generic_type(&mut self, name: &Name) -> Option<Type> {
        match (name.text.as_str(), self.scope.protocol, self.scope.me) {
            _ if self.definition(name).is_some() => None,
            ("Peer", Some((_, peer)), _) => Some(Type::Agent(peer)),
            ("Place", Some(_), Some(Owner::Agent(host))) => Some(self.place_type(host, name.span)),
            ("Place", ..) if self.scope.is_generic => Some(Type::Place(SpaceId::ANY)),
            _ => None,
        }
    }

    /// The type that a declaration without one takes from its value.
    pub(super) fn inferred_type(&mut self, value: &Expr) -> Type {
        if !matches!(value.ty.scalar(), Type::None | Type::Nothing) {
            return value.ty.widened();
        }
        let (message, label, hint) = if *value.ty.scalar() == Type::None {
            ("`none` does not tell the type", "fits any optional type", "declare it, as in `job: Patient? = none`")
        } else {
            (
                "this call gives no value",
                "returns nothing",
                "a function gives a value only if it is declared with `-> TYPE`",
            )
        };
        let error = Diagnostic::new(Code::TypeMismatch, message).label(value.span, label).hint(hint);
        self.invalid(error).ty
    }
}

pub fn too_many_cells() -> Diagnostic {
    Diagnostic::new(Code::Limit, format!("an array has at most {MAX_ARRAY_CELLS} cells"))
}
