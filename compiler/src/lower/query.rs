//! The routines that monitors call.

use cpss_runtime::bytecode::{ATOM_FINAL, ATOM_TRUE, Op, Operation, Pc, Question, Reg, Statistic, from_real};
use cpss_runtime::stats::Interval;

use super::Lowerer;
use super::assembler::Label;
use super::frame::Watcher;
use crate::analysis::stays;
use crate::explain::Problem;
use crate::model::*;

impl Lowerer<'_> {
    /// Their routines are labels until they are `resolved`.
    pub(super) fn questions(&mut self, queries: &[&Query]) -> Vec<Question> {
        let (mut questions, declared) = (Vec::new(), self.ranges.declared_only());
        for Query { name, kind, .. } in queries {
            // A final value is read at its horizon alone, where the monitor sees every step anyway.
            let is_final = matches!(kind, QueryKind::Expectation { statistic: Statistic::Final, .. });
            let watcher = if is_final { Watcher::Nobody } else { Watcher::Query(1 << (questions.len() % 64)) };
            let mut routine = |expr: &Expr, write: fn(&mut Self, &Expr)| {
                let label = self.asm.label();
                self.begin(label, None, expr.span, format!("query {name}"));
                self.frame.is_run_once = is_final;
                self.watched_by(watcher, |this| write(this, expr));
                label
            };
            questions.push(match kind {
                QueryKind::Probability { path, threshold } => Question::Probability {
                    path: path.map(&mut |guard| routine(guard, Self::atom)),
                    threshold: *threshold,
                },
                QueryKind::Expectation { statistic, horizon, value: expr } => {
                    let value = routine(expr, Self::measure);
                    let bounds = declared.of(expr);
                    let scale = if *statistic == Statistic::Integral { *horizon } else { 1.0 };
                    let range = Interval { low: bounds.low * scale, high: bounds.high * scale };
                    let range = Some(range).filter(|range| (range.high - range.low).is_finite());
                    Question::Expectation { statistic: *statistic, horizon: *horizon, value, range }
                }
                QueryKind::Verify(_) => continue,
            });
        }
        questions
    }

    fn atom(&mut self, guard: &Expr) {
        self.either(guard, |this, arm| {
            let truth = if arm == 1 { ATOM_TRUE } else { 0 };
            this.either(&stays(this.ranges, guard, arm == 1), |this, arm| {
                this.give(truth | if arm == 1 { ATOM_FINAL } else { 0 })
            });
        });
    }

    pub(super) fn measure(&mut self, expr: &Expr) {
        let value = self.value(expr);
        if !self.ranges.of(expr).is_finite() {
            let (size, infinity) = (self.asm.temporary(), self.asm.constant(from_real(f64::INFINITY)));
            self.operate(Operation::AbsReal, size, value, Reg::ZERO, expr.span);
            self.or_fail(expr.span, Problem::Infinite, value, |this, infinite| {
                this.jump_if(Comparison::Eq, size, infinity, true, infinite)
            });
        }
        self.asm.emit(Op::Return { value });
    }
}

pub fn resolved(question: Question, address: &impl Fn(Label) -> Pc) -> Question {
    match question {
        Question::Probability { path, threshold } => {
            Question::Probability { path: path.map(&mut |label| address(*label)), threshold }
        }
        Question::Expectation { statistic, horizon, value, range } => {
            Question::Expectation { statistic, horizon, value: address(value), range }
        }
    }
}
