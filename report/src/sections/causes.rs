//! Why the failed runs failed, and how their agents fared.

use cpss_compiler::model::World;
use cpss_runtime::Reading;
use maud::{Markup, html};

use crate::figures::{Bar, ranking};
use crate::observe::{Census, Failures};
use crate::page::{Section, figure};
use crate::words::{brief, counted};

const MOST_BARS: usize = 8;

pub fn causes(world: &World, census: &Census, all: &[Failures]) -> Section {
    let items = all
        .iter()
        .filter(|failures| failures.count() > 0)
        .flat_map(|failures| [bars(census, failures)].into_iter().chain(comparison(world, census, failures)));
    Section { id: "causes", title: "Why runs fail", items: items.collect() }
}

fn bars(census: &Census, failures: &Failures) -> Markup {
    let (name, failed) = (&failures.query.name, failures.count());
    let bar = |label: String, runs: usize| {
        let share = runs as f64 / failed as f64;
        Bar { label, share, figure: format!("{}% ({})", brief(100.0 * share), indicatif::HumanCount(runs as u64)) }
    };
    let (common, rare) = failures.causes.split_at(failures.causes.len().min(MOST_BARS));
    let mut bars: Vec<Bar> = common.iter().map(|cause| bar(cause.text.clone(), cause.runs.len())).collect();
    if !rare.is_empty() {
        bars.push(bar(counted(rare.len() as u64, "other cause"), rare.iter().map(|cause| cause.runs.len()).sum()));
    }
    let caption = format!(
        "It was false in {} of {}. Each counts once, under what went wrong first.",
        indicatif::HumanCount(failed as u64),
        counted(census.runs.len() as u64, "run"),
    );
    figure(&format!("{name}-causes"), &format!("Why {name} was false"), ranking(&bars), &caption)
}

fn comparison(world: &World, census: &Census, failures: &Failures) -> Option<Markup> {
    let runs_where = |test: fn(Reading) -> bool| {
        Vec::from_iter(census.runs.iter().filter(|run| test(run.readings[failures.position])))
    };
    let groups = [
        ("false", runs_where(|reading| reading == Reading::False)),
        ("true", runs_where(|reading| matches!(reading, Reading::True { .. }))),
    ];
    let groups = || groups.iter().filter(|(_, runs)| !runs.is_empty());
    (!census.taken_in_slot.is_empty()).then(|| {
        html! {
            article {
                h3 { "Outcomes, by whether " (failures.query.name) " was true" }
                table {
                    tr {
                        th { "outcome" }
                        @for (truth, runs) in groups() { th.number { (truth) " (" (counted(runs.len() as u64, "run")) ")" } }
                    }
                    @for key @ (class, outcome) in census.taken_in_slot.keys() {
                        @let class = &world.classes[*class];
                        tr {
                            td { (class.name) "." (class.outcomes[*outcome].name) }
                            @for (_, runs) in groups() {
                                @let total: u64 = runs.iter().filter_map(|run| run.outcomes.get(key)).sum();
                                td.number { (brief(total as f64 / runs.len() as f64)) }
                            }
                        }
                    }
                }
                p.caption { "The mean number of agents with each outcome. " (super::extent(census)) }
            }
        }
    })
}
