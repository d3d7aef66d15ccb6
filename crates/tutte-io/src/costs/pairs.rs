//! Puts listed pairs in order, whatever format listed them.

use rayon::prelude::*;

use super::CostData;
use crate::error::{ErrorKind, Fault};
use crate::number::Number;

/// A pair that is listed twice: its places in the list, and its costs there, of which none is a forbidding one.
pub(super) struct Repeat {
    pub places: [usize; 2],
    costs: [Option<Number>; 2],
}

impl Repeat {
    /// The fault of the later place. `earlier` says where the other is, such as "line 3".
    pub fn fault(&self, pair: &str, earlier: &str) -> Fault {
        let [first, second] = self.costs.map(|cost| match cost {
            Some(Number::Whole(cost)) => cost.to_string(),
            Some(Number::Real(cost)) => cost.to_string(),
            None => "inf".to_owned(),
        });
        Fault(
            ErrorKind::Ambiguous,
            format!("the pair {pair} costs {second} here, but {first} in {earlier}; list it once"),
        )
    }
}

impl CostData {
    /// Makes its values the sparse costs of these `pairs`, and leaves out the forbidden ones. A pair may be repeated only with costs
    /// that `agree`.
    pub(super) fn into_sparse(
        self,
        shape: [usize; 2],
        pairs: &[[u32; 2]],
        agree: fn(&Option<Number>, &Option<Number>) -> bool,
    ) -> Result<Self, Repeat> {
        let cost = |place: u32| {
            self.forbidden.binary_search(&place).is_err().then(|| self.values.get(place as usize))
        };
        let mut listed: Vec<([u32; 2], u32)> = pairs.iter().copied().zip(0..).collect();
        listed.par_sort_unstable();
        let repeats =
            listed.windows(2).filter(|both| both[0].0 == both[1].0).map(|both| [both[0].1, both[1].1]);
        if let Some(places) =
            repeats.filter(|&[one, other]| !agree(&cost(one), &cost(other))).min_by_key(|places| places[1])
        {
            return Err(Repeat { places: places.map(|place| place as usize), costs: places.map(cost) });
        }
        listed.dedup_by_key(|(pair, _)| *pair);
        let (pairs, places): (Vec<_>, Vec<_>) =
            listed.into_iter().filter(|&(_, place)| cost(place).is_some()).unzip();
        Ok(Self {
            shape: shape.to_vec(),
            pairs: Some(pairs),
            values: self.values.taken(&places),
            forbidden: Vec::new(),
            ..self
        })
    }
}
