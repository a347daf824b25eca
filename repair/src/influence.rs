//! How far the effect of an edit can reach. In a plain model it shows only where an agent comes by; `hops`,
//! `count(Space)`, a derived attribute and the like carry it anywhere.
//!
//! This goes by the words of the source, because checking folds such uses into constants. In doubt, it is far.

use std::collections::HashSet;
use std::ops::Range;

use cpss_compiler::Network;
use cpss_grammar::ast::Item;
use cpss_grammar::{Sources, lexemes};

use crate::inventory::{Inventory, Trees};

/// Each reads links that no agent need be near. `sample` chooses among all places or links.
const READ_LINKS: [&str; 4] = ["hops", "distance", "neighbors", "sample"];
/// Each takes an agent to a place without a link.
const RELOCATE: [&str; 3] = ["put", "spawn", "dormant"];
const CUT_PARTS: [&str; 2] = ["restrict", "largest_component"];

pub struct Influence {
    pub spaces: Vec<Reach>,
    /// Whether agents change place only along links.
    pub follows_links: bool,
    /// Whether a move shows as a change of place in the very transition that chooses the link.
    pub moves_show: bool,
    /// Whether the place of the only agent is the whole state.
    pub is_memoryless: bool,
    /// Whether some space is cut out of another.
    pub cuts_parts: bool,
}

pub struct Reach {
    /// Whether a link or a place matters wherever it is.
    pub far_links: bool,
    pub far_places: bool,
    pub labels: Vec<Reading>,
    /// Whether some class has several `move` clauses, so that one link can keep it from taking another.
    pub has_preference: bool,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Reading {
    Never,
    /// Only at the place of an agent, or at the neighbour in a `move`.
    Near,
    Far,
}

/// The tokens of one file.
struct Words<'s> {
    texts: Vec<&'s str>,
    starts: Vec<usize>,
    space_bodies: Vec<Range<usize>>,
}

impl Influence {
    /// Of the queries, only those that are `required` count.
    pub fn new(
        sources: &Sources,
        trees: &Trees,
        network: &Network,
        inventory: &Inventory,
        required: &[String],
    ) -> Influence {
        let files: Vec<Words> =
            sources.files().iter().zip(trees).map(|(file, tree)| Words::new(&file.text, tree, required)).collect();
        let vocabulary: HashSet<&str> = files.iter().flat_map(|file| file.texts.iter().copied()).collect();
        let has_any = |words: &[&str]| words.iter().any(|word| vocabulary.contains(word));
        let (follows_links, cuts_parts) = (!has_any(&RELOCATE), has_any(&CUT_PARTS));
        let is_here_plain = !files.iter().any(|file| file.uses("here").any(|at| file.declares(at)));
        let numbers_places = files.iter().any(|file| {
            file.uses("index").any(|at| file.before(at, 1) == ".")
                || file.uses("every").any(|at| file.is_in_space(at))
                || file.uses("Place").any(|at| file.ranges_over(at))
        });
        let world = &network.world;
        let reach = |(index, space): (usize, &crate::inventory::Space)| {
            let is_domain = files.iter().any(|file| file.uses(&space.name).any(|at| file.ranges_over(at)));
            let is_whole = is_domain && cuts_parts;
            let far_links = is_whole || has_any(&READ_LINKS);
            let reading = |name: &str| {
                let readings = files.iter().flat_map(|file| file.uses(name).map(|at| file.reading(at)));
                match readings.fold(Reading::Never, |most, next| if next > most { next } else { most }) {
                    Reading::Near if is_whole || !follows_links || !is_here_plain => Reading::Far,
                    Reading::Never if is_whole => Reading::Far,
                    reading => reading,
                }
            };
            let mut residents = network
                .automata
                .iter()
                .filter(|automaton| world[automaton.class].space.is_some_and(|id| id.index() == index));
            Reach {
                far_links,
                far_places: far_links || is_domain || numbers_places || !follows_links,
                labels: space.labels.iter().map(|label| reading(&label.name)).collect(),
                has_preference: residents
                    .any(|automaton| automaton.moves.as_ref().is_some_and(|moves| moves.rules.len() > 1)),
            }
        };
        let moves_show = follows_links && !vocabulary.contains("takes");
        let is_memoryless = moves_show
            && world.vars.is_empty()
            && world.classes.iter().map(|class| class.size).sum::<u32>() == 1
            && network.automata.iter().all(|automaton| automaton.entries.is_empty());
        Influence {
            spaces: inventory.spaces.iter().enumerate().map(reach).collect(),
            follows_links,
            moves_show,
            is_memoryless,
            cuts_parts,
        }
    }
}

impl<'s> Words<'s> {
    fn new(text: &'s str, tree: &[Item], required: &[String]) -> Words<'s> {
        let idle = tree.iter().filter_map(|item| match item {
            Item::Query(query) if !required.contains(&query.name.text) => Some(query.value.span.range()),
            _ => None,
        });
        let idle: Vec<Range<usize>> = idle.collect();
        let tokens = lexemes(text).into_iter().filter(|(start, ..)| !idle.iter().any(|query| query.contains(start)));
        let (starts, texts) = tokens.map(|(start, _, end)| (start, &text[start..end])).unzip();
        let whole = |item: &Item| {
            if let Item::Space(space) = item { Some(space.name.span.to(space.body).range()) } else { None }
        };
        Words { texts, starts, space_bodies: tree.iter().filter_map(whole).collect() }
    }

    fn uses(&self, word: &str) -> impl Iterator<Item = usize> {
        (0..self.texts.len()).filter(move |at| self.texts[*at] == word)
    }

    fn before(&self, at: usize, distance: usize) -> &str {
        at.checked_sub(distance).map_or("", |at| self.texts[at])
    }

    fn after(&self, at: usize) -> &str {
        self.texts.get(at + 1).unwrap_or(&"")
    }

    fn is_in_space(&self, at: usize) -> bool {
        self.space_bodies.iter().any(|body| body.contains(&self.starts[at]))
    }

    /// Whether this may bring a name into being.
    fn declares(&self, at: usize) -> bool {
        ["in", ":", "="].contains(&self.after(at))
            || ["to", "from", "via", "place"].contains(&self.before(at, 1))
            || self.before(at, 2) == "contact" && self.before(at, 3) == "on"
    }

    /// Whether the name of a space may stand for all its places here, and not for their type or one of them.
    fn ranges_over(&self, at: usize) -> bool {
        let is_home = self.before(at, 1) == "in" && self.before(at, 3) == "agent" && self.after(at) == "{";
        !is_home && !["space", ":", "->", "of"].contains(&self.before(at, 1)) && ![".", "["].contains(&self.after(at))
    }

    fn reading(&self, at: usize) -> Reading {
        let is_given = ["attr", "link"].contains(&self.before(at, 1)) && ["=", ":", ";"].contains(&self.after(at))
            || ["with", ","].contains(&self.before(at, 1)) && self.after(at) == "=";
        match (self.before(at, 2), self.before(at, 1)) {
            _ if is_given => Reading::Never,
            _ if self.is_in_space(at) => Reading::Far,
            ("here", ".") => Reading::Near,
            (owner, ".") if self.before(at, 3) != "." && self.is_neighbour(owner, at) => Reading::Near,
            _ => Reading::Far,
        }
    }

    /// Whether this is within `move to NAME ...;`, and nothing there binds the name again.
    fn is_neighbour(&self, name: &str, at: usize) -> bool {
        let start = self.texts[..at].iter().rposition(|word| [";", "{", "}"].contains(word)).map_or(0, |end| end + 1);
        let clause = &self.texts[start..at];
        clause.starts_with(&["move", "to", name]) && !clause.windows(2).any(|pair| pair == [name, "in"])
    }
}
