//! Launching a kernel so that its failure reaches its caller.

use std::sync::atomic::Ordering;
use std::sync::{Arc, PoisonError};

use cubecl::ir::ElemType;
use cubecl::prelude::{
    ComputeClient, CubeCount, CubeDim, CubeKernel, ExecutionMode, KernelId, KernelMetadata,
};

use super::driver::submit_alone;
use super::portable::Portable;
use super::{Backend, Device, argument};
use crate::{Error, Result};

/// A kernel variant that has launched.
#[derive(Clone)]
pub(super) struct Variant {
    /// The id under which the runtime compiled the variant.
    id: KernelId,
    /// The element type of each of its arrays.
    arrays: Arc<[ElemType]>,
}

impl Device {
    /// Runs at least `cubes` cubes of the kernel that `record` launches.
    pub(crate) fn launch(
        &self,
        cubes: usize,
        record: impl FnOnce(&ComputeClient<Portable>, CubeCount, CubeDim) + Send,
    ) -> Result<()> {
        if cubes == 0 {
            return Ok(());
        }
        let count = self.grid(cubes)?;
        self.open.counters.launches.fetch_add(1, Ordering::Relaxed);
        self.exclusive(|| {
            self.open.busy.store(true, Ordering::Release);
            record(&self.open.portable, count, CubeDim::new_1d(self.shape().units as u32));
            self.submit_recorded()?;
            self.bound_submission(cubes)
        })
    }

    /// Folds the cubes into rows where one axis is too short, as on wgpu.
    fn grid(&self, cubes: usize) -> Result<CubeCount> {
        let (width, height, _) = self.open.driver.queue().properties().hardware.max_cube_count;
        let positions = u32::MAX as usize / self.limits().units;
        Error::at_most("cubes", cubes, positions.min(width as usize * height as usize))?;
        let rows = cubes.div_ceil(width as usize);
        Ok(CubeCount::Static(cubes.div_ceil(rows) as u32, rows as u32, 1))
    }

    fn submit_recorded(&self) -> Result<()> {
        let Some(mut launch) = Portable::take_launch() else {
            return Err(self.failure("no kernel was launched".to_owned()));
        };
        let (name, tags) = (launch.kernel.name(), argument::take_tags(&mut launch.arguments.buffers));
        let has_lent =
            |stream| self.open.lenders.lock().unwrap_or_else(PoisonError::into_inner).contains(stream);
        if let Some(foreign) = launch
            .arguments
            .buffers
            .iter()
            .find(|buffer| buffer.stream != self.open.stream && !has_lent(&buffer.stream))
        {
            return Err(Error::WrongDevice {
                expected: self.id().to_owned(),
                found: Self::owner_of(foreign.stream),
            });
        }
        if self.settings.check_bounds {
            launch.mode = ExecutionMode::Checked;
        }
        // The CPU runtime checks every array itself.
        launch.kernel.clamps = launch.mode == ExecutionMode::Checked && self.info().backend != Backend::Cpu;
        let mut variant = launch.kernel.id.clone();
        variant.mode(launch.mode);
        let variant = (variant, self.settings.observer.is_some());
        let variants = || self.open.variants.lock().unwrap_or_else(PoisonError::into_inner);

        let known = variants().get(&variant).cloned();
        if let Some(Variant { id, arrays }) = known {
            argument::check(name, &tags, &arrays)?;
            launch.kernel.id = id;
            // The CPU has finished when a launch returns, so its failure is known and is this caller's.
            // A GPU may be submitting other callers' launches along with this one.
            return match self.info().backend {
                Backend::Cpu => self.attempt(|driver| submit_alone(driver.queue(), launch)),
                _ => self.unless_broken(|driver| {
                    driver.queue().submit(launch);
                    Ok(())
                }),
            };
        }
        // cubecl keeps a failed compile for the next `sync`, which may be another thread's. So the
        // first launch of a variant is flushed on its own, and its failure taken here.
        self.unless_broken(|driver| driver.queue().flush())?;
        let definition = self.attempt(|_| Ok(launch.kernel.define()))?;
        let arrays: Arc<[_]> = definition.buffers.iter().map(|buffer| buffer.ty.elem_type()).collect();
        argument::check(name, &tags, &arrays)?;
        let id = launch.kernel.content_id(&definition, &self.info().toolchain());
        if let Some(observer) = self.settings.observer {
            observer(&|| launch.kernel.define());
        }
        launch.kernel.id = id.clone();
        self.attempt(|driver| driver.launch_new(launch))?;
        variants().insert(variant, Variant { id, arrays });
        Ok(())
    }
}

/// Launches one of Tutte's own kernels: `run!(device, cubes, kernel(arguments…))`.
macro_rules! run {
    ($device:expr, $cubes:expr, $($kernel:ident)::+ ($($argument:expr),* $(,)?)) => {
        // SAFETY: these kernels index only by lengths that the host sized and by arrays that were
        // validated at the door. The test suite runs every one of them with bounds checks on.
        unsafe {
            $crate::Device::launch($device, $cubes, |client, count, dim| {
                $($kernel)::+::launch_unchecked::<$crate::device::Portable>(client, count, dim, $($argument),*)
            })
        }
    };
}
pub(crate) use run;
