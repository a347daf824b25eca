//! The state as a list of scalar cells, and the values that each has been seen to take.

use cpss_grammar::Span;
use cpss_runtime::bytecode::Word;
use indexmap::IndexSet;

use super::{Refusal, Sort, Term, Terms, Values};
use crate::analysis::Ranges;
use crate::integrate::Network;
use crate::model::*;

const MAX_CELLS: usize = 100_000;
/// A plain `int` or a `real` that takes more values than this is taken to grow for ever.
const MAX_INFERRED_VALUES: usize = 4096;

/// The first cell says whether the model has settled.
pub const PHASE: usize = 0;
pub const SETTLED: Word = 0;
pub const SETTLING: Word = 1;
pub const FAULT: Word = 2;
/// The first of the phases of a random start.
pub const STARTING: Word = 3;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Meaning {
    Phase,
    Location(ClassId),
    Value(Type),
}

#[derive(Clone)]
pub struct Cell {
    pub name: String,
    pub meaning: Meaning,
    /// The variable that it is a part of.
    pub var: Option<VarId>,
    pub(crate) span: Span,
    /// A real is stored as its position in `reals`.
    pub values: Values,
    pub reals: IndexSet<Word>,
}

pub struct Cells {
    pub all: Vec<Cell>,
    /// The first cell of each variable, and of the locations and places of each class.
    pub(super) vars: Vec<usize>,
    pub(super) locations: Vec<usize>,
    pub places: Vec<usize>,
    /// For each group, the number that have been spawned.
    pub(super) spawned: Vec<usize>,
    pub(super) has_grown: bool,
}

impl Cells {
    pub fn new(network: &Network) -> Result<Cells, Refusal> {
        let (world, printer) = (&network.world, Printer(&network.world));
        let variables =
            world.vars.iter().map(|var| (world.instances(var.owner).saturating_mul(world.words(&var.ty)), var.span));
        let sizes: Vec<(usize, Span)> =
            variables.chain(world.classes.iter().map(|class| (2 * class.size as usize, class.span))).collect();
        if sizes.iter().fold(0, |total: usize, (size, _)| total.saturating_add(*size)) > MAX_CELLS {
            let largest = sizes.iter().max().map_or(Span::default(), |(_, span)| *span);
            return Err(Refusal::too_large(largest, &format!("a state of more than {MAX_CELLS} values")));
        }
        let mut all = Vec::new();
        let mut add = |names: Vec<String>, meaning: Meaning, span: Span| {
            let cell = |name: String| Cell {
                name,
                meaning: meaning.clone(),
                var: None,
                span,
                values: Values::default(),
                reals: IndexSet::new(),
            };
            let first = all.len();
            all.extend(names.into_iter().map(cell));
            first
        };
        add(vec!["phase".to_owned()], Meaning::Phase, Span::default());
        let (mut locations, mut places) = (Vec::new(), Vec::new());
        for (index, class) in world.classes.iter().enumerate() {
            let id = ClassId::new(index);
            let named =
                |part: &str| (0..class.size).map(|agent| format!("{}.{part}", printer.agent(id, agent))).collect();
            locations.push(add(named("state"), Meaning::Location(id), class.span));
            places.push(add(
                named("here"),
                Meaning::Value(class.space.map_or(Type::Range(0, 0), Type::Place)),
                class.span,
            ));
        }
        let vars = world.vars.iter().enumerate().map(|(index, var)| {
            let count = world.instances(var.owner) * world.words(&var.ty);
            let names = (0..count).map(|position| printer.cell(VarId::new(index), position, var.ty.scalar()));
            add(names.collect(), Meaning::Value(var.ty.scalar().clone()), var.span)
        });
        let vars: Vec<usize> = vars.collect();
        let spawned = world.groups.iter().map(|group| {
            add(
                vec![format!("{}.spawned", group.name)],
                Meaning::Value(Type::Range(0, group.members.len() as i32)),
                group.span,
            )
        });
        let spawned = spawned.collect();
        for (index, (var, first)) in world.vars.iter().zip(&vars).enumerate() {
            let cells = &mut all[*first..][..world.instances(var.owner) * world.words(&var.ty)];
            cells.iter_mut().for_each(|cell| cell.var = Some(VarId::new(index)));
        }
        Ok(Cells { all, vars, locations, places, spawned, has_grown: false })
    }

    /// Each cell as a variable, or as a constant while it has only one value.
    pub(super) fn symbolic(&self, terms: &mut Terms) -> Vec<Term> {
        let term = |(index, cell): (usize, &Cell)| {
            let stored = terms.variable(index, cell.stored_sort(), &cell.values);
            if cell.sort() == Sort::Real {
                terms.lookup(Sort::Real, stored, &|position| cell.reals[position as usize])
            } else {
                stored
            }
        };
        self.all.iter().enumerate().map(term).collect()
    }

    /// What to store for a value, which is an int for a real.
    pub(super) fn encode(&mut self, terms: &mut Terms, index: usize, value: Term) -> Result<Term, Refusal> {
        let cell = &mut self.all[index];
        if cell.sort() != Sort::Real {
            return Ok(value);
        }
        let position = terms.tabulate(Sort::Int, &[value], &mut |words| cell.reals.insert_full(words[0]).0 as Word);
        position.filter(|_| cell.reals.len() <= MAX_INFERRED_VALUES / 16).ok_or_else(|| cell.unbounded())
    }

    /// Makes room for values that the cell can be given.
    pub(super) fn admit(&mut self, ranges: &Ranges, index: usize, values: &Values) -> Result<(), Refusal> {
        let cell = &mut self.all[index];
        let both = cell.values.union(values);
        let wider = match &cell.meaning {
            _ if both == cell.values || both.len() == 1 => both,
            Meaning::Phase | Meaning::Location(_) => both,
            Meaning::Value(Type::Real) => Values::between(0, cell.reals.len() as Word - 1),
            Meaning::Value(Type::Int | Type::String) => {
                // Doubling keeps the number of passes low.
                let ((low, high), (old_low, old_high)) = (both.hull(), cell.values.hull());
                let room = old_high - old_low;
                let wider = Values::between(
                    if low < old_low { low.min(old_low - room) } else { low },
                    if high > old_high { high.max(old_high + room) } else { high },
                );
                Some(wider).filter(|wider| wider.len() <= MAX_INFERRED_VALUES + 1).ok_or_else(|| cell.unbounded())?
            }
            Meaning::Value(ty) => {
                let declared = ranges.of_type(ty);
                Values::between(declared.low as Word, declared.high as Word).union(&cell.values)
            }
        };
        self.has_grown |= wider != cell.values;
        cell.values = wider;
        Ok(())
    }
}

impl Cell {
    pub(crate) fn sort(&self) -> Sort {
        if let Meaning::Value(ty) = &self.meaning { Sort::of(ty) } else { Sort::Int }
    }

    pub(crate) fn stored_sort(&self) -> Sort {
        if self.sort() == Sort::Bool { Sort::Bool } else { Sort::Int }
    }

    /// What it holds while it has no meaning.
    pub(super) fn blank(&self) -> Word {
        if let Meaning::Value(ty) = &self.meaning { ty.first_index() } else { 0 }
    }

    fn unbounded(&self) -> Refusal {
        let advice = match self.sort() {
            Sort::Real => "keep a count in a range such as `0..10`, and work the real out from it",
            _ => "declare it with a range, such as `0..10`",
        };
        Refusal { span: self.span, what: format!("`{}`, which has no small set of values", self.name), advice }
    }
}
