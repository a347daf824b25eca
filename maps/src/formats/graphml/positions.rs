//! Turns the coordinates of a graph's nodes into metres, and measures the links.

use crate::builder::MapBuilder;
use crate::formats::proportions::Proportions;
use crate::formats::units::{Frame, Unit, is_local};
use crate::geodesy::Position;
use crate::{MapError, Table};

const DEGREE_COLUMNS: [[&str; 2]; 2] = [["lon", "lat"], ["longitude", "latitude"]];

/// A node may lack its position. Its links then have no length, unless the file gives one.
pub(super) fn locate(builder: &mut MapBuilder, crs: Option<&str>, frame: Frame) -> Result<(), MapError> {
    let needs_lengths = builder.link_table.like_length().is_none();
    let (mut readable, mut fault) = (Vec::new(), None);
    for (names, frame) in [(["x", "y"], frame)].into_iter().chain(DEGREE_COLUMNS.map(|names| (names, Frame::DEGREES))) {
        match pairs(&builder.place_table, names) {
            Some(Ok(positions)) if positions.iter().any(is_known) => readable.push((positions, frame)),
            // Degrees must not pass for metres.
            Some(Err(error)) if names[0] == "x" && frame.unit() == Unit::Degrees => return Err(error),
            Some(Err(error)) => fault = fault.or(Some(error)),
            _ => {}
        }
    }
    let gaps = |positions: &[Position]| positions.iter().filter(|position| !is_known(position)).count();
    readable.sort_by_key(|(positions, _)| gaps(positions));
    let Some((positions, frame)) = readable.first() else {
        return fault.filter(|_| needs_lengths).map_or(Ok(()), Err);
    };
    if needs_lengths && frame.unit() == Unit::Metres {
        let ends = builder.links.iter().map(|link| [link.from, link.to].map(|end| positions[end as usize]));
        // Without a system, `x` and `y` may be those of a mere drawing.
        if let Some((degrees, frame)) =
            readable.iter().find(|(_, frame)| crs.is_none() && frame.unit() == Unit::Degrees)
        {
            builder.measure_on_earth(&converted(&builder.place_table, degrees, *frame)?);
        } else if !is_local(crs) && Proportions::of(ends).suggest_degrees() {
            let message = "`x` and `y` look like degrees, but would be read as metres";
            let hint = "give the graph an attribute `crs`: `EPSG:4326` for degrees, `local` for metres";
            return Err(MapError::in_file(builder.place_table.file(), message).with_hint(hint));
        }
    }
    let positions = converted(&builder.place_table, positions, *frame)?;
    frame.unit().locate(builder, &positions);
    Ok(())
}

fn converted(places: &Table, positions: &[Position], frame: Frame) -> Result<Vec<Position>, MapError> {
    let convert = |(place, position): (usize, &Position)| match is_known(position) {
        true => frame.convert(*position).map_err(|message| places.error(place, message)),
        false => Ok(*position),
    };
    positions.iter().enumerate().map(convert).collect()
}

fn is_known(position: &Position) -> bool {
    !position[0].is_nan()
}

/// None unless the table has both columns. NaN where either has a gap.
fn pairs(table: &Table, [east, north]: [&str; 2]) -> Option<Result<Vec<Position>, MapError>> {
    let (east, north) = (table.column(east)?, table.column(north)?);
    let position = |row| match table.is_filled(east, row) && table.is_filled(north, row) {
        true => Ok([table.real(east, row)?, table.real(north, row)?]),
        false => Ok([f64::NAN; 2]),
    };
    Some((0..table.rows()).map(position).collect())
}
