//! Interval analysis: the values that an expression can take in any run, and whether it can fault.

use std::collections::HashMap;

use cpss_runtime::bytecode::{Operation, Word};

use crate::model::*;

/// A bool counts as 0 or 1, and a place or agent as its index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub low: f64,
    pub high: f64,
    pub may_fault: bool,
}

impl Bounds {
    const ANY: Bounds = Bounds::new(f64::NEG_INFINITY, f64::INFINITY);
    const EMPTY: Bounds = Bounds::new(f64::INFINITY, f64::NEG_INFINITY);
    const INT: Bounds = Bounds::new(i32::MIN as f64, i32::MAX as f64);

    const fn new(low: f64, high: f64) -> Bounds {
        Bounds { low, high, may_fault: false }
    }

    fn of_words(words: &[Word], ty: &Type) -> Bounds {
        let numbers = words.iter().map(|word| ty.scalar().number(*word));
        numbers.fold(Bounds::EMPTY, |bounds, number| bounds.hull(Bounds::new(number, number)))
    }

    fn truth(can_be_false: bool, can_be_true: bool) -> Bounds {
        Bounds::new(f64::from(!can_be_false), f64::from(can_be_true))
    }

    fn hull(self, other: Bounds) -> Bounds {
        Bounds::new(self.low.min(other.low), self.high.max(other.high)).faulting(self.may_fault || other.may_fault)
    }

    /// What remains once values outside `limits` have faulted.
    fn checked(self, limits: Bounds) -> Bounds {
        let fits = self.is_within(limits.low, limits.high);
        let clamp = |value: f64| value.max(limits.low).min(limits.high);
        Bounds::new(clamp(self.low), clamp(self.high)).faulting(self.may_fault || !fits)
    }

    fn faulting(self, may_fault: bool) -> Bounds {
        Bounds { may_fault: self.may_fault || may_fault, ..self }
    }

    fn corners(self, other: Bounds, combine: fn(f64, f64) -> f64) -> Bounds {
        let pairs = [(self.low, other.low), (self.low, other.high), (self.high, other.low), (self.high, other.high)];
        let values = pairs.map(|(a, b)| combine(a, b));
        let of_value = |value: f64| if value.is_nan() { Bounds::ANY } else { Bounds::new(value, value) };
        values.into_iter().fold(Bounds::EMPTY, |bounds, value| bounds.hull(of_value(value)))
    }

    pub(crate) fn is_within(self, low: f64, high: f64) -> bool {
        self.low >= low && self.high <= high
    }

    pub fn is_finite(self) -> bool {
        self.low.is_finite() && self.high.is_finite()
    }

    fn has_zero(self) -> bool {
        self.low <= 0.0 && self.high >= 0.0
    }
}

/// What is known of a variable from all its assignments.
#[derive(Clone, Copy)]
struct Writes {
    /// The hull of the values, if all are constants.
    constants: Option<Bounds>,
    may_rise: bool,
    may_fall: bool,
}

#[derive(Clone)]
pub struct Ranges<'w> {
    pub world: &'w World,
    writes: HashMap<VarId, Writes>,
    attrs: Vec<Bounds>,
    /// What is known of a plain `int`.
    int: Bounds,
}

impl<'w> Ranges<'w> {
    /// `blocks` must be all that a run can execute, apart from the world's functions.
    pub fn new<'b>(world: &'w World, blocks: impl IntoIterator<Item = &'b Block>) -> Ranges<'w> {
        let attrs = world.attrs.iter().map(|attr| Bounds::of_words(&attr.values, &attr.ty)).collect();
        let mut ranges = Ranges { world, writes: HashMap::new(), attrs, int: Bounds::INT };
        let mut writes = HashMap::new();
        let mut record = |var: VarId, constant: Option<Bounds>, may_rise: bool, may_fall: bool| {
            let known: &mut Writes = writes.entry(var).or_insert(Writes {
                constants: Some(Bounds::EMPTY),
                may_rise: false,
                may_fall: false,
            });
            known.constants = known.constants.zip(constant).map(|(known, constant)| known.hull(constant));
            (known.may_rise, known.may_fall) = (known.may_rise || may_rise, known.may_fall || may_fall);
        };
        let constant = |value: &Expr| value.is_literal().then(|| ranges.of(value));
        for (index, var) in world.vars.iter().enumerate() {
            for value in var.initial.iter().chain(var.overrides.iter().map(|(_, value)| value)) {
                record(VarId::new(index), constant(value), false, false);
            }
        }
        for (var, value) in world.groups.iter().flat_map(|group| &group.with) {
            record(*var, constant(value), false, false);
        }
        let mut visit = |stmt: &Stmt| match &stmt.kind {
            StmtKind::Assign { target, operation, value } => {
                let ExprKind::Var(var, _) = target.root().kind else { return };
                let (new, limits) = (ranges.of(value), ranges.of_type(&target.ty));
                match operation {
                    None => record(var, constant(value), new.high > limits.low, new.low < limits.high),
                    Some(Operation::AddInt | Operation::AddReal) => record(var, None, new.high > 0.0, new.low < 0.0),
                    Some(Operation::SubInt | Operation::SubReal) => record(var, None, new.low < 0.0, new.high > 0.0),
                    Some(_) => record(var, None, true, true),
                }
            }
            StmtKind::Spawn { with, .. } => {
                with.iter().for_each(|(var, value)| record(*var, constant(value), true, true))
            }
            _ => {}
        };
        blocks.into_iter().for_each(|block| each_stmt(block, &mut visit));
        world.functions.iter().for_each(|function| each_stmt(&function.body, &mut visit));
        ranges.writes = writes;
        ranges
    }

    /// Keeps to the bounds that the model itself sets: 32 bits bound an `int`, but tell nothing of its values.
    #[must_use]
    pub(crate) fn declared_only(&self) -> Ranges<'w> {
        Ranges { int: Bounds::ANY, ..self.clone() }
    }

    /// Whether a variable can ever rise, or fall, once the run has started.
    pub(crate) fn may_move(&self, var: VarId, upwards: bool) -> bool {
        let writes = self.writes.get(&var);
        self.world[var].is_clock || writes.is_none_or(|writes| if upwards { writes.may_rise } else { writes.may_fall })
    }

    pub(crate) fn of_type(&self, ty: &Type) -> Bounds {
        match ty {
            Type::Bool => Bounds::new(0.0, 1.0),
            Type::Range(low, high) => Bounds::new(f64::from(*low), f64::from(*high)),
            Type::Enum(_) | Type::Place(_) | Type::Link(_) | Type::Agent(_) => {
                Bounds::new(0.0, self.world.count(ty) as f64 - 1.0)
            }
            Type::Optional(inner) => Bounds { low: NONE as f64, ..self.of_type(inner) },
            Type::Array { element, .. } => self.of_type(element),
            Type::Real => Bounds::ANY,
            _ => self.int,
        }
    }

    /// The most elements that a domain can have.
    pub(crate) fn capacity(&self, domain: &Domain) -> f64 {
        match domain {
            Domain::Range(low, high) => (self.of(high).high - self.of(low).low + 1.0).max(0.0),
            Domain::All(ty) | Domain::Neighbors(Expr { ty, .. }) => self.world.count(ty) as f64,
            Domain::Group(group) => self.world[*group].members.len() as f64,
            Domain::Peers(class, _) | Domain::At(class, _) | Domain::Outcome(class, _) => {
                f64::from(self.world[*class].size)
            }
            Domain::Listed(places) => places.len() as f64,
        }
    }

    /// For an array, the bounds of its elements.
    pub fn of(&self, expr: &Expr) -> Bounds {
        let operands: Vec<Bounds> =
            crate::with_stack(|| expr.children().into_iter().map(|child| self.of(child)).collect());
        let of_type = self.of_type(&expr.ty);
        let bounds = match (&expr.kind, &operands[..]) {
            (ExprKind::Const(word), _) => Bounds::of_words(&[*word], &expr.ty),
            (ExprKind::Table(words), _) if words.len() <= 4096 => Bounds::of_words(words, &expr.ty),
            (ExprKind::List(_) | ExprKind::Filled(_), _) => {
                operands.iter().fold(Bounds::EMPTY, |bounds, item| bounds.hull(*item)).checked(of_type)
            }
            (ExprKind::Now, _) => Bounds::new(0.0, f64::INFINITY),
            (ExprKind::Var(var, owner), _) => {
                let constants = self.writes.get(var).and_then(|writes| writes.constants);
                let known = constants.filter(|_| !self.world[*var].is_clock).unwrap_or(of_type);
                let fixed =
                    self.world[*var].initial.as_ref().is_some_and(Expr::is_literal) && !self.world[*var].is_clock;
                known.faulting(!fixed && owner.as_deref().is_some_and(|owner| self.may_be_dormant(owner)))
            }
            (ExprKind::PlaceOf(agent), _) => of_type.faulting(self.may_be_dormant(agent)),
            (ExprKind::Attr(attr, _), _) => self.attrs[attr.index()],
            (ExprKind::Index(pair), [array, position]) => match &pair[0].ty {
                Type::Array { index, .. } => array.faulting(position.checked(self.of_type(index)).may_fault),
                _ => of_type,
            },
            (ExprKind::Member(group, _), [position]) => {
                of_type.faulting(!position.is_within(0.0, self.world[*group].members.len() as f64 - 1.0))
            }
            (ExprKind::Retype(_), [inner]) => *inner,
            (ExprKind::Not(_), [inner]) => Bounds::new(1.0 - inner.high, 1.0 - inner.low),
            (ExprKind::And(_), [a, b]) => a.corners(*b, f64::min),
            (ExprKind::Or(_), [a, b]) => a.corners(*b, f64::max),
            (ExprKind::Conditional(_), [_, a, b]) => a.hull(*b),
            (ExprKind::Compare(comparison, _), [a, b]) => {
                Bounds::truth(may_hold(comparison.negated(), *a, *b), may_hold(*comparison, *a, *b))
            }
            (ExprKind::Compute(operation, _), [a, rest @ ..]) => {
                compute(*operation, *a, *rest.first().unwrap_or(a), expr.ty.is_int().then_some(self.int))
            }
            (ExprKind::Hops(pair), _) => Bounds::new(0.0, self.world.count(&pair[0].ty) as f64),
            (ExprKind::Distance(_), _) => Bounds::new(0.0, f64::INFINITY),
            (ExprKind::Aggregate(fold, binder, _), [.., body]) => {
                let counts = Bounds::new(0.0, self.capacity(&binder.domain));
                match fold {
                    Fold::Any => Bounds::truth(true, body.high > 0.0 && counts.high > 0.0),
                    Fold::All => of_type,
                    Fold::Count => counts.corners(*body, |a, b| a * b).checked(of_type),
                    Fold::Sum if expr.ty == Type::Real => widened(counts.corners(*body, |a, b| a * b)),
                    Fold::Sum => counts.corners(*body, |a, b| a * b).checked(of_type),
                    Fold::Mean => widened(*body).faulting(true),
                    Fold::Min | Fold::Max => body.faulting(true),
                    Fold::ArgMin | Fold::ArgMax => of_type.faulting(true),
                }
            }
            (ExprKind::GridPlace(_) | ExprKind::Unwrap(_) | ExprKind::Call(..), _) => of_type.faulting(true),
            (ExprKind::Pick(..) | ExprKind::Flip(_) | ExprKind::Draw(_), _) => of_type.faulting(true),
            _ => of_type,
        };
        // Nothing can be said of a value that does not exist, such as a member of an empty class.
        let bounds = if bounds.low <= bounds.high { bounds } else { of_type.faulting(true) };
        bounds.faulting(operands.iter().any(|operand| operand.may_fault))
    }

    fn may_be_dormant(&self, owner: &Expr) -> bool {
        matches!(owner.ty, Type::Agent(class) if self.world[class].has_dormant) && !matches!(owner.kind, ExprKind::Me)
    }
}

/// Leaves room for the rounding errors of a long sum of reals.
fn widened(bounds: Bounds) -> Bounds {
    let slack = |value: f64| value.abs() * 1e-8;
    Bounds::new(bounds.low - slack(bounds.low), bounds.high + slack(bounds.high)).faulting(!bounds.is_finite())
}

fn may_hold(comparison: Comparison, a: Bounds, b: Bounds) -> bool {
    match comparison {
        Comparison::Eq => a.low <= b.high && b.low <= a.high,
        Comparison::Ne => !(a.low == a.high && b.low == b.high && a.low == b.low),
        Comparison::Lt | Comparison::Le => comparison.holds(a.low, b.high),
        Comparison::Gt | Comparison::Ge => comparison.holds(a.high, b.low),
    }
}

/// `int` is given if the result is one.
fn compute(operation: Operation, a: Bounds, b: Bounds, int: Option<Bounds>) -> Bounds {
    use Operation::*;
    let rising = |function: fn(f64) -> f64| Bounds::new(function(a.low), function(a.high));
    let size = a.low.abs().max(a.high.abs());
    let bounds = match operation {
        AddInt | AddReal => a.corners(b, |a, b| a + b),
        SubInt | SubReal => a.corners(b, |a, b| a - b),
        MulInt | MulReal => a.corners(b, |a, b| a * b),
        DivReal if !b.has_zero() => a.corners(b, |a, b| a / b),
        DivInt if !b.has_zero() => a.corners(b, |a, b| (a / b).floor()),
        ModInt if b.low > 0.0 => Bounds::new(0.0, b.high - 1.0),
        MinInt | MinReal => return a.corners(b, f64::min),
        MaxInt | MaxReal => return a.corners(b, f64::max),
        NegInt | NegReal => Bounds::new(-a.high, -a.low),
        AbsInt | AbsReal => Bounds::new(if a.has_zero() { 0.0 } else { a.low.abs().min(a.high.abs()) }, size),
        ToReal => a,
        Floor => rising(f64::floor),
        Ceil => rising(f64::ceil),
        Round => rising(f64::round),
        Sqrt if a.low >= 0.0 => rising(f64::sqrt),
        Sin | Cos => Bounds::new(-1.0, 1.0).faulting(!a.is_finite()),
        _ => Bounds::ANY,
    };
    int.map_or(bounds.faulting(!bounds.is_finite()), |int| bounds.checked(int))
}
