//! For one seed, native code and the interpreter must give the same runs, down to their faults.

use cpss_runtime::bytecode::{Program, Tier};
use cpss_runtime::{Observer, Settings};

use crate::generator::{self, Timing};
use crate::{seeds, shrink, source};

#[test]
fn both_tiers_give_the_same_runs() {
    let mut faults = 0;
    for seed in seeds(0..80) {
        let text = generator::model(seed, if seed % 2 == 0 { Timing::Discrete } else { Timing::Continuous });
        let [interpreted, native] = answers(&text, seed).unwrap_or_else(|error| panic!("seed {seed}: {error}\n{text}"));
        faults += usize::from(native.starts_with("Err"));
        if interpreted != native {
            let difference = |[interpreted, native]: [String; 2]| {
                (interpreted != native).then(|| format!("{interpreted}\n{native}"))
            };
            shrink::report(seed, text, |text| difference(answers(text, seed).ok()?));
        }
    }
    println!("{faults} of the models have a fault");
}

/// Every digit of every answer. The models' digests make these depend on the whole state at each tick.
fn answers(text: &str, seed: u64) -> Result<[String; 2], String> {
    let program = source::compile(&source::check(text)?, None);
    let settings = Settings { runs: Some(40), seed, ..Settings::default() };
    Ok([Tier::Interpreted, Tier::Native].map(|tier| {
        let analysis = cpss_runtime::analyse(&Program { tier, ..program.clone() }, settings, &Observer::default());
        format!("{:?}", analysis.map_err(|stop| (stop.run, stop.fault.pc, stop.fault.kind, stop.fault.time)))
    }))
}
