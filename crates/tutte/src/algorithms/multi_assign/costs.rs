//! The costs of a multidimensional assignment, as callers give them.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use ndarray::{ArrayRef, ArrayRef2, Dimension};

use super::gated::{Gates, MAX_HORIZON};
use super::problem::{HostValues, MultiProblem};
use crate::costs::{Number, forbidding};
use crate::{Cost, CostMatrix, Device, ElementType, Error, Result, Tensor, Total};

/// The costs between the items of several sets. `D` is the type of their totals.
///
/// They are kept on the host, at eight bytes a number, and each device gets its share when they are
/// solved. They are validated only then, so padding may hold anything.
#[derive(Clone)]
pub struct MultiCosts<D> {
    pub(super) problem: MultiProblem,
    /// If there are any, `problem` has no costs.
    pub(super) gates: Option<Arc<Gates>>,
    pub(super) device: Device,
    total: PhantomData<D>,
}

impl<D: Total> MultiCosts<D> {
    /// The greatest horizon of [gated](Self::gated) costs.
    pub const MAX_HORIZON: usize = MAX_HORIZON;

    /// The most sets, unless the costs are gated.
    pub const MAX_SETS: usize = 2048;

    /// The most items in a set, and the most groups.
    pub const MAX_ITEMS: usize = MultiProblem::MAX_SIDE;

    /// Builds costs from a `[pairs, items, items]` tensor. It has a matrix for each pair of sets, in the order (0, 1),
    /// (0, 2), …, (1, 2), …, whose rows are the items of the earlier set. An infinite cost forbids its pair of items,
    /// as does the type's greatest value.
    pub fn pairwise<W: Cost<Total = D>>(costs: &Tensor<W>) -> Result<Self> {
        Self::sets_of_pairs(costs.shape())?;
        Self::pairwise_on_host(costs.device(), &costs.to_ndarray::<ndarray::IxDyn>()?)
    }

    /// Builds costs as [`pairwise`](Self::pairwise) does, from a host array, which need not fit on one device.
    pub fn pairwise_on_host<W: Cost<Total = D>, A: Dimension>(
        device: &Device,
        costs: &ArrayRef<W, A>,
    ) -> Result<Self> {
        let sets = Self::sets_of_pairs(costs.shape())?;
        let values = match D::TYPE {
            ElementType::I64 => HostValues::Whole(widened(costs, whole_cost)?),
            _ => HostValues::Real(widened(costs, real_cost)?),
        };
        Ok(Self::of(device, sets, costs.shape()[1], values))
    }

    /// Uses the Euclidean distances between `[sets, items, dimensions]` points of a float type as the costs. They are
    /// computed as they are needed.
    pub fn euclidean<W: Cost<Total = D>>(points: &Tensor<W>) -> Result<Self> {
        Self::euclidean_on_host(points.device(), &points.to_ndarray::<ndarray::IxDyn>()?)
    }

    /// Builds costs as [`euclidean`](Self::euclidean) does, from a host array.
    pub fn euclidean_on_host<W: Cost<Total = D>, A: Dimension>(
        device: &Device,
        points: &ArrayRef<W, A>,
    ) -> Result<Self> {
        if D::TYPE == ElementType::I64 {
            return Err(Error::WrongType { what: "the points", expected: ElementType::F32, found: W::TYPE });
        }
        let &[sets @ (2..), items, dimensions @ (1..)] = points.shape() else {
            let expected = "[sets, items, dimensions], with at least two sets and one dimension".to_owned();
            return Err(Error::Shape {
                what: "the tensor of points",
                expected,
                found: points.shape().to_vec(),
            });
        };
        Self::require_size(sets, items)?;
        Ok(Self::of(
            device,
            sets,
            items,
            HostValues::Points { coordinates: widened(points, real)?, dimensions },
        ))
    }

    /// Builds costs from a list of candidates, so that a long video costs what its candidates do. The sets have these `sizes`, and their
    /// items are numbered end to end. `candidates` is `[items, items]`, and may have a pair either way round.
    ///
    /// Only sets that are at most `horizon` apart have to do with each other. Between those, two items may share a group only if they are
    /// a candidate, and an item pays `price` for each set that its group lacks. Other candidates are ignored.
    ///
    /// ```
    /// use tutte::{CostMatrix, Device, MultiCosts, MultiOptions, Tensor, multi_assign};
    ///
    /// // Four frames, of which the second has two detections.
    /// let device = Device::auto()?;
    /// let pairs = Tensor::from_shape(&device, &[2, 4], &[0u32, 0, 2, 3, /* with */ 1, 2, 3, 4])?;
    /// let candidates = CostMatrix::from_pairs(&pairs, &Tensor::from_slice(&device, &[3, 1, 1, 1])?, &[5, 5])?;
    /// let found = multi_assign(&MultiCosts::gated(&candidates, &[1, 2, 1, 1], 2, 1)?, &MultiOptions::default())?;
    /// assert_eq!(found.group_of_item.to_vec()?, [0, 1, 0, 0, 0]);
    /// # Ok::<(), tutte::Error>(())
    /// ```
    pub fn gated(candidates: &CostMatrix<D>, sizes: &[usize], price: D, horizon: usize) -> Result<Self> {
        Self::of_gates(
            candidates.device(),
            Gates::listed(&candidates.listed()?, sizes, horizon)?,
            sizes,
            price,
        )
    }

    /// Builds [gated](Self::gated) costs whose candidates are the `[items, dimensions]` points that are at most `radius` apart, at
    /// their distances. The points are floats, and stand set by set.
    pub fn euclidean_within<W: Cost<Total = D>>(
        device: &Device,
        points: &ArrayRef2<W>,
        sizes: &[usize],
        radius: D,
        price: D,
        horizon: usize,
    ) -> Result<Self> {
        if D::TYPE == ElementType::I64 {
            return Err(Error::WrongType { what: "the points", expected: ElementType::F32, found: W::TYPE });
        }
        Error::at_most("numbers", points.len(), crate::device::MAX_ELEMENTS)?;
        let gates = Gates::within::<D>(device, &points.map(real), sizes, Number::of(radius).real(), horizon)?;
        Self::of_gates(device, gates, sizes, price)
    }

    fn of_gates(device: &Device, gates: Gates, sizes: &[usize], price: D) -> Result<Self> {
        let most = sizes.iter().copied().max().unwrap_or(0);
        let costs = Self::of(device, sizes.len(), most, HostValues::Real(Vec::new())).sizes(sizes, price)?;
        Ok(Self { gates: Some(Arc::new(gates)), ..costs })
    }

    /// Gives set s only its first `sizes[s]` items, and lets a group lack any set. An item then pays `price` for each
    /// other set that its group lacks. So two items are worth pairing only if they cost less than twice the price.
    pub fn sizes(mut self, sizes: &[usize], price: D) -> Result<Self> {
        let MultiProblem { sets, items, .. } = self.problem;
        if self.gates.is_some() {
            return Err(Error::Conflict { what: "gated costs have their sizes and their price already" });
        } else if sizes.len() != sets {
            let expected = format!("[{sets}]");
            return Err(Error::Shape { what: "the list of sizes", expected, found: vec![sizes.len()] });
        }
        if let Some(position) = sizes.iter().position(|&size| size > items) {
            let (value, limit) = (sizes[position] as i128, items as u64 + 1);
            return Err(Error::OutOfRange { what: "the size of set", position, value, limit });
        }
        let price = Number::of(price);
        if !(0.0..f64::INFINITY).contains(&price.real()) {
            let expected = "finite and at least 0";
            return Err(Error::BadArgument { name: "the price", value: price.real(), expected });
        }
        (self.problem.sizes, self.problem.price) = (sizes.to_vec(), Some(price));
        Ok(self)
    }

    /// With [`sizes`](Self::sizes), lets the search form at most `groups` groups, though it always has room for the
    /// items of the three largest sets. By default it adds groups until some stay empty.
    ///
    /// The bound holds for any number of groups.
    #[must_use]
    pub fn most_groups(mut self, groups: usize) -> Self {
        self.problem.most_groups = Some(groups);
        self
    }

    /// The number of sets.
    pub fn sets(&self) -> usize {
        self.problem.sets
    }

    /// The device that solves the problem.
    pub fn device(&self) -> &Device {
        &self.device
    }

    fn sets_of_pairs(shape: &[usize]) -> Result<usize> {
        let sets = shape.first().map_or(0, |pairs| pairs.saturating_mul(2).isqrt() + 1);
        match *shape {
            [pairs @ (1..), rows, columns] if rows == columns && pairs == sets * (sets - 1) / 2 => {
                Self::require_size(sets, rows).map(|()| sets)
            }
            _ => Err(Error::Shape {
                what: "the cost tensor",
                expected: "[pairs, items, items], for the 1, 3, 6, 10, … pairs of at least two sets"
                    .to_owned(),
                found: shape.to_vec(),
            }),
        }
    }

    fn require_size(sets: usize, items: usize) -> Result<()> {
        Error::at_most("sets", sets, Self::MAX_SETS)?;
        Error::at_most("items in a set", items, Self::MAX_ITEMS)
    }

    fn of(device: &Device, sets: usize, items: usize, values: HostValues) -> Self {
        let problem = MultiProblem {
            sets,
            items,
            sizes: vec![items; sets],
            price: None,
            most_groups: None,
            bases: Arc::default(),
            values: Arc::new(values),
            total: D::TYPE,
        };
        Self { problem, gates: None, device: device.clone(), total: PhantomData }
    }
}

/// Copies an array into a wider type. It checks the length first, since a broadcast view can far exceed memory.
fn widened<W: Cost, A: Dimension, T>(array: &ArrayRef<W, A>, widen: fn(&W) -> T) -> Result<Vec<T>> {
    Error::at_most("numbers", array.len(), crate::device::MAX_ELEMENTS)?;
    Ok(array.iter().map(widen).collect())
}

fn whole_cost<W: Cost>(value: &W) -> i64 {
    let cost = bytemuck::try_cast(*value).unwrap_or_else(|_| real(value) as i64);
    if Number::Whole(cost.into()) == forbidding(W::TYPE) { i64::MAX } else { cost }
}

fn real_cost<W: Cost>(value: &W) -> f64 {
    if Number::Real(real(value)) == forbidding(W::TYPE) { f64::INFINITY } else { real(value) }
}

fn real<W: Cost>(value: &W) -> f64 {
    W::TYPE.decode(bytemuck::bytes_of(value))
}

impl<D> fmt::Debug for MultiCosts<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let MultiProblem { sets, items, .. } = self.problem;
        write!(f, "MultiCosts({sets} sets of {items} on {})", self.device.id())
    }
}
