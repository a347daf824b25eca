//! What the events of a traced run do to its agents, as data.

use cpss_runtime::Event;

use super::{Executable, Note};
use crate::integrate::LocationId;
use crate::model::ClassId;

#[derive(Clone, Copy, Debug)]
pub struct AgentChange {
    pub class: ClassId,
    /// Its index in its class.
    pub agent: u32,
    pub kind: ChangeKind,
}

#[derive(Clone, Copy, Debug)]
pub enum ChangeKind {
    StartsAt(u32),
    /// It stays at its place until the travel ends.
    SetsOff,
    /// This also ends a travel.
    MovesTo(u32),
    Enters(LocationId),
}

impl Executable {
    #[doc(hidden)]
    pub fn agent_change(&self, event: &Event) -> Option<AgentChange> {
        let [agent, place, destination, _] = event.values.map(|word| word as u32);
        let (class, kind) = match self.notes[event.note as usize] {
            Note::Deployed(class) => (class, ChangeKind::StartsAt(place)),
            Note::Departed(class) => (class, ChangeKind::SetsOff),
            Note::Moved(class) => (class, ChangeKind::MovesTo(destination)),
            Note::Edge { class, to, .. } | Note::Outcome { class, to } => (class, ChangeKind::Enters(to)),
            Note::Every { .. } | Note::Assigned { .. } => return None,
        };
        Some(AgentChange { class, agent, kind })
    }
}
