//! Sets of integers.

use cpss_runtime::bytecode::Word;

/// Ascending ranges that do not touch, each with both ends included.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Values(Vec<(Word, Word)>);

impl Values {
    pub(super) fn between(low: Word, high: Word) -> Values {
        Values::of_ranges([(low, high)])
    }

    pub(super) fn only(value: Word) -> Values {
        Values::between(value, value)
    }

    pub(super) fn of_ranges(ranges: impl IntoIterator<Item = (Word, Word)>) -> Values {
        let mut ranges: Vec<(Word, Word)> = ranges.into_iter().filter(|(low, high)| low <= high).collect();
        ranges.sort_unstable();
        ranges.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1.saturating_add(1);
            kept.1 = if touches { kept.1.max(next.1) } else { kept.1 };
            touches
        });
        Values(ranges)
    }

    pub(crate) fn ranges(&self) -> &[(Word, Word)] {
        &self.0
    }

    pub fn iter(&self) -> impl Iterator<Item = Word> + '_ {
        self.0.iter().flat_map(|(low, high)| *low..=*high)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|(low, high)| high.abs_diff(*low) as usize).fold(self.0.len(), usize::saturating_add)
    }

    /// The least and the greatest value. The empty set gives zeros.
    pub fn hull(&self) -> (Word, Word) {
        self.0.first().zip(self.0.last()).map_or((0, 0), |(first, last)| (first.0, last.1))
    }

    pub(super) fn single(&self) -> Option<Word> {
        (self.len() == 1).then(|| self.0[0].0)
    }

    pub fn contains(&self, value: Word) -> bool {
        self.0.get(self.0.partition_point(|(_, high)| *high < value)).is_some_and(|(low, _)| *low <= value)
    }

    #[must_use]
    pub(super) fn union(&self, other: &Values) -> Values {
        Values::of_ranges(self.0.iter().chain(&other.0).copied())
    }

    #[must_use]
    pub(super) fn intersection(&self, other: &Values) -> Values {
        self.complement().union(&other.complement()).complement()
    }

    #[must_use]
    pub(crate) fn without(&self, other: &Values) -> Values {
        self.complement().union(other).complement()
    }

    /// Within a range that is wider than any sum of ints.
    #[must_use]
    pub(super) fn complement(&self) -> Values {
        let starts = [-Values::LIMIT].into_iter().chain(self.0.iter().map(|(_, high)| high.saturating_add(1)));
        let ends = self.0.iter().map(|(low, _)| low.saturating_sub(1)).chain([Values::LIMIT]);
        Values::of_ranges(starts.zip(ends))
    }

    #[must_use]
    pub(super) fn shifted(&self, by: Word) -> Values {
        Values(self.0.iter().map(|(low, high)| (low.saturating_add(by), high.saturating_add(by))).collect())
    }

    pub(super) const LIMIT: Word = 1 << 62;
}

impl FromIterator<Word> for Values {
    fn from_iter<I: IntoIterator<Item = Word>>(values: I) -> Values {
        Values::of_ranges(values.into_iter().map(|value| (value, value)))
    }
}

#[cfg(test)]
mod tests {
    use super::Values;

    #[test]
    fn agrees_with_sets_of_bits() {
        let set = |bits: u32| (0..6).filter(|bit| bits >> bit & 1 == 1).collect::<Values>();
        for (a, b) in (0..64).flat_map(|a| (0..64).map(move |b| (a, b))) {
            assert_eq!(set(a).union(&set(b)), set(a | b));
            assert_eq!(set(a).intersection(&set(b)), set(a & b));
            assert_eq!(set(a).without(&set(b)), set(a & !b));
            assert_eq!((set(a).len() as u32, set(a).contains(3)), (a.count_ones(), a & 8 != 0));
        }
    }
}
