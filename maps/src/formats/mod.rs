//! Picks the reader for a map file by its extension.

mod citygml;
mod cityjson;
mod counted_lines;
mod csv;
mod directions;
mod geojson;
mod graphml;
mod ifc;
mod input;
mod movingai;
mod network;
mod osm;
mod proportions;
mod ros;
pub mod rtnces;
mod sniffing;
mod units;
mod xml;

use std::path::{Path, PathBuf};

use input::Input;
pub use input::{Open, Stream};

use crate::{Map, MapError};

struct Format {
    name: &'static str,
    extensions: &'static [&'static str],
    /// The [`LoadOptions`] that it heeds. Any other is refused.
    options: &'static [&'static str],
    read: fn(&Input, &LoadOptions) -> Result<Map, MapError>,
}

const FORMATS: &[Format] = &[
    Format {
        name: "a table of links",
        extensions: csv::EXTENSIONS,
        options: &["places", "directed", "from", "to", "id"],
        read: csv::read,
    },
    Format {
        name: "a CityGML file",
        extensions: &["gml", "citygml", "xml"],
        options: &[],
        read: |input, _| citygml::read(input),
    },
    Format {
        name: "a CityJSON file",
        extensions: &["cityjson", "jsonl", "json"],
        options: &[],
        read: |input, _| cityjson::read(input),
    },
    Format { name: "a MovingAI grid", extensions: &["map"], options: &[], read: |input, _| movingai::read(input) },
    Format { name: "an IFC building", extensions: &["ifc"], options: &[], read: |input, _| ifc::read(input) },
    Format { name: "an OpenStreetMap file", extensions: &["osm"], options: osm::OPTIONS, read: osm::read_xml },
    Format { name: "an OpenStreetMap file", extensions: &["pbf"], options: osm::OPTIONS, read: osm::read_pbf },
    Format { name: "a GeoJSON file", extensions: &["geojson"], options: &["directed", "merge"], read: geojson::read },
    Format { name: "a GraphML file", extensions: &["graphml"], options: &["directed"], read: graphml::read },
    Format { name: "a ROS occupancy map", extensions: &["yaml", "yml"], options: &["cell"], read: ros::read },
    Format { name: "an R-TNCES module", extensions: &["toml"], options: &[], read: |input, _| rtnces::read(input) },
];

/// The options of `load` in a model.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LoadOptions {
    /// A table with one row per place, which fixes their order and gives their attributes.
    pub places: Option<PathBuf>,
    /// Whether links lead one way only. By default the file or its format decides.
    pub directed: Option<bool>,
    /// The column where a link starts.
    pub from: Option<String>,
    /// The column where a link ends.
    pub to: Option<String>,
    /// The column of `places` that links refer to.
    pub id: Option<String>,
    /// The kinds of road to keep, separated by commas.
    pub kinds: Option<String>,
    /// Whether a plain chain of links becomes one link.
    pub merge: Option<bool>,
    /// The side of a cell of an occupancy map, in metres.
    pub cell: Option<f64>,
}

impl LoadOptions {
    fn given(&self) -> impl Iterator<Item = &'static str> {
        let options = [
            ("places", self.places.is_some()),
            ("directed", self.directed.is_some()),
            ("from", self.from.is_some()),
            ("to", self.to.is_some()),
            ("id", self.id.is_some()),
            ("kinds", self.kinds.is_some()),
            ("merge", self.merge.is_some()),
            ("cell", self.cell.is_some()),
        ];
        options.into_iter().filter_map(|(name, is_given)| is_given.then_some(name))
    }
}

/// Reads a map in the format that its extension names.
pub fn load(path: &Path, options: &LoadOptions, open: Open) -> Result<Map, MapError> {
    let input = Input::new(path, open);
    let format = format_of(&input)?;
    if let Some(option) = options.given().find(|option| !format.options.contains(option)) {
        let hint = match format.options {
            [] => format!("remove `{option}`"),
            options => format!("remove `{option}`; this format takes {}", options.join(", ")),
        };
        return Err(input.error(format!("the option `{option}` does not apply to {}", format.name)).with_hint(hint));
    }
    (format.read)(&input, options)
}

fn format_of(input: &Input) -> Result<&'static Format, MapError> {
    let extension = sniffing::telling_extension(input)?;
    FORMATS.iter().find(|format| format.extensions.contains(&extension.as_str())).ok_or_else(|| {
        let known: Vec<_> = FORMATS.iter().flat_map(|format| format.extensions).copied().collect();
        wrong_extension(input, "a map").with_hint(format!("a map ends in .{}", known.join(", .")))
    })
}

fn wrong_extension(input: &Input, wanted: &str) -> MapError {
    input.error(match input.extension().as_str() {
        "" => format!("cannot read {wanted} from a file without an extension"),
        extension => format!("cannot read {wanted} from a .{extension} file"),
    })
}

/// The text with Windows and old Mac line ends made plain, so that lines count as they do in an editor.
fn with_plain_line_ends(text: String) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}
