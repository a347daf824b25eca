//! One machine's share of the runs.

use serde::{Deserialize, Serialize};

/// Every `count`th run from `index` on, so that the shards together make the first runs however early they stop.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    /// From 0.
    pub index: u64,
    /// Of all shards.
    pub count: u64,
}

impl Shard {
    /// The only one, which makes every run.
    pub const WHOLE: Shard = Shard { index: 0, count: 1 };

    /// Whether this one of many pieces of work, counted from 0, falls to this shard.
    pub fn owns(self, piece: u64) -> bool {
        piece % self.count == self.index
    }

    /// The number of the shard's run at `position`.
    pub(crate) fn run(self, position: u64) -> u64 {
        position * self.count + self.index
    }

    pub(crate) fn share_of(self, runs: u64) -> u64 {
        runs.saturating_sub(self.index).div_ceil(self.count)
    }
}
