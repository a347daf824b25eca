//! Numbers, cells and control flow over any [`Engine`], so that the rules read like ordinary code.

use std::ops;

use super::engine::{Array, Engine, Flow, Primitive};
use super::plan::Scalar;
use super::services::Service;
use crate::FaultKind;
use crate::bytecode::{Pc, Reg, Word, from_real};

/// A run in progress. The modules in `rules` give it its methods.
pub struct Run<'e, E: Engine>(pub &'e E);

/// A word, or a condition that is 0 or 1.
pub struct Int<'e, E: Engine>(&'e E, pub E::Value);

pub struct Real<'e, E: Engine>(&'e E, pub E::Value);

/// One element of an array.
pub struct Cell<'e, E: Engine>(&'e E, Array, E::Value);

/// A number that branches and loops can change.
pub struct Variable<'e, E: Engine>(&'e E, E::Variable);

macro_rules! copyable {
    ($($name:ident),*) => {$(
        impl<E: Engine> Copy for $name<'_, E> {}

        impl<E: Engine> Clone for $name<'_, E> {
            #[inline(always)]
            fn clone(&self) -> Self {
                *self
            }
        }
    )*};
}

copyable!(Run, Int, Real, Cell);

/// A value of the run, or a constant.
pub trait Operand<E: Engine>: Copy {
    fn value(self, engine: &E) -> E::Value;
}

macro_rules! operands {
    ($($ty:ty => |$this:ident, $engine:ident| $value:expr),*) => {$(
        impl<E: Engine> Operand<E> for $ty {
            #[inline(always)]
            fn value(self, $engine: &E) -> E::Value {
                let $this = self;
                $value
            }
        }
    )*};
}

operands!(
    Int<'_, E> => |int, _engine| int.1,
    Real<'_, E> => |real, _engine| real.1,
    Word => |word, engine| engine.constant(word),
    i32 => |number, engine| engine.constant(number.into()),
    u32 => |number, engine| engine.constant(number.into()),
    f64 => |real, engine| engine.constant(from_real(real))
);

macro_rules! operators {
    ($ty:ident: $($trait:ident $method:ident $primitive:ident),*) => {$(
        impl<'e, E: Engine, O: Operand<E>> ops::$trait<O> for $ty<'e, E> {
            type Output = $ty<'e, E>;

            #[inline(always)]
            fn $method(self, other: O) -> $ty<'e, E> {
                $ty(self.0, self.0.apply(Primitive::$primitive, self.1, other.value(self.0)))
            }
        }
    )*};
}

operators!(Int: Add add Add, Sub sub Sub, Mul mul Mul, Div div Div, Rem rem Rem, BitAnd bitand And, BitOr bitor Or);
operators!(Int: BitXor bitxor Xor, Shl shl ShiftLeft, Shr shr ShiftRight);
operators!(Real: Add add AddReal, Sub sub SubReal, Mul mul MulReal, Div div DivReal);

macro_rules! methods {
    ($ty:ident: $($method:ident($($other:ident)?) -> $result:ident = $primitive:ident),*) => {
        impl<'e, E: Engine> $ty<'e, E> {$(
            #[inline(always)]
            pub fn $method(self $(, $other: impl Operand<E>)?) -> $result<'e, E> {
                let operands = [self.1 $(, $other.value(self.0))?];
                $result(self.0, self.0.apply(Primitive::$primitive, operands[0], operands[operands.len() - 1]))
            }
        )*}
    };
}

methods!(Int: is(other) -> Int = Eq, is_not(other) -> Int = Ne, lt(other) -> Int = Lt, le(other) -> Int = Le);
methods!(Int: below(other) -> Int = Below, mul_high(other) -> Int = MulHigh, rotate_left(other) -> Int = RotateLeft);
methods!(Int: narrowed() -> Int = Narrow, to_real() -> Real = ToReal);
methods!(Real: is(other) -> Int = EqReal, is_not(other) -> Int = NeReal, lt(other) -> Int = LtReal);
methods!(Real: le(other) -> Int = LeReal, abs() -> Real = AbsReal, sqrt() -> Real = Sqrt, floor() -> Real = Floor);
methods!(Real: to_int() -> Int = ToInt);

impl<'e, E: Engine> Int<'e, E> {
    /// The real that has these bits.
    #[inline(always)]
    pub fn real(self) -> Real<'e, E> {
        Real(self.0, self.1)
    }

    #[inline(always)]
    pub fn not(self) -> Int<'e, E> {
        self.is(0)
    }

    #[inline(always)]
    pub fn select(self, then: impl Operand<E>, otherwise: impl Operand<E>) -> Int<'e, E> {
        Int(self.0, self.0.select(self.1, then.value(self.0), otherwise.value(self.0)))
    }
}

impl<'e, E: Engine> Real<'e, E> {
    #[inline(always)]
    pub fn bits(self) -> Int<'e, E> {
        Int(self.0, self.1)
    }

    #[inline(always)]
    pub fn gt(self, other: impl Operand<E>) -> Int<'e, E> {
        Real(self.0, other.value(self.0)).lt(self)
    }
}

impl<'e, E: Engine> Cell<'e, E> {
    #[inline(always)]
    pub fn get(self) -> Int<'e, E> {
        Int(self.0, self.0.load(self.1, self.2))
    }

    #[inline(always)]
    pub fn real(self) -> Real<'e, E> {
        Real(self.0, self.0.load_real(self.1, self.2))
    }

    #[inline(always)]
    pub fn set(self, value: impl Operand<E>) {
        self.0.store(self.1, self.2, value.value(self.0));
    }

    /// Returns the new value.
    #[inline(always)]
    pub fn add(self, amount: impl Operand<E>) -> Int<'e, E> {
        let sum = self.get() + amount;
        self.set(sum);
        sum
    }
}

impl<'e, E: Engine> Variable<'e, E> {
    #[inline(always)]
    pub fn get(&self) -> Int<'e, E> {
        Int(self.0, self.0.get(&self.1))
    }

    #[inline(always)]
    pub fn real(&self) -> Real<'e, E> {
        Real(self.0, self.0.get_real(&self.1))
    }

    #[inline(always)]
    pub fn set(&self, value: impl Operand<E>) {
        self.0.set(&self.1, value.value(self.0));
    }
}

impl<'e, E: Engine> Run<'e, E> {
    #[inline(always)]
    pub fn int(self, value: impl Operand<E>) -> Int<'e, E> {
        Int(self.0, value.value(self.0))
    }

    pub fn wrap(self, value: E::Value) -> Int<'e, E> {
        Int(self.0, value)
    }

    #[inline(always)]
    pub fn at(self, array: impl Into<Array>, index: impl Operand<E>) -> Cell<'e, E> {
        Cell(self.0, array.into(), index.value(self.0))
    }

    #[inline(always)]
    pub fn scalar(self, scalar: Scalar) -> Cell<'e, E> {
        self.at(scalar.array(), 0)
    }

    #[inline(always)]
    pub fn register(self, register: Reg) -> Int<'e, E> {
        Int(self.0, self.0.register(register))
    }

    #[inline(always)]
    pub fn real_register(self, register: Reg) -> Real<'e, E> {
        Real(self.0, self.0.real_register(register))
    }

    #[inline(always)]
    pub fn set_register(self, register: Reg, value: impl Operand<E>) {
        self.0.set_register(register, value.value(self.0));
    }

    #[inline(always)]
    pub fn variable(self, value: impl Operand<E>) -> Variable<'e, E> {
        Variable(self.0, self.0.variable(value.value(self.0)))
    }

    #[inline(always)]
    pub fn service<const N: usize>(self, service: Service, arguments: [Int<'e, E>; N]) -> Int<'e, E> {
        let mut values = [self.0.constant(0); 4];
        values.iter_mut().zip(arguments).for_each(|(value, argument)| *value = argument.1);
        Int(self.0, self.0.service(service, values))
    }

    /// For a service that has no answer.
    #[inline(always)]
    pub fn delegate<const N: usize>(self, service: Service, arguments: [Int<'e, E>; N]) {
        self.service(service, arguments);
    }

    #[inline(always)]
    pub fn call(self, routine: impl Operand<E>, candidates: &[Pc]) -> Flow<E, Int<'e, E>> {
        Ok(Int(self.0, self.0.call(routine.value(self.0), candidates)?))
    }

    #[inline(always)]
    pub fn either(
        self,
        condition: Int<'e, E>,
        then: impl FnOnce() -> Flow<E>,
        otherwise: impl FnOnce() -> Flow<E>,
    ) -> Flow<E> {
        self.0.branch(condition.1, false, then, otherwise)
    }

    #[inline(always)]
    pub fn try_when(self, condition: Int<'e, E>, then: impl FnOnce() -> Flow<E>) -> Flow<E> {
        self.either(condition, then, || Ok(()))
    }

    #[inline(always)]
    pub fn rarely(self, condition: Int<'e, E>, then: impl FnOnce() -> Flow<E>) -> Flow<E> {
        self.0.branch(condition.1, true, then, || Ok(()))
    }

    #[inline(always)]
    pub fn when(self, condition: Int<'e, E>, then: impl FnOnce()) {
        let _never_exits = self.try_when(
            condition,
            #[inline(always)]
            || {
                then();
                Ok(())
            },
        );
    }

    /// Tests before the first round, and then at the bottom.
    #[inline(always)]
    pub fn try_while(self, condition: impl Fn() -> Int<'e, E>, mut body: impl FnMut() -> Flow<E>) -> Flow<E> {
        self.try_when(
            condition(),
            #[inline(always)]
            || {
                self.0.repeat(
                    #[inline(always)]
                    || {
                        body()?;
                        self.leave_if(condition().not())
                    },
                )
            },
        )
    }

    #[inline(always)]
    pub fn leave_if(self, condition: Int<'e, E>) -> Flow<E> {
        self.try_when(condition, || Err(self.0.leave()))
    }

    #[inline(always)]
    pub fn jump_if(self, condition: Int<'e, E>, to: Pc) -> Flow<E> {
        self.try_when(condition, || Err(self.0.jump(to)))
    }

    #[inline(always)]
    pub fn require(self, condition: Int<'e, E>, pc: Pc, kind: FaultKind) -> Flow<E> {
        self.rarely(condition.not(), || Err(self.0.fail(self.int(pc).1, kind)))
    }
}
