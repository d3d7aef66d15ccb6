//! Advance over shards: each follows its own edges out of the frontier, and one all-gather passes on the vertices that it
//! listed, with their values.

use super::Sharding;
use crate::Device;
use crate::call::Outcome;
use crate::device::Buffer;
use crate::ops::{gather, put};

impl Sharding<'_> {
    /// Has each shard `step`, which changes the values of some of its own vertices in its copy, and lists those in ascending
    /// order. Afterwards all [`copies`](Self::spread) have the new values. Returns all that were listed.
    pub fn advance(
        &mut self,
        copies: &[Buffer],
        step: impl Fn(usize) -> Outcome<Buffer> + Sync,
    ) -> Outcome<Vec<u32>> {
        let (element, placement) = (copies[0].element(), &self.placement);
        let lists = placement.each_of(copies, |own, values| {
            let listed = step(own)?;
            Ok([listed.to_vec()?, gather(values, &listed)?.words()?.to_vec()?])
        })?;
        let message = [0, 1].iter().flat_map(|&half| lists.iter().map(move |list| &list[half][..]));
        let (mut vertices, mut values) = (Vec::new(), Vec::new());
        for message in self.link.all_gather(message.collect::<Vec<_>>().concat())? {
            let (listed, theirs) = message.split_at(message.len() / (1 + element.size() / 4));
            self.link.require_length(theirs, listed.len() * element.size() / 4)?;
            vertices.extend(listed);
            values.extend(theirs);
        }
        let is_in_range = vertices.last().is_none_or(|&last: &u32| (last as usize) < placement.vertices());
        if !(is_in_range && vertices.is_sorted_by(u32::lt)) {
            return Err(self.link.broken("a message names a vertex that is not its sender's").into());
        }
        if placement.members() > 1 || placement.devices.chunk_by(Device::eq).count() > 1 {
            for copy in copies.chunk_by(|one, next| one.device() == next.device()).map(|run| &run[0]) {
                let device = copy.device();
                put(
                    &Buffer::from_words(device, element, &values)?,
                    &Buffer::from_slice(device, &vertices)?,
                    copy,
                )?;
            }
        }
        Ok(vertices)
    }
}
