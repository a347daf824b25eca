//! Constants, params and `--set`.

use cpss_grammar::{Code, Diagnostic, Span, ast, did_you_mean};
use cpss_runtime::bytecode::Word;

use super::Checker;
use super::names::Meaning;
use super::purity::blame;
use super::types::too_many_cells;
use crate::analysis::{Effects, EvaluationError, Evaluator, Simplifier, is_static};
use crate::model::*;

/// The loop iterations and calls that one constant, or one attribute over all its places, may take.
pub const MAX_EVALUATION_STEPS: u64 = 500_000_000;
/// For values that are looked at only to warn early.
const GLANCE_STEPS: u64 = 1000;

/// One `--set NAME=VALUE`.
pub struct Override {
    pub name: String,
    pub text: String,
    pub span: Span,
    /// Syntax errors count only if the param is not a string, which needs no quotes.
    pub parsed: Result<ast::Expr, Vec<Diagnostic>>,
}

impl Checker<'_> {
    pub(super) fn check_overrides(&mut self) {
        let params: Vec<&str> =
            self.declarations.consts.iter().filter(|c| c.is_param).map(|c| c.name.text.as_str()).collect();
        for (position, Override { name, .. }) in self.overrides.iter().enumerate() {
            let constant = self.declarations.consts.iter().find(|constant| constant.name.text == *name);
            let error = match constant {
                _ if self.overrides[..position].iter().any(|other| other.name == *name) => {
                    Diagnostic::new(Code::Setting, format!("`{name}` is set twice"))
                }
                Some(constant) if constant.is_param => continue,
                Some(constant) => {
                    Diagnostic::new(Code::Setting, format!("`{name}` is a `const`, so `--set` cannot change it"))
                        .label(constant.name.span, "declared here")
                        .hint("declare it with `param`")
                }
                None => Diagnostic::new(Code::Setting, format!("the model has no param `{name}`"))
                    .prefer_hint((!params.is_empty()).then(|| format!("it has {}", params.join(", "))))
                    .prefer_hint(did_you_mean(name, params.iter().copied())),
            };
            self.report(error);
        }
    }

    pub(super) fn check_const(&mut self, index: usize) {
        let declaration = self.declarations.consts[index];
        let replacement = self.overrides.iter().find(|set| declaration.is_param && set.name == declaration.name.text);
        let declared = declaration.ty.as_ref().map(|ty| self.ty(ty));
        let meaning = match self.meaning(&declaration.value, declared.as_ref()) {
            Meaning::Value(default) => {
                let ty = declared.unwrap_or_else(|| self.inferred_type(&default));
                let default = self.convert(default, &ty);
                let value = replacement.map_or(default, |set| self.replacement_value(set, &ty, declaration));
                Meaning::Value(self.evaluate(value, &ty, "a constant"))
            }
            default @ (Meaning::Space(_) | Meaning::Protocol(_)) if declared.is_none() => match replacement {
                Some(set) => self.replacement_name(set, &default),
                None => default,
            },
            other => {
                self.wrong_kind(&other, "a value, a space or a protocol", declaration.value.span);
                Meaning::Invalid
            }
        };
        self.constants.insert(index, meaning);
    }

    fn replacement_value(&mut self, set: &Override, ty: &Type, declaration: &ast::Const) -> Expr {
        match &set.parsed {
            Ok(expr) if *ty != Type::String || matches!(expr.kind, ast::ExprKind::String(_)) => {
                let errors = self.errors.len();
                let value = self.expr(expr, Some(ty));
                let is_fraction = value.ty == Type::Real && ty.is_int();
                let (value, shown) = (self.convert(value, ty), self.show(ty));
                for error in &mut self.errors[errors..] {
                    if error.code == Code::TypeMismatch {
                        error.hint = is_fraction
                            .then(|| format!("to allow fractions, declare it as `param {}: real`", set.name));
                    }
                    *error = error.clone().label(declaration.name.span, format!("this param is `{shown}`"));
                }
                value
            }
            Err(errors) if *ty != Type::String => {
                self.errors.extend(errors.iter().cloned());
                Expr::invalid(set.span)
            }
            _ => self.string(&set.text, set.span),
        }
    }

    fn replacement_name(&mut self, set: &Override, default: &Meaning) -> Meaning {
        let what = if matches!(default, Meaning::Space(_)) { "space" } else { "protocol" };
        let same_kind =
            |found: &Meaning| (std::mem::discriminant(found) == std::mem::discriminant(default)).then(|| found.clone());
        self.global_named(&ast::Name { text: set.text.trim().to_owned(), span: set.span }, what, same_kind)
            .unwrap_or(Meaning::Invalid)
    }

    pub(super) fn param_values(&self) -> Vec<(String, String)> {
        let params = self.declarations.consts.iter().enumerate().filter(|(_, constant)| constant.is_param);
        let value = |index: usize| self.constant_text(&self.constants[&index]).unwrap_or_default();
        params.map(|(index, constant)| (constant.name.text.clone(), value(index))).collect()
    }

    /// The value of a constant, as the source would spell it.
    pub(super) fn constant_text(&self, constant: &Meaning) -> Option<String> {
        match constant {
            Meaning::Value(value) if value.ty != Type::Invalid => Some(Printer(&self.world).expr(value)),
            Meaning::Space(space) => Some(self.world[*space].name.clone()),
            Meaning::Protocol(protocol) => Some(self.world.protocols[protocol.index()].0.clone()),
            _ => None,
        }
    }

    /// A literal of type `ty`, or an invalid expression.
    pub(super) fn constant(&mut self, expr: &ast::Expr, ty: &Type, what: &str) -> Expr {
        let checked = self.typed(expr, ty);
        self.evaluate(checked, ty, what)
    }

    pub(super) fn constant_word(&mut self, expr: &ast::Expr, ty: &Type, what: &str) -> Option<Word> {
        self.constant(expr, ty, what).as_const()
    }

    pub(super) fn constant_string(&mut self, expr: &ast::Expr) -> Option<String> {
        let word = self.constant_word(expr, &Type::String, "this string")?;
        Some(self.world.strings[word as usize].clone())
    }

    fn evaluate(&mut self, mut expr: Expr, ty: &Type, what: &str) -> Expr {
        let span = expr.span;
        if *ty == Type::Invalid || super::has_error(&expr) {
            return Expr::invalid(span);
        }
        if !is_static(&self.world, &expr, &mut Vec::new()) {
            return self.invalid(self.not_constant(&expr, what));
        }
        // The default of an `array[Place]` has no size yet. It is folded where it is used.
        if ty.is_open() {
            return expr;
        }
        self.simplify(&mut expr);
        match Evaluator::new(&self.world, &mut self.routers, MAX_EVALUATION_STEPS).stored(&expr, ty) {
            Ok(value) => value.into_expr(ty.clone(), span),
            Err(error) => {
                self.report_evaluation(&error, span, "while evaluating this");
                Expr::invalid(span)
            }
        }
    }

    pub(super) fn not_constant(&self, expr: &Expr, what: &str) -> Diagnostic {
        let effects = Effects::of(&self.world, expr);
        let error = Diagnostic::new(Code::NotConstant, format!("{what} must be known before a run starts"));
        match (effects.dynamic(), effects.any_place) {
            (None, Some(cause)) => blame(error, expr, cause, "differs from one space to another"),
            (cause, _) => blame(error, expr, cause.unwrap_or(expr.span), "can differ between or during runs"),
        }
    }

    pub(super) fn report_evaluation(&mut self, error: &EvaluationError, whole: Span, context: &str) {
        let error = match error {
            EvaluationError::Fault(span, problem, value) => {
                let error = Diagnostic::new(Code::InvalidValue, problem.describe(&self.world, *value));
                if *span == whole { error } else { error.label(*span, "here") }.label(whole, context)
            }
            EvaluationError::OutOfFuel => {
                Diagnostic::new(Code::Limit, format!("this takes more than {MAX_EVALUATION_STEPS} steps to evaluate"))
                    .label(whole, context)
            }
            EvaluationError::TooLarge(span) => too_many_cells().label(*span, "this has more").label(whole, context),
            EvaluationError::Unknown if !self.errors.is_empty() => return,
            EvaluationError::Unknown => {
                Diagnostic::new(Code::NotConstant, "this cannot be evaluated before a run").label(whole, context)
            }
        };
        // Converting a value has often reported the same already.
        if self.errors.last().and_then(Diagnostic::span).is_none_or(|last| !whole.contains(last)) {
            self.report(error);
        }
    }

    /// An error elsewhere is no reason to skip this: on a large map, evaluating without it can take seconds.
    pub(super) fn simplify(&mut self, expr: &mut Expr) {
        Simplifier { world: &self.world, routers: &mut self.routers }.expr(expr);
    }

    /// The value of a scalar, if that is quick to tell.
    pub(super) fn known_word(&mut self, expr: &Expr) -> Option<Word> {
        let is_doubtful =
            |part: &Expr| part.ty == Type::Invalid || part.ty.is_generic() || matches!(part.kind, ExprKind::Call(..));
        if !is_static(&self.world, expr, &mut Vec::new()) || expr.contains(&is_doubtful) {
            return None;
        }
        Evaluator::new(&self.world, &mut self.routers, GLANCE_STEPS).scalar(expr).ok()
    }
}
