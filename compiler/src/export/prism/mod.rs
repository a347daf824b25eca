//! The PRISM language: a `ctmc`, or for Storm a Markov automaton if some steps take no time.

mod properties;

use std::fmt::Write;

use cpss_grammar::Diagnostic;
use cpss_runtime::bytecode::to_real;

use self::properties::Properties;
use super::formulas::{Dialect, Formulas};
use super::names::Names;
use super::{Export, Request, Target, one_line};
use crate::flatten::{Branch, Detail, Flat, Section, Sort, Term};

/// Of PRISM and of Storm, and the names that this export gives itself.
const RESERVED: &str = "A array bool C clock const ctmc double dtmc E endinit endinvariant endmodule endobservables \
    endrewards endsystem F false filter formula func G global I init int invariant label max maxmax maxmin mdp min \
    minmax minmin module nondeterministic observable observables of P Pmax Pmaxmax Pmaxmin Pmin Pminmax Pminmin pomdp \
    popta prob probabilistic pta R rate rewards Rmax Rmaxmax Rmaxmin Rmin Rminmax Rminmin S stochastic system true U W \
    X floor ceil round pow mod log multi ma ctmdp smg player endplayer atLeastOneOf atMostOneOf exactlyOneOf quantile \
    deadlock LRA MP T abs sgn FAST mission";

/// PRISM writes every formula out wherever it is used.
const MAX_EXPANDED_SIZE: u64 = 20_000_000;
/// How much faster the steps that should take no time are than all timers together, and than the shortest time bound.
const SPEED_UP: f64 = 1e4;

pub fn export(target: Target, request: &Request) -> Result<Export, Diagnostic> {
    let mut flat = target.flatten(request, Detail::Probabilities)?;
    let properties = Properties::new(target, request, &mut flat);
    let is_stuck = flat.terms.or(flat.is_deadlocked, flat.has_faulted);
    let roots: Vec<Term> = properties.terms().chain([is_stuck]).collect();
    if flat.command_terms().chain(roots.iter().copied()).map(|term| flat.terms.size(term)).fold(0, u64::saturating_add)
        > MAX_EXPANDED_SIZE
    {
        let largest =
            request.network.world.groups.iter().max_by_key(|group| group.members.len()).map(|group| group.span);
        return Err(target.refusal(
            largest.unwrap_or_default(),
            "formulas of this size",
            "make the model smaller with `--set`, or export to UPPAAL",
        ));
    }

    let formulas = Formulas::new(request.network, &flat, Dialect::Prism, Names::new(RESERVED), &roots);
    target.check_ints(&flat, &formulas)?;
    let mut writer =
        Writer { flat: &flat, formulas, is_automaton: target == Target::Storm && !flat.instant.is_empty() };
    let body = writer.module(is_stuck) + &properties.labels_and_rewards(&mut writer.formulas);
    let (model, queries) = (request.file("prism"), request.file("props"));
    let command = match target {
        Target::Storm => {
            format!("storm --prism {model} --prop {queries}{}", if writer.is_automaton { "" } else { " -pc" })
        }
        _ => format!("prism {model} {queries}"),
    };
    let (header, mut warnings) = (request.header("//", &command), properties.warnings.clone());
    let mut text = format!("{header}\n{}\n\n", if writer.is_automaton { "ma" } else { "ctmc" });
    if let Some((span, is_start)) = flat.unfolded.filter(|_| !writer.is_automaton) {
        let fast = fast_rate(&flat, properties.shortest_time);
        let steps = if is_start { "the steps of the start" } else { "the steps that follow this timer" };
        let error = format!(
            "each takes a mean time of 1/FAST = {:e} while all timers wait, so time bounds are that much tighter for each",
            1.0 / fast
        );
        warnings.push(
            target
                .approximation(span, &format!("{steps} should take no time, and {error}"))
                .hint("`--to storm` writes them exactly"),
        );
        text += &format!(
            "// Approximate: a ctmc has no steps that take no time. Of those that are marked FAST,\n// {error}.\nconst double FAST = {fast:?};\n\n"
        );
    }
    text += &writer.declarations();
    text += &body;
    Ok(Export { files: vec![("prism", text), ("props", format!("{header}\n{}", properties.text))], warnings })
}

/// A power of ten.
fn fast_rate(flat: &Flat, shortest_time: f64) -> f64 {
    let pace = Some(flat.top_rate.max(1.0 / shortest_time)).filter(|pace| *pace > 0.0).unwrap_or(1.0);
    // A start in parts takes one step for each.
    let steps = flat.instant.len().saturating_sub(flat.may_never_settle().into()).max(1) as f64;
    10f64.powf((SPEED_UP * steps * pace.clamp(1e-200, 1e200)).log10().ceil())
}

struct Writer<'f> {
    flat: &'f Flat,
    formulas: Formulas<'f>,
    is_automaton: bool,
}

impl Writer<'_> {
    /// Of what has been written so far.
    fn declarations(&self) -> String {
        let constants = self.formulas.constants.iter().map(|((_, word), name)| format!("const int {name} = {word};\n"));
        let formulas = self.formulas.definitions.values().map(|(name, text)| format!("formula {name} = {text};\n"));
        [constants.collect::<String>(), formulas.collect()]
            .iter()
            .filter(|group| !group.is_empty())
            .map(|group| format!("{group}\n"))
            .collect()
    }

    fn module(&mut self, is_stuck: Term) -> String {
        let mut text = "module mission\n".to_owned();
        for (index, name) in self.formulas.variables.clone() {
            let (cell, initial) = (&self.flat.cells[index], self.formulas.value(index, self.flat.initial[index]));
            let ty = if cell.sort() == Sort::Bool {
                "bool".to_owned()
            } else {
                format!("[{}..{}]", cell.values.hull().0, cell.values.hull().1)
            };
            let reals: Vec<String> = cell.reals.iter().map(|word| crate::explain::rounded(to_real(*word))).collect();
            let comment =
                if reals.is_empty() { String::new() } else { format!(" // a position among {}", reals.join(", ")) };
            let _ = writeln!(text, "  {name} : {ty} init {initial};{comment}");
        }
        if self.formulas.variables.is_empty() {
            let _ = writeln!(text, "  {} : bool init false;", self.formulas.names.fresh("unchanging"));
        }
        let flat = self.flat;
        let stuck = (is_stuck != Term::FALSE).then(|| self.formulas.conjunct(is_stuck));
        let comment = "// A state that nothing leaves is its own successor.";
        if self.is_automaton {
            let [settled, faulted] = [flat.is_settled, flat.has_faulted].map(|term| self.formulas.operand(term));
            let waits = if flat.has_faulted == Term::FALSE { settled } else { format!("({settled} | {faulted})") };
            let mut timed = self.guarded_branches(&flat.timed);
            timed.extend(stuck.map(|stuck| format!("{comment}\n    ({stuck} ? 1.0 : 0.0) : true")));
            // A model that never settles has no timed step, but a command needs a branch.
            timed.extend(timed.is_empty().then(|| "1.0 : true".to_owned()));
            let instant = self.guarded_branches(&flat.instant).join(" +\n    ");
            let _ = writeln!(
                text,
                "\n  <> {waits} ->\n    {};\n\n  [] !{waits} ->\n    {instant};",
                timed.join(" +\n    ")
            );
        } else {
            flat.timed.iter().for_each(|section| text += &self.section(section, ""));
            flat.instant.iter().for_each(|section| text += &self.section(section, "FAST * "));
            text.extend(stuck.map(|stuck| format!("\n  {comment}\n  [] {stuck} -> 1.0 : true;\n")));
        }
        text + "endmodule\n"
    }

    fn section(&mut self, section: &Section, factor: &str) -> String {
        let mut text = format!("\n  // {}\n", one_line(&section.title));
        for command in &section.commands {
            let guard = self.formulas.conjunct(command.guard);
            let branches: Vec<String> = command
                .branches
                .iter()
                .map(|branch| format!("{factor}{} : {}", self.formulas.operand(branch.weight), self.updates(branch)))
                .collect();
            let _ = writeln!(text, "  [] {guard}\n    -> {};", branches.join("\n     + "));
        }
        text
    }

    /// A Markov automaton gets one command of each kind. Two that take no time would be a free choice, and of two
    /// timed ones that lead to one state at one rate, Storm keeps only one.
    fn guarded_branches(&mut self, sections: &[Section]) -> Vec<String> {
        let mut branches = Vec::new();
        for section in sections {
            let first = branches.len();
            for command in &section.commands {
                let guard = self.formulas.conjunct(command.guard);
                branches.extend(command.branches.iter().map(|branch| {
                    format!("({guard} ? {} : 0.0) : {}", self.formulas.operand(branch.weight), self.updates(branch))
                }));
            }
            branches[first].insert_str(0, &format!("// {}\n    ", one_line(&section.title)));
        }
        branches
    }

    fn updates(&mut self, branch: &Branch) -> String {
        let updates = branch.updates.iter().map(|(cell, value)| {
            format!("({}' = {})", self.formulas.variables[cell].clone(), self.formulas.stored(*cell, *value))
        });
        updates.reduce(|all, next| all + " & " + &next).unwrap_or("true".to_owned())
    }
}
