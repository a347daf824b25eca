//! Collects the ways that are roads, and joins them with their nodes.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::nodes::RoadNodes;
use super::tags::Traffic;
use super::{Way, speeds};
use crate::error::quoted;
use crate::formats::network::{Network, Segment, Vertex};
use crate::formats::units::Unit;
use crate::formats::{Input, LoadOptions};
use crate::{Link, Map, MapError};

/// The values of `highway` for what is not there to be travelled, yet or any more.
const ABSENT_KINDS: [&str; 8] =
    ["proposed", "planned", "construction", "abandoned", "razed", "demolished", "dismantled", "no"];

pub(super) struct Roads<'a> {
    wanted_kinds: Option<Vec<&'a str>>,
    kinds_in_file: BTreeSet<String>,
    /// One for each street of `network`.
    roads: Vec<Road>,
    road_of_way: FxHashMap<i64, usize>,
    /// The nodes of all roads: their ids in the first pass, and then their indices in [`RoadNodes`].
    stops: Vec<i64>,
    positions_in_ways: Vec<(i64, Vertex)>,
    network: Network,
}

struct Road {
    /// Empty once a later version of the way has replaced it.
    stops: Range<usize>,
    traffic: Traffic,
}

impl<'a> Roads<'a> {
    pub fn new(input: &Input, kinds: Option<&'a str>) -> Roads<'a> {
        let wanted_kinds = kinds.map(|kinds| kinds.split([',', ' ']).filter(|kind| !kind.is_empty()).collect());
        let (kinds_in_file, roads, road_of_way, stops, positions_in_ways) = Default::default();
        let network = Network::new(&input.name);
        Roads { wanted_kinds, kinds_in_file, roads, road_of_way, stops, positions_in_ways, network }
    }

    pub fn add(&mut self, way: &Way) {
        // Overpass may repeat a way without its tags, which is no new version.
        if (way.is_deleted || !way.tags.is_empty())
            && let Some(earlier) = self.road_of_way.remove(&way.id)
        {
            self.roads[earlier].stops = 0..0;
        }
        let kind = way.tags.road_kind();
        if way.is_deleted || kind.is_empty() {
            return;
        }
        if !self.kinds_in_file.contains(kind) {
            self.kinds_in_file.insert(kind.to_owned());
        }
        if !self.wanted_kinds.as_ref().map_or(!ABSENT_KINDS.contains(&kind), |wanted| wanted.contains(&kind)) {
            return;
        }
        self.road_of_way.insert(way.id, self.roads.len());
        let stops = self.stops.len()..self.stops.len() + way.nodes.len();
        self.roads.push(Road { stops, traffic: way.tags.traffic() });
        self.stops.extend(&way.nodes);
        let vertices = way.positions.iter().map(|&(id, position)| (id, Vertex { position, line: way.line }));
        self.positions_in_ways.extend(vertices);
        self.network.streets.add_row(way.line);
        way.tags.describe_road(&mut self.network.streets);
        self.network.streets.set("way", &way.id.to_string());
    }

    /// Ends the first pass.
    pub fn nodes(&mut self, input: &Input) -> Result<RoadNodes, MapError> {
        self.check_kinds(input)?;
        let stops = self.roads.iter().flat_map(|road| road.stops.clone());
        let mut uses: Vec<(i64, usize)> = stops.map(|stop| (self.stops[stop], stop)).collect();
        uses.sort_unstable_by_key(|&(id, _)| id);
        let mut ids = Vec::new();
        for uses_of_node in uses.chunk_by(|a, b| a.0 == b.0) {
            uses_of_node.iter().for_each(|&(_, stop)| self.stops[stop] = ids.len() as i64);
            ids.push(uses_of_node[0].0);
        }
        let mut nodes = RoadNodes::new(ids);
        for (id, vertex) in std::mem::take(&mut self.positions_in_ways) {
            if let Some(node) = nodes.find(id) {
                nodes.vertices[node] = Some(vertex);
            }
        }
        Ok(nodes)
    }

    fn check_kinds(&self, input: &Input) -> Result<(), MapError> {
        let is_unknown = |kind: &&&str| !self.kinds_in_file.contains(**kind) && !speeds::is_common_kind(kind);
        let message = match self.wanted_kinds.iter().flatten().find(is_unknown) {
            _ if self.kinds_in_file.is_empty() => {
                return Err(input.error("the file has no roads").with_hint("a road is a way with a `highway` tag"));
            }
            Some(kind) => format!("{} is not a kind of road", quoted(kind)),
            None if self.roads.is_empty() && self.wanted_kinds.is_none() => "the file has no road in use".to_owned(),
            None if self.roads.is_empty() => "the file has no road of these `kinds`".to_owned(),
            None => return Ok(()),
        };
        let present: Vec<_> = self.kinds_in_file.iter().take(40).map(|kind| quoted(kind)).collect();
        Err(input.error(message).with_hint(format!("the file has {}", present.join(", "))))
    }

    pub fn into_map(self, input: &Input, mut nodes: RoadNodes, options: &LoadOptions) -> Result<Map, MapError> {
        let Roads { roads, stops, mut network, .. } = self;
        let mut ids = Vec::new();
        let mut vertex_of_node = vec![None; nodes.vertices.len()];
        for (node, (id, vertex)) in nodes.ids.into_iter().zip(nodes.vertices).enumerate() {
            let Some(vertex) = vertex else { continue };
            let index = ids.len() as u32;
            vertex_of_node[node] = Some(index);
            ids.push(id);
            network.vertices.push(vertex);
            network.vertex_attributes.extend(nodes.attributes.remove(&node).map(|attributes| (index, attributes)));
        }
        if ids.is_empty() {
            let error = input.error("the file has roads, but none of their nodes");
            return Err(error.with_hint("export the nodes too: in Overpass, end the query with `(._;>;); out;`"));
        }

        for (street, road) in (0..).zip(roads) {
            let two_way = road.traffic == Traffic::BothWays || options.directed == Some(false);
            for ends in stops[road.stops].windows(2) {
                if let [Some(a), Some(b)] = [ends[0], ends[1]].map(|node| vertex_of_node[node as usize])
                    && a != b
                {
                    let (from, to) = if road.traffic == Traffic::Backward { (b, a) } else { (a, b) };
                    network.segments.push(Segment { link: Link { from, to, two_way }, street });
                }
            }
        }
        let id_of = |vertex| ids[vertex as usize].to_string();
        let mut map = network.into_map(Unit::Degrees, options.merge == Some(true), id_of)?;
        // A model that reads these must also load a map in which no node has them.
        for name in ["name", "kind"] {
            map.place_table.set(name, "");
        }
        Ok(map)
    }
}
