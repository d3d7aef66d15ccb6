//! A copy from an ordinary host slice into a new tensor.

use tutte::{Device, Tensor};

use super::{Input, Job, Prepared, Size};
use crate::Result;

struct Upload {
    device: Device,
    values: Vec<u32>,
    tensor: Option<Tensor<u32>>,
}

impl Job for Upload {
    fn run(&mut self) -> Result<()> {
        self.tensor = None;
        // The buffer is reused, so each run's data differs from what the last one left there.
        let len = self.values.len();
        self.values.iter_mut().step_by(len / 256).for_each(|value| *value += 1);
        self.tensor = Some(Tensor::from_slice(&self.device, &self.values)?);
        Ok(())
    }

    fn check(&self) -> Result<bool> {
        Ok(self.tensor.as_ref().map(Tensor::to_vec).transpose()?.is_some_and(|back| back == self.values))
    }
}

pub(super) fn prepare(device: &Device, size: Size) -> Result<Prepared> {
    let mebibytes = size.root(1, [1, 64, 512]) as u32;
    let bytes = u64::from(mebibytes) << 20;
    let job = Upload { device: device.clone(), values: (0..mebibytes << 18).collect(), tensor: None };
    Ok(Prepared::new(device, job, Input { words: format!("{mebibytes} MiB"), bytes, work: (bytes, "bytes") }))
}
