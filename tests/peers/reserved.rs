//! Models in which every name of one kind is a word that some target reserves, or that an export uses itself.

use std::path::Path;

const WORDS: &str = include_str!("reserved_words.txt");

/// The value of each probability in these models. Each `verify` is true.
pub const CHANCE: f64 = 0.632_120_558_828_557_7;

/// Each with the kind of its names.
pub fn models() -> Vec<(&'static str, String)> {
    let models_of = |(kind, most): (&'static str, usize)| {
        let is_allowed = |word: &str| {
            let source = model(kind, &[word.to_owned()]);
            cpss_compiler::check(&[("m.cpss", source.as_str())].as_slice(), Path::new("m.cpss"), &[]).model.is_some()
        };
        // An export drops the underscore again.
        let name = |word: &str| if is_allowed(word) { word.to_owned() } else { format!("{word}_") };
        let names: Vec<String> = WORDS.split_whitespace().map(name).collect();
        names.chunks(most).map(|names| (kind, model(kind, names))).collect::<Vec<_>>()
    };
    let all = usize::MAX;
    let kinds =
        [("variables", all), ("places", all), ("classes", all), ("protocols", 30), ("states", 60), ("queries", all)];
    kinds.into_iter().flat_map(models_of).collect()
}

/// The model's own names start with `zz`.
fn model(kind: &str, names: &[String]) -> String {
    let each = |names: &[String], text: &str, separator: &str| {
        let filled = |(index, name): (usize, &String)| text.replace('#', &index.to_string()).replace('@', name);
        Vec::from_iter(names.iter().enumerate().map(filled)).join(separator)
    };
    let all = |text: &str| each(names, text, " ");
    let (declarations, step, goal) = match kind {
        "variables" => (all("var @ = 1 < 0;"), all("@ = 1 > 0;"), each(names, "@", " && ")),
        // In a space this small, each place is a location in UPPAAL and a named value elsewhere.
        "places" => {
            let spaces = || names.chunks(11).enumerate();
            let space = |(n, places)| {
                let places = each(places, "@", ", ");
                format!(
                    "space zzS{n} {{ place zzP{n}, {places}; }} agent zzC{n} in zzS{n} {{}} deploy zza{n}: zzC{n} at zzP{n};"
                )
            };
            let put = |(n, places): (usize, &[String])| format!("put zza{n} at {};", places[0]);
            let goal =
                |(n, places)| format!("({}) > 0", each(places, &format!("(zza{n}.here == @ ? 1 + # : 0)"), " + "));
            (
                spaces().map(space).collect(),
                spaces().map(put).collect(),
                Vec::from_iter(spaces().map(goal)).join(" && "),
            )
        }
        "classes" => (
            all("agent @ { var zzv = false; } deploy zza#: @;"),
            all("zza#.zzv = 1 > 0;"),
            each(names, "zza#.zzv", " && "),
        ),
        "protocols" => (
            format!(
                "var zzk: 0..{} = 0; {} agent zzC {{ {} }} deploy zza: zzC;",
                names.len(),
                all("protocol @ { start zzA; end zzB; zzA -> zzB after exponential(mean = 1) { zzk += 1; } }"),
                all("interact @ while zzk == #;"),
            ),
            String::new(),
            "zzk > 0".to_owned(),
        ),
        "states" => (
            format!(
                "protocol zzP {{ start zzA; end zzB; {} zzA -> {} zzB after exponential(mean = 1); }}
                agent zzC {{ interact zzP when 1 > 0; }} deploy zza: zzC;",
                all("state @;"),
                all("@ after exponential(mean = 1); @ ->"),
            ),
            String::new(),
            "!(zza is zzP.zzA)".to_owned(),
        ),
        _ => {
            let query =
                |text| ("var zzv = false;".to_owned() + &all(text), "zzv = 1 > 0;".to_owned(), "zzv".to_owned());
            query("query @ = probability(eventually[<= 1](zzv));")
        }
    };
    let timer = if step.is_empty() { step } else { format!("every exponential(mean = 1) {{ {step} }}") };
    format!(
        "{declarations} {timer} fn zzgoal() -> bool {{ return {goal}; }}
        query zzp = probability(eventually[<= 1](zzgoal())); query zzq = verify(AF(zzgoal()));"
    )
}
