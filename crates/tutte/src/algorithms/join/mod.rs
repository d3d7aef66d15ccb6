//! Equi-joins of two tables, as lists of row numbers: radix hash join, sort-merge join and CMD.
//!
//! Keys are [coded](coding) as 32-bit words. [Hashing](hash) or [sorting](sort_merge) then finds each row's
//! [run](runs) of partners, and [CMD](cmd) does so for a batch of cells at a time. The runs are counted in 64 bits
//! before any output is made, and any range of it can be written, which is how it streams. A team first [shares](share) the rows out.

mod by_value;
mod check;
mod cmd;
mod coding;
mod context;
mod cursor;
mod deal;
mod grid;
mod hash;
mod index;
mod keys;
mod memory;
mod options;
mod part;
mod payload;
mod runs;
mod share;
mod sort_merge;
mod tuning;

use std::fmt;

pub use self::check::{JoinFlaw, check_join};
use self::cursor::Cursor;
pub use self::keys::JoinKeys;
pub use self::options::{JoinKind, JoinMethod, JoinOptions};
pub use self::payload::gather_rows;
pub use self::share::{JoinShare, SharedTable, share_join};
use crate::call::{Outcome, Stop};
use crate::device::Buffer;
use crate::{Error, Result, Tensor};

/// Stands for the missing side of an outer join's row that has no partner.
pub const NO_ROW: u32 = tutte_kernels::algorithms::join::NO_ROW;

const STREAM_ROWS: usize = 1 << 22;

/// Whether a join ran to its end. If not, its rows are right, but there may be more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum JoinStatus {
    /// There are no more rows.
    Complete,
    /// The time limit passed.
    TimeLimit,
    /// The call was cancelled.
    Cancelled,
}

crate::call::status!(JoinStatus { Complete => "complete" });

/// Rows of a join, on the keys' device. Each is a row of the left table and one of the right, from 0.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct JoinRows {
    /// The left rows, with [`NO_ROW`] beside a right row that has no partner.
    pub left: Tensor<u32>,
    /// The right rows, with [`NO_ROW`] beside a left row that has no partner. Empty for a semi or an anti join.
    pub right: Tensor<u32>,
}

impl JoinRows {
    fn new(output: [Buffer; 2], rows: usize) -> Self {
        let [left, right] = output.map(|side| Tensor::vector(side.prefix(rows.min(side.len()))));
        Self { left, right }
    }
}

/// The answer to a join.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Joined {
    /// The pairs come first, in their [method's](JoinMethod) order; then the left rows that stand alone,
    /// ascending; then the right ones. [`JoinOptions::ordered`] asks for another order.
    pub rows: JoinRows,
    /// Whether `rows` is complete, or why the join stopped.
    pub status: JoinStatus,
    /// The method that ran.
    pub method: JoinMethod,
}

/// The size of a join.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct JoinCount {
    /// The join's number of rows, or those counted before it stopped.
    pub rows: u64,
    /// Whether the count is complete, or why it stopped.
    pub status: JoinStatus,
    /// The method that ran.
    pub method: JoinMethod,
}

/// Joins two tables on equal keys. An answer that does not fit the device is refused with its count of rows;
/// [`stream_join`] gives any answer in pieces.
///
/// ```
/// use tutte::{Device, JoinKind, JoinOptions, JoinKeys, NO_ROW, Tensor, join};
///
/// let device = Device::auto()?;
/// let orders = JoinKeys::new(&Tensor::from_slice(&device, &[7, 9, 7])?)?;
/// let customers = JoinKeys::new(&Tensor::from_slice(&device, &[8, 7])?)?;
/// let rows = join(&orders, &customers, &JoinOptions::default().kind(JoinKind::Left).ordered(true))?.rows;
/// assert_eq!((rows.left.to_vec()?, rows.right.to_vec()?), (vec![0, 1, 2], vec![1, NO_ROW, 1]));
/// # Ok::<(), tutte::Error>(())
/// ```
#[doc(alias = "hash join", alias = "sort-merge join", alias = "equi-join", alias = "merge")]
pub fn join(left: &JoinKeys, right: &JoinKeys, options: &JoinOptions) -> Result<Joined> {
    let mut cursor = Cursor::new(left, right, options)?;
    let mut output = cursor.output(0)?;
    let mut fill = || -> Outcome<()> {
        let rows = cursor.count_ahead()?;
        output = cursor.output(rows as usize).map_err(|error| match error {
            Error::DeviceFailed { .. } => error,
            _ => Error::JoinTooLarge { rows, reason: error.to_string() },
        })?;
        while let Some(ahead) = cursor.ahead()? {
            cursor.advance(ahead.min(cursor.piece_rows()), Some((&output, cursor.passed as usize)))?;
        }
        Ok(())
    };
    let status = Stop::status(fill(), JoinStatus::Complete)?;
    Ok(Joined { rows: JoinRows::new(output, cursor.passed as usize), status, method: cursor.method })
}

/// Counts the rows of a join without making them.
pub fn count_join(left: &JoinKeys, right: &JoinKeys, options: &JoinOptions) -> Result<JoinCount> {
    let mut cursor = Cursor::new(left, right, &options.clone().ordered(false))?;
    let status = Stop::status(cursor.skip_all(), JoinStatus::Complete)?;
    Ok(JoinCount { rows: cursor.passed, status, method: cursor.method })
}

/// The rows of [`join`], in the same order, in pieces that are made as they are asked for.
///
/// ```
/// use tutte::{Device, JoinKeys, JoinOptions, Tensor, count_join, stream_join};
///
/// let keys = JoinKeys::new(&Tensor::from_slice(&Device::auto()?, &[5, 5, 5])?)?;
/// let options = JoinOptions::default().piece_rows(4);
/// let pieces = stream_join(&keys, &keys, &options)?.map(|piece| Ok(piece?.left.len()));
/// assert_eq!(pieces.collect::<tutte::Result<Vec<_>>>()?, [4, 4, 1]);
/// assert_eq!(count_join(&keys, &keys, &options)?.rows, 9);
/// # Ok::<(), tutte::Error>(())
/// ```
pub fn stream_join(left: &JoinKeys, right: &JoinKeys, options: &JoinOptions) -> Result<JoinStream> {
    let piece_rows = options.piece_rows.unwrap_or(STREAM_ROWS).max(1) as u64;
    Ok(JoinStream { cursor: Cursor::new(left, right, options)?, piece_rows, status: None, has_ended: false })
}

/// An iterator over a join's rows, in pieces that are not empty. It ends after an error.
pub struct JoinStream {
    cursor: Cursor,
    piece_rows: u64,
    status: Option<JoinStatus>,
    has_ended: bool,
}

impl JoinStream {
    /// Why the stream ended. `None` while there may be more rows, and after an error.
    pub fn status(&self) -> Option<JoinStatus> {
        self.status
    }

    /// The method that runs.
    pub fn method(&self) -> JoinMethod {
        self.cursor.method
    }

    fn piece(&mut self) -> Result<Option<JoinRows>> {
        let ahead = match self.cursor.ahead() {
            Ok(Some(ahead)) => ahead,
            ending => {
                self.status = Some(Stop::status(ending.map(drop), JoinStatus::Complete)?);
                return Ok(None);
            }
        };
        let rows = ahead.min(self.cursor.piece_rows()).min(self.piece_rows);
        let output = self.cursor.output(rows as usize)?;
        self.cursor.advance(rows, Some((&output, 0)))?;
        Ok(Some(JoinRows::new(output, rows as usize)))
    }
}

impl Iterator for JoinStream {
    type Item = Result<JoinRows>;

    fn next(&mut self) -> Option<Self::Item> {
        let piece = if self.has_ended { None } else { self.piece().transpose() };
        self.has_ended = !matches!(piece, Some(Ok(_)));
        piece
    }
}

impl fmt::Debug for JoinStream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "JoinStream({:?}, after {} rows)", self.method(), self.cursor.passed)
    }
}
