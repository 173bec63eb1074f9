//! Fuzzes the parser that the environment variable `PARSER` names.

#![no_main]

use std::sync::LazyLock;

static PARSER: LazyLock<String> = LazyLock::new(|| std::env::var("PARSER").expect("PARSER names a parser"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| posetape::fuzz::parse(&PARSER, bytes));
