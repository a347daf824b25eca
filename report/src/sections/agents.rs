//! What becomes of the agents of each class, when and where.

use cpss_compiler::model::{Class, World};
use rustc_hash::FxHashMap;

use super::extent;
use crate::figures::{Atlas, Axis, Chart, Datum, Heat, Series, Shade, Style};
use crate::observe::{Census, TIME_SLOTS};
use crate::page::{Section, figure};

pub fn outcomes(world: &World, census: &Census) -> Section {
    let plot = |(index, class): (usize, &Class)| {
        let curve = |(&(_, outcome), taken): (&(usize, usize), &[u64; TIME_SLOTS + 1])| {
            let data = taken.iter().enumerate().scan(0, |total, (slot, count)| {
                *total += count;
                let x = census.until * slot as f64 / TIME_SLOTS as f64;
                Some(Datum { x, y: Some(*total as f64 / census.runs.len() as f64), interval: None })
            });
            let outcome = &class.outcomes[outcome];
            let name = format!("{} ({})", outcome.name, if outcome.is_success { "success" } else { "failure" });
            Series { name, data: data.collect() }
        };
        let series: Vec<Series> = census.taken_in_slot.range((index, 0)..(index + 1, 0)).map(curve).collect();
        let most = series.iter().filter_map(|series| series.data[TIME_SLOTS].y).reduce(f64::max)?;
        let (x, y) = (Axis::spanning("time", [0.0, census.until]), Axis::spanning("agents", [0.0, 1.08 * most]));
        let caption = format!("The mean number that have each outcome, out of {}. {}", class.size, extent(census));
        let svg = Chart { x, y, style: Style::Line, series }.svg();
        Some(figure(&format!("{}-outcomes", class.name), &format!("Outcomes of {}", class.name), svg, &caption))
    };
    let items = world.classes.iter().enumerate().filter(|_| census.until > 0.0).filter_map(plot).collect();
    Section { id: "outcomes", title: "Outcomes over time", items }
}

pub fn places(atlas: &Atlas, census: &Census) -> Section {
    let kinds = [
        (Shade::Time, &census.time_at, "time", "spends its time", "time that active agents spend there in a run"),
        (Shade::Failure, &census.failures_at, "failures", "fails", "failures in a run"),
    ];
    let mut items = Vec::new();
    for (index, class) in atlas.world.classes.iter().enumerate() {
        let Some(space) = class.space else { continue };
        for (shade, totals, name, verb, unit) in kinds.into_iter().filter(|kind| !kind.1[index].is_empty()) {
            let maps = totals.iter().filter(|totals| !totals.is_empty()).count();
            let values = per_run(&totals[index], census);
            let svg = Heat { canvas: atlas.canvas(space), shade, values, unit, maps }.svg();
            let title = format!("Where {} {verb} in {}", class.name, atlas.world[space].name);
            let caption = format!("Grey is never. {}", extent(census));
            items.push(figure(&format!("{}-{name}", class.name), &title, svg, &caption));
        }
    }
    Section { id: "places", title: "On the map", items }
}

fn per_run(totals: &FxHashMap<u32, f64>, census: &Census) -> Vec<(u32, f64)> {
    let mut means = Vec::from_iter(totals.iter().map(|(place, total)| (*place, total / census.runs.len() as f64)));
    means.sort_by_key(|(place, _)| *place);
    means
}
