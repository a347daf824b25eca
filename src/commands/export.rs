//! `cpss export`

use std::fs;
use std::io::Write;

use anyhow::{Context, Result};
use cpss_compiler::export::{Request, Target, is_exported};
use cpss_compiler::slice::Slicer;

use crate::Status;
use crate::arguments::ExportArgs;
use crate::console::say;
use crate::output::{self, Replaces};

const EARLIER_EXPORT: Replaces = Replaces::Only(
    |start| is_exported(&String::from_utf8_lossy(start)),
    "exists, and cpss did not write it; add `--force` to replace it, or choose another directory with `-o`",
);

pub fn export(args: &ExportArgs, out: &mut impl Write) -> Result<Status> {
    let Some(model) = super::compile(&args.model) else { return Ok(Status::Error) };
    let stem = args.model.file.file_stem().unwrap_or_default().to_string_lossy();
    let queries = model.positions(&args.queries)?;
    // A drawing is of the whole model unless a query is named.
    let is_for_queries = if args.target == Target::Dot { !args.queries.is_empty() } else { !queries.is_empty() };
    let slice = Slicer::new(&model.network, is_for_queries && !args.no_slice).slice(&queries);
    let request = Request { network: &slice.network, queries: slice.queries(), stem: &stem };
    let export = match cpss_compiler::export::export(args.target, &request) {
        Ok(export) => export,
        Err(refusal) => {
            model.report(refusal);
            return Ok(Status::Error);
        }
    };
    model.slice_note(&slice).iter().for_each(|note| say!("{note}"));
    crate::diagnostics::show(&model.sources, &export.warnings, model.format);

    let directory = &args.directory;
    fs::create_dir_all(directory).with_context(|| format!("cannot create the directory {}", directory.display()))?;
    let mut files = Vec::new();
    for (extension, text) in export.files {
        let path = directory.join(format!("{stem}.{extension}"));
        files.push((output::Target::claim(path, EARLIER_EXPORT.unless_forced(args.force))?, text));
    }
    output::write_all(&files)?;
    files.iter().try_for_each(|(file, _)| writeln!(out, "wrote {}", file.path().display()))?;
    Ok(Status::Fine)
}
