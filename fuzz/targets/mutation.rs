//! Changes a model so that it still parses. Random bytes would seldom get as far as the checker.

use cpss_grammar::{FileId, Token, lexemes, parse};
use fastrand::Rng;

const TRIES: usize = 30;
const NUMBERS: &str = "0 1 2 -1 0.0 0.5 1e-320 1e308 2147483647 (-2147483647-1) 4294967296 (1/0) (0..0) [] none";
const WORDS: &str = "here self peer peers index now true none int real bool Place Peer min max count sum mean pick";

/// Returns the new size.
pub fn mutate(buffer: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    let mut random = Rng::with_seed(seed.into());
    let text = String::from_utf8_lossy(&buffer[..size]).into_owned();
    let tokens = lexemes(&text);
    let tries = if tokens.is_empty() || random.u8(..16) == 0 { 0 } else { TRIES };
    let mut changed = (0..tries).map(|_| spliced(&text, &tokens, &mut random));
    match changed.find(|text| text.len() <= most && parse(FileId::default(), text).1.is_empty()) {
        Some(text) => {
            buffer[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(buffer, size, most),
    }
}

/// With a few tokens replaced by others.
fn spliced(text: &str, tokens: &[(usize, Token, usize)], random: &mut Rng) -> String {
    let [old, new] = [(); 2].map(|()| {
        let (first, most) = (random.usize(..tokens.len()), 1 << random.u8(..6));
        tokens[first].0..tokens[(first + random.usize(..most)).min(tokens.len() - 1)].2
    });
    let replacement = match random.u8(..6) {
        0 => random.choice(Vec::from_iter(NUMBERS.split(' '))).unwrap_or_default(),
        1 => random.choice(Vec::from_iter(WORDS.split(' '))).unwrap_or_default(),
        _ => &text[new],
    };
    let kept = if random.u8(..4) == 0 { old.start } else { old.end };
    format!("{} {replacement} {}", &text[..old.start], &text[kept..])
}
