//! Writes a network for UPPAAL SMC.
//!
//! UPPAAL does not document whether the losers of a race keep their draws, nor what a process without an enabled edge
//! does, so nothing here depends on its race. One process, the Scheduler, draws every step and every delay with
//! `random`, and tells the template of the agent concerned to take the edge. Functions cannot read a process's
//! location, so the state is in global arrays, and so are the monitors that answer the queries.

mod diagram;
mod domain;
mod expression;
mod function;
mod library;
mod life;
mod monitor;
mod settling;
mod space;
mod statement;
mod symbols;
mod template;
mod timers;
mod xml;

use std::collections::{HashMap, HashSet};

use cpss_grammar::Diagnostic;

use self::function::Frame;
use self::symbols::Symbols;
use self::template::Step;
use super::{Export, Request, Target};
use crate::Network;
use crate::analysis::Ranges;
use crate::model::*;

/// UPPAAL copies the whole state at every step, and parses every table when it opens the file.
const MAX_PLACES: usize = 250_000;
const MAX_WORDS: usize = 4_000_000;

struct Writer<'n> {
    network: &'n Network,
    world: &'n World,
    ranges: &'n Ranges<'n>,
    symbols: Symbols<'n>,
    /// The finished functions, each before its callers.
    functions: String,
    written: HashMap<function::Key, String>,
    /// The functions that would do nothing, and so are neither written nor called.
    idle: HashSet<String>,
    frame: Frame,
    /// The edges of each class's template, and of the environment's.
    steps: Vec<Vec<Step>>,
    environment_steps: Vec<Step>,
    /// The greatest value of `step` so far.
    last_step: usize,
    warnings: Vec<Diagnostic>,
}

pub fn export(request: &Request) -> Result<Export, Diagnostic> {
    let (network, world) = (request.network, &request.network.world);
    ensure_fits(world)?;
    let mut writer = Writer {
        network,
        world,
        ranges: &Ranges::new(world, network.blocks()),
        symbols: Symbols::new(network),
        functions: String::new(),
        written: HashMap::new(),
        idle: HashSet::new(),
        frame: Frame::default(),
        steps: vec![Vec::new(); network.automata.len()],
        environment_steps: Vec::new(),
        last_step: library::LAST_STEP,
        warnings: Vec::new(),
    };
    let deploy = writer.deployment();
    writer.outcome_round();
    writer.draw_interaction();
    let queries = writer.monitors(&request.queries);
    writer.timers(&deploy);
    let templates = writer.templates();

    let constants = writer.symbols.constants();
    let Writer { symbols: Symbols { variables, .. }, functions, warnings, .. } = writer;
    let labels = templates.iter().flat_map(diagram::Template::code);
    let code = labels.chain(queries.iter().map(|query| query.text.as_str()));
    let library = library::needed_by(code.chain([variables.as_str(), &functions]));
    let agents: u32 = world.classes.iter().map(|class| class.size).sum();
    // The library comes first, so that no type of the model can clash with the name of one of its locals.
    let sections = [
        ("The Scheduler's state, and helpers", format!("const int AGENTS = {agents};\n\n{library}")),
        ("The model's types and constants", constants),
        ("The model's state", variables),
        ("The model's guards and blocks, and the order of its steps", functions),
    ];
    let declaration = sections.map(|(title, text)| format!("// ---- {title}\n\n{}\n", text.trim_end())).join("\n");
    let header = request.header("", &format!("verifyta {}", request.file("xml")));
    Ok(Export { files: vec![("xml", xml::document(&header, &declaration, &templates, &queries))], warnings })
}

fn ensure_fits(world: &World) -> Result<(), Diagnostic> {
    let advice = "export a smaller instance with `--set`, and answer the large one with `cpss run`";
    if let Some(space) = world.spaces.iter().find(|space| space.map.graph.places() > MAX_PLACES) {
        return Err(Target::Uppaal.refusal(space.span, &format!("a space of more than {MAX_PLACES} places"), advice));
    }
    match world.vars.iter().find(|var| world.words(&var.ty).saturating_mul(world.instances(var.owner)) > MAX_WORDS) {
        Some(var) => {
            Err(Target::Uppaal.refusal(var.span, &format!("a variable of more than {MAX_WORDS} values in all"), advice))
        }
        None => Ok(()),
    }
}
