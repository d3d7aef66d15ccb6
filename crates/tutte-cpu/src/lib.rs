//! A cubecl runtime that compiles kernels for the host's processor with Cranelift.
//!
//! A cube has one unit and a plane has one lane, so `sync_cube` does nothing, plane operations are
//! trivial and shared memory is a thread's scratch. Cubes are spread over all cores, global atomics
//! are real, and a `Vector` of 32- or 64-bit elements is split into 128-bit SIMD registers.
//!
//! A checked launch (`kernel::launch`) tests every index, and the next `flush`, `sync` or read
//! names the kernel and the index at fault. An unchecked launch tests nothing.
//!
//! Where the GPU languages disagree, this runtime behaves as follows.
//!
//! | Operation | Result |
//! | --- | --- |
//! | integer overflow, shifts past the width | wrap, as Rust's `wrapping_*` |
//! | `x / 0`, `x % 0` on integers | `x` and `0`, as in WGSL |
//! | float to integer | saturates, NaN gives 0, as Rust's `as` |
//! | `min`, `max` with one NaN | the other operand |
//! | `round` | ties to even |
//! | f16 and bf16 arithmetic | computed in f32, then rounded |
//!
//! This crate shows cubecl's types, so its interface is tied to cubecl's version.

mod lower;
mod pool;
mod program;
mod runtime;
mod server;
mod storage;
mod workers;

pub use runtime::{CpuDevice, CpuRuntime};
pub use storage::{CpuResource, available_memory, total_memory};
