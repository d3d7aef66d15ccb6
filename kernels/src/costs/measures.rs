//! Costs made from points or boxes, and masks packed into bits.

use cubecl::prelude::*;

use crate::device::tile::{CubeShape, unit_items};
use crate::tensor::Strided;

/// How far apart two items are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Measure {
    Euclidean,
    SquaredEuclidean,
    Manhattan,
    /// One minus the cosine of the angle between vectors that [`normalize_rows()`] has scaled.
    Cosine,
    /// One minus the intersection over the union (IoU) of boxes: left, top, right, bottom.
    Iou,
    /// That, plus the part of the box around both that neither covers (Rezatofighi and others, 2019).
    Giou,
}

impl Measure {
    pub fn is_of_boxes(self) -> bool {
        matches!(self, Self::Iou | Self::Giou)
    }
}

/// A factor for both sides of a quotient, since WGSL does not promise to divide by a float near the greatest.
#[cube]
fn divisor_scale<F: Float>(divisor: F) -> F {
    select(divisor > F::new(1e30), F::new(0.0625), F::new(1.0))
}

/// Scales each row of `dimensions` to length 1, unless it is all zeros. It first scales by the greatest magnitude, so
/// that no square overflows or vanishes.
#[cube(launch_unchecked)]
pub fn normalize_rows<F: Float>(
    rows: &mut Array<F>,
    dimensions: usize,
    #[comptime] shape: CubeShape,
    #[define(F)] _float: StorageType,
) {
    for row in unit_items(rows.len() / dimensions, shape) {
        let first = row * dimensions;
        let mut greatest = F::new(0.0);
        for place in first..first + dimensions {
            greatest = max(greatest, F::abs(rows[place]));
        }
        if greatest > F::new(0.0) {
            let shrink = divisor_scale::<F>(greatest);
            let mut squares = F::new(0.0);
            for place in first..first + dimensions {
                let scaled = rows[place] * shrink / (greatest * shrink);
                rows[place] = scaled;
                squares += scaled * scaled;
            }
            for place in first..first + dimensions {
                rows[place] /= F::sqrt(squares);
            }
        }
    }
}

#[cube]
fn area<F: Float>(left: F, top: F, right: F, bottom: F) -> F {
    max(right - left, F::new(0.0)) * max(bottom - top, F::new(0.0))
}

/// The ends of two boxes along one axis.
#[derive(CubeType)]
struct Intervals<F: Float> {
    start: F,
    end: F,
    other_start: F,
    other_end: F,
}

#[cube]
impl<F: Float> Intervals<F> {
    /// Scales them if an area could overflow or vanish, which leaves every ratio of areas as it is.
    fn new(start: F, end: F, other_start: F, other_end: F) -> Intervals<F> {
        let mut ends = Intervals::<F> {
            start: F::new(0.0),
            end: F::new(0.0),
            other_start: F::new(0.0),
            other_end: F::new(0.0),
        };
        let greatest = max(max(F::abs(start), F::abs(end)), max(F::abs(other_start), F::abs(other_end)));
        if greatest > F::new(1e15) || (greatest < F::new(1e-9) && greatest > F::new(0.0)) {
            let shrink = divisor_scale::<F>(greatest);
            ends.start = start * shrink / (greatest * shrink);
            ends.end = end * shrink / (greatest * shrink);
            ends.other_start = other_start * shrink / (greatest * shrink);
            ends.other_end = other_end * shrink / (greatest * shrink);
        } else {
            ends.start = start;
            ends.end = end;
            ends.other_start = other_start;
            ends.other_end = other_end;
        }
        ends
    }
}

/// The items of both sides, row by row.
#[derive(CubeLaunch, CubeType)]
pub struct ItemSides<F: Float> {
    pub from: Array<F>,
    pub to: Array<F>,
    pub dimensions: usize,
    /// A power of two and its inverse. A sum of squares beyond them is taken again, with one of them as a factor.
    pub huge: InputScalar,
    pub tiny: InputScalar,
}

/// The distance of the points at `from[a]` and `to[b]`, whose `squares` may have overflowed or vanished.
#[cube]
fn euclidean_distance<F: Float>(items: &ItemSides<F>, a: usize, b: usize, squares: F) -> F {
    let huge = items.huge.get::<F>();
    let tiny = items.tiny.get::<F>();
    let mut distance = F::sqrt(squares);
    if squares < tiny || squares > huge {
        let factor = select(squares < tiny, huge, tiny);
        let mut scaled = F::new(0.0);
        for axis in 0..items.dimensions {
            let apart = (items.from[a + axis] - items.to[b + axis]) * factor;
            scaled += apart * apart;
        }
        distance = F::sqrt(scaled) * select(squares < tiny, tiny, huge);
    }
    distance
}

/// The cost of the items that start at `from[a]` and at `to[b]`.
#[cube]
fn measure_pair<F: Float>(items: &ItemSides<F>, a: usize, b: usize, #[comptime] measure: Measure) -> F {
    let from = &items.from;
    let to = &items.to;
    if comptime!(measure.is_of_boxes()) {
        let x = Intervals::<F>::new(from[a], from[a + 2], to[b], to[b + 2]);
        let y = Intervals::<F>::new(from[a + 1], from[a + 3], to[b + 1], to[b + 3]);
        let shared = area::<F>(
            max(x.start, x.other_start),
            max(y.start, y.other_start),
            min(x.end, x.other_end),
            min(y.end, y.other_end),
        );
        let both = area::<F>(x.start, y.start, x.end, y.end)
            + area::<F>(x.other_start, y.other_start, x.other_end, y.other_end);
        let covered = both - shared;
        let mut cost = F::new(1.0) - select(shared > F::new(0.0), shared / covered, F::new(0.0));
        if comptime!(measure == Measure::Giou) {
            let around = area::<F>(
                min(x.start, x.other_start),
                min(y.start, y.other_start),
                max(x.end, x.other_end),
                max(y.end, y.other_end),
            );
            cost += select(around > covered, F::new(1.0) - covered / around, F::new(0.0));
        }
        cost
    } else {
        let mut sum = F::new(0.0);
        for axis in 0..items.dimensions {
            let apart = from[a + axis] - to[b + axis];
            sum += match comptime!(measure) {
                Measure::Manhattan => F::abs(apart),
                Measure::Cosine => from[a + axis] * to[b + axis],
                _ => apart * apart,
            };
        }
        match comptime!(measure) {
            Measure::Euclidean => euclidean_distance::<F>(items, a, b, sum),
            Measure::Cosine => min(max(F::new(1.0) - sum, F::new(0.0)), F::new(2.0)),
            _ => sum,
        }
    }
}

/// `from` is `[problems, rows, dimensions]`, `to` has columns for rows, and `costs` is row by row. It
/// writes the places `first..past`.
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn measure_pairs<F: Float>(
    items: &ItemSides<F>,
    rows: usize,
    columns: usize,
    first: usize,
    past: usize,
    costs: &mut Array<F>,
    #[comptime] measure: Measure,
    #[comptime] shape: CubeShape,
    #[define(F)] _float: StorageType,
) {
    for item in unit_items(past - first, shape) {
        let place = first + item;
        let line = place / columns;
        let b = (line / rows * columns + place % columns) * items.dimensions;
        costs[place] = measure_pair::<F>(items, line * items.dimensions, b, measure);
    }
}

/// Writes the cost of each listed pair of an item of `from` and one of `to`.
#[cube(launch_unchecked)]
pub fn measure_listed<F: Float>(
    items: &ItemSides<F>,
    rows: &Array<u32>,
    columns: &Array<u32>,
    costs: &mut Array<F>,
    #[comptime] measure: Measure,
    #[comptime] shape: CubeShape,
    #[define(F)] _float: StorageType,
) {
    for pair in unit_items(costs.len(), shape) {
        let a = rows[pair] as usize * items.dimensions;
        costs[pair] = measure_pair::<F>(items, a, columns[pair] as usize * items.dimensions, measure);
    }
}

/// Writes each of the bits as a flag.
#[cube(launch_unchecked)]
pub fn unpack_bits(words: &Array<u32>, flags: &mut Array<u32>, #[comptime] shape: CubeShape) {
    for i in unit_items(flags.len(), shape) {
        flags[i] = (words[i / 32] >> (i % 32) as u32) & 1;
    }
}

/// Sets a bit for each of `len` flags that is not zero, or is set in `earlier` if that has any.
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn pack_bits<I: Int>(
    flags: &Array<I>,
    layout: &Strided,
    len: usize,
    earlier: &Array<u32>,
    words: &mut Array<u32>,
    #[comptime] shape: CubeShape,
    #[define(I)] _flag: StorageType,
) {
    for word in unit_items(words.len(), shape) {
        let mut bits = 0u32;
        if earlier.len() > 0 {
            bits = earlier[word];
        }
        for bit in 0..min(len - 32 * word, 32usize) {
            bits |= u32::cast_from(flags[layout.place(32 * word + bit)] != I::new(0)) << bit as u32;
        }
        words[word] = bits;
    }
}
