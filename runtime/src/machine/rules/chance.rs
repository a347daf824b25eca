//! The random stream, and the choices that are drawn from it.

use crate::bytecode::{Distribution, Pc};
use crate::machine::engine::{Array, Engine, Flow, Store};
use crate::machine::plan::Scalar;
use crate::machine::services;
use crate::machine::values::{Int, Real, Run};

pub(super) const STACK: Array = Array::new(Store::Stack, 0);
/// The reals in `0..1` that can be drawn.
const SHARES: f64 = (1u64 << 53) as f64;

impl<'e, E: Engine> Run<'e, E> {
    /// Xoshiro256++. It is spelled out so that native code needs no call for a draw.
    #[inline(always)]
    pub fn random_bits(self) -> Int<'e, E> {
        let cells = [0, 1, 2, 3].map(|word| self.at(Scalar::Random.array(), word));
        let [a, b, c, d] = [cells[0].get(), cells[1].get(), cells[2].get(), cells[3].get()];
        let (c, d_mixed) = (c ^ a, d ^ b);
        cells[0].set(a ^ d_mixed);
        cells[1].set(b ^ c);
        cells[2].set(c ^ (b << 17));
        cells[3].set(d_mixed.rotate_left(45));
        (a + d).rotate_left(23) + a
    }

    /// With a mean of 1. These are drawn a few at a time, as each call has its price.
    #[inline(always)]
    pub(super) fn random_exponential(self) -> Flow<E, Real<'e, E>> {
        let left = self.scalar(Scalar::ExponentialsLeft);
        self.rarely(left.get().is(0), || {
            self.delegate(services::draw_exponentials, []);
            Ok(())
        })?;
        Ok(self.at(Scalar::Exponentials.array(), left.add(-1)).real())
    }

    /// Uniform in `0..1`.
    #[inline(always)]
    pub(super) fn random_share(self) -> Real<'e, E> {
        (self.random_bits() >> 11).to_real() * (1.0 / SHARES)
    }

    /// Uniform in `0..count`, to within `count` parts in 2^64.
    #[inline(always)]
    pub fn random_below(self, count: Int<'e, E>) -> Int<'e, E> {
        if self.0.is_exhaustive() {
            return self.service(services::trail_below, [count]);
        }
        self.random_bits().mul_high(count)
    }

    #[inline(always)]
    pub(super) fn flip(self, chance: Real<'e, E>) -> Int<'e, E> {
        if self.0.is_exhaustive() {
            return self.service(services::trail_flip, [chance.bits()]);
        }
        (self.random_bits() >> 11).lt((chance * SHARES).to_int())
    }

    /// The stack from `mark` up pairs each item with its positive weight, and is not empty.
    #[inline(always)]
    pub(super) fn pick_weighted(self, mark: Int<'e, E>, size: Int<'e, E>) -> Flow<E, Int<'e, E>> {
        if self.0.is_exhaustive() {
            return Ok(self.service(services::trail_weighted, [mark, size]));
        }
        let (total, position) = (self.variable(0.0), self.variable(mark));
        self.try_while(
            || position.get().lt(size),
            || {
                let weight = self.at(Array::new(Store::Stack, 1), position.get());
                total.set(total.real() + weight.real());
                weight.set(total.real());
                position.set(position.get() + 2);
                Ok(())
            },
        )?;
        let (point, chosen) = (self.random_share() * total.real(), self.variable(mark));
        position.set(mark + 2);
        self.try_while(
            || position.get().lt(size),
            || {
                chosen.set(self.at(STACK, position.get() - 1).real().le(point).select(position.get(), chosen.get()));
                position.set(position.get() + 2);
                Ok(())
            },
        )?;
        Ok(self.at(STACK, chosen.get()).get())
    }

    /// The commonest delays need no call while their parameters are plainly valid.
    #[inline(always)]
    pub(super) fn draw(self, pc: Pc, distribution: Distribution, [a, b, c]: [Int<'e, E>; 3]) -> Flow<E, Int<'e, E>> {
        let in_general = || self.unless_failed(pc, self.service(services::draw, [self.int(pc), a, b, c]));
        let is_plain = match distribution {
            Distribution::Fixed => a.below(f64::INFINITY),
            Distribution::Uniform => b.below(f64::INFINITY) & a.below(b),
            _ => return in_general(),
        };
        let value = self.variable(a);
        self.0.branch(
            is_plain.not().1,
            true,
            || in_general().map(|drawn| value.set(drawn)),
            || {
                if distribution == Distribution::Uniform {
                    value.set(a.real() + (b.real() - a.real()) * self.random_share());
                }
                Ok(())
            },
        )?;
        Ok(value.get())
    }
}
