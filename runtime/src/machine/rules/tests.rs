//! The rules' own arithmetic and random stream against their definitions, in both engines.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::bytecode::Operation::*;
use crate::bytecode::{Op, Program, Reg, Word, from_real};
use crate::machine::plan::FIRST_REGISTER;
use crate::machine::values::Run;
use crate::machine::{Machine, Simulator};

#[test]
fn the_random_stream_is_that_of_the_library() {
    let program = Program::default();
    let simulator = Simulator::new(&program);
    let (mut machine, mut reference) = (Machine::new(&simulator, None), Xoshiro256PlusPlus::seed_from_u64(7));
    for (word, bytes) in machine.random_state().iter_mut().zip(reference.state().as_chunks().0) {
        *word = Word::from_le_bytes(*bytes);
    }
    for _ in 0..100 {
        assert_eq!(Run(&machine.interpreter()).random_bits().1 as u64, reference.next_u64());
    }
}

#[test]
fn every_operation_means_what_it_does_in_a_constant() {
    let ints = [0, 1, -1, 2, 7, -7, 46_341, i32::MAX, i32::MIN].map(Word::from).to_vec();
    let sizes =
        [0.0, 0.5, 1.0, 2.5, 5e-324, 1e-300, 1e-285, 2147483647.5, 2147483648.0, 1e285, 1e295, f64::MAX, f64::INFINITY];
    let reals: Vec<Word> = sizes.iter().flat_map(|size| [*size, -size].map(from_real)).collect();
    let on_ints = [AddInt, SubInt, MulInt, DivInt, ModInt, MinInt, MaxInt, NegInt, AbsInt, ToReal]
        .map(|operation| (operation, &ints));
    let on_reals = [
        AddReal, SubReal, MulReal, DivReal, ModReal, MinReal, MaxReal, NegReal, AbsReal, Floor, Ceil, Sqrt, RateOfMean,
        Rate, Weight,
    ];
    let [a, b, dst] = [6, 7, 8].map(Reg);
    for (operation, operands) in on_ints.into_iter().chain(on_reals.map(|operation| (operation, &reals))) {
        let code = vec![Op::Compute { operation, dst, a, b }, Op::Return { value: dst }];
        let program = Program { code, state_registers: 8, ..Program::default() };
        let simulator = Simulator::new(&program);
        let [mut interpreted, mut native] = [(); 2].map(|()| Machine::new(&simulator, None));
        native.go_native();
        for (x, y) in operands.iter().flat_map(|x| operands.iter().map(move |y| (*x, *y))) {
            let answers = [&mut interpreted, &mut native].map(|machine| {
                machine.memory[FIRST_REGISTER + 6..][..2].copy_from_slice(&[x, y]);
                machine.execute(0).map_err(|trap| trap.kind)
            });
            let defined = operation.apply(x, y);
            assert_eq!((answers[0], answers[1].ok()), (defined, defined.ok()), "{operation:?} of {x:x} and {y:x}");
        }
        assert!(native.go_interpreted() || !cfg!(any(target_arch = "x86_64", target_arch = "aarch64")));
    }
}
