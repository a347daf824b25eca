//! Follows chains of object placements to the coordinates of the project.

use std::collections::{HashMap, HashSet};

use glam::DAffine3;

use super::frames::axes;
use crate::formats::ifc::Result;
use crate::formats::ifc::step::Field;

#[derive(Default)]
pub struct Placements {
    resolved: HashMap<u64, Option<DAffine3>>,
}

impl Placements {
    /// `None` for a placement on a grid, or along an alignment without a Cartesian position.
    pub fn resolve(&mut self, reference: Field) -> Result<Option<DAffine3>> {
        let (mut chain, mut seen) = (Vec::new(), HashSet::new());
        let mut frame = Some(DAffine3::IDENTITY);
        let mut next = reference.optional_entity()?;
        while let Some(placement) = next {
            if let Some(known) = self.resolved.get(&placement.id) {
                frame = *known;
                break;
            }
            if !seen.insert(placement.id) {
                return Err(placement.error("is placed relative to itself"));
            }
            let relative = match placement.kind {
                "IFCLOCALPLACEMENT" => Some(placement.at(1)),
                "IFCLINEARPLACEMENT" => placement.at(2).given(),
                "IFCGRIDPLACEMENT" => None,
                _ => return Err(placement.error("is used as an object placement")),
            };
            chain.push((placement.id, relative.map(axes).transpose()?));
            next = if relative.is_some() { placement.at(0).optional_entity()? } else { None };
        }
        for (id, relative) in chain.into_iter().rev() {
            frame = frame.zip(relative).map(|(parent, relative)| parent * relative);
            self.resolved.insert(id, frame);
        }
        Ok(frame)
    }
}
