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
pub use evaluate::{EvaluationError, Evaluator, MAX_ROUNDS, Routers, Value};
pub use finality::stays;
pub use simplify::{Simplifier, is_static};
pub use solitude::settle_alone;
pub use timing::Timing;
