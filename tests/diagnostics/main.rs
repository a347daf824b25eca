//! What the parser and the type checker accept, and what they say about the rest.

mod cases;
#[path = "../common/mod.rs"]
mod common;
mod harness;
mod lengths;
mod mutation;
mod scale;
mod shipped;
mod text;
