//! Checks a candidate in full, from the text that it gives.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use cpss_compiler::model::{Ctl, Query, QueryKind};
use cpss_compiler::{Checked, MapCache, Network, Options};
use cpss_exact::{Engine, Failure, Refutation, Verdict};
use cpss_grammar::ast::{Item, Name};
use cpss_grammar::{Code, Diagnostic, Sources, did_you_mean, is_name, lexemes};
use cpss_runtime::Observer;

use crate::conflict::{Conflict, Translator};
use crate::draft::{Draft, Texts};
use crate::edit::{Edit, Kind};
use crate::influence::Influence;
use crate::inventory::{Inventory, Trees, is_call_of, parse_all};
use crate::rewrite::rewrite;
use crate::vacuity::{self, Vacuity};
use crate::{Refusal, Repair, Request};

/// A model that takes more steps than this to go through is left to `verify`, which gives no conflicts.
const MAX_PASSES: u64 = 20_000_000;

pub struct Judge<'a> {
    pub request: &'a Request<'a>,
    pub observer: &'a Observer,
    pub inventory: Inventory,
    pub influence: Influence,
    pub original: Network,
    pub sources: Sources,
    /// The query to repair, and then those that hold.
    pub required: Vec<String>,
    pub holds_already: bool,
    query_file: PathBuf,
    is_small: bool,
    starts_frozen: bool,
    /// One for each thread at work.
    maps: Mutex<Vec<MapCache>>,
}

pub enum Judgement {
    Repairs(Option<Vacuity>),
    /// With what is known of why.
    Fails(Vec<Arc<Conflict>>),
    Undecided,
}

fn claims(network: &Network) -> Vec<&Query> {
    network.queries.iter().filter(|query| matches!(query.kind, QueryKind::Verify(_))).collect()
}

fn is_true(verdict: &Verdict) -> bool {
    matches!(verdict, Verdict::Known { holds: true, .. })
}

fn deadlock_at_start() -> Query {
    Query { name: String::new(), span: Default::default(), kind: QueryKind::Verify(Ctl::Deadlock) }
}

/// Where all states fit, there is no call to try the symbolic engine.
fn states(request: &Request, is_small: bool) -> cpss_exact::Settings {
    cpss_exact::Settings { engine: request.states.engine.or(is_small.then_some(Engine::Explicit)), ..request.states }
}

/// The model's files with the queries that use `name` made blank, and which those are.
fn without_queries_naming(sources: &Sources, name: &str) -> (Texts, Vec<String>) {
    let (mut texts, mut queries) = (Texts::new(), Vec::new());
    for item in parse_all(sources).into_iter().flatten() {
        let Item::Query(query) = item else { continue };
        let (file, value) = (sources.file(query.value.span.file), sources.text(query.value.span));
        if lexemes(value).into_iter().any(|(start, _, end)| value[start..end].trim_matches('"') == name) {
            let tokens = lexemes(&file.text);
            let start = tokens[tokens.partition_point(|token| token.0 < query.name.span.range().start) - 1].0;
            let end = tokens[tokens.partition_point(|token| token.0 < query.value.span.range().end)].2;
            let text = texts.entry(file.path.clone()).or_insert_with(|| file.text.clone());
            text.replace_range(start..end, &" ".repeat(end - start));
            queries.push(query.name.text);
        }
    }
    (texts, queries)
}

/// The name of the `verify` query, where it is declared.
fn declaration<'t>(trees: &'t Trees, wanted: &str) -> Result<&'t Name, Refusal> {
    let declared = trees.iter().flatten().filter_map(|item| match item {
        Item::Query(query) if is_call_of(&query.value, "verify") => Some(&query.name),
        _ => None,
    });
    declared.clone().find(|name| name.text == wanted).ok_or_else(|| {
        let names: Vec<&str> = declared.map(|name| name.text.as_str()).collect();
        let listing = format!("it has {}", if names.is_empty() { "none".to_owned() } else { names.join(", ") });
        let advice = did_you_mean(wanted, names).unwrap_or(listing);
        Refusal::Request(format!("the model has no `verify` query `{wanted}`; {advice}"))
    })
}

impl<'a> Judge<'a> {
    pub fn new(request: &'a Request, observer: &'a Observer) -> Result<Judge<'a>, Refusal> {
        let (mut maps, no_texts) = (MapCache::default(), Texts::new());
        let mut draft = Draft::new(request.files, &no_texts);
        let mut check =
            |draft: &Draft| cpss_compiler::check_with_maps(draft, &request.path, &request.settings, Some(&mut maps));
        let (Checked { sources, mut diagnostics, mut model }, mut postponed) = (check(&draft), Vec::new());
        if let Some(name) = request.new_name.as_ref().filter(|_| model.is_none()) {
            (draft.changed, postponed) = without_queries_naming(&sources, name);
            Checked { diagnostics, model, .. } = check(&draft);
        }
        let Some(original) = model.map(cpss_compiler::integrate) else {
            let errors = diagnostics.into_iter().filter(Diagnostic::is_error);
            return Err(Refusal::Model(sources, errors.map(|error| Failure { error, trace: None }).collect()));
        };
        let trees = parse_all(&sources);
        let inventory = Inventory::new(request.files, &sources, &trees, &original, request.new_name.as_deref());
        let new_name = &inventory.new_name;
        if !is_name(new_name) || inventory.has_node_named(new_name) {
            return Err(Refusal::Request(format!(
                "`{new_name}` cannot name a new place or state: it is in use, or no name"
            )));
        }
        let query = declaration(&trees, &request.query)?;

        let (frozen, mut queries) = (deadlock_at_start(), claims(&original));
        let is_small =
            !matches!(cpss_exact::refute(&original, &[], request.states, MAX_PASSES, observer), Refutation::Unknown);
        queries.push(&frozen);
        let verdicts = match cpss_exact::verify(&original, &queries, states(request, is_small), observer) {
            Ok(verdicts) => verdicts,
            Err(failure) => return Err(Refusal::Model(sources, vec![*failure])),
        };
        let named = || queries.iter().map(|query| &query.name).zip(&verdicts);
        let own = named().find(|(name, _)| **name == request.query).map(|(_, verdict)| verdict);
        let timing = cpss_compiler::analysis::Timing::of(&original);
        // Where only the order of timers leaves it open, edits may still make it true in every order.
        let may_settle = is_small && timing.clock.is_none() && timing.draw.is_none();
        let reads_clock = queries.iter().any(|query| {
            query.name == request.query && cpss_compiler::analysis::Timing::clock_in(&original.world, query).is_some()
        });
        if let Some(Verdict::Unknown(reason)) = own.or(verdicts.last()).filter(|_| !may_settle || reads_clock) {
            return Err(Refusal::Undecided(reason.clone()));
        }
        let held = named().filter(|(name, verdict)| is_true(verdict) && !name.is_empty() && **name != request.query);
        let required: Vec<String> =
            [request.query.clone()].into_iter().chain(held.map(|(name, _)| name.clone())).collect();
        Ok(Judge {
            request,
            observer,
            influence: Influence::new(&sources, &trees, &original, &inventory, &required),
            required,
            holds_already: postponed.is_empty() && own.is_some_and(is_true),
            query_file: sources.file(query.span.file).path.clone(),
            is_small,
            starts_frozen: verdicts.last().is_some_and(is_true),
            maps: Mutex::new(vec![maps]),
            inventory,
            original,
            sources,
        })
    }

    pub fn draft(&self, edits: &[Edit]) -> (Draft<'_>, Vec<String>) {
        let mut draft = Draft::new(self.request.files, &self.inventory.texts);
        let instructions = rewrite(&self.inventory, edits, &mut draft);
        (draft, instructions)
    }

    fn check(&self, draft: &Draft, path: &Path) -> Checked {
        let spare = || self.maps.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let mut maps = spare().pop().unwrap_or_default();
        let checked = cpss_compiler::check_with_maps(draft, path, &self.request.settings, Some(&mut maps));
        spare().push(maps);
        checked
    }

    pub fn network_of(&self, edits: &[Edit]) -> Option<Network> {
        self.check(&self.draft(edits).0, &self.request.path).model.map(cpss_compiler::integrate)
    }

    pub fn repair(&self, edits: Vec<Edit>, vacuity: Option<Vacuity>) -> Repair {
        let (draft, instructions) = self.draft(&edits);
        let steps = edits.iter().map(|edit| self.inventory.describe(*edit)).collect();
        Repair { steps, instructions, changes: draft.changes(), vacuity, edits }
    }

    /// `edits` are sorted.
    pub fn judge(&self, edits: &[Edit]) -> Judgement {
        let (draft, _) = self.draft(edits);
        let Checked { sources, diagnostics, model } = self.check(&draft, &self.request.path);
        let Some(network) = model.map(cpss_compiler::integrate) else {
            let conflicts = diagnostics.iter().filter_map(|error| self.conflict_of(error, &sources, edits));
            return Judgement::Fails(conflicts.map(Arc::new).collect());
        };
        let queries: Vec<&Query> =
            claims(&network).into_iter().filter(|query| self.required.contains(&query.name)).collect();
        let refutation = match self.is_small {
            true => cpss_exact::refute(&network, &queries, self.request.states, MAX_PASSES, self.observer),
            false => Refutation::Unknown,
        };
        let grounds = match refutation {
            Refutation::False(grounds) => grounds,
            Refutation::Fault(Some(grounds)) => vec![grounds],
            Refutation::Fault(None) => return Judgement::Fails(vec![Arc::new(Conflict::Start)]),
            Refutation::None => return self.conclude(draft, &network, true),
            Refutation::Unknown => return self.conclude(draft, &network, false),
        };
        let translator = Translator::new(&self.inventory, &self.influence, &network);
        Judgement::Fails(grounds.iter().flat_map(|grounds| translator.conflicts(grounds)).map(Arc::new).collect())
    }

    fn conflict_of(&self, error: &Diagnostic, sources: &Sources, edits: &[Edit]) -> Option<Conflict> {
        match error.code {
            Code::EndUnreachable | Code::ProtocolShape => Some(Conflict::Protocol),
            // A constant faults, as one does that names a cell which is gone.
            Code::InvalidValue | Code::Fault => Some(Conflict::Start),
            Code::UnknownName if sources.text(error.span()?).contains(&self.inventory.new_name) => {
                Some(Conflict::Missing)
            }
            // Nothing brings back a name that was removed, unless it was only cut out of a part of a space.
            Code::UnknownName
                if edits.iter().any(|edit| edit.kind() == Kind::RemovePlace) && !self.influence.cuts_parts =>
            {
                Some(Conflict::Hopeless)
            }
            _ => None,
        }
    }

    fn conclude(&self, draft: Draft, network: &Network, is_small: bool) -> Judgement {
        match self.confirm(network, is_small) {
            Some(true) => match self.vacuity(draft, is_small) {
                Some(_) if !self.request.allows_vacuous => Judgement::Fails(Vec::new()),
                vacuity => Judgement::Repairs(vacuity),
            },
            Some(false) => Judgement::Fails(Vec::new()),
            None => Judgement::Undecided,
        }
    }

    /// Whether `cpss run` would find no error or fault, and all required queries true. Nothing if one is undecided.
    fn confirm(&self, network: &Network, is_small: bool) -> Option<bool> {
        let (queries, all) = (claims(network), Options { queries: network.queries.iter().collect(), trace: false });
        let verdicts = cpss_exact::verify(network, &queries, states(self.request, is_small), self.observer);
        let (Ok(verdicts), Ok(_)) = (verdicts, cpss_compiler::lower(network, &all)) else { return Some(false) };
        let required = || queries.iter().zip(&verdicts).filter(|(query, _)| self.required.contains(&query.name));
        if required().any(|(_, verdict)| matches!(verdict, Verdict::Known { holds: false, .. })) {
            return Some(false);
        }
        (required().filter(|(_, verdict)| is_true(verdict)).count() == self.required.len()).then_some(true)
    }

    /// For the files of a repair at another path. Returns the network that they make if it is a repair.
    pub fn confirm_at(&self, draft: &Draft, path: &Path) -> Option<Network> {
        let network = cpss_compiler::check(draft, path, &self.request.settings).model.map(cpss_compiler::integrate)?;
        self.confirm(&network, self.is_small)?.then_some(network)
    }

    fn vacuity(&self, mut draft: Draft, is_small: bool) -> Option<Vacuity> {
        let probes = vacuity::add_probes(draft.text_mut(&self.query_file), &self.request.query);
        let network = self.check(&draft, &self.request.path).model.map(cpss_compiler::integrate)?;
        let frozen = deadlock_at_start();
        let mut tests = Vec::from_iter((!self.starts_frozen).then_some((&frozen, Vacuity::Frozen)));
        for probe in probes {
            let query = network.queries.iter().find(|query| query.name == probe.name)?;
            tests.push((query, Vacuity::Premise(probe.premise)));
        }
        let queries = Vec::from_iter(tests.iter().map(|(query, _)| *query));
        let verdicts = cpss_exact::verify(&network, &queries, states(self.request, is_small), self.observer).ok()?;
        tests.into_iter().zip(verdicts).find(|(_, verdict)| is_true(verdict)).map(|((_, vacuity), _)| vacuity)
    }
}
