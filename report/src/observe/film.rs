//! One run as the player shows it, in a bounded size.

use cpss_compiler::explain::rounded;
use cpss_compiler::integrate::LocationId;
use cpss_compiler::model::{ClassId, Query};
use cpss_compiler::{Executable, Network};
use cpss_exact::Trace;
use cpss_grammar::Diagnostic;

use super::fleet::{Agent, Fleet};
use super::{Example, Simulator};
use crate::words::{clipped, counted};

/// The positions of the slider, after the first.
const TICKS: u32 = 10_000;
/// The films of a page share these.
const MOST_FRAMES: usize = 80_000;
const MOST_TRACKS: usize = 3000;
const MOST_LOG_BYTES: usize = 400_000;
const LONGEST_LINE: usize = 160;

pub struct Film {
    pub title: String,
    /// What a viewer should know of the run, and of what is left out.
    pub remarks: Vec<String>,
    /// In units of time, or in steps.
    pub duration: f64,
    pub counts_steps: bool,
    pub ticks: u32,
    pub tracks: Vec<Track>,
    /// Each line with its tick.
    pub log: Vec<(u32, String)>,
    /// The tick from which the log lacks lines, for want of room.
    pub log_cut: Option<u32>,
}

pub struct Track {
    pub class: ClassId,
    pub agent: u32,
    /// Empty for an agent that is never deployed.
    pub frames: Vec<Frame>,
    /// Of its frames in each of this many stretches of time, only the last is kept.
    stretches: u32,
}

#[derive(Clone, Copy)]
pub struct Frame {
    pub tick: u32,
    pub place: u32,
    pub location: LocationId,
}

/// A film in the making.
struct Camera {
    film: Film,
    /// For each agent of the fleet, unless it is left out.
    track_of: Vec<Option<usize>>,
    /// `None` once a line has not fitted.
    log_room: Option<usize>,
}

impl Film {
    /// `films` is the number of films on the page.
    pub(crate) fn of_example(simulator: Simulator, example: Example, films: usize) -> Result<Film, Diagnostic> {
        let executable = simulator.lower(example.queries, true)?;
        let mut film = Film::of_run(simulator, &executable, example.title, example.run, example.lasts, films);
        film.remarks.splice(..0, example.cause.map(|cause| format!("{cause}.")));
        Ok(film)
    }

    /// The run is made twice: first to see how much happens, and then to keep as much as fits.
    pub(crate) fn of_run(
        simulator: Simulator,
        executable: &Executable,
        title: String,
        run: u64,
        lasts: f64,
        films: usize,
    ) -> Film {
        let Simulator { network, sources, .. } = simulator;
        let mut fleet = Fleet::dormant(network);
        let (mut changes, mut duration) = (vec![0; fleet.agents.len()], lasts);
        simulator.replay(executable, run, |event| {
            duration = event.time.max(duration);
            executable.agent_change(&event).into_iter().for_each(|change| changes[fleet.apply(change).0] += 1);
        });

        let ticks = if duration > 0.0 { TICKS } else { 0 };
        let (mut camera, mut fleet) = (Camera::new(network, title, &changes, ticks, films), Fleet::dormant(network));
        simulator.replay(executable, run, |event| {
            let tick =
                if ticks == 0 { 0 } else { ((event.time / duration * f64::from(ticks)).ceil() as u32).min(ticks) };
            if let Some(change) = executable.agent_change(&event) {
                let (index, _) = fleet.apply(change);
                camera.see(tick, index, fleet.agents[index]);
            }
            camera.log(tick, || {
                let line = executable.describe(network, sources, &event)?;
                let (time, indent) = if line.is_effect { (String::new(), "  ") } else { (rounded(event.time), "") };
                Some(format!("{time:<9} {indent}{}", line.text))
            });
        });
        Film { duration, ..camera.film }
    }

    pub(crate) fn of_evidence(network: &Network, query: &Query, trace: &Trace, films: usize) -> Film {
        let (ticks, mut agents) = (trace.steps.len().saturating_sub(1) as u32, Fleet::dormant(network).agents);
        let changes_of =
            |index: usize| 1 + trace.agents.windows(2).filter(|pair| pair[0][index] != pair[1][index]).count();
        let changes: Vec<usize> = (0..agents.len()).map(changes_of).collect();
        let title = format!("The run behind the verdict on {}", query.name);
        let mut camera = Camera::new(network, title, &changes, ticks, films);
        for (tick, (state, step)) in (0..).zip(trace.agents.iter().zip(&trace.steps)) {
            for (index, (agent, &(location, place))) in agents.iter_mut().zip(state).enumerate() {
                if !network[agent.class].locations[location].is_dormant() {
                    *agent = Agent { place, location, ..*agent };
                    camera.see(tick, index, *agent);
                }
            }
            camera.log(tick, || Some(if tick == 0 { "start".to_owned() } else { format!("step {tick}") }));
            step.iter().for_each(|(name, value)| camera.log(tick, || Some(format!("  {name} = {value}"))));
        }
        let circle = trace.loops_to.map(|step| format!("It then goes on from step {} again, for ever.", step + 1));
        camera.film.remarks.splice(..0, circle);
        Film { duration: ticks.into(), counts_steps: true, ..camera.film }
    }
}

impl Camera {
    /// `changes` says how often each agent of the fleet changes.
    fn new(network: &Network, title: String, changes: &[usize], ticks: u32, films: usize) -> Camera {
        let sizes: Vec<usize> = network.world.classes.iter().map(|class| class.size as usize).collect();
        let per_class = fair_share(&sizes, MOST_TRACKS / films.max(2));
        let (mut tracks, mut track_of, mut wanted) = (Vec::new(), Vec::new(), Vec::new());
        for (class, size) in (0..).map(ClassId::new).zip(sizes) {
            for agent in 0..size {
                let is_shown = agent % size.div_ceil(per_class) == 0;
                if is_shown {
                    wanted.push(changes[track_of.len()].min(ticks as usize + 1));
                    tracks.push(Track { class, agent: agent as u32, frames: Vec::new(), stretches: ticks });
                }
                track_of.push(is_shown.then(|| tracks.len() - 1));
            }
        }
        let per_track = fair_share(&wanted, MOST_FRAMES / films);
        let mut remarks = Vec::new();
        if tracks.len() < track_of.len() {
            remarks.push(format!("It shows {} of {}.", counted(tracks.len() as u64, "agent"), track_of.len()));
        }
        if wanted.iter().any(|frames| *frames > per_track) {
            remarks.push(format!("The busiest agents are shown at only {}.", counted(per_track as u64, "moment")));
        }
        let busiest = tracks.iter_mut().zip(wanted).filter(|(_, frames)| *frames > per_track);
        busiest.for_each(|(track, _)| track.stretches = per_track as u32);
        let film =
            Film { title, remarks, duration: 0.0, counts_steps: false, ticks, tracks, log: Vec::new(), log_cut: None };
        Camera { film, track_of, log_room: Some(MOST_LOG_BYTES / films) }
    }

    fn see(&mut self, tick: u32, index: usize, Agent { place, location, .. }: Agent) {
        let Some(track) = self.track_of[index] else { return };
        let (ticks, Track { frames, stretches, .. }) = (self.film.ticks.max(1), &mut self.film.tracks[track]);
        let stretch = |tick: u32| (u64::from(tick) * u64::from(*stretches)).div_ceil(ticks.into());
        frames.pop_if(|last| stretch(last.tick) == stretch(tick));
        if frames.last().is_none_or(|last| (last.place, last.location) != (place, location)) {
            frames.push(Frame { tick, place, location });
        }
    }

    fn log(&mut self, tick: u32, line: impl FnOnce() -> Option<String>) {
        let Some((room, line)) = self.log_room.and_then(|room| Some((room, clipped(&line()?, LONGEST_LINE)))) else {
            return;
        };
        self.log_room = room.checked_sub(line.len() + "[10000,&quot;&quot;],".len());
        match self.log_room {
            Some(_) => self.film.log.push((tick, line)),
            None => self.film.log_cut = Some(tick),
        }
    }
}

/// The greatest cap, and at least 1, under which the demands add up to no more than `total`.
fn fair_share(demands: &[usize], total: usize) -> usize {
    let (mut sorted, mut left) = (demands.to_vec(), total);
    sorted.sort_unstable();
    for (served, demand) in sorted.iter().enumerate() {
        let share = left / (sorted.len() - served);
        if *demand > share {
            return share.max(1);
        }
        left -= demand;
    }
    total.max(1)
}
