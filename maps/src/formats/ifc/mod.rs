//! IFC building models. Spaces are places, linked by doors, open boundaries and stairs.

mod geometry;
mod ground;
mod network;
mod passages;
mod prisms;
mod relations;
mod spaces;
mod step;
mod units;
mod walls;

use super::Input;
use crate::{Map, MapError};
use geometry::Shapes;
use relations::Relations;
use spaces::Spaces;
use step::StepFile;
use units::Units;
use walls::Walls;

type Result<T> = std::result::Result<T, MapError>;

struct Building<'a> {
    file: &'a StepFile<'a>,
    relations: Relations,
    spaces: Spaces,
    walls: Walls,
}

pub(super) fn read(input: &Input) -> Result<Map> {
    let bytes = input.bytes()?;
    let file = StepFile::index(input, bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes))?;
    let relations = Relations::of(&file)?;
    let mut shapes = Shapes::new(Units::of(&file)?);
    let spaces = Spaces::read(&file, &relations, &mut shapes)?;
    if spaces.all.is_empty() {
        let hint = "place rooms (Revit) or zones (Archicad) in the model, and export it with them as IfcSpace";
        return Err(input.error("the model has no spaces, so it has no places").with_hint(hint));
    }
    let walls = Walls::read(&file, &relations, &mut shapes)?;
    let building = Building { file: &file, relations, spaces, walls };
    let mut passages = passages::find(&building, &mut shapes)?;
    let ground = ground::keep_exits(&building.spaces, &mut passages);
    network::build(&input.name, &building.spaces.all, ground, passages)
}
