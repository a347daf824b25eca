//! Checks the compiler and the simulator against an independent oracle, on generated models.
//!
//! A longer search takes other seeds, as in `CPSS_SEEDS=1000..20000 cargo test --test reference exactly -- --nocapture`.
//! A model on which the two sides disagree is shrunk and printed.

mod exact;
mod generator;
mod native;
mod oracle;
mod paper;
mod shrink;
mod source;
mod statistical;
mod uppaal;

use std::ops::Range;

fn seeds(default: Range<u64>) -> Range<u64> {
    let parse = |text: String| {
        let (first, end) = text.split_once("..")?;
        Some(first.parse().ok()?..end.parse().ok()?)
    };
    std::env::var("CPSS_SEEDS").map_or(default, |text| parse(text).expect("CPSS_SEEDS is a range, such as 0..1000"))
}
