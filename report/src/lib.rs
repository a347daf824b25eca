//! The page that `--report` writes: one HTML file that needs no network. The crate does no IO.
//!
//! [`run_page`], [`trace_page`] and [`sweep_page`] each give a whole page. Inside, `observe` repeats runs with tracing on
//! and keeps what the figures need, `figures` draws SVG, and `sections` puts each figure with its words.

#![warn(missing_docs)]

mod figures;
mod formula;
mod observe;
mod page;
mod sections;
#[cfg(test)]
mod tests;
mod words;

use cpss_compiler::Executable;
use cpss_compiler::model::Query;
use cpss_exact::Trace;
use cpss_grammar::Diagnostic;
use maud::html;

use self::figures::Atlas;
use self::observe::{Census, Failures, Film, Sample};
pub use self::observe::{Simulator, lasting_until};
pub use self::page::{Heading, OPENING};
pub use self::sections::{Answer, Point};
pub use self::words::{brief, counted, percent};

/// An answer to a query of the model, with the run that shows it if it is a `verify`.
pub struct Finding<'a> {
    /// What was asked.
    pub query: &'a Query,
    /// What was printed.
    pub answer: Answer,
    /// The counterexample or the witness.
    pub evidence: Option<&'a Trace>,
}

/// The page of `cpss run`. It repeats no more than the first `most_runs` runs, on the current rayon pool.
pub fn run_page(
    heading: &Heading,
    simulator: Simulator,
    findings: &[Finding],
    most_runs: u64,
    confidence: f64,
) -> Result<String, Diagnostic> {
    let queries: Vec<&Query> = findings.iter().map(|finding| finding.query).collect();
    let sample = Sample::take(simulator, &queries, most_runs)?;
    let examples = sample.iter().flat_map(Sample::examples).collect::<Vec<_>>();
    let evidence: Vec<_> = findings.iter().filter_map(|finding| Some((finding.query, finding.evidence?))).collect();
    let film_count = examples.len() + evidence.len();
    let mut films = Vec::new();
    for example in examples {
        films.push(Film::of_example(simulator, example, film_count)?);
    }
    films.extend(evidence.iter().map(|(query, trace)| Film::of_evidence(simulator.network, query, trace, film_count)));

    let (network, atlas) = (simulator.network, Atlas::new(&simulator.network.world));
    let census = sample.as_ref().map(|sample| &sample.census);
    let failures: &[Failures] = sample.as_ref().map_or(&[], |sample| &sample.failures);
    let mut parts = vec![sections::results(&network.world, findings)];
    parts.extend(sample.iter().map(|sample| sections::timing(sample, confidence)));
    parts.extend(sample.iter().map(sections::spread));
    parts.extend(census.map(|census| sections::causes(&network.world, census, failures)));
    parts.extend(census.iter().flat_map(|census| about_agents(&atlas, census)));
    parts.push(sections::replays(network, &atlas, &films));
    Ok(page::assemble(heading, sections::basis(census), &parts))
}

/// The page of `cpss trace`, for one run of a traced program, which lasts at least until `lasts`.
pub fn trace_page(
    heading: &Heading,
    simulator: Simulator,
    executable: &Executable,
    findings: &[Finding],
    run: u64,
    lasts: f64,
) -> String {
    let network = simulator.network;
    let film = Film::of_run(simulator, executable, format!("Run {run}"), run, lasts, 1);
    let (census, atlas) = (Census::of_one(simulator, executable, run, film.duration), Atlas::new(&network.world));
    let mut parts = vec![sections::results(&network.world, findings), sections::replays(network, &atlas, &[film])];
    parts.extend(about_agents(&atlas, &census));
    page::assemble(heading, html! {}, &parts)
}

/// The page of `cpss sweep`. Each point has a value for each of `params`.
pub fn sweep_page(heading: &Heading, params: &[String], points: &[Point]) -> String {
    page::assemble(heading, html! {}, &[sections::curves(params, points), sections::table(params, points)])
}

fn about_agents(atlas: &Atlas, census: &Census) -> [page::Section; 2] {
    [sections::outcomes(atlas.world, census), sections::places(atlas, census)]
}
