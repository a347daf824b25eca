//! What cannot be walked through. A wall counts as whole, without its openings.

use super::Result;
use super::geometry::Shapes;
use super::prisms::{Prism, PrismIndex};
use super::relations::Relations;
use super::step::StepFile;

const WALLS: &[&str] = &["IFCWALL", "IFCWALLSTANDARDCASE", "IFCWALLELEMENTEDCASE", "IFCCURTAINWALL"];
const WINDOWS: &[&str] = &["IFCWINDOW", "IFCWINDOWSTANDARDCASE"];

pub struct Walls {
    pub index: PrismIndex,
    /// For each prism, the wall that it is, or is a layer or panel of.
    pub entities: Vec<u64>,
}

impl Walls {
    pub fn read(file: &StepFile, relations: &Relations, shapes: &mut Shapes) -> Result<Walls> {
        let (mut prisms, mut entities) = (Vec::new(), Vec::new());
        for wall in file.all(WALLS).chain(file.all(WINDOWS)) {
            let wall = wall?;
            if relations.openings.contains_key(&wall.id) {
                continue;
            }
            prisms.extend(Prism::around(&shapes.faces(&wall)?));
            for part in relations.parts.get(&wall.id).into_iter().flatten() {
                prisms.extend(Prism::around(&shapes.faces(&file.entity(*part)?)?));
            }
            entities.resize(prisms.len(), wall.id);
        }
        Ok(Walls { index: PrismIndex::new(prisms.iter().enumerate()), entities })
    }
}
