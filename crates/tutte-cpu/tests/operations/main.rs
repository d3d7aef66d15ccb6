//! Each operation of the CPU runtime against plain Rust, edge values included.

// `#[cube]` has no iterators, and each kernel spells out the operation that it tests.
#![allow(
    clippy::needless_range_loop,
    clippy::assign_op_pattern,
    clippy::manual_clamp,
    clippy::manual_div_ceil
)]

mod atomics;
mod casts;
mod control;
mod floats;
mod harness;
mod integers;
mod memory;
mod server;
