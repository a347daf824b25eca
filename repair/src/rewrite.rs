//! Writes edits into the source. The text is parsed again for each change, so that they cannot get in each other's way.

use std::cmp::Reverse;

use cpss_compiler::model::{Attr, Owner, Type};
use cpss_grammar::ast::{self, Item, Place, ProtocolMember, SpaceMember};
use cpss_grammar::{FileId, Span};

use crate::draft::Draft;
use crate::edit::{Edit, NEW, ProtocolEdit, Site, SpaceEdit, Way};
use crate::inventory::{Inventory, Space};
use crate::net::Net;
use crate::patch::{self, Patch};

/// `edits` are sorted. Returns the R-TNCES instructions among them.
pub fn rewrite(inventory: &Inventory, edits: &[Edit], draft: &mut Draft) -> Vec<String> {
    let mut instructions = Vec::new();
    for (index, space) in inventory.spaces.iter().enumerate() {
        let own = edits.iter().filter_map(|edit| match edit {
            Edit::Space(space, edit) if *space == index => Some(*edit),
            _ => None,
        });
        let own: Vec<SpaceEdit> = own.collect();
        if own.is_empty() {
            continue;
        }
        let net = space.net.as_ref().and_then(|(path, module)| Net::new(draft.text(path)?, module));
        let mut writer = SpaceWriter { inventory, index, space, net, text: draft.text_mut(&space.file) };
        own.into_iter().for_each(|edit| writer.apply(edit));
        if let (Some(net), Some((path, _))) = (writer.net, &space.net) {
            instructions.extend(net.finish(draft.text_mut(path)));
        }
    }
    let mut of_protocols: Vec<(usize, ProtocolEdit)> = edits
        .iter()
        .filter_map(|edit| if let Edit::Protocol(index, edit) = edit { Some((*index, *edit)) } else { None })
        .collect();
    // An edge is known by its position, which lasts if the later ones go first.
    of_protocols.sort_by_key(|(_, edit)| match edit {
        ProtocolEdit::AddState(_) | ProtocolEdit::AddEdge(..) => (0, Reverse(0)),
        ProtocolEdit::RemoveEdge(edge) => (1, Reverse(edge.index)),
        ProtocolEdit::RemoveState(_) => (2, Reverse(0)),
    });
    for (index, edit) in of_protocols {
        rewrite_protocol(inventory, index, edit, draft.text_mut(&inventory.protocols[index].file));
    }
    instructions
}

fn items(text: &str) -> impl Iterator<Item = Item> + use<> {
    cpss_grammar::parse(FileId::default(), text).0.into_iter()
}

struct SpaceWriter<'a> {
    inventory: &'a Inventory,
    index: usize,
    space: &'a Space,
    net: Option<Net>,
    text: &'a mut String,
}

impl SpaceWriter<'_> {
    fn apply(&mut self, edit: SpaceEdit) {
        match edit {
            SpaceEdit::AddPlace(Site::On(Way { from: before, .. }) | Site::After(before), _) => self.add_place(before),
            SpaceEdit::Label { place, label, value } => self.label(place, label, value),
            SpaceEdit::RemovePlace(place) => self.remove_place(place),
            SpaceEdit::AddLink(_) | SpaceEdit::RemoveLink(_) => {}
        }
        edit.removed().into_iter().for_each(|way| self.remove_link(way));
        edit.added().for_each(|way| self.add_link(way, edit.removed()));
    }

    /// Returns whether there was anything to change.
    fn change(&mut self, patches: impl FnOnce(&ast::Space, &str) -> Vec<Patch>) -> bool {
        let syntax = items(self.text).find_map(|item| match item {
            Item::Space(space) if space.name.text == self.space.name => Some(space),
            _ => None,
        });
        let patches = syntax.map(|syntax| patches(&syntax, self.text)).unwrap_or_default();
        let has_any = !patches.is_empty();
        patch::apply(self.text, patches);
        has_any
    }

    fn append(&mut self, statement: &str) {
        self.change(|syntax, text| vec![patch::append(text, syntax.body, statement)]);
    }

    /// The module, if these places are all its components.
    fn net_with(&mut self, places: &[u32]) -> Option<&mut Net> {
        self.net.as_mut().filter(|_| places.iter().all(|place| *place == NEW || self.space.is_loaded(*place)))
    }

    /// What has no default is false if it can be, and otherwise as in the place before.
    fn add_place(&mut self, before: u32) {
        if let Some(net) = &mut self.net {
            return net.add_component(&self.inventory.new_name, before);
        }
        let attrs = self.space.without_default.iter().filter(|attr| matches!(attr.owner, Owner::Place(_)));
        let setting = |attr: &Attr| match attr.ty {
            Type::Bool => format!("{} = false", attr.name),
            _ => self.inventory.setting(attr, before as usize),
        };
        self.append(&format!("place {}{};", self.inventory.new_name, with(attrs.map(setting))));
    }

    /// Each half of a link that is `split` is like the whole. Otherwise a link at its start fills in for defaults.
    fn add_link(&mut self, way: Way, split: Option<Way>) {
        if let Some(net) = self.net_with(&[way.from, way.to]).filter(|_| !way.two_way) {
            return net.add_event(way.from, way.to);
        }
        let links = self.space.map.graph.links();
        let model = links.iter().position(|link| match split {
            Some(whole) => whole.has_arc(link.from, link.to),
            None => [link.from, link.to].contains(&way.from),
        });
        let attrs = self.space.without_default.iter().chain(self.space.set_on_links.iter().filter(|_| split.is_some()));
        let attrs = attrs.filter(|attr| matches!(attr.owner, Owner::Link(_)) && !links.is_empty());
        let setting = |attr: &Attr| match self.space.straight_length(way) {
            Some(length) if attr.name == "length" && attr.ty == Type::Real => {
                // Three significant digits at least, or a short link would have no length.
                let decimals = if length > 0.0 { (2.0 - length.log10().floor()).max(2.0) } else { 2.0 };
                format!("length = {length:.0$}", decimals as usize)
            }
            _ => self.inventory.setting(attr, model.unwrap_or(0)),
        };
        self.append(&format!("{}{};", self.inventory.way(self.index, way), with(attrs.map(setting))));
    }

    fn remove_link(&mut self, way: Way) {
        let (loaded, declared) = self.space.map.graph.links().split_at(self.space.first_declared_link);
        let has_way = |links: &[cpss_maps::Link]| links.iter().any(|link| way.has_arc(link.from, link.to));
        if has_way(declared) {
            self.delete_mentions(|from, to| from.is_some_and(|from| way.has_arc(from, to)), None);
        }
        match &mut self.net {
            _ if !has_way(loaded) => {}
            Some(net) => net.remove_events(|from, to| way.has_arc(from, to)),
            None => self.append(&format!("remove {};", self.inventory.way(self.index, way))),
        }
    }

    fn remove_place(&mut self, place: u32) {
        self.delete_mentions(|_, to| to == place, Some(place));
        match &mut self.net {
            _ if !self.space.is_loaded(place) => {}
            Some(net) => net.remove_component(place),
            None => self.append(&format!("remove {};", self.inventory.place(self.index, place))),
        }
    }

    /// Deletes the places in lists that pass the test, which also gets the start of their link, and all links from `source`.
    fn delete_mentions(&mut self, is_gone: impl Fn(Option<u32>, u32) -> bool, source: Option<u32>) {
        let space = self.space;
        let patches = |member: &SpaceMember, text: &str| {
            let (from, list, span) = match member {
                SpaceMember::Places { places, span, .. } => (None, places, *span),
                SpaceMember::Links { from, to, span, .. } => (space.resolve(from, text), to, *span),
                _ => return None,
            };
            if from.is_some() && from == source {
                return Some(vec![patch::delete_statement(text, span)]);
            }
            let index = list.iter().position(|place| space.resolve(place, text).is_some_and(|to| is_gone(from, to)))?;
            Some(patch::delete_item(text, span, &Vec::from_iter(list.iter().map(Place::span)), index))
        };
        while self
            .change(|syntax, text| syntax.members.iter().filter_map(|member| patches(member, text)).flatten().collect())
        {
        }
    }

    fn label(&mut self, place: u32, label: usize, value: bool) {
        let (space, label) = (self.space, &self.space.labels[label]);
        if label.is_column && self.net_with(&[place]).is_some_and(|net| net.label(&label.name, place, value)) {
            return;
        }
        let setting = format!("{} = {value}", label.name);
        let reference = if place == NEW { format!("\"{}\"", self.inventory.new_name) } else { space.reference(place) };
        self.change(|syntax, text| {
            Mention::find(space, syntax, text, place, &label.name).map(|found| found.isolate(text)).unwrap_or_default()
        });
        self.change(|syntax, text| match Mention::find(space, syntax, text, place, &label.name) {
            Some(found) => vec![found.set(&label.name, value)],
            None => {
                // The first setting counts, and a cell that is computed may be this one.
                let statement = format!("place {reference} with {setting};");
                let first = syntax.members.iter().find_map(|member| match member {
                    SpaceMember::Places { with, span, .. } if sets(with, &label.name) => Some(span.range().start),
                    _ => None,
                });
                vec![match first.filter(|_| space.map.grid.is_some()) {
                    Some(at) => (at..at, statement + &patch::separator(text, at)),
                    None => patch::append(text, syntax.body, &statement),
                }]
            }
        });
    }
}

fn with(settings: impl Iterator<Item = String>) -> String {
    let list = settings.collect::<Vec<_>>().join(", ");
    if list.is_empty() { list } else { format!(" with {list}") }
}

fn sets(with: &[ast::Setting], name: &str) -> bool {
    with.iter().any(|setting| setting.name.text == name)
}

/// A place in the list of a `place` statement.
struct Mention<'s> {
    places: &'s [Place],
    index: usize,
    with: &'s [ast::Setting],
    statement: Span,
}

impl<'s> Mention<'s> {
    /// Prefers the statement that gives the attribute its value.
    fn find(space: &Space, syntax: &'s ast::Space, text: &str, place: u32, attr: &str) -> Option<Mention<'s>> {
        let mentions = syntax.members.iter().filter_map(|member| {
            let SpaceMember::Places { places, with, span } = member else { return None };
            let index = places.iter().position(|listed| space.resolve(listed, text) == Some(place))?;
            Some(Mention { places, index, with, statement: *span })
        });
        mentions.min_by_key(|mention| !sets(mention.with, attr))
    }

    /// Cuts the statement on both sides of the place, which keeps the order of the places.
    fn isolate(&self, text: &str) -> Vec<Patch> {
        let settings =
            self.with.iter().map(|setting| text[setting.name.span.to(setting.value.span).range()].to_owned());
        let cut = format!("{};{}place", with(settings), patch::separator(text, self.statement.range().start));
        let pairs = self.places[self.index.saturating_sub(1)..self.places.len().min(self.index + 2)].windows(2);
        let patch = |pair: &[Place]| {
            let comma = patch::comma_after(text, pair[0].span(), pair[1].span());
            let gap = if text[comma.end..].starts_with(char::is_whitespace) { "" } else { " " };
            (comma, format!("{cut}{gap}"))
        };
        pairs.map(patch).collect()
    }

    fn set(&self, attr: &str, value: bool) -> Patch {
        let after = |span: Span| span.range().end..span.range().end;
        match (self.with.iter().find(|setting| setting.name.text == attr), self.with.last()) {
            (Some(setting), _) => (setting.value.span.range(), value.to_string()),
            (None, Some(last)) => (after(last.value.span), format!(", {attr} = {value}")),
            (None, None) => (after(self.places[self.index].span()), format!(" with {attr} = {value}")),
        }
    }
}

fn rewrite_protocol(inventory: &Inventory, index: usize, edit: ProtocolEdit, text: &mut String) {
    let (state, new) = (|state| inventory.state(index, state), &inventory.new_name);
    let mut change = |patches: &dyn Fn(&ast::Protocol, &str) -> Vec<Patch>| {
        let syntax = items(text).find_map(|item| match item {
            Item::Protocol(protocol) if protocol.name.text == inventory.protocols[index].name => Some(protocol),
            _ => None,
        });
        let patches = syntax.map(|syntax| patches(&syntax, text)).unwrap_or_default();
        patch::apply(text, patches);
    };
    let appended = match edit {
        ProtocolEdit::AddState(Site::On(edge)) => {
            change(&|syntax, _| {
                Vec::from_iter(edges(syntax).nth(edge.index).map(|old| (old.to.span.range(), new.clone())))
            });
            vec![format!("state {new};"), format!("{new} -> {};", state(edge.to))]
        }
        ProtocolEdit::AddState(Site::After(from)) => vec![format!("end {new};"), format!("{} -> {new};", state(from))],
        ProtocolEdit::AddEdge(from, to) => vec![format!("{} -> {};", state(from), state(to))],
        ProtocolEdit::RemoveEdge(edge) => {
            change(&|syntax, text| {
                Vec::from_iter(edges(syntax).nth(edge.index).map(|old| patch::delete_statement(text, old.span)))
            });
            Vec::new()
        }
        ProtocolEdit::RemoveState(gone) => {
            change(&|syntax, text| {
                syntax.members.iter().flat_map(|member| without_state(member, state(gone), text)).collect()
            });
            Vec::new()
        }
    };
    for statement in appended {
        change(&|syntax, text| vec![patch::append(text, syntax.body, &statement)]);
    }
}

fn edges(protocol: &ast::Protocol) -> impl Iterator<Item = &ast::Edge> {
    protocol.members.iter().filter_map(|member| if let ProtocolMember::Edge(edge) = member { Some(edge) } else { None })
}

fn without_state(member: &ProtocolMember, state: &str, text: &str) -> Vec<Patch> {
    match member {
        ProtocolMember::Edge(edge) if edge.from.text == state || edge.to.text == state => {
            vec![patch::delete_statement(text, edge.span)]
        }
        ProtocolMember::States { names, span, .. } => {
            let spans = Vec::from_iter(names.iter().map(|name| name.span));
            let index = names.iter().position(|name| name.text == state);
            index.map(|index| patch::delete_item(text, *span, &spans, index)).unwrap_or_default()
        }
        _ => Vec::new(),
    }
}
