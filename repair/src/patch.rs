//! Small changes to source text that leave its comments, layout and line ends as they are.

use std::ops::Range;

use cpss_grammar::{Span, Token, lexemes};

const BLANKS: [char; 2] = [' ', '\t'];
const LINE_ENDS: [char; 2] = ['\n', '\r'];
const INDENT: &str = "  ";

pub type Patch = (Range<usize>, String);

/// The patches must not overlap.
pub fn apply(text: &mut String, mut patches: Vec<Patch>) {
    patches.sort_by_key(|(range, _)| std::cmp::Reverse((range.start, range.end)));
    let mut limit = text.len();
    for (range, replacement) in patches {
        // Two deletions may both claim the blanks between them.
        text.replace_range(range.start..range.end.min(limit), &replacement);
        limit = range.start;
    }
}

pub fn line_end(text: &str) -> &'static str {
    match text.find(LINE_ENDS).map(|at| &text[at..]) {
        Some(rest) if rest.starts_with("\r\n") => "\r\n",
        Some(rest) if rest.starts_with('\r') => "\r",
        _ => "\n",
    }
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind(LINE_ENDS).map_or(0, |end| end + 1)
}

fn indent_of(text: &str, at: usize) -> &str {
    let line = &text[line_start(text, at)..];
    &line[..line.len() - line.trim_start_matches(BLANKS).len()]
}

fn starts_line(text: &str, at: usize) -> bool {
    line_start(text, at) + indent_of(text, at).len() == at
}

/// What goes between the statement at `at` and one beside it.
pub fn separator(text: &str, at: usize) -> String {
    if starts_line(text, at) { format!("{}{}", line_end(text), indent_of(text, at)) } else { " ".to_owned() }
}

/// Adds a last statement to a block, or makes a block of the `;` that stands for one.
pub fn append(text: &str, block: Span, statement: &str) -> Patch {
    let (close, line_end) = (block.range().end - 1, line_end(text));
    let outer = indent_of(text, close);
    if &text[close..=close] == ";" {
        (block.range(), format!(" {{{line_end}{outer}{INDENT}{statement}{line_end}{outer}}}"))
    } else if starts_line(text, close) {
        let inside = &text[block.range().start + 1..close];
        let first = close - inside.trim_start().len();
        let is_model = first < close && starts_line(text, first);
        let indent = if is_model { indent_of(text, first).to_owned() } else { format!("{outer}{INDENT}") };
        let at = line_start(text, close);
        (at..at, format!("{indent}{statement}{line_end}"))
    } else {
        (close..close, format!("{}{statement} ", if text[..close].ends_with(BLANKS) { "" } else { " " }))
    }
}

/// Takes its line too if nothing else is on it.
pub fn delete_statement(text: &str, statement: Span) -> Patch {
    let Range { start, end } = statement.range();
    let rest = text[end..].trim_start_matches(BLANKS);
    let after = text.len() - rest.len();
    let range = match (starts_line(text, start), rest.starts_with(LINE_ENDS)) {
        (true, true) => line_start(text, start)..after + line_end(rest).len(),
        (false, true) => text[..start].trim_end_matches(BLANKS).len()..after,
        (_, false) => start..after,
    };
    (range, String::new())
}

pub fn comma_after(text: &str, item: Span, next: Span) -> Range<usize> {
    let start = item.range().end;
    let comma = lexemes(&text[start..next.range().start]).into_iter().find(|(_, token, _)| *token == Token::Comma);
    comma.map_or(start..start, |(from, _, to)| start + from..start + to)
}

/// Takes one item out of the list of a statement, or the statement if that is its only one.
pub fn delete_item(text: &str, statement: Span, items: &[Span], index: usize) -> Vec<Patch> {
    let item = items[index].range();
    let ranges = match (index.checked_sub(1), items.get(index + 1)) {
        (None, None) => return vec![delete_statement(text, statement)],
        (_, Some(next)) => {
            let comma = comma_after(text, items[index], *next);
            [item, comma.start..text.len() - text[comma.end..].trim_start_matches(BLANKS).len()]
        }
        (Some(previous), None) => {
            let blanks = if starts_line(text, item.start) { item.start } else { text[..item.start].trim_end().len() };
            [comma_after(text, items[previous], items[index]), blanks..item.end]
        }
    };
    ranges.map(|range| (range, String::new())).into()
}
