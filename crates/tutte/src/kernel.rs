//! Launch your own cubecl kernels on any [`Device`].
//!
//! **This module shows cubecl's types, so it changes when Tutte moves to another cubecl.**
//!
//! ```
//! use tutte::kernel::cubecl::{self, prelude::*};
//! use tutte::kernel::{CubeShape, arg, cube_shape, launch, unit_items};
//!
//! #[cube(launch)]
//! fn scale(values: &mut Array<f32>, factor: f32, #[comptime] shape: CubeShape) {
//!     for i in unit_items(values.len(), shape) {
//!         values[i] *= factor;
//!     }
//! }
//!
//! fn main() -> tutte::Result<()> {
//!     let device = tutte::Device::auto()?;
//!     let values = tutte::Tensor::from_slice(&device, &[1.0f32, 2.0, 3.0])?;
//!     let shape = cube_shape(&device);
//!     launch!(&device, shape.tiles(3), scale(arg(&values), 10.0, shape))?;
//!     assert_eq!(values.to_vec()?, [10.0, 20.0, 30.0]);
//!     Ok(())
//! }
//! ```
//!
//! A cube has [`CubeShape::units`] units, which is 1 on the CPU. A few more cubes than were asked
//! for may run, so guard by length. Kernels are built once for all runtimes, so cubecl's
//! `device_properties` shows them only what every device has: pass the shape instead.
//!
//! A kernel reads a graph through [`graph_arg`]. Most need no kernel: [`advance`] calls your [`EdgeOp`] for the edges out of a
//! [`Frontier`], and [`Graph::spmv`] takes your [`CubeSemiring`]. Both balance the work.
//!
//! To search, a kernel can use a priority queue: the device-wide [`Queue`], or a cube's own [`CubeQueue`].

pub use cubecl;
use cubecl::prelude::{ArrayArg, ComputeClient, CubeCount, CubeDim, KernelDefinition, LaunchArg, Numeric};
use cubecl::server::Handle;
pub use tutte_kernels::device::cube::{cube_exclusive_sum, cube_max, cube_sum, sync_memory};
pub use tutte_kernels::device::tile::{CubeShape, unit_items, unit_share};
pub use tutte_kernels::ops::advance::EdgeOp;
pub use tutte_kernels::ops::csr::Csr;
pub use tutte_kernels::ops::queue::cube::{CubeQueue, cube_queue_len};
pub use tutte_kernels::ops::queue::device::DeviceQueue;
pub use tutte_kernels::ops::spmv::semirings::CubeSemiring;

pub use crate::device::Portable;
pub use crate::graph::{Frontier, advance, advance_in};
pub use crate::ops::Queue;
#[doc(inline)]
pub use crate::{__launch as launch, __launch_unchecked as launch_unchecked};
use crate::{Device, Element, Error, Graph, Result, Tensor};

/// The shape to give kernels on this device.
pub fn cube_shape(device: &Device) -> CubeShape {
    device.shape()
}

/// A tensor as an `Array` argument, row by row. Clones of the tensor see what a kernel writes.
///
/// The launch is refused if the array has another element type, or the tensor is stored in another order, as a
/// transposed one is. Pass its [`contiguous`](Tensor::contiguous) copy then.
pub fn arg<T: Element>(tensor: &Tensor<T>) -> ArrayArg<Portable> {
    tensor.buffer().checked_arg(!tensor.is_contiguous())
}

/// A tensor's buffer as an `Array` argument, for a kernel that finds its elements by [`Tensor::strides`].
///
/// The launch is refused if the tensor has an [offset](Tensor::offset).
pub fn strided_arg<T: Element>(tensor: &Tensor<T>) -> ArrayArg<Portable> {
    tensor.buffer().checked_arg(tensor.offset() != 0)
}

/// A graph as a [`Csr`] argument, with no copy. Weights of another type than `W` are [cast](Tensor::cast), once.
pub fn graph_arg<W: Element + Numeric>(graph: &Graph) -> Result<<Csr<W> as LaunchArg>::RuntimeArg<Portable>> {
    Ok(crate::ops::csr_arg(&graph.csr().offsets, &graph.csr().targets, graph.weights_as::<W>()?.as_ref()))
}

/// The device that runs on the same cubecl client as `device`, so that buffers can be shared. It is none
/// unless `device` is a `CudaDevice`, an `AmdDevice` or a `WgpuDevice`, and that backend's feature is on.
pub fn device_sharing(device: &dyn std::any::Any) -> Option<Result<Device>> {
    Device::sharing(device)
}

/// A tensor in a cubecl buffer, with no copy. `strides` count elements. When its last clone is dropped,
/// that waits for the device.
///
/// # Safety
/// The buffer is of the client that `device` shares. Others have finished writing to it, and do not
/// write again while the tensor lives.
pub unsafe fn from_handle<T: Element>(
    device: &Device,
    handle: Handle,
    shape: &[usize],
    strides: &[usize],
) -> Result<Tensor<T>> {
    Tensor::borrowed(device, handle, shape, strides)
}

/// A tensor's cubecl buffer, once the device's work has finished. Tutte reuses the memory as soon as the
/// tensor and all handles are dropped, so keep one until other streams are done with it.
pub fn handle<T: Element>(tensor: &Tensor<T>) -> Result<Handle> {
    if tensor.offset() != 0 {
        return Err(Error::Conflict {
            what: "a slice with an offset has no handle; make it `contiguous` first",
        });
    }
    tensor.device().synchronize().map(|()| tensor.buffer().handle().clone())
}

/// Whether anything but this tensor and its clones has a handle to its buffer.
pub fn has_handles<T: Element>(tensor: &Tensor<T>) -> bool {
    !tensor.buffer().handle().can_mut()
}

/// Runs `task` with the device to itself. Launches inside cost microseconds, where each one outside
/// waits for the device's thread, so put host loops here.
///
/// Inside it, a call that shares its work between devices is an error. Do not nest it for two devices, nor wait
/// for a thread that uses this one.
pub fn exclusive<T: Send>(device: &Device, task: impl FnOnce() -> T + Send) -> T {
    device.exclusive(|| crate::device::threads::holding_a_device(task))
}

/// A handle to the device that shows `observer` each kernel variant before its first launch, for
/// instance to generate its source for other targets. The argument makes a fresh definition.
pub fn observed(device: &Device, observer: fn(&dyn Fn() -> KernelDefinition)) -> Device {
    device.with_settings(|settings| settings.observer = Some(observer))
}

/// A handle to the device whose kernels use plane operations, or avoid them, whatever the device
/// advertises. It lets one device test both paths.
pub fn with_planes(device: &Device, planes: bool) -> Device {
    device.with_settings(|settings| settings.planes = planes)
}

/// A handle to the device that has no f64, as a Mac's GPU has none. It lets one device test both paths.
pub fn without_f64(device: &Device) -> Device {
    device.with_settings(|settings| settings.hides_f64 = true)
}

/// What the launch macros call: `record` makes one cubecl launch with the arguments that it is given.
#[doc(hidden)]
pub fn submit(
    device: &Device,
    cubes: usize,
    record: impl FnOnce(&ComputeClient<Portable>, CubeCount, CubeDim) + Send,
) -> Result<()> {
    device.launch(cubes, record)
}

/// Launches a `#[cube(launch)]` kernel: `launch!(&device, cubes, kernel(arguments…))`.
///
/// A kernel that does not compile or start is an error here, at once. So is an index out of bounds
/// on the CPU; GPUs skip or clamp it, in shared and local arrays too.
#[doc(hidden)]
#[macro_export]
macro_rules! __launch {
    ($device:expr, $cubes:expr, $($kernel:ident)::+ $(::<$($generic:ty),+>)? ($($argument:expr),* $(,)?)) => {
        $crate::kernel::submit($device, $cubes, |client, count, dim| {
            $($kernel)::+::launch::<$($($generic,)+)? $crate::kernel::Portable>(client, count, dim, $($argument),*)
        })
    };
}

/// As [`launch!`] for a `#[cube(launch_unchecked)]` kernel. It needs an `unsafe` block: every index
/// must be in bounds and every loop must end.
#[doc(hidden)]
#[macro_export]
macro_rules! __launch_unchecked {
    ($device:expr, $cubes:expr, $($kernel:ident)::+ $(::<$($generic:ty),+>)? ($($argument:expr),* $(,)?)) => {
        $crate::kernel::submit($device, $cubes, |client, count, dim| {
            $($kernel)::+::launch_unchecked::<$($($generic,)+)? $crate::kernel::Portable>(
                client, count, dim, $($argument),*
            )
        })
    };
}
