//! Whether every protocol can always come to an end, and whether any run can fault.

use cpss_compiler::Network;
use cpss_compiler::integrate::{IN_PLACE, LocationKind};
use cpss_compiler::model::*;
use cpss_grammar::{Code, Diagnostic, Span};
use cpss_runtime::Observer;

use crate::{Failure, Outcome, Settings, Verdict, verify};

/// One agent and one of its protocols.
#[derive(Clone, Copy)]
struct Case {
    class: ClassId,
    agent: u32,
    protocol: ProtocolId,
    span: Span,
}

/// Warns of each protocol in which an agent can wait for ever, with a trace. Fails with the first fault that a run can meet.
pub fn inspect(network: &Network, settings: Settings, observer: &Observer) -> Outcome<Vec<Failure>> {
    let mut cases = Vec::new();
    for automaton in &network.automata {
        for entry in &automaton.entries {
            let LocationKind::State { protocol, .. } = automaton.locations[entry.to].kind else { continue };
            cases.extend((0..network.world[automaton.class].size).map(|agent| Case {
                class: automaton.class,
                agent,
                protocol,
                span: entry.span,
            }));
        }
    }
    // Any query makes the engines look for faults.
    let trivial = query(Ctl::Atom(Expr::bool(true, Span::default())));
    let queries: Vec<Query> = cases.iter().map(|case| query(can_leave(case.is_inside()))).chain([trivial]).collect();
    let verdicts = verify(network, &queries.iter().collect::<Vec<_>>(), settings, observer)?;
    if let Some(Verdict::Unknown(reason)) = verdicts.last() {
        return Ok(vec![Failure {
            error: Diagnostic::new(Code::NotInspected, format!("`--deep` could not check the model: {reason}")),
            trace: None,
        }]);
    }
    let mut warnings: Vec<Failure> = Vec::new();
    for (case, verdict) in cases.into_iter().zip(verdicts) {
        if matches!(verdict, Verdict::Known { holds: true, .. })
            || warnings.iter().any(|earlier| earlier.error.span() == Some(case.span))
        {
            continue;
        }
        let (name, agent) =
            (&network.world.protocols[case.protocol.index()].0, Printer(&network.world).agent(case.class, case.agent));
        let (error, trace) = match case.confirm(network, settings, observer)? {
            Verdict::Known { holds: true, .. } => continue,
            Verdict::Known { trace, .. } => (
                Diagnostic::new(Code::NeverEnds, format!("`{agent}` can wait in `{name}` for ever"))
                    .hint("add an edge with `after` that gives up"),
                trace,
            ),
            Verdict::Unknown(_) => (
                Diagnostic::new(
                    Code::NotInspected,
                    format!("whether `{name}` always ends depends on delays that are not exponential"),
                ),
                None,
            ),
        };
        warnings.push(Failure { error: error.label(case.span, "entered here"), trace });
    }
    Ok(warnings)
}

fn query(formula: Ctl) -> Query {
    Query { name: String::new(), span: Span::default(), kind: QueryKind::Verify(formula) }
}

fn can_leave(states: Expr) -> Ctl {
    Ctl::Globally(Quantifier::All, Box::new(Ctl::Finally(Quantifier::Exists, Box::new(Ctl::Atom(states.negated())))))
}

impl Case {
    fn itself(self) -> Expr {
        Expr::constant(self.agent.into(), Type::Agent(self.class), self.span)
    }

    fn is_inside(self) -> Expr {
        Expr::new(ExprKind::Is(Box::new(self.itself()), Status::Protocol(self.protocol, None)), Type::Bool, self.span)
    }

    /// An agent that ends the protocol and enters it again at once is never seen outside, so a flag shows each end.
    fn confirm(self, network: &Network, settings: Settings, observer: &Observer) -> Outcome<Verdict> {
        let (mut network, span) = (network.clone(), self.span);
        let var =
            network.world.add_var("(has ended an odd number of times)".to_owned(), span, Owner::Global, Type::Bool);
        network.world[var].initial = Some(Expr::bool(false, span));
        network.environment.vars.push(var);
        let flag = network.world.own_var(var, span);
        let toggle = Stmt::assign(
            flag.clone(),
            Expr::compare(
                Comparison::Ne,
                flag.clone(),
                Expr::compare(Comparison::Eq, Expr::me(self.class, span), self.itself()),
            ),
        );
        let inside = network.automata[self.class.index()]
            .locations
            .iter_mut()
            .filter(|location| location.has_status(Status::Protocol(self.protocol, None)));
        inside
            .flat_map(|location| &mut location.choices)
            .filter(|(_, to)| *to == IN_PLACE)
            .for_each(|(choice, _)| choice.body.push(toggle.clone()));
        let formula =
            Ctl::And(Box::new([flag.clone(), flag.negated()].map(|parity| can_leave(self.is_inside().and(parity)))));
        let mut verdict = verify(&network, &[&query(formula)], settings, observer)?.remove(0);
        if let Verdict::Known { trace: Some(trace), .. } = &mut verdict {
            trace.steps.iter_mut().for_each(|changes| changes.retain(|(name, _)| *name != network.world[var].name));
        }
        Ok(verdict)
    }
}
