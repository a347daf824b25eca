//! Errors and warnings as data. Front ends decide how to show them.

use crate::{Code, Span};

/// A piece of source, and what a diagnostic says of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    /// The text that is marked.
    pub span: Span,
    /// What stands beside the mark.
    pub message: String,
}

/// An error or a warning.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    /// Its kind, which also tells an error from a warning.
    pub code: Code,
    /// What is wrong, in one line.
    pub message: String,
    /// The first label is the cause; the others explain it. An error in the call itself has none.
    pub labels: Vec<Label>,
    /// What to do about it.
    pub hint: Option<String>,
}

impl Diagnostic {
    /// One without labels or a hint.
    pub fn new(code: Code, message: impl Into<String>) -> Diagnostic {
        Diagnostic { code, message: message.into(), labels: Vec::new(), hint: None }
    }

    /// Adds a label.
    #[must_use]
    pub fn label(mut self, span: Span, message: impl Into<String>) -> Diagnostic {
        self.labels.push(Label { span, message: message.into() });
        self
    }

    /// Sets the hint.
    #[must_use]
    pub fn hint(mut self, hint: impl Into<String>) -> Diagnostic {
        self.hint = Some(hint.into());
        self
    }

    /// Replaces the hint if there is a better one.
    #[must_use]
    pub fn prefer_hint(mut self, hint: Option<String>) -> Diagnostic {
        self.hint = hint.or(self.hint);
        self
    }

    /// Whether it stops the command.
    pub fn is_error(&self) -> bool {
        self.code.is_error()
    }

    /// Where its first label is.
    pub fn span(&self) -> Option<Span> {
        self.labels.first().map(|label| label.span)
    }
}

/// A hint that names the candidate closest to a misspelt word, if any is close.
pub fn did_you_mean<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let lower = word.to_lowercase();
    let allowed = (word.chars().count() + 1) / 3;
    candidates
        .into_iter()
        .filter(|candidate| *candidate != word && candidate.len().abs_diff(word.len()) <= 4 * allowed)
        .map(|candidate| (strsim::osa_distance(&lower, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, candidate)| format!("did you mean `{candidate}`?"))
}
