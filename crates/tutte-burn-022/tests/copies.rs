//! Tensors go to burn and back unchanged.

use burn_tensor_022::{Device as BurnDevice, Tensor as BurnTensor};
use tutte::{Device, Tensor};
use tutte_burn_022::{Error, from_burn, to_burn};

#[test]
fn a_view_keeps_its_values_and_its_type() {
    let (device, burn_device) = (Device::cpu().unwrap(), BurnDevice::flex());
    let wide = Tensor::from_shape(&device, &[2, 2], &[i64::MAX, 1, -2, 3]).unwrap().transposed();
    let back: Tensor<i64> =
        from_burn(&device, to_burn::<_, 2>(&burn_device, &wide).unwrap().transpose()).unwrap();
    assert_eq!(back.to_vec().unwrap(), [i64::MAX, 1, -2, 3]);
    let empty = to_burn::<f32, 2>(&burn_device, &Tensor::zeros(&device, &[0, 3]).unwrap()).unwrap();
    assert_eq!(from_burn::<f32, 2>(&device, empty).unwrap().shape(), [0, 3]);

    assert!(matches!(to_burn::<_, 1>(&burn_device, &wide), Err(Error::Axes { found: 2, .. })));
    let floats = BurnTensor::<1>::from_data([0.5f32], &burn_device);
    assert!(matches!(from_burn::<f64, 1>(&device, floats), Err(Error::Type { .. })));
}
