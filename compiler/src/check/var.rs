//! Variables and clocks: their types, their initial values, and the order in which they get them.

use std::collections::{HashMap, HashSet};

use cpss_grammar::{Code, Diagnostic, ast};

use super::declare::{Definition, VarSource};
use super::names::Scope;
use super::{Checker, Entity};
use crate::analysis::{Effects, Resource};
use crate::model::*;

impl Checker<'_> {
    fn enter_scope_of(&mut self, var: VarId) {
        self.scope = match self.world[var].owner {
            Owner::Global => Scope::default(),
            Owner::Protocol(protocol) => self.protocol_scope(protocol),
            owner => Scope::of(owner),
        };
        self.scope.defining = Some(Definition::Var(var));
    }

    pub(super) fn check_var_type(&mut self, var: VarId) {
        self.enter_scope_of(var);
        let source = self.declarations.vars[var.index()];
        let ty = match source {
            VarSource::Param(ast::Param { ty, .. }) | VarSource::Var(ast::Var { ty: Some(ty), .. }) => self.ty(ty),
            VarSource::Var(ast::Var { value: None, .. }) => Type::Real,
            VarSource::Var(ast::Var { value: Some(value), .. }) => {
                let value = self.expr(value, None);
                let ty = self.inferred_type(&value);
                self.world[var].initial = Some(value);
                ty
            }
        };
        if *ty.scalar() == Type::String && matches!(source, VarSource::Var(_)) {
            let error = Diagnostic::new(Code::TypeMismatch, "only a constant can be a string")
                .label(self.world[var].span, "this is a variable");
            self.report(error.hint("use an enum"));
        }
        self.world[var].ty = ty;
    }

    pub(super) fn check_var_value(&mut self, var: VarId) {
        let span = self.world[var].span;
        self.require(Entity::VarType(var), span);
        self.enter_scope_of(var);
        let VarSource::Var(declaration) = self.declarations.vars[var.index()] else { return };
        let ty = self.world[var].ty.clone();
        let value = match (self.world[var].initial.take(), &declaration.value) {
            (Some(inferred), _) => inferred,
            (None, Some(value)) => self.typed(value, &ty),
            (None, None) => Expr::real(0.0, span),
        };
        self.forbid_writes(&value, "an initial value");
        self.world[var].initial = Some(value);
        let mut is_set = HashSet::new();
        for (index, value) in self.settings_of(self.world[var].owner, &declaration.name.text) {
            let value = self.typed(value, &ty);
            self.forbid_writes(&value, "an initial value");
            // As for an attribute, the first setting counts.
            if is_set.insert(index) {
                self.world[var].overrides.push((index, value));
            }
        }
    }

    /// The variables of the model, its places and its links, which get their values before any agent exists.
    pub(super) fn shared_vars(&mut self) -> Vec<VarId> {
        let is_shared = |world: &World, var: VarId| !matches!(world[var].owner, Owner::Agent(_) | Owner::Protocol(_));
        let vars: Vec<VarId> =
            (0..self.declarations.vars.len()).map(VarId::new).filter(|var| is_shared(&self.world, *var)).collect();
        for var in &vars {
            let is_of_agents =
                |resource: &Resource| !matches!(resource, Resource::Var(var) if is_shared(&self.world, *var));
            if self.initial_reads(*var).iter().any(is_of_agents) {
                let error = Diagnostic::new(
                    Code::Context,
                    format!("`{}` gets its value before any agent is deployed", self.world[*var].name),
                )
                .label(self.world[*var].span, "its initial value looks at agents")
                .hint("assign it in `init { ... }`");
                self.report(error);
            }
        }
        self.initialisation_order(&vars)
    }

    fn initial_reads(&self, var: VarId) -> Vec<Resource> {
        let values = self.world[var].initial.iter().chain(self.world[var].overrides.iter().map(|(_, value)| value));
        values.flat_map(|value| Effects::of(&self.world, value).reads).collect()
    }

    /// Declaration order, except that a variable comes after those that its initial value reads.
    pub(super) fn initialisation_order(&mut self, vars: &[VarId]) -> Vec<VarId> {
        let mut state: HashMap<VarId, Option<bool>> = vars.iter().map(|var| (*var, None)).collect();
        let mut order = Vec::new();
        vars.iter().for_each(|var| self.add_in_order(*var, &mut state, &mut order));
        order
    }

    /// `state` says of each variable to be ordered whether it has been started, and if so whether it is finished.
    fn add_in_order(&mut self, var: VarId, state: &mut HashMap<VarId, Option<bool>>, order: &mut Vec<VarId>) {
        match state.get(&var) {
            None | Some(Some(true)) => {}
            Some(Some(false)) => {
                let error = Diagnostic::new(
                    Code::Cycle,
                    format!("the initial value of `{}` depends on itself", self.world[var].name),
                );
                self.report(error.label(self.world[var].span, "is read before it has a value"));
            }
            Some(None) => {
                state.insert(var, Some(false));
                for resource in self.initial_reads(var) {
                    if let Resource::Var(needed) = resource {
                        crate::with_stack(|| self.add_in_order(needed, state, order));
                    }
                }
                state.insert(var, Some(true));
                order.push(var);
            }
        }
    }
}
