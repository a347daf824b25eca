//! The constants of places and links.

use std::sync::Arc;

use cpss_grammar::ast::{self, Name};
use cpss_grammar::{Code, Diagnostic, Span};
use cpss_maps::Graph;
use cpss_runtime::bytecode::{Word, from_real};

use super::constant::MAX_EVALUATION_STEPS;
use super::declare::Definition;
use super::names::Scope;
use super::{Checker, Entity};
use crate::analysis::{Effects, Evaluator};
use crate::model::*;

/// The value of each place or link, as far as it is known.
pub type Column = Vec<Option<Word>>;

impl Checker<'_> {
    /// A declared member, or one that a space has without declaring it: `x`, `y`, `length`, and the attributes of
    /// the space that it is a part of.
    pub(super) fn member_or_implied(&mut self, owner: Owner, name: &Name) -> Option<(Definition, Span)> {
        let is_implied = match (owner, name.text.as_str()) {
            _ if self.declarations.member(owner, &name.text).is_some() => false,
            (Owner::Link(_), "length") => true,
            (Owner::Place(space) | Owner::Link(space), text) if space != SpaceId::ANY => {
                let is_axis = owner == Owner::Place(space) && matches!(text, "x" | "y");
                if is_axis || !self.world[space].is_declared && !self.pending.contains(&Entity::Topology(space)) {
                    self.require(Entity::Topology(space), name.span);
                }
                let has_axis = self.world[space].map.grid.is_some()
                    || !self.spaces.contains_key(&space)
                    || self.world[space].table(owner).column(text).is_some();
                is_axis && has_axis || self.attr_of_whole(owner, name).is_some()
            }
            _ => false,
        };
        if is_implied {
            self.add_attr(owner, name);
        }
        self.declarations.member(owner, &name.text)
    }

    /// Makes sure that `distance` knows the lengths of the links. Generic code asks once it is applied to a space.
    pub(super) fn require_lengths(&mut self, space: SpaceId, span: Span) {
        if space == SpaceId::ANY {
            return;
        }
        match self.member_or_implied(Owner::Link(space), &Name { text: "length".to_owned(), span }) {
            Some((Definition::Attr(length), declared_at)) => {
                self.used.insert(declared_at);
                self.require(Entity::Attr(length), span);
            }
            Some((_, declared_at)) => {
                let error =
                    Diagnostic::new(Code::Space, "`distance` needs lengths that are constant").label(span, "used here");
                self.report(error.label(declared_at, "this is a variable"));
            }
            None => {}
        }
    }

    /// Computes the lengths where they count although nothing declares or reads them: those that `with` gives, and
    /// those that choose among several links to one neighbour, if the model can tell its links apart.
    pub(super) fn require_unread_lengths(&mut self, space: SpaceId) {
        let owner = Owner::Link(space);
        if self.declarations.member(owner, "length").is_some() {
            return;
        }
        if let Some((_, value)) = self.settings_of(owner, "length").first() {
            self.require_lengths(space, value.span);
        } else if self.declarations.member_names(owner).next().is_some()
            && self.has_lengths(space)
            && has_parallel_links(&self.world[space].map.graph)
        {
            self.require_lengths(space, self.world[space].span);
        }
    }

    /// Whether the model or the map gives constant lengths to this space, or to one that it is a part of.
    fn has_lengths(&self, space: SpaceId) -> bool {
        self.wholes(space).any(|space| {
            let owner = Owner::Link(space);
            match self.declarations.member(owner, "length") {
                Some((definition, _)) => matches!(definition, Definition::Attr(_)),
                None => {
                    self.world[space].table(owner).column("length").is_some()
                        || self.spaces.get(&space).is_some_and(|data| !data.settings(owner, "length").is_empty())
                }
            }
        })
    }

    /// This space, and each that it is a part of.
    fn wholes(&self, space: SpaceId) -> impl Iterator<Item = SpaceId> {
        std::iter::successors(Some(space), |part| Some(self.spaces.get(part)?.whole.as_ref()?.space))
    }

    /// For generic code at `usage` that reads `x` or `y`, and is applied to `space` at `span`.
    pub(super) fn require_coordinates(&mut self, space: SpaceId, span: Span, usage: Span) {
        if space == SpaceId::ANY {
            return;
        }
        let [x, y] = ["x", "y"].map(|axis| {
            match self.member_or_implied(Owner::Place(space), &Name { text: axis.to_owned(), span })? {
                (Definition::Attr(attr), declared_at) if self.require(Entity::Attr(attr), span) => {
                    self.used.insert(declared_at);
                    Some(attr).filter(|attr| self.world[*attr].ty.is_number() || self.world[*attr].ty == Type::Invalid)
                }
                _ => None,
            }
        });
        self.world[space].coordinates = x.zip(y).map(<[AttrId; 2]>::from);
        if self.world[space].coordinates.is_none() {
            let error =
                Diagnostic::new(Code::Host, format!("the places of `{}` have no `x` and `y`", self.world[space].name))
                    .label(span, "used with that space here")
                    .label(usage, "needs them")
                    .hint("declare `attr x = 0.0; attr y = 0.0;` in the space, and give each place its own");
            self.report(error);
        }
    }

    /// `from` or `to`, in the initialiser of a link's member.
    pub(super) fn link_end(&mut self, space: SpaceId, name: &Name) -> Expr {
        let (span, place) = (name.span, Type::Place(space));
        self.require(Entity::Topology(space), span);
        let ends = self.world[space]
            .map
            .graph
            .links()
            .iter()
            .map(|link| Word::from(if name.text == "from" { link.from } else { link.to }));
        let attr =
            Attr { name: name.text.clone(), owner: Owner::Link(space), ty: place.clone(), values: ends.collect() };
        self.world.attrs.push(attr);
        let link = Box::new(Expr::new(ExprKind::Me, Type::Link(space), span));
        Expr::new(ExprKind::Attr(AttrId::new(self.world.attrs.len() - 1), link), place, span)
    }

    pub(super) fn check_attr(&mut self, attr: AttrId) {
        let Attr { owner, name, .. } = self.world[attr].clone();
        let (Owner::Place(space) | Owner::Link(space)) = owner else { return };
        let span = self.declarations.member(owner, &name).map_or(self.world[space].span, |(_, span)| span);
        if !self.require(Entity::Topology(space), span) || !self.spaces.contains_key(&space) {
            return;
        }
        self.scope = Scope { defining: Some(Definition::Attr(attr)), ..Scope::of(owner) };
        let computed = match self.declarations.attrs.get(&attr).copied() {
            Some(declaration) => self.declared_values(owner, space, declaration),
            None => self.implied_values(owner, space, &Name { text: name.clone(), span }),
        };
        let Some((ty, values)) = computed else { return };
        if owner == Owner::Link(space) && name == "length" {
            self.set_lengths(space, &ty, &values, span);
        }
        (self.world[attr].ty, self.world[attr].values) = (ty, values.into());
    }

    fn implied_values(&mut self, owner: Owner, space: SpaceId, name: &Name) -> Option<(Type, Vec<Word>)> {
        if let Some(attr) = self.attr_of_whole(owner, name) {
            let ty = self.require(Entity::Attr(attr), name.span).then(|| self.world[attr].ty.clone())?;
            let mut column = self.set_values(owner, name, &ty)?;
            self.inherit(owner, name, &ty, &mut column)?;
            if name.text == "length" && ty == Type::Real {
                self.default_lengths(space, name.span, &mut column)?;
            }
            return Some((ty, self.complete(owner, name, column)?));
        } else if let Some(grid) = self.world[space].map.grid.as_ref().filter(|_| name.text != "length") {
            return Some((
                Type::Int,
                grid.cells.iter().map(|(x, y)| Word::from(if name.text == "x" { *x } else { *y })).collect(),
            ));
        }
        let mut column = self.set_values(owner, name, &Type::Real)?;
        if self.world[space].table(owner).column(&name.text).is_some() {
            self.read_column(owner, name, &Type::Real, false, &mut column)?;
        }
        if name.text == "length" {
            let table = self.world[space].table(owner);
            if let Some(alike) = table.column("length").is_none().then(|| self.possible_length(space)).flatten() {
                let error = Diagnostic::new(Code::MapFile, format!("`{}` has no column `length`, but has `{alike}`", table.file()))
                    .label(name.span, "needs the lengths of the links")
                    .hint(format!("in the space, write `link length: real = column({alike:?});` to use that, or `link length = 1.0;` to count links"));
                self.report(error);
                return None;
            }
            self.default_lengths(space, name.span, &mut column)?;
        }
        Some((Type::Real, self.complete(owner, name, column)?))
    }

    /// A column of links that is named like a length, or else one with sizeable numbers for which the model has no use.
    fn possible_length(&self, space: SpaceId) -> Option<&str> {
        const ROWS_LOOKED_AT: usize = 100;
        let (map, owner) = (&self.world[space].map, Owner::Link(space));
        let (table, links) = (&map.link_table, map.graph.links());
        let is_size = |column: usize, row: usize| {
            let is_end = |end: u32| map.place_name(end) == table.text(column, row);
            table.real(column, row).is_ok_and(|number| number > 1.0)
                && !is_end(links[row].from)
                && !is_end(links[row].to)
        };
        let is_candidate = |(column, name): &(usize, &str)| {
            !name.to_lowercase().ends_with("id")
                && self.declarations.member_names(owner).all(|member| table.column(member) != Some(*column))
                && (0..table.rows().min(ROWS_LOOKED_AT)).any(|row| is_size(*column, row))
        };
        table.like_length().or_else(|| Some(table.names().into_iter().enumerate().find(is_candidate)?.1))
    }

    /// Beside lengths that a map has measured, a link of length 1 would be a shortcut.
    fn default_lengths(&mut self, space: SpaceId, usage: Span, lengths: &mut Column) -> Option<()> {
        let is_measured = |space: SpaceId| self.world[space].table(Owner::Link(space)).column("length").is_some();
        if let Some(link) = lengths.iter().position(Option::is_none).filter(|_| self.wholes(space).any(is_measured)) {
            let link = Printer(&self.world).value(link as Word, &Type::Link(space));
            let error = Diagnostic::new(Code::Space, format!("the link {link} has no length, unlike those of the map"));
            self.report(
                error.label(usage, "needs the lengths of the links").hint("add `with length = ...` to the link"),
            );
            return None;
        }
        lengths.iter_mut().for_each(|length| *length = length.or(Some(from_real(1.0))));
        Some(())
    }

    fn declared_values(
        &mut self,
        owner: Owner,
        space: SpaceId,
        declaration: &'_ ast::Attr,
    ) -> Option<(Type, Vec<Word>)> {
        let name = &declaration.name;
        if owner == Owner::Place(space)
            && self.world[space].map.grid.is_some()
            && matches!(name.text.as_str(), "x" | "y")
        {
            self.report(
                Diagnostic::new(Code::Duplicate, format!("a grid has `.{}` built in", name.text))
                    .label(name.span, "choose another name"),
            );
            return None;
        }
        let (ty, column) = self.column_of(owner, space, declaration)?;
        Some((ty, self.complete(owner, name, column)?))
    }

    /// The attribute's type, which `value` gives if the declaration does not.
    pub(super) fn type_and_value(
        &mut self,
        attr: &ast::Attr,
        value: Option<&ast::Expr>,
    ) -> Option<(Type, Option<Expr>)> {
        let declared = attr.ty.as_ref().map(|ty| self.ty(ty));
        let value = value.map(|value| self.expr(value, declared.as_ref()));
        let (message, hint) = match declared.or_else(|| Some(self.inferred_type(value.as_ref()?))) {
            Some(ty) if ty.is_array() => {
                ("cannot be an array", "declare one attribute for each element, or use a `var`")
            }
            Some(ty) => return Some((ty.clone(), value.map(|value| self.convert(value, &ty)))),
            None => {
                ("needs a type or a value", "write `attr lit = false;`, or `attr lit: bool;` to read it from the file")
            }
        };
        let error = Diagnostic::new(Code::Space, format!("the attribute `{}` {message}", attr.name.text));
        self.report(error.label(attr.name.span, "declared here").hint(hint));
        None
    }

    pub(super) fn plain_values(&mut self, owner: Owner, space: SpaceId, attr: &ast::Attr) -> Option<(Type, Column)> {
        let (name, table) = (&attr.name, self.world[space].table(owner).clone());
        let (ty, default) = self.type_and_value(attr, attr.value.as_ref())?;
        let mut column = self.set_values(owner, name, &ty)?;
        if let Some(default) = default {
            if table.column(&name.text).is_some() {
                let warning = Diagnostic::new(
                    Code::Ignored,
                    format!("the column `{}` of `{}` is not used", name.text, table.file()),
                );
                self.report(
                    warning
                        .label(default.span, "this value takes its place")
                        .hint("to read the column, give a type and no value, or write `column(otherwise = ...)`"),
                );
            }
            let all = 0..column.len();
            self.evaluate_into(&mut column, all, owner, default, &ty)?;
        } else {
            self.inherit(owner, name, &ty, &mut column)?;
            if column.iter().take(table.rows()).any(Option::is_none) {
                self.read_column(owner, name, &ty, false, &mut column)?;
            }
        }
        Some((ty, column))
    }

    /// The values that `with` gives.
    pub(super) fn set_values(&mut self, owner: Owner, name: &Name, ty: &Type) -> Option<Column> {
        let mut column = vec![None; self.world.instances(owner)];
        for (index, value) in self.settings_of(owner, &name.text) {
            let value = self.typed(value, ty);
            self.evaluate_into(&mut column, index as usize..index as usize + 1, owner, value, ty)?;
        }
        Some(column)
    }

    /// Fills the cells of `range` that are still empty.
    pub(super) fn evaluate_into(
        &mut self,
        column: &mut Column,
        range: std::ops::Range<usize>,
        owner: Owner,
        mut value: Expr,
        ty: &Type,
    ) -> Option<()> {
        if *ty == Type::Invalid || super::has_error(&value) {
            return None;
        }
        if Effects::of(&self.world, &value).dynamic().is_some() {
            self.report(
                self.not_constant(&value, "an attribute")
                    .hint("declare it with `var` if it is drawn at random or changes"),
            );
            return None;
        }
        self.simplify(&mut value);
        let mut evaluator = Evaluator::new(&self.world, &mut self.routers, MAX_EVALUATION_STEPS);
        for (index, cell) in range.clone().zip(&mut column[range]).filter(|(_, cell)| cell.is_none()) {
            evaluator.me = index as Word;
            match evaluator.stored(&value, ty) {
                Ok(found) => *cell = Some(found.words()[0]),
                Err(error) => {
                    let context = format!("for {}", Printer(&self.world).value(index as Word, &owner.ty()?));
                    self.report_evaluation(&error, value.span, &context);
                    return None;
                }
            }
        }
        Some(())
    }

    fn complete(&mut self, owner: Owner, name: &Name, column: Column) -> Option<Vec<Word>> {
        let Some(missing) = column.iter().position(Option::is_none) else { return column.into_iter().collect() };
        let who = Printer(&self.world).value(missing as Word, &owner.ty()?);
        let error = Diagnostic::new(Code::Space, format!("`{who}` has no value for `{}`", name.text))
            .label(name.span, "has no default")
            .hint(match owner {
                Owner::Link(_) => "give it one with `= VALUE` or `= column(otherwise = VALUE)`, or set it with `with`",
                _ => "give it one with `= VALUE`, set it with `with`, or load it with `places = \"file\"`",
            });
        self.report(error);
        None
    }

    fn set_lengths(&mut self, space: SpaceId, ty: &Type, values: &[Word], span: Span) {
        let lengths: Vec<f64> = values.iter().map(|word| ty.number(*word)).collect();
        let error = match lengths.iter().position(|length| !(0.0..f64::INFINITY).contains(length)) {
            _ if !ty.is_number() => "a link's `length` must be a number".to_owned(),
            Some(link) => format!(
                "the link {} has length {}",
                Printer(&self.world).value(link as Word, &Type::Link(space)),
                lengths[link]
            ),
            None => {
                self.routers.remove(&space);
                return Arc::make_mut(&mut self.world[space].map.graph).set_lengths(lengths);
            }
        };
        self.report(Diagnostic::new(Code::Space, error).label(span, "a length is finite and not negative"));
    }
}

fn has_parallel_links(graph: &Graph) -> bool {
    let arcs = graph.links().iter().map(|link| 1 + usize::from(link.two_way && link.from != link.to));
    arcs.sum::<usize>() > (0..graph.places() as u32).map(|place| graph.neighbors(place).len()).sum()
}
