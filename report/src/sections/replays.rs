//! The players, and the data that `assets/player.js` reads.

use std::collections::BTreeSet;

use cpss_compiler::Network;
use cpss_compiler::integrate::{LocationId, LocationKind};
use cpss_compiler::model::{ClassId, Printer, SpaceId};
use maud::{Markup, html};
use serde_json::{Value, json};

use crate::figures::{Atlas, COLOURS};
use crate::observe::{Film, Frame, Track};
use crate::page::Section;

pub fn replays(network: &Network, atlas: &Atlas, films: &[Film]) -> Section {
    let items = films.iter().enumerate().map(|(index, film)| player(network, atlas, index, film)).collect();
    Section { id: "replays", title: "Replays", items }
}

fn player(network: &Network, atlas: &Atlas, index: usize, film: &Film) -> Markup {
    let world = &network.world;
    let spaces: BTreeSet<usize> =
        film.tracks.iter().filter_map(|track| Some(world[track.class].space?.index())).collect();
    html! {
        figure.player data-name={ "replay-" (index + 1) } data-film=(data(network, atlas, film)) {
            header {
                h3 { (film.title) }
                @if !spaces.is_empty() { button.save type="button" { "Save SVG" } }
            }
            @for space in &spaces {
                @let canvas = atlas.canvas(SpaceId::new(*space));
                @let radius = (canvas.spacing() / 5.0).clamp(3.5, 8.0).round();
                @if spaces.len() > 1 { h4 { (world.spaces[*space].name) } }
                (canvas.svg(html! { g.agents data-space=(space) data-radius=(radius) {} }, 0.0))
            }
            div.controls {
                button.play type="button" { "Play" }
                input type="range" min="0" max=(film.ticks) value="0" aria-label="Position in the run";
                output {}
            }
            ul.legend {}
            pre.log {}
            @if !film.remarks.is_empty() { figcaption { (film.remarks.join(" ")) } }
        }
    }
}

fn data(network: &Network, atlas: &Atlas, film: &Film) -> Value {
    let seen = |track: &Track, frame: &Frame| (track.class.index(), frame.location);
    let states: BTreeSet<_> =
        film.tracks.iter().flat_map(|track| track.frames.iter().map(|frame| seen(track, frame))).collect();
    let states = Vec::from_iter(states);
    let agent = |track: &Track| {
        let space = network.world[track.class].space;
        let numbers = |frame: &Frame| {
            let [x, y] = space.map_or([0.0; 2], |space| atlas.canvas(space).at(frame.place));
            [frame.tick, x as u32, y as u32, states.partition_point(|state| *state < seen(track, frame)) as u32]
        };
        let name = Printer(&network.world).agent(track.class, track.agent);
        json!([name, space.map(SpaceId::index), Vec::from_iter(track.frames.iter().flat_map(numbers))])
    };
    json!({
        "duration": film.duration,
        "countsSteps": film.counts_steps,
        "states": Vec::from_iter(states.iter().map(|(class, location)| state(network, ClassId::new(*class), *location))),
        "agents": Vec::from_iter(film.tracks.iter().map(agent)),
        "log": film.log,
        "logCut": film.log_cut,
    })
}

fn state(network: &Network, class: ClassId, location: LocationId) -> Value {
    let (location, declared) = (&network[class].locations[location], &network.world[class]);
    let (kind, name) = match location.kind {
        LocationKind::InPlace | LocationKind::Dormant => ("active", "in place"),
        LocationKind::Travel => ("travelling", "travelling"),
        LocationKind::State { .. } => ("busy", location.name.as_str()),
        LocationKind::Outcome(outcome) if declared.outcomes[outcome].is_success => ("success", location.name.as_str()),
        LocationKind::Outcome(_) => ("failure", location.name.as_str()),
    };
    let [red, green, blue] = COLOURS[class.index() % COLOURS.len()];
    json!({ "label": format!("{} {name}", declared.name), "kind": kind, "colour": format!("rgb({red},{green},{blue})") })
}
