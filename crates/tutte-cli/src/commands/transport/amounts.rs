//! Supplies and demands in one type. Short decimals become whole units, so that they add up as they do on paper.

use tutte_io::CostValues;

/// The most decimals, and the most units of one amount, that are taken as typed and not as a float's digits.
const MOST_DECIMALS: u32 = 9;
const MOST_UNITS: f64 = 1e12;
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
        let units = |amount: f64, decimals: u32| (amount * 10f64.powi(decimals as i32)).round();
        let is_exact = |amount: f64, decimals: u32| {
            let units = units(amount, decimals);
            amount.is_infinite() || (units <= MOST_UNITS && units / 10f64.powi(decimals as i32) == amount)
        };
        let are_exact = |&decimals: &u32| sides.iter().flatten().all(|&amount| is_exact(amount, decimals));
        // A million million units for each of a million places would not add up.
        let adds_up = |&decimals: &u32| sides.iter().any(|side| units(side.iter().sum(), decimals) < 1e18);
        match (0..=MOST_DECIMALS).find(are_exact).filter(adds_up) {
            Some(decimals) => {
                let units =
                    sides.map(|side| side.into_iter().map(|amount| units(amount, decimals) as i64).collect());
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
