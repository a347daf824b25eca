//! What a nested formula remembers of a run: where each atom was true, and where the transitions were.

use super::signal::{Position, Signal};
use crate::bytecode::{ATOM_FINAL, ATOM_TRUE, Word};

#[derive(Clone, Default)]
struct Atom {
    /// The stretches that have ended.
    past: Signal,
    true_since: Option<Position>,
    is_final: bool,
}

pub struct History {
    atoms: Vec<Atom>,
    transitions: Vec<Position>,
    keeps_transitions: bool,
}

impl History {
    pub fn new(atoms: usize, keeps_transitions: bool) -> History {
        History { atoms: vec![Atom::default(); atoms], transitions: Vec::new(), keeps_transitions }
    }

    pub fn clear(&mut self) {
        for atom in &mut self.atoms {
            atom.past.clear();
            (atom.true_since, atom.is_final) = (None, false);
        }
        self.transitions.clear();
    }

    /// The number of positions that it holds.
    pub fn len(&self) -> usize {
        self.transitions.len() + self.atoms.iter().map(|atom| 2 * atom.past.len()).sum::<usize>()
    }

    pub fn is_final(&self, atom: usize) -> bool {
        self.atoms[atom].is_final
    }

    pub fn transitions(&self) -> &[Position] {
        &self.transitions
    }

    /// `bits` is the answer of the atom's routine.
    pub fn note_atom(&mut self, atom: usize, bits: Word, position: Position) {
        let atom = &mut self.atoms[atom];
        atom.is_final = bits & ATOM_FINAL != 0;
        if bits & ATOM_TRUE != 0 {
            atom.true_since.get_or_insert(position);
        } else if let Some(since) = atom.true_since.take() {
            atom.past.add(since, position);
        }
    }

    pub fn note_transition(&mut self, position: Position) {
        if self.keeps_transitions {
            self.transitions.push(position);
        }
    }

    /// Adds where the atom is true. From `known_until` on, that is taken to be `in_future`, unless it is final.
    pub fn write_atom(&self, atom: usize, known_until: Position, in_future: bool, signal: &mut Signal) {
        let Atom { past, true_since, is_final } = &self.atoms[atom];
        let known_until = if *is_final { Position::END } else { known_until };
        signal.add_all(past);
        signal.add(true_since.unwrap_or(known_until), if in_future { Position::END } else { known_until });
    }

    pub fn forget_before(&mut self, position: Position) {
        self.atoms.iter_mut().for_each(|atom| atom.past.assume_before(position, false));
        self.transitions.drain(..self.transitions.partition_point(|transition| *transition < position));
    }
}
