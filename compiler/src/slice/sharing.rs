//! Which queries are answered together.

use fixedbitset::FixedBitSet;

use super::Slicer;
use super::graph::Part;

/// Sharing may cost a query this much more work than its own slice does.
const TOLERATED_WORK: f64 = 1.25;
/// Each group is compiled on its own, so the last one takes all queries that fit no other.
const MAX_GROUPS: usize = 16;

struct Group {
    queries: Vec<usize>,
    kept: FixedBitSet,
    work: f64,
    /// Of the smallest of its queries' own slices.
    least_work: f64,
}

impl Slicer<'_> {
    /// In order, each query joins the first group in which no member would have much more to do than alone.
    pub(super) fn groups(&self, queries: &[usize]) -> Vec<Vec<usize>> {
        let Some(graph) = &self.graph else { return queries.chunks(usize::MAX).map(<[usize]>::to_vec).collect() };
        let work_of = |nodes: &mut dyn Iterator<Item = usize>| nodes.map(|node| graph.nodes[node].work).sum::<f64>();
        let mut groups: Vec<Group> = Vec::new();
        for query in queries {
            let kept = graph.reached([Part::Query(*query)].into_iter());
            let work = work_of(&mut kept.ones());
            let joint_work = |group: &Group| group.work + work_of(&mut kept.difference(&group.kept));
            let fits = |group: &Group| joint_work(group) <= TOLERATED_WORK * work.min(group.least_work);
            match groups.iter().position(fits).or((groups.len() == MAX_GROUPS).then_some(MAX_GROUPS - 1)) {
                Some(position) => {
                    let group = &mut groups[position];
                    (group.work, group.least_work) = (joint_work(group), work.min(group.least_work));
                    group.kept.union_with(&kept);
                    group.queries.push(*query);
                }
                None => groups.push(Group { queries: vec![*query], kept, work, least_work: work }),
            }
        }
        groups.into_iter().map(|group| group.queries).collect()
    }
}
