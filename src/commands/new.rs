//! `cpss new`

use std::fs;
use std::io::Write;
use std::path;

use anyhow::{Context, Result, ensure};

use crate::Status;
use crate::arguments::NewArgs;
use crate::output::{Replaces, Target};

const MODEL: &str = include_str!("new.cpss");

pub fn new(args: &NewArgs, out: &mut impl Write) -> Result<Status> {
    let mut path = args.name.clone();
    ensure!(
        path.file_name().is_some() && !path.to_string_lossy().ends_with(path::is_separator),
        "`{}` names a directory; give the model a name, as in `cpss new patrol`",
        path.display()
    );
    if path.extension() != Some("cpss".as_ref()) {
        path.add_extension("cpss");
    }
    let directory = path.parent().map_or(Ok(()), fs::create_dir_all);
    directory.with_context(|| format!("cannot create {}: its directory cannot be made", path.display()))?;
    Target::claim(&path, Replaces::Only(|_| false, "cannot be created, as it exists; choose another name"))?
        .write(MODEL)?;
    let name = path.to_string_lossy();
    writeln!(out, "wrote {name}\nTo run it: cpss run {}", shell_words::quote(&name))?;
    Ok(Status::Fine)
}
