//! Repairs, each as its edits, a diff, and its effect on the other queries.

use std::fmt::{Display, Formatter, Result};
use std::path::PathBuf;

use cpss_compiler::model::Query;
use cpss_repair::{Change, Problem, Repair, Repairs, Vacuity};
use cpss_runtime::Settings;
use serde_json::{Value, json};
use similar::TextDiff;

use super::text::{finding_lines, verdict_words};
use super::{Finding, assurance, counted};
use crate::arguments::RepairArgs;

const CONTEXT_LINES: usize = 1;

/// The answer to each query that is no `verify`, or why there is none.
pub type Effects = Vec<(Query, std::result::Result<Finding, String>)>;

pub struct RepairReport<'a> {
    args: &'a RepairArgs,
    preserved: Vec<&'a str>,
    settings: Settings,
    /// Absent if the query holds as it is.
    pub repairs: Option<Repairs>,
    /// How many were found, of which only the first may be listed.
    pub total: usize,
    pub before: Effects,
    pub after: Vec<Effects>,
    pub was_interrupted: bool,
    pub written: Vec<PathBuf>,
}

fn diff(Change { path, before, after }: &Change) -> String {
    let name = path.display().to_string();
    TextDiff::from_lines(before, after).unified_diff().context_radius(CONTEXT_LINES).header(&name, &name).to_string()
}

fn vacuity(repair: &Repair) -> Option<String> {
    repair.vacuity.as_ref().map(|vacuity| match vacuity {
        Vacuity::Premise(premise) => format!("`{premise}` is never true where it counts"),
        Vacuity::Frozen => "nothing can happen any more".to_owned(),
    })
}

fn answer((query, finding): &(Query, std::result::Result<Finding, String>)) -> String {
    match finding {
        Ok(finding @ Finding::Computed(computed)) => {
            let verdict = verdict_words(query, finding).map(|verdict| format!(" ({verdict})"));
            format!("{:.5}{}", computed.value, verdict.unwrap_or_default())
        }
        Ok(finding) => finding_lines(query, finding).swap_remove(0).replace("  ", " "),
        Err(reason) => format!("no answer ({reason})"),
    }
}

fn answers_as_json(effects: &Effects) -> Value {
    let entry = |(query, finding): &(Query, std::result::Result<Finding, String>)| match finding {
        Ok(finding) => {
            let summary = finding.summary(query);
            let interval = summary.interval.map(|interval| [interval.low, interval.high]);
            json!({
                "name": query.name, "estimate": summary.estimate, "interval": interval, "runs": summary.runs,
                "verdict": verdict_words(query, finding),
            })
        }
        Err(reason) => json!({ "name": query.name, "error": reason }),
    };
    effects.iter().map(entry).collect()
}

impl<'a> RepairReport<'a> {
    pub fn new(args: &'a RepairArgs, problem: &'a Problem, settings: Settings) -> RepairReport<'a> {
        let (repairs, total, before, after, was_interrupted, written) = Default::default();
        let preserved = problem.preserved().collect();
        RepairReport { args, preserved, settings, repairs, total, before, after, was_interrupted, written }
    }

    /// What was found, and no more than was proved.
    fn conclusion(&self, repairs: &Repairs) -> Vec<String> {
        let (query, edits) = (&self.args.query, |count: usize| counted(count as u64, "edit"));
        let within = if self.args.is_restricted() { " that the options allow" } else { "" };
        let size = repairs.found.first().map(|repair| repair.steps.len());
        let is_proved = repairs.none_up_to + 1 >= size.unwrap_or(usize::from(self.args.max_edits) + 1);
        let mut lines = vec![match size {
            Some(size) if is_proved => {
                let count = format!("{}{}", if repairs.has_all { "" } else { "at least " }, self.total);
                let (noun, verb) = if self.total == 1 { ("repair", "has") } else { ("repairs", "have") };
                format!("{query} does not hold; {count} smallest {noun}{within} {verb} {}", edits(size))
            }
            Some(size) => {
                let found = counted(self.total as u64, "repair");
                format!("{query} does not hold; found {found} of {}, but there may be a smaller one", edits(size))
            }
            None if is_proved => format!(
                "{query} does not hold, and there is no repair of at most {}{within}",
                edits(repairs.none_up_to)
            ),
            None => format!("{query} does not hold; no repair was found, but the search was not complete"),
        }];
        if !is_proved {
            lines.extend(
                (repairs.none_up_to > 0)
                    .then(|| format!("there is none of at most {}{within}", edits(repairs.none_up_to))),
            );
            lines.extend(
                repairs.was_cut.then(|| format!("the search was cut at `--max-checks {}`", self.args.max_checks)),
            );
            lines.extend(
                (repairs.undecided > 0)
                    .then(|| format!("`verify` left {} undecided", counted(repairs.undecided, "candidate"))),
            );
        }
        lines.extend(self.was_interrupted.then(|| "it was interrupted, so nothing is written".to_owned()));
        if size.is_some() && !self.preserved.is_empty() {
            lines.push(format!("still true after each: {}", self.preserved.join(", ")));
        }
        lines
    }

    pub fn to_json(&self) -> Value {
        let mut object =
            json!({ "query": self.args.query, "holds": self.repairs.is_none(), "preserved": self.preserved });
        let Some(repairs) = &self.repairs else { return object };
        let repair = |(repair, after): (&Repair, &Effects)| {
            json!({
                "edits": repair.steps, "instructions": repair.instructions, "vacuous": vacuity(repair),
                "diff": repair.changes.iter().map(diff).collect::<String>(), "queries": answers_as_json(after),
            })
        };
        object["repairs"] = repairs.found.iter().zip(&self.after).map(repair).collect();
        object["smallest"] = repairs.found.first().map(|repair| repair.steps.len() <= repairs.none_up_to + 1).into();
        object["none_up_to"] = repairs.none_up_to.into();
        object["complete"] = (repairs.has_all && self.total == repairs.found.len()).into();
        object["checks"] = repairs.checks.into();
        object["undecided"] = repairs.undecided.into();
        object["cut"] = repairs.was_cut.into();
        object["interrupted"] = self.was_interrupted.into();
        object["queries"] = answers_as_json(&self.before);
        object["written"] = self.written.iter().map(|path| path.display().to_string()).collect();
        object
    }

    fn write_repair(&self, f: &mut Formatter, number: usize, repair: &Repair, after: &Effects) -> Result {
        writeln!(f, "\nrepair {number}{}", vacuity(repair).map(|why| format!(", vacuous: {why}")).unwrap_or_default())?;
        repair.steps.iter().try_for_each(|step| writeln!(f, "  {step}"))?;
        if !repair.instructions.is_empty() {
            writeln!(f, "  R-TNCES: {}", repair.instructions.join(" + "))?;
        }
        for effect @ (query, _) in after {
            let before = self.before.iter().find(|(other, _)| other.name == query.name);
            let before = before.map(|before| format!("from {} to ", answer(before))).unwrap_or_default();
            writeln!(f, "  {}: {before}{}", query.name, answer(effect))?;
        }
        repair.changes.iter().try_for_each(|change| write!(f, "{}", diff(change)))
    }
}

impl Display for RepairReport<'_> {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let Some(repairs) = &self.repairs else {
            return writeln!(f, "{} holds already, so there is nothing to repair or to write", self.args.query);
        };
        self.conclusion(repairs).iter().try_for_each(|line| writeln!(f, "{line}"))?;
        for (index, (repair, after)) in repairs.found.iter().zip(&self.after).enumerate() {
            self.write_repair(f, index + 1, repair, after)?;
        }
        let is_simulated = self.after.iter().flatten().any(|(_, finding)| matches!(finding, Ok(Finding::Estimated(_))));
        let has_more = self.total > repairs.found.len() || self.total > 0 && !repairs.has_all && !self.args.all;
        let mut notes =
            Vec::from_iter(has_more.then(|| "`--all` looks for all repairs of this size, and lists them".to_owned()));
        notes.extend(is_simulated.then(|| assurance(self.settings)));
        notes.extend(self.written.iter().map(|path| format!("wrote {}", path.display())));
        if notes.is_empty() { Ok(()) } else { writeln!(f, "\n{}", notes.join("\n")) }
    }
}
