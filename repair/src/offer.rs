//! The edits that may be added to a candidate.

use std::collections::HashSet;

use cpss_grammar::ast::StateRole;

use crate::conflict::{Conflict, Places, Range};
use crate::edit::{Edit, Kind, NEW, Part, ProtocolEdit, Site, SpaceEdit, Way};
use crate::inventory::{Inventory, Protocol, Space};
use crate::judge::Judge;
use crate::protection::Protection;

/// How many pairs of places are looked at for one candidate's links, and how many of the links are kept.
const MAX_PAIRS: u64 = 50_000_000;
const MAX_LINKS: usize = 2_000_000;

pub struct Offer {
    /// All but the links to add, of which there are too many to list.
    listed: Vec<Edit>,
    adds_links: bool,
    protections: Vec<Protection>,
}

pub struct Choice {
    pub edits: Vec<Edit>,
    /// Whether there were too many.
    pub is_cut: bool,
}

impl Offer {
    pub fn new(inventory: &Inventory, kinds: &[Kind], kept: &[String]) -> Result<Offer, String> {
        let protections = kept.iter().map(|text| Protection::parse(inventory, text)).collect::<Result<Vec<_>, _>>()?;
        let protections = protections.into_iter().flatten().collect();
        let mut offer = Offer { listed: Vec::new(), adds_links: kinds.contains(&Kind::AddLink), protections };
        let spaces = inventory.spaces.iter().enumerate().filter(|(_, space)| space.is_editable);
        let of_spaces = spaces.flat_map(|(index, space)| space_edits(space).map(move |edit| Edit::Space(index, edit)));
        let protocols = inventory.protocols.iter().enumerate();
        let of_protocols = protocols
            .flat_map(|(index, protocol)| protocol_edits(protocol).map(move |edit| Edit::Protocol(index, edit)));
        offer.listed = of_spaces
            .chain(of_protocols)
            .filter(|edit| kinds.contains(&edit.kind()) && offer.allows(*edit, inventory))
            .collect();
        Ok(offer)
    }

    fn allows(&self, edit: Edit, inventory: &Inventory) -> bool {
        !self.protections.iter().any(|protection| protection.forbids(edit, inventory))
    }

    /// The ways to add a place or a state. Further edits may need one, though it meets no conflict itself.
    pub fn additions(&self, chosen: &[Edit]) -> impl Iterator<Item = Edit> {
        self.listed.iter().copied().filter(|edit| edit.kind() == Kind::AddPlace && fits(*edit, chosen))
    }

    /// The edits that fit those chosen, and meet every one of the conflicts.
    pub fn meeting(&self, judge: &Judge, chosen: &[Edit], conflicts: &[&Conflict], range: Range) -> Choice {
        let Judge { inventory, influence, .. } = judge;
        let is_wanted = |edit: &Edit| {
            conflicts.iter().all(|conflict| conflict.is_met_by(*edit, influence, range)) && fits(*edit, chosen)
        };
        let mut choice = Choice { edits: self.listed.iter().copied().filter(is_wanted).collect(), is_cut: false };
        for (index, space) in
            inventory.spaces.iter().enumerate().filter(|(_, space)| self.adds_links && space.is_editable)
        {
            let pairs =
                |openings: &&[[Places; 2]]| openings.iter().map(|[from, to]| from.count() * to.count()).sum::<u64>();
            let anywhere = [[Places::all(space), Places::all(space)]];
            let narrower = conflicts.iter().filter_map(|conflict| conflict.openings(index, influence, range));
            let openings = narrower.chain([&anywhere[..]]).min_by_key(pairs).unwrap_or_default();
            let arcs = openings
                .iter()
                .flat_map(|[tails, heads]| tails.iter().flat_map(|from| heads.iter().map(move |to| (from, to))));
            let mut seen = HashSet::new();
            let links = arcs.take(MAX_PAIRS as usize).filter_map(|(from, to)| new_link(space, from, to));
            let edits = links.map(|way| Edit::Space(index, SpaceEdit::AddLink(way)));
            let edits =
                edits.filter(|edit| is_wanted(edit) && self.allows(*edit, inventory) && seen.insert(edit.ends()));
            choice.edits.extend(edits.take(MAX_LINKS));
            choice.is_cut |= pairs(&openings) > MAX_PAIRS || seen.len() >= MAX_LINKS;
        }
        choice
    }
}

fn fits(edit: Edit, chosen: &[Edit]) -> bool {
    let has_new = |part: Part| chosen.iter().any(|other| other.kind() == Kind::AddPlace && other.part() == part);
    (!edit.ends().contains(&NEW) || has_new(edit.part())) && !chosen.iter().any(|other| edit.excludes(*other))
}

fn new_link(space: &Space, from: u32, to: u32) -> Option<Way> {
    let exists = from != NEW && space.map.graph.neighbors(from).binary_search(&to).is_ok();
    let (from, to) = if space.is_two_way { (from.min(to), from.max(to)) } else { (from, to) };
    (from != to && !exists).then_some(Way { from, to, two_way: space.is_two_way })
}

fn space_edits(space: &Space) -> impl Iterator<Item = SpaceEdit> {
    let (places, ways) = (0..space.places(), space.ways.iter().copied());
    let labels = space.labels.iter().enumerate().flat_map(|(label, attr)| {
        let flipped = (0..).zip(attr.values.iter()).map(|(place, value)| (place, *value == 0));
        let of_new = [(NEW, true), (NEW, false)].into_iter().filter(|(_, value)| *value || !attr.starts_false);
        flipped.chain(of_new).map(move |(place, value)| SpaceEdit::Label { place, label, value })
    });
    // The places of a grid are its cells.
    let sites = ways.clone().map(Site::On).chain(places.clone().map(Site::After)).filter(|_| space.map.grid.is_none());
    let additions = sites.map(|site| SpaceEdit::AddPlace(site, space.is_two_way));
    ways.map(SpaceEdit::RemoveLink).chain(labels).chain(additions).chain(places.map(SpaceEdit::RemovePlace))
}

fn protocol_edits(protocol: &Protocol) -> impl Iterator<Item = ProtocolEdit> {
    let all_but =
        |role: StateRole| (0..).zip(&protocol.states).filter(move |(_, state)| state.1 != role).map(|(state, _)| state);
    let edges = protocol.edges.iter().copied();
    let pairs = all_but(StateRole::End)
        .chain([NEW])
        .flat_map(|from| (0..protocol.states.len() as u32).chain([NEW]).map(move |to| (from, to)));
    let new_edges =
        pairs.filter(|(from, to)| from != to && protocol.edges.iter().all(|edge| (edge.from, edge.to) != (*from, *to)));
    let sites = edges.clone().map(Site::On).chain(all_but(StateRole::End).map(Site::After));
    let removals = edges.map(ProtocolEdit::RemoveEdge).chain(all_but(StateRole::Start).map(ProtocolEdit::RemoveState));
    removals.chain(new_edges.map(|(from, to)| ProtocolEdit::AddEdge(from, to))).chain(sites.map(ProtocolEdit::AddState))
}
