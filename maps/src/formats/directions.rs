//! Which links lead one way, in formats that can only say so in an attribute.

use crate::error::quoted;
use crate::{Link, MapError, Table};

/// The names in GMNS, OpenStreetMap and GTFS and their kin, each with whether a true cell means both ways.
const COLUMNS: [(&str, bool); 12] = [
    ("directed", false),
    ("is_directed", false),
    ("oneway", false),
    ("one_way", false),
    ("is_oneway", false),
    ("is_one_way", false),
    ("bidirectional", true),
    ("is_bidirectional", true),
    ("twoway", true),
    ("two_way", true),
    ("is_twoway", true),
    ("is_two_way", true),
];

/// Takes two-way links, each with its row. The option `directed` overrides the table.
pub(super) fn apply<'a>(
    links: impl Iterator<Item = (&'a mut Link, usize)>,
    table: &Table,
    directed: Option<bool>,
) -> Result<(), MapError> {
    let column = COLUMNS.into_iter().find_map(|(name, means_both)| Some((table.column(name)?, means_both)));
    for (link, row) in links {
        match (directed, column) {
            (Some(directed), _) => link.two_way = !directed,
            (None, Some((column, means_both))) if table.is_filled(column, row) => {
                *link = as_stated(*link, table.cell(column, row), means_both).ok_or_else(|| {
                    let [cell, name] = [table.cell(column, row), table.names()[column]].map(quoted);
                    let hint = "write yes or no, or pass `directed = true` or `directed = false` to ignore the column";
                    table.error(row, format!("cannot tell a direction from {cell} in column {name}")).with_hint(hint)
                })?;
            }
            (None, _) => {}
        }
    }
    Ok(())
}

/// `T` and `F` are refused: they are true and false to a database, but "towards" and "from" in road data.
fn as_stated(link: Link, cell: &str, means_both: bool) -> Option<Link> {
    match cell.to_ascii_lowercase().trim_end_matches(".0") {
        "true" | "yes" | "y" | "1" => Some(Link { two_way: means_both, ..link }),
        "false" | "no" | "n" | "0" => Some(Link { two_way: !means_both, ..link }),
        "-1" | "reverse" if !means_both => Some(Link { from: link.to, to: link.from, two_way: false }),
        "reversible" | "alternating" => Some(link),
        _ => None,
    }
}
