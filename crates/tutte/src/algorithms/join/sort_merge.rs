//! The sort-merge join. Both sorts are stable, so the pairs come by key, by left row and by right row.

use tutte_kernels::algorithms::join::search;

use super::coding::{EncodedKeys, Word};
use super::index::Entries;
use super::runs::Runs;
use crate::Result;
use crate::device::run;

pub(super) fn pair_up(mut sides: [EncodedKeys; 2], words: &[Word]) -> Result<Runs> {
    let greatest: Vec<u32> = words.iter().map(|word| word.greatest).collect();
    let [probes, index] =
        sides.each_mut().map(|side| side.take_list().and_then(|rows| Entries::sorted(side, rows, &greatest)));
    let ((probes, index), [left, right]) = ((probes?, index?), &sides);
    let lists = [probes.rows.clone(), index.rows.clone()];
    let (device, runs) = (left.device(), Runs::new([left.rows(), right.rows()], 0, probes.len(), lists)?);
    run!(
        device,
        probes.leads.tiles(),
        search::merge_probes(probes.arg(), left.arg(), index.index_arg(right), runs.arg(), device.shape())
    )?;
    Ok(runs)
}
