//! Small models with finite states, exponential timers and no faults, which every target can express.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// Each `<NAME>` is replaced by one of that rule's forms. The first form of a rule must not lead to the rule again.
pub type Rules = &'static [(&'static str, &'static [&'static str])];

const RULES: Rules = &[
    ("place", &["A", "B", "C", "a.here", "b.here"]),
    ("int", &["level", "1", "a.load", "marks[<place>]", "count(Robot at <place>)", "hops(<place>, <place>)", "(<int> - <int>)",
        "div(<int> - 3, 2)", "((<int> - 2) % 3)", "(<guard> ? <int> : <int>)", "max(<int>, <int>)", "abs(<int>)", "rank(<place>)",
        "sum(r in Robot: r.load)", "count(Robot.Done)", "floor(speed * 1.5)", "count(p in neighbors(<place>) where p.lit)",
        "argmax(r in Robot: r.load).index", "count(Parcel)", "(<int> % (level + 2))"]),
    ("guard", &["alarm", "<place>.lit", "(<int> > <int>)", "(<int> == 1)", "(a at <place>)", "(b is Talk)", "(a is Talk.Wait)", "a.active",
        "(<guard> && <guard>)", "(<guard> || <guard>)", "(!<guard>)", "any(r in Robot at <place>: r.load > 0)", "(speed > 0.7)",
        "all(p in S: marks[p] < 1)", "(b is Done)", "(distance(<place>, <place>) / 2 < speed)", "any(Parcel at <place>)"]),
    ("own", &["(load > 0)", "here.lit", "(count(Robot at here) > 1)", "(here == <place>)", "<guard>", "(<own> && <guard>)", "(!<own>)"]),
    ("rate", &["1", "2.5", "0.5 + level", "speed", "(<guard> ? 2 : 0)", "sqrt(1 + a.load)"]),
    ("statement", &["alarm = !alarm;", "level = <int> % 3;", "<place>.lit = flip(0.3);", "marks[<place>] = abs(<int>) % 2;",
        "if <guard> { <statement> } else { <statement> }", "for r in Robot where r.load < 2 { r.load += 1; }", "b.load = pick(0..2);",
        "speed = <guard> ? 0.5 : 1.5;", "put b at <place>;", "level = pick(i in 0..2 weight i + level);", "toggle(<place>);",
        "if count(parcels) < 1 { spawn parcels at <place>; }", "if <guard> { return; }", "<statement> <statement>"]),
    ("act", &["load = (load + 1) % 3;", "here.lit = !here.lit;", "if <own> { <statement> }", "<statement>", ""]),
    ("move", &["", "move to n when !n.lit;", "move to n when <own>; move to n weight 1 + n.index;", "move to n via e weight e.length;",
        "move to n takes exponential(rate = <rate>);", "move to n when count(Robot at n) == 0;"]),
    ("talk", &["Send -> Wait; Send -> Over weight 2; Wait -> Over after exponential(rate = <rate>) { for p in peers { contact(p); } }",
        "Send -> Wait weight 1 + level; Send -> Send; Wait -> Over when <guard> { slot = 1; } Wait -> Over after exponential(mean = 2);",
        "Send -> Wait when !retried { retried = true; } Send -> Over; Wait -> Send { for p in peers where p.here == here { contact(p); } }"]),
    ("atomic", &["", "", "atomic"]),
    ("start", &["A", "B", "pick(S)"]),
    ("reaction", &["", "when <own> && !has_reacted { has_reacted = true; <act> }", "every exponential(rate = 0.5) when <own> { <act> }"]),
    ("model", &["
space S { var lit = false; link length = 1.0; place A, B, C; A <-> B; B <-> C with length = 2; C -> A; }
var alarm = false; var level: 0..2 = 0; var speed = 1.0; var marks: array[S] of 0..1 = 0;
fn rank(p: S) -> int { for q in S where q.lit { return hops(p, q); } return -1; }
fn toggle(p: S) { if p.lit { p.lit = false; return; } p.lit = true; }
every exponential(rate = <rate>) when <guard> || level == 0 { <statement> }
<atomic> protocol Talk(ref slot: int) { var retried = false; start Send; state Wait; end Over; <talk> on abort { <statement> } }
agent Robot in S {
  var load: 0..2 = 0; var has_reacted = false; var has_talked = false;
  stay exponential(rate = <rate>);
  <move>
  on arrive { has_talked = false; <act> }
  interact Talk(marks[here]) with Robot when <own> && !has_talked {
    on enter { has_talked = true; } on contact(other) { other.load = 0; } on exit { <act> }
  }
  <reaction>
}
mission for Robot { success Done when <own> && load == 2 { <act> } failure Lost when <own> && level == 2; }
agent Parcel in S { stay exponential(rate = 1); }
deploy a: Robot at <start>; deploy b: Robot at <start> with load = 1; deploy parcels[1]: Parcel dormant;
fn goal() -> bool { return <int> > 0 && <guard>; }
query soon = probability(eventually[<= 1.5](goal()));
query later = probability(until[0.5..1.5](<guard> || level < 2, <guard>));
query held = probability(until[<= 1](<guard> || level < 2, <guard>));
query lasting = probability(always[<= 1](<guard>));
query last = expected(final[<= 1](abs(<int>)));
query area = expected(integral[<= 1](level + a.load));
query then = probability(next(goal()));
query ever = probability(eventually(goal()));
query never = verify(AG(!goal()));
query inevitable = verify(AF(goal()));
query inevitable_by_duality = verify(!EG(!goal()) && AU(true, goal()));
query nested = verify(AG(<guard> => EU(<guard>, AX(<guard>) || deadlock)) || EF(EG(<guard>)) && AF(EX(<guard>)));
query surely_then = verify(AX(goal()));
query never_then = verify(!EX(goal()));
"]),
];

const MAX_DEPTH: u32 = 4;

pub fn model(seed: u64) -> String {
    by_rules(RULES, seed)
}

pub fn by_rules(rules: Rules, seed: u64) -> String {
    expand(rules, "<model>", 0, &mut Xoshiro256PlusPlus::seed_from_u64(seed))
}

fn expand(rules: Rules, text: &str, depth: u32, rng: &mut Xoshiro256PlusPlus) -> String {
    let first =
        rules.iter().filter_map(|(name, forms)| Some((text.find(&format!("<{name}>"))?, name.len() + 2, forms))).min();
    let Some((start, length, forms)) = first else { return text.to_owned() };
    let form = if depth >= MAX_DEPTH && rng.random_bool(0.9) { forms[0] } else { forms.choose(rng).unwrap() };
    format!(
        "{}{}{}",
        &text[..start],
        expand(rules, form, depth + 1, rng),
        expand(rules, &text[start + length..], depth, rng)
    )
}
