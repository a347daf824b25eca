//! Metres for a table of places that has only longitudes and latitudes.

use crate::builder::MapBuilder;
use crate::geodesy::{Position, is_on_earth};
use crate::{Map, Table, numbers};

/// Adds `x` and `y`, and lengths if the links have nothing of the kind. What the files give is never replaced.
pub(super) fn locate(map: Map) -> Map {
    let has_own_axes = ["x", "y"].iter().any(|name| map.place_table.column(name).is_some());
    let Some(degrees) = degrees(&map.place_table).filter(|_| !has_own_axes) else { return map };
    let Map { ids, links, place_table, link_table, .. } = map;
    let own_lengths = link_table.like_length().is_some().then(|| link_table.clone());
    let mut builder = MapBuilder { ids, links, place_table, link_table };
    builder.locate_on_earth(&degrees);
    builder.link_table = own_lengths.unwrap_or(builder.link_table);
    builder.finish()
}

fn degrees(table: &Table) -> Option<Vec<Position>> {
    let named = |names: &[&str]| names.iter().find_map(|name| table.column(name));
    let longitude = named(&["longitude", "lon", "lng", "long", "stop_lon"])?;
    let latitude = named(&["latitude", "lat", "stop_lat"])?;
    // No degree has a thousands separator, so `52,520` leaves no doubt here.
    let position = |(x, y)| Some([numbers::parse(x)?, numbers::parse(y)?]).filter(|position| is_on_earth(*position));
    table.cells(longitude).zip(table.cells(latitude)).map(position).collect()
}
