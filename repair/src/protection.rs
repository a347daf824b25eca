//! The parts of a model that a user wants kept as they are.

use crate::edit::{Edit, Kind, Part, SpaceEdit};
use crate::inventory::Inventory;

pub enum Protection {
    Whole(Part),
    Label(usize, usize),
    /// A place or a state, with its labels and its links or edges.
    Node(Part, u32),
    /// Whatever is between two places or states, or that nothing is. With whether the way back is meant too.
    Between(Part, [u32; 2], bool),
}

impl Protection {
    /// All that the text may name, which is an error if it is nothing.
    pub fn parse(inventory: &Inventory, text: &str) -> Result<Vec<Protection>, String> {
        let mut found = Vec::new();
        for (part, owner) in parts(inventory) {
            let member = |text: &'_ str| -> String {
                let rest = text.trim().strip_prefix(owner).filter(|rest| rest.starts_with(['.', '[']));
                rest.map_or(text.trim(), |rest| rest.trim_start_matches('.')).to_owned()
            };
            let node = |text: &str| node(inventory, part, text).or_else(|| node(inventory, part, &member(text)));
            found.extend((text == owner).then_some(Protection::Whole(part)));
            found.extend(node(text).map(|node| Protection::Node(part, node)));
            if let Part::Space(space) = part {
                let label = inventory.spaces[space].labels.iter().position(|label| label.name == member(text));
                found.extend(label.map(|label| Protection::Label(space, label)));
            }
            if let Some((from, to)) = text.split_once("->") {
                let ends = node(from.trim_end_matches('<')).zip(node(to));
                found.extend(ends.map(|ends| Protection::Between(part, ends.into(), from.ends_with('<'))));
            }
        }
        if found.is_empty() {
            return Err(format!(
                "cannot keep `{text}`: it is no space, protocol, place, state or boolean attribute that a repair could \
                 change, and no `A -> B` between two"
            ));
        }
        Ok(found)
    }

    pub fn forbids(&self, edit: Edit, inventory: &Inventory) -> bool {
        let ends = edit.ends();
        let are_joined = |part: Part, from: u32, to: u32| match part {
            Part::Space(space) => inventory.spaces[space].map.graph.neighbors(from).contains(&to),
            Part::Protocol(index) => {
                inventory.protocols[index].edges.iter().any(|edge| (edge.from, edge.to) == (from, to))
            }
        };
        match *self {
            Protection::Whole(part) => edit.part() == part,
            Protection::Label(space, kept) => {
                matches!(edit, Edit::Space(other, SpaceEdit::Label { label, .. }) if (other, label) == (space, kept))
            }
            Protection::Node(part, _) | Protection::Between(part, ..) if edit.part() != part => false,
            Protection::Node(part, node) => {
                let is_neighbour = || are_joined(part, node, ends[0]) || are_joined(part, ends[0], node);
                ends.contains(&node) || edit.kind() == Kind::RemovePlace && is_neighbour()
            }
            Protection::Between(part, [from, to], both) if edit.kind() == Kind::RemovePlace => {
                [from, to].contains(&ends[0]) && (are_joined(part, from, to) || both && are_joined(part, to, from))
            }
            Protection::Between(_, [from, to], both) => {
                let is_two_way =
                    matches!(edit, Edit::Space(_, edit) if edit.added().chain(edit.removed()).any(|way| way.two_way));
                edit.kind() != Kind::Label && (ends == [from, to] || (both || is_two_way) && ends == [to, from])
            }
        }
    }
}

fn parts(inventory: &Inventory) -> impl Iterator<Item = (Part, &str)> {
    let spaces = inventory.spaces.iter().enumerate().map(|(index, space)| (Part::Space(index), space.name.as_str()));
    spaces.chain(
        inventory.protocols.iter().enumerate().map(|(index, protocol)| (Part::Protocol(index), protocol.name.as_str())),
    )
}

fn node(inventory: &Inventory, part: Part, text: &str) -> Option<u32> {
    let found = match part {
        Part::Protocol(index) => inventory.protocols[index].states.iter().position(|(state, _)| state == text.trim()),
        Part::Space(index) => {
            let (map, bare) = (&inventory.spaces[index].map, text.trim().trim_matches(['[', ']']));
            if let Some(grid) = &map.grid {
                let (x, y) = bare.split_once(',')?;
                return grid.place_at(x.trim().parse().ok()?, y.trim().parse().ok()?);
            }
            map.place_named(text.trim()).or_else(|| map.place_named(bare.trim_matches('"')))
        }
    };
    found.map(|index| index as u32)
}
