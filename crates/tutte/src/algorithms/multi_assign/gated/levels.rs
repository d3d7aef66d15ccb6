//! The gains of gated pairs as whole numbers, called *levels*.

use crate::ElementType;
use crate::costs::{Number, is_whole};

/// The bits of the greatest gain as a level. The sums of a move then stay below 2⁵⁷.
pub(super) const LEVEL_BITS: i32 = 38;
/// A price counts for at most so many times the costs' range, which is enough to put more pairs before cheaper ones.
const PRICE_RANGES: i128 = 1 << 14;
/// A cost is an outlier if it is so many times further from the median than the usual ones are.
const OUTLIER_RATIO: i128 = 1 << 10;

/// A pair of items and its cost.
pub(super) type Listed = ([u32; 2], Number);

pub(super) fn is_joined(groups: &[u32], [one, other]: [u32; 2]) -> bool {
    groups[one as usize] == groups[other as usize]
}

/// What joining each pair adds to the total. A pair is left out if it costs more than an item's other pairs could gain.
pub(super) fn levels(
    listed: &[Listed],
    price: Number,
    horizon: usize,
    total: ElementType,
) -> Vec<([u32; 2], i64)> {
    let (costs, limit) = (listed.iter().map(|own| own.1), price + price);
    let least = costs.clone().reduce(Number::min).unwrap_or(price);
    let Some(most) = costs.filter(|&cost| cost < limit).reduce(Number::max) else { return Vec::new() };
    // Lowering a huge price keeps the costs apart, and each pair on its side of the limit.
    let lowered = most + (most - least) * Number::Whole(PRICE_RANGES);
    let lowered = if most > least { limit.min(lowered) } else { limit };
    let added = |cost: Number| if cost < limit { cost - lowered } else { cost - limit };
    let greatest = lowered - least;
    let position = (greatest.top_bit() - LEVEL_BITS).max(if is_whole(total) { 0 } else { i32::MIN });
    let all = listed.iter().map(|&(pair, cost)| (pair, added(cost)));
    let kept = all.filter(|&(_, added)| added <= greatest * Number::Whole(2 * horizon as i128));
    kept.map(|(pair, mut added)| (pair, added.take_bits_from(position) as i64)).collect()
}

/// The pairs without the costly outliers that `groups` avoid, and with the other outliers brought near the costs that they pay. There
/// are none if no outlier is worth its price.
pub(super) fn without_outliers(listed: &[Listed], groups: &[u32], price: Number) -> Option<Vec<Listed>> {
    let median = |mut all: Vec<Number>| {
        let middle = all.len().checked_sub(1)? / 2;
        Some(*all.select_nth_unstable_by(middle, |one, other| one.real().total_cmp(&other.real())).1)
    };
    let paid = || listed.iter().filter(|own| is_joined(groups, own.0)).map(|own| own.1);
    let centre = median(paid().collect())?;
    let deviation = |cost: Number| (cost != centre).then(|| cost.max(centre) - cost.min(centre));
    let usual = median(paid().filter_map(deviation).collect())
        .or_else(|| listed.iter().filter_map(|own| deviation(own.1)).reduce(Number::min))?;
    let reach = usual * Number::Whole(OUTLIER_RATIO);
    let (low, high) = (centre - reach, centre + reach);
    let has_outliers = listed.iter().any(|&(_, cost)| cost < low || (high < cost && cost < price + price));
    let kept = listed.iter().filter(|own| own.1 <= high || is_joined(groups, own.0));
    has_outliers.then(|| kept.map(|&(pair, cost)| (pair, cost.max(low).min(high))).collect())
}
