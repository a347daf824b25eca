//! `remove` in the block of a space: takes places and links out of the map that stands after its `=`.

use std::collections::HashSet;

use cpss_grammar::ast::{Place, SpaceMember};
use cpss_grammar::{Code, Diagnostic};

use super::Checker;
use super::source::Whole;
use crate::model::*;

impl Checker<'_> {
    /// Comes before all that the block adds, so that a link can be replaced by another.
    pub(super) fn apply_removals(&mut self, space: SpaceId, whole: &mut Option<Whole>) {
        let declaration = self.declarations.spaces[space.index()];
        let first = declaration.members.iter().find_map(|member| match member {
            SpaceMember::RemovePlaces(places) => places.first(),
            SpaceMember::RemoveLinks { from, .. } => Some(from),
            _ => None,
        });
        let Some(first) = first else { return };
        if declaration.source.is_none() {
            let error = Diagnostic::new(Code::Space, "`remove` needs a space that is loaded or generated")
                .label(first.span(), "this space has only what its block declares")
                .hint("delete the declaration instead");
            return self.report(error);
        }
        let arcs = self.removed_arcs(space);
        if !arcs.is_empty() {
            let (rest, links) = self.world[space].map.without_arcs(|from, to| arcs.contains(&(from, to)));
            self.world[space].map = rest;
            if let Some(whole) = whole {
                whole.links = select(&whole.links, &links);
            }
        }
        let places = self.removed_places(space);
        if !places.is_empty() {
            let map = &self.world[space].map;
            let kept = Vec::from_iter((0..map.graph.places() as u32).filter(|place| !places.contains(place)));
            let (part, links) = map.part(&kept);
            self.world[space].map = part;
            if let Some(whole) = whole {
                (whole.places, whole.links) = (select(&whole.places, &kept), select(&whole.links, &links));
            }
        }
    }

    /// Its index may yet change, so an editor is not told of it.
    fn loaded_place(&mut self, space: SpaceId, place: &Place) -> Option<u32> {
        let ids = self.world[space].loaded.clone();
        let named = place.as_name().and_then(|name| ids.get_index_of(&name.text));
        named.map(|index| index as u32).or_else(|| self.place_in_block(space, &ids, place))
    }

    fn removed_places(&mut self, space: SpaceId) -> HashSet<u32> {
        let mut removed = HashSet::new();
        for member in &self.declarations.spaces[space.index()].members {
            let SpaceMember::RemovePlaces(places) = member else { continue };
            removed.extend(places.iter().filter_map(|place| self.loaded_place(space, place)));
        }
        removed
    }

    fn removed_arcs(&mut self, space: SpaceId) -> HashSet<(u32, u32)> {
        let (map, mut removed) = (self.world[space].map.clone(), HashSet::new());
        for member in &self.declarations.spaces[space.index()].members {
            let SpaceMember::RemoveLinks { from: first, two_way, to } = member else { continue };
            let Some(from) = self.loaded_place(space, first) else { continue };
            for place in to {
                let Some(to) = self.loaded_place(space, place) else { continue };
                let arcs = &[(from, to), (to, from)][..1 + usize::from(*two_way)];
                if !arcs.iter().any(|(from, to)| map.graph.neighbors(*from).contains(to)) {
                    let [from, to] = [from, to].map(|end| map.place_name(end));
                    let error = Diagnostic::new(Code::Space, format!("the map has no link from `{from}` to `{to}`"))
                        .label(first.span().to(place.span()), "nothing to remove")
                        .hint("`remove` applies to the map, and not to the links that this block declares");
                    self.report(error);
                }
                removed.extend(arcs);
            }
        }
        removed
    }
}

fn select(indices: &[u32], kept: &[u32]) -> Vec<u32> {
    kept.iter().map(|position| indices[*position as usize]).collect()
}
