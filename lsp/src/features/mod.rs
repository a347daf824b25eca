//! One module for each thing that an editor can ask.

mod built_in;
pub mod completion;
pub mod diagnostics;
pub mod formatting;
pub mod hover;
pub mod navigation;
pub mod outline;
pub mod rename;
pub mod semantic_tokens;

use cpss_grammar::{Token, is_name};

fn is_word(text: &str) -> bool {
    is_name(text) || Token::RESERVED_WORDS.contains(&text)
}
