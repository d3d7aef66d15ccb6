//! Linear assignment, the k best, bipartite matching and transport.

use std::iter::repeat_n;
use std::sync::{Mutex, PoisonError};

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyString;
use tutte::{
    AssignMethod, AssignOptions, AssignStatus, Backend, BipartiteOptions, Cost, CostMatrix, Device,
    ElementType, Priced, Total, TransportOptions,
};

use crate::array::{Array, FromNumber, Number, typed};
use crate::call::{Call, Context};
use crate::costs::Costs;
use crate::error::Result;
use crate::names::{Maybe, choose_any, name};
use crate::value::{Answer, Value, list, optional, plain, record, vector};

/// The most costs, and the longest shorter side, with which a solve takes at most some tens of milliseconds.
const BRIEF_ON_THE_CPU: [usize; 2] = [1 << 16, 256];
const BRIEF_ON_CUDA: [usize; 2] = [1 << 25, 320];

/// Whether dense costs of this shape are solved too soon for Ctrl-C to matter. A card's first solves of each type compile their kernels, which takes longer.
fn is_brief(costs: &Array, device: &Device) -> bool {
    static COMPILED: Mutex<Vec<(Device, ElementType, [usize; 2])>> = Mutex::new(Vec::new());
    let &[.., rows, columns] = &costs.shape[..] else { return true };
    let is_within = |[most, side]: [usize; 2]| {
        costs.len() <= most && rows.min(columns) <= side && rows.max(columns) <= 1 << 16
    };
    match device.info().backend {
        Backend::Cpu => is_within(BRIEF_ON_THE_CPU),
        Backend::Cuda if is_within(BRIEF_ON_CUDA) => {
            let kind = (device.clone(), costs.element, [rows, columns].map(usize::next_power_of_two));
            let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
            let is_known = compiled.contains(&kind);
            compiled.extend((!is_known).then_some(kind));
            is_known
        }
        _ => false,
    }
}

/// Which matchings are wanted.
#[derive(FromPyObject)]
pub struct Question {
    maximize: bool,
    partial: bool,
    cost_limit: Option<Number>,
}

impl Question {
    fn options<D: Total + FromNumber>(&self, context: &Context) -> AssignOptions<D> {
        AssignOptions::default()
            .maximize(self.maximize)
            .partial(self.partial)
            .maybe(self.cost_limit.map(D::from_number), AssignOptions::cost_limit)
            .control(context.control())
    }
}

/// Equal neighbours share one string, as a batch's statuses are mostly alike.
fn names<S: std::fmt::Debug + PartialEq + Send + 'static>(statuses: Vec<S>) -> Value {
    Box::new(move |py| {
        let runs =
            statuses.chunk_by(S::eq).flat_map(|run| repeat_n(PyString::new(py, &name(&run[0])), run.len()));
        runs.collect::<Vec<_>>().into_py_any(py)
    })
}

#[pyfunction]
pub fn assign(
    py: Python<'_>,
    call: &Call,
    costs: Costs,
    question: Question,
    saturate: bool,
    warm_start: Option<(Array, Array)>,
    method: Option<&str>,
) -> Result<Py<PyAny>> {
    let method = choose_any("method", method, &[AssignMethod::Batched, AssignMethod::WholeDevice])?;
    call.run_if_brief(py, costs.is_plain() && is_brief(&costs.values, call.device()), move |context| {
        typed!(costs.values.element, |W| {
            let mut options =
                question.options(context).saturate(saturate).maybe(method, AssignOptions::method);
            if let Some((rows, columns)) = &warm_start {
                options =
                    options.warm_start(&duals(rows, &context.device)?, &duals(columns, &context.device)?);
            }
            let found = tutte::assign(&costs.upload::<W>(&context.device)?, &options)?;
            Ok(record!(
                column_of_row: context.array(&found.column_of_row)?,
                row_of_column: context.array(&found.row_of_column)?,
                row_duals: context.array(&found.row_duals)?,
                column_duals: context.array(&found.column_duals)?,
                cost: context.array(&found.costs)?,
                status: names(found.statuses()?),
            ))
        })
    })
}

/// Any duals make a warm start, so they may be rounded.
fn duals<D: Total>(given: &Array, device: &Device) -> Result<tutte::Tensor<D>> {
    typed!(given.element, |W| Ok(given.upload::<W>(device)?.cast_rounded()?))
}

/// The matched rows and columns of a matrix of f64, or none if it is infeasible. It spares a small call the other answers.
#[pyfunction]
pub fn assigned_pairs(py: Python<'_>, call: &Call, costs: Array, maximize: bool) -> Result<Py<PyAny>> {
    call.run_if_brief(py, is_brief(&costs, call.device()), move |context| {
        let options = AssignOptions::default().maximize(maximize).saturate(true).control(context.control());
        let found = tutte::assign(&CostMatrix::new(&costs.cast::<f64>(&context.device)?)?, &options)?;
        let pairs = (0..).zip(found.column_of_row.to_vec()?).filter(|&(_, column)| column >= 0);
        let (rows, columns): (Vec<i64>, Vec<i64>) =
            pairs.map(|(row, column)| (row, i64::from(column))).unzip();
        let is_feasible = !rows.is_empty() || found.statuses()? == [AssignStatus::Optimal];
        Ok(optional(is_feasible.then(|| list([vector(rows), vector(columns)]))))
    })
}

#[pyfunction]
pub fn best_assignments(
    py: Python<'_>,
    call: &Call,
    costs: Costs,
    count: usize,
    question: Question,
) -> Result<Py<PyAny>> {
    call.run(py, move |context| {
        typed!(costs.values.element, |W| {
            let found = tutte::best_assignments(
                &costs.upload::<W>(&context.device)?,
                count,
                &question.options(context),
            )?;
            Ok(record!(
                column_of_row: context.array(&found.column_of_row)?,
                costs: context.array(&found.costs)?,
                count: context.array(&found.counts)?,
                status: names(found.statuses()?),
            ))
        })
    })
}

#[pyfunction]
pub fn bipartite_matching(py: Python<'_>, call: &Call, pairs: Array, shape: [usize; 2]) -> Result<Py<PyAny>> {
    call.run(py, move |context| {
        let options = BipartiteOptions::default().control(context.control());
        let found = tutte::bipartite_matching(&pairs.cast::<i32>(&context.device)?, shape, &options)?;
        Ok(record!(
            column_of_row: context.array(&found.column_of_row)?,
            row_of_column: context.array(&found.row_of_column)?,
            size: plain(found.size),
            row_cover: context.array(&found.row_cover)?,
            column_cover: context.array(&found.column_cover)?,
            status: plain(name(found.status)),
        ))
    })
}

/// The amounts are both whole, or have one float type.
#[pyfunction]
pub fn transport(
    py: Python<'_>,
    call: &Call,
    costs: Costs,
    supply: Array,
    demand: Array,
    maximize: bool,
    saturate: bool,
) -> Result<Py<PyAny>> {
    fn solve<D, A>(
        costs: &CostMatrix<D>,
        amounts: [&Array; 2],
        options: &TransportOptions,
        context: &Context,
    ) -> Result<Value>
    where
        D: Priced<A, Product: Answer> + Answer,
        A: Cost<Total = A> + Total + Answer,
    {
        let [supply, demand] = amounts.map(|side| side.cast::<A>(&context.device));
        let found = tutte::transport(costs, &supply?, &demand?, options)?;
        Ok(record!(
            pairs: context.array(&found.pairs)?,
            flows: context.array(&found.flows)?,
            cost: context.array(&found.costs)?,
            row_duals: context.array(&found.row_duals)?,
            column_duals: context.array(&found.column_duals)?,
            status: names(found.statuses),
        ))
    }
    call.run(py, move |context| {
        let options =
            TransportOptions::default().maximize(maximize).saturate(saturate).control(context.control());
        typed!(costs.values.element, |W| {
            let solve = match supply.element {
                ElementType::F32 => solve::<_, f32>,
                ElementType::F64 => solve::<_, f64>,
                _ => solve::<_, i64>,
            };
            solve(&costs.upload::<W>(&context.device)?, [&supply, &demand], &options, context)
        })
    })
}
