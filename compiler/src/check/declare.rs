//! Gives every declaration an id and a place in the tables of names, before anything is checked.

use std::collections::HashMap;
use std::sync::Arc;

use cpss_grammar::ast::{self, AgentMember, Item, Name, ProtocolMember, SpaceMember};
use cpss_grammar::{Code, Diagnostic, Span};
use cpss_maps::Topology;
use indexmap::{IndexMap, IndexSet};

use super::record::Referent;
use super::{Checker, Entity};
use crate::model::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Definition {
    Const(usize),
    Enum(EnumId),
    Var(VarId),
    Attr(AttrId),
    Function(FunctionId),
    Space(SpaceId),
    Protocol(ProtocolId),
    Class(ClassId),
    Group(GroupId),
    /// Already reported, so uses of the name are not.
    Invalid,
}

/// Each definition with the span of its name.
pub type Names = IndexMap<String, (Definition, Span)>;

#[derive(Clone, Copy)]
pub enum VarSource<'a> {
    Var(&'a ast::Var),
    Param(&'a ast::Param),
}

/// The syntax behind each id, and the tables of names.
#[derive(Default)]
pub struct Declarations<'a> {
    pub consts: Vec<&'a ast::Const>,
    pub vars: Vec<VarSource<'a>>,
    pub attrs: HashMap<AttrId, &'a ast::Attr>,
    pub functions: Vec<&'a ast::Function>,
    pub spaces: Vec<&'a ast::Space>,
    pub protocols: Vec<&'a ast::Protocol>,
    pub classes: Vec<&'a ast::Agent>,
    pub groups: Vec<&'a ast::Deploy>,
    /// For each class.
    pub missions: Vec<IndexMap<&'a str, &'a ast::Outcome>>,
    pub groups_of: Vec<Vec<GroupId>>,
    /// For each enum.
    pub enum_members: Vec<IndexSet<String>>,
    /// For each protocol.
    pub states: Vec<IndexSet<String>>,
    /// The user's names shadow the library's, so that the library can grow without breaking a model.
    pub library: Names,
    pub names: HashMap<Owner, Names>,
    /// The enums and spaces in which a bare name is a member or a place.
    pub bare: IndexMap<String, Vec<Type>>,
}

impl Declarations<'_> {
    pub fn member(&self, owner: Owner, name: &str) -> Option<(Definition, Span)> {
        self.names.get(&owner)?.get(name).copied()
    }

    pub fn member_names(&self, owner: Owner) -> impl Iterator<Item = &str> {
        self.names.get(&owner).into_iter().flat_map(|names| names.keys().map(String::as_str))
    }

    /// Whether it is an attribute that was entered at its first use, and that nothing declares.
    pub fn is_implied(&self, definition: Definition) -> bool {
        matches!(definition, Definition::Attr(attr) if !self.attrs.contains_key(&attr))
    }

    pub fn outcome(&self, class: ClassId, name: &str) -> Option<usize> {
        self.missions.get(class.index())?.get_index_of(name)
    }

    pub(super) fn entities(&self) -> Vec<Entity> {
        let mut attrs: Vec<AttrId> = self.attrs.keys().copied().collect();
        attrs.sort();
        (0..self.consts.len())
            .map(Entity::Const)
            .chain((0..self.spaces.len()).map(SpaceId::new).map(Entity::Topology))
            .chain(attrs.into_iter().map(Entity::Attr))
            .chain(
                (0..self.classes.len())
                    .map(ClassId::new)
                    .flat_map(|id| [Entity::ClassSpace(id), Entity::ClassSize(id)]),
            )
            .chain((0..self.vars.len()).map(VarId::new).map(Entity::VarValue))
            .chain((0..self.functions.len()).map(FunctionId::new).map(Entity::Function))
            .chain((0..self.protocols.len()).map(ProtocolId::new).map(Entity::Protocol))
            .collect()
    }
}

impl<'a> Checker<'a> {
    pub(super) fn declare(&mut self, items: &'a [Item]) {
        for item in items {
            match item {
                Item::Const(constant) => {
                    self.define(Owner::Global, &constant.name, Definition::Const(self.declarations.consts.len()));
                    self.declarations.consts.push(constant);
                }
                Item::Enum(declaration) => self.declare_enum(declaration),
                Item::Var(var) => self.declare_var(Owner::Global, VarSource::Var(var)),
                Item::Function(function) => self.declare_function(None, function),
                Item::Space(space) => self.declare_space(space),
                Item::Protocol(protocol) => self.declare_protocol(protocol),
                Item::Agent(agent) => self.declare_class(agent),
                _ => {}
            }
        }
        // These name a class, which may be declared further down.
        for item in items {
            match item {
                Item::Mission(mission) => self.declare_mission(mission),
                Item::Deploy(deploy) => self.declare_group(deploy),
                _ => {}
            }
        }
    }

    fn define(&mut self, owner: Owner, name: &Name, definition: Definition) {
        self.note_declaration(name, Referent::Definition(definition));
        let built_in: &[&str] = match owner {
            Owner::Agent(_) => &["here", "index", "active"],
            Owner::Place(_) => &["index"],
            _ => &[],
        };
        if built_in.contains(&name.text.as_str()) {
            let error = Diagnostic::new(Code::Duplicate, format!("`.{}` is built in", name.text));
            return self.report(error.label(name.span, "choose another name"));
        }
        let names = if owner == Owner::Global && self.sources.file(name.span.file).is_library {
            &mut self.declarations.library
        } else {
            self.declarations.names.entry(owner).or_default()
        };
        let (_, first) = *names.entry(name.text.clone()).or_insert((definition, name.span));
        if first != name.span {
            self.report(declared_twice(name, first));
        }
    }

    fn declare_bare(&mut self, name: &Name, ty: Type) {
        let types = self.declarations.bare.entry(name.text.clone()).or_default();
        if !types.contains(&ty) {
            types.push(ty);
        }
    }

    /// The distinct names, with an error for each repeat.
    fn distinct<'n>(&mut self, names: impl IntoIterator<Item = &'n Name>) -> IndexSet<String> {
        let mut seen: IndexMap<&str, Span> = IndexMap::new();
        for name in names {
            let first = *seen.entry(&name.text).or_insert(name.span);
            if first != name.span {
                self.report(declared_twice(name, first));
            }
        }
        seen.into_keys().map(String::from).collect()
    }

    fn declare_enum(&mut self, declaration: &ast::Enum) {
        let id = EnumId::new(self.world.enums.len());
        self.define(Owner::Global, &declaration.name, Definition::Enum(id));
        declaration.members.iter().for_each(|member| self.declare_bare(member, Type::Enum(id)));
        let members = self.distinct(&declaration.members);
        for member in &declaration.members {
            let index = members.get_index_of(&member.text).unwrap_or_default();
            self.note_declaration(member, Referent::Value(Type::Enum(id), index));
        }
        self.world.enums.push(Enum { name: declaration.name.text.clone(), members: members.iter().cloned().collect() });
        self.declarations.enum_members.push(members);
    }

    fn declare_var(&mut self, owner: Owner, source: VarSource<'a>) {
        let (name, is_clock) = match source {
            VarSource::Var(var) => (&var.name, var.value.is_none()),
            VarSource::Param(param) => (&param.name, false),
        };
        let id = self.world.add_var(name.text.clone(), name.span, owner, Type::Invalid);
        self.world[id].is_clock = is_clock;
        self.declarations.vars.push(source);
        self.define(owner, name, Definition::Var(id));
        if let Owner::Agent(class) = owner {
            self.world[class].vars.push(id);
        }
    }

    fn declare_function(&mut self, class: Option<ClassId>, function: &'a ast::Function) {
        let id = self.world.add_function(function.name.text.clone(), function.name.span, class);
        self.declarations.functions.push(function);
        self.define(class.map_or(Owner::Global, Owner::Agent), &function.name, Definition::Function(id));
        self.distinct(function.params.iter().map(|param| &param.name));
    }

    pub(super) fn add_attr(&mut self, owner: Owner, name: &Name) -> AttrId {
        let id = AttrId::new(self.world.attrs.len());
        self.world.attrs.push(Attr { name: name.text.clone(), owner, ty: Type::Invalid, values: Arc::default() });
        self.define(owner, name, Definition::Attr(id));
        id
    }

    fn declare_space(&mut self, space: &'a ast::Space) {
        let (id, Name { text, span }) = (SpaceId::new(self.world.spaces.len()), space.name.clone());
        let (map, is_declared) = (Topology::default(), space.source.is_none());
        self.world.spaces.push(Space { name: text, span, map, is_declared, loaded: Arc::default(), coordinates: None });
        self.declarations.spaces.push(space);
        self.define(Owner::Global, &space.name, Definition::Space(id));
        let mut places = Vec::new();
        for member in &space.members {
            match member {
                SpaceMember::Attr(attr) | SpaceMember::LinkAttr(attr) => {
                    let owner = if matches!(member, SpaceMember::Attr(_)) { Owner::Place(id) } else { Owner::Link(id) };
                    let attr_id = self.add_attr(owner, &attr.name);
                    self.declarations.attrs.insert(attr_id, attr);
                }
                SpaceMember::Var(var) => self.declare_var(Owner::Place(id), VarSource::Var(var)),
                SpaceMember::LinkVar(var) => self.declare_var(Owner::Link(id), VarSource::Var(var)),
                SpaceMember::Places { places: listed, .. } => {
                    places.extend(listed.iter().filter_map(ast::Place::as_name))
                }
                SpaceMember::Links { .. }
                | SpaceMember::Every(_)
                | SpaceMember::RemovePlaces(_)
                | SpaceMember::RemoveLinks { .. } => {}
            }
        }
        places.iter().for_each(|place| self.declare_bare(place, Type::Place(id)));
        self.distinct(places);
    }

    fn declare_protocol(&mut self, protocol: &'a ast::Protocol) {
        let id = ProtocolId::new(self.world.protocols.len());
        self.declarations.protocols.push(protocol);
        self.define(Owner::Global, &protocol.name, Definition::Protocol(id));
        protocol.params.iter().for_each(|param| self.declare_var(Owner::Protocol(id), VarSource::Param(param)));
        let mut states = Vec::new();
        for member in &protocol.members {
            match member {
                ProtocolMember::Var(var) => self.declare_var(Owner::Protocol(id), VarSource::Var(var)),
                ProtocolMember::States { names, .. } => states.extend(names),
                _ => {}
            }
        }
        let states = self.distinct(states);
        self.world.protocols.push((protocol.name.text.clone(), states.iter().cloned().collect()));
        self.declarations.states.push(states);
    }

    fn declare_class(&mut self, agent: &'a ast::Agent) {
        let (id, Name { text, span }) = (ClassId::new(self.world.classes.len()), agent.name.clone());
        let (vars, outcomes) = Default::default();
        self.world.classes.push(Class { name: text, span, space: None, vars, outcomes, size: 0, has_dormant: false });
        self.declarations.classes.push(agent);
        self.declarations.missions.push(IndexMap::new());
        self.declarations.groups_of.push(Vec::new());
        self.define(Owner::Global, &agent.name, Definition::Class(id));
        for member in &agent.members {
            match member {
                AgentMember::Var(var) => self.declare_var(Owner::Agent(id), VarSource::Var(var)),
                AgentMember::Function(function) => self.declare_function(Some(id), function),
                _ => {}
            }
        }
    }

    fn declare_mission(&mut self, mission: &'a ast::Mission) {
        let Some(class) = self.class_named(&mission.class) else { return };
        for outcome in &mission.outcomes {
            let outcomes = &mut self.declarations.missions[class.index()];
            if let Some(first) = outcomes.get(outcome.name.text.as_str()) {
                let error = declared_twice(&outcome.name, first.name.span);
                self.report(error.hint("join the two predicates with `||`"));
                continue;
            }
            let (index, _) = outcomes.insert_full(&outcome.name.text, outcome);
            self.note_declaration(&outcome.name, Referent::Outcome(class, index));
            self.world[class].outcomes.push(Outcome { name: outcome.name.text.clone(), is_success: outcome.success });
        }
    }

    fn declare_group(&mut self, deploy: &'a ast::Deploy) {
        let Some(class) = self.class_named(&deploy.class) else {
            return self.define(Owner::Global, &deploy.name, Definition::Invalid);
        };
        let id = GroupId::new(self.world.groups.len());
        self.define(Owner::Global, &deploy.name, Definition::Group(id));
        self.declarations.groups_of[class.index()].push(id);
        self.declarations.groups.push(deploy);
        self.world[class].has_dormant |= deploy.dormant.is_some();
        let index = self.world.add_local("index");
        self.world.groups.push(Group {
            name: deploy.name.text.clone(),
            span: deploy.name.span,
            class,
            members: 0..0,
            is_indexed: deploy.count.is_some(),
            is_dormant: deploy.dormant.is_some(),
            index,
            at: None,
            with: Vec::new(),
        });
    }
}

fn declared_twice(name: &Name, first: Span) -> Diagnostic {
    Diagnostic::new(Code::Duplicate, format!("`{}` is declared twice", name.text))
        .label(name.span, "again here")
        .label(first, "first here")
}
