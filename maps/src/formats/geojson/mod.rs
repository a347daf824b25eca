//! Networks of GeoJSON lines, which are joined where they share a vertex.

mod frame;
mod objects;
mod source;

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::value::RawValue;

use super::network::{Network, Segment, Vertex};
use super::{Input, LoadOptions, directions};
use crate::error::like_more;
use crate::geodesy::Position;
use crate::numbers::is_digits;
use crate::{Link, Map, MapError};
use objects::{Coordinates, Kind, Object, Properties};
use source::Source;

/// Each point of a feature copies its properties, so a small file could fill the memory. In bytes.
const COPIED_ANYWAY: usize = 1 << 24;
const COPIED_PER_POINT: usize = 1 << 10;
/// Heights that differ by this much are on different storeys, or on a bridge and under it.
const STOREY: f64 = 2.0;

pub(super) fn read(input: &Input, options: &LoadOptions) -> Result<Map, MapError> {
    let text = input.filled_text()?;
    let mut collector = Collector {
        source: Source::new(input, &text),
        network: Network::new(&input.name),
        vertex_at: FxHashMap::default(),
        heights: FxHashMap::default(),
        points: Vec::new(),
        crs: None,
    };
    collector.add(collector.source.root()?, &mut Feature::default())?;
    if collector.network.vertices.is_empty() {
        return Err(input
            .error("the file has no lines")
            .with_hint("a network is made of LineStrings or MultiLineStrings"));
    }
    let Network { segments, streets, .. } = &mut collector.network;
    let links = segments.iter_mut().map(|segment| (&mut segment.link, segment.street as usize));
    directions::apply(links, streets, options.directed)?;
    let names = collector.describe_vertices(text.len())?;
    let omission = collector.stray_points();
    let frame = frame::of(&collector.network, collector.crs, &collector.source)?;
    for vertex in &mut collector.network.vertices {
        vertex.position = frame.convert(vertex.position).map_err(|message| input.error_at(vertex.line, message))?;
    }
    let id_of = |vertex| names.get(&vertex).cloned().unwrap_or_else(|| vertex.to_string());
    Ok(Map { omission, ..collector.network.into_map(frame.unit(), options.merge == Some(true), id_of)? })
}

struct Collector<'a> {
    source: Source<'a>,
    network: Network,
    vertex_at: FxHashMap<[u64; 2], u32>,
    /// The first that each vertex was given, if any.
    heights: FxHashMap<u32, f64>,
    /// These wait until all lines are known.
    points: Vec<(Position, Feature<'a>)>,
    crs: Option<&'a RawValue>,
}

/// The feature that a geometry belongs to.
#[derive(Clone, Copy, Default)]
struct Feature<'a> {
    properties: Option<&'a RawValue>,
    id: Option<&'a RawValue>,
    /// Its row, from its first line on.
    street: Option<u32>,
}

impl<'a> Collector<'a> {
    /// The parser limits how deep objects nest.
    fn add(&mut self, object: Object<'a>, feature: &mut Feature<'a>) -> Result<(), MapError> {
        self.crs = self.crs.or(object.crs);
        let mut members = object.features.into_iter().flatten().flatten();
        match (self.source.parse(object.kind.get())?, object.coordinates.map(RawValue::get)) {
            (Kind::FeatureCollection | Kind::GeometryCollection, _) => {
                members.try_for_each(|member| self.add(member, feature))?
            }
            (Kind::Feature, _) => {
                let mut feature = Feature { properties: object.properties, id: object.id, street: None };
                object.geometry.map(|geometry| self.add(*geometry, &mut feature)).transpose()?;
            }
            // Polygons are no part of a network, and the standard lets an empty geometry count as none.
            (Kind::Polygon | Kind::MultiPolygon, _) | (_, Some("[]" | "[ ]")) => {}
            (kind, None) => {
                return Err(self.source.error(object.kind.get(), format!("this {kind:?} has no `coordinates`")));
            }
            (Kind::Point, Some(text)) => {
                self.points.push((self.source.parse::<Coordinates>(text)?.position(), *feature))
            }
            (Kind::MultiPoint, Some(text)) => {
                let points: Vec<Coordinates> = self.source.parse(text)?;
                self.points.extend(points.iter().map(|point| (point.position(), *feature)));
            }
            (Kind::LineString, Some(text)) => self.add_line(self.source.parse(text)?, text, feature)?,
            (Kind::MultiLineString, Some(text)) => {
                let lines: Vec<_> = self.source.parse(text)?;
                lines.into_iter().try_for_each(|line| self.add_line(line, text, feature))?;
            }
        }
        Ok(())
    }

    fn add_line(&mut self, points: Vec<Coordinates>, text: &str, feature: &mut Feature<'a>) -> Result<(), MapError> {
        if points.len() == 1 {
            return Err(self.source.error(text, "a line needs at least two positions"));
        }
        let line = self.source.line_of(text);
        let street = match feature.street {
            Some(street) => street,
            None => *feature.street.insert(self.add_street(feature, line)?),
        };
        let mut previous = None;
        for point in points {
            let (position, vertices) = (point.position(), &mut self.network.vertices);
            let to = *self.vertex_at.entry(position.map(f64::to_bits)).or_insert_with(|| {
                vertices.push(Vertex { position, line });
                vertices.len() as u32 - 1
            });
            if let Some(height) = point.height() {
                self.check_height(to, height, text)?;
            }
            if let Some(from) = previous.replace(to).filter(|&from| from != to) {
                self.network.segments.push(Segment { link: Link { from, to, two_way: true }, street });
            }
        }
        Ok(())
    }

    fn check_height(&mut self, vertex: u32, height: f64, text: &str) -> Result<(), MapError> {
        let first = *self.heights.entry(vertex).or_insert(height);
        if (height - first).abs() < STOREY {
            return Ok(());
        }
        let position = self.network.vertices[vertex as usize].position;
        let message = format!("{position:?} is at the heights {first:?} and {height:?}, but would be one place");
        let hint = "if the lines do meet there, leave out the heights; give a map with storeys as tables or GraphML";
        Err(self.source.error(text, message).with_hint(hint))
    }

    fn add_street(&mut self, feature: &Feature<'a>, line: usize) -> Result<u32, MapError> {
        self.network.streets.add_row(line);
        for (name, value) in self.attributes(feature)? {
            // A feature's length is that of the whole line, in any unit.
            self.network.streets.set(if name == "length" { "line_length" } else { &name }, &objects::cell(value));
        }
        Ok(self.network.streets.rows() as u32 - 1)
    }

    fn attributes(&self, feature: &Feature<'a>) -> Result<Vec<(Cow<'a, str>, &'a RawValue)>, MapError> {
        // Some writers cannot tell an empty object from an empty array.
        let written = feature.properties.map(RawValue::get).filter(|&text| text != "[]");
        let Properties(mut attributes) = written.map(|text| self.source.parse(text)).transpose()?.unwrap_or_default();
        attributes.extend(feature.id.map(|id| ("id".into(), id)));
        Ok(attributes)
    }

    /// Gives vertices the properties of the points on them, and returns the names that can serve as ids.
    fn describe_vertices(&mut self, file_size: usize) -> Result<FxHashMap<u32, String>, MapError> {
        let (mut names, mut taken) = (FxHashMap::default(), FxHashSet::default());
        let mut bytes_left = COPIED_ANYWAY + COPIED_PER_POINT * self.points.len() + file_size;
        for (position, feature) in &self.points {
            let Some(&vertex) = self.vertex_at.get(&position.map(f64::to_bits)) else { continue };
            for text in [feature.properties, feature.id].into_iter().flatten().map(RawValue::get) {
                let too_large = || self.source.error(text, "these properties are too large to give to each point");
                bytes_left = bytes_left.checked_sub(text.len()).ok_or_else(too_large)?;
            }
            for (name, value) in self.attributes(feature)? {
                let value = objects::cell(value).into_owned();
                let is_name = name == "name" && !value.is_empty() && !is_digits(&value);
                if is_name && !names.contains_key(&vertex) && taken.insert(value.clone()) {
                    names.insert(vertex, value.clone());
                }
                self.network.vertex_attributes.entry(vertex).or_default().push((name.into_owned(), value));
            }
        }
        Ok(names)
    }

    /// A point that was meant for a vertex may miss it by a hair.
    fn stray_points(&self) -> Option<MapError> {
        let strays =
            self.points.iter().filter(|(position, _)| !self.vertex_at.contains_key(&position.map(f64::to_bits)));
        let mut described =
            strays.filter_map(|(_, feature)| feature.properties.filter(|text| text.get().contains(':')));
        let first = described.next()?;
        let others = like_more(described.count());
        Some(
            self.source.error(
                first.get(),
                format!("this point is not exactly on a vertex of a line, so it is left out{others}"),
            ),
        )
    }
}
