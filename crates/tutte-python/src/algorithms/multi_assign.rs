//! Multidimensional assignment.

use pyo3::prelude::*;
use tutte::ndarray::Ix2;
use tutte::{Cost, MultiBound, MultiCosts, MultiOptions};

use crate::array::{Array, FromNumber, Number, typed};
use crate::call::{Call, Context, limited};
use crate::costs::Costs;
use crate::device::Device;
use crate::error::{Failure, Result};
use crate::names::{Maybe, choose_any, name};
use crate::value::{plain, record};

#[derive(FromPyObject)]
enum Source {
    /// Pairwise costs or points, on the host.
    Array(Array),
    Candidates(Box<Costs>),
}

impl FromPyObject<'_, '_> for Box<Costs> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        object.extract().map(Self::new)
    }
}

/// What `tutte.MultiCosts` describes.
#[derive(FromPyObject)]
pub struct Problem {
    /// The constructor of `MultiCosts`.
    form: String,
    source: Source,
    sizes: Option<Vec<usize>>,
    price: Number,
    radius: Number,
    horizon: usize,
    most_groups: Option<usize>,
}

impl Problem {
    fn upload<W: Cost<Total: FromNumber>>(
        &self,
        Context { device, .. }: &Context,
    ) -> Result<MultiCosts<W::Total>> {
        let [price, radius] = [self.price, self.radius].map(FromNumber::from_number);
        let costs = match (&*self.form, &self.source, &self.sizes) {
            ("gated", Source::Candidates(costs), Some(sizes)) => {
                return Ok(MultiCosts::gated(&costs.upload::<W>(device)?, sizes, price, self.horizon)?);
            }
            ("euclidean_within", Source::Array(points), Some(sizes)) => {
                let points = points.view::<W>()?.to_owned().into_dimensionality::<Ix2>();
                let points = points.map_err(|_| Failure::value("the points must be [items, dimensions]"))?;
                return Ok(MultiCosts::euclidean_within(
                    device,
                    &points,
                    sizes,
                    radius,
                    price,
                    self.horizon,
                )?);
            }
            ("pairwise", Source::Array(costs), _) => {
                MultiCosts::pairwise_on_host(device, &costs.view::<W>()?.to_owned())?
            }
            ("euclidean", Source::Array(points), _) => {
                MultiCosts::euclidean_on_host(device, &points.view::<W>()?.to_owned())?
            }
            (form, ..) => return Err(Failure::value(format!("`{form}` is no form of costs"))),
        };
        let Some(sizes) = &self.sizes else { return Ok(costs) };
        Ok(costs.sizes(sizes, price)?.maybe(self.most_groups, MultiCosts::most_groups))
    }
}

#[pyfunction]
pub fn multi_assign(
    py: Python<'_>,
    call: &Call,
    problem: Problem,
    gap: f64,
    bound: Option<&str>,
    rounds: Option<usize>,
    restarts: Option<usize>,
    seed: u64,
    also_on: Vec<PyRef<'_, Device>>,
) -> Result<Py<PyAny>> {
    let bounds = [MultiBound::Pairwise, MultiBound::Subgradient, MultiBound::Ascent, MultiBound::Streaming];
    let (bound, also_on) =
        (choose_any("bound", bound, &bounds)?, Vec::from_iter(also_on.iter().map(|own| own.0.clone())));
    call.run(py, move |context| {
        let options = limited!(MultiOptions::default(), context)
            .gap(gap)
            .maybe(bound, MultiOptions::bound)
            .maybe(rounds, MultiOptions::rounds)
            .maybe(restarts, MultiOptions::restarts)
            .seed(seed)
            .also_on(&also_on);
        let element = match &problem.source {
            Source::Array(values) => values.element,
            Source::Candidates(costs) => costs.values.element,
        };
        typed!(element, |W| {
            let found = tutte::multi_assign(&problem.upload::<W>(context)?, &options)?;
            let history = found.history.iter().map(|at| (at.elapsed.as_secs_f64(), at.cost, at.lower_bound));
            Ok(record!(
                groups: context.array(&found.groups)?,
                group_of_item: context.array(&found.group_of_item)?,
                cost: plain(found.cost),
                lower_bound: plain(found.lower_bound),
                gap: plain(found.gap),
                history: plain(history.collect::<Vec<_>>()),
                bound: plain(name(found.bound)),
                stop: plain(name(found.stop)),
                status: plain(name(found.status)),
            ))
        })
    })
}
