#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| lagno_fuzz::import("pdn", bytes));
