//! Turns what was recorded into an [`Index`], once every type is known.

use std::collections::HashSet;

use cpss_grammar::{Span, ast};

use super::Checker;
use super::declare::{Definition, VarSource};
use super::names::Meaning;
use super::record::Referent;
use crate::index::{Index, Symbol, SymbolKind as Kind};
use crate::model::*;

impl Checker<'_> {
    pub(super) fn take_index(&mut self) -> Index {
        let Some(recorder) = self.recorder.take() else { return Index::default() };
        let params = self.declarations.functions.iter().flat_map(|function| &function.params);
        let params: HashSet<Span> = params.map(|param| param.name.span).collect();
        let symbols = recorder.referents.iter().map(|(referent, span)| self.describe(referent, *span, &params));
        Index { symbols: symbols.collect(), names: recorder.names, suggestions: Vec::from_iter(recorder.suggestions) }
    }

    fn describe(&self, referent: &Referent, declared_at: Option<Span>, params: &HashSet<Span>) -> Symbol {
        let written = declared_at.map_or("", |span| self.sources.text(span));
        let symbol = match referent {
            Referent::Definition(definition) => self.describe_definition(*definition, written),
            Referent::Local(span, ty) if params.contains(span) => {
                symbol(Kind::Parameter, "", written, &self.annotation(ty))
            }
            Referent::Local(_, ty) => symbol(Kind::Local, "let", written, &self.annotation(ty)),
            Referent::Value(ty, index) => {
                let name = Printer(&self.world).value(*index as i64, ty);
                match ty {
                    Type::Place(space) => {
                        let name = self.world[*space].map.ids.get_index(*index).unwrap_or(&name);
                        self.member_of(Owner::Place(*space), symbol(Kind::Place, "place", name, ""))
                    }
                    _ => symbol(Kind::EnumMember, "", &name, &self.annotation(ty)),
                }
            }
            Referent::State(protocol, index) => {
                let keyword = match self.protocols.get(protocol).map(|checked| &checked.protocol) {
                    Some(checked) if checked.states[*index].is_end => "end",
                    Some(checked) if checked.start == *index => "start",
                    _ => "state",
                };
                let name = &self.world.protocols[protocol.index()].1[*index];
                self.member_of(Owner::Protocol(*protocol), symbol(Kind::State, keyword, name, ""))
            }
            Referent::Outcome(class, index) => {
                let Outcome { name, is_success } = &self.world[*class].outcomes[*index];
                let keyword = if *is_success { "success" } else { "failure" };
                self.member_of(Owner::Agent(*class), symbol(Kind::Outcome, keyword, name, ""))
            }
            Referent::Query(_) => symbol(Kind::Query, "query", written, ""),
            Referent::BuiltInValue(name, ty) => {
                symbol(Kind::BuiltInValue, "", name, &ty.as_ref().map(|ty| self.annotation(ty)).unwrap_or_default())
            }
            Referent::BuiltInWord(name) => symbol(Kind::BuiltInWord, "", name, ""),
        };
        match referent {
            // An implied attribute, such as `x`, is defined at its first use.
            Referent::Definition(definition) if self.declarations.is_implied(*definition) => symbol,
            _ => Symbol { declared_at, ..symbol },
        }
    }

    fn describe_definition(&self, definition: Definition, name: &str) -> Symbol {
        let world = &self.world;
        match definition {
            Definition::Const(index) => {
                let keyword = if self.declarations.consts[index].is_param { "param" } else { "const" };
                let meaning = &self.constants[&index];
                let ty = if let Meaning::Value(value) = meaning { &value.ty } else { &Type::Invalid };
                let value = self.constant_text(meaning).map(|value| format!(" = {value}")).unwrap_or_default();
                symbol(Kind::Constant, keyword, name, &(self.annotation(ty) + &value))
            }
            Definition::Enum(id) => {
                symbol(Kind::Enum, "enum", name, &format!(" {{ {} }}", world[id].members.join(", ")))
            }
            Definition::Var(id) => self.member_of(world[id].owner, self.describe_var(id)),
            Definition::Attr(id) => {
                let Attr { name, owner, ty, .. } = &world[id];
                let keyword = if matches!(owner, Owner::Link(_)) { "link" } else { "attr" };
                self.member_of(*owner, symbol(Kind::Attribute, keyword, name, &self.annotation(ty)))
            }
            Definition::Function(id) => {
                let ast::Function { params, returns, .. } = self.declarations.functions[id.index()];
                let returns = returns.as_ref().map(|ty| format!(" -> {}", self.written_type(ty)));
                let rest = self.written_params(params) + &returns.unwrap_or_default();
                self.member_of(
                    world[id].class.map_or(Owner::Global, Owner::Agent),
                    symbol(Kind::Function, "fn", name, &rest),
                )
            }
            Definition::Space(id) => {
                let places = world[id].map.graph.places();
                let size = format!(" // {places} {}", if places == 1 { "place" } else { "places" });
                symbol(Kind::Space, "space", name, &size)
            }
            Definition::Protocol(id) => {
                let ast::Protocol { atomic, params, host, .. } = self.declarations.protocols[id.index()];
                let params = if params.is_empty() { String::new() } else { self.written_params(params) };
                let keyword = if *atomic { "atomic protocol" } else { "protocol" };
                symbol(Kind::Protocol, keyword, name, &(params + &clause("for", host.as_ref())))
            }
            Definition::Class(id) => {
                symbol(Kind::Class, "agent", name, &clause("in", self.declarations.classes[id.index()].space.as_ref()))
            }
            Definition::Group(id) => {
                let Group { members, class, is_indexed, is_dormant, .. } = &world[id];
                let size = if *is_indexed { format!("[{}]", members.len()) } else { String::new() };
                let dormant = if *is_dormant { " dormant" } else { "" };
                symbol(Kind::Group, "deploy", name, &format!("{size}: {}{dormant}", world[*class].name))
            }
            Definition::Invalid => symbol(Kind::Group, "deploy", name, ""),
        }
    }

    fn describe_var(&self, id: VarId) -> Symbol {
        let Var { name, owner, ty, is_clock, .. } = &self.world[id];
        let kind = if *owner == Owner::Global { Kind::Variable } else { Kind::Field };
        match self.declarations.vars[id.index()] {
            VarSource::Param(param) => {
                symbol(Kind::Parameter, if param.by_ref { "ref" } else { "" }, name, &self.annotation(ty))
            }
            VarSource::Var(_) if *is_clock => symbol(kind, "clock", name, ""),
            VarSource::Var(_) => {
                let keyword = if matches!(owner, Owner::Link(_)) { "link var" } else { "var" };
                symbol(kind, keyword, name, &self.annotation(ty))
            }
        }
    }

    fn member_of(&self, owner: Owner, member: Symbol) -> Symbol {
        let owner = match owner {
            Owner::Global => None,
            Owner::Agent(class) => Some(format!("agent {}", self.world[class].name)),
            Owner::Place(space) | Owner::Link(space) => Some(format!("space {}", self.world[space].name)),
            Owner::Protocol(protocol) => Some(format!("protocol {}", self.world.protocols[protocol.index()].0)),
        };
        Symbol { owner, ..member }
    }

    fn annotation(&self, ty: &Type) -> String {
        if *ty == Type::Invalid { String::new() } else { format!(": {}", self.show(ty)) }
    }

    fn written_type(&self, ty: &ast::Type) -> String {
        let mark = if matches!(ty, ast::Type::Optional(_)) { "?" } else { "" };
        format!("{}{mark}", self.sources.text(ty.span()))
    }

    fn written_params(&self, params: &[ast::Param]) -> String {
        let written = |ast::Param { by_ref, name, ty, default }: &ast::Param| {
            let default = default.as_ref().map(|value| format!(" = {}", self.sources.text(value.span)));
            let keyword = if *by_ref { "ref " } else { "" };
            format!("{keyword}{}: {}{}", name.text, self.written_type(ty), default.unwrap_or_default())
        };
        format!("({})", params.iter().map(written).collect::<Vec<_>>().join(", "))
    }
}

/// `rest` is what follows the name in the signature.
fn symbol(kind: Kind, keyword: &str, name: &str, rest: &str) -> Symbol {
    let signature = format!("{keyword} {name}{rest}").trim_start().to_owned();
    Symbol { name: name.to_owned(), kind, signature, owner: None, declared_at: None }
}

fn clause(keyword: &str, name: Option<&ast::Name>) -> String {
    name.map(|name| format!(" {keyword} {}", name.text)).unwrap_or_default()
}
