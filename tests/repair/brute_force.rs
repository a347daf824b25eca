//! Compares the search with trying every set of edits, on small generated models.
//!
//! This side shares no code with `cpss-repair`: it edits a graph of its own, and prints each model afresh.
//! `CPSS_REPAIR_MODELS` sets how many models are tried.

use std::collections::BTreeSet;

use cpss_exact::{Engine, Verdict};
use cpss_repair::{Limits, Problem, Progress, Request};
use cpss_runtime::Observer;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;
use rayon::prelude::*;

const PLACES: usize = 4;
const ADDED: usize = PLACES;
const MAX_EDITS: usize = 2;
const STATES: cpss_exact::Settings = cpss_exact::Settings { engine: Some(Engine::Explicit), ..crate::common::EXACTLY };

const BEHAVIOURS: [&str; 12] = [
    "",
    "",
    "move to n when !n.lit;",
    "move to n when n.lit; move to n;",
    "move to n takes exponential(rate = 1);",
    "move to n when hops(n, P1) <= hops(here, P1);",
    "move to n when count(neighbors(n)) > 1;",
    "on arrive { if here.lit { put self at P1; } }",
    "var key = false; move to n when key || n != P1; on arrive { key = key || here.lit; }",
    "var steps: 0..2 = 0; on arrive { if here.lit { steps += 1; } else { steps = 0; } }",
    "move to n when !any(p in S: p.lit && p != here);",
    "} mission for Robot { success Done when here.lit;",
];

#[derive(Clone)]
struct Model {
    places: BTreeSet<usize>,
    links: BTreeSet<(usize, usize)>,
    lit: BTreeSet<usize>,
    two_way: bool,
    rest: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Edit {
    Split(usize, usize),
    Hang(usize),
    Flip(usize),
    Link(usize, usize),
    Unlink(usize, usize),
    Remove(usize),
}

fn formula(rng: &mut Rng, depth: u32) -> String {
    if depth == 0 {
        let atoms =
            ["r at P0", "r at P1", "r at P1", "r.here == P2", "r.here.lit", "r.here.lit", "deadlock", "r.active"];
        return format!("{}({})", ["", "", "!"].choose(rng).unwrap(), atoms.choose(rng).unwrap());
    }
    let (first, depth) = (formula(rng, depth - 1), rng.random_range(0..depth));
    let second = formula(rng, depth);
    match *["AX", "EX", "AF", "EF", "EF", "AG", "AG", "EG", "AU", "EU", "&&", "&&", "||", "=>"].choose(rng).unwrap() {
        until @ ("AU" | "EU") => format!("{until}({second}, {first})"),
        connective @ ("&&" | "||" | "=>") => format!("({first} {connective} {second})"),
        operator => format!("{operator}({first})"),
    }
}

impl Model {
    fn generate(seed: u64) -> Model {
        let rng = &mut Rng::seed_from_u64(seed);
        let two_way = rng.random_bool(0.4);
        let pairs = (0..PLACES).flat_map(|from| (0..PLACES).map(move |to| (from, to)));
        let mut links: BTreeSet<_> =
            pairs.filter(|(from, to)| (!two_way || from <= to) && rng.random_bool(0.25)).collect();
        links.insert((0, rng.random_range(1..PLACES)));
        let lit = (0..PLACES).filter(|_| rng.random_bool(0.3)).collect();
        let other = ["", "", "", "deploy other: Robot at P1;", "deploy other: Robot at pick(S);"].choose(rng).unwrap();
        let rest = format!(
            "agent Robot in S {{ stay exponential(rate = 1); {} }}\ndeploy r: Robot at P0; {other}\n\
             query q = verify({} && {});\nquery k = verify({});\n",
            BEHAVIOURS.choose(rng).unwrap(),
            formula(rng, 2),
            formula(rng, 1),
            formula(rng, 2),
        );
        Model { places: (0..PLACES).collect(), links, lit, two_way, rest }
    }

    fn text(&self) -> String {
        let arrow = if self.two_way { "<->" } else { "->" };
        let places =
            self.places.iter().map(|place| format!("place P{place} with lit = {};\n", self.lit.contains(place)));
        let links = self.links.iter().map(|(from, to)| format!("P{from} {arrow} P{to};\n"));
        format!("space S {{\nattr lit = false;\n{}}}\n{}", places.chain(links).collect::<String>(), self.rest)
    }

    /// Nothing if the model has an error or can fault.
    fn verdicts(&self) -> Option<Vec<bool>> {
        let model =
            cpss_compiler::check(&[("m.cpss", self.text().as_str())].as_slice(), "m.cpss".as_ref(), &[]).model?;
        let network = cpss_compiler::integrate(model);
        let verdicts =
            cpss_exact::verify(&network, &Vec::from_iter(&network.queries), STATES, &Observer::default()).ok()?;
        Some(verdicts.iter().map(|verdict| matches!(verdict, Verdict::Known { holds: true, .. })).collect())
    }

    fn key(&self, from: usize, to: usize) -> (usize, usize) {
        if self.two_way { (from.min(to), from.max(to)) } else { (from, to) }
    }

    /// In the order in which they are applied.
    fn edits(&self) -> Vec<Edit> {
        let mut edits = Vec::from_iter(self.links.iter().map(|(from, to)| Edit::Split(*from, *to)));
        edits.extend((0..PLACES).map(Edit::Hang).chain((0..=ADDED).map(Edit::Flip)));
        let pairs = (0..=ADDED).flat_map(|from| (0..=ADDED).map(move |to| (from, to)));
        let absent = pairs
            .filter(|&(from, to)| from != to && self.key(from, to) == (from, to) && !self.links.contains(&(from, to)));
        edits.extend(absent.map(|(from, to)| Edit::Link(from, to)));
        edits.extend(self.links.iter().map(|(from, to)| Edit::Unlink(*from, *to)).chain((0..PLACES).map(Edit::Remove)));
        edits
    }

    /// Nothing if an edit does not apply, or would be undone by a later one.
    fn edited(&self, edits: &[Edit]) -> Option<Model> {
        let (mut model, mut touched) = (self.clone(), BTreeSet::new());
        for edit in edits {
            let (applies, ends) = match *edit {
                Edit::Split(from, to) => {
                    model.links.extend([self.key(from, ADDED), self.key(ADDED, to)]);
                    (model.places.insert(ADDED) && model.links.remove(&(from, to)), [from, to])
                }
                Edit::Hang(from) => (model.places.insert(ADDED) && model.links.insert((from, ADDED)), [from; 2]),
                Edit::Flip(place) => (model.lit.remove(&place) || model.lit.insert(place), [place; 2]),
                Edit::Link(from, to) => (model.links.insert((from, to)), [from, to]),
                Edit::Unlink(from, to) => (model.links.remove(&(from, to)), [from, to]),
                Edit::Remove(place) => {
                    model.links.retain(|(from, to)| *from != place && *to != place);
                    (!touched.contains(&place), [place; 2])
                }
            };
            if !applies || !ends.iter().all(|end| model.places.contains(end)) {
                return None;
            }
            model.places.retain(|place| *edit != Edit::Remove(*place));
            touched.extend(ends);
        }
        Some(model)
    }

    /// The size of the smallest repairs, and how many there are.
    fn by_brute_force(&self, keeps_other: bool) -> Option<(usize, usize)> {
        let edits = self.edits();
        let is_repair = |set: &&Vec<Edit>| {
            self.edited(set)
                .and_then(|model| model.verdicts())
                .is_some_and(|holds| holds[0] && (holds[1] || !keeps_other))
        };
        let singles = edits.iter().map(|edit| vec![*edit]).collect();
        let pairs =
            edits.iter().enumerate().flat_map(|(at, first)| edits[at + 1..].iter().map(|second| vec![*first, *second]));
        let sets: [Vec<Vec<Edit>>; MAX_EDITS] = [singles, pairs.collect()];
        (1..).zip(sets).map(|(size, sets)| (size, sets.iter().filter(is_repair).count())).find(|(_, count)| *count > 0)
    }

    fn by_search(&self) -> Option<(usize, usize)> {
        let (text, observer) = (self.text(), Observer::default());
        let files = [("m.cpss", text.as_str())];
        let files = files.as_slice();
        let request = Request { states: STATES, ..crate::request(&files, "m.cpss".into()) };
        let Ok(problem) = Problem::new(&request, &observer) else { panic!("refused:\n{text}") };
        let repairs = problem.search(Limits { edits: MAX_EDITS, checks: u64::MAX, wanted: None }, &Progress::default());
        assert!(repairs.has_all, "{text}");
        repairs.found.first().map(|repair| (repair.steps.len(), repairs.found.len()))
    }
}

#[test]
fn the_size_and_number_of_smallest_repairs_are_those_of_brute_force() {
    let count = std::env::var("CPSS_REPAIR_MODELS").map_or(150, |count| count.parse().unwrap());
    let compare = |seed: u64| {
        let model = Model::generate(seed);
        let verdicts = model.verdicts().filter(|holds| !holds[0])?;
        let expected = model.by_brute_force(verdicts[1]);
        assert_eq!(model.by_search(), expected, "seed {seed}:\n{}", model.text());
        Some(expected.map_or(0, |(size, _)| size))
    };
    let sizes: Vec<usize> = (0..count).into_par_iter().filter_map(compare).collect();
    let counts = [1, 2, 0].map(|size| sizes.iter().filter(|found| **found == size).count());
    println!("models that need one edit, two, and more: {counts:?}");
    assert!(counts.iter().all(|count| *count >= 10), "{counts:?}");
}
