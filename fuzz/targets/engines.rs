//! Takes a small model that checks through slicing, a few interpreted runs, the search of its states and each export.
//!
//! The interpreter checks every access, so a panic there is an access that native code would make unchecked.
#![no_main]

mod mutation;

use cpss_compiler::export::{Request, Target, export};
use cpss_compiler::slice::Slicer;
use cpss_compiler::{Network, Options, check, integrate, lower, lower_exhaustively};
use cpss_runtime::bytecode::{Program, Tier};
use cpss_runtime::explore::{Limits, explore};
use cpss_runtime::{Observer, Settings, analyse};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let files: &[(&str, &str)] = &[("model.cpss", text)];
    let Some(network) = check(&files, "model.cpss".as_ref(), &[]).model.map(integrate) else { return };
    let options = Options { queries: network.queries.iter().collect(), trace: false };
    if !lower(&network, &options).is_ok_and(|executable| is_small(&executable.program)) {
        return;
    }
    let queries: Vec<usize> = (0..network.queries.len()).collect();
    for slice in Slicer::new(&network, true).for_runs(&queries) {
        simulate(&slice.network, &Options { queries: slice.queries(), trace: false });
    }
    if let Ok(executable) = lower_exhaustively(&network, &options) {
        let (program, limits) = (&executable.program, Limits { bytes: 1 << 20, passes: 1000 });
        let _ = explore(program, program.exhaustive.as_ref().unwrap(), limits, &Observer::default());
    }
    // One target for each input keeps the fuzzer quick.
    let target = Target::ALL[text.len() % Target::ALL.len()];
    let _ = export(target, &Request { network: &network, queries: options.queries, stem: "model" });
});

libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], size: usize, most: usize, seed: u32| {
    mutation::mutate(buffer, size, most, seed)
});

fn is_small(program: &Program) -> bool {
    program.heap_size < 1000 && program.groups.iter().all(|group| group.count < 20)
}

fn simulate(network: &Network, options: &Options) {
    let mut executable = lower(network, options).expect("a part of a model is no larger than the whole");
    executable.program.tier = Tier::Interpreted;
    let settings = Settings { runs: Some(2), max_steps: Some(100), ..Settings::default() };
    if let Err(stop) = analyse(&executable.program, settings, &Observer::default()) {
        executable.explain_fault(&network.world, &stop.fault);
    }
}
