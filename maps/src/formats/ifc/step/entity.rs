//! Typed access to the attributes of an entity, with errors at its line.

use super::parser::{Instance, Value};
use super::{Result, StepFile, text};
use crate::MapError;

pub struct Entity<'a> {
    pub id: u64,
    pub kind: &'a str,
    pub line: usize,
    attributes: Vec<Value<'a>>,
    file: &'a StepFile<'a>,
}

/// An attribute, or a member of a list in one.
#[derive(Clone, Copy)]
pub struct Field<'e, 'a> {
    owner: &'e Entity<'a>,
    position: usize,
    value: &'e Value<'a>,
}

impl<'a> Entity<'a> {
    pub(super) fn new(file: &'a StepFile<'a>, instance: Instance<'a>, line: usize) -> Entity<'a> {
        let kind = str::from_utf8(instance.kind).unwrap_or_default();
        Entity { id: instance.id, kind, line, attributes: instance.attributes, file }
    }

    /// Counted from 0. Attributes that only a later schema has are blank.
    pub fn at(&self, position: usize) -> Field<'_, 'a> {
        Field { owner: self, position, value: self.attributes.get(position).unwrap_or(&Value::Blank) }
    }

    pub fn error(&self, predicate: &str) -> MapError {
        self.file.input.error_at(self.line, format!("#{} ({}) {predicate}", self.id, self.kind))
    }

    /// Draws on the work that the size of the file allows.
    pub fn spend(&self, bytes: usize) -> Result<()> {
        let left = self.file.work_left.get().checked_sub(bytes);
        self.file.work_left.set(left.ok_or_else(|| self.error("is repeated too often for a file of this size"))?);
        Ok(())
    }
}

impl<'e, 'a> Field<'e, 'a> {
    pub fn given(self) -> Option<Self> {
        (!matches!(self.value, Value::Blank)).then_some(self)
    }

    pub fn is_reference(self) -> bool {
        matches!(self.value, Value::Reference(_))
    }

    pub fn id(self) -> Result<u64> {
        match self.value {
            Value::Reference(id) => Ok(*id),
            _ => Err(self.expected("a reference")),
        }
    }

    pub fn entity(self) -> Result<Entity<'a>> {
        self.owner.file.entity(self.id()?)
    }

    pub fn optional_entity(self) -> Result<Option<Entity<'a>>> {
        self.given().map(Field::entity).transpose()
    }

    pub fn number(self) -> Result<f64> {
        match self.untyped() {
            Value::Number(number) if number.is_finite() => Ok(*number),
            _ => Err(self.expected("a finite number")),
        }
    }

    pub fn optional_number(self) -> Result<Option<f64>> {
        self.given().map(Field::number).transpose()
    }

    /// The member of `items` that this number names, counting from 1.
    pub fn pick<T: Copy>(self, items: &[T]) -> Result<T> {
        let item = (self.number()? as usize).checked_sub(1).and_then(|index| items.get(index));
        item.copied().ok_or_else(|| self.expected(&format!("an index from 1 to {}", items.len())))
    }

    /// Empty if it is blank.
    pub fn text(self) -> Result<String> {
        match self.untyped() {
            Value::Text(escaped) => Ok(text::decode(escaped).trim().to_owned()),
            Value::Blank => Ok(String::new()),
            _ => Err(self.expected("a string")),
        }
    }

    /// Whether this is `.LABEL.`.
    pub fn is(self, label: &str) -> bool {
        matches!(self.untyped(), Value::Label(found) if *found == label.as_bytes())
    }

    pub fn has_type(self, name: &str) -> bool {
        matches!(self.value, Value::Typed(found, _) if *found == name.as_bytes())
    }

    pub fn members(self) -> Result<impl Iterator<Item = Field<'e, 'a>>> {
        match self.untyped() {
            Value::List(values) => Ok(values.iter().map(move |value| Field { value, ..self })),
            _ => Err(self.expected("a list")),
        }
    }

    pub fn map<T>(self, read: impl FnMut(Field<'e, 'a>) -> Result<T>) -> Result<Vec<T>> {
        self.members()?.map(read).collect()
    }

    fn untyped(self) -> &'e Value<'a> {
        match self.value {
            Value::Typed(_, value) => value,
            value => value,
        }
    }

    fn expected(self, wanted: &str) -> MapError {
        self.owner.error(&format!("needs {wanted} in attribute {}", self.position + 1))
    }
}
