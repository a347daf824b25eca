//! Finds the unit of a file's coordinates. The standard has only degrees, but its forerunner had a `crs` member, and
//! many writers do as they please.

use serde_json::Value;
use serde_json::value::RawValue;

use super::source::Source;
use crate::MapError;
use crate::error::quoted;
use crate::formats::network::Network;
use crate::formats::proportions::Proportions;
use crate::formats::units::{Frame, Unit, is_local};
use crate::geodesy::is_on_earth;

const NAME_THE_SYSTEM: &str = r#"for metres, give the file `"crs": {"type": "name", "properties": {"name": "local"}}`; for degrees, the name is `CRS84`"#;

pub(super) fn of<'a>(network: &Network, crs: Option<&'a RawValue>, source: &Source<'a>) -> Result<Frame, MapError> {
    let position = |vertex: u32| network.vertices[vertex as usize].position;
    let ends = network.segments.iter().map(|segment| [segment.link.from, segment.link.to].map(position));
    let proportions = Proportions::of(ends);
    let Some(text) = crs.map(RawValue::get) else { return unnamed(network, &proportions) };
    let error = |message: String| source.error(text, message).with_hint(NAME_THE_SYSTEM);
    let name = name_in(&source.parse(text)?).ok_or_else(|| error("this `crs` names no reference system".into()))?;
    let frame = Frame::named(&name).map_err(|message| source.error(text, message))?;
    if frame.unit() == Unit::Metres && !is_local(Some(&name)) && proportions.suggest_degrees() {
        return Err(error(format!("the coordinates look like degrees, but {} is read as a plane", quoted(&name))));
    }
    Ok(frame)
}

fn name_in(crs: &Value) -> Option<String> {
    let (properties, code) = (&crs["properties"], &crs["properties"]["code"]);
    let name = [&properties["name"], &properties["href"], crs].into_iter().find_map(Value::as_str).map(str::to_owned);
    name.or_else(|| (!code.is_null()).then(|| format!("EPSG:{code}").replace('"', ""))).filter(|name| !name.is_empty())
}

fn unnamed(network: &Network, proportions: &Proportions) -> Result<Frame, MapError> {
    let file = network.streets.file();
    match network.vertices.iter().find(|vertex| !is_on_earth(vertex.position)) {
        None if proportions.allow_metres() => {
            let message = "the coordinates could be metres or degrees, and the file does not say which";
            Err(MapError::in_file(file, message).with_hint(NAME_THE_SYSTEM))
        }
        None => Ok(Frame::DEGREES),
        Some(vertex) if proportions.suggest_degrees() => {
            let message = format!("the coordinates look like degrees, but {:?} is not on the earth", vertex.position);
            let hint = format!("write the longitude first, from -180 to 180; {NAME_THE_SYSTEM}");
            Err(MapError::at_line(file, vertex.line, message).with_hint(hint))
        }
        Some(_) => Ok(Frame::METRES),
    }
}
