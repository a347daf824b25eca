//! Gives the things that a slice refers to new ids, without gaps.

use std::hash::Hash;

use cpss_grammar::Span;
use cpss_runtime::bytecode::Word;
use indexmap::IndexSet;

use crate::model::*;

/// Each set has the old ids in the order of the new ones. One that is met for the first time goes at the end.
#[derive(Clone, Default)]
pub struct Numbering {
    pub enums: IndexSet<EnumId>,
    pub spaces: IndexSet<SpaceId>,
    pub attrs: IndexSet<AttrId>,
    pub vars: IndexSet<VarId>,
    pub functions: IndexSet<FunctionId>,
    pub classes: IndexSet<ClassId>,
    pub groups: IndexSet<GroupId>,
    pub locals: IndexSet<LocalId>,
    pub strings: IndexSet<Word>,
    pub protocols: IndexSet<ProtocolId>,
    pub erases_spans: bool,
}

pub fn renumber<Id: Copy + Eq + Hash>(known: &mut IndexSet<Id>, id: &mut Id, new: fn(usize) -> Id) {
    *id = new(known.insert_full(*id).0);
}

impl Numbering {
    pub fn span(&self, span: &mut Span) {
        if self.erases_spans {
            *span = Span::default();
        }
    }

    pub fn var(&mut self, id: &mut VarId) {
        renumber(&mut self.vars, id, VarId::new);
    }

    pub fn class(&mut self, id: &mut ClassId) {
        if !id.is_abstract() {
            renumber(&mut self.classes, id, ClassId::new);
        }
    }

    pub fn space(&mut self, id: &mut SpaceId) {
        if *id != SpaceId::ANY {
            renumber(&mut self.spaces, id, SpaceId::new);
        }
    }

    pub fn local(&mut self, id: &mut LocalId) {
        renumber(&mut self.locals, id, LocalId::new);
    }

    pub fn protocol(&mut self, id: &mut ProtocolId) {
        renumber(&mut self.protocols, id, ProtocolId::new);
    }

    pub fn owner(&mut self, owner: &mut Owner) {
        match owner {
            Owner::Global => {}
            Owner::Agent(class) => self.class(class),
            Owner::Place(space) | Owner::Link(space) => self.space(space),
            Owner::Protocol(protocol) => self.protocol(protocol),
        }
    }

    pub fn ty(&mut self, ty: &mut Type) {
        match ty {
            Type::Enum(id) => renumber(&mut self.enums, id, EnumId::new),
            Type::Place(space) | Type::Link(space) => self.space(space),
            Type::Agent(class) => self.class(class),
            Type::Optional(inner) => self.ty(inner),
            Type::Array { index, element } => [index, element].into_iter().for_each(|ty| self.ty(ty)),
            Type::Bool | Type::Int | Type::Range(..) | Type::Real | Type::String => {}
            Type::None | Type::Nothing | Type::Invalid => {}
        }
    }

    pub fn words(&mut self, words: &mut std::sync::Arc<[Word]>, ty: &Type) {
        if *ty.scalar() == Type::String {
            *words = words.iter().map(|word| self.strings.insert_full(*word).0 as Word).collect();
        }
    }

    pub fn delay(&mut self, delay: &mut Delay) {
        self.span(&mut delay.span);
        delay.parameters.iter_mut().for_each(|parameter| self.expr(parameter));
    }
}

impl Rewrite for Numbering {
    fn after_expr(&mut self, expr: &mut Expr) {
        self.span(&mut expr.span);
        self.ty(&mut expr.ty);
        match &mut expr.kind {
            ExprKind::Const(word) if expr.ty == Type::String => renumber(&mut self.strings, word, |new| new as Word),
            ExprKind::Table(words) => self.words(words, &expr.ty),
            ExprKind::Local(local) => self.local(local),
            ExprKind::Var(var, _) => self.var(var),
            ExprKind::Attr(attr, _) => renumber(&mut self.attrs, attr, AttrId::new),
            ExprKind::Member(group, _) => renumber(&mut self.groups, group, GroupId::new),
            ExprKind::Is(_, Status::Protocol(protocol, _)) => self.protocol(protocol),
            ExprKind::Draw(delay) => self.span(&mut delay.span),
            ExprKind::Call(function, _) => renumber(&mut self.functions, function, FunctionId::new),
            _ => {}
        }
    }

    fn after_binder(&mut self, binder: &mut Binder) {
        self.local(&mut binder.local);
        match &mut binder.domain {
            Domain::All(ty) => self.ty(ty),
            Domain::Group(group) => renumber(&mut self.groups, group, GroupId::new),
            Domain::Peers(class, _) | Domain::At(class, _) | Domain::Outcome(class, _) => self.class(class),
            Domain::Range(..) | Domain::Neighbors(_) | Domain::Listed(_) => {}
        }
    }

    fn after_stmt(&mut self, stmt: &mut Stmt) {
        self.span(&mut stmt.span);
        match &mut stmt.kind {
            StmtKind::Let { local, ty, .. } => {
                self.local(local);
                self.ty(ty);
            }
            StmtKind::Spawn { group, with, .. } => {
                renumber(&mut self.groups, group, GroupId::new);
                with.iter_mut().for_each(|(var, _)| self.var(var));
            }
            _ => {}
        }
    }
}
