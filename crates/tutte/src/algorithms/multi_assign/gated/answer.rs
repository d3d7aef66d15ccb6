//! The best gated solution so far and its bound, in the caller's costs.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

use super::{Gates, is_joined};
use crate::algorithms::multi_assign::problem::MultiProblem;
use crate::algorithms::multi_assign::{
    DeviceShare, Milestone, MultiAssignment, MultiBound, MultiStatus, MultiStop,
};
use crate::call::Call;
use crate::costs::Number;
use crate::{Device, ElementType, Error, NO_VERTEX, Result, Tensor, Total, UNMATCHED};

pub(super) struct GatedIncumbent<'a> {
    pub gates: &'a Gates,
    pub price: Number,
    pub total: ElementType,
    sets: usize,
    call: &'a Call,
    /// Each item's group. Groups are numbered by their first items.
    groups: Vec<u32>,
    cost: Number,
    bound: Number,
    has_pairwise_bound: bool,
    /// Each change: its time, the cost and the bound.
    history: Vec<(Duration, Number, Number)>,
}

impl<'a> GatedIncumbent<'a> {
    /// Each item is alone, and the bound joins every pair that gains.
    pub fn new(gates: &'a Gates, problem: &MultiProblem, call: &'a Call) -> Self {
        let (price, total) = (problem.price.unwrap_or(problem.zero()), problem.total);
        let gaining = (0..gates.pairs.len()).filter(|&pair| gates.costs[pair] < price + price);
        let (cost, bound) = (gates.total(price, 0..0, total), gates.total(price, gaining, total));
        let (groups, history) =
            (Vec::from_iter(0..gates.sets.len() as u32), vec![(call.elapsed(), cost, bound)]);
        Self {
            gates,
            price,
            total,
            sets: problem.sets,
            call,
            groups,
            cost,
            bound,
            has_pairwise_bound: false,
            history,
        }
    }

    /// Takes the pairwise bound, from the pairs of its matchings and the most by which those may miss the best.
    pub fn bound_by(&mut self, matched: &[usize], slack: Number) {
        let bound = self.gates.total(self.price, matched.iter().copied(), self.total) - slack;
        (self.bound, self.has_pairwise_bound) = (bound.max(self.bound), true);
        self.history.push((self.call.elapsed(), self.cost, self.bound));
    }

    /// Gives each item's group in the chains that have these `links`, and keeps them if they are the best so far.
    pub fn consider(&mut self, links: &[u32]) -> Vec<u32> {
        let (gates, mut groups, mut count) = (self.gates, Vec::new(), 0);
        for (item, &[_, previous]) in (0..).zip(links.as_chunks().0) {
            let goes_on = previous != NO_VERTEX && gates.span([previous, item]) <= gates.horizon;
            groups.push(if goes_on { groups[previous as usize] } else { count });
            count += u32::from(!goes_on);
        }
        let joined = (0..gates.pairs.len()).filter(|&pair| is_joined(&groups, gates.pairs[pair]));
        let cost = gates.total(self.price, joined, self.total);
        // A huge price can round a gain away.
        if cost <= self.cost {
            self.history.extend((cost < self.cost).then(|| (self.call.elapsed(), cost, self.bound)));
            (self.groups, self.cost) = (groups.clone(), cost);
        }
        groups
    }

    pub fn gap(&self) -> f64 {
        if self.bound >= self.cost { 0.0 } else { (self.cost - self.bound).real() / self.cost.real().abs() }
    }

    /// `[rows, sets]`: the groups' items. A group takes the row of an earlier one that ended more than the horizon before it.
    fn table(&self, device: &Device) -> Result<Tensor<i32>> {
        let (sets, mut spans) = (&self.gates.sets, Vec::<[u32; 2]>::new());
        for (&group, &set) in self.groups.iter().zip(sets) {
            spans.resize(spans.len().max(group as usize + 1), [set; 2]);
            spans[group as usize][1] = set;
        }
        let (mut ends, mut rows) = (BinaryHeap::<Reverse<(u32, usize)>>::new(), Vec::new());
        for [first, last] in spans {
            let is_free =
                ends.peek().is_some_and(|end| (end.0.0 as usize + self.gates.horizon) < first as usize);
            let row = if is_free { ends.pop().map_or(0, |end| end.0.1) } else { ends.len() };
            ends.push(Reverse((last, row)));
            rows.push(row);
        }
        device.require_memory(4 * ends.len() as u64 * self.sets as u64)?;
        let (mut table, mut first) = (vec![UNMATCHED; ends.len() * self.sets], 0);
        for (item, (&group, &set)) in self.groups.iter().zip(sets).enumerate() {
            first = if sets[first] == set { first } else { item };
            table[rows[group as usize] * self.sets + set as usize] = (item - first) as i32;
        }
        Tensor::from_shape(device, &[ends.len(), self.sets], &table)
    }

    pub fn into_answer<D: Total>(self, device: &Device, stop: MultiStop) -> Result<MultiAssignment<D>> {
        if !self.cost.fits(D::TYPE) {
            let what = "the cost of the best groups found";
            return Err(Error::TotalRange { what, problem: None, element: D::TYPE });
        }
        // A bound that has reached the cost is rounded as the cost is.
        let lower =
            |bound: Number| if bound >= self.cost { self.cost.nearest() } else { bound.at_most::<D>() };
        let milestone = |&(elapsed, cost, bound): &(Duration, Number, Number)| Milestone {
            elapsed,
            cost: cost.nearest(),
            lower_bound: lower(bound),
        };
        let (cost, lower_bound) = (self.cost.nearest(), lower(self.bound));
        let pairs = (1..=self.gates.horizon).map(|span| self.sets - span).sum();
        let peak_memory = device.memory_use().peak;
        Ok(MultiAssignment {
            groups: self.table(device)?,
            group_of_item: Tensor::from_slice(device, &self.groups)?,
            cost,
            lower_bound,
            pairwise_bound: self.has_pairwise_bound.then_some(lower_bound),
            gap: if lower_bound == cost { 0.0 } else { self.gap() },
            status: if lower_bound == cost { MultiStatus::Optimal } else { MultiStatus::Feasible },
            stop,
            bound: MultiBound::Pairwise,
            history: self.history.iter().map(milestone).collect(),
            shares: vec![DeviceShare { device: device.id().to_owned(), pairs, bytes_sent: 0, peak_memory }],
            most_groups: self.groups.len(),
        })
    }
}
