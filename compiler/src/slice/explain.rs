//! What a slice keeps and why, in the model's own names.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use cpss_grammar::{Sources, Span};

use super::Slicer;
use super::demand::Demand;
use super::graph::{Graph, Part};
use crate::integrate::LocationKind;
use crate::model::*;

/// What an [`Item`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A class, with its deployments and its mission.
    Class,
    /// All the reactions and protocols of a class.
    Interaction,
    /// The stay and the moves of a class.
    Movement,
    /// An `every`.
    Timer,
    /// A variable or a clock.
    Variable,
}

/// A part of the model that a slice keeps or drops whole.
#[derive(Clone, Debug)]
pub struct Item {
    /// What it is.
    pub kind: Kind,
    /// That of its class or space, for what has none of its own. Empty for a timer of the environment.
    pub name: String,
    /// Where it is declared.
    pub span: Span,
}

/// One link of a chain of dependencies.
pub struct Reason {
    /// The part that is needed, as in "the class Robot".
    pub what: String,
    /// Where it is written, if it is in one place.
    pub span: Option<Span>,
}

impl Slicer<'_> {
    /// What the slice of these queries keeps, or what it drops. A dropped class stands for all its parts.
    pub fn items(&self, queries: &[usize], are_kept: bool) -> Vec<Item> {
        let (world, kept, mut items) = (&self.network.world, self.kept(queries), Vec::new());
        let mut offer = |part: Part, kind: Kind, name: &str, span: Span| {
            items.extend((kept.has(part) == are_kept).then(|| Item { kind, name: name.to_owned(), span }));
        };
        let mut flags = HashSet::new();
        for automaton in self.network.automata.iter().filter(|automaton| world[automaton.class].size > 0) {
            let (id, Class { name, span, .. }) = (automaton.class, &world[automaton.class]);
            offer(Part::Life(id), Kind::Class, name, *span);
            if kept.has(Part::Life(id)) {
                let first_entry = automaton.entries.first();
                first_entry.iter().for_each(|entry| offer(Part::Steps(id), Kind::Interaction, name, entry.span));
                automaton.moves.iter().for_each(|moves| offer(Part::Moves(id), Kind::Movement, name, moves.stay.span));
                automaton
                    .timers
                    .iter()
                    .for_each(|timer| offer(Part::Timer(timer), Kind::Timer, name, timer.delay.span));
                flags.extend(automaton.entries.iter().filter_map(|entry| entry.armed));
            }
        }
        for (space, timer) in &self.network.environment.timers {
            offer(Part::Timer(timer), Kind::Timer, space.map_or("", |space| &world[space].name), timer.delay.span);
        }
        for (id, var) in (0..).map(VarId).zip(&world.vars) {
            let has_owner = !matches!(var.owner, Owner::Agent(class) if !kept.has(Part::Life(class)));
            if has_owner && world.instances(var.owner) > 0 && !flags.contains(&id) {
                offer(Part::Var(id), Kind::Variable, &full_name(world, id), var.span);
            }
        }
        items
    }

    /// The names of the classes, groups, protocols, variables and functions, which [`Slicer::chain`] takes.
    pub fn names(&self) -> Vec<String> {
        self.named_parts().into_iter().map(|(name, _)| name).collect()
    }

    /// A shortest way from a query to something of this name, unless that is dropped.
    pub fn chain(&self, sources: &Sources, queries: &[usize], name: &str) -> Option<Vec<Reason>> {
        let graph = self.graph.as_ref()?;
        let named = self.named_parts().into_iter().filter(|(other, _)| other == name);
        let targets: HashSet<usize> = named.filter_map(|(_, part)| graph.nodes.get_index_of(&part)).collect();
        let (mut needed_by, mut nearest) = (HashMap::new(), None);
        graph.search(queries.iter().copied().map(Part::Query), |node, by| {
            needed_by.insert(node, by);
            nearest = nearest.or(targets.get(&node).copied());
        });
        let backwards: Vec<usize> =
            std::iter::successors(Some(nearest?), |node| needed_by.get(node).copied()).collect();
        let mut chain: Vec<Reason> =
            backwards.into_iter().rev().filter_map(|node| self.reason(graph, sources, node)).collect();
        chain.dedup_by(|later, earlier| later.what == earlier.what);
        Some(chain)
    }

    /// The slice in Graphviz's language, with an arrow from each part to those that it needs.
    pub fn dot(&self, sources: &Sources, queries: &[usize]) -> String {
        let mut text = "digraph slice {\n  rankdir=LR;\n  node [shape=box];\n".to_owned();
        if let Some((graph, kept)) = self.kept(queries).0 {
            let is_drawn = |node: &usize| graph.nodes[*node].span.is_some() || !graph.nodes[*node].needs.is_empty();
            for node in kept.ones().filter(is_drawn) {
                let label = |reason: Reason| reason.what.replace('\\', "\\\\").replace('"', "\\\"");
                let look = self.reason(graph, sources, node).map(|reason| format!("label=\"{}\"", label(reason)));
                let _never_fails = writeln!(text, "  n{node} [{}];", look.as_deref().unwrap_or("shape=point"));
                let needs: std::collections::BTreeSet<usize> = graph.nodes[node].needs.iter().copied().collect();
                let others = needs.into_iter().filter(|needed| *needed != node).filter(is_drawn);
                text.extend(others.map(|needed| format!("  n{node} -> n{needed};\n")));
            }
        }
        text + "}\n"
    }

    fn named_parts(&self) -> Vec<(String, Part)> {
        let (world, mut named) = (&self.network.world, Vec::new());
        for automaton in &self.network.automata {
            named.push((world[automaton.class].name.clone(), Part::Life(automaton.class)));
            for location in &automaton.locations {
                if let LocationKind::State { protocol, state: 0, .. } = location.kind {
                    named.push((world.protocols[protocol.index()].0.clone(), Part::Steps(automaton.class)));
                }
            }
        }
        named.extend(world.groups.iter().map(|group| (group.name.clone(), Part::Life(group.class))));
        for (id, var) in (0..).map(VarId).zip(&world.vars).filter(|(_, var)| !matches!(var.owner, Owner::Protocol(_))) {
            named.extend([var.name.clone(), full_name(world, id)].map(|name| (name, Part::Var(id))));
        }
        for function in self.graph.iter().flat_map(|graph| &graph.functions) {
            named.push((world[*function].name.clone(), Part::Function(*function)));
        }
        named
    }

    /// Nothing for a part that only joins others.
    fn reason(&self, graph: &Graph, sources: &Sources, node: usize) -> Option<Reason> {
        let (world, (part, node)) = (&self.network.world, graph.nodes.get_index(node)?);
        let first_line = || node.span.and_then(|span| sources.text(span).lines().next()).unwrap_or_default();
        let what = match *part {
            Part::Query(query) => format!("the query {}", self.network.queries[query].name),
            Part::Demand(Demand::Asserts) => "every `assert`".to_owned(),
            Part::Demand(Demand::Faults) => "all that might fault, for `verify`".to_owned(),
            Part::Demand(Demand::Ties) => "every step that can fall on a given instant".to_owned(),
            Part::Demand(Demand::Transitions) => "every transition".to_owned(),
            Part::Var(var) | Part::Cell(var, _) => {
                return Some(Reason {
                    what: format!("the variable {}", full_name(world, var)),
                    span: Some(world[var].span),
                });
            }
            Part::Life(class) => format!("the class {}", world[class].name),
            Part::Place(class) => format!("where each {} is", world[class].name),
            Part::Steps(class) => format!("the reactions and protocols of {}", world[class].name),
            Part::Moves(class) => format!("the moves of {}", world[class].name),
            Part::Timer(_) => format!("the timer `{}`", first_line()),
            Part::Init => "`init`".to_owned(),
            Part::Stmt(_) => format!("`{}`", first_line()),
            Part::Function(function) => format!("the function {}", world[function].name),
            Part::Calls(function) => format!("each call of {}", world[function].name),
            Part::AllCells(_) | Part::Local(..) => return None,
        };
        Some(Reason { what, span: node.span })
    }
}

fn full_name(world: &World, id: VarId) -> String {
    let Var { name, owner, .. } = &world[id];
    match owner {
        Owner::Agent(class) => format!("{}.{name}", world[*class].name),
        Owner::Place(space) | Owner::Link(space) => format!("{}.{name}", world[*space].name),
        Owner::Global | Owner::Protocol(_) => name.clone(),
    }
}
