//! Follows `xlink:href`, forwards or backwards, in one pass over the file.
//!
//! Shapes and references are listed in the order of the file, so what an element holds is a span of that list.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::MapError;
use crate::city::{CityObject, Role, ShapeUse};
use crate::error::quoted;

/// How often references may repeat the geometry of the whole file.
const MOST_REPETITIONS: usize = 20;
const VISITS_ANYWAY: usize = 1_000_000;

/// Whose geometry something is, and in which role.
#[derive(Clone, Copy)]
pub(super) struct Holder {
    pub object: Option<u32>,
    pub part: u32,
    pub role: Role,
}

type Span = [u32; 2];

#[derive(Clone, Copy)]
enum Content {
    Shape(u32),
    Reference(Span),
}

struct Unsettled {
    href: String,
    line: usize,
    /// `None` if the target only has to exist.
    entry: Option<u32>,
}

#[derive(Default)]
pub(super) struct References {
    entries: Vec<(Holder, Content)>,
    spans: FxHashMap<u64, Span>,
    /// The references in the current member of the model, and those that lead out of their members.
    recent: Vec<Unsettled>,
    far: Vec<Unsettled>,
    disowned: FxHashSet<u32>,
}

/// Stands for an id, of which a city has too many to keep the text.
pub(super) fn key(id: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(id)
}

impl References {
    pub fn position(&self) -> u32 {
        self.entries.len() as u32
    }

    /// The element of this id holds all that was added since `start`.
    pub fn define(&mut self, id: u64, start: u32) {
        self.spans.insert(id, [start, self.position()]);
    }

    pub fn add_shape(&mut self, shape: u32, holder: Holder) {
        self.entries.push((holder, Content::Shape(shape)));
    }

    pub fn add_reference(&mut self, href: &str, line: usize, holder: Holder) {
        self.recent.push(Unsettled { href: href.to_owned(), line, entry: Some(self.position()) });
        self.entries.push((holder, Content::Reference([0, 0])));
    }

    pub fn require(&mut self, href: &str, line: usize) {
        self.far.push(Unsettled { href: href.to_owned(), line, entry: None });
    }

    /// Leaves an object without shapes, so that it is no place.
    pub fn disown(&mut self, object: u32) {
        self.disowned.insert(object);
    }

    /// Settles the references within one member before another can use its ids again, as merged files do.
    pub fn settle_since(&mut self, start: u32) {
        for reference in std::mem::take(&mut self.recent) {
            match self.target(&reference).filter(|[first, _]| *first >= start) {
                Some(span) => self.settle(&reference, span),
                None => self.far.push(reference),
            }
        }
    }

    pub fn hand_out_shapes(mut self, objects: &mut [CityObject], file: &str) -> Result<(), MapError> {
        for reference in std::mem::take(&mut self.far) {
            match self.target(&reference) {
                Some(span) => self.settle(&reference, span),
                // A railway or a tunnel may be broken without harm to the network.
                None if reference.entry.is_some_and(|entry| self.entries[entry as usize].0.object.is_none()) => {}
                None => {
                    let message = format!("{} refers to nothing in this file", quoted(&reference.href));
                    return Err(MapError::at_line(file, reference.line, message));
                }
            }
        }
        self.spans = FxHashMap::default();

        let mut visits_left = VISITS_ANYWAY + MOST_REPETITIONS * self.entries.len();
        for run in self.entries.chunk_by(|(a, _), (b, _)| a.object == b.object) {
            let Some(object) = run[0].0.object.filter(|object| !self.disowned.contains(object)) else { continue };
            let object = &mut objects[object as usize];
            let shapes = self.shapes_of(run, &mut visits_left).ok_or_else(|| {
                MapError::at_line(file, object.line, "references repeat the same geometry too many times")
            })?;
            object.shapes.extend(shapes);
        }
        Ok(())
    }

    fn target(&self, reference: &Unsettled) -> Option<Span> {
        let href = reference.href.trim();
        self.spans.get(&key(href.strip_prefix('#').unwrap_or(href))).copied()
    }

    fn settle(&mut self, reference: &Unsettled, span: Span) {
        if let Some(entry) = reference.entry {
            self.entries[entry as usize].1 = Content::Reference(span);
        }
    }

    fn shapes_of(&self, entries: &[(Holder, Content)], visits_left: &mut usize) -> Option<Vec<ShapeUse>> {
        let (mut pending, mut followed, mut shapes) = (entries.to_vec(), FxHashSet::default(), Vec::new());
        while let Some((holder @ Holder { part, role, .. }, content)) = pending.pop() {
            match content {
                Content::Shape(shape) => shapes.push(ShapeUse { part, role, shape }),
                Content::Reference(span @ [start, end]) if followed.insert((span, part, role)) => {
                    let targets = &self.entries[start as usize..end as usize];
                    *visits_left = visits_left.checked_sub(targets.len())?;
                    let in_better_role = |target: Holder| Holder { role: role.min(target.role), ..holder };
                    pending.extend(targets.iter().map(|(target, content)| (in_better_role(*target), *content)));
                }
                Content::Reference(_) => {}
            }
        }
        shapes.sort_unstable();
        shapes.dedup();
        Some(shapes)
    }
}
