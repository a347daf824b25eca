//! Errors and warnings, for every file of the open models.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::rc::Rc;

use cpss_grammar::{Code, Label};
use lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, NumberOrString,
    PublishDiagnosticsParams, Uri,
};

use crate::analysis::Analysis;
use crate::workspace::Workspace;

/// What the editor has been told of each file, by its URI.
#[derive(Default)]
pub struct Published(BTreeMap<String, PublishDiagnosticsParams>);

impl Published {
    /// Returns what the editor does not know yet.
    pub fn update(&mut self, workspace: &Workspace, models: &[Rc<Analysis>]) -> Vec<PublishDiagnosticsParams> {
        let empty = |uri: &Uri, version| PublishDiagnosticsParams::new(uri.clone(), Vec::new(), version);
        let open = workspace.documents.open.values();
        let mut current: BTreeMap<_, _> =
            open.map(|document| (document.uri.to_string(), empty(&document.uri, Some(document.version)))).collect();
        let mut seen = HashSet::new();
        for analysis in models {
            for (path, diagnostic) in analysis.diagnostics.iter().map(|found| convert(workspace, analysis, found)) {
                let Some(uri) = workspace.documents.uri(path) else { continue };
                // Models that share a file find the same in it.
                if seen.insert((path, diagnostic.range, diagnostic.message.clone())) {
                    current.entry(uri.to_string()).or_insert_with(|| empty(&uri, None)).diagnostics.push(diagnostic);
                }
            }
        }
        let gone = self.0.iter().filter(|(uri, _)| !current.contains_key(*uri)).map(|(_, old)| empty(&old.uri, None));
        let changed = current.iter().filter(|(uri, new)| self.0.get(*uri) != Some(new)).map(|(_, new)| new.clone());
        let news = gone.chain(changed).collect();
        self.0 = current;
        news
    }
}

/// With the file to show it in, which is never one of the library.
fn convert<'a>(
    workspace: &Workspace,
    analysis: &'a Analysis,
    found: &cpss_grammar::Diagnostic,
) -> (&'a Path, Diagnostic) {
    let cause = found.labels.iter().find(|label| !analysis.is_library(label.span.file));
    let related = |label: &Label| {
        Some(DiagnosticRelatedInformation {
            location: workspace.location(analysis, label.span)?,
            message: label.message.clone(),
        })
    };
    let related: Vec<_> = found.labels.iter().filter(|label| Some(*label) != cause).filter_map(related).collect();
    let hint = found.hint.as_ref().map(|hint| format!("\nhelp: {hint}"));
    let diagnostic = Diagnostic {
        range: cause.map(|label| analysis.range(label.span)).unwrap_or_default(),
        severity: Some(if found.is_error() { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING }),
        code: Some(NumberOrString::String(found.code.as_str().to_owned())),
        source: Some("cpss".to_owned()),
        message: found.message.clone() + &hint.unwrap_or_default(),
        related_information: Some(related).filter(|related| !related.is_empty()),
        tags: (found.code == Code::Unused).then(|| vec![DiagnosticTag::UNNECESSARY]),
        ..Diagnostic::default()
    };
    (cause.map_or(&analysis.main, |label| analysis.path(label.span.file)), diagnostic)
}
