//! Writes a network out for a person to read, with the guards that order outcomes, interaction and movement.

use std::fmt::{Display, Formatter, Result};

use super::*;

impl Display for Network {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let printer = Printer(&self.world);
        writeln!(f, "// any_outcome: some agent has an edge to an outcome")?;
        writeln!(f, "// any_step: some agent has another edge that takes no time")?;
        for Space { name, map: Topology { graph, .. }, .. } in &self.world.spaces {
            writeln!(f, "\nspace {name}: {} places, {} links", graph.places(), graph.connected_pairs())?;
        }
        writeln!(f, "\nenvironment {{")?;
        self.environment.vars.iter().try_for_each(|var| write_var(f, printer, &self.world[*var]))?;
        if !self.environment.init.is_empty() {
            writeln!(f, "  init {}", printer.block(&self.environment.init))?;
        }
        for (space, timer) in &self.environment.timers {
            let each = space.map_or(String::new(), |space| format!("in each place of {}: ", self.world[space].name));
            writeln!(f, "  {each}every {}", timed(printer, timer))?;
        }
        writeln!(f, "}}")?;
        self.automata.iter().try_for_each(|automaton| write_automaton(f, printer, automaton))
    }
}

fn write_var(f: &mut Formatter, printer: Printer, var: &Var) -> Result {
    let owner = var.owner.ty().filter(|ty| !matches!(ty, Type::Agent(_)));
    let each = owner.map_or(String::new(), |owner| format!("   // for each {}", printer.ty(&owner)));
    let initial = var.initial.as_ref().map_or(String::new(), |initial| format!(" = {}", printer.expr(initial)));
    if var.is_clock {
        return writeln!(f, "  clock {};{each}", var.name);
    }
    writeln!(f, "  var {}: {}{initial};{each}", var.name, printer.ty(&var.ty))
}

fn write_automaton(f: &mut Formatter, printer: Printer, automaton: &Automaton) -> Result {
    let (world, class) = (printer.0, &printer.0[automaton.class]);
    let name = |location: LocationId| automaton.locations[location].name.as_str();
    let space = class.space.map_or(String::new(), |space| format!(" in {}", world[space].name));
    writeln!(f, "\nautomaton {}{space}, {} deployed {{", class.name, class.size)?;
    let mut vars = world.vars.iter().filter(|var| var.owner == Owner::Agent(automaton.class));
    vars.try_for_each(|var| write_var(f, printer, var))?;
    let shown = 0..automaton.dormant() + usize::from(class.has_dormant);
    writeln!(f, "  locations {};", shown.map(name).collect::<Vec<_>>().join(", "))?;

    section(f, "outcomes: the first that holds", !automaton.outcomes.is_empty())?;
    for location in automaton.locations.iter().filter(|location| location.admits_outcomes()) {
        let waits = location
            .choices
            .iter()
            .map(|(choice, _)| format!("!({}) && ", enabled(printer, choice)))
            .collect::<String>();
        for rule in &automaton.outcomes {
            let body = ending(printer, &[&location.abort[..], &rule.body].concat());
            writeln!(
                f,
                "  {} -> {} when {waits}{}{body}",
                location.name,
                name(rule.to),
                printer.conjunct(&rule.guard)
            )?;
        }
    }

    section(f, "interaction: the first entry that holds, or a choice by weight", !automaton.entries.is_empty())?;
    for entry in &automaton.entries {
        let armed = entry.armed.map_or(String::new(), |armed| format!(" && {}", world[armed].name));
        let (guard, body) = (also(printer, &entry.guard), ending(printer, &entry.body));
        writeln!(f, "  in_place -> {} when !any_outcome{armed}{guard}{body}", name(entry.to))?;
        if let Some(armed) = entry.armed.map(|armed| &world[armed].name) {
            let lapsed = also(printer, &entry.guard.clone().negated());
            writeln!(f, "  in_place -> in_place when !any_outcome && !{armed}{lapsed} {{ {armed} = true; }}")?;
        }
    }
    for location in &automaton.locations {
        for (Choice { guard, weight: share, body }, to) in &location.choices {
            let (guard, share) = (also(printer, guard), weight(printer, share));
            writeln!(
                f,
                "  {} -> {} when !any_outcome{guard}{share}{}",
                location.name,
                name(*to),
                ending(printer, body)
            )?;
        }
    }

    let has_timers =
        automaton.locations.iter().any(|location| !location.timers.is_empty()) || !automaton.timers.is_empty();
    section(f, "time: only while !any_outcome && !any_step", has_timers || automaton.moves.is_some())?;
    if let Some(moves) = &automaton.moves {
        writeln!(f, "  stay {};", printer.delay(&moves.stay))?;
        for MoveRule { guard, weight: share, departure } in &moves.rules {
            let (body, to) = &moves.departures[*departure];
            let rule = format!("{}{}{}", when(printer, guard), weight(printer, share), ending(printer, body));
            writeln!(f, "  in_place -> {} after stay for {} in neighbors(here){rule}", name(*to), world[moves.to])?;
        }
    }
    for location in &automaton.locations {
        for (timer, to) in &location.timers {
            writeln!(f, "  {} -> {} after {}", location.name, name(*to), timed(printer, timer))?;
        }
    }
    automaton.timers.iter().try_for_each(|timer| writeln!(f, "  every {}", timed(printer, timer)))?;
    writeln!(f, "}}")
}

fn section(f: &mut Formatter, title: &str, is_present: bool) -> Result {
    if is_present { writeln!(f, "\n  // {title}") } else { Ok(()) }
}

fn timed(printer: Printer, timer: &Timer) -> String {
    format!("{}{}{}", printer.delay(&timer.delay), when(printer, &timer.guard), ending(printer, &timer.body))
}

fn enabled(printer: Printer, choice: &Choice) -> String {
    printer.expr(&allows(&choice.guard, &choice.weight))
}

fn when(printer: Printer, guard: &Expr) -> String {
    if guard.as_const() == Some(1) { String::new() } else { format!(" when {}", printer.expr(guard)) }
}

fn also(printer: Printer, guard: &Expr) -> String {
    if guard.as_const() == Some(1) { String::new() } else { format!(" && {}", printer.conjunct(guard)) }
}

fn weight(printer: Printer, weight: &Expr) -> String {
    if weight.as_real() == Some(1.0) { String::new() } else { format!(" weight {}", printer.expr(weight)) }
}

fn ending(printer: Printer, body: &Block) -> String {
    if body.is_empty() { ";".to_owned() } else { format!(" {}", printer.block(body)) }
}
