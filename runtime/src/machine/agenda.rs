//! A priority queue of tasks by time, from which any task can be withdrawn.

const ABSENT: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Entry {
    /// The bits of the time. It is never negative, so they are in its order, and they compare faster.
    time: u64,
    task: u32,
}

#[derive(Clone)]
pub struct Agenda {
    heap: Vec<Entry>,
    positions: Vec<u32>,
}

impl Agenda {
    pub fn new(tasks: usize) -> Agenda {
        Agenda { heap: Vec::new(), positions: vec![ABSENT; tasks] }
    }

    #[inline]
    pub fn restore(&mut self, saved: &Agenda) {
        while let Some(entry) = self.heap.pop() {
            self.positions[entry.task as usize] = ABSENT;
        }
        for entry in &saved.heap {
            self.positions[entry.task as usize] = self.heap.len() as u32;
            self.heap.push(*entry);
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.heap.len()
    }

    /// The earliest time, or infinity.
    #[inline]
    pub fn earliest(&self) -> f64 {
        self.heap.first().map_or(f64::INFINITY, |entry| f64::from_bits(entry.time))
    }

    /// Adds a task, or brings it forward if it is there with a later time.
    pub fn no_later_than(&mut self, task: u32, time: f64) {
        let time = time.abs().to_bits();
        let entry = Entry { time, task };
        match self.positions[task as usize] {
            ABSENT => {
                self.heap.push(entry);
                self.sift_up(self.heap.len() - 1, entry);
            }
            position if time < self.heap[position as usize].time => self.sift_up(position as usize, entry),
            _ => {}
        }
    }

    /// Removes the earliest task if its time is at most `limit`.
    #[inline]
    pub fn pop_until(&mut self, limit: f64) -> Option<u32> {
        let task = self.heap.first().filter(|entry| f64::from_bits(entry.time) <= limit)?.task;
        self.remove(task);
        Some(task)
    }

    pub fn remove(&mut self, task: u32) {
        let mut position = std::mem::replace(&mut self.positions[task as usize], ABSENT) as usize;
        if position == ABSENT as usize {
            return;
        }
        let Some(last) = self.heap.pop().filter(|last| last.task != task) else { return };
        // Sinking the hole to the bottom first saves a comparison at each level.
        while let Some(&[left, right]) = self.heap.get(2 * position + 1..2 * position + 3) {
            let child = 2 * position + 1 + usize::from(right.time < left.time);
            self.put(position, self.heap[child]);
            position = child;
        }
        if let Some(&only_child) = self.heap.get(2 * position + 1) {
            self.put(position, only_child);
            position = 2 * position + 1;
        }
        self.sift_up(position, last);
    }

    fn sift_up(&mut self, mut position: usize, entry: Entry) {
        while position > 0 && entry.time < self.heap[(position - 1) / 2].time {
            self.put(position, self.heap[(position - 1) / 2]);
            position = (position - 1) / 2;
        }
        self.put(position, entry);
    }

    #[inline(always)]
    fn put(&mut self, position: usize, entry: Entry) {
        self.heap[position] = entry;
        self.positions[entry.task as usize] = position as u32;
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn agrees_with_a_plain_table() {
        let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
        let (mut agenda, mut table) = (Agenda::new(30), [f64::INFINITY; 30]);
        for _ in 0..20_000 {
            let (task, time) = (rng.random_range(0..30), rng.random::<f64>());
            match rng.random_range(0..4) {
                0 => {
                    agenda.remove(task as u32);
                    table[task] = f64::INFINITY;
                }
                1 => {
                    if let Some(first) = agenda.pop_until(time) {
                        assert!(table.iter().all(|other| table[first as usize] <= *other));
                        table[first as usize] = f64::INFINITY;
                    }
                }
                _ => {
                    agenda.no_later_than(task as u32, time);
                    table[task] = table[task].min(time);
                }
            }
            assert_eq!(agenda.earliest(), table.into_iter().fold(f64::INFINITY, f64::min));
        }
    }
}
