//! The workloads of `tutte bench` under criterion, on the device that `TUTTE_DEVICE` names or the best one.

use std::time::{Duration, Instant};

use criterion::Criterion;
use tutte::Device;
use tutte_bench::{Result, Size, WORKLOADS};

fn main() -> Result<()> {
    let device = Device::from_env()?;
    let size = Size::suiting(&device);
    let mut criterion =
        Criterion::default().sample_size(10).warm_up_time(Duration::from_secs(1)).configure_from_args();
    for workload in WORKLOADS {
        // Made on first use, so that a workload that is filtered out costs nothing.
        let mut prepared = None;
        let timing = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            criterion.bench_function(&format!("{}/{}", workload.name, device.id()), |bencher| {
                let prepared = prepared.get_or_insert_with(|| workload.prepare(&device, size));
                // criterion has no way to skip a benchmark that has begun.
                let Ok(prepared) = prepared else { std::panic::resume_unwind(Box::new(())) };
                bencher.iter_custom(|runs| {
                    let started = Instant::now();
                    (0..runs).try_for_each(|_| prepared.run()).expect("the workload runs");
                    started.elapsed() / prepared.units()
                });
            });
        }));
        match prepared {
            Some(Ok(prepared)) => {
                assert!(timing.is_ok() && prepared.check()?, "{} went wrong", workload.name)
            }
            Some(Err(error)) if error.is_beyond_the_device() => {
                println!("{} was skipped: {error}", workload.name)
            }
            Some(Err(error)) => return Err(error),
            None => assert!(timing.is_ok(), "{} could not be prepared", workload.name),
        }
    }
    criterion.final_summary();
    Ok(())
}
