//! The options of a linear assignment.

use super::solve::SolveOptions;
use crate::costs::Number;
use crate::{Control, Error, Result, Tensor, Total};

/// How an assignment uses the device. Both ways give a best matching.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AssignMethod {
    /// Jonker-Volgenant, with a cube for each problem, all at once.
    Batched,
    /// A parallel Hungarian method on the whole device, one problem after another, for as long as that is faster. A
    /// cube finishes each problem.
    WholeDevice,
}

/// Options for [`assign`](crate::assign()).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AssignOptions<D: Total> {
    pub(super) maximize: bool,
    pub(super) cost_limit: Option<D>,
    pub(super) partial: bool,
    pub(super) saturate: bool,
    pub(super) warm_start: Option<[Tensor<D>; 2]>,
    pub(super) method: Option<AssignMethod>,
    pub(super) control: Control,
}

impl<D: Total> Default for AssignOptions<D> {
    fn default() -> Self {
        Self {
            maximize: false,
            cost_limit: None,
            partial: false,
            saturate: false,
            warm_start: None,
            method: None,
            control: Control::default(),
        }
    }
}

impl<D: Total> AssignOptions<D> {
    /// Seeks the greatest total. A pair is then forbidden by −∞, or by the negative of the type's greatest value.
    #[must_use]
    pub fn maximize(self, maximize: bool) -> Self {
        Self { maximize, ..self }
    }

    /// Lets rows and columns stay unmatched, and seeks the best sum of (cost − `limit`). So no pair is
    /// worse than the limit, and one good pair may beat two poor ones. It overrides [`partial`](Self::partial).
    #[must_use]
    pub fn cost_limit(self, limit: D) -> Self {
        Self { cost_limit: Some(limit), ..self }
    }

    /// Where forbidden pairs rule out a full matching, makes as many pairs as possible, and of those
    /// matchings the best.
    #[must_use]
    pub fn partial(self, partial: bool) -> Self {
        Self { partial, ..self }
    }

    /// For callers who need only the matching: a total or a dual that is past its type's range becomes the type's
    /// greatest or least finite value. By default such a value is an [`Error::TotalRange`].
    #[must_use]
    pub fn saturate(self, saturate: bool) -> Self {
        Self { saturate, ..self }
    }

    /// Starts from the duals of a similar problem, such as the last frame's, which shortens the searches.
    /// Any finite duals of the right shapes give the optimum. Sparse costs use them only if they are square and have no cost limit.
    #[must_use]
    pub fn warm_start(self, row_duals: &Tensor<D>, column_duals: &Tensor<D>) -> Self {
        Self { warm_start: Some([row_duals.clone(), column_duals.clone()]), ..self }
    }

    /// Sets the method. By default a few large problems take the whole of a GPU, or of a CPU with many cores. Sparse costs always take it.
    #[must_use]
    pub fn method(self, method: AssignMethod) -> Self {
        Self { method: Some(method), ..self }
    }

    /// Sets a time limit, cancellation and a progress callback.
    #[must_use]
    pub fn control(self, control: Control) -> Self {
        Self { control, ..self }
    }

    pub(super) fn question(&self, method: AssignMethod) -> Result<SolveOptions> {
        Ok(SolveOptions {
            total: D::TYPE,
            maximize: self.maximize,
            limit: self.limit()?,
            partial: self.partial,
            saturate: self.saturate,
            warm_start: self.warm_start.as_ref().map(|duals| duals.each_ref().map(Tensor::view)),
            method,
        })
    }

    pub(super) fn limit(&self) -> Result<Option<Number>> {
        match self.cost_limit.map(D::number) {
            Some(Number::Real(value)) if value.is_nan() => {
                Err(Error::BadArgument { name: "the cost limit", value, expected: "a number" })
            }
            limit => Ok(limit),
        }
    }
}
