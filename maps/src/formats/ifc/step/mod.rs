//! A STEP physical file (ISO 10303-21). It is checked once, and an entity is parsed again when it is needed.

mod entity;
mod parser;
mod text;
mod tokens;

use std::cell::Cell;

use rustc_hash::FxHashMap;

pub use entity::{Entity, Field};
use parser::{Parser, SyntaxError, Value};

use super::Result;
use crate::MapError;
use crate::formats::Input;
use crate::formats::counted_lines::line_ends;

/// Entities that use each other many times over could take exponential time. Work is counted in bytes parsed or built.
const WORK_PER_BYTE: usize = 64;
const WORK_FOR_ANY_FILE: usize = 64 << 20;

struct Entry {
    start: usize,
    line: usize,
}

pub struct StepFile<'a> {
    input: &'a Input<'a>,
    bytes: &'a [u8],
    entries: FxHashMap<u64, Entry>,
    ids_by_kind: FxHashMap<&'a [u8], Vec<u64>>,
    work_left: Cell<usize>,
}

impl<'a> StepFile<'a> {
    pub fn index(input: &'a Input<'a>, bytes: &'a [u8]) -> Result<StepFile<'a>> {
        let mut parser = Parser::at(bytes, 0);
        if !parser.starts_file() {
            let hint = "export the model as a plain .ifc file, not as XML, and unpack it if it is zipped";
            return Err(input.error_at(1, "an IFC file starts with `ISO-10303-21;`").with_hint(hint));
        }
        let work_left = Cell::new(bytes.len().saturating_mul(WORK_PER_BYTE).saturating_add(WORK_FOR_ANY_FILE));
        let mut file =
            StepFile { input, bytes, entries: FxHashMap::default(), ids_by_kind: FxHashMap::default(), work_left };
        let (mut line, mut counted, mut forward_references) = (1, 0, Vec::new());
        while let Some(instance) = parser.instance().map_err(|error| file.syntax_error(error))? {
            line += line_ends(&bytes[counted..instance.start]);
            counted = instance.start;
            if let Some(first) = file.entries.insert(instance.id, Entry { start: instance.start, line }) {
                return Err(input.error_at(line, format!("#{} is already defined on line {}", instance.id, first.line)));
            }
            file.ids_by_kind.entry(instance.kind).or_default().push(instance.id);
            file.note_unknown(&instance.attributes, line, &mut forward_references);
        }
        match forward_references.into_iter().find(|(id, _)| !file.entries.contains_key(id)) {
            Some((id, line)) => Err(input.error_at(line, format!("this refers to #{id}, which is not in the file"))),
            None => Ok(file),
        }
    }

    /// The entities of exactly these types, by type and then in the order of the file.
    pub fn all(&'a self, kinds: &'a [&str]) -> impl Iterator<Item = Result<Entity<'a>>> {
        kinds.iter().filter_map(|kind| self.ids_by_kind.get(kind.as_bytes())).flatten().map(|id| self.entity(*id))
    }

    pub fn entity(&'a self, id: u64) -> Result<Entity<'a>> {
        let missing = || self.input.error(format!("#{id} is not in the file"));
        let entry = self.entries.get(&id).ok_or_else(missing)?;
        let mut parser = Parser::at(self.bytes, entry.start);
        let instance = parser.instance().map_err(|error| self.syntax_error(error))?.ok_or_else(missing)?;
        let entity = Entity::new(self, instance, entry.line);
        entity.spend(parser.offset() - entry.start)?;
        Ok(entity)
    }

    fn note_unknown(&self, values: &[Value], line: usize, unknown: &mut Vec<(u64, usize)>) {
        for value in values {
            match value {
                Value::Reference(id) if !self.entries.contains_key(id) => unknown.push((*id, line)),
                Value::List(values) => self.note_unknown(values, line, unknown),
                Value::Typed(_, value) => self.note_unknown(std::slice::from_ref(value), line, unknown),
                _ => {}
            }
        }
    }

    fn syntax_error(&self, error: SyntaxError) -> MapError {
        self.input.error_at(1 + line_ends(&self.bytes[..error.offset]), error.message)
    }
}
