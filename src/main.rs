//! The `cpss` command. All IO is here; the work is done by the other crates.

mod arguments;
mod commands;
mod console;
mod diagnostics;
mod disk;
mod interrupt;
mod output;
mod report;
mod sheet;
mod slurm;
mod snapshot;

use std::io;
use std::process::ExitCode;

use clap::Parser;

use self::arguments::{Cli, Command};
use self::console::{Console, say};

/// The exit status.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Fine = 0,
    /// A verdict is false or undecided, or a file is not formatted.
    NotShown = 1,
    Error = 2,
}

fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(help) if !help.use_stderr() && help.print().is_ok() => return ExitCode::SUCCESS,
        Err(error) => {
            let _nowhere_to_report = error.use_stderr().then(|| error.print());
            return ExitCode::from(Status::Error as u8);
        }
    };
    output::survive_size_limit();
    let out = &mut Console::new();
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
    let delivered = out.deliver();
    let status = status.and_then(|status| Ok(delivered.map(|()| status)?)).unwrap_or_else(|error| {
        // A reader such as `head` has seen enough, which is worth no message.
        if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe) {
            say!("error: {error:#}");
        }
        Status::Error
    });
    ExitCode::from(status as u8)
}
