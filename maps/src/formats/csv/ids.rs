//! Reads the table of places, and finds the column that holds their ids.

use super::TextFile;
use super::sheet::{Sheet, resembles};
use crate::table::{find_column, loose_name};
use crate::{MapError, Table, numbers};

/// In order of preference.
const USUAL_NAMES: [&str; 10] =
    ["id", "node_id", "nodeid", "place_id", "station_id", "stop_id", "osmid", "node", "place", "name"];

/// The table, with its column of ids. `is_linked` tells whether some link mentions an id.
pub(super) fn read_places(
    file: TextFile,
    named: Option<&str>,
    from_name: &str,
    is_linked: impl Fn(&str) -> bool,
) -> Result<(Table, usize), MapError> {
    // Links from `from_stop_id` refer to `stop_id`, whatever other ids the places have.
    let from_name = loose_name(from_name);
    let referred = from_name.strip_prefix("from_").filter(|name| name.ends_with("id"));
    let known_column = |names: &[String]| match named {
        Some(name) => find_column(names, name),
        None => referred.into_iter().chain(USUAL_NAMES).find_map(|name| find_column(names, name)),
    };
    let starts_with_place = |names: &[String]| named.is_none() && names.first().is_some_and(|first| is_linked(first));
    let sheet = Sheet::new(file, |names| known_column(names).is_some() && !starts_with_place(names))?;
    let column = match (known_column(&sheet.names), named) {
        (None, Some(name)) => return Err(sheet.missing_column(name)),
        (column, _) => column.unwrap_or(0),
    };
    let table = sheet.read_table()?;

    // Words such as `place` and `node` also turn up in data, so only an `id` or the caller's word is trusted.
    let name = &sheet.names[column];
    let is_trusted = named.is_some() || known_column(&sheet.names).is_some() && loose_name(name).ends_with("id");
    for title in &sheet.titles {
        let id = title.cell(column);
        let is_full = title.width() > 1 && title.width() >= sheet.names.len();
        if is_full && (!is_trusted || numbers::parse(id).is_some() || is_linked(id)) {
            return Err(sheet.data_above_header(title));
        }
    }
    if !is_trusted && (is_linked(name) || starts_with_place(&sheet.names) || header_looks_like_data(&sheet, &table)) {
        let hint = format!("add a header that names the column of ids `id`; if this is one, pass `id = {name:?}`");
        return Err(sheet.missing_header().with_hint(hint));
    }
    if table.rows() == 0 {
        return Err(sheet.header_error("the file has no places below its header".to_owned()));
    }
    Ok((table, column))
}

fn header_looks_like_data(sheet: &Sheet, table: &Table) -> bool {
    let is_bool = |name: &str| ["true", "false"].contains(&name.to_lowercase().as_str());
    let is_value =
        |(column, name): (usize, &String)| is_bool(name) || table.cells(column).any(|cell| resembles(name, cell));
    sheet.header_has_number() || sheet.names.iter().enumerate().any(is_value)
}
