//! See [`rpak_fuzz::coded`].
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| rpak_fuzz::coded(input));
