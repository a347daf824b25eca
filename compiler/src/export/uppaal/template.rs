//! The processes: one template for each class, the environment and the Scheduler.

use super::Writer;
use super::diagram::{COLUMN_WIDTH, ROW_HEIGHT, Template};
use super::function::bare;
use crate::export::names::Names;
use crate::integrate::{Automaton, IN_PLACE, LocationId, LocationKind};
use crate::model::*;

/// In a larger space, an agent's place is only an index.
const MAX_DRAWN_PLACES: usize = 12;
const MY_TURN: &str = "turn[me]?";

/// An edge that runs a block of the model.
#[derive(Clone)]
pub struct Step {
    pub from: LocationId,
    pub to: LocationId,
    /// The value of `step` that selects it.
    pub constant: String,
    pub update: String,
    /// When it is taken, in the model's words.
    pub about: String,
    /// A move that takes no time, and so leads from place to place.
    pub is_move: bool,
}

/// A class's template while its edges are added.
struct Drawing {
    template: Template,
    /// For each location of the automaton, where its edges start.
    sources: Vec<usize>,
    /// Where the edges that lead back to a place end.
    arrival: usize,
}

impl Writer<'_> {
    pub(super) fn templates(&mut self) -> Vec<Template> {
        let deployed = || self.network.automata.iter().filter(|automaton| self.world[automaton.class].size > 0);
        let automata: Vec<&Automaton> = deployed().collect();
        // A location would hide a global of its name, so every global is named first.
        let places: Vec<Vec<String>> = automata.iter().map(|automaton| self.drawn_places(automaton.class)).collect();
        let mut templates = vec![scheduler(self.symbols.names.clone())];
        templates
            .extend(automata.iter().zip(places).map(|(automaton, places)| self.class_template(automaton, &places)));
        if !self.environment_steps.is_empty() {
            let mut template = Template { name: "Environment".to_owned(), ..Template::default() };
            let only = template.location(self.symbols.names.clone().fresh("running"), (0, 0), None);
            for Step { constant, update, about, .. } in &self.environment_steps {
                template.edge(only, only, [&format!("step == {constant}"), "turn[AGENTS]?", update, about]);
            }
            templates.push(template);
        }
        templates
    }

    /// The constant of each place, if the places are to be locations.
    fn drawn_places(&mut self, class: ClassId) -> Vec<String> {
        self.symbols.scalar_type(&Type::Agent(class));
        let Some(ty) = self.world[class].space.map(Type::Place) else { return Vec::new() };
        let places = Some(self.world.count(&ty)).filter(|places| *places <= MAX_DRAWN_PLACES).unwrap_or(0);
        (0..places as i64).map(|place| self.symbols.value(place, &ty)).collect()
    }

    fn class_template(&mut self, automaton: &Automaton, places: &[String]) -> Template {
        let (class, mut names) = (automaton.class, self.symbols.names.clone());
        let mut drawing = Drawing::new(automaton, places.len(), &mut names);
        drawing.template.name = self.class(class).template.clone();
        drawing.template.parameter = Some(format!("const {} id", self.symbols.scalar_type(&Type::Agent(class))));
        drawing.template.declaration = format!("const int me = {};\n", self.actor(class, "id"));
        self.add_places(&mut drawing, class, places, &mut names);
        for step in self.steps[class.index()].iter().filter(|step| !step.is_move || places.is_empty()) {
            drawing.edge(step.from, step.to, &format!("step == {}", step.constant), &step.update, &step.about);
        }
        for (at, location) in automaton.locations.iter().enumerate() {
            let is_left = matches!(location.kind, LocationKind::Dormant | LocationKind::Travel);
            if is_left || at == IN_PLACE && !places.is_empty() {
                let about = if at == automaton.dormant() { "deploy or spawn" } else { "put" };
                drawing.edge(at, IN_PLACE, "step == RELOCATE", "", about);
            }
            for rule in automaton.outcomes.iter().filter(|_| location.admits_outcomes()) {
                let guard = format!("step == FINISH &&\n{}", bare(&self.is_in(class, "id", rule.to)));
                drawing.edge(at, rule.to, &guard, "", &format!("when {}", Printer(self.world).expr(&rule.guard)));
            }
        }
        drawing.template
    }

    /// Places lead to each other by moves, and to everything else through two committed locations.
    fn add_places(&self, drawing: &mut Drawing, class: ClassId, places: &[String], names: &mut Names) {
        let Some(space) = self.world[class].space.filter(|_| !places.is_empty()) else { return };
        let Drawing { template, sources, arrival } = drawing;
        let (first, step) = (template.locations.len(), self.steps[class.index()].iter().find(|step| step.is_move));
        let is_move = step.map_or("false".to_owned(), |step| format!("step == {}", step.constant));
        template.declaration += &format!(
            "\nbool is_at(int32_t place) {{ return {}[id] == place; }}\n\
             bool moves() {{ return {is_move}; }}\n\
             bool moves_to(int32_t place) {{ return moves() && next_place == place; }}\n",
            self.class(class).here
        );
        for place in 0..places.len() {
            template.location(
                names.fresh(&Printer(self.world).place(space, place)),
                (place as i32 * COLUMN_WIDTH, 0),
                None,
            );
        }
        for (place, constant) in places.iter().enumerate() {
            template.edge(first + place, sources[IN_PLACE], ["!moves()", MY_TURN, "", ""]);
            template.edge(*arrival, first + place, [&format!("is_at({constant})"), "", "", ""]);
            let Some(step) = step else { continue };
            for neighbor in self.world[space].map.graph.neighbors(place as u32).iter().map(|place| *place as usize) {
                let guard = format!("moves_to({})", places[neighbor]);
                template.edge(first + place, first + neighbor, [&guard, MY_TURN, &step.update, ""]);
            }
        }
    }
}

impl Drawing {
    /// From the top: the places, the way in and out of them, the protocols, and the outcomes.
    fn new(automaton: &Automaton, places: usize, names: &mut Names) -> Drawing {
        let row_of = |kind: LocationKind| match kind {
            LocationKind::InPlace | LocationKind::Dormant => 1,
            LocationKind::State { .. } | LocationKind::Travel => 2,
            LocationKind::Outcome(_) => 3,
        };
        let size = |row: i32| automaton.locations.iter().filter(|location| row_of(location.kind) == row).count() as i32;
        let spacing = COLUMN_WIDTH * 3 / 2;
        let middle = (places as i32 - 1).max(0) * COLUMN_WIDTH / 2;
        let (mut template, mut filled) = (Template::default(), [0; 4]);
        let dormant = template.location(names.fresh("dormant"), (middle - 3 * spacing / 2, ROW_HEIGHT * 3 / 2), None);
        let mut sources = Vec::new();
        for location in &automaton.locations[..automaton.dormant()] {
            let row = row_of(location.kind);
            let x = middle + filled[row as usize] * spacing - (size(row) - 1) * spacing / 2;
            filled[row as usize] += 1;
            let haste = (location.kind == LocationKind::InPlace && places > 0).then_some("committed");
            sources.push(template.location(names.fresh(&location.name), (x, ROW_HEIGHT * 3 / 2 * row), haste));
        }
        sources.push(dormant);
        let arrival = match places {
            0 => sources[IN_PLACE],
            _ => template.location(
                names.fresh("to_place"),
                (middle + spacing / 2, ROW_HEIGHT * 3 / 2),
                Some("committed"),
            ),
        };
        Drawing { template, sources, arrival }
    }

    fn edge(&mut self, from: LocationId, to: LocationId, guard: &str, update: &str, about: &str) {
        let (source, target) = (self.sources[from], if to == IN_PLACE { self.arrival } else { self.sources[to] });
        let has_had_turn = self.template.locations[source].haste.is_some();
        self.template.edge(source, target, [guard, if has_had_turn { "" } else { MY_TURN }, update, about]);
    }
}

/// Its locations are urgent and not committed, so an agent finishes its turn before the Scheduler goes on.
fn scheduler(mut names: Names) -> Template {
    let mut template = Template { name: "Scheduler".to_owned(), ..Template::default() };
    let mut location = |name: &str, column: i32, row: i32| {
        template.location(names.fresh(name), (column * COLUMN_WIDTH, row * ROW_HEIGHT), Some("urgent"))
    };
    let (start, news) = (location("Start", -1, 0), location("News", 0, 0));
    let (outcomes, interaction) = (location("Outcomes", 1, 0), location("Interaction", 2, 0));
    let (settled, waiting) = (location("Settled", 3, 1), location("Waiting", 2, 2));
    // A sender's update runs before the receiver's, so the next `step` is found only after the edge that sends.
    let (firing, stepped) = (location("Firing", 1, 1), location("Stepped", 0, 1));
    template.locations[waiting].haste = None;
    template.locations[waiting].invariant = Some("waited <= pause && pause' == 0");
    let (some, none, tell) = ("step != NO_STEP", "step == NO_STEP", "turn[actor]!");
    let edges = [
        (start, news, ["", "", "start_run()", ""]),
        (news, stepped, [some, tell, "", ""]),
        (stepped, news, ["", "", "find_news()", ""]),
        (news, outcomes, [none, "", "outcome_round()", ""]),
        (outcomes, news, ["any_finished", "", "has_stepped = true, find_news()", ""]),
        (outcomes, interaction, ["!any_finished", "", "draw_interaction()", ""]),
        (interaction, firing, [some, "", "", ""]),
        (interaction, settled, [none, "", "draw_expired_timer()", ""]),
        (settled, firing, [some, "", "prepare_timer()", ""]),
        (settled, waiting, [none, "", "plan_pause()", ""]),
        (waiting, firing, ["waited >= pause", "", "pass_time()", ""]),
        (firing, stepped, [some, tell, "has_stepped = true", ""]),
        (firing, stepped, [none, "", "", ""]),
    ];
    edges.into_iter().for_each(|(from, to, labels)| template.edge(from, to, labels));
    template
}
