//! Speed limits in km/h, from a `maxspeed` tag or from the kind of road.

const WALKING: f64 = 5.0;
const ON_OTHER_ROADS: f64 = 30.0;
const KILOMETRES_PER_MILE: f64 = 1.609344;
const KILOMETRES_PER_NAUTICAL_MILE: f64 = 1.852;

/// The common values of the `highway` tag. A slip road such as `primary_link` counts as its road.
const USUAL: [(f64, &[&str]); 7] = [
    (110.0, &["motorway"]),
    (80.0, &["trunk"]),
    (50.0, &["primary", "secondary", "tertiary", "unclassified", "busway"]),
    (ON_OTHER_ROADS, &["residential", "road", "construction", "proposed"]),
    (20.0, &["service", "track", "cycleway"]),
    (10.0, &["living_street"]),
    (WALKING, &["footway", "pedestrian", "path", "steps", "corridor", "bridleway", "platform", "elevator"]),
];

pub(super) fn is_common_kind(kind: &str) -> bool {
    of_common_kind(kind).is_some()
}

pub(super) fn usual(kind: &str) -> f64 {
    of_common_kind(kind).unwrap_or(ON_OTHER_ROADS)
}

fn of_common_kind(kind: &str) -> Option<f64> {
    let kind = kind.strip_suffix("_link").unwrap_or(kind);
    USUAL.iter().find(|(_, kinds)| kinds.contains(&kind)).map(|&(speed, _)| speed)
}

/// Each limit that a tag such as `30`, `25 mph`, `DE:zone30` or `50;30` gives.
pub(super) fn limits(tag: &str) -> impl Iterator<Item = f64> {
    tag.split([';', '|']).filter_map(|limit| parse(limit.trim())).filter(|&speed| speed > 0.0 && speed.is_finite())
}

fn parse(limit: &str) -> Option<f64> {
    if let Some((country, zone)) = limit.split_once(":zone") {
        let factor = if matches!(country, "GB" | "UK" | "US") { KILOMETRES_PER_MILE } else { 1.0 };
        return Some(zone.trim_start_matches(':').parse::<f64>().ok()? * factor);
    }
    let (number, unit) = limit.split_at(limit.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(limit.len()));
    let factor = match unit.trim() {
        "" | "km/h" | "kmh" | "kph" => 1.0,
        "mph" => KILOMETRES_PER_MILE,
        "knots" => KILOMETRES_PER_NAUTICAL_MILE,
        "walk" => return Some(WALKING),
        _ => return None,
    };
    Some(number.parse::<f64>().ok()? * factor)
}
