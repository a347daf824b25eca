//! The objects of a GeoJSON file. Their members may come in any order, so coordinates wait until the type is known.

use std::borrow::Cow;
use std::fmt;

use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::geodesy::Position;

#[derive(Deserialize)]
#[serde(expecting = "a GeoJSON object")]
pub(super) struct Object<'a> {
    /// A [`Kind`]. As a slice of the text, it also tells the object's line.
    #[serde(rename = "type")]
    pub kind: &'a RawValue,
    /// The contents of a collection.
    #[serde(borrow, alias = "geometries")]
    pub features: Option<Vec<Option<Object<'a>>>>,
    #[serde(borrow)]
    pub geometry: Option<Box<Object<'a>>>,
    pub coordinates: Option<&'a RawValue>,
    pub properties: Option<&'a RawValue>,
    pub id: Option<&'a RawValue>,
    pub crs: Option<&'a RawValue>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
pub(super) enum Kind {
    FeatureCollection,
    Feature,
    GeometryCollection,
    Point,
    MultiPoint,
    LineString,
    MultiLineString,
    Polygon,
    MultiPolygon,
}

/// East and north, and perhaps a height and a measure.
#[derive(Deserialize)]
#[serde(expecting = "a position such as [13.4, 52.5]")]
pub(super) struct Coordinates(f64, f64, #[serde(default)] Option<f64>, #[serde(default)] IgnoredAny);

impl Coordinates {
    /// Adding 0 turns -0 into 0, so that equal positions have equal bits.
    pub fn position(&self) -> Position {
        [self.0 + 0.0, self.1 + 0.0]
    }

    pub fn height(&self) -> Option<f64> {
        self.2
    }
}

/// Names and values, in the order of the file.
#[derive(Default)]
pub(super) struct Properties<'a>(pub Vec<(Cow<'a, str>, &'a RawValue)>);

/// A string that is copied only if it has escapes.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Deserialize<'a> for Properties<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Properties::default())
    }
}

impl<'a> Visitor<'a> for Properties<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object of properties")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some((Text(name), value)) = members.next_entry()? {
            self.0.push((name, value));
        }
        Ok(self)
    }
}

/// A value as a table's cell: a string without its quotes, nothing for null, and anything else as it is written.
pub(super) fn cell(value: &RawValue) -> Cow<'_, str> {
    match value.get() {
        "null" => "".into(),
        string if string.starts_with('"') => serde_json::from_str(string).map_or(string.into(), |Text(text)| text),
        other => other.into(),
    }
}
