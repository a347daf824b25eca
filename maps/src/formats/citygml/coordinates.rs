//! The ways in which GML writes positions as text.

use std::borrow::Cow;

use crate::city::Vertex;
use crate::error::quoted;

pub(super) fn dimension(text: &str) -> Result<usize, String> {
    let dimension = text.trim().parse().ok().filter(|dimension| matches!(dimension, 2 | 3));
    dimension.ok_or_else(|| format!("expected 2 or 3 as `srsDimension`, found {}", quoted(text)))
}

/// A `posList`. CityGML has three dimensions, unless it is declared otherwise or a ring closes only in two.
pub(super) fn read_list(text: &str, declared: Option<usize>, vertices: &mut Vec<Vertex>) -> Result<(), String> {
    let mut numbers = Vec::with_capacity(text.len() / 4);
    for word in text.split_ascii_whitespace() {
        numbers.push(number(word)?);
    }
    let closes_in = |dimension: usize| {
        numbers.len() % dimension == 0 && numbers.chunks(dimension).next() == numbers.chunks(dimension).next_back()
    };
    let dimension = declared.unwrap_or_else(|| if numbers.len() > 6 && !closes_in(3) && closes_in(2) { 2 } else { 3 });
    if numbers.len() % dimension != 0 {
        return Err(format!("{} numbers do not make positions of {dimension} coordinates", numbers.len()));
    }
    vertices.extend(numbers.chunks(dimension).map(|at| [at[0], at[1], at.get(2).copied().unwrap_or(0.0)]));
    Ok(())
}

pub(super) fn read_position<'a>(
    words: impl Iterator<Item = &'a str>,
    vertices: &mut Vec<Vertex>,
) -> Result<(), String> {
    let (mut vertex, mut count) = ([0.0; 3], 0);
    for word in words {
        vertex[count.min(2)] = number(word)?;
        count += 1;
    }
    if !matches!(count, 2 | 3) {
        return Err(format!("expected a position of 2 or 3 coordinates, found {count}"));
    }
    vertices.push(vertex);
    Ok(())
}

#[derive(Clone, Copy)]
pub(super) struct Separators {
    decimal: char,
    coordinate: char,
    tuple: char,
}

impl Separators {
    /// From the XML attributes `decimal`, `cs` and `ts`.
    pub fn new([decimal, coordinate, tuple]: [Option<Cow<str>>; 3]) -> Separators {
        let or = |given: Option<Cow<str>>, usual| given.and_then(|text| text.chars().next()).unwrap_or(usual);
        Separators { decimal: or(decimal, '.'), coordinate: or(coordinate, ','), tuple: or(tuple, ' ') }
    }
}

/// A `coordinates` element.
pub(super) fn read_tuples(text: &str, separators: Separators, vertices: &mut Vec<Vertex>) -> Result<(), String> {
    let is = |separator: char| move |c: char| c == separator || separator == ' ' && c.is_whitespace();
    text.split(is(separators.tuple)).filter(|tuple| !tuple.trim().is_empty()).try_for_each(|tuple| {
        let words = tuple.split(is(separators.coordinate)).map(str::trim).filter(|word| !word.is_empty());
        let words: Vec<_> = words.map(|word| word.replace(separators.decimal, ".")).collect();
        read_position(words.iter().map(String::as_str), vertices)
    })
}

fn number(word: &str) -> Result<f64, String> {
    let number = word.parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| format!("expected a coordinate, found {}", quoted(word)))
}
