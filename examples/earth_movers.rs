//! Trains a cloud of 12 points to cover a ring of 30 by the earth mover's distance. The best plan is the gradient of that distance with
//! respect to the costs, so the loss is the sum of the plan times the costs, with the plan held fixed.
//!
//! Run it with `cargo run --release --example earth_movers`. It trains on burn's CPU backend, so its
//! bridge copies. With `Autodiff<Wgpu>` or `Autodiff<Cuda>` and `Bridge::sharing`, the costs and the plan stay on the GPU.

use std::error::Error;

use burn::backend::{Autodiff, NdArray};
use burn::tensor::backend::AutodiffBackend;
use burn::tensor::{Tensor, TensorData};
use tutte::{CostMatrix, Device, TransportOptions, transport};
use tutte_burn::Bridge;

const CLOUD: usize = 12;
const RING: usize = 30;
const RATE: f32 = 1.5;

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", report(&Device::from_env()?)?);
    Ok(())
}

fn report(tutte: &Device) -> Result<String, Box<dyn Error>> {
    let burn = Default::default();
    let losses = train::<Autodiff<NdArray>>(&Bridge::copying(&burn, tutte), &burn)?;
    Ok(losses
        .iter()
        .enumerate()
        .step_by(3)
        .map(|(step, loss)| format!("step {step:2}: loss {loss:.3}\n"))
        .collect())
}

fn train<B: AutodiffBackend>(bridge: &Bridge<B>, device: &B::Device) -> Result<Vec<f32>, Box<dyn Error>> {
    let angles = (0..RING).map(|point| point as f32 * std::f32::consts::TAU / RING as f32);
    let ring: Vec<f32> = angles.flat_map(|angle| [2.0 + angle.cos(), angle.sin()]).collect();
    let ring = Tensor::<B, 3>::from_data(TensorData::new(ring, [1, RING, 2]), device);
    let start: Vec<f32> = (0..2 * CLOUD).map(|i| 0.3 * ((i * i) as f32 * 2.4).sin()).collect();
    let mut cloud = Tensor::<B, 3>::from_data(TensorData::new(start, [CLOUD, 1, 2]), device).require_grad();
    let [supply, demand] =
        [CLOUD, RING].map(|points| tutte::Tensor::full(bridge.device(), &[points], 1.0 / points as f32));
    let (supply, demand) = (supply?, demand?);

    let mut losses = Vec::new();
    for _ in 0..=15 {
        let costs = (cloud.clone() - ring.clone()).square().sum_dim(2).reshape([CLOUD, RING]);

        let matrix = CostMatrix::new(&bridge.from_floats::<f32, 2>(costs.clone())?)?;
        let plan = transport(&matrix, &supply, &demand, &TransportOptions::default())?.plan()?;

        let loss = (bridge.to_floats::<_, 2>(&plan)? * costs).sum();
        let gradient = cloud.grad(&loss.backward()).ok_or("no gradient")?;
        cloud = Tensor::from_inner(cloud.inner() - gradient * RATE).require_grad();
        losses.extend(loss.into_data().iter::<f32>());
    }
    Ok(losses)
}

#[test]
fn the_output_is_as_the_snapshot() {
    let device = Device::open(&std::env::var("TUTTE_DEVICE").unwrap_or_else(|_| "cpu".to_owned())).unwrap();
    insta::with_settings!({snapshot_path => "../snapshots"}, { insta::assert_snapshot!("output", report(&device).unwrap()) });
}
