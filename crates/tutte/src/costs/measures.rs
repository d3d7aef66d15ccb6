//! Costs that are computed from points or boxes.

use tutte_kernels::costs::measures::{self, Measure};
use tutte_kernels::device::tile::CubeShape;

use crate::device::{Buffer, Paced, run};
use crate::ops::{View, read_finite};
use crate::{ElementType, Error, Result};

pub(crate) fn measure(from: &View, to: &View, measure: Measure) -> Result<View> {
    let (device, axes) = (from.buffer.device(), from.shape.len());
    device.require_same(to.buffer.device())?;
    let float = from.buffer.element().widened();
    if float.infinite_word().is_none() {
        return Err(Error::WrongType {
            what: "the points or boxes",
            expected: ElementType::F32,
            found: float,
        });
    }
    if !(2..=3).contains(&axes) || (measure == Measure::Overlap && from.shape[axes - 1] != 4) {
        let last = if measure == Measure::Overlap { "4" } else { "dimensions" };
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
    Error::at_most("dimensions", dimensions, device.limits().launch_budget as usize)?;

    let (columns, usual) = (to.shape[axes - 2], device.shape());
    let shape = if usual.units == 1 { usual } else { CubeShape::new(usual.units, usual.plane, 1) };
    let costs = Buffer::new(device, float, (problems * rows).saturating_mul(columns))?;
    let (from, to) = (
        read_finite("the first tensor's coordinate", from)?,
        read_finite("the second tensor's coordinate", to)?,
    );
    let (mut first, terms) = (0, shape.tile() * dimensions);
    while first < costs.len() {
        let pace = device.pace(Paced::Measure, terms, shape.tiles(costs.len()) as u64);
        let past = costs.len().min(first + pace.steps as usize * shape.tile());
        run!(
            device,
            shape.tiles(past - first),
            measures::measure_pairs(
                from.arg(),
                to.arg(),
                rows,
                columns,
                dimensions,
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
    let (shape, strides) = ([problems, rows, columns], [rows * columns, columns, 1]);
    Ok(View {
        buffer: costs,
        start: 0,
        shape: shape[3 - axes..].to_vec(),
        strides: strides[3 - axes..].to_vec(),
    })
}
