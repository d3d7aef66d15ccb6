//! The buffers inside burn's tensors, through each layer that a backend may have.

use burn_autodiff::Autodiff;
use burn_autodiff::checkpoint::strategy::CheckpointStrategy;
use burn_backend::tensor::{FloatTensor, IntTensor};
use burn_backend::{AutodiffBackend, Backend, DType, Element as BurnElement, Shape, TensorMetadata};
use burn_cubecl::cubecl::future::block_on;
use burn_cubecl::cubecl::prelude::ComputeClient;
use burn_cubecl::cubecl::server::Handle;
use burn_cubecl::cubecl::stream_id::StreamId;
use burn_cubecl::cubecl::zspace::metadata::Metadata;
use burn_cubecl::tensor::CubeTensor;
use burn_cubecl::{BoolElement, CubeBackend, CubeRuntime, FloatElement, IntElement};
use burn_fusion::stream::OperationStreams;
use burn_fusion::{Fusion, FusionBackend, FusionHandle, FusionTensor, NoOp, get_client};
use burn_ir::{InitOperationIr, OperationIr, OperationOutput};
use tutte::{Device, Element, Tensor};

use self::sealed::Layer;
pub(crate) use self::sealed::Raw;
use crate::{Error, Result, lent};

/// A backend whose buffers Tutte can use: one on cubecl, plain or under `Fusion` and `Autodiff`.
pub trait Shares: Layer {}

impl<B: Layer> Shares for B {}

mod sealed {
    use super::*;

    /// A buffer on which no work is under way, and its layout.
    pub struct Raw {
        pub(super) handle: Handle,
        pub(super) shape: Vec<usize>,
        pub(super) strides: Vec<usize>,
        pub(super) dtype: DType,
        /// If it is Tutte's.
        pub(super) hold: Option<lent::Hold>,
    }

    pub trait Layer: Backend {
        fn lend_floats(tensor: FloatTensor<Self>) -> Result<Raw>;
        fn lend_ints(tensor: IntTensor<Self>) -> Result<Raw>;
        fn take_floats(raw: Raw, device: &Self::Device) -> FloatTensor<Self>;
        fn take_ints(raw: Raw, device: &Self::Device) -> IntTensor<Self>;
    }
}

/// A backend's [`Layer`], for code that does not know that it has one.
#[derive(Clone, Debug)]
pub(crate) struct Calls<B: Backend> {
    pub lend_floats: fn(FloatTensor<B>) -> Result<Raw>,
    pub lend_ints: fn(IntTensor<B>) -> Result<Raw>,
    pub take_floats: fn(Raw, &B::Device) -> FloatTensor<B>,
    pub take_ints: fn(Raw, &B::Device) -> IntTensor<B>,
}

impl<B: Shares> Calls<B> {
    pub fn new() -> Self {
        Self {
            lend_floats: B::lend_floats,
            lend_ints: B::lend_ints,
            take_floats: B::take_floats,
            take_ints: B::take_ints,
        }
    }
}

impl Raw {
    pub(crate) fn of<T: Element + BurnElement>(tensor: &Tensor<T>) -> Result<Self> {
        lent::sweep()?;
        // burn takes strides, but no offset and no elements that repeat.
        let is_shareable = tensor.offset() == 0 && !tensor.strides().contains(&0);
        let tensor = &if is_shareable { tensor.clone() } else { tensor.contiguous()? };
        let (shape, strides) = (tensor.shape().to_vec(), tensor.strides().to_vec());
        let held = tensor.clone();
        let hold: lent::Hold = Box::new(move || tutte::kernel::has_handles(&held));
        Ok(Self {
            handle: tutte::kernel::handle(tensor)?,
            shape,
            strides,
            dtype: T::dtype(),
            hold: Some(hold),
        })
    }

    pub(crate) fn into_tutte<T: Element>(self, device: &Device) -> Result<Tensor<T>> {
        lent::sweep()?;
        // SAFETY: the bridge checked that the tensor is on the burn device whose client `device` shares.
        // Its work is done, and burn writes in place only to a buffer that nothing else holds.
        Ok(unsafe { tutte::kernel::from_handle(device, self.handle, &self.shape, &self.strides) }?)
    }
}

/// Waits for a stream of the client. burn gives each thread its own.
fn finish<R: CubeRuntime>(client: &ComputeClient<R>, stream: StreamId) -> Result<()> {
    let mut client = client.clone();
    // SAFETY: this copy of the client only waits.
    unsafe { client.set_stream(stream) };
    block_on(client.sync()).map_err(Error::burn)
}

impl<R: CubeRuntime, F: FloatElement, I: IntElement, BT: BoolElement> Layer for CubeBackend<R, F, I, BT> {
    fn lend_floats(tensor: CubeTensor<R>) -> Result<Raw> {
        // It was made on the first, and may have been changed in place on the second.
        let mut streams = vec![tensor.handle.stream, StreamId::current()];
        streams.dedup();
        streams.into_iter().try_for_each(|stream| finish(&tensor.client, stream))?;
        let (shape, strides) = (tensor.meta.shape().to_vec(), tensor.meta.strides().to_vec());
        Ok(Raw { handle: tensor.handle, shape, strides, dtype: tensor.dtype, hold: None })
    }

    fn lend_ints(tensor: CubeTensor<R>) -> Result<Raw> {
        Self::lend_floats(tensor)
    }

    fn take_floats(Raw { handle, shape, strides, dtype, hold }: Raw, device: &R::Device) -> CubeTensor<R> {
        let (client, stream) = (R::client(device), StreamId::current());
        if let Some(hold) = hold {
            let waiting = client.clone();
            lent::keep(hold, Box::new(move || finish(&waiting, stream)));
        }
        CubeTensor::new(client, handle, Metadata::new(Shape::from(shape), strides), device.clone(), dtype)
    }

    fn take_ints(raw: Raw, device: &R::Device) -> CubeTensor<R> {
        Self::take_floats(raw, device)
    }
}

/// Makes a tensor of the inner backend one of the fusion's, as `from_data` does.
fn fuse<B: FusionBackend>(
    shape: Shape,
    dtype: DType,
    handle: FusionHandle<B::FusionRuntime>,
    device: &B::Device,
) -> FusionTensor<B::FusionRuntime> {
    let client = get_client::<B>(device);
    let start = InitOperationIr::create(shape, dtype, || client.register_tensor_handle(handle));
    client.register(OperationStreams::default(), OperationIr::Init(start), NoOp::<B>::new()).output()
}

impl<B: FusionBackend + Layer> Layer for Fusion<B> {
    fn lend_floats(tensor: FloatTensor<Self>) -> Result<Raw> {
        B::lend_floats(tensor.client.clone().resolve_tensor_float::<B>(tensor))
    }

    fn lend_ints(tensor: IntTensor<Self>) -> Result<Raw> {
        B::lend_ints(tensor.client.clone().resolve_tensor_int::<B>(tensor))
    }

    fn take_floats(raw: Raw, device: &B::Device) -> FloatTensor<Self> {
        let inner = B::take_floats(raw, device);
        fuse::<B>(inner.shape(), inner.dtype(), B::float_tensor_handle(inner), device)
    }

    fn take_ints(raw: Raw, device: &B::Device) -> IntTensor<Self> {
        let inner = B::take_ints(raw, device);
        fuse::<B>(inner.shape(), inner.dtype(), B::int_tensor_handle(inner), device)
    }
}

impl<B: Layer, C: CheckpointStrategy> Layer for Autodiff<B, C> {
    fn lend_floats(tensor: FloatTensor<Self>) -> Result<Raw> {
        B::lend_floats(<Self as AutodiffBackend>::inner(tensor))
    }

    fn lend_ints(tensor: IntTensor<Self>) -> Result<Raw> {
        B::lend_ints(tensor)
    }

    fn take_floats(raw: Raw, device: &B::Device) -> FloatTensor<Self> {
        <Self as AutodiffBackend>::from_inner(B::take_floats(raw, device))
    }

    fn take_ints(raw: Raw, device: &B::Device) -> IntTensor<Self> {
        B::take_ints(raw, device)
    }
}
