//! The linear assignment problem (LAP): the cheapest way to pair rows with columns, for one cost matrix or a batch.
//!
//! A cube solves each problem by Jonker-Volgenant shortest augmenting paths. A large problem first takes the whole
//! device for a parallel Hungarian method, which augments along many paths at once, and leaves the slow remainder to
//! the cube. Both keep duals that prove the matching optimal, and neither has a tolerance. Costs that are too far apart
//! for one type are solved by bit scaling. [Sparse](sparse) costs have a parallel Hungarian method of their own.

mod answers;
mod best;
mod bipartite;
mod check;
mod forest;
mod options;
mod range;
mod sample;
mod scaling;
mod solve;
mod sparse;
mod tuning;

use tutte_kernels::algorithms::assign::status;

pub use self::best::{BestAssignments, best_assignments};
pub use self::bipartite::{
    BipartiteMatching, BipartiteOptions, bipartite_matching, check_bipartite_matching,
};
pub use self::check::{AssignFlaw, check_assignment};
pub use self::options::{AssignMethod, AssignOptions};
pub(crate) use self::scaling::{finest_bit, first_digits, listed_digits, next_bits};
use self::solve::Solved;
pub(crate) use self::sparse::ExactDuals;
use crate::call::Call;
use crate::costs::{CostStorage, side_shapes};
use crate::{CostMatrix, Result, Tensor, Total};

/// The mate of a row or a column that has none.
pub const UNMATCHED: i32 = -1;

/// What became of one problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
pub enum AssignStatus {
    /// The matching is the best.
    Optimal = 1,
    /// Forbidden pairs leave no way to match the smaller side in full. Nothing is matched.
    Infeasible = 2,
    /// The time limit passed. The matching is as far as it came, and the duals are zero.
    TimeLimit = 3,
    /// The call was cancelled. The matching is as far as it came, and the duals are zero.
    Cancelled = 4,
}

crate::call::status!(AssignStatus { Optimal => "optimal", Infeasible => "infeasible" });

impl AssignStatus {
    fn download(codes: &Tensor<u32>) -> Result<Vec<Self>> {
        let known = [Self::Optimal, Self::Infeasible, Self::TimeLimit];
        let status =
            |code| known.into_iter().find(|&status| status as u32 == code).unwrap_or(Self::Cancelled);
        Ok(codes.to_vec()?.into_iter().map(status).collect())
    }
}

// Kernels write these two codes, so the numbers must agree.
const _: () = assert!(
    AssignStatus::Optimal as u32 == status::OPTIMAL && AssignStatus::Infeasible as u32 == status::INFEASIBLE
);

/// The answers, on the device. For a batch, each tensor has the problems as its first axis.
///
/// A row's dual and a column's add up to no more than their pair's cost (no less, when maximising), and
/// to exactly that if they are matched. On each side, those left unmatched have the greatest dual (the
/// least, when maximising). A ragged problem's padding is unmatched, with duals of zero.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Assignment<D: Total> {
    /// Each row's column, or [`UNMATCHED`].
    pub column_of_row: Tensor<i32>,
    /// Each column's row, or [`UNMATCHED`].
    pub row_of_column: Tensor<i32>,
    /// Each row's dual.
    pub row_duals: Tensor<D>,
    /// Each column's dual.
    pub column_duals: Tensor<D>,
    /// `[problems]`: the sum of the matched pairs' costs.
    pub costs: Tensor<D>,
    /// `[problems]`: each [`AssignStatus`] as its number.
    pub status_codes: Tensor<u32>,
    /// The method that was used.
    pub method: AssignMethod,
}

impl<D: Total> Assignment<D> {
    /// Downloads each problem's status.
    pub fn statuses(&self) -> Result<Vec<AssignStatus>> {
        AssignStatus::download(&self.status_codes)
    }

    /// Downloads each problem's matched rows and columns, by ascending row.
    pub fn pairs(&self) -> Result<Vec<Vec<[usize; 2]>>> {
        let (mates, problems) = (self.column_of_row.to_vec()?, self.status_codes.len());
        let rows = mates.len() / problems.max(1);
        Ok((0..problems).map(|number| matched_pairs(&mates[number * rows..][..rows])).collect())
    }
}

/// The matched rows and columns, from each row's column.
fn matched_pairs(mates: &[i32]) -> Vec<[usize; 2]> {
    mates.iter().enumerate().filter_map(|(row, &mate)| Some([row, usize::try_from(mate).ok()?])).collect()
}

/// Matches each problem's smaller side in full at the least total cost, or as `options` say.
///
/// Whole costs give the exact optimum. Floats give it to within the rounding of their own type, or of
/// f32 for f16 and bf16; and small costs count in full beside huge ones, such as 10¹⁸ for "not allowed".
/// Which of several best matchings you get repeats from run to run, but may differ
/// between methods and devices.
///
/// ```
/// use tutte::ndarray::array;
/// use tutte::{AssignOptions, CostMatrix, Device, Tensor, UNMATCHED, assign};
///
/// let costs = array![[f32::INFINITY, 11.0, 8.0], [8.0, f32::INFINITY, 7.0]];
/// let matrix = CostMatrix::new(&Tensor::from_ndarray(&Device::auto()?, &costs)?)?;
/// let found = assign(&matrix, &AssignOptions::default())?;
/// assert_eq!(found.column_of_row.to_vec()?, [2, 0]);
/// assert_eq!(found.row_of_column.to_vec()?, [1, UNMATCHED, 0]);
/// assert_eq!(found.costs.to_vec()?, [16.0]);
/// # Ok::<(), tutte::Error>(())
/// ```
#[doc(alias = "hungarian", alias = "linear_sum_assignment", alias = "lap", alias = "lapjv")]
pub fn assign<D: Total>(costs: &CostMatrix<D>, options: &AssignOptions<D>) -> Result<Assignment<D>> {
    let call = &Call::new(&options.control);
    let method = match options.method {
        _ if costs.is_sparse() => AssignMethod::WholeDevice,
        Some(method) => method,
        None => tuning::usual_method(costs.storage.stacked(), costs.device()),
    };
    let question = options.question(method)?;
    let Solved { mates: [rows, columns], duals: [row_duals, column_duals], totals, statuses } =
        match &costs.storage {
            // One turn on the device's thread does for all steps.
            CostStorage::Dense(stack) if stack.view.len() <= tuning::FEW_COSTS && call.check().is_ok() => {
                let solved =
                    stack.device().exclusive(|| solve::solve(stack, &question, &call.uninterruptible()))?;
                call.report(1.0, 1);
                solved
            }
            CostStorage::Dense(stack) => solve::solve(stack, &question, call)?,
            CostStorage::Sparse(pairs) => sparse::solve(pairs, &question, call)?,
        };
    let [row_shape, column_shape] = side_shapes(costs.shape());
    Ok(Assignment {
        column_of_row: Tensor::new(rows, &row_shape),
        row_of_column: Tensor::new(columns, &column_shape),
        row_duals: Tensor::new(row_duals, &row_shape),
        column_duals: Tensor::new(column_duals, &column_shape),
        costs: Tensor::vector(totals),
        status_codes: Tensor::vector(statuses),
        method,
    })
}
