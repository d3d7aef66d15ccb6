//! An independent verifier of a transport plan, by LP duality, on the host.

use super::amounts::read_amounts;
use super::{Priced, Transport, TransportOptions, TransportStatus};
use crate::costs::{self, CostStorage, HostCosts, Number, epsilon, side_shapes};
use crate::ops::cast_exactly;
use crate::tensor::View;
use crate::{Cost, CostMatrix, Element, ElementType, Result, Tensor};

/// The roundings by which floats may miss a condition.
const ROUNDINGS: f64 = 4.0;

/// Something that shows a plan to be wrong, or leaves it unproved, and the number of its problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TransportFlaw {
    /// A flow is negative, out of order, forbidden or outside the problem.
    Flow(usize),
    /// A row or a column moves more than its amount, or the smaller total is not moved in full.
    Amounts(usize),
    /// The cost is not the sum over the flows.
    Cost(usize),
    /// The duals do not show that no plan is better.
    Duals(usize),
    /// The solve was stopped early, or the duals do not show that the problem is infeasible.
    Status(usize),
}

/// Proves each problem's plan the best or the problem infeasible, or returns the first flaw.
///
/// Whole numbers are proved exactly. Real amounts may miss by a few roundings of their total, and real costs by a few of the greatest
/// dual. So if a huge cost is paid, the check proves little about the small ones. Duals that are past their type's range prove nothing.
pub fn check_transport<D: Priced<W::Total>, W: Cost>(
    costs: &CostMatrix<D>,
    supply: &Tensor<W>,
    demand: &Tensor<W>,
    options: &TransportOptions,
    answer: &Transport<D, W::Total>,
) -> Result<Option<TransportFlaw>> {
    let types = [D::TYPE, W::Total::TYPE, D::Product::TYPE];
    let amounts = read_amounts([&supply.view(), &demand.view()], types[1], &costs.storage)?;
    let Transport { pairs, flows, costs: totals, row_duals, column_duals, statuses } = answer;
    let tensors = [pairs.view(), flows.view(), totals.view(), row_duals.view(), column_duals.view()];
    check(&costs.storage, &amounts, options, (&tensors, statuses), types)
}

fn check(
    storage: &CostStorage,
    amounts: &[Vec<Number>; 2],
    options: &TransportOptions,
    (tensors, statuses): (&[View; 5], &[TransportStatus]),
    types: [ElementType; 3],
) -> Result<Option<TransportFlaw>> {
    let ([problems, rows, columns], axes, count) =
        (storage.stacked(), storage.shape().len(), tensors[1].len());
    let [row_shape, column_shape] = side_shapes(storage.shape());
    let read = |which: usize, shape: &[usize], element| {
        storage.device().require_same(tensors[which].device())?;
        if tensors[which].shape != shape {
            return Err(tensors[which].wrong_shape("a tensor of the answer", format!("{shape:?}")));
        }
        costs::download(&cast_exactly(&tensors[which], element)?.packed()?)
    };
    let (positions, carried) = (read(0, &[axes, count], ElementType::I64)?, read(1, &[count], types[1])?);
    let (totals, duals) = (
        read(2, &[problems], types[2])?,
        [read(3, &row_shape, types[0])?, read(4, &column_shape, types[0])?],
    );
    let index = |flow: usize, axis: usize| {
        (axis + axes).checked_sub(3).map_or(0, |axis| positions[axis * count + flow].whole() as usize)
    };
    let flows =
        Vec::from_iter((0..count).map(|flow| ([0, 1, 2].map(|axis| index(flow, axis)), carried[flow])));
    let is_misplaced =
        |flow: usize| flows[flow].0[0] >= problems || (flow > 0 && flows[flow - 1].0 >= flows[flow].0);
    if let Some(flow) = (0..count).find(|&flow| is_misplaced(flow)) {
        return Ok(Some(TransportFlaw::Flow(flows[flow].0[0])));
    }

    let host = HostCosts::new(storage, options.maximize)?;
    Ok((0..problems).find_map(|number| {
        let size = storage.size(number);
        let own = |all: &'_ [Vec<Number>; 2]| {
            [0, 1].map(|side| all[side][number * [rows, columns][side]..][..size[side]].to_vec())
        };
        let [first, end] = [number, number + 1].map(|next| flows.partition_point(|(at, _)| at[0] < next));
        let problem = Problem { host: &host, number, amounts: own(amounts), duals: own(&duals), types };
        match statuses.get(number) {
            Some(TransportStatus::Optimal) => problem.flaw(&flows[first..end], totals[number], options),
            Some(TransportStatus::Infeasible) if first == end && problem.has_bottleneck() => None,
            _ => Some(TransportFlaw::Status(number)),
        }
    }))
}

/// One problem, with its claimed duals. The types are those of the costs, the amounts and their products.
struct Problem<'a> {
    host: &'a HostCosts,
    number: usize,
    amounts: [Vec<Number>; 2],
    duals: [Vec<Number>; 2],
    types: [ElementType; 3],
}

/// Whether `one` is at most `other`, but for a few roundings of `scale` in that type.
fn is_at_most(one: Number, other: Number, scale: f64, element: ElementType) -> bool {
    one <= other || (one - other).real() <= ROUNDINGS * epsilon(element) * scale
}

impl Problem<'_> {
    fn totals(&self) -> [Number; 2] {
        self.amounts.each_ref().map(|side| Number::sum(self.types[1], side.iter().copied()))
    }

    fn each_pair(&self, mut holds: impl FnMut(usize, usize, Number) -> bool) -> bool {
        let width = self.amounts[1].len();
        (0..self.amounts[0].len())
            .all(|row| self.host.all_of_row(self.number, row, width, |column, cost| holds(row, column, cost)))
    }

    fn flaw(
        &self,
        flows: &[([usize; 3], Number)],
        total: Number,
        options: &TransportOptions,
    ) -> Option<TransportFlaw> {
        let ([cost_type, amount_type, product], number) = (self.types, self.number);
        let zero = Number::zero(amount_type);
        let cost_of = |&([_, row, column], amount): &([usize; 3], Number)| {
            let is_inside = row < self.amounts[0].len() && column < self.amounts[1].len() && amount >= zero;
            is_inside.then(|| self.host.get(number, row, column))?
        };
        let Some(paid) = flows.iter().map(cost_of).collect::<Option<Vec<_>>>() else {
            return Some(TransportFlaw::Flow(number));
        };

        let mut loads = self.amounts.each_ref().map(|side| vec![zero; side.len()]);
        for (at, amount) in flows {
            (0..2).for_each(|side| loads[side][at[1 + side]] = loads[side][at[1 + side]] + *amount);
        }
        let [supply, demand] = self.totals();
        // Long sums of f64 round here too.
        let sums = if amount_type == ElementType::F64 { 1.0 + (flows.len() as f64).sqrt() } else { 1.0 };
        let fits = |one, other| is_at_most(one, other, sums * supply.min(demand).real(), amount_type);
        let is_within = (0..2)
            .all(|side| loads[side].iter().zip(&self.amounts[side]).all(|(&load, &own)| fits(load, own)));
        if !is_within || !fits(supply.min(demand), Number::sum(amount_type, flows.iter().map(|flow| flow.1)))
        {
            return Some(TransportFlaw::Amounts(number));
        }

        let terms = || paid.iter().zip(flows).map(|(&cost, flow)| cost.negated_if(options.maximize) * flow.1);
        let (sum, bulk) = (Number::sum(product, terms()), terms().map(|term| term.real().abs()).sum());
        let coarser = if amount_type == ElementType::F32 { amount_type } else { product };
        let is_the_sum = is_at_most(sum, total, bulk, coarser) && is_at_most(total, sum, bulk, coarser);
        let is_saturated = options.saturate && !sum.fits(product) && !total.fits(product);
        if !(is_the_sum || is_saturated) {
            return Some(TransportFlaw::Cost(number));
        }

        let duals = self
            .duals
            .each_ref()
            .map(|side| Vec::from_iter(side.iter().map(|dual| dual.negated_if(options.maximize))));
        let scale = duals.iter().flatten().map(|dual| dual.real().abs()).fold(0.0, f64::max);
        let at_most = |one, other| is_at_most(one, other, scale, cost_type);
        let is_feasible = self.each_pair(|row, column, cost| at_most(duals[0][row] + duals[1][column], cost));
        let is_tight =
            paid.iter().zip(flows).all(|(&cost, (at, _))| at_most(cost, duals[0][at[1]] + duals[1][at[2]]));
        // Flow could move to a place with room, unless its dual is the greatest of its side.
        let is_ordered = (0..2).all(|side| {
            let with_room =
                (0..loads[side].len()).filter(|&own| !fits(self.amounts[side][own], loads[side][own]));
            let least = with_room.map(|own| duals[side][own]).reduce(Number::min);
            least.is_none_or(|least| duals[side].iter().all(|&dual| at_most(dual, least)))
        });
        (!(is_feasible && is_tight && is_ordered)).then_some(TransportFlaw::Duals(number))
    }

    /// Whether the marked places of a side give a cut that is less than the total to move (Hall's condition).
    fn has_bottleneck(&self) -> bool {
        let totals = self.totals();
        (0..2).any(|side| {
            let is_marked = Vec::from_iter(self.duals[side].iter().map(|dual| dual.real() != 0.0));
            let mut is_partner = vec![false; self.amounts[1 - side].len()];
            self.each_pair(|row, column, _| {
                is_partner[[column, row][side]] |= is_marked[[row, column][side]];
                true
            });
            let sum = |side: usize, flags: &[bool], wanted: bool| {
                let chosen = self.amounts[side].iter().zip(flags).filter(|(_, flag)| **flag == wanted);
                Number::sum(self.types[1], chosen.map(|(&amount, _)| amount))
            };
            // All flow leaves a place that is not marked, or reaches a partner.
            sum(side, &is_marked, false) + sum(1 - side, &is_partner, true) < totals[0].min(totals[1])
        })
    }
}
