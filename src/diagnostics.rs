//! Shows errors and warnings on standard error.

use std::collections::HashMap;
use std::io::{self, IsTerminal, Write};

use ariadne::{Color, Config, IndexType, Label, Report, ReportKind};
use cpss_exact::Trace;
use cpss_grammar::{Diagnostic, FileId, Sources, Span};

use crate::arguments::MessageFormat;
use crate::console::say;
use crate::report::trace_lines;

/// Beyond this many, the first ones would scroll out of sight.
const MAX_SHOWN: usize = 30;

/// If nobody reads them, the work goes on.
pub fn show(sources: &Sources, diagnostics: &[Diagnostic], format: MessageFormat) {
    let out = &mut io::BufWriter::new(io::stderr());
    let _nowhere_to_report = match format {
        _ if diagnostics.is_empty() => Ok(()),
        MessageFormat::Human => write_in_full(out, sources, diagnostics),
        MessageFormat::Short => write_lines(out, sources, diagnostics),
    };
}

/// Shows the run that leads to a diagnostic, beneath it.
pub fn show_trace(trace: &Trace) {
    trace_lines(trace).iter().for_each(|line| say!("  {line}"));
}

fn write_in_full(out: &mut impl Write, sources: &Sources, diagnostics: &[Diagnostic]) -> io::Result<()> {
    let has_color = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let config = Config::new().with_index_type(IndexType::Byte).with_color(has_color);
    let mut cache =
        ariadne::sources(sources.files().iter().map(|file| (file.path.display().to_string(), file.text.as_str())));
    let locate = |span: Span| (sources.file(span.file).path.display().to_string(), span.range());
    let has_errors = diagnostics.iter().any(Diagnostic::is_error);
    let shown =
        diagnostics.iter().filter(|diagnostic| diagnostics.len() <= MAX_SHOWN || diagnostic.is_error() == has_errors);
    let mut hidden = diagnostics.len();
    for diagnostic in shown.take(MAX_SHOWN) {
        hidden -= 1;
        let (kind, color) =
            if diagnostic.is_error() { (ReportKind::Error, Color::Red) } else { (ReportKind::Warning, Color::Yellow) };
        let Some(span) = diagnostic.span() else {
            writeln!(out, "[{}] {kind}: {}", diagnostic.code.as_str(), diagnostic.message)?;
            diagnostic.hint.iter().try_for_each(|hint| writeln!(out, "   Help: {hint}"))?;
            continue;
        };
        let labels = diagnostic.labels.iter().enumerate().map(|(index, label)| {
            Label::new(locate(label.span)).with_message(&label.message).with_color(if index == 0 {
                color
            } else {
                Color::Blue
            })
        });
        let mut report = Report::build(kind, locate(span)).with_config(config).with_code(diagnostic.code.as_str());
        report.with_helps(&diagnostic.hint);
        report.with_message(&diagnostic.message).with_labels(labels).finish().write(&mut cache, &mut *out)?;
    }
    if hidden > 0 { writeln!(out, "and {hidden} more; `--message-format short` lists them all") } else { Ok(()) }
}

fn write_lines(out: &mut impl Write, sources: &Sources, diagnostics: &[Diagnostic]) -> io::Result<()> {
    let mut lines = Lines::new(sources);
    for diagnostic in diagnostics {
        if let Some(span) = diagnostic.span() {
            let (line, column) = lines.position(span);
            write!(out, "{}:{line}:{column}: ", sources.file(span.file).path.display())?;
        }
        let severity = if diagnostic.is_error() { "error" } else { "warning" };
        writeln!(out, "{severity}[{}]: {}", diagnostic.code.as_str(), diagnostic.message)?;
    }
    Ok(())
}

/// Where the lines of each file start, once that is asked for. A line ends in LF, CRLF or CR.
pub struct Lines<'s> {
    sources: &'s Sources,
    starts: HashMap<FileId, Vec<usize>>,
}

impl<'s> Lines<'s> {
    pub fn new(sources: &'s Sources) -> Lines<'s> {
        Lines { sources, starts: HashMap::new() }
    }

    /// The line and the column, from 1, at which the span starts.
    pub fn position(&mut self, span: Span) -> (usize, usize) {
        let (text, at) = (&self.sources.file(span.file).text, span.range().start);
        let starts = self.starts.entry(span.file).or_insert_with(|| {
            let ends = text.match_indices(['\n', '\r']).filter(|(end, _)| !text[*end..].starts_with("\r\n"));
            [0].into_iter().chain(ends.map(|(end, _)| end + 1)).collect()
        });
        let line = starts.partition_point(|start| *start <= at);
        (line, 1 + text[starts[line - 1]..text.floor_char_boundary(at)].chars().count())
    }
}
