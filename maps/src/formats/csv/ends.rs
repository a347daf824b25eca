//! Reads the table of links, and finds the two columns that hold their ends.

use super::TextFile;
use super::sheet::{Sheet, resembles};
use crate::error::quoted;
use crate::table::{find_column, loose_name};
use crate::{MapError, Table, numbers};

/// Names that settle the matter, whatever other columns there are.
const CLEAR_PAIRS: [[&str; 2]; 3] = [["from", "to"], ["from_node_id", "to_node_id"], ["source", "target"]];
/// Names that could also be times or coordinates, so they count only if there is no other pair.
const LIKELY_PAIRS: [[&str; 2]; 4] = [["u", "v"], ["start", "end"], ["origin", "destination"], ["src", "dst"]];
/// Each name such as `stop1` costs a search through all the others for its partner.
const MOST_PATTERNED: usize = 16;

const NAME_THE_ENDS: &str = "pass `from = \"...\", to = \"...\"` to name the columns that hold the ends of a link";

/// The table, with the columns where links start and end.
pub(super) fn read_links(
    file: TextFile,
    from: Option<&str>,
    to: Option<&str>,
) -> Result<(Table, [usize; 2]), MapError> {
    let named = match (from, to) {
        (Some(from), Some(to)) => Some([from, to]),
        (None, None) => None,
        _ => {
            return Err(MapError::in_file(file.name, "`from` and `to` must be given together").with_hint(NAME_THE_ENDS));
        }
    };
    let sheet = Sheet::new(file, |names| match named {
        Some(pair) => find_pair(names, pair).is_some(),
        None => !usual_pairs(names).is_empty(),
    })?;
    let ends = match named {
        Some(pair) => named_ends(&sheet, pair)?,
        None => usual_ends(&sheet)?,
    };
    let table = sheet.read_table()?;
    let ids = || ends.iter().flat_map(|&column| table.cells(column));

    // A first link from `room1` to `room2`, or from `start` to `end`, passes for a header.
    let [from_name, to_name] = ends.map(|column| sheet.names[column].as_str());
    if named.is_none()
        && !loose_name(from_name).starts_with("from")
        && (sheet.header_has_number() || ids().any(|id| resembles(from_name, id) || resembles(to_name, id)))
    {
        if !sheet.titles.is_empty() {
            // What passed for a title may be the real header.
            return Err(no_usual_ends(&Sheet::new(file, |_| false)?));
        }
        let hint =
            format!("add a header such as `from,to`; if this is one, pass `from = {from_name:?}, to = {to_name:?}`");
        return Err(sheet.missing_header().with_hint(hint));
    }
    for title in &sheet.titles {
        let cells = ends.map(|column| title.cell(column));
        let names_a_place = !cells.contains(&"") && ids().any(|id| cells.iter().any(|cell| resembles(cell, id)));
        if names_a_place || cells.iter().all(|cell| numbers::parse(cell).is_some()) {
            return Err(sheet.data_above_header(title));
        }
    }
    if table.rows() == 0 {
        return Err(sheet.header_error("the file has no links below its header".to_owned()));
    }
    Ok((table, ends))
}

fn named_ends(sheet: &Sheet, pair: [&str; 2]) -> Result<[usize; 2], MapError> {
    let [from, to] = pair.map(|name| find_column(&sheet.names, name).ok_or_else(|| sheet.missing_column(name)));
    let (from, to) = (from?, to?);
    if from == to {
        return Err(sheet.header_error(format!("`from` and `to` both name the column {}", quoted(&sheet.names[from]))));
    }
    Ok([from, to])
}

fn usual_ends(sheet: &Sheet) -> Result<[usize; 2], MapError> {
    match usual_pairs(&sheet.names)[..] {
        [ends] => Ok(ends),
        [] => Err(no_usual_ends(sheet)),
        _ => {
            let columns = sheet.listed_names();
            let message = format!("several pairs of columns could hold the ends of a link; the columns are {columns}");
            Err(sheet.header_error(message).with_hint(NAME_THE_ENDS))
        }
    }
}

fn no_usual_ends(sheet: &Sheet) -> MapError {
    let columns = sheet.listed_names();
    if sheet.names.len() == 1 {
        let error = sheet.header_error(format!("a link needs two columns, but the only one is {columns}"));
        error.with_hint("separate cells with commas, semicolons or tabs, under a header such as `from,to`")
    } else if sheet.header_has_number() {
        sheet.missing_header().with_hint(format!("add a header such as `from,to`; if this is one, {NAME_THE_ENDS}"))
    } else {
        let message = format!("cannot tell which columns hold the ends of a link; the columns are {columns}");
        let hint = format!("{NAME_THE_ENDS}; if the file has no header, add one such as `from,to`");
        sheet.header_error(message).with_hint(hint)
    }
}

fn find_pair(names: &[String], [from, to]: [&str; 2]) -> Option<[usize; 2]> {
    Some([find_column(names, from)?, find_column(names, to)?])
}

fn usual_pairs(names: &[String]) -> Vec<[usize; 2]> {
    if let Some(ends) = CLEAR_PAIRS.into_iter().find_map(|pair| find_pair(names, pair)) {
        return vec![ends];
    }
    let likely = LIKELY_PAIRS.into_iter().filter_map(|pair| find_pair(names, pair));
    let partners = names.iter().enumerate().filter_map(|(from, name)| Some((from, partner(name)?)));
    let patterned = partners.take(MOST_PATTERNED).filter_map(|(from, to)| Some([from, find_column(names, &to)?]));
    likely.chain(patterned).collect()
}

/// `to_stop` for `from_stop`, and `station2` for `station1`.
fn partner(name: &str) -> Option<String> {
    let name = loose_name(name);
    if let Some(rest) = name.strip_prefix("from") {
        return Some(format!("to{rest}"));
    }
    let stem = name.strip_suffix('1').filter(|stem| stem.ends_with(|c: char| c.is_alphabetic() || c == '_'))?;
    Some(format!("{stem}2"))
}
