//! NuSMV: what can happen, as a total transition relation with CTL specifications.
//!
//! An input names the branch that is taken. Where settling takes steps of its own, each operator is made to pass over
//! the states that have not settled.

use std::fmt::Write;

use cpss_grammar::Diagnostic;
use indexmap::IndexMap;

use super::formulas::{Dialect, Formulas, joined};
use super::names::Names;
use super::{Export, Request, Target, one_line};
use crate::flatten::{Detail, Flat, Sort, Term};
use crate::model::{Ctl, Quantifier, Query, QueryKind};

/// NuSMV's words, and the names that this export gives itself.
const RESERVED: &str = "A ABF ABG abs AF AG array ASSIGN AX bool boolean BU case COMPASSION COMPID COMPUTE COMPWFF \
    CONSTANTS CONSTRAINT count CTLSPEC CTLWFF DEFINE E EBF EBG EF EG esac EX extend F FAIRNESS FALSE FROZENVAR FUN G H \
    IN in INIT init integer INVAR INVARSPEC ISA ITYPE IVAR JUSTICE LTLSPEC LTLWFF MAX max MDEFINE MIN min MIRROR mod \
    MODULE NAME next NEXTWFF O of PRED PREDICATES process PSLSPEC PSLWFF READ real resize S self signed SIMPWFF sizeof \
    SPEC swconst T toint TRANS TRUE U union unsigned uwconst V VAR Word word word1 WRITE X xnor xor Y Z floor main \
    running step can_step settled deadlock is_unfair";

struct Writer<'f> {
    flat: &'f Flat,
    formulas: Formulas<'f>,
    /// Some specification speaks of endless paths, and those that never settle must not count.
    needs_fairness: bool,
}

pub fn export(request: &Request) -> Result<Export, Diagnostic> {
    let mut flat = Target::Nusmv.flatten(request, Detail::Possibilities)?;
    let faulted = flat.any_fault();
    let roots: Vec<Term> =
        flat.atoms.iter().flatten().flatten().copied().chain([flat.is_deadlocked, faulted]).collect();
    let mut names = Names::new(RESERVED);
    let own_names: Vec<String> = request.queries.iter().map(|query| names.fresh(&query.name)).collect();
    let formulas = Formulas::new(request.network, &flat, Dialect::Nusmv, names, &roots);
    Target::Nusmv.check_ints(&flat, &formulas)?;
    let is_about_endless_paths =
        |query: &&Query| matches!(&query.kind, QueryKind::Verify(formula) if is_endless(formula));
    let needs_fairness = flat.may_never_settle() && request.queries.iter().any(is_about_endless_paths);
    let mut writer = Writer { flat: &flat, formulas, needs_fairness };

    let (mut specifications, mut warnings) = (String::new(), Vec::new());
    for ((query, atoms), name) in request.queries.iter().zip(&flat.atoms).zip(own_names) {
        let reason = match (&query.kind, atoms) {
            (QueryKind::Verify(formula), Ok(atoms)) => {
                let formula = writer.formula(formula, &mut atoms.iter().copied());
                let formula = writer.once_settled("A", formula);
                let formula = if needs_fairness { format!("is_unfair | ({formula})") } else { formula };
                let _ = writeln!(specifications, "CTLSPEC NAME {name} := {formula};");
                continue;
            }
            (QueryKind::Verify(_), Err(refusal)) => format!("it uses {}", refusal.what),
            _ => "NuSMV has no probabilities".to_owned(),
        };
        let _ = writeln!(specifications, "-- {name} is left out: {reason}");
        warnings.push(Target::Nusmv.omission(query, &reason));
    }
    specifications += &writer.fault_check(faulted);
    let (variables, transitions) = (writer.variables(), writer.transitions());
    let text = request.header("--", &format!("NuSMV {}", request.file("smv")))
        + "\nMODULE main\n"
        + &variables
        + &writer.definitions()
        + &transitions;
    Ok(Export { files: vec![("smv", text + "\n" + &specifications)], warnings })
}

/// Whether the formula speaks of paths without end.
fn is_endless(formula: &Ctl) -> bool {
    crate::with_stack(|| match formula {
        Ctl::Finally(Quantifier::All, _) | Ctl::Globally(Quantifier::Exists, _) | Ctl::Until(Quantifier::All, _) => {
            true
        }
        Ctl::Atom(_) | Ctl::Deadlock => false,
        Ctl::Not(inner) | Ctl::Next(_, inner) | Ctl::Finally(_, inner) | Ctl::Globally(_, inner) => is_endless(inner),
        Ctl::And(pair) | Ctl::Or(pair) | Ctl::Until(_, pair) => pair.iter().any(is_endless),
    })
}

impl Writer<'_> {
    fn fault_check(&mut self, faulted: Term) -> String {
        if faulted == Term::FALSE && !self.flat.may_never_settle() {
            return String::new();
        }
        let (name, faulted) = (self.formulas.names.fresh("no_fault"), self.formulas.operand(faulted));
        // Every run exists with `is_unfair` too, where no fairness hides those that never settle.
        let specification = match self.flat.may_never_settle() {
            true => format!("CTLSPEC NAME {name} := AG (!{faulted} & EF settled)"),
            false => format!("INVARSPEC NAME {name} := !{faulted}"),
        };
        format!(
            "\n-- If a fault can happen, such as a value outside its range, the verdicts above mean nothing.\n{specification};\n"
        )
    }

    fn branch_count(&self) -> usize {
        self.flat.commands().map(|command| command.branches.len()).sum()
    }

    fn variables(&mut self) -> String {
        let mut text =
            format!("\nIVAR\n  step : 0..{}; -- which of the branches below is taken\n", self.branch_count().max(1));
        self.formulas.coins.iter().for_each(|coin| text += &format!("  {coin} : boolean;\n"));
        let (mut declarations, mut initial) = (String::new(), String::new());
        for (index, name) in self.formulas.variables.clone() {
            let cell = &self.flat.cells[index];
            let ty = if cell.sort() == Sort::Bool {
                "boolean".to_owned()
            } else {
                format!("{}..{}", cell.values.hull().0, cell.values.hull().1)
            };
            let _ = writeln!(declarations, "  {name} : {ty};");
            let _ = writeln!(initial, "  init({name}) := {};", self.formulas.value(index, self.flat.initial[index]));
        }
        if declarations.is_empty() {
            let name = self.formulas.names.fresh("unchanging");
            (declarations, initial) = (format!("  {name} : boolean;\n"), format!("  {name} := FALSE;\n"));
        }
        if self.needs_fairness {
            text +=
                "\nFROZENVAR\n  is_unfair : boolean; -- lifts the fairness, for the check that every run can settle\n";
        }
        format!("{text}\nVAR\n{declarations}\nASSIGN\n{initial}")
    }

    /// Must come last, as it has what the rest has used.
    fn definitions(&mut self) -> String {
        let own = [("settled", self.flat.is_settled), ("deadlock", self.flat.is_deadlocked)]
            .map(|(name, term)| format!("  {name} := {};\n", self.formulas.text(term)));
        let constants = self.formulas.constants.iter().map(|((_, word), name)| format!("  {name} := {word};\n"));
        let terms = self.formulas.definitions.values().map(|(name, text)| format!("  {name} := {text};\n"));
        constants.chain(terms).chain(own).fold("\nDEFINE\n".to_owned(), |text, line| text + &line)
    }

    /// Goes on from the definitions with those of the guards.
    /// `ASSIGN` would refuse an update that could leave its range in a state where the guard rules that out.
    fn transitions(&mut self) -> String {
        let (mut guards, mut cases, mut all) = (String::new(), String::new(), vec!["FALSE".to_owned()]);
        let (mut updates, mut step): (IndexMap<(usize, Term), Vec<String>>, usize) = (IndexMap::new(), 0);
        for section in self.flat.timed.iter().chain(&self.flat.instant) {
            let _ = writeln!(guards, "  -- {}", one_line(&section.title));
            for command in &section.commands {
                let (first, name) = (step + 1, self.formulas.names.fresh(&format!("can_step_{}", step + 1)));
                for branch in &command.branches {
                    step += 1;
                    branch.updates.iter().for_each(|update| updates.entry(*update).or_default().push(step.to_string()));
                }
                let steps = if first == step { format!("step = {step}") } else { format!("step in {first}..{step}") };
                let _ = writeln!(guards, "  {name} := {};", self.formulas.text(command.guard));
                let _ = writeln!(cases, "  {steps} : {name};");
                all.push(name);
            }
        }
        let mut text = format!(
            "{guards}  can_step := {};\n\nTRANS case\n{cases}",
            joined(all.split_off(usize::from(step > 0)), "|")
        );
        text += "  TRUE : !can_step; -- a state that nothing leaves is its own successor\nesac\n";
        updates.sort_by_key(|(cell, _), _| *cell);
        let mut updates = updates.into_iter().peekable();
        for (cell, name) in self.formulas.variables.clone() {
            let _ = writeln!(text, "\nTRANS next({name}) = case");
            while let Some(((_, value), steps)) = updates.next_if(|((updated, _), _)| *updated == cell) {
                let steps = if let [only] = &steps[..] {
                    format!("step = {only}")
                } else {
                    format!("step in {{{}}}", steps.join(", "))
                };
                let _ = writeln!(text, "  {steps} : {};", self.formulas.stored(cell, value));
            }
            let _ = writeln!(text, "  TRUE : {name};\nesac");
        }
        if self.needs_fairness {
            let faulted = if self.flat.has_faulted == Term::FALSE {
                String::new()
            } else {
                format!(" | {}", self.formulas.text(self.flat.has_faulted))
            };
            let _ = writeln!(
                text,
                "\n-- A loop that takes no time ends with probability 1.\nFAIRNESS is_unfair | settled{faulted}"
            );
        }
        text
    }

    /// The formula in the first settled state from here on, on all paths (`A`) or on some (`E`).
    fn once_settled(&self, quantifier: &str, formula: String) -> String {
        match quantifier {
            _ if self.flat.instant.is_empty() => formula,
            "A" => format!("!E [ !settled U settled & !({formula}) ]"),
            _ => format!("E [ !settled U settled & ({formula}) ]"),
        }
    }

    fn formula(&mut self, formula: &Ctl, atoms: &mut dyn Iterator<Item = Term>) -> String {
        let has_instant_steps = !self.flat.instant.is_empty();
        let mut operand = |inner: &Ctl| format!("({})", crate::with_stack(|| self.formula(inner, atoms)));
        let reached = |text: String| if has_instant_steps { format!("(settled & {text})") } else { text };
        let held = |text: String| if has_instant_steps { format!("(!settled | {text})") } else { text };
        let letter = |quantifier: &Quantifier| if *quantifier == Quantifier::All { "A" } else { "E" };
        match formula {
            Ctl::Atom(_) => self.formulas.text(atoms.next().unwrap_or(Term::FALSE)),
            Ctl::Deadlock => "deadlock".to_owned(),
            Ctl::Not(inner) => format!("!{}", operand(inner)),
            Ctl::And(pair) => format!("{} & {}", operand(&pair[0]), operand(&pair[1])),
            Ctl::Or(pair) => format!("{} | {}", operand(&pair[0]), operand(&pair[1])),
            Ctl::Next(quantifier, inner) => {
                let inner = operand(inner);
                format!("{}X ({})", letter(quantifier), self.once_settled(letter(quantifier), inner))
            }
            Ctl::Finally(quantifier, inner) => format!("{}F {}", letter(quantifier), reached(operand(inner))),
            Ctl::Globally(quantifier, inner) => format!("{}G {}", letter(quantifier), held(operand(inner))),
            Ctl::Until(quantifier, pair) => {
                format!("{} [ {} U {} ]", letter(quantifier), held(operand(&pair[0])), reached(operand(&pair[1])))
            }
        }
    }
}
