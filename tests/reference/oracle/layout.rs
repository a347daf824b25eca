//! Where each variable is stored, and the neighbours and shortest paths of each space.

use std::collections::BTreeMap;

use cpss_compiler::model::*;

use super::arithmetic::real;

pub struct Layout {
    /// The first cell of each variable that is not a protocol's. Its owners' copies follow one another.
    pub vars: Vec<usize>,
    /// Likewise for a protocol's variable, by class and trigger. A `ref` holds an address in its first cell.
    pub protocol_vars: BTreeMap<(ClassId, usize, VarId), usize>,
    pub size: usize,
    pub spaces: Vec<Paths>,
}

pub struct Paths {
    /// For each place, its neighbours and the link to each.
    pub exits: Vec<BTreeMap<usize, usize>>,
    pub hops: Vec<Vec<f64>>,
    pub distances: Vec<Vec<f64>>,
}

/// What the open types of a protocol mean in one `interact`.
#[derive(Clone, Copy)]
pub struct Binding {
    pub class: ClassId,
    pub trigger: usize,
}

impl Binding {
    pub fn interaction(self, model: &Model) -> &Interaction {
        let trigger = &model.behaviours[self.class.index()].triggers[self.trigger];
        trigger.interaction.as_ref().expect("a reaction has no protocol")
    }

    pub fn resolve(self, model: &Model, ty: &Type) -> Type {
        match ty {
            Type::Place(SpaceId::ANY) => Type::Place(model.world[self.class].space.expect("the host is in a space")),
            Type::Agent(ClassId::HOST) => Type::Agent(self.class),
            Type::Agent(ClassId::PEER) => Type::Agent(self.interaction(model).with.unwrap_or(self.class)),
            Type::Array { index, element } => Type::Array {
                index: Box::new(self.resolve(model, index)),
                element: Box::new(self.resolve(model, element)),
            },
            other => other.clone(),
        }
    }
}

impl Layout {
    pub fn new(model: &Model) -> Layout {
        let world = &model.world;
        let mut size = 0;
        let mut reserve = |cells: usize| {
            size += cells;
            size - cells
        };
        let vars = world.vars.iter().map(|var| reserve(world.instances(var.owner) * world.words(&var.ty))).collect();
        let mut protocol_vars = BTreeMap::new();
        for (class, behaviour) in model.behaviours.iter().enumerate() {
            let class = ClassId::new(class);
            for (trigger, clause) in behaviour.triggers.iter().enumerate() {
                let Some(interaction) = &clause.interaction else { continue };
                let protocol = &model.protocols[interaction.protocol.index()];
                for var in protocol.params.iter().map(|(var, _)| var).chain(&protocol.vars) {
                    let words = world.words(&Binding { class, trigger }.resolve(model, &world[*var].ty));
                    protocol_vars.insert((class, trigger, *var), reserve(words * world[class].size as usize));
                }
            }
        }
        let spaces = (0..world.spaces.len()).map(|space| Paths::new(world, SpaceId::new(space))).collect();
        Layout { vars, protocol_vars, size, spaces }
    }
}

impl Paths {
    fn new(world: &World, space: SpaceId) -> Paths {
        let graph = &world[space].map.graph;
        let lengths = world.attrs.iter().find(|attr| attr.owner == Owner::Link(space) && attr.name == "length");
        let length = |link: usize| match lengths {
            Some(attr) if attr.ty == Type::Real => real(attr.values[link]),
            Some(attr) => attr.values[link] as f64,
            None => 1.0,
        };
        let mut exits = vec![BTreeMap::new(); graph.places()];
        for (index, link) in graph.links().iter().enumerate() {
            let (from, to) = (link.from as usize, link.to as usize);
            for (from, to) in [(from, to)].into_iter().chain(link.two_way.then_some((to, from))) {
                let shortest = exits[from].entry(to).or_insert(index);
                if length(index) < length(*shortest) {
                    *shortest = index;
                }
            }
        }
        Paths { hops: floyd_warshall(&exits, |_| 1.0), distances: floyd_warshall(&exits, length), exits }
    }
}

fn floyd_warshall(exits: &[BTreeMap<usize, usize>], length: impl Fn(usize) -> f64) -> Vec<Vec<f64>> {
    let places = 0..exits.len();
    let direct = |from: usize, to: usize| match exits[from].get(&to) {
        _ if from == to => 0.0,
        link => link.map_or(f64::INFINITY, |link| length(*link)),
    };
    let mut best: Vec<Vec<f64>> =
        places.clone().map(|from| places.clone().map(|to| direct(from, to)).collect()).collect();
    for via in places.clone() {
        for from in places.clone() {
            for to in places.clone() {
                best[from][to] = best[from][to].min(best[from][via] + best[via][to]);
            }
        }
    }
    best
}
