//! Owns the machine code and calls it. This is the only module with `unsafe`.
//!
//! Its invariants:
//!
//! 1. Each address is that of a finalised function that `Emitter` wrote, with the signature of [`Function`], and the
//!    module that holds it lives as long as the `Native`.
//! 2. A `Native` is called only with a machine of the plan that it was compiled from. `Simulator` owns both, and only
//!    machines that borrow it can reach the code.
//! 3. The code reads and writes what the interpreter would, as both follow the same rules, but checks no index. The
//!    compiler's bytecode checks each index that a model computes, and the rules make the others. The tests run
//!    generated models through the interpreter too, which checks every access.
//! 4. The memory is made of `Cell`s, so services may change it while the code runs. The code keeps no address of the
//!    stack of candidates across a service, which may move it.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::collections::HashMap;
use std::sync::Mutex;

use cranelift_jit::JITModule;
use cranelift_module::FuncId;

use crate::bytecode::{Pc, Word};
use crate::machine::interpreter::Interpreter;

/// Answers `FAILED` if the run has a fault.
type Function = unsafe extern "C" fn(memory: *const Cell<Word>, machine: &Interpreter, argument: Word) -> Word;

pub struct Native {
    proceed: Function,
    /// By the address of the routine.
    routines: Vec<Option<Function>>,
    /// Only kept to be freed. The lock lets threads share it.
    module: Mutex<Option<JITModule>>,
}

impl Native {
    pub(super) fn new(mut module: JITModule, proceed: FuncId, routines: HashMap<Pc, FuncId>) -> Option<Native> {
        module.finalize_definitions().ok()?;
        // SAFETY: invariant 1.
        let function =
            |id: FuncId| unsafe { std::mem::transmute::<*const u8, Function>(module.get_finalized_function(id)) };
        let last = routines.keys().copied().max().unwrap_or(0);
        let routines = (0..=last).map(|pc| routines.get(&pc).copied().map(function)).collect();
        Some(Native { proceed: function(proceed), routines, module: Mutex::new(Some(module)) })
    }

    #[inline(always)]
    pub(in crate::machine) fn proceed(&self, machine: &Interpreter, entry: Word) -> Word {
        // SAFETY: invariants 1 to 4.
        unsafe { (self.proceed)(machine.memory.as_ptr(), machine, entry) }
    }

    #[inline(always)]
    pub(in crate::machine) fn execute(&self, machine: &Interpreter, routine: Pc) -> Word {
        let function = self.routines[routine as usize].expect("every routine of a query is compiled");
        // SAFETY: invariants 1 to 4.
        unsafe { function(machine.memory.as_ptr(), machine, 0) }
    }
}

impl Drop for Native {
    fn drop(&mut self) {
        if let Some(module) = self.module.get_mut().ok().and_then(Option::take) {
            // SAFETY: calls borrow `self`, so none is running and none can follow.
            unsafe { module.free_memory() }
        }
    }
}
