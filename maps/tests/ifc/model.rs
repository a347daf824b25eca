//! Writes small IFC models. Sizes are given in metres, whatever the unit of the file.

use cpss_maps::{Map, MapError};

use crate::common::load_text;

pub const STOREY_HEIGHT: f64 = 3.0;

/// The lowest and the highest corner of a box.
pub type Block = [[f64; 3]; 2];

#[derive(Clone, Copy, Debug, Default)]
pub enum Unit {
    #[default]
    Metre,
    Millimetre,
    Foot,
}

/// The ways in which producers write a box.
#[derive(Clone, Copy, Debug, Default)]
pub enum Form {
    #[default]
    Extrusion,
    Brep,
    Triangles,
    Polygons,
    Mapped,
    Clipped,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub unit: Unit,
    pub form: Form,
    /// Of the whole building, in radians.
    pub turn: f64,
    pub origin: [f64; 3],
}

pub struct Model {
    pub style: Style,
    pub entities: Vec<String>,
    placement: String,
    storey: String,
}

impl Model {
    pub fn new(style: Style) -> Model {
        let mut model = Model { style, entities: Vec::new(), placement: String::new(), storey: String::new() };
        let prefix = if matches!(style.unit, Unit::Millimetre) { ".MILLI." } else { "$" };
        let mut unit = model.add(format!("IFCSIUNIT(*,.LENGTHUNIT.,{prefix},.METRE.)"));
        if let Unit::Foot = style.unit {
            let size = model.add(format!("IFCMEASUREWITHUNIT(IFCRATIOMEASURE(0.3048),{unit})"));
            unit = model.add(format!("IFCCONVERSIONBASEDUNIT($,.LENGTHUNIT.,'FOOT',{size})"));
        }
        let units = model.add(format!("IFCUNITASSIGNMENT(({unit}))"));
        model.add(format!("IFCPROJECT('project',$,$,$,$,$,$,$,{units})"));
        let east = model.add(format!("IFCDIRECTION(({:?},{:?},0.))", style.turn.cos(), style.turn.sin()));
        let origin = model.point(&style.origin);
        let axes = model.add(format!("IFCAXIS2PLACEMENT3D({origin},$,{east})"));
        let site = model.add(format!("IFCLOCALPLACEMENT($,{axes})"));
        let axes = model.axes([0.0; 3]);
        model.placement = model.add(format!("IFCLOCALPLACEMENT({site},{axes})"));
        model
    }

    /// With a ground floor.
    pub fn plain() -> Model {
        let mut model = Model::new(Style::default());
        model.storey("Ground", 0.0);
        model
    }

    pub fn add(&mut self, entity: impl AsRef<str>) -> String {
        let reference = format!("#{}", self.entities.len() + 1);
        self.entities.push(format!("{reference}={};", entity.as_ref()));
        reference
    }

    pub fn text(&self) -> String {
        let entities = self.entities.join("\n");
        format!("ISO-10303-21;\nHEADER;FILE_SCHEMA(('IFC4'));ENDSEC;\nDATA;\n{entities}\nENDSEC;\nEND-ISO-10303-21;\n")
    }

    pub fn load(&self) -> Result<Map, MapError> {
        load_text("house.ifc", &self.text())
    }

    /// Later spaces are on this storey.
    pub fn storey(&mut self, name: &str, elevation: f64) -> String {
        let elevation = self.lengths(&[elevation]);
        self.storey = self.add(format!("IFCBUILDINGSTOREY('{name}',$,'{name}',$,$,$,$,$,.ELEMENT.,{elevation})"));
        self.storey.clone()
    }

    pub fn space(&mut self, name: &str, block: Block) -> String {
        let item = self.solid(block);
        self.space_of(name, "Body", &item)
    }

    pub fn space_of(&mut self, name: &str, representation: &str, item: &str) -> String {
        let space = self.product_of("IFCSPACE", name, representation, item);
        self.add(format!("IFCRELAGGREGATES('',$,$,$,{},({space}))", self.storey));
        space
    }

    pub fn product(&mut self, kind: &str, blocks: &[Block]) -> String {
        let items = Vec::from_iter(blocks.iter().map(|block| self.solid(*block))).join(",");
        self.product_of(kind, "", "Body", &items)
    }

    pub fn opening(&mut self, wall: &str, block: Block) -> String {
        let opening = self.product("IFCOPENINGELEMENT", &[block]);
        self.add(format!("IFCRELVOIDSELEMENT('',$,$,$,{wall},{opening})"));
        opening
    }

    pub fn fill(&mut self, opening: &str, kind: &str, block: Block) -> String {
        let filling = self.product(kind, &[block]);
        self.add(format!("IFCRELFILLSELEMENT('',$,$,$,{opening},{filling})"));
        filling
    }

    /// Fifteen treads 1 m wide, which climb one storey in 3 m eastwards.
    pub fn stair(&mut self, [x, y, z]: [f64; 3]) {
        let tread = |step: u8| {
            let rise = f64::from(step) * 0.2;
            [[x + rise, y, z + rise], [x + rise + 0.2, y + 1.0, z + rise + 0.2]]
        };
        self.product("IFCSTAIR", &Vec::from_iter((0..15).map(tread)));
    }

    pub fn boundary(&mut self, space: &str, element: &str, labels: &str) {
        self.add(format!("IFCRELSPACEBOUNDARY('',$,$,$,{space},{element},$,{labels})"));
    }

    pub fn flag(&mut self, object: &str, name: &str) {
        let property = self.add(format!("IFCPROPERTYSINGLEVALUE('{name}',$,IFCBOOLEAN(.T.),$)"));
        let set = self.add(format!("IFCPROPERTYSET('',$,'Common',$,({property}))"));
        self.add(format!("IFCRELDEFINESBYPROPERTIES('',$,$,$,({object}),{set})"));
    }

    pub fn point(&mut self, point: &[f64]) -> String {
        self.add(format!("IFCCARTESIANPOINT(({}))", self.lengths(point)))
    }

    pub fn axes(&mut self, origin: [f64; 3]) -> String {
        let origin = self.point(&origin);
        self.add(format!("IFCAXIS2PLACEMENT3D({origin},$,$)"))
    }

    pub fn mapped(&mut self, items: &str, target: [f64; 3]) -> String {
        let (origin, target) = (self.axes([0.0; 3]), self.point(&target));
        let representation = self.add(format!("IFCSHAPEREPRESENTATION($,'Body',$,({items}))"));
        let map = self.add(format!("IFCREPRESENTATIONMAP({origin},{representation})"));
        let operator = self.add(format!("IFCCARTESIANTRANSFORMATIONOPERATOR3D($,$,{target},$,$)"));
        self.add(format!("IFCMAPPEDITEM({map},{operator})"))
    }

    pub fn solid(&mut self, block: Block) -> String {
        const SIDES: [[usize; 4]; 6] =
            [[1, 3, 4, 2], [5, 6, 8, 7], [1, 2, 6, 5], [3, 7, 8, 4], [1, 5, 7, 3], [2, 4, 8, 6]];
        let corners: [[f64; 3]; 8] =
            std::array::from_fn(|corner| [0, 1, 2].map(|axis| block[corner >> axis & 1][axis]));
        let point_list = corners.map(|corner| format!("({})", self.lengths(&corner))).join(",");
        let point_list = format!("IFCCARTESIANPOINTLIST3D(({point_list}))");
        match self.style.form {
            Form::Extrusion => self.extrusion(block),
            Form::Clipped => {
                let solid = self.extrusion(block);
                self.add(format!("IFCBOOLEANCLIPPINGRESULT(.DIFFERENCE.,{solid},$)"))
            }
            Form::Mapped => {
                let solid = self.extrusion(block.map(|corner| [0, 1, 2].map(|axis| corner[axis] - block[0][axis])));
                self.mapped(&solid, block[0])
            }
            Form::Brep => {
                let points = corners.map(|corner| self.point(&corner));
                let faces = SIDES.map(|side| {
                    let ring = self.add(format!("IFCPOLYLOOP(({}))", side.map(|at| points[at - 1].as_str()).join(",")));
                    let bound = self.add(format!("IFCFACEOUTERBOUND({ring},.T.)"));
                    self.add(format!("IFCFACE(({bound}))"))
                });
                let shell = self.add(format!("IFCCLOSEDSHELL(({}))", faces.join(",")));
                self.add(format!("IFCFACETEDBREP({shell})"))
            }
            Form::Triangles => {
                let points = self.add(point_list);
                let triangles = SIDES.map(|[a, b, c, d]| format!("({a},{b},{c}),({a},{c},{d})")).join(",");
                self.add(format!("IFCTRIANGULATEDFACESET({points},$,.T.,({triangles}),$)"))
            }
            Form::Polygons => {
                let points = self.add(point_list);
                let faces = SIDES.map(|[a, b, c, d]| self.add(format!("IFCINDEXEDPOLYGONALFACE(({a},{b},{c},{d}))")));
                self.add(format!("IFCPOLYGONALFACESET({points},.T.,({}),$)", faces.join(",")))
            }
        }
    }

    fn extrusion(&mut self, [low, high]: Block) -> String {
        let position = self.axes([low[0].midpoint(high[0]), low[1].midpoint(high[1]), low[2]]);
        let sides = self.lengths(&[high[0] - low[0], high[1] - low[1]]);
        let profile = self.add(format!("IFCRECTANGLEPROFILEDEF(.AREA.,$,$,{sides})"));
        let up = self.add("IFCDIRECTION((0.,0.,1.))");
        self.add(format!("IFCEXTRUDEDAREASOLID({profile},{position},{up},{})", self.lengths(&[high[2] - low[2]])))
    }

    fn product_of(&mut self, kind: &str, name: &str, representation: &str, items: &str) -> String {
        let representation = self.add(format!("IFCSHAPEREPRESENTATION($,'{representation}',$,({items}))"));
        let shape = self.add(format!("IFCPRODUCTDEFINITIONSHAPE($,$,({representation}))"));
        self.add(format!("{kind}('guid{}',$,'{name}',$,$,{},{shape},$,$,$)", self.entities.len(), self.placement))
    }

    fn lengths(&self, metres: &[f64]) -> String {
        let unit = match self.style.unit {
            Unit::Metre => 1.0,
            Unit::Millimetre => 0.001,
            Unit::Foot => 0.3048,
        };
        Vec::from_iter(metres.iter().map(|length| format!("{:?}", length / unit))).join(",")
    }
}
