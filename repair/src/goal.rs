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
    /// The places that they could be with other labels, unless that is any.
    pub at_most: Option<Vec<u32>>,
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
            Ctl::And(pair) => both(inner.formula(&pair[0]), inner.formula(&pair[1])),
            Ctl::Or(pair) => either(inner.formula(&pair[0]), &inner.formula(&pair[1])),
            Ctl::Globally(_, now) => inner.formula(now),
            _ => Vec::new(),
        }
    }

    fn guard(self, guard: &Expr) -> Vec<Confinement> {
        let inner = Reader { depth: self.depth + 1, ..self };
        let at = |agent: Option<Agent>, place: &Expr| {
            let places = vec![u32::try_from(place.as_const()?).ok()?];
            Some(Confinement { agent: agent?, at_most: Some(places.clone()), places })
        };
        match &guard.kind {
            _ if self.depth > MAX_DEPTH => Vec::new(),
            ExprKind::And(pair) => both(inner.guard(&pair[0]), inner.guard(&pair[1])),
            ExprKind::Or(pair) => either(inner.guard(&pair[0]), &inner.guard(&pair[1])),
            ExprKind::At(pair) => Vec::from_iter(at(self.agent(&pair[0]), &pair[1])),
            ExprKind::Compare(Comparison::Eq, pair) => {
                Vec::from_iter(at(self.resident(&pair[0]), &pair[1]).or_else(|| at(self.resident(&pair[1]), &pair[0])))
            }
            ExprKind::Attr(attr, place) if guard.ty == Type::Bool => {
                let values = (0..).zip(self.network.world[*attr].values.iter());
                let places = values.filter(|(_, value)| **value != 0).map(|(place, _)| place).collect();
                Vec::from_iter(self.resident(place).map(|agent| Confinement { agent, places, at_most: None }))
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

/// Keeps both, as each gives cuts of its own. Where one is beyond the reach of labels, it narrows the other.
fn both(mut left: Vec<Confinement>, mut right: Vec<Confinement>) -> Vec<Confinement> {
    let narrow = |these: &mut [Confinement], others: &[Confinement]| {
        for one in these.iter_mut().filter(|one| one.at_most.is_none()) {
            one.at_most =
                others.iter().filter(|other| other.agent == one.agent).find_map(|other| other.at_most.clone());
            one.places.retain(|place| one.at_most.as_ref().is_none_or(|bound| bound.contains(place)));
        }
    };
    narrow(&mut left, &right);
    narrow(&mut right, &left);
    left.extend(right);
    left
}

fn either(left: Vec<Confinement>, right: &[Confinement]) -> Vec<Confinement> {
    let joined = |mut one: Confinement| {
        let other = right.iter().find(|other| other.agent == one.agent)?;
        one.places.extend(&other.places);
        one.at_most = one.at_most.zip(other.at_most.clone()).map(|sides| <[_; 2]>::from(sides).concat());
        Some(one)
    };
    left.into_iter().filter_map(joined).collect()
}
