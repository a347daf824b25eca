//! Makes maps, and keeps them from one check of a model to the next, since reading one can take far longer than all
//! the rest.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use cpss_maps::{LoadOptions, MapError, Topology};

use crate::Files;

/// Maps of other recipes are kept too, for a name or a size that is being retyped.
const SPARE_MAPS: usize = 2;

/// All that a map depends on, apart from what its files hold.
#[derive(Clone, PartialEq)]
pub enum Recipe {
    Grid { width: i64, height: i64 },
    City { buildings: i64, seed: u64 },
    Office { rooms: i64, seed: u64 },
    Load(PathBuf, Box<LoadOptions>),
    LargestComponent(Box<Recipe>),
}

#[derive(Clone)]
pub enum Refusal {
    Arguments(String),
    File(MapError),
}

struct Entry {
    recipe: Recipe,
    /// Each file that was opened, with its [`version`](Files::version).
    files: Vec<(PathBuf, Option<u64>)>,
    map: Result<Topology, Refusal>,
}

/// The maps that were last used, the latest last.
#[derive(Default)]
pub struct MapCache {
    entries: Vec<Entry>,
}

impl MapCache {
    /// `spaces` is how many the model has.
    pub(super) fn get(&mut self, recipe: &Recipe, files: &dyn Files, spaces: usize) -> Result<Topology, Refusal> {
        let is_current =
            |(path, version): &(PathBuf, Option<u64>)| version.is_some() && files.version(path) == *version;
        let known = self.entries.iter().position(|entry| entry.recipe == *recipe).map(|at| self.entries.remove(at));
        let entry = known.filter(|entry| entry.files.iter().all(is_current)).unwrap_or_else(|| {
            let opened = RefCell::new(Vec::new());
            let map = recipe.make(&|path: &Path| {
                opened.borrow_mut().push((path.to_owned(), files.version(path)));
                files.open(path)
            });
            Entry { recipe: recipe.clone(), files: opened.into_inner(), map }
        });
        let map = entry.map.clone();
        self.entries.push(entry);
        self.entries.drain(..self.entries.len().saturating_sub(spaces + SPARE_MAPS));
        map
    }
}

impl Recipe {
    pub(super) fn make(&self, open: cpss_maps::Open) -> Result<Topology, Refusal> {
        let map = match self {
            Recipe::Grid { width, height } => cpss_maps::grid(*width, *height).map_err(Refusal::Arguments),
            Recipe::City { buildings, seed } => cpss_maps::city(*buildings, *seed).map_err(Refusal::Arguments),
            Recipe::Office { rooms, seed } => cpss_maps::office(*rooms, *seed).map_err(Refusal::Arguments),
            Recipe::Load(path, options) => cpss_maps::load(path, options, open).map_err(Refusal::File),
            Recipe::LargestComponent(whole) => {
                let whole = whole.make(open)?;
                let places = whole.graph.largest_strong_component();
                return Ok(if places.len() == whole.graph.places() { whole } else { whole.part(&places).0 });
            }
        };
        map.map(Topology::from)
    }
}
