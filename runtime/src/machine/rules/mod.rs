//! The rules of simulation, written once for every [`Engine`](super::engine::Engine).
//!
//! A plain `if`, `match` or `for` here depends on the model alone, so the native tier decides it while compiling. What
//! depends on the run goes through `when`, `either` and `try_while`.

mod arithmetic;
mod chance;
mod instructions;
mod race;
mod rings;
mod stepping;
mod tasks;

#[cfg(test)]
mod tests;

pub use stepping::{Cause, Entry};
pub use tasks::DEAF;
