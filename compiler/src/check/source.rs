//! What stands after the `=` of a space: a generator, a file, or a part of another space.

use cpss_grammar::ast::{self, AggregateBody, Arg};
use cpss_grammar::{Code, Diagnostic, Span, did_you_mean};
use cpss_maps::{LoadOptions, Topology};
use cpss_runtime::bytecode::Word;

use super::map_cache::{Recipe, Refusal};
use super::names::Meaning;
use super::purity::Clocks;
use super::space::map_error;
use super::{Checker, Entity};
use crate::analysis::{Effects, Evaluator};
use crate::load::relative_to;
use crate::model::*;

const SOURCES: [&str; 6] = ["grid", "city", "office", "load", "restrict", "largest_component"];

/// The space that another is a part of, and the index there of each of the part's places and links.
pub struct Whole {
    pub space: SpaceId,
    pub places: Vec<u32>,
    pub links: Vec<u32>,
}

enum Source {
    Made(Recipe),
    /// Some places of a space, in ascending order.
    Part(SpaceId, Vec<u32>),
}

impl Checker<'_> {
    pub(super) fn map_from(&mut self, source: &ast::Expr) -> Option<(Topology, Option<Whole>)> {
        let recipe = match self.source(source)? {
            Source::Made(recipe) => recipe,
            Source::Part(space, places) => {
                let (map, links) = self.world[space].map.part(&places);
                return Some((map, Some(Whole { space, places, links })));
            }
        };
        let map = match &mut self.maps {
            Some(maps) => maps.get(&recipe, self.files, self.world.spaces.len()),
            None => recipe.make(&|path| self.files.open(path)),
        };
        let report = |refusal: Refusal| {
            self.report(match refusal {
                Refusal::Arguments(message) => {
                    Diagnostic::new(Code::Space, message).label(source.span, "asked for here")
                }
                Refusal::File(error) => map_error(&error, source.span, "loaded here"),
            });
        };
        let map = map.map_err(report).ok()?;
        if let Some(omission) = &map.omission {
            self.report(Diagnostic::new(Code::Ignored, omission.to_string()).label(source.span, "loaded here"));
        }
        Some((map, None))
    }

    fn source(&mut self, source: &ast::Expr) -> Option<Source> {
        self.suggest_words(source, SOURCES);
        let (callee, args, span) = match &source.kind {
            ast::ExprKind::Call(callee, args) => (&**callee, &args[..], source.span),
            ast::ExprKind::Aggregate(aggregate) => (&aggregate.function, &[][..], source.span),
            _ => (source, &[][..], source.span),
        };
        let name = callee.as_name().filter(|_| callee.span != span).map_or("", |name| name.text.as_str());
        let recipe = match (name, &source.kind) {
            ("grid", _) => {
                let sides = self.arguments("grid", ["width", "height"], args, span)?;
                let [width, height] = sides.map(|side| self.constant_word(side, &Type::Int, "the size of a grid"));
                Recipe::Grid { width: width?, height: height? }
            }
            ("city", _) => self
                .size_and_seed(name, "buildings", args, span)
                .map(|(buildings, seed)| Recipe::City { buildings, seed })?,
            ("office", _) => {
                self.size_and_seed(name, "rooms", args, span).map(|(rooms, seed)| Recipe::Office { rooms, seed })?
            }
            ("load", _) => self.load(args, span)?,
            ("restrict", ast::ExprKind::Aggregate(aggregate)) => return self.restriction(aggregate, span),
            ("largest_component", _) => return self.largest_component(args, span),
            _ => {
                self.report(no_source(name, span));
                return None;
            }
        };
        Some(Source::Made(recipe))
    }

    fn size_and_seed(&mut self, generator: &str, size: &str, args: &[Arg], span: Span) -> Option<(i64, u64)> {
        let given = self.match_arguments(generator, &[(size, true), ("seed", false)], args, span)?;
        Some((self.constant_word(given[0]?, &Type::Int, &format!("`{size}`"))?, self.seed(given[1])?))
    }

    pub(super) fn seed(&mut self, given: Option<&ast::Expr>) -> Option<u64> {
        given.map_or(Some(1), |seed| self.constant_word(seed, &Type::Int, "a seed")).map(|seed| seed as u64)
    }

    fn load(&mut self, args: &[Arg], span: Span) -> Option<Recipe> {
        let names = ["file", "places", "from", "to", "id", "directed", "kinds", "merge", "cell"];
        let given = self.match_arguments("load", &names.map(|name| (name, name == "file")), args, span)?;
        let [file, places, from, to, id, directed, kinds, merge, cell] = given.try_into().ok()?;
        let [file, places] = [file, places].map(|arg| {
            optional(arg, |arg| Some(relative_to(self.sources, arg.span.file, &self.constant_string(arg)?)))
        });
        let [from, to, id, kinds] = [from, to, id, kinds].map(|arg| optional(arg, |arg| self.constant_string(arg)));
        let [directed, merge] = [directed, merge]
            .map(|arg| optional(arg, |arg| Some(self.constant_word(arg, &Type::Bool, "this option")? != 0)));
        let cell = optional(cell, |arg| Some(Type::Real.number(self.constant_word(arg, &Type::Real, "`cell`")?)))?;
        let (places, from, to, id, kinds, directed, merge) = (places?, from?, to?, id?, kinds?, directed?, merge?);
        Some(Recipe::Load(file??, Box::new(LoadOptions { places, directed, from, to, id, kinds, merge, cell })))
    }

    fn largest_component(&mut self, args: &[Arg], span: Span) -> Option<Source> {
        let [whole] = self.arguments("largest_component", ["space"], args, span)?;
        let (space, places) = match whole.as_name() {
            Some(_) => {
                let space = self.whole_space(whole)?;
                return Some(Source::Part(space, self.world[space].map.graph.largest_strong_component()));
            }
            None => match crate::with_stack(|| self.source(whole))? {
                Source::Made(recipe @ Recipe::LargestComponent(_)) => return Some(Source::Made(recipe)),
                Source::Made(recipe) => return Some(Source::Made(Recipe::LargestComponent(Box::new(recipe)))),
                Source::Part(space, places) => (space, places),
            },
        };
        Some(Source::Part(space, self.world[space].map.graph.largest_strong_component_among(&places)))
    }

    fn whole_space(&mut self, name: &ast::Expr) -> Option<SpaceId> {
        let meaning = self.meaning(name, None);
        let Meaning::Space(space) = meaning else {
            self.wrong_kind(&meaning, "the name of a space", name.span);
            return None;
        };
        (self.require(Entity::Topology(space), name.span) && self.spaces.contains_key(&space)).then_some(space)
    }

    fn restriction(&mut self, aggregate: &ast::Aggregate, span: Span) -> Option<Source> {
        let guards = match (&aggregate.binder.filter, &aggregate.body) {
            (Some(guard), AggregateBody::None) | (None, AggregateBody::Value(guard)) => vec![guard],
            (Some(filter), AggregateBody::Value(guard)) => vec![filter, guard],
            _ => {
                self.report(no_source("restrict", span));
                return None;
            }
        };
        let space = self.whole_space(&aggregate.binder.domain)?;
        let (place, guard) = self.nested(|checker| {
            let place = checker.bind(&aggregate.binder.name, Type::Place(space), false);
            let guards = guards.iter().map(|guard| checker.pure(guard, &Type::Bool, "a guard", Clocks::Freely));
            (place, guards.reduce(Expr::and))
        });
        let mut guard = guard.filter(|guard| !super::has_error(guard))?;
        if Effects::of(&self.world, &guard).dynamic().is_some() {
            self.report(self.not_constant(&guard, "the places of a space"));
            return None;
        }
        self.simplify(&mut guard);
        let mut evaluator = Evaluator::new(&self.world, &mut self.routers, super::constant::MAX_EVALUATION_STEPS);
        let mut kept = Vec::new();
        for index in 0..self.world[space].map.graph.places() as u32 {
            match evaluator.with_local(place, Word::from(index), &guard) {
                Ok(holds) => kept.extend((holds != 0).then_some(index)),
                Err(error) => {
                    let context = format!("for {}", Printer(&self.world).place(space, index as usize));
                    self.report_evaluation(&error, guard.span, &context);
                    return None;
                }
            }
        }
        Some(Source::Part(space, kept))
    }
}

/// `None` if the argument is given and has an error.
fn optional<T>(arg: Option<&ast::Expr>, value: impl FnOnce(&ast::Expr) -> Option<T>) -> Option<Option<T>> {
    arg.map_or(Some(None), |arg| value(arg).map(Some))
}

fn no_source(name: &str, span: Span) -> Diagnostic {
    let error = Diagnostic::new(Code::Space, format!("expected a call of one of {}", SOURCES.join(", ")));
    error.label(span, "makes no space").hint("another name for a space is `const Name = Space;`").prefer_hint(
        match name {
            "restrict" => Some("write `restrict(p in SPACE: GUARD)`".to_owned()),
            _ => did_you_mean(name, SOURCES),
        },
    )
}
