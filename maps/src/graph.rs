//! The places and links of a space, and the questions that concern all of it.

use crate::Link;
use crate::adjacency::{Adjacency, Direction};
use crate::lengths::Lengths;
use crate::paths::{Distance, Hops, to_nearest};

/// A graph in compressed sparse rows.
///
/// An *arc* is one direction of a link. Several links from a place to one neighbour give one arc: that of the
/// shortest link, and the first on ties. Neighbours are sorted by index. Self-loops are allowed.
#[derive(Clone, Debug)]
pub struct Graph {
    places: usize,
    links: Vec<Link>,
    lengths: Lengths,
    forward: Adjacency,
    /// Absent when every link is two-way, as it would equal `forward`.
    backward: Option<Adjacency>,
}

impl Graph {
    /// Both ends of every link must be below `places`. Every length is 1 until [`Graph::set_lengths`].
    pub fn new(places: usize, links: Vec<Link>) -> Graph {
        let lengths = Lengths::Uniform(1.0);
        let (forward, backward) = adjacencies(places, &links, &lengths);
        Graph { places, links, lengths, forward, backward }
    }

    /// How many there are. They are numbered from 0.
    #[inline]
    pub fn places(&self) -> usize {
        self.places
    }

    /// As they were given, parallel ones included.
    #[inline]
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// The arcs of place `p` are those from `arc_starts()[p]` up to `arc_starts()[p + 1]`.
    #[inline]
    pub fn arc_starts(&self) -> &[u32] {
        &self.forward.starts
    }

    /// For each arc, the place that it leads to.
    #[inline]
    pub fn arc_targets(&self) -> &[u32] {
        &self.forward.targets
    }

    /// For each arc, its index into [`Graph::links`].
    #[inline]
    pub fn arc_links(&self) -> &[u32] {
        &self.forward.links
    }

    /// The places that an arc leads to from this one.
    #[inline]
    pub fn neighbors(&self, place: u32) -> &[u32] {
        self.forward.neighbors(place)
    }

    /// The places from which an arc leads to this one.
    #[inline]
    pub fn predecessors(&self, place: u32) -> &[u32] {
        self.adjacency(Direction::Backward).neighbors(place)
    }

    /// This can change [`Graph::arc_links`], but not the arcs themselves.
    ///
    /// # Panics
    /// Unless there is one length per link, finite and not negative. The caller knows where a bad one came from.
    pub fn set_lengths(&mut self, lengths: Vec<f64>) {
        assert_eq!(lengths.len(), self.links.len(), "one length per link");
        assert!(lengths.iter().all(|length| (0.0..f64::INFINITY).contains(length)), "lengths are finite and >= 0");
        self.lengths = Lengths::new(&lengths, self.places);
        (self.forward, self.backward) = adjacencies(self.places, &self.links, &self.lengths);
    }

    /// The length of a link, by its index into [`Graph::links`].
    pub fn length(&self, link: u32) -> f64 {
        self.lengths.decode(self.lengths.of_link(link))
    }

    /// How many unordered pairs of different places have a link, in either direction.
    pub fn connected_pairs(&self) -> usize {
        let pairs_counted_at = |place: u32| {
            let counts = |&&other: &&u32| other > place || self.neighbors(other).binary_search(&place).is_err();
            self.neighbors(place).iter().filter(counts).count()
        };
        (0..self.places as u32).map(pairs_counted_at).sum()
    }

    /// For each place, the fewest hops to any of `targets`; the number of places if there is no path.
    pub fn hops_to_nearest(&self, targets: &[u32]) -> Vec<u32> {
        to_nearest::<Hops>(self, targets)
    }

    /// For each place, the shortest distance to any of `targets`; infinity if there is no path.
    pub fn distance_to_nearest(&self, targets: &[u32]) -> Vec<f64> {
        to_nearest::<Distance>(self, targets)
    }

    /// The links with both ends in `places`: the index here of each, and the link between indices into `places`.
    pub(crate) fn links_among(&self, places: &[u32]) -> (Vec<u32>, Vec<Link>) {
        let mut renumbered = vec![None; self.places];
        (0..).zip(places).for_each(|(new, old)| renumbered[*old as usize] = Some(new));
        let inner = |(index, link): (u32, &Link)| {
            Some((index, Link { from: renumbered[link.from as usize]?, to: renumbered[link.to as usize]?, ..*link }))
        };
        (0..).zip(&self.links).filter_map(inner).unzip()
    }

    #[inline]
    pub(crate) fn adjacency(&self, direction: Direction) -> &Adjacency {
        match (direction, &self.backward) {
            (Direction::Backward, Some(backward)) => backward,
            _ => &self.forward,
        }
    }

    #[inline]
    pub(crate) fn lengths(&self) -> &Lengths {
        &self.lengths
    }

    /// Whether every link leads both ways.
    pub fn is_two_way(&self) -> bool {
        self.backward.is_none()
    }
}

fn adjacencies(places: usize, links: &[Link], lengths: &Lengths) -> (Adjacency, Option<Adjacency>) {
    let build = |direction| Adjacency::new(places, links, direction, |link| lengths.of_link(link));
    (build(Direction::Forward), links.iter().any(|link| !link.two_way).then(|| build(Direction::Backward)))
}
