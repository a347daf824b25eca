//! The engine that writes the rules down as one Cranelift function, with each routine that they call in its place.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};

use cranelift_codegen::ir::types::{F64, I32, I64};
use cranelift_codegen::ir::{self, AbiParam, Block, InstBuilder, JumpTableData, MemFlagsData, Signature};
use cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};

use super::operations::{self, Value};
use crate::FaultKind;
use crate::bytecode::{Op, Pc, Reg, Word};
use crate::machine::engine::{Array, Engine, Flow, Primitive, Store};
use crate::machine::plan::{FIRST_REGISTER, Group, Plan, Scalar};
use crate::machine::services::{FAILED, Service};
use crate::machine::values::{Int, Run};

/// What all functions of a program need to know of it.
pub struct Listing<'c> {
    plan: &'c Plan<'c>,
    constants: HashMap<Reg, Word>,
    jump_targets: HashSet<Pc>,
}

/// The block that was being written has ended.
pub struct Closed;

/// A word that is kept both as an integer and as a real. Only the form that is read costs anything.
#[derive(Clone, Copy)]
pub struct Local {
    int: Variable,
    real: Variable,
}

/// The routine that is being written in place.
#[derive(Default)]
struct Routine {
    blocks: HashMap<Pc, Block>,
    pending: Vec<Pc>,
    /// Where `Return` leads, once one is met, and with what.
    end: Option<(Block, Local)>,
}

pub struct Emitter<'f> {
    listing: &'f Listing<'f>,
    builder: RefCell<FunctionBuilder<'f>>,
    /// The function's parameters: the memory, the machine for services, and one word.
    parameters: [ir::Value; 3],
    service_signature: ir::SigRef,
    fault: Block,
    temporaries: RefCell<HashMap<Reg, Local>>,
    /// Each local costs Cranelift a table over all blocks, so the instructions share theirs. The first few are in use.
    locals: RefCell<Vec<Local>>,
    locals_in_use: Cell<usize>,
    /// The exit of each enclosing loop, once something leaves it.
    loops: RefCell<Vec<Option<Block>>>,
    routine: RefCell<Routine>,
}

impl<'c> Listing<'c> {
    pub fn new(plan: &'c Plan<'c>) -> Listing<'c> {
        let program = plan.program;
        let targets = program.code.iter().filter_map(|op| Op::target_mut(&mut op.clone()).copied());
        Listing {
            plan,
            constants: program.constants.iter().copied().chain([(Reg::ZERO, 0)]).collect(),
            jump_targets: targets.chain(program.switches.iter().copied()).collect(),
        }
    }
}

impl<'f> Emitter<'f> {
    pub fn new(
        listing: &'f Listing,
        function: &'f mut ir::Function,
        scratch: &'f mut FunctionBuilderContext,
    ) -> Emitter<'f> {
        let call_conv = function.signature.call_conv;
        let signature = |words: usize| Signature {
            params: vec![AbiParam::new(I64); words],
            returns: vec![AbiParam::new(I64)],
            call_conv,
        };
        function.signature = signature(3);
        let mut builder = FunctionBuilder::new(function, scratch);
        let (entry, fault) = (builder.create_block(), builder.create_block());
        builder.append_block_params_for_function_params(entry);
        builder.switch_to_block(entry);
        builder.ensure_inserted_block();
        builder.set_cold_block(fault);
        let parameters = std::array::from_fn(|index| builder.block_params(entry)[index]);
        let service_signature = builder.import_signature(signature(5));
        let (builder, (temporaries, locals, locals_in_use, loops, routine)) =
            (RefCell::new(builder), Default::default());
        Emitter {
            listing,
            builder,
            parameters,
            service_signature,
            fault,
            temporaries,
            locals,
            locals_in_use,
            loops,
            routine,
        }
    }

    pub fn argument(&self) -> Int<'_, Self> {
        Run(self).wrap(Value::Word(self.parameters[2]))
    }

    pub fn finish(self, result: Flow<Self, Value>, target: TargetFrontendConfig) {
        let give = |value: Value| {
            let value = self.int(value);
            self.builder.borrow_mut().ins().return_(&[value]);
        };
        result.into_iter().for_each(give);
        self.open(self.fault);
        give(Value::Constant(FAILED));
        let mut builder = self.builder.into_inner();
        builder.seal_all_blocks();
        builder.finalize(target);
    }

    fn int(&self, value: Value) -> ir::Value {
        value.as_type(I64, &mut self.builder.borrow_mut())
    }

    fn new_block(&self) -> Block {
        self.builder.borrow_mut().create_block()
    }

    fn open(&self, block: Block) {
        self.builder.borrow_mut().switch_to_block(block);
    }

    fn go(&self, block: Block) -> Closed {
        self.builder.borrow_mut().ins().jump(block, &[]);
        Closed
    }

    /// Goes on in a block, if anything leads there.
    fn resume(&self, block: Option<Block>) -> Flow<Self> {
        block.map(|block| self.open(block)).ok_or(Closed)
    }

    fn new_local(&self) -> Local {
        let mut builder = self.builder.borrow_mut();
        Local { int: builder.declare_var(I64), real: builder.declare_var(F64) }
    }

    /// The address of an element, as a value and a constant offset.
    fn address(&self, array: Array, index: Value) -> (ir::Value, i32) {
        let run = Run(self);
        let (base, width) = match array.store {
            Store::Scalars | Store::Words => (run.wrap(Value::Word(self.parameters[0])), 8),
            Store::Halves => (run.wrap(Value::Word(self.parameters[0])), 4),
            Store::Lists => (run.scalar(Scalar::ListsAddress).get(), 4),
            Store::Stack => (run.scalar(Scalar::StackAddress).get(), 8),
        };
        let (start, scaled) = ((array.first * width) as Word, run.wrap(index) * (array.stride * width) as Word);
        let (base, offset) = match scaled.1 {
            Value::Constant(offset) => (base, start.wrapping_add(offset)),
            _ => (base + scaled, start),
        };
        i32::try_from(offset).map_or_else(|_| (self.int((base + offset).1), 0), |offset| (self.int(base.1), offset))
    }

    /// The scalar globals and the time are state. All other registers are constants, or die with their routine.
    fn home_of(&self, register: Reg) -> Option<Array> {
        let is_state =
            (usize::from(Reg::NOW.0)..self.listing.plan.program.state_registers).contains(&register.0.into());
        is_state.then(|| Array::new(Store::Scalars, FIRST_REGISTER + usize::from(register.0)))
    }

    fn temporary(&self, register: Reg) -> Local {
        *self.temporaries.borrow_mut().entry(register).or_insert_with(|| self.new_local())
    }

    fn block_at(&self, pc: Pc) -> Block {
        let Routine { blocks, pending, .. } = &mut *self.routine.borrow_mut();
        *blocks.entry(pc).or_insert_with(|| {
            pending.push(pc);
            self.new_block()
        })
    }

    /// Writes from `pc` up to the next instruction that something jumps to.
    fn write_stretch(&self, first: Pc) -> Flow<Self> {
        for (pc, op) in (first..).zip(&self.listing.plan.program.code[first as usize..]) {
            if pc > first && self.listing.jump_targets.contains(&pc) {
                return Err(self.jump(pc));
            }
            let in_use = self.locals_in_use.get();
            let flow = Run(self).execute(pc, op);
            self.locals_in_use.set(in_use);
            flow?;
        }
        unreachable!("every routine ends")
    }

    /// Finds the case with the greatest key that is at most `value`, by halves. The keys ascend.
    fn search<T>(
        &self,
        value: Value,
        cases: &[T],
        key: &impl Fn(&T) -> u32,
        arm: &RefCell<impl FnMut(&T) -> Flow<Self>>,
    ) -> Flow<Self> {
        match cases {
            [] => Err(self.go(self.fault)),
            [only] => arm.borrow_mut()(only),
            _ => {
                let (lower, upper) = cases.split_at(cases.len() / 2);
                let is_lower = Run(self).wrap(value).lt(key(&upper[0])).1;
                self.branch(
                    is_lower,
                    false,
                    || self.search(value, lower, key, arm),
                    || self.search(value, upper, key, arm),
                )
            }
        }
    }
}

impl Engine for Emitter<'_> {
    type Value = Value;
    type Variable = Local;
    type Exit = Closed;

    fn plan(&self) -> &Plan<'_> {
        self.listing.plan
    }

    fn is_exhaustive(&self) -> bool {
        false
    }

    fn constant(&self, word: Word) -> Value {
        Value::Constant(word)
    }

    fn apply(&self, primitive: Primitive, a: Value, b: Value) -> Value {
        operations::apply(&mut self.builder.borrow_mut(), primitive, a, b)
    }

    fn select(&self, condition: Value, then: Value, otherwise: Value) -> Value {
        if let Value::Constant(truth) = condition {
            return if truth != 0 { then } else { otherwise };
        }
        let ([then, otherwise], builder) = ([self.int(then), self.int(otherwise)], &mut *self.builder.borrow_mut());
        let (test, is_negated) = condition.as_condition(builder);
        let [then, otherwise] = if is_negated { [otherwise, then] } else { [then, otherwise] };
        Value::Word(builder.ins().select(test, then, otherwise))
    }

    fn load(&self, array: Array, index: Value) -> Value {
        let ((address, offset), builder) = (self.address(array, index), &mut *self.builder.borrow_mut());
        Value::Word(match array.store {
            Store::Halves | Store::Lists => builder.ins().uload32(MemFlagsData::trusted(), address, offset),
            _ => builder.ins().load(I64, MemFlagsData::trusted(), address, offset),
        })
    }

    fn load_real(&self, array: Array, index: Value) -> Value {
        let (address, offset) = self.address(array, index);
        Value::Word(self.builder.borrow_mut().ins().load(F64, MemFlagsData::trusted(), address, offset))
    }

    fn store(&self, array: Array, index: Value, value: Value) {
        let ((address, offset), builder) = (self.address(array, index), &mut *self.builder.borrow_mut());
        let mut stored = value.as_type(if value.is_real(builder) { F64 } else { I64 }, builder);
        if array.store == Store::Halves {
            stored = builder.ins().ireduce(I32, stored);
        }
        builder.ins().store(MemFlagsData::trusted(), stored, address, offset);
    }

    fn register(&self, register: Reg) -> Value {
        match (self.listing.constants.get(&register), self.home_of(register)) {
            (Some(word), _) => Value::Constant(*word),
            (None, Some(home)) => self.load(home, Value::Constant(0)),
            (None, None) => self.get(&self.temporary(register)),
        }
    }

    fn real_register(&self, register: Reg) -> Value {
        match (self.listing.constants.get(&register), self.home_of(register)) {
            (Some(word), _) => Value::Constant(*word),
            (None, Some(home)) => self.load_real(home, Value::Constant(0)),
            (None, None) => self.get_real(&self.temporary(register)),
        }
    }

    fn set_register(&self, register: Reg, value: Value) {
        match self.home_of(register) {
            Some(home) => self.store(home, Value::Constant(0), value),
            None => self.set(&self.temporary(register), value),
        }
    }

    fn variable(&self, value: Value) -> Local {
        let (position, mut locals) = (self.locals_in_use.get(), self.locals.borrow_mut());
        self.locals_in_use.set(position + 1);
        if position == locals.len() {
            locals.push(self.new_local());
        }
        let local = locals[position];
        self.set(&local, value);
        local
    }

    fn get(&self, local: &Local) -> Value {
        Value::Word(self.builder.borrow_mut().use_var(local.int))
    }

    fn get_real(&self, local: &Local) -> Value {
        Value::Word(self.builder.borrow_mut().use_var(local.real))
    }

    fn set(&self, local: &Local, value: Value) {
        let builder = &mut *self.builder.borrow_mut();
        for (variable, ty) in [(local.int, I64), (local.real, F64)] {
            let value = value.as_type(ty, builder);
            builder.def_var(variable, value);
        }
    }

    fn service(&self, service: Service, arguments: [Value; 4]) -> Value {
        let ([a, b, c, d], callee) =
            (arguments.map(|value| self.int(value)), self.int(Value::Constant(service as usize as Word)));
        let builder = &mut *self.builder.borrow_mut();
        let call = builder.ins().call_indirect(self.service_signature, callee, &[self.parameters[1], a, b, c, d]);
        Value::Word(builder.inst_results(call)[0])
    }

    fn branch(
        &self,
        condition: Value,
        is_rare: bool,
        then: impl FnOnce() -> Flow<Self>,
        otherwise: impl FnOnce() -> Flow<Self>,
    ) -> Flow<Self> {
        if let Value::Constant(truth) = condition {
            return if truth != 0 { then() } else { otherwise() };
        }
        let arms = [self.new_block(), self.new_block()];
        {
            let builder = &mut *self.builder.borrow_mut();
            let (test, is_negated) = condition.as_condition(builder);
            builder.ins().brif(test, arms[usize::from(is_negated)], &[], arms[usize::from(!is_negated)], &[]);
            arms.iter().for_each(|arm| builder.seal_block(*arm));
            if is_rare {
                builder.set_cold_block(arms[0]);
            }
        }
        self.open(arms[0]);
        let join = then().ok().map(|()| self.new_block()).inspect(|join| _ = self.go(*join));
        self.open(arms[1]);
        let flow = otherwise();
        let Some(join) = join else { return flow };
        let _closed_either_way = flow.map(|()| self.go(join));
        self.builder.borrow_mut().seal_block(join);
        self.resume(Some(join))
    }

    fn repeat(&self, mut body: impl FnMut() -> Flow<Self>) -> Flow<Self> {
        let top = self.new_block();
        self.go(top);
        self.open(top);
        self.loops.borrow_mut().push(None);
        let _closed_either_way = body().map(|()| self.go(top));
        let exit = self.loops.borrow_mut().pop().flatten();
        self.resume(exit)
    }

    fn leave(&self) -> Closed {
        let exit =
            *self.loops.borrow_mut().last_mut().expect("only a loop is left").get_or_insert_with(|| self.new_block());
        self.go(exit)
    }

    fn with_group(&self, task: Value, groups: &[u32], mut body: impl FnMut(&Group) -> Flow<Self>) -> Flow<Self> {
        let group = |id: &u32| &self.listing.plan.groups[*id as usize];
        self.search(task, groups, &|id| group(id).first, &RefCell::new(|id: &u32| body(group(id))))
    }

    fn call(&self, routine: Value, candidates: &[Pc]) -> Flow<Self, Value> {
        let mut candidates = candidates.to_vec();
        candidates.sort_unstable();
        let _all_jump = self.search(routine, &candidates, &|pc| *pc, &RefCell::new(|pc: &Pc| Err(self.jump(*pc))));
        let next = || self.routine.borrow_mut().pending.pop();
        while let Some(pc) = next() {
            self.open(self.block_at(pc));
            let _always_closed = self.write_stretch(pc);
        }
        let (end, result) = self.routine.take().end.ok_or(Closed)?;
        self.open(end);
        Ok(self.get(&result))
    }

    fn jump(&self, to: Pc) -> Closed {
        self.go(self.block_at(to))
    }

    fn switch(&self, index: Value, targets: &[Pc]) -> Closed {
        let (index, blocks) = (self.int(index), Vec::from_iter(targets.iter().map(|pc| self.block_at(*pc))));
        let builder = &mut *self.builder.borrow_mut();
        let calls = Vec::from_iter(blocks.iter().map(|block| builder.func.dfg.block_call(*block, &[])));
        let default = builder.func.dfg.block_call(blocks[0], &[]);
        let (table, index) =
            (builder.create_jump_table(JumpTableData::new(default, &calls)), builder.ins().ireduce(I32, index));
        builder.ins().br_table(index, table);
        Closed
    }

    fn give(&self, value: Value) -> Closed {
        let (end, result) = *self.routine.borrow_mut().end.get_or_insert_with(|| (self.new_block(), self.new_local()));
        self.set(&result, value);
        self.go(end)
    }

    /// The interpreter repeats the run to describe the fault.
    fn fail(&self, _: Value, _: FaultKind) -> Closed {
        self.go(self.fault)
    }

    fn fail_as_noted(&self, _: Pc) -> Closed {
        self.go(self.fault)
    }
}
