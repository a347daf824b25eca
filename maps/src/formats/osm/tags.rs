//! The tags that matter for a street network, and what they mean.

use super::speeds;
use crate::Table;

/// The tags that tell what a node is. The first that it has counts.
const NODE_KINDS: [&str; 4] = ["highway", "amenity", "barrier", "railway"];

/// Relative to the order of a way's nodes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Traffic {
    Forward,
    Backward,
    BothWays,
}

/// A tag that is absent is empty.
#[derive(Default)]
pub(super) struct Tags {
    values: [String; KEYS.len()],
    /// Also counts tags that are not kept.
    has_any: bool,
}

const KEYS: [&str; 14] = [
    "highway",
    "name",
    "oneway",
    "junction",
    "maxspeed",
    "maxspeed:forward",
    "maxspeed:backward",
    "surface",
    "access",
    "bridge",
    "tunnel",
    "amenity",
    "barrier",
    "railway",
];

impl Tags {
    pub fn clear(&mut self) {
        if std::mem::take(&mut self.has_any) {
            self.values.iter_mut().for_each(String::clear);
        }
    }

    pub fn add(&mut self, key: &str, value: &str) {
        self.has_any = true;
        if let Some(index) = index_of(key) {
            value.trim().clone_into(&mut self.values[index]);
        }
    }

    pub fn is_empty(&self) -> bool {
        !self.has_any
    }

    pub fn road_kind(&self) -> &str {
        self.get("highway")
    }

    pub fn traffic(&self) -> Traffic {
        let is_implied = matches!(self.get("junction"), "roundabout" | "circular") || self.road_kind() == "motorway";
        match self.get("oneway") {
            "yes" | "true" | "1" => Traffic::Forward,
            "-1" | "reverse" => Traffic::Backward,
            "no" | "false" | "0" | "reversible" | "alternating" => Traffic::BothWays,
            _ if is_implied => Traffic::Forward,
            _ => Traffic::BothWays,
        }
    }

    /// Fills the last row of a table.
    pub fn describe_road(&self, table: &mut Table) {
        let limits = ["maxspeed", "maxspeed:forward", "maxspeed:backward"].map(|key| self.get(key));
        let limit = limits.into_iter().flat_map(speeds::limits).reduce(f64::min);
        table.set("kind", self.road_kind());
        table.set("name", self.get("name"));
        table.set_flag("oneway", self.traffic() != Traffic::BothWays);
        table.set("maxspeed", &limit.map_or(String::new(), |limit| limit.to_string()));
        table.set("estimated_speed", &limit.unwrap_or_else(|| speeds::usual(self.road_kind())).to_string());
        for key in ["surface", "access"] {
            table.set(key, self.get(key));
        }
        for key in ["bridge", "tunnel"] {
            table.set_flag(key, !matches!(self.get(key), "" | "no"));
        }
    }

    pub fn node_attributes(&self) -> Vec<(String, String)> {
        let kind = NODE_KINDS.iter().map(|key| self.get(key)).find(|kind| !kind.is_empty());
        let attributes = [("name", self.get("name")), ("kind", kind.unwrap_or_default())];
        let given = attributes.into_iter().filter(|(_, value)| !value.is_empty());
        given.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
    }

    #[inline]
    fn get(&self, key: &str) -> &str {
        &self.values[index_of(key).expect("a key that is kept")]
    }
}

#[inline]
fn index_of(key: &str) -> Option<usize> {
    KEYS.iter().position(|known| *known == key)
}
