//! Replaces each chain of plain vertices by one segment.

use rustc_hash::FxHashSet;

use super::Segment;
use crate::Link;

/// The merged segments and their lengths, in the order of their streets.
///
/// `stays` marks the vertices that must remain, and then all that do. `are_alike` compares two streets.
pub(super) fn merge(
    segments: &[Segment],
    lengths: &[f64],
    stays: &mut [bool],
    are_alike: impl Fn(u32, u32) -> bool,
) -> (Vec<Segment>, Vec<f64>) {
    let mut meetings = vec![Meeting::default(); stays.len()];
    for (index, Segment { link, .. }) in (0..).zip(segments) {
        meetings[link.from as usize].add(index);
        meetings[link.to as usize].add(index);
    }
    for ((vertex, meeting), stays) in (0..).zip(&meetings).zip(&mut *stays) {
        *stays = *stays || !meeting.is_plain(vertex, segments, &are_alike);
    }

    let is_whole = |link: &Link| stays[link.from as usize] && stays[link.to as usize];
    let linked =
        segments.iter().map(|segment| segment.link).filter(is_whole).map(|link| pair(link.from, link.to)).collect();
    let is_taken = vec![false; segments.len()];
    let mut merger = Merger { segments, lengths, meetings, stays, linked, is_taken, merged: Vec::new() };
    for (index, Segment { link, .. }) in (0..).zip(segments) {
        merger.follow(link.from, index);
        if link.two_way {
            merger.follow(link.to, index);
        }
    }
    // What is left are rings that touch nothing.
    for (index, Segment { link, .. }) in (0..).zip(segments) {
        if !merger.is_taken[index as usize] {
            merger.stays[link.from as usize] = true;
            merger.follow(link.from, index);
        }
    }
    merger.merged.sort_by_key(|(segment, _)| segment.street);
    merger.merged.into_iter().unzip()
}

/// The segments at a vertex: how many, and the first two.
#[derive(Clone, Copy, Default)]
struct Meeting {
    count: u32,
    segments: [u32; 2],
}

impl Meeting {
    fn add(&mut self, segment: u32) {
        if let Some(slot) = self.segments.get_mut(self.count as usize) {
            *slot = segment;
        }
        self.count += 1;
    }

    fn is_plain(&self, vertex: u32, segments: &[Segment], are_alike: impl Fn(u32, u32) -> bool) -> bool {
        if self.count != 2 {
            return false;
        }
        let [a, b] = self.segments.map(|index| segments[index as usize]);
        let leads_through = match (a.link.two_way, b.link.two_way) {
            (true, true) => true,
            (false, false) => (a.link.to == vertex) == (b.link.from == vertex),
            _ => false,
        };
        leads_through && are_alike(a.street, b.street)
    }
}

struct Merger<'a> {
    segments: &'a [Segment],
    lengths: &'a [f64],
    meetings: Vec<Meeting>,
    stays: &'a mut [bool],
    /// The pairs of remaining vertices that have a segment.
    linked: FxHashSet<(u32, u32)>,
    is_taken: Vec<bool>,
    merged: Vec<(Segment, f64)>,
}

/// A segment, and the vertex to which it leads along a chain.
struct Step {
    segment: u32,
    to: u32,
}

impl Merger<'_> {
    /// Merges the chain that leaves `start` along `first`, if one starts there and it is not merged yet.
    fn follow(&mut self, start: u32, first: u32) {
        if !self.stays[start as usize] || self.is_taken[first as usize] {
            return;
        }
        let mut steps = Vec::new();
        let (mut end, mut segment) = (start, first);
        loop {
            let link = self.segments[segment as usize].link;
            end = if link.from == end { link.to } else { link.from };
            self.is_taken[segment as usize] = true;
            steps.push(Step { segment, to: end });
            if self.stays[end as usize] {
                break;
            }
            let [a, b] = self.meetings[end as usize].segments;
            segment = if a == segment { b } else { a };
        }

        // A space keeps one link between two places, so a loop or a second route needs places of its own.
        let parts = match start == end {
            true => 3,
            false if self.linked.insert(pair(start, end)) => 1,
            false => 2,
        };
        let parts = steps.len().min(parts);
        let mut from = start;
        for part in 0..parts {
            from = self.join(from, &steps[part * steps.len() / parts..(part + 1) * steps.len() / parts]);
        }
    }

    /// Makes one segment of some steps, and gives its end.
    fn join(&mut self, from: u32, steps: &[Step]) -> u32 {
        let (first, to) = (self.segments[steps[0].segment as usize], steps[steps.len() - 1].to);
        let length = steps.iter().map(|step| self.lengths[step.segment as usize]).sum();
        self.merged.push((Segment { link: Link { from, to, ..first.link }, ..first }, length));
        self.stays[to as usize] = true;
        to
    }
}

fn pair(a: u32, b: u32) -> (u32, u32) {
    (a.min(b), a.max(b))
}
