#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| reenact::fuzzing::rig(bytes));
