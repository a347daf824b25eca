//! CityGML 1.0, 2.0 and 3.0, streamed. Elements are known by their local names, which the versions largely share.

mod coordinates;
mod geometry;
mod properties;
mod references;

use super::Input;
use super::xml::XmlReader;
use crate::city::{CityModel, CityObject, Form, Kind, Role, Vertex};
use crate::error::quoted;
use crate::{Map, MapError};
use references::{Holder, References};

/// Sections copy the attributes of their road, so a small file could fill the memory. In bytes.
const INHERITED_ANYWAY: usize = 1 << 26;
const INHERITED_PER_OBJECT: usize = 1 << 12;

pub(super) fn read(input: &Input) -> Result<Map, MapError> {
    let xml = XmlReader::new(&input.name, input.stream()?)?;
    // A web feature service wraps the same objects in a collection.
    if !matches!(xml.name(), "CityModel" | "FeatureCollection") {
        return Err(xml.error(format!("expected a `CityModel`, found {}", quoted(xml.name()))));
    }
    let (model, references) = (CityModel::default(), References::default());
    let mut reader = Reader {
        file: &input.name,
        xml,
        model,
        references,
        vertices: Vec::new(),
        dimension: None,
        parts: 0,
        inherited: 0,
    };
    reader.read_root()?;
    let Reader { mut model, references, .. } = reader;
    references.hand_out_shapes(&mut model.objects, &input.name)?;
    model.into_map(&input.name)
}

struct Reader<'a> {
    file: &'a str,
    xml: XmlReader<'a>,
    model: CityModel,
    references: References,
    /// Those of the ring or line being read.
    vertices: Vec<Vertex>,
    /// That of the latest envelope.
    dimension: Option<usize>,
    parts: u32,
    /// The bytes that sections have copied from roads.
    inherited: usize,
}

/// What an element inherits from those around it.
#[derive(Clone, Copy)]
struct Context {
    holder: Holder,
    dimension: Option<usize>,
    /// False in trees, terrain and the like, which are large and which no building or road is made of.
    keeps_geometry: bool,
    /// Railways and waterways have sections too.
    allows_sections: bool,
}

/// What an element means for the network.
#[derive(Clone, Copy, PartialEq)]
enum Element {
    Object(Kind),
    Section(Kind),
    BuildingPart,
    OtherTraffic,
    Polygon,
    Path,
    Envelope,
    /// Gives its role to the geometry in it.
    Marked(Role),
    /// May hold its content by reference.
    Member,
    /// A road's section or intersection, which is a place of its own wherever it is written.
    SectionMember,
    Irrelevant,
    Other,
}

impl Element {
    fn named(name: &str) -> Element {
        let is_class = name.starts_with(|c: char| c.is_ascii_uppercase());
        match name {
            "Road" | "Square" | "Track" => Element::Object(Kind::Road),
            "Section" => Element::Section(Kind::Road),
            "Intersection" => Element::Section(Kind::Intersection),
            "Bridge" => Element::Object(Kind::Bridge),
            "WaterBody" => Element::Object(Kind::Water),
            "Railway" | "Waterway" => Element::OtherTraffic,
            "Polygon" | "PolygonPatch" | "Triangle" | "Rectangle" => Element::Polygon,
            "LineString" | "LineStringSegment" | "Point" => Element::Path,
            "Envelope" => Element::Envelope,
            "GroundSurface" => Element::Marked(Role::Ground),
            "lod0FootPrint" | "lod0MultiSurface" => Element::Marked(Role::FlatFootprint),
            "lod0RoofEdge" => Element::Marked(Role::FlatRoofEdge),
            "BuildingInstallation"
            | "IntBuildingInstallation"
            | "Room"
            | "BuildingRoom"
            | "BuildingUnit"
            | "Storey"
            | "BuildingFurniture"
            | "BuildingConstructiveElement" => Element::Marked(Role::Detail),
            "section" | "intersection" | "cityObjectMember" => Element::SectionMember,
            "surfaceMember"
            | "baseSurface"
            | "solidMember"
            | "curveMember"
            | "baseCurve"
            | "geometryMember"
            | "exterior"
            | "boundedBy"
            | "boundary"
            | "consistsOfBuildingPart"
            | "buildingPart"
            | "trafficArea"
            | "auxiliaryTrafficArea"
            | "trafficSpace"
            | "auxiliaryTrafficSpace" => Element::Member,
            "Address"
            | "Appearance"
            | "ReliefFeature"
            | "SolitaryVegetationObject"
            | "PlantCover"
            | "CityFurniture"
            | "PointCloud"
            | "relativeGMLGeometry"
            | "relativeGeometry" => Element::Irrelevant,
            _ if name.starts_with("lod") && name.contains("TerrainIntersection") => Element::Irrelevant,
            _ if name.starts_with("lod") => Element::Member,
            // Extensions name their own kinds so, as in `IndustrialBuilding`.
            _ if is_class && name.ends_with("Building") => Element::Object(Kind::Building),
            _ if is_class && name.ends_with("BuildingPart") => Element::BuildingPart,
            _ => Element::Other,
        }
    }
}

impl Reader<'_> {
    fn read_root(&mut self) -> Result<(), MapError> {
        let holder = Holder { object: None, part: 0, role: Role::Shell };
        let context = Context { holder, dimension: None, keeps_geometry: true, allows_sections: true };
        while self.xml.next_child(1)? {
            let start = self.references.position();
            self.read_element(context)?;
            self.references.settle_since(start);
        }
        Ok(())
    }

    fn read_children(&mut self, depth: usize, context: Context) -> Result<(), MapError> {
        while self.xml.next_child(depth)? {
            self.read_element(context)?;
        }
        Ok(())
    }

    fn read_element(&mut self, context: Context) -> Result<(), MapError> {
        let (element, depth, start) = (Element::named(self.xml.name()), self.xml.depth(), self.references.position());
        let (mut context, id) = self.read_start_tag(element, context)?;
        match element {
            _ if !context.keeps_geometry => self.read_children(depth, context)?,
            Element::Object(kind) => self.read_object(kind, context)?,
            Element::Section(kind) if context.allows_sections => self.read_object(kind, context)?,
            Element::BuildingPart if context.holder.object.is_none() => self.read_object(Kind::Building, context)?,
            Element::BuildingPart => self.read_part(context)?,
            Element::Polygon => self.read_polygon(context)?,
            Element::Path => _ = self.read_shape(Form::Path, context)?,
            Element::Envelope => self.dimension = context.dimension.or(self.dimension),
            _ => {
                context.allows_sections &= element != Element::OtherTraffic;
                self.read_children(depth, context)?;
            }
        }
        if let Some(id) = id {
            self.references.define(id, start);
        }
        Ok(())
    }

    /// Returns the context of what the element holds, and its id.
    fn read_start_tag(&mut self, element: Element, mut context: Context) -> Result<(Context, Option<u64>), MapError> {
        let [id, href, system, dimension] = self.xml.attributes(["id", "href", "srsName", "srsDimension"])?;
        context.keeps_geometry &= element != Element::Irrelevant;
        if context.keeps_geometry {
            if let Element::Marked(role) = element
                && context.holder.role == Role::Shell
            {
                context.holder.role = role;
            }
            if let Some(dimension) = dimension {
                context.dimension = Some(coordinates::dimension(&dimension).map_err(|cause| self.xml.error(cause))?);
            }
            if let Some(system) = system {
                self.model.name_system(&system, self.file, self.xml.line())?;
            }
            match (href, element) {
                (Some(href), Element::Member | Element::Marked(_)) => {
                    self.references.add_reference(&href, self.xml.line(), context.holder);
                }
                (Some(href), Element::SectionMember) => {
                    self.references.require(&href, self.xml.line());
                    if let Some(road) = context.holder.object {
                        self.model.objects[road as usize].has_sections = true;
                    }
                }
                _ => {}
            }
        }
        Ok((context, id.map(|id| references::key(&id))))
    }

    fn read_object(&mut self, kind: Kind, mut context: Context) -> Result<(), MapError> {
        let index = self.model.objects.len();
        let id = self.xml.attribute("id")?.map_or_else(|| format!("{}-{}", kind.name(), index + 1), String::from);
        self.model.objects.push(CityObject::new(id, self.xml.line(), kind));
        context.holder = Holder { object: Some(index as u32), part: 0, role: Role::Shell };

        let mut attributes = self.read_properties(index, context)?;
        let most_inherited = INHERITED_ANYWAY + INHERITED_PER_OBJECT * self.model.objects.len();
        let (object, nested) = self.model.objects[index..].split_first_mut().expect("it was just added");
        if kind != Kind::Building {
            object.has_sections |= !nested.is_empty();
            self.inherited += attributes.bytes() * nested.len();
            if self.inherited > most_inherited {
                let message = format!("the attributes of {} are too large to give to each section", quoted(&object.id));
                return Err(MapError::at_line(self.file, object.line, message));
            }
            nested.iter_mut().for_each(|section| section.attributes.fall_back_on(&attributes));
            if nested.iter().any(|section| section.kind == Kind::Road) {
                self.references.disown(index as u32);
            }
        }
        attributes.fall_back_on(&object.attributes);
        attributes.shrink_to_fit();
        object.attributes = attributes;
        Ok(())
    }

    fn read_part(&mut self, mut context: Context) -> Result<(), MapError> {
        let building = context.holder.object.unwrap_or_default() as usize;
        self.parts = self.parts.wrapping_add(1);
        context.holder.part = self.parts;
        let attributes = self.read_properties(building, context)?;
        self.model.objects[building].attributes.fall_back_on(&attributes);
        Ok(())
    }
}
