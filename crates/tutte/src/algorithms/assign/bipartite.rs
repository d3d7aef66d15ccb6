//! Maximum bipartite matching: the phases of a sparse assignment whose costs are all zero. Each is then a breadth-first search from
//! all free vertices of one side, which augments along one path in each tree (Azad, Buluç and Pothen's MS-BFS).

use super::sparse::Bipartite;
use super::sparse::phases::Phases;
use super::{AssignFlaw, UNMATCHED};
use crate::call::{Call, Stop};
use crate::costs::Pairs;
use crate::{Control, CostMatrix, ElementType, Index, NO_VERTEX, Result, SearchStatus, Tensor};

/// Options for [`bipartite_matching`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BipartiteOptions {
    control: Control,
}

impl BipartiteOptions {
    /// Sets a time limit, cancellation and a progress callback.
    #[must_use]
    pub fn control(self, control: Control) -> Self {
        Self { control }
    }
}

/// A largest matching, and a smallest vertex cover, which proves it (König's theorem).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BipartiteMatching {
    /// Each row's column, or [`UNMATCHED`].
    pub column_of_row: Tensor<i32>,
    /// Each column's row, or [`UNMATCHED`].
    pub row_of_column: Tensor<i32>,
    /// The number of matched pairs.
    pub size: usize,
    /// Masks of rows and of columns, `size` in all, of which every listed pair has one. They are all zero if the call was stopped.
    pub row_cover: Tensor<u32>,
    /// The columns of that cover.
    pub column_cover: Tensor<u32>,
    /// Whether the call ran to its end. If not, there may be a larger matching.
    pub status: SearchStatus,
}

fn listed<I: Index>(pairs: &Tensor<I>, shape: [usize; 2]) -> Result<Pairs> {
    let costs = Tensor::<f32>::zeros(pairs.device(), &[pairs.shape().last().copied().unwrap_or(0)])?;
    CostMatrix::pairs_of(pairs, &costs, &shape)
}

/// Matches as many rows with columns as the `[2, pairs]` tensor of allowed pairs permits. `shape` counts the rows and the columns.
///
/// Which of several largest matchings you get is the same on every run and device. For the cheapest of them, give
/// [`assign`](crate::assign()) sparse costs and ask for [`partial`](crate::AssignOptions::partial). The device needs i64 and u64.
///
/// ```
/// use tutte::{BipartiteOptions, Device, Tensor, UNMATCHED, bipartite_matching};
///
/// let pairs = Tensor::from_shape(&Device::auto()?, &[2, 3], &[0u32, 0, 1, /* with */ 0, 1, 0])?;
/// let found = bipartite_matching(&pairs, [3, 2], &BipartiteOptions::default())?;
/// assert_eq!((found.size, found.column_of_row.to_vec()?), (2, vec![1, 0, UNMATCHED]));
/// # Ok::<(), tutte::Error>(())
/// ```
#[doc(alias = "maximum_bipartite_matching", alias = "hopcroft_karp", alias = "vertex_cover")]
pub fn bipartite_matching<I: Index>(
    pairs: &Tensor<I>,
    shape: [usize; 2],
    options: &BipartiteOptions,
) -> Result<BipartiteMatching> {
    solve(&listed(pairs, shape)?, shape, &Call::new(&options.control))
}

fn solve(pairs: &Pairs, [row_count, column_count]: [usize; 2], call: &Call) -> Result<BipartiteMatching> {
    let device = pairs.device();
    device.require(ElementType::I64)?;
    device.require(ElementType::U64)?;
    let columns = Tensor::<u32>::vector(pairs.columns.clone()).add(row_count as u32)?.buffer().clone();
    let graph = Bipartite { row_count, column_count, rows: pairs.rows.clone(), columns };
    let mut phases = Phases::new(&graph, &Tensor::zeros(device, &[pairs.rows.len()])?, 0, None)?;
    let mut cover = vec![0; graph.vertices()];
    let ending =
        phases.augment_all(call).and_then(|_| phases.reached_from_free_rows(call)).map(|is_reached| {
            cover = is_reached
                .into_iter()
                .enumerate()
                .map(|(vertex, is_reached)| u32::from(is_reached == (vertex >= row_count)))
                .collect();
            call.report(1.0, 0);
        });
    let status = Stop::status(ending, SearchStatus::Complete)?;
    let own = |mate: u32| {
        if mate == NO_VERTEX { UNMATCHED } else { mate.checked_sub(row_count as u32).unwrap_or(mate) as i32 }
    };
    let mates: Vec<i32> = phases.mates.to_vec()?.into_iter().map(own).collect();
    Ok(BipartiteMatching {
        column_of_row: Tensor::from_slice(device, &mates[..row_count])?,
        row_of_column: Tensor::from_slice(device, &mates[row_count..])?,
        size: mates.iter().filter(|&&mate| mate != UNMATCHED).count() / 2,
        row_cover: Tensor::from_slice(device, &cover[..row_count])?,
        column_cover: Tensor::from_slice(device, &cover[row_count..])?,
        status,
    })
}

/// Proves on the host that a matching is valid and that none is larger, or returns a flaw of problem 0. A flaw in the cover is one of
/// [`Duals`](AssignFlaw::Duals).
pub fn check_bipartite_matching<I: Index>(
    pairs: &Tensor<I>,
    shape: [usize; 2],
    answer: &BipartiteMatching,
) -> Result<Option<AssignFlaw>> {
    let (pairs, device) = (listed(pairs, shape)?, pairs.device());
    let (rows, columns) = (pairs.rows.to_vec::<u32>()?, pairs.columns.to_vec::<u32>()?);
    let ends = || rows.iter().zip(&columns).map(|(&row, &column)| (row as usize, column as usize));
    let mates = [answer.column_of_row.read_on(device)?, answer.row_of_column.read_on(device)?];
    let cover = [answer.row_cover.read_on(device)?, answer.column_cover.read_on(device)?];
    let is_pair =
        |&(row, column): &(usize, usize)| mates[0][row] == column as i32 && mates[1][column] == row as i32;
    let has_size = |side: &Vec<i32>| side.iter().filter(|&&mate| mate != UNMATCHED).count() == answer.size;
    Ok(
        if mates.each_ref().map(Vec::len) != shape
            || !mates.iter().all(has_size)
            || ends().filter(is_pair).count() != answer.size
        {
            Some(AssignFlaw::Matching(0))
        } else if answer.status != SearchStatus::Complete {
            Some(AssignFlaw::Status(0))
        } else if cover.each_ref().map(Vec::len) != shape
            || ends().any(|(row, column)| cover[0][row] | cover[1][column] == 0)
        {
            Some(AssignFlaw::Duals(0))
        } else {
            (cover.iter().flatten().filter(|&&flag| flag != 0).count() != answer.size)
                .then_some(AssignFlaw::Size(0))
        },
    )
}
