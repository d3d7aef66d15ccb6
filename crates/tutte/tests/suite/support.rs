//! The device under test, and inputs that several tests use.

use proptest::test_runner::{Config, RngSeed};
use tutte::{Backend, Device, Element, ElementType, Error, Graph, Tensor, kernel};

/// The device that `TUTTE_DEVICE` names. The CPU checks every index; GPUs run the kernels that
/// users get. `TUTTE_TEST_PLANES=on|off` overrides whether they use plane operations.
pub fn device() -> Device {
    let name = std::env::var("TUTTE_DEVICE").unwrap_or_else(|_| "cpu".to_owned());
    let mut device = Device::open(&name).expect("the device under test opens");
    if device.info().backend == Backend::Cpu {
        device = device.with_bounds_checks();
    }
    if let Ok(planes) = std::env::var("TUTTE_TEST_PLANES") {
        device = kernel::with_planes(&device, planes == "on");
    }
    device
}

/// The same, with every kernel also generated for every target.
pub fn observed_device() -> Device {
    kernel::observed(&device(), crate::targets::generate)
}

/// Whether the device has the type. If not, it must say so, and the test reports the skip.
pub fn has<T: Element>(device: &Device) -> bool {
    if !device.supports(T::TYPE) {
        let refusal = Tensor::<T>::zeros(device, &[1]).unwrap_err();
        assert!(matches!(refusal, Error::UnsupportedType { element, .. } if element == T::TYPE));
        assert!(![ElementType::U32, ElementType::I32, ElementType::F32].contains(&T::TYPE));
        eprintln!("skipped: {refusal}");
    }
    device.supports(T::TYPE)
}

/// `TUTTE_TEST_QUICK` asks for small inputs and four cases of each property, as an emulator needs.
fn is_quick() -> bool {
    std::env::var_os("TUTTE_TEST_QUICK").is_some()
}

/// Whether the device is software, posing as a real GPU or not, on which large inputs and many cases take too long.
pub fn is_slow() -> bool {
    is_quick() || device().info().software || device().info().name.contains("llvmpipe")
}

/// As [`seeded`], with no cases on a device that lacks 64-bit integers.
pub fn seeded_for_i64(cases: u32) -> Config {
    seeded(if has::<i64>(&device()) { cases } else { 0 })
}

pub fn seeded(cases: u32) -> Config {
    let cases = if is_quick() { cases.min(4) } else { cases };
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Sizes on both sides of a plane, a cube and each kind of tile.
pub const SIZES: [usize; 17] =
    [0, 1, 2, 7, 8, 9, 33, 255, 257, 1792, 1793, 2047, 2048, 2049, 4096, 4097, 131_073];

/// A fixed, well-mixed number below `limit`.
pub fn noise(index: usize, limit: usize) -> u32 {
    let mixed = (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ (mixed >> 31)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    ((mixed >> 32) % limit as u64) as u32
}

pub fn vector<T: Element>(values: &[T]) -> Tensor<T> {
    Tensor::from_slice(&observed_device(), values).unwrap()
}

pub fn edge_tensor<T: Element>(edges: &[[T; 2]]) -> Tensor<T> {
    Tensor::from_shape(&observed_device(), &[edges.len(), 2], edges.as_flattened()).unwrap().transposed()
}

pub fn graph_of(vertices: usize, edges: &[[u32; 2]], weights: Option<&[f32]>) -> Graph {
    match weights {
        Some(weights) => Graph::from_weighted_edges(&edge_tensor(edges), &vector(weights), Some(vertices)),
        None => Graph::from_edges(&edge_tensor(edges), Some(vertices)),
    }
    .unwrap()
}

#[track_caller]
pub fn assert_refused<T: std::fmt::Debug>(result: tutte::Result<T>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "no `{words}` in: {message}");
}

/// Runs `test`, the body of the test `name`, in a process that runs nothing else. `TUTTE_TEST_RUNNER` names an emulator for it.
pub fn alone(name: &str, test: fn()) {
    const MARK: &str = "TUTTE_TEST_ALONE";
    if std::env::var_os(MARK).is_some() {
        return test();
    }
    let runner = std::env::var("TUTTE_TEST_RUNNER").unwrap_or_default();
    let mut words = runner.split_whitespace().map(Into::into).chain([std::env::current_exe().unwrap()]);
    let mut command = std::process::Command::new(words.next().unwrap());
    command.args(words);
    let output = command.args(["--exact", name]).env(MARK, "1").output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(said.contains("ok. 1 passed"), "{said}");
}
