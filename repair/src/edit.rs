//! The primitive edits. Places, states and edges are numbered as in the model before any edit.

/// The place or state that a repair adds. It adds at most one.
pub const NEW: u32 = u32::MAX;

/// The five edits of CTL model update, in the order in which repairs are preferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// Remove a link of a space, or an edge of a protocol.
    RemoveLink,
    /// Flip a boolean attribute of one place.
    Label,
    /// Add a link or an edge.
    AddLink,
    /// Add a place or a state.
    AddPlace,
    /// Remove a place or a state.
    RemovePlace,
}

/// All links from one place to another, and back if any of them is two-way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Way {
    pub from: u32,
    pub to: u32,
    pub two_way: bool,
}

/// Where a new place or state goes: on a link or an edge, or at the end of a new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Site<Relation> {
    On(Relation),
    After(u32),
}

/// An edge of a protocol, by its position among those in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Edge {
    pub index: usize,
    pub from: u32,
    pub to: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Edit {
    Space(usize, SpaceEdit),
    Protocol(usize, ProtocolEdit),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum SpaceEdit {
    /// With whether a link to it from the place before is two-way.
    AddPlace(Site<Way>, bool),
    Label {
        place: u32,
        label: usize,
        value: bool,
    },
    AddLink(Way),
    RemoveLink(Way),
    RemovePlace(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ProtocolEdit {
    AddState(Site<Edge>),
    AddEdge(u32, u32),
    RemoveEdge(Edge),
    RemoveState(u32),
}

/// A space or a protocol.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Space(usize),
    Protocol(usize),
}

impl Kind {
    /// In the order of preference.
    pub const ALL: [Kind; 5] = [Kind::RemoveLink, Kind::Label, Kind::AddLink, Kind::AddPlace, Kind::RemovePlace];
}

impl Way {
    pub fn arcs(self) -> impl Iterator<Item = (u32, u32)> {
        [(self.from, self.to), (self.to, self.from)].into_iter().take(1 + usize::from(self.two_way))
    }

    pub fn has_arc(self, from: u32, to: u32) -> bool {
        self.arcs().any(|arc| arc == (from, to))
    }
}

impl SpaceEdit {
    pub fn added(self) -> impl Iterator<Item = Way> {
        let ways = match self {
            SpaceEdit::AddLink(way) => [Some(way), None],
            SpaceEdit::AddPlace(Site::On(way), _) => [Some(Way { to: NEW, ..way }), Some(Way { from: NEW, ..way })],
            SpaceEdit::AddPlace(Site::After(from), two_way) => [Some(Way { from, to: NEW, two_way }), None],
            _ => [None, None],
        };
        ways.into_iter().flatten()
    }

    pub fn removed(self) -> Option<Way> {
        match self {
            SpaceEdit::RemoveLink(way) | SpaceEdit::AddPlace(Site::On(way), _) => Some(way),
            _ => None,
        }
    }
}

impl ProtocolEdit {
    fn removed(self) -> Option<Edge> {
        match self {
            ProtocolEdit::RemoveEdge(edge) | ProtocolEdit::AddState(Site::On(edge)) => Some(edge),
            _ => None,
        }
    }
}

impl Edit {
    pub fn kind(self) -> Kind {
        use {ProtocolEdit::*, SpaceEdit::*};
        match self {
            Edit::Space(_, RemoveLink(_)) | Edit::Protocol(_, RemoveEdge(_)) => Kind::RemoveLink,
            Edit::Space(_, Label { .. }) => Kind::Label,
            Edit::Space(_, AddLink(_)) | Edit::Protocol(_, AddEdge(..)) => Kind::AddLink,
            Edit::Space(_, AddPlace(..)) | Edit::Protocol(_, AddState(_)) => Kind::AddPlace,
            Edit::Space(_, RemovePlace(_)) | Edit::Protocol(_, RemoveState(_)) => Kind::RemovePlace,
        }
    }

    pub fn part(self) -> Part {
        match self {
            Edit::Space(space, _) => Part::Space(space),
            Edit::Protocol(protocol, _) => Part::Protocol(protocol),
        }
    }

    /// The places or states at which it applies, which may be one twice.
    pub fn ends(self) -> [u32; 2] {
        use {ProtocolEdit::*, SpaceEdit::*};
        match self {
            Edit::Space(_, AddLink(way) | RemoveLink(way) | AddPlace(Site::On(way), _)) => [way.from, way.to],
            Edit::Protocol(_, RemoveEdge(edge) | AddState(Site::On(edge))) => [edge.from, edge.to],
            Edit::Protocol(_, AddEdge(from, to)) => [from, to],
            Edit::Space(_, Label { place: one, .. } | RemovePlace(one) | AddPlace(Site::After(one), _))
            | Edit::Protocol(_, RemoveState(one) | AddState(Site::After(one))) => [one, one],
        }
    }

    /// Whether the two cannot be in one repair, as one would undo or repeat the other.
    pub fn excludes(self, other: Edit) -> bool {
        self == other
            || self.kind() == Kind::AddPlace && other.kind() == Kind::AddPlace
            || self.part() == other.part() && (self.overlaps(other) || other.overlaps(self))
    }

    fn overlaps(self, other: Edit) -> bool {
        use {ProtocolEdit::*, SpaceEdit::*};
        match (self, other) {
            _ if self.kind() == Kind::RemovePlace => other.ends().contains(&self.ends()[0]),
            (Edit::Space(_, Label { place, label, .. }), Edit::Space(_, Label { place: there, label: same, .. })) => {
                (place, label) == (there, same)
            }
            (Edit::Space(_, one), Edit::Space(_, other)) => {
                one.removed().is_some() && one.removed() == other.removed()
                    || one.added().any(|way| other.added().any(|same| way.has_arc(same.from, same.to)))
            }
            (Edit::Protocol(_, AddState(Site::On(edge))), Edit::Protocol(_, AddEdge(from, to))) => {
                [(edge.from, NEW), (NEW, edge.to)].contains(&(from, to))
            }
            // That state is an end, which no edge leaves.
            (Edit::Protocol(_, AddState(Site::After(state))), Edit::Protocol(_, AddEdge(from, to))) => {
                from == NEW || (from, to) == (state, NEW)
            }
            (Edit::Protocol(_, one), Edit::Protocol(_, other)) => {
                one.removed().is_some() && one.removed() == other.removed()
            }
            _ => false,
        }
    }
}
