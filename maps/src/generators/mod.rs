//! Maps and choices of places that follow from a seed.

mod city;
mod office;

pub use city::city;
pub use office::office;
use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use crate::{Link, MAX_PLACES};

/// Uses the generator's raw output only, so that a seed means the same map in every version.
struct Dice(SplitMix64);

impl Dice {
    fn new(seed: u64) -> Dice {
        Dice(SplitMix64::seed_from_u64(seed))
    }

    /// Both ends included.
    fn between(&mut self, low: u32, high: u32) -> u32 {
        low + (self.0.next_u64() % u64::from(high - low + 1)) as u32
    }

    fn one_in(&mut self, cases: u32) -> bool {
        self.between(1, cases) == 1
    }

    /// `count` of the indices that are allowed, in order. A larger count only adds to them.
    fn choose(&mut self, allowed: impl Iterator<Item = bool>, count: usize) -> Vec<usize> {
        let drawn = allowed.enumerate().map(|(index, is_allowed)| is_allowed.then_some((self.0.next_u64(), index)));
        let mut lots: Vec<(u64, usize)> = drawn.flatten().collect();
        lots.sort_unstable();
        let mut chosen: Vec<usize> = lots.into_iter().take(count).map(|(_, index)| index).collect();
        chosen.sort_unstable();
        chosen
    }
}

/// `count` of the candidates, uniformly at random. Choices with different names are independent.
pub fn sample(candidates: &[bool], count: usize, seed: u64, name: &str) -> Vec<usize> {
    let mix = |seed: u64, byte: u8| Dice::new(seed).0.next_u64() ^ u64::from(byte);
    Dice::new(name.bytes().fold(seed, mix)).choose(candidates.iter().copied(), count)
}

/// No generator makes more than three places for each of the things that it is asked for.
fn checked_size(size: i64, things: &str) -> Result<usize, String> {
    const MOST: usize = MAX_PLACES / 4;
    let size = usize::try_from(size).ok().filter(|size| (1..=MOST).contains(size));
    size.ok_or_else(|| format!("the number of {things} must be from 1 to {MOST}"))
}

fn two_way(from: u32, to: u32) -> Link {
    Link { from, to, two_way: true }
}
