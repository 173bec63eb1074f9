//! The browser page and its server. May import `model` and `render`.
//!
//! A page asks for one picture at a time, and asks again once it has drawn it. So nothing is ever
//! queued for a slow page: it just sees fewer pictures.

mod assets;
mod guard;
mod http;
mod server;
mod socket;
mod stage;
mod wire;

pub(crate) use server::Server;
pub(crate) use stage::{Finding, Held, Picture, Place, Show, Stage, State, Vitals};
