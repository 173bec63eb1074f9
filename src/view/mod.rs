//! The browser viewer: its page, its server and the sinks that feed it. May import `model`, `spec`,
//! `tape`, `pipeline`, `validate` and `render`.
//!
//! A page asks for one picture at a time, and asks again once it has drawn it. So nothing is ever
//! queued for a slow page: it just sees fewer pictures.
//!
//! ```no_run
//! use posetape::formats::{self, ReadOptions};
//! use posetape::pipeline::{self, Paced};
//! use posetape::{Source, view::Viewer};
//!
//! let viewer = Viewer::start(None, None)?;
//! println!("{}", viewer.url());
//! let mut source = Paced::new(formats::open("run.ptape", &ReadOptions::default())?, 1.0);
//! let mut page = viewer.show(source.header());
//! pipeline::run(&mut source, &mut [&mut page], &mut ())?;
//! # Ok::<(), posetape::Error>(())
//! ```

mod assets;
mod feed;
mod file;
mod findings;
mod guard;
mod http;
mod moment;
mod playhead;
mod server;
mod socket;
mod stage;
mod viewer;
mod wire;

pub use feed::Feed;
use server::Server;
use stage::{Finding, Held, Picture, Place, Show, Stage, State, Vitals};
pub use viewer::Viewer;
