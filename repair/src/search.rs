//! Tries sets of edits by size, each meeting the conflicts of the smaller sets that it extends.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use rayon::prelude::*;

use crate::Repairs;
use crate::conflict::{Conflict, Range};
use crate::edit::{Edit, Kind, SpaceEdit};
use crate::judge::{Judge, Judgement};
use crate::offer::Offer;
use crate::vacuity::Vacuity;

/// Candidates are checked this many at a time, whatever the threads, so that the outcome does not depend on them.
const BATCH: usize = 32;
/// The quick pass tries only so many last edits for each candidate, so that a hopeless one does not hold it up.
const FIRST_TRIES: usize = 8;
/// Once there is a repair, how many more candidates are checked for others; more if all so far are vacuous.
const FURTHER_CHECKS: u64 = 256;
const FURTHER_CHECKS_IF_VACUOUS: u64 = 2048;
/// The conflicts of further candidates are worked out again when they are needed.
const MAX_REMEMBERED: usize = 20_000;

/// When a search gives up.
#[derive(Clone, Copy)]
pub struct Limits {
    /// The most edits in a repair.
    pub edits: usize,
    /// The most candidates to check for each number of edits.
    pub checks: u64,
    /// The search may stop at this many repairs, or soon after the first. Without it, it finds all of the smallest size.
    pub wanted: Option<usize>,
}

/// How far a search is, for another thread to show.
#[derive(Default)]
pub struct Progress {
    /// The number of edits that is being tried.
    pub size: AtomicUsize,
    /// The candidates checked so far.
    pub checks: AtomicU64,
}

type Candidate = Vec<Edit>;
type Conflicts = Vec<Arc<Conflict>>;

enum Stop {
    Enough,
    Limit,
    Interrupted,
}

struct Search<'a> {
    judge: &'a Judge<'a>,
    offer: &'a Offer,
    limits: Limits,
    progress: &'a Progress,
    remembered: HashMap<Candidate, Conflicts>,
    found: Vec<(Candidate, Option<Vacuity>)>,
    checks: u64,
    undecided: u64,
    first_found_at: u64,
    /// The rest is for the size at hand.
    range: Range,
    last_check: u64,
    seen: HashSet<Candidate>,
    pending: Vec<Candidate>,
    is_cut: bool,
}

pub fn search(judge: &Judge, offer: &Offer, limits: Limits, progress: &Progress) -> Repairs {
    let (remembered, found, seen, pending) = Default::default();
    let (checks, undecided, first_found_at, last_check, is_cut) = Default::default();
    let mut search = Search {
        judge,
        offer,
        limits,
        progress,
        remembered,
        found,
        checks,
        undecided,
        first_found_at,
        range: Range::Near,
        last_check,
        seen,
        pending,
        is_cut,
    };
    let root = match judge.judge(&[]) {
        Judgement::Fails(conflicts) => conflicts,
        _ => Vec::new(),
    };
    let (mut none_up_to, mut has_all, mut was_cut) = (0, false, false);
    for size in 1..=limits.edits {
        let ending = search.try_size(size, &root);
        has_all = ending.is_continue() && !search.is_cut && search.undecided == 0;
        if !search.found.is_empty() || matches!(ending, Break(Stop::Interrupted)) {
            break;
        }
        was_cut |= ending.is_break() || search.is_cut;
        none_up_to += usize::from(has_all && none_up_to + 1 == size);
    }
    let Search { mut found, checks, undecided, .. } = search;
    let smallest = found.iter().map(|(edits, _)| edits.len()).min();
    found.retain(|(edits, _)| Some(edits.len()) == smallest);
    found.sort_by_cached_key(|(edits, vacuity)| {
        let mut costs = Vec::from_iter(edits.iter().map(|edit| cost(judge, *edit)));
        costs.sort_by_key(|cost| Reverse(*cost));
        (vacuity.is_some(), costs, edits.clone())
    });
    let found = found.into_iter().map(|(edits, vacuity)| judge.repair(edits, vacuity)).collect();
    Repairs { found, none_up_to, has_all, checks, undecided, was_cut }
}

/// Its kind, and for a new link how long it is. The bits of lengths are ordered as the lengths are.
fn cost(judge: &Judge, edit: Edit) -> (Kind, u64) {
    let Edit::Space(space, SpaceEdit::AddLink(way)) = edit else { return (edit.kind(), 0) };
    (edit.kind(), judge.inventory.spaces[space].straight_length(way).map_or(0, f64::to_bits))
}

fn extended(chosen: &[Edit], edit: Edit) -> Candidate {
    let mut candidate = [chosen, &[edit]].concat();
    candidate.sort();
    candidate
}

impl Search<'_> {
    fn try_size(&mut self, size: usize, root: &Conflicts) -> ControlFlow<Stop> {
        self.progress.size.store(size, Relaxed);
        (self.last_check, self.is_cut) = (self.checks.saturating_add(self.limits.checks), false);
        self.seen.clear();
        self.pending.clear();
        for range in [Range::Near, Range::Whole] {
            self.range = range;
            self.seen.retain(|candidate| candidate.len() == size);
            self.extend(&[], root, size)?;
            self.flush()?;
        }
        Continue(())
    }

    /// Tries all ways to add exactly `missing` edits.
    fn extend(&mut self, chosen: &[Edit], conflicts: &Conflicts, missing: usize) -> ControlFlow<Stop> {
        self.may_go_on()?;
        let (influence, range) = (&self.judge.influence, self.range);
        let mut to_meet: Vec<&Conflict> = conflicts.iter().map(|conflict| &**conflict).collect();
        if missing > 1 {
            // Any one conflict needs an edit, and the order of the edits does not matter.
            to_meet = Vec::from_iter(to_meet.into_iter().min_by_key(|conflict| conflict.breadth()));
        }
        let choice = self.offer.meeting(self.judge, chosen, &to_meet, range);
        let mut edits = choice.edits;
        self.is_cut |= choice.is_cut && range == Range::Whole;
        let meets = |conflict: &Arc<Conflict>, edit: Edit| conflict.is_met_by(edit, influence, range);
        edits.sort_by_cached_key(|edit| {
            (conflicts.iter().filter(|conflict| !meets(conflict, *edit)).count(), cost(self.judge, *edit))
        });
        if missing == 1 {
            if range == Range::Near && !chosen.is_empty() {
                edits.truncate(FIRST_TRIES);
            }
            return edits.into_iter().try_for_each(|edit| self.submit(extended(chosen, edit)));
        }
        if range == Range::Whole && !to_meet.iter().any(|conflict| matches!(conflict, Conflict::Hopeless)) {
            edits.extend(self.offer.additions(chosen));
        }
        for batch in edits.chunks(BATCH) {
            let candidates = batch.iter().map(|edit| (*edit, extended(chosen, *edit)));
            let (last_edits, candidates): (Vec<Edit>, Vec<Candidate>) =
                candidates.filter(|(_, candidate)| self.seen.insert(candidate.clone())).unzip();
            let learnt = self.check(&candidates)?;
            for ((edit, candidate), mut own) in last_edits.into_iter().zip(&candidates).zip(learnt) {
                own.extend(conflicts.iter().filter(|conflict| !meets(conflict, edit)).cloned());
                self.extend(candidate, &own, missing - 1)?;
            }
            self.flush()?;
        }
        Continue(())
    }

    fn submit(&mut self, candidate: Candidate) -> ControlFlow<Stop> {
        if self.seen.insert(candidate.clone()) {
            self.pending.push(candidate);
        }
        if self.pending.len() < BATCH { Continue(()) } else { self.flush() }
    }

    fn flush(&mut self) -> ControlFlow<Stop> {
        let batch = std::mem::take(&mut self.pending);
        self.check(&batch).map_continue(drop)
    }

    /// The conflicts of each candidate. Those that are repairs are noted.
    fn check(&mut self, candidates: &[Candidate]) -> ControlFlow<Stop, Vec<Conflicts>> {
        if !candidates.is_empty() {
            self.may_go_on()?;
        }
        let judge =
            |candidate: &Candidate| self.remembered.get(candidate).ok_or_else(|| self.judge.judge(candidate)).cloned();
        let judgements: Vec<Result<Conflicts, Judgement>> = candidates.par_iter().map(judge).collect();
        let mut learnt = Vec::new();
        for (candidate, judgement) in candidates.iter().zip(judgements) {
            learnt.push(judgement.unwrap_or_else(|judgement| self.note(candidate, judgement)));
        }
        self.progress.checks.store(self.checks, Relaxed);
        if self.judge.observer.cancel.load(Relaxed) { Break(Stop::Interrupted) } else { Continue(learnt) }
    }

    fn note(&mut self, candidate: &Candidate, judgement: Judgement) -> Conflicts {
        self.checks += 1;
        let is_interrupted = self.judge.observer.cancel.load(Relaxed);
        let mut conflicts = Vec::new();
        match judgement {
            Judgement::Fails(own) => conflicts = own,
            // An interruption may have hidden that it is vacuous.
            _ if is_interrupted => {}
            Judgement::Undecided => self.undecided += 1,
            Judgement::Repairs(_) if self.found.iter().any(|(edits, _)| edits == candidate) => {}
            Judgement::Repairs(vacuity) => {
                self.first_found_at = if self.found.is_empty() { self.checks } else { self.first_found_at };
                self.found.push((candidate.clone(), vacuity));
            }
        }
        if candidate.len() < self.limits.edits && self.remembered.len() < MAX_REMEMBERED {
            self.remembered.insert(candidate.clone(), conflicts.clone());
        }
        conflicts
    }

    fn may_go_on(&self) -> ControlFlow<Stop> {
        let real = self.found.iter().filter(|(_, vacuity)| vacuity.is_none()).count();
        let further = if real == 0 { FURTHER_CHECKS_IF_VACUOUS } else { FURTHER_CHECKS };
        // A small search is finished even so, as it then can rank all.
        let has_enough =
            |wanted| self.checks >= self.first_found_at + further || real >= wanted && self.checks >= FURTHER_CHECKS;
        if self.judge.observer.cancel.load(Relaxed) {
            Break(Stop::Interrupted)
        } else if !self.found.is_empty() && self.limits.wanted.is_some_and(has_enough) {
            Break(Stop::Enough)
        } else if self.checks >= self.last_check {
            Break(Stop::Limit)
        } else {
            Continue(())
        }
    }
}
