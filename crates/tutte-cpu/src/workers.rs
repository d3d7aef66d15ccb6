//! Spreads a launch's cubes over the cores.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::program::{Call, Fault, Program};
use crate::storage::CpuResource;

/// A launch expected to take less runs on the calling thread: waking the others costs about 15 µs.
const INLINE_SECONDS: f64 = 40e-6;

/// How many runs of cubes a thread takes from an even launch. More evens out uneven cubes.
const RUNS_PER_THREAD: u64 = 32;

/// The calling thread, and helpers for the other cores.
///
/// The pool is private: callers may be blocked on this device from every thread of rayon's global
/// pool, which would leave none to do the work.
#[derive(Debug)]
pub(crate) struct Workers {
    helpers: Option<ThreadPool>,
    /// Shared memory and local arrays, for the caller and then each helper.
    scratch: Vec<Vec<u128>>,
}

impl Workers {
    pub fn new() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let pool = ThreadPoolBuilder::new().num_threads(cores - 1).thread_name(|i| format!("tutte-cpu-{i}"));
        let helpers = (cores > 1).then(|| pool.build().ok()).flatten();
        let threads = 1 + helpers.as_ref().map_or(0, ThreadPool::current_num_threads);
        Self { helpers, scratch: vec![Vec::new(); threads] }
    }

    pub fn threads(&self) -> usize {
        self.scratch.len()
    }

    /// Runs every cube of `grid`, or stops at the first index out of bounds and describes it.
    ///
    /// # Safety
    /// `buffers` and `info` are the live arguments that `program` was compiled for, and an unchecked
    /// program stays within them.
    pub unsafe fn run(
        &mut self,
        program: &mut Program,
        buffers: &[CpuResource],
        info: &[u64],
        grid: [u32; 3],
    ) -> Result<(), String> {
        let cubes = grid.iter().try_fold(1u64, |cubes, &size| cubes.checked_mul(size.into()));
        let cubes = cubes.ok_or("the launch has over 2^64 cubes")?;
        if cubes == 0 {
            return Ok(());
        }
        let short = program.seconds_per_cube.is_some_and(|each| each * (cubes as f64) < INLINE_SECONDS);
        let threads = if short { 1 } else { cubes.min(self.threads() as u64) };
        let launch = Launch {
            program,
            buffers,
            info,
            grid,
            cubes,
            run: (cubes / (threads * RUNS_PER_THREAD)).max(1),
            next: AtomicU64::new(0),
            fault: OnceLock::new(),
        };

        let started = Instant::now();
        let (own, others) = self.scratch[..threads as usize].split_at_mut(1);
        match &self.helpers {
            Some(pool) if threads > 1 => pool.in_place_scope(|scope| {
                for scratch in others {
                    scope.spawn(|_| launch.work(scratch));
                }
                launch.work(&mut own[0]);
            }),
            _ => launch.work(&mut own[0]),
        }
        let fault = launch.fault.into_inner();

        // The estimate falls slowly, so a few launches that exit early do not serialise a full one.
        let measured = started.elapsed().as_secs_f64() / cubes as f64;
        program.seconds_per_cube = Some(measured.max(program.seconds_per_cube.unwrap_or(0.0) * 0.75));
        fault.map_or(Ok(()), |fault| Err(program.describe(&fault)))
    }
}

/// One launch in progress. Only [`Workers::run`] makes one, under its safety conditions.
struct Launch<'a> {
    program: &'a Program,
    buffers: &'a [CpuResource],
    info: &'a [u64],
    grid: [u32; 3],
    cubes: u64,
    run: u64,
    next: AtomicU64,
    fault: OnceLock<Fault>,
}

impl Launch<'_> {
    fn work(&self, scratch: &mut Vec<u128>) {
        let words = self.program.scratch_bytes.div_ceil(size_of::<u128>());
        if scratch.len() < words {
            scratch.resize(words, 0);
        }
        while self.fault.get().is_none() {
            let first = self.next.fetch_add(self.run, Ordering::Relaxed);
            if first >= self.cubes {
                break;
            }
            if let Err(fault) = self.call(first..self.cubes.min(first + self.run), scratch) {
                self.fault.get_or_init(|| fault);
            }
        }
    }

    /// Calls the program once for each row of the grid that `cubes` touches.
    fn call(&self, mut cubes: Range<u64>, scratch: &mut [u128]) -> Result<(), Fault> {
        let [width, height, _] = self.grid.map(u64::from);
        while !cubes.is_empty() {
            let (row, x) = (cubes.start / width, cubes.start % width);
            let end_x = width.min(x + (cubes.end - cubes.start));
            let mut call = Call {
                buffers: self.buffers.as_ptr(),
                info: self.info.as_ptr(),
                scratch: scratch.as_mut_ptr().cast(),
                grid: self.grid.map(u64::from),
                position: [x, row % height, row / height],
                row_start: row * width,
                end_x,
                fault: Fault::default(),
            };
            // SAFETY: `Workers::run`'s caller vouches for the arguments, the scratch is this
            // thread's own and large enough, and the range of cubes is not empty.
            unsafe { self.program.call(&mut call) }?;
            cubes.start += end_x - x;
        }
        Ok(())
    }
}
