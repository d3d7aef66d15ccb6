//! Duals that are not rounded, so that a small reduced cost is exact beside huge costs.

use crate::costs::Number;

/// Each vertex's dual, as a digit for each round of bit scaling.
#[derive(Default)]
pub(crate) struct ExactDuals {
    /// The position of each round's lowest bit, and its digits. The positions descend.
    pub rounds: Vec<(i32, Vec<i64>)>,
}

impl ExactDuals {
    /// A vertex's dual, of the kind that `zero` has.
    pub fn rounded(&self, vertex: usize, zero: Number) -> Number {
        self.rounds
            .iter()
            .fold(zero, |sum, (position, digits)| sum.plus_shifted(digits[vertex].into(), *position))
    }

    /// `cost` less the duals of `vertices`. Only the result is rounded.
    pub fn reduced(&self, mut cost: Number, vertices: &[usize]) -> Number {
        let (mut level, mut position) = (0i128, 0);
        for (next, digits) in &self.rounds {
            if level != 0 {
                // No later digit can then change the result's leading 53 bits.
                if level.unsigned_abs().ilog2() as i32 + position - next > 120 {
                    break;
                }
                level <<= position - next;
            }
            position = *next;
            level += cost.take_bits_from(position)
                - vertices.iter().map(|&vertex| i128::from(digits[vertex])).sum::<i128>();
        }
        cost.plus_shifted(level, position)
    }
}
