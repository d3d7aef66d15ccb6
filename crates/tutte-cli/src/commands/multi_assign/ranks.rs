//! `--mpi`

use std::path::Path;

use anyhow::{Result, bail};
use tutte::Team;
use tutte_mpi::Job;

use super::Call;
use super::input::Input;
use crate::devices;

/// All ranks hear of any failure. Only rank 0 reports it, since `mpirun` ends the others as soon as one fails.
pub(super) fn run(call: Call<'_>) -> Result<()> {
    let mut job = Job::start()?;
    // At a panic, dropping the job aborts all ranks.
    let outcome = crate::panic::saying_panics(|| share(call, &mut job));
    if job.rank() == 0 { outcome } else { Ok(()) }
}

fn share(call: Call<'_>, job: &mut Job) -> Result<()> {
    let prepared = prepare(call, job);
    job.agree(&prepared)?;
    let (input, costs) = prepared?;
    input.notes.iter().filter(|_| job.rank() == 0).for_each(|note| call.terminal.warn(note));
    call.solve(input, &costs, call.arguments.options(), Some(job))
}

fn prepare(call: Call<'_>, job: &mut Job) -> Result<(Input, super::Costs)> {
    if call.arguments.costs == Path::new("-") {
        bail!("with --mpi each rank reads the file, so it cannot be standard input");
    } else if job.rank() == 0 {
        call.arguments.require_writable()?;
    }
    Input::read(call, |_| Ok(devices::warn_if_software(job.open_device(&call.common.device)?, call.terminal)))
}
