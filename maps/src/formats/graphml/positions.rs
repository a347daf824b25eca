//! Turns the coordinates of a graph's nodes into metres, and measures the links that have no length.

use crate::builder::MapBuilder;
use crate::formats::units::{Frame, Unit};
use crate::geodesy::Position;
use crate::{MapError, Table};

const DEGREE_COLUMNS: [[&str; 2]; 2] = [["lon", "lat"], ["longitude", "latitude"]];

/// Without a position for every node, the attributes stay as they are.
pub(super) fn locate(builder: &mut MapBuilder, frame: Frame) -> Result<(), MapError> {
    let places = &builder.place_table;
    let (mut positions, frame) = match pairs(places, ["x", "y"]) {
        Some(Ok(positions)) => (positions, frame),
        // Degrees must not pass for metres.
        Some(Err(error)) if frame.unit() == Unit::Degrees => return Err(error),
        _ => match DEGREE_COLUMNS.into_iter().find_map(|names| pairs(places, names)?.ok()) {
            Some(positions) => (positions, Frame::DEGREES),
            None => return Ok(()),
        },
    };
    for (place, position) in positions.iter_mut().enumerate() {
        *position = frame.convert(*position).map_err(|message| places.error(place, message))?;
    }
    complete_lengths(builder, &positions, frame.unit())?;
    frame.unit().locate(builder, &positions);
    Ok(())
}

/// None unless the table has both columns.
fn pairs(table: &Table, [east, north]: [&str; 2]) -> Option<Result<Vec<Position>, MapError>> {
    let (east, north) = (table.column(east)?, table.column(north)?);
    Some((0..table.rows()).map(|row| Ok([table.real(east, row)?, table.real(north, row)?])).collect())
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
