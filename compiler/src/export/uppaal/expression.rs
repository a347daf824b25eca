//! Expressions. Each becomes a text that binds as tightly as a name and assigns nothing of the model's, after the
//! statements that it needs. The text of an array is the name of its storage.

use cpss_runtime::bytecode::{Distribution, Operation};

use super::Writer;
use super::function::{Key, bare, cell};
use super::symbols::{int, narrower_range, real};
use crate::analysis::Effects;
use crate::model::*;

impl Writer<'_> {
    pub(super) fn value(&mut self, expr: &Expr) -> String {
        crate::with_stack(|| self.translate(expr))
    }

    fn translate(&mut self, expr: &Expr) -> String {
        match &expr.kind {
            ExprKind::Const(word) => {
                let value = self.symbols.value(*word, &expr.ty);
                if value.starts_with('-') { format!("({value})") } else { value }
            }
            ExprKind::Table(words) => self.symbols.table("table", &expr.ty, words.to_vec()),
            ExprKind::List(_) | ExprKind::Filled(_) => self.copy_of(expr, &expr.ty),
            ExprKind::Me => self.frame.me.clone(),
            ExprKind::Now => "now".to_owned(),
            ExprKind::Var(..) if self.world.is_clock(expr) => format!("(now - {})", self.storage(expr, false)),
            ExprKind::Local(_) | ExprKind::Var(..) | ExprKind::Index(_) => self.storage(expr, expr.ty.is_array()),
            ExprKind::Attr(attr, owner) => format!("{}[{}]", self.symbols.attr(*attr), bare(&self.value(owner))),
            ExprKind::GridPlace(pair) => self.grid_place(expr.space(), pair),
            ExprKind::Member(group, index) => {
                let (members, position) = (&self.world[*group].members, self.value(index));
                shifted(&self.within(index, position, 0, members.len() as i32 - 1), members.start.into())
            }
            ExprKind::PlaceOf(agent) => {
                let index = self.deployed(agent, false);
                format!("{}[{}]", self.symbols.classes[agent.class().index()].here, bare(&index))
            }
            ExprKind::At(pair) => {
                let (agent, place) = (self.steady(&pair[0], &pair[1]), self.value(&pair[1]));
                self.is_at(pair[0].class(), &agent, &place)
            }
            ExprKind::Is(agent, status) => {
                let index = self.steady(agent, agent);
                self.has_status(agent.class(), &index, *status)
            }
            ExprKind::Retype(inner) => self.value(inner),
            ExprKind::Unwrap(inner) => format!("some({})", bare(&self.value(inner))),
            ExprKind::Not(inner) => format!("!{}", self.value(inner)),
            ExprKind::And(pair) => self.connective(pair, "&&", ""),
            ExprKind::Or(pair) => self.connective(pair, "||", "!"),
            ExprKind::Conditional(parts) => self.conditional(parts, &expr.ty),
            ExprKind::Compare(comparison, pair) => joined(&self.operands(&**pair), comparison.symbol()),
            ExprKind::CompareTime(comparison, pair) => self.compare_time(*comparison, pair),
            ExprKind::Compute(operation, operands) => {
                let texts = self.operands(operands);
                self.compute(*operation, operands, &texts)
            }
            ExprKind::Hops(pair) | ExprKind::Distance(pair) => {
                let function = self.metric(pair[0].space(), expr.ty == Type::Real);
                applied(&function, &self.operands(&**pair))
            }
            ExprKind::Aggregate(fold, binder, body) => self.aggregate(*fold, binder, body, &expr.ty),
            ExprKind::Pick(binder, weight) => self.pick(binder, weight.as_deref()),
            ExprKind::Flip(probability) => applied("flip", &[self.value(probability)]),
            ExprKind::Draw(delay) => self.draw(delay),
            ExprKind::Call(function, args) => self.call(*function, args),
            ExprKind::Coordinate(..) | ExprKind::Invalid => unreachable!("a network holds only concrete, valid code"),
        }
    }

    /// Where a variable, a local or an element is kept. If `pin` is set, that stays so whatever is assigned afterwards.
    pub(super) fn storage(&mut self, expr: &Expr, pin: bool) -> String {
        match &expr.kind {
            ExprKind::Local(local) => self.frame.locals[local].clone(),
            ExprKind::Var(var, None) => self.symbols.vars[var.index()].clone(),
            ExprKind::Var(var, Some(owner)) => {
                let is_preset = self.world[*var].initial.as_ref().is_some_and(Expr::is_literal);
                let instance = if is_preset { self.operand(owner, pin) } else { self.deployed(owner, pin) };
                cell(&self.symbols.vars[var.index()], self.world[*var].owner, &instance)
            }
            ExprKind::Index(pair) => {
                let array = crate::with_stack(|| self.storage(&pair[0], pin || self.writes(&pair[1])));
                let first = if let Type::Array { index, .. } = &pair[0].ty { index.first_index() } else { 0 };
                format!("{array}[{}]", bare(&shifted(&self.operand(&pair[1], pin), -first)))
            }
            _ => self.value(expr),
        }
    }

    pub(super) fn writes(&self, expr: &Expr) -> bool {
        let is_writer = |function: FunctionId| self.world[function].effects.write.is_some();
        expr.contains(&|part| matches!(part.kind, ExprKind::Call(function, _) if is_writer(function)))
    }

    /// If `pin` is set, a text whose value never changes.
    pub(super) fn operand(&mut self, expr: &Expr, pin: bool) -> String {
        let text = self.value(expr);
        match expr.kind {
            ExprKind::Const(_) | ExprKind::Me => text,
            _ if pin => self.local_with("value", &expr.ty.widened(), &text),
            _ => text,
        }
    }

    /// A text that may be evaluated several times, and after `later`.
    fn steady(&mut self, expr: &Expr, later: &Expr) -> String {
        self.operand(expr, Effects::of(self.world, expr).chance.is_some() || self.writes(later))
    }

    /// The values as they were when each was evaluated, from left to right.
    pub(super) fn operands(&mut self, exprs: &[Expr]) -> Vec<String> {
        let last_writer = exprs.iter().skip(1).rposition(|expr| self.writes(expr));
        exprs.iter().enumerate().map(|(index, expr)| self.operand(expr, Some(index) <= last_writer)).collect()
    }

    /// A value that is about to be stored under `ty`.
    pub(super) fn stored(&mut self, expr: &Expr, ty: &Type) -> String {
        let text = self.value(expr);
        narrower_range(ty).map_or(text.clone(), |(low, high)| self.within(expr, text, low, high))
    }

    pub(super) fn within(&self, expr: &Expr, text: String, low: i32, high: i32) -> String {
        if self.ranges.of(expr).is_within(low.into(), high.into()) { text } else { in_range(&text, low, high) }
    }

    fn connective(&mut self, [left, right]: &[Expr; 2], symbol: &str, negation: &str) -> String {
        let is_chain = matches!((&left.kind, symbol), (ExprKind::And(_), "&&") | (ExprKind::Or(_), "||"));
        let left = self.value(left);
        let (lines, right) = self.capture(|this| this.value(right));
        if lines.is_empty() {
            return chained(&left, is_chain, symbol, &right);
        }
        let result = self.local_with("holds", &Type::Bool, &left);
        self.when(&format!("{negation}{result}"), |this| {
            this.replay(lines);
            this.set(&result, &right);
        });
        result
    }

    fn conditional(&mut self, [guard, then, otherwise]: &[Expr; 3], ty: &Type) -> String {
        let guard = self.value(guard);
        let arms = [then, otherwise].map(|arm| self.capture(|this| this.value(arm)));
        if !ty.is_array() && arms.iter().all(|(lines, _)| lines.is_empty()) {
            return format!("({guard} ? {} : {})", arms[0].1, arms[1].1);
        }
        let result = self.local("chosen", &ty.widened());
        for (head, (lines, text)) in [format!("if ({}) {{", bare(&guard)), "} else {".to_owned()].into_iter().zip(arms)
        {
            self.line(head);
            self.replay(lines);
            self.copy(&result, &ty.widened(), &text, &ty.widened());
        }
        self.line("}");
        result
    }

    fn compare_time(&mut self, comparison: Comparison, [clock, bound]: &[Expr; 2]) -> String {
        let instant = match clock.kind {
            ExprKind::Now => self.value(bound),
            _ => format!("{} + {}", self.storage(clock, self.writes(bound)), self.value(bound)),
        };
        let test = match comparison {
            Comparison::Ge => "reached",
            Comparison::Lt => "!reached",
            Comparison::Gt => "passed",
            Comparison::Le => "!passed",
            Comparison::Eq => "is_now",
            Comparison::Ne => "!is_now",
        };
        applied(test, &[instant])
    }

    pub(super) fn compute(&mut self, operation: Operation, operands: &[Expr], texts: &[String]) -> String {
        use Operation::*;
        let (a, last) = (&texts[0], &operands[operands.len() - 1]);
        let is_chain = matches!(operation, AddInt | SubInt | MulInt | AddReal | SubReal | MulReal)
            && matches!(operands[0].kind, ExprKind::Compute(inner, _) if inner == operation);
        let infix = |symbol: &str| chained(a, is_chain, symbol, &texts[1]);
        let nested = |outer: &str, inner: &str| applied(outer, &[applied(inner, texts)]);
        let size = |operand: &Expr| {
            let bounds = self.ranges.of(operand);
            bounds.low.abs().max(bounds.high.abs())
        };
        // UPPAAL does not say what an int does on overflow, so one that may overflow is computed as a double.
        let checked = |symbol: &str, size: f64| match size <= i32::MAX.into() {
            true => infix(symbol),
            false => format!("to_int(1.0 * {})", bare(&infix(symbol))),
        };
        let is_natural = |operand: &Expr| self.ranges.of(operand).low >= 0.0;
        match operation {
            AddInt => checked("+", operands.iter().map(size).sum()),
            SubInt => checked("-", operands.iter().map(size).sum()),
            MulInt => checked("*", operands.iter().map(size).product()),
            DivInt if operands.iter().all(is_natural) => infix("/"),
            ModInt if operands.iter().all(is_natural) => infix("%"),
            DivInt => applied("floor_div", texts),
            ModInt => applied("floor_mod", texts),
            MinInt => infix("<?"),
            MaxInt => infix(">?"),
            NegInt if size(last) > i32::MAX.into() => format!("to_int(-1.0 * {a})"),
            AbsInt if size(last) > i32::MAX.into() => nested("to_int", "fabs"),
            NegInt | NegReal => format!("(-{a})"),
            AbsInt => applied("abs", texts),
            AddReal => infix("+"),
            SubReal => infix("-"),
            MulReal => infix("*"),
            DivReal if last.as_real().is_some_and(|divisor| divisor != 0.0) => infix("/"),
            DivReal => applied("divide", texts),
            ModReal => applied("real_mod", texts),
            MinReal => applied("fmin", texts),
            MaxReal => applied("fmax", texts),
            AbsReal => applied("fabs", texts),
            ToReal => format!("(1.0 * {a})"),
            Floor => nested("to_int", "floor"),
            Ceil => nested("to_int", "ceil"),
            Round => nested("to_int", "round"),
            Sqrt => nested("sqrt", "not_negative"),
            Pow => nested("finite", "pow"),
            Exp => nested("finite", "exp"),
            Log => nested("ln", "positive"),
            Sin => applied("sin", texts),
            Cos => applied("cos", texts),
            Atan2 => applied("atan2", texts),
            RateOfMean if let Some(mean) = last.as_real().filter(|mean| *mean > 0.0) => real(1.0 / mean),
            RateOfMean => format!("(1.0 / {})", applied("positive", texts)),
            Rate | Weight if is_natural(last) => a.clone(),
            Rate | Weight => applied("not_negative", texts),
        }
    }

    /// The value of one operand under an operation.
    pub(super) fn checked(&mut self, operation: Operation, operand: &Expr) -> String {
        let text = self.value(operand);
        self.compute(operation, std::slice::from_ref(operand), &[text])
    }

    pub(super) fn draw(&mut self, delay: &Delay) -> String {
        let mut parameters = self.operands(&delay.parameters);
        let function = match delay.distribution {
            Distribution::Fixed => return parameters.remove(0),
            Distribution::ExponentialRate => "draw_exponential_at",
            Distribution::ExponentialMean => "draw_exponential",
            Distribution::Uniform => "draw_uniform",
            Distribution::Triangular => "draw_triangular",
            Distribution::ErlangRate => "draw_erlang_at",
            Distribution::ErlangMean => "draw_erlang",
            Distribution::Weibull => "draw_weibull",
            Distribution::Lognormal => "draw_lognormal",
        };
        applied(function, &parameters)
    }

    fn call(&mut self, id: FunctionId, args: &[Expr]) -> String {
        let function = &self.world[id];
        let name = self.once(Key::Model(id), |this| this.model_function(function));
        let receiver = function.class.map(Type::Agent);
        let types = receiver.iter().chain(function.params.iter().map(|(_, ty)| ty));
        let pin = args.iter().any(|arg| self.writes(arg));
        let mut texts = Vec::new();
        for (arg, ty) in args.iter().zip(types) {
            texts.push(match pin || ty.is_array() && arg.ty != *ty {
                true => self.copy_of(arg, ty),
                false => self.stored(arg, ty),
            });
        }
        // UPPAAL's functions cannot return an array.
        let result = function.returns.is_array().then(|| self.local("result", &function.returns));
        texts.extend(result.clone());
        let call = applied(&name, &texts);
        if result.is_some() || function.returns == Type::Nothing {
            self.perform(call);
            result.unwrap_or_default()
        } else if function.effects.write.is_some() {
            self.local_with("result", &function.returns.widened(), &call)
        } else {
            call
        }
    }

    fn model_function(&mut self, function: &Function) -> String {
        let Function { name, class, params, returns, body, .. } = function;
        let declared = if returns.is_array() { &Type::Nothing } else { returns };
        self.member(class.map_or(Owner::Global, Owner::Agent), name, declared, "", |this| {
            for (local, ty) in params {
                let name = this.parameter(&this.world[*local], ty, false);
                this.frame.locals.insert(*local, name);
            }
            let receiver = returns.is_array().then(|| this.parameter("result", returns, true));
            this.frame.result = Some((returns.clone(), receiver));
            this.block(body);
        })
    }
}

/// UPPAAL's parser fails at about 200 open brackets, so a chain of one operator gets just one pair.
fn chained(left: &str, is_chain: bool, symbol: &str, right: &str) -> String {
    format!("({} {symbol} {right})", if is_chain { bare(left) } else { left })
}

fn joined(operands: &[String], symbol: &str) -> String {
    format!("({})", operands.join(&format!(" {symbol} ")))
}

pub fn applied(function: &str, args: &[String]) -> String {
    format!("{function}({})", args.iter().map(|arg| bare(arg)).collect::<Vec<_>>().join(", "))
}

pub fn in_range(text: &str, low: i32, high: i32) -> String {
    format!("in_range({}, {}, {})", bare(text), int(low.into()), int(high.into()))
}

pub fn shifted(text: &str, offset: i64) -> String {
    match offset {
        0 => text.to_owned(),
        1.. => format!("({text} + {offset})"),
        _ => format!("({text} - {})", -offset),
    }
}
