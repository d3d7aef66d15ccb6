//! Solves in a row leave nothing behind, on the device or on the host.

use std::alloc::System;

use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use tutte::{Backend, Control};

use super::answered;
use super::jobs::Inputs;
use crate::support::{alone, device};

const SOLVES: usize = 10_000;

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
                job(&Inputs::new(&device, 8 + round % 4).unwrap(), Control::default()).expect(name);
            }
            device.synchronize().unwrap();
            assert_eq!(device.memory_use().live, 0);
        };
        if std::env::var_os("TUTTE_TEST_SANITIZED").is_some() {
            solve_each(0);
            return eprintln!("skipped: the heap, since a sanitizer is slow and keeps memory of its own");
        }
        (0..40).for_each(solve_each);

        let rounds = SOLVES.div_ceil(jobs.len());
        let mut readings = Vec::with_capacity(rounds + 1);
        let before = rust_bytes();
        readings.extend(driver_bytes());
        for round in 0..rounds {
            solve_each(round);
            readings.extend(driver_bytes());
        }
        let growth = rust_bytes() - before;
        let mut steps: Vec<_> = readings.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let by_tenths: Vec<i64> = steps.chunks(rounds.div_ceil(10)).map(|part| part.iter().sum()).collect();
        eprintln!("Rust's heap grew by {growth} bytes, and the driver's in each tenth by {by_tenths:?}");
        assert!(growth < ALLOWED_BYTES);

        // wgpu keeps a command encoder for each submission that was ever under way at once, and NVIDIA's driver holds
        // 0.4 MB for one. So that heap steps up at each new peak, while a leak would show in the usual round.
        steps.sort_unstable();
        let growth = match (device.info().backend, steps.get(rounds / 2)) {
            (Backend::Wgpu, Some(usual)) => usual * rounds as i64,
            _ => steps.iter().sum(),
        };
        assert!(growth < ALLOWED_BYTES, "the driver's heap grew by {growth} bytes");
    });
}
