//! Solves in a row leave nothing behind, on the device or on the host.

use std::alloc::System;

use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use tutte::{Backend, Control};

use super::answered;
use super::jobs::Inputs;
use crate::support::{alone, device};

const SOLVES: usize = 10_000;
const STRETCHES: usize = 10;
const SIZES: usize = 4;

/// A buffer that the pool keeps has a record on the heap too.
const ALLOWED_BYTES: i64 = 16 * SOLVES as i64;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// The bytes that Tutte, cubecl and wgpu hold.
fn rust_bytes() -> i64 {
    let counts = ALLOCATOR.stats();
    counts.bytes_allocated as i64 - counts.bytes_deallocated as i64
}

/// The bytes that the rest of the process, such as a driver, has from `malloc`, where the C library tells.
fn driver_bytes() -> Option<i64> {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        // SAFETY: it only reads the allocator's counts.
        let heap = unsafe { libc::mallinfo2() };
        Some((heap.uordblks + heap.hblkhd) as i64 - rust_bytes())
    }
    #[cfg(not(all(target_os = "linux", target_env = "gnu")))]
    None
}

#[test]
fn ten_thousand_solves_leak_nothing() {
    alone("faults::leaks::ten_thousand_solves_leak_nothing", || {
        let (device, jobs) = (device(), answered());
        let solve_each = |round: usize| {
            for (name, job, _) in &jobs {
                job(&Inputs::new(&device, 8 + round % SIZES).unwrap(), Control::default()).expect(name);
            }
            device.synchronize().unwrap();
            assert_eq!(device.memory_use().live, 0);
        };
        if std::env::var_os("TUTTE_TEST_SANITIZED").is_some() {
            solve_each(0);
            return eprintln!("skipped: the heap, since a sanitizer is slow and keeps memory of its own");
        }
        (0..10 * SIZES).for_each(solve_each);

        // Each stretch takes every size equally often, so that its ends are alike.
        let rounds = SOLVES.div_ceil(STRETCHES * jobs.len()).next_multiple_of(SIZES);
        let mut readings = Vec::with_capacity(STRETCHES + 1);
        let before = rust_bytes();
        readings.extend(driver_bytes());
        for _ in 0..STRETCHES {
            (0..rounds).for_each(solve_each);
            readings.extend(driver_bytes());
        }
        let growth = rust_bytes() - before;
        let steps: Vec<_> = readings.windows(2).map(|pair| pair[1] - pair[0]).collect();
        eprintln!("Rust's heap grew by {growth} bytes, and the driver's in each stretch by {steps:?}");
        assert!(growth < ALLOWED_BYTES, "Rust's heap grew by {growth} bytes");

        // wgpu keeps a command encoder for each submission that was ever under way at once, and NVIDIA's driver holds
        // about 0.4 MB for one. So that heap steps up at each new peak, while a leak shows in every stretch.
        let driver_growth = match (device.info().backend, steps.iter().min()) {
            (Backend::Wgpu, Some(least)) => least * STRETCHES as i64,
            _ => steps.iter().sum(),
        };
        assert!(
            growth + driver_growth.max(0) < ALLOWED_BYTES,
            "the heaps grew by {growth} and {steps:?} bytes"
        );
    });
}
