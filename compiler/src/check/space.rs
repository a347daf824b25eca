//! The places and links of a space: declared, generated or loaded.

use std::collections::HashMap;
use std::sync::Arc;

use cpss_grammar::ast::{self, Name, Setting, SpaceMember};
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
        self.world[space].map = map;
        let mut graph = self.world[space].map.graph.clone();
        let mut ids = std::mem::take(&mut self.world[space].map.ids);
        for member in &declaration.members {
            match member {
                SpaceMember::Places { names, .. } if self.world[space].map.grid.is_some() => {
                    self.report(on_a_grid(&names[0]))
                }
                SpaceMember::Places { names, with } => {
                    let mut indices = Vec::new();
                    for name in names {
                        let (index, _) = Arc::make_mut(&mut ids).insert_full(name.text.clone());
                        self.note_declaration(name, Referent::Value(Type::Place(space), index));
                        indices.push(index as u32);
                    }
                    self.add_settings(&mut data, Owner::Place(space), &indices, with);
                }
                _ => {}
            }
        }
        let (mut declared_arcs, mut links) = (HashMap::new(), Vec::new());
        for member in &declaration.members {
            let SpaceMember::Links { from: from_name, two_way, to, with } = member else { continue };
            let Some(from) = self.link_end_named(space, &ids, from_name) else { continue };
            let first = graph.links().len() + links.len();
            for name in to {
                let Some(to) = self.link_end_named(space, &ids, name) else { continue };
                let earlier = *declared_arcs.entry((from, to)).or_insert(name.span);
                let earlier =
                    if *two_way { earlier.min(*declared_arcs.entry((to, from)).or_insert(name.span)) } else { earlier };
                if earlier != name.span && !with.is_empty() {
                    self.report(parallel_link(name.span, earlier));
                }
                links.push(Link { from, to, two_way: *two_way });
            }
            let indices = Vec::from_iter(first as u32..(graph.links().len() + links.len()) as u32);
            self.add_settings(&mut data, Owner::Link(space), &indices, with);
        }
        let places = graph.places().max(ids.len());
        if places == 0 {
            let error = Diagnostic::new(Code::Space, format!("`{}` has no places", declaration.name.text))
                .label(declaration.name.span, "empty");
            self.report(error.hint(match data.whole {
                Some(_) => "no place passes the guard",
                None => "declare some with `place A, B;`, or write `= grid(w, h)` or `= load(\"file\")`",
            }));
        }
        if places > graph.places() || !links.is_empty() {
            graph = Arc::new(Graph::new(places, [graph.links(), &links].concat()));
        }
        (self.world[space].map.graph, self.world[space].map.ids) = (graph, ids);
        self.spaces.insert(space, data);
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
    Diagnostic::new(Code::Space, "the places and links of a grid cannot be declared")
        .label(name.span, "in a grid")
        .hint("single out a cell with an attribute, as in `attr dock = here.x == 0 && here.y == 0;`")
}

fn parallel_link(span: Span, earlier: Span) -> Diagnostic {
    Diagnostic::new(Code::Ignored, "several links from a place to one neighbour count once")
        .label(span, "this link")
        .label(earlier, "joins the same places as this one")
        .hint("the one with the least `length` is kept, and otherwise the first")
}
