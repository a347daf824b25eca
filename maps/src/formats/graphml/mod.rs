//! GraphML, as OSMnx, NetworkX and yEd write it. Nested graphs are flattened.

mod drawing;
mod keys;
mod positions;

use std::ops::Range;

use super::units::Frame;
use super::xml::XmlReader;
use super::{Input, LoadOptions};
use crate::builder::MapBuilder;
use crate::error::quoted;
use crate::{Link, Map, MapError};
use keys::{Data, Keys};

pub(super) fn read(input: &Input, options: &LoadOptions) -> Result<Map, MapError> {
    let xml = XmlReader::new(&input.name, input.stream()?)?;
    if xml.name() != "graphml" {
        return Err(xml.error(format!("expected the element `graphml`, found {}", quoted(xml.name()))));
    }
    let (keys, end_ids, ends, crs) = Default::default();
    let mut reader =
        Reader { xml, directed: options.directed, builder: MapBuilder::new(&input.name), keys, end_ids, ends, crs };
    while reader.xml.next_child(1)? {
        match reader.xml.name() {
            "key" => reader.keys.declare(&mut reader.xml)?,
            "graph" => reader.read_graph(false)?,
            _ => {}
        }
    }

    let Reader { mut builder, end_ids, ends, crs, .. } = reader;
    for (link, ends) in ends.into_iter().enumerate() {
        let [from, to] = ends.map(|end| &end_ids[end]).map(|id| {
            builder
                .place(id)
                .ok_or_else(|| builder.link_table.error(link, format!("the node {} is not in the file", quoted(id))))
        });
        (builder.links[link].from, builder.links[link].to) = (from?, to?);
    }
    if builder.ids.is_empty() {
        return Err(input.error("the file has no nodes"));
    }
    let frame = crs.as_deref().map_or(Ok(Frame::METRES), Frame::named).map_err(|message| input.error(message))?;
    positions::locate(&mut builder, crs.as_deref(), frame)?;
    Ok(builder.finish())
}

struct Reader<'a> {
    xml: XmlReader<'a>,
    /// Overrides what the file says.
    directed: Option<bool>,
    builder: MapBuilder,
    keys: Keys,
    /// An edge may come before its nodes, so its ends wait here, as slices of one text.
    ends: Vec<[Range<usize>; 2]>,
    end_ids: String,
    /// The reference system, where OSMnx names it.
    crs: Option<String>,
}

impl Reader<'_> {
    fn read_graph(&mut self, outer_is_directed: bool) -> Result<(), MapError> {
        let is_directed = match self.xml.attribute("edgedefault")?.as_deref() {
            None => outer_is_directed,
            Some("directed") => true,
            Some("undirected") => false,
            Some(other) => {
                return Err(self.xml.error(format!("expected `directed` or `undirected`, found {}", quoted(other))));
            }
        };
        let depth = self.xml.depth();
        let (mut own_data, mut data) = (Data::default(), Data::default());
        while self.xml.next_child(depth)? {
            match self.xml.name() {
                "node" => self.read_node(is_directed, &mut data)?,
                "edge" => self.read_edge(is_directed, &mut data)?,
                "data" => self.keys.read(&mut self.xml, &mut own_data)?,
                "hyperedge" => {
                    let error = self.xml.error("a hyperedge cannot be a link, which has two ends");
                    return Err(error.with_hint("replace it by a node with an edge to each of its ends"));
                }
                "locator" => return Err(self.xml.error("this graph is kept in another file, which is not read")),
                _ => {}
            }
        }
        self.crs = self.keys.value(&own_data, "crs").map(str::to_owned).or(self.crs.take());
        Ok(())
    }

    fn read_node(&mut self, is_directed: bool, data: &mut Data) -> Result<(), MapError> {
        let id = self.xml.attribute("id")?.ok_or_else(|| self.xml.error("this `node` has no `id`"))?.into_owned();
        let line = self.xml.line();
        self.read_contents(is_directed, data)?;
        self.builder.add_place(id, line)?;
        self.keys.describe(data, "node", &mut self.builder.place_table);
        Ok(())
    }

    fn read_edge(&mut self, is_directed: bool, data: &mut Data) -> Result<(), MapError> {
        let [Some(source), Some(target), directed] = self.xml.attributes(["source", "target", "directed"])? else {
            return Err(self.xml.error("an `edge` needs a `source` and a `target`"));
        };
        let is_one_way = match directed.as_deref() {
            None => is_directed,
            Some("true" | "1") => true,
            Some("false" | "0") => false,
            Some(other) => return Err(self.xml.error(format!("expected `true` or `false`, found {}", quoted(other)))),
        };
        let ends = [source, target].map(|id| {
            self.end_ids.push_str(&id);
            self.end_ids.len() - id.len()..self.end_ids.len()
        });
        let line = self.xml.line();
        self.read_contents(is_directed, data)?;
        self.ends.push(ends);
        self.builder.add_link(Link { from: 0, to: 0, two_way: !self.directed.unwrap_or(is_one_way) }, line);
        self.keys.describe(data, "edge", &mut self.builder.link_table);
        Ok(())
    }

    /// Of a node or an edge. The XML reader limits how deep graphs nest.
    fn read_contents(&mut self, is_directed: bool, data: &mut Data) -> Result<(), MapError> {
        data.clear();
        let depth = self.xml.depth();
        while self.xml.next_child(depth)? {
            match self.xml.name() {
                "data" => self.keys.read(&mut self.xml, data)?,
                "graph" => self.read_graph(is_directed)?,
                _ => {}
            }
        }
        Ok(())
    }
}
