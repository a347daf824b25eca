//! OpenStreetMap's XML encoding, as the API, JOSM, Osmium and Overpass write it.

use std::borrow::Cow;
use std::str::FromStr;

use super::{RoadNodes, Roads, Tags, Way};
use crate::MapError;
use crate::error::quoted;
use crate::formats::Input;
use crate::formats::xml::XmlReader;
use crate::geodesy::{self, Position};

const ROOT: usize = 1;
const ELEMENT: usize = 2;

type Value<'a> = Option<Cow<'a, str>>;

pub(super) fn read_ways(input: &Input, roads: &mut Roads) -> Result<usize, MapError> {
    let mut xml = XmlReader::new(&input.name, input.stream()?)?;
    if xml.name() != "osm" {
        return Err(xml.error(format!("expected the element `osm`, found {}", quoted(xml.name()))));
    }
    let (mut way, mut node_count) = (Way::default(), 0);
    while xml.next_child(ROOT)? {
        match xml.name() {
            "node" => node_count += 1,
            "way" => {
                read_way(&mut xml, &mut way)?;
                roads.add(&way);
            }
            "remark" => check_remark(&mut xml)?,
            _ => {}
        }
    }
    Ok(node_count)
}

pub(super) fn read_nodes(input: &Input, mut count: usize, nodes: &mut RoadNodes) -> Result<(), MapError> {
    let mut xml = XmlReader::new(&input.name, input.stream()?)?;
    let mut tags = Tags::default();
    while count > 0 && xml.next_child(ROOT)? {
        if xml.name() != "node" {
            continue;
        }
        count -= 1;
        let Some(node) = nodes.find(number(&xml, "id", xml.attribute("id")?)?) else { continue };
        let [lon, lat, action, visible] = xml.attributes(["lon", "lat", "action", "visible"])?;
        if is_deleted(action, visible) {
            nodes.delete(node);
            continue;
        }
        let (position, line) = (position(&xml, lon, lat)?, xml.line());
        tags.clear();
        while xml.next_child(ELEMENT)? {
            read_tag(&xml, &mut tags)?;
        }
        nodes.set(node, position, line, &tags);
    }
    Ok(())
}

fn read_way(xml: &mut XmlReader, way: &mut Way) -> Result<(), MapError> {
    let [id, action, visible] = xml.attributes(["id", "action", "visible"])?;
    way.start(number(xml, "id", id)?, xml.line(), is_deleted(action, visible));
    while xml.next_child(ELEMENT)? {
        if xml.name() == "nd" {
            let [id, lon, lat] = xml.attributes(["ref", "lon", "lat"])?;
            let id = number(xml, "ref", id)?;
            way.nodes.push(id);
            if lon.is_some() {
                way.positions.push((id, position(xml, lon, lat)?));
            }
        } else {
            read_tag(xml, &mut way.tags)?;
        }
    }
    Ok(())
}

fn read_tag(xml: &XmlReader, tags: &mut Tags) -> Result<(), MapError> {
    if xml.name() == "tag"
        && let [Some(key), Some(value)] = xml.attributes(["k", "v"])?
    {
        tags.add(&key, &value);
    }
    Ok(())
}

/// When Overpass runs out of time or memory, it says so and closes the file properly.
fn check_remark(xml: &mut XmlReader) -> Result<(), MapError> {
    let remark = xml.text()?;
    if !remark.starts_with("runtime error") {
        return Ok(());
    }
    let message = format!("the download is incomplete: {}", quoted(remark));
    Err(xml.error(message).with_hint("ask for a smaller area, or raise the query's `timeout`"))
}

fn is_deleted(action: Value, visible: Value) -> bool {
    action.as_deref() == Some("delete") || visible.as_deref() == Some("false")
}

fn position(xml: &XmlReader, lon: Value, lat: Value) -> Result<Position, MapError> {
    let [lon, lat] = [number(xml, "lon", lon)?, number(xml, "lat", lat)?];
    if !geodesy::is_on_earth([lon, lat]) {
        return Err(xml.error(format!("longitude {lon:?} and latitude {lat:?} are not on the earth")));
    }
    Ok([lon, lat])
}

fn number<T: FromStr>(xml: &XmlReader, name: &str, value: Value) -> Result<T, MapError> {
    let value = value.ok_or_else(|| xml.error(format!("this `{}` has no `{name}`", xml.name())))?;
    value
        .trim_ascii()
        .parse()
        .map_err(|_| xml.error(format!("expected a number as `{name}`, found {}", quoted(&value))))
}
