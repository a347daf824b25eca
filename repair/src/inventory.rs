//! What a model has that can be edited, and how the source spells it.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use cpss_compiler::integrate::LocationKind;
use cpss_compiler::model::{Attr, Owner, Printer, SpaceId, Topology, Type, World};
use cpss_compiler::{Files, Network};
use cpss_grammar::ast::{self, ExprKind, Item, ProtocolMember, SpaceMember, StateRole};
use cpss_grammar::{FileId, Sources, is_name};
use cpss_maps::Ids;
use cpss_maps::rtnces::Module;

use crate::draft::Texts;
use crate::edit::{Edge, Edit, NEW, ProtocolEdit, Site, SpaceEdit, Way};

const DEFAULT_NAME: &str = "Added";

pub struct Inventory {
    pub world: World,
    /// In the order of the world's spaces.
    pub spaces: Vec<Space>,
    /// Those that some class runs, apart from the library's.
    pub protocols: Vec<Protocol>,
    pub new_name: String,
    /// The model's own files, and its R-TNCES modules.
    pub texts: Texts,
}

pub struct Space {
    pub name: String,
    pub file: PathBuf,
    pub is_editable: bool,
    pub map: Topology,
    loaded: Arc<Ids>,
    pub ways: Vec<Way>,
    /// The links before this index come from the map, and the others from the block.
    pub first_declared_link: usize,
    /// Whether all links are two-way, and so the added ones too.
    pub is_two_way: bool,
    pub labels: Vec<Label>,
    /// The attributes that have no default, and those that the block sets on some link.
    pub without_default: Vec<Attr>,
    pub set_on_links: Vec<Attr>,
    pub positions: Option<Vec<[f64; 2]>>,
    /// The place that each `[...]` at an end of a link stands for, by its text.
    spelt: HashMap<String, u32>,
    /// The file that takes the edits in place of the block.
    pub net: Option<(PathBuf, Module)>,
}

/// A boolean attribute of places.
pub struct Label {
    pub name: String,
    pub values: Arc<[i64]>,
    /// Whether it is certainly false in a new place.
    pub starts_false: bool,
    /// Whether its values are just those of the map's column of that name.
    pub is_column: bool,
}

pub struct Protocol {
    pub name: String,
    pub file: PathBuf,
    pub states: Vec<(String, StateRole)>,
    pub edges: Vec<Edge>,
    /// Each edge as written, up to its block.
    headings: Vec<String>,
}

/// The syntax tree of each file of a model.
pub type Trees = Vec<Vec<Item>>;

pub fn parse_all(sources: &Sources) -> Trees {
    (0..).zip(sources.files()).map(|(id, file)| cpss_grammar::parse(FileId(id), &file.text).0).collect()
}

impl Inventory {
    pub fn new(
        files: &dyn Files,
        sources: &Sources,
        trees: &Trees,
        network: &Network,
        name: Option<&str>,
    ) -> Inventory {
        let world = &network.world;
        let own = sources.files().iter().filter(|file| !file.is_library);
        let mut texts: Texts = own.map(|file| (file.path.clone(), file.text.clone())).collect();
        let is_run = |name: &str| {
            let mut locations = network.automata.iter().flat_map(|automaton| &automaton.locations);
            locations.any(|location| {
                matches!(location.kind, LocationKind::State { protocol, .. } if world.protocols[protocol.index()].0 == name)
            })
        };
        let (mut spaces, mut protocols) = (Vec::new(), Vec::new());
        for item in trees.iter().flatten() {
            match item {
                Item::Space(space) => {
                    let index = world.spaces.iter().position(|other| other.span == space.name.span);
                    spaces.extend(index.map(|index| (index, Space::new(sources, world, SpaceId::new(index), space))));
                    if let Some((_, last)) = spaces.last_mut().filter(|_| index.is_some() && is_plainly_loaded(space)) {
                        last.net = module_of(files, world, &last.map, &mut texts);
                    }
                }
                Item::Protocol(protocol)
                    if !sources.file(protocol.body.file).is_library && is_run(&protocol.name.text) =>
                {
                    protocols.push(Protocol::new(sources, protocol));
                }
                _ => {}
            }
        }
        spaces.sort_by_key(|(index, _)| *index);
        let spaces: Vec<Space> = spaces.into_iter().map(|(_, space)| space).collect();
        let is_free = |name: &String| {
            texts.values().all(|text| !text.contains(name)) && spaces.iter().all(|space| !space.map.ids.contains(name))
        };
        let numbered = (2..).map(|number| format!("{DEFAULT_NAME}{number}"));
        let fresh = || [DEFAULT_NAME.to_owned()].into_iter().chain(numbered).find(is_free);
        let new_name = name.map(str::to_owned).or_else(fresh).unwrap_or_default();
        Inventory { world: world.clone(), spaces, protocols, new_name, texts }
    }

    pub fn has_node_named(&self, name: &str) -> bool {
        let in_net = |space: &Space| space.net.as_ref().is_some_and(|(_, module)| module.has_name(name));
        self.spaces.iter().any(|space| space.map.ids.contains(name) || in_net(space))
            || self.protocols.iter().any(|protocol| protocol.states.iter().any(|(state, _)| state == name))
    }

    /// As the block of its space can write it.
    pub fn place(&self, space: usize, place: u32) -> String {
        match &self.spaces[space] {
            _ if place == NEW => self.new_name.clone(),
            space if space.map.ids.get_index(place as usize).is_some_and(|id| is_name(id)) => {
                space.map.place_name(place)
            }
            space => space.reference(place),
        }
    }

    pub fn way(&self, space: usize, Way { from, to, two_way }: Way) -> String {
        format!("{} {} {}", self.place(space, from), if two_way { "<->" } else { "->" }, self.place(space, to))
    }

    pub fn state(&self, protocol: usize, state: u32) -> &str {
        self.protocols[protocol].states.get(state as usize).map_or(&self.new_name, |(name, _)| name)
    }

    pub fn setting(&self, attr: &Attr, index: usize) -> String {
        format!("{} = {}", attr.name, Printer(&self.world).value(attr.values[index], &attr.ty))
    }

    pub fn describe(&self, edit: Edit) -> String {
        let new = &self.new_name;
        match edit {
            Edit::Space(space, edit) => {
                let (place, way) = (|place| self.place(space, place), |way| self.way(space, way));
                let words = match edit {
                    SpaceEdit::AddPlace(Site::On(link), _) => format!("add the place {new} on the link {}", way(link)),
                    SpaceEdit::AddPlace(Site::After(from), two_way) => {
                        format!("add the place {new} with the link {}", way(Way { from, to: NEW, two_way }))
                    }
                    SpaceEdit::Label { place: at, label, value } => {
                        format!("make {} {value} at {}", self.spaces[space].labels[label].name, place(at))
                    }
                    SpaceEdit::AddLink(link) => format!("add the link {}", way(link)),
                    SpaceEdit::RemoveLink(link) => format!("remove the link {}", way(link)),
                    SpaceEdit::RemovePlace(gone) => format!("remove the place {}", place(gone)),
                };
                format!("{}: {words}", self.spaces[space].name)
            }
            Edit::Protocol(protocol, edit) => {
                let (state, headings) = (|state| self.state(protocol, state), &self.protocols[protocol].headings);
                let words = match edit {
                    ProtocolEdit::AddState(Site::On(edge)) => {
                        format!("add the state {new} on the edge {}", headings[edge.index])
                    }
                    ProtocolEdit::AddState(Site::After(from)) => {
                        format!("add the end state {new} with the edge {} -> {new}", state(from))
                    }
                    ProtocolEdit::AddEdge(from, to) => format!("add the edge {} -> {}", state(from), state(to)),
                    ProtocolEdit::RemoveEdge(edge) => format!("remove the edge {}", headings[edge.index]),
                    ProtocolEdit::RemoveState(gone) => format!("remove the state {}", state(gone)),
                };
                format!("{}: {words}", self.protocols[protocol].name)
            }
        }
    }
}

/// Whether a change to the loaded file means to the space just what it says.
fn is_plainly_loaded(space: &ast::Space) -> bool {
    let is_position = |place: &ast::Place| matches!(place, ast::Place::Position(..));
    let interferes = |member: &SpaceMember| match member {
        SpaceMember::RemovePlaces(_) | SpaceMember::RemoveLinks { .. } => true,
        SpaceMember::Places { places, .. } => places.iter().any(is_position),
        SpaceMember::Links { from, to, .. } => to.iter().chain([from]).any(is_position),
        _ => false,
    };
    space.source.as_ref().is_some_and(|source| is_call_of(source, "load")) && !space.members.iter().any(interferes)
}

pub fn is_call_of(expr: &ast::Expr, function: &str) -> bool {
    matches!(&expr.kind, ExprKind::Call(callee, _) if callee.as_name().is_some_and(|name| name.text == function))
}

/// A module that makes several spaces is left alone, since an edit to it would be one to each.
fn module_of(files: &dyn Files, world: &World, map: &Topology, texts: &mut Texts) -> Option<(PathBuf, Module)> {
    let path = PathBuf::from(map.place_table.file());
    let identity = path.extension()?.eq_ignore_ascii_case("toml").then(|| files.identify(&path))?;
    let users = world.spaces.iter().filter(|space| files.identify(space.map.place_table.file().as_ref()) == identity);
    let text = files.read(&path).ok().filter(|_| users.count() == 1)?;
    let module = Module::parse(map.place_table.file(), &text).ok()?;
    texts.insert(path.clone(), text);
    Some((path, module))
}

impl Space {
    fn new(sources: &Sources, world: &World, id: SpaceId, syntax: &ast::Space) -> Space {
        let (map, file) = (world[id].map.clone(), sources.file(syntax.body.file));
        let (mut declared, mut ends, mut set) = (HashMap::new(), Vec::new(), HashSet::new());
        for member in &syntax.members {
            match member {
                SpaceMember::Attr(attr) => drop(declared.insert((Owner::Place(id), &attr.name.text), &attr.value)),
                SpaceMember::LinkAttr(attr) => drop(declared.insert((Owner::Link(id), &attr.name.text), &attr.value)),
                SpaceMember::Places { with, .. } => {
                    set.extend(with.iter().map(|setting| (Owner::Place(id), &setting.name.text)));
                }
                SpaceMember::Links { from, to, with, .. } => {
                    ends.extend(to.iter().map(|to| [from, to]));
                    set.extend(with.iter().map(|setting| (Owner::Link(id), &setting.name.text)));
                }
                _ => {}
            }
        }
        let default = |attr: &Attr| {
            let value = declared.get(&(attr.owner, &attr.name)).and_then(|value| value.as_ref());
            value.filter(|value| !is_call_of(value, "column"))
        };
        let lacks_default = |attr: &&Attr| match (declared.contains_key(&(attr.owner, &attr.name)), attr.name.as_str())
        {
            (false, "from" | "to") => false,
            (false, "length") => map.link_table.column("length").is_some(),
            _ => default(attr).is_none(),
        };
        let is_set = |attr: &Attr| set.contains(&(attr.owner, &attr.name));
        let attrs = || world.attrs.iter().filter(|attr| [Owner::Place(id), Owner::Link(id)].contains(&attr.owner));
        let label = |attr: &Attr| Label {
            name: attr.name.clone(),
            values: attr.values.clone(),
            starts_false: default(attr).is_none_or(|value| value.as_name().is_some_and(|name| name.text == "false")),
            is_column: !is_set(attr) && declared.get(&(attr.owner, &attr.name)).is_some_and(|value| value.is_none()),
        };
        // `with` cannot set what a part only inherits.
        let is_label = |attr: &&Attr| {
            attr.owner == Owner::Place(id) && attr.ty == Type::Bool && declared.contains_key(&(attr.owner, &attr.name))
        };
        let links = map.graph.links();
        let first_declared_link = links.len() - ends.len();
        let positions = ends
            .iter()
            .zip(&links[first_declared_link..])
            .flat_map(|(ends, link)| ends.iter().zip([link.from, link.to]));
        let positions = positions.filter(|(end, _)| matches!(end, ast::Place::Position(..)));
        Space {
            name: syntax.name.text.clone(),
            file: file.path.clone(),
            is_editable: !file.is_library,
            loaded: world[id].loaded.clone(),
            ways: ways(&map),
            first_declared_link,
            is_two_way: !links.is_empty() && map.graph.is_two_way(),
            labels: attrs().filter(is_label).map(label).collect(),
            without_default: attrs().filter(lacks_default).cloned().collect(),
            set_on_links: attrs()
                .filter(|attr| attr.owner == Owner::Link(id) && is_set(attr) && !lacks_default(attr))
                .cloned()
                .collect(),
            positions: positions_of(&map),
            spelt: positions.map(|(end, place)| (sources.text(end.span()).to_owned(), place)).collect(),
            net: None,
            map,
        }
    }

    pub fn places(&self) -> u32 {
        self.map.graph.places() as u32
    }

    /// Whether the place comes from after the `=`, so that only `remove` can take it out.
    pub fn is_loaded(&self, place: u32) -> bool {
        place != NEW && (self.map.grid.is_some() || self.loaded.contains(&self.map.ids[place as usize]))
    }

    /// A spelling that declares nothing. A string has no escapes, so some ids can only be written by their index.
    pub fn reference(&self, place: u32) -> String {
        let name = self.map.place_name(place);
        match self.loaded.get_index_of(&name) {
            _ if self.map.grid.is_some() => name,
            Some(index) if name.contains(|letter: char| letter == '"' || letter.is_control()) => format!("[{index}]"),
            _ => format!("\"{name}\""),
        }
    }

    /// The place that something in the block stands for. `text` is that of its file.
    pub fn resolve(&self, place: &ast::Place, text: &str) -> Option<u32> {
        let (numbers, span) = match place {
            ast::Place::Name(id) | ast::Place::Id(id) => {
                return Some(self.map.ids.get_index_of(&id.text).map_or(NEW, |index| index as u32));
            }
            ast::Place::Position(numbers, span) => (numbers, span),
        };
        let number =
            |index: usize| if let ExprKind::Int(value) = numbers.get(index)?.kind { Some(value) } else { None };
        self.spelt.get(&text[span.range()]).copied().or_else(|| match &self.map.grid {
            Some(grid) => grid.place_at(number(0)?, number(1)?),
            None => self.map.ids.get_index_of(self.loaded.get_index(number(0)? as usize)?).map(|index| index as u32),
        })
    }

    pub fn straight_length(&self, way: Way) -> Option<f64> {
        let positions = self.positions.as_ref()?;
        let ([ax, ay], [bx, by]) = (positions.get(way.from as usize)?, positions.get(way.to as usize)?);
        Some((ax - bx).hypot(ay - by))
    }
}

fn ways(map: &Topology) -> Vec<Way> {
    let links = map.graph.links();
    let pair = |link: &cpss_maps::Link| (link.from.min(link.to), link.from.max(link.to));
    let two_way: HashSet<(u32, u32)> = links.iter().filter(|link| link.two_way).map(pair).collect();
    let mut seen = HashSet::new();
    let way = |link: &cpss_maps::Link| {
        let two_way = two_way.contains(&pair(link));
        let is_first = seen.insert(if two_way { pair(link) } else { (link.from, link.to) });
        is_first.then_some(Way { from: link.from, to: link.to, two_way })
    };
    links.iter().filter_map(way).collect()
}

fn positions_of(map: &Topology) -> Option<Vec<[f64; 2]>> {
    if let Some(grid) = &map.grid {
        return Some(grid.cells.iter().map(|(x, y)| [f64::from(*x), f64::from(*y)]).collect());
    }
    let (table, [x, y]) = (&map.place_table, ["x", "y"].map(|axis| map.place_table.column(axis)));
    (0..table.rows()).map(|row| Some([table.real(x?, row).ok()?, table.real(y?, row).ok()?])).collect()
}

impl Protocol {
    fn new(sources: &Sources, syntax: &ast::Protocol) -> Protocol {
        let (mut states, mut written) = (Vec::new(), Vec::new());
        for member in &syntax.members {
            match member {
                ProtocolMember::States { role, names, .. } => {
                    states.extend(names.iter().map(|name| (name.text.clone(), *role)));
                }
                ProtocolMember::Edge(edge) => written.push(edge),
                _ => {}
            }
        }
        let state = |name: &ast::Name| states.iter().position(|(state, _)| *state == name.text).unwrap_or(0) as u32;
        let edge = |(index, edge): (usize, &&ast::Edge)| Edge { index, from: state(&edge.from), to: state(&edge.to) };
        let heading = |edge: &&ast::Edge| {
            let last = edge.weight.as_ref().or(edge.guard.as_ref()).or(edge.after.as_ref());
            let text = sources.text(edge.span.to(last.map_or(edge.to.span, |clause| clause.span)));
            text.split_whitespace().collect::<Vec<_>>().join(" ")
        };
        Protocol {
            name: syntax.name.text.clone(),
            file: sources.file(syntax.body.file).path.clone(),
            edges: written.iter().enumerate().map(edge).collect(),
            headings: written.iter().map(heading).collect(),
            states,
        }
    }
}
