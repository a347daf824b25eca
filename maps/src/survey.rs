//! What a column of a table holds, for someone who wants to declare it.

use indexmap::IndexSet;

use crate::Table;

const EXAMPLES: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub enum Contents {
    Bools {
        true_cells: usize,
    },
    Numbers {
        least: f64,
        greatest: f64,
        are_whole: bool,
    },
    /// The first few different ones, and whether there are more.
    Texts {
        examples: Vec<String>,
        has_more: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Survey {
    pub contents: Contents,
    pub empty_cells: usize,
}

impl Table {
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
