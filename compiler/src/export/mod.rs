//! Writes a network in the languages of other tools.
//!
//! An export means what the model means, or it is refused. A query that the target cannot express is left out with a
//! warning, and the rest is still written.

#![warn(missing_docs)]

mod dot;
mod formulas;
mod names;
mod nusmv;
mod prism;
mod uppaal;

use cpss_grammar::{Code, Diagnostic, Span};

use self::formulas::Formulas;
use crate::Network;
use crate::flatten::{Cell, Detail, Flat, flatten};
use crate::model::Query;

/// In the first lines of every exported file.
const MARK: &str = "Written by `cpss export`, which overwrites this file.";

/// A tool that [`export`] writes for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// UPPAAL SMC: timed automata in XML, with the queries inside.
    Uppaal,
    /// PRISM: a `ctmc` and its properties.
    Prism,
    /// Storm: the same language, with a Markov automaton if some steps take no time.
    Storm,
    /// NuSMV: what can happen, and the `verify` queries.
    Nusmv,
    /// Graphviz: a drawing of the spaces, protocols and automata.
    Dot,
}

/// What to export.
pub struct Request<'a> {
    /// The model, or a slice of it.
    pub network: &'a Network,
    /// Those of its queries that are to be written.
    pub queries: Vec<&'a Query>,
    /// What the files will be called, without the extension.
    pub stem: &'a str,
}

/// The files of an export, which the caller writes.
#[derive(Debug)]
pub struct Export {
    /// The extension and the text of each file.
    pub files: Vec<(&'static str, String)>,
    /// Each query that is left out, and each way in which the export differs from the model.
    pub warnings: Vec<Diagnostic>,
}

/// Fails if the target cannot express the model.
pub fn export(target: Target, request: &Request) -> Result<Export, Diagnostic> {
    match target {
        Target::Uppaal => uppaal::export(request),
        Target::Prism | Target::Storm => prism::export(target, request),
        Target::Nusmv => nusmv::export(request),
        Target::Dot => dot::export(request),
    }
}

/// Whether a file that starts with this text was written by [`export`].
pub fn is_exported(start: &str) -> bool {
    start.lines().take(4).any(|line| line.contains(MARK))
}

impl Target {
    /// Every target.
    pub const ALL: &[Target] = &[Target::Uppaal, Target::Prism, Target::Storm, Target::Nusmv, Target::Dot];

    /// As `--to` spells it.
    pub fn option(self) -> &'static str {
        match self {
            Target::Uppaal => "uppaal",
            Target::Prism => "prism",
            Target::Storm => "storm",
            Target::Nusmv => "nusmv",
            Target::Dot => "dot",
        }
    }

    /// As messages spell it.
    pub fn title(self) -> &'static str {
        match self {
            Target::Uppaal => "UPPAAL",
            Target::Prism => "PRISM",
            Target::Storm => "Storm",
            Target::Nusmv => "NuSMV",
            Target::Dot => "DOT",
        }
    }

    /// The error for a model that this target cannot express. `what` completes "cannot express".
    fn refusal(self, span: Span, what: &str, advice: &str) -> Diagnostic {
        Diagnostic::new(Code::NotExportable, format!("the {} export cannot express {what}", self.title()))
            .label(span, "this stops the export")
            .hint(advice)
    }

    fn flatten(self, request: &Request, detail: Detail) -> Result<Flat, Diagnostic> {
        flatten(request.network, &request.queries, detail)
            .map_err(|refusal| self.refusal(refusal.span, &refusal.what, refusal.advice))
    }

    /// PRISM and NuSMV compute in 32 bits and cannot read the least int. PRISM never ends on a range up to the greatest.
    fn check_ints(self, flat: &Flat, formulas: &Formulas) -> Result<(), Diagnostic> {
        let variables = || flat.cells.iter().filter(|cell| cell.values.len() > 1);
        let reaches_an_end = |cell: &Cell| [i32::MIN, i32::MAX].iter().any(|end| cell.values.contains((*end).into()));
        if self == Target::Storm || !variables().any(reaches_an_end) && formulas.largest_int() <= i32::MAX.into() {
            return Ok(());
        }
        let size = |cell: &&Cell| cell.values.hull().0.abs().max(cell.values.hull().1.abs());
        let span = variables().max_by_key(size).map(|cell| cell.span).unwrap_or_default();
        Err(self.refusal(span, "ints that can reach the ends of 32 bits", "give the variables smaller ranges"))
    }

    /// The warning for a query that is not in the export.
    fn omission(self, query: &Query, reason: &str) -> Diagnostic {
        let message = format!("the {} export leaves out the query `{}`: {reason}", self.title(), query.name);
        Diagnostic::new(Code::QueryLeftOut, message).label(query.span, "left out").hint("`cpss run` answers it")
    }

    /// The warning for an export that differs from the model. `how` completes "is approximate:".
    fn approximation(self, span: Span, how: &str) -> Diagnostic {
        Diagnostic::new(Code::Approximate, format!("the {} export is approximate: {how}", self.title()))
            .label(span, "because of this")
    }
}

impl Request<'_> {
    /// The file with this extension, as a word of a shell command.
    fn file(&self, extension: &str) -> String {
        let directory = if self.stem.starts_with('-') { "./" } else { "" };
        shell_words::quote(&format!("{directory}{}.{extension}", self.stem)).into_owned()
    }

    /// The first lines of a file, each after `comment`: the command that checks it, the mark and the params.
    fn header(&self, comment: &str, command: &str) -> String {
        let params = self.network.params.iter().map(|(name, value)| format!("param {name} = {value}"));
        let lines = [command.to_owned(), MARK.to_owned()].into_iter().chain(params);
        lines.map(|line| format!("{comment} {}\n", one_line(&line))).collect()
    }
}

/// Users' text, made unable to end a line comment or to continue it on the next line.
fn one_line(text: &str) -> String {
    let is_unsafe = |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}');
    let line = text.replace(is_unsafe, " ");
    if line.trim_end().ends_with('\\') { line + "." } else { line }
}
