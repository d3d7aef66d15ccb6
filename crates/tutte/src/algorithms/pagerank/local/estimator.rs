//! The Monte Carlo estimator of PageRank scores.
//!
//! Let a walk start from the teleport distribution, end at a dangling vertex, and otherwise go on with probability d.
//! With y(v) its expected visits to v, times 1 − d, a score is y(v) ÷ S, where S is the sum of all y. S is known unless
//! an edge leads to a dangling vertex. In that case S is estimated first, with a part of the error and of the risk.

use crate::call::Outcome;
use tutte_kernels::algorithms::pagerank::walks::{VISITS, WALKS};

use super::context::WalkContext;
use super::interval::NEGLIGIBLE;
use super::push::Push;
use super::walks::{Estimand, Walks};
use super::{ScoreEstimate, WalkStrategy};

/// S's part of the risk that an interval misses, and the parts of the relative error that it may get.
const TOTAL_RISK: f64 = 1.0 / 8.0;
const TOTAL_PARTS: [f64; 4] = [0.125, 0.25, 0.5, 0.75];

/// A vertex takes about this many steps and pushes, times √edges ÷ its relative error. It was 25 to 47 on directed
/// R-MAT 20, and S costs up to twice its estimate.
const VERTEX_COST: f64 = 15.0;

/// Under a time limit, coarse passes come first. Each has `COARSER` times the next one's error, up to `COARSEST`.
const COARSER: f64 = 4.0;
const COARSEST: f64 = 0.5;

/// Walks may cost this many times the pushes so far, plus `FREE_BATCHES`, before a deeper push is the better buy.
const WALKS_PER_PUSH: f64 = 1.0;
const FREE_BATCHES: f64 = 64.0;

pub(super) struct Estimator<'a> {
    pub context: WalkContext<'a>,
    vertices: &'a [u32],
    /// Each vertex's y, and S.
    visits: Vec<ScoreEstimate>,
    total: ScoreEstimate,
    /// The scores by the last whole pass, if there has been one.
    earlier: Vec<ScoreEstimate>,
}

impl<'a> Estimator<'a> {
    pub fn new(context: WalkContext<'a>, vertices: &'a [u32]) -> Self {
        let (visits, total) = Self::unknown(&context, vertices.len());
        Self { context, vertices, visits, total, earlier: Vec::new() }
    }

    /// The y and S before any work.
    fn unknown(context: &WalkContext<'_>, count: usize) -> (Vec<ScoreEstimate>, ScoreEstimate) {
        let jump = 1.0 - context.damping();
        let least = if context.teleport.weights.is_none() { jump / context.teleport.total } else { 0.0 };
        (
            vec![ScoreEstimate { score: least, low: least, high: 1.0 }; count],
            ScoreEstimate { score: 1.0, low: jump, high: 1.0 },
        )
    }

    /// The relative error that rounding in f32 may add to a score.
    fn rounding(&self) -> f64 {
        1e-5 + 5e-7 / (1.0 - self.context.damping())
    }

    /// The scores, as far as they are known.
    pub fn estimates(&self) -> Vec<ScoreEstimate> {
        let (total, rounding) = (self.total, self.rounding());
        let score = |visits: &ScoreEstimate| {
            // A push rounds its residuals down, by far less than `NEGLIGIBLE`.
            let high = (visits.high / total.low * (1.0 + rounding) + NEGLIGIBLE / 8.0).min(1.0);
            let low = (visits.low / total.high * (1.0 - rounding)).min(high);
            ScoreEstimate { score: (visits.score / total.score).max(low).min(high), low, high }
        };
        let mut scores: Vec<_> = self.visits.iter().map(score).collect();
        for (own, earlier) in scores.iter_mut().zip(&self.earlier) {
            if earlier.high - earlier.low < own.high - own.low {
                *own = *earlier;
            }
        }
        scores
    }

    /// Runs the passes. The last reuses nothing from the others, so a time limit that is not reached changes no score.
    pub fn run(&mut self) -> Outcome<()> {
        let wanted = self.context.options.relative_error.max(2.0 * self.rounding());
        let passes =
            if self.context.call.has_time_limit() { (COARSEST / wanted).log(COARSER) as i32 } else { 0 };
        let allowance = self.context.allowance;
        for coarseness in (1..=passes).rev() {
            self.pass(wanted * COARSER.powi(coarseness), false)?;
            self.earlier = self.estimates();
            ((self.visits, self.total), self.context.allowance) =
                (Self::unknown(&self.context, self.vertices.len()), allowance);
        }
        self.pass(wanted, true).map(|()| self.earlier.clear())
    }

    /// The part of the error for S that seems to cost least in all.
    fn total_part(&self, error: f64) -> f64 {
        let pushing = VERTEX_COST
            * self.vertices.len() as f64
            * (self.context.walk_graph.incoming.edges() as f64).sqrt();
        let cost = |part: f64| {
            (part * error).powi(-2) / (1.0 - self.context.damping()) + pushing / ((1.0 - part) * error)
        };
        TOTAL_PARTS
            .into_iter()
            .fold(TOTAL_PARTS[0], |best, part| if cost(part) < cost(best) { part } else { best })
    }

    fn pass(&mut self, error: f64, is_last: bool) -> Outcome<()> {
        let (options, rounding) = (self.context.options, self.rounding());
        // The factor by which the lower end may fall short. An accuracy near the rounding cannot be had.
        let room = (1.0 + error) * (1.0 - 1.01 * rounding);
        let risk = self.find_total(1.0 - options.confidence, self.total_part(error) * (room - 1.0))?;
        let ScoreEstimate { score, low, high } = self.total;
        let walks = Walks::new(&self.context, risk, 1.0 - (high / score).max(score / low) / room);
        let is_backward = self.context.walk_graph.is_bounded
            && self.context.teleport.weights.is_none()
            && options.uses(WalkStrategy::UniformTransitions);
        let most = if is_backward { self.context.tuning.walk_cubes } else { Push::width(&self.context)? };
        let width = self.vertices.len().div_ceil(self.vertices.len().div_ceil(most));
        for first in (0..self.vertices.len()).step_by(width) {
            self.context.progress = if is_last { first as f64 / self.vertices.len() as f64 } else { 0.0 };
            let targets = &self.vertices[first..self.vertices.len().min(first + width)];
            if is_backward {
                self.walk_backward(first, targets, walks)
            } else {
                self.push_and_walk(first, targets, walks)
            }?;
        }
        Ok(())
    }

    /// Computes or estimates S. Returns the risk that is left for the vertices.
    fn find_total(&mut self, risk: f64, relative: f64) -> Outcome<f64> {
        let (teleport, damping) = (&self.context.teleport, self.context.damping());
        if !self.context.walk_graph.has_dead_ends || teleport.live_share == 0.0 {
            self.total = ScoreEstimate::around(1.0 - damping * (1.0 - teleport.live_share), 0.0);
            return Ok(risk);
        }
        let [known, factor] =
            [1.0 - teleport.walked_share, teleport.walked_share].map(|share| share * (1.0 - damping));
        let goal = Estimand { name: [VISITS, 0], subject: VISITS, scale: 1.0, known, factor };
        Walks::new(&self.context, TOTAL_RISK * risk, relative).take(
            &mut self.context,
            &[goal],
            |_, total| {
                self.total = ScoreEstimate { low: total.low.max(1.0 - damping).min(total.score), ..total };
            },
        )?;
        Ok((1.0 - TOTAL_RISK) * risk)
    }

    /// Estimates y by backward walks. A walk back from v has the weight in-degree(v) ÷ out-degree(u), or less, at u.
    fn walk_backward(&mut self, first: usize, targets: &[u32], walks: Walks<'_>) -> Outcome<()> {
        let (walk_graph, damping) = (&self.context.walk_graph, self.context.damping());
        let (degrees, known) = (
            walk_graph.device().exclusive(|| walk_graph.in_degrees(targets))?,
            (1.0 - damping) / self.context.teleport.total,
        );
        let goal = |(&target, degree): (&u32, u32)| {
            let degree = f64::from(degree);
            Estimand {
                name: [target, 0],
                subject: target,
                scale: degree.recip(),
                known,
                factor: known * damping * degree,
            }
        };
        let goals: Vec<_> = targets.iter().zip(degrees).map(goal).collect();
        Walks { is_backward: true, ..walks }
            .take(&mut self.context, &goals, |at, visits| self.visits[first + at] = visits)
            .map(drop)
    }

    /// After a push, y(v) is what is known plus the sum of y(u) × residual(u), which forward walks sample (Lofgren and
    /// others, 2016). Smaller residuals take fewer walks, so the push goes on until both cost about the same.
    fn push_and_walk(&mut self, first: usize, targets: &[u32], walks: Walks<'_>) -> Outcome<()> {
        let (device, context) = (&self.context.walk_graph.device().clone(), &mut self.context);
        let (mut push, mut is_open) =
            (device.exclusive(|| Push::new(context, targets))?, vec![true; targets.len()]);
        let (jump, mut pushes_each) = (1.0 - context.damping(), 0.0);
        for depth in 1.. {
            let open: Vec<usize> = (0..targets.len()).filter(|&column| is_open[column]).collect();
            if open.is_empty() {
                break;
            }
            let before = context.work.pushes;
            let level = push.deepen(context, &is_open)?;
            pushes_each += (context.work.pushes - before) as f64 / open.len() as f64;
            let goal = |&column: &usize| {
                let [known, greatest] = level[column];
                let factor = jump * context.teleport.walked_share * greatest;
                // The y add up to at most 1, so this holds without any walk.
                self.visits[first + column] =
                    ScoreEstimate { score: known, low: known, high: known + greatest };
                Estimand {
                    name: [targets[column], depth],
                    subject: column as u32,
                    scale: greatest.recip(),
                    known,
                    factor,
                }
            };
            let goals: Vec<_> = open.iter().map(goal).collect();
            let worthy = FREE_BATCHES + WALKS_PER_PUSH * pushes_each * jump / WALKS as f64;
            let most_batches = if push.can_deepen() { worthy } else { f64::INFINITY };
            let walks = Walks { residuals: Some(&push.residuals), most_batches, ..walks };
            let are_narrow =
                walks.take(context, &goals, |at, visits| self.visits[first + open[at]] = visits)?;
            open.iter().zip(are_narrow).for_each(|(&column, is_narrow)| is_open[column] = !is_narrow);
        }
        Ok(())
    }
}

/// Only a graph of many millions of edges would need several frontiers.
#[cfg(feature = "cpu")]
#[test]
fn several_frontiers_push_as_one_does() {
    use crate::call::Call;
    use crate::{Control, Device, Graph, LocalPageRankOptions, Tensor};

    let ends: Vec<u32> =
        (1..20_000u32).flat_map(|edge| [edge / 4, edge * edge / 7 % (1 + edge / 4)]).collect();
    let edges = Tensor::from_shape(&Device::cpu().unwrap(), &[ends.len() / 2, 2], &ends).unwrap();
    let graph = Graph::from_edges(&edges.transposed(), None).unwrap();
    let (options, call) = (LocalPageRankOptions::default(), Call::new(&Control::default()));
    let [one, four] = [usize::MAX / 8, graph.edge_count()].map(|frontier_edges| {
        let mut context = WalkContext::new(&graph, &options, f64::INFINITY, &call).unwrap();
        context.tuning.frontier_edges = frontier_edges;
        let mut estimator = Estimator::new(context, &[30, 100, 300, 1000]);
        assert!(estimator.run().is_ok());
        (estimator.estimates(), estimator.context.work.pushes)
    });
    assert!(one.1 > 1000 && one == four, "{one:?} {four:?}");
}
