//! A fault in a run, as a diagnostic.

use cpss_grammar::{Code, Diagnostic, Span};
use cpss_runtime::bytecode::Reg;
use cpss_runtime::{Fault, FaultKind};

use super::{Executable, Problem, rounded};
use crate::model::{Owner, Printer, World};

/// What an instruction belongs to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Site {
    pub span: Span,
    /// The outermost call, if the instruction is in a function or an imported protocol.
    pub caller: Option<Span>,
    /// The register with the agent, place or link that is acting.
    pub actor: Option<(Owner, Reg)>,
    /// What it means if this check fails, and the register with the offending value.
    pub problem: Option<(Problem, Reg)>,
}

impl Executable {
    /// Says what went wrong, where, for whom and when. `world` is that of the network that was lowered.
    pub fn explain_fault(&self, world: &World, fault: &Fault) -> Diagnostic {
        let site = self.sites[fault.pc as usize];
        let read = |register: Reg| fault.registers[usize::from(register.0)];
        let checked = site.problem.filter(|_| fault.kind == FaultKind::Check);
        let (problem, value) = checked.unwrap_or((Problem::Arithmetic(fault.kind), Reg::ZERO));
        let actor = site.actor.and_then(|(owner, register)| Some(Printer(world).value(read(register), &owner.ty()?)));
        let actor = actor.map_or(String::new(), |actor| format!("for `{actor}` "));
        let error = Diagnostic::new(Code::Fault, problem.describe(world, read(value)))
            .label(site.span, format!("{actor}at time {}", rounded(fault.time)))
            .prefer_hint(problem.hint().map(String::from));
        site.caller.into_iter().fold(error, |error, caller| error.label(caller, "in this call"))
    }
}
