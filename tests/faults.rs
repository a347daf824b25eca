//! Each fault in a run: its message, the source that it points at, and who met it when.

mod common;

/// `code` stands in the block of a timer that the robot `r` runs at time 2.
fn fault_in_block(code: &str) -> (String, String, String) {
    fault(&format!("every fixed(2) {{ {code} }}"))
}

fn fault(members: &str) -> (String, String, String) {
    let source = format!(
        "space S = grid(2, 2) {{}}
        var zero = 0; var big = 2147483647; var x = 0.0; var small: 0..3 = 0; var cells: array[1..3] of int = 0;
        init {{ zero = flip(0) ? 1 : 0; }}
        fn half(n: 0..3) -> real {{ return n / 2; }}
        protocol Choose(w: real) {{ start A; end B; A -> B weight w; }}
        agent Order in S {{ var goal: S = pick(S); }}
        deploy orders[1]: Order dormant;
        agent Robot in S {{ var job: Order? = none; {members} }}
        deploy r: Robot at S[0, 0];
        query q = expected(final[<= 5](x));"
    );
    let error = common::answer(&common::network(&source), "q", 10).expect_err(members);
    (error.message, source[error.labels[0].span.range()].to_owned(), error.labels[0].message.clone())
}

#[test]
fn faults_in_blocks() {
    for (code, message, culprit) in [
        ("small = zero + 4;", "the value 4 is outside its range 0..3", "zero + 4"),
        ("small -= 1;", "the value -1 is outside its range 0..3", "small -= 1;"),
        ("x = half(zero + 9);", "the value 9 is outside its range 0..3", "zero + 9"),
        ("cells[zero] = 1;", "the index 0 is outside 1..3", "zero"),
        ("job = orders[zero + 1];", "the index 1 is outside 0..0", "zero + 1"),
        ("put self at S[zero + 2, 0];", "`S` has no place at these coordinates", "zero + 2"),
        ("for i in 1..big { x += 1; }", "this loop, with those around it, has more than 500000000 rounds", "big"),
        (
            "for i in 0..99999 { for j in zero..9999 { x += 1; } }",
            "this loop, with those around it, has more than 500000000 rounds",
            "9999",
        ),
        ("big += 1;", "overflow: the result is too large", "big += 1;"),
        ("big = big * big;", "overflow: the result is too large", "big * big"),
        ("x = exp(big);", "overflow: the result is too large", "exp(big)"),
        ("x = 1 / zero;", "division by zero", "1 / zero"),
        ("big = big % zero;", "division by zero", "big % zero"),
        ("x = sqrt(zero - 1);", "the result is not a number", "sqrt(zero - 1)"),
        ("if flip(zero + 1.5) { x = 1; }", "a probability is outside 0..1", "zero + 1.5"),
        ("big = pick(i in 1..3 weight zero - 1);", "a weight is negative", "zero - 1"),
        ("big = pick(1..zero);", "`pick` of nothing", "pick(1..zero)"),
        ("big = min(i in 1..zero: i);", "`min` of nothing", "min(i in 1..zero: i)"),
        ("x = mean(o in Order: o.index);", "`mean` of nothing", "mean(o in Order: o.index)"),
        ("x = uniform(1, zero);", "these parameters do not describe a distribution", "uniform(1, zero)"),
        ("assert(zero == 1);", "an assertion failed", "assert(zero == 1);"),
        ("put self at job.goal;", "`none` is used as a value", "job"),
        ("put self at orders[0].goal;", "`orders[0]` has not been deployed or spawned yet", "orders[0].goal"),
        (
            "spawn orders at here; spawn orders at S[1, 1];",
            "the pool `orders` is exhausted: all 1 have been spawned",
            "spawn orders at S[1, 1];",
        ),
    ] {
        let expected = (message.to_owned(), culprit.to_owned(), "for `r` at time 2".to_owned());
        assert_eq!(fault_in_block(code), expected, "{code}");
    }
}

#[test]
fn faults_in_timers_and_guards() {
    for (members, message) in [
        ("stay exponential(rate = zero - 1);", "a rate is negative"),
        ("stay exponential(mean = zero);", "an exponential timer has mean 0"),
        ("stay fixed(zero - 1);", "a delay is negative"),
        ("stay fixed(1); move to n weight zero - 1;", "a weight is negative"),
        ("stay fixed(1); move to n weight max(0, now - 2);", "every link has weight 0"),
        ("interact Choose(zero - 1) when true;", "a weight is negative"),
        ("when 1 / zero > 0 { x = 1; }", "division by zero"),
        ("stay fixed(0);", "steps go on without end and no time passes"),
    ] {
        let (found, _, circumstances) = fault(members);
        assert!(found.starts_with(message), "{members}: {found}");
        assert!(circumstances.starts_with("for `r` at time"), "{members}: {circumstances}");
    }
}

#[test]
fn a_sum_that_is_kept_up_to_date_overflows_like_any_other() {
    let network = common::network(
        "agent Counter { var count = 0; every fixed(1) { count += 300000000; } }
        deploy counters[4]: Counter;
        query fits = expected(peak[<= 1](sum(c in Counter: c.count)));
        query overflows = expected(peak[<= 2](sum(c in Counter: c.count)));",
    );
    common::meets(&network, "fits", "1200000000", 2).unwrap();
    common::meets(&network, "overflows", "fault: overflow", 2).unwrap();
}

#[test]
fn a_long_instant_that_ends_is_no_fault() {
    let source = "var n = 0;
        protocol Count { start Go; end Stop; Go -> Stop { n += 1; } }
        agent Counter { interact Count while n < 1000000 && now >= FROM; }
        deploy c: Counter;
        query q = expected(final[<= 2](n));";
    for from in [0, 1] {
        let network = common::network(&format!("const FROM = {from}; {source}"));
        assert_eq!(common::meets(&network, "q", "1000000", 3), Ok(()));
    }
}

#[test]
fn a_nested_formula_remembers_only_what_it_needs() {
    let network = common::network(
        "var p = false; var bad = false;
        every fixed(1) { p = !p; bad = flip(0.001); }
        query lucky = probability(always[<= 1000](eventually[<= 1](p) && eventually[<= 0.5](!bad)));
        query long = probability(always[<= 3000000](eventually[<= 1](p)));
        query hoarding = probability(eventually[<= 1](always[<= 3000000](eventually[<= 1](p))));",
    );
    // No one of 1000 flips comes up heads.
    assert_eq!(common::meets(&network, "lucky", &0.999f64.powi(1000).to_string(), 2000), Ok(()));
    assert_eq!(common::meets(&network, "long", "1", 1), Ok(()));
    assert_eq!(common::meets(&network, "hoarding", "fault: more than 2000000 changes", 1), Ok(()));
}

#[test]
fn a_fault_in_an_imported_protocol_points_at_its_interact() {
    let source = "import std.radio;
        space Port { place Dock; }
        agent Boat in Port { interact Broadcast(loss = 30) with Boat when true; }
        deploy boats[2]: Boat at Dock;
        query q = probability(boats[0].active);";
    let error = common::answer(&common::network(source), "q", 1).unwrap_err();
    assert!(source[error.labels[1].span.range()].starts_with("Broadcast"), "{error:?}");
}

#[test]
fn a_mean_of_an_infinite_distance_names_its_cause() {
    let network = common::network(
        "space S { place A, B; A -> B; }
        query there = expected(final[<= 0](distance(A, B)));
        query back = expected(final[<= 0](-distance(B, A)));",
    );
    assert_eq!(common::meets(&network, "there", "1", 2), Ok(()));
    assert_eq!(common::meets(&network, "back", "fault: is infinite", 2), Ok(()));
}
