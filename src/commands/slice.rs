//! `cpss slice`, and the note by which other commands say what they have dropped.

use std::io::{self, Write};

use anyhow::{Result, bail};
use cpss_compiler::slice::{Item, Kind, Slice, Slicer};
use cpss_grammar::{Sources, Span, did_you_mean};

use super::Compiled;
use crate::Status;
use crate::arguments::{MessageFormat, SliceArgs};
use crate::diagnostics::Lines;
use crate::report::counted;

const HEADINGS: [(Kind, &str); 5] = [
    (Kind::Class, "classes"),
    (Kind::Interaction, "protocols and reactions of"),
    (Kind::Movement, "moves of"),
    (Kind::Timer, "timers"),
    (Kind::Variable, "variables"),
];
/// A note names this many things of a kind.
const NAMED: usize = 4;

pub fn slice(args: &SliceArgs, out: &mut impl Write) -> Result<Status> {
    let Some(model) = super::compile(&args.model) else { return Ok(Status::Error) };
    let (slicer, queries) = (Slicer::new(&model.network, true), model.positions(&args.queries)?);
    if queries.is_empty() {
        bail!("the model has no query to slice for");
    } else if args.dot {
        write!(out, "{}", slicer.dot(&model.sources, &queries))?;
    } else if let Some(name) = &args.why {
        explain(&model, &slicer, &queries, name, out)?;
    } else {
        for (title, are_kept) in [("kept", true), ("dropped", false)] {
            list(title, &slicer.items(&queries, are_kept), &model.sources, out)?;
        }
    }
    Ok(Status::Fine)
}

fn list(title: &str, items: &[Item], sources: &Sources, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{title}{}", if items.is_empty() { ": nothing" } else { "" })?;
    let mut lines = Lines::new(sources);
    for (kind, heading) in HEADINGS {
        let name = |item: &Item| match kind {
            Kind::Timer => {
                format!("{} at {}", item.name, position(&mut lines, sources, item.span)).trim_start().to_owned()
            }
            _ => item.name.clone(),
        };
        let names: Vec<String> = items.iter().filter(|item| item.kind == kind).map(name).collect();
        if !names.is_empty() {
            writeln!(out, "  {heading}: {}", names.join(", "))?;
        }
    }
    Ok(())
}

fn explain(model: &Compiled, slicer: &Slicer, queries: &[usize], name: &str, out: &mut impl Write) -> Result<()> {
    let names = slicer.names();
    if !names.iter().any(|known| known == name) {
        let advice = did_you_mean(name, names.iter().map(String::as_str));
        let advice = advice.as_deref().unwrap_or("constants and short functions are written out where they are used");
        bail!("the model has no class, deployment, protocol, variable or function `{name}`; {advice}");
    }
    let Some(chain) = slicer.chain(&model.sources, queries, name) else {
        return Ok(writeln!(out, "{name} is dropped")?);
    };
    let mut lines = Lines::new(&model.sources);
    for (index, reason) in chain.into_iter().enumerate() {
        let place = reason.span.map(|span| format!("  ({})", position(&mut lines, &model.sources, span)));
        writeln!(out, "{}{}{}", if index == 0 { "" } else { "  needs " }, reason.what, place.unwrap_or_default())?;
    }
    Ok(())
}

fn position(lines: &mut Lines, sources: &Sources, span: Span) -> String {
    let name = sources.file(span.file).path.file_name().unwrap_or_default();
    format!("{}:{}", name.display(), lines.position(span).0)
}

impl Compiled {
    /// Says in a line what a slice lacks, unless that is nothing or the messages are for a machine.
    pub(super) fn slice_note(&self, slice: &Slice) -> Option<String> {
        let describe = |(kind, heading): (Kind, &str)| {
            let names: Vec<&str> =
                slice.dropped.iter().filter(|item| item.kind == kind).map(|item| item.name.as_str()).collect();
            (!names.is_empty()).then(|| match kind {
                Kind::Timer => counted(names.len() as u64, "timer"),
                Kind::Variable => counted(names.len() as u64, "variable"),
                Kind::Class => abridged(&names),
                _ => format!("the {heading} {}", abridged(&names)),
            })
        };
        let dropped: Vec<String> = HEADINGS.into_iter().filter_map(describe).collect();
        let queries: Vec<&str> = slice.queries().into_iter().map(|query| query.name.as_str()).collect();
        (!dropped.is_empty() && self.format == MessageFormat::Human)
            .then(|| format!("note: the slice of {} drops {}", abridged(&queries), dropped.join("; ")))
    }
}

fn abridged(names: &[&str]) -> String {
    match names.split_at_checked(NAMED) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}
