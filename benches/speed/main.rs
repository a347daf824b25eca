//! `cargo bench --bench speed [-- SECTION]`: times the `cpss` command as whole processes. The two sides of a ratio are
//! measured in turn.

mod by_hand;
mod measure;

use std::process::Command;

use measure::{Measurement, cpss, median, run};

const BIG_CITY: &str = "--set LINKS=city500.links.csv --set PLACES=city500.places.csv --set UAVS=20 --set VICTIMS=1000 \
                        --set STATIONS=40 --set Radio=ZigBee --set DEADLINE=2000";
const HONEYBEE: &str = "examples/honeybee.cpss --set RANDOM_START=false";

fn main() {
    let args: Vec<String> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    if args.first().is_some_and(|mode| mode == "by-hand") {
        return by_hand::main(&args);
    }
    let sections: [(&str, fn()); 6] = [
        ("hand", against_hand),
        ("threads", threads),
        ("shapes", shapes),
        ("slicing", slicing),
        ("examples", examples),
        ("commands", commands),
    ];
    sections
        .iter()
        .filter(|(name, _)| args.is_empty() || args.iter().any(|arg| arg == name))
        .for_each(|(_, section)| section());
}

fn time_ratio((a, b): &(Measurement, Measurement)) -> f64 {
    a.seconds / b.seconds
}

fn against_hand() {
    println!("Against a simulator written by hand for the one model, on one thread");
    let by_hand = |args: &str| {
        let this_program = std::env::current_exe().expect("the benchmark has a path");
        Measurement::of(Command::new(this_program).arg("by-hand").args(args.split_whitespace()))
    };
    for (title, ours, theirs) in [
        ("capture_the_flag", "examples/capture_the_flag.cpss --query goal --runs 1000000".to_owned(), "flags 1000000"),
        ("honeybee", format!("{HONEYBEE} --runs 1000"), "honeybee 1000 20"),
        ("rescue", "examples/rescue.cpss --runs 6000".to_owned(), "rescue 6000 examples/city100 8 500 8 Bluetooth 200"),
        (
            "rescue, large",
            format!("examples/rescue.cpss --runs 2000 {BIG_CITY}"),
            "rescue 2000 examples/city500 20 1000 40 ZigBee 2000",
        ),
    ] {
        let pair = median(|| (run(&format!("{ours} --threads 1")), by_hand(theirs)), time_ratio);
        let [speed, hand_speed] = [&pair.0, &pair.1].map(|side| side.number("runs") / side.seconds);
        let [estimate, reference] = [&pair.0, &pair.1].map(|side| side.number("estimate"));
        print!("  {title:17} {speed:8.0} runs/s against {hand_speed:8.0}  {:.2} times its time", time_ratio(&pair));
        println!("  estimates {estimate:.3} and {reference:.3}");
    }
}

fn threads() {
    let honeybee = |threads: u32| run(&format!("{HONEYBEE} --runs 3000 --threads {threads}"));
    println!(
        "Two threads are {:.2} times as fast as one",
        time_ratio(&median(|| (honeybee(1), honeybee(2)), time_ratio))
    );
}

fn shapes() {
    println!("Nanoseconds a step, with so many agents and with ten times as many, and the latter in steps of honeybee");
    // Each model, its smaller number of agents, and the runs that then take about five million steps.
    for (model, agents, runs) in [
        ("walkers", 10_000, 10),
        ("exponential_timers", 100, 400),
        ("drawn_timers", 100, 200),
        ("fixed_timers", 100, 200),
        ("crowding", 100, 200),
        ("blocked", 100, 300),
        ("routing", 100, 100),
        ("radio", 100, 500),
        ("nested_query", 100, 200),
        ("many_queries", 100, 200),
        ("short_runs", 10, 2_000_000),
    ] {
        let step = |args: &str| run(&format!("{args} --threads 1")).nanoseconds_a_step();
        let with =
            |agents: u32, runs: u32| step(&format!("benches/models/{model}.cpss --set AGENTS={agents} --runs {runs}"));
        let larger_runs = if model == "short_runs" { runs } else { runs / 10 };
        let measure = || [with(agents, runs), with(10 * agents, larger_runs), step(&format!("{HONEYBEE} --runs 500"))];
        let [few, many, honeybee] = median(measure, |[few, many, _]| many / few);
        println!("  {model:19} {agents:6} {few:4.0} {many:4.0}  {:.2} times  {:.1}", many / few, many / honeybee);
    }
}

fn slicing() {
    println!("How many times as fast a query is in its slice as in the whole model, on one thread");
    let casualties = |query: &str| format!("examples/mass_casualty_by_side.cpss --query {query} --runs 300000");
    for args in [
        "benches/models/sliced.cpss --runs 10000".to_owned(),
        casualties("sea_goal"),
        casualties("land_goal"),
        casualties("both_goals"),
    ] {
        let with = |option: &str| run(&format!("{args} --threads 1 {option}"));
        println!("  {:5.1}  {args}", time_ratio(&median(|| (with("--no-slice"), with("")), time_ratio)));
    }
}

fn examples() {
    println!("Each example with its default options, on all cores, and nanoseconds a step on one");
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples")).expect("the examples are there");
    let names = folder.map(|entry| entry.expect("the folder can be read").file_name().to_string_lossy().into_owned());
    let mut models: Vec<String> = names.filter(|name| name.ends_with(".cpss")).collect();
    models.sort();
    for model in models {
        let [all, one] = ["", "--threads 1"].map(|threads| run(&format!("examples/{model} {threads}")));
        let step = one.has("steps").then(|| format!("{:4.0}", one.nanoseconds_a_step()));
        println!("  {model:26} {:6.3} s  {}", all.seconds, step.unwrap_or_default());
    }
}

fn commands() {
    println!("Other commands, in milliseconds");
    let scratch = env!("CARGO_TARGET_TMPDIR");
    for args in [
        "--version".to_owned(),
        "check examples/mass_casualty.cpss".to_owned(),
        format!("check examples/rescue.cpss {BIG_CITY}"),
        "run examples/capture_the_flag.cpss".to_owned(),
        format!("run examples/rescue.cpss {BIG_CITY}"),
        "run examples/capture_the_flag.cpss --exact".to_owned(),
        "run examples/uav_search.cpss".to_owned(),
        format!("export examples/capture_the_flag.cpss --to prism -o {scratch}"),
        format!("export examples/rescue.cpss --to uppaal -o {scratch} {BIG_CITY}"),
    ] {
        let shown = args.replace(BIG_CITY, "(large)").replace(scratch, "DIR");
        println!("  {:6.0}  {shown}", 1e3 * median(|| cpss(&args), |measured| measured.seconds).seconds);
    }
    let sweep = || cpss("sweep examples/rescue.cpss --vary UAVS=4..12 --seed 1").seconds;
    let one_by_one =
        || (4..=12).map(|drones| run(&format!("examples/rescue.cpss --set UAVS={drones}")).seconds).sum::<f64>();
    println!(
        "A sweep of 9 points takes {:.2} times as long as its runs",
        median(|| sweep() / one_by_one(), |ratio| *ratio)
    );
}
