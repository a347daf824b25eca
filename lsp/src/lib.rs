//! The language server. It asks the compiler what names mean, and turns the answers into the protocol's terms.
//! [`serve`] is the one way in.
//!
//! One thread takes the messages in order. A model is checked when an answer needs it, and again only once a file
//! that it read has changed.

#![warn(missing_docs)]

mod analysis;
mod declaration;
mod documents;
mod features;
mod imports;
mod positions;
mod server;
mod uri;
mod workspace;

pub use server::serve;
