//! Writes out the kept parts of a network. What they refer to is copied as it is met.

use super::graph::{Kept, Part};
use super::renumber::{Numbering, renumber};
use crate::analysis::Effects;
use crate::integrate::*;
use crate::model::*;

#[derive(Clone)]
pub struct Copier<'a> {
    old: &'a Network,
    kept: Kept<'a>,
    pub ids: Numbering,
    /// How many rows of each table [`Copier::declarations`] has given.
    copied: [usize; 10],
}

impl<'a> Copier<'a> {
    /// A canonical copy is for comparing, not for running: it has no trace of where its parts stood in the source.
    pub fn new(old: &'a Network, kept: Kept<'a>, is_canonical: bool) -> Copier<'a> {
        fn all<T, Id>(table: &[T], id: fn(usize) -> Id) -> impl Iterator<Item = Id> {
            (0..table.len()).map(id)
        }
        let (world, mut ids) = (&old.world, Numbering { erases_spans: is_canonical, ..Numbering::default() });
        ids.classes.extend(all(&world.classes, ClassId::new).filter(|class| kept.has(Part::Life(*class))));
        ids.groups.extend(all(&world.groups, GroupId::new).filter(|group| ids.classes.contains(&world[*group].class)));
        if !is_canonical {
            ids.spaces.extend(all(&world.spaces, SpaceId::new));
            ids.enums.extend(all(&world.enums, EnumId::new));
            ids.attrs.extend(all(&world.attrs, AttrId::new).filter(|attr| world[*attr].ty.is_number()));
            ids.vars.extend(all(&world.vars, VarId::new).filter(|var| kept.has(Part::Var(*var))));
            let called = kept.0.iter().flat_map(|(graph, _)| &graph.functions);
            ids.functions.extend(called.filter(|function| kept.has(Part::Function(**function))));
        }
        Copier { old, kept, ids, copied: [0; 10] }
    }

    pub fn network(mut self, queries: &[usize]) -> Network {
        let (automata, environment) = self.behaviour();
        let queries = queries.iter().map(|query| self.query(*query)).collect();
        let mut world = self.declarations();
        // Callees come first.
        for function in 0..world.functions.len() {
            world.functions[function].effects = Effects::of_block(&world, &world.functions[function].body);
        }
        Network { world, automata, environment, queries, params: self.old.params.clone() }
    }

    pub fn behaviour(&mut self) -> (Vec<Automaton>, Environment) {
        let (old, classes) = (self.old, self.ids.classes.clone());
        let Environment { vars, init, timers } = &old.environment;
        let mut environment = Environment { vars: self.vars(vars), init: self.block(init), timers: Vec::new() };
        for (space, timer) in timers {
            if self.kept.has(Part::Timer(timer)) {
                let mut space = *space;
                space.iter_mut().for_each(|space| self.ids.space(space));
                environment.timers.push((space, self.timer(timer)));
            }
        }
        (classes.into_iter().map(|class| self.automaton(&old[class])).collect(), environment)
    }

    pub fn query(&mut self, position: usize) -> Query {
        let mut query = self.old.queries[position].clone();
        self.ids.span(&mut query.span);
        let mut guards = Vec::new();
        query.kind.add_guards(&mut guards);
        guards.into_iter().for_each(|guard| self.ids.expr(guard));
        query
    }

    /// All that the copies have referred to since the last call, and all that this refers to in turn.
    pub fn declarations(&mut self) -> World {
        let (old, mut new) = (&self.old.world, World::default());
        loop {
            let before = self.copied;
            macro_rules! complete {
                ($($slot:literal $table:ident: $id:ident => $copy:expr;)*) => {$(
                    while let Some(&$id) = self.ids.$table.get_index(self.copied[$slot]) {
                        self.copied[$slot] += 1;
                        new.$table.extend([$copy]);
                    }
                )*};
            }
            complete! {
                0 classes: id => self.class(&old[id]);
                1 groups: id => self.group(&old[id]);
                2 functions: id => self.function(&old[id]);
                3 vars: id => self.var(&old[id]);
                4 attrs: id => self.attr(&old[id]);
                5 spaces: id => self.space(&old[id]);
                6 enums: id => old[id].clone();
                7 locals: id => old[id].clone();
                8 strings: id => old.strings[id as usize].clone();
                9 protocols: id => old.protocols[id.index()].clone();
            }
            if self.copied == before {
                return new;
            }
        }
    }

    fn class(&mut self, old: &Class) -> Class {
        let mut class = Class { vars: self.vars(&old.vars), ..old.clone() };
        self.ids.span(&mut class.span);
        class.space.iter_mut().for_each(|space| self.ids.space(space));
        class
    }

    fn group(&mut self, old: &Group) -> Group {
        let mut group = old.clone();
        self.ids.span(&mut group.span);
        self.ids.class(&mut group.class);
        self.ids.local(&mut group.index);
        group.with.retain(|(var, _)| self.kept.has(Part::Var(*var)));
        group.at.iter_mut().for_each(|at| self.ids.expr(at));
        for (var, value) in &mut group.with {
            self.ids.var(var);
            self.ids.expr(value);
        }
        group
    }

    fn function(&mut self, old: &Function) -> Function {
        let (body, effects, instances) = (self.block(&old.body), Effects::default(), Vec::new());
        let mut function = Function { body, effects, instances, ..old.clone() };
        self.ids.span(&mut function.span);
        function.class.iter_mut().for_each(|class| self.ids.class(class));
        for (local, ty) in &mut function.params {
            self.ids.local(local);
            self.ids.ty(ty);
        }
        self.ids.ty(&mut function.returns);
        function
    }

    fn var(&mut self, old: &Var) -> Var {
        let mut var = old.clone();
        self.ids.span(&mut var.span);
        self.ids.owner(&mut var.owner);
        self.ids.ty(&mut var.ty);
        let values = var.initial.iter_mut().chain(var.overrides.iter_mut().map(|(_, value)| value));
        values.for_each(|value| self.ids.expr(value));
        var
    }

    fn attr(&mut self, old: &Attr) -> Attr {
        let mut attr = old.clone();
        self.ids.owner(&mut attr.owner);
        self.ids.ty(&mut attr.ty);
        self.ids.words(&mut attr.values, &attr.ty);
        attr
    }

    fn space(&mut self, old: &Space) -> Space {
        // Code that needs the coordinates names their attributes itself by now.
        let mut space = Space { coordinates: old.coordinates.filter(|_| !self.ids.erases_spans), ..old.clone() };
        self.ids.span(&mut space.span);
        space.coordinates.iter_mut().flatten().for_each(|attr| renumber(&mut self.ids.attrs, attr, AttrId::new));
        space
    }

    fn vars(&mut self, old: &[VarId]) -> Vec<VarId> {
        let mut vars: Vec<VarId> = old.iter().copied().filter(|var| self.kept.has(Part::Var(*var))).collect();
        vars.iter_mut().for_each(|var| self.ids.var(var));
        vars
    }

    fn automaton(&mut self, old: &Automaton) -> Automaton {
        let [has_steps, has_moves] = [Part::Steps, Part::Moves].map(|part| self.kept.has(part(old.class)));
        let is_kept = |location: &Location| match location.kind {
            LocationKind::State { .. } => has_steps,
            LocationKind::Travel => has_moves,
            _ => true,
        };
        let next_id =
            |count: &mut usize, location| Some(std::mem::replace(count, *count + usize::from(is_kept(location))));
        let new_ids: Vec<LocationId> = old.locations.iter().scan(0, next_id).collect();
        let mut class = old.class;
        self.ids.class(&mut class);
        let locations = old.locations.iter().filter(|location| is_kept(location));
        let timers: Vec<&Timer> = old.timers.iter().filter(|timer| self.kept.has(Part::Timer(*timer))).collect();
        let mut outcome = |rule: &OutcomeRule| OutcomeRule {
            guard: self.expr(&rule.guard),
            body: self.block(&rule.body),
            to: new_ids[rule.to],
        };
        Automaton {
            class,
            outcomes: old.outcomes.iter().map(&mut outcome).collect(),
            locations: locations.map(|location| self.location(location, &new_ids)).collect(),
            entries: old.entries.iter().filter(|_| has_steps).map(|entry| self.entry(entry, &new_ids)).collect(),
            moves: old.moves.as_ref().filter(|_| has_moves).map(|moves| self.moves(moves, &new_ids)),
            timers: timers.into_iter().map(|timer| self.timer(timer)).collect(),
        }
    }

    fn location(&mut self, old: &Location, new_ids: &[LocationId]) -> Location {
        let mut location = Location::new(old.name.clone(), old.span, old.kind);
        self.ids.span(&mut location.span);
        if let LocationKind::State { protocol, .. } = &mut location.kind {
            self.ids.protocol(protocol);
        }
        for (Choice { guard, weight, body }, to) in &old.choices {
            let choice = Choice { guard: self.expr(guard), weight: self.expr(weight), body: self.block(body) };
            location.choices.push((choice, new_ids[*to]));
        }
        location.timers = old.timers.iter().map(|(timer, to)| (self.timer(timer), new_ids[*to])).collect();
        location.abort = self.block(&old.abort);
        location
    }

    fn entry(&mut self, old: &Entry, new_ids: &[LocationId]) -> Entry {
        let mut entry =
            Entry { guard: self.expr(&old.guard), body: self.block(&old.body), to: new_ids[old.to], ..*old };
        self.ids.span(&mut entry.span);
        entry.armed.iter_mut().for_each(|armed| self.ids.var(armed));
        entry
    }

    fn moves(&mut self, old: &Moves, new_ids: &[LocationId]) -> Moves {
        let departures = old.departures.iter().map(|(body, to)| (self.block(body), new_ids[*to])).collect();
        let mut moves = Moves { stay: old.stay.clone(), rules: old.rules.clone(), departures, ..*old };
        self.ids.delay(&mut moves.stay);
        [&mut moves.to, &mut moves.via].into_iter().for_each(|local| self.ids.local(local));
        let exprs = moves.rules.iter_mut().flat_map(|rule| [&mut rule.guard, &mut rule.weight]);
        exprs.for_each(|expr| self.ids.expr(expr));
        moves
    }

    fn timer(&mut self, old: &Timer) -> Timer {
        let mut timer = Timer { delay: old.delay.clone(), guard: self.expr(&old.guard), body: self.block(&old.body) };
        self.ids.delay(&mut timer.delay);
        timer
    }

    fn expr(&mut self, old: &Expr) -> Expr {
        let mut expr = old.clone();
        self.ids.expr(&mut expr);
        expr
    }

    fn block(&mut self, old: &Block) -> Block {
        let mut block = old.clone();
        self.prune(&mut block, old);
        self.ids.block(&mut block);
        block
    }

    fn prune(&self, copy: &mut Block, original: &Block) {
        let mut originals = original.iter();
        copy.retain_mut(|stmt| {
            let Some(original) = originals.next().filter(|original| self.kept.has(Part::Stmt(*original))) else {
                return false;
            };
            let inner = stmt.blocks_mut().into_iter().zip(original.blocks());
            crate::with_stack(|| inner.for_each(|(copy, original)| self.prune(copy, original)));
            true
        });
    }
}
