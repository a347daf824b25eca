//! What code reads, writes and leaves to chance, through calls too.

use std::collections::BTreeSet;

use cpss_grammar::Span;

use crate::model::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Resource {
    Var(VarId),
    /// Where the agents of a class are, and what they are doing.
    Agents(ClassId),
}

/// Each `Option` points at the first place where that happens.
#[derive(Clone, Debug, Default)]
pub struct Effects {
    pub reads: BTreeSet<Resource>,
    pub writes: BTreeSet<Resource>,
    pub read: Option<Span>,
    pub write: Option<Span>,
    pub chance: Option<Span>,
    /// Any use of a clock or `now`.
    pub time: Option<Span>,
    /// A use other than in a comparison with a clock-free value.
    pub raw_time: Option<Span>,
    /// A clock comparison that has no first instant at which it changes.
    pub lax_time: Option<Span>,
    /// What generic code asks of its host.
    pub any_place: Option<Span>,
    pub coordinates: Option<Span>,
    pub lengths: Option<Span>,
    pub peers: Option<Span>,
}

impl Effects {
    pub fn of(world: &World, expr: &Expr) -> Effects {
        let mut effects = Effects::default();
        effects.add(world, expr);
        effects
    }

    pub(crate) fn of_block(world: &World, block: &Block) -> Effects {
        let mut effects = Effects::default();
        effects.add_block(world, block);
        effects
    }

    pub(crate) fn of_binder(world: &World, binder: &Binder) -> Effects {
        let mut effects = Effects::default();
        effects.add_domain(world, &binder.domain, Span::default());
        binder.exprs().into_iter().for_each(|expr| effects.add(world, expr));
        effects
    }

    pub fn is_pure(&self) -> bool {
        self.write.is_none() && self.chance.is_none()
    }

    /// The first thing that keeps the code from being evaluated at compile time.
    pub(crate) fn dynamic(&self) -> Option<Span> {
        self.read.or(self.time).or(self.chance).or(self.write)
    }

    pub(crate) fn add(&mut self, world: &World, expr: &Expr) {
        let span = expr.span;
        if expr.ty.is_generic() {
            self.any_place.get_or_insert(span);
        }
        if expr.ty.contains(&|ty| *ty == Type::Agent(ClassId::PEER)) {
            self.peers.get_or_insert(span);
        }
        if world.is_clock(expr) {
            self.time.get_or_insert(span);
            self.raw_time.get_or_insert(span);
        }
        if let Some(binder) = expr.binder() {
            self.add_domain(world, &binder.domain, span);
        }
        let mut parts = expr.children();
        match &expr.kind {
            ExprKind::Var(var, _) => self.add_read(Resource::Var(*var), span),
            ExprKind::PlaceOf(agent) | ExprKind::Is(agent, _) => self.add_agent_read(agent, span),
            ExprKind::At(pair) => self.add_agent_read(&pair[0], span),
            ExprKind::Coordinate(..) => self.coordinates = self.coordinates.or(Some(span)),
            ExprKind::Distance(pair) if pair[0].ty.is_generic() => self.lengths = self.lengths.or(Some(span)),
            ExprKind::Pick(..) | ExprKind::Flip(_) | ExprKind::Draw(_) => self.chance = self.chance.or(Some(span)),
            ExprKind::Call(function, _) => self.merge(&world[*function].effects),
            ExprKind::CompareTime(comparison, pair) => {
                let [clock, bound] = &**pair;
                self.time.get_or_insert(clock.span);
                if let ExprKind::Var(var, _) = clock.kind {
                    self.add_read(Resource::Var(var), clock.span);
                }
                if !matches!(comparison, Comparison::Ge | Comparison::Lt) {
                    self.lax_time.get_or_insert(span);
                }
                parts = clock.children().into_iter().chain([bound]).collect();
            }
            _ => {}
        }
        crate::with_stack(|| parts.into_iter().for_each(|child| self.add(world, child)));
    }

    pub(crate) fn add_block(&mut self, world: &World, block: &Block) {
        each_stmt(block, &mut |stmt| {
            match &stmt.kind {
                StmtKind::Assign { target, .. } => {
                    if let ExprKind::Var(var, _) = target.root().kind {
                        self.add_write(Resource::Var(var), stmt.span);
                    }
                }
                StmtKind::For { binder, .. } => self.add_domain(world, &binder.domain, stmt.span),
                StmtKind::Contact(_) => self.add_write(Resource::Agents(ClassId::PEER), stmt.span),
                StmtKind::Put { agent: Expr { ty: Type::Agent(class), .. }, .. } => {
                    self.add_write(Resource::Agents(*class), stmt.span);
                }
                StmtKind::Spawn { group, .. } => self.add_spawn(world, world[*group].class, stmt.span),
                _ => {}
            }
            stmt.exprs().into_iter().for_each(|expr| self.add(world, expr));
        });
    }

    /// Initialisers are pure but for chance, and one may not have been checked yet, so assume that they draw.
    fn add_spawn(&mut self, world: &World, class: ClassId, span: Span) {
        self.add_write(Resource::Agents(class), span);
        self.writes.extend(world[class].vars.iter().map(|var| Resource::Var(*var)));
        self.chance.get_or_insert(span);
    }

    fn add_domain(&mut self, world: &World, domain: &Domain, span: Span) {
        if let Domain::Peers(..) = domain {
            self.peers.get_or_insert(span);
        }
        match domain {
            Domain::All(Type::Agent(class))
            | Domain::Peers(class, _)
            | Domain::At(class, _)
            | Domain::Outcome(class, _) => {
                self.add_read(Resource::Agents(*class), span);
            }
            Domain::Group(group) => self.add_read(Resource::Agents(world[*group].class), span),
            Domain::All(Type::Place(SpaceId::ANY)) => self.any_place = self.any_place.or(Some(span)),
            _ => {}
        }
    }

    fn add_agent_read(&mut self, agent: &Expr, span: Span) {
        if let Type::Agent(class) = agent.ty {
            self.add_read(Resource::Agents(class), span);
        }
    }

    fn add_read(&mut self, resource: Resource, span: Span) {
        self.reads.insert(resource);
        self.read.get_or_insert(span);
    }

    fn add_write(&mut self, resource: Resource, span: Span) {
        self.writes.insert(resource);
        self.write.get_or_insert(span);
    }

    fn merge(&mut self, callee: &Effects) {
        self.reads.extend(&callee.reads);
        self.writes.extend(&callee.writes);
        self.read = self.read.or(callee.read);
        self.write = self.write.or(callee.write);
        self.chance = self.chance.or(callee.chance);
        self.time = self.time.or(callee.time);
        self.raw_time = self.raw_time.or(callee.raw_time);
        self.lax_time = self.lax_time.or(callee.lax_time);
        self.coordinates = self.coordinates.or(callee.coordinates);
        self.lengths = self.lengths.or(callee.lengths);
    }
}
