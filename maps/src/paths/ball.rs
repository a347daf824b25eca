//! The places within a few hops of one.

use crate::Graph;

#[derive(Default)]
pub(super) struct Ball {
    places: Vec<u32>,
    /// True for just those.
    is_inside: Vec<bool>,
}

impl Ball {
    /// Gives up once it has found more than `most`.
    pub fn around(&mut self, graph: &Graph, centre: u32, radius: u32, most: usize) -> Option<&[u32]> {
        self.is_inside.resize(graph.places(), false);
        self.places.drain(..).for_each(|place| self.is_inside[place as usize] = false);
        self.places.push(centre);
        self.is_inside[centre as usize] = true;
        let mut rim = 0..1;
        for _ in 0..radius {
            for position in rim.clone() {
                let neighbors = graph.neighbors(self.places[position]);
                if self.places.len() + neighbors.len() > most {
                    return None;
                }
                let is_new = |place: &&u32| !std::mem::replace(&mut self.is_inside[**place as usize], true);
                self.places.extend(neighbors.iter().filter(is_new));
            }
            rim = rim.end..self.places.len();
            if rim.is_empty() {
                break;
            }
        }
        Some(&self.places)
    }
}
