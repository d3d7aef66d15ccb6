//! Tensors cross both ways. Copying needs no GPU; sharing is tested where `TUTTE_DEVICE` is `wgpu` or `cuda`.

use burn::backend::{Autodiff, NdArray};
use burn::prelude::Backend;
use burn::tensor::{Element, Int, Tensor, TensorData};
use burn_cubecl::CubeBackend;
use burn_fusion::Fusion;
use tutte::kernel::cubecl::{self, prelude::*};
use tutte::kernel::{launch, strided_arg};
use tutte::{AssignOptions, CostMatrix, Device, Graph, PageRankOptions, assign, check_assignment, pagerank};
use tutte_burn::{Bridge, Error, Shares};

fn device_name() -> String {
    std::env::var("TUTTE_DEVICE").unwrap_or_else(|_| "cpu".to_owned())
}

fn values<B: Backend, const D: usize>(tensor: Tensor<B, D>) -> Vec<f32> {
    tensor.into_data().iter().collect()
}

/// Rows of 100, which CUDA pads to 128, made by work that may still be queued or waiting to be fused.
fn costs<B: Backend>(device: &B::Device) -> Tensor<B, 3> {
    let noise: Vec<f32> = (0..2 * 7 * 100u32).map(|i| (i.wrapping_mul(2_654_435_761) >> 22) as f32).collect();
    Tensor::from_data(TensorData::new(noise, [2, 7, 100]), device) + 1.0
}

fn crosses<B: Backend, I: tutte::Index + Element>(bridge: &Bridge<B>, device: &B::Device) {
    let options = AssignOptions::default();
    let views: [fn(Tensor<B, 3>) -> Tensor<B, 3>; 3] =
        [|whole| whole, |whole| whole.swap_dims(1, 2), |whole| whole.slice([1..2, 0..7, 0..100])];
    for view in views {
        let theirs = view(costs::<B>(device));
        let ours = bridge.from_floats::<f32, 3>(theirs.clone()).unwrap();
        let matrix = CostMatrix::new(&ours).unwrap();
        let found = assign(&matrix, &options).unwrap();
        assert_eq!((ours.shape(), ours.to_vec().unwrap()), (&theirs.dims()[..], values(theirs)));
        assert_eq!(check_assignment(&matrix, &options, &found).unwrap(), None);

        let (mates, duals) = (found.column_of_row.to_vec().unwrap(), found.row_duals.to_vec().unwrap());
        let their_mates = bridge.to_ints::<_, 2>(&found.column_of_row).unwrap();
        let their_duals = bridge.to_floats::<_, 2>(&found.row_duals).unwrap() + 1.0;
        assert_eq!(found.row_duals.to_vec().unwrap(), duals, "burn wrote to a tensor that Tutte holds");
        // The next solve must not take the memory that burn now has.
        drop(found);
        assign(&matrix, &options.clone().maximize(true)).unwrap();
        assert_eq!(their_mates.into_data().iter::<i32>().collect::<Vec<_>>(), mates);
        assert_eq!(values(their_duals), duals.iter().map(|dual| dual + 1.0).collect::<Vec<_>>());
    }

    let pairs = Tensor::<B, 2, Int>::from_ints([[0, 2], [1, 2], [2, 0]], device);
    let graph = Graph::from_edges(&bridge.from_ints::<I, 2>(pairs.transpose()).unwrap(), None).unwrap();
    let scores =
        bridge.to_floats::<_, 1>(&pagerank(&graph, &PageRankOptions::default()).unwrap().scores).unwrap();
    assert!((values(scores)[1] - 0.05).abs() < 1e-6);

    // A device that burn opened takes uploads too.
    let own =
        tutte::Tensor::from_shape(bridge.device(), &[2, 3], &[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0]).unwrap();
    assert_eq!(
        values(bridge.to_floats::<_, 2>(&own.transposed()).unwrap() + 0.0),
        [1.0, 4.0, 2.0, 5.0, 3.0, 6.0]
    );
    assert!(matches!(bridge.to_floats::<_, 1>(&own), Err(Error::Axes { expected: 1, found: 2, .. })));
    assert!(matches!(bridge.to_ints::<_, 2>(&own), Err(Error::Type { .. })));
    assert!(matches!(bridge.from_floats::<f64, 3>(costs::<B>(device)), Err(Error::Type { .. })));
}

#[test]
fn any_backend_crosses_by_a_copy() {
    let (burn, tutte) = (Default::default(), Device::open(&device_name()).unwrap());
    crosses::<NdArray<f32, i32>, i32>(&Bridge::copying(&burn, &tutte), &burn);
    crosses::<Autodiff<NdArray<f32, i32>>, i32>(&Bridge::copying(&burn, &tutte), &burn);
    let rows = tutte::Tensor::from_slice(&tutte, &[tutte::NO_ROW]).unwrap();
    let theirs = Bridge::<NdArray<f32, i32>>::copying(&burn, &tutte).to_ints::<_, 1>(&rows).unwrap();
    assert_eq!(theirs.into_data().as_slice::<u32>().unwrap(), [u32::MAX]);
}

#[cube(launch)]
fn mark(values: &mut Array<f32>) {
    values[0] = -7.0;
}

/// A write on Tutte's side shows on burn's, whichever made the buffer.
fn shares<B: Shares>(device: &B::Device) {
    let bridge = Bridge::<B>::sharing(device).unwrap();
    crosses::<B, i32>(&bridge, device);

    let theirs = costs::<B>(device);
    let ours = tutte::Tensor::from_slice(bridge.device(), &[1.0f32, 2.0]).unwrap();
    let (borrowed, lent) =
        (bridge.from_floats::<f32, 3>(theirs.clone()).unwrap(), bridge.to_floats::<_, 1>(&ours).unwrap());
    for tensor in [&borrowed, &ours] {
        launch!(bridge.device(), 1, mark(strided_arg(tensor))).unwrap();
    }
    bridge.device().synchronize().unwrap();
    assert_eq!((values(theirs)[0], values(lent)), (-7.0, vec![-7.0, 2.0]));

    let elsewhere = tutte::Tensor::from_slice(&Device::cpu().unwrap(), &[1.0f32]).unwrap();
    assert!(matches!(bridge.to_floats::<_, 1>(&elsewhere), Err(Error::Device { .. })));
}

fn shares_under_every_layer<R: burn_cubecl::CubeRuntime>() {
    type Plain<R> = CubeBackend<R, f32, i32, u32>;
    let device = Default::default();
    shares::<Plain<R>>(&device);
    shares::<Fusion<Plain<R>>>(&device);
    shares::<Autodiff<Fusion<Plain<R>>>>(&device);
}

#[test]
fn gpu_backends_share_their_buffers() {
    match device_name().split(':').next() {
        Some("wgpu") => shares_under_every_layer::<cubecl_wgpu::WgpuRuntime>(),
        Some("cuda") => {
            shares_under_every_layer::<cubecl_cuda::CudaRuntime>();
            type Cuda = CubeBackend<cubecl_cuda::CudaRuntime, f32, i32, u32>;
            let bridge = Bridge::<Cuda>::sharing(&Default::default()).unwrap();
            let padded = bridge.from_floats::<f32, 3>(costs::<Cuda>(&Default::default())).unwrap();
            assert!(padded.strides()[1] > 100, "{:?}", padded.strides());
        }
        _ => {
            let refusal = tutte::kernel::device_sharing(&"no runtime's device");
            assert!(refusal.is_none());
            eprintln!("skipped: sharing needs TUTTE_DEVICE=wgpu or cuda");
        }
    }
}
