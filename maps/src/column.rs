//! The cells of one attribute.

use std::borrow::Cow;

#[derive(Clone, Debug)]
pub(crate) enum Column {
    Texts(Texts),
    /// One for each row. NaN is an empty cell.
    Numbers(Vec<f64>),
}

/// Runs of equal cells. A gap costs nothing, and nor do the links of one street that repeat its name.
#[derive(Clone, Debug, Default)]
pub(crate) struct Texts {
    text: String,
    runs: Vec<Run>,
}

#[derive(Clone, Copy, Debug)]
struct Run {
    first_row: u32,
    last_row: u32,
    text_end: usize,
}

impl Column {
    pub fn text(&self, row: usize) -> Cow<'_, str> {
        match self {
            Column::Texts(texts) => texts.get(row).into(),
            Column::Numbers(numbers) if numbers[row].is_nan() => "".into(),
            Column::Numbers(numbers) => numbers[row].to_string().into(),
        }
    }

    pub fn select(&self, rows: &[u32]) -> Column {
        match self {
            Column::Numbers(numbers) => Column::Numbers(rows.iter().map(|row| numbers[*row as usize]).collect()),
            Column::Texts(texts) if rows.is_sorted() => Column::Texts(texts.select_in_order(rows)),
            Column::Texts(texts) => {
                let mut selected = Texts::default();
                rows.iter().enumerate().for_each(|(new, old)| selected.set(new, texts.get(*old as usize)));
                Column::Texts(selected)
            }
        }
    }
}

impl Texts {
    /// Rows come in order, and a row keeps the first text that it is given.
    pub fn set(&mut self, row: usize, cell: &str) {
        let (row, count) = (row as u32, self.runs.len());
        match self.runs.last() {
            _ if cell.is_empty() => {}
            Some(last) if last.last_row == row => {}
            Some(last) if last.last_row + 1 == row && self.of_run(count - 1) == cell => {
                self.runs[count - 1].last_row = row
            }
            _ => {
                self.text.push_str(cell);
                self.runs.push(Run { first_row: row, last_row: row, text_end: self.text.len() });
            }
        }
    }

    pub fn get(&self, row: usize) -> &str {
        let holds =
            |run: &usize| self.runs.get(*run).is_some_and(|run| (run.first_row..=run.last_row).contains(&(row as u32)));
        let search = || Some(self.runs.partition_point(|run| (run.last_row as usize) < row)).filter(holds);
        // Where every row differs, each is a run of its own.
        Some(row).filter(holds).or_else(search).map_or("", |run| self.of_run(run))
    }

    /// Copies whole runs, which saves a search and a comparison for each row.
    fn select_in_order(&self, rows: &[u32]) -> Texts {
        let (mut selected, mut end) = (Texts::default(), 0);
        for (index, run) in self.runs.iter().enumerate() {
            let start = end + rows[end..].iter().take_while(|row| **row < run.first_row).count();
            end = start + rows[start..].iter().take_while(|row| **row <= run.last_row).count();
            if start < end {
                selected.text.push_str(self.of_run(index));
                selected.runs.push(Run {
                    first_row: start as u32,
                    last_row: end as u32 - 1,
                    text_end: selected.text.len(),
                });
            }
        }
        selected
    }

    fn of_run(&self, run: usize) -> &str {
        &self.text[run.checked_sub(1).map_or(0, |previous| self.runs[previous].text_end)..self.runs[run].text_end]
    }
}
