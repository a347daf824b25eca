//! What follows a dot or stands in square brackets.

use cpss_grammar::ast::{self, Name};
use cpss_grammar::{Code, Diagnostic, Span};

use super::names::Meaning;
use super::{Checker, Entity};
use crate::explain::Problem;
use crate::model::*;

impl Checker<'_> {
    pub(super) fn field(&mut self, base: &ast::Expr, field: &Name, span: Span) -> Meaning {
        let (owner, kind) = match self.meaning(base, None) {
            Meaning::Value(value) => return self.value_field(value, field, span),
            Meaning::Enum(id) => (Type::Enum(id), "member"),
            Meaning::Space(space) => (Type::Place(space), "place"),
            Meaning::Class(class) => return self.class_field(class, field),
            other => {
                self.wrong_kind(&other, "a value", base.span);
                return Meaning::Invalid;
            }
        };
        Meaning::Value(Expr { span, ..self.value_of(&owner, kind, field) })
    }

    /// The member of an enum, or the place of a space, that must have this name.
    fn value_of(&mut self, owner: &Type, kind: &str, name: &Name) -> Expr {
        self.named_value(owner, name).unwrap_or_else(|| match owner {
            Type::Enum(id) => {
                self.invalid(self.missing(owner, kind, name, self.world[*id].members.iter().map(String::as_str)))
            }
            Type::Place(space) if self.world[*space].map.graph.places() > 0 => {
                self.invalid(self.missing(owner, kind, name, self.world[*space].map.ids.iter().map(String::as_str)))
            }
            _ => Expr::invalid(name.span),
        })
    }

    fn class_field(&mut self, class: ClassId, field: &Name) -> Meaning {
        if let Some(outcome) = self.outcome_named(class, field) {
            return Meaning::Outcome(class, outcome);
        }
        let known = self.declarations.missions[class.index()].keys().copied();
        let is_member = self.declarations.member(Owner::Agent(class), &field.text).is_some();
        let hint = is_member.then(|| format!("each agent has its own: say which, as in `agent.{}`", field.text));
        self.report(self.missing(&Type::Agent(class), "outcome", field, known).prefer_hint(hint));
        Meaning::Invalid
    }

    pub(super) fn value_field(&mut self, value: Expr, field: &Name, span: Span) -> Meaning {
        let value = self.unwrapped(value);
        let ty = value.ty.clone();
        let (owner, built_in): (Owner, &[&str]) = match ty {
            Type::Agent(class) => (Owner::Agent(class), &["here", "index", "active"]),
            Type::Place(SpaceId::ANY) => (Owner::Place(SpaceId::ANY), &["index", "x", "y"]),
            Type::Place(space) => (Owner::Place(space), &["index"]),
            Type::Link(space) => (Owner::Link(space), &[]),
            Type::Invalid => return Meaning::Invalid,
            _ => return Meaning::Value(self.invalid(self.missing(&ty, "field", field, []))),
        };
        self.suggest_fields(&value, owner, built_in, field);
        if let Some(found) = self.member_or_implied(owner, field) {
            return self.resolve(field, found, Some(value), span);
        }
        let meaning = Meaning::Value(match field.text.as_str() {
            name if !built_in.contains(&name) => {
                let known = self.declarations.member_names(owner).chain(built_in.iter().copied());
                let error = self.missing(&ty, "field", field, known);
                self.invalid(error.prefer_hint(self.hint_for_missing_field(owner, name)))
            }
            "here" => self.place_of(value, span),
            "active" => Expr::new(ExprKind::Is(Box::new(value), Status::Active), Type::Bool, span),
            "index" => Expr::new(ExprKind::Retype(Box::new(value)), Type::Int, span),
            axis => Expr::new(ExprKind::Coordinate(usize::from(axis == "y"), Box::new(value)), Type::Real, span),
        });
        self.note_built_in(field, &meaning);
        meaning
    }

    fn hint_for_missing_field(&self, owner: Owner, name: &str) -> Option<String> {
        match owner {
            Owner::Agent(ClassId::PEER) => Some(
                "a protocol does not know its peers' variables: use `contact(peer)`, and read them in `on contact`"
                    .to_owned(),
            ),
            Owner::Agent(class) => {
                self.declarations.member(Owner::Place(self.world.classes.get(class.index())?.space?), name)?;
                Some(format!("it belongs to the agent's place: write `.here.{name}`"))
            }
            Owner::Place(SpaceId::ANY) => {
                Some("this code fits any space, so it knows no attributes: pass the value as a parameter".to_owned())
            }
            Owner::Place(space) | Owner::Link(space) => {
                let keyword = if owner == Owner::Place(space) { "attr" } else { "link" };
                self.world[space].table(owner).column(name)?;
                Some(format!("the file has that column: declare it in the space, as `{keyword} {name}: TYPE;`"))
            }
            _ => None,
        }
    }

    pub(super) fn place_of(&mut self, agent: Expr, span: Span) -> Expr {
        let Type::Agent(class) = agent.ty else { return Expr::invalid(span) };
        match self.place_type(class, span) {
            Type::Invalid => Expr::invalid(span),
            ty => Expr::new(ExprKind::PlaceOf(Box::new(agent)), ty, span),
        }
    }

    /// The type of the places in which agents of a class are. It is an error if they are nowhere.
    pub(super) fn place_type(&mut self, class: ClassId, span: Span) -> Type {
        let class = match (class, self.scope.me) {
            (ClassId::PEER, Some(Owner::Agent(host))) => host,
            _ => class,
        };
        if let Some(space) = self.space_of(class, span) {
            return Type::Place(space);
        }
        if self.declarations.classes[class.index()].space.is_none() {
            let Class { name, span: declared_at, .. } = &self.world[class];
            let error = Diagnostic::new(Code::Context, format!("`{name}` is in no space"))
                .label(span, "this needs a place")
                .label(*declared_at, "declared without `in`")
                .hint(format!("write `agent {name} in SPACE`"));
            self.report(error);
        }
        Type::Invalid
    }

    pub(super) fn index(&mut self, base: &ast::Expr, indices: &[ast::Expr], span: Span) -> Expr {
        match (self.meaning(base, None), indices) {
            (Meaning::Space(space), _) => self.indexed_place(space, indices, span),
            (Meaning::Group(group), [index]) => {
                let class = self.world[group].class;
                if !self.require(Entity::ClassSize(class), span) {
                    return Expr::invalid(span);
                }
                let index = self.typed(index, &Type::Int);
                let last = self.world[group].members.len() as i32 - 1;
                self.warn_outside(&index, 0, last, Problem::OutOfBounds(0, last));
                Expr::new(ExprKind::Member(group, Box::new(index)), Type::Agent(class), span)
            }
            (Meaning::Value(array), _) => indices.iter().fold(array, |array, index| self.element(array, index, span)),
            (other, _) => {
                self.wrong_kind(&other, "an array, or a group with one index", base.span);
                Expr::invalid(span)
            }
        }
    }

    fn element(&mut self, array: Expr, index: &ast::Expr, span: Span) -> Expr {
        let Type::Array { index: index_type, element } = array.ty.clone() else {
            self.wrong_kind(&Meaning::Value(array.clone()), "an array", array.span);
            return Expr::invalid(span);
        };
        let index = self.typed(index, &index_type.widened());
        if let Type::Range(low, high) = *index_type {
            self.warn_outside(&index, low, high, Problem::OutOfBounds(low, high));
        }
        Expr::new(ExprKind::Index(Box::new([array, index])), *element, span)
    }

    fn indexed_place(&mut self, space: SpaceId, indices: &[ast::Expr], span: Span) -> Expr {
        let (name, grid) = (self.world[space].name.clone(), self.world[space].map.grid.clone());
        match (grid, indices) {
            _ if self.world[space].map.graph.places() == 0 => Expr::invalid(span),
            (Some(grid), [x, y]) => {
                let cell = [self.typed(x, &Type::Int), self.typed(y, &Type::Int)];
                if let (Some(x), Some(y)) = (self.known_word(&cell[0]), self.known_word(&cell[1]))
                    && grid.place_at(x, y).is_none()
                {
                    self.sure_fault(span, Problem::NoSuchCell(space), 0);
                }
                Expr::new(ExprKind::GridPlace(Box::new(cell)), Type::Place(space), span)
            }
            (None, [id]) => {
                let Some(text) = self.constant_string(id) else { return Expr::invalid(span) };
                let (ty, id) = (Type::Place(space), Name { text, span });
                self.value_of(&ty, "place", &id)
            }
            (grid, _) => {
                let form = if grid.is_some() { "[x, y]" } else { "[\"id\"]" };
                let error = Diagnostic::new(Code::Arguments, format!("a place of `{name}` is written `{name}{form}`"));
                self.invalid(error.label(span, "the wrong number of indices"))
            }
        }
    }
}
