//! Maps from a table of links and, optionally, a table of places.
//!
//! `records` splits text into cells, `sheet` finds the table among them, `ends` and `ids` find the columns that
//! matter, and this file joins the two tables.

mod degrees;
mod ends;
mod ids;
mod records;
mod sheet;

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::{Input, LoadOptions, directions, with_plain_line_ends, wrong_extension};
use crate::error::quoted;
use crate::numbers::{self, is_digits};
use crate::{Ids, Link, MAX_PLACES, Map, MapError, Table};

pub(super) const EXTENSIONS: &[&str] = &["csv", "tsv", "txt"];
/// A larger table was not typed, and its ids may well differ only in case.
const MOST_TYPED_PLACES: usize = 10_000;
const INVISIBLE: [char; 4] = ['\u{ad}', '\u{200b}', '\u{2060}', '\u{feff}'];

/// A file's name, and its text with plain line ends.
#[derive(Clone, Copy)]
struct TextFile<'a> {
    name: &'a str,
    text: &'a str,
}

pub(super) fn read(input: &Input, options: &LoadOptions) -> Result<Map, MapError> {
    let places = options.places.as_ref().map(|path| input.another(path));
    if let Some(places) = places.as_ref().filter(|places| !EXTENSIONS.contains(&places.extension().as_str())) {
        return Err(wrong_extension(places, "places").with_hint("give a table of places as .csv, .tsv or .txt"));
    }
    let text_of = |input: &Input| input.text().map(with_plain_line_ends);
    let (text, places_text) = (text_of(input)?, places.as_ref().map(text_of).transpose()?);
    let places = places.as_ref().zip(places_text.as_ref()).map(|(input, text)| TextFile { name: &input.name, text });
    join(TextFile { name: &input.name, text: &text }, places, options).and_then(degrees::locate)
}

fn join(file: TextFile, places: Option<TextFile>, options: &LoadOptions) -> Result<Map, MapError> {
    if options.id.is_some() && options.places.is_none() {
        let error = MapError::in_file(file.name, "`id` names a column of the places file, but there is none");
        return Err(error.with_hint("add `places = \"...\"`, or remove `id`"));
    }
    let (link_table, end_columns) = ends::read_links(file, options.from.as_deref(), options.to.as_deref())?;
    let is_linked = |id: &str| end_columns.iter().any(|&column| link_table.cells(column).any(|end| end == id));
    let from_name = link_table.names()[end_columns[0]];
    let listed = places.map(|file| ids::read_places(file, options.id.as_deref(), from_name, is_linked)).transpose()?;

    let mut places = Places::default();
    if let Some((table, id_column)) = &listed {
        places.add_listed(table, *id_column)?;
    }
    let mut links = Vec::with_capacity(link_table.rows());
    for row in 0..link_table.rows() {
        let [from, to] = end_columns.map(|column| {
            let id = filled_cell(&link_table, column, row, "this link lacks an end")?;
            match (places.index_of.get(id), &listed) {
                (Some(&place), _) => Ok(place),
                (None, Some((table, id_column))) => Err(unlisted(id, &link_table, row, table, *id_column)),
                (None, None) => places.add(id, &link_table, row),
            }
        });
        links.push(Link { from: from?, to: to?, two_way: true });
    }
    directions::apply(links.iter_mut().zip(0..), &link_table, options.directed)?;
    if listed.is_none() {
        places.check_one_spelling(&link_table)?;
    }

    let ids: Ids = places.ids.into_iter().map(str::to_owned).collect();
    let place_table = listed.map_or_else(|| Table::new(file.name), |(table, _)| table);
    Ok(Map { places: ids.len(), ids, links, grid: None, place_table, link_table, omission: None })
}

#[derive(Default)]
struct Places<'a> {
    ids: Vec<&'a str>,
    /// The row that introduced each place.
    rows: Vec<usize>,
    index_of: FxHashMap<&'a str, u32>,
}

impl<'a> Places<'a> {
    fn add(&mut self, id: &'a str, table: &Table, row: usize) -> Result<u32, MapError> {
        if self.ids.len() == MAX_PLACES {
            return Err(table.error(row, format!("the map has more places than the limit of {MAX_PLACES}")));
        }
        let place = self.ids.len() as u32;
        self.ids.push(id);
        self.rows.push(row);
        self.index_of.insert(id, place);
        Ok(place)
    }

    fn add_listed(&mut self, table: &'a Table, id_column: usize) -> Result<(), MapError> {
        for row in 0..table.rows() {
            let id = filled_cell(table, id_column, row, "this place has no id")?;
            if let Some(&first) = self.index_of.get(id) {
                let message = format!(
                    "the id {} is already used on line {}",
                    quoted(id),
                    table.line(first as usize).unwrap_or(0)
                );
                return Err(table.error(row, message).with_hint(id_column_hint(table, id_column)));
            }
            self.add(id, table, row)?;
        }
        Ok(())
    }

    /// Two spellings of one id would split a place in two.
    fn check_one_spelling(&self, links: &Table) -> Result<(), MapError> {
        let (mut respelled, may_be_typed) = (FxHashMap::default(), self.ids.len() <= MOST_TYPED_PLACES);
        for (&id, &row) in self.ids.iter().zip(&self.rows) {
            let Some(plain) = plain_spelling(id, may_be_typed) else { continue };
            let listed = self.index_of.get_key_value(plain.as_str()).map(|(other, _)| *other);
            if let Some(other) = listed.or_else(|| respelled.insert(plain, id)) {
                let [id, other] = [id, other].map(str::escape_default);
                let error = links.error(row, format!("`{id}` and `{other}` both appear: are they one place or two?"));
                return Err(error.with_hint("write the id in one way, or list both in a places file"));
            }
        }
        Ok(())
    }
}

/// The form that all spellings of an id share, if it is another. Data frames write integers as `7.0` once their column
/// has had a gap, and an accent or a space may be encoded in several ways that look the same.
fn plain_spelling(id: &str, ignores_case: bool) -> Option<String> {
    if let Some(whole) = id.strip_suffix(".0").filter(|whole| is_digits(whole)) {
        return Some(whole.to_owned());
    } else if id.is_ascii() && !ignores_case {
        return None;
    }
    let plain: String = id.nfkc().filter(|letter| !INVISIBLE.contains(letter)).collect();
    Some(if ignores_case { plain.to_lowercase() } else { plain }).filter(|plain| plain != id)
}

fn filled_cell<'a>(table: &'a Table, column: usize, row: usize, fault: &str) -> Result<&'a str, MapError> {
    match table.cell(column, row) {
        "" => Err(table.error(row, format!("{fault}: column {} is empty", quoted(table.names()[column])))),
        cell => Ok(cell),
    }
}

fn unlisted(id: &str, links: &Table, row: usize, places: &Table, id_column: usize) -> MapError {
    let number = numbers::parse(id);
    let is_alike = |other: &&str| other.eq_ignore_ascii_case(id) || number.is_some() && numbers::parse(other) == number;
    let hint = match places.cells(id_column).find(is_alike) {
        Some(other) => format!("it has {}, and ids must match exactly", quoted(other)),
        None => id_column_hint(places, id_column),
    };
    links.error(row, format!("the place {} is not in {}", quoted(id), places.file())).with_hint(hint)
}

fn id_column_hint(places: &Table, id_column: usize) -> String {
    format!("ids are read from the column {}; pass `id = \"...\"` to use another", quoted(places.names()[id_column]))
}
