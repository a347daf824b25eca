//! Which probabilities and means have an exact answer, and that answer.

use cpss_compiler::analysis::Timing;
use cpss_compiler::model::{Query, QueryKind, World};
use cpss_grammar::{Code, Diagnostic, Span};
use cpss_runtime::bytecode::{Path, Statistic, to_real};

use crate::chain::{MAX_JUMPS, Obstacle, Solution, check_rounding};
use crate::ctl::System;
use crate::explicit::Explicit;
use crate::{Computed, INTERRUPTED};

fn refusal(span: Span, what: &str) -> Diagnostic {
    Diagnostic::new(Code::NotExact, format!("`--exact` cannot handle {what}"))
        .label(span, "this stands in the way")
        .hint("without `--exact`, simulation answers it")
}

pub fn gave_up(reason: &str) -> Diagnostic {
    Diagnostic::new(Code::NotExact, format!("`--exact` gave up: {reason}"))
}

pub fn check_model(timing: Timing) -> Result<(), Diagnostic> {
    let obstacles = [
        (timing.drawn_delay, "a delay that is not exponential"),
        (timing.clock, "a clock or `now`"),
        (timing.draw, "a real that is drawn at random"),
    ];
    obstacles.into_iter().find_map(|(span, what)| Some(refusal(span?, what))).map_or(Ok(()), Err)
}

pub fn check_query(world: &World, query: &Query) -> Result<(), Diagnostic> {
    match (&query.kind, Timing::clock_in(world, query)) {
        (_, Some(clock)) => Err(refusal(clock, "a clock or `now`")),
        (QueryKind::Expectation { statistic: Statistic::Peak | Statistic::Least, .. }, _) => {
            Err(refusal(query.span, "`peak` or `least`"))
        }
        (QueryKind::Probability { path, .. }, _) if !is_supported(path) => {
            Err(refusal(query.span, "operators that are combined, or nested other than in `next`"))
        }
        _ => Ok(()),
    }
}

fn is_supported<Atom>(path: &Path<Atom>) -> bool {
    match path {
        Path::Atom(_) => true,
        Path::Not(inner) | Path::Next(inner) => is_supported(inner),
        Path::Until { hold, reach, .. } => hold.iter().chain([reach]).all(|side| matches!(**side, Path::Atom(_))),
        Path::And(_) | Path::Or(_) => false,
    }
}

/// `first` is the query's first observable.
pub fn compute(chain: &Explicit, query: &Query, first: usize, mut error: f64) -> Result<Computed, Diagnostic> {
    loop {
        let what = match values(chain, query, first, error) {
            Ok(values) => {
                return Ok(Computed { value: chain.at_start(&values), error, states: chain.space.state_count() });
            }
            Err(Obstacle::Rounding(least)) if least < f64::MAX / 100.0 => {
                // An `until` has two phases, and each gets half of the error.
                error = format!("1e{}", (2.0 * least).log10().ceil()).parse().expect("that is a number");
                continue;
            }
            Err(Obstacle::Rounding(_)) => "values that are so large".to_owned(),
            Err(Obstacle::TooManyJumps) => format!("over {MAX_JUMPS} steps of the fastest state within the time bound"),
            Err(Obstacle::SlowToMeet) => "rates so far apart among so many states".to_owned(),
            Err(Obstacle::Interrupted) => return Err(gave_up(INTERRUPTED)),
        };
        return Err(refusal(query.span, &what));
    }
}

fn values(chain: &Explicit, query: &Query, first: usize, error: f64) -> Solution {
    match &query.kind {
        QueryKind::Probability { path, .. } => {
            let mut observables = first..;
            let path = path.map(&mut |_| observables.next().unwrap_or_default());
            check_rounding(1.0, 0.0, error).and_then(|()| probabilities(chain, &path, error))
        }
        QueryKind::Expectation { statistic, horizon, .. } => {
            let values = chain.space.observed[first].iter().map(|word| to_real(*word)).collect();
            chain.after(values, &chain.all(), *horizon, *statistic == Statistic::Integral, error)
        }
        QueryKind::Verify(_) => unreachable!("a verdict is no number"),
    }
}

fn probabilities(chain: &Explicit, path: &Path<usize>, error: f64) -> Solution {
    let states = |side: &Path<usize>| {
        if let Path::Atom(observable) = side { chain.atom(*observable) } else { unreachable!("the query was checked") }
    };
    match path {
        Path::Not(inner) => Ok(probabilities(chain, inner, error)?.into_iter().map(|chance| 1.0 - chance).collect()),
        Path::Next(inner) => Ok(chain.next(&probabilities(chain, inner, error)?)),
        Path::Until { hold, reach, window } => {
            chain.until(&hold.as_deref().map_or_else(|| chain.all(), states), &states(reach), *window, error)
        }
        _ => Ok(chain.indicator(&states(path))),
    }
}
