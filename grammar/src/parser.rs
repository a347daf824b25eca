//! Runs the lexer and the parser, and words their errors.

use logos::Logos;

use crate::ast::{Expr, Item};
use crate::builder::{Builder, MAX_NESTING, ParseError};
use crate::syntax_error::{describe, has_line_end};
use crate::token::LexError;
use crate::{Code, Diagnostic, FileId, Span, Token, grammar};

/// Text with this many errors is not a model, and more would only bury the first.
pub const MAX_ERRORS: usize = 50;

pub(crate) type Lexeme = (usize, Token, usize);

/// Parses a file. The items are those that could be recovered, whatever the diagnostics.
pub fn parse(file: FileId, text: &str) -> (Vec<Item>, Vec<Diagnostic>) {
    let (items, diagnostics) =
        run(file, text, |build, tokens| grammar::FileParser::new().parse(build, tokens.iter().copied()));
    (items.unwrap_or_default(), diagnostics)
}

/// Parses a text that is one expression, such as the value of a `--set`.
pub fn parse_expression(file: FileId, text: &str) -> Result<Expr, Vec<Diagnostic>> {
    let (expr, diagnostics) =
        run(file, text, |build, tokens| grammar::ExprParser::new().parse(build, tokens.iter().copied()));
    expr.filter(|_| diagnostics.is_empty()).ok_or(diagnostics)
}

/// The offset of each name in a file, in order, or the file's syntax errors.
pub fn find_names(text: &str) -> Result<Vec<usize>, Vec<Diagnostic>> {
    let (names, diagnostics) = run(FileId::default(), text, |build, tokens| {
        grammar::FileParser::new().parse(build, tokens.iter().copied()).map(|_| std::mem::take(&mut build.names))
    });
    names.filter(|_| diagnostics.is_empty()).ok_or(diagnostics)
}

fn run<T>(
    file: FileId,
    text: &str,
    parser: impl FnOnce(&mut Builder, &[Lexeme]) -> Result<T, ParseError>,
) -> (Option<T>, Vec<Diagnostic>) {
    let mut build = Builder::new(file, text);
    let Some(tokens) = tokenize(&mut build) else { return (None, build.diagnostics) };
    let tree = parser(&mut build, &tokens).map_err(|error| build.recover(error)).ok();

    let mut diagnostics: Vec<Diagnostic> = build.diagnostics.drain(..).take(MAX_ERRORS).collect();
    diagnostics.extend(build.syntax_errors.iter().take(MAX_ERRORS).map(|error| describe(&build, &tokens, error)));
    diagnostics.sort_by_key(Diagnostic::span);
    // A second error on a line is nearly always an echo of the first.
    diagnostics.dedup_by(|later, earlier| match (earlier.span(), later.span()) {
        (Some(earlier), Some(later)) => !has_line_end(&text[earlier.start as usize..later.start as usize]),
        _ => false,
    });
    diagnostics.truncate(MAX_ERRORS);
    (tree, diagnostics)
}

/// Returns nothing if parsing would be pointless or unsafe.
fn tokenize(build: &mut Builder) -> Option<Vec<Lexeme>> {
    let (mut tokens, mut depth) = (Vec::new(), 0u32);
    for (token, range) in Token::lexer(build.text).spanned() {
        let span = build.span(range.start, range.end);
        match token {
            Ok(token) => depth = depth.saturating_add_signed(token.nesting()),
            Err(error) => build.diagnostics.push(describe_lex_error(error, &build.text[range.clone()], span)),
        }
        if depth > MAX_NESTING {
            let error = Diagnostic::new(Code::Limit, format!("brackets nest more than {MAX_NESTING} deep"));
            build.diagnostics.push(error.label(span, "one too many"));
            return None;
        }
        // What an open string or comment swallowed would be missed further down.
        if matches!(token, Err(LexError::OpenComment | LexError::OpenString)) || build.diagnostics.len() >= MAX_ERRORS {
            return None;
        }
        tokens.extend(token.ok().map(|token| (range.start, token, range.end)));
    }
    Some(tokens)
}

fn describe_lex_error(error: LexError, text: &str, span: Span) -> Diagnostic {
    let invalid = |message: &str| Diagnostic::new(Code::InvalidToken, message);
    match error {
        LexError::OpenString => invalid("this string is never closed").label(span, "needs a `\"` on this line"),
        LexError::OpenComment => {
            invalid("this comment is never closed").label(Span { end: span.start + 2, ..span }, "needs a `*/`")
        }
        LexError::Stray => {
            let hint = match text {
                "&" => Some("\"and\" is `&&`"),
                "|" => Some("\"or\" is `||`"),
                "#" => Some("a comment starts with `//`"),
                "≤" | "≥" | "≠" => Some("write `<=`, `>=` or `!=`"),
                "^" => Some("a power is `pow(x, y)`"),
                "'" | "“" | "”" => Some("a string stands between plain double quotes"),
                "\0" | "\u{fffd}" => Some("save the file as UTF-8"),
                _ => None,
            };
            let shown: String =
                text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.into() }).collect();
            invalid(&format!("unexpected character `{shown}`"))
                .label(span, "not part of the language")
                .prefer_hint(hint.map(String::from))
        }
    }
}
