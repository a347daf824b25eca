use cpss_compiler::Options;
use cpss_runtime::{Observer, Settings, Shard, analyse, analyse_recorded, record};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::common::{Output, network};
use crate::{Desk, FINITE_MODEL, MODEL};

fn make_parts(desk: &Desk, call: &str, count: u64) -> Vec<String> {
    let make = |shard| {
        let output = desk.cpss(&format!("{call} --shard {shard}/{count}"));
        assert_eq!(output.status, 0, "{call}: {}", output.stderr);
        format!("m.{shard}-of-{count}.part")
    };
    (1..=count).map(make).collect()
}

/// Gives what one machine prints.
fn assert_merging_equals_one_machine(model: &str, call: &str, count: u64, rng: &mut Xoshiro256PlusPlus) -> Output {
    let desk = Desk::with(model);
    let mut parts = make_parts(&desk, call, count);
    parts.shuffle(rng);
    let (json, is_sweep) = (if rng.random_bool(0.8) { "--json" } else { "" }, call.starts_with("sweep"));
    let csv = |name| if is_sweep { format!("--csv {name}") } else { String::new() };
    let alone = desk.cpss(&format!("{call} {json} {}", csv("alone.csv")));
    let merged = desk.cpss(&format!("merge {} {json} {}", parts.join(" "), csv("merged.csv")));
    let all_of = |output: &Output| (output.status, output.stdout.clone(), output.stderr.clone());
    assert_eq!(all_of(&merged), all_of(&alone), "{call} in {count} shards");
    assert!(!is_sweep || desk.text("merged.csv") == desk.text("alone.csv"), "{call} in {count} shards");
    alone
}

#[test]
fn merging_equals_one_machine_for_any_shards_and_queries() {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(8);
    let (mut faults, mut undecided, mut answered) = (0, 0, 0);
    for seed in 0..60 {
        let choices: [&[&str]; 5] = [
            &["run m.cpss", "run m.cpss --set P=0.56", "sweep m.cpss --vary P=0.3,0.5"],
            &["--runs 3", "--runs 700", "--precision 0.03", "--precision 0.1"],
            &["", "", "--max-steps 5", "--max-steps 7"],
            &["", "", "--set RISK=0.0003", "--set RISK=0.004"],
            &["--threads 1", "--threads 3"],
        ];
        let mut call = choices.map(|options| *options.choose(rng).unwrap()).join(" ") + &format!(" --seed {seed}");
        for query in ["coin", "soon", "late", "likely", "seldom", "ticked", "weighed"] {
            if rng.random_bool(0.4) {
                call += &format!(" --query {query}");
            }
        }
        let output = assert_merging_equals_one_machine(MODEL, &call, rng.random_range(1..=9), rng);
        faults += u32::from(output.stderr.contains("To see the run"));
        undecided += u32::from(output.stdout.contains("\"status\": \"undecided\""));
        answered += u32::from(output.status == 0);
    }
    assert!(faults >= 5 && undecided >= 5 && answered >= 5, "too little was tried: {faults}, {undecided}, {answered}");
}

#[test]
fn work_over_all_states_is_merged_too() {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
    for call in ["run m.cpss --set N=3 --runs 99", "run m.cpss --exact", "sweep m.cpss --vary N=1..4 --exact"] {
        let output = assert_merging_equals_one_machine(FINITE_MODEL, &format!("{call} --seed 1"), 3, rng);
        assert_ne!(output.status, 2, "{}", output.stderr);
    }
    assert_eq!(assert_merging_equals_one_machine(MODEL, "run m.cpss --exact --no-slice --seed 1", 2, rng).status, 2);
}

/// The runs are recorded with another seed, so any that merging made itself would show.
#[test]
fn merging_counts_the_runs_of_the_shards() {
    let network = network(MODEL);
    let queries = network.queries.iter().filter(|query| !["likely", "seldom"].contains(&query.name.as_str()));
    let program =
        cpss_compiler::lower(&network, &Options { queries: queries.collect(), trace: false }).unwrap().program;
    let (settings, observer) = (Settings { precision: 0.04, seed: 1, ..Settings::default() }, &Observer::default());
    let recordings = [0, 1, 2].map(|index| record(&program, settings, Shard { index, count: 3 }, observer));
    let merged = analyse_recorded(&program, Settings { seed: 2, ..settings }, &recordings.each_ref(), observer);
    assert_eq!(format!("{merged:?}"), format!("{:?}", analyse(&program, settings, observer)));
}

#[test]
fn parts_that_make_no_whole_are_refused() {
    let desk = Desk::with(MODEL);
    let run = "run m.cpss --query coin --runs 40";
    make_parts(&desk, &format!("{run} --seed 1"), 3);
    let merge = "merge m.1-of-3.part m.2-of-3.part";
    desk.assert_refuses("merge m.2-of-3.part", "missing: 1, 3");
    desk.assert_refuses(&format!("{merge} m.3-of-3.part m.2-of-3.part"), "shard 2/3 is there twice");
    desk.assert_refuses(&format!("{merge} m.3-of-3.part --csv out.csv"), "parts of a run");
    desk.assert_refuses(&format!("{merge} m.cpss"), "not a part");
    desk.assert_refuses(&format!("{merge} absent"), "cannot merge absent");

    desk.write("edited.cpss", MODEL.replace("0.37", "0.38"));
    for (call, complaint) in [
        (format!("{run} --seed 2 --shard 3/3"), "different `--seed`"),
        (format!("{run}0 --seed 1 --shard 3/3"), "different `--runs`"),
        (format!("{run} --seed 1 --shard 3/4"), "one of 4 shards"),
        (format!("{} --seed 1 --shard 3/3", run.replace("m.cpss", "edited.cpss")), "different models"),
    ] {
        desk.cpss(&format!("{call} --part odd --force"));
        desk.assert_refuses(&format!("{merge} odd"), complaint);
    }

    let part = desk.bytes("m.3-of-3.part");
    let records = &part[part.iter().position(|byte| *byte == b'\n').unwrap()..];
    let mut flipped = part.clone();
    flipped[part.len() - 20] ^= 1;
    let mut certain = cpss_study::Part::read(&part).unwrap();
    certain.job.settings.confidence = 1.0;
    for (bytes, complaint) in [
        (certain.to_bytes().unwrap(), "damaged"),
        (part[..part.len() - 1].to_vec(), "cut short"),
        (part[..part.len() / 2].to_vec(), "cut short"),
        (flipped, "damaged"),
        ([b"cpss part 99 7.0.0", records].concat(), "format 99 is newer"),
        ([b"cpss part 2 0.0.1", records].concat(), "cpss 0.0.1 saved it"),
    ] {
        desk.write("odd", bytes);
        desk.assert_refuses(&format!("{merge} odd"), complaint);
    }
}

#[test]
fn absurd_steps_in_a_part_do_not_overflow() {
    let desk = Desk::with(MODEL);
    make_parts(&desk, "run m.cpss --query coin --runs 2 --seed 1", 1);
    let mut part = cpss_study::Part::read(&desk.bytes("m.1-of-1.part")).unwrap();
    let failure_after_most_steps = [0, 255, 255, 255, 255, 255, 255, 255, 255, 255, 1];
    let runs = serde_json::json!([{ "queries": [failure_after_most_steps.repeat(2)] }]);
    part.shares[0].runs = serde_json::from_value(runs).unwrap();
    desk.write("odd", part.to_bytes().unwrap());
    assert_eq!(desk.cpss("merge odd").status, 0);
}

#[test]
fn merging_needs_the_same_model_wherever_it_is() {
    let desk = Desk::with(MODEL);
    make_parts(&desk, "run m.cpss --query coin --runs 40 --seed 1", 1);
    std::fs::rename(desk.path("m.cpss"), desk.path("moved.cpss")).unwrap();
    desk.assert_refuses("merge m.1-of-1.part", "`--model`");
    assert_eq!(desk.cpss("merge m.1-of-1.part --model moved.cpss").status, 0);
    desk.write("m.cpss", MODEL.replace("0.37", "0.38"));
    desk.assert_refuses("merge m.1-of-1.part", "not what the parts were made from");
}

#[test]
fn a_shard_needs_a_seed_a_valid_number_and_a_free_name() {
    let desk = Desk::with(MODEL);
    desk.assert_refuses("run m.cpss --shard 1/2", "needs `--seed`");
    ["0/2", "3/2", "1/0", "2"]
        .iter()
        .for_each(|shard| desk.assert_refuses(&format!("run m.cpss --shard {shard}"), "K/N"));
    desk.assert_refuses("run m.cpss --shard 1/2 --seed 1 --part m.cpss", "a part of the model");
    desk.assert_refuses("run m.cpss --shard 1/2 --seed 1 --part .", "is a directory");
}
