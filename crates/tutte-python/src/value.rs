//! Answers on their way to Python. They are made without the GIL, and become objects once it is held again.

use numpy::IntoPyArray;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use tutte::Tensor;
use tutte::ndarray::{ArrayD, IxDyn};

use crate::call::Context;
use crate::error::Result;
use crate::lent::Lent;

pub type Value = Box<dyn FnOnce(Python<'_>) -> PyResult<Py<PyAny>> + Send>;

/// Anything that pyo3 converts.
pub fn plain(value: impl for<'py> IntoPyObject<'py> + Send + 'static) -> Value {
    Box::new(|py| value.into_py_any(py))
}

pub fn optional(value: Option<Value>) -> Value {
    value.unwrap_or_else(|| plain(None::<bool>))
}

pub fn list(values: impl IntoIterator<Item = Value>) -> Value {
    let values = Vec::from_iter(values);
    Box::new(|py| values.into_iter().map(|value| value(py)).collect::<PyResult<Vec<_>>>()?.into_py_any(py))
}

pub fn dict(fields: Vec<(&'static str, Value)>) -> Value {
    Box::new(|py| {
        let dict = PyDict::new(py);
        fields.into_iter().try_for_each(|(name, value)| dict.set_item(name, value(py)?))?;
        dict.into_py_any(py)
    })
}

/// A dict of values.
macro_rules! record {
    ($($name:ident: $value:expr),* $(,)?) => {
        $crate::value::dict(vec![$((stringify!($name), $value)),*])
    };
}
pub(crate) use record;

/// A NumPy array that owns `values`, which list it row by row.
pub fn host<T: numpy::Element + 'static>(shape: &[usize], values: Vec<T>) -> Value {
    let array = ArrayD::from_shape_vec(IxDyn(shape), values).expect("the values fill the shape");
    Box::new(|py| array.into_pyarray(py).into_py_any(py))
}

pub fn vector<T: numpy::Element + 'static>(values: Vec<T>) -> Value {
    host(&[values.len()], values)
}

/// A type of answers. Whole numbers reach Python as signed ones, in which a missing vertex or row is −1.
pub trait Answer: tutte::Element {
    fn deliver(tensor: &Tensor<Self>, to_host: bool) -> Result<Value>;
}

macro_rules! answers {
    ($($own:ty, lent as $lent:ty: $widen:expr;)*) => {$(
        impl Answer for $own {
            fn deliver(tensor: &Tensor<Self>, to_host: bool) -> Result<Value> {
                if to_host {
                    return Ok(host(tensor.shape(), tensor.to_vec()?.into_iter().map($widen).collect()));
                }
                Ok(plain(Lent::new::<$own, $lent>(tensor)?))
            }
        }
    )*};
}

answers! {
    u32, lent as i32: |index| if index == u32::MAX { -1 } else { i64::from(index) };
    i32, lent as i32: i64::from;
    i64, lent as i64: std::convert::identity;
    f32, lent as f32: std::convert::identity;
    f64, lent as f64: std::convert::identity;
}

impl Answer for u64 {
    fn deliver(tensor: &Tensor<Self>, to_host: bool) -> Result<Value> {
        i64::deliver(&tensor.cast()?, to_host)
    }
}

impl Context {
    pub fn array<T: Answer>(&self, tensor: &Tensor<T>) -> Result<Value> {
        T::deliver(tensor, self.to_host)
    }

    pub fn any_array<T: Answer>(&self, tensor: &Option<Tensor<T>>) -> Result<Value> {
        tensor.as_ref().map(|tensor| self.array(tensor)).transpose().map(optional)
    }
}
