//! The attributes of one city object, packed, because a city has millions of them.

const SEPARATOR: char = '\0';

/// Names and values in turn. Of several values with one name, the first counts.
#[derive(Clone, Debug, Default)]
pub(crate) struct Attributes(String);

impl Attributes {
    pub fn add(&mut self, name: &str, value: &str) {
        if !name.is_empty() && !value.is_empty() {
            for text in [name, value] {
                self.0.extend(text.split(SEPARATOR));
                self.0.push(SEPARATOR);
            }
        }
    }

    /// Adds what a part or a whole has to say where this object is silent.
    pub fn fall_back_on(&mut self, other: &Attributes) {
        self.0.push_str(&other.0);
    }

    pub fn bytes(&self) -> usize {
        self.0.len()
    }

    pub fn shrink_to_fit(&mut self) {
        self.0.shrink_to_fit();
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut texts = self.0.split_terminator(SEPARATOR);
        std::iter::from_fn(move || texts.next().zip(texts.next()))
    }
}
