//! What a name means where it stands.

use cpss_grammar::ast::{self, Name};
use cpss_grammar::{Code, Diagnostic, Span};

use super::declare::Definition;
use super::record::Referent;
use super::{Checker, Entity};
use crate::model::*;

/// What a name or a dotted path stands for. Only some are values.
#[derive(Clone, Debug)]
pub enum Meaning {
    Value(Expr),
    Enum(EnumId),
    Space(SpaceId),
    Protocol(ProtocolId),
    Class(ClassId),
    /// A deployment with `[N]`.
    Group(GroupId),
    Outcome(ClassId, usize),
    /// With the agent, for an agent's function.
    Function(FunctionId, Option<Expr>),
    Peers,
    Invalid,
}

#[derive(Clone, Debug)]
pub struct Local {
    pub name: Name,
    pub id: LocalId,
    pub ty: Type,
    pub is_assignable: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub locals: Vec<Local>,
    /// What `self` or `here` is.
    pub me: Option<Owner>,
    /// The members of `me` hide globals, as they do everywhere but in the `with` of a `deploy`.
    pub members_first: bool,
    /// The protocol, and the class of its peers.
    pub protocol: Option<(ProtocolId, ClassId)>,
    /// The variable or attribute being given its value, which does not hide a global of its name.
    pub defining: Option<Definition>,
    /// Set inside a function.
    pub returns: Option<Type>,
    /// The type `Place` may be used.
    pub is_generic: bool,
    /// The code may never run, so a sure fault in it is only a warning.
    pub is_conditional: bool,
}

impl Scope {
    pub fn of(owner: Owner) -> Scope {
        Scope { me: Some(owner), members_first: true, ..Scope::default() }
    }
}

impl Checker<'_> {
    /// `expected` settles which enum or space a bare name belongs to.
    pub(super) fn meaning(&mut self, expr: &ast::Expr, expected: Option<&Type>) -> Meaning {
        match &expr.kind {
            _ if self.has_enough_errors() && self.recorder.is_none() => Meaning::Invalid,
            ast::ExprKind::Name(name) => self.lookup(name, expected).unwrap_or_else(|| self.unknown(name, "name")),
            ast::ExprKind::Field(base, field) => crate::with_stack(|| self.field(base, field, expr.span)),
            _ => Meaning::Value(self.expr(expr, expected)),
        }
    }

    pub(super) fn lookup(&mut self, name: &Name, expected: Option<&Type>) -> Option<Meaning> {
        if let Some(local) = self.scope.locals.iter().rfind(|local| local.name.text == name.text) {
            let (declared_at, value) =
                (local.name.span, Expr::new(ExprKind::Local(local.id), local.ty.clone(), name.span));
            self.used.insert(declared_at);
            self.note_local(name, declared_at, &value.ty);
            return Some(Meaning::Value(value));
        }
        let is_library = self.sources.file(name.span.file).is_library;
        let declared = self.definition(name);
        // A place may share its name with a class or a protocol; where a value is wanted, it is the place.
        let is_value =
            |definition| !matches!(definition, Definition::Class(_) | Definition::Protocol(_) | Definition::Space(_));
        let yields = |(definition, span): (Definition, Span)| {
            expected.is_some() && !is_value(definition) || self.sources.file(span.file).is_library && !is_library
        };
        if declared.is_none_or(yields)
            && let Some(bare) = self.bare(name, expected, is_library)
        {
            return Some(Meaning::Value(bare));
        }
        match declared {
            Some(found) => Some(self.own_member(name, found, name.span)),
            None => {
                let built_in = self.built_in_value(name).inspect(|meaning| self.note_built_in(name, meaning));
                built_in.or_else(|| self.implied_member(name))
            }
        }
    }

    /// In a space, an attribute that it has without declaring it, such as `x`. It hides no other name.
    fn implied_member(&mut self, name: &Name) -> Option<Meaning> {
        let owner = self.scope.me.filter(|owner| matches!(owner, Owner::Place(_) | Owner::Link(_)))?;
        let found = self.member_or_implied(owner, name)?;
        Some(self.own_member(name, found, name.span))
    }

    /// The declaration that a name refers to, unless it is a local, a place or an enum's member.
    pub(super) fn definition(&self, name: &Name) -> Option<(Definition, Span)> {
        let member = |owner: Owner| {
            let found = self.declarations.member(owner, &name.text);
            found.filter(|(found, _)| Some(*found) != self.scope.defining && !self.declarations.is_implied(*found))
        };
        let is_library = self.sources.file(name.span.file).is_library;
        let in_protocol = self.scope.protocol.and_then(|(protocol, _)| member(Owner::Protocol(protocol)));
        in_protocol
            .or_else(|| self.scope.me.filter(|_| self.scope.members_first).and_then(member))
            .or_else(|| self.declarations.member(Owner::Global, &name.text).filter(|_| !is_library))
            .or_else(|| self.scope.me.and_then(member))
            .or_else(|| self.declarations.library.get(&name.text).copied())
    }

    pub(super) fn own_member(&mut self, name: &Name, found: (Definition, Span), span: Span) -> Meaning {
        let me = self.scope.me.and_then(Owner::ty).map(|ty| Expr::new(ExprKind::Me, ty, span));
        self.resolve(name, found, me, span)
    }

    /// `owner` is the agent, place or link to use if the definition belongs to one.
    pub(super) fn resolve(
        &mut self,
        name: &Name,
        (definition, declared_at): (Definition, Span),
        owner: Option<Expr>,
        span: Span,
    ) -> Meaning {
        self.used.insert(declared_at);
        self.note_definition(name, definition);
        match definition {
            Definition::Const(index) if self.require(Entity::Const(index), span) => {
                match self.constants[&index].clone() {
                    Meaning::Value(value) => Meaning::Value(Expr { span, ..value }),
                    other => other,
                }
            }
            Definition::Var(var) if self.require(Entity::VarType(var), span) => {
                let owner = owner.filter(|_| self.world[var].owner.ty().is_some()).map(Box::new);
                Meaning::Value(Expr::new(ExprKind::Var(var, owner), self.world[var].ty.clone(), span))
            }
            Definition::Attr(attr) if self.require(Entity::Attr(attr), span) => {
                owner.map_or(Meaning::Invalid, |owner| {
                    Meaning::Value(Expr::new(ExprKind::Attr(attr, Box::new(owner)), self.world[attr].ty.clone(), span))
                })
            }
            Definition::Function(function) => {
                Meaning::Function(function, owner.filter(|_| self.world[function].class.is_some()))
            }
            Definition::Enum(id) => Meaning::Enum(id),
            Definition::Space(space) if self.require(Entity::Topology(space), span) => Meaning::Space(space),
            Definition::Protocol(protocol) => Meaning::Protocol(protocol),
            Definition::Class(class) => Meaning::Class(class),
            Definition::Group(group) if self.world[group].is_indexed => Meaning::Group(group),
            Definition::Group(group) if self.require(Entity::ClassSize(self.world[group].class), span) => {
                let Group { members, class, .. } = &self.world[group];
                Meaning::Value(Expr::constant(members.start.into(), Type::Agent(*class), span))
            }
            _ => Meaning::Invalid,
        }
    }

    /// Whether several enums or spaces have a value of this name.
    pub(super) fn is_ambiguous(&self, name: &Name) -> bool {
        self.declarations.bare.get(&name.text).is_some_and(|types| types.len() > 1)
    }

    /// A place or an enum's member, without the name of its type.
    fn bare(&mut self, name: &Name, expected: Option<&Type>, is_library: bool) -> Option<Expr> {
        let expected = expected.map(Type::scalar).map(|ty| if let Type::Optional(inner) = ty { &**inner } else { ty });
        if let Some(found) = expected.and_then(|ty| self.named_value(ty, name)) {
            return Some(found);
        }
        let mut types = self.declarations.bare.get(&name.text).filter(|_| !is_library)?.clone();
        if types.len() > 1
            && let Some(own) = self.own_space(name.span).map(Type::Place).filter(|own| types.contains(own))
        {
            types.retain(|ty| *ty == own || matches!(ty, Type::Enum(_)));
        }
        if let [only] = &types[..] {
            return Some(self.named_value(only, name).unwrap_or(Expr::invalid(name.span)));
        }
        let choices: Vec<String> = types.iter().map(|ty| format!("`{}.{}`", self.show(ty), name.text)).collect();
        let error = Diagnostic::new(Code::Ambiguous, format!("`{}` is ambiguous", name.text))
            .label(name.span, "has more than one meaning")
            .hint(format!("write {}", choices.join(" or ")));
        Some(self.invalid(error))
    }

    /// The place or member of `ty` with this name.
    pub(super) fn named_value(&mut self, ty: &Type, name: &Name) -> Option<Expr> {
        let (index, declaration) = match ty {
            Type::Enum(id) => {
                (self.declarations.enum_members[id.index()].get_index_of(&name.text), Definition::Enum(*id))
            }
            Type::Place(space) if *space != SpaceId::ANY && self.require(Entity::Topology(*space), name.span) => {
                (self.world[*space].map.place_named(&name.text), Definition::Space(*space))
            }
            _ => return None,
        };
        self.suggest_values(ty, name);
        let index = index?;
        self.note_use(name, Referent::Value(ty.clone(), index));
        if let Some((_, span)) =
            self.declarations.member(Owner::Global, &self.show(ty)).filter(|(found, _)| *found == declaration)
        {
            self.used.insert(span);
        }
        Some(Expr::constant(index as i64, ty.clone(), name.span))
    }

    fn own_space(&mut self, span: Span) -> Option<SpaceId> {
        match self.scope.me? {
            Owner::Agent(class) => self.space_of(class, span),
            Owner::Place(space) | Owner::Link(space) => Some(space),
            _ => None,
        }
    }

    fn built_in_value(&mut self, name: &Name) -> Option<Meaning> {
        let span = name.span;
        let me = |ty: Type| Expr::new(ExprKind::Me, ty, span);
        let misplaced = |places: &str| {
            Diagnostic::new(Code::Context, format!("`{}` has no meaning here", name.text))
                .label(span, format!("only {places}"))
        };
        Some(Meaning::Value(match (name.text.as_str(), self.scope.me) {
            ("true" | "false", _) => Expr::bool(name.text == "true", span),
            ("none", _) => Expr::constant(NONE, Type::None, span),
            ("now", _) => Expr::new(ExprKind::Now, Type::Real, span),
            ("peers", _) if self.scope.protocol.is_some() => return Some(Meaning::Peers),
            ("peers", _) => self.invalid(
                misplaced("in a protocol").hint("elsewhere, go over the class, as in `r in Robot where r != self`"),
            ),
            ("self" | "index", Some(Owner::Agent(ClassId::HOST))) => self.invalid(
                misplaced("in a protocol with `for`")
                    .hint("a protocol without `for` knows nothing of its host; pass what it needs as a parameter"),
            ),
            ("self", Some(Owner::Agent(class))) => me(Type::Agent(class)),
            ("self", _) => self.invalid(misplaced("in an agent, its mission or a protocol with `for`")),
            ("index", Some(Owner::Agent(class))) => {
                Expr::new(ExprKind::Retype(Box::new(me(Type::Agent(class)))), Type::Int, span)
            }
            ("here", Some(Owner::Agent(class))) => self.place_of(me(Type::Agent(class)), span),
            ("here", Some(Owner::Place(space))) => me(Type::Place(space)),
            ("here", _) => self.invalid(
                misplaced("in an agent, a mission, a protocol or a space").hint("pass the place as a parameter"),
            ),
            ("from" | "to", Some(Owner::Link(space))) => self.link_end(space, name),
            _ => return None,
        }))
    }

    /// A global that must be of one kind, which `select` picks out.
    pub(super) fn global_named<T>(
        &mut self,
        name: &Name,
        what: &str,
        select: impl Fn(&Meaning) -> Option<T>,
    ) -> Option<T> {
        let found = self.within(Scope::default(), |checker| match checker.definition(name) {
            Some(found) => checker.resolve(name, found, None, name.span),
            None => checker.unknown(name, what),
        });
        select(&found).or_else(|| {
            self.wrong_kind(&found, &format!("a {what}"), name.span);
            None
        })
    }

    pub(super) fn class_named(&mut self, name: &Name) -> Option<ClassId> {
        self.global_named(name, "class", |found| if let Meaning::Class(class) = found { Some(*class) } else { None })
    }

    pub(super) fn bind(&mut self, name: &Name, ty: Type, is_assignable: bool) -> LocalId {
        let id = self.world.add_local(&name.text);
        self.add_to_scope(Local { name: name.clone(), id, ty, is_assignable });
        id
    }

    pub(super) fn add_to_scope(&mut self, local: Local) {
        self.note_declaration(&local.name, Referent::Local(local.name.span, local.ty.clone()));
        self.scope.locals.push(local);
    }

    pub(super) fn outcome_named(&mut self, class: ClassId, name: &Name) -> Option<usize> {
        self.suggest_outcomes(class, name);
        let found = self.declarations.outcome(class, &name.text);
        found.inspect(|outcome| self.note_use(name, Referent::Outcome(class, *outcome)))
    }

    /// Runs `check` with names that go out of scope afterwards, in code that may or may not run.
    pub(super) fn nested<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let (depth, was_conditional) =
            (self.scope.locals.len(), std::mem::replace(&mut self.scope.is_conditional, true));
        let result = check(self);
        self.scope.locals.truncate(depth);
        self.scope.is_conditional = was_conditional;
        result
    }
}
