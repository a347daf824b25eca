//! What a map or a space holds, as text or as JSON.

use std::io::{self, Write};

use cpss_compiler::model::{Owner, Printer, SpaceId, World};
use cpss_grammar::is_name;
use cpss_maps::{Connectivity, Contents, Survey, Table, Topology};
use serde_json::{Value, json};

use super::counted;

const LISTED_COMPONENTS: usize = 5;
/// These are reals, even in a map where they happen to be whole.
const MEASURES: [&str; 7] = ["x", "y", "z", "length", "width", "height", "area"];
const LONGEST_EXAMPLE: usize = 24;

pub struct SpaceSummary {
    name: String,
    places: usize,
    links: usize,
    /// The size of each, and one of its places.
    components: Vec<(usize, String)>,
    /// The most places that can all reach each other.
    strongly_connected: usize,
    /// Those of places, and those of links.
    attributes: [Vec<Attribute>; 2],
}

struct Attribute {
    name: String,
    ty: String,
    remark: String,
}

impl SpaceSummary {
    pub fn of_map(name: String, map: &Topology) -> SpaceSummary {
        let describe = |places: &Vec<u32>| (places.len(), map.place_name(places[0]));
        let Connectivity { components, strongly_connected } = map.graph.connectivity();
        SpaceSummary {
            name,
            places: map.graph.places(),
            links: map.graph.connected_pairs(),
            components: components.iter().map(describe).collect(),
            strongly_connected,
            attributes: [&map.place_table, &map.link_table].map(|table| on_offer(table)),
        }
    }

    /// Its own attributes come first, and then those that it could declare.
    pub fn of_model(world: &World, space: SpaceId) -> SpaceSummary {
        let mut summary = SpaceSummary::of_map(world[space].name.clone(), &world[space].map);
        for (attributes, owner) in summary.attributes.iter_mut().zip([Owner::Place(space), Owner::Link(space)]) {
            let own = world.attrs.iter().filter(|attr| attr.owner == owner);
            let mut listed: Vec<Attribute> = own
                .map(|attr| Attribute {
                    name: attr.name.clone(),
                    ty: Printer(world).ty(&attr.ty),
                    remark: "in the model".to_owned(),
                })
                .collect();
            attributes.retain(|offered| listed.iter().all(|own| own.name != offered.name));
            listed.append(attributes);
            *attributes = listed;
        }
        summary
    }

    pub fn all_as_json(summaries: &[SpaceSummary]) -> Value {
        let total = |measure: fn(&SpaceSummary) -> usize| summaries.iter().map(measure).sum::<usize>();
        let spaces: Vec<Value> = summaries.iter().map(SpaceSummary::to_json).collect();
        let [places, links, components] = [total(|s| s.places), total(|s| s.links), total(|s| s.components.len())];
        json!({ "places": places, "links": links, "components": components, "spaces": spaces })
    }

    fn to_json(&self) -> Value {
        let [place_attributes, link_attributes] = self.attributes.each_ref().map(|attributes| {
            Value::Object(attributes.iter().map(|attribute| (attribute.name.clone(), json!(attribute.ty))).collect())
        });
        json!({
            "name": self.name,
            "places": self.places,
            "links": self.links,
            "components": self.components.len(),
            "component_sizes": Vec::from_iter(self.components.iter().map(|(size, _)| size)),
            "largest_component": self.components[0].0,
            "largest_strong_component": self.strongly_connected,
            "place_attributes": place_attributes,
            "link_attributes": link_attributes,
        })
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let sizes = [(self.places, "place"), (self.links, "link"), (self.components.len(), "component")];
        writeln!(out, "{}: {}", self.name, sizes.map(|(count, noun)| counted(count as u64, noun)).join(", "))?;
        if self.components.len() > 1 {
            for (size, place) in self.components.iter().take(LISTED_COMPONENTS) {
                writeln!(out, "  a component of {} holds {}", counted(*size as u64, "place"), shown(place))?;
            }
            if let Some((size, _)) = self.components.get(LISTED_COMPONENTS) {
                writeln!(out, "  no other has more than {}", counted(*size as u64, "place"))?;
            }
        }
        if self.strongly_connected < self.components[0].0 {
            let places = counted(self.strongly_connected as u64, "place");
            writeln!(out, "  with links that lead one way, at most {places} can all reach each other")?;
        }
        let rows = ["attr", "link"].into_iter().zip(&self.attributes).flat_map(|(keyword, attributes)| {
            attributes.iter().map(move |attribute| (attribute.declaration(keyword), &attribute.remark))
        });
        let width = rows.clone().map(|(declaration, _)| declaration.chars().count()).filter(|width| *width < 50).max();
        rows.into_iter()
            .try_for_each(|(declaration, remark)| writeln!(out, "  {declaration:0$}   // {remark}", width.unwrap_or(0)))
    }
}

impl Attribute {
    /// What to write in a space to read it.
    fn declaration(&self, keyword: &str) -> String {
        if is_name(&self.name) {
            return format!("{keyword} {}: {};", self.name, self.ty);
        }
        let words = self.name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
        let plain = words.collect::<Vec<_>>().join("_").to_lowercase();
        let name = if is_name(&plain) { plain } else { format!("{keyword}_{plain}") };
        format!("{keyword} {name}: {} = column({:?});", self.ty, self.name)
    }
}

fn on_offer(table: &Table) -> Vec<Attribute> {
    let attribute = |(column, name): (usize, &str)| {
        let Survey { contents, empty_cells } = table.survey(column);
        let (ty, mut remark) = match contents {
            Contents::Bools { true_cells } => ("bool", format!("true for {true_cells}")),
            Contents::Numbers { least, greatest, are_whole } => {
                let is_int = are_whole && !MEASURES.contains(&name);
                let [least, greatest] = [least, greatest].map(|end| (end * 1e4).round() / 1e4 + 0.0);
                (if is_int { "int" } else { "real" }, format!("{least} to {greatest}"))
            }
            Contents::Texts { examples, has_more } => {
                let examples = examples.iter().map(|text| shown(text)).chain(has_more.then(|| "...".to_owned()));
                ("string", examples.collect::<Vec<_>>().join(", "))
            }
        };
        if empty_cells > 0 {
            remark += &format!("{}empty for {empty_cells}", if remark.is_empty() { "" } else { "; " });
        }
        Attribute { name: name.to_owned(), ty: ty.to_owned(), remark }
    };
    table.names().into_iter().enumerate().filter(|(_, name)| !name.is_empty()).map(attribute).collect()
}

/// Short, and without characters that would steer a terminal.
fn shown(text: &str) -> String {
    let start = text.chars().take(LONGEST_EXAMPLE).map(|letter| if letter.is_control() { ' ' } else { letter });
    start.chain(text.chars().nth(LONGEST_EXAMPLE).map(|_| '…')).collect()
}
