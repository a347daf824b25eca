//! Places that agents cannot reach. Guards are ignored, so it finds only those to which no path leads at all.

use cpss_grammar::{Code, Diagnostic};

use crate::integrate::Network;
use crate::model::*;

const NAMED_PLACES: usize = 5;
/// How many starts outside the largest component are searched from.
const TRIED_STARTS: usize = 8;
const MAP_HINT: &str = "`largest_component(...)` around the map keeps the places that can all reach each other";

pub fn unreachable_places(network: &Network, id: SpaceId) -> Option<Diagnostic> {
    let (world, space) = (&network.world, &network.world[id]);
    let lives_here = |class: ClassId| world[class].space == Some(id);
    network.automata.iter().find(|automaton| lives_here(automaton.class) && automaton.moves.is_some())?;
    let mut arrivals: Vec<&Expr> =
        world.groups.iter().filter(|group| lives_here(group.class)).flat_map(|group| &group.at).collect();
    let deployments = arrivals.len();
    let is_move = |place: &Expr| {
        let is_target = |part: &Expr| {
            network.automata.iter().flat_map(|automaton| &automaton.moves).any(|moves| part.is_local(moves.to))
        };
        is_target(place)
            || matches!(place.kind, ExprKind::Var(var, _) if world[var].initial.is_none() && world[var].name.starts_with("travel"))
    };
    for block in network.blocks().chain(world.functions.iter().map(|function| &function.body)) {
        each_stmt(block, &mut |stmt| match &stmt.kind {
            StmtKind::Put { place, .. } | StmtKind::Spawn { at: Some(place), .. }
                if place.ty == Type::Place(id) && !is_move(place) =>
            {
                arrivals.push(place);
            }
            _ => {}
        });
    }
    let (places, only_walk) = (space.map.graph.places(), arrivals.len() == deployments);
    let starts: Vec<Vec<u32>> = arrivals.iter().map(|place| possible_places(place, places)).collect::<Option<_>>()?;
    let starts = Some(starts.concat()).filter(|starts| !starts.is_empty())?;
    let reached = space.map.graph.reachable_from(&starts);
    let missed: Vec<usize> = (0..reached.len()).filter(|place| !reached[*place]).collect();
    // A real map always has a few stray places, and they do no harm unless an agent starts there.
    if !space.is_declared && 2 * missed.len() <= places {
        return only_walk.then(|| stranded_start(world, id, &starts)).flatten();
    }
    let mut names: Vec<String> =
        missed.iter().take(NAMED_PLACES).map(|place| Printer(world).place(id, *place)).collect();
    names.extend((missed.len() > NAMED_PLACES).then(|| format!("and {} more", missed.len() - NAMED_PLACES)));
    (!missed.is_empty()).then(|| {
        Diagnostic::new(Code::UnreachablePlace, format!("no agent can reach {}", names.join(", ")))
            .label(space.span, "no path leads there from where the agents start")
            .hint(if space.is_declared {
                "look for a missing link, or a `->` that points the wrong way"
            } else {
                MAP_HINT
            })
    })
}

fn stranded_start(world: &World, id: SpaceId, starts: &[u32]) -> Option<Diagnostic> {
    let graph = &world[id].map.graph;
    let reach = |starts: &[u32]| graph.reachable_from(starts).into_iter().filter(|is_reached| *is_reached).count();
    let core = Some(graph.largest_strong_component()).filter(|core| 2 * core.len() >= graph.places());
    let reaches_core = graph.reaching(&core.unwrap_or_default());
    let doubtful: Vec<u32> = starts.iter().copied().filter(|start| !reaches_core[*start as usize]).collect();
    let tried = doubtful.iter().step_by(doubtful.len().div_ceil(TRIED_STARTS).max(1));
    let (start, reached) =
        tried.map(|start| (*start, reach(&[*start]))).find(|(_, reached)| 2 * reached < graph.places())?;
    let (place, places) = (Printer(world).place(id, start as usize), graph.places());
    let message = format!("an agent that starts at {place} can reach only {reached} of the {places} places");
    Some(Diagnostic::new(Code::UnreachablePlace, message).label(world[id].span, "is not connected").hint(MAP_HINT))
}

/// `None` if that depends on the run.
fn possible_places(place: &Expr, places: usize) -> Option<Vec<u32>> {
    match &place.kind {
        ExprKind::Const(place) => Some(vec![*place as u32]),
        ExprKind::Conditional(parts) => {
            Some([possible_places(&parts[1], places)?, possible_places(&parts[2], places)?].concat())
        }
        ExprKind::Pick(binder, _) if let Domain::Listed(places) = &binder.domain => {
            binder.filter.is_none().then(|| places.to_vec())
        }
        ExprKind::Pick(binder, None) if matches!(binder.domain, Domain::All(_)) && binder.filter.is_none() => {
            Some((0..places as u32).collect())
        }
        _ => None,
    }
}
