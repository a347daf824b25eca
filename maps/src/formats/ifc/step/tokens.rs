//! The words of a STEP file. They are read from bytes, since producers put any encoding in their strings.

use logos::Logos;

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(utf8 = false)]
#[logos(skip br"[ \t\r\n\x0C]+")]
#[logos(skip br"/\*([^*]|\*+[^*/])*\*+/")]
pub enum Token {
    #[regex(br"!?[A-Za-z_][A-Za-z0-9_-]*")]
    Keyword,
    #[regex(br"#[0-9]+")]
    Reference,
    #[regex(br"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([Ee][+-]?[0-9]+)?")]
    Number,
    #[regex(br"'([^']|'')*'")]
    Text,
    #[regex(br"\.[A-Za-z_][A-Za-z0-9_]*\.")]
    Label,
    #[regex(br#"\$|\*|"[0-9A-Fa-f]*""#)]
    Blank,
    #[token(b"(")]
    Open,
    #[token(b")")]
    Close,
    #[token(b",")]
    Comma,
    #[token(b"=")]
    Equals,
    #[token(b";")]
    End,
}
