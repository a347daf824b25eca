//! Questions about many designs of one model: what to run, what the findings say together, and how they are saved.
//!
//! The crate neither simulates nor does IO. The command line takes a [`Job`] through its points, and brings back a
//! [`Point`] for each, with a [`Finding`] for each query.
//!
//! | for | start from |
//! | --- | --- |
//! | a sweep | [`Axis`], [`Sweep`], and [`Journal`] to resume it |
//! | a comparison | [`settings_for_comparing`] and [`Difference::between`] |
//! | a search | [`Search`] |
//! | shards | [`Part`] and [`complete_set`] |
//! | answering only what has changed | [`Reusable`] |

#![warn(missing_docs)]

mod axis;
mod comparison;
mod finding;
mod job;
mod journal;
mod part;
mod records;
mod reuse;
mod search;
mod sweep;

pub use axis::{Axis, unquoted};
pub use comparison::{Difference, Higher, settings_for_comparing};
pub use finding::{Finding, Summary};
pub use job::{Fingerprint, Job};
pub use journal::Journal;
pub use part::{Part, Share, complete_set};
pub use records::FORMAT;
pub use reuse::{QueryFingerprint, Reusable};
pub use search::{Search, Strategy};
pub use sweep::{Point, Sweep};
