//! The user's functions.

use cpss_grammar::{Code, Diagnostic, Span, ast};

use super::Checker;
use super::names::Scope;
use crate::analysis::Effects;
use crate::model::*;

/// What a caller needs to know of a parameter of a function or a protocol.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub span: Span,
    pub ty: Type,
    pub default: Option<Expr>,
}

impl Parameter {
    /// What stands for an argument that is left out.
    pub fn default_in(&self, instantiation: &mut Instantiation) -> Expr {
        let mut default = self.default.clone().unwrap_or(Expr::invalid(self.span));
        instantiation.expr(&mut default);
        default
    }
}

impl Checker<'_> {
    pub(super) fn parameter(&mut self, param: &ast::Param, ty: Type) -> Parameter {
        let default = param.default.as_ref().map(|default| self.constant(default, &ty, "a default"));
        Parameter { name: param.name.text.clone(), span: param.name.span, ty, default }
    }

    pub(super) fn check_function(&mut self, id: FunctionId) {
        let declaration = self.declarations.functions[id.index()];
        self.scope = self.world[id].class.map_or_else(Scope::default, |class| Scope::of(Owner::Agent(class)));
        self.scope.is_generic = true;
        let mut params = Vec::new();
        for param in &declaration.params {
            if param.by_ref {
                let error = Diagnostic::new(Code::Context, "only a protocol can have a `ref` parameter")
                    .label(param.name.span, "in a function");
                self.report(error.hint("return the new value, or pass the agent or place that owns the variable"));
            }
            let ty = self.ty(&param.ty);
            params.push(self.parameter(param, ty));
        }
        self.scope.is_generic = params.iter().any(|param| param.ty.is_generic());
        let returns = declaration.returns.as_ref().map_or(Type::Nothing, |ty| self.ty(ty));
        let named = declaration.params.iter().zip(&params);
        self.world[id].params = named
            .map(|(param, Parameter { ty, .. })| (self.bind(&param.name, ty.clone(), param.by_ref), ty.clone()))
            .collect();
        self.function_params.insert(id, params);

        self.scope.returns = Some(returns.clone());
        let body = self.block(&declaration.body);
        if let Some(ty) = declaration.returns.as_ref().filter(|_| !always_returns(&body)) {
            let error =
                Diagnostic::new(Code::Return, format!("`{}` can end without returning a value", declaration.name.text))
                    .label(declaration.name.span, "some path through this has no `return`")
                    .label(ty.span(), "the promised type");
            self.report(error);
        }
        self.world[id].returns = returns;
        self.set_body(id, body);
    }

    pub(super) fn set_body(&mut self, id: FunctionId, body: Block) {
        self.world[id].effects = Effects::of_block(&self.world, &body);
        self.world[id].body = body;
    }
}

fn always_returns(block: &Block) -> bool {
    block.iter().any(|stmt| match stmt.kind {
        StmtKind::Return(_) => true,
        StmtKind::If { .. } => stmt.blocks().into_iter().all(always_returns),
        _ => false,
    })
}
