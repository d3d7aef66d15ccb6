//! Supplies and demands in one type. Short decimals become whole units, so that they add up as they do on paper.

use tutte_io::CostValues;

/// The most decimals, and the most units of one amount, that are taken as typed and not as a float's digits.
const MOST_DECIMALS: u32 = 9;
const MOST_UNITS: f64 = 1e12;
/// The most units that are moved, which is under the solver's 2⁶¹.
const MOST_MOVED: f64 = 2e18;
/// The parts of a smaller total could vanish in f32.
const LEAST_SINGLE_TOTAL: f64 = 1e-30;

pub enum Amounts {
    /// In units of 10 to the power of minus `decimals`. The greatest i64 has no limit.
    Whole {
        units: [Vec<i64>; 2],
        decimals: u32,
    },
    /// A side was stored as f32, so the two agree only to its rounding.
    Single([Vec<f64>; 2]),
    Double([Vec<f64>; 2]),
}

impl Amounts {
    pub fn new(sides: [CostValues; 2]) -> Self {
        let whole = |side: &CostValues| match side {
            CostValues::I32(all) => Some(all.iter().copied().map(i64::from).collect()),
            CostValues::I64(all) => Some(all.clone()),
            _ => None,
        };
        if let [Some(supply), Some(demand)] = sides.each_ref().map(whole) {
            return Self::Whole { units: [supply, demand], decimals: 0 };
        }
        let has_single = sides.iter().any(|side| matches!(side, CostValues::F32(_)));
        let sides = sides.map(CostValues::into_reals);
        let decimals = sides.iter().flatten().try_fold(0, |most, &amount| Some(typed(amount)?.1.max(most)));
        let adds_up = |&decimals: &u32| {
            sides.iter().any(|side| side.iter().sum::<f64>() * 10f64.powi(decimals as i32) < MOST_MOVED)
        };
        match decimals.filter(adds_up) {
            Some(decimals) => {
                // An amount that saturates is more than all that is moved, and so is no limit.
                let scaled = |(units, own): (i64, u32)| units.saturating_mul(10i64.pow(decimals - own));
                let units = sides.map(|side| side.into_iter().filter_map(typed).map(scaled).collect());
                Self::Whole { units, decimals }
            }
            None if has_single && sides.iter().all(|side| side.iter().sum::<f64>() > LEAST_SINGLE_TOTAL) => {
                Self::Single(sides)
            }
            None => Self::Double(sides),
        }
    }

    pub fn decimals(&self) -> u32 {
        if let Self::Whole { decimals, .. } = *self { decimals } else { 0 }
    }
}

/// An amount as whole units and its own number of decimals, if it is short enough to have been typed.
fn typed(amount: f64) -> Option<(i64, u32)> {
    (0..=MOST_DECIMALS).find_map(|decimals| {
        let scale = 10f64.powi(decimals as i32);
        let units = (amount * scale).round();
        (amount.is_infinite() || (units <= MOST_UNITS && units / scale == amount))
            .then_some((units as i64, decimals))
    })
}
