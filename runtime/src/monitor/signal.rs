//! Sets of positions in a run, and the temporal operators on them.

use std::cmp::Ordering;

use crate::bytecode::Window;
use crate::instant;

/// A moment of a run: an instant, and which of that instant's states is meant.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub time: f64,
    pub state: u32,
}

impl Position {
    pub const START: Position = Position::first_at(0.0);
    pub const END: Position = Position::first_at(f64::INFINITY);
    const AFTER: u32 = u32::MAX;

    pub const fn first_at(time: f64) -> Position {
        Position { time, state: 0 }
    }

    pub fn just_after(time: f64) -> Position {
        Position { time, state: Position::AFTER }
    }

    /// The exclusive end of a stretch that includes this position. Nothing is next to "just after".
    pub fn successor(self) -> Position {
        Position { state: self.state.saturating_add(1), ..self }
    }

    /// The start of the instant `delay` earlier, or its end if `after`. Clamped to the start of the run.
    fn shifted(self, delay: f64, after: bool) -> Position {
        if delay.is_infinite() || instant::before(self.time, delay) {
            return Position::START;
        }
        let time = if instant::before(delay, self.time) { self.time - delay } else { 0.0 };
        if after && time.is_finite() { Position::just_after(time) } else { Position::first_at(time) }
    }

    fn earlier(self, other: Position) -> Position {
        if other < self { other } else { self }
    }

    fn later(self, other: Position) -> Position {
        if self < other { other } else { self }
    }
}

impl PartialOrd for Position {
    fn partial_cmp(&self, other: &Position) -> Option<Ordering> {
        if instant::same_instant(self.time, other.time) {
            Some(self.state.cmp(&other.state))
        } else {
            self.time.partial_cmp(&other.time)
        }
    }
}

impl PartialEq for Position {
    fn eq(&self, other: &Position) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

/// Where a formula holds: ordered stretches that do not touch, each from its start up to but not including its end.
#[derive(Clone, Debug, Default)]
pub struct Signal {
    stretches: Vec<(Position, Position)>,
}

impl Signal {
    pub fn clear(&mut self) {
        self.stretches.clear();
    }

    /// The number of stretches.
    pub fn len(&self) -> usize {
        self.stretches.len()
    }

    pub fn first(&self) -> Option<Position> {
        self.stretches.first().map(|(start, _)| *start)
    }

    /// Adds a stretch that starts no earlier than the others.
    pub fn add(&mut self, start: Position, end: Position) {
        match self.stretches.last_mut() {
            _ if start >= end => {}
            Some((_, last_end)) if start <= *last_end => *last_end = last_end.later(end),
            _ => self.stretches.push((start, end)),
        }
    }

    /// Makes it hold everywhere before `position`, or nowhere.
    pub fn assume_before(&mut self, position: Position, holds: bool) {
        self.stretches.drain(..self.stretches.partition_point(|(_, end)| *end <= position));
        match self.stretches.first_mut() {
            Some((start, _)) if *start <= position => *start = if holds { Position::START } else { position },
            _ if holds && Position::START < position => self.stretches.insert(0, (Position::START, position)),
            _ => {}
        }
    }

    /// The first position at which only one of them holds, or else the end.
    pub fn first_difference(signals: &[Signal; 2]) -> Position {
        let [a, b] = signals
            .each_ref()
            .map(|signal| signal.stretches.iter().flat_map(|(start, end)| [*start, *end]).chain([Position::END]));
        a.zip(b).find(|(a, b)| a != b).map_or(Position::END, |(a, b)| a.earlier(b))
    }

    pub fn add_all(&mut self, other: &Signal) {
        other.stretches.iter().for_each(|(start, end)| self.add(*start, *end));
    }

    pub fn add_complement(&mut self, other: &Signal) {
        let mut gap = Position::START;
        for (start, end) in &other.stretches {
            self.add(gap, *start);
            gap = *end;
        }
        self.add(gap, Position::END);
    }

    pub fn add_intersection(&mut self, a: &Signal, b: &Signal) {
        for (from, to) in &a.stretches {
            b.between(*from, *to).for_each(|(start, end)| self.add(start, end));
        }
    }

    pub fn add_union(&mut self, a: &Signal, b: &Signal) {
        let mut rest = b.stretches.iter().peekable();
        for (start, end) in &a.stretches {
            while let Some((earlier_start, earlier_end)) = rest.next_if(|(other, _)| other < start) {
                self.add(*earlier_start, *earlier_end);
            }
            self.add(*start, *end);
        }
        rest.for_each(|(start, end)| self.add(*start, *end));
    }

    /// Adds the positions at which `hold` is true and stays so until `reach` is, within the window.
    pub fn add_until(&mut self, hold: &Signal, reach: &Signal, window: Window) {
        for (from, to) in &hold.stretches {
            for (start, end) in reach.between(*from, to.successor()) {
                let first = start.shifted(window.to, start.state == Position::AFTER);
                let last = if window.from == 0.0 { end } else { end.shifted(window.from, end.state > 0) };
                self.add(first.later(*from), last.earlier(*to));
            }
        }
    }

    /// The first position that makes an until true at the start of the run.
    pub fn first_witness(hold: &Signal, reach: &Signal, window: Window) -> Option<Position> {
        let held = hold.stretches.first().filter(|(start, _)| *start == Position::START);
        let limit = held.map_or(Position::START, |(_, end)| *end).successor();
        reach.between(Position::first_at(window.from), limit).next().map(|(start, _)| start)
    }

    pub fn contains(&self, position: Position) -> bool {
        let index = self.stretches.partition_point(|(_, end)| *end <= position);
        self.stretches.get(index).is_some_and(|(start, _)| *start <= position)
    }

    /// The parts of this signal from `from` up to `to`.
    pub fn between(&self, from: Position, to: Position) -> impl Iterator<Item = (Position, Position)> {
        let first = self.stretches.partition_point(|(_, end)| *end <= from);
        let overlapping = self.stretches[first..].iter().take_while(move |(start, _)| *start < to && from < to);
        overlapping.map(move |(start, end)| (start.later(from), end.earlier(to)))
    }
}
