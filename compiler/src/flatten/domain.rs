//! Domains, and the aggregates and picks over them.

use cpss_grammar::Span;
use cpss_runtime::bytecode::{Operation, Word};

use super::path::{Path, Step, Stop};
use super::{Sort, Term};
use crate::integrate::{Location, LocationKind};
use crate::model::*;

/// A link out of a place, if the place has that many.
pub struct Arc {
    pub exists: Term,
    pub to: Term,
    pub link: Term,
}

impl Path<'_> {
    /// Everything that can be an element, with the condition for it to be one.
    pub fn elements(&mut self, binder: &Binder) -> Step<Vec<(Term, Term)>> {
        let mut elements = Vec::new();
        for (belongs, item) in self.candidates(&binder.domain)? {
            let passes = self.and_then(belongs, |path| {
                path.locals.push((binder.local, vec![item]));
                binder.filter.as_ref().map_or(Ok(Term::TRUE), |filter| path.scalar(filter))
            })?;
            elements.extend((passes != Term::FALSE).then_some((passes, item)));
        }
        Ok(elements)
    }

    fn candidates(&mut self, domain: &Domain) -> Step<Vec<(Term, Term)>> {
        let operands = domain.exprs().into_iter().map(|operand| self.scalar(operand)).collect::<Step<Vec<_>>>()?;
        let everyone = |class: &ClassId| 0..Word::from(self.world[*class].size);
        let range = match domain {
            Domain::Neighbors(place) => {
                return Ok(self
                    .arcs(place.space(), operands[0])?
                    .into_iter()
                    .map(|arc| (arc.exists, arc.to))
                    .collect());
            }
            Domain::Listed(places) => {
                return Ok(places.iter().map(|place| (Term::TRUE, self.terms.int((*place).into()))).collect());
            }
            Domain::Range(..) => self.terms.values(operands[0]).hull().0..self.terms.values(operands[1]).hull().1 + 1,
            Domain::All(ty) => 0..self.world.count(ty) as Word,
            Domain::Group(group) => self.world[*group].members.start.into()..self.world[*group].members.end.into(),
            Domain::Peers(class, _) | Domain::At(class, _) | Domain::Outcome(class, _) => everyone(class),
        };
        if range.end - range.start > self.terms.room() as Word {
            return Err(Stop::TooLarge);
        }
        let candidate = |value: Word| {
            self.check_work()?;
            let item = self.terms.int(value);
            let belongs = match domain {
                Domain::Range(..) => {
                    let limits = [
                        self.terms.compare(Comparison::Le, operands[0], item),
                        self.terms.compare(Comparison::Ge, operands[1], item),
                    ];
                    self.terms.all(limits)
                }
                Domain::At(class, _) => self.is_at(*class, item, operands[0])?,
                Domain::Outcome(class, outcome) => {
                    self.is_where(*class, item, |location| location.kind == LocationKind::Outcome(*outcome))?
                }
                Domain::Peers(class, host) => {
                    let is_host =
                        if host.class() == *class { self.terms.equals(operands[0], value) } else { Term::FALSE };
                    let is_active = self.is_where(*class, item, Location::is_active)?;
                    self.terms.and_not(is_active, is_host)
                }
                Domain::All(Type::Agent(class)) => self.is_deployed(*class, item)?,
                Domain::Group(group) => self.is_deployed(self.world[*group].class, item)?,
                _ => Term::TRUE,
            };
            Ok((belongs, item))
        };
        range.map(candidate).collect()
    }

    fn is_deployed(&mut self, class: ClassId, agent: Term) -> Step<Term> {
        let may_be_dormant = self.world[class].has_dormant || self.is_deploying;
        if may_be_dormant { self.is_where(class, agent, |location| !location.is_dormant()) } else { Ok(Term::TRUE) }
    }

    /// The first link out of the place, the second, and so on.
    pub fn arcs(&mut self, space: SpaceId, place: Term) -> Step<Vec<Arc>> {
        let (graph, place) = (&self.world[space].map.graph, self.simplified(place));
        let degree = |place: Word| graph.neighbors(place as u32).len();
        let most = self.alternatives(place, 0, graph.places())?.into_iter().map(degree).max().unwrap_or(0);
        let arc = |slot: usize| {
            let fitted = |place: Word| place.clamp(0, graph.places() as Word - 1);
            let position = |place: Word| {
                (slot < degree(fitted(place))).then(|| graph.arc_starts()[fitted(place) as usize] as usize + slot)
            };
            let exists = self.terms.lookup(Sort::Bool, place, &|place| position(place).is_some().into());
            let to = self.terms.lookup(Sort::Int, place, &|place| {
                position(place).map_or(fitted(place), |at| graph.arc_targets()[at].into())
            });
            let link = self
                .terms
                .lookup(Sort::Int, place, &|place| position(place).map_or(0, |at| graph.arc_links()[at].into()));
            self.check_work().map(|()| Arc { exists, to: self.terms.named(to, "neighbor"), link })
        };
        (0..most).map(arc).collect()
    }

    /// Evaluates `body` for an element, if the condition holds.
    fn for_element(&mut self, binder: &Binder, (condition, item): (Term, Term), body: &Expr) -> Step<Term> {
        let value = self.when(condition, |path| {
            path.locals.push((binder.local, vec![item]));
            path.scalar(body)
        })?;
        Ok(value.unwrap_or_else(|| self.terms.constant(Sort::of(&body.ty), 0)))
    }

    pub fn aggregate(&mut self, fold: Fold, binder: &Binder, body: &Expr, span: Span) -> Step<Term> {
        let (elements, sort) = (self.elements(binder)?, Sort::of(&body.ty));
        if matches!(fold, Fold::Any | Fold::All) {
            let (mut witnesses, mut undecided) = (Vec::new(), Term::TRUE);
            for (belongs, item) in elements {
                let reached = self.terms.and(undecided, belongs);
                let value = self.for_element(binder, (reached, item), body)?;
                let witness =
                    if fold == Fold::Any { self.terms.and(belongs, value) } else { self.terms.and_not(belongs, value) };
                undecided = self.terms.and_not(undecided, witness);
                witnesses.push(witness);
            }
            let is_found = self.terms.any(witnesses);
            return Ok(if fold == Fold::Any { is_found } else { self.terms.not(is_found) });
        }
        let values =
            elements.iter().map(|element| self.for_element(binder, *element, body)).collect::<Step<Vec<_>>>()?;
        let entries = elements.iter().zip(values).map(|((belongs, item), value)| (*belongs, *item, value));
        if !matches!(fold, Fold::Count | Fold::Sum) {
            let is_inhabited = self.terms.any(elements.iter().map(|(belongs, _)| *belongs));
            self.fault_unless(is_inhabited);
        }
        let zero = self.terms.constant(sort, 0);
        if matches!(fold, Fold::Count | Fold::Sum | Fold::Mean) {
            let shares: Vec<Term> =
                entries.map(|(belongs, _, value)| self.terms.either(belongs, value, zero)).collect();
            return if fold == Fold::Count {
                Ok(self.count(shares))
            } else {
                self.total(fold, sort, shares, &elements, span)
            };
        }
        let better = if matches!(fold, Fold::Min | Fold::ArgMin) { Comparison::Lt } else { Comparison::Gt };
        let (mut best, mut winner, mut is_empty) = (zero, self.terms.int(0), Term::TRUE);
        for (position, (belongs, item, value)) in entries.enumerate() {
            let is_better = self.compare(better, value, best, span)?;
            let is_better = self.terms.or(is_empty, is_better);
            let wins = if position == 0 { Term::TRUE } else { self.terms.and(belongs, is_better) };
            (best, winner) = (self.terms.either(wins, value, best), self.terms.either(wins, item, winner));
            is_empty = self.terms.and_not(is_empty, belongs);
        }
        Ok(if matches!(fold, Fold::Min | Fold::Max) { best } else { winner })
    }

    fn count(&mut self, conditions: Vec<Term>) -> Term {
        let ones = conditions.into_iter().map(|condition| self.terms.indicator(condition)).collect();
        self.terms.sum(Sort::Int, ones)
    }

    fn total(
        &mut self,
        fold: Fold,
        sort: Sort,
        shares: Vec<Term>,
        elements: &[(Term, Term)],
        span: Span,
    ) -> Step<Term> {
        if sort == Sort::Int {
            let total = self.terms.sum(sort, shares);
            return Ok(self.checked(total, &Type::Range(i32::MIN, i32::MAX)));
        }
        // One by one, to round as the simulator does.
        let zero = self.terms.real(0.0);
        let total = shares
            .into_iter()
            .try_fold(zero, |total, share| self.compute(Operation::AddReal, sort, &[total, share], span))?;
        if fold == Fold::Sum {
            return Ok(total);
        }
        let (count, one) = (self.count(elements.iter().map(|(belongs, _)| *belongs).collect()), self.terms.int(1));
        let count = self.terms.apply(Operation::MaxInt, Sort::Int, &[count, one]);
        let count = self.terms.apply(Operation::ToReal, sort, &[count]);
        self.compute(Operation::DivReal, sort, &[total, count], span)
    }

    /// An option for `choose`, which is enabled if the condition holds and the weight is positive.
    pub fn weighted(&mut self, condition: Term, weight: Term, span: Span) -> Step<(Term, Term)> {
        let zero = self.terms.real(0.0);
        let weight =
            self.when(condition, |path| path.compute(Operation::Weight, Sort::Real, &[weight], span))?.unwrap_or(zero);
        let is_positive = self.compare(Comparison::Gt, weight, zero, span)?;
        Ok((self.terms.and(condition, is_positive), weight))
    }

    /// A draw in code that may not run. Having no option is a fault.
    pub fn draw(&mut self, options: &[(Term, Term)]) -> Step<Option<usize>> {
        let (runs, has_option) = (self.runs_if(), self.terms.any(options.iter().map(|(enabled, _)| *enabled)));
        self.fault_unless(has_option);
        if self.decide(runs)? { self.choose(options).map(Some) } else { Ok(None) }
    }

    pub fn pick(&mut self, binder: &Binder, weight: Option<&Expr>) -> Step<Term> {
        let (elements, one) = (self.elements(binder)?, self.terms.real(1.0));
        let option = |element: &(Term, Term)| match weight {
            Some(weight) => {
                let value = self.for_element(binder, *element, weight)?;
                self.weighted(element.0, value, weight.span)
            }
            None => Ok((element.0, one)),
        };
        let options = elements.iter().map(option).collect::<Step<Vec<_>>>()?;
        let chosen = self.draw(&options)?;
        Ok(chosen.map_or_else(|| self.terms.int(0), |index| elements[index].1))
    }
}
