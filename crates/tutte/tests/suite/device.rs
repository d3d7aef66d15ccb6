use tutte::kernel::{arg, launch_unchecked};
use tutte::{
    Backend, Device, ElementType, Error, Graph, KnapsackMethod, KnapsackOptions, PageRankOptions, Tensor,
    knapsack, pagerank,
};

use crate::support::{assert_refused, device, graph_of, noise, vector};

#[test]
fn every_backend_lists_devices_or_says_what_to_do() {
    let listed = Device::list();
    assert!(listed.contains(device().info()));
    for backend in Backend::ALL {
        match backend.devices() {
            Ok(found) => assert!(!found.is_empty() && found.iter().all(|info| listed.contains(info))),
            Err(error) => {
                assert!(matches!(error, Error::Unavailable { .. }), "{error}");
                assert_eq!(Device::open(&backend.to_string()).unwrap_err(), error);
            }
        }
    }
}

#[test]
fn a_named_device_is_used_or_refused() {
    assert_eq!(Device::open(" CPU ").unwrap().id(), "cpu");
    assert_eq!(Device::open(device().id()).unwrap(), device());
    assert_refused(Device::open("cpu:1"), "has only cpu");
    for name in ["gpu", "", "cuda:", "cuda:-1", "wgpu:x"] {
        assert!(matches!(Device::open(name), Err(Error::UnknownDevice { .. })), "{name}");
    }
}

/// A device runs it before anything can observe that, so this generates it for the other targets.
#[test]
fn the_kernel_that_opens_a_device_inverts_a_word() {
    let word = vector(&[7_u32]);
    // SAFETY: it indexes only the first word.
    unsafe { launch_unchecked!(word.device(), 1, tutte_kernels::device::probe::invert_word(arg(&word))) }
        .unwrap();
    assert_eq!(word.to_vec().unwrap(), [!7]);
}

#[test]
fn auto_takes_a_device_that_runs() {
    let device = Device::auto().unwrap();
    assert!(!device.info().software);
    let [profits, weights] =
        [[60, 100, 120], [10, 20, 30]].map(|all| Tensor::from_slice(&device, &all).unwrap());
    let options = KnapsackOptions::default().method(KnapsackMethod::Table);
    assert_eq!(knapsack(&profits, &weights, 50, &options).unwrap().profit, 220);
    assert!(Device::auto_where(|gpu| gpu.supports(ElementType::F64)).unwrap().supports(ElementType::F64));
    assert_eq!(Device::auto_where(|_| false).unwrap().id(), "cpu");
}

#[test]
fn a_device_knows_its_shape() {
    let limits = device().limits();
    assert_eq!(limits.units == 1, device().info().backend == Backend::Cpu);
    assert!(limits.units.is_multiple_of(limits.plane));
    assert!(limits.launch_budget >= 1 << 12 && limits.largest_buffer >= 127 << 20);
}

#[test]
fn too_much_memory_is_refused_with_both_sizes_and_the_device_survives() {
    let device = device();
    let beyond = device.limits().memory.map_or(u64::MAX, |memory| memory + 1);
    match device.require_memory(beyond) {
        Err(Error::OutOfMemory { needed, available, .. }) => assert!(needed == beyond && available < needed),
        other => assert!(device.limits().memory.is_none(), "{other:?}"),
    }
    let small = device.with_memory_limit(1 << 20);
    assert_refused(Tensor::<f32>::zeros(&small, &[1 << 20]), "this needs 4.0 MiB, and");
    assert_refused(Tensor::<f32>::zeros(&device, &[1 << 20, 1 << 20]), "past the limit of 4000000000");
    if let Some(len) = (device.limits().largest_buffer / 4).checked_add(1).filter(|&len| len < 4_000_000_000)
    {
        assert!(matches!(Tensor::<u32>::zeros(&device, &[len as usize]), Err(Error::BufferTooLarge { .. })));
    }
    assert_eq!(Tensor::from_slice(&device, &[7u32]).unwrap().to_vec().unwrap(), [7]);
}

#[test]
fn a_graph_too_large_is_refused_before_it_is_built() {
    let small = device().with_memory_limit(4 << 30);
    let edges = Tensor::from_shape(&small, &[2, 1], &[0u32, 1]).unwrap();
    assert_refused(Graph::from_edges(&edges, Some(2_000_000_000)), "this needs 7.45 GiB, and");
    assert_refused(Graph::from_edges(&edges, Some(1 << 40)), "vertices are past the limit");
}

#[test]
fn live_memory_follows_the_tensors() {
    let tensor = Tensor::<u32>::zeros(&device(), &[1 << 22]).unwrap();
    let used = device().memory_use();
    assert!(used.live >= 4 * tensor.len() as u64 && used.peak >= used.live / 2);
}

#[test]
fn threads_share_a_device_and_its_tensors() {
    let edges: Vec<_> = (0..20_000).map(|i| [noise(2 * i, 3000), noise(2 * i + 1, 3000)]).collect();
    let rank = |graph: &Graph| pagerank(graph, &PageRankOptions::default()).unwrap().scores.to_vec().unwrap();
    let expected = rank(&graph_of(3000, &edges, None));
    let shared = graph_of(3000, &edges, None);
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| {
                assert_eq!(rank(&shared), expected);
                assert_eq!(rank(&graph_of(3000, &edges, None)), expected);
            });
        }
    });
}
