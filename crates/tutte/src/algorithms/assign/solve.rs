//! The host loop of a linear assignment: it initialises, runs Jonker-Volgenant passes, and writes the answer.

use cubecl::prelude::Numeric;
use tutte_kernels::algorithms::assign::columns::ScratchLaunch;
use tutte_kernels::algorithms::assign::ends::{self, SideLaunch};
use tutte_kernels::algorithms::assign::paths::{self, SAVED, SavedLaunch};
use tutte_kernels::algorithms::assign::{Exit, MatchingLaunch, PassLaunch, report, status};

use super::range::WorkingRange;
use super::sample::with_sampled_start;
use super::tuning;
use super::{AssignMethod, AssignStatus, forest, scaling};
use crate::call::Call;
use crate::costs::{CostView, Number, Stack, far, side_shapes};
use crate::device::{Buffer, Paced, Portable, run};
use crate::ops::read_finite;
use crate::tensor::View;
use crate::{Device, ElementType, Error, Result, SearchStatus};

/// A cold start's duals stay within this many times the costs' magnitude, unless pairs are forbidden.
const DUAL_RANGE: f64 = 3.0;

/// The options, with the total's type as a run-time value.
pub(super) struct SolveOptions {
    pub total: ElementType,
    pub maximize: bool,
    pub limit: Option<Number>,
    pub partial: bool,
    pub saturate: bool,
    pub warm_start: Option<[View; 2]>,
    pub method: AssignMethod,
}

/// The answer's buffers. Each array of two holds the rows' buffer and then the columns'.
pub(super) struct Solved {
    pub mates: [Buffer; 2],
    pub duals: [Buffer; 2],
    pub totals: Buffer,
    pub statuses: Buffer,
}

/// A solve under way.
pub(super) struct Solver<'a> {
    pub stack: &'a Stack,
    pub terms: WorkingRange,
    pub cost_view: CostView,
    duals: Buffer,
    mates: Buffer,
    statuses: Buffer,
    reports: Buffer,
    /// The count of unfinished problems among the reports, as last read.
    unfinished: u32,
    /// A handle whose cubes suit one problem, and the columns that each unit takes at a time.
    narrow: Device,
    lanes: usize,
}

pub(super) fn solve(stack: &Stack, question: &SolveOptions, call: &Call) -> Result<Solved> {
    let terms = stack.device().exclusive(|| WorkingRange::new(stack, question))?;
    if !terms.fits {
        warm_duals(stack.device(), &stack.view.shape, question)?;
        return scaling::solve(stack, question, &terms, None, call);
    }
    let started = with_sampled_start(stack, question, &terms, call)?;
    let (solved, loss) = attempt(stack, started.as_ref().unwrap_or(question), terms, call)?;
    if loss.is_tiny || terms.has_tiny_limit() {
        scaling::solve(stack, question, &terms, None, call)
    } else if loss.is_coarse {
        scaling::solve(stack, question, &terms, Some(&solved), call)
    } else {
        Ok(solved)
    }
}

/// Where floats may have lost their precision.
#[derive(Default)]
pub(super) struct PrecisionLoss {
    /// Some problem is coarse: outliers among the costs or the warm duals may have cancelled its small costs.
    is_coarse: bool,
    /// Some matched cost is tiny, or zero.
    is_tiny: bool,
}

/// Solves once in the working type `terms.work`, and reports any loss of precision.
pub(super) fn attempt(
    stack: &Stack,
    question: &SolveOptions,
    terms: WorkingRange,
    call: &Call,
) -> Result<(Solved, PrecisionLoss)> {
    let device = stack.device();
    let mut solver = device.exclusive(|| Solver::new(stack, terms, question))?;
    let stopped = solver.run(question.method, question.warm_start.is_some(), call)?;

    device.exclusive(|| {
        let solved = solver.finish(question.total, stopped)?;
        if solver.cancelled_bits() == 0 {
            return Ok((solved, PrecisionLoss::default()));
        }
        let reports = solver.reports.to_vec::<u32>()?;
        let [is_coarse, is_tiny] = [report::COARSE, report::TINY].map(|place| reports[place] != 0);
        Ok((solved, PrecisionLoss { is_coarse, is_tiny }))
    })
}

/// Validates and copies a warm start's row duals and column duals.
pub(super) fn warm_duals(device: &Device, shape: &[usize], question: &SolveOptions) -> Result<Vec<Buffer>> {
    let sides = question.warm_start.iter().flatten().zip(side_shapes(shape));
    let read = |((given, shape), what): ((&View, Vec<usize>), _)| {
        device.require_same(given.buffer.device())?;
        if given.shape != shape {
            let (expected, found) = (format!("{shape:?}"), given.shape.clone());
            return Err(Error::Shape { what: "a tensor of duals", expected, found });
        }
        read_finite(what, given)
    };
    sides.zip(["the dual of row", "the dual of column"]).map(read).collect()
}

impl<'a> Solver<'a> {
    fn new(stack: &'a Stack, terms: WorkingRange, question: &SolveOptions) -> Result<Self> {
        let (device, [problems, rows, columns]) = (stack.device(), stack.shape());
        let (units, lanes) = tuning::assign_shape(rows.max(columns), device);
        let places = problems * (rows + columns);
        let solver = Self {
            stack,
            terms,
            cost_view: CostView {
                negated: question.maximize,
                gated: terms.is_gated,
                flips_squares: stack.lies_by_columns(),
            },
            duals: Buffer::new(device, terms.work, places)?,
            mates: Buffer::new(device, ElementType::I32, places)?,
            statuses: Buffer::new(device, ElementType::U32, problems)?,
            reports: Buffer::new(device, ElementType::U32, report::LEN)?,
            unfinished: 0,
            narrow: device.with_units(units),
            lanes,
        };
        run!(
            device,
            device.shape().tiles(places.max(problems).max(report::LEN)),
            ends::start_matching(
                solver.matching(),
                solver.statuses.arg(),
                solver.reports.arg(),
                device.shape(),
                terms.work.storage()
            )
        )?;
        for (side, given) in warm_duals(device, &stack.view.shape, question)?.into_iter().enumerate() {
            let range = DUAL_RANGE * terms.magnitude;
            let [least, most] = [-range, if solver.matches_all() { range } else { 0.0 }]
                .map(|end| question.total.scalar(end));
            run!(
                device,
                given.tiles(),
                ends::take_duals(
                    given.arg(),
                    least,
                    most,
                    side * problems * rows,
                    solver.duals.arg(),
                    question.maximize,
                    device.shape(),
                    [given.storage(), terms.work.storage()]
                )
            )?;
        }
        Ok(solver)
    }

    /// Whether every row and column is to be matched, so that no dual is required to be zero.
    fn matches_all(&self) -> bool {
        let is_square = |problem| self.stack.size(problem)[0] == self.stack.size(problem)[1];
        let to_ask = if self.stack.is_ragged() { self.statuses.len() } else { 1 };
        self.terms.exit == Exit::Never && (0..to_ask).all(is_square)
    }

    pub fn matching<T: Numeric>(&self) -> MatchingLaunch<T, Portable> {
        MatchingLaunch::new(self.duals.arg(), self.mates.arg())
    }

    /// The bits of matched costs that cancellation against large duals may take. It leaves 14 in f32 and 33 in f64.
    fn cancelled_bits(&self) -> u32 {
        match self.terms.work {
            ElementType::F32 => 10,
            ElementType::F64 => 20,
            _ => 0,
        }
    }

    fn run(&mut self, method: AssignMethod, warm: bool, call: &Call) -> Result<SearchStatus> {
        if method == AssignMethod::WholeDevice {
            // The forest reads along columns and the cubes along rows. Only a full square matching
            // can change sides between them.
            self.cost_view.flips_squares ^= true;
            for problem in 0..self.statuses.len() {
                let status =
                    forest::grow(self, problem, &call.of_part(problem..problem + 1, self.statuses.len()))?;
                if status != SearchStatus::Complete {
                    return Ok(status);
                }
            }
            self.cost_view.flips_squares ^= self.terms.exit == Exit::Never;
        }
        let reduces = method == AssignMethod::Batched && !warm && self.terms.exit == Exit::Never;
        // After a warm start, a column may end free and yet priced below zero. A pass from the columns'
        // side, each with an exit at zero, then finds it a row or raises it.
        let repairs = warm && !self.matches_all();
        let first =
            Pass { exit: self.terms.exit, limit: self.terms.limit, reduces, reversed: false, last: !repairs };
        match self.pass(&first, call)? {
            SearchStatus::Complete if repairs => self.pass(
                &Pass {
                    exit: Exit::AtLimit,
                    limit: Number::Real(0.0),
                    reduces: false,
                    reversed: true,
                    last: true,
                },
                call,
            ),
            status => Ok(status),
        }
    }

    fn pass(&mut self, pass: &Pass, call: &Call) -> Result<SearchStatus> {
        let Self { stack, terms, lanes, .. } = *self;
        let (device, [problems, rows, columns], work) = (&self.narrow.clone(), stack.shape(), terms.work);
        let stride = rows.max(columns).div_ceil(lanes).max(1);
        let scratch = |element, saved| {
            let side = || Buffer::new(device, element, problems * stride * lanes);
            Result::Ok([side()?, side()?, Buffer::new(device, element, problems * saved)?])
        };
        // A step is charged for its scan, and for its share of updating the prices and flipping the path.
        let (step_cost, shorter) = (2 * (stride / device.shape().units) + 4, rows.min(columns));
        let searches = if pass.reversed { rows.max(columns) } else { shorter };
        let (most_steps, units) = ((searches * (shorter + 6) * step_cost) as u64, device.shape().units);
        // The first launch allocates, which spares a small batch one turn on the device's thread.
        let (mut kept, mut running) = (None, problems);
        let mut launch = || {
            let pace = device.pace(Paced::Augment, running * units, device.wave_budget().into());
            let resumes = kept.is_some();
            let [costs, numbers] = match &kept {
                Some(buffers) => buffers,
                None => kept.insert([scratch(work, SAVED.1)?, scratch(ElementType::I32, SAVED.0)?]),
            };
            let settings = PassLaunch::new(
                far(work),
                pass.limit.scalar(work),
                work.scalar(terms.least),
                pass.reduces.into(),
                pass.reversed.into(),
                self.cancelled_bits(),
                if pass.last { status::OPTIMAL } else { status::OPEN },
                pace.steps as u32,
                step_cost as u32,
                pass.exit,
            );
            let [prices, distances, saved_costs] = costs.each_ref().map(Buffer::arg);
            let [tags, origins, saved_numbers] = numbers.each_ref().map(Buffer::arg);
            run!(
                device,
                problems,
                paths::augment_each(
                    lanes,
                    stack.arg(self.cost_view),
                    settings,
                    self.matching(),
                    ScratchLaunch::new(prices, distances, tags, origins, stride),
                    SavedLaunch::new(saved_numbers, saved_costs, resumes.into()),
                    self.statuses.arg(),
                    self.reports.arg(),
                    device.shape(),
                    [stack.view.buffer.storage(), work.storage()]
                )
            )?;
            if most_steps < pace.steps {
                return Ok(true);
            }
            let unfinished = self.reports.to_vec::<u32>()?[report::UNFINISHED];
            running = unfinished.wrapping_sub(std::mem::replace(&mut self.unfinished, unfinished)) as usize;
            pace.finish(running * units);
            Ok(running == 0)
        };
        call.run(1, 1, |_| device.exclusive(&mut launch))
    }

    fn finish(&self, total: ElementType, stopped: SearchStatus) -> Result<Solved> {
        let Self { stack, terms, narrow, statuses, .. } = self;
        let (device, [problems, rows, columns]) = (stack.device(), stack.shape());
        let sides = |element| {
            Result::Ok([
                Buffer::new(device, element, problems * rows)?,
                Buffer::new(device, element, problems * columns)?,
            ])
        };
        let (mates, duals) = (sides(ElementType::I32)?, sides(total)?);
        let totals = Buffer::new(device, total, problems)?;
        let stopped = if stopped == SearchStatus::TimeLimit {
            AssignStatus::TimeLimit
        } else {
            AssignStatus::Cancelled
        };
        run!(
            narrow,
            problems,
            ends::write_answers(
                1,
                stack.arg(self.cost_view),
                self.matching(),
                stopped as u32,
                Number::Real(terms.tiny).scalar(total),
                statuses.arg(),
                SideLaunch::new(mates[0].arg(), duals[0].arg()),
                SideLaunch::new(mates[1].arg(), duals[1].arg()),
                totals.arg(),
                self.reports.arg(),
                self.cancelled_bits(),
                terms.tiny > 0.0,
                narrow.shape(),
                [stack.view.buffer.storage(), terms.work.storage(), total.storage()]
            )
        )?;
        Ok(Solved { mates, duals, totals, statuses: statuses.clone() })
    }
}

/// The host's copy of the kernel's [`Pass`](tutte_kernels::algorithms::assign::Pass) settings.
struct Pass {
    exit: Exit,
    limit: Number,
    reduces: bool,
    reversed: bool,
    last: bool,
}
