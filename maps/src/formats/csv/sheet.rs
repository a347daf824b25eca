//! Finds the separator and the header of a CSV file, and reads the rows below into a table.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::TextFile;
use super::records::{self, Record};
use crate::error::quoted;
use crate::numbers::{self, is_digits};
use crate::{MapError, Table};

/// From the most to the least likely to turn up inside a cell.
const SEPARATORS: [char; 4] = [',', '|', ';', '\t'];
/// How many rows are examined to find the separator and the header.
const SAMPLE_ROWS: usize = 100;
/// No header comes after this many cells. Trying every row of a large matrix would take minutes.
const CELLS_ABOVE_HEADER: usize = 5000;

pub(super) struct Sheet<'a> {
    file: &'a str,
    text: String,
    separator: char,
    /// The rows above the header, apart from comments.
    pub titles: Vec<Record>,
    header: Record,
    pub names: Vec<String>,
}

impl<'a> Sheet<'a> {
    /// The header is the first row with names that `is_known`, or else the first as wide as most rows.
    pub fn new(file: TextFile<'a>, is_known: impl Fn(&[String]) -> bool) -> Result<Sheet<'a>, MapError> {
        let text = file.text;
        let known_header = |sample: &[Record]| {
            let mut above = 0;
            let early = sample.iter().take_while(|record| {
                above += record.width();
                above - record.width() < CELLS_ABOVE_HEADER
            });
            early.map(Record::names).position(|names| is_known(&names))
        };

        let fitness = |&separator: &char| {
            // With the wrong separator, sound quotes can look broken.
            let tidy = records::tidy_quotes(file.name, text, separator);
            let sample = sample(tidy.as_deref().unwrap_or(text), separator);
            let header = known_header(&sample).map(|row| (Reverse(sample[row].line), sample[row].width()));
            let split_rows = sample.iter().filter(|record| record.cell_count() > 1).count();
            // A file of one column counts as comma-separated.
            (header, if 2 * split_rows >= sample.len() { split_rows } else { 0 }, split_rows == 0 && separator == ',')
        };
        let separator = SEPARATORS.into_iter().max_by_key(fitness).unwrap_or(',');

        let text = records::tidy_quotes(file.name, text, separator)?;
        let mut titles = sample(&text, separator);
        let Some(row) = known_header(&titles).or_else(|| first_of_usual_width(&titles)) else {
            return Err(MapError::in_file(file.name, "the file is empty"));
        };
        let header = titles[row].clone();
        titles.truncate(row);
        titles.retain(|title| !title.is_comment());
        Ok(Sheet { file: file.name, text, separator, titles, names: header.names(), header })
    }

    pub fn read_table(&self) -> Result<Table, MapError> {
        let mut seen = HashSet::new();
        if let Some(name) = self.names.iter().find(|name| !name.is_empty() && !seen.insert(*name)) {
            return Err(self.header_error(format!("two columns are named {}", quoted(name))).with_hint("rename one"));
        }
        let mut table = Table::of_spreadsheet(self.file, self.names.clone(), self.separator == ';');
        let mut has_row_like_header = false;
        let mut first_shifted = None;
        let (mut first_comment, mut has_plain_row) = (None, false);
        for record in records::split(&self.text, self.separator).filter(|record| record.line > self.header.line) {
            if record.is_comment() && !record.is_quoted {
                first_comment = first_comment.or(Some(record.line));
            }
            has_plain_row |= !record.is_comment();
            // Where every row starts with `#`, that is part of an id or a colour.
            if let Some(line) = first_comment.filter(|_| has_plain_row) {
                let error =
                    MapError::at_line(self.file, line, "this row looks like a comment, but is below the header");
                return Err(error.with_hint("remove it; if it is data, put its first cell in quotes"));
            }
            self.check_row(&record)?;
            table.push_row(record.line, record.cells());
            if record.cell_count() <= self.header.cell_count() {
                has_row_like_header = true;
            } else if first_shifted.is_none() && self.may_have_split_number(&record) {
                first_shifted = Some(record);
            }
        }
        // An unquoted `1,5` can hide behind an empty last column. But if all rows are long, they just end in a comma.
        match first_shifted {
            Some(record) if has_row_like_header => Err(self.wrong_width(&record)),
            _ => Ok(table),
        }
    }

    pub fn header_error(&self, message: String) -> MapError {
        MapError::at_line(self.file, self.header.line, message)
    }

    pub fn header_has_number(&self) -> bool {
        self.names.iter().any(|name| numbers::parse(name).is_some())
    }

    /// The names in the header, for a message.
    pub fn listed_names(&self) -> String {
        const MOST: usize = 30;
        let names: Vec<String> = self.names.iter().take(MOST).map(|name| quoted(name)).collect();
        names.join(", ") + if self.names.len() > MOST { ", ..." } else { "" }
    }

    pub fn missing_column(&self, name: &str) -> MapError {
        self.header_error(format!("there is no column {}; the columns are {}", quoted(name), self.listed_names()))
    }

    pub fn missing_header(&self) -> MapError {
        self.header_error(format!("the file seems to have no header: {} looks like data", self.listed_names()))
    }

    pub fn data_above_header(&self, title: &Record) -> MapError {
        let message = format!("this row looks like data, but line {} below it looks like the header", self.header.line);
        MapError::at_line(self.file, title.line, message).with_hint("put the header first, or start a title with `#`")
    }

    fn check_row(&self, record: &Record) -> Result<(), MapError> {
        if record.cell_count() < self.names.len() || record.width() > self.names.len() {
            return Err(self.wrong_width(record));
        }
        if record.cells().zip(&self.names).all(|(cell, name)| cell == name) {
            return Err(MapError::at_line(self.file, record.line, "this row repeats the header").with_hint("remove it"));
        }
        Ok(())
    }

    fn may_have_split_number(&self, record: &Record) -> bool {
        self.separator == ','
            && (2..self.names.len()).any(|at| is_digits(record.cell(at - 1)) && is_digits(record.cell(at)))
    }

    fn wrong_width(&self, record: &Record) -> MapError {
        let (cells, columns) = (record.cell_count(), self.names.len());
        let plural = |count| if count == 1 { "" } else { "s" };
        let message = format!(
            "this row has {cells} cell{}, but the header on line {} names {columns} column{}",
            plural(cells),
            self.header.line,
            plural(columns)
        );
        let hint = match self.separator {
            _ if cells < columns => format!("give every column a cell, separated by {:?}", self.separator),
            ',' => "name every column, and put quotes around a cell with a comma, such as \"1,5\"".to_owned(),
            separator => format!("name every column, and put quotes around a cell with {separator:?}"),
        };
        MapError::at_line(self.file, record.line, message).with_hint(hint)
    }
}

fn sample(text: &str, separator: char) -> Vec<Record> {
    records::split(text, separator).take(SAMPLE_ROWS).collect()
}

fn first_of_usual_width(sample: &[Record]) -> Option<usize> {
    let mut widths: Vec<usize> = sample.iter().filter(|record| !record.is_comment()).map(Record::width).collect();
    widths.sort_unstable();
    let median = *widths.get(widths.len() / 2)?;
    sample.iter().position(|record| !record.is_comment() && record.width() >= median)
}

/// Whether a supposed name of a column is one of a kind with a cell below it: equal, or `room1` above `room7`, or `A1`
/// above `B7`.
pub(super) fn resembles(name: &str, cell: &str) -> bool {
    fn numbered_stem(text: &str) -> Option<&str> {
        Some(text.trim_end_matches(|c: char| c.is_ascii_digit())).filter(|stem| stem.len() < text.len())
    }
    match (numbered_stem(name), numbered_stem(cell)) {
        (Some(a), Some(b)) => a == b || a.len() == 1 && b.len() == 1,
        _ => !name.is_empty() && name == cell,
    }
}
