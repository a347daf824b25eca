//! Words a syntax error, with advice for the slips that people make most.

use crate::builder::{Builder, ParseError};
use crate::parser::Lexeme;
use crate::{Code, Diagnostic, Token, did_you_mean};

const OPERATORS: &str = "+ - * / % .. == != < <= > >= at is && || => ? . ( [";

/// The token at which parsing failed, with what stands before it and what could have stood there.
struct Failure<'a> {
    found: &'a str,
    previous: &'a str,
    expected: Vec<&'a str>,
}

pub(crate) fn describe(build: &Builder, tokens: &[Lexeme], error: &ParseError) -> Diagnostic {
    let (start, end, expected) = match error {
        ParseError::UnrecognizedToken { token: (start, _, end), expected } => (*start, *end, expected.as_slice()),
        ParseError::ExtraToken { token: (start, _, end) } => (*start, *end, [].as_slice()),
        ParseError::UnrecognizedEof { location, expected } => (*location, *location, expected.as_slice()),
        ParseError::InvalidToken { location } => (*location, *location, [].as_slice()),
        ParseError::User { error } => match *error {},
    };
    let before = &tokens[..tokens.partition_point(|token| token.0 < start)];
    let previous = before.last().map_or(build.span(start, start), |(start, _, end)| build.span(*start, *end));
    let failure = Failure {
        found: &build.text[start..end],
        previous: &build.text[previous.range()],
        expected: expected.iter().map(|quoted| quoted.trim_matches('"')).collect(),
    };
    let found = if start == end { "the end of the text".to_owned() } else { format!("`{}`", failure.found) };
    let syntax = |expected: &str| Diagnostic::new(Code::Syntax, format!("expected {expected}, found {found}"));

    let ends_line = has_line_end(&build.text[previous.end as usize..start]) || matches!(failure.found, "}" | "");
    if failure.expects(";") && ends_line {
        return syntax("`;`").label(previous, "add `;` after this");
    }
    match innermost_open(before).map(|(start, _, end)| build.span(start, end)) {
        Some(open) if start == end && failure.expects("}") => syntax("`}`").label(open, "this is never closed"),
        Some(open) if matches!(failure.found, ";" | "{") && (failure.expects(")") || failure.expects("]")) => {
            let error = syntax(if failure.expects(")") { "`)`" } else { "`]`" });
            error.label(build.span(start, end), "unexpected").label(open, "this is still open")
        }
        _ => syntax(&failure.summary()).label(build.span(start, end), "unexpected").prefer_hint(failure.hint()),
    }
}

pub(crate) fn has_line_end(text: &str) -> bool {
    text.contains(['\n', '\r'])
}

fn innermost_open(tokens: &[Lexeme]) -> Option<Lexeme> {
    let mut closed = 0;
    tokens.iter().copied().rfind(|(_, token, _)| {
        closed += token.nesting();
        closed > 0
    })
}

impl Failure<'_> {
    fn expects(&self, token: &str) -> bool {
        self.expected.contains(&token)
    }

    fn follows_operand(&self) -> bool {
        self.expects("&&") || self.expects("%")
    }

    /// Where a statement has begun, and may yet be an assignment or a call.
    fn follows_target(&self) -> bool {
        self.expects("+=")
    }

    /// Names whole classes of token, as a list of sixty would not help.
    fn summary(&self) -> String {
        if self.expects("let") {
            return "a statement or `}`".to_owned();
        } else if self.expects("query") && !self.expects("name") {
            return "a declaration".to_owned();
        } else if self.follows_target() {
            return "an assignment or a call".to_owned();
        }
        let (mut rest, mut parts) = (self.expected.clone(), Vec::new());
        if self.expects("number") {
            rest.retain(|token| !["number", "string", "(", "[", "-", "!"].contains(token));
            parts.push("an expression".to_owned());
        } else if self.expects("name") {
            parts.push(if self.expects("var") { "a member" } else { "a name" }.to_owned());
        }
        if self.expects("name") {
            // A place can also be written as an id or a cell.
            let alike: &[&str] = if self.expects("[") { &["name", "var", "string", "["] } else { &["name", "var"] };
            rest.retain(|token| !alike.contains(token) && !Token::CONTEXTUAL_WORDS.contains(token));
        }
        if self.follows_operand() {
            // A first argument could also turn out to be `name = ...` or `name in ...`.
            rest.retain(|token| !OPERATORS.split(' ').chain(["=", "in"]).any(|operator| operator == *token));
            parts.push("an operator".to_owned());
        }
        parts
            .extend(rest.iter().map(|token| if *token == "string" { "a string".into() } else { format!("`{token}`") }));
        match parts.split_last() {
            None => "nothing more".to_owned(),
            Some((only, [])) => only.clone(),
            Some((last, others)) => format!("{} or {last}", others.join(", ")),
        }
    }

    fn hint(&self) -> Option<String> {
        if let Some(advice) = self.advice() {
            return Some(advice.to_owned());
        }
        if self.expects("name") && Token::RESERVED_WORDS.contains(&self.found) {
            return Some(format!("`{}` is a reserved word", self.found));
        }
        // A misspelt keyword that passes for a name gives its error one token late.
        let openers: &[&str] = match self.expected[..] {
            ["->"] => &["start", "state", "end", "var", "clock"],
            _ if self.expects("<->") => &["place", "attr", "link", "var", "every", "remove"],
            _ if self.follows_target() => &["let", "return", "spawn", "put", "for"],
            _ => return did_you_mean(self.found, self.expected.iter().copied().filter(|word| Token::is_keyword(word))),
        };
        did_you_mean(self.previous, openers.iter().copied()).map(|hint| format!("for `{}`, {hint}", self.previous))
    }

    fn advice(&self) -> Option<&'static str> {
        let is_number = |text: &str| text.starts_with(|first: char| first.is_ascii_digit());
        Some(match (self.previous, self.found) {
            (_, "and") => "\"and\" is `&&`",
            (_, "or") => "\"or\" is `||`",
            ("not", _) => "\"not\" is `!`",
            ("ref", _) if self.follows_operand() => "`ref` is written at the parameter, not at the argument",
            ("while", _) if self.follows_target() => "the only loop is `for x in DOMAIN { ... }`",
            ("}", ";") => "no `;` follows a `}`",
            (_, "var") if self.expects("let") => "in a block, declare a name with `let`",
            (_, "let") if !self.expects("name") => "outside a block, declare a `const` or a `var`",
            (_, ";") if self.expects("=") && !self.follows_operand() => "give it a value, as in `var n: int = 0;`",
            (_, ";" | "{") if self.expects("while") && !self.expects("name") => "say when it starts: add `when GUARD`",
            (_, "+" | "-" | "/" | "%") if self.follows_target() => "the assignments are `=`, `+=`, `-=` and `*=`",
            (_, "==") if self.follows_target() => "to assign, write `=`",
            (_, "=") if self.follows_operand() => "to compare, write `==`",
            (_, "==" | "!=" | "<" | "<=" | ">" | ">=" | "at" | "is") if self.follows_operand() => {
                "comparisons do not chain: write `a < b && b < c`"
            }
            (_, "after" | "when") if self.follows_operand() && self.expects("{") && self.expects(";") => {
                "the order is `after DELAY when GUARD weight W`"
            }
            (_, "[") if self.expects("<->") => {
                "in its own block, a place is written without the space: `\"Dock\"` or `[0, 0]`"
            }
            ("[", "<") => "a time bound is written `[<= 10]`",
            (_, ".") if self.expects("number") => "a number starts with a digit, as in `0.5`",
            (previous, ",") if is_number(previous) && !self.expects("name") => "a fraction has a point, as in `0.5`",
            _ => return None,
        })
    }
}
