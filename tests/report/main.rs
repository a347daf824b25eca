//! `--report`: its file, and the page in a browser.

mod browser;
#[path = "../common/mod.rs"]
mod common;
mod file;
