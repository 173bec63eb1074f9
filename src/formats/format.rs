pub use super::table::Format as TextExport;
