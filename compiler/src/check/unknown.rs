//! The errors for a name that means nothing, or not what its context needs, and the search for what was meant.

use cpss_grammar::ast::Name;
use cpss_grammar::{Code, Diagnostic, Span, did_you_mean};

use super::declare::Definition;
use super::names::Meaning;
use super::{Checker, builtin};
use crate::model::*;

const BUILT_IN_VALUES: [&str; 7] = ["true", "false", "none", "now", "self", "here", "peers"];
const BUILT_IN_TYPES: [&str; 4] = ["bool", "int", "real", "string"];
/// Longer lists of alternatives are not worth reading.
const MOST_LISTED: usize = 12;

impl Checker<'_> {
    /// `what` is the kind of thing that was wanted: `name` if any will do.
    pub(super) fn unknown(&mut self, name: &Name, what: &str) -> Meaning {
        self.suggest_in_scope(name, what);
        if self.has_enough_errors() {
            return Meaning::Invalid;
        }
        let candidates = self.candidates(what);
        let hint = (self.hint_for_stray(name))
            .or_else(|| did_you_mean(&name.text, candidates.iter().copied()))
            .or_else(|| listing("the model has", &candidates));
        let error = Diagnostic::new(Code::UnknownName, format!("unknown {what} `{}`", name.text));
        self.report(error.label(name.span, "not declared").prefer_hint(hint));
        Meaning::Invalid
    }

    /// The names in scope that are of the wanted kind.
    pub(super) fn candidates(&self, what: &str) -> Vec<&str> {
        let fits = |definition: Definition| match (what, definition) {
            ("name", _)
            | ("function", Definition::Function(_))
            | ("group", Definition::Group(_))
            | ("protocol", Definition::Protocol(_))
            | ("class" | "type", Definition::Class(_))
            | ("space" | "type", Definition::Space(_))
            | ("type", Definition::Enum(_)) => true,
            (_, Definition::Const(index)) => matches!(
                (what, self.constants.get(&index)),
                ("space" | "type", Some(Meaning::Space(_))) | ("protocol", Some(Meaning::Protocol(_)))
            ),
            _ => false,
        };
        let owners = [Some(Owner::Global), self.scope.me, self.scope.protocol.map(|(id, _)| Owner::Protocol(id))];
        let tables = owners.into_iter().flatten().filter_map(|owner| self.declarations.names.get(&owner));
        let declared = tables.chain([&self.declarations.library]).flatten();
        let mut names: Vec<&str> =
            declared.filter(|(_, (definition, _))| fits(*definition)).map(|(name, _)| name.as_str()).collect();
        match what {
            "type" => names.extend(BUILT_IN_TYPES),
            "function" => names.extend(builtin::names()),
            "name" => {
                names.extend(self.scope.locals.iter().map(|local| local.name.text.as_str()));
                names.extend(self.declarations.bare.keys().map(String::as_str).chain(BUILT_IN_VALUES));
                names.extend(builtin::names());
            }
            _ => {}
        }
        names
    }

    /// For a name that exists, but not here.
    fn hint_for_stray(&self, Name { text, .. }: &Name) -> Option<String> {
        if builtin::names().any(|name| name == text) {
            return Some(format!("`{text}` is a function; call it as `{text}(...)`"));
        }
        let has = |owner: Owner| self.declarations.member(owner, text).is_some();
        if let Some(space) = (0..self.world.spaces.len()).map(SpaceId::new).find(|space| has(Owner::Place(*space))) {
            return Some(format!("it belongs to the places of `{}`: write `here.{text}`", self.world[space].name));
        }
        for class in (0..self.world.classes.len()).map(ClassId::new) {
            let (name, owner) = (&self.world[class].name, Owner::Agent(class));
            if self.declarations.outcome(class, text).is_some() {
                return Some(format!("it is an outcome: write `agent is {text}` or `count({name}.{text})`"));
            } else if has(owner) && self.scope.me == Some(Owner::Agent(ClassId::HOST)) {
                return Some(format!(
                    "it belongs to `{name}`: declare the protocol `for {name}`, or pass it as a parameter"
                ));
            } else if has(owner) && self.scope.me != Some(owner) {
                return Some(format!("it belongs to each `{name}`: say which, as in `agent.{text}`"));
            }
        }
        let module = cpss_stdlib::module_that_declares(text);
        module.map(|module| format!("add `import {module};`")).or_else(|| advice_on(text).map(String::from))
    }

    /// The error for a type that has no such member.
    pub(super) fn missing<'k>(
        &self,
        owner: &Type,
        kind: &str,
        name: &Name,
        known: impl IntoIterator<Item = &'k str>,
    ) -> Diagnostic {
        let known: Vec<&str> = if self.has_enough_errors() { Vec::new() } else { known.into_iter().collect() };
        let owner = match owner {
            Type::Link(space) => format!("a link of `{}`", self.world[*space].name),
            _ => format!("`{}`", self.show(owner)),
        };
        Diagnostic::new(Code::UnknownName, format!("{owner} has no {kind} `{}`", name.text))
            .label(name.span, format!("unknown {kind}"))
            .prefer_hint(did_you_mean(&name.text, known.iter().copied()).or_else(|| listing("it has", &known)))
    }

    /// Reports that `found` is not what the context needs.
    pub(super) fn wrong_kind(&mut self, found: &Meaning, wanted: &str, span: Span) {
        let (kind, to_get_a_value) = match found {
            Meaning::Invalid | Meaning::Value(Expr { ty: Type::Invalid, .. }) => return,
            Meaning::Value(value) => (format!("a value of type `{}`", self.show(&value.ty)), None),
            Meaning::Enum(_) => ("an enum".to_owned(), Some("name one of its members, or `pick` one")),
            Meaning::Space(_) => ("a space".to_owned(), Some("name one of its places, or `pick` one")),
            Meaning::Protocol(_) => ("a protocol".to_owned(), Some("`agent is PROTOCOL` tells if an agent is in it")),
            Meaning::Function(..) => ("a function".to_owned(), Some("call it with `(...)`")),
            Meaning::Group(_) => {
                ("a group of agents".to_owned(), Some("choose one with `[index]`, or use `count`, `any` or `all`"))
            }
            Meaning::Class(_) => ("a class".to_owned(), Some("name a deployed agent, or use `count`, `any` or `all`")),
            Meaning::Outcome(..) | Meaning::Peers => {
                ("a set of agents".to_owned(), Some("use `count(...)` or `any(...)`"))
            }
        };
        let hint = match wanted {
            "a value" => to_get_a_value,
            "a class" if matches!(found, Meaning::Group(_)) => Some("name its class, or filter the group with `where`"),
            "a domain" => Some("go over a range such as `0..N - 1`, an enum, a space, a class or a group"),
            _ => None,
        };
        let error = Diagnostic::new(Code::WrongKind, format!("expected {wanted}, found {kind}"))
            .label(span, format!("this is {kind}"));
        self.report(error.prefer_hint(hint.map(String::from)));
    }
}

fn listing(lead: &str, names: &[&str]) -> Option<String> {
    (1..=MOST_LISTED).contains(&names.len()).then(|| format!("{lead} {}", names.join(", ")))
}

/// For words of other languages, and those of this one that have a meaning only in some places.
fn advice_on(word: &str) -> Option<&'static str> {
    Some(match word {
        "float" | "double" => "write `real`",
        "boolean" => "write `bool`",
        "integer" => "write `int`",
        "null" | "nil" => "write `none`",
        "this" => "write `self`",
        "time" => "the time since the start of the run is `now`",
        "random" | "rand" => "draw with `flip(p)`, `pick(low..high)` or `uniform(low, high)`",
        "eventually" | "always" | "until" => {
            "it stands in `probability(...)`, with a bound such as `[<= 5]` or `[2..5]`"
        }
        "neighbours" => "write `neighbors`",
        "index" => "`index` is known in an agent and in a `deploy`; elsewhere, write `agent.index`",
        "Place" => "`Place` is known in a protocol, and in a function with such a parameter; elsewhere, name the space",
        "Peer" => "`Peer` is a type, known only in a protocol, where the agents themselves are `peers`",
        "active" => "say of which agent, as in `self.active`",
        _ => return None,
    })
}
