//! Costs that are computed from points or boxes.

use cubecl::prelude::Float;
use ndarray::s;
use tutte_kernels::costs::measures::{self, ItemSidesLaunch, Measure};
use tutte_kernels::device::tile::CubeShape;

use super::Number;
use super::matrix::stacked;
use crate::device::{Buffer, Paced, Portable, run};
use crate::ops::read_finite;
use crate::tensor::View;
use crate::{Cost, CostMatrix, Device, Element, ElementType, Error, Result, Tensor, Total};

/// What the four numbers of a box are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BoxLayout {
    /// The least x and y, and then the greatest.
    #[doc(alias = "xyxy")]
    Corners,
    /// The least x and y, the width and the height, as in COCO's and MOT's files.
    #[doc(alias = "xywh")]
    CornerAndSize,
    /// The centre's x and y, the width and the height, as in DETR and YOLO.
    #[doc(alias = "cxcywh")]
    CentreAndSize,
}

impl<D: Total> CostMatrix<D> {
    /// The distances between `[rows, dimensions]` and `[columns, dimensions]` points of a float type, or
    /// between batches of them.
    #[doc(alias = "l2", alias = "cdist")]
    pub fn euclidean<W: Cost<Total = D>>(from: &Tensor<W>, to: &Tensor<W>) -> Result<Self> {
        Self::measured(from, to, Measure::Euclidean, BoxLayout::Corners)
    }

    /// As [`euclidean`](Self::euclidean), squared.
    pub fn squared_euclidean<W: Cost<Total = D>>(from: &Tensor<W>, to: &Tensor<W>) -> Result<Self> {
        Self::measured(from, to, Measure::SquaredEuclidean, BoxLayout::Corners)
    }

    /// As [`euclidean`](Self::euclidean) for the L1 distance: the sum of the coordinates' absolute differences.
    #[doc(alias = "l1", alias = "cityblock")]
    pub fn manhattan<W: Cost<Total = D>>(from: &Tensor<W>, to: &Tensor<W>) -> Result<Self> {
        Self::measured(from, to, Measure::Manhattan, BoxLayout::Corners)
    }

    /// As [`euclidean`](Self::euclidean) for one minus the cosine of the angle between two vectors, from 0 to 2. A vector
    /// of zeros costs 1 with every other.
    pub fn cosine<W: Cost<Total = D>>(from: &Tensor<W>, to: &Tensor<W>) -> Result<Self> {
        Self::measured(from, to, Measure::Cosine, BoxLayout::Corners)
    }

    /// One minus the intersection over union of `[rows, 4]` and `[columns, 4]` boxes, or of batches of
    /// them. A box is its least x and y and then its greatest; one with no area overlaps nothing.
    pub fn iou<W: Cost<Total = D>>(from: &Tensor<W>, to: &Tensor<W>) -> Result<Self> {
        Self::iou_with_layout(from, to, BoxLayout::Corners)
    }

    /// As [`iou`](Self::iou) for boxes in this layout.
    pub fn iou_with_layout<W: Cost<Total = D>>(
        from: &Tensor<W>,
        to: &Tensor<W>,
        layout: BoxLayout,
    ) -> Result<Self> {
        Self::measured(from, to, Measure::Iou, layout)
    }

    /// As [`iou`](Self::iou) for one minus the generalised IoU, from 0 to 2. It goes on rising as boxes move apart.
    pub fn giou<W: Cost<Total = D>>(from: &Tensor<W>, to: &Tensor<W>) -> Result<Self> {
        Self::giou_with_layout(from, to, BoxLayout::Corners)
    }

    /// As [`giou`](Self::giou) for boxes in this layout.
    pub fn giou_with_layout<W: Cost<Total = D>>(
        from: &Tensor<W>,
        to: &Tensor<W>,
        layout: BoxLayout,
    ) -> Result<Self> {
        Self::measured(from, to, Measure::Giou, layout)
    }

    fn measured<W: Element>(
        from: &Tensor<W>,
        to: &Tensor<W>,
        how: Measure,
        layout: BoxLayout,
    ) -> Result<Self> {
        Self::of(measure(&Self::items(from, to, how, layout)?, how)?, true)
    }

    /// Checks and copies both sides. Boxes become corners, and vectors for a cosine get the length 1.
    pub(super) fn items<W: Element>(
        from: &Tensor<W>,
        to: &Tensor<W>,
        how: Measure,
        layout: BoxLayout,
    ) -> Result<MeasuredItems> {
        let prepare = |items: Buffer| match (how, layout) {
            (Measure::Cosine, _) => normalized(items, from.shape()[from.shape().len() - 1]),
            (_, BoxLayout::Corners) => Ok(items),
            _ => {
                Ok(corners(&Tensor::<D>::new(items.clone(), &[items.len() / 4, 4]), layout)?.buffer().clone())
            }
        };
        read_items(&from.view(), &to.view(), how, &prepare)
    }
}

fn corners<D: Total>(boxes: &Tensor<D>, layout: BoxLayout) -> Result<Tensor<D>> {
    let (anchor, size) = (boxes.slice(s![.., ..2])?, boxes.slice(s![.., 2..])?);
    if layout == BoxLayout::CornerAndSize {
        return Tensor::concat(1, &[&anchor, &anchor.add(&size)?]);
    }
    let half = size.mul(Number::Real(0.5).nearest::<D>())?;
    Tensor::concat(1, &[anchor.sub(&half)?, anchor.add(&half)?])
}

fn normalized(rows: Buffer, dimensions: usize) -> Result<Buffer> {
    let (device, shape) = (rows.device(), rows.device().uneven_shape());
    run!(
        device,
        shape.tiles(rows.len() / dimensions.max(1)),
        measures::normalize_rows(rows.arg(), dimensions, shape, rows.storage())
    )?;
    Ok(rows)
}

/// The points or boxes of the rows and of the columns, each row by row, in f32 or f64.
pub(super) struct MeasuredItems {
    pub from: Buffer,
    pub to: Buffer,
    pub dimensions: usize,
    /// The shape of their costs.
    pub shape: Vec<usize>,
}

impl MeasuredItems {
    pub fn arg<F: Float>(&self) -> ItemSidesLaunch<F, Portable> {
        let float = self.from.element();
        // About two thirds of the range of exponents, so that the scaled squares are within it.
        let exponent = if float == ElementType::F32 { 90 } else { 600 };
        let [huge, tiny] = [exponent, -exponent].map(|exponent| float.scalar(libm::scalbn(1.0, exponent)));
        ItemSidesLaunch::new(self.from.arg(), self.to.arg(), self.dimensions, huge, tiny)
    }
}

/// `prepare` gets each side's own copy of its items, row by row.
fn read_items(
    from: &View,
    to: &View,
    measure: Measure,
    prepare: &dyn Fn(Buffer) -> Result<Buffer>,
) -> Result<MeasuredItems> {
    let (device, axes) = (from.buffer.device(), from.shape.len());
    device.require_same(to.buffer.device())?;
    let float = from.buffer.element().widened();
    if float.infinite_word().is_none() {
        return Err(Error::WrongType {
            what: "the points or boxes, which may be of any float type,",
            expected: ElementType::F32,
            found: float,
        });
    }
    if !(2..=3).contains(&axes) || (measure.is_of_boxes() && from.shape[axes - 1] != 4) {
        let last = if measure.is_of_boxes() { "4" } else { "dimensions" };
        let expected = format!("[rows, {last}] or [problems, rows, {last}]");
        return Err(Error::Shape { what: "the first tensor", expected, found: from.shape.clone() });
    }
    let [problems, rows, dimensions] = from.stacked().0;
    if to.shape.len() != axes || [to.stacked().0[0], to.shape[axes - 1]] != [problems, dimensions] {
        let expected = format!(
            "[{}columns, {dimensions}]",
            if axes == 3 { format!("{problems}, ") } else { String::new() }
        );
        return Err(Error::Shape { what: "the second tensor", expected, found: to.shape.clone() });
    }
    // A kernel may pass over an item three times.
    Error::at_most("dimensions", dimensions, device.limits().launch_budget as usize / 2)?;
    Ok(MeasuredItems {
        shape: [problems, rows, to.shape[axes - 2]][3 - axes..].to_vec(),
        from: prepare(read_finite("the first tensor's coordinate", from)?)?,
        to: prepare(read_finite("the second tensor's coordinate", to)?)?,
        dimensions,
    })
}

/// The shape for a kernel whose items each loop over the dimensions: on a GPU, a unit takes one.
pub(super) fn measuring_shape(device: &Device) -> CubeShape {
    if device.shape().units == 1 { device.shape() } else { device.shape_of(1) }
}

fn measure(items: &MeasuredItems, measure: Measure) -> Result<View> {
    let [problems, rows, columns] = stacked(&items.shape);
    let (device, float, dimensions) = (items.from.device(), items.from.element(), items.dimensions);
    let shape = measuring_shape(device);
    let costs = Buffer::new(device, float, (problems * rows).saturating_mul(columns))?;
    let (mut first, terms) = (0, shape.tile() * dimensions);
    while first < costs.len() {
        let pace = device.pace(Paced::Measure, terms, shape.tiles(costs.len()) as u64);
        let past = costs.len().min(first + pace.steps as usize * shape.tile());
        run!(
            device,
            shape.tiles(past - first),
            measures::measure_pairs(
                items.arg(),
                rows,
                columns,
                first,
                past,
                costs.arg(),
                measure,
                shape,
                float.storage()
            )
        )?;
        first = past;
        if first < costs.len() {
            device.synchronize()?;
            pace.finish(terms);
        }
    }
    Ok(View::new(costs, &items.shape))
}
