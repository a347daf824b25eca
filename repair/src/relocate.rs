//! Moves a repaired model to another path. The other files that it changes go beside it, and relative paths follow.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use cpss_compiler::Network;
use cpss_grammar::ast::{Expr, ExprKind, Import, Item};
use cpss_grammar::{FileId, Span};

use crate::draft::{Draft, Texts};
use crate::edit::Edit;
use crate::inventory::is_call_of;
use crate::judge::Judge;
use crate::patch;

/// A file to write.
pub struct Output {
    /// The file that it is a new version of.
    pub origin: PathBuf,
    /// Where it goes.
    pub path: PathBuf,
    /// Its contents.
    pub text: String,
}

/// The model itself comes first.
pub fn relocate(judge: &Judge, edits: &[Edit], path: PathBuf) -> Result<Vec<Output>, String> {
    let (files, model, (draft, _)) = (judge.request.files, &judge.request.path, judge.draft(edits));
    let in_place = files.identify(&path) == files.identify(model);
    let mut moved = vec![model.clone()];
    moved.extend(draft.changes().into_iter().map(|change| change.path).filter(|changed| changed != model));
    let sources = judge.sources.files().iter().filter(|file| !file.is_library);
    let named: BTreeMap<&PathBuf, _> =
        sources.map(|file| (&file.path, paths_in(draft.text(&file.path).unwrap_or_default()))).collect();
    let identity = |file: &Path, written: &str| files.identify(&files.identify(directory(file)).join(written));
    // A file that names a moved one has to change, and so to move.
    while let Some((file, _)) =
        named.iter().filter(|(file, _)| !in_place && !moved.contains(file)).find(|(file, paths)| {
            paths.iter().any(|(written, _)| moved.iter().any(|other| files.identify(other) == identity(file, written)))
        })
    {
        moved.push((*file).clone());
    }

    let is_as_read = |file: &&PathBuf| files.read(file).ok().as_ref() == judge.inventory.texts.get(*file);
    if let Some(edited) = moved.iter().find(|file| in_place && !is_as_read(file)) {
        return Err(format!("{} was changed during the search, so it is not replaced", edited.display()));
    }

    let mut outputs: Vec<Output> = Vec::new();
    for origin in moved {
        let beside = |suffix: Option<&std::ffi::OsStr>| path.with_extension(suffix.unwrap_or_default());
        let choices = [path.clone(), beside(origin.extension()), beside(origin.file_name())];
        let free = choices.into_iter().find(|choice| outputs.iter().all(|output| output.path != *choice));
        let path = if in_place { Some(origin.clone()) } else { free };
        let path = path.ok_or_else(|| format!("the repair changes two files named like {}", origin.display()))?;
        outputs.push(Output { text: draft.text(&origin).unwrap_or_default().to_owned(), origin, path });
    }
    let destinations: BTreeMap<PathBuf, PathBuf> =
        outputs.iter().map(|output| (files.identify(&output.origin), output.path.clone())).collect();
    for Output { origin, path, text } in outputs.iter_mut().filter(|_| !in_place) {
        let home = files.identify(directory(path));
        let mut patches = Vec::new();
        for (written, span) in named.get(origin).into_iter().flatten() {
            let target = identity(origin, written);
            let new = match destinations.get(&target) {
                Some(destination) => destination.file_name().map(PathBuf::from),
                None if Path::new(written).is_absolute() || home == files.identify(directory(origin)) => continue,
                None => pathdiff::diff_paths(&target, &home),
            };
            let new = new.and_then(|new| Some(new.to_str()?.replace(std::path::MAIN_SEPARATOR, "/")));
            let new = new.filter(|new| !new.contains(['"', '\n', '\r']));
            patches.push((
                span.range(),
                format!("\"{}\"", new.ok_or_else(|| format!("a model cannot spell the new path of {written}"))?),
            ));
        }
        patch::apply(text, patches);
    }

    let no_texts = Texts::new();
    let mut there = Draft::new(files, &no_texts);
    there.changed = outputs.iter().map(|output| (output.path.clone(), output.text.clone())).collect();
    match judge.confirm_at(&there, &outputs[0].path).zip(judge.network_of(edits)) {
        Some((written, checked)) if has_same_spaces(&written, &checked) => Ok(outputs),
        _ => Err(format!(
            "at {} the model would not read the same files, as one is named by `--set` or by a computed path, or was \
             changed meanwhile; write it into its own directory, or over itself with `--force`",
            path.display()
        )),
    }
}

fn has_same_spaces(one: &Network, other: &Network) -> bool {
    let (one, other) = (&one.world, &other.world);
    one.spaces.iter().map(|space| space.map.graph.links()).eq(other.spaces.iter().map(|space| space.map.graph.links()))
        && one.attrs.iter().map(|attr| &attr.values).eq(other.attrs.iter().map(|attr| &attr.values))
}

fn directory(file: &Path) -> &Path {
    file.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."))
}

/// The strings that name a file: in an `import`, or in a `load` directly or through a constant.
fn paths_in(text: &str) -> Vec<(String, Span)> {
    let items = cpss_grammar::parse(FileId::default(), text).0;
    let literal =
        |expr: &Expr| if let ExprKind::String(path) = &expr.kind { Some((path.clone(), expr.span)) } else { None };
    let constant = |expr: &Expr| {
        items.iter().find_map(|item| match item {
            Item::Const(constant) if constant.name.text == expr.as_name()?.text => literal(&constant.value),
            _ => None,
        })
    };
    let mut paths = Vec::new();
    for item in &items {
        let mut pending = Vec::new();
        match item {
            Item::Import(Import::File(path)) => paths.push((path.text.clone(), path.span)),
            Item::Space(space) => pending.extend(&space.source),
            _ => {}
        }
        while let Some(expr) = pending.pop() {
            let (ExprKind::Call(_, args), true) = (&expr.kind, is_call_of(expr, "load")) else {
                pending.extend(expr.kind.children());
                continue;
            };
            let is_path = |(index, arg): &(usize, &cpss_grammar::ast::Arg)| {
                arg.name.as_ref().map_or(*index < 2, |name| ["file", "places"].contains(&name.text.as_str()))
            };
            let values = args.iter().enumerate().filter(is_path).map(|(_, arg)| &arg.value);
            paths.extend(values.filter_map(|value| literal(value).or_else(|| constant(value))));
        }
    }
    paths.sort_by_key(|(_, span)| *span);
    paths.dedup();
    paths
}
