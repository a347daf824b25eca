//! Runs the examples in `README.md` and `docs/*.md`.
//!
//! Each page has a scratch directory with a copy of `examples/`, and its fenced blocks are run there in order. Words
//! after a block's language say more about it; readers do not see them, so the text must name any file too.
//!
//! | opening of the block | what happens |
//! | --- | --- |
//! | `cpss` | must check, with no diagnostic other than for unused names |
//! | `cpss continue` | is added to the end of the previous `cpss` block, and the whole must check |
//! | `cpss gives=E010` | must give that code and no other; a `console` block must mention it |
//! | `cpss file=NAME`, `csv file=NAME`, ... | is also saved under that name, for later blocks |
//! | `console` | each `$ cpss ...` is run, and must print the lines below it |
//!
//! A comment `// expect QUERY = VALUE` in a `cpss` block is compared with the answer to that query. In the output of a
//! command, `...` stands for any text. `BLESS=1 cargo test --test docs` rewrites output that does not match; read the
//! diff.

mod common;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use common::{Disk, meets, network_of, root};
use cpss_grammar::Code;

const RUNS: u64 = 40_000;

struct Block<'a> {
    /// The page and line, for messages.
    origin: String,
    /// The language, and the words after it.
    words: Vec<&'a str>,
    text: &'a str,
}

impl Block<'_> {
    fn language(&self) -> &str {
        self.words.first().unwrap_or(&"")
    }

    fn setting(&self, key: &str) -> Option<&str> {
        self.words.iter().find_map(|word| word.strip_prefix(key)?.strip_prefix('='))
    }
}

fn pages() -> Vec<PathBuf> {
    let entries = [root(), root().join("docs"), root().join("docs/maps")]
        .into_iter()
        .flat_map(|folder| fs::read_dir(folder).unwrap());
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect()
}

/// The pieces of a page between its fences: prose, a block, prose, and so on.
fn pieces(page: &str) -> impl Iterator<Item = &str> {
    page.split("\n```")
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let target = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &target);
        } else {
            fs::copy(entry.path(), target).unwrap();
        }
    }
}

/// Whether `text` is `pattern`, with anything in place of each `...`.
fn matches(pattern: &str, text: &str) -> bool {
    match pattern.split_once("...") {
        None => pattern == text,
        Some((head, tail)) => text.strip_prefix(head).is_some_and(|rest| {
            (0..=rest.len()).filter_map(|skipped| rest.get(skipped..)).any(|rest| matches(tail, rest))
        }),
    }
}

/// Splits a command into words, up to any comment. A word with spaces stands in single quotes.
fn arguments(command: &str) -> Vec<&str> {
    let mut is_quoted = false;
    let words = command.split(|letter| {
        is_quoted ^= letter == '\'';
        letter == ' ' && !is_quoted
    });
    words.filter(|word| !word.is_empty()).take_while(|word| *word != "#").map(|word| word.trim_matches('\'')).collect()
}

/// Someone who follows a page from top to bottom.
struct Reader {
    directory: tempfile::TempDir,
    /// The latest model, for `continue`.
    model: String,
    complaints: Vec<String>,
}

impl Reader {
    /// What `cpss` writes: both streams, in the order in which a terminal shows them.
    fn cpss(&self, arguments: &[&str]) -> String {
        let screen = tempfile::NamedTempFile::new().unwrap();
        let stream = || screen.as_file().try_clone().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_cpss"));
        command.current_dir(self.directory.path()).args(arguments).stdout(stream()).stderr(stream()).status().unwrap();
        fs::read_to_string(screen.path()).unwrap()
    }

    /// Returns the block's text as it should be.
    fn follow(&mut self, block: &Block) -> String {
        if !block.words.contains(&"continue") && block.language() == "cpss" {
            self.model.clear();
        }
        let name = block.setting("file");
        match (block.language(), name) {
            ("cpss", _) => self.check_model(block, name.unwrap_or("example.cpss")),
            ("console", _) => return self.replay(block),
            (_, Some(name)) => self.save(name, &format!("{}\n", block.text)),
            _ => {}
        }
        block.text.to_owned()
    }

    fn save(&self, name: &str, text: &str) {
        fs::write(self.directory.path().join(name), text).unwrap();
    }

    fn check_model(&mut self, block: &Block, name: &str) {
        self.model.extend([block.text, "\n"]);
        self.save(name, &self.model);
        let said = self.cpss(&["check", name, "--message-format", "short"]);
        let wanted = block.setting("gives");
        let codes = Code::ALL.iter().filter(|code| **code != Code::Unused || wanted == Some(code.as_str()));
        if !codes.map(|code| code.as_str()).filter(|code| said.contains(code)).eq(wanted) {
            return self.complaints.push(format!("{}: expected {wanted:?}, found:\n{said}", block.origin));
        }
        let expectations = block.text.lines().filter_map(|line| line.split_once("// expect ")?.1.split_once(" = "));
        let path = self.directory.path().join(name);
        for (query, value) in expectations {
            let unmet = meets(&network_of(&Disk, &path, &[]), query, value.trim(), RUNS).err();
            self.complaints.extend(unmet.map(|complaint| format!("{}: {complaint}", block.origin)));
        }
    }

    fn replay(&mut self, block: &Block) -> String {
        let mut transcript = String::new();
        for step in format!("\n{}", block.text).split("\n$ ").skip(1) {
            let (command, mut shown) = step.split_once('\n').map_or((step, String::new()), |(a, b)| (a, b.to_owned()));
            if let Some(rest) = command.strip_prefix("cpss ") {
                let said = self.cpss(&arguments(rest));
                let said = said.trim_end().lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
                if !matches(shown.trim_end(), &said) {
                    if env::var_os("BLESS").is_none() {
                        self.complaints.push(format!("{}: `{command}` prints:\n{said}", block.origin));
                    }
                    shown = said;
                }
            }
            transcript += &format!("$ {command}\n{shown}{}", if shown.is_empty() { "" } else { "\n" });
        }
        if let Some(code) = block.setting("gives").filter(|code| !transcript.contains(code)) {
            self.complaints.push(format!("{}: expected {code}", block.origin));
        }
        transcript.trim_end().to_owned()
    }
}

#[test]
fn every_example_does_what_its_page_says() {
    let mut complaints = Vec::new();
    for path in pages() {
        let page = fs::read_to_string(&path).unwrap();
        let mut reader = Reader { directory: tempfile::tempdir().unwrap(), model: String::new(), complaints };
        copy_folder(&root().join("examples"), &reader.directory.path().join("examples"));
        let (mut line, mut blessed) = (0, Vec::new());
        for (position, piece) in pieces(&page).enumerate() {
            blessed.push(match piece.split_once('\n').filter(|_| position % 2 == 1) {
                Some((opening, text)) => {
                    let origin = format!("{}:{}", path.display(), line + 1);
                    let block = Block { origin, words: opening.split_whitespace().collect(), text };
                    format!("{opening}\n{}", reader.follow(&block))
                }
                None => piece.to_owned(),
            });
            line += piece.split('\n').count();
        }
        if env::var_os("BLESS").is_some() {
            fs::write(&path, blessed.join("\n```")).unwrap();
        }
        complaints = reader.complaints;
    }
    assert!(complaints.is_empty(), "{}", complaints.join("\n\n"));
}

#[test]
fn every_code_has_a_section_with_an_example() {
    let page = fs::read_to_string(root().join("docs/diagnostics.md")).unwrap();
    let sections: Vec<&str> = page.split("\n## ").skip(1).collect();
    let has_example = |code: &&str| {
        sections.iter().any(|section| section.starts_with(code) && section.contains(&format!(" gives={code}\n")))
    };
    let lacking: Vec<&str> = Code::ALL.iter().map(|code| code.as_str()).filter(|code| !has_example(code)).collect();
    assert!(lacking.is_empty(), "these need a section with a block marked `gives=CODE`: {lacking:?}");
    assert_eq!(sections.len(), Code::ALL.len(), "one section for each code");
}

#[test]
fn every_link_leads_somewhere() {
    let anchor = |heading: &str| {
        let letters = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        letters.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
    };
    let mut broken = Vec::new();
    for path in pages() {
        let page = fs::read_to_string(&path).unwrap();
        let prose: String = pieces(&page).step_by(2).flat_map(|piece| piece.split('`').step_by(2)).collect();
        let links = prose.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.parent().unwrap().join(file) };
            let has_section = |text: String| text.lines().any(|line| line.starts_with('#') && anchor(line) == section);
            if !target.exists() || !section.is_empty() && !fs::read_to_string(&target).is_ok_and(has_section) {
                broken.push(format!("{}: {link}", path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}
