//! The options of joins.

use crate::{Control, Device};

/// Which rows a join gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum JoinKind {
    /// Each pair of a left and a right row with equal keys.
    #[default]
    Inner,
    /// The inner join's pairs, and each left row that has no partner.
    Left,
    /// The inner join's pairs, and each right row that has no partner.
    Right,
    /// The inner join's pairs, and each row of either side that has no partner.
    Full,
    /// Each left row that has a partner, once.
    Semi,
    /// Each left row that has no partner.
    Anti,
}

impl JoinKind {
    pub(super) fn has_pairs(self) -> bool {
        !matches!(self, Self::Semi | Self::Anti)
    }

    /// Which rows of this side are listed alone: the matched (`Some(true)`), the unmatched (`Some(false)`) or none.
    pub(super) fn singles(self, side: usize) -> Option<bool> {
        match (self, side) {
            (Self::Semi, 0) => Some(true),
            (Self::Left | Self::Full | Self::Anti, 0) | (Self::Right | Self::Full, 1) => Some(false),
            _ => None,
        }
    }
}

/// How to join. All methods give the same rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum JoinMethod {
    /// Radix hash join: partitions by a hash of the key. Pairs come in no set order.
    Hash,
    /// Sorts both tables. Pairs come by key, then by left row, then by right row.
    SortMerge,
    /// Cuts both tables into cells by ranges of keys, drops the cells that cannot match, and joins the rest in
    /// batches that fit the budget, on one device or several. Pairs come in no set order.
    Cmd,
}

/// Options for [`join`](crate::join()), [`count_join`](crate::count_join()) and
/// [`stream_join`](crate::stream_join()).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct JoinOptions {
    pub(super) kind: JoinKind,
    pub(super) method: Option<JoinMethod>,
    pub(super) is_ordered: bool,
    pub(super) devices: Vec<Device>,
    pub(super) memory_budget: Option<u64>,
    pub(super) piece_rows: Option<usize>,
    pub(super) control: Control,
}

impl JoinOptions {
    /// Sets which rows to give. The default is an inner join.
    #[must_use]
    pub fn kind(self, kind: JoinKind) -> Self {
        Self { kind, ..self }
    }

    /// Sets the method. The default is hashing, and CMD where that does not fit the budget or there are
    /// [`devices`](Self::devices).
    #[must_use]
    pub fn method(self, method: JoinMethod) -> Self {
        Self { method: Some(method), ..self }
    }

    /// Gives the rows by left row and then by right row, with the right rows that have no partner last. That
    /// is the same on every device. CMD cannot do it, so a join that does not fit the budget is then refused.
    #[must_use]
    pub fn ordered(self, is_ordered: bool) -> Self {
        Self { is_ordered, ..self }
    }

    /// Spreads the join over these devices, by CMD. The keys' own device partitions the tables and gets the answer, so
    /// keys on the CPU may be larger than any GPU's memory.
    #[must_use]
    pub fn devices(self, devices: &[Device]) -> Self {
        Self { devices: devices.to_vec(), ..self }
    }

    /// The most bytes that the call may take on each device, beside the keys and the whole answer of
    /// [`join`](crate::join()). By default it is half of the free memory.
    #[must_use]
    pub fn memory_budget(self, bytes: u64) -> Self {
        Self { memory_budget: Some(bytes), ..self }
    }

    /// The most rows in a piece of a stream, if the budget allows them. The default is 4,194,304, and 0 counts as 1.
    #[must_use]
    pub fn piece_rows(self, rows: usize) -> Self {
        Self { piece_rows: Some(rows), ..self }
    }

    /// Sets a time limit, cancellation and a progress callback.
    #[must_use]
    pub fn control(self, control: Control) -> Self {
        Self { control, ..self }
    }
}
