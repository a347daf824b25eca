//! The usual case of each common operation. [`Operation::apply`] defines them all, and has the last word on the rest.

use crate::FaultKind;
use crate::bytecode::{Operation, Pc};
use crate::machine::engine::{Engine, Flow};
use crate::machine::services::{self, FAILED};
use crate::machine::values::{Int, Real, Run};

impl<'e, E: Engine> Run<'e, E> {
    #[inline(always)]
    pub(super) fn compute(self, pc: Pc, operation: Operation, a: Int<'e, E>, b: Int<'e, E>) -> Flow<E, Int<'e, E>> {
        let (x, y) = (a.real(), b.real());
        let finite = |result: Real<'e, E>| (result.bits(), (result * 0.0).le(0.0));
        let (result, is_usual) = match operation {
            Operation::AddInt => return self.fitting(pc, a + b),
            Operation::SubInt => return self.fitting(pc, a - b),
            Operation::MulInt => return self.fitting(pc, a * b),
            Operation::NegInt => return self.fitting(pc, self.int(0) - a),
            Operation::AbsInt => return self.fitting(pc, a.lt(0).select(self.int(0) - a, a)),
            Operation::MinInt => return Ok(a.lt(b).select(a, b)),
            Operation::MaxInt => return Ok(a.lt(b).select(b, a)),
            Operation::NegReal => return Ok((self.int(0.0).real() - x).bits()),
            Operation::AbsReal => return Ok(x.abs().bits()),
            Operation::ToReal => return Ok(a.to_real().bits()),
            Operation::DivInt | Operation::ModInt => {
                let is_positive = self.int(0).lt(b);
                let divisor = is_positive.select(b, 1);
                (
                    if operation == Operation::DivInt { a / divisor } else { a % divisor },
                    is_positive & self.int(0).le(a),
                )
            }
            Operation::AddReal => finite(x + y),
            Operation::SubReal => finite(x - y),
            Operation::MulReal => finite(x * y),
            Operation::DivReal => finite(x / y),
            Operation::Sqrt => finite(x.sqrt()),
            // Zeros are equal but may differ in sign.
            Operation::MinReal => (x.lt(y).select(a, b), x.is_not(y) | a.is(b)),
            Operation::MaxReal => (x.lt(y).select(b, a), x.is_not(y) | a.is(b)),
            Operation::Floor => {
                let fits = x.abs().lt(f64::from(i32::MAX));
                (fits.select(a, 0).real().floor().to_int(), fits)
            }
            Operation::RateOfMean => ((self.int(1.0).real() / x).bits(), x.gt(1e-280)),
            // The bits of reals that are not negative are in their order.
            Operation::Rate | Operation::Weight => (a, a.below(1e280)),
            _ => return self.unless_failed(pc, self.service(services::compute, [self.int(pc), a, b])),
        };
        let result = self.variable(result);
        self.rarely(is_usual.not(), || {
            result.set(self.unless_failed(pc, self.service(services::compute, [self.int(pc), a, b]))?);
            Ok(())
        })?;
        Ok(result.get())
    }

    #[inline(always)]
    pub(super) fn fitting(self, pc: Pc, value: Int<'e, E>) -> Flow<E, Int<'e, E>> {
        self.require(value.narrowed().is(value), pc, FaultKind::Overflow)?;
        Ok(value)
    }

    #[inline(always)]
    pub(super) fn unless_failed(self, pc: Pc, answer: Int<'e, E>) -> Flow<E, Int<'e, E>> {
        self.rarely(answer.is(FAILED), || Err(self.0.fail_as_noted(pc)))?;
        Ok(answer)
    }
}
