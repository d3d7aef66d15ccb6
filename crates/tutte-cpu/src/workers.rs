//! Spreads a launch's cubes over the cores.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use crate::pool::{Padded, Pool, Scratch};
use crate::program::{Call, Fault, Program};
use crate::storage::CpuResource;

/// The calling thread starts alone on a launch that is expected to take less, and calls the helpers if it takes longer.
const SHORT: Duration = Duration::from_micros(8);

/// How many runs of cubes a thread takes from an even launch. More evens out uneven cubes.
const RUNS_PER_THREAD: u64 = 32;

/// The calling thread, and helpers for the other cores.
#[derive(Debug)]
pub(crate) struct Workers {
    pool: Pool,
    scratch: Scratch,
}

impl Workers {
    pub fn new() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self { pool: Pool::new(cores - 1), scratch: Scratch::new() }
    }

    pub fn threads(&self) -> usize {
        1 + self.pool.helpers()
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
        let is_short =
            program.seconds_per_cube.is_some_and(|each| each * (cubes as f64) < SHORT.as_secs_f64());
        let launch = Launch {
            program,
            buffers,
            info,
            grid,
            cubes,
            run: (cubes / (self.threads() as u64 * RUNS_PER_THREAD)).max(1),
            next: Padded::default(),
            fault: OnceLock::new(),
        };

        let started = Instant::now();
        self.pool.share(&|scratch| while launch.run_some(scratch) {}, |call_helpers| {
            let mut runs = 0u32;
            loop {
                // The clock is read ever more seldom, since that can take longer than a run.
                let is_long =
                    if runs == 0 { !is_short } else { runs.is_power_of_two() && started.elapsed() > SHORT };
                if is_long && u64::from(runs + 1) * launch.run < cubes {
                    call_helpers();
                }
                if !launch.run_some(&mut self.scratch) {
                    break;
                }
                runs += 1;
            }
        });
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
    next: Padded<AtomicU64>,
    fault: OnceLock<Fault>,
}

impl Launch<'_> {
    /// Takes the next run of cubes, and says whether there was one.
    fn run_some(&self, scratch: &mut Scratch) -> bool {
        let first = self.next.0.fetch_add(self.run, Ordering::Relaxed);
        if first >= self.cubes || self.fault.get().is_some() {
            return false;
        }
        let words = self.program.scratch_bytes.div_ceil(size_of::<u128>());
        if scratch.len() < words {
            scratch.resize(words, 0);
        }
        if let Err(fault) = self.call(first..self.cubes.min(first + self.run), scratch) {
            self.fault.get_or_init(|| fault);
        }
        true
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
