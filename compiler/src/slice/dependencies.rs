//! Builds the graph: through data, control, contact between agents, occupancy and timing.

use std::collections::HashSet;

use cpss_runtime::bytecode::Distribution;

use super::demand::{Demand, demands};
use super::graph::{Graph, Part};
use super::hazards::{Dormancy, is_plain, may_be_bad_weight, may_fault, may_fault_itself, may_not_fit};
use crate::analysis::{Effects, Ranges};
use crate::integrate::{Automaton, Location, LocationKind, Network};
use crate::model::*;

const FAULTS: Part = Part::Demand(Demand::Faults);
const TIES: Part = Part::Demand(Demand::Ties);
const TRANSITIONS: Part = Part::Demand(Demand::Transitions);

struct Builder<'n> {
    world: &'n World,
    graph: Graph,
    /// Absent if no query cares what may fault or tie.
    ranges: Option<&'n Ranges<'n>>,
    called: HashSet<FunctionId>,
    outer_blocks: usize,
}

/// Where some code stands.
#[derive(Clone, Copy)]
struct Site {
    /// The part that the code belongs to.
    part: Part,
    /// What a `return` leaves.
    scope: Part,
    function: Option<FunctionId>,
    outer_block: usize,
    dormancy: Dormancy,
}

pub fn graph_of(network: &Network) -> Graph {
    let world = &network.world;
    let demands: Vec<Vec<Demand>> = network.queries.iter().map(|query| demands(world, query)).collect();
    let needs_ranges = demands.iter().flatten().any(|demand| matches!(demand, Demand::Faults | Demand::Ties));
    let ranges = needs_ranges.then(|| Ranges::new(world, network.blocks()));
    let mut builder =
        Builder { world, graph: Graph::default(), ranges: ranges.as_ref(), called: HashSet::new(), outer_blocks: 0 };
    for (index, (query, demands)) in network.queries.iter().zip(demands).enumerate() {
        builder.query(Part::Query(index), query, &demands);
    }
    (0..world.vars.len()).for_each(|index| builder.variable(VarId::new(index)));
    world.groups.iter().for_each(|group| builder.deployment(group));
    network.automata.iter().for_each(|automaton| builder.automaton(automaton));
    builder.outer_block(Part::Init, &network.environment.init);
    for (space, timer) in &network.environment.timers {
        builder.every(timer, space.map_or(1, |space| world[space].map.graph.places()));
    }
    builder.graph
}

impl Site {
    fn of(part: Part) -> Site {
        Site { part, scope: part, function: None, outer_block: 0, dormancy: Dormancy::Pools }
    }

    /// Of code that may run while agents are still to be deployed.
    fn at_start(part: Part) -> Site {
        Site { dormancy: Dormancy::Others, ..Site::of(part) }
    }
}

impl Builder<'_> {
    fn query(&mut self, part: Part, query: &Query, demands: &[Demand]) {
        self.graph.node(part).span = Some(query.span);
        let (mut kind, mut guards) = (query.kind.clone(), Vec::new());
        kind.add_guards(&mut guards);
        guards.into_iter().for_each(|guard| self.reads(Site::of(part), guard));
        demands.iter().for_each(|demand| self.graph.add(part, Part::Demand(*demand)));
    }

    fn variable(&mut self, id: VarId) {
        let (var, part) = (&self.world[id], Part::Var(id));
        if matches!(var.owner, Owner::Protocol(_)) {
            return;
        }
        self.graph.node(part).span = Some(var.span);
        self.graph.add(Part::AllCells(id), part);
        var.owner.ty().iter().chain([&var.ty]).for_each(|ty| self.mentions(part, ty));
        for value in var.initial.iter().chain(var.overrides.iter().map(|(_, value)| value)) {
            self.initial_value(id, value);
        }
    }

    fn initial_value(&mut self, var: VarId, value: &Expr) {
        let (site, ty) = (Site::at_start(Part::Var(var)), &self.world[var].ty);
        self.expr(site, value);
        self.hazard(FAULTS, site, |ranges| may_not_fit(ranges, value, ty));
    }

    fn deployment(&mut self, group: &Group) {
        group.at.iter().for_each(|at| self.expr(Site::at_start(Part::Life(group.class)), at));
        group.with.iter().for_each(|(var, value)| self.initial_value(*var, value));
    }

    fn automaton(&mut self, automaton: &Automaton) {
        let (id, class) = (automaton.class, &self.world[automaton.class]);
        let (life, place, steps, moves) = (Part::Life(id), Part::Place(id), Part::Steps(id), Part::Moves(id));
        let agents = class.size as usize;
        let node = self.graph.node(life);
        (node.span, node.work) = (Some(class.span), agents as f64);
        [place, steps, moves].into_iter().for_each(|part| self.graph.add(part, life));
        self.graph.add(TRANSITIONS, life);
        let mut blocks: Vec<(Part, &Block)> = Vec::new();

        for rule in &automaton.outcomes {
            self.urgent_guard(life, &rule.guard);
            blocks.push((life, &rule.body));
        }
        for entry in &automaton.entries {
            let node = self.graph.node(steps);
            (node.span, node.work) = (node.span.or(Some(entry.span)), agents as f64);
            self.urgent_guard(steps, &entry.guard);
            blocks.push((steps, &entry.body));
            // Steps that take no time might never end.
            [FAULTS, TRANSITIONS].into_iter().for_each(|demand| self.graph.add(demand, steps));
            // Each move and `put` arms a `when` again.
            entry
                .armed
                .iter()
                .flat_map(|armed| [Part::Var(*armed), place])
                .for_each(|part| self.graph.add(steps, part));
        }
        for location in &automaton.locations {
            let part = if location.kind == LocationKind::Travel { moves } else { steps };
            self.delays_others(automaton, location);
            for (choice, _) in &location.choices {
                self.urgent_guard(part, &choice.guard);
                self.expr(Site::of(part), &choice.weight);
                blocks.push((part, &choice.body));
            }
            for (timer, _) in &location.timers {
                self.delay(part, &timer.delay, agents);
                self.expr(Site::of(part), &timer.guard);
                blocks.push((part, &timer.body));
            }
            blocks.push((part, &location.abort));
        }
        if let Some(movement) = &automaton.moves {
            self.graph.add(moves, place);
            self.delay(moves, &movement.stay, agents);
            for rule in &movement.rules {
                [&rule.guard, &rule.weight].into_iter().for_each(|expr| self.expr(Site::of(moves), expr));
                self.hazard(FAULTS, Site::of(moves), |ranges| may_be_bad_weight(ranges, &rule.weight));
            }
            blocks.extend(movement.departures.iter().map(|(body, _)| (moves, body)));
        }
        if agents > 0 {
            blocks.into_iter().for_each(|(part, block)| self.outer_block(part, block));
            for timer in &automaton.timers {
                self.graph.add(Part::Timer(timer), life);
                self.every(timer, agents);
            }
        }
    }

    /// What an agent cannot do while it is in this location, even if nothing is written there.
    fn delays_others(&mut self, automaton: &Automaton, location: &Location) {
        let class = automaton.class;
        match location.kind {
            LocationKind::Travel => self.graph.add(Part::Steps(class), Part::Moves(class)),
            LocationKind::State { .. } => {
                if !location.is_fleeting() {
                    self.graph.add(Part::Moves(class), Part::Steps(class));
                }
                if !automaton.outcomes.is_empty() {
                    self.graph.add(Part::Life(class), Part::Steps(class));
                }
            }
            _ => {}
        }
    }

    fn every(&mut self, timer: &Timer, owners: usize) {
        let part = Part::Timer(timer);
        self.delay(part, &timer.delay, owners);
        self.expr(Site::of(part), &timer.guard);
        if timer.guard.as_const() != Some(0) {
            self.outer_block(part, &timer.body);
        }
    }

    fn delay(&mut self, part: Part, delay: &Delay, owners: usize) {
        delay.parameters.iter().for_each(|parameter| self.expr(Site::of(part), parameter));
        self.graph.add(TRANSITIONS, part);
        for demand in [FAULTS, TIES] {
            self.hazard(demand, Site::of(part), |ranges| !is_plain(ranges, delay));
        }
        let rate = match (delay.distribution, delay.parameters[0].as_real()) {
            (Distribution::ExponentialRate, Some(rate)) => rate,
            (Distribution::ExponentialMean | Distribution::Fixed, Some(mean)) if mean > 0.0 => 1.0 / mean,
            _ => 1.0,
        };
        let node = self.graph.node(part);
        (node.span, node.work) = (node.span.or(Some(delay.span)), node.work + rate * owners as f64);
    }

    /// A clock in such a guard starts a step at a set instant.
    fn urgent_guard(&mut self, part: Part, guard: &Expr) {
        self.expr(Site::of(part), guard);
        self.hazard(TIES, Site::of(part), |ranges| Effects::of(ranges.world, guard).time.is_some());
    }

    fn hazard(&mut self, demand: Part, site: Site, test: impl FnOnce(&Ranges) -> bool) {
        if self.ranges.is_some_and(test) {
            self.affects(site, demand);
        }
    }

    /// What a function does, it does wherever it is called.
    fn affects(&mut self, site: Site, affected: Part) {
        self.graph.add(affected, site.part);
        site.function.into_iter().for_each(|function| self.graph.add(affected, Part::Calls(function)));
    }

    fn outer_block(&mut self, part: Part, block: &Block) {
        self.outer_blocks += 1;
        let function = if let Part::Function(function) = part { Some(function) } else { None };
        let dormancy = if function.is_some() { Dormancy::All } else { Dormancy::Pools };
        self.block(Site { function, dormancy, outer_block: self.outer_blocks, ..Site::of(part) }, block);
    }

    fn block(&mut self, parent: Site, block: &Block) {
        for stmt in block {
            let site = Site { part: Part::Stmt(stmt), ..parent };
            self.graph.node(site.part).span = Some(stmt.span);
            stmt.exprs().into_iter().for_each(|expr| self.expr(site, expr));
            self.graph.add(site.part, parent.part);
            self.hazard(FAULTS, site, |ranges| may_fault_itself(ranges, stmt, site.dormancy));
            crate::with_stack(|| self.statement(site, stmt));
        }
    }

    fn statement(&mut self, site: Site, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Let { local, ty, .. } => {
                self.mentions(site.part, ty);
                self.graph.add(Part::Local(site.outer_block, *local), site.part);
            }
            StmtKind::Assign { target, .. } => self.writes(site, target),
            StmtKind::If { arms, otherwise } => {
                let mut is_passed = false;
                let guarded = arms.iter().map(|(guard, body)| (guard.as_const(), body));
                for (constant, body) in guarded.chain([(None, otherwise)]) {
                    // A function must still be seen to return on every path.
                    if site.function.is_some() || !is_passed && constant != Some(0) {
                        self.block(site, body);
                    }
                    is_passed |= constant == Some(1);
                }
            }
            StmtKind::For { binder, body } => {
                self.ranges_over(site.part, &binder.domain);
                self.block(site, body);
            }
            StmtKind::Scope(body) => self.block(Site { scope: site.part, ..site }, body),
            StmtKind::Return(_) => self.graph.add(site.scope, site.part),
            StmtKind::Assert(_) => self.affects(site, Part::Demand(Demand::Asserts)),
            StmtKind::Put { agent, .. } => {
                self.affects(site, Part::Place(agent.class()));
                self.graph.add(site.part, Part::Place(agent.class()));
            }
            StmtKind::Spawn { group, with, .. } => {
                let life = Part::Life(self.world[*group].class);
                self.affects(site, life);
                let set = with.iter().map(|(var, _)| Part::Var(*var));
                set.chain([life]).for_each(|part| self.graph.add(site.part, part));
            }
            StmtKind::Evaluate(_) | StmtKind::Contact(_) => {}
        }
    }

    fn writes(&mut self, site: Site, target: &Expr) {
        match (cell(target), &target.kind) {
            (Some(cell), _) => self.affects(site, cell),
            (_, ExprKind::Index(pair)) => self.writes(site, &pair[0]),
            (_, ExprKind::Var(var, _)) => self.affects(site, Part::Var(*var)),
            (_, ExprKind::Local(local)) => self.graph.add(Part::Local(site.outer_block, *local), site.part),
            _ => unreachable!("the checker has seen something to assign"),
        }
    }

    fn expr(&mut self, site: Site, expr: &Expr) {
        self.reads(site, expr);
        self.hazard(FAULTS, site, |ranges| may_fault(ranges, expr, site.dormancy));
    }

    fn reads(&mut self, site: Site, expr: &Expr) {
        let part = site.part;
        if let Some(cell @ Part::Cell(var, _)) = cell(expr) {
            self.graph.add(part, cell);
            self.graph.add(cell, Part::Var(var));
            return self.graph.add(Part::AllCells(var), cell);
        }
        expr.binder().into_iter().for_each(|binder| self.ranges_over(part, &binder.domain));
        match &expr.kind {
            ExprKind::Var(var, _) => self.graph.add(part, Part::AllCells(*var)),
            ExprKind::Local(local) => self.graph.add(part, Part::Local(site.outer_block, *local)),
            ExprKind::PlaceOf(agent) => self.graph.add(part, Part::Place(agent.class())),
            ExprKind::At(pair) => self.graph.add(part, Part::Place(pair[0].class())),
            ExprKind::Is(agent, Status::Protocol(..)) => self.graph.add(part, Part::Steps(agent.class())),
            ExprKind::Call(function, _) => self.calls(site, *function),
            _ => {}
        }
        self.mentions(part, &expr.ty);
        crate::with_stack(|| expr.children().into_iter().for_each(|child| self.reads(site, child)));
    }

    fn calls(&mut self, site: Site, id: FunctionId) {
        let (function, part) = (&self.world[id], Part::Function(id));
        self.graph.add(site.part, part);
        self.affects(site, Part::Calls(id));
        if self.called.insert(id) {
            self.graph.node(part).span = Some(function.span);
            let types = function.params.iter().map(|(_, ty)| ty).chain([&function.returns]);
            types.for_each(|ty| self.mentions(part, ty));
            crate::with_stack(|| self.outer_block(part, &function.body));
            self.graph.functions.push(id);
        }
    }

    fn ranges_over(&mut self, part: Part, domain: &Domain) {
        match domain {
            Domain::All(ty) => self.mentions(part, ty),
            Domain::Group(group) => self.graph.add(part, Part::Life(self.world[*group].class)),
            Domain::Peers(class, _) | Domain::Outcome(class, _) => self.graph.add(part, Part::Life(*class)),
            Domain::At(class, _) => self.graph.add(part, Part::Place(*class)),
            Domain::Range(..) | Domain::Neighbors(_) | Domain::Listed(_) => {}
        }
    }

    fn mentions(&mut self, part: Part, ty: &Type) {
        match ty {
            Type::Agent(class) => self.graph.add(part, Part::Life(*class)),
            Type::Optional(inner) => self.mentions(part, inner),
            Type::Array { index, element } => [index, element].into_iter().for_each(|ty| self.mentions(part, ty)),
            _ => {}
        }
    }
}

fn cell(expr: &Expr) -> Option<Part> {
    let (var, row) = match &expr.kind {
        ExprKind::Var(var, Some(owner)) => (var, &**owner),
        ExprKind::Index(pair) if let ExprKind::Var(var, None) = &pair[0].kind => (var, &pair[1]),
        _ => return None,
    };
    Some(Part::Cell(*var, row.as_const()?))
}
