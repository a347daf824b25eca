//! What the rules of simulation are written against, so that they are written once.
//!
//! The interpreter carries out each of these operations at once. The native tier writes it down as machine code, and so
//! gets the rules specialised to one model. The two cannot disagree about anything but these few operations.

use super::plan::{Group, Plan};
use super::services::Service;
use crate::FaultKind;
use crate::bytecode::{Pc, Reg, Word, from_real, to_real};

/// `Err` means that control has gone elsewhere.
pub type Flow<E, T = ()> = Result<T, <E as Engine>::Exit>;

pub trait Engine: Sized {
    type Value: Copy;
    type Variable;
    type Exit;

    fn plan(&self) -> &Plan<'_>;
    /// Whether the trail makes the choices, and not the random stream.
    fn is_exhaustive(&self) -> bool;

    fn constant(&self, word: Word) -> Self::Value;
    fn apply(&self, primitive: Primitive, a: Self::Value, b: Self::Value) -> Self::Value;
    /// A condition is 0 or 1.
    fn select(&self, condition: Self::Value, then: Self::Value, otherwise: Self::Value) -> Self::Value;

    fn load(&self, array: Array, index: Self::Value) -> Self::Value;
    fn store(&self, array: Array, index: Self::Value, value: Self::Value);
    fn register(&self, register: Reg) -> Self::Value;
    fn set_register(&self, register: Reg, value: Self::Value);
    fn variable(&self, value: Self::Value) -> Self::Variable;
    fn get(&self, variable: &Self::Variable) -> Self::Value;
    fn set(&self, variable: &Self::Variable, value: Self::Value);
    /// These give the same bits, and tell an engine that they will be used as a real.
    #[inline(always)]
    fn load_real(&self, array: Array, index: Self::Value) -> Self::Value {
        self.load(array, index)
    }
    #[inline(always)]
    fn real_register(&self, register: Reg) -> Self::Value {
        self.register(register)
    }
    #[inline(always)]
    fn get_real(&self, variable: &Self::Variable) -> Self::Value {
        self.get(variable)
    }

    fn service(&self, service: Service, arguments: [Self::Value; 4]) -> Self::Value;

    fn branch(
        &self,
        condition: Self::Value,
        is_rare: bool,
        then: impl FnOnce() -> Flow<Self>,
        otherwise: impl FnOnce() -> Flow<Self>,
    ) -> Flow<Self>;
    /// Runs `body` until it calls [`Engine::leave`].
    fn repeat(&self, body: impl FnMut() -> Flow<Self>) -> Flow<Self>;
    fn leave(&self) -> Self::Exit;
    /// Runs `body` for the one of `groups` that has this task.
    fn with_group(&self, task: Self::Value, groups: &[u32], body: impl FnMut(&Group) -> Flow<Self>) -> Flow<Self>;

    /// Runs the bytecode from `routine`, which is one of `candidates`, up to its `Return`.
    fn call(&self, routine: Self::Value, candidates: &[Pc]) -> Flow<Self, Self::Value>;
    fn jump(&self, to: Pc) -> Self::Exit;
    fn switch(&self, index: Self::Value, targets: &[Pc]) -> Self::Exit;
    fn give(&self, value: Self::Value) -> Self::Exit;
    fn fail(&self, pc: Self::Value, kind: FaultKind) -> Self::Exit;
    /// Ends the run with the fault that a service has noted.
    fn fail_as_noted(&self, pc: Pc) -> Self::Exit;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Store {
    /// The start of the memory, which has a fixed size.
    Scalars,
    Words,
    /// The same memory, as unsigned halves of words.
    Halves,
    /// The program's read-only lists.
    Lists,
    /// The stack of candidates for a loop or a pick.
    Stack,
}

/// An array of words, and one of halves in rows of `N`. With the store in the type, the interpreter need not test it.
#[derive(Clone, Copy)]
pub struct Words(pub usize);
#[derive(Clone, Copy)]
pub struct Halves<const N: usize = 1>(pub usize);

impl Words {
    /// The same array, without its first elements.
    #[inline(always)]
    pub fn skip(self, count: u32) -> Words {
        Words(self.0 + count as usize)
    }
}

impl From<Words> for Array {
    #[inline(always)]
    fn from(words: Words) -> Array {
        Array::new(Store::Words, words.0)
    }
}

impl<const N: usize> From<Halves<N>> for Array {
    #[inline(always)]
    fn from(halves: Halves<N>) -> Array {
        Array { store: Store::Halves, first: halves.0, stride: N }
    }
}

/// Element `i` is at `first + i * stride` of its store.
#[derive(Clone, Copy)]
pub struct Array {
    pub store: Store,
    pub first: usize,
    pub stride: usize,
}

impl Array {
    #[inline(always)]
    pub const fn new(store: Store, first: usize) -> Array {
        Array { store, first, stride: 1 }
    }
}

/// An operation that never faults, and that processors have an instruction for. One with one operand ignores the other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Primitive {
    Add,
    Sub,
    Mul,
    /// These four take their operands as unsigned. A divisor is never zero.
    MulHigh,
    Div,
    Rem,
    Below,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    RotateLeft,
    /// Keeps 32 bits, with their sign.
    Narrow,
    Eq,
    Ne,
    Lt,
    Le,
    AddReal,
    SubReal,
    MulReal,
    DivReal,
    EqReal,
    NeReal,
    LtReal,
    LeReal,
    AbsReal,
    Sqrt,
    Floor,
    ToReal,
    /// Rounds towards zero. The result must fit.
    ToInt,
}

impl Primitive {
    #[inline(always)]
    pub fn apply(self, a: Word, b: Word) -> Word {
        let ((x, y), (m, n)) = ((to_real(a), to_real(b)), (a as u64, b as u64));
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::MulHigh => ((u128::from(m) * u128::from(n)) >> 64) as Word,
            Self::Div => m.checked_div(n).unwrap_or(0) as Word,
            Self::Rem => m.checked_rem(n).unwrap_or(0) as Word,
            Self::Below => Word::from(m < n),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::ShiftLeft => a << b,
            Self::ShiftRight => (m >> b) as Word,
            Self::RotateLeft => a.rotate_left(b as u32),
            Self::Narrow => Word::from(a as i32),
            Self::Eq => Word::from(a == b),
            Self::Ne => Word::from(a != b),
            Self::Lt => Word::from(a < b),
            Self::Le => Word::from(a <= b),
            Self::AddReal => from_real(x + y),
            Self::SubReal => from_real(x - y),
            Self::MulReal => from_real(x * y),
            Self::DivReal => from_real(x / y),
            Self::EqReal => Word::from(x == y),
            Self::NeReal => Word::from(x != y),
            Self::LtReal => Word::from(x < y),
            Self::LeReal => Word::from(x <= y),
            Self::AbsReal => from_real(x.abs()),
            Self::Sqrt => from_real(x.sqrt()),
            Self::Floor => from_real(x.floor()),
            Self::ToReal => from_real(a as f64),
            Self::ToInt => x as Word,
        }
    }
}
