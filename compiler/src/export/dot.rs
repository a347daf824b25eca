//! Draws each space, each protocol and each integrated automaton, as clusters of one Graphviz graph.

use cpss_grammar::Diagnostic;

use super::names::Names;
use super::{Export, Request, Target, one_line};
use crate::integrate::{Automaton, IN_PLACE, Location, LocationId, LocationKind};
use crate::model::*;

const RESERVED: &str = "node edge graph digraph subgraph strict";
/// Graphviz needs minutes for more, and nobody could read the result.
const MAX_PLACES: usize = 2000;
const LABEL_WIDTH: usize = 44;

pub fn export(request: &Request) -> Result<Export, Diagnostic> {
    let network = request.network;
    let text = request.header("//", &format!("dot -Tsvg -O {}", request.file("dot")));
    let mut drawing = Drawing { world: &network.world, names: Names::new(RESERVED), text, warnings: Vec::new() };
    drawing.text += &format!("digraph {} {{\n", quoted(&[request.stem.to_owned()]));
    drawing.text += "  graph [fontname=Helvetica, labeljust=l];\n";
    drawing.text += "  node [fontname=Helvetica, shape=box, style=rounded];\n";
    drawing.text += "  edge [fontname=Helvetica, fontsize=10];\n";
    (0..network.world.spaces.len()).for_each(|space| drawing.space(SpaceId::new(space)));
    for protocol in (0..network.world.protocols.len()).map(ProtocolId::new) {
        network.automata.iter().any(|automaton| drawing.protocol(protocol, automaton));
    }
    network.automata.iter().for_each(|automaton| drawing.automaton(automaton));
    Ok(Export { files: vec![("dot", drawing.text + "}\n")], warnings: drawing.warnings })
}

struct Drawing<'w> {
    world: &'w World,
    names: Names,
    text: String,
    warnings: Vec<Diagnostic>,
}

impl Drawing<'_> {
    fn cluster(&mut self, title: String, content: impl FnOnce(&mut Self)) {
        let name = self.names.fresh(&format!("cluster {title}"));
        self.text += &format!("\n  subgraph {name} {{\n    label={};\n", quoted(&[title]));
        content(self);
        self.text += "  }\n";
    }

    fn node(&mut self, cluster: &str, label: &str, style: &str) -> String {
        let name = self.names.fresh(&format!("{cluster} {label}"));
        self.text += &format!("    {name} [label={}{style}];\n", quoted(&[label.to_owned()]));
        name
    }

    fn edge(&mut self, from: &str, to: &str, label: &[String], style: &str) {
        self.text += &format!("    {from} -> {to} [label={}{style}];\n", quoted(label));
    }

    fn space(&mut self, id: SpaceId) {
        let Space { name, map: Topology { graph, .. }, span, .. } = &self.world[id];
        self.cluster(format!("space {name}"), |this| {
            if graph.places() > MAX_PLACES {
                let how = format!("`{name}` has more than {MAX_PLACES} places, so it is drawn as one node");
                this.warnings.push(Target::Dot.approximation(*span, &how));
                this.node(name, &format!("{} places, {} links", graph.places(), graph.connected_pairs()), "");
                return;
            }
            let label = |place| Printer(self.world).place(id, place);
            let places: Vec<String> = (0..graph.places()).map(|place| this.node(name, &label(place), "")).collect();
            for link in graph.links() {
                let style = if link.two_way { " [dir=none]" } else { "" };
                this.text += &format!("    {} -> {}{style};\n", places[link.from as usize], places[link.to as usize]);
            }
        });
    }

    /// Draws the automaton's first copy of the protocol, and says whether it has one.
    fn protocol(&mut self, id: ProtocolId, automaton: &Automaton) -> bool {
        let (name, states) = &self.world.protocols[id.index()];
        let is_state = |at: LocationId| automaton.locations[at].has_status(Status::Protocol(id, None));
        let Some(first) = (0..automaton.locations.len()).find(|at| is_state(*at)) else { return false };
        let copy = first..first + states.len();
        self.cluster(format!("protocol {name}"), |this| {
            let mut nodes = vec![String::new(); first];
            for (at, state) in copy.clone().zip(states) {
                let is_start = automaton.entries.iter().any(|entry| entry.to == at);
                let is_end = automaton.locations[at].choices.iter().any(|(_, to)| *to == IN_PLACE);
                let style = [(is_start, ", penwidth=2"), (is_end, ", peripheries=2")];
                let style: String = style.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text).collect();
                nodes.push(this.node(name, state, &style));
            }
            for at in copy.clone() {
                for (to, label, style) in this.exits(&automaton.locations[at]) {
                    if copy.contains(&to) {
                        this.edge(&nodes[at], &nodes[to], &label, style);
                    }
                }
            }
        });
        true
    }

    fn automaton(&mut self, automaton: &Automaton) {
        let (class, printer) = (&self.world[automaton.class], Printer(self.world));
        self.cluster(format!("agent {}", class.name), |this| {
            let shown = &automaton.locations[..automaton.dormant() + usize::from(class.has_dormant)];
            let nodes: Vec<String> = shown.iter().map(|location| this.location(class, location)).collect();
            let home = &nodes[IN_PLACE];
            if class.has_dormant {
                this.edge(&nodes[automaton.dormant()], home, &["spawn".to_owned()], "");
            }
            for entry in &automaton.entries {
                let word = if entry.armed.is_some() { "when" } else { "while" };
                this.edge(home, &nodes[entry.to], &[format!("{word} {}", printer.expr(&entry.guard))], "");
            }
            if let Some(moves) = &automaton.moves {
                for rule in &moves.rules {
                    let start = format!("move after {}", printer.delay(&moves.stay));
                    let label = this.label(Some(start), &rule.guard, Some(&rule.weight), &Block::new());
                    this.edge(home, &nodes[moves.departures[rule.departure].1], &label, TIMED);
                }
            }
            for timer in &automaton.timers {
                let label =
                    this.label(Some(format!("every {}", printer.delay(&timer.delay))), &timer.guard, None, &timer.body);
                this.edge(home, home, &label, TIMED);
            }
            for (at, location) in shown.iter().enumerate() {
                for (to, label, style) in this.exits(location) {
                    this.edge(&nodes[at], &nodes[to], &label, style);
                }
                for rule in automaton.outcomes.iter().filter(|_| location.admits_outcomes()) {
                    let label =
                        if at == IN_PLACE { this.label(None, &rule.guard, None, &rule.body) } else { Vec::new() };
                    this.edge(&nodes[at], &nodes[rule.to], &label, if at == IN_PLACE { "" } else { ", color=gray" });
                }
            }
        });
    }

    fn location(&mut self, class: &Class, location: &Location) -> String {
        let style = match location.kind {
            LocationKind::InPlace => ", penwidth=2",
            LocationKind::Outcome(outcome) if class.outcomes[outcome].is_success => ", peripheries=2, color=darkgreen",
            LocationKind::Outcome(_) => ", peripheries=2, color=firebrick",
            _ => "",
        };
        match class.space.filter(|_| location.kind == LocationKind::InPlace) {
            Some(space) => self.node(&class.name, &format!("in a place of {}", self.world[space].name), style),
            None => self.node(&class.name, &location.name, style),
        }
    }

    /// The target, the label and the style of each edge that belongs to a location.
    fn exits(&self, location: &Location) -> Vec<(LocationId, Vec<String>, &'static str)> {
        let choices = location.choices.iter();
        let choices =
            choices.map(|(edge, to)| (*to, self.label(None, &edge.guard, Some(&edge.weight), &edge.body), ""));
        let timers = location.timers.iter().map(|(edge, to)| {
            let start = format!("after {}", Printer(self.world).delay(&edge.delay));
            (*to, self.label(Some(start), &edge.guard, None, &edge.body), TIMED)
        });
        choices.chain(timers).collect()
    }

    fn label(&self, start: Option<String>, guard: &Expr, weight: Option<&Expr>, body: &Block) -> Vec<String> {
        let printer = Printer(self.world);
        let guard = (guard.as_const() != Some(1)).then(|| format!("when {}", printer.expr(guard)));
        let weight = weight.filter(|weight| weight.as_real() != Some(1.0));
        let weight = weight.map(|weight| format!("weight {}", printer.expr(weight)));
        [start, guard, weight, (!body.is_empty()).then(|| printer.block(body))].into_iter().flatten().collect()
    }
}

const TIMED: &str = ", style=dashed";

/// A DOT string of these lines, wrapped. Graphviz gives a meaning to `\` and `&` in labels.
fn quoted(lines: &[String]) -> String {
    let mut wrapped: Vec<String> = Vec::new();
    for line in lines {
        wrapped.push(String::new());
        for word in one_line(line).split_inclusive(' ') {
            match wrapped.last_mut() {
                Some(last) if last.is_empty() || last.len() + word.len() <= LABEL_WIDTH => *last += word,
                _ => wrapped.push(word.to_owned()),
            }
        }
    }
    let escape = |line: &String| line.trim_end().replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", wrapped.iter().map(escape).collect::<Vec<_>>().join("\\n"))
}
