//! The polygons, lines and points of GML.

use super::coordinates::{self, Separators};
use super::{Context, Element, Reader};
use crate::MapError;
use crate::city::Form;

impl Reader<'_> {
    pub(super) fn read_polygon(&mut self, context: Context) -> Result<(), MapError> {
        let (depth, mut has_face) = (self.xml.depth(), false);
        while self.xml.next_child(depth)? {
            match self.xml.name() {
                "exterior" | "outerBoundaryIs" => has_face = self.read_shape(Form::Face, context)?,
                "interior" | "innerBoundaryIs" if has_face => _ = self.read_shape(Form::Hole, context)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Makes one shape of all the positions in the current element. False if there are none.
    pub(super) fn read_shape(&mut self, form: Form, mut context: Context) -> Result<bool, MapError> {
        let depth = self.xml.depth();
        self.vertices.clear();
        while self.xml.next_descendant(depth)? {
            (context, _) = self.read_start_tag(Element::Other, context)?;
            let read = match self.xml.name() {
                "posList" => {
                    let usual = (form == Form::Path).then(|| self.dimension.unwrap_or(3));
                    coordinates::read_list(self.xml.text()?, context.dimension.or(usual), &mut self.vertices)
                }
                "pos" => coordinates::read_position(self.xml.text()?.split_ascii_whitespace(), &mut self.vertices),
                "coord" => self.read_coord()?,
                "coordinates" => {
                    let separators = Separators::new(self.xml.attributes(["decimal", "cs", "ts"])?);
                    coordinates::read_tuples(self.xml.text()?, separators, &mut self.vertices)
                }
                _ if self.xml.attribute("href")?.is_some() => {
                    Err("a reference to a part of a ring or line cannot be followed".to_owned())
                }
                _ => Ok(()),
            };
            read.map_err(|cause| self.xml.error(cause))?;
        }
        if let Some(shape) = self.model.shapes.add(form, &self.vertices).map_err(|cause| self.xml.error(cause))? {
            self.references.add_shape(shape, context.holder);
        }
        Ok(!self.vertices.is_empty())
    }

    /// A position of GML 2, with an element for each number.
    fn read_coord(&mut self) -> Result<Result<(), String>, MapError> {
        let (depth, mut numbers) = (self.xml.depth(), Vec::new());
        while self.xml.next_child(depth)? {
            numbers.push(self.xml.text()?.to_owned());
        }
        Ok(coordinates::read_position(numbers.iter().map(String::as_str), &mut self.vertices))
    }
}
