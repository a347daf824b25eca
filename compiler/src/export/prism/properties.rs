//! Queries as PRISM's properties, over labels and rewards that see settled states only.

use cpss_grammar::Diagnostic;
use cpss_runtime::bytecode::{Path, Statistic, Threshold, Window};

use super::RESERVED;
use crate::export::formulas::Formulas;
use crate::export::names::Names;
use crate::export::{Request, Target};
use crate::flatten::{Flat, Sort, Term};
use crate::model::{Comparison, Query, QueryKind};

/// A mean that is written as a sum of probabilities has at most this many.
const MAX_LEVELS: usize = 100;

pub struct Properties {
    pub text: String,
    pub warnings: Vec<Diagnostic>,
    /// The least time above 0 that a property speaks of.
    pub shortest_time: f64,
    labels: Vec<(String, Term)>,
    rewards: Vec<(String, Term)>,
}

struct Builder<'a> {
    flat: &'a mut Flat,
    is_storm: bool,
    names: Names,
    /// That of the query in hand.
    name: String,
    /// Set if the property for that query is not yet its answer: the end of its name, and a sum with `_` for its value.
    stand_in: Option<(String, String)>,
    properties: Properties,
}

type Written = Result<String, String>;

impl Properties {
    pub fn new(target: Target, request: &Request, flat: &mut Flat) -> Properties {
        let mut names = Names::new(RESERVED);
        let own_names: Vec<String> = request.queries.iter().map(|query| names.fresh(&query.name)).collect();
        let properties = Properties {
            text: String::new(),
            warnings: Vec::new(),
            shortest_time: f64::INFINITY,
            labels: Vec::new(),
            rewards: Vec::new(),
        };
        let atoms = std::mem::take(&mut flat.atoms);
        let mut builder =
            Builder { flat, is_storm: target == Target::Storm, names, name: String::new(), stand_in: None, properties };
        for ((query, atoms), name) in request.queries.iter().zip(atoms).zip(own_names) {
            builder.name = name;
            builder.add(target, query, atoms.map_err(|refusal| format!("it uses {}", refusal.what)));
        }
        builder.add_fault_check();
        builder.properties
    }

    pub fn terms(&self) -> impl Iterator<Item = Term> {
        self.labels.iter().chain(&self.rewards).map(|(_, term)| *term)
    }

    pub fn labels_and_rewards(&self, formulas: &mut Formulas) -> String {
        let labels: String =
            self.labels.iter().map(|(name, term)| format!("\nlabel \"{name}\" = {};", formulas.text(*term))).collect();
        let rewards = self
            .rewards
            .iter()
            .map(|(name, term)| format!("\nrewards \"{name}\"\n  true : {};\nendrewards\n", formulas.operand(*term)));
        rewards.fold(labels + "\n", |text, reward| text + &reward)
    }
}

impl Builder<'_> {
    fn is_automaton(&self) -> bool {
        self.is_storm && !self.flat.instant.is_empty()
    }

    fn add(&mut self, target: Target, query: &Query, atoms: Result<Vec<Term>, String>) {
        let (labels, name) = (self.properties.labels.len(), self.name.clone());
        let written = match &query.kind {
            QueryKind::Verify(_) => Err("`verify` is for `--to nusmv`".to_owned()),
            QueryKind::Expectation { statistic, horizon, .. } => {
                atoms.and_then(|atoms| self.expectation(*statistic, *horizon, atoms[0]))
            }
            QueryKind::Probability { path, threshold } => atoms.and_then(|atoms| {
                let mut atoms = atoms.into_iter();
                self.probability(&path.map(&mut |_| atoms.next().unwrap_or(Term::FALSE)), *threshold)
            }),
        };
        let has_stand_in = written.is_ok();
        let reason = match (written, self.stand_in.take()) {
            (Ok(formula), None) => return self.properties.text += &format!("\"{name}\": {formula};\n"),
            (Ok(formula), Some((suffix, recipe))) => {
                let stand_in = self.names.fresh(&format!("{name}_{suffix}"));
                self.properties.text += &format!("\"{stand_in}\": {formula};\n");
                format!("Storm cannot subtract; it is {}", recipe.replace('_', &format!("`{stand_in}`")))
            }
            (Err(reason), _) => {
                self.properties.labels.truncate(labels);
                reason
            }
        };
        self.properties.text += &format!("// {name} is left out: {reason}\n");
        self.properties.warnings.push(
            target
                .omission(query, &reason)
                .prefer_hint(has_stand_in.then(|| "that property is in the file".to_owned())),
        );
    }

    fn add_fault_check(&mut self) {
        let (faulted, mut goals) = (self.flat.any_fault(), Vec::new());
        if faulted != Term::FALSE {
            goals.push(self.label("faulted", faulted));
        }
        if self.flat.may_never_settle() {
            goals.push(format!("P<=0 [ F {} ]", self.label("settled", self.flat.is_settled)));
        }
        if !goals.is_empty() {
            let (name, operator, goal) = (self.names.fresh("fault"), self.operator(), goals.join(" | "));
            self.properties.text += &format!(
                "\n// The chance that a run meets a fault, such as a value outside its range. It should be 0.\n\"{name}\": {operator} [ F ({goal}) ];\n"
            );
        }
    }

    fn note_time(&mut self, time: f64) {
        if time > 0.0 {
            self.properties.shortest_time = self.properties.shortest_time.min(time);
        }
    }

    fn label(&mut self, name: &str, term: Term) -> String {
        let name = self.names.fresh(name);
        self.properties.labels.push((name.clone(), term));
        format!("\"{name}\"")
    }

    /// A Markov automaton could have free choices, though these have none.
    fn operator(&self) -> &'static str {
        if self.is_automaton() { "Pmax=?" } else { "P=?" }
    }

    fn probability(&mut self, path: &Path<Term>, threshold: Option<Threshold>) -> Written {
        match (path, threshold) {
            (Path::Not(inner), None) if self.is_storm => match &**inner {
                Path::Until { hold: None, reach, window: Window::UNBOUNDED } if let Path::Atom(reach) = **reach => {
                    Ok(format!("{} [ G !{} ]", self.operator(), self.goal(reach)))
                }
                _ => {
                    self.stand_in = Some(("fails".to_owned(), "1 - _".to_owned()));
                    self.probability(inner, None)
                }
            },
            (Path::Not(inner), None) => Ok(format!("1 - {}", self.probability(inner, None)?)),
            (Path::Not(inner), Some(Threshold { at_least, probability })) => {
                self.probability(inner, Some(Threshold { at_least: !at_least, probability: 1.0 - probability }))
            }
            (_, None) => Ok(format!("{} [ {} ]", self.operator(), self.path(path)?)),
            (_, Some(Threshold { at_least, probability })) => {
                Ok(format!("P{}{probability:?} [ {} ]", if at_least { ">=" } else { "<=" }, self.path(path)?))
            }
        }
    }

    fn goal(&mut self, reach: Term) -> String {
        let reached = self.flat.terms.and(self.flat.is_settled, reach);
        self.label(&format!("{}_reached", self.name), reached)
    }

    fn path(&mut self, path: &Path<Term>) -> Written {
        let atom = |path: &Path<Term>| if let Path::Atom(term) = path { Some(*term) } else { None };
        match path {
            Path::Atom(now) => Ok(self.until(Term::TRUE, *now, Window { from: 0.0, to: 0.0 })),
            Path::Until { hold, reach, window }
                if let Some((hold, reach)) = hold.as_deref().map_or(Some(Term::TRUE), atom).zip(atom(reach)) =>
            {
                if self.is_storm
                    && hold != Term::TRUE
                    && window.from > 0.0
                    && (self.is_automaton() || window.from == window.to)
                {
                    return Err("Storm gets this `until` wrong, as its window opens late".to_owned());
                }
                Ok(self.until(hold, reach, *window))
            }
            _ => self.nested(path),
        }
    }

    fn until(&mut self, hold: Term, reach: Term, window: Window) -> String {
        [window.from, window.to].into_iter().for_each(|time| self.note_time(time));
        // No timer fires at time 0, so the first settled state decides.
        let (hold, bound) = match window {
            Window { to: 0.0, .. } => (Term::FALSE, String::new()),
            Window::UNBOUNDED => (hold, String::new()),
            Window { from: 0.0, to } => (hold, format!("<={to:?}")),
            Window { from, to } => (hold, format!("[{from:?},{to:?}]")),
        };
        let unsettled = self.flat.terms.not(self.flat.is_settled);
        match self.flat.terms.or(unsettled, hold) {
            Term::TRUE => format!("F{bound} {}", self.goal(reach)),
            held => format!("{} U{bound} {}", self.label(&format!("{}_held", self.name), held), self.goal(reach)),
        }
    }

    /// LTL, which knows no time and counts every step.
    fn nested(&mut self, path: &Path<Term>) -> Written {
        if !self.flat.instant.is_empty() {
            return Err("`next` and nested operators would see the steps that take no time".to_owned());
        }
        let mut operand = |inner: &Path<Term>| {
            crate::with_stack(|| self.nested(inner))
                .map(|text| if text.starts_with('"') { text } else { format!("({text})") })
        };
        Ok(match path {
            Path::Atom(term) => self.label(&format!("{}_atom", self.name), *term),
            Path::Not(inner) => format!("!{}", operand(inner)?),
            Path::And(pair) => format!("{} & {}", operand(&pair[0])?, operand(&pair[1])?),
            Path::Or(pair) => format!("{} | {}", operand(&pair[0])?, operand(&pair[1])?),
            Path::Next(inner) => format!("X {}", operand(inner)?),
            Path::Until { hold: None, reach, window: Window::UNBOUNDED } => format!("F {}", operand(reach)?),
            Path::Until { hold: Some(hold), reach, window: Window::UNBOUNDED } => {
                format!("{} U {}", operand(hold)?, operand(reach)?)
            }
            Path::Until { .. } => return Err("an operator with a time bound cannot be nested or combined".to_owned()),
        })
    }

    fn expectation(&mut self, statistic: Statistic, horizon: f64, value: Term) -> Written {
        let (low, high) = self.flat.terms.bounds(value);
        let is_at_start = horizon == 0.0 && (!self.flat.instant.is_empty() || statistic != Statistic::Final);
        match statistic {
            _ if !(high - low).is_finite() => Err("its value has no finite bounds".to_owned()),
            Statistic::Integral if horizon == 0.0 => Err("an integral over no time is 0".to_owned()),
            Statistic::Final | Statistic::Integral if !is_at_start => self.reward(statistic, horizon, value),
            _ => self.by_levels(statistic == Statistic::Least, horizon, value),
        }
    }

    /// Rewards must not be negative, so the value is raised and the result lowered.
    fn reward(&mut self, statistic: Statistic, horizon: f64, value: Term) -> Written {
        if self.is_automaton() {
            return Err("Storm has no time-bounded rewards on a Markov automaton".to_owned());
        }
        self.note_time(horizon);
        // Where `I=t` comes out below 1, Storm computes it again from that result, and so answers for a later time.
        let least = if self.is_storm && statistic == Statistic::Final { 2.0 } else { 0.0 };
        let shift = (least - self.flat.terms.bounds(value).0).ceil().max(0.0);
        let raised = vec![value, self.flat.terms.real(shift)];
        self.properties.rewards.push((self.name.clone(), self.flat.terms.sum(Sort::Real, raised)));
        let (operator, excess) = if statistic == Statistic::Final { ("I=", shift) } else { ("C<=", shift * horizon) };
        self.stand_in = (self.is_storm && shift > 0.0).then(|| (format!("plus_{excess}"), format!("_ - {excess}")));
        let lowered = if shift > 0.0 && !self.is_storm { format!(" - {excess:?}") } else { String::new() };
        Ok(format!("R{{\"{}\"}}=? [ {operator}{horizon:?} ]{lowered}", self.name))
    }

    /// The mean of an extreme is the first level, plus each step to the next times the chance of getting there.
    fn by_levels(&mut self, is_least: bool, horizon: f64, value: Term) -> Written {
        let levels = self.flat.terms.possible_numbers(value).filter(|levels| levels.len() <= MAX_LEVELS);
        let mut levels = levels.ok_or(format!("its value has more than {MAX_LEVELS} levels"))?;
        if is_least {
            levels.reverse();
        }
        let mut text = format!("{:?}", levels[0]);
        for pair in levels.windows(2) {
            let comparison = if is_least { Comparison::Le } else { Comparison::Ge };
            let mut is_reached = |words: &[i64]| comparison.holds(Sort::Real.number(words[0]), pair[1]).into();
            let reach = self.flat.terms.tabulate(Sort::Bool, &[value], &mut is_reached).unwrap_or(Term::FALSE);
            let chance = self.until(Term::TRUE, reach, Window { from: 0.0, to: horizon });
            text +=
                &format!(" {} {:?} * (P=? [ {chance} ])", if is_least { "-" } else { "+" }, (pair[1] - pair[0]).abs());
        }
        if self.is_storm { Err("it needs arithmetic on properties, which Storm lacks".to_owned()) } else { Ok(text) }
    }
}
