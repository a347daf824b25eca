//! Makes half-typed text grammatical, so that an editor can still tell what its names mean.
//!
//! The parser's own recovery drops a whole statement or declaration, which is the very one being typed. Here tokens of
//! no width are added to finish it, so every position stays true. A name that is added is empty.

use logos::Logos;

use crate::ast::Item;
use crate::builder::{Builder, MAX_NESTING, ParseError};
use crate::parser::{Lexeme, MAX_ERRORS};
use crate::syntax_error::has_line_end;
use crate::token::LexError;
use crate::{FileId, Token, grammar};

/// What may be added, in the order that ends a construct soonest.
const FILLERS: [(&str, Token); 17] = [
    (")", Token::CloseParen),
    ("]", Token::CloseBracket),
    (";", Token::Semicolon),
    ("}", Token::CloseBrace),
    ("{", Token::OpenBrace),
    ("=", Token::Assign),
    (":", Token::Colon),
    ("->", Token::Arrow),
    ("name", Token::Identifier),
    ("when", Token::When),
    ("in", Token::In),
    ("at", Token::At),
    ("to", Token::To),
    ("for", Token::For),
    ("abort", Token::Abort),
    ("enter", Token::Enter),
    ("(", Token::OpenParen),
];
const MOST_FILLERS: usize = 24;
/// A repair must let the parser get this many tokens past the error.
const CONFIRMING_TOKENS: usize = 2;

/// The tokens with their byte offsets, without those that are errors. An open string ends with its line.
pub fn lexemes(text: &str) -> Vec<(usize, Token, usize)> {
    let lexeme = |(token, range): (Result<Token, LexError>, std::ops::Range<usize>)| match token {
        Ok(token) => Some((range.start, token, range.end)),
        Err(LexError::OpenString) => Some((range.start, Token::String, range.end)),
        Err(_) => None,
    };
    Token::lexer(text).spanned().filter_map(lexeme).collect()
}

/// The items that the author of a text with syntax errors most likely meant.
pub fn parse_repaired(file: FileId, text: &str) -> Vec<Item> {
    let Some(mut draft) = Draft::new(file, text) else { return Vec::new() };
    draft.repair(true);
    draft.parse(draft.tokens.iter().copied()).0
}

/// The words that would be keywords, not names, if they followed `text`.
pub fn keywords_after(text: &str) -> Vec<&'static str> {
    let Some(mut draft) = Draft::new(FileId::default(), text) else { return Vec::new() };
    draft.repair(false);
    let item = &draft.tokens[draft.item_start(draft.tokens.len())..];
    let expected = draft.expected_after(item);
    let after = |word: &str| draft.expected_after(&[item, &[(0, lexemes(word)[0].1, 0)]].concat());
    let after_a_name = expected.iter().any(|token| token == "name").then(|| after("name"));
    let words = Token::RESERVED_WORDS.iter().chain(Token::CONTEXTUAL_WORDS).copied();
    words
        .filter(|word| expected.iter().any(|token| token == word))
        .filter(|word| after_a_name.as_ref().is_none_or(|tokens| *tokens != after(word)))
        .collect()
}

struct Draft<'s> {
    file: FileId,
    text: &'s str,
    tokens: Vec<Lexeme>,
}

impl<'s> Draft<'s> {
    /// `None` if the tree would be too deep to walk.
    fn new(file: FileId, text: &'s str) -> Option<Draft<'s>> {
        let (tokens, mut depth) = (lexemes(text), 0u32);
        let is_shallow = tokens.iter().all(|(_, token, _)| {
            depth = depth.saturating_add_signed(token.nesting());
            depth <= MAX_NESTING
        });
        is_shallow.then_some(Draft { file, text, tokens })
    }

    /// With the first error.
    fn parse(&self, tokens: impl Iterator<Item = Lexeme>) -> (Vec<Item>, Option<ParseError>) {
        let mut build = Builder::new(self.file, self.text);
        let items = grammar::FileParser::new().parse(&mut build, tokens).map_err(|error| build.recover(error));
        (items.unwrap_or_default(), build.syntax_errors.into_iter().next())
    }

    /// The index of the first token that cannot stand where it does, or the length if the tokens end too soon.
    fn first_error(&self, tokens: &[Lexeme]) -> Option<usize> {
        Some(match self.parse(tokens.iter().copied()).1? {
            ParseError::UnrecognizedToken { token, .. } | ParseError::ExtraToken { token } => {
                tokens.iter().position(|other| *other == token)?
            }
            _ => tokens.len(),
        })
    }

    fn expected_after(&self, tokens: &[Lexeme]) -> Vec<String> {
        // The grammar has no use for this token, so the parser stops at it and says what it wanted.
        let stop = (0, Token::BlockComment, 0);
        match self.parse(tokens.iter().copied().chain([stop])).1 {
            Some(ParseError::UnrecognizedToken { expected, .. }) => {
                expected.iter().map(|quoted| quoted.trim_matches('"').to_owned()).collect()
            }
            _ => Vec::new(),
        }
    }

    /// `finishes` says whether the text must also end where a declaration does.
    fn repair(&mut self, finishes: bool) {
        let mut start = 0;
        for _ in 0..MAX_ERRORS {
            let Some(error) = self.first_error(&self.tokens[start..]).map(|index| start + index) else { return };
            let is_at_end = error == self.tokens.len();
            if is_at_end && !finishes {
                return;
            }
            // A keyword that opens the next line can pass for a missing name, and then the error comes late.
            let line = (0..error).rfind(|index| self.starts_line(*index)).filter(|_| !self.starts_line(error));
            let mut gaps = [Some(error), line].into_iter().flatten();
            match gaps.find_map(|gap| Some((gap, self.fillers(gap, error)?))) {
                Some((gap, fillers)) => drop(self.tokens.splice(gap..gap, fillers)),
                None if is_at_end => drop(self.tokens.pop()),
                None if self.tokens[error].1 == Token::CloseBrace => drop(self.tokens.remove(error)),
                None => self.drop_rest_of_line(error),
            }
            start = self.item_start(line.unwrap_or(error).min(self.tokens.len()));
        }
    }

    /// The tokens to add before the one at `gap`, so that parsing gets past `error`.
    fn fillers(&self, gap: usize, error: usize) -> Option<Vec<Lexeme>> {
        let mut item = self.tokens[self.item_start(gap)..gap].to_vec();
        let (written, offset) = (item.len(), item.last()?.2);
        let following = &self.tokens[gap..self.tokens.len().min(error + 1 + CONFIRMING_TOKENS)];
        let mut unclosed: i32 = self.tokens.iter().map(|(_, token, _)| brace_nesting(*token)).sum();
        for _ in 0..MOST_FILLERS {
            let expected = self.expected_after(&item);
            let (_, filler) = FILLERS.into_iter().find(|(text, _)| expected.iter().any(|token| token == text))?;
            // Closing a block that has a `}` of its own would throw all that follows out of it.
            if filler == Token::CloseBrace && unclosed <= 0 {
                return None;
            }
            unclosed += brace_nesting(filler);
            item.push((offset, filler, offset));
            let trial = [&item, following].concat();
            if self.first_error(&trial).is_none_or(|index| index == trial.len() && error < self.tokens.len()) {
                return Some(item.split_off(written));
            }
        }
        None
    }

    /// A block that opens on the line goes with it, and a `}` that closes an outer one stays.
    fn drop_rest_of_line(&mut self, first: usize) {
        let mut depth = brace_nesting(self.tokens[first].1);
        let end = (first + 1..self.tokens.len()).find(|index| {
            let (_, token, _) = self.tokens[*index];
            let follows_statement = self.tokens[index - 1].1 == Token::Semicolon;
            let stops = depth == 0 && (token == Token::CloseBrace || follows_statement || self.starts_line(*index));
            depth += brace_nesting(token);
            stops
        });
        self.tokens.drain(first..end.unwrap_or(self.tokens.len()));
    }

    fn starts_line(&self, index: usize) -> bool {
        let Some(before) = index.checked_sub(1) else { return true };
        self.tokens.get(index).is_none_or(|(start, ..)| has_line_end(&self.text[self.tokens[before].2..*start]))
    }

    /// Where the last declaration before `end` has ended. The tokens up to there must be free of errors.
    fn item_start(&self, end: usize) -> usize {
        let (mut depth, mut start) = (0, 0);
        for (index, (_, token, _)) in self.tokens[..end].iter().enumerate() {
            depth += token.nesting();
            if depth == 0 && matches!(token, Token::Semicolon | Token::CloseBrace) {
                start = index + 1;
            }
        }
        start
    }
}

fn brace_nesting(token: Token) -> i32 {
    if matches!(token, Token::OpenBrace | Token::CloseBrace) { token.nesting() } else { 0 }
}

/// Whether a model can spell this as a name. The id of a loaded place can be any text.
pub fn is_name(text: &str) -> bool {
    lexemes(text) == [(0, Token::Identifier, text.len())] || Token::CONTEXTUAL_WORDS.contains(&text)
}
