//! The workloads of `tutte bench` under criterion, on the device that `TUTTE_DEVICE` names or the best one.

use std::time::{Duration, Instant};

use criterion::Criterion;
use tutte::{Backend, Device};
use tutte_bench::{Size, WORKLOADS};

fn main() -> tutte_bench::Result<()> {
    let device = Device::from_env()?;
    let modest = device.info().backend == Backend::Cpu || device.info().software;
    let (size, label) = if modest { (Size::Small, "small") } else { (Size::Full, "full") };
    let mut criterion =
        Criterion::default().sample_size(10).warm_up_time(Duration::from_secs(1)).configure_from_args();
    for workload in WORKLOADS {
        // Made on first use, so that a workload that is filtered out costs nothing.
        let mut prepared = None;
        criterion.bench_function(&format!("{}/{label}/{}", workload.name, device.id()), |bencher| {
            let prepared =
                prepared.get_or_insert_with(|| workload.prepare(&device, size).expect("the workload fits"));
            bencher.iter_custom(|runs| {
                let started = Instant::now();
                (0..runs).try_for_each(|_| prepared.run()).expect("the workload runs");
                started.elapsed() / prepared.units()
            });
        });
        if let Some(prepared) = prepared {
            assert!(prepared.check()?, "{} gave a wrong answer", workload.name);
        }
    }
    criterion.final_summary();
    Ok(())
}
