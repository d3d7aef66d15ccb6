//! `--mpi`: this process as one of the ranks that share a command, or as the only one.

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};
use tutte::{Alone, Device, Error, Team, Work, team};
use tutte_io::ErrorKind;

use crate::devices;
use crate::flags::WrongCall;
use crate::terminal::Terminal;

/// A rank's memory peaks in an exchange of this size or more, so what it has freed goes back first.
const LARGE_WORDS: usize = 1 << 18;

/// A team that counts what it sends.
#[derive(Default)]
pub struct Ranks {
    #[cfg(feature = "mpi")]
    job: Option<tutte_mpi::Job>,
    alone: Alone,
    bytes_sent: u64,
}

/// One rank's part in a command, for the JSON.
#[derive(Deserialize, Serialize)]
pub struct Share {
    device: String,
    /// What it held of the input.
    #[serde(flatten)]
    held: serde_json::Value,
    bytes_sent: u64,
    peak_memory: u64,
    peak_host_memory: Option<u64>,
}

/// Runs a command on every rank of the job, or alone. Only rank 0 reports a failure, since `mpirun` ends the others as soon as one fails.
pub fn run(is_mpi: bool, terminal: &Terminal, command: impl FnOnce(&mut Ranks) -> Result<()>) -> Result<()> {
    if !is_mpi {
        return command(&mut Ranks::default());
    }
    let mut ranks = Ranks::of_job()?;
    crate::allocator::use_huge_pages();
    if !ranks.is_first() {
        terminal.be_quiet();
    }
    // At a panic, dropping the job aborts all ranks.
    let outcome = crate::panic::saying_panics(|| require_file().and_then(|()| command(&mut ranks)));
    let own = outcome.as_ref().err().filter(|error| !is_hearsay(error)).map_or(Ok(()), Err);
    let failures = team::agree(&mut ranks, &own)?;
    let is_everyones =
        failures.len() == ranks.size() && failures.iter().all(|(_, own)| *own == failures[0].1);
    match failures.first() {
        _ if !ranks.is_first() => Ok(()),
        Some((rank, message))
            if !is_everyones && !outcome.as_ref().is_err_and(crate::output::is_closed_pipe) =>
        {
            Err(anyhow!("rank {rank} failed: {message}"))
        }
        _ => outcome,
    }
}

/// `mpirun` gives a rank a terminal, even in a pipe, and cells that go to a terminal are escaped.
fn require_file() -> Result<()> {
    match crate::output::is_taken() {
        true => Err(WrongCall::because(
            "with --mpi standard output cannot carry cells exactly, so --output needs a file",
        )),
        false => Ok(()),
    }
}

/// Whether an error only repeats what the ranks have told each other.
fn is_hearsay(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| {
        matches!(cause.downcast_ref(), Some(Error::MemberFailed { .. }))
            || cause.downcast_ref().is_some_and(|error: &tutte_io::Error| error.kind == ErrorKind::Member)
    })
}

#[cfg(feature = "mpi")]
impl Ranks {
    fn of_job() -> Result<Self> {
        Ok(Self { job: Some(tutte_mpi::Job::start()?), ..Self::default() })
    }

    fn link(&self) -> &dyn Team {
        self.job.as_ref().map_or(&self.alone, |job| job as &dyn Team)
    }

    fn link_mut(&mut self) -> &mut dyn Team {
        self.job.as_mut().map_or(&mut self.alone, |job| job as &mut dyn Team)
    }

    /// The device of this name that the job deals this rank, if there is a job.
    pub fn dealt(&mut self, name: &str) -> Option<tutte::Result<Device>> {
        self.job.as_mut().map(|job| job.open_device(name))
    }
}

#[cfg(not(feature = "mpi"))]
impl Ranks {
    fn of_job() -> Result<Self> {
        Err(anyhow!("this build lacks MPI; build with `--features mpi`"))
    }

    fn link(&self) -> &dyn Team {
        &self.alone
    }

    fn link_mut(&mut self) -> &mut dyn Team {
        &mut self.alone
    }

    pub fn dealt(&mut self, _: &str) -> Option<tutte::Result<Device>> {
        None
    }
}

impl Ranks {
    /// Whether this rank gives the answer.
    pub fn is_first(&self) -> bool {
        self.rank() == 0
    }

    /// As [`devices::open`], but a job deals its ranks their devices.
    pub fn open(&mut self, name: &str, work: Work, terminal: &Terminal) -> Result<Device> {
        match self.dealt(name) {
            Some(dealt) => Ok(devices::warn_if_software(dealt?, terminal)),
            None => devices::open(name, work, terminal),
        }
    }

    /// Every rank's `own`.
    pub fn gather<T: Serialize + for<'a> Deserialize<'a>>(&mut self, own: &T) -> Result<Vec<T>> {
        let words: Vec<u32> = serde_json::to_vec(own)?.into_iter().map(u32::from).collect();
        let messages = vec![words; self.size()];
        let all = team::exchange(self, messages)?;
        let read =
            |words: &Vec<u32>| serde_json::from_slice(&Vec::from_iter(words.iter().map(|&byte| byte as u8)));
        Ok(all.iter().map(read).collect::<Result<_, _>>()?)
    }

    /// Every rank's share, now that the work is done.
    pub fn shares(&mut self, device: &Device, held: serde_json::Value) -> Result<Vec<Share>> {
        self.gather(&Share {
            device: device.id().to_owned(),
            held,
            bytes_sent: self.bytes_sent,
            peak_memory: device.memory_use().peak,
            peak_host_memory: peak_resident_bytes(),
        })
    }
}

/// As Linux tells it.
fn peak_resident_bytes() -> Option<u64> {
    #[cfg(target_os = "linux")]
    {
        // SAFETY: the structure is plain numbers, which the call only writes.
        let (status, usage) = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            (libc::getrusage(libc::RUSAGE_SELF, &raw mut usage), usage)
        };
        (status == 0).then_some(1024 * usage.ru_maxrss as u64)
    }
    #[cfg(not(target_os = "linux"))]
    None
}

impl Team for Ranks {
    fn rank(&self) -> usize {
        self.link().rank()
    }

    fn size(&self) -> usize {
        self.link().size()
    }

    fn neighbours(&self) -> usize {
        self.link().neighbours()
    }

    fn exchange(&mut self, messages: Vec<Vec<u32>>) -> Result<Vec<Vec<u32>>, String> {
        let words = messages.iter().map(Vec::len).sum::<usize>() - messages[self.rank()].len();
        self.bytes_sent += 4 * words as u64;
        if words >= LARGE_WORDS {
            crate::allocator::release_freed();
        }
        self.link_mut().exchange(messages)
    }

    fn all_gather(&mut self, words: &mut [u32], cuts: &[usize]) -> Result<(), String> {
        self.bytes_sent += 4 * ((cuts[self.rank() + 1] - cuts[self.rank()]) * (self.size() - 1)) as u64;
        self.link_mut().all_gather(words, cuts)
    }
}
