//! Turns `.cpss` source into something that runs.
//!
//! The crate does no IO: it reads through [`Files`], and returns diagnostics as data.
//!
//! | to | call |
//! | --- | --- |
//! | read and type-check a model | [`check`] |
//! | join its concerns into the [`Network`] that all else starts from | [`integrate()`], and [`lint()`] for its warnings |
//! | keep only what some queries depend on | [`slice::Slicer`] |
//! | get a program for `cpss_runtime::analyse` | [`lower()`] |
//! | word a fault of that program | [`Executable::explain_fault`] |
//! | write it for another tool | [`export::export`] |
//!
//! What this documentation leaves out is public only for the other crates of cpss, and may change in any version.
//!
//! This runs a model from Rust. The coin is tossed at rate 1, so heads comes within one unit of time with a chance of
//! 1 - e^-0.5 = 0.393.
//!
//! ```
//! use cpss_compiler::{Options, check, integrate, lower};
//! use cpss_runtime::{Estimate, Observer, Settings, analyse};
//!
//! let source = "param BIAS = 0.9;
//!     var heads = false;
//!     every exponential(rate = 1) { heads = flip(BIAS); }
//!     query soon = probability(eventually[<= 1](heads));";
//! let files: &[(&str, &str)] = &[("coin.cpss", source)];
//!
//! let checked = check(&files, "coin.cpss".as_ref(), &[("BIAS".into(), "0.5".into())]);
//! let network = integrate(checked.model.expect("`checked.diagnostics` has no error"));
//! let options = Options { queries: network.queries.iter().collect(), ..Options::default() };
//! let executable = lower(&network, &options).expect("the model is within the limits");
//! let analysis = analyse(&executable.program, Settings::default(), &Observer::default()).expect("no run has a fault");
//!
//! let Estimate::Probability { value: Some(value), .. } = analysis.answers[0].estimate else { panic!() };
//! assert!((value - 0.393).abs() < 0.02);
//! ```

#![warn(missing_docs)]

mod check;
pub mod export;
mod lint;
mod load;
mod lower;
pub mod slice;

#[doc(hidden)]
pub mod analysis;
#[doc(hidden)]
pub mod explain;
#[doc(hidden)]
pub mod flatten;
#[doc(hidden)]
pub mod index;
#[doc(hidden)]
pub mod integrate;
#[doc(hidden)]
pub mod model;

use std::path::Path;

use cpss_grammar::{Diagnostic, SourceFile, Sources, Span};

pub use cpss_maps::Stream;

pub use self::check::MapCache;
use self::check::{Override, Recorder};
#[doc(inline)]
pub use self::explain::Executable;
use self::index::{CURSOR, Index};
#[doc(inline)]
pub use self::integrate::{Network, integrate};
pub use self::lint::lint;
pub use self::load::Files;
use self::load::Loader;
#[doc(hidden)]
pub use self::load::library_path;
#[doc(hidden)]
pub use self::lower::lower_exhaustively;
pub use self::lower::{Options, lower};
#[doc(inline)]
pub use self::model::{Model, Query};

/// What [`check`] found.
pub struct Checked {
    /// The files that were read, into which diagnostics point.
    pub sources: Sources,
    /// The warnings, and then the errors.
    pub diagnostics: Vec<Diagnostic>,
    /// Absent if there is an error.
    pub model: Option<Model>,
}

/// Reads and checks the model at `path`. Each setting replaces a `param`, as `--set NAME=VALUE` does.
pub fn check(files: &dyn Files, path: &Path, settings: &[(String, String)]) -> Checked {
    check_with_maps(files, path, settings, None)
}

/// Like [`check`], for one of many checks that share their maps.
pub fn check_with_maps(
    files: &dyn Files,
    path: &Path,
    settings: &[(String, String)],
    maps: Option<&mut MapCache>,
) -> Checked {
    let mut loader = Loader::new(files);
    loader.load_file(path.to_owned(), None);
    let Loader { mut sources, mut diagnostics, items, .. } = loader;
    let mut model = None;
    // Names that a syntax error swallowed would only give more errors.
    if diagnostics.is_empty() {
        let overrides: Vec<Override> =
            settings.iter().map(|(name, text)| parse_setting(&mut sources, name, text)).collect();
        (model, diagnostics) = check::check(files, &sources, &items, &overrides, maps);
    }
    Checked::new(sources, diagnostics, model)
}

/// Gives what [`check`] does without settings, and also what each name refers to, even in text with syntax errors.
#[doc(hidden)]
pub fn inspect(files: &dyn Files, path: &Path, maps: &mut MapCache) -> (Checked, Index) {
    let mut loader = Loader::new(files);
    loader.repairs = true;
    loader.load_file(path.to_owned(), None);
    let Loader { sources, diagnostics, items, .. } = loader;
    let has_cursor = sources.files().iter().any(|file| file.text.contains(CURSOR));
    let recorder = Recorder::new(has_cursor || !diagnostics.is_empty());
    let (model, found, index) = check::inspect(files, &sources, &items, maps, recorder);
    let (model, diagnostics) = if diagnostics.is_empty() { (model, found) } else { (None, diagnostics) };
    (Checked::new(sources, diagnostics, model), index)
}

impl Checked {
    fn new(sources: Sources, mut diagnostics: Vec<Diagnostic>, model: Option<Model>) -> Checked {
        diagnostics.sort_by_key(|diagnostic| (diagnostic.is_error(), diagnostic.span()));
        diagnostics.dedup();
        Checked { sources, diagnostics, model }
    }
}

/// The value becomes a source file of its own, so that errors can point into it.
fn parse_setting(sources: &mut Sources, name: &str, text: &str) -> Override {
    let file =
        sources.add(SourceFile { path: format!("--set {name}").into(), text: text.to_owned(), is_library: false });
    let parsed = cpss_grammar::parse_expression(file, text);
    Override { name: name.to_owned(), text: text.to_owned(), span: Span::new(file, 0, text.len()), parsed }
}

/// Runs a recursive step, on a new stack segment if this one is nearly full.
#[doc(hidden)]
pub fn with_stack<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, step)
}
