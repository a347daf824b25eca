//! The grammar of a STEP file.

use logos::{Lexer, Logos};

use super::tokens::Token;
use crate::error::quoted;

/// IFC nests lists three deep.
const DEEPEST_LIST: usize = 32;

#[derive(Debug)]
pub enum Value<'a> {
    /// `$`, `*` or binary data.
    Blank,
    Number(f64),
    /// Still escaped.
    Text(&'a [u8]),
    Label(&'a [u8]),
    Reference(u64),
    List(Vec<Value<'a>>),
    /// As in `IFCBOOLEAN(.T.)`.
    Typed(&'a [u8], Box<Value<'a>>),
}

/// `#id = KIND(attributes);`
pub struct Instance<'a> {
    pub id: u64,
    pub kind: &'a [u8],
    pub attributes: Vec<Value<'a>>,
    pub start: usize,
}

pub struct SyntaxError {
    pub offset: usize,
    pub message: String,
}

type Parsed<T> = Result<T, SyntaxError>;

pub struct Parser<'a> {
    lexer: Lexer<'a, Token>,
}

impl<'a> Parser<'a> {
    pub fn at(bytes: &'a [u8], offset: usize) -> Parser<'a> {
        let mut lexer = Token::lexer(bytes);
        lexer.bump(offset);
        Parser { lexer }
    }

    pub fn starts_file(&mut self) -> bool {
        self.token().is_ok() && self.lexer.slice() == b"ISO-10303-21" && self.expect(Token::End, "`;`").is_ok()
    }

    pub fn offset(&self) -> usize {
        self.lexer.span().end
    }

    /// Passes over the header and the marks of sections. `None` is the proper end of the file.
    pub fn instance(&mut self) -> Parsed<Option<Instance<'a>>> {
        loop {
            match self.token()? {
                Token::Keyword if self.lexer.slice() == b"END-ISO-10303-21" => return Ok(None),
                Token::Keyword => match self.token()? {
                    Token::End => {}
                    Token::Open => self.list(0).and_then(|_| self.expect(Token::End, "`;`"))?,
                    _ => return Err(self.unexpected("`(` or `;`")),
                },
                Token::Reference => return self.rest_of_instance().map(Some),
                _ => return Err(self.unexpected("an entity such as `#1=IFCSPACE(...);`")),
            }
        }
    }

    fn rest_of_instance(&mut self) -> Parsed<Instance<'a>> {
        let (start, id) = (self.lexer.span().start, self.id()?);
        self.expect(Token::Equals, "`=`")?;
        self.expect(Token::Keyword, "the type of the entity")?;
        let kind = self.lexer.slice();
        self.expect(Token::Open, "`(`")?;
        let attributes = self.list(0)?;
        self.expect(Token::End, "`;`")?;
        Ok(Instance { id, kind, attributes, start })
    }

    /// What follows `(`.
    fn list(&mut self, depth: usize) -> Parsed<Vec<Value<'a>>> {
        if depth > DEEPEST_LIST {
            return Err(self.error(format!("lists are nested more than {DEEPEST_LIST} deep")));
        }
        let mut values = Vec::new();
        loop {
            match self.token()? {
                Token::Close if values.is_empty() => return Ok(values),
                token => values.push(self.value(token, depth)?),
            }
            match self.token()? {
                Token::Comma => {}
                Token::Close => return Ok(values),
                _ => return Err(self.unexpected("`,` or `)`")),
            }
        }
    }

    fn value(&mut self, token: Token, depth: usize) -> Parsed<Value<'a>> {
        let word = self.lexer.slice();
        Ok(match token {
            Token::Blank => Value::Blank,
            Token::Number => Value::Number(parse(word).ok_or_else(|| self.unexpected("a number"))?),
            Token::Text => Value::Text(&word[1..word.len() - 1]),
            Token::Label => Value::Label(&word[1..word.len() - 1]),
            Token::Reference => Value::Reference(self.id()?),
            Token::Open => Value::List(self.list(depth + 1)?),
            Token::Keyword => {
                let stray = self.lexer.clone();
                if self.token()? != Token::Open {
                    return Err(Parser { lexer: stray }.unexpected("a value"));
                }
                Value::Typed(word, Box::new(self.list(depth + 1)?.pop().unwrap_or(Value::Blank)))
            }
            _ => return Err(self.unexpected("a value")),
        })
    }

    fn id(&self) -> Parsed<u64> {
        parse(&self.lexer.slice()[1..]).ok_or_else(|| self.unexpected("an entity number of 64 bits"))
    }

    fn token(&mut self) -> Parsed<Token> {
        match self.lexer.next() {
            Some(Ok(token)) => Ok(token),
            _ => Err(self.unexpected("STEP text")),
        }
    }

    fn expect(&mut self, token: Token, wanted: &str) -> Parsed<()> {
        if self.token()? == token { Ok(()) } else { Err(self.unexpected(wanted)) }
    }

    fn unexpected(&self, wanted: &str) -> SyntaxError {
        self.error(if self.lexer.remainder().is_empty() {
            "the file is cut off: it ends before `END-ISO-10303-21;`".to_owned()
        } else {
            format!("expected {wanted}, found {}", quoted(&String::from_utf8_lossy(self.lexer.slice())))
        })
    }

    fn error(&self, message: String) -> SyntaxError {
        let last_word = self.lexer.source().trim_ascii_end().len();
        SyntaxError { offset: self.lexer.span().start.min(last_word), message }
    }
}

fn parse<T: std::str::FromStr>(word: &[u8]) -> Option<T> {
    str::from_utf8(word).ok()?.parse().ok()
}
