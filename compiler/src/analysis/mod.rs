//! What can be worked out about typed code without running a model.

mod bounds;
mod effects;
mod evaluate;
mod finality;
mod simplify;
mod solitude;
mod timing;

pub use bounds::{Bounds, Ranges};
pub use effects::{Effects, Resource};
pub(crate) use evaluate::{EvaluationError, Evaluator, MAX_ROUNDS, Routers};
pub use finality::stays;
pub(crate) use simplify::{Simplifier, is_static};
pub(crate) use solitude::settle_alone;
pub use timing::Timing;
