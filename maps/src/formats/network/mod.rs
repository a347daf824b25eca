//! Lines that meet in shared vertices: what OpenStreetMap and GeoJSON have in common.

mod chains;

use rustc_hash::FxHashMap;

use super::units::Unit;
use crate::builder::MapBuilder;
use crate::geodesy::Position;
use crate::{Link, Map, MapError, Table};

/// Attributes that only number a street, so that a chain may run on where they change. In lower case.
const SERIAL_NUMBERS: [&str; 8] = ["way", "id", "@id", "fid", "gid", "objectid", "osm_id", "osmid"];

pub(super) struct Network {
    pub vertices: Vec<Vertex>,
    /// Of the few vertices that have any.
    pub vertex_attributes: FxHashMap<u32, Vec<(String, String)>>,
    /// In the order of their streets.
    pub segments: Vec<Segment>,
    /// One row for each way or feature.
    pub streets: Table,
}

#[derive(Clone, Copy)]
pub(super) struct Vertex {
    pub position: Position,
    /// In the file; 0 where there is none.
    pub line: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Segment {
    /// Between two different vertices.
    pub link: Link,
    /// A row of [`Network::streets`].
    pub street: u32,
}

impl Network {
    pub fn new(file: &str) -> Network {
        let (vertices, vertex_attributes, segments) = Default::default();
        Network { vertices, vertex_attributes, segments, streets: Table::new(file) }
    }

    pub fn into_map(mut self, unit: Unit, merges: bool, id_of: impl Fn(u32) -> String) -> Result<Map, MapError> {
        let mut lengths: Vec<f64> = self.segments.iter().map(|segment| self.length_of(segment.link, unit)).collect();
        let mut stays = vec![true; self.vertices.len()];
        if merges {
            let columns = self.describing_columns();
            let are_alike = |a: u32, b: u32| {
                let cell = |column, street| self.streets.cell(column, street as usize);
                a == b || columns.iter().all(|&column| cell(column, a) == cell(column, b))
            };
            stays.fill(false);
            self.vertex_attributes.keys().for_each(|&vertex| stays[vertex as usize] = true);
            (self.segments, lengths) = chains::merge(&self.segments, &lengths, &mut stays, are_alike);
        }

        let mut builder = MapBuilder::new(self.streets.file());
        let mut place_of = vec![0; self.vertices.len()];
        let mut positions = Vec::new();
        builder.ids.reserve(stays.iter().filter(|&&stays| stays).count());
        for (index, vertex) in (0..).zip(&self.vertices).filter(|&(index, _)| stays[index as usize]) {
            place_of[index as usize] = builder.add_place(id_of(index), vertex.line)?;
            positions.push(vertex.position);
            for (name, value) in self.vertex_attributes.get(&index).into_iter().flatten() {
                builder.place_table.set(name, value);
            }
        }
        let renumbered =
            |link: Link| Link { from: place_of[link.from as usize], to: place_of[link.to as usize], ..link };
        builder.links = self.segments.iter().map(|segment| renumbered(segment.link)).collect();
        builder.link_table = self.streets.select(&Vec::from_iter(self.segments.iter().map(|segment| segment.street)));
        builder.link_table.set_numbers("length", lengths);
        unit.locate(&mut builder, &positions);
        Ok(builder.finish())
    }

    fn length_of(&self, link: Link, unit: Unit) -> f64 {
        let [from, to] = [link.from, link.to].map(|vertex| self.vertices[vertex as usize].position);
        unit.metres_between(from, to)
    }

    fn describing_columns(&self) -> Vec<usize> {
        let names = self.streets.names();
        (0..names.len()).filter(|&column| !SERIAL_NUMBERS.contains(&names[column].to_lowercase().as_str())).collect()
    }
}
