//! The Transforms specification: writing a header and reading one.
//! May import `model`.

mod derived;
mod desc;
mod info;
mod receiver;
pub(crate) mod xml;

pub(crate) use desc::{DEFAULT_NAME, DEFAULT_RATE_HZ, GLOBAL_FIELDS, STREAM_TYPE, check_text, derive_source_id};
pub(crate) use info::{desc_of, read_header, rewrite_info};
pub use receiver::Receiver;
pub(crate) use receiver::binding_warning;
