//! Resolves names and checks types, turning syntax trees into a [`Model`].
//!
//! Names resolve regardless of order, so each declaration is checked when something first needs it. Needing one that
//! is still being checked is a cycle.

mod agent;
mod attr;
mod builtin;
mod call;
mod column;
mod constant;
mod convert;
mod declare;
mod deploy;
mod describe;
mod domain;
mod expr;
mod function;
mod interact;
mod map_cache;
mod member;
mod movement;
mod names;
mod operator;
mod protocol;
mod purity;
mod query;
mod record;
mod removal;
mod source;
mod space;
mod stmt;
mod suggest;
mod types;
mod unknown;
mod unused;
mod var;

use std::collections::{HashMap, HashSet};

use cpss_grammar::{Code, Diagnostic, MAX_ERRORS, Sources, Span, ast};

pub use self::constant::Override;
use self::declare::Declarations;
use self::function::Parameter;
pub use self::map_cache::MapCache;
use self::names::{Meaning, Scope};
pub use self::record::Recorder;
use self::space::SpaceData;
use crate::analysis::Routers;
use crate::index::Index;
use crate::load::Files;
use crate::model::*;

/// A part of a declaration that is checked once, on demand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Entity {
    Const(usize),
    Topology(SpaceId),
    Attr(AttrId),
    VarType(VarId),
    VarValue(VarId),
    Function(FunctionId),
    Protocol(ProtocolId),
    ClassSpace(ClassId),
    ClassSize(ClassId),
    GroupSize(GroupId),
}

struct Checker<'a> {
    files: &'a dyn Files,
    sources: &'a Sources,
    overrides: &'a [Override],
    declarations: Declarations<'a>,
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
    world: World,
    /// The agents of the groups that have been sized.
    deployed: usize,
    routers: Routers,
    scope: Scope,
    /// The entities being checked, innermost last, and for each that has been started whether it is finished.
    pending: Vec<Entity>,
    finished: HashMap<Entity, bool>,
    /// The declarations that something refers to, by the span of their name.
    used: HashSet<Span>,
    constants: HashMap<usize, Meaning>,
    spaces: HashMap<SpaceId, SpaceData<'a>>,
    function_params: HashMap<FunctionId, Vec<Parameter>>,
    protocols: HashMap<ProtocolId, protocol::Checked>,
    maps: Option<&'a mut MapCache>,
    /// Serves an editor.
    recorder: Option<Recorder>,
}

/// There is a model only if there are no errors.
pub fn check(
    files: &dyn Files,
    sources: &Sources,
    items: &[ast::Item],
    overrides: &[Override],
    maps: Option<&mut MapCache>,
) -> (Option<Model>, Vec<Diagnostic>) {
    let (model, diagnostics, _) = Checker { maps, ..Checker::new(files, sources, overrides) }.run(items);
    (model, diagnostics)
}

pub fn inspect(
    files: &dyn Files,
    sources: &Sources,
    items: &[ast::Item],
    maps: &mut MapCache,
    recorder: Recorder,
) -> (Option<Model>, Vec<Diagnostic>, Index) {
    Checker { maps: Some(maps), recorder: Some(recorder), ..Checker::new(files, sources, &[]) }.run(items)
}

impl<'a> Checker<'a> {
    fn new(files: &'a dyn Files, sources: &'a Sources, overrides: &'a [Override]) -> Checker<'a> {
        Checker {
            files,
            sources,
            overrides,
            declarations: Declarations::default(),
            errors: Vec::new(),
            warnings: Vec::new(),
            deployed: 0,
            world: World::default(),
            routers: Routers::new(),
            scope: Scope::default(),
            pending: Vec::new(),
            finished: HashMap::new(),
            used: HashSet::new(),
            constants: HashMap::new(),
            spaces: HashMap::new(),
            function_params: HashMap::new(),
            protocols: HashMap::new(),
            maps: None,
            recorder: None,
        }
    }

    fn run(mut self, items: &'a [ast::Item]) -> (Option<Model>, Vec<Diagnostic>, Index) {
        self.declare(items);
        let (model, index) = self.model(items);
        self.errors.truncate(MAX_ERRORS);
        (model, [self.warnings, self.errors].concat(), index)
    }

    fn model(&mut self, items: &'a [ast::Item]) -> (Option<Model>, Index) {
        self.check_overrides();
        for entity in self.declarations.entities() {
            self.require(entity, Span::default());
        }
        let behaviours = (0..self.world.classes.len()).map(|class| self.behaviour(ClassId::new(class))).collect();
        (0..self.world.groups.len()).for_each(|group| self.deployment(GroupId::new(group)));
        let environment = self.environment(items);
        let queries = self.queries(items);
        for space in (0..self.world.spaces.len()).map(SpaceId::new) {
            self.require_unread_lengths(space);
        }
        let index = self.take_index();
        if !self.errors.is_empty() {
            // What an error hides can look unused.
            self.warnings.retain(|warning| warning.code != Code::Unused);
            return (None, index);
        }
        self.report_unused();
        let params = self.param_values();
        let ids = (0..self.world.protocols.len()).map(ProtocolId::new);
        let protocols = ids.filter_map(|id| self.protocols.remove(&id)).map(|checked| checked.protocol).collect();
        let world = std::mem::take(&mut self.world);
        (Some(Model { world, protocols, behaviours, environment, queries, params }), index)
    }

    fn environment(&mut self, items: &'a [ast::Item]) -> Environment {
        let mut environment = Environment { vars: self.shared_vars(), ..Environment::default() };
        for item in items {
            match item {
                ast::Item::Init(block) => environment.init.extend(self.handler(block)),
                ast::Item::Every(every) => environment.timers.push((None, self.every(every))),
                _ => {}
            }
        }
        for (index, space) in self.declarations.spaces.clone().into_iter().enumerate() {
            for member in &space.members {
                if let ast::SpaceMember::Every(every) = member {
                    let id = SpaceId::new(index);
                    let timer = self.within(Scope::of(Owner::Place(id)), |checker| checker.every(every));
                    environment.timers.push((Some(id), timer));
                }
            }
        }
        environment
    }

    /// Checks the entity unless that has been done. Returns false if `usage` closes a cycle.
    fn require(&mut self, entity: Entity, usage: Span) -> bool {
        match self.finished.get(&entity) {
            Some(true) => return true,
            Some(false) => {
                self.report_cycle(entity, usage);
                return false;
            }
            None => {}
        }
        self.finished.insert(entity, false);
        self.pending.push(entity);
        crate::with_stack(|| {
            self.within(Scope::default(), |checker| match entity {
                Entity::Const(index) => checker.check_const(index),
                Entity::Topology(space) => checker.check_topology(space),
                Entity::Attr(attr) => checker.check_attr(attr),
                Entity::VarType(var) => checker.check_var_type(var),
                Entity::VarValue(var) => checker.check_var_value(var),
                Entity::Function(function) => checker.check_function(function),
                Entity::Protocol(protocol) => checker.check_protocol(protocol),
                Entity::ClassSpace(class) => checker.check_class_space(class),
                Entity::ClassSize(class) => checker.check_class_size(class),
                Entity::GroupSize(group) => checker.check_group_size(group),
            });
        });
        self.pending.pop();
        self.finished.insert(entity, true);
        true
    }

    fn report_cycle(&mut self, entity: Entity, usage: Span) {
        let cycle: Vec<Entity> = self.pending.iter().copied().skip_while(|other| *other != entity).collect();
        let mut names: Vec<String> = cycle.iter().map(|entity| self.entity_name(*entity).to_owned()).collect();
        names.dedup();
        let (name, path) = (&names[0], cycle_path(&names));
        self.report(if cycle.iter().all(|entity| matches!(entity, Entity::Function(_))) {
            Diagnostic::new(Code::Recursion, format!("`{name}` calls itself: {path}"))
                .label(usage, "this call closes the circle")
                .hint("functions cannot be recursive; use a `for` loop")
        } else {
            Diagnostic::new(Code::Cycle, format!("`{name}` depends on itself: {path}"))
                .label(usage, "this closes the circle")
        });
    }

    fn entity_name(&self, entity: Entity) -> &str {
        match entity {
            Entity::Const(index) => &self.declarations.consts[index].name.text,
            Entity::Topology(space) => &self.world[space].name,
            Entity::Attr(attr) => &self.world[attr].name,
            Entity::VarType(var) | Entity::VarValue(var) => &self.world[var].name,
            Entity::Function(function) => &self.world[function].name,
            Entity::Protocol(protocol) => &self.world.protocols[protocol.index()].0,
            Entity::ClassSpace(class) | Entity::ClassSize(class) => &self.world[class].name,
            Entity::GroupSize(group) => &self.world[group].name,
        }
    }

    fn within<T>(&mut self, scope: Scope, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = check(self);
        self.scope = outer;
        result
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        if diagnostic.is_error() { &mut self.errors } else { &mut self.warnings }.push(diagnostic);
    }

    /// Further errors will not be shown, so nothing should search the whole model for a hint.
    fn has_enough_errors(&self) -> bool {
        self.errors.len() >= MAX_ERRORS
    }

    /// Reports an error and returns what stands for the faulty expression.
    fn invalid(&mut self, diagnostic: Diagnostic) -> Expr {
        let span = diagnostic.span().unwrap_or_default();
        self.report(diagnostic);
        Expr::invalid(span)
    }

    fn show(&self, ty: &Type) -> String {
        Printer(&self.world).ty(ty)
    }
}

/// Whether some part of the expression has been reported.
fn has_error(expr: &Expr) -> bool {
    expr.contains(&|part| {
        part.ty == Type::Invalid
            || part.binder().is_some_and(|binder| matches!(binder.domain, Domain::All(Type::Invalid)))
    })
}

fn cycle_path(names: &[String]) -> String {
    const SHOWN: usize = 8;
    let shown = names.iter().take(SHOWN).map(String::as_str);
    shown.chain((names.len() > SHOWN).then_some("...")).chain([names[0].as_str()]).collect::<Vec<_>>().join(" -> ")
}

fn duplicate(what: &str, span: Span, first: Span) -> Diagnostic {
    Diagnostic::new(Code::Duplicate, format!("{what} is given twice"))
        .label(span, "again here")
        .label(first, "first here")
}
