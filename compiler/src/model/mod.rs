//! A model that has been checked: typed, resolved, and with its concerns still separate.

mod behaviour;
mod expr;
mod instantiate;
mod print;
mod query;
mod types;
mod walk;
mod world;

pub use behaviour::*;
pub use cpss_maps::Topology;
pub use expr::*;
pub(crate) use instantiate::Instantiation;
pub use print::Printer;
pub use query::*;
pub use types::*;
pub(crate) use walk::{Code, Locals, Rewrite, assigns_local_of, each_stmt, uses_local};
pub use world::*;

/// A model that has passed the checks, with its concerns still apart. It is for [`integrate`](crate::integrate()).
#[derive(Clone, Debug)]
pub struct Model {
    #[doc(hidden)]
    pub world: World,
    #[doc(hidden)]
    pub protocols: Vec<Protocol>,
    /// One for each class.
    #[doc(hidden)]
    pub behaviours: Vec<Behaviour>,
    #[doc(hidden)]
    pub environment: Environment,
    #[doc(hidden)]
    pub queries: Vec<Query>,
    /// Each `param`, with its value as the source would spell it.
    #[doc(hidden)]
    pub params: Vec<(String, String)>,
}
