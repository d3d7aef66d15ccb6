//! Shared shortest-path trees, for many pairs with few distinct starts or goals (the *roots*). One search from a root
//! serves all its pairs.
//!
//! A start's distances give its pairs' costs and paths. A goal's distances are summed in the opposite order, so they
//! serve only as a heuristic, but one so good that A* hardly leaves the path. Either way the answer equals that of a
//! search for each pair.

use tutte_kernels::algorithms::distances::Length;
use tutte_kernels::algorithms::distances::heuristic::Estimate;
use tutte_kernels::algorithms::routes::keys;

use super::batch::{Batch, Goals, SearchWave, WaveOutcome};
use super::heuristic::with_drift;
use super::network::NetworkKind;
use super::slots::{SlotLayout, Slots};
use crate::algorithms::distances::{Heuristic, SearchGraph};
use crate::call::Call;
use crate::device::{Buffer, run};
use crate::ops::gather;
use crate::{ElementType, Result};

/// Sharing a tree pays from this many pairs per root, even against a good heuristic.
pub(super) const PAIRS_A_ROOT: usize = 16;

/// A tree is no use as a heuristic if the rounding slack is more than this fraction of a cost.
const MOST_DRIFT: f64 = 0.01;

/// The distances from each root, as far as its pairs need them.
pub(super) struct PathTrees {
    pub keys: Buffer,
    pub stride: usize,
    /// Each pair's root, on the host and on the device.
    pub rows: (Vec<u32>, Buffer),
    /// For each root, the other ends of its pairs, padded to one length.
    others: Vec<Vec<u32>>,
}

impl PathTrees {
    /// Grows a tree from each distinct vertex in `own`. `problem` must have no heuristic. Returns `None` if the roots
    /// are too many, the keys do not fit `budget`, or the call is stopped.
    pub fn of(
        problem: &dyn Fn() -> Result<SearchGraph>,
        [own, other]: [&[u32]; 2],
        budget: u64,
        call: &Call,
    ) -> Result<Option<Self>> {
        let mut roots = own.to_vec();
        roots.sort_unstable();
        roots.dedup();
        if roots.len() * PAIRS_A_ROOT > own.len() {
            return Ok(None);
        }
        let rows: Vec<_> = own.iter().map(|end| roots.partition_point(|root| root < end) as u32).collect();
        let mut others = vec![Vec::new(); roots.len()];
        rows.iter().zip(other).for_each(|(&row, &end)| others[row as usize].push(end));
        let each = others.iter().map(Vec::len).max().unwrap_or(0);
        let problem = &problem()?;
        // The padding must not outweigh both the pairs and the keys.
        if each > problem.vertices && each * roots.len() > PAIRS_A_ROOT * own.len() {
            return Ok(None);
        }
        others.iter_mut().for_each(|ends| ends.resize(each, ends[0]));

        let (device, mut layout) = (problem.device(), SlotLayout::first(problem));
        let budget = budget.saturating_sub(4 * (roots.len() * (each + 1) + own.len()) as u64);
        let (starts, goals) =
            (&Buffer::from_slice(device, &roots)?, &Buffer::from_slice(device, &others.concat())?);
        let batch = Batch::of_costs(problem, starts, goals, Goals::Own(each));
        while layout.slots(roots.len(), budget) == roots.len() {
            let (slots, stride) = (Slots::new(layout, roots.len())?, layout.key_stride());
            match slots.search(
                &SearchWave::new(&batch, 0..roots.len(), &slots.keys, stride),
                &call.of_part(0..0, 1),
            )? {
                WaveOutcome::Overflowed => layout = layout.grown(),
                WaveOutcome::Stopped(_) => break,
                WaveOutcome::Done => {
                    let on_device = Buffer::from_slice(device, &rows)?;
                    return Ok(Some(Self { keys: slots.keys, stride, rows: (rows, on_device), others }));
                }
            }
        }
        Ok(None)
    }

    pub fn bytes(&self) -> u64 {
        (self.keys.bytes() + self.rows.1.bytes()) * 17 / 16
    }

    /// Turns the distances to the goals into a heuristic for `problem`. Distances beyond a goal's farthest start are
    /// not final, so they are capped at that start's.
    pub fn heuristic(&self, network: NetworkKind<'_>, problem: &SearchGraph) -> Result<Option<Heuristic>> {
        let (device, keys, metric) = (problem.device(), &self.keys, problem.metric);
        let places = (0..)
            .zip(&self.others)
            .flat_map(|(row, ends)| ends.iter().map(move |end| row * self.stride as u32 + end));
        let reached = gather(keys, &Buffer::from_slice(device, &places.collect::<Vec<_>>())?)?;
        let reached: Vec<u64> = match metric.is_wide() {
            true => reached.to_vec()?,
            false => reached.to_vec::<u32>()?.into_iter().map(u64::from).collect(),
        };
        let table = Heuristic {
            estimate: Estimate::Table,
            words: Some(keys.words()?),
            stride: self.stride,
            ..Heuristic::NONE
        };
        let heuristic = with_drift(table, network, problem)?;
        let farthest = reached.iter().copied().filter(|&key| key < metric.unreached).max().unwrap_or(0);
        let float = if metric.is_wide() { ElementType::F64 } else { ElementType::F32 };
        let drift = float.decode(&farthest.to_le_bytes()[..float.size()]) * f64::from(heuristic.drift);
        if heuristic.estimate == Estimate::None || (metric.length == Length::Real && drift > MOST_DRIFT) {
            return Ok(None);
        }
        let caps = reached
            .chunks(self.others[0].len())
            .map(|own| own.iter().fold(0, |cap, &key| key.max(cap)).min(problem.limit));
        let caps = match metric.is_wide() {
            true => Buffer::from_slice(device, &caps.collect::<Vec<_>>())?,
            false => Buffer::from_slice(device, &caps.map(|cap| cap as u32).collect::<Vec<_>>())?,
        };
        run!(
            device,
            keys.tiles(),
            keys::cap_rows(caps.arg(), self.stride, keys.arg(), device.shape(), keys.storage())
        )?;
        Ok(Some(heuristic))
    }
}

/// The initial delta for a search with an exact heuristic. It need only outweigh the heuristic's rounding.
pub(super) fn narrow_delta(problem: &SearchGraph) -> u64 {
    const NARROWER_LOG: u64 = 6;
    let narrow = match (problem.metric.length, problem.metric.is_wide()) {
        (Length::Real, true) => {
            problem.first_delta.saturating_sub(NARROWER_LOG << (f64::MANTISSA_DIGITS - 1))
        }
        (Length::Real, false) => {
            problem.first_delta.saturating_sub(NARROWER_LOG << (f32::MANTISSA_DIGITS - 1))
        }
        _ => problem.first_delta >> NARROWER_LOG,
    };
    narrow.max(1)
}
