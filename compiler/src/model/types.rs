//! Types, and the typed indices into a [`World`](super::World).

use cpss_runtime::bytecode::{Word, to_real};

pub(crate) const MAX_ARRAY_CELLS: usize = 50_000_000;

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            pub fn new(index: usize) -> Self {
                Self(index as u32)
            }

            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids!(EnumId, SpaceId, AttrId, VarId, LocalId, FunctionId, ProtocolId, ClassId, GroupId);

impl SpaceId {
    /// The type `Place`: whichever space a protocol or a function is used in.
    pub const ANY: SpaceId = SpaceId(u32::MAX);
}

impl ClassId {
    /// In a protocol without `for`, the class that runs it.
    pub const HOST: ClassId = ClassId(u32::MAX);
    /// The type `Peer`: the class after `with`.
    pub const PEER: ClassId = ClassId(u32::MAX - 1);

    pub(crate) fn is_abstract(self) -> bool {
        self == ClassId::HOST || self == ClassId::PEER
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    Int,
    /// An int. Whatever is stored under this type is checked against the range.
    Range(i32, i32),
    Real,
    String,
    Enum(EnumId),
    Place(SpaceId),
    Link(SpaceId),
    Agent(ClassId),
    Optional(Box<Type>),
    Array {
        index: Box<Type>,
        element: Box<Type>,
    },
    /// The type of `none`, before it meets an optional type.
    None,
    /// What a function without `->` returns.
    Nothing,
    /// Already reported; fits everywhere.
    Invalid,
}

impl Type {
    pub fn is_int(&self) -> bool {
        matches!(self, Type::Int | Type::Range(..))
    }

    pub fn is_number(&self) -> bool {
        self.is_int() || *self == Type::Real
    }

    /// The number that a word of this type stands for.
    pub fn number(&self, word: Word) -> f64 {
        if *self == Type::Real { to_real(word) } else { word as f64 }
    }

    pub fn is_array(&self) -> bool {
        matches!(self, Type::Array { .. })
    }

    /// The type that a name takes from a value of this type.
    pub(crate) fn widened(&self) -> Type {
        if self.is_int() { Type::Int } else { self.clone() }
    }

    /// The type of one cell, however many dimensions there are.
    pub fn scalar(&self) -> &Type {
        match self {
            Type::Array { element, .. } => element.scalar(),
            scalar => scalar,
        }
    }

    /// The value of the first index, if this is an index type.
    pub(crate) fn first_index(&self) -> i64 {
        if let Type::Range(low, _) = self { i64::from(*low) } else { 0 }
    }

    pub fn contains(&self, test: &impl Fn(&Type) -> bool) -> bool {
        test(self)
            || match self {
                Type::Optional(inner) => inner.contains(test),
                Type::Array { index, element } => index.contains(test) || element.contains(test),
                _ => false,
            }
    }

    pub(crate) fn is_generic(&self) -> bool {
        self.contains(&|ty| *ty == Type::Place(SpaceId::ANY))
    }

    /// Whether it has `Place` or `Peer` in it, so that its size is known only where its code is used.
    pub(crate) fn is_open(&self) -> bool {
        self.is_generic() || self.contains(&|ty| *ty == Type::Agent(ClassId::PEER))
    }
}
