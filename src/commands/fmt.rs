//! `cpss fmt`

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cpss_grammar::{MAX_SOURCE_BYTES, SourceFile, Sources};
use walkdir::{DirEntry, WalkDir};

use crate::arguments::FmtArgs;
use crate::console::{Console, say};
use crate::disk::TextFile;
use crate::output::{Replaces, Target};
use crate::{Status, diagnostics};

/// A file that cannot be formatted is reported, and does not stop the others.
pub fn fmt(args: &FmtArgs, out: &mut Console) -> Result<Status> {
    out.defer_failure();
    let mut worst = Status::Fine;
    for path in args.paths.iter().flat_map(|path| models_in(path)) {
        let status = match path.and_then(|path| Ok((format_file(&path, args)?, path))) {
            Ok((Outcome::Unchanged, _)) => Status::Fine,
            Ok((Outcome::Invalid, _)) => Status::Error,
            Ok((Outcome::Changed, path)) if args.check => {
                writeln!(out, "{} is not formatted", path.display()).map(|()| Status::NotShown)?
            }
            Ok((Outcome::Changed, path)) => writeln!(out, "formatted {}", path.display()).map(|()| Status::Fine)?,
            Err(error) => {
                say!("error: {error:#}");
                Status::Error
            }
        };
        // Ctrl-C may end the process before the next file.
        out.flush()?;
        worst = worst.max(status);
    }
    Ok(worst)
}

enum Outcome {
    Unchanged,
    Changed,
    Invalid,
}

/// The path itself, or the `.cpss` files below a directory. The search passes over hidden entries and symbolic links.
fn models_in(path: &Path) -> Vec<Result<PathBuf>> {
    if !path.is_dir() {
        return vec![Ok(path.to_owned())];
    }
    let is_visible = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let is_model = |entry: &DirEntry| entry.file_type().is_file() && entry.path().extension() == Some("cpss".as_ref());
    let entries = WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_visible);
    entries.filter(|entry| entry.as_ref().map_or(true, is_model)).map(|entry| Ok(entry?.into_path())).collect()
}

fn format_file(path: &Path, args: &FmtArgs) -> Result<Outcome> {
    let file = read_model(path).with_context(|| format!("cannot read {}", path.display()))?;
    match cpss_grammar::format(&file.text) {
        Ok(formatted) if formatted == file.text => Ok(Outcome::Unchanged),
        Ok(_) if args.check => Ok(Outcome::Changed),
        Ok(text) => {
            Target::claim(path, Replaces::Original)?.write(TextFile { text, ..file }.encode())?;
            Ok(Outcome::Changed)
        }
        Err(errors) => {
            let mut sources = Sources::default();
            sources.add(SourceFile { path: path.to_owned(), text: file.text, is_library: false });
            diagnostics::show(&sources, &errors, args.message_format);
            Ok(Outcome::Invalid)
        }
    }
}

fn read_model(path: &Path) -> Result<TextFile> {
    ensure!(fs::metadata(path)?.is_file(), "it is not a regular file");
    let file = TextFile::read(path)?;
    ensure!(file.text.len() <= MAX_SOURCE_BYTES, "it is over {} MB", MAX_SOURCE_BYTES >> 20);
    Ok(file)
}
