//! The Transforms specification: writing a header and reading one.
//! May import `model`.

pub(crate) mod cadence;
mod choice;
mod derived;
mod desc;
mod info;
mod receiver;
pub(crate) mod xml;

pub(crate) use choice::{Listed, choose_stream, is_transforms, one_of_several, streams_called};
pub(crate) use derived::Claims;
pub(crate) use desc::{DEFAULT_NAME, DEFAULT_RATE_HZ, GLOBAL_FIELDS, STREAM_TYPE};
#[cfg(feature = "lsl")]
pub(crate) use desc::{check_text, derive_source_id};
#[cfg(any(feature = "sim", feature = "liblsl", test, fuzzing))]
pub(crate) use info::rewrite_info;
pub(crate) use info::{desc_of, read_header};
pub use receiver::Receiver;
pub(crate) use receiver::binding_warning;
