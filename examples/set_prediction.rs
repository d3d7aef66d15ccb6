//! Trains a model to predict an unordered set, as DETR does: each step matches the model's guesses to the
//! true points, and only then is there a loss to lower.
//!
//! Run it with `cargo run --release --example set_prediction`. It trains on burn's CPU backend, so its
//! bridge copies. With `Autodiff<Wgpu>` or `Autodiff<Cuda>` and `Bridge::sharing`, nothing leaves the GPU.

use std::error::Error;

use burn::backend::{Autodiff, NdArray};
use burn::tensor::backend::AutodiffBackend;
use burn::tensor::{Tensor, TensorData};
use tutte::{AssignOptions, CostMatrix, Device, assign};
use tutte_burn::Bridge;

/// Each scene is a shape's three corners, moved by the scene's input. The model makes five guesses.
const SCENES: usize = 16;
const CORNERS: [[f32; 2]; 3] = [[-1.0, -0.5], [1.0, -0.5], [0.0, 1.0]];
const GUESSES: usize = 5;
const RATE: f32 = 1.0;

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
        .step_by(5)
        .map(|(step, loss)| format!("step {step:2}: loss {loss:.3}\n"))
        .collect())
}

fn train<B: AutodiffBackend>(bridge: &Bridge<B>, device: &B::Device) -> Result<Vec<f32>, Box<dyn Error>> {
    let wave = |seed: usize| (seed as f32 * 2.4).sin();
    let inputs: Vec<[f32; 3]> =
        (0..SCENES).map(|scene| [wave(scene), wave(scene * scene + 1), 1.0]).collect();
    // Each scene lists its corners in another order, so no guess can simply learn "the first".
    let corner = |scene: usize, place: usize| {
        [0, 1].map(|axis| CORNERS[(scene + place) % 3][axis] + inputs[scene][axis])
    };
    let truth: Vec<f32> = (0..SCENES * 3).flat_map(|i| corner(i / 3, i % 3)).collect();
    let truth = Tensor::<B, 3>::from_data(TensorData::new(truth, [SCENES, 3, 2]), device);
    let inputs = Tensor::<B, 2>::from_data(TensorData::new(inputs.concat(), [SCENES, 3]), device);
    let start: Vec<f32> = (0..3 * GUESSES * 2).map(|i| 0.3 * wave(7 * i + 3)).collect();
    let mut weights =
        Tensor::<B, 2>::from_data(TensorData::new(start, [3, GUESSES * 2]), device).require_grad();

    let mut losses = Vec::new();
    for _ in 0..=30 {
        let guesses = inputs.clone().matmul(weights.clone()).reshape([SCENES, GUESSES, 2]);

        let [from, to] = [&truth, &guesses].map(|points| bridge.from_floats::<f32, 3>(points.clone()));
        let matched = assign(&CostMatrix::squared_euclidean(&from?, &to?)?, &AssignOptions::default())?;
        let guess_of_corner = bridge.to_ints::<_, 2>(&matched.column_of_row)?;

        let chosen = guesses.gather(1, guess_of_corner.unsqueeze_dim::<3>(2).repeat_dim(2, 2));
        let loss = (chosen - truth.clone()).square().mean();
        let gradient = weights.grad(&loss.backward()).ok_or("no gradient")?;
        weights = Tensor::from_inner(weights.inner() - gradient * RATE).require_grad();
        losses.extend(loss.into_data().iter::<f32>());
    }
    Ok(losses)
}

#[test]
fn the_output_is_as_the_snapshot() {
    let device = Device::open(&std::env::var("TUTTE_DEVICE").unwrap_or_else(|_| "cpu".to_owned())).unwrap();
    insta::with_settings!({snapshot_path => "../snapshots"}, { insta::assert_snapshot!("output", report(&device).unwrap()) });
}
