//! Fuzzes every reader: `cargo +nightly fuzz run --sanitizer none readers`.
//!
//! An input's first byte picks the reader, and its second the options. The rest is XORed onto a file that the reader
//! accepts, so the search needs no corpus; with the top bit of the options set, it stands alone.

#![no_main]

#[path = "../crates/tutte-io/tests/reading/any_bytes.rs"]
mod any_bytes;

use any_bytes::{READERS, accepts};

libfuzzer_sys::fuzz_target!(
    // libFuzzer's own hook aborts at every panic, even those of Parquet's decoders that the reader catches.
    init: drop(std::panic::take_hook()),
    |input: &[u8]| {
        let [reader, options, ref changes @ ..] = *input else { return };
        let (reader, valid) = READERS[usize::from(reader) % READERS.len()];
        let mut bytes = if options < 128 { valid.to_vec() } else { Vec::new() };
        bytes.resize(bytes.len().max(changes.len()), 0);
        bytes.iter_mut().zip(changes).for_each(|(byte, change)| *byte ^= change);
        accepts(reader, &bytes, options);
    }
);
