//! The answers of a sweep, as curves and as a table.

use indexmap::{IndexMap, IndexSet};
use maud::{Markup, html};

use super::Answer;
use crate::figures::{Axis, COLOURS, Chart, Datum, Series, Style};
use crate::page::{Section, figure};

/// One design, with a value for each param that varies.
pub struct Point {
    /// In the order of the params.
    pub values: Vec<String>,
    /// One for each query.
    pub answers: Vec<Answer>,
}

impl Point {
    fn answer(&self, query: &str) -> Option<&Answer> {
        self.answers.iter().find(|answer| answer.name == query)
    }

    fn number(&self, param: usize) -> Option<f64> {
        self.values[param].parse().ok().filter(|number: &f64| number.is_finite())
    }
}

fn queries(points: &[Point]) -> IndexSet<&str> {
    points.iter().flat_map(|point| &point.answers).map(|answer| answer.name.as_str()).collect()
}

pub fn curves(params: &[String], points: &[Point]) -> Section {
    let items = queries(points).into_iter().flat_map(|query| plots(params, points, query)).collect();
    Section { id: "curves", title: "Curves", items }
}

/// The first param that is a number runs along the axis, or else the first. The others tell the lines apart.
fn plots(params: &[String], points: &[Point], query: &str) -> Vec<Markup> {
    let answers = || points.iter().filter_map(|point| Some((point, point.answer(query)?)));
    if params.is_empty() || answers().all(|(_, answer)| answer.estimate.is_none()) {
        return Vec::new();
    }
    let numeric = (0..params.len()).find(|param| points.iter().all(|point| point.number(*param).is_some()));
    let along = numeric.unwrap_or(0);
    let names: IndexSet<&str> = points.iter().map(|point| point.values[along].as_str()).collect();
    let x_of = |point: &Point| match numeric {
        Some(param) => point.number(param),
        None => names.get_index_of(point.values[along].as_str()).map(|index| index as f64),
    };
    let (x, style, marks) = match numeric {
        Some(_) => {
            (Axis::spanning(&params[along], points.iter().filter_map(x_of)).padded(), Style::DottedLine, "Bands")
        }
        None => (Axis::naming(&params[along], &Vec::from_iter(names.iter().copied())), Style::Points, "Bars"),
    };
    let heights = answers().flat_map(|(_, answer)| answer.interval.into_iter().flatten().chain(answer.estimate));
    let is_probability = answers().all(|(_, answer)| answer.is_probability);
    let y = if is_probability { Axis::probability() } else { Axis::spanning("mean", heights) }.padded();

    let mut lines: IndexMap<String, Vec<Datum>> = IndexMap::new();
    for (point, answer) in answers() {
        let others = (0..params.len()).filter(|param| *param != along);
        let name =
            Vec::from_iter(others.map(|param| format!("{} = {}", params[param], point.values[param]))).join(", ");
        lines.entry(name).or_default().extend(x_of(point).map(|x| Datum {
            x,
            y: answer.estimate,
            interval: answer.interval,
        }));
    }
    lines.values_mut().for_each(|data| data.sort_by(|a, b| a.x.total_cmp(&b.x)));
    let caption = match answers().any(|(_, answer)| answer.interval.is_some()) {
        true => format!("{marks} show each point's own interval. The table has its runs."),
        false => "These estimates have no interval. The table has the verdicts and the runs.".to_owned(),
    };
    let plot = |(part, lines): (usize, &[(String, Vec<Datum>)])| {
        let series = lines.iter().cloned().map(|(name, data)| Series { name, data }).collect();
        let name = if part == 0 { query.to_owned() } else { format!("{query}-{}", part + 1) };
        let svg = Chart { x: x.clone(), y: y.clone(), style, series }.svg();
        figure(&name, &format!("{query} against {}", params[along]), svg, &caption)
    };
    Vec::from_iter(lines).chunks(COLOURS.len()).enumerate().map(plot).collect()
}

pub fn table(params: &[String], points: &[Point]) -> Section {
    let queries = queries(points);
    let table = html! {
        article.wide {
            table {
                tr { @for param in params { th { (param) } } @for query in &queries { th { (query) } } }
                @for point in points {
                    tr {
                        @for value in &point.values { td { (value) } }
                        @for query in &queries {
                            @let (result, rest) = point.answer(query).map(Answer::headline).unwrap_or_default();
                            td.answer { b { (result) } (rest) }
                        }
                    }
                }
            }
        }
    };
    Section { id: "results", title: "Results", items: vec![table] }
}
