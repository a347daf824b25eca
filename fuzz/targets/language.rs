//! Takes a source text as far as it goes: repaired and formatted as in an editor, then checked and lowered.
#![no_main]

mod mutation;

use std::path::Path;

use cpss_compiler::{Checked, MapCache, Options, check, inspect, integrate, lint, lower, lower_exhaustively};
use cpss_grammar::{Diagnostic, Sources, format, keywords_after};

const LINKS: &str = "from,to,length,open\na,b,1.5,true\nb,c,2,false\n";

libfuzzer_sys::fuzz_target!(|text: &str| {
    let files: &[(&str, &str)] = &[("model.cpss", text), ("links.csv", LINKS)];
    let path = Path::new("model.cpss");
    let Ok(formatted) = format(text) else {
        keywords_after(text);
        let (Checked { sources, diagnostics, .. }, _) = inspect(&files, path, &mut MapCache::default());
        return assert_showable(&diagnostics, &sources);
    };
    assert_eq!(format(&formatted).ok(), Some(formatted), "formatting twice changes the text");

    let Checked { sources, diagnostics, model } = check(&files, path, &[]);
    assert_showable(&diagnostics, &sources);
    let Some(network) = model.map(integrate) else { return };
    assert_showable(&lint(&network), &sources);
    let options = Options { queries: network.queries.iter().collect(), trace: false };
    let _ = lower(&network, &options);
    let _ = lower_exhaustively(&network, &options);
});

libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], size: usize, most: usize, seed: u32| {
    mutation::mutate(buffer, size, most, seed)
});

/// A span that is reversed, or cuts a character, panics here.
fn assert_showable(diagnostics: &[Diagnostic], sources: &Sources) {
    for label in diagnostics.iter().flat_map(|diagnostic| &diagnostic.labels) {
        sources.text(label.span);
    }
}
