//! Metres for a table of places that has longitudes and latitudes.

use crate::builder::MapBuilder;
use crate::error::quoted;
use crate::geodesy::{Position, is_on_earth};
use crate::{Map, MapError, Table, numbers};

/// Measures the links, and adds `x` and `y` unless the table has its own.
pub(super) fn locate(map: Map) -> Result<Map, MapError> {
    let has_own_axes = ["x", "y"].iter().any(|name| map.place_table.column(name).is_some());
    let Some(columns) = columns(&map.place_table) else { return Ok(map) };
    let degrees = (0..map.places).map(|row| degrees(&map.place_table, columns, row));
    let degrees: Vec<_> = match degrees.collect() {
        Ok(degrees) => degrees,
        // No distance depends on these columns.
        Err(_) if map.link_table.like_length().is_some() => return Ok(map),
        Err(error) => return Err(error),
    };
    if degrees.iter().all(|position| position[0].is_nan()) {
        return Ok(map);
    }
    let Map { ids, links, place_table, link_table, .. } = map;
    let mut builder = MapBuilder { ids, links, place_table, link_table };
    if has_own_axes {
        builder.measure_on_earth(&degrees);
    } else {
        builder.locate_on_earth(&degrees);
    }
    Ok(builder.finish())
}

fn columns(table: &Table) -> Option<[usize; 2]> {
    let named = |names: &[&str]| names.iter().find_map(|name| table.column(name));
    Some([named(&["longitude", "lon", "lng", "long", "stop_lon"])?, named(&["latitude", "lat", "stop_lat"])?])
}

/// NaN where the table has a gap.
fn degrees(table: &Table, columns: [usize; 2], row: usize) -> Result<Position, MapError> {
    if columns.iter().any(|&column| !table.is_filled(column, row)) {
        return Ok([f64::NAN; 2]);
    }
    let cells = columns.map(|column| table.cell(column, row));
    // No degree has a thousands separator, so `52,520` leaves no doubt here.
    let position = cells.map(|cell| numbers::parse(cell).unwrap_or(f64::NAN));
    if is_on_earth(position) {
        return Ok(position);
    }
    let [longitude, latitude] = cells.map(quoted);
    let error = table.error(row, format!("{longitude} and {latitude} are not a longitude and a latitude"));
    Err(error.with_hint("write decimal degrees, and check that the columns are not swapped; call metres `x` and `y`"))
}
