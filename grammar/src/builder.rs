//! What the grammar's actions call to make nodes and to record errors.

use std::convert::Infallible;

use crate::ast::{Expr, ExprKind, Name, Param, Type};
use crate::{Code, Diagnostic, FileId, MAX_ERRORS, Span, Token};

/// How deep expressions, types and brackets may nest.
pub const MAX_NESTING: u32 = 1000;
/// How deep arrays may nest.
pub const MAX_ARRAY_DIMENSIONS: usize = 16;

pub(crate) type ParseError = lalrpop_util::ParseError<usize, Token, Infallible>;

pub(crate) struct Builder<'s> {
    pub file: FileId,
    pub text: &'s str,
    pub diagnostics: Vec<Diagnostic>,
    pub syntax_errors: Vec<ParseError>,
    /// Where each name starts. Only the parser can tell a name from the keyword that is spelt the same.
    pub names: Vec<usize>,
}

impl<'s> Builder<'s> {
    pub fn new(file: FileId, text: &'s str) -> Builder<'s> {
        Builder { file, text, diagnostics: Vec::new(), syntax_errors: Vec::new(), names: Vec::new() }
    }

    pub fn span(&self, start: usize, end: usize) -> Span {
        Span::new(self.file, start, end)
    }

    pub fn name(&mut self, span: Span) -> Name {
        self.names.push(span.range().start);
        Name { text: self.text[span.range()].to_owned(), span }
    }

    pub fn string(&self, span: Span) -> Name {
        Name { text: self.text[span.range()].trim_matches('"').to_owned(), span }
    }

    pub fn number(&mut self, span: Span) -> ExprKind {
        let text = &self.text[span.range()];
        let number = if text.bytes().all(|byte| byte.is_ascii_digit()) {
            text.parse().ok().map(ExprKind::Int)
        } else {
            text.parse().ok().filter(|real: &f64| real.is_finite()).map(ExprKind::Real)
        };
        number.unwrap_or_else(|| {
            let error = Diagnostic::new(Code::InvalidValue, "this number is too large");
            self.diagnostics.push(error.label(span, "cannot be represented"));
            ExprKind::Invalid
        })
    }

    pub fn expr(&mut self, kind: ExprKind, start: usize, end: usize) -> Expr {
        let span = self.span(start, end);
        let depth = 1 + kind.children().iter().map(|child| child.depth).max().unwrap_or(0);
        if depth <= MAX_NESTING {
            return Expr { kind, span, depth };
        }
        if depth == MAX_NESTING + 1 {
            let error = Diagnostic::new(Code::Limit, format!("this expression nests more than {MAX_NESTING} deep"))
                .label(self.span(start, start), "it starts here")
                .hint("use an aggregate such as `sum`, or split it into functions");
            self.diagnostics.push(error);
        }
        Expr { kind: ExprKind::Invalid, span, depth }
    }

    /// `array` is no keyword, so `array[INDEX]` arrives as an indexing expression.
    pub fn array_type(&mut self, head: Expr, element: Type, span: Span) -> Type {
        let inner = std::iter::successors(Some(&element), |ty| match ty {
            Type::Array { element, .. } => Some(element),
            _ => None,
        });
        let error = match head.kind {
            _ if inner.count() > MAX_ARRAY_DIMENSIONS => {
                Diagnostic::new(Code::Limit, format!("an array has at most {MAX_ARRAY_DIMENSIONS} dimensions"))
            }
            ExprKind::Index(base, mut indices)
                if indices.len() == 1 && base.as_name().is_some_and(|name| name.text == "array") =>
            {
                return Type::Array { index: indices.remove(0), element: Box::new(element), span };
            }
            _ => Diagnostic::new(Code::Syntax, "expected `array[INDEX]` before `of`")
                .hint("write two dimensions as `array[A] of array[B] of T`"),
        };
        self.diagnostics.push(error.label(head.span, "in this type"));
        Type::Plain(Expr { kind: ExprKind::Invalid, span, depth: 1 })
    }

    /// `ref` is no keyword either: it is the only word that may stand before a parameter's name.
    pub fn ref_param(&mut self, word: Name, name: Name, ty: Type) -> Param {
        if word.text != "ref" {
            let error = Diagnostic::new(Code::Syntax, format!("expected `:`, found `{}`", name.text))
                .label(name.span, "unexpected")
                .hint("a parameter is `name: TYPE` or `ref name: TYPE`");
            self.diagnostics.push(error);
        }
        Param { by_ref: true, name, ty, default: None }
    }

    /// Each error costs time and memory, so the parser stops at one that would not be shown.
    pub fn recover_unless_hopeless(&mut self, error: ParseError) -> Result<(), ParseError> {
        if self.syntax_errors.len() == MAX_ERRORS {
            return Err(error);
        }
        self.recover(error);
        Ok(())
    }

    pub fn recover(&mut self, error: ParseError) {
        self.syntax_errors.push(error);
    }
}
