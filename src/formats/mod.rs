//! Other people's formats: XDF, tables, engine logs and exports. May import `model`, `spec` and `coords`.

pub(crate) mod export;
pub(crate) mod text;
pub(crate) mod xdf;
