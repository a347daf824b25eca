//! The syntax of the `.cpss` language. [`parse`] turns text into a syntax tree and diagnostics, and
//! [`format()`] lays it out. For an editor, [`parse_repaired`] and [`keywords_after`] work on half-typed text.

#![warn(missing_docs)]

#[allow(missing_docs, reason = "a node and its fields are named as the syntax that they hold")]
pub mod ast;
mod builder;
#[allow(missing_docs, reason = "`docs/diagnostics.md` explains each code")]
mod code;
mod diagnostic;
mod format;
mod parser;
mod repair;
mod source;
mod syntax_error;
#[allow(missing_docs, reason = "a token is named as it is spelt")]
mod token;

lalrpop_util::lalrpop_mod!(grammar);

pub use builder::{MAX_ARRAY_DIMENSIONS, MAX_NESTING};
pub use code::Code;
pub use diagnostic::{Diagnostic, Label, did_you_mean};
pub use format::format;
pub use parser::{MAX_ERRORS, find_names, parse, parse_expression};
pub use repair::{is_name, keywords_after, lexemes, parse_repaired};
pub use source::{FileId, MAX_SOURCE_BYTES, SourceFile, Sources, Span};
pub use token::Token;
