//! OpenStreetMap's binary encoding. It has no lines, so errors count its blocks.

use std::io::{BufRead, BufReader};

use osmpbf::{BlobDecode, BlobError, BlobReader, ErrorKind, HeaderBlock, PrimitiveBlock};

use super::{RoadNodes, Roads, Tags, Way};
use crate::MapError;
use crate::error::quoted;
use crate::formats::{Input, Stream};
use crate::geodesy::{self, Position};

const KNOWN_FEATURES: [&str; 4] = ["OsmSchema-V0.6", "DenseNodes", "HistoricalInformation", "LocationsOnWays"];

pub(super) fn read_ways(input: &Input, roads: &mut Roads) -> Result<usize, MapError> {
    let mut blocks = Blocks::new(input)?;
    let (mut way, mut node_count) = (Way::default(), 0);
    while let Some(block) = blocks.next()? {
        for group in block.groups() {
            node_count += group.nodes().len() + group.dense_nodes().len();
            for written in group.ways() {
                way.start(written.id(), 0, written.info().deleted());
                way.nodes.extend(written.refs());
                let positions = written.node_locations().map(|node| degrees(node.nano_lon(), node.nano_lat()));
                // An absent node has a position off the earth.
                way.positions.extend(written.refs().zip(positions).filter(|(_, at)| geodesy::is_on_earth(*at)));
                written.tags().for_each(|(key, value)| way.tags.add(key, value));
                roads.add(&way);
            }
        }
    }
    Ok(node_count)
}

pub(super) fn read_nodes(input: &Input, count: usize, nodes: &mut RoadNodes) -> Result<(), MapError> {
    let mut blocks = Blocks::new(input)?;
    let mut tags = Tags::default();
    let mut add = |id, is_deleted, position, written_tags: &mut dyn Iterator<Item = (&str, &str)>| {
        match nodes.find(id) {
            None => {}
            Some(node) if is_deleted => nodes.delete(node),
            Some(node) if geodesy::is_on_earth(position) => {
                tags.clear();
                written_tags.for_each(|(key, value)| tags.add(key, value));
                nodes.set(node, position, 0, &tags);
            }
            Some(_) => return Err(input.error(format!("the node {id} is not on the earth"))),
        }
        Ok(())
    };
    let mut seen = 0;
    while seen < count
        && let Some(block) = blocks.next()?
    {
        for group in block.groups() {
            seen += group.nodes().len() + group.dense_nodes().len();
            for node in group.nodes() {
                add(node.id(), node.info().deleted(), degrees(node.nano_lon(), node.nano_lat()), &mut node.tags())?;
            }
            for node in group.dense_nodes() {
                let is_deleted = node.info().is_some_and(|info| info.deleted());
                add(node.id(), is_deleted, degrees(node.nano_lon(), node.nano_lat()), &mut node.tags())?;
            }
        }
    }
    Ok(())
}

/// Dividing rounds just as reading the XML's decimals does, so both encodings give the same map.
fn degrees(nano_lon: i64, nano_lat: i64) -> Position {
    [nano_lon as f64 / 1e9, nano_lat as f64 / 1e9]
}

struct Blocks<'a> {
    input: &'a Input<'a>,
    bytes: BufReader<Stream>,
    number: usize,
}

impl<'a> Blocks<'a> {
    fn new(input: &'a Input) -> Result<Blocks<'a>, MapError> {
        Ok(Blocks { input, bytes: BufReader::new(input.stream()?), number: 0 })
    }

    fn next(&mut self) -> Result<Option<PrimitiveBlock>, MapError> {
        // The library takes a block that is cut off within its length for the end of the file.
        while !self.is_at_end()? {
            self.number += 1;
            let Some(Ok(blob)) = BlobReader::new(&mut self.bytes).next() else { return Err(self.damaged()) };
            match blob.decode() {
                Ok(BlobDecode::OsmHeader(header)) => self.check_features(&header)?,
                Ok(BlobDecode::OsmData(block)) => return Ok(Some(block)),
                Ok(BlobDecode::Unknown(_)) if !self.is_at_end()? => {}
                Err(error) if matches!(error.kind(), ErrorKind::Blob(BlobError::Empty)) && !self.is_at_end()? => {
                    let error = self.input.error(format!("block {} is not compressed with zlib", self.number));
                    return Err(error.with_hint("convert the file with `osmium cat`"));
                }
                _ => return Err(self.damaged()),
            }
        }
        Ok(None)
    }

    fn is_at_end(&mut self) -> Result<bool, MapError> {
        self.bytes.fill_buf().map(<[u8]>::is_empty).map_err(|error| self.input.unreadable(&error))
    }

    fn check_features(&self, header: &HeaderBlock) -> Result<(), MapError> {
        match header.required_features().iter().find(|feature| !KNOWN_FEATURES.contains(&feature.as_str())) {
            Some(feature) => Err(self.input.error(format!("the file needs the unknown feature {}", quoted(feature)))),
            None => Ok(()),
        }
    }

    fn damaged(&self) -> MapError {
        self.input.error(match self.number {
            1 => "the file is cut off, or is not in OpenStreetMap's PBF format".to_owned(),
            number => format!("the file is cut off or damaged in block {number}"),
        })
    }
}
