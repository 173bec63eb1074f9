//! The browser page and its server. May import `model` and `render`.
//!
//! A page asks for one picture at a time, and asks again once it has drawn it. So nothing is ever
//! queued for a slow page: it just sees fewer pictures.

mod assets;
mod file;
mod findings;
mod guard;
mod http;
mod live;
mod moment;
mod playhead;
mod server;
mod socket;
mod stage;
#[cfg(feature = "lsl")]
mod stream;
mod wire;

pub(crate) use file::show_file;
pub(crate) use live::{Feed, Live};
pub(crate) use server::Server;
pub(crate) use stage::{Finding, Held, Picture, Place, Show, Stage, State, Vitals};
#[cfg(feature = "lsl")]
pub(crate) use stream::show_stream;
