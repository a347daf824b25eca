//! Where a formula can hold: the places to which it confines an agent.

use cpss_compiler::Network;
use cpss_compiler::model::{ClassId, Comparison, Ctl, Expr, ExprKind, Status, Type};

/// Formulas that nest deeper are not looked into, which only prunes less.
const MAX_DEPTH: usize = 64;

type Agent = (ClassId, usize);

/// The formula is false unless the agent is in one of these places.
pub struct Confinement {
    pub agent: Agent,
    pub places: Vec<u32>,
    /// Whether they are those with some label.
    pub is_labelled: bool,
}

pub fn confinements(network: &Network, formula: &Ctl) -> Vec<Confinement> {
    Reader { network, me: None, depth: 0 }.formula(formula)
}

#[derive(Clone, Copy)]
struct Reader<'n> {
    network: &'n Network,
    me: Option<Agent>,
    depth: usize,
}

impl Reader<'_> {
    fn formula(self, formula: &Ctl) -> Vec<Confinement> {
        let inner = Reader { depth: self.depth + 1, ..self };
        match formula {
            _ if self.depth > MAX_DEPTH => Vec::new(),
            Ctl::Atom(guard) => inner.guard(guard),
            Ctl::And(pair) => pair.iter().flat_map(|side| inner.formula(side)).collect(),
            Ctl::Or(pair) => either(inner.formula(&pair[0]), &inner.formula(&pair[1])),
            Ctl::Globally(_, now) => inner.formula(now),
            _ => Vec::new(),
        }
    }

    fn guard(self, guard: &Expr) -> Vec<Confinement> {
        let inner = Reader { depth: self.depth + 1, ..self };
        let at = |agent: Option<Agent>, place: &Expr| {
            Some(Confinement { agent: agent?, places: vec![place.as_const()? as u32], is_labelled: false })
        };
        match &guard.kind {
            _ if self.depth > MAX_DEPTH => Vec::new(),
            ExprKind::And(pair) => pair.iter().flat_map(|side| inner.guard(side)).collect(),
            ExprKind::Or(pair) => either(inner.guard(&pair[0]), &inner.guard(&pair[1])),
            ExprKind::At(pair) => Vec::from_iter(at(self.agent(&pair[0]), &pair[1])),
            ExprKind::Compare(Comparison::Eq, pair) => {
                Vec::from_iter(at(self.resident(&pair[0]), &pair[1]).or_else(|| at(self.resident(&pair[1]), &pair[0])))
            }
            ExprKind::Attr(attr, place) if guard.ty == Type::Bool => {
                let values = (0..).zip(self.network.world[*attr].values.iter());
                let places = values.filter(|(_, value)| **value != 0).map(|(place, _)| place).collect();
                Vec::from_iter(self.resident(place).map(|agent| Confinement { agent, places, is_labelled: true }))
            }
            // An agent stays where it was when its outcome's predicate held.
            ExprKind::Is(agent, Status::Outcome(outcome)) if let Some(agent) = self.agent(agent) => {
                let mut found =
                    Reader { me: Some(agent), ..inner }.guard(&self.network[agent.0].outcomes[*outcome].guard);
                found.retain(|confinement| confinement.agent == agent);
                found
            }
            _ => Vec::new(),
        }
    }

    fn agent(self, expr: &Expr) -> Option<Agent> {
        match (&expr.kind, &expr.ty) {
            (ExprKind::Me, _) => self.me,
            (ExprKind::Const(index), Type::Agent(class)) => Some((*class, usize::try_from(*index).ok()?)),
            _ => None,
        }
    }

    /// The agent of an `agent.here`.
    fn resident(self, place: &Expr) -> Option<Agent> {
        if let ExprKind::PlaceOf(agent) = &place.kind { self.agent(agent) } else { None }
    }
}

fn either(left: Vec<Confinement>, right: &[Confinement]) -> Vec<Confinement> {
    let joined = |mut one: Confinement| {
        let other = right.iter().find(|other| other.agent == one.agent)?;
        one.places.extend(&other.places);
        one.is_labelled |= other.is_labelled;
        Some(one)
    };
    left.into_iter().filter_map(joined).collect()
}
