//! The transportation problem, or optimal transport: the cheapest way to move supplies to demands, for one problem or a batch.
//!
//! The method is the primal network simplex, on whole numbers and so with no tolerance. The whole device prices the pairs and keeps a
//! few candidates, and a cube for each problem pivots on those. Real costs are taken a few dozen bits at a time.

mod amounts;
mod check;
mod simplex;
mod solve;
mod tuning;

use self::amounts::{Units, read_amounts};
pub use self::check::{TransportFlaw, check_transport};
use self::solve::{Flow, OrientedBatch, Solution};
use crate::call::{Call, status};
use crate::costs::{self, Number, Pairs, side_shapes};
use crate::ops::{put, zeros};
use crate::{Control, Cost, CostMatrix, Element, ElementType, Error, Result, Tensor, Total};

/// A type of costs whose products with amounts of the type `A` have a type.
pub trait Priced<A: Total>: Total {
    /// `i64` if both are whole, and else the wider float.
    type Product: Total;
}

macro_rules! products {
    ($($cost:ty: $($amount:ty => $product:ty),*;)*) => {$($(
        impl Priced<$amount> for $cost {
            type Product = $product;
        }
    )*)*};
}

products! {
    i64: i64 => i64, f32 => f32, f64 => f64;
    f32: i64 => f32, f32 => f32, f64 => f64;
    f64: i64 => f64, f32 => f64, f64 => f64;
}

/// Options for [`transport`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TransportOptions {
    maximize: bool,
    saturate: bool,
    control: Control,
}

impl TransportOptions {
    /// Seeks the greatest total. Minus infinity and the type's least value then forbid a pair.
    #[must_use]
    pub fn maximize(self, maximize: bool) -> Self {
        Self { maximize, ..self }
    }

    /// Gives a total that is past its type's range as the greatest or the least value, in place of [`Error::TotalRange`].
    #[must_use]
    pub fn saturate(self, saturate: bool) -> Self {
        Self { saturate, ..self }
    }

    /// Sets a time limit, cancellation and a progress callback.
    #[must_use]
    pub fn control(self, control: Control) -> Self {
        Self { control, ..self }
    }
}

/// What became of one problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TransportStatus {
    /// The plan is the best.
    Optimal,
    /// Forbidden pairs leave no way to move the smaller total in full. There are no flows. On the side with that total, a dual of 1
    /// marks a set whose allowed partners cannot match its amount. All other duals are zero.
    Infeasible,
    /// The time limit passed. The duals are zero, and there are flows only if a whole plan had been found.
    TimeLimit,
    /// The call was cancelled, with the same result.
    Cancelled,
}

status!(TransportStatus { Optimal => "optimal", Infeasible => "infeasible" });

/// A plan for costs of the type `D` and amounts of the type `A`, on the device.
///
/// A row's dual and a column's add up to no more than their pair's cost (no less, when maximising), and to exactly that if it carries
/// flow. On the side with the larger total, a dual is what one more unit of capacity would change the cost by, and is zero where some is unused.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Transport<D: Priced<A>, A: Total> {
    /// `[2, flows]`: the rows and then the columns of the pairs that carry something, ascending. For a batch it is `[3, flows]`, with the
    /// problems first. A problem has fewer of them than rows and columns together.
    pub pairs: Tensor<u32>,
    /// What each carries.
    pub flows: Tensor<A>,
    /// `[problems]`: the sum of the flows times their costs.
    pub costs: Tensor<D::Product>,
    /// Each row's dual. For a batch the problems are the first axis.
    pub row_duals: Tensor<D>,
    /// Each column's dual.
    pub column_duals: Tensor<D>,
    /// Each problem's status.
    pub statuses: Vec<TransportStatus>,
}

impl<D: Priced<A>, A: Total> Transport<D, A> {
    /// The flows as a dense tensor of the costs' shape. It is the gradient of the cost with respect to the costs.
    pub fn plan(&self) -> Result<Tensor<A>> {
        let shape =
            [self.row_duals.shape(), &self.column_duals.shape()[self.pairs.shape()[0] - 2..]].concat();
        let plan = zeros(self.flows.device(), A::TYPE, shape.iter().product())?;
        let mut places = Tensor::<u32>::zeros(self.flows.device(), self.flows.shape())?;
        for (axis, &size) in shape.iter().enumerate() {
            places = places.mul(size as u32)?.add(&Tensor::of(self.pairs.view().row(axis)))?;
        }
        put(self.flows.contiguous()?.buffer(), places.buffer(), &plan).map(|()| Tensor::new(plan, &shape))
    }
}

/// Moves each row's `supply` to the columns' `demand` at the least total cost, where a pair's cost is for one unit.
///
/// If the totals differ, the smaller is moved in full, and the other side's numbers are capacities, which may be infinite. For a batch each is
/// `[problems, side]`, or one vector for all. Whole amounts give whole flows. Costs may be dense or sparse, and count as exactly as in
/// [`assign`](crate::assign).
///
/// ```
/// use tutte::{CostMatrix, Device, Tensor, TransportOptions, transport};
///
/// let device = Device::auto()?;
/// let costs = CostMatrix::new(&Tensor::from_shape(&device, &[2, 2], &[1i32, 3, /* row 1 */ 2, 9])?)?;
/// let (supply, demand) = (Tensor::from_slice(&device, &[4u32, 5])?, Tensor::from_slice(&device, &[6, 10])?);
/// let found = transport(&costs, &supply, &demand, &TransportOptions::default())?;
/// assert_eq!(found.plan()?.to_vec()?, [1, 3, /* row 1 */ 5, 0]);
/// assert_eq!(found.costs.to_vec()?, [1 + 3 * 3 + 5 * 2]);
/// # Ok::<(), tutte::Error>(())
/// ```
#[doc(alias = "emd", alias = "earth_movers_distance", alias = "wasserstein", alias = "optimal_transport")]
#[doc(alias = "min_cost_flow", alias = "network_simplex")]
pub fn transport<D: Priced<W::Total>, W: Cost>(
    costs: &CostMatrix<D>,
    supply: &Tensor<W>,
    demand: &Tensor<W>,
    options: &TransportOptions,
) -> Result<Transport<D, W::Total>> {
    let (call, device, types) =
        (Call::new(&options.control), costs.device(), [W::Total::TYPE, D::Product::TYPE]);
    types.iter().chain([&ElementType::I64]).try_for_each(|&element| device.require(element))?;
    let amounts = read_amounts([&supply.view(), &demand.view()], types[0], &costs.storage)?;
    let pairs = device.exclusive(|| costs.listed())?;
    let Planned { statuses, positions, flows, totals, duals } =
        plan(&pairs, &amounts, types, options, &call)?;
    let [row_shape, column_shape] = side_shapes(costs.shape());
    let upload = |element, numbers: &[Number]| costs::upload(device, element, numbers);
    Ok(Transport {
        pairs: Tensor::from_shape(device, &[costs.shape().len(), flows.len()], &positions)?,
        flows: Tensor::vector(upload(types[0], &flows)?),
        costs: Tensor::vector(upload(types[1], &totals)?),
        row_duals: Tensor::new(upload(D::TYPE, &duals[0])?, &row_shape),
        column_duals: Tensor::new(upload(D::TYPE, &duals[1])?, &column_shape),
        statuses,
    })
}

/// The fields of a [`Transport`] on the host.
struct Planned {
    statuses: Vec<TransportStatus>,
    positions: Vec<u32>,
    flows: Vec<Number>,
    totals: Vec<Number>,
    duals: [Vec<Number>; 2],
}

/// Solves with the longer side as the rows. The types are those of the amounts and of the totals.
fn plan(
    given: &Pairs,
    amounts: &[Vec<Number>; 2],
    [amount, product]: [ElementType; 2],
    options: &TransportOptions,
    call: &Call,
) -> Result<Planned> {
    let [problems, rows, columns] = given.stacked();
    let (is_turned, lens) = (columns > rows, [rows, columns]);
    let (pairs, magnitude) = given.allowed(options.maximize)?;
    let pairs = if is_turned { pairs.transposed()? } else { pairs };
    let sides = if is_turned { [1, 0] } else { [0, 1] };
    let of_problem = |problem| sides.map(|side| &amounts[side][problem * lens[side]..][..lens[side]]);
    let mut units =
        (0..problems).map(|problem| Units::new(of_problem(problem), amount)).collect::<Result<Vec<_>>>()?;
    let Solution { statuses, mut flows, mut duals } = match problems * rows.max(columns) {
        0 => Solution {
            statuses: vec![TransportStatus::Optimal; problems],
            flows: Vec::new(),
            duals: Default::default(),
        },
        _ => OrientedBatch { pairs: &pairs, magnitude, negated: options.maximize }.solve(&mut units, call)?,
    };
    if is_turned {
        flows.iter_mut().for_each(|flow| flow.position.swap(1, 2));
        duals.swap(0, 1);
    }
    flows.sort_unstable_by_key(|flow| flow.position);

    let carried = |flow: &Flow| units[flow.position[0] as usize].amount(flow.units, amount);
    let mut totals = vec![Number::zero(product); problems];
    for own in flows.chunk_by(|one, next| one.position[0] == next.position[0]) {
        let problem = own[0].position[0] as usize;
        totals[problem] = Number::sum(product, own.iter().map(|flow| flow.cost * carried(flow)));
        if !options.saturate && !totals[problem].fits(product) {
            let problem = (given.shape.len() == 3).then_some(problem);
            return Err(Error::TotalRange { what: "the total cost", problem, element: product });
        }
    }
    if statuses.iter().all(|status| matches!(status, TransportStatus::Optimal | TransportStatus::Infeasible))
    {
        call.report(1.0, 0);
    }
    let positions =
        (3 - given.shape.len()..3).flat_map(|axis| flows.iter().map(move |flow| flow.position[axis]));
    Ok(Planned {
        statuses,
        positions: positions.collect(),
        flows: flows.iter().map(carried).collect(),
        totals,
        duals,
    })
}
