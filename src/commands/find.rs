//! `cpss find`

use std::io::Write;

use anyhow::{Context, Result, bail};
use cpss_compiler::model::Query;
use cpss_study::{Search, Strategy};

use super::study::{self, Study};
use crate::arguments::FindArgs;
use crate::console::say;
use crate::report::{Conclusion, Table, has_verdict};
use crate::{Status, interrupt};

pub fn find(args: &FindArgs, out: &mut impl Write) -> Result<Status> {
    let mut axis = args.axis.clone();
    axis.sort()?;
    if args.largest {
        axis.values.reverse();
    }
    let job = study::job(&args.analysis, std::slice::from_ref(&axis))?;
    let Some(mut study) = Study::for_call(job.clone(), &args.analysis)? else { return Ok(Status::Error) };
    let claim = only_claim(&study.queries)?;
    let strategy = if args.bisect { Strategy::Bisect } else { Strategy::Scan };
    let mut search = Search::new(strategy, axis.values.len());
    study.job.settings.confidence = search.confidence_of_each_test(job.settings.confidence);
    study.job.queries = vec![claim.name.clone()];

    let (table, mut tested) = (Table::new(&job.axes, std::slice::from_ref(&claim)), Vec::new());
    while let Some(candidate) = search.next_candidate() {
        let point = study.answer(candidate)?;
        if interrupt::was_requested() {
            say!("interrupted before the search had ended");
            return Ok(Status::NotShown);
        }
        let Some(point) = point else { return Ok(Status::Error) };
        if !args.json {
            table.write(out, &point, tested.is_empty())?;
        }
        let verdict = point.findings.iter().find_map(|(query, finding)| finding.summary(query).verdict);
        search.add(candidate, verdict.context("the query gave no verdict")?);
        tested.push(point);
    }
    let conclusion =
        Conclusion { job: &job, query: &claim.name, is_largest: args.largest, strategy, search: &search, tested };
    if args.json { writeln!(out, "{:#}", conclusion.to_json()) } else { write!(out, "{conclusion}") }?;
    Ok(if search.found().is_some() && search.doubtful().is_empty() { Status::Fine } else { Status::NotShown })
}

fn only_claim(queries: &[Query]) -> Result<Query> {
    match &queries.iter().filter(|query| has_verdict(query)).collect::<Vec<_>>()[..] {
        [claim] => Ok((*claim).clone()),
        [] => bail!("`find` needs a query that is true or false, such as `query enough = probability(...) >= 0.9;`"),
        claims => {
            let names: Vec<&str> = claims.iter().map(|query| query.name.as_str()).collect();
            bail!("choose one query with `--query`: {}", names.join(", "))
        }
    }
}
