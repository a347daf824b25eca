//! Turns the coordinates of a graph's nodes into metres, and measures the links that have no length.

use crate::builder::MapBuilder;
use crate::formats::proportions::Proportions;
use crate::formats::units::{Frame, Unit, is_local};
use crate::geodesy::Position;
use crate::{MapError, Table};

const DEGREE_COLUMNS: [[&str; 2]; 2] = [["lon", "lat"], ["longitude", "latitude"]];

/// A node may lack its position. Its links then have no length, unless the file gives one.
pub(super) fn locate(builder: &mut MapBuilder, crs: Option<&str>, frame: Frame) -> Result<(), MapError> {
    let places = &builder.place_table;
    let needs_lengths = builder.link_table.like_length().is_none();
    let (mut readable, mut fault) = (Vec::new(), None);
    for (names, frame) in [(["x", "y"], frame)].into_iter().chain(DEGREE_COLUMNS.map(|names| (names, Frame::DEGREES))) {
        match pairs(places, names) {
            Some(Ok(positions)) if positions.iter().any(is_known) => readable.push((positions, frame)),
            // Degrees must not pass for metres.
            Some(Err(error)) if names[0] == "x" && frame.unit() == Unit::Degrees => return Err(error),
            Some(Err(error)) => fault = fault.or(Some(error)),
            _ => {}
        }
    }
    let gaps = |positions: &[Position]| positions.iter().filter(|position| !is_known(position)).count();
    let Some((mut positions, frame)) = readable.into_iter().min_by_key(|(positions, _)| gaps(positions)) else {
        return fault.filter(|_| needs_lengths).map_or(Ok(()), Err);
    };
    let ends = builder.links.iter().map(|link| [link.from, link.to].map(|end| positions[end as usize]));
    if needs_lengths && frame.unit() == Unit::Metres && !is_local(crs) && Proportions::of(ends).suggest_degrees() {
        let error = MapError::in_file(places.file(), "`x` and `y` look like degrees, but would be read as metres");
        return Err(error.with_hint("give the graph an attribute `crs`: `EPSG:4326` for degrees, `local` for metres"));
    }
    for (place, position) in positions.iter_mut().enumerate().filter(|(_, position)| is_known(position)) {
        *position = frame.convert(*position).map_err(|message| places.error(place, message))?;
    }
    complete_lengths(builder, &positions, frame.unit())?;
    frame.unit().locate(builder, &positions);
    Ok(())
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

fn complete_lengths(builder: &mut MapBuilder, positions: &[Position], unit: Unit) -> Result<(), MapError> {
    let table = &builder.link_table;
    let Some(column) = table.column("length") else { return Ok(()) };
    let lengths = builder.links.iter().enumerate().map(|(row, link)| match table.cell(column, row) {
        "" => Ok(unit.metres_between(positions[link.from as usize], positions[link.to as usize])),
        _ => table.real(column, row),
    });
    let lengths = lengths.collect::<Result<_, _>>()?;
    builder.link_table.set_numbers("length", lengths);
    Ok(())
}
