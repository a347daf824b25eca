//! `cpss export`

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cpss_compiler::export::{Request, Target, is_exported};
use cpss_compiler::slice::Slicer;

use crate::Status;
use crate::arguments::ExportArgs;

/// The mark of an exported file lies within this many bytes of its start.
const HEADER_BYTES: u64 = 8192;

pub fn export(args: &ExportArgs, out: &mut impl Write) -> Result<Status> {
    let Some(model) = super::compile(&args.model)? else { return Ok(Status::Error) };
    let stem = args.model.file.file_stem().unwrap_or_default().to_string_lossy();
    let queries = model.positions(&args.queries)?;
    // A drawing is of the whole model unless a query is named.
    let is_for_queries = if args.target == Target::Dot { !args.queries.is_empty() } else { !queries.is_empty() };
    let slice = Slicer::new(&model.network, is_for_queries && !args.no_slice).slice(&queries);
    let request = Request { network: &slice.network, queries: slice.queries(), stem: &stem };
    let export = match cpss_compiler::export::export(args.target, &request) {
        Ok(export) => export,
        Err(refusal) => return model.report(refusal).map(|()| Status::Error),
    };
    model.slice_note(&slice).iter().try_for_each(|note| writeln!(io::stderr(), "{note}"))?;
    crate::diagnostics::show(&model.sources, &export.warnings, model.format)?;

    let path = |extension: &str| args.directory.join(format!("{stem}.{extension}"));
    let files: Vec<_> = export.files.into_iter().map(|(extension, text)| (path(extension), text)).collect();
    files.iter().try_for_each(|(path, _)| ensure_replaceable(path, args.force))?;
    write_all_or_none(&args.directory, &files)?;
    files.iter().try_for_each(|(path, _)| writeln!(out, "wrote {}", path.display()))?;
    Ok(Status::Fine)
}

fn ensure_replaceable(path: &Path, force: bool) -> Result<()> {
    let Ok(metadata) = fs::symlink_metadata(path) else { return Ok(()) };
    crate::disk::check_is_no_input(path)?;
    ensure!(!metadata.is_dir(), "{} is a directory; choose another directory with `-o`", path.display());
    ensure!(
        force || metadata.is_file() && start_of(path).is_ok_and(|start| is_exported(&start)),
        "{} exists, and cpss did not write it; add `--force` to replace it, or choose another directory with `-o`",
        path.display()
    );
    Ok(())
}

fn start_of(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(HEADER_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Every file is written in full under another name before any is renamed into place.
fn write_all_or_none(directory: &Path, files: &[(PathBuf, String)]) -> Result<()> {
    let failure = |path: &Path| format!("cannot write {}", path.display());
    fs::create_dir_all(directory).with_context(|| format!("cannot create the directory {}", directory.display()))?;
    let staging = tempfile::Builder::new().prefix(".cpss-").tempdir_in(directory);
    let staging = staging.with_context(|| failure(directory))?;
    let staged = |age: &str, index: usize| staging.path().join(format!("{age}{index}"));
    for (index, (path, text)) in files.iter().enumerate() {
        fs::write(staged("new", index), text).with_context(|| failure(path))?;
        if path.is_file() {
            fs::copy(path, staged("old", index)).with_context(|| failure(path))?;
        }
    }
    for (index, (path, _)) in files.iter().enumerate() {
        if let Err(error) = fs::rename(staged("new", index), path) {
            for (index, (path, _)) in files[..index].iter().enumerate() {
                let _nothing_more_to_try = fs::rename(staged("old", index), path).or_else(|_| fs::remove_file(path));
            }
            return Err(error).with_context(|| failure(path));
        }
    }
    Ok(())
}
