//! The parts of a page, each a few figures with their words.

mod agents;
mod causes;
mod replays;
mod results;
mod runs;
mod sweep;

pub use agents::{outcomes, places};
pub use causes::causes;
use cpss_compiler::explain::rounded;
use maud::{Markup, html};
pub use replays::replays;
pub use results::{Answer, results};
#[cfg(test)]
pub use runs::Progress;
pub use runs::{spread, timing};
pub use sweep::{Point, curves, table};

use crate::observe::Census;
use crate::words::counted;

pub fn basis(census: Option<&Census>) -> Markup {
    html! {
        @if let Some(census) = census {
            p {
                "The results are those that the command printed. The figures rest on the first "
                (counted(census.runs.len() as u64, "run")) " of the seed, so they can differ from the results by chance."
            }
        }
    }
}

/// What a figure of the agents rests on.
fn extent(census: &Census) -> String {
    let cut_short = match census.cut_short {
        0 => String::new(),
        count => format!(" A fault or the step limit ended {count} of them sooner, and they count up to there."),
    };
    format!("From {} up to time {}.{cut_short}", counted(census.runs.len() as u64, "run"), rounded(census.until))
}
