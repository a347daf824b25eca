//! Which length a link has, and which of several links to one neighbour is kept.

use std::path::Path;

use crate::common::{meets, network_of};

const CART: &str = "agent Cart in Town { var lanes = 0; stay fixed(1); on arrive via road { lanes = road.lanes; } }
    deploy cart: Cart at pick(Town);
    query lanes = expected(final[<= 1](cart.lanes));";

#[test]
fn the_shortest_link_is_kept() {
    for space in [
        r#"space Town = load("roads.csv") { link lanes: int; }"#,
        r#"space Town = largest_component(All); space All = load("roads.csv") { link lanes: int; }"#,
        "space Town = restrict(p in All: true);
         space All { link lanes = 1; place A, B; A <-> B with length = 5; A <-> B with length = 3, lanes = 2; }",
    ] {
        let source = format!("{space} {CART}");
        let files = [("main.cpss", source.as_str()), ("roads.csv", "from,to,length,lanes\na,b,5,1\na,b,3,2\n")];
        let network = network_of(&files.as_slice(), Path::new("main.cpss"), &[]);
        assert_eq!(meets(&network, "lanes", "2", 100), Ok(()), "{space}");
    }
}

#[test]
fn a_link_that_is_added_to_measured_ones_needs_a_length() {
    let files = |source| [("main.cpss", source), ("roads.csv", "from,to,length\na,b,500\nb,c,700\n")];
    let model = |link: &str| {
        format!(
            r#"space Town = load("roads.csv") {{ {link}; }} query far = expected(final[<= 0](distance(Town["a"], Town["c"])));"#
        )
    };
    let (bare, measured) = (model(r#""a" <-> "c""#), model(r#""a" <-> "c" with length = 900"#));
    let errors = cpss_compiler::check(&files(bare.as_str()).as_slice(), Path::new("main.cpss"), &[]).diagnostics;
    assert!(errors[0].message.ends_with("has no length, unlike those of the map"), "{errors:?}");
    let network = network_of(&files(measured.as_str()).as_slice(), Path::new("main.cpss"), &[]);
    assert_eq!(meets(&network, "far", "900", 2), Ok(()));
}
