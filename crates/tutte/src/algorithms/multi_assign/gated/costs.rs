//! Gated costs: the listed pairs of items whose sets are within a horizon.

use ndarray::{Array2, ArrayRef2};

use crate::costs::{self, Number, Pairs};
use crate::{CostMatrix, Device, ElementType, Error, Result, Tensor, Total};

/// The greatest horizon. Weighing a pair takes time in its square.
pub(in super::super) const MAX_HORIZON: usize = 64;

/// The items of all sets are numbered end to end.
pub(in super::super) struct Gates {
    /// Each item's set.
    pub sets: Vec<u32>,
    pub horizon: usize,
    /// The earlier and the later item of each pair, ascending, and its cost.
    pub pairs: Vec<[u32; 2]>,
    pub costs: Vec<Number>,
    /// The pairs of an item and another set within its horizon.
    pub places: i128,
}

impl Gates {
    /// Without pairs.
    fn of_sizes(sizes: &[usize], items: usize, horizon: usize) -> Result<Self> {
        if sizes.len() < 2 || sizes.iter().try_fold(0usize, |sum, &size| sum.checked_add(size)) != Some(items)
        {
            let expected = format!("the sizes of at least two sets, which add up to {items} items");
            return Err(Error::Shape { what: "the list of sizes", expected, found: vec![sizes.len()] });
        }
        let horizon = horizon.min(sizes.len() - 1);
        if !(1..=MAX_HORIZON).contains(&horizon) {
            return Err(Error::BadArgument {
                name: "the horizon",
                value: horizon as f64,
                expected: "from 1 to 64",
            });
        }
        Error::at_most("sets", sizes.len(), 1 << 30)?;
        Error::at_most("items", items, CostMatrix::<i64>::MAX_SIDE)?;
        let sets = Vec::from_iter((0..).zip(sizes).flat_map(|(set, &size)| std::iter::repeat_n(set, size)));
        let others = |&set: &u32| {
            ((set as usize).min(horizon) + (sizes.len() - 1 - set as usize).min(horizon)) as i128
        };
        Ok(Self {
            places: sets.iter().map(others).sum(),
            sets,
            horizon,
            pairs: Vec::new(),
            costs: Vec::new(),
        })
    }

    /// The sets from one item's to another's.
    pub fn span(&self, [earlier, later]: [u32; 2]) -> usize {
        self.sets[later as usize].abs_diff(self.sets[earlier as usize]) as usize
    }

    pub fn listed(candidates: &Pairs, sizes: &[usize], horizon: usize) -> Result<Self> {
        let &[rows, columns] = &candidates.shape[..] else { return Err(not_square(&candidates.shape)) };
        if rows != columns {
            return Err(not_square(&candidates.shape));
        }
        let gates = Self::of_sizes(sizes, rows, horizon)?;
        let allowed = candidates.allowed(false)?.0;
        let [one, other] = [&allowed.rows, &allowed.columns].map(|ends| Tensor::<u32>::vector(ends.clone()));
        let [rows, columns] = [one.minimum(&other)?, one.maximum(&other)?].map(|ends| ends.buffer().clone());
        let sorted = Pairs { rows, columns, ..allowed }.sorted()?;
        let ends = sorted.rows.to_vec()?.into_iter().zip(sorted.columns.to_vec()?).map(<[u32; 2]>::from);
        Ok(gates.with(ends.zip(costs::download(&sorted.values)?)))
    }

    /// The pairs of points within `radius`, with their distances rounded to `D`.
    pub fn within<D: Total>(
        device: &Device,
        points: &ArrayRef2<f64>,
        sizes: &[usize],
        radius: f64,
        horizon: usize,
    ) -> Result<Self> {
        let (gates, (items, dimensions)) = (Self::of_sizes(sizes, points.nrows(), horizon)?, points.dim());
        if !(radius > 0.0 && radius.is_finite()) {
            return Err(Error::BadArgument {
                name: "the radius",
                value: radius,
                expected: "finite and above 0",
            });
        } else if let Some(((item, axis), &value)) =
            points.indexed_iter().find(|(_, value)| !value.is_finite())
        {
            return Err(Error::NotFinite { what: "the coordinate", position: vec![item, axis], value });
        }
        // The device finds more than enough pairs in f32, with the radius as its unit and the set as one more axis.
        let centre = Vec::from_iter(points.columns().into_iter().map(|axis| {
            let mut all = axis.to_vec();
            if items == 0 { 0.0 } else { *all.select_nth_unstable_by(items / 2, f64::total_cmp).1 }
        }));
        let placed = Array2::from_shape_fn([items, dimensions + 1], |(item, axis)| match axis < dimensions {
            true => ((points[[item, axis]] - centre[axis]) / radius).clamp(-FARTHEST, FARTHEST) as f32,
            false => (f64::from(gates.sets[item]) / gates.horizon as f64).min(FARTHEST) as f32,
        });
        let rounding = 2.0 * f32::EPSILON * placed.iter().fold(1.0f32, |most, along| most.max(along.abs()));
        let reach = 2f32.sqrt() + rounding * ((dimensions + 1) as f32).sqrt();
        let placed = Tensor::from_ndarray(device, &placed)?;
        let near = CostMatrix::euclidean_within(&placed, &placed, reach)?.listed()?;

        let ends = near.rows.to_vec()?.into_iter().zip(near.columns.to_vec()?).map(<[u32; 2]>::from);
        let measured = ends.filter(|[one, other]| one < other).filter_map(|pair| {
            let [from, to] = pair.map(|item| points.row(item as usize));
            let distance = from.iter().zip(to).fold(0.0, |sum: f64, (from, to)| sum.hypot(to - from));
            (distance <= radius).then(|| (pair, Number::of(Number::Real(distance).nearest::<D>())))
        });
        Ok(gates.with(measured))
    }

    /// Takes those of the ascending pairs whose sets differ and are within the horizon.
    fn with(self, all: impl Iterator<Item = ([u32; 2], Number)>) -> Self {
        let (pairs, costs) = all.filter(|&(pair, _)| (1..=self.horizon).contains(&self.span(pair))).unzip();
        Self { pairs, costs, ..self }
    }

    /// The total of a solution that joins these pairs, each of which spares two prices.
    pub fn total(
        &self,
        price: Number,
        joined: impl Iterator<Item = usize> + Clone,
        total: ElementType,
    ) -> Number {
        let priced = price * Number::Whole(self.places - 2 * joined.clone().count() as i128);
        Number::sum(total, joined.map(|pair| self.costs[pair]).chain([priced]))
    }
}

/// Points farther out than so many radii are searched for as if they were there, which keeps f32's rounding below a radius.
const FARTHEST: f64 = 1e6;

fn not_square(shape: &[usize]) -> Error {
    Error::Shape {
        what: "the matrix of candidates",
        expected: "[items, items]".to_owned(),
        found: shape.to_vec(),
    }
}
