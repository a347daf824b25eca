//! The compiled model of each point of a job.

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;
use cpss_compiler::MapCache;
use cpss_compiler::model::World;
use cpss_grammar::Diagnostic;
use cpss_maps::Graph;
use cpss_study::{Fingerprint, Job};

use super::Compiled;
use crate::arguments::MessageFormat;
use crate::console::say;
use crate::snapshot::Snapshot;

/// Checked models wait for their turn until they take about this much. The others are compiled again.
const KEPT_BYTES: usize = 1 << 30;
/// Rough sizes: of a model without its maps and attributes, and of a map for each of its places.
const MODEL_BYTES: usize = 256 << 10;
const PLACE_BYTES: usize = 128;

pub struct Designs {
    /// One for each point.
    waiting: Vec<Option<Compiled>>,
    files: Rc<Snapshot>,
    maps: MapCache,
    shown_warnings: HashSet<String>,
    format: MessageFormat,
}

impl Designs {
    pub fn new(format: MessageFormat) -> Designs {
        Designs::reading(Rc::default(), format)
    }

    pub fn reading(files: Rc<Snapshot>, format: MessageFormat) -> Designs {
        let (waiting, maps, shown_warnings) = Default::default();
        Designs { waiting, files, maps, shown_warnings, format }
    }

    /// For another job, which will not repeat the warnings of this one.
    pub fn sibling(&self) -> Designs {
        Designs { shown_warnings: self.shown_warnings.clone(), ..Designs::new(self.format) }
    }

    /// Checks every point, so that a mistake in the last one costs no time. Gives the first model if all are sound.
    pub fn check_all(&mut self, job: &Job) -> Result<Option<&Compiled>> {
        let (mut bytes, mut counted_maps) = (0usize, HashSet::new());
        for point in 0..job.point_count()? {
            let Some(model) = self.compile(job, point) else { return Ok(None) };
            bytes = bytes.saturating_add(further_bytes(&model.network.world, &mut counted_maps));
            self.waiting.push((point == 0 || bytes <= KEPT_BYTES).then_some(model));
        }
        Ok(self.waiting[0].as_ref())
    }

    pub fn count(&self) -> usize {
        self.waiting.len()
    }

    pub fn fingerprint(&self) -> Result<Fingerprint> {
        self.files.fingerprint()
    }

    /// Gives nothing once it has reported an error.
    pub fn take(&mut self, job: &Job, point: usize) -> Option<Compiled> {
        self.waiting[point].take().or_else(|| self.compile(job, point))
    }

    fn compile(&mut self, job: &Job, point: usize) -> Option<Compiled> {
        let checked =
            cpss_compiler::check_with_maps(&*self.files, &job.file, &job.replacements_at(point), Some(&mut self.maps));
        let model = Compiled::new(checked, self.format, |sources, diagnostics| {
            // The words of one warning can differ from point to point.
            let identity = |warning: &Diagnostic| {
                let place = warning.span().map(|span| (&sources.file(span.file).path, span.range()));
                format!("{} {place:?}", warning.code.as_str())
            };
            diagnostics.retain(|found| found.is_error() || !self.shown_warnings.contains(&identity(found)));
            self.shown_warnings.extend(diagnostics.iter().map(identity));
        });
        if model.is_none() {
            name_point(job, point);
        }
        model
    }
}

/// Models share the maps that they have in common.
fn further_bytes(world: &World, counted_maps: &mut HashSet<*const Graph>) -> usize {
    let maps = world.spaces.iter().map(|space| &space.map.graph).filter(|map| counted_maps.insert(Arc::as_ptr(map)));
    let attributes = world.attrs.iter().map(|attr| size_of_val(&*attr.values));
    MODEL_BYTES + maps.map(|map| map.places() * PLACE_BYTES).chain(attributes).sum::<usize>()
}

/// Says where in a sweep the error above arose.
pub fn name_point(job: &Job, point: usize) {
    let varied: Vec<String> = job.varied_at(point).iter().map(|(name, value)| format!("{name}={value}")).collect();
    if !varied.is_empty() {
        say!("This is at {}", varied.join(", "));
    }
}
