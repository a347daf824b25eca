//! The values of an attribute that are not computed from an expression: those of a file, those of the space that this
//! one is a part of, and a sample.

use cpss_grammar::ast::{self, Name};
use cpss_grammar::{Code, Diagnostic, Span, did_you_mean};
use cpss_runtime::bytecode::{Word, from_real};

use super::attr::Column;
use super::declare::Definition;
use super::space::map_error;
use super::{Checker, Entity};
use crate::explain::Problem;
use crate::model::*;

/// These can only be the whole value of an attribute.
pub const COLUMN_FUNCTIONS: [&str; 2] = ["column", "sample"];

/// The argument for each parameter, if there is one.
type Given<'e> = [Option<&'e ast::Expr>];

impl Checker<'_> {
    /// The attribute of this name in the space that `owner`'s is a part of.
    pub(super) fn attr_of_whole(&mut self, owner: Owner, name: &Name) -> Option<AttrId> {
        let (outer, _) = self.whole_of(owner)?;
        let (Definition::Attr(attr), declared_at) = self.member_or_implied(outer, name)? else { return None };
        self.used.insert(declared_at);
        Some(attr)
    }

    /// The places or links of the space that `owner`'s is a part of, and the index there of each of its own.
    fn whole_of(&self, owner: Owner) -> Option<(Owner, &[u32])> {
        let (Owner::Place(space) | Owner::Link(space)) = owner else { return None };
        let whole = self.spaces.get(&space)?.whole.as_ref()?;
        Some(match owner {
            Owner::Link(_) => (Owner::Link(whole.space), &whole.links),
            _ => (Owner::Place(whole.space), &whole.places),
        })
    }

    /// Fills the empty cells from the whole space, if that has the attribute.
    pub(super) fn inherit(&mut self, owner: Owner, name: &Name, ty: &Type, cells: &mut Column) -> Option<()> {
        let Some(attr) = self.attr_of_whole(owner, name) else { return Some(()) };
        if !self.require(Entity::Attr(attr), name.span) || self.world[attr].ty == Type::Invalid {
            return None;
        } else if self.world[attr].ty != *ty {
            let (here, there) = (self.show(ty), self.show(&self.world[attr].ty));
            let error = Diagnostic::new(Code::TypeMismatch, format!("`{}` is `{there}` in the whole space", name.text))
                .label(name.span, format!("declared as `{here}`"))
                .hint("leave the declaration out: a part has the attributes of the whole");
            self.report(error);
            return None;
        }
        let (_, indices) = self.whole_of(owner)?;
        let values = indices.iter().map(|index| self.world[attr].values[*index as usize]);
        cells.iter_mut().zip(values).for_each(|(cell, value)| *cell = cell.or(Some(value)));
        Some(())
    }

    /// The values of an attribute whose whole value is a call of one of [`COLUMN_FUNCTIONS`], or else its plain ones.
    pub(super) fn column_of(&mut self, owner: Owner, space: SpaceId, attr: &ast::Attr) -> Option<(Type, Column)> {
        if let Some(ast::Expr { kind: ast::ExprKind::Call(callee, args), span, .. }) = &attr.value {
            match self.built_in_name(callee).map(|name| name.text.as_str()) {
                Some("column") => {
                    let given =
                        self.match_arguments("column", &[("name", false), ("otherwise", false)], args, *span)?;
                    return self.named_column(owner, attr, &given);
                }
                Some("sample") => {
                    let params = [("count", true), ("among", false), ("seed", false)];
                    let given = self.match_arguments("sample", &params, args, *span)?;
                    return self.sample(owner, attr, &given, *span);
                }
                _ => {}
            }
        }
        self.plain_values(owner, space, attr)
    }

    /// `column(name, otherwise = VALUE)`: a column of the file that has another name, or gaps.
    fn named_column(&mut self, owner: Owner, attr: &ast::Attr, given: &Given) -> Option<(Type, Column)> {
        let name = match given[0] {
            Some(name) => Name { text: self.constant_string(name)?, span: name.span },
            None => attr.name.clone(),
        };
        let (ty, otherwise) = self.type_and_value(attr, given[1])?;
        let mut cells = self.set_values(owner, &attr.name, &ty)?;
        self.read_column(owner, &name, &ty, otherwise.is_some(), &mut cells)?;
        if let Some(otherwise) = otherwise {
            let all = 0..cells.len();
            self.evaluate_into(&mut cells, all, owner, otherwise, &ty)?;
        }
        Some((ty, cells))
    }

    /// `sample(count, among = GUARD, seed = 1)`: true for that many instances, the same ones in every run.
    fn sample(&mut self, owner: Owner, attr: &ast::Attr, given: &Given, span: Span) -> Option<(Type, Column)> {
        let (count, seed) = (self.constant_word(given[0]?, &Type::Int, "the size of a sample")?, self.seed(given[2])?);
        if let Some(declared) = attr.ty.as_ref().map(|ty| self.ty(ty)) {
            self.convert(Expr::bool(true, span), &declared);
        }
        let among = given[1].map_or(Expr::bool(true, span), |among| self.typed(among, &Type::Bool));
        let instances = self.world.instances(owner);
        let mut candidates = vec![None; instances];
        self.evaluate_into(&mut candidates, 0..instances, owner, among, &Type::Bool)?;
        let candidates: Vec<bool> = candidates.into_iter().map(|cell| cell != Some(0)).collect();
        let available = candidates.iter().filter(|is_candidate| **is_candidate).count();
        let Some(count) = usize::try_from(count).ok().filter(|count| *count <= available) else {
            let error = Diagnostic::new(Code::InvalidValue, format!("cannot choose {count} of {available}"));
            self.report(error.label(span, "in this sample").hint(format!("the count must be from 0 to {available}")));
            return None;
        };
        let mut cells = self.set_values(owner, &attr.name, &Type::Bool)?;
        for chosen in cpss_maps::sample(&candidates, count, seed, &attr.name.text) {
            cells[chosen].get_or_insert(1);
        }
        Some((Type::Bool, cells.into_iter().map(|cell| cell.or(Some(0))).collect()))
    }

    /// Fills the empty cells from the file.
    pub(super) fn read_column(
        &mut self,
        owner: Owner,
        name: &Name,
        ty: &Type,
        allows_gaps: bool,
        cells: &mut Column,
    ) -> Option<()> {
        let (Owner::Place(space) | Owner::Link(space)) = owner else { return None };
        let table = self.world[space].table(owner).clone();
        let Some(column) = table.column(&name.text) else {
            let source = if table.file().is_empty() { &self.world[space].name } else { table.file() };
            let error = Diagnostic::new(Code::MapFile, format!("`{source}` has no column `{}`", name.text))
                .label(name.span, "has no value, so it must come from the file")
                .prefer_hint((table.rows() > 0).then(|| format!("its columns are {}", table.names().join(", "))));
            self.errors.push(error.prefer_hint(did_you_mean(&name.text, table.names())));
            return None;
        };
        for (row, cell) in cells.iter_mut().enumerate().take(table.rows()).filter(|(_, cell)| cell.is_none()) {
            let is_gap = !table.is_filled(column, row);
            if is_gap && allows_gaps {
                continue;
            }
            let text = &*table.text(column, row);
            let named = |index: Option<usize>, shown: String| {
                index
                    .map(|index| index as Word)
                    .ok_or_else(|| table.error(row, format!("`{text}` is not a value of `{shown}`")))
            };
            let value = match ty {
                Type::Invalid => return None,
                Type::Bool => table.bool(column, row).map(Word::from),
                Type::Real => table.real(column, row).map(from_real),
                Type::Int => table.int(column, row).map(Word::from),
                Type::Range(low, high) => {
                    table.int(column, row).and_then(|value| match value.clamp(*low, *high) == value {
                        true => Ok(value.into()),
                        false => {
                            Err(table.error(row, Problem::OutOfRange(*low, *high).describe(&self.world, value.into())))
                        }
                    })
                }
                Type::String => Ok(self.world.strings.insert_full(text.to_owned()).0 as Word),
                Type::Enum(id) => {
                    let members = &self.world[*id].members;
                    let loosely = || members.iter().position(|member| member.to_lowercase() == text.to_lowercase());
                    named(members.iter().position(|member| member == text).or_else(loosely), self.show(ty))
                }
                Type::Place(other) => named(self.world[*other].map.ids.get_index_of(text), self.show(ty)),
                _ => named(None, self.show(ty)),
            };
            match value {
                Ok(word) => *cell = Some(word),
                Err(error) => {
                    let error = map_error(&error, name.span, &format!("read as `{}` for this", self.show(ty)));
                    self.errors.push(error.prefer_hint(is_gap.then(|| {
                        format!("to fill the gaps, give it the value `column({:?}, otherwise = ...)`", name.text)
                    })));
                    return None;
                }
            }
        }
        Some(())
    }
}
