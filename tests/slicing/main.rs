//! A slice gives the answers of the whole model, and `--reuse` and `--watch` answer only what has changed.

mod commands;
#[path = "../common/mod.rs"]
mod common;
mod generated;
#[allow(dead_code, reason = "only its way of expanding rules is used here")]
#[path = "../peers/generator.rs"]
mod generator;
mod reuse;
mod traps;
