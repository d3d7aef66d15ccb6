//! The runtime and its one device, as cubecl sees them.

use cubecl_common::device::{Device, DeviceId};
use cubecl_common::profile::TimingMethod;
use cubecl_core::ir::features::{AtomicUsage, Features, Plane, TypeUsage};
use cubecl_core::ir::{
    AddressType, DeviceProperties, ElemType, FloatKind, HardwareProperties, IntKind, MemoryDeviceProperties,
    StorageType, TargetProperties, Type, UIntKind,
};
use cubecl_core::prelude::{ComputeClient, Runtime};
use cubecl_core::zspace::{Shape, Strides};

use crate::program::CpuCompiler;
use crate::server::CpuServer;
use crate::storage::{ALIGNMENT, total_memory};

/// cubecl gives each device id its own thread, whatever the runtime; its GPUs use 0 to 5.
const TYPE_ID: u16 = 0x7c;

const MAX_CUBE_COUNT: (u32, u32, u32) = (u32::MAX, u32::MAX, u32::MAX);

/// The most shared memory and local arrays that one cube may declare.
pub(crate) const MAX_SCRATCH_BYTES: usize = 64 << 20;

/// The Cranelift runtime.
#[derive(Clone, Debug)]
pub struct CpuRuntime;

/// All of the host's cores.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CpuDevice;

impl Device for CpuDevice {
    fn from_id(_: DeviceId) -> Self {
        Self
    }

    fn to_id(&self) -> DeviceId {
        DeviceId::new(TYPE_ID, 0)
    }
}

impl Runtime for CpuRuntime {
    type Compiler = CpuCompiler;
    type Server = CpuServer;
    type Device = CpuDevice;

    fn client(device: &CpuDevice) -> ComputeClient<Self> {
        ComputeClient::load(device)
    }

    fn name(_: &ComputeClient<Self>) -> &'static str {
        "cranelift"
    }

    fn max_cube_count() -> (u32, u32, u32) {
        MAX_CUBE_COUNT
    }

    fn can_read_tensor(shape: &Shape, strides: &Strides) -> bool {
        is_row_major(shape, strides)
    }

    fn target_properties() -> TargetProperties {
        TargetProperties::default()
    }

    fn enumerate_devices(_: u16, _: &()) -> Vec<DeviceId> {
        vec![CpuDevice.to_id()]
    }
}

pub(crate) fn is_row_major(shape: &[usize], strides: &[usize]) -> bool {
    let mut expected = 1;
    shape.iter().zip(strides).rev().all(|(&size, &stride)| {
        let fits = size == 1 || stride == expected;
        expected *= size;
        fits
    })
}

pub(crate) fn properties(cores: usize) -> DeviceProperties {
    let hardware = HardwareProperties {
        load_width: 512,
        plane_size_min: 1,
        plane_size_max: 1,
        max_bindings: u32::MAX,
        max_shared_memory_size: MAX_SCRATCH_BYTES,
        max_cube_count: MAX_CUBE_COUNT,
        max_units_per_cube: 1,
        max_cube_dim: (1, 1, 1),
        num_streaming_multiprocessors: None,
        num_cpu_cores: Some(cores as u32),
        num_tensor_cores: None,
        min_tensor_cores_dim: None,
        max_vector_size: 64,
    };
    let memory = MemoryDeviceProperties { max_page_size: total_memory(), alignment: ALIGNMENT as u64 };
    let features = Features { plane: Plane::Ops | Plane::Sync, unaligned_io: true, ..Features::default() };
    let mut properties = DeviceProperties::new(features, memory, hardware, TimingMethod::System);
    properties.register_address_type(AddressType::U32);
    properties.register_address_type(AddressType::U64);

    let signed = [IntKind::I8, IntKind::I16, IntKind::I32, IntKind::I64].map(ElemType::Int);
    let unsigned = [UIntKind::U8, UIntKind::U16, UIntKind::U32, UIntKind::U64].map(ElemType::UInt);
    let floats = [FloatKind::F16, FloatKind::BF16, FloatKind::F32, FloatKind::F64].map(ElemType::Float);
    for elem in [signed, unsigned, floats].into_iter().flatten().chain([ElemType::Bool]) {
        properties.register_type_usage(elem, TypeUsage::all());
        if elem.size() >= 4 {
            properties.register_atomic_type_usage(Type::new(StorageType::Atomic(elem)), AtomicUsage::all());
        }
    }
    properties
}
