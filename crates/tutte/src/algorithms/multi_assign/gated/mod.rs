//! Multidimensional assignment with gates, in time and memory that follow the listed pairs.
//!
//! It is a very large-scale neighbourhood search: each move of the [chains](tutte_kernels::algorithms::multi_assign::chains) is the best
//! of its kind, by one sparse assignment. The bound is the pairwise one, by a sparse assignment for each distance between sets.

mod answer;
mod costs;
mod levels;

use fastrand::Rng;
use tutte_kernels::algorithms::multi_assign::chains::{self, ClosingsLaunch, MoveLaunch};

use self::answer::GatedIncumbent;
pub(super) use self::costs::{Gates, MAX_HORIZON};
use self::levels::{LEVEL_BITS, Listed, is_joined, levels, without_outliers};
use super::problem::MultiProblem;
use super::{MultiAssignment, MultiBound, MultiOptions, MultiStop};
use crate::call::{Call, Outcome, Stop};
use crate::costs::{Number, Pairs, is_whole};
use crate::device::{Buffer, run};
use crate::ops::{Csr, filled, run_offsets};
use crate::{
    AssignOptions, CostMatrix, Device, ElementType, Error, NO_VERTEX, Result, Tensor, Total, assign,
};

/// The bytes on the device for each pair and each item, with those of a move's assignment.
const BYTES: usize = 128;

pub(super) fn solve<D: Total>(
    gates: &Gates,
    problem: &MultiProblem,
    device: &Device,
    options: &MultiOptions,
) -> Result<MultiAssignment<D>> {
    options.validate()?;
    if options.bound.is_some_and(|bound| bound != MultiBound::Pairwise) {
        return Err(Error::Conflict { what: "costs with a horizon have only the pairwise bound" });
    } else if !options.helpers.is_empty() || problem.most_groups.is_some() {
        return Err(Error::Conflict {
            what: "costs with a horizon take one device, and no limit on the groups",
        });
    }
    device.require(ElementType::I64)?;
    let call = Call::new(&options.control).with_memory_budget(options.memory_budget);
    let _budget = call.reserve(device, BYTES * (gates.pairs.len() + gates.sets.len()))?;
    let mut incumbent = GatedIncumbent::new(gates, problem, &call);
    let outcome = match_sets(&mut incumbent, device, &call)
        .and_then(|()| search(&mut incumbent, device, options, &call));
    let stop = Stop::status(
        outcome,
        if incumbent.gap() <= options.gap { MultiStop::Gap } else { MultiStop::Finished },
    )?;
    incumbent.into_answer(device, stop)
}

/// Raises the bound to the sum of each two sets' best matching. Those equally far apart share no row or column, so they are one problem.
fn match_sets(incumbent: &mut GatedIncumbent<'_>, device: &Device, call: &Call) -> Outcome<()> {
    let (gates, limit) = (incumbent.gates, incumbent.price + incumbent.price);
    let (mut by_span, mut matched, mut top) = (vec![Vec::new(); gates.horizon], Vec::new(), i32::MIN);
    for pair in (0..gates.pairs.len()).filter(|&pair| gates.costs[pair] < limit) {
        by_span[gates.span(gates.pairs[pair]) - 1].push(pair);
        top = top.max(gates.costs[pair].top_bit());
    }
    // Floats are matched as whole numbers too, so that the device needs no f64.
    let is_exact = is_whole(incumbent.total);
    let position = if is_exact {
        0
    } else {
        top.max(limit.top_bit().saturating_sub(2 * LEVEL_BITS)).max(-1100) - LEVEL_BITS
    };
    let level = |mut cost: Number| cost.take_bits_from(position).min(i64::MAX.into()) as i64;
    for own in by_span.iter().filter(|own| !own.is_empty()) {
        let side = |side: usize| {
            Buffer::from_slice(device, &Vec::from_iter(own.iter().map(|&pair| gates.pairs[pair][side])))
        };
        let matrix = CostMatrix::<i64>::sparse(Pairs {
            shape: vec![gates.sets.len(); 2],
            rows: side(0)?,
            columns: side(1)?,
            values: Buffer::from_slice(
                device,
                &Vec::from_iter(own.iter().map(|&pair| level(gates.costs[pair]))),
            )?,
            stored: ElementType::I64,
            sizes: None,
        });
        let options = AssignOptions::default().cost_limit(level(limit)).saturate(true);
        let mates = assign(&matrix, &options.control(call.silent().remaining()))?.column_of_row.to_vec()?;
        call.check()?;
        matched.extend(
            own.iter().filter(|&&pair| mates[gates.pairs[pair][0] as usize] == gates.pairs[pair][1] as i32),
        );
    }
    // A cost and the limit each lose under a level, in this matching and in the best.
    let lost = if is_exact { 0 } else { 4 * by_span.iter().map(Vec::len).sum::<usize>() as i128 };
    incumbent.bound_by(&matched, Number::zero(incumbent.total).plus_shifted(lost, position));
    Ok(())
}

/// Sweeps over all moves until they gain nothing, from single items, and again for each restart with the moves in another order.
/// If outliers make the levels coarse, each start goes on without them.
fn search(
    incumbent: &mut GatedIncumbent<'_>,
    device: &Device,
    options: &MultiOptions,
    call: &Call,
) -> Outcome<()> {
    let (gates, price, total) = (incumbent.gates, incumbent.price, incumbent.total);
    let chains_of =
        |listed: &[Listed]| Chains::new(device, gates, levels(listed, price, gates.horizon, total));
    let listed = Vec::from_iter(gates.pairs.iter().copied().zip(gates.costs.iter().copied()));
    let Some(coarse) = chains_of(&listed)? else { return Ok(()) };
    let (mut residues, mut random) = (Vec::from_iter(0..=coarse.horizon), Rng::with_seed(options.seed));
    let starts = 1 + options.restarts.unwrap_or(0);
    for start in 0..starts {
        let mut links = filled(device, ElementType::U32, 2 * gates.sets.len(), NO_VERTEX.into())?;
        let (mut fine, mut last) = (None, 0);
        for sweep in 0.. {
            if incumbent.gap() <= options.gap {
                return Ok(());
            }
            call.poll((start as f64 + 1.0 - 0.5f64.powi(sweep)) / starts as f64, sweep as u64)?;
            let chains = fine.as_ref().unwrap_or(&coarse);
            let mut moves = [false, true]
                .into_iter()
                .flat_map(|lifts| residues.iter().map(move |&residue| (lifts, residue)));
            let swept =
                moves.try_for_each(|step| chains.improved(&links, step, call).map(|better| links = better));
            let groups = incumbent.consider(&links.to_vec()?);
            swept?;
            let level = chains.level(&groups);
            if level < last {
                last = level;
                continue;
            }
            let narrowed = if fine.is_none() { without_outliers(&listed, &groups, price) } else { None };
            let Some(chains) = chains_of(&narrowed.unwrap_or_default())? else { break };
            (last, fine) = (chains.level(&groups), Some(chains));
        }
        random.shuffle(&mut residues);
    }
    call.report(1.0, 0);
    Ok(())
}

/// The listed pairs with their levels, and each item's set.
struct Chains {
    pairs: Csr,
    levels: Vec<([u32; 2], i64)>,
    sets: Buffer,
    horizon: u32,
}

impl Chains {
    /// There are none if no pair is worth joining.
    fn new(device: &Device, gates: &Gates, levels: Vec<([u32; 2], i64)>) -> Result<Option<Self>> {
        if levels.is_empty() {
            return Ok(None);
        }
        let side =
            |side: usize| Buffer::from_slice(device, &Vec::from_iter(levels.iter().map(|own| own.0[side])));
        let weights = Some(Buffer::from_slice(device, &Vec::from_iter(levels.iter().map(|own| own.1)))?);
        let pairs = Csr { offsets: run_offsets(&side(0)?, gates.sets.len())?, targets: side(1)?, weights };
        Ok(Some(Self {
            pairs,
            levels,
            sets: Buffer::from_slice(device, &gates.sets)?,
            horizon: gates.horizon as u32,
        }))
    }

    /// The sum of the levels that these groups join.
    fn level(&self, groups: &[u32]) -> i128 {
        self.levels.iter().filter(|own| is_joined(groups, own.0)).map(|own| i128::from(own.1)).sum()
    }

    /// The links after one move, which is given as the kernels' `Move` has it.
    fn improved(&self, links: &Buffer, (lifts, residue): (bool, u32), call: &Call) -> Outcome<Buffer> {
        let (device, count) = (links.device(), self.pairs.edges());
        let step = || MoveLaunch::new(self.sets.arg(), self.horizon, residue, lifts);
        let (opened, shape) = (Buffer::indices(device, links.len())?, device.uneven_shape());
        run!(device, links.tiles(), chains::open_chains(step(), links.arg(), opened.arg(), device.shape()))?;
        let ends = [Buffer::indices(device, count)?, Buffer::indices(device, count)?];
        let levels = Buffer::new(device, ElementType::I64, count)?;
        let closings = ClosingsLaunch::new(ends[0].arg(), ends[1].arg(), levels.arg());
        run!(
            device,
            shape.tiles(count),
            chains::weigh_closings(step(), self.pairs.arg(), opened.arg(), closings, shape)
        )?;

        let levels = Tensor::<i64>::vector(levels);
        let gaining = levels.nonzero()?;
        let [rows, columns] = ends.map(|ends| Tensor::<u32>::vector(ends).gather(0, &gaining)?.unique());
        let (rows, columns) = (rows?, columns?);
        let (pairs, shape) =
            (Tensor::stack(0, &[rows.inverse, columns.inverse])?, [rows.values.len(), columns.values.len()]);
        let matrix = CostMatrix::from_pairs(&pairs, &levels.gather(0, &gaining)?, &shape)?;
        let options =
            AssignOptions::default().cost_limit(0).saturate(true).control(call.silent().remaining());
        let mates = assign(&matrix, &options)?.column_of_row;
        call.check()?;
        let [rows, columns] = [&rows.values, &columns.values].map(|ends| ends.buffer().arg());
        run!(
            device,
            mates.buffer().tiles(),
            chains::close_chains(rows, columns, mates.buffer().arg(), opened.arg(), device.shape())
        )?;
        Ok(opened)
    }
}
