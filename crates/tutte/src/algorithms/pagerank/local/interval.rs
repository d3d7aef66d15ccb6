//! Confidence intervals from batches of walks.
//!
//! An interval's half-width, its *reach*, is Student's t over the batches, plus the most that events too rare to have
//! been seen could add. So an interval has a width even if the walks have met nothing.

use tutte_kernels::algorithms::pagerank::walks::WALKS;

use super::ScoreEstimate;

/// Fewer batches say too little about their spread.
pub(super) const LEAST_BATCHES: usize = 16;

/// An interval with at most this half-width counts as narrow, whatever the score.
pub(super) const NEGLIGIBLE: f64 = 1e-12;

impl ScoreEstimate {
    pub(super) fn around(score: f64, reach: f64) -> Self {
        Self { score, low: (score - reach).max(0.0), high: (score + reach).min(1.0).max(score) }
    }

    pub(super) fn is_within(&self, relative_error: f64) -> bool {
        let allowed = |truth: f64| (relative_error * truth).max(NEGLIGIBLE);
        self.score - self.low <= allowed(self.low) && self.high - self.score <= allowed(self.high)
    }
}

/// Welford's running statistics of batches: their count, their mean and the sum of squared deviations.
#[derive(Clone, Copy, Default)]
pub(super) struct Welford {
    pub count: f64,
    pub mean: f64,
    pub squares: f64,
}

impl Welford {
    pub fn merge(&mut self, more: Self) {
        if more.count > 0.0 {
            let (count, change) = (self.count + more.count, more.mean - self.mean);
            self.squares += more.squares.max(0.0) + change * change * self.count * more.count / count;
            (self.count, self.mean) = (count, self.mean + change * more.count / count);
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Confidence {
    pub quantile: f64,
    /// What unseen events could add to the mean of one batch.
    pub unseen: f64,
}

impl Confidence {
    /// For intervals that may miss with probability `risk`. `range` bounds what the rest of any walk is expected to
    /// add.
    pub fn new(risk: f64, range: f64) -> Self {
        let (mut low, mut high) = (0.0, 10.0);
        while high - low > 1e-6 {
            let middle = f64::midpoint(low, high);
            (low, high) =
                if libm::erfc(middle / 2f64.sqrt()) > risk { (middle, high) } else { (low, middle) };
        }
        Self { quantile: high, unseen: (2.0 / risk).ln() * range / WALKS as f64 }
    }

    /// The standard deviation of a batch, times Student's quantile by the Cornish–Fisher expansion.
    fn spread(&self, tally: Welford) -> f64 {
        let (z, freedom) = (self.quantile, tally.count - 1.0);
        let terms = [
            (z * z + 1.0) / 4.0,
            (5.0 * z.powi(4) + 16.0 * z * z + 3.0) / 96.0,
            (z * z + 3.0).powi(3) / 128.0,
        ];
        let widening = terms.iter().rev().fold(0.0, |sum, term| (sum + term) / freedom);
        z * (1.0 + widening) * (tally.squares / freedom).sqrt()
    }

    /// How far the true mean may be from the tally's, if it has enough batches to say.
    pub fn reach(&self, tally: Welford) -> Option<f64> {
        (tally.count >= LEAST_BATCHES as f64)
            .then(|| self.spread(tally) / tally.count.sqrt() + self.unseen / tally.count)
    }

    /// The number of batches that would bring the interval's half-width down to `reach`.
    pub fn batches_for(&self, tally: Welford, reach: f64) -> f64 {
        let spread = self.spread(tally);
        ((spread + (spread * spread + 4.0 * reach * self.unseen).sqrt()) / (2.0 * reach)).powi(2)
    }
}

#[test]
fn the_quantiles_are_students() {
    let tally = Welford { count: 16.0, mean: 0.0, squares: 15.0 };
    for (risk, student) in [(0.05, 2.1314), (0.001, 4.0728)] {
        assert!((Confidence::new(risk, 1.0).spread(tally) / student - 1.0).abs() < 1e-3);
    }
}
