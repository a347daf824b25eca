//! CityJSON, as one document or as a sequence of features, one to a line.

mod document;
mod geometry;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value;

use super::Input;
use super::counted_lines::line_ends;
use crate::city::{CityModel, CityObject, Kind, Role, Vertex};
use crate::error::{cause, quoted};
use crate::{Map, MapError};
use document::{Content, Document, Kinship, Transform};

/// A longer chain of parents is taken for a circle.
const MOST_GENERATIONS: usize = 100;

pub(super) fn read(input: &Input) -> Result<Map, MapError> {
    let mut reader = Reader { input, model: CityModel::default(), transform: None };
    reader.read_documents(&input.filled_text()?)?;
    reader.model.into_map(&input.name)
}

struct Reader<'a> {
    input: &'a Input<'a>,
    model: CityModel,
    /// That of the latest header, which holds for the features after it.
    transform: Option<Transform>,
}

/// A member of `CityObjects`. Its geometry stays text until it is known to be needed.
struct Member<'a> {
    id: &'a str,
    text: &'a str,
    line: usize,
    kinship: Kinship,
}

impl Reader<'_> {
    fn read_documents(&mut self, text: &str) -> Result<(), MapError> {
        let (mut counted, mut line) = (0, 1);
        let mut line_of = |slice: &str| {
            let offset = slice.as_ptr().addr() - text.as_ptr().addr();
            line += line_ends(&text.as_bytes()[counted..offset]);
            counted = offset;
            line
        };
        let mut documents = serde_json::Deserializer::from_str(text).into_iter::<Document>();
        loop {
            let first_line = line_of(text[documents.byte_offset()..].trim_start());
            let Some(document) = documents.next() else { return Ok(()) };
            let mut document = document.map_err(|error| self.malformed(1, &error))?;
            let transform = self.read_header(&document, first_line)?;
            document.vertices.iter_mut().for_each(|vertex| *vertex = transform.apply(*vertex));
            let mut members = Vec::new();
            for (id, raw) in &document.objects.0 {
                let (text, line) = (raw.get(), line_of(raw.get()));
                members.push(Member { id, text, line, kinship: self.parse(text, line)? });
            }
            self.read_members(&members, &document.vertices)?;
        }
    }

    fn read_header(&mut self, document: &Document, line: usize) -> Result<Transform, MapError> {
        match (document.kind.as_str(), self.transform) {
            ("CityJSON", _) => {
                if let Some(name) = document.reference_system() {
                    self.model.name_system(&name, &self.input.name, line)?;
                }
                Ok(*self.transform.insert(document.transform.unwrap_or_default()))
            }
            ("CityJSONFeature", Some(transform)) => Ok(transform),
            ("CityJSONFeature", None) => Err(self
                .input
                .error_at(line, "the scale of this feature is unknown")
                .with_hint("a sequence starts with a line of the type `CityJSON`")),
            (other, _) => {
                Err(self.input.error_at(line, format!("expected CityJSON, found the type {}", quoted(other))))
            }
        }
    }

    fn read_members(&mut self, members: &[Member], vertices: &[Vertex]) -> Result<(), MapError> {
        let wholes = self.wholes(members)?;
        let mut objects = vec![None; members.len()];
        // Wholes come first, so that their attributes go before those of their parts.
        let mut order: Vec<_> = (0..members.len()).collect();
        order.sort_by_key(|index| wholes[*index] != *index);
        for index in order {
            let (member, whole) = (&members[index], &members[wholes[index]]);
            let kind = match whole.kinship.kind.as_str() {
                "Building" | "BuildingPart" => Kind::Building,
                "Road" | "TransportSquare" => Kind::Road,
                "Bridge" | "BridgePart" => Kind::Bridge,
                "WaterBody" => Kind::Water,
                _ => continue,
            };
            let object = *objects[wholes[index]].get_or_insert_with(|| {
                self.model.objects.push(CityObject::new(whole.id.to_owned(), whole.line, kind));
                self.model.objects.len() - 1
            });
            let is_detail = kind == Kind::Building && !matches!(&*member.kinship.kind, "Building" | "BuildingPart");
            let content: Content = self.parse(member.text, member.line)?;
            let object = &mut self.model.objects[object];
            if !is_detail {
                add_attributes(object, &content);
            }
            let role = if is_detail { Role::Detail } else { Role::Shell };
            for geometry in content.geometry.iter().flatten() {
                let added = geometry::add(geometry, vertices, index as u32, role, &mut self.model.shapes);
                let error = |fault| self.input.error_at(member.line, format!("in {}, {fault}", quoted(member.id)));
                object.shapes.extend(added.map_err(error)?);
            }
        }
        Ok(())
    }

    /// For each member, the building that it is a part of, or else itself.
    fn wholes(&self, members: &[Member]) -> Result<Vec<usize>, MapError> {
        let by_id: FxHashMap<_, _> = members.iter().map(|member| member.id).zip(0..).collect();
        let mut parents: Vec<Option<usize>> = vec![None; members.len()];
        for (index, member) in members.iter().enumerate().filter(|(_, member)| member.kinship.is_of_building()) {
            let find = |id: &String| {
                by_id.get(id.as_str()).copied().ok_or_else(|| {
                    let message = format!("{} refers to {}, which is not there", quoted(member.id), quoted(id));
                    self.input.error_at(member.line, message)
                })
            };
            for child in member.kinship.children.iter().flatten() {
                parents[find(child)?] = Some(index);
            }
            // The parent of a whole building is a group, which a file cut from a larger one may have lost.
            for parent in member.kinship.parents.iter().flatten().filter(|_| member.kinship.kind != "Building") {
                let parent = find(parent)?;
                if members[parent].kinship.is_of_building() {
                    parents[index] = Some(parent);
                }
            }
        }
        let whole = |(index, member): (usize, &Member)| {
            let is_whole = |at: &usize| {
                let kinship = &members[*at].kinship;
                parents[*at].is_none() || kinship.kind == "Building" || !kinship.is_of_building()
            };
            let ancestors = std::iter::successors(Some(index), |at| parents[*at]);
            ancestors.take(MOST_GENERATIONS).find(is_whole).ok_or_else(|| {
                self.input.error_at(member.line, format!("the parents of {} go round in a circle", quoted(member.id)))
            })
        };
        members.iter().enumerate().map(whole).collect()
    }

    fn parse<'t, T: Deserialize<'t>>(&self, text: &'t str, line: usize) -> Result<T, MapError> {
        serde_json::from_str(text).map_err(|error| self.malformed(line, &error))
    }

    fn malformed(&self, first_line: usize, error: &serde_json::Error) -> MapError {
        let problem = if error.is_eof() { "the file is cut off" } else { "malformed CityJSON" };
        self.input.error_at(first_line + error.line().saturating_sub(1), format!("{problem}: {}", cause(error)))
    }
}

fn add_attributes(object: &mut CityObject, content: &Content) {
    for (name, value) in content.attributes.iter().flatten() {
        // A list stands for a repeated attribute, and a measure is a value with a unit.
        let value = value.get(0).or(value.get("value")).unwrap_or(value);
        match value {
            Value::String(text) => object.attributes.add(name, text.trim()),
            Value::Number(_) | Value::Bool(_) => object.attributes.add(name, &value.to_string()),
            Value::Null | Value::Array(_) | Value::Object(_) => {}
        }
        if name == "measuredHeight" {
            object.stated_height = object.stated_height.or(value.as_f64());
        }
    }
}
