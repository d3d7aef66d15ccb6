//! A Pareto front (a list of undominated states) on the device, and the traceback from a state to its items.
//!
//! A state remembers the steps of the current *stretch* of 32 in a mask. The list at the end of each stretch
//! is kept as a checkpoint, where a weight finds its earlier mask.

use std::collections::VecDeque;

use tutte_kernels::algorithms::knapsack::states::{
    self, ItemStepLaunch, ProfitBoundLaunch, StatesLaunch, summary,
};

use super::context::KnapsackContext;
use crate::device::{Buffer, Portable, run};
use crate::ops::{Lists, copy, exclusive_scan, merge_shape};
use crate::{Error, Result};

const STRETCH: usize = 32;
const STATE_BYTES: u64 = 20;

/// Up to so many tiles find their own cuts, which spares a launch. On an H100 that takes an eighth off `knapsack-groups`.
const SELF_CUTTING_TILES: usize = 1024;

/// A pick has 31 bits for a state's place, and a merge of twice so many must fit a buffer.
const MOST_STATES: usize = 1_900_000_000;

/// Taking the item at `at` or, with negative amounts, giving it up.
#[derive(Clone, Copy)]
pub(super) struct ItemStep {
    pub at: usize,
    pub weight: i64,
    pub profit: i64,
}

/// A state as it was after `steps` steps.
#[derive(Clone, Copy)]
pub(super) struct ParetoState {
    pub weight: i64,
    pub profit: i64,
    pub mask: u32,
    pub steps: usize,
}

/// The kernels' `ProfitBound` explains these. The ratios are a profit and a weight.
#[derive(Clone, Copy)]
pub(super) struct ProfitBound {
    pub capacity: i64,
    pub wanted: i64,
    pub add: [i64; 2],
    pub remove: [i64; 2],
    pub least_profit: i64,
    pub most_weight: i64,
    pub is_wide: bool,
}

impl ProfitBound {
    /// A bound that prunes only the states heavier than `capacity`.
    pub fn within(capacity: i64) -> Self {
        let (add, remove) = ([1, 0], [1, 0]);
        Self { capacity, wanted: 0, add, remove, least_profit: 0, most_weight: capacity, is_wide: false }
    }

    fn arg(self) -> ProfitBoundLaunch<Portable> {
        let Self { capacity, wanted, add, remove, least_profit, most_weight, is_wide } = self;
        ProfitBoundLaunch::new(
            capacity,
            wanted,
            add[0],
            add[1],
            remove[0],
            remove[1],
            least_profit,
            most_weight,
            is_wide,
        )
    }
}

pub(super) struct List {
    pub weights: Buffer,
    pub profits: Buffer,
    pub masks: Buffer,
}

impl List {
    fn prefix(&self, len: usize) -> Self {
        Self {
            weights: self.weights.prefix(len),
            profits: self.profits.prefix(len),
            masks: self.masks.prefix(len),
        }
    }

    fn arg(&self) -> StatesLaunch<Portable> {
        StatesLaunch::new(self.weights.arg(), self.profits.arg(), self.masks.arg())
    }
}

pub(super) struct ParetoFront<'a> {
    context: &'a KnapsackContext,
    /// The states. The buffers may hold more than `len`, so that most steps allocate nothing.
    list: List,
    len: usize,
    spare: Option<List>,
    picks: Option<Buffer>,
    pub steps: Vec<ItemStep>,
    /// The weights and masks at the ends of the last stretches.
    checkpoints: VecDeque<[Buffer; 2]>,
    checkpoint_bytes: u64,
    /// How many earlier stretches have lost their checkpoints.
    forgotten: usize,
    /// Whether old checkpoints may go when memory is short.
    pub may_forget: bool,
    /// Bytes of the budget that are in other use.
    pub beside: u64,
}

impl<'a> ParetoFront<'a> {
    /// A list of one state.
    pub fn new(context: &'a KnapsackContext, weight: i64, profit: i64) -> Result<Self> {
        context.require(STATE_BYTES, 0)?;
        let [weights, profits] =
            [weight, profit].map(|amount| Buffer::from_slice(&context.device, &[amount]));
        let list = List {
            weights: weights?,
            profits: profits?,
            masks: Buffer::from_slice(&context.device, &[0u32])?,
        };
        Ok(Self {
            context,
            list,
            len: 1,
            spare: None,
            picks: None,
            steps: Vec::new(),
            checkpoints: VecDeque::new(),
            checkpoint_bytes: 0,
            forgotten: 0,
            may_forget: false,
            beside: 0,
        })
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn states(&self) -> List {
        self.list.prefix(self.len)
    }

    pub fn bytes(&self) -> u64 {
        let room = self.list.masks.len() + self.spare.as_ref().map_or(0, |spare| spare.masks.len());
        STATE_BYTES * room as u64 + self.picks.as_ref().map_or(0, Buffer::bytes) + self.checkpoint_bytes
    }

    /// Frees what only further steps need.
    pub fn rest(&mut self) {
        (self.spare, self.picks) = (None, None);
    }

    /// Branches every state on `step` and prunes the front. Returns the best state that fits, even if it was pruned.
    pub fn step(&mut self, step: ItemStep, bound: ProfitBound) -> Result<Option<ParetoState>> {
        let device = &self.context.device;
        device.exclusive(|| {
            if self.steps.len().is_multiple_of(STRETCH) && !self.steps.is_empty() {
                self.keep_checkpoint()?;
            }
            let (now, shape) = (self.states(), merge_shape(device, 2));
            let picks = self.picks_for(2 * self.len)?;
            let (weights, profits) =
                (Lists::shifted(&now.weights, step.weight), Lists::shifted(&now.profits, step.profit));
            let tiles = shape.tiles(2 * self.len);
            let cuts = if tiles <= SELF_CUTTING_TILES { now.masks.prefix(0) } else { weights.cut(shape)? };
            let offsets = Buffer::indices(device, tiles + 1)?;
            run!(
                device,
                tiles,
                states::prune_dominated(
                    weights.arg(),
                    profits.arg(),
                    cuts.arg(),
                    bound.arg(),
                    picks.arg(),
                    offsets.arg(),
                    shape
                )
            )?;
            if offsets.len() > shape.tile() {
                exclusive_scan(&offsets)?;
            }
            let (bit, sums) = (1 << (self.steps.len() % STRETCH), self.context.amounts(summary::LEN)?);
            let [past, shifted_past] =
                [0, step.weight].map(|weight| (bound.capacity + 1).saturating_sub(weight));
            let place = |next: &List| {
                let shift = ItemStepLaunch::new(step.weight, step.profit, bit, past, shifted_past);
                run!(
                    device,
                    tiles + 1,
                    states::place_states(
                        now.arg(),
                        shift,
                        picks.arg(),
                        offsets.arg(),
                        next.arg(),
                        sums.arg(),
                        shape
                    )
                )
            };
            // The new length is known only after placing. The spare list is mostly long enough; if not, place again.
            let mut next = self.list_for(1)?;
            place(&next)?;
            let sums = sums.to_vec::<i64>()?;
            let count = sums[summary::COUNT] as usize;
            if count > next.masks.len() {
                drop(next);
                next = self.list_for(count)?;
                place(&next)?;
            }
            (self.spare, self.len) = (Some(std::mem::replace(&mut self.list, next)), count);
            self.steps.push(step);
            let (weight, profit, mask) =
                (sums[summary::WEIGHT], sums[summary::PROFIT], sums[summary::MASK] as u32);
            Ok((profit >= 0).then_some(ParetoState { weight, profit, mask, steps: self.steps.len() }))
        })
    }

    /// Traces a state back as far as the checkpoints go. Returns the items that it flipped and the ancestor reached,
    /// whose `steps` is 0 unless checkpoints were dropped.
    pub fn trace(&self, mut state: ParetoState) -> Result<(Vec<usize>, ParetoState)> {
        let (device, mut taken) = (&self.context.device, Vec::new());
        while let Some(last) = state.steps.checked_sub(1) {
            let stretch = last / STRETCH;
            let steps = self.steps[stretch * STRETCH..=last].iter().enumerate();
            for (_, step) in steps.filter(|(bit, _)| state.mask >> bit & 1 == 1) {
                taken.push(step.at);
                (state.weight, state.profit) = (state.weight - step.weight, state.profit - step.profit);
            }
            state.steps = stretch * STRETCH;
            let Some([weights, masks]) =
                stretch.checked_sub(self.forgotten + 1).map(|kept| &self.checkpoints[kept])
            else {
                break;
            };
            state.mask = device.exclusive(|| {
                let mask = Buffer::indices(device, 1)?;
                run!(device, 1, states::read_mask(weights.arg(), masks.arg(), state.weight, mask.arg()))?;
                mask.to_vec::<u32>()
            })?[0];
        }
        Ok((taken, state))
    }

    /// Drops the oldest checkpoints, if allowed, until `more` bytes fit the budget. Fails if they still do not.
    fn make_room(&mut self, more: u64) -> Result<()> {
        loop {
            // The cuts and the counts of a step take under a byte for each state.
            let fits = self.context.require(self.beside + self.bytes() + more + self.len as u64 / 8, 0);
            match self.checkpoints.pop_front_if(|_| fits.is_err() && self.may_forget) {
                Some([_, masks]) => self.checkpoint_bytes -= checkpoint_bytes(masks.len()),
                None => return fits,
            }
            self.forgotten += 1;
        }
    }

    fn keep_checkpoint(&mut self) -> Result<()> {
        let bytes = checkpoint_bytes(self.len);
        if let Err(error) = self.make_room(bytes) {
            self.forgotten += 1;
            return if self.may_forget { Ok(()) } else { Err(error) };
        }
        let List { weights, masks, .. } = self.states();
        self.checkpoints.push_back([copy(&weights)?, copy(&masks)?]);
        self.checkpoint_bytes += bytes;
        Ok(())
    }

    /// How many elements of `each` bytes to allocate for `len`, with headroom if the budget allows.
    fn ample(&mut self, len: usize, each: u64) -> Result<usize> {
        self.make_room(each * len as u64)?;
        let unused = self.context.room().saturating_sub(self.beside + self.bytes() + each * len as u64);
        let most = (self.context.device.limits().largest_buffer / each.min(8)) as usize;
        Ok((len + (len / 2 + 4096).min((unused / 16 / each) as usize))
            .min(most)
            .min(2 * MOST_STATES)
            .max(len))
    }

    fn picks_for(&mut self, len: usize) -> Result<Buffer> {
        let picks = match self.picks.take().filter(|picks| picks.len() >= len) {
            Some(picks) => picks,
            None => Buffer::indices(&self.context.device, self.ample(len, 4)?)?,
        };
        Ok(self.picks.insert(picks).clone())
    }

    fn list_for(&mut self, len: usize) -> Result<List> {
        Error::at_most("states", len, MOST_STATES)?;
        if let Some(spare) = self.spare.take().filter(|spare| spare.masks.len() >= len) {
            return Ok(spare);
        }
        let (len, context) = (self.ample(len, STATE_BYTES)?.min(MOST_STATES), self.context);
        Ok(List {
            weights: context.amounts(len)?,
            profits: context.amounts(len)?,
            masks: Buffer::indices(&context.device, len)?,
        })
    }
}

/// A checkpoint's bytes, with the rounding of its two buffers, since there may be many small ones.
fn checkpoint_bytes(states: usize) -> u64 {
    12 * states as u64 + 1024
}
