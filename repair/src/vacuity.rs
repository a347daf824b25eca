//! Repairs that make a query true only by taking away what it is about.

use cpss_grammar::ast::{AggregateBody, BinaryOp, Expr, ExprKind, Item};
use cpss_grammar::{FileId, Span};

use crate::patch;

const OPERATORS: [&str; 9] = ["verify", "AX", "EX", "AF", "EF", "AG", "EG", "AU", "EU"];

/// Why a query holds only for want of what it is about.
#[derive(Clone, Debug, PartialEq)]
pub enum Vacuity {
    /// The query would hold whatever followed this premise.
    Premise(String),
    /// No run takes a step any more.
    Frozen,
}

/// A copy of the query in which one conclusion is `false`.
pub struct Probe {
    pub name: String,
    pub premise: String,
}

/// Adds a probe for each implication to the file that has the query.
pub fn add_probes(text: &mut String, query: &str) -> Vec<Probe> {
    let value = cpss_grammar::parse(FileId::default(), text).0.into_iter().find_map(|item| match item {
        Item::Query(found) if found.name.text == query => Some(found.value),
        _ => None,
    });
    let (Some(value), mut implications) = (value, Vec::new()) else { return Vec::new() };
    find_implications(&value, true, &mut implications);
    let mut probes = Vec::new();
    for (index, [premise, conclusion]) in implications.into_iter().enumerate() {
        let (name, mut copy) =
            (format!("{query}_without_conclusion_{index}"), text[..value.span.range().end].to_owned());
        patch::apply(
            &mut copy,
            vec![(0..value.span.range().start, String::new()), (conclusion.range(), " false".to_owned())],
        );
        probes.push(Probe {
            premise: text[premise.range()].split_whitespace().collect::<Vec<_>>().join(" "),
            name: name.clone(),
        });
        text.push_str(&format!("\nquery {name} = {copy};"));
    }
    probes
}

/// Only those whose truth counts for the query, and not against it.
fn find_implications(expr: &Expr, is_positive: bool, found: &mut Vec<[Span; 2]>) {
    let is_named =
        |callee: &Expr, names: &[&str]| callee.as_name().is_some_and(|name| names.contains(&name.text.as_str()));
    let operands: Vec<(&Expr, bool)> = match &expr.kind {
        ExprKind::Not(inner) => vec![(inner, !is_positive)],
        ExprKind::Binary(BinaryOp::Implies, premise, conclusion) => {
            found.extend(is_positive.then_some([premise.span, conclusion.span]));
            vec![(premise, !is_positive), (conclusion, is_positive)]
        }
        ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
            if let (BinaryOp::Or, ExprKind::Not(premise), true) = (op, &left.kind, is_positive) {
                found.push([premise.span, right.span]);
            }
            vec![(left, is_positive), (right, is_positive)]
        }
        ExprKind::Call(callee, args) if is_named(callee, &OPERATORS) => {
            args.iter().map(|arg| (&arg.value, is_positive)).collect()
        }
        ExprKind::Aggregate(aggregate) if is_named(&aggregate.function, &["all", "any"]) => match &aggregate.body {
            AggregateBody::Value(body) => vec![(body, is_positive)],
            _ => Vec::new(),
        },
        _ => Vec::new(),
    };
    for (operand, is_positive) in operands {
        cpss_compiler::with_stack(|| find_implications(operand, is_positive, found));
    }
}
