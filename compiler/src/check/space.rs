//! The places and links of a space: declared, generated or loaded.

use std::collections::HashMap;
use std::sync::Arc;

use cpss_grammar::ast::{self, Name, Place, Setting, SpaceMember};
use cpss_grammar::{Code, Diagnostic, Span, did_you_mean};
use cpss_maps::{Graph, Ids, Link, MapError};

use super::record::Referent;
use super::source::Whole;
use super::{Checker, Entity};
use crate::model::*;

/// What attributes and variables take their values from.
pub struct SpaceData<'a> {
    pub whole: Option<Whole>,
    /// For each name after a `with`, the places or links that it sets and their values.
    settings: HashMap<(Owner, String), Vec<(u32, &'a ast::Expr)>>,
}

impl<'a> SpaceData<'a> {
    pub fn settings(&self, owner: Owner, name: &str) -> Vec<(u32, &'a ast::Expr)> {
        self.settings.get(&(owner, name.to_owned())).cloned().unwrap_or_default()
    }
}

pub fn map_error(error: &MapError, span: Span, label: &str) -> Diagnostic {
    let position = error.line.map_or(String::new(), |line| format!(":{line}"));
    Diagnostic::new(Code::MapFile, format!("{}{position}: {}", error.file, error.message))
        .label(span, label)
        .prefer_hint(error.hint.clone())
}

impl<'a> Checker<'a> {
    pub(super) fn check_topology(&mut self, space: SpaceId) {
        let declaration = self.declarations.spaces[space.index()];
        let made = declaration.source.as_ref().map_or(Some(Default::default()), |source| self.map_from(source));
        let Some((map, whole)) = made else { return };
        let mut data = SpaceData { whole, settings: HashMap::new() };
        (self.world[space].loaded, self.world[space].map) = (map.ids.clone(), map);
        self.apply_removals(space, &mut data.whole);
        let mut graph = self.world[space].map.graph.clone();
        let mut ids = std::mem::take(&mut self.world[space].map.ids);
        self.declare_places(space, &mut ids, &mut data);
        let links = self.declared_links(space, &ids, &mut data);
        let places = graph.places().max(ids.len());
        if places == 0 {
            let error = Diagnostic::new(Code::Space, format!("`{}` has no places", declaration.name.text))
                .label(declaration.name.span, "empty");
            self.report(error.hint(match data.whole {
                _ if declaration.members.iter().any(|member| matches!(member, SpaceMember::RemovePlaces(_))) => {
                    "`remove` must leave one"
                }
                Some(_) => "no place passes the guard",
                None => "declare some with `place A, B;`, or write `= grid(w, h)` or `= load(\"file\")`",
            }));
        }
        if places > graph.places() || !links.is_empty() {
            graph = Arc::new(Graph::new(places, [graph.links(), &links].concat()));
            self.world[space].map.note_relinking();
        }
        (self.world[space].map.graph, self.world[space].map.ids) = (graph, ids);
        self.spaces.insert(space, data);
    }

    /// Adds to `ids` the places that the block names and the map lacks.
    fn declare_places(&mut self, space: SpaceId, ids: &mut Arc<Ids>, data: &mut SpaceData<'a>) {
        let members = &self.declarations.spaces[space.index()].members;
        let is_grid = self.world[space].map.grid.is_some();
        for member in members {
            let SpaceMember::Places { places, .. } = member else { continue };
            for name in places.iter().filter_map(Place::as_name).filter(|_| !is_grid) {
                let (index, is_new) = Arc::make_mut(ids).insert_full(name.text.clone());
                let place = Referent::Value(Type::Place(space), index);
                if is_new { self.note_declaration(name, place) } else { self.note_use(name, place) }
            }
        }
        for member in members {
            let SpaceMember::Places { places, with, .. } = member else { continue };
            let indices = places.iter().map_while(|place| match place {
                Place::Name(name) if !is_grid => ids.get_index_of(&name.text).map(|index| index as u32),
                _ => self.place_in_block(space, ids, place),
            });
            let indices: Vec<u32> = indices.collect();
            self.add_settings(data, Owner::Place(space), &indices, with);
        }
    }

    /// The links that the block adds, which are numbered after those of the map.
    fn declared_links(&mut self, space: SpaceId, ids: &Ids, data: &mut SpaceData<'a>) -> Vec<Link> {
        let loaded = self.world[space].map.graph.links().len();
        let (mut declared_arcs, mut links) = (HashMap::new(), Vec::new());
        for member in &self.declarations.spaces[space.index()].members {
            let SpaceMember::Links { from, two_way, to, with, .. } = member else { continue };
            let Some(from) = self.place_in_block(space, ids, from) else { continue };
            let first = loaded + links.len();
            for place in to {
                let Some(to) = self.place_in_block(space, ids, place) else { continue };
                let span = place.span();
                let earlier = *declared_arcs.entry((from, to)).or_insert(span);
                let earlier =
                    if *two_way { earlier.min(*declared_arcs.entry((to, from)).or_insert(span)) } else { earlier };
                let graph = &self.world[space].map.graph;
                let has_arc =
                    |from: u32, to: u32| (from as usize) < graph.places() && graph.neighbors(from).contains(&to);
                if !with.is_empty() && has_arc(from, to) && (!two_way || has_arc(to, from)) {
                    self.report(already_linked(span));
                } else if earlier != span && !with.is_empty() {
                    self.report(parallel_link(span, earlier));
                }
                links.push(Link { from, to, two_way: *two_way });
            }
            let indices = Vec::from_iter(first as u32..(loaded + links.len()) as u32);
            self.add_settings(data, Owner::Link(space), &indices, with);
        }
        links
    }

    pub(super) fn place_in_block(&mut self, space: SpaceId, ids: &Ids, place: &Place) -> Option<u32> {
        let (indices, span) = match place {
            Place::Name(name) => return self.link_end_named(space, ids, name),
            Place::Id(id) => {
                let found = ids.get_index_of(&id.text).map(|index| index as u32);
                return found.or_else(|| self.link_end_named(space, ids, id));
            }
            Place::Position(indices, span) => (indices, *span),
        };
        let numbers = indices.iter().map(|index| self.constant_word(index, &Type::Int, "the position of a place"));
        let numbers: Vec<i64> = numbers.collect::<Option<_>>()?;
        let (found, hint) = match (&self.world[space].map.grid, &numbers[..]) {
            (Some(grid), [x, y]) => (grid.place_at(*x, *y), "the cell is outside the grid, blocked or removed"),
            (Some(_), _) => (None, "a cell is written `[x, y]`"),
            (None, [index]) => {
                let id = usize::try_from(*index).ok().and_then(|index| self.world[space].loaded.get_index(index));
                let found = id.and_then(|id| ids.get_index_of(id)).map(|index| index as u32);
                (found, "the places of a map are counted from 0")
            }
            (None, _) => (None, "only a grid has cells; write a name, an id in quotes or `[index]`"),
        };
        if found.is_none() {
            let message = format!("`{}` has no place {numbers:?}", self.world[space].name);
            self.report(Diagnostic::new(Code::Space, message).label(span, "unknown place").hint(hint));
        }
        found
    }

    pub(super) fn link_end_named(&mut self, space: SpaceId, ids: &Ids, name: &Name) -> Option<u32> {
        self.suggest_link_ends(space, ids, name);
        let found = ids.get_index_of(&name.text);
        let found = found.inspect(|index| self.note_use(name, Referent::Value(Type::Place(space), *index)));
        if self.world[space].map.grid.is_some() {
            self.report(on_a_grid(name));
        } else if found.is_none() && !self.has_enough_errors() {
            let error = Diagnostic::new(
                Code::UnknownName,
                format!("`{}` has no place `{}`", self.world[space].name, name.text),
            )
            .label(name.span, "unknown place")
            .hint(format!("declare it with `place {};`", name.text));
            self.report(error.prefer_hint(did_you_mean(&name.text, ids.iter().map(String::as_str))));
        }
        found.map(|index| index as u32)
    }

    fn add_settings(&mut self, data: &mut SpaceData<'a>, owner: Owner, indices: &[u32], with: &'a [Setting]) {
        self.reject_repeats(with);
        for Setting { name, value } in with {
            let is_implied = matches!(owner, Owner::Link(_)) && name.text == "length";
            self.suggest_settings(owner, name);
            let member = self.declarations.member(owner, &name.text);
            if member.inspect(|(definition, _)| self.note_definition(name, *definition)).is_some() || is_implied {
                data.settings
                    .entry((owner, name.text.clone()))
                    .or_default()
                    .extend(indices.iter().map(|index| (*index, value)));
                continue;
            }
            let (kind, keyword) = if matches!(owner, Owner::Link(_)) { ("links", "link") } else { ("places", "attr") };
            let error = Diagnostic::new(Code::UnknownName, format!("the {kind} of this space have no `{}`", name.text))
                .label(name.span, "not declared")
                .hint(format!("declare it with its default, as `{keyword} {} = ...;`", name.text));
            self.report(error.prefer_hint(did_you_mean(&name.text, self.declarations.member_names(owner))));
        }
    }

    pub(super) fn reject_repeats(&mut self, with: &[Setting]) {
        let mut seen = HashMap::new();
        for Setting { name, .. } in with {
            if let Some(first) = seen.insert(&name.text, name.span) {
                self.report(super::duplicate(&format!("`{}`", name.text), name.span, first));
            }
        }
    }

    /// What `with` gives to a member of particular places or links.
    pub(super) fn settings_of(&mut self, owner: Owner, name: &str) -> Vec<(u32, &'a ast::Expr)> {
        let (Owner::Place(space) | Owner::Link(space)) = owner else { return Vec::new() };
        self.require(Entity::Topology(space), self.world[space].span);
        self.spaces.get(&space).map(|data| data.settings(owner, name)).unwrap_or_default()
    }
}

fn on_a_grid(name: &Name) -> Diagnostic {
    Diagnostic::new(Code::Space, "the places of a grid have no names")
        .label(name.span, "in a grid")
        .hint("write a cell as `[x, y]`, as in `place [0, 0] with dock = true;`")
}

fn already_linked(span: Span) -> Diagnostic {
    Diagnostic::new(Code::Space, "the map already links these places, and only one link would count")
        .label(span, "this adds a second")
        .hint("to replace the link of the map, `remove` it too")
}

fn parallel_link(span: Span, earlier: Span) -> Diagnostic {
    Diagnostic::new(Code::Ignored, "several links from a place to one neighbour count once")
        .label(span, "this link")
        .label(earlier, "joins the same places as this one")
        .hint("the one with the least `length` is kept, and otherwise the first")
}
