//! Sparse costs of the points that are near each other, and of the boxes that overlap.
//!
//! The columns' items are put in Morton order by their ranks along each axis, so outliers and clusters do not matter. Each
//! eight neighbours get a bounding box, and so on up: a linear BVH (Lauterbach and others, 2009). All rows descend it together.

use ndarray::s;
use tutte_kernels::costs::hierarchy::{self, FAN_OUT, LevelQueryLaunch, NodeQueriesLaunch};
use tutte_kernels::costs::measures::{self, Measure};

use super::matrix::stacked;
use super::measures::{MeasuredItems, measuring_shape};
use super::{Number, Pairs};
use crate::device::{Buffer, run};
use crate::ops::{concat, gather, iota, nonzero, zeros};
use crate::tensor::View;
use crate::{BoxLayout, Cost, CostMatrix, ElementType, Error, Result, Tensor, Total};

/// The coordinates that one launch compares, which bounds its time and the memory for candidates.
const COMPARED_AT_ONCE: usize = 1 << 24;
/// The axes that the order heeds.
const ORDERED_AXES: usize = 8;
/// The hierarchy searches so much further than the radius, since it rounds otherwise than the costs do.
const RADIUS_SLACK: f64 = 1.001;

impl<D: Total> CostMatrix<D> {
    /// As [`euclidean`](Self::euclidean), but sparse: only the pairs that are at most `radius` apart are allowed.
    ///
    /// In a few dimensions its time follows the points and the pairs that are found. In many it nears that of the dense matrix,
    /// though its memory does not.
    ///
    /// ```
    /// use tutte::{CostMatrix, Device, Tensor};
    ///
    /// let device = Device::auto()?;
    /// let tracks = Tensor::from_shape(&device, &[2, 2], &[0.0f32, 0.0, /**/ 10.0, 0.0])?;
    /// let seen = Tensor::from_shape(&device, &[2, 2], &[13.0f32, 4.0, /**/ 50.0, 50.0])?;
    /// let near = CostMatrix::euclidean_within(&tracks, &seen, 6.0)?.to_pairs()?;
    /// assert_eq!((near.pairs.to_vec()?, near.costs.to_vec()?), (vec![1, 0], vec![5.0]));
    /// # Ok::<(), tutte::Error>(())
    /// ```
    #[doc(alias = "radius", alias = "sparse_distance_matrix")]
    pub fn euclidean_within<W: Cost<Total = D>>(from: &Tensor<W>, to: &Tensor<W>, radius: D) -> Result<Self> {
        let (items, value) =
            (Self::items(from, to, Measure::Euclidean, BoxLayout::Corners)?, Number::of(radius).real());
        if !(value >= 0.0 && value.is_finite()) {
            return Err(Error::BadArgument { name: "the radius", value, expected: "finite, and 0 or more" });
        }
        let pairs = near_pairs::<D>(&items, Measure::Euclidean, value)?;
        let is_within = Tensor::<D>::vector(pairs.values.clone()).less_equal(radius)?;
        pairs.filtered(is_within.buffer())?.sorted().map(Self::sparse)
    }

    /// As [`iou_with_layout`](Self::iou_with_layout), but sparse: only the boxes that share some area are allowed to pair.
    pub fn iou_overlapping<W: Cost<Total = D>>(
        from: &Tensor<W>,
        to: &Tensor<W>,
        layout: BoxLayout,
    ) -> Result<Self> {
        let pairs = near_pairs::<D>(&Self::items(from, to, Measure::Iou, layout)?, Measure::Iou, 0.0)?;
        pairs.sorted().map(Self::sparse)
    }
}

/// The pairs of boxes that overlap, or of points that are about within the `radius`, in any order.
fn near_pairs<D: Total>(items: &MeasuredItems, measure: Measure, radius: f64) -> Result<Pairs> {
    let ([problems, rows, columns], device) =
        (Pairs::require_shape(&items.shape, CostMatrix::<D>::MAX_SIDE)?, items.from.device());
    let (mut ends, mut costs) = ([Vec::new(), Vec::new()], vec![Tensor::<D>::zeros(device, &[0])?]);
    if problems * rows * columns > 0 {
        let bounds = |all: &Buffer, count: usize| {
            let all = Tensor::<D>::new(all.clone(), &[problems, count, items.dimensions]);
            match items.dimensions {
                0 => Tensor::zeros(device, &[problems, count, 2]),
                _ if measure.is_of_boxes() => Ok(all),
                _ => Tensor::concat(2, &[&all, &all]),
            }
        };
        let (order, leaves) = in_morton_order(&bounds(&items.to, columns)?)?;
        let tree =
            Hierarchy::new(bounds(&items.from, rows)?.view(), leaves.view(), measure.is_of_boxes(), radius)?;
        let roots = [iota(device, problems * rows)?, zeros(device, ElementType::U32, problems * rows)?];
        tree.descend(tree.levels.len(), roots, &mut |[queries, leaves]| {
            let first_leaves =
                Tensor::<u32>::vector(queries.clone()).div(rows as u32)?.mul(columns as u32)?;
            let columns = gather(&order, first_leaves.add(&Tensor::vector(leaves))?.buffer())?;
            costs.push(Tensor::vector(measure_listed(items, &queries, &columns, measure)?));
            ends.iter_mut().zip([queries, columns]).for_each(|(parts, part)| parts.push(part));
            Ok(())
        })?;
    }
    let [rows, columns] = ends.each_ref().map(|parts| concat(device, parts.iter()));
    let values = Tensor::concat(0, &costs)?.buffer().clone();
    Ok(Pairs {
        shape: items.shape.clone(),
        rows: rows?,
        columns: columns?,
        values,
        stored: D::TYPE,
        sizes: None,
    })
}

fn measure_listed(
    items: &MeasuredItems,
    rows: &Buffer,
    columns: &Buffer,
    measure: Measure,
) -> Result<Buffer> {
    let (device, shape) = (rows.device(), measuring_shape(rows.device()));
    let costs = Buffer::new(device, items.from.element(), rows.len())?;
    run!(
        device,
        shape.tiles(costs.len()),
        measures::measure_listed(
            items.arg(),
            rows.arg(),
            columns.arg(),
            costs.arg(),
            measure,
            shape,
            costs.storage()
        )
    )?;
    Ok(costs)
}

/// Sorts each problem's bounds, and gives the item in each place, counted through the batch.
fn in_morton_order<D: Total>(bounds: &Tensor<D>) -> Result<(Buffer, Tensor<D>)> {
    let ([problems, count, width], device) = (stacked(bounds.shape()), bounds.device());
    let axes = (width / 2).min(ORDERED_AXES);
    let ranks = bounds.slice(s![.., .., ..axes])?.argsort(1)?.argsort(1)?.contiguous()?;
    let (all_bits, codes) = (count.next_power_of_two().ilog2(), Buffer::indices(device, problems * count)?);
    let bits = all_bits.min(u32::BITS / axes as u32);
    run!(
        device,
        codes.tiles(),
        hierarchy::interleave_ranks(
            ranks.buffer().arg(),
            axes,
            bits,
            all_bits - bits,
            codes.arg(),
            device.shape()
        )
    )?;
    let firsts = Tensor::<u32>::arange(device, problems)?.mul(count as u32)?.unsqueeze(1)?;
    let order = Tensor::<u32>::new(codes, &[problems, count]).argsort(1)?.add(&firsts)?;
    let places = order.mul(width as u32)?.unsqueeze(2)?.add(&Tensor::arange(device, width)?)?;
    Ok((order.buffer().clone(), Tensor::new(gather(bounds.buffer(), places.buffer())?, bounds.shape())))
}

struct Hierarchy {
    queries: View,
    /// From the leaves up to the children of the root.
    levels: Vec<View>,
    must_overlap: bool,
    radius: f64,
}

impl Hierarchy {
    fn new(queries: View, leaves: View, must_overlap: bool, radius: f64) -> Result<Self> {
        let (device, mut levels) = (queries.device(), vec![leaves]);
        while let Some(children) = levels.last().filter(|level| level.shape[1] > FAN_OUT) {
            let [problems, count, width] = stacked(&children.shape);
            let parents =
                View::allocate(device, children.element(), &[problems, count.div_ceil(FAN_OUT), width])?;
            let (output, float) = (&parents.buffer, children.buffer.storage());
            run!(
                device,
                output.tiles(),
                hierarchy::bound_children(
                    children.buffer.arg(),
                    count,
                    width / 2,
                    output.arg(),
                    device.shape(),
                    float
                )
            )?;
            levels.push(parents);
        }
        Ok(Self { queries, levels, must_overlap, radius })
    }

    /// Gives `found` the leaves that candidates lead to. Those are queries, and nodes with `height` levels below them.
    fn descend(
        &self,
        height: usize,
        candidates: [Buffer; 2],
        found: &mut dyn FnMut([Buffer; 2]) -> Result<()>,
    ) -> Result<()> {
        let Some(children) = height.checked_sub(1).map(|level| &self.levels[level]) else {
            return found(candidates);
        };
        let (device, dimensions, len) = (children.device(), children.shape[2] / 2, candidates[0].len());
        let (shape, at_once) = (measuring_shape(device), (COMPARED_AT_ONCE / FAN_OUT / dimensions).max(1));
        let arg = |[queries, nodes]: &[Buffer; 2]| NodeQueriesLaunch::new(queries.arg(), nodes.arg());
        // Distances are measured in about the radius, so that no square that matters overflows or vanishes.
        let most = if children.element() == ElementType::F32 { 120 } else { 1000 };
        let factor = libm::scalbn(1.0, -Number::Real(self.radius).top_bit().clamp(-most, most));
        let reach = (RADIUS_SLACK * (self.radius * factor)).powi(2);
        for first in (0..len).step_by(at_once) {
            let part =
                |side: usize| View::strided(&candidates[side], first, at_once.min(len - first), 1).packed();
            let above = [part(0)?, part(1)?];
            let flags = Buffer::indices(device, FAN_OUT * above[0].len())?;
            let bounds = &children.buffer;
            let (queries, rows) = (self.queries.buffer.arg(), self.queries.shape[1]);
            let probe = LevelQueryLaunch::new(
                queries,
                bounds.arg(),
                rows,
                children.shape[1],
                dimensions,
                children.element().scalar(factor),
                children.element().scalar(reach),
                self.must_overlap,
            );
            run!(
                device,
                shape.tiles(flags.len()),
                hierarchy::flag_children(probe, arg(&above), flags.arg(), shape, bounds.storage())
            )?;
            let flagged = nonzero(&flags)?.positions;
            let below = [Buffer::indices(device, flagged.len())?, Buffer::indices(device, flagged.len())?];
            run!(
                device,
                flagged.tiles(),
                hierarchy::descend_candidates(arg(&above), flagged.arg(), arg(&below), device.shape())
            )?;
            drop((flags, flagged, above));
            self.descend(height - 1, below, found)?;
        }
        Ok(())
    }
}
