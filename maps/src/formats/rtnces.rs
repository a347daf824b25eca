//! The behaviour module of a reconfigurable timed net condition/event system (R-TNCES), written in TOML.
//!
//! A control component is a place and an event signal a link. A condition signal makes the label of its source true in
//! the component that it leads to, and a configuration is a label too.

use std::collections::HashMap;
use std::ops::Range;

use toml_edit::{Document, Item, TableLike, Value};

use super::Input;
use crate::builder::MapBuilder;
use crate::error::quoted;
use crate::{Link, Map, MapError};

/// The table of control components.
pub const COMPONENTS: &str = "components";
/// The table of event signals, by the transition that they start from.
pub const EVENTS: &str = "events";
/// The table of condition signals, by the place that they start from.
pub const CONDITIONS: &str = "conditions";
/// The table of configurations.
pub const CONFIGURATIONS: &str = "configurations";
/// The key of a component's places.
pub const PLACES: &str = "places";
/// The key of a component's transitions.
pub const TRANSITIONS: &str = "transitions";
/// The key of the time bounds of a component's transitions.
pub const INTERVALS: &str = "intervals";
const BOUNDS: [&str; 2] = ["earliest", "latest"];

/// What a file holds.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// In the order of the file, which is that of the places.
    pub components: Vec<Component>,
    /// In the order of the file, which is that of the links.
    pub events: Vec<Event>,
    /// The configurations, and then the conditions.
    pub labels: Vec<Label>,
}

/// A control component.
#[derive(Clone, Debug)]
pub struct Component {
    /// The id of its place in the space.
    pub name: String,
    /// Its places in the net. Never empty.
    pub places: Vec<String>,
    /// Never empty. A signal that is created leads from the last, or to the first.
    pub transitions: Vec<String>,
    /// The sums of the bounds of its transitions.
    pub interval: [f64; 2],
    line: usize,
}

/// An event signal.
#[derive(Clone, Debug)]
pub struct Event {
    /// Where it starts, and where it ends.
    pub transitions: [String; 2],
    /// The component of each of those, by its index.
    pub components: [usize; 2],
    line: usize,
}

/// A configuration, or a place that condition signals start from.
#[derive(Clone, Debug)]
pub struct Label {
    /// That of its attribute.
    pub name: String,
    /// Otherwise it is a place of the net.
    pub is_configuration: bool,
    /// Each entry of its list as written, with the component that it stands for.
    pub targets: Vec<(String, usize)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Component,
    Place,
    Transition,
    Configuration,
}

impl Kind {
    fn noun(self) -> &'static str {
        ["component", "place", "transition", "configuration"][self as usize]
    }
}

type Position = Option<Range<usize>>;
type Entry<'t> = (&'t str, Position, &'t Item);

struct Reader<'a> {
    file: &'a str,
    line_starts: Vec<usize>,
    /// What each name is, its component, and its line.
    names: HashMap<String, (Kind, usize, usize)>,
}

pub(super) fn read(input: &Input) -> Result<Map, MapError> {
    let module = Module::parse(&input.name, &input.text()?)?;
    let mut map = MapBuilder::new(&input.name);
    for (index, component) in module.components.iter().enumerate() {
        map.add_place(component.name.clone(), component.line)?;
        map.place_table.set_aliases(PLACES, &component.places);
        map.place_table.set_aliases(TRANSITIONS, &component.transitions);
        for label in &module.labels {
            map.place_table.set_flag(&label.name, label.targets.iter().any(|(_, target)| *target == index));
        }
    }
    for (bound, name) in BOUNDS.into_iter().enumerate() {
        map.place_table.set_numbers(name, module.components.iter().map(|part| part.interval[bound]).collect());
    }
    for Event { components: [from, to], line, .. } in &module.events {
        map.add_link(Link { from: *from as u32, to: *to as u32, two_way: false }, *line);
    }
    Ok(map.finish())
}

impl Module {
    /// `file` is what errors call it.
    pub fn parse(file: &str, text: &str) -> Result<Module, MapError> {
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let mut reader = Reader { file, line_starts, names: HashMap::new() };
        let document = Document::parse(text)
            .map_err(|error| reader.error(error.span(), format!("this is not valid TOML: {}", error.message())))?;
        reader.module(document.as_item())
    }

    /// Whether any component, place, transition or label has this name.
    pub fn has_name(&self, name: &str) -> bool {
        let parts =
            self.components.iter().flat_map(|part| part.places.iter().chain(&part.transitions).chain([&part.name]));
        parts.chain(self.labels.iter().map(|label| &label.name)).any(|other| other == name)
    }
}

impl Reader<'_> {
    fn module(&mut self, root: &Item) -> Result<Module, MapError> {
        let [components, events, conditions, configurations] =
            self.fields(root, [COMPONENTS, EVENTS, CONDITIONS, CONFIGURATIONS])?;
        let mut module = Module::default();
        for entry in self.entries(components)? {
            module.components.push(self.component(entry, module.components.len())?);
        }
        if module.components.is_empty() {
            let hint = "a component is a table such as `[components.Eject]`, with `places` and `transitions`";
            return Err(self.error(None, "the module has no components").with_hint(hint));
        }
        for (source, position, list) in self.entries(events)? {
            let from = self.component_of(source, position, Kind::Transition)?;
            for (target, position) in self.names_in(list)? {
                let (line, to) = (self.line(&position), self.component_of(&target, position, Kind::Transition)?);
                module.events.push(Event { transitions: [source.to_owned(), target], components: [from, to], line });
            }
        }
        for (name, position, list) in self.entries(configurations)? {
            self.define(name, position.clone(), Kind::Configuration, 0)?;
            module.labels.push(self.label((name, position, list), Kind::Component)?);
        }
        for (name, position, list) in self.entries(conditions)? {
            self.component_of(name, position.clone(), Kind::Place)?;
            module.labels.push(self.label((name, position, list), Kind::Transition)?);
        }
        Ok(module)
    }

    fn component(&mut self, (name, position, item): Entry, index: usize) -> Result<Component, MapError> {
        self.define(name, position.clone(), Kind::Component, index)?;
        let [places, transitions, intervals] = self.fields(item, [PLACES, TRANSITIONS, INTERVALS])?;
        let mut parts = |list: Option<&Item>, kind: Kind| {
            let names = list.map_or(Ok(Vec::new()), |list| self.names_in(list))?;
            if names.is_empty() {
                return Err(self.error(position.clone(), format!("{} has no {}s", quoted(name), kind.noun())));
            }
            names.into_iter().map(|(name, at)| self.define(&name, at, kind, index).map(|()| name)).collect()
        };
        let (places, transitions): (Vec<_>, Vec<_>) =
            (parts(places, Kind::Place)?, parts(transitions, Kind::Transition)?);
        let mut interval = [0.0; 2];
        for (transition, at, bounds) in self.entries(intervals)? {
            if !transitions.iter().any(|own| own == transition) {
                return Err(self.error(at, format!("{} has no transition {}", quoted(name), quoted(transition))));
            }
            let number = |value: &Value| value.as_float().or(value.as_integer().map(|whole| whole as f64));
            let numbers: Option<Vec<f64>> = bounds.as_array().and_then(|bounds| bounds.iter().map(number).collect());
            match numbers.as_deref() {
                Some(&[low, high]) if 0.0 <= low && low <= high && high.is_finite() => {
                    interval = [interval[0] + low, interval[1] + high];
                }
                _ => {
                    let hint = "write `[earliest, latest]`: two finite numbers from 0 upwards, the smaller first";
                    return Err(self
                        .error(at, format!("{} has no valid interval", quoted(transition)))
                        .with_hint(hint));
                }
            }
        }
        Ok(Component { name: name.to_owned(), places, transitions, interval, line: self.line(&position) })
    }

    fn label(&self, (name, position, list): Entry, kind: Kind) -> Result<Label, MapError> {
        if BOUNDS.contains(&name) || [PLACES, TRANSITIONS].contains(&name) {
            let message = format!("a label cannot be named {}, as every component has that attribute", quoted(name));
            return Err(self.error(position, message));
        }
        let target = |(name, at): (String, Position)| self.component_of(&name, at, kind).map(|index| (name, index));
        let targets = self.names_in(list)?.into_iter().map(target).collect::<Result<_, _>>()?;
        Ok(Label { name: name.to_owned(), is_configuration: kind == Kind::Component, targets })
    }

    fn define(&mut self, name: &str, position: Position, kind: Kind, component: usize) -> Result<(), MapError> {
        if name.is_empty() || name.contains(char::is_whitespace) {
            return Err(self.error(position, format!("the name {} is not one word", quoted(name))));
        }
        match self.names.insert(name.to_owned(), (kind, component, self.line(&position))) {
            Some((other, _, line)) => {
                Err(self.error(position, format!("{} already names a {} on line {line}", quoted(name), other.noun())))
            }
            None => Ok(()),
        }
    }

    fn component_of(&self, name: &str, position: Position, wanted: Kind) -> Result<usize, MapError> {
        let message = match self.names.get(name) {
            Some((kind, component, _)) if *kind == wanted => return Ok(*component),
            Some((kind, ..)) => format!("expected a {}, but {} is a {}", wanted.noun(), quoted(name), kind.noun()),
            None => format!("there is no {} {}", wanted.noun(), quoted(name)),
        };
        Err(self.error(position, message))
    }

    fn fields<'t, const N: usize>(&self, item: &'t Item, known: [&str; N]) -> Result<[Option<&'t Item>; N], MapError> {
        match self.entries(Some(item))?.into_iter().find(|(key, ..)| !known.contains(key)) {
            Some((key, position, _)) => Err(self
                .error(position, format!("unknown key {}", quoted(key)))
                .with_hint(format!("the keys here are {}", known.join(", ")))),
            None => Ok(known.map(|key| item.get(key))),
        }
    }

    fn entries<'t>(&self, item: Option<&'t Item>) -> Result<Vec<Entry<'t>>, MapError> {
        let Some(item) = item else { return Ok(Vec::new()) };
        let table: &dyn TableLike = item
            .as_table_like()
            .ok_or_else(|| self.error(item.span(), format!("expected a table, found {}", item.type_name())))?;
        Ok(table.iter().map(|(key, value)| (key, table.key(key).and_then(|key| key.span()), value)).collect())
    }

    fn names_in(&self, list: &Item) -> Result<Vec<(String, Position)>, MapError> {
        let wrong = |position| self.error(position, "expected a list of names, such as `[\"a\", \"b\"]`");
        let name = |value: &Value| Ok((value.as_str().ok_or_else(|| wrong(value.span()))?.to_owned(), value.span()));
        list.as_array().ok_or_else(|| wrong(list.span()))?.iter().map(name).collect()
    }

    fn line(&self, position: &Position) -> usize {
        position.as_ref().map_or(1, |range| self.line_starts.partition_point(|start| *start <= range.start))
    }

    fn error(&self, position: Position, message: impl Into<String>) -> MapError {
        MapError::at_line(self.file, self.line(&position), message)
    }
}
