//! The attribute columns of a file, kept as they are until a model asks for a type.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::MapError;
use crate::column::{Column, Texts};
use crate::error::quoted;
use crate::numbers::{self, Notations};

/// Only as whole names: `max_weight` and `km/h` are no lengths.
const LENGTH_NAMES: [&str; 7] = ["weight", "cost", "len", "km", "metres", "meters", "miles"];

/// Named columns with one row per place, or one per link.
#[derive(Clone, Debug, Default)]
pub struct Table {
    file: String,
    names: Vec<String>,
    columns: Vec<Column>,
    by_name: FxHashMap<String, usize>,
    /// The line on which each row starts, or 0.
    lines: Vec<u32>,
    /// For each column of a spreadsheet, to settle what `1,234` means. Other formats leave no doubt.
    notations: Vec<Notations>,
    /// Semicolons suggest a country where `1.234` is a thousand and more.
    has_semicolons: bool,
    /// The columns whose words are further names of their row.
    alias_columns: Vec<usize>,
}

impl Table {
    pub(crate) fn new(file: &str) -> Table {
        Table { file: file.to_owned(), ..Table::default() }
    }

    /// Its names may repeat.
    pub(crate) fn of_spreadsheet(file: &str, names: Vec<String>, has_semicolons: bool) -> Table {
        Table {
            columns: vec![Column::Texts(Texts::default()); names.len()],
            notations: vec![Notations::default(); names.len()],
            by_name: names.iter().cloned().zip(0..names.len()).rev().collect(),
            names,
            has_semicolons,
            ..Table::new(file)
        }
    }

    /// Takes one cell for each column of the spreadsheet.
    pub(crate) fn push_row<'a>(&mut self, line: usize, cells: impl Iterator<Item = &'a str>) {
        for ((notations, column), cell) in self.notations.iter_mut().zip(&mut self.columns).zip(cells) {
            notations.observe(cell);
            if let Column::Texts(texts) = column {
                texts.set(self.lines.len(), cell);
            }
        }
        self.add_row(line);
    }

    /// `line` is 0 where there is none.
    pub(crate) fn add_row(&mut self, line: usize) {
        self.lines.push(u32::try_from(line).unwrap_or(0));
    }

    /// Fills a cell of the last row, unless it is filled already. The column is added if it is new.
    pub(crate) fn set(&mut self, name: &str, cell: &str) {
        let column = self.find_or_add(name);
        if let Column::Texts(texts) = &mut self.columns[column] {
            texts.set(self.lines.len() - 1, cell);
        }
    }

    pub(crate) fn set_flag(&mut self, name: &str, value: bool) {
        self.set(name, if value { "true" } else { "false" });
    }

    /// Adds or replaces a whole column, once all rows are there. NaN is an empty cell.
    pub(crate) fn set_numbers(&mut self, name: &str, numbers: Vec<f64>) {
        assert_eq!(numbers.len(), self.rows(), "one number for each row");
        let column = self.find_or_add(name);
        self.columns[column] = Column::Numbers(numbers);
    }

    pub(crate) fn find_or_add(&mut self, name: &str) -> usize {
        if let Some(column) = self.by_name.get(name) {
            return *column;
        }
        self.by_name.insert(name.to_owned(), self.names.len());
        self.names.push(name.to_owned());
        self.columns.push(Column::Texts(Texts::default()));
        self.names.len() - 1
    }

    /// A table of these rows, in this order.
    pub(crate) fn select(&self, rows: &[u32]) -> Table {
        Table {
            file: self.file.clone(),
            names: self.names.clone(),
            columns: self.columns.iter().map(|column| column.select(rows)).collect(),
            by_name: self.by_name.clone(),
            lines: rows.iter().map(|row| self.lines[*row as usize]).collect(),
            notations: self.notations.clone(),
            has_semicolons: self.has_semicolons,
            alias_columns: self.alias_columns.clone(),
        }
    }

    /// Fills a cell of the last row with further names for it, which hold no white space.
    pub(crate) fn set_aliases(&mut self, name: &str, aliases: &[String]) {
        self.set(name, &aliases.join(" "));
        let column = self.find_or_add(name);
        if !self.alias_columns.contains(&column) {
            self.alias_columns.push(column);
        }
    }

    pub(crate) fn row_with_alias(&self, alias: &str) -> Option<usize> {
        let has_alias = |cell: &str| cell.split_whitespace().any(|word| word == alias);
        self.alias_columns.iter().find_map(|column| self.cells(*column).position(has_alias))
    }

    /// The file that errors name.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// How many there are.
    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    /// The name of each column, in order.
    pub fn names(&self) -> Vec<&str> {
        self.names.iter().map(String::as_str).collect()
    }

    /// The column of exactly this name, else the only one that differs just in case, punctuation or a unit in brackets.
    pub fn column(&self, name: &str) -> Option<usize> {
        find_column(&self.names, name)
    }

    /// The first column whose name suggests a length.
    pub fn like_length(&self) -> Option<&str> {
        self.names().into_iter().find(|name| {
            let [.., bare] = plain_names(name);
            let letters = name.to_lowercase().replace("district", "");
            LENGTH_NAMES.contains(&bare.as_str())
                || ["length", "_leng", "dist"].iter().any(|word| letters.contains(word))
        })
    }

    /// Whether a cell has a value, and not just one of the words that exports write for none.
    pub fn is_filled(&self, column: usize, row: usize) -> bool {
        match &self.columns[column] {
            Column::Texts(texts) => {
                !matches!(texts.get(row), "" | "NULL" | "null" | "NaN" | "nan" | "NA" | "N/A" | "#N/A")
            }
            Column::Numbers(numbers) => !numbers[row].is_nan(),
        }
    }

    /// A cell without the spaces or quotes around it.
    pub fn text(&self, column: usize, row: usize) -> Cow<'_, str> {
        self.columns[column].text(row)
    }

    /// A cell such as `true`, `no` or `1`.
    pub fn bool(&self, column: usize, row: usize) -> Result<bool, MapError> {
        parse_bool(&self.text(column, row)).ok_or_else(|| {
            self.expected("true or false", column, row).with_hint("write true or false, yes or no, or 1 or 0")
        })
    }

    /// A cell as a whole number, also when written `7.0`.
    pub fn int(&self, column: usize, row: usize) -> Result<i32, MapError> {
        let number = self.number("a whole number", column, row)?;
        if number.fract() != 0.0 {
            Err(self.expected("a whole number", column, row).with_hint("declare the attribute as `real`"))
        } else if number < i32::MIN.into() || number > i32::MAX.into() {
            Err(self.expected("a whole number of 32 bits", column, row).with_hint("declare the attribute as `real`"))
        } else {
            Ok(number as i32)
        }
    }

    /// A cell as a finite number. One that could have a thousands separator is an error.
    pub fn real(&self, column: usize, row: usize) -> Result<f64, MapError> {
        self.number("a number", column, row)
    }

    /// An error at the line of a row.
    pub fn error(&self, row: usize, message: String) -> MapError {
        MapError { line: self.line(row), ..MapError::in_file(&self.file, message) }
    }

    pub(crate) fn line(&self, row: usize) -> Option<usize> {
        self.lines.get(row).map(|line| *line as usize).filter(|line| *line > 0)
    }

    /// A cell as it was written; empty in a column that was computed.
    pub(crate) fn cell(&self, column: usize, row: usize) -> &str {
        match &self.columns[column] {
            Column::Texts(texts) => texts.get(row),
            Column::Numbers(_) => "",
        }
    }

    pub(crate) fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        (0..self.rows()).map(move |row| self.cell(column, row))
    }

    fn number(&self, wanted: &str, column: usize, row: usize) -> Result<f64, MapError> {
        if let Column::Numbers(numbers) = &self.columns[column]
            && numbers[row].is_finite()
        {
            return Ok(numbers[row]);
        }
        let cell = self.cell(column, row);
        let Some(number) = numbers::parse(cell) else {
            let error = self.expected(wanted, column, row);
            let starts_as_number = cell.starts_with(|c: char| c.is_ascii_digit() || c == '-');
            return Err(if starts_as_number {
                error.with_hint("leave out units and thousands separators")
            } else {
                error
            });
        };
        if numbers::could_group_thousands(cell) && !self.mark_is_decimal(column, cell) {
            let (name, whole) = (quoted(&self.names[column]), cell.replace([',', '.'], ""));
            let message = format!("`{cell}` in column {name} is ambiguous: it could be {number} or {whole}");
            let hint = format!("write `{whole}` without a thousands separator, or `{number:.4}` for the fraction");
            return Err(self.error(row, message).with_hint(hint));
        }
        Ok(number)
    }

    /// Whether the rest of the file shows that the mark in `1,234` or `1.234` is a decimal one.
    fn mark_is_decimal(&self, column: usize, cell: &str) -> bool {
        let Some(seen) = self.notations.get(column) else { return !cell.contains(',') };
        if cell.contains(',') {
            seen.decimal_comma && !seen.decimal_point
        } else if seen.decimal_point {
            !seen.decimal_comma
        } else {
            let file_has_decimal_commas = self.notations.iter().any(|column| column.decimal_comma);
            !(file_has_decimal_commas || self.has_semicolons && seen.bare_integer)
        }
    }

    fn expected(&self, wanted: &str, column: usize, row: usize) -> MapError {
        let found = match &*self.text(column, row) {
            "" => "an empty cell".to_owned(),
            cell => quoted(cell),
        };
        self.error(row, format!("expected {wanted} in column {}, found {found}", quoted(&self.names[column])))
    }
}

fn parse_bool(cell: &str) -> Option<bool> {
    match (cell.to_ascii_lowercase().as_str(), numbers::parse(cell)) {
        ("true" | "t" | "yes" | "y", _) | (_, Some(1.0)) => Some(true),
        ("false" | "f" | "no" | "n", _) | (_, Some(0.0)) => Some(false),
        _ => None,
    }
}

/// A column's name in lower case, with `_` for spaces and `-`.
pub(crate) fn loose_name(name: &str) -> String {
    name.to_lowercase().replace(|c: char| c.is_whitespace() || c == '-', "_")
}

/// Without its punctuation, as in `length_m` for `Length (m)`, and then without the unit in its brackets.
fn plain_names(name: &str) -> [String; 3] {
    let words = |text: &str| {
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
    };
    let lower = name.to_lowercase();
    [loose_name(name), words(&lower), words(lower.split(['(', '[']).next().unwrap_or_default())]
}

pub(crate) fn find_column(names: &[String], wanted: &str) -> Option<usize> {
    names.iter().position(|name| name == wanted).or_else(|| {
        let (forms, wanted) = (Vec::from_iter(names.iter().map(|name| plain_names(name))), loose_name(wanted));
        (0..3).find_map(|form| {
            let mut alike = (0..names.len()).filter(|&column| forms[column][form] == wanted);
            alike.next().filter(|_| alike.next().is_none())
        })
    })
}
