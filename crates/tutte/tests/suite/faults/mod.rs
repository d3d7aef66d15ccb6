//! What must hold of every algorithm after a fault, between threads and over time.

mod jobs;
mod leaks;
#[cfg(target_os = "linux")]
mod signals;
mod two_devices;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};

use tutte::{Cancel, Control, Error, Tensor};

use self::jobs::{Inputs, JOBS, Job};
use crate::support::{alone, device, has, is_slow};

const SIZE: usize = 12;

/// Each job with its answer. Knapsacks and groups need 64 bits.
fn answered() -> Vec<(&'static str, Job, String)> {
    let given = Inputs::new(&device(), SIZE).unwrap();
    let answer = |&(name, job): &(_, Job)| match job(&given, Control::default()) {
        Err(Error::UnsupportedType { .. }) if !has::<i64>(&device()) => None,
        answer => Some((name, job, answer.unwrap())),
    };
    JOBS.iter().filter_map(answer).collect()
}

/// Memory runs out at ever later points of a call, on inputs that keep whatever it had derived by then.
#[test]
fn a_device_works_after_running_out_of_memory() {
    alone("faults::a_device_works_after_running_out_of_memory", || {
        const LIMIT: u64 = 1 << 20;
        let small = device().with_memory_limit(LIMIT);
        for (name, job, expected) in answered() {
            let mut refusals = 0;
            for room in std::iter::successors(Some(512), |room| Some(room + (room / 4).max(128))) {
                let given = Inputs::new(&small, SIZE).unwrap();
                let spare = (LIMIT - small.memory_use().live).checked_sub(room).expect(name);
                let ballast = Tensor::<u32>::zeros(&device(), &[spare as usize / 4]).unwrap();
                let squeezed = job(&given, Control::default());
                drop(ballast);
                match squeezed {
                    Ok(answer) => {
                        assert_eq!(answer, expected, "{name} in {room} bytes");
                        break;
                    }
                    Err(Error::OutOfMemory { .. } | Error::OverBudget { .. }) => refusals += 1,
                    Err(error) => panic!("{name} in {room} bytes: {error}"),
                }
                // A second solve for each of the first points would take long on a software adapter.
                if !is_slow() || refusals % 8 == 1 {
                    assert_eq!(
                        job(&given, Control::default()).as_ref(),
                        Ok(&expected),
                        "{name} after {room} bytes"
                    );
                }
            }
            assert!(refusals > 0, "{name} never ran out");
            assert_eq!(small.memory_use().live, 0, "{name}");
        }
    });
}

/// Runs `task` while the process can map only `room` more bytes.
#[cfg(target_os = "linux")]
fn in_little_host_memory<T>(room: u64, task: impl FnOnce() -> T) -> T {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let mapped = status.lines().find_map(|line| line.strip_prefix("VmSize:")?.strip_suffix("kB"));
    let mapped = mapped.unwrap().trim().parse::<u64>().unwrap() << 10;
    let mut usual = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: these calls only read and write the limits that they are given.
    unsafe {
        assert_eq!(libc::getrlimit(libc::RLIMIT_AS, &mut usual), 0);
        assert_eq!(libc::setrlimit(libc::RLIMIT_AS, &libc::rlimit { rlim_cur: mapped + room, ..usual }), 0);
        let outcome = task();
        assert_eq!(libc::setrlimit(libc::RLIMIT_AS, &usual), 0);
        outcome
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_device_works_after_a_copy_found_no_memory_to_pass_through() {
    if device().info().backend != tutte::Backend::Wgpu || !device().info().software {
        return eprintln!("skipped: only a software adapter's staging is the process's own memory");
    }
    alone("faults::a_device_works_after_a_copy_found_no_memory_to_pass_through", || {
        let (device, values) = (device(), Vec::from_iter(0..2u32 << 20));
        // The pool keeps this buffer for the upload, so only the staging is new.
        Tensor::<u32>::zeros(&device, &[values.len()]).unwrap().to_vec().unwrap();
        let squeezed = in_little_host_memory(16 << 20, || Tensor::from_slice(&device, &values));
        assert!(
            matches!(squeezed, Err(Error::OutOfMemory { needed, .. }) if needed == 64 << 20),
            "{squeezed:?}"
        );
        assert!(Tensor::from_slice(&device, &values).unwrap().to_vec().unwrap() == values);
    });
}

#[test]
fn a_device_works_after_a_cancelled_call_and_a_callback_that_panics() {
    let mut cut_short = 0;
    for (name, job, expected) in answered() {
        let given = Inputs::new(&device(), SIZE).unwrap();
        for reports in 0..3 {
            let (cancel, seen) = (Cancel::default(), AtomicUsize::new(1));
            if reports == 0 {
                cancel.cancel();
            }
            let control = Control::default().cancel(&cancel).progress(move |_| {
                if seen.fetch_add(1, Ordering::Relaxed) >= reports {
                    cancel.cancel();
                }
            });
            cut_short += usize::from(job(&given, control).expect(name) != expected);
        }
        let panicking = Control::default().progress(|_| resume_unwind(Box::new("the caller's own")));
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| job(&given, panicking))) {
            assert_eq!(panic.downcast_ref(), Some(&"the caller's own"), "{name}");
        }
        assert_eq!(job(&given, Control::default()), Ok(expected), "{name}");
    }
    assert!(cut_short >= JOBS.len() / 2, "only {cut_short} calls were cut short");
}

/// One thread only fails, so that another's error would show.
#[test]
fn many_threads_share_a_device_its_inputs_and_no_error() {
    let (jobs, given) = (answered(), Inputs::new(&device(), SIZE).unwrap());
    let threads = if is_slow() { 2 } else { 8 };
    std::thread::scope(|scope| {
        let work = |first: usize| {
            for (name, job, expected) in jobs.iter().cycle().skip(first).take(jobs.len()) {
                assert_eq!(job(&given, Control::default()).as_ref(), Ok(expected), "{name}");
            }
        };
        (0..threads).for_each(|thread| drop(scope.spawn(move || work(thread / 2 * 5))));
        for _ in 0..50 {
            let outside = Tensor::from_shape(&device(), &[2, 1], &[0u32, 9]).unwrap();
            assert!(matches!(tutte::Graph::from_edges(&outside, Some(2)), Err(Error::OutOfRange { .. })));
            assert!(Inputs::new(&device().with_memory_limit(0), SIZE).is_err());
        }
    });
}

/// Threads can share what is public.
const _: fn() = || {
    use tutte::*;
    fn shared<T: Send + Sync + Clone + std::fmt::Debug>() {}
    shared::<(Device, Tensor<f32>, Graph, Grid, CostMatrix<f32>, MultiCosts<i64>, MatchGraph, JoinKeys, Seeds)>(
    );
    shared::<(Error, Control, Pattern, Coordinates, RouteOptions<u32>, AssignOptions<f32>, JoinOptions)>();
    shared::<(PageRank, Distances<u32>, Routes<u32>, Matches, Assignment<f32>, Knapsack, Joined)>();
};
