//! What a column of a table holds, for someone who wants to declare it.

use indexmap::IndexSet;

use crate::Table;

const EXAMPLES: usize = 4;

/// The first type that fits all filled cells of a column, with their range.
#[derive(Clone, Debug, PartialEq)]
pub enum Contents {
    /// Words for yes and no.
    Bools {
        /// How many say yes.
        true_cells: usize,
    },
    /// Numbers, even if all are 0 or 1.
    Numbers {
        /// The least of them.
        least: f64,
        /// The greatest of them.
        greatest: f64,
        /// Whether all fit an `int`.
        are_whole: bool,
    },
    /// Anything else.
    Texts {
        /// The first few different ones.
        examples: Vec<String>,
        /// Whether there are others.
        has_more: bool,
    },
}

/// What [`Table::survey`] finds in a column.
#[derive(Clone, Debug, PartialEq)]
pub struct Survey {
    /// Of the cells that are filled.
    pub contents: Contents,
    /// How many are gaps.
    pub empty_cells: usize,
}

impl Table {
    /// Reads a whole column.
    pub fn survey(&self, column: usize) -> Survey {
        let filled: Vec<usize> = (0..self.rows()).filter(|row| self.is_filled(column, *row)).collect();
        let numbers = || {
            let numbers: Vec<f64> = filled.iter().map(|row| self.real(column, *row).ok()).collect::<Option<_>>()?;
            let [least, greatest] = [f64::min, f64::max].map(|pick| numbers.iter().copied().reduce(pick));
            let are_whole = numbers.iter().all(|number| f64::from(*number as i32) == *number);
            Some(Contents::Numbers { least: least?, greatest: greatest?, are_whole })
        };
        let bools = || {
            let bools: Vec<bool> = filled.iter().map(|row| self.bool(column, *row).ok()).collect::<Option<_>>()?;
            (!bools.is_empty()).then(|| Contents::Bools { true_cells: bools.iter().filter(|cell| **cell).count() })
        };
        let texts = || {
            let mut seen = IndexSet::new();
            let has_more = filled.iter().any(|row| seen.insert(self.text(column, *row)) && seen.len() > EXAMPLES);
            Contents::Texts { examples: seen.into_iter().take(EXAMPLES).map(String::from).collect(), has_more }
        };
        Survey { contents: numbers().or_else(bools).unwrap_or_else(texts), empty_cells: self.rows() - filled.len() }
    }
}
