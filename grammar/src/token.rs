//! The lexer. Only a few words are reserved; the others are keywords in their own positions and names elsewhere.

use logos::{FilterResult, Lexer, Logos};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum LexError {
    #[default]
    Stray,
    OpenString,
    OpenComment,
}

macro_rules! tokens {
    (
        reserved { $($reserved:ident = $reserved_text:tt,)* }
        contextual { $($word:ident = $word_text:tt,)* }
        punctuation { $($mark:ident = $mark_text:tt,)* }
    ) => {
        #[derive(Logos, Clone, Copy, Debug, PartialEq)]
        #[logos(error = LexError)]
        #[logos(skip r"[\s\u{feff}]+")]
        #[logos(skip(r"//[^\n\r]*", allow_greedy = true))]
        pub enum Token {
            #[regex(r"[\p{XID_Start}_]\p{XID_Continue}*", priority = 1)]
            Identifier,
            #[regex(r"[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")]
            Number,
            #[token("\"", string)]
            String,
            /// Never produced: its callback skips the comment.
            #[token("/*", block_comment)]
            BlockComment,
            $(#[token($reserved_text)] $reserved,)*
            $(#[token($word_text)] $word,)*
            $(#[token($mark_text)] $mark,)*
        }

        impl Token {
            pub const RESERVED_WORDS: &[&str] = &[$($reserved_text,)*];
            pub const CONTEXTUAL_WORDS: &[&str] = &[$($word_text,)*];
        }
    };
}

tokens! {
    reserved {
        Else = "else", For = "for", If = "if", In = "in", Let = "let", Return = "return", Var = "var",
    }
    contextual {
        Abort = "abort", After = "after", Agent = "agent", Arrive = "arrive", At = "at", Atomic = "atomic",
        Attr = "attr", Clock = "clock", Const = "const", Contact = "contact", Depart = "depart", Deploy = "deploy",
        Dormant = "dormant", End = "end", Enter = "enter", Enum = "enum", Every = "every", Exit = "exit",
        Failure = "failure", Fn = "fn", From = "from", Import = "import", Init = "init", Interact = "interact",
        Is = "is", Link = "link", Mission = "mission", Move = "move", Of = "of", On = "on", Param = "param",
        Place = "place", Protocol = "protocol", Put = "put", Query = "query", Remove = "remove", Space = "space",
        Spawn = "spawn", Start = "start", State = "state", Stay = "stay", Success = "success", Takes = "takes",
        To = "to", Via = "via", Weight = "weight", When = "when", Where = "where", While = "while", With = "with",
    }
    punctuation {
        OpenParen = "(", CloseParen = ")", OpenBracket = "[", CloseBracket = "]", OpenBrace = "{", CloseBrace = "}",
        Comma = ",", Semicolon = ";", Colon = ":", Dot = ".", DotDot = "..", Question = "?", Arrow = "->",
        BothArrow = "<->", Implies = "=>", Assign = "=", AddAssign = "+=", SubAssign = "-=", MulAssign = "*=",
        Eq = "==", Ne = "!=", Lt = "<", Le = "<=", Gt = ">", Ge = ">=", Plus = "+", Minus = "-", Star = "*",
        Slash = "/", Percent = "%", Not = "!", And = "&&", Or = "||",
    }
}

impl Token {
    pub(crate) fn is_keyword(word: &str) -> bool {
        Token::RESERVED_WORDS.contains(&word) || Token::CONTEXTUAL_WORDS.contains(&word)
    }

    /// How the token changes the depth of brackets.
    pub(crate) fn nesting(self) -> i32 {
        match self {
            Token::OpenParen | Token::OpenBracket | Token::OpenBrace => 1,
            Token::CloseParen | Token::CloseBracket | Token::CloseBrace => -1,
            _ => 0,
        }
    }
}

fn string(lexer: &mut Lexer<Token>) -> Result<(), LexError> {
    let rest = lexer.remainder();
    let end = rest.find(['"', '\n', '\r']).unwrap_or(rest.len());
    let closed = rest[end..].starts_with('"');
    lexer.bump(end + usize::from(closed));
    if closed { Ok(()) } else { Err(LexError::OpenString) }
}

fn block_comment(lexer: &mut Lexer<Token>) -> FilterResult<(), LexError> {
    let rest = lexer.remainder();
    let end = rest.find("*/");
    lexer.bump(end.map_or(rest.len(), |end| end + 2));
    if end.is_some() { FilterResult::Skip } else { FilterResult::Error(LexError::OpenComment) }
}
