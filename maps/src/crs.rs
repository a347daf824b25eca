//! What the name of a coordinate reference system says about its units and the order of its axes.

use serde_json::Value;

use crate::error::quoted;
use crate::geodesy::Position;

const TRANSVERSE_MERCATOR: u64 = 9807;
const WEB_MERCATOR: u64 = 1024;
const WEB_MERCATOR_RADIUS: f64 = 6_378_137.0;
/// Mercator and equidistant cylindrical projections: away from the equator, their metres are not those on the ground.
const STRETCHING_METHODS: [u64; 4] = [9804, 9805, 1028, 1029];
const FALSE_EASTING: u64 = 8806;
const GERMAN_ZONES: [(&str, u64); 6] =
    [("UTM32", 25832), ("UTM33", 25833), ("3GK2", 31466), ("3GK3", 31467), ("3GK4", 31468), ("3GK5", 31469)];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Surface {
    /// A transverse Mercator projection has a `central_easting`, in metres, and is used only near it.
    Plane {
        central_easting: Option<f64>,
    },
    Globe,
    WebMercator,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ReferenceSystem {
    pub surface: Surface,
    /// The order that the system prescribes. Many files ignore it.
    pub north_first: bool,
    /// The metres, or on the globe the degrees, in one unit east and in one unit north. Negative for west and south.
    pub scale: [f64; 2],
    pub metres_per_height: f64,
    /// The EPSG code of its horizontal part.
    pub code: Option<u64>,
}

impl ReferenceSystem {
    pub const METRES: ReferenceSystem = ReferenceSystem {
        surface: Surface::Plane { central_easting: None },
        north_first: false,
        scale: [1.0; 2],
        metres_per_height: 1.0,
        code: None,
    };
    pub const LONGITUDE_LATITUDE: ReferenceSystem = ReferenceSystem { surface: Surface::Globe, ..Self::METRES };

    /// `None` for a name that no register explains, such as that of a local system.
    pub fn named(name: &str) -> Result<Option<ReferenceSystem>, String> {
        let upper = name.to_ascii_uppercase();
        if ["CRS84", "CRS:84", "CRS83", "CRS27"].iter().any(|known| upper.contains(known)) {
            return Ok(Some(Self::LONGITUDE_LATITUDE));
        }
        if upper.contains("ADV:CRS:") || upper.contains("/CRS/ADV/") {
            return of_german_survey(&upper).map_err(|reason| unusable(name, reason));
        }
        if upper.contains("ESRI:") {
            return Err(unusable(name, "is not in the EPSG register, so its unit is unknown"));
        }
        let mut definitions = Vec::new();
        for code in epsg_codes(&upper) {
            let definition = epsg_utils::epsg_to_projjson(code).ok().and_then(|text| serde_json::from_str(text).ok());
            match definition {
                Some(Value::Object(mut compound)) if compound.contains_key("components") => {
                    definitions.extend(compound["components"].as_array_mut().map(std::mem::take).unwrap_or_default());
                }
                Some(definition) => definitions.push(definition),
                None => return Err(unusable(name, "is not in the EPSG register, so its unit is unknown")),
            }
        }
        let Some(horizontal) = definitions.first() else { return Ok(None) };
        of_definition(horizontal, definitions.get(1)).map(Some).map_err(|reason| unusable(name, reason))
    }

    /// From the system's own units, east first, to metres on a plane and otherwise to degrees.
    pub fn convert(&self, [east, north]: Position) -> Position {
        let [east, north] = [east * self.scale[0], north * self.scale[1]];
        match self.surface {
            Surface::WebMercator => {
                [east / WEB_MERCATOR_RADIUS, (north / WEB_MERCATOR_RADIUS).sinh().atan()].map(f64::to_degrees)
            }
            Surface::Plane { .. } | Surface::Globe => [east, north],
        }
    }

    /// Whether positions mean the same in both, whatever the heights do.
    pub fn agrees_with(&self, other: &ReferenceSystem) -> bool {
        match (self.surface, other.surface) {
            (Surface::Plane { .. }, Surface::Plane { .. }) => self.code == other.code,
            // Datums differ by less than matters here.
            (a, b) => a == b && self.north_first == other.north_first && self.scale == other.scale,
        }
    }
}

pub(crate) fn unusable(name: &str, reason: &str) -> String {
    format!("the reference system {} {reason}", quoted(name))
}

/// From `EPSG:25832+5783`, `urn:ogc:def:crs:EPSG:6.12:3068`, `.../EPSG/0/7415`, `epsg.xml#4326` and their compounds.
fn epsg_codes(name: &str) -> Vec<i32> {
    let mut codes = Vec::new();
    for mention in name.split("EPSG").skip(1) {
        let own = mention.split([',', '&']).next().unwrap_or_default();
        let last_numbers = own.rsplit([':', '/', '#']).find(|field| field.starts_with(|c: char| c.is_ascii_digit()));
        codes.extend(last_numbers.unwrap_or_default().split('+').filter_map(|code| code.trim().parse::<i32>().ok()));
    }
    codes.retain(|code| *code != 0);
    codes
}

/// The names of the AdV, such as `urn:adv:crs:ETRS89_UTM32*DE_DHHN2016_NH`.
fn of_german_survey(name: &str) -> Result<Option<ReferenceSystem>, &'static str> {
    if name.contains("X-Y-Z") {
        Err("is geocentric")
    } else if name.contains("LAT-LON") {
        Ok(Some(ReferenceSystem { north_first: true, ..ReferenceSystem::LONGITUDE_LATITUDE }))
    } else {
        let code = GERMAN_ZONES.iter().find(|(zone, _)| name.contains(zone)).map(|(_, code)| *code);
        Ok(Some(ReferenceSystem { code, ..ReferenceSystem::METRES }))
    }
}

/// Reads PROJJSON.
fn of_definition(horizontal: &Value, vertical: Option<&Value>) -> Result<ReferenceSystem, &'static str> {
    let axes = &horizontal["coordinate_system"]["axis"];
    let direction = |axis: usize| axes[axis]["direction"].as_str().unwrap_or_default().to_lowercase();
    let surface = match horizontal["type"].as_str() {
        Some("GeographicCRS") => Surface::Globe,
        Some("ProjectedCRS") => surface_of_projection(&horizontal["conversion"])?,
        Some("GeodeticCRS") => return Err("is geocentric"),
        _ => return Err("has no horizontal axes"),
    };
    // Both axes of a polar projection run along meridians, so their directions say nothing.
    let is_polar = direction(0) == direction(1);
    let north_first = !is_polar && matches!(direction(0).as_str(), "north" | "south");
    let scale = [usize::from(north_first), usize::from(!north_first)].map(|axis| {
        let size = size_of_unit(&axes[axis]["unit"]);
        if !is_polar && matches!(direction(axis).as_str(), "west" | "south") { -size } else { size }
    });
    let metres_per_height = match vertical {
        Some(vertical) => size_of_unit(&vertical["coordinate_system"]["axis"][0]["unit"]),
        None if surface == Surface::Globe => 1.0,
        None => scale[0].abs(),
    };
    Ok(ReferenceSystem { surface, north_first, scale, metres_per_height, code: horizontal["id"]["code"].as_u64() })
}

fn surface_of_projection(conversion: &Value) -> Result<Surface, &'static str> {
    match conversion["method"]["id"]["code"].as_u64().unwrap_or_default() {
        WEB_MERCATOR => Ok(Surface::WebMercator),
        TRANSVERSE_MERCATOR => {
            let mut parameters = conversion["parameters"].as_array().into_iter().flatten();
            let easting = parameters.find(|parameter| parameter["id"]["code"] == FALSE_EASTING);
            let metres = |easting: &Value| Some(easting["value"].as_f64()? * size_of_unit(&easting["unit"]));
            Ok(Surface::Plane { central_easting: easting.and_then(metres) })
        }
        method if STRETCHING_METHODS.contains(&method) => Err("stretches lengths"),
        _ => Ok(Surface::Plane { central_easting: None }),
    }
}

/// In metres or degrees, which PROJJSON gives by their names alone.
fn size_of_unit(unit: &Value) -> f64 {
    match unit["conversion_factor"].as_f64() {
        Some(radians) if unit["type"] == "AngularUnit" => radians.to_degrees(),
        Some(metres) => metres,
        None => 1.0,
    }
}
