//! Where each agent of a run is, as its events come in.

use cpss_compiler::Network;
use cpss_compiler::explain::{AgentChange, ChangeKind};
use cpss_compiler::integrate::{IN_PLACE, LocationId, LocationKind};
use cpss_compiler::model::ClassId;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Agent {
    pub class: ClassId,
    pub place: u32,
    pub location: LocationId,
}

pub struct Fleet<'a> {
    network: &'a Network,
    /// Class by class.
    pub agents: Vec<Agent>,
    first_of_class: Vec<usize>,
}

impl<'a> Fleet<'a> {
    pub fn dormant(network: &'a Network) -> Fleet<'a> {
        let (mut agents, mut first_of_class) = (Vec::new(), Vec::new());
        for automaton in &network.automata {
            first_of_class.push(agents.len());
            let agent = Agent { class: automaton.class, place: 0, location: automaton.dormant() };
            agents.extend(std::iter::repeat_n(agent, network.world[automaton.class].size as usize));
        }
        Fleet { network, agents, first_of_class }
    }

    /// Returns the agent's position in `agents`, and how it was before.
    pub fn apply(&mut self, AgentChange { class, agent, kind }: AgentChange) -> (usize, Agent) {
        let (index, locations) = (self.first_of_class[class.index()] + agent as usize, &self.network[class].locations);
        let before = self.agents[index];
        let (place, location) = match kind {
            ChangeKind::StartsAt(place) => (place, IN_PLACE),
            ChangeKind::SetsOff => {
                let travel = locations.iter().position(|location| location.kind == LocationKind::Travel);
                (before.place, travel.unwrap_or(IN_PLACE))
            }
            ChangeKind::MovesTo(place) if locations[before.location].kind == LocationKind::Travel => (place, IN_PLACE),
            ChangeKind::MovesTo(place) => (place, before.location),
            ChangeKind::Enters(location) => (before.place, location),
        };
        self.agents[index] = Agent { class, place, location };
        (index, before)
    }
}
