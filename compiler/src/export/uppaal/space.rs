//! The tables of a space's links, and the functions that measure paths in it.

use cpss_runtime::bytecode::Word;

use super::Writer;
use super::function::{Key, bare};
use super::symbols::array;
use crate::model::*;

impl Writer<'_> {
    fn graph_table(&mut self, space: SpaceId, role: &str, values: &[u32]) -> String {
        let words = values.iter().map(|value| Word::from(*value)).collect();
        self.symbols.list(&format!("{} {role}", self.world[space].name), Type::Int, words)
    }

    /// The first and the last arc out of a place.
    pub(super) fn arcs_of(&mut self, space: SpaceId, place: &str) -> (String, String) {
        let starts = self.graph_table(space, "first arc", self.world[space].map.graph.arc_starts());
        (format!("{starts}[{place}]"), format!("{starts}[{place} + 1] - 1"))
    }

    pub(super) fn arc_targets(&mut self, space: SpaceId) -> String {
        self.graph_table(space, "arc target", self.world[space].map.graph.arc_targets())
    }

    pub(super) fn arc_links(&mut self, space: SpaceId) -> String {
        self.graph_table(space, "arc link", self.world[space].map.graph.arc_links())
    }

    pub(super) fn each_arc(&mut self, space: SpaceId, place: &str, body: impl FnOnce(&mut Self, &str)) {
        let (arc, (first, last)) = (self.local("arc", &Type::Int), self.arcs_of(space, place));
        self.braced(&format!("for ({arc} = {first}; {arc} <= {last}; {arc}++)"), |this| body(this, &arc));
    }

    pub(super) fn grid_place(&mut self, id: SpaceId, cell: &[Expr; 2]) -> String {
        let space = &self.world[id];
        let (grid, texts) = (space.map.grid.as_ref().expect("the checker has seen a grid"), self.operands(cell));
        let x = self.within(&cell[0], texts[0].clone(), 0, grid.width as i32 - 1);
        let y = self.within(&cell[1], texts[1].clone(), 0, grid.height as i32 - 1);
        let index = format!("({y} * {} + {x})", grid.width);
        if space.open_grid_width().is_some() {
            return index;
        }
        let cells = (0..grid.height).flat_map(|y| (0..grid.width).map(move |x| grid.place_at(x.into(), y.into())));
        let places = cells.map(|place| place.map_or(NONE, Word::from)).collect();
        format!("some({}[{}])", self.symbols.list(&format!("{} cell", space.name), Type::Int, places), bare(&index))
    }

    /// The function for `hops`, or for `distance`.
    pub(super) fn metric(&mut self, space: SpaceId, by_length: bool) -> String {
        let (key, role, ty) = match by_length {
            true => (Key::Distance(space), "distance", Type::Real),
            false => (Key::Hops(space), "hops", Type::Int),
        };
        self.once(key, |this| {
            this.member(Owner::Place(space), role, &ty, "", |this| {
                let goal = this.parameter("goal", &Type::Place(space), false);
                match this.world[space].open_grid_width().filter(|_| !by_length) {
                    Some(width) => this.line(format!(
                        "return abs(id % {width} - {goal} % {width}) + abs(id / {width} - {goal} / {width});"
                    )),
                    None => this.look_up_path(space, role, &ty, &goal),
                }
            })
        })
    }

    /// A table of all pairs would grow with the square of the space, so the paths from the last origin are kept.
    fn look_up_path(&mut self, space: SpaceId, role: &str, ty: &Type, goal: &str) {
        let Space { name, map: Topology { graph, .. }, .. } = &self.world[space];
        let row = self.symbols.variable(&format!("{name} {role} to"), Owner::Place(space), ty);
        let origin = self.symbols.variable(&format!("{name} {role} origin"), Owner::Global, &Type::Int);
        let about = format!("Fills in {row}. {origin} is 1 more than the place that it is measured from.");
        let (places, by_length) = (graph.places(), *ty == Type::Real);
        let search = self.member(Owner::Place(space), &format!("{role} search"), &Type::Nothing, &about, |this| {
            let queue = this.local("queue", &array(Type::Place(space), Type::Int));
            let queued = this.local("queued", &array(Type::Place(space), Type::Bool));
            let rests = by_length.then(|| this.local("rests", &array(Type::Place(space), Type::Real)));
            this.repeat(places, |this, i| {
                this.set(&format!("{row}[{i}]"), &if by_length { "INFINITE".to_owned() } else { places.to_string() });
                this.set(&format!("{queued}[{i}]"), "false");
                rests.iter().for_each(|rests| this.set(&format!("{rests}[{i}]"), "0.0"));
            });
            this.set(&origin, "id + 1");
            this.set(&format!("{row}[id]"), "0");
            this.set(&format!("{queue}[0]"), "id");
            let (head, tail) = (this.local("head", &Type::Int), this.local_with("tail", &Type::Int, "1"));
            this.braced(&format!("for ({head} = 0; {head} < {tail}; {head}++)"), |this| {
                let from = this.local_with("from", &Type::Int, &format!("{queue}[{head} % {places}]"));
                this.set(&format!("{queued}[{from}]"), "false");
                this.each_arc(space, &from, |this, arc| {
                    let targets = this.arc_targets(space);
                    let to = this.local_with("to", &Type::Int, &format!("{targets}[{arc}]"));
                    let sum = match &rests {
                        Some(rests) => {
                            format!("exact_sum({row}[{from}], {rests}[{from}], {})", this.arc_length(space, arc))
                        }
                        None => format!("{row}[{from}] + 1"),
                    };
                    let length = this.local_with("length", ty, &sum);
                    let by_a_hair = rests
                        .as_ref()
                        .map(|rests| format!(" || {length} == {row}[{to}] && rest_of_sum < {rests}[{to}]"));
                    this.when(&format!("{length} < {row}[{to}]{}", by_a_hair.unwrap_or_default()), |this| {
                        this.set(&format!("{row}[{to}]"), &length);
                        rests.iter().for_each(|rests| this.set(&format!("{rests}[{to}]"), "rest_of_sum"));
                        this.when(&format!("!{queued}[{to}]"), |this| {
                            this.set(&format!("{queued}[{to}]"), "true");
                            this.set(&format!("{queue}[{tail} % {places}]"), &to);
                            this.line(format!("{tail}++;"));
                        });
                    });
                });
            });
        });
        self.when(&format!("{origin} != id + 1"), |this| this.line(format!("{search}(id);")));
        self.line(format!("return {row}[{goal}];"));
    }

    fn arc_length(&mut self, space: SpaceId, arc: &str) -> String {
        match self.world.attrs.iter().position(|attr| attr.owner == Owner::Link(space) && attr.name == "length") {
            Some(attr) => format!("{}[{}[{arc}]]", self.symbols.attr(AttrId::new(attr)), self.arc_links(space)),
            None => "1.0".to_owned(),
        }
    }
}
