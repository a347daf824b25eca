//! Warnings that need the whole integrated model: places that no one can reach, and predicates that never hold.

mod reach;

use cpss_grammar::{Code, Diagnostic};
use cpss_runtime::bytecode::Path;

use crate::analysis::Ranges;
use crate::integrate::{IN_PLACE, LocationKind, Network};
use crate::model::*;

/// The warnings that [`check`](crate::check()) cannot give, as they need the whole network.
pub fn lint(network: &Network) -> Vec<Diagnostic> {
    let mut warnings = never_holding(network);
    warnings.extend(network.queries.iter().flat_map(|query| never_at(network, query)));
    warnings.extend(
        (0..network.world.spaces.len()).filter_map(|space| reach::unreachable_places(network, SpaceId::new(space))),
    );
    warnings.sort_by_key(Diagnostic::span);
    warnings
}

fn never_holding(network: &Network) -> Vec<Diagnostic> {
    let ranges = Ranges::new(&network.world, network.blocks());
    let mut predicates: Vec<(&Expr, String)> = Vec::new();
    for automaton in &network.automata {
        let name = |location: usize| &automaton.locations[location].name;
        predicates.extend(
            automaton.outcomes.iter().map(|rule| (&rule.guard, format!("no agent can become `{}`", name(rule.to)))),
        );
        let what =
            |to: usize| if to == IN_PLACE { "this reaction never runs" } else { "this interaction never starts" };
        predicates.extend(automaton.entries.iter().map(|entry| (&entry.guard, what(entry.to).to_owned())));
    }
    for query in &network.queries {
        if let QueryKind::Probability { path: Path::Until { reach, .. }, .. } = &query.kind
            && let Path::Atom(goal) = &**reach
        {
            predicates.push((goal, format!("the goal of `{}` cannot be reached", query.name)));
        }
    }
    // A constant in a guard is a switch, such as a param, and is meant to be off.
    let is_switch = |part: &Expr| part.ty == Type::Bool && part.as_const() == Some(0);
    let never = predicates.into_iter().filter(|(guard, _)| !guard.contains(&is_switch) && ranges.of(guard).high == 0.0);
    let warning = |(guard, message): (&Expr, String)| {
        Diagnostic::new(Code::NeverHolds, message)
            .label(guard.span, "this can never hold")
            .hint("compare it with the ranges of its variables and the values that they are given")
    };
    never.map(warning).collect()
}

/// `r at Goal` in a query, where arriving at `Goal` ends the mission at once.
fn never_at(network: &Network, query: &Query) -> Vec<Diagnostic> {
    let (mut kind, mut guards) = (query.kind.clone(), Vec::new());
    kind.add_guards(&mut guards);
    let (mut pending, mut warnings): (Vec<&Expr>, _) = (guards.into_iter().map(|guard| &*guard).collect(), Vec::new());
    while let Some(expr) = pending.pop() {
        pending.extend(expr.children());
        let ExprKind::At(pair) = &expr.kind else { continue };
        let (automaton, Some(place)) = (&network[pair[0].class()], pair[1].as_const()) else { continue };
        let is_here =
            |side: &Expr| matches!(&side.kind, ExprKind::PlaceOf(agent) if matches!(agent.kind, ExprKind::Me));
        let ends_there = |guard: &Expr| match &guard.kind {
            ExprKind::Compare(Comparison::Eq, sides) => {
                sides.iter().any(is_here) && sides.iter().any(|side| side.as_const() == Some(place))
            }
            ExprKind::Attr(attr, owner) => is_here(owner) && network.world[*attr].values[place as usize] != 0,
            _ => false,
        };
        let can_linger = automaton
            .locations
            .iter()
            .any(|location| matches!(location.kind, LocationKind::State { is_atomic: true, .. }));
        if let Some(rule) = automaton.outcomes.iter().find(|rule| !can_linger && ends_there(&rule.guard)) {
            let warning = Diagnostic::new(
                Code::NeverHolds,
                "an agent that gets there takes an outcome at once, and is then `at` no place",
            );
            let hint = format!("write `agent is {}`, or compare `agent.here`", automaton.locations[rule.to].name);
            warnings.push(
                warning
                    .label(expr.span, "this can never hold")
                    .label(rule.guard.span, "this ends its mission")
                    .hint(hint),
            );
        }
    }
    warnings
}
