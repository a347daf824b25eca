//! The native tier: the rules and a model's bytecode, compiled together by Cranelift.

mod code;
mod emitter;
mod operations;

use std::collections::HashMap;

use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::FunctionBuilderContext;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module};

pub use self::code::Native;
use self::emitter::{Emitter, Listing};
use super::engine::Flow;
use super::plan::Plan;
use super::values::{Int, Run};
use crate::bytecode::{Pc, Question};

/// Compiling more instructions than this would take seconds, and hundreds of megabytes.
const MOST_INSTRUCTIONS: usize = 50_000;

/// There is none on a processor that Cranelift does not know, and none for a huge program.
pub fn compile(plan: &Plan) -> Option<Native> {
    let is_supported = cfg!(all(target_endian = "little", target_pointer_width = "64"));
    if !is_supported || plan.program.code.len() > MOST_INSTRUCTIONS {
        return None;
    }
    let mut flags = settings::builder();
    let verifies = if cfg!(debug_assertions) { "true" } else { "false" };
    for (name, value) in [("opt_level", "speed"), ("enable_verifier", verifies), ("unwind_info", "false")] {
        flags.set(name, value).expect("Cranelift has that setting");
    }
    let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
    let module = JITModule::new(JITBuilder::with_isa(isa, cranelift_module::default_libcall_names()));
    let mut compiler = Compiler { module, listing: Listing::new(plan), scratch: FunctionBuilderContext::new() };

    let proceed = compiler.function(|run, entry| run.proceed(entry).map(|()| run.int(0)))?;
    let mut routines = HashMap::new();
    for pc in entry_points(plan) {
        routines.insert(pc, compiler.function(|run, _| run.call(pc, &[pc]))?);
    }
    Native::new(compiler.module, proceed, routines)
}

/// The routines that are called from outside the rules.
fn entry_points(plan: &Plan) -> Vec<Pc> {
    let mut routines = vec![plan.program.start];
    for question in &plan.program.questions {
        match question {
            Question::Probability { path, .. } => drop(path.map(&mut |atom| routines.push(*atom))),
            Question::Expectation { value, .. } => routines.push(*value),
        }
    }
    routines
}

struct Compiler<'c> {
    module: JITModule,
    listing: Listing<'c>,
    scratch: FunctionBuilderContext,
}

impl Compiler<'_> {
    /// `body` gets the function's argument, and gives its result.
    fn function(
        &mut self,
        body: impl for<'e, 'f> FnOnce(Run<'e, Emitter<'f>>, Int<'e, Emitter<'f>>) -> Flow<Emitter<'f>, Int<'e, Emitter<'f>>>,
    ) -> Option<FuncId> {
        let mut context = self.module.make_context();
        let emitter = Emitter::new(&self.listing, &mut context.func, &mut self.scratch);
        let result = body(Run(&emitter), emitter.argument()).map(|result| result.1);
        emitter.finish(result, self.module.target_config());
        let id = self.module.declare_anonymous_function(&context.func.signature).ok()?;
        let defined = self.module.define_function(id, &mut context);
        debug_assert!(defined.is_ok(), "{defined:?}");
        defined.ok().map(|()| id)
    }
}
