//! Derives a network from the buildings and roads of a city model, which has surfaces but no links.

mod attributes;
mod cutting;
mod footprint;
mod frame;
mod neighbours;
mod shapes;
mod water;

use geo::{Area, MultiPolygon};

pub(crate) use attributes::Attributes;
use frame::Frame;
use neighbours::Site;
pub(crate) use shapes::{Form, Role, ShapeUse, Shapes, Vertex};
use water::Water;

use crate::builder::MapBuilder;
use crate::crs::ReferenceSystem;
use crate::error::{like_more, quoted};
use crate::numbers::to_thousandths;
use crate::{Link, Map, MapError};

const PROJECTION_HINT: &str = "convert the file to a projected system in metres, such as UTM";
/// A file's own attribute of one of these names gets the prefix `file_`.
const DERIVED_ATTRIBUTES: [&str; 8] = ["kind", "building", "road", "object", "x", "y", "area", "height"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Building,
    Road,
    Intersection,
    /// A place only if it touches water. Any other may as well carry a railway.
    Bridge,
    /// Never a place.
    Water,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Kind::Building => "building",
            Kind::Road => "road",
            Kind::Intersection => "intersection",
            Kind::Bridge => "bridge",
            Kind::Water => "water",
        }
    }
}

/// A building with its parts, a stretch of road, a bridge or a body of water.
pub(crate) struct CityObject {
    pub id: String,
    pub line: usize,
    pub kind: Kind,
    pub attributes: Attributes,
    /// In metres. It counts only where the geometry is flat.
    pub stated_height: Option<f64>,
    pub shapes: Vec<ShapeUse>,
    /// Whether other objects stand for it, so that it needs no shapes.
    pub has_sections: bool,
}

impl CityObject {
    pub fn new(id: String, line: usize, kind: Kind) -> CityObject {
        CityObject {
            id,
            line,
            kind,
            attributes: Attributes::default(),
            stated_height: None,
            shapes: Vec::new(),
            has_sections: false,
        }
    }
}

/// What a reader finds, still in the coordinates of its file.
#[derive(Default)]
pub(crate) struct CityModel {
    pub objects: Vec<CityObject>,
    pub shapes: Shapes,
    /// With the line that names it.
    system: Option<(ReferenceSystem, usize)>,
    latest_system_name: String,
}

impl CityModel {
    pub fn name_system(&mut self, name: &str, file: &str, line: usize) -> Result<(), MapError> {
        // Some files repeat the name on every surface.
        if name == self.latest_system_name {
            return Ok(());
        }
        name.clone_into(&mut self.latest_system_name);
        let error = |message| MapError::at_line(file, line, message).with_hint(PROJECTION_HINT);
        match (ReferenceSystem::named(name).map_err(error)?, self.system) {
            (Some(system), None) => self.system = Some((system, line)),
            (Some(system), Some((first, first_line))) if !system.agrees_with(&first) => {
                return Err(error(format!("the reference system {} is not that of line {first_line}", quoted(name))));
            }
            _ => {}
        }
        Ok(())
    }

    pub fn into_map(mut self, file: &str) -> Result<Map, MapError> {
        let omission = self.omission(file);
        self.objects.retain(|object| !object.shapes.is_empty());
        let waters: Vec<_> = self.objects.extract_if(.., |object| object.kind == Kind::Water).collect();
        if self.objects.iter().all(|object| object.kind == Kind::Bridge) {
            return Err(MapError::in_file(file, "the file has no building or road with any geometry"));
        }
        let frame = Frame::of(&self).map_err(|(message, hint)| {
            MapError { line: self.system.map(|(_, line)| line), ..MapError::in_file(file, message) }.with_hint(hint)
        })?;
        self.shapes.move_points(|point| frame.to_metres(point));
        let water = Water::new(&Vec::from_iter(waters.iter().map(|water| footprint::of(water, &self.shapes))));
        self.objects.retain(|object| {
            object.kind != Kind::Bridge || !waters.is_empty() && water.touches(&footprint::of(object, &self.shapes))
        });

        let mut builder = MapBuilder::new(file);
        let (mut sites, mut heights) = (Vec::with_capacity(self.objects.len()), Vec::new());
        for object in self.objects {
            let levels = footprint::levels(&object, &self.shapes).map(|level| level * frame.metres_per_height());
            for (index, piece) in pieces(&object, &self.shapes).into_iter().enumerate() {
                add_place(&mut builder, &object, index)?;
                sites.push(Site::new(object.kind, piece, levels));
                heights.push(height(&object, levels));
            }
        }
        drop(self.shapes);

        let too_crowded = |site: usize| {
            let message = format!("too many objects lie on top of one another around {}", quoted(&builder.ids[site]));
            builder.place_table.error(site, message)
        };
        for ([from, to], contact) in neighbours::links(&sites, &water).map_err(too_crowded)? {
            builder.add_link(Link { from, to, two_way: true }, 0);
            builder.link_table.set("kind", contact.name());
        }
        let areas = sites.iter().map(|site| to_thousandths(site.footprint.unsigned_area()));
        builder.place_table.set_numbers("area", areas.collect());
        builder.place_table.set_numbers("height", heights);
        builder.locate(&Vec::from_iter(sites.iter().map(|site| [site.centre.x, site.centre.y].map(to_thousandths))));
        Ok(Map { omission, ..builder.finish() })
    }

    fn omission(&self, file: &str) -> Option<MapError> {
        let is_place =
            |object: &&CityObject| !object.has_sections && !matches!(object.kind, Kind::Bridge | Kind::Water);
        let mut shapeless = self.objects.iter().filter(is_place).filter(|object| object.shapes.is_empty());
        let first = shapeless.next()?;
        let others = like_more(shapeless.count());
        Some(MapError::at_line(
            file,
            first.line,
            format!("this building or road has no geometry and is left out{others}"),
        ))
    }
}

fn pieces(object: &CityObject, shapes: &Shapes) -> Vec<MultiPolygon> {
    let footprint = footprint::of(object, shapes);
    if object.kind == Kind::Building { vec![footprint] } else { cutting::cut_if_long(footprint) }
}

fn height(object: &CityObject, [low, high]: [f64; 2]) -> f64 {
    match object.kind {
        Kind::Building if high > low => to_thousandths(high - low),
        // Surveys write -9999 for an unknown height.
        Kind::Building => object.stated_height.filter(|height| height.is_finite() && *height > 0.0).unwrap_or(0.0),
        _ => 0.0,
    }
}

fn add_place(builder: &mut MapBuilder, object: &CityObject, piece: usize) -> Result<(), MapError> {
    let id = if piece == 0 { object.id.clone() } else { format!("{}/{}", object.id, piece + 1) };
    builder.add_place(id, object.line)?;
    let table = &mut builder.place_table;
    table.set("kind", object.kind.name());
    table.set_flag("building", object.kind == Kind::Building);
    table.set_flag("road", object.kind != Kind::Building);
    table.set("object", &object.id);
    table.set("name", "");
    for (name, value) in object.attributes.iter() {
        if DERIVED_ATTRIBUTES.contains(&name) {
            table.set(&format!("file_{name}"), value);
        } else {
            table.set(name, value);
        }
        if name == "storeysAboveGround" {
            table.set("storeys", value);
        }
    }
    Ok(())
}
