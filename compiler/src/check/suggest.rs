//! Finds the names that could stand at the editor's cursor, by putting each there and resolving it as usual.

use cpss_grammar::ast::{self, Arg, Name};
use cpss_maps::Ids;

use super::Checker;
use super::function::Parameter;
use super::record::Referent;
use crate::index::CURSOR;
use crate::model::*;

/// A map can have millions of places, and nobody scrolls through those.
const MOST_TRIED: usize = 5000;

impl Checker<'_> {
    /// Each candidate in the place of `name`, if that is the cursor. Whichever then resolves is a suggestion.
    fn trials(&mut self, name: &Name, candidates: impl FnOnce(&Self) -> Vec<String>) -> Vec<Name> {
        let Some(recorder) = self.recorder.as_mut().filter(|_| name.text == CURSOR) else { return Vec::new() };
        recorder.cursor = Some(name.span);
        let candidates = candidates(self).into_iter().filter(|text| text != CURSOR && !text.is_empty());
        candidates.map(|text| Name { text, span: name.span }).collect()
    }

    /// `what` is the kind of thing that is wanted, as for [`Checker::unknown`].
    pub(super) fn suggest_in_scope(&mut self, name: &Name, what: &str) {
        let sometimes_known: &[&str] = if what == "name" { &["index", "from", "to"] } else { &[] };
        for trial in self.trials(name, |checker| {
            let locals = checker.scope.locals.iter().rev().map(|local| local.name.text.as_str());
            owned(locals.filter(|_| what == "name").chain(checker.candidates(what)))
        }) {
            if self.lookup(&trial, None).is_none() {
                self.note_use(&trial, Referent::BuiltInWord(trial.text.clone()));
            }
        }
        for trial in self.trials(name, |_| owned(sometimes_known.iter().copied())) {
            self.lookup(&trial, None);
        }
    }

    pub(super) fn suggest_words<'w>(&mut self, expr: &ast::Expr, words: impl IntoIterator<Item = &'w str>) {
        let name = match &expr.kind {
            ast::ExprKind::Call(callee, _) => callee.as_name(),
            _ => expr.as_name(),
        };
        for trial in name.map(|name| self.trials(name, |_| owned(words))).unwrap_or_default() {
            self.note_use(&trial, Referent::BuiltInWord(trial.text.clone()));
        }
    }

    pub(super) fn suggest_generic_types(&mut self, name: &Name) {
        for trial in self.trials(name, |_| owned(["Place", "Peer"])) {
            if self.generic_type(&trial).is_some() {
                self.note_use(&trial, Referent::BuiltInWord(trial.text.clone()));
            }
        }
    }

    pub(super) fn suggest_fields(&mut self, value: &Expr, owner: Owner, built_in: &[&str], name: &Name) {
        for trial in self.trials(name, |checker| {
            let undeclared = built_in.iter().copied().chain(["x", "y", "length"]);
            owned(checker.declarations.member_names(owner).chain(undeclared))
        }) {
            self.value_field(value.clone(), &trial, name.span);
        }
    }

    /// The members of an enum, or the places of a space.
    pub(super) fn suggest_values(&mut self, ty: &Type, name: &Name) {
        for trial in self.trials(name, |checker| match ty {
            Type::Enum(id) => checker.world[*id].members.clone(),
            Type::Place(space) if *space != SpaceId::ANY => {
                checker.world[*space].map.ids.iter().take(MOST_TRIED).cloned().collect()
            }
            _ => Vec::new(),
        }) {
            self.named_value(ty, &trial);
        }
    }

    pub(super) fn suggest_link_ends(&mut self, space: SpaceId, ids: &Ids, name: &Name) {
        for trial in self.trials(name, |_| ids.iter().take(MOST_TRIED).cloned().collect()) {
            self.link_end_named(space, ids, &trial);
        }
    }

    pub(super) fn suggest_states(&mut self, protocol: ProtocolId, name: &Name) {
        for trial in self.trials(name, |checker| checker.world.protocols[protocol.index()].1.clone()) {
            self.state_named(protocol, &trial);
        }
    }

    pub(super) fn suggest_outcomes(&mut self, class: ClassId, name: &Name) {
        for trial in self.trials(name, |checker| owned(checker.declarations.missions[class.index()].keys().copied())) {
            self.outcome_named(class, &trial);
        }
    }

    /// What can follow `with`: any member but a function.
    pub(super) fn suggest_settings(&mut self, owner: Owner, name: &Name) {
        for trial in self.trials(name, |checker| owned(checker.declarations.member_names(owner))) {
            match self.declarations.member(owner, &trial.text) {
                Some((super::declare::Definition::Function(_), _)) | None => {}
                Some((definition, _)) => self.note_definition(&trial, definition),
            }
        }
    }

    /// Notes the names of the named arguments. One without a name may yet become one.
    pub(super) fn note_arguments(&mut self, params: &[Parameter], args: &[Arg]) {
        for arg in args {
            let start = arg.name.as_ref().or(arg.value.as_name());
            let trials = start.map(|name| self.trials(name, |_| owned(params.iter().map(|param| &*param.name))));
            for name in trials.iter().flatten().chain(&arg.name) {
                if let Some(param) = params.iter().find(|param| param.name == name.text) {
                    self.note_local(name, param.span, &param.ty);
                }
            }
        }
    }
}

fn owned<'w>(words: impl IntoIterator<Item = &'w str>) -> Vec<String> {
    words.into_iter().map(String::from).collect()
}
