//! The parts of the CityJSON schema that are read.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::city::Vertex;

/// A whole file, or one line of a sequence.
#[derive(Deserialize)]
#[serde(expecting = "a CityJSON object")]
pub(super) struct Document<'a> {
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(rename = "CityObjects", borrow, default)]
    pub objects: Members<'a>,
    #[serde(default)]
    pub vertices: Vec<Vertex>,
    pub transform: Option<Transform>,
    #[serde(default)]
    metadata: Value,
}

impl Document<'_> {
    pub fn reference_system(&self) -> Option<String> {
        let before_version_1 = || self.metadata["crs"]["epsg"].as_u64().map(|code| format!("EPSG:{code}"));
        self.metadata["referenceSystem"].as_str().map(str::to_owned).or_else(before_version_1)
    }
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Transform {
    scale: [f64; 3],
    translate: [f64; 3],
}

impl Default for Transform {
    fn default() -> Transform {
        Transform { scale: [1.0; 3], translate: [0.0; 3] }
    }
}

impl Transform {
    pub fn apply(&self, vertex: Vertex) -> Vertex {
        [0, 1, 2].map(|axis| vertex[axis] * self.scale[axis] + self.translate[axis])
    }
}

/// In the order of the file, and with any id that repeats, both of which a map would lose.
#[derive(Default)]
pub(super) struct Members<'a>(pub Vec<(String, &'a RawValue)>);

impl<'de: 'a, 'a> Deserialize<'de> for Members<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members::default())
    }
}

impl<'de: 'a, 'a> Visitor<'de> for Members<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("city objects by their ids")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

/// What a city object is, and how it is related to others.
#[derive(Deserialize)]
#[serde(expecting = "a city object")]
pub(super) struct Kinship {
    #[serde(rename = "type")]
    pub kind: String,
    pub children: Option<Vec<String>>,
    pub parents: Option<Vec<String>>,
}

impl Kinship {
    /// A building, or one of its parts, rooms, installations and so on.
    pub fn is_of_building(&self) -> bool {
        self.kind.starts_with("Building")
    }
}

/// The rest of a city object.
#[derive(Deserialize)]
pub(super) struct Content {
    pub attributes: Option<BTreeMap<String, Value>>,
    pub geometry: Option<Vec<Geometry>>,
}

#[derive(Deserialize)]
#[serde(expecting = "a geometry")]
pub(super) struct Geometry {
    #[serde(rename = "type")]
    pub kind: String,
    /// A number until version 1.0, and text since.
    #[serde(default)]
    pub lod: Value,
    pub boundaries: Value,
    #[serde(default)]
    pub semantics: Value,
}
