//! The terms of a flat model as text, in the expression syntax that PRISM and NuSMV nearly share.

use std::collections::HashMap;

use cpss_runtime::bytecode::{Operation, Word, to_real};
use indexmap::IndexMap;

use super::names::Names;
use crate::Network;
use crate::flatten::{FAULT, Flat, Meaning, Node, SETTLED, SETTLING, STARTING, Sort, Term, Values};
use crate::model::{Comparison, Printer, Type};

/// A term gets a name if it is larger than the first and is used twice, or is larger than the second and has one.
const SHARED_SIZE: u64 = 12;
const NAMED_SIZE: u64 = 40;
/// The values of a variable get names if there are at most this many.
const NAMED_VALUES: usize = 64;
/// Longer sums and conjunctions are bracketed into trees, to spare the target's stack.
const LONGEST_CHAIN: usize = 24;

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Prism,
    Nusmv,
}

/// How tightly a text binds, loosest first. What the dialects order differently is always bracketed.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Loose,
    Conjunction,
    Comparison,
    Arithmetic,
    Atom,
}

pub struct Formulas<'f> {
    network: &'f Network,
    flat: &'f Flat,
    dialect: Dialect,
    pub names: Names,
    /// The name of each cell that is a variable.
    pub variables: IndexMap<usize, String>,
    pub coins: Vec<String>,
    /// The names of values, and of terms, that have been used so far. A term comes after those that it uses.
    pub constants: IndexMap<(Meaning, Word), String>,
    pub definitions: IndexMap<Term, (String, String)>,
    uses: HashMap<Term, u32>,
}

type Text = (String, Level);

fn at_level((text, level): Text, wanted: Level) -> String {
    if level < wanted { format!("({text})") } else { text }
}

impl<'f> Formulas<'f> {
    /// `roots` are the terms that will be written besides those of the commands.
    pub fn new(
        network: &'f Network,
        flat: &'f Flat,
        dialect: Dialect,
        mut names: Names,
        roots: &[Term],
    ) -> Formulas<'f> {
        let variables = flat.cells.iter().enumerate().filter(|(_, cell)| cell.values.len() > 1);
        let variables = variables.map(|(index, cell)| (index, names.fresh(&cell.name))).collect();
        let coins = (0..flat.coins).map(|coin| names.fresh(&format!("coin{}", coin + 1))).collect();
        let (mut uses, mut pending): (HashMap<Term, u32>, Vec<Term>) =
            (HashMap::new(), flat.command_terms().chain(roots.iter().copied()).collect());
        while let Some(term) = pending.pop() {
            let count = uses.entry(term).or_default();
            *count += 1;
            let node = flat.terms.node(term);
            let repeats =
                matches!(node, Node::Lookup(..) | Node::In(..) | Node::Apply(Operation::MinInt | Operation::MaxInt, _));
            pending.extend(node.operands().repeat(if *count > 1 { 0 } else { 1 + usize::from(repeats) }));
        }
        Formulas {
            network,
            flat,
            dialect,
            names,
            variables,
            coins,
            constants: IndexMap::new(),
            definitions: IndexMap::new(),
            uses,
        }
    }

    /// A bound on the size of every int that the target has to read or work out.
    pub fn largest_int(&self) -> f64 {
        let terms = &self.flat.terms;
        let size = |term: &Term| {
            // A sum may pass through more than it comes to.
            let parts = if let Node::Sum(parts) = terms.node(*term) { parts } else { std::slice::from_ref(term) };
            let bounds = parts.iter().map(|part| terms.bounds(*part));
            let (low, high) = bounds.fold((0.0, 0.0), |sum, (low, high)| (sum.0 + low.min(0.0), sum.1 + high.max(0.0)));
            f64::max(-low, high)
        };
        self.uses.keys().filter(|term| terms.sort(**term) == Sort::Int).map(size).fold(0.0, f64::max)
    }

    pub fn text(&mut self, term: Term) -> String {
        self.term(term).0
    }

    /// In brackets, unless it is a name or a number.
    pub fn operand(&mut self, term: Term) -> String {
        at_level(self.term(term), Level::Atom)
    }

    pub fn conjunct(&mut self, term: Term) -> String {
        at_level(self.term(term), Level::Conjunction)
    }

    /// A term that is stored in the cell.
    pub fn stored(&mut self, cell: usize, term: Term) -> String {
        match self.flat.terms.word(term) {
            Some(word) => self.value(cell, word),
            None => at_level(self.term(term), Level::Arithmetic),
        }
    }

    pub fn value(&mut self, cell: usize, word: Word) -> String {
        let (cell, printer) = (&self.flat.cells[cell], Printer(&self.network.world));
        let name = match (&cell.meaning, word) {
            (Meaning::Phase, SETTLED) => "SETTLED".to_owned(),
            (Meaning::Phase, SETTLING) => "SETTLING".to_owned(),
            (Meaning::Phase, FAULT) => "FAULT".to_owned(),
            (Meaning::Phase, STARTING) => "STARTING".to_owned(),
            (Meaning::Location(class), _) => self.network[*class].locations[word as usize].name.clone(),
            (Meaning::Value(ty @ (Type::Enum(_) | Type::Place(_) | Type::Agent(_) | Type::Optional(_))), _)
                if self.has_named_values(&cell.meaning, &cell.values) && cell.values.contains(word) =>
            {
                printer.value(word, ty)
            }
            _ => return self.constant(cell.stored_sort(), word),
        };
        let meaning = match &cell.meaning {
            Meaning::Value(Type::Optional(inner)) => Meaning::Value((**inner).clone()),
            meaning => meaning.clone(),
        };
        self.constants.entry((meaning, word)).or_insert_with(|| self.names.fresh(&name)).clone()
    }

    fn has_named_values(&self, meaning: &Meaning, values: &Values) -> bool {
        match meaning {
            Meaning::Value(Type::Place(space)) if self.network.world[*space].map.grid.is_some() => false,
            Meaning::Value(Type::Int | Type::Range(..) | Type::Real | Type::Link(_)) => false,
            _ => values.len() <= NAMED_VALUES,
        }
    }

    fn constant(&self, sort: Sort, word: Word) -> String {
        let text = match (sort, self.dialect) {
            (Sort::Bool, Dialect::Prism) => (word != 0).to_string(),
            (Sort::Bool, Dialect::Nusmv) => (word != 0).to_string().to_uppercase(),
            (Sort::Int, _) => word.to_string(),
            (Sort::Real, _) => format!("{:?}", to_real(word)),
        };
        if text.starts_with('-') { format!("({text})") } else { text }
    }

    fn term(&mut self, term: Term) -> Text {
        if let Some((name, _)) = self.definitions.get(&term) {
            return (name.clone(), Level::Atom);
        }
        let (terms, text) = (&self.flat.terms, crate::with_stack(|| self.spelled_out(term)));
        let is_shared = self.uses.get(&term).is_some_and(|uses| *uses > 1) && terms.size(term) > SHARED_SIZE;
        let is_named = terms.names.contains_key(&term) && terms.size(term) > NAMED_SIZE;
        if !(is_shared || is_named) || text.0.len() < 40 {
            return text;
        }
        let name = self.names.fresh(terms.names.get(&term).map_or("part", |name| name));
        // Brackets, in case a tool puts the text in the name's place.
        self.definitions.insert(term, (name.clone(), at_level(text, Level::Atom)));
        (name, Level::Atom)
    }

    fn spelled_out(&mut self, term: Term) -> Text {
        let flat = self.flat;
        match flat.terms.node(term) {
            Node::Const(sort, word) => (self.constant(*sort, *word), Level::Atom),
            Node::Var(cell) => (self.variables[cell].clone(), Level::Atom),
            Node::Coin(coin) => (self.coins[*coin].clone(), Level::Atom),
            Node::Not(inner) => (format!("!{}", self.operand(*inner)), Level::Comparison),
            Node::And(parts) => chain(parts.iter().map(|part| self.conjunct(*part)).collect(), "&", Level::Conjunction),
            Node::Or(parts) => chain(
                parts.iter().map(|part| at_level(self.term(*part), Level::Comparison)).collect(),
                "|",
                Level::Loose,
            ),
            Node::Sum(parts) => chain(parts.iter().map(|part| self.operand(*part)).collect(), "+", Level::Arithmetic),
            Node::If([guard, then, otherwise]) => {
                let guard = at_level(self.term(*guard), Level::Conjunction);
                (format!("{guard} ? {} : {}", self.operand(*then), self.operand(*otherwise)), Level::Loose)
            }
            Node::In(subject, values) => self.membership(*subject, values),
            Node::Compare(comparison, operands) => {
                let [a, b] = operands.map(|operand| at_level(self.term(operand), Level::Arithmetic));
                (
                    format!("{a} {} {b}", if *comparison == Comparison::Eq { "=" } else { comparison.symbol() }),
                    Level::Comparison,
                )
            }
            Node::Apply(operation, operands) => self.application(*operation, operands),
            Node::Lookup(sort, table, index) => self.table(*sort, table, *index),
        }
    }

    fn application(&mut self, operation: Operation, operands: &[Term]) -> Text {
        use Operation::*;
        let (a, b) = (self.operand(operands[0]), self.operand(operands[operands.len() - 1]));
        match (operation, self.dialect) {
            (ToReal, _) => (format!("1.0 * {a}"), Level::Arithmetic),
            (MulInt | MulReal, _) => (format!("{a} * {b}"), Level::Arithmetic),
            (DivReal, _) | (DivInt, Dialect::Nusmv) => (format!("{a} / {b}"), Level::Arithmetic),
            (DivInt, Dialect::Prism) => (format!("floor({a} / {b}.0)"), Level::Atom),
            (ModInt, Dialect::Nusmv) => (format!("{a} mod {b}"), Level::Arithmetic),
            (ModInt, Dialect::Prism) => (format!("mod({a}, {b})"), Level::Atom),
            (MinInt | MinReal, Dialect::Prism) => (format!("min({a}, {b})"), Level::Atom),
            (MaxInt | MaxReal, Dialect::Prism) => (format!("max({a}, {b})"), Level::Atom),
            (MinInt, Dialect::Nusmv) => (format!("{a} < {b} ? {a} : {b}"), Level::Loose),
            (MaxInt, Dialect::Nusmv) => (format!("{a} > {b} ? {a} : {b}"), Level::Loose),
            _ => unreachable!("{operation:?} is tabulated when a model is flattened"),
        }
    }

    fn membership(&mut self, subject: Term, values: &Values) -> Text {
        let (flat, text) = (self.flat, at_level(self.term(subject), Level::Arithmetic));
        let (possible, cell) = (
            flat.terms.values(subject),
            if let Node::Var(cell) = flat.terms.node(subject) { Some(*cell) } else { None },
        );
        let is_named = cell.is_some_and(|cell| self.has_named_values(&flat.cells[cell].meaning, &possible));
        let others = possible.without(values);
        let mut test = |symbol: &str, value: Word| {
            format!(
                "{text} {symbol} {}",
                cell.filter(|_| is_named || symbol.len() == 1)
                    .map_or_else(|| int(value), |cell| self.value(cell, value))
            )
        };
        let tests = |count: usize, level: Level| if count == 1 { Level::Comparison } else { level };
        if others.len() < values.len() && (is_named || others.len() == 1) {
            return chain(
                others.iter().map(|value| test("!=", value)).collect(),
                "&",
                tests(others.len(), Level::Conjunction),
            );
        }
        if is_named {
            return chain(
                values.iter().map(|value| test("=", value)).collect(),
                "|",
                tests(values.len(), Level::Loose),
            );
        }
        let (least, greatest) = possible.hull();
        let stretches = values.ranges().iter().map(|(low, high)| match (*low, *high) {
            (low, high) if low == high => test("=", low),
            (low, high) if low == least => test("<=", high),
            (low, high) if high == greatest => test(">=", low),
            (low, high) => format!("({} & {})", test(">=", low), test("<=", high)),
        });
        chain(stretches.collect(), "|", tests(values.ranges().len(), Level::Loose))
    }

    /// A tree of comparisons. A table of neighbours is far smaller as a table of offsets.
    fn table(&mut self, sort: Sort, table: &[Word], index: Term) -> Text {
        let (first, index) = (self.flat.terms.bounds(index).0 as Word, self.operand(index));
        let stretches = |offset: Word| {
            let mut entries: Vec<(Word, Word)> =
                (first..).zip(table).map(|(at, word)| (at, word - offset * at)).collect();
            entries.dedup_by_key(|(_, word)| *word);
            entries
        };
        let plain = stretches(0);
        let is_better = |offsets: &Vec<(Word, Word)>| {
            2 * offsets.len() < plain.len() && offsets.iter().all(|(_, offset)| offset.abs() <= i32::MAX.into())
        };
        match (sort == Sort::Int).then(|| stretches(1)).filter(is_better) {
            Some(offsets) => (format!("{index} + {}", self.tree(sort, &index, &offsets)), Level::Arithmetic),
            None => (self.tree(sort, &index, &plain), Level::Atom),
        }
    }

    fn tree(&self, sort: Sort, index: &str, stretches: &[(Word, Word)]) -> String {
        match stretches.split_at(stretches.len() / 2) {
            ([], [(_, word)]) => self.constant(sort, *word),
            (lower, upper) => {
                format!(
                    "({index} < {} ? {} : {})",
                    int(upper[0].0),
                    self.tree(sort, index, lower),
                    self.tree(sort, index, upper)
                )
            }
        }
    }
}

fn int(value: Word) -> String {
    if value < 0 { format!("({value})") } else { value.to_string() }
}

pub fn joined(parts: Vec<String>, operator: &str) -> String {
    if parts.len() <= LONGEST_CHAIN {
        return parts.join(&format!(" {operator} "));
    }
    joined(
        parts.chunks(LONGEST_CHAIN).map(|chunk| format!("({})", joined(chunk.to_vec(), operator))).collect(),
        operator,
    )
}

fn chain(parts: Vec<String>, operator: &str, level: Level) -> Text {
    (joined(parts, operator), level)
}
