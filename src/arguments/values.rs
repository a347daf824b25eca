//! Reads the values of options.

use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use cpss_compiler::export::Target;
use cpss_runtime::{Settings, Shard};

use crate::output::{self, Replaces};

pub const MAX_SHARDS: u64 = 100_000;

pub fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE, as in `--set LOSS=0.2`")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

pub fn target() -> impl TypedValueParser<Value = Target> {
    let named =
        |name: String| Target::ALL.iter().copied().find(|target| target.option() == name).ok_or("no such target");
    PossibleValuesParser::new(Target::ALL.iter().map(|target| target.option())).try_map(named)
}

/// Claims the file while the options are read, so before any long work.
pub fn report_file() -> impl TypedValueParser<Value = output::Target> {
    const EARLIER_REPORT: Replaces = Replaces::Only(
        |start| start.is_empty() || start.starts_with(cpss_report::OPENING.as_bytes()),
        "exists and is not a report; choose another name",
    );
    PathBufValueParser::new()
        .try_map(|path| output::Target::claim(path, EARLIER_REPORT).map_err(|error| format!("{error:#}")))
}

fn number_in(text: &str, range: std::ops::RangeInclusive<f64>, advice: &str) -> Result<f64, String> {
    let number = text.parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| format!("expected a number from {} to {}{advice}", range.start(), range.end()))
}

pub fn precision(text: &str) -> Result<f64, String> {
    number_in(text, Settings::PRECISIONS, "; plus or minus 1% is 0.01")
}

pub fn confidence(text: &str) -> Result<f64, String> {
    number_in(text, Settings::CONFIDENCES, "; 95% is 0.95")
}

pub fn time(text: &str) -> Result<f64, String> {
    number_in(text, 0.0..=1e15, "")
}

pub fn shard(text: &str) -> Result<Shard, String> {
    let numbers = text.split_once('/').and_then(|(number, count)| Some((number.parse().ok()?, count.parse().ok()?)));
    let numbers = numbers.filter(|(number, count)| (1..=*count).contains(number) && *count <= MAX_SHARDS);
    let shard = numbers.map(|(number, count): (u64, u64)| Shard { index: number - 1, count });
    shard.ok_or_else(|| format!("write K/N, as in `2/4`, with K from 1 to N and N at most {MAX_SHARDS}"))
}
