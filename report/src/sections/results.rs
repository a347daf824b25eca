//! The answers, as the command printed them.

use cpss_compiler::model::World;
use maud::{Markup, html};

use crate::page::Section;
use crate::words::clipped;
use crate::{Finding, formula};

/// The answer to one query.
#[derive(Clone, Default)]
pub struct Answer {
    /// That of the query.
    pub name: String,
    /// As printed. In the first, two spaces part the result from its interval and its runs.
    pub lines: Vec<String>,
    /// The probability or the mean, if there is one.
    pub estimate: Option<f64>,
    /// Its lower and upper end.
    pub interval: Option<[f64; 2]>,
    /// Whether it is drawn on a scale from 0 to 1.
    pub is_probability: bool,
}

impl Answer {
    /// The result, and the rest of its line.
    pub(super) fn headline(&self) -> (&str, &str) {
        let line = self.lines.first().map_or("", String::as_str);
        line.split_at(
            ["  ", " (", " ±", ": ", " at "].iter().filter_map(|mark| line.find(mark)).min().unwrap_or(line.len()),
        )
    }
}

pub fn results(world: &World, findings: &[Finding]) -> Section {
    let card = |Finding { query, answer, evidence }: &Finding| {
        let ((result, rest), notes) = (answer.headline(), answer.lines.get(1..).unwrap_or_default());
        html! {
            article.result {
                h3 { (answer.name) }
                p.headline { strong { (result) } span { (rest) } }
                (gauge(answer))
                @if evidence.is_some() {
                    p { a href="#replays" { "Replay the run" } }
                } @else if !notes.is_empty() {
                    pre { (notes.join("\n")) }
                }
                code { (clipped(&formula::query(world, query), 400)) }
            }
        }
    };
    Section { id: "results", title: "Results", items: findings.iter().map(card).collect() }
}

/// A probability and its interval, on a line from 0 to 1.
fn gauge(answer: &Answer) -> Markup {
    let percent = |share: f64| format!("{:.2}%", 100.0 * share);
    html! {
        @if let Some(estimate) = answer.estimate.filter(|_| answer.is_probability) {
            div.gauge aria-hidden="true" {
                @if let Some([low, high]) = answer.interval {
                    div.interval style={ "left:" (percent(low)) ";width:" (percent(high - low)) } {}
                }
                div.estimate style={ "left:" (percent(estimate)) } {}
            }
        }
    }
}
