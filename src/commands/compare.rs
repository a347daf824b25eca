//! `cpss compare`

use std::io::Write;
use std::mem::discriminant;

use anyhow::{Context, Result, bail, ensure};
use cpss_compiler::model::Query;
use cpss_study::{Difference, Job, settings_for_comparing};

use super::study::{self, Study, is_verify};
use crate::arguments::CompareArgs;
use crate::console::say;
use crate::report::{Comparison, Design};
use crate::{Status, interrupt};

pub fn compare(args: &CompareArgs, out: &mut impl Write) -> Result<Status> {
    let shared = study::job(&args.analysis, &[])?;
    let second_file = args.second_file.as_ref().unwrap_or(&shared.file);
    let designs = [(&shared.file, &args.first_settings), (second_file, &args.second_settings)];
    ensure!(designs[0] != designs[1], "the designs are the same; give a second model, or `-b NAME=VALUE`");
    let [first_job, second_job] = [0, 1].map(|side| Job {
        file: designs[side].0.clone(),
        fixed: replacements(&shared.fixed, designs[side].1),
        settings: settings_for_comparing(shared.settings)[side],
        ..shared.clone()
    });
    let Some(first) = Study::for_call(first_job, &args.analysis)? else { return Ok(Status::Error) };
    let Some(second) = first.sibling(second_job, args.analysis.threads)? else { return Ok(Status::Error) };
    let names = comparable(&first.queries, &second.queries, !shared.queries.is_empty())?;

    let mut points = Vec::new();
    for mut study in [first, second] {
        (study.job.queries, study.ignores_thresholds) = (names.clone(), true);
        let point = study.answer(0)?;
        if interrupt::was_requested() {
            say!("interrupted before both designs had their runs");
            return Ok(Status::NotShown);
        }
        let Some(point) = point else { return Ok(Status::Error) };
        points.push(point);
    }
    let comparison = Comparison {
        designs: [0, 1].map(|side| Design {
            file: designs[side].0,
            changes: designs[side].1,
            params: &points[side].params,
        }),
        settings: shared.settings,
        differences: Difference::between(&points[0], &points[1], shared.settings.confidence),
    };
    if args.json { writeln!(out, "{:#}", comparison.to_json()) } else { write!(out, "{comparison}") }?;
    let is_called = comparison.differences.iter().all(|difference| difference.higher().is_some());
    Ok(if is_called { Status::Fine } else { Status::NotShown })
}

/// A design's own value for a param wins over that of `--set`.
fn replacements(shared: &[(String, String)], own: &[(String, String)]) -> Vec<(String, String)> {
    shared.iter().filter(|(name, _)| own.iter().all(|(other, _)| other != name)).chain(own).cloned().collect()
}

/// The queries that give a number in both designs.
fn comparable(first: &[Query], second: &[Query], were_named: bool) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for query in first {
        let Some(other) = second.iter().find(|other| other.name == query.name) else { continue };
        let name = &query.name;
        ensure!(
            discriminant(&query.kind) == discriminant(&other.kind),
            "`{name}` is a different kind of query in each model"
        );
        match is_verify(query) {
            true if were_named => {
                bail!("`{name}` has no number to compare; `cpss sweep` gives its verdict for each design")
            }
            true => {}
            false => names.push(name.clone()),
        }
    }
    (!names.is_empty()).then_some(names).context("the designs share no `probability` or `expected` query by name")
}
