//! The `key` elements of a GraphML file, which declare its attributes, and the values that `data` elements give them.

use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::drawing::Drawing;
use crate::error::quoted;
use crate::formats::xml::XmlReader;
use crate::{MapError, Table};

/// Of all defaults with their names. Each node or edge copies them, so a small file could fill the memory.
const MOST_DEFAULT_BYTES: usize = 1 << 14;

#[derive(Default)]
pub(super) struct Keys {
    by_id: IndexMap<String, Key, FxBuildHasher>,
    /// Indices of the keys that have a default.
    with_default: Vec<usize>,
    default_bytes: usize,
}

struct Key {
    name: String,
    /// `node`, `edge`, `graph`, `all` and so on.
    domain: String,
    default: String,
}

/// The data of one node, edge or graph.
#[derive(Default)]
pub(super) struct Data {
    /// Each key's index, and where its value is in `text`.
    values: Vec<(usize, Range<usize>)>,
    text: String,
    drawing: Drawing,
}

impl Keys {
    /// Reads the `key` element at the cursor.
    pub fn declare(&mut self, xml: &mut XmlReader) -> Result<(), MapError> {
        let [id, name, domain] = xml.attributes(["id", "attr.name", "for"])?.map(|value| value.map(String::from));
        let id = id.ok_or_else(|| xml.error("this `key` has no `id`"))?;
        if self.by_id.contains_key(&id) {
            return Err(xml.error(format!("the key {} is already declared", quoted(&id))));
        }
        let (name, domain) = (name.unwrap_or_else(|| id.clone()), domain.unwrap_or_else(|| "all".to_owned()));
        let mut key = Key { name, domain, default: String::new() };
        let depth = xml.depth();
        while xml.next_child(depth)? {
            if xml.name() == "default" {
                key.default = known(xml.text()?).to_owned();
            }
        }
        if !key.default.is_empty() && key.domain != "graph" {
            self.with_default.push(self.by_id.len());
            self.default_bytes += key.name.len() + key.default.len();
        }
        if self.default_bytes > MOST_DEFAULT_BYTES {
            return Err(xml.error(format!("the defaults of the keys take more than {} kB", MOST_DEFAULT_BYTES >> 10)));
        }
        self.by_id.insert(id, key);
        Ok(())
    }

    /// Adds the `data` element at the cursor.
    pub fn read(&self, xml: &mut XmlReader, data: &mut Data) -> Result<(), MapError> {
        let id = xml.attribute("key")?.ok_or_else(|| xml.error("this `data` has no `key`"))?;
        let key = self.by_id.get_index_of(&*id);
        let key = key.ok_or_else(|| xml.error(format!("the key {} is not declared", quoted(&id))))?;
        let depth = xml.depth();
        match xml.text_or_child()? {
            (_, true) => data.drawing.read(xml, depth)?,
            (text, false) => {
                let start = data.text.len();
                data.text.push_str(known(text));
                data.values.push((key, start..data.text.len()));
            }
        }
        Ok(())
    }

    pub fn value<'a>(&self, data: &'a Data, name: &str) -> Option<&'a str> {
        data.values().find(|&(key, _)| self.by_id[key].name == name).map(|(_, value)| value)
    }

    /// Fills the last row of the table of a `domain`.
    pub fn describe(&self, data: &Data, domain: &str, table: &mut Table) {
        for (key, value) in data.values() {
            table.set(&self.by_id[key].name, value);
        }
        data.drawing.describe(table);
        for &index in &self.with_default {
            let key = &self.by_id[index];
            if (key.domain == domain || key.domain == "all") && data.values.iter().all(|(given, _)| *given != index) {
                table.set(&key.name, &key.default);
            }
        }
    }
}

impl Data {
    pub fn clear(&mut self) {
        self.values.clear();
        self.text.clear();
        self.drawing = Drawing::default();
    }

    fn values(&self) -> impl Iterator<Item = (usize, &str)> {
        self.values.iter().map(|(key, range)| (*key, &self.text[range.clone()]))
    }
}

/// Data frames write a missing value as not a number.
fn known(value: &str) -> &str {
    if matches!(value, "nan" | "NaN") { "" } else { value }
}
