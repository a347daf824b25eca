//! Digests of a query's slice, which stay the same while it does, however the rest of the source changes.

use std::collections::HashMap;
use std::fmt::Debug;
use std::io::{BufWriter, Write};

use cpss_maps::Topology;
use fixedbitset::FixedBitSet;
use sha2::{Digest, Sha256};

use super::Slicer;
use super::copy::Copier;
use super::graph::Part;
use crate::model::*;

/// The SHA-256 digests of what one query's answer depends on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Digests {
    /// The query and the code of its slice.
    pub code: [u8; 32],
    /// The maps and attributes that those use.
    pub data: [u8; 32],
}

/// Goes through each map, attribute and slice once, however many queries have it.
pub struct Digester<'a> {
    slicer: &'a Slicer<'a>,
    slices: HashMap<Option<FixedBitSet>, Progress<'a>>,
    maps: HashMap<SpaceId, [u8; 32]>,
    columns: HashMap<AttrId, [u8; 32]>,
}

#[derive(Clone)]
struct Progress<'a> {
    copier: Copier<'a>,
    code: Sha256,
    data: Sha256,
}

impl<'a> Digester<'a> {
    /// For the slices that this slicer cuts.
    pub fn new(slicer: &'a Slicer<'a>) -> Digester<'a> {
        Digester { slicer, slices: HashMap::new(), maps: HashMap::new(), columns: HashMap::new() }
    }

    /// Of the slice of the query at this position alone.
    pub fn digests(&mut self, query: usize) -> Digests {
        let kept = self.slicer.kept(&[query]);
        let without_query = kept.0.clone().map(|(graph, mut nodes)| {
            graph.nodes.get_index_of(&Part::Query(query)).into_iter().for_each(|node| nodes.remove(node));
            nodes
        });
        let mut progress = self.slices.get(&without_query).cloned().unwrap_or_else(|| {
            let copier = Copier::new(self.slicer.network, kept, true);
            let mut progress = Progress { copier, code: Sha256::new(), data: Sha256::new() };
            add(&mut progress.code, &progress.copier.behaviour());
            self.add_declarations(&mut progress);
            self.slices.insert(without_query, progress.clone());
            progress
        });
        add(&mut progress.code, &progress.copier.query(query).kind);
        self.add_declarations(&mut progress);
        Digests { code: progress.code.finalize().into(), data: progress.data.finalize().into() }
    }

    fn add_declarations(&mut self, Progress { copier, code, data }: &mut Progress) {
        let mut world = copier.declarations();
        let new_spaces = &copier.ids.spaces[copier.ids.spaces.len() - world.spaces.len()..];
        for (id, space) in new_spaces.iter().zip(&mut world.spaces) {
            let map = std::mem::take(&mut space.map);
            space.loaded = Default::default();
            data.update(self.maps.entry(*id).or_insert_with(|| of_map(&map)));
        }
        let new_attrs = &copier.ids.attrs[copier.ids.attrs.len() - world.attrs.len()..];
        // Strings are numbered anew in each slice, so they count as code.
        for (id, attr) in new_attrs.iter().zip(&mut world.attrs).filter(|(_, attr)| *attr.ty.scalar() != Type::String) {
            let values = std::mem::take(&mut attr.values);
            data.update(self.columns.entry(*id).or_insert_with(|| of_words(values.iter().map(|word| *word as u64))));
        }
        world.locals.clear();
        add(code, &world);
    }
}

/// The derived `Debug` leaves no field out, so a new one cannot be forgotten here.
fn add(digest: &mut Sha256, value: &impl Debug) {
    write!(BufWriter::new(digest), "{value:?}").expect("a digest takes any bytes");
}

fn of_map(Topology { graph, ids, grid, .. }: &Topology) -> [u8; 32] {
    let links = (0..).zip(graph.links()).flat_map(|(index, link)| {
        [link.from.into(), link.to.into(), link.two_way.into(), graph.length(index).to_bits()]
    });
    let mut digest = Sha256::new_with_prefix(of_words(links));
    let cells = grid.iter().flat_map(|grid| [(grid.width, grid.height)].into_iter().chain(grid.cells.iter().copied()));
    digest.update(of_words(cells.flat_map(|(x, y)| [x.into(), y.into()])));
    add(&mut digest, &(graph.places(), ids));
    digest.finalize().into()
}

fn of_words(words: impl Iterator<Item = u64>) -> [u8; 32] {
    words.fold(Sha256::new(), |digest, word| digest.chain_update(word.to_le_bytes())).finalize().into()
}
