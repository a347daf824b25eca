//! Generated models, deep and large, are checked or refused in good time and within the stack of a test thread.

use std::path::Path;
use std::time::{Duration, Instant};

use cpss_grammar::{Code, MAX_ERRORS, MAX_NESTING};

use crate::harness::{check, finish};

/// Enough that a quadratic pass takes minutes.
const MANY: usize = 50_000;
/// Far more than a linear pass needs, even on a busy machine.
const PATIENCE: Duration = Duration::from_secs(20);

/// The codes of the errors, without repeats.
fn errors(source: &str) -> Vec<Code> {
    let start = Instant::now();
    let mut codes: Vec<Code> = check(source).diagnostics.iter().map(|found| found.code).collect();
    assert!(start.elapsed() < PATIENCE, "{:?} for {source:.200}", start.elapsed());
    codes.retain(|code| code.is_error());
    assert!(codes.len() <= MAX_ERRORS);
    codes.dedup();
    codes
}

/// `pattern` many times, with `#` counting from 0 and `$` one ahead of it.
fn numbered(pattern: &str, count: usize) -> String {
    (0..count).map(|n| pattern.replace('#', &n.to_string()).replace('$', &(n + 1).to_string())).collect()
}

fn nested_models(depth: usize) -> Vec<String> {
    let nest = |open: &str, core: &str, close: &str| format!("{}{core}{}", open.repeat(depth), close.repeat(depth));
    vec![
        format!("const C = {};", nest("(", "1", ")")),
        format!("const C = {};", nest("-", "1.0", "")),
        format!("const C = {};", nest("", "1", " + 1")),
        format!("const C = {};", nest("!", "true", "")),
        format!("const C = {};", nest("true => ", "true", "")),
        format!("const C = {};", nest("false ? 0 : ", "1", "")),
        format!("const C = {};", nest("abs(", "1", ")")),
        format!("const C = {};", nest("sum(i in 0..0: ", "1", ")")),
        format!("var x = 0; every fixed(1) when {} >= 0 {{ }}", nest("", "now", " + x")),
        format!("var x = true; every fixed(1) when {} {{ }}", nest("(x == ", "x", ")")),
        format!("agent R {{ var r: R? = none; when {} == none {{ }} }}", nest("", "r", ".r")),
        format!("var a: array[0..0] of int = 0; init {{ a[0] = {}; }}", nest("a[", "0", "]")),
        format!("fn f() -> int {{ {} return 0; }} const C = f();", nest("if true { ", "return 1;", "}")),
        format!("init {{ {} }}", nest("for i in 0..0 { ", "", "}")),
        format!("query q = probability({});", nest("eventually(", "true", ")")),
        format!("query q = verify({});", nest("AG(", "true", ")")),
    ]
}

#[test]
fn nesting_up_to_the_limit_is_accepted() {
    for source in nested_models(MAX_NESTING as usize - 5) {
        assert_eq!(errors(&source), [], "{source:.80}");
        finish(check(&source).model.unwrap());
    }
}

#[test]
fn deeper_nesting_is_refused() {
    let dimensions = format!("var a: {} int = 0;", "array[0..0] of ".repeat(MANY));
    let list = format!("const A = {}1{};", "[".repeat(900), "]".repeat(900));
    for source in nested_models(MANY).into_iter().chain([dimensions, list]) {
        assert_eq!(errors(&source), [Code::Limit], "{source:.80}");
    }
}

#[test]
fn a_clock_whose_owner_depends_on_clocks_is_checked_in_good_time() {
    let owner = format!("{}r{}", "(".repeat(100), ".c >= 1 ? r : r)".repeat(100));
    assert_eq!(errors(&format!("agent R {{ clock c; }} deploy r: R; query q = probability({owner}.c >= 1);")), []);
}

#[test]
fn long_chains_of_declarations_are_accepted() {
    let deep_call = format!("fn f#() -> int {{ return f$(){}; }}", " + 0".repeat(990));
    for source in [
        format!("{} const C{MANY} = 0;", numbered("const C# = C$ + 1;", MANY)),
        format!("{} var v{MANY} = 0;", numbered("var v# = v$;", MANY)),
        format!("{} var v{MANY} = 0;", numbered("var v#: int = v$;", MANY)),
        format!("{} fn f{MANY}() -> int {{ return 0; }}", numbered("fn f#() -> int { return f$(); }", MANY))
            + "const C = f0();",
        format!("{} fn f{MANY}(p: Place) {{ }}", numbered("fn f#(p: Place) { f$(p); }", MANY))
            + "space S { place A; } init { f0(A); }",
        format!("{} fn f200() -> int {{ return 0; }} const C = f0();", numbered(&deep_call, 200)),
        format!("space S {{ place A; {} attr a{MANY} = 0; }}", numbered("attr a# = here.a$;", MANY)),
    ] {
        assert_eq!(errors(&source), [], "{source:.80}");
    }
}

#[test]
fn a_long_chain_of_imports_is_followed() {
    let texts: Vec<_> = (0..3000).map(|n| (n.to_string(), format!("import \"{}\";", (n + 1) % 3000))).collect();
    let files: Vec<(&str, &str)> = texts.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
    assert_eq!(cpss_compiler::check(&files.as_slice(), Path::new("0"), &[]).sources.files().len(), 3000);
}

#[test]
fn large_models_are_accepted() {
    let many = |pattern: &str| numbered(pattern, MANY);
    for source in [
        format!("space S {{ {} place P{MANY}; }}", many("place P#; P# <-> P$;")),
        format!("space S {{ attr a = 0; var v = 0; {} }}", many("place P# with a = #, v = #;")),
        format!("enum E {{ {} }} {}", many("M#,"), many("const A# = M#; const B# = E.M#;")),
        format!("protocol P {{ start S; end S{MANY}; S -> S0; {} }}", many("state S#; S# -> S$;")),
        many("protocol P#(n: int) { start A; end B; A -> B; }"),
        format!("agent R {{ }} {}", many("deploy r#: R;")),
        many("agent R# { } deploy r#: R#;"),
        format!("agent R {{ {} }} deploy r: R;", many("var v# = 0; when v# > 0 { }")),
        format!("agent R {{ }} mission for R {{ {} }}", many("success O# when self is O# || any(R.O#);")),
        format!("init {{ let v0 = 0; {} }}", many("let v$ = v#; v$ += 1;")),
        format!("var x = 0; init {{ {} {{ }} }}", many("if x == # { } else ")),
        format!("const A = [{}]; const B = max({});", many("#,"), many("#,")),
        format!("{} init {{ let a = 1; }}", many("fn f#() { let unused = 0; } const C# = 1 + 1; var v#: 0..1 = 0;")),
        many("query q# = probability(eventually[<= #](true));"),
    ] {
        assert_eq!(errors(&source), [], "{source:.80}");
    }
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    for (source, code) in [
        ("@\n".repeat(MANY), Code::InvalidToken),
        ("const = ;\n".repeat(MANY), Code::Syntax),
        (") ".repeat(MANY), Code::Syntax),
        (numbered("const name# = nane#;\n", MANY), Code::UnknownName),
        (format!("space S {{ {} }}", numbered("place room#; room# -> ruum#;\n", MANY)), Code::UnknownName),
        (format!("agent R {{ {} }}", numbered("var name# = self.nane#;\n", MANY)), Code::UnknownName),
        (format!("{} const C{MANY} = 0;", numbered("const C# = C$ + C0;\n", MANY)), Code::Cycle),
        ("const C = 1;\n".repeat(MANY), Code::Duplicate),
    ] {
        assert_eq!(errors(&source), [code], "{source:.80}");
    }
}

#[test]
fn an_oversized_file_is_refused() {
    assert_eq!(errors(&" ".repeat((64 << 20) + 1)), [Code::Limit]);
}

#[test]
fn parsing_stops_at_errors_that_would_not_be_shown() {
    let source = format!("init {{ {} }} const LAST = 1;", "x = ;\n".repeat(MANY));
    let (items, diagnostics) = cpss_grammar::parse(Default::default(), &source);
    assert_eq!((items.len(), diagnostics.len()), (0, MAX_ERRORS));
}
