//! The `cpss` command. All IO is here; the work is done by the other crates.

mod arguments;
mod commands;
mod diagnostics;
mod disk;
mod interrupt;
mod report;
mod report_file;
mod sheet;
mod slurm;
mod snapshot;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::Parser;

use self::arguments::{Cli, Command};

/// The exit status.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Fine = 0,
    /// A verdict is false or undecided, or a file is not formatted.
    NotShown = 1,
    Error = 2,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let out = &mut BufWriter::new(io::stdout());
    let status = match &cli.command {
        Command::New(args) => commands::new(args, out),
        Command::Fmt(args) => commands::fmt(args, out),
        Command::Completions(args) => commands::completions(args, out),
        Command::Check(args) => commands::check(args, out),
        Command::Run(args) => commands::run(args, out),
        Command::Sweep(args) => commands::sweep(args, out),
        Command::Compare(args) => commands::compare(args, out),
        Command::Find(args) => commands::find(args, out),
        Command::Repair(args) => commands::repair(args, out),
        Command::Merge(args) => commands::merge(args, out),
        Command::Trace(args) => commands::trace(args, out),
        Command::Slice(args) => commands::slice(args, out),
        Command::Export(args) => commands::export(args, out),
        Command::Space(args) => commands::space(args, out),
        Command::Lsp { .. } => commands::lsp(),
    };
    let status = status.and_then(|status| Ok(out.flush().map(|()| status)?)).unwrap_or_else(|error| {
        // A reader such as `head` has seen enough, which is worth no message.
        if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe) {
            let _nowhere_to_report = writeln!(io::stderr(), "error: {error:#}");
        }
        Status::Error
    });
    ExitCode::from(status as u8)
}
