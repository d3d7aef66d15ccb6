//! Supplies and demands as whole units.

use crate::costs::{self, CostStorage, Number, Pairs, epsilon, is_whole};
use crate::ops::cast_exactly;
use crate::tensor::{View, position};
use crate::{ElementType, Error, Result};

/// A problem moves fewer units than 2 to this power.
const UNIT_BITS: i32 = 61;

const NAMES: [&str; 2] = ["the supply", "the demand"];

/// The supplies and the demands of each problem of a batch, in the type `total`. Padding has none.
pub(super) fn read_amounts(
    given: [&View; 2],
    total: ElementType,
    costs: &CostStorage,
) -> Result<[Vec<Number>; 2]> {
    let (device, shape) = (costs.device(), costs.shape());
    let [problems, rows, columns] = Pairs::require_shape(shape, usize::MAX)?;
    let read = |side: usize, len: usize| {
        let view = given[side];
        device.require_same(view.device())?;
        if view.shape != [len] && (shape.len() == 2 || view.shape != [problems, len]) {
            let for_batch = if shape.len() == 3 { format!(" or [{problems}, {len}]") } else { String::new() };
            return Err(view.wrong_shape(NAMES[side], format!("[{len}]{for_batch}")));
        }
        let listed = costs::download(&cast_exactly(view, total)?.packed()?)?;
        let amount = |place: usize| match listed[place % listed.len()] {
            _ if place % len >= costs.size(place / len)[side] => Ok(Number::zero(total)),
            amount if amount >= Number::zero(total) => Ok(amount),
            bad => {
                let position = position(&view.shape, place % listed.len());
                Err(Error::Weight { what: NAMES[side], position, value: bad.real() })
            }
        };
        (0..problems * len).map(amount).collect()
    };
    Ok([read(0, rows)?, read(1, columns)?])
}

/// One problem's amounts in whole units.
pub(super) struct Units {
    /// Each row's and each column's. A capacity that is past the total to move is cut to just above it.
    pub sides: [Vec<i64>; 2],
    pub totals: [i128; 2],
    /// A unit is 2 to this power.
    pub exponent: i32,
    /// The units that the rounding of real amounts can account for.
    pub rounding: i64,
}

impl Units {
    pub fn new(sides: [&[Number]; 2], element: ElementType) -> Result<Self> {
        let [supply, demand] = sides.map(|side| Number::sum(element, side.iter().copied()));
        let moved = supply.min(demand);
        let exponent =
            if is_whole(element) { 0 } else { moved.top_bit().max(-1074).saturating_sub(UNIT_BITS - 1) };
        if sides.iter().all(|side| side.iter().any(|amount| amount.forbids())) {
            return Err(Error::Conflict {
                what: "only the supplies or the demands may be unlimited, and not both",
            });
        } else if !moved.real().is_finite() || (is_whole(element) && moved.top_bit() > UNIT_BITS) {
            let most = if is_whole(element) { 2f64.powi(UNIT_BITS) } else { f64::MAX };
            return Err(Error::WeightTotal {
                what: "the supplies or the demands",
                least: 0.0,
                most,
                element,
            });
        }
        let units = |amount: &Number| match *amount {
            Number::Whole(whole) => whole,
            Number::Real(real) => libm::scalbn(real, -exponent).round().min(i64::MAX as f64) as i128,
        };
        let totals = sides.map(|side| side.iter().map(units).sum::<i128>());
        let least = totals[0].min(totals[1]);
        // A whole number that the type holds with all its digits has not been rounded.
        let is_rounded = |amount: &&Number| {
            !amount.forbids() && (amount.real().fract() != 0.0 || amount.real() * epsilon(element) > 2.0)
        };
        let rounded = sides.iter().copied().flatten().filter(is_rounded).map(units).sum::<i128>();
        Ok(Self {
            sides: sides.map(|side| side.iter().map(|amount| units(amount).min(least + 1) as i64).collect()),
            totals,
            exponent,
            rounding: (2.0 * epsilon(element) * least.min(rounded) as f64) as i64,
        })
    }

    pub fn amount(&self, units: i64, element: ElementType) -> Number {
        Number::zero(element).plus_shifted(units.into(), self.exponent)
    }

    /// Whether the rows have more than is moved.
    pub fn rows_are_spare(&self) -> bool {
        self.totals[0] > self.totals[1]
    }
}
