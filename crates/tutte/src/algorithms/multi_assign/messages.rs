//! What the members that share a multidimensional assignment tell each other, beside plain numbers.

use super::DeviceShare;
use crate::team::{Communicator, text_of, words_of};
use crate::{Device, Result};

impl Communicator<'_> {
    /// Checks that a message holds `count` matchings of `side` items, with every item in range.
    pub(super) fn require_matchings(&self, message: &[u32], count: usize, side: usize) -> Result<()> {
        self.require_length(message, count * side)?;
        let is_sound = message.iter().all(|&item| (item as usize) < side);
        if is_sound { Ok(()) } else { Err(self.broken("a message names an item that no set has")) }
    }

    /// Gathers each member's statistics. This is the call's last exchange.
    pub(super) fn shares(&mut self, device: &Device, pairs: usize) -> Result<Vec<DeviceShare>> {
        let mut message =
            bytemuck::pod_collect_to_vec(&[pairs as u64, self.bytes_sent, device.memory_use().peak]);
        message.extend(words_of(device.id()));
        let all = self.pass(vec![message; self.team.size()])?;
        let share = |message: &Vec<u32>| {
            let (numbers, id) = message.split_first_chunk::<6>()?;
            let [pairs, bytes_sent, peak_memory]: [u64; 3] = bytemuck::cast(*numbers);
            Some(DeviceShare { device: text_of(id), pairs: pairs as usize, bytes_sent, peak_memory })
        };
        all.iter().map(share).collect::<Option<_>>().ok_or_else(|| self.broken("a message was cut short"))
    }
}
