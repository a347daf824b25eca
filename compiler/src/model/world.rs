//! What exists in a model: its spaces, classes, variables and functions.

use std::ops::{Index, IndexMut, Range};
use std::sync::Arc;

use cpss_grammar::Span;
use cpss_maps::{Drawing, Ids, Table, Topology};
use cpss_runtime::bytecode::Word;
use indexmap::IndexSet;

use super::expr::{Block, Expr, ExprKind};
use super::types::*;
use crate::analysis::Effects;

#[derive(Clone, Debug, Default)]
pub struct World {
    pub enums: Vec<Enum>,
    pub spaces: Vec<Space>,
    pub attrs: Vec<Attr>,
    pub vars: Vec<Var>,
    pub functions: Vec<Function>,
    pub classes: Vec<Class>,
    /// In deployment order.
    pub groups: Vec<Group>,
    /// The name of each local.
    pub locals: Vec<String>,
    /// A string's value is its index here.
    pub strings: IndexSet<String>,
    /// The name of each protocol, and of its states.
    pub protocols: Vec<(String, Vec<String>)>,
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub name: String,
    pub members: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Space {
    pub name: String,
    pub span: Span,
    pub map: Topology,
    /// Whether the model lists all its places itself.
    pub is_declared: bool,
    /// The ids in the map after its `=`, before its block has removed or added any.
    pub loaded: Arc<Ids>,
    /// The attributes `x` and `y`, once something has asked for them.
    pub coordinates: Option<[AttrId; 2]>,
}

/// A constant of each place or link.
#[derive(Clone, Debug)]
pub struct Attr {
    pub name: String,
    pub owner: Owner,
    pub ty: Type,
    pub values: Arc<[Word]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    Global,
    Agent(ClassId),
    Place(SpaceId),
    Link(SpaceId),
    /// Integration gives the host a copy for each `interact`.
    Protocol(ProtocolId),
}

#[derive(Clone, Debug)]
pub struct Var {
    pub name: String,
    pub span: Span,
    pub owner: Owner,
    pub ty: Type,
    pub is_clock: bool,
    /// Absent where the variable is always assigned before it is read.
    pub initial: Option<Expr>,
    /// The places or links that `with` gives another initial value.
    pub overrides: Vec<(u32, Expr)>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub span: Span,
    /// Set for an agent's function, in which `Me` is the first argument of the call.
    pub class: Option<ClassId>,
    pub params: Vec<(LocalId, Type)>,
    pub returns: Type,
    pub body: Block,
    pub effects: Effects,
    /// For a function of any `Place`: its copy for each space in which it is called.
    pub instances: Vec<(SpaceId, FunctionId)>,
}

#[derive(Clone, Debug)]
pub struct Class {
    pub name: String,
    pub span: Span,
    pub space: Option<SpaceId>,
    /// The declared variables, in the order in which they are initialised.
    pub vars: Vec<VarId>,
    pub outcomes: Vec<Outcome>,
    pub size: u32,
    pub has_dormant: bool,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub name: String,
    pub is_success: bool,
}

/// One `deploy`.
#[derive(Clone, Debug)]
pub struct Group {
    pub name: String,
    pub span: Span,
    pub class: ClassId,
    /// The members' indices in their class.
    pub members: Range<u32>,
    /// Declared with `[N]`.
    pub is_indexed: bool,
    pub is_dormant: bool,
    pub index: LocalId,
    pub at: Option<Expr>,
    pub with: Vec<(VarId, Expr)>,
}

macro_rules! tables {
    ($($id:ty => $field:ident: $item:ty),*) => {$(
        impl Index<$id> for World {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }

        impl IndexMut<$id> for World {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.index()]
            }
        }
    )*};
}

tables!(
    EnumId => enums: Enum, SpaceId => spaces: Space, AttrId => attrs: Attr, VarId => vars: Var,
    FunctionId => functions: Function, ClassId => classes: Class, GroupId => groups: Group, LocalId => locals: String
);

impl World {
    /// How many values an index type has.
    pub fn count(&self, ty: &Type) -> usize {
        match ty {
            Type::Range(low, high) => (i64::from(*high) - i64::from(*low) + 1) as usize,
            Type::Enum(id) => self[*id].members.len(),
            Type::Place(space) if *space != SpaceId::ANY => self[*space].map.graph.places(),
            Type::Link(space) => self[*space].map.graph.links().len(),
            Type::Agent(class) if !class.is_abstract() => self[*class].size as usize,
            _ => 1,
        }
    }

    /// How many words a value of this type takes.
    pub fn words(&self, ty: &Type) -> usize {
        match ty {
            Type::Array { index, element } => self.count(index).saturating_mul(self.words(element)),
            _ => 1,
        }
    }

    /// How many copies there are of a variable with this owner.
    pub fn instances(&self, owner: Owner) -> usize {
        match owner {
            Owner::Protocol(_) => 0,
            _ => owner.ty().map_or(1, |ty| self.count(&ty)),
        }
    }

    pub(crate) fn add_local(&mut self, name: &str) -> LocalId {
        self.locals.push(name.to_owned());
        LocalId::new(self.locals.len() - 1)
    }

    /// Adds a variable without an initial value.
    pub fn add_var(&mut self, name: String, span: Span, owner: Owner, ty: Type) -> VarId {
        self.vars.push(Var { name, span, owner, ty, is_clock: false, initial: None, overrides: Vec::new() });
        VarId::new(self.vars.len() - 1)
    }

    pub(crate) fn add_function(&mut self, name: String, span: Span, class: Option<ClassId>) -> FunctionId {
        let (params, body, instances, effects) = Default::default();
        self.functions.push(Function { name, span, class, params, returns: Type::Nothing, body, effects, instances });
        FunctionId::new(self.functions.len() - 1)
    }

    /// The variable as its own owner's code reads it.
    pub fn own_var(&self, id: VarId, span: Span) -> Expr {
        let owner = self[id].owner.ty().map(|ty| Box::new(Expr::new(ExprKind::Me, ty, span)));
        Expr::new(ExprKind::Var(id, owner), self[id].ty.clone(), span)
    }

    pub fn drawing(&self, space: SpaceId) -> Drawing<'_> {
        let axis = |name: &str| {
            let attr = self.attrs.iter().find(|attr| attr.owner == Owner::Place(space) && attr.name == name)?;
            attr.ty.is_number().then(|| attr.values.iter().map(|word| attr.ty.number(*word)))
        };
        let positions = axis("x").zip(axis("y")).map(|(x, y)| x.zip(y).map(<[f64; 2]>::from).collect());
        Drawing::new(&self[space].map, positions)
    }

    pub fn is_clock(&self, expr: &Expr) -> bool {
        match expr.kind {
            ExprKind::Now => true,
            ExprKind::Var(id, _) => self[id].is_clock,
            _ => false,
        }
    }
}

impl Owner {
    pub fn ty(self) -> Option<Type> {
        match self {
            Owner::Agent(class) => Some(Type::Agent(class)),
            Owner::Place(space) => Some(Type::Place(space)),
            Owner::Link(space) => Some(Type::Link(space)),
            Owner::Global | Owner::Protocol(_) => None,
        }
    }
}

impl Function {
    pub(crate) fn is_generic(&self) -> bool {
        self.params.iter().any(|(_, ty)| ty.is_generic())
    }
}

impl Space {
    /// What its file or generator says of its places, or of its links.
    pub fn table(&self, owner: Owner) -> &Arc<Table> {
        if matches!(owner, Owner::Link(_)) { &self.map.link_table } else { &self.map.place_table }
    }

    /// The width of a grid without obstacles and with its own links, on which paths need no search.
    pub(crate) fn open_grid_width(&self) -> Option<u32> {
        let grid = self.map.grid.as_ref().filter(|grid| !grid.is_relinked)?;
        (grid.cells.len() == grid.width as usize * grid.height as usize).then_some(grid.width)
    }
}
