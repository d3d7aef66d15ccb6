//! A multidimensional assignment of noisy views, from the points to the groups and the bound.

use std::collections::BTreeMap;
use std::time::Duration;

use tutte::{
    Control, Device, MultiAssignment, MultiBound, MultiCosts, MultiOptions, Tensor, check_multi_assignment,
    multi_assign,
};

use super::{Input, Job, Prepared, SEED, Size};
use crate::measure::timed;
use crate::{Result, views};

const NOISE: f64 = 0.3;

/// The time is that to prove this gap. A slower device returns what it has at the limit.
const GAP: f64 = 0.02;
const TIME_LIMIT: Duration = Duration::from_secs(280);

struct Solve {
    costs: MultiCosts<f32>,
    answer: Option<MultiAssignment<f32>>,
}

impl Job for Solve {
    fn run(&mut self) -> Result<()> {
        let options = MultiOptions::default().gap(GAP).control(Control::default().time_limit(TIME_LIMIT));
        self.answer = Some(multi_assign(&self.costs, &options)?);
        Ok(())
    }

    fn check(&self) -> Result<bool> {
        let Some(answer) = &self.answer else {
            return Ok(false);
        };
        Ok(check_multi_assignment(&self.costs, answer)?.is_none())
    }

    fn quality(&self) -> BTreeMap<&'static str, f64> {
        let gain = |answer: &MultiAssignment<f32>| {
            Some(f64::from(answer.lower_bound / answer.pairwise_bound?) - 1.0)
        };
        let figures =
            self.answer.iter().flat_map(|answer| [("gap", Some(answer.gap)), ("gain", gain(answer))]);
        figures.filter_map(|(name, value)| Some((name, value?))).collect()
    }
}

fn load(device: &Device, sets: usize, items: usize) -> Result<MultiCosts<f32>> {
    let points = Tensor::from_shape(device, &[sets, items, 2], &views(sets, items, NOISE, SEED)?)?;
    Ok(MultiCosts::euclidean(&points)?)
}

pub(super) fn prepare(device: &Device, size: Size) -> Result<Prepared> {
    let side = size.root(4, [6, 50, 500]);
    // Four sets of the same size launch the same kernels.
    let few = load(device, 4, side)?;
    let ((), compile) = timed(device, || {
        let brief = |bound| MultiOptions::default().bound(bound).rounds(1).restarts(0);
        [MultiBound::Ascent, MultiBound::Subgradient, MultiBound::Streaming]
            .into_iter()
            .try_for_each(|bound| Ok(multi_assign(&few, &brief(bound)).map(drop)?))
    })?;
    let (job, points) = (Solve { costs: load(device, side, side)?, answer: None }, (side * side) as u64);
    let work = (points * (points - side as u64) / 2, "variables");
    let input = Input { words: format!("{side} views of {side} points"), bytes: 8 * points, work };
    let once = BTreeMap::from([("compile", compile)]);
    Ok(Prepared { once, is_long: true, ..Prepared::new(device, job, input) })
}
