//! Bit scaling around the simplex: each round solves exactly for the next bits of the costs, from the last round's trees.
//!
//! A cycle has fewer than 2^`cycle_bits` arcs. So a pair whose reduced cost is that many times the remaining bits carries no flow in
//! any best plan (Tardos, 1985), and lowering it to such a cap keeps the levels small and the duals feasible.

use tutte_kernels::algorithms::transport::link;

use super::TransportStatus;
use super::amounts::Units;
use super::simplex::{Basis, Simplex, at_links};
use crate::algorithms::assign::{ExactDuals, finest_bit, first_digits, listed_digits, next_bits};
use crate::call::Call;
use crate::costs::{self, Number, Pairs};
use crate::{ElementType, Error, Result};

/// The bits of a level, with those of its sums, that leave room for the artificial level and for differences.
const SUM_BITS: i32 = 59;

/// A cost is huge if it is so many times all those that carry more than a rounding error.
const HUGE_RATIO: f64 = 1024.0;

/// What a pair carries.
#[derive(Clone, Copy)]
pub(super) struct Flow {
    /// The problem, the row and the column.
    pub position: [u32; 3],
    pub units: i64,
    pub cost: Number,
}

/// The answer for a batch, with its rows and columns as the batch has them.
pub(super) struct Solution {
    pub statuses: Vec<TransportStatus>,
    pub flows: Vec<Flow>,
    pub duals: [Vec<Number>; 2],
}

/// A batch that has no more columns than rows, and none of whose costs is beyond ±`magnitude`.
pub(super) struct OrientedBatch<'a> {
    pub pairs: &'a Pairs,
    pub magnitude: f64,
    pub negated: bool,
}

impl OrientedBatch<'_> {
    fn nodes(&self) -> usize {
        1 + self.pairs.stacked()[1..].iter().sum::<usize>()
    }

    /// A node's side, which is 0 for a row, and its number there. A root has none.
    fn locate(&self, node: usize) -> Option<(usize, usize)> {
        let (own, columns) = ((node % self.nodes()).checked_sub(1)?, self.pairs.stacked()[2]);
        Some(own.checked_sub(columns).map_or((1, own), |row| (0, row)))
    }

    pub fn solve(&self, units: &mut [Units], call: &Call) -> Result<Solution> {
        let (device, total) = (self.pairs.device(), self.pairs.values.element());
        Error::at_most("pairs", self.pairs.values.len(), i32::MAX as usize)?;
        let cycle_bits = (2 * self.pairs.stacked()[2] + 2).next_power_of_two().ilog2() as i32;
        let (level_bits, width) = (SUM_BITS - cycle_bits, SUM_BITS - 2 * cycle_bits);
        let artificial = 1 << (SUM_BITS + 1);
        let (levels, mut bits, mut left) =
            first_digits(&self.pairs.values, self.magnitude, level_bits, self.negated)?;
        let (mut simplex, mut outcome, mut basis);
        loop {
            simplex = device.exclusive(|| Simplex::new(self.pairs, levels.clone(), units, artificial))?;
            (outcome, basis) = (simplex.optimize(call), simplex.download()?);
            if outcome.is_err() || !self.forgive_rounding(&basis, units) {
                break;
            }
        }
        drop(levels);
        let are_feasible = Vec::from_iter((0..units.len()).map(|problem| self.unmet(&basis, problem) == 0));
        let bottlenecks =
            Vec::from_iter(basis.potentials.iter().map(|potential| potential.abs() > artificial / 2));
        let mut duals = ExactDuals::default();
        let flows = loop {
            let flows = without_residues(&self.flows(&basis, &are_feasible)?, units);
            // Only a node without pairs still hangs by an artificial arc.
            let is_real = |link: &u32| ![link::SHORTFALL, link::OVERFLOW].contains(link);
            let potentials = basis.potentials.iter().zip(&basis.links);
            duals.rounds.push((
                bits.start,
                potentials.map(|(&own, link)| if is_real(link) { own } else { 0 }).collect(),
            ));
            let is_fine =
                total != ElementType::I64 && left <= finest_bit(total, flows.iter().map(|flow| &flow.cost));
            if outcome.is_err() || left == i32::MIN || is_fine {
                break flows;
            }
            let next = next_bits(total, left, width);
            let (digits, below) = listed_digits(&self.pairs.values, next.clone(), self.negated)?;
            let scaling = [bits.start - next.start, width + cycle_bits + 1];
            device.exclusive(|| simplex.refine(&basis, &digits, scaling, &are_feasible))?;
            (bits, left) = (next, below);
            (outcome, basis) = (simplex.optimize(&call.silent()), simplex.download()?);
        };

        let stopped = outcome.err().map(|stop| stop.into_interruption()).transpose()?;
        let ended = |&is_feasible: &bool| {
            if is_feasible { TransportStatus::Optimal } else { TransportStatus::Infeasible }
        };
        let statuses =
            Vec::from_iter(are_feasible.iter().map(|fits| stopped.map_or(ended(fits), Into::into)));
        let (zero, mut sides) = (Number::zero(total), [Vec::new(), Vec::new()]);
        for (node, &is_in_bottleneck) in bottlenecks.iter().enumerate() {
            let (Some((side, _)), problem) = (self.locate(node), node / self.nodes()) else { continue };
            let is_required = side == usize::from(units[problem].rows_are_spare());
            sides[side].push(match statuses[problem] {
                TransportStatus::Optimal => duals.rounded(node, zero).negated_if((side == 0) != self.negated),
                TransportStatus::Infeasible => zero.plus_shifted((is_required && is_in_bottleneck).into(), 0),
                _ => zero,
            });
        }
        Ok(Solution { statuses, flows, duals: sides })
    }

    /// The nodes of a problem that have flow on an artificial arc.
    fn strained<'b>(&self, basis: &'b Basis, problem: usize) -> impl Iterator<Item = usize> + use<'b> {
        let is_strained = |&node: &usize| {
            basis.flows[node] > 0 && [link::SHORTFALL, link::OVERFLOW].contains(&basis.links[node])
        };
        (problem * self.nodes()..(problem + 1) * self.nodes()).filter(is_strained)
    }

    fn unmet(&self, basis: &Basis, problem: usize) -> i128 {
        self.strained(basis, problem).map(|node| i128::from(basis.flows[node])).sum()
    }

    /// Evens out the real amounts of each problem that is infeasible only by their rounding, and says whether there was one.
    fn forgive_rounding(&self, basis: &Basis, units: &mut [Units]) -> bool {
        let mut has_changed = false;
        for (problem, units) in units.iter_mut().enumerate() {
            if self.unmet(basis, problem) <= units.rounding.into() {
                for node in self.strained(basis, problem) {
                    let Some((side, own)) = self.locate(node) else { continue };
                    let sign = if basis.links[node] == link::OVERFLOW { 1 } else { -1 };
                    units.sides[side][own] += sign * basis.flows[node];
                    has_changed = true;
                }
            }
        }
        has_changed
    }

    fn flows(&self, basis: &Basis, are_feasible: &[bool]) -> Result<Vec<Flow>> {
        let costs = costs::download(&at_links(&self.pairs.values, &basis.links)?)?;
        let flow = |node: usize| {
            let (problem, units) = (node / self.nodes(), basis.flows[node]);
            let mut position = [problem as u32, 0, 0];
            for end in [node, basis.parents[node] as usize] {
                let (side, own) = self.locate(end)?;
                position[1 + side] = own as u32;
            }
            (units > 0 && are_feasible[problem]).then_some(Flow { position, units, cost: costs[node] })
        };
        Ok((0..costs.len()).filter_map(flow).collect())
    }
}

/// Leaves out the flows by which only the rounding errors of real amounts cross huge costs. The rest are the best plan for what they move.
fn without_residues(flows: &[Flow], units: &[Units]) -> Vec<Flow> {
    let of_problem = |flows: &[Flow]| {
        let Units { sides, rounding, .. } = &units[flows[0].position[0] as usize];
        let is_residue = |flow: &Flow| {
            let is_a_part = |side: usize| flow.units < sides[side][flow.position[1 + side] as usize];
            flow.units <= *rounding && is_a_part(0) && is_a_part(1)
        };
        let magnitude = |flow: &Flow| flow.cost.real().abs();
        let usual = flows.iter().filter(|flow| !is_residue(flow)).map(magnitude).fold(0.0, f64::max);
        let (spoiling, kept): (Vec<Flow>, _) =
            flows.iter().partition(|flow| magnitude(flow) > HUGE_RATIO * usual);
        if spoiling.iter().map(|flow| flow.units).sum::<i64>() <= *rounding { kept } else { flows.to_vec() }
    };
    flows.chunk_by(|one, next| one.position[0] == next.position[0]).flat_map(of_problem).collect()
}
