//! Joins on whole keys. The keys of data frames first become such, in [`crate::read::frame`].

use pyo3::prelude::*;
use tutte::{JoinKeys, JoinKind, JoinMethod, JoinOptions};

use super::stream::Stream;
use crate::array::{Array, typed};
use crate::call::{Call, Context, limited};
use crate::device::Device;
use crate::error::{Failure, Result};
use crate::names::{Maybe, choose, choose_any, name};
use crate::value::{list, plain, record};

/// One table's key columns, and its mask that is zero for a null.
type Keys = (Vec<Array>, Option<Array>);

#[derive(FromPyObject)]
pub struct Join {
    left: Keys,
    right: Keys,
    how: String,
    ordered: bool,
    method: Option<String>,
    devices: Vec<Py<Device>>,
}

impl Join {
    fn upload(&self, context: &Context) -> Result<(JoinKeys, JoinKeys, JoinOptions)> {
        use JoinKind::{Anti, Full, Inner, Left, Right, Semi};
        let methods = [JoinMethod::Hash, JoinMethod::SortMerge, JoinMethod::Cmd];
        let options = limited!(JoinOptions::default(), context)
            .kind(choose("how", &self.how, &[Inner, Left, Right, Full, Semi, Anti])?)
            .ordered(self.ordered)
            .maybe(choose_any("method", self.method.as_deref(), &methods)?, JoinOptions::method)
            .devices(&Vec::from_iter(self.devices.iter().map(|device| device.get().0.clone())));
        Ok((keys(&self.left, &context.device)?, keys(&self.right, &context.device)?, options))
    }
}

fn keys((columns, valid): &Keys, device: &tutte::Device) -> Result<JoinKeys> {
    let mut keys: Option<JoinKeys> = None;
    for column in columns {
        keys = Some(typed!(whole column.element, |I| {
            let column = column.upload::<I>(device)?;
            keys.map_or_else(|| JoinKeys::new(&column), |keys| keys.and(&column))?
        }));
    }
    let keys = keys.ok_or_else(|| Failure::value("a join needs a key column"))?;
    let Some(valid) = valid else { return Ok(keys) };
    Ok(keys.valid(&valid.cast(device)?)?)
}

#[pyfunction]
pub fn join(py: Python<'_>, call: &Call, question: Join) -> Result<Py<PyAny>> {
    call.run(py, move |context| {
        let (left, right, options) = question.upload(context)?;
        let found = tutte::join(&left, &right, &options)?;
        Ok(record!(
            left: context.array(&found.rows.left)?,
            right: context.array(&found.rows.right)?,
            status: plain(name(found.status)),
        ))
    })
}

#[pyfunction]
pub fn count_join(py: Python<'_>, call: &Call, question: Join) -> Result<Py<PyAny>> {
    call.run(py, move |context| {
        let (left, right, options) = question.upload(context)?;
        let found = tutte::count_join(&left, &right, &options)?;
        Ok(record!(rows: plain(found.rows), status: plain(name(found.status))))
    })
}

#[pyfunction]
pub fn stream_join(
    py: Python<'_>,
    call: &Call,
    question: Join,
    piece_rows: Option<usize>,
) -> Result<Py<PyAny>> {
    call.run(py, move |context| {
        let (left, right, options) = question.upload(context)?;
        let mut stream =
            tutte::stream_join(&left, &right, &options.maybe(piece_rows, JoinOptions::piece_rows))?;
        Ok(Stream::value(Box::new(move |context| {
            let piece = match stream.next().transpose()? {
                Some(rows) => Some(list([context.array(&rows.left)?, context.array(&rows.right)?])),
                None => None,
            };
            Ok((piece, stream.status().map(name)))
        })))
    })
}
