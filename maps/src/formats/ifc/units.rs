//! The project's units of length and angle.

use super::Result;
use super::step::{Entity, StepFile};

const PREFIXES: [(&str, f64); 7] =
    [("KILO", 1e3), ("HECTO", 1e2), ("DECA", 1e1), ("DECI", 1e-1), ("CENTI", 1e-2), ("MILLI", 1e-3), ("MICRO", 1e-6)];
const LONGEST_CONVERSION: usize = 8;

#[derive(Clone, Copy)]
pub struct Units {
    pub metres: f64,
    pub radians: f64,
}

impl Units {
    pub fn of(file: &StepFile) -> Result<Units> {
        let mut units = Units { metres: 1.0, radians: 1.0 };
        let Some(project) = file.all(&["IFCPROJECT"]).next().transpose()? else { return Ok(units) };
        let Some(assignment) = project.at(8).optional_entity()? else { return Ok(units) };
        for unit in assignment.at(0).members()? {
            let unit = unit.entity()?;
            if unit.at(1).is("LENGTHUNIT") {
                units.metres = size_in_si(unit)?;
            } else if unit.at(1).is("PLANEANGLEUNIT") {
                units.radians = size_in_si(unit)?;
            }
        }
        Ok(units)
    }
}

fn size_in_si(mut unit: Entity) -> Result<f64> {
    let mut size = 1.0;
    for _ in 0..LONGEST_CONVERSION {
        if unit.kind == "IFCSIUNIT" {
            let Some(prefix) = unit.at(2).given() else { return Ok(size) };
            let known = PREFIXES.iter().find(|(name, _)| prefix.is(name));
            return known.map(|(_, factor)| size * factor).ok_or_else(|| unit.error("has an unknown prefix"));
        }
        let conversion = unit.at(3).entity()?;
        size *= conversion.at(0).number()?;
        if !(1e-9..1e9).contains(&size) {
            return Err(conversion.error("is no usable size for a unit"));
        }
        unit = conversion.at(1).entity()?;
    }
    Err(unit.error("is defined by itself"))
}
