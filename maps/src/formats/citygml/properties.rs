//! The children of a building or a road: its attributes, and the elements that hold its geometry.

use super::{Context, Element, Reader};
use crate::MapError;
use crate::city::Attributes;

const METRES_PER_FOOT: f64 = 0.3048;

impl Reader<'_> {
    /// `object` is the place that this feature is, or is a part of.
    pub(super) fn read_properties(&mut self, object: usize, context: Context) -> Result<Attributes, MapError> {
        let (depth, mut attributes) = (self.xml.depth(), Attributes::default());
        while self.xml.next_child(depth)? {
            match self.xml.name() {
                name if Element::named(name) != Element::Other => self.read_element(context)?,
                name if is_generic_attribute(name) => self.read_generic_attribute(&mut attributes)?,
                "measuredHeight" => self.read_height(object, &mut attributes)?,
                "height" => {
                    while self.xml.next_descendant(depth + 1)? {
                        if self.xml.name() == "value" {
                            self.read_height(object, &mut attributes)?;
                        }
                    }
                }
                name => {
                    let name = name.to_owned();
                    match self.xml.text_or_child()? {
                        (text, false) => attributes.add(&name, text),
                        (_, true) => {
                            self.read_element(context)?;
                            self.read_children(depth + 1, context)?;
                        }
                    }
                }
            }
        }
        Ok(attributes)
    }

    /// Its name is an XML attribute until version 2.0, and an element since. A set holds more of them.
    fn read_generic_attribute(&mut self, attributes: &mut Attributes) -> Result<(), MapError> {
        let depth = self.xml.depth();
        let mut name = self.xml.attribute("name")?.unwrap_or_default().into_owned();
        while self.xml.next_descendant(depth)? {
            match self.xml.name() {
                "name" => self.xml.text()?.clone_into(&mut name),
                "value" => attributes.add(&name, self.xml.text()?),
                _ => name = self.xml.attribute("name")?.unwrap_or_default().into_owned(),
            }
        }
        Ok(())
    }

    fn read_height(&mut self, object: usize, attributes: &mut Attributes) -> Result<(), MapError> {
        let is_in_feet = self.xml.attribute("uom")?.is_some_and(|unit| unit.contains("ft") || unit.contains("feet"));
        let text = self.xml.text()?;
        attributes.add("measuredHeight", text);
        let metres = text.parse().ok().map(|height: f64| if is_in_feet { height * METRES_PER_FOOT } else { height });
        let stated = &mut self.model.objects[object].stated_height;
        *stated = stated.or(metres);
        Ok(())
    }
}

fn is_generic_attribute(name: &str) -> bool {
    let kind = name.strip_suffix("Attribute").or(name.strip_suffix("AttributeSet"));
    matches!(kind, Some("generic" | "string" | "int" | "double" | "date" | "uri" | "measure"))
}
