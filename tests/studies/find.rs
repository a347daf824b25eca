use serde_json::json;

use crate::{Desk, FINITE_MODEL, MODEL};

fn desk(chance: &str) -> Desk {
    Desk::with(&format!("param N = 1; var heads = flip({chance}); query enough = probability(heads) >= 0.5;"))
}

#[test]
fn the_default_search_does_not_assume_that_more_is_better() {
    let desk = desk("N == 2 || N > 12 ? 0.9 : 0.1");
    let scan = desk.cpss("find m.cpss --vary N=15,1..14 --seed 1");
    assert!(
        scan.status == 0 && scan.stdout.contains("the smallest N for which `enough` holds is 2\n"),
        "{}",
        scan.stdout
    );
    let bisection = desk.cpss("find m.cpss --vary N=1..15 --seed 1 --bisect").stdout;
    assert!(bisection.contains("holds is 13\nthis assumes"), "{bisection}");
}

#[test]
fn a_close_call_is_not_passed_off_as_false() {
    let output = desk("N / 10").cpss("find m.cpss --vary N=3..8 --precision 0.05 --seed 1");
    assert!(output.stdout.contains("is shown to hold is 6\nit is too close to call at 5\n"), "{}", output.stdout);
    assert_eq!(output.status, 1);
}

#[test]
fn the_error_bound_holds_over_the_whole_search() {
    // The claim is just false everywhere, and each value has chances of its own.
    let desk = Desk::with(
        "param N = 1; var heads: array[1..20] of bool = false; var drawn = false;
         every fixed(1) { for i in 1..20 { heads[i] = flip(0.499); } drawn = true; }
         query enough = probability(eventually[<= 1](drawn && heads[N])) >= 0.5;",
    );
    let finds_one = |seed: &u32| {
        let found =
            desk.cpss(&format!("find m.cpss --vary N=1..20 --confidence 0.7 --precision 0.2 --seed {seed} --json"));
        !found.json()["found"].is_null()
    };
    let wrong = (0..60).filter(finds_one).count();
    assert!(wrong <= 18, "{wrong} of 60");
}

#[test]
fn exact_and_verified_claims_are_searched_from_either_end() {
    let desk = Desk::with(FINITE_MODEL);
    for query in ["mostly", "low"] {
        let found = desk.cpss(&format!("find m.cpss --vary N=1..9 --exact --largest --query {query} --json")).json();
        assert_eq!((&found["found"], &found["doubtful"]), (&json!("2"), &json!([])));
    }
    let none = desk.cpss("find m.cpss --vary N=3..5 --query low");
    assert!(
        none.status == 1 && none.stdout.ends_with("`low` holds for none of these values of N\n"),
        "{}",
        none.stdout
    );
}

#[test]
fn it_needs_one_query_with_a_verdict() {
    let desk = Desk::with(MODEL);
    desk.assert_refuses("find m.cpss --vary P=0,1", "`--query`: likely, seldom");
    desk.assert_refuses("find m.cpss --vary P=0,1 --query coin", "true or false");
}
