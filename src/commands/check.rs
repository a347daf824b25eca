//! `cpss check`

use std::io::Write;

use cpss_compiler::Options;

use crate::Status;
use crate::arguments::{CheckArgs, Stage};

pub fn check(args: &CheckArgs, out: &mut impl Write) -> anyhow::Result<Status> {
    let Some(model) = super::compile(&args.model) else { return Ok(Status::Error) };
    let Some(executable) = model.lower(&model.network, &Options { queries: model.select(&[])?, trace: false }) else {
        return Ok(Status::Error);
    };
    if args.deep {
        let inspected = crate::interrupt::supervise(|observer| {
            cpss_exact::inspect(&model.network, args.states.settings(0.0), observer)
        })?;
        let warnings = match inspected {
            Ok(warnings) => warnings,
            Err(failure) => {
                model.report_with_trace(*failure);
                return Ok(Status::Error);
            }
        };
        if !warnings.is_empty() {
            warnings.into_iter().for_each(|warning| model.report_with_trace(warning));
            return Ok(Status::NotShown);
        }
    }
    match args.show {
        None if args.deep => {
            writeln!(out, "{}: no run can fault, and every protocol can always end", args.model.file.display())?
        }
        Some(Stage::Integrated) => write!(out, "{}", model.network)?,
        Some(Stage::Bytecode) => write!(out, "{executable}")?,
        None => writeln!(out, "{}: no errors", args.model.file.display())?,
    }
    Ok(Status::Fine)
}
