//! The label and the position that yEd nests in a `data` element.

use crate::formats::xml::XmlReader;
use crate::geodesy::Position;
use crate::{MapError, Table};

/// The first of each counts: a group is described twice, open and closed.
#[derive(Default)]
pub(super) struct Drawing {
    label: String,
    centre: Option<Position>,
}

impl Drawing {
    /// Reads from the element at the cursor to the end of the `data` at `depth`.
    pub fn read(&mut self, xml: &mut XmlReader, depth: usize) -> Result<(), MapError> {
        loop {
            match xml.name() {
                "NodeLabel" | "EdgeLabel" if self.label.is_empty() => self.label = xml.text_or_child()?.0.to_owned(),
                "Geometry" if self.centre.is_none() => self.centre = centre(xml)?,
                _ => {}
            }
            if !xml.next_descendant(depth)? {
                return Ok(());
            }
        }
    }

    /// Fills the last row of a table.
    pub fn describe(&self, table: &mut Table) {
        if !self.label.is_empty() {
            table.set("label", &self.label);
        }
        for (name, value) in ["x", "y"].into_iter().zip(self.centre.into_iter().flatten()) {
            table.set(name, &value.to_string());
        }
    }
}

/// A drawing's y points down, and a map's points up.
fn centre(xml: &XmlReader) -> Result<Option<Position>, MapError> {
    let numbers = xml.attributes(["x", "y", "width", "height"])?.map(|value| value?.parse::<f64>().ok());
    let [Some(left), Some(top), width, height] = numbers else { return Ok(None) };
    Ok(Some([left + width.unwrap_or(0.0) / 2.0, 0.0 - top - height.unwrap_or(0.0) / 2.0]))
}
