//! The objective value of a solution, in the caller's costs.

use super::plan::pairs_of;
use super::problem::MultiProblem;
use crate::costs::Number;
use crate::device::threads::share_out;

/// The costs that a thread adds up at a time: some milliseconds of work.
const BILLED_AT_ONCE: usize = 1 << 18;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Objective {
    /// The number of forbidden pairs of items in the solution. The other fields leave those pairs out.
    pub forbidden: usize,
    pub total: Number,
    /// The total less the [`Bases`](super::bases::Bases), as a compensated sum whose rounding error is in `lost`.
    pub above: Number,
    lost: f64,
    /// The greatest reduced cost of any pair of items in the solution.
    pub most: Number,
}

impl Objective {
    /// Evaluates a solution. It sums in pieces that depend on the problem alone, so every host rounds alike.
    pub fn of(problem: &MultiProblem, solution: &[u32]) -> Self {
        let each = BILLED_AT_ONCE.div_ceil((solution.len() / problem.sets).max(1));
        let mut bills = vec![Self::empty(problem); problem.pairs().div_ceil(each)];
        share_out(bills.iter_mut().enumerate(), |pieces| {
            for (piece, objective) in pieces {
                // Summing each pair of sets on its own keeps the rounding error small.
                let pairs = pairs_of(problem.sets).enumerate().skip(piece * each).take(each);
                *objective =
                    pairs.map(|pair| Self::of_pair(problem, solution, pair)).fold(*objective, Self::and);
            }
        });
        bills.into_iter().fold(Self::empty(problem), Self::and)
    }

    pub fn is_better_than(&self, other: &Self) -> bool {
        let saved = (other.above - self.above).real() + (other.lost - self.lost);
        self.forbidden < other.forbidden || (self.forbidden == other.forbidden && saved > 0.0)
    }

    fn empty(problem: &MultiProblem) -> Self {
        let zero = problem.zero();
        Self { forbidden: 0, total: zero, above: zero, lost: 0.0, most: zero }
    }

    fn of_pair(problem: &MultiProblem, solution: &[u32], (pair, sets): (usize, [usize; 2])) -> Self {
        let (groups, empty) = (solution.len() / problem.sets, Self::empty(problem));
        let [from, to] = sets.map(|set| &solution[set * groups..][..groups]);
        let one = |(&i, &j): (&u32, &u32)| match problem.cost(pair, sets, [i as usize, j as usize]) {
            cost if cost.forbids() => Self { forbidden: 1, ..empty },
            total => {
                let above = problem.above(total, pair, [i as usize, j as usize]);
                Self { total, above, most: above, ..empty }
            }
        };
        from.iter().zip(to).map(one).fold(empty, Self::and)
    }

    #[inline]
    fn and(self, other: Self) -> Self {
        let (above, lost) = self.above.two_sum(other.above);
        Self {
            forbidden: self.forbidden + other.forbidden,
            total: self.total + other.total,
            above,
            lost: self.lost + other.lost + lost,
            most: if other.most > self.most { other.most } else { self.most },
        }
    }
}
