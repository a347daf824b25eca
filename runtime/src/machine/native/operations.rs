//! Values in Cranelift's terms, and the primitives on them.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I8, I32, I64};
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData, Type};
use cranelift_frontend::FunctionBuilder;

use crate::bytecode::{Word, to_real};
use crate::machine::engine::Primitive;

#[derive(Clone, Copy)]
pub enum Value {
    /// Known while compiling, so that branches on it are never written.
    Constant(Word),
    /// A 64-bit integer or a real.
    Word(ir::Value),
    /// A condition, and whether it is to be taken the other way round.
    Test(ir::Value, bool),
}

impl Value {
    pub fn is_real(self, builder: &FunctionBuilder) -> bool {
        matches!(self, Value::Word(value) if builder.func.dfg.value_type(value) == F64)
    }

    /// The same bits as an `I64` or an `F64`.
    pub fn as_type(self, ty: Type, builder: &mut FunctionBuilder) -> ir::Value {
        let word = match self {
            Value::Constant(word) if ty == F64 => return builder.ins().f64const(to_real(word)),
            Value::Constant(word) => builder.ins().iconst(I64, word),
            Value::Word(word) => word,
            Value::Test(..) => {
                let test = self.as_test(builder);
                builder.ins().uextend(I64, test)
            }
        };
        if builder.func.dfg.value_type(word) == ty {
            word
        } else {
            builder.ins().bitcast(ty, MemFlagsData::new(), word)
        }
    }

    fn as_test(self, builder: &mut FunctionBuilder) -> ir::Value {
        match self {
            Value::Test(test, false) => test,
            Value::Test(test, true) => {
                let one = builder.ins().iconst(I8, 1);
                builder.ins().bxor(test, one)
            }
            _ => self.as_type(I64, builder),
        }
    }

    /// What to branch on, and whether the arms must change places.
    pub fn as_condition(self, builder: &mut FunctionBuilder) -> (ir::Value, bool) {
        if let Value::Test(test, is_negated) = self { (test, is_negated) } else { (self.as_type(I64, builder), false) }
    }
}

pub fn apply(builder: &mut FunctionBuilder, primitive: Primitive, a: Value, b: Value) -> Value {
    use Primitive::*;
    match (primitive, a, b) {
        (_, Value::Constant(a), Value::Constant(b)) => return Value::Constant(primitive.apply(a, b)),
        (Add | Sub | ShiftRight, same, Value::Constant(0)) | (Add, Value::Constant(0), same) => return same,
        (Eq, Value::Test(test, is_negated), Value::Constant(truth @ (0 | 1))) => {
            return Value::Test(test, is_negated == (truth == 1));
        }
        (And, test @ Value::Test(..), Value::Constant(1)) | (And, Value::Constant(1), test @ Value::Test(..)) => {
            return test;
        }
        (And | Or, Value::Test(..), Value::Test(..)) => {
            let (a, b) = (a.as_test(builder), b.as_test(builder));
            return Value::Test(
                if primitive == And { builder.ins().band(a, b) } else { builder.ins().bor(a, b) },
                false,
            );
        }
        _ => {}
    }
    let takes_reals = matches!(
        primitive,
        AddReal | SubReal | MulReal | DivReal | EqReal | NeReal | LtReal | LeReal | AbsReal | Sqrt | Floor | ToInt
    );
    let [a, b] = [a, b].map(|operand| operand.as_type(if takes_reals { F64 } else { I64 }, builder));
    let code = builder.ins();
    let test = |test: ir::Value| Value::Test(test, false);
    Value::Word(match primitive {
        Below => return test(code.icmp(IntCC::UnsignedLessThan, a, b)),
        Eq => return test(code.icmp(IntCC::Equal, a, b)),
        Ne => return test(code.icmp(IntCC::NotEqual, a, b)),
        Lt => return test(code.icmp(IntCC::SignedLessThan, a, b)),
        Le => return test(code.icmp(IntCC::SignedLessThanOrEqual, a, b)),
        EqReal => return test(code.fcmp(FloatCC::Equal, a, b)),
        NeReal => return test(code.fcmp(FloatCC::NotEqual, a, b)),
        LtReal => return test(code.fcmp(FloatCC::LessThan, a, b)),
        LeReal => return test(code.fcmp(FloatCC::LessThanOrEqual, a, b)),
        Add => code.iadd(a, b),
        Sub => code.isub(a, b),
        Mul => code.imul(a, b),
        MulHigh => code.umulhi(a, b),
        Div => code.udiv(a, b),
        Rem => code.urem(a, b),
        And => code.band(a, b),
        Or => code.bor(a, b),
        Xor => code.bxor(a, b),
        ShiftLeft => code.ishl(a, b),
        ShiftRight => code.ushr(a, b),
        RotateLeft => code.rotl(a, b),
        Narrow => {
            let low = code.ireduce(I32, a);
            builder.ins().sextend(I64, low)
        }
        AddReal => code.fadd(a, b),
        SubReal => code.fsub(a, b),
        MulReal => code.fmul(a, b),
        DivReal => code.fdiv(a, b),
        AbsReal => code.fabs(a),
        Sqrt => code.sqrt(a),
        Floor => code.floor(a),
        ToReal => code.fcvt_from_sint(F64, a),
        ToInt => code.fcvt_to_sint(I64, a),
    })
}
