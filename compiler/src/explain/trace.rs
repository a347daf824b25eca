//! The events of a traced run.

use cpss_grammar::{Sources, Span};
use cpss_runtime::Event;
use cpss_runtime::bytecode::{Word, to_real};

use super::{Executable, rounded};
use crate::integrate::{IN_PLACE, LocationId, LocationKind, Network};
use crate::model::*;

/// What a `Note` instruction reports. Its first value is the agent and its second a place, unless it says otherwise.
#[derive(Clone, Debug)]
pub enum Note {
    Deployed(ClassId),
    /// The third value is where to.
    Moved(ClassId),
    Departed(ClassId),
    Edge {
        class: ClassId,
        from: LocationId,
        to: LocationId,
    },
    Outcome {
        class: ClassId,
        to: LocationId,
    },
    Every {
        owner: Option<Type>,
        span: Span,
    },
    /// The first value plus `offset` is a position in the variable's column, and the second is what is stored there.
    Assigned {
        var: VarId,
        offset: u32,
        ty: Type,
    },
}

pub struct TraceLine {
    pub text: String,
    /// An assignment, which belongs to the step before it.
    pub is_effect: bool,
}

impl Executable {
    /// Some events are not worth a line.
    #[doc(hidden)]
    pub fn describe(&self, network: &Network, sources: &Sources, event: &Event) -> Option<TraceLine> {
        let (world, [first, second, third, _]) = (&network.world, event.values);
        let printer = Printer(world);
        let agent = |class: &ClassId| printer.agent(*class, first as u32);
        let place = |class: &ClassId, word: Word| world[*class].space.map(|space| printer.place(space, word as usize));
        let at = |class: &ClassId| place(class, second).map_or(String::new(), |place| format!(" at {place}"));
        let way = |class: &ClassId| Some(format!("{} -> {}", place(class, second)?, place(class, third)?));
        let note = &self.notes[event.note as usize];
        let text = match note {
            Note::Deployed(class) => format!("{} starts{}", agent(class), at(class)),
            Note::Moved(class) => format!("{} moves {}", agent(class), way(class)?),
            Note::Departed(class) => format!("{} sets off {}", agent(class), way(class)?),
            Note::Outcome { class, to } => {
                format!("{} is {}{}", agent(class), network[*class].locations[*to].name, at(class))
            }
            Note::Edge { class, from, to } => {
                let locations = &network[*class].locations;
                match (*from, *to) {
                    _ if locations[*from].kind == LocationKind::Travel => return None,
                    (IN_PLACE, IN_PLACE) => format!("{} reacts{}", agent(class), at(class)),
                    (IN_PLACE, _) => format!("{} enters {}{}", agent(class), locations[*to].name, at(class)),
                    (_, IN_PLACE) => format!("{} exits {}", agent(class), locations[*from].name),
                    _ => format!("{} goes {} -> {}", agent(class), locations[*from].name, locations[*to].name),
                }
            }
            Note::Every { owner, span } => {
                let owner = owner.as_ref().map_or("the environment".to_owned(), |ty| printer.value(first, ty));
                format!("{owner} runs `every {}`", sources.text(*span).split_whitespace().collect::<Vec<_>>().join(" "))
            }
            Note::Assigned { var, offset, ty } => {
                let value = match ty {
                    Type::Array { .. } => "[...]".to_owned(),
                    Type::Real => rounded(to_real(second)),
                    _ => printer.value(second, ty),
                };
                format!("{} = {value}", printer.cell(*var, offset.wrapping_add(first as u32) as usize, ty))
            }
        };
        Some(TraceLine { text, is_effect: matches!(note, Note::Assigned { .. }) })
    }
}
