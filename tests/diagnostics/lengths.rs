//! Of several links to one neighbour the shortest is kept, whether or not the model reads a length.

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
