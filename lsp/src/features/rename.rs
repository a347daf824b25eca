//! Renames a symbol, after checking each model that the edit touches as it would then be.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use cpss_compiler::index::{Symbol, SymbolKind};
use cpss_grammar::{Code, MAX_ERRORS, Span};
use lsp_types::{Location, Range, RenameParams, TextDocumentPositionParams, TextEdit, WorkspaceEdit};

use super::built_in;
use super::navigation::{Occurrence, occurrences};
use crate::analysis::{Analysis, Drafts};
use crate::declaration;
use crate::workspace::{Cursor, Workspace};

/// `distance` and generic code read these attributes without naming them.
const SPECIAL_ATTRIBUTES: [&str; 3] = ["length", "x", "y"];

pub fn prepare(workspace: &mut Workspace, params: TextDocumentPositionParams) -> Result<Range> {
    let cursor = workspace.cursor(&params)?;
    Ok(cursor.analysis.range(renamable(&cursor)?.0))
}

pub fn rename(workspace: &mut Workspace, params: RenameParams) -> Result<WorkspaceEdit> {
    let (cursor, new_name) = (workspace.cursor(&params.text_document_position)?, params.new_name.trim());
    let (_, symbol) = renamable(&cursor)?;
    let Symbol { name, kind, .. } = &cursor.analysis.index.symbols[symbol];
    ensure!(super::is_word(new_name), "`{new_name}` is not a name");
    ensure!(super::is_name(new_name), "`{new_name}` is a reserved word");
    ensure_not_special(new_name, *kind)?;

    let found = occurrences(workspace, &cursor.analysis, symbol);
    let drafts = renamed_texts(&found, new_name);
    let models = drafts.keys().flat_map(|path| workspace.models_with(path)).chain([cursor.analysis.clone()]);
    for (main, before) in models.map(|model| (model.main.clone(), model)).collect::<BTreeMap<_, _>>() {
        ensure_all_are_resolved(&before, [name, new_name])?;
        ensure_same_meaning(&before, &workspace.try_drafts(&main, &drafts), new_name)?;
    }
    let mut edit = WorkspaceEdit::default();
    for Occurrence { analysis, span, .. } in &found {
        let Location { uri, range } = workspace.location(analysis, *span).context("a file of the model has no URI")?;
        edit.changes.get_or_insert_default().entry(uri).or_default().push(TextEdit::new(range, new_name.to_owned()));
    }
    Ok(edit)
}

fn renamable(cursor: &Cursor) -> Result<(Span, usize)> {
    let (span, symbol) = cursor.name().context("there is nothing to rename here")?;
    let Symbol { name, kind, declared_at, .. } = &cursor.analysis.index.symbols[symbol];
    match declared_at {
        None if *kind == SymbolKind::Place => bail!("`{name}` comes from a map file"),
        None => bail!("`{name}` is built in"),
        Some(at) if cursor.analysis.is_library(at.file) => bail!("`{name}` belongs to the standard library"),
        Some(at) if *kind == SymbolKind::Attribute && is_sampled(&cursor.analysis, *at) => {
            bail!("the name `{name}` is part of the seed of its `sample`, which would choose other places")
        }
        Some(_) => ensure_not_special(name, *kind).map(|()| (span, symbol)),
    }
}

/// Whether the declaration of an attribute calls the built-in `sample`.
fn is_sampled(analysis: &Analysis, name: Span) -> bool {
    let whole = declaration::extent(analysis, name, SymbolKind::Attribute);
    let mut words = (0..analysis.tokens(name.file).len()).filter_map(|token| built_in::at(analysis, name.file, token));
    words.any(|(span, _)| whole.contains(span) && analysis.sources.text(span) == "sample")
}

fn ensure_not_special(name: &str, kind: SymbolKind) -> Result<()> {
    let is_special = kind == SymbolKind::Attribute && SPECIAL_ATTRIBUTES.contains(&name);
    ensure!(!is_special, "an attribute named `{name}` has a built-in meaning");
    Ok(())
}

fn renamed_texts(found: &[Occurrence], new_name: &str) -> Drafts {
    let mut drafts = Drafts::new();
    for Occurrence { analysis, span, .. } in found.iter().rev() {
        let draft =
            drafts.entry(analysis.path(span.file).to_owned()).or_insert_with(|| analysis.text(span.file).into());
        draft.replace_range(span.range(), new_name);
    }
    drafts
}

/// An error can hide a use from the checker. One that has nothing to do with these names does no harm.
fn ensure_all_are_resolved(model: &Analysis, names: [&str; 2]) -> Result<()> {
    let Some(error) = model.errors().next() else { return Ok(()) };
    let is_checked = model.errors().count() < MAX_ERRORS
        && model.errors().all(|error| !matches!(error.code, Code::InvalidToken | Code::Syntax | Code::Import));
    let files = model.file_ids().filter(|file| !model.is_library(*file));
    let mut spans =
        files.flat_map(|file| model.tokens(file).iter().map(move |(start, _, end)| Span::new(file, *start, *end)));
    let is_resolved = |span: Span| !names.contains(&model.sources.text(span)) || model.index.names.contains_key(&span);
    ensure!(
        is_checked && spans.all(is_resolved),
        "first fix the errors of `{}`: {}",
        title(&model.main),
        error.message
    );
    Ok(())
}

fn ensure_same_meaning(before: &Analysis, after: &Analysis, new_name: &str) -> Result<()> {
    let model = title(&before.main);
    if after.errors().count() > before.errors().count() {
        let is_new = |message: &&String| before.errors().all(|old| old.message != **message);
        let message = after.errors().map(|error| &error.message).find(is_new);
        bail!("that would break `{model}`: {}", message.map_or("it would have more errors", String::as_str));
    }
    ensure!(bindings(before) == bindings(after), "that would change what a use of `{new_name}` means in `{model}`");
    Ok(())
}

/// For each name in order, which of them declares it. A sound rename moves the names, and leaves this as it is.
fn bindings(model: &Analysis) -> Vec<Option<usize>> {
    let spans = Vec::from_iter(model.index.names.keys());
    let declarations = model.index.names.values().map(|symbol| model.index.symbols[*symbol].declared_at);
    declarations.map(|name| spans.binary_search(&&name?).ok()).collect()
}

fn title(path: &Path) -> std::ffi::os_str::Display<'_> {
    path.file_name().unwrap_or(path.as_os_str()).display()
}
