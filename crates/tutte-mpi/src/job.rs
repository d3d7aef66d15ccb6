//! This process as a rank.

use std::fmt;
use std::marker::PhantomData;

use mpi::datatype::PartitionMut;
use mpi::environment::Universe;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Source};
use mpi::{Count, Rank, Threading};
use tutte::{Backend, Device, ElementType, Team};

/// The most words in one message, since MPI counts in 32 bits.
const MOST_WORDS: usize = 1 << 28;

/// This process's place in an MPI job. Without `mpirun` it is the only rank.
///
/// Dropping it waits for the other ranks. If the cause is a panic, it aborts the job instead.
///
/// ```no_run
/// use tutte::ndarray::Array3;
/// use tutte::{MultiCosts, MultiOptions, Team, multi_assign_in};
///
/// let mut job = tutte_mpi::Job::start()?;
/// let points = Array3::from_shape_fn([20, 30, 2], |(set, item, axis)| (set + 7 * item * axis) as f64);
/// let costs = job.open_device("auto").and_then(|device| MultiCosts::euclidean_on_host(&device, &points));
/// job.agree(&costs)?;
/// let found = multi_assign_in(&mut job, &costs?, &MultiOptions::default())?;
/// if job.rank() == 0 {
///     println!("{} is within {} of the best", found.cost, found.gap);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Job {
    /// A copy of the world, so that no message meets one of the program's own.
    ranks: SimpleCommunicator,
    /// This rank's number among those on its machine, and how many those are.
    local: (usize, usize),
    neighbours: usize,
    /// MPI is used from one thread, whatever its handles allow.
    _stays: PhantomData<*const ()>,
    /// Last, since dropping it ends MPI.
    _universe: Option<Universe>,
}

/// MPI has ended in this process, and cannot start again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[error("MPI has ended in this process, and cannot start again")]
pub struct Ended;

/// The first rank that failed, and its message.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[error("rank {rank} failed: {message}")]
pub struct RankFailure {
    /// The rank.
    pub rank: usize,
    /// What it reported.
    pub message: String,
}

impl Job {
    /// Starts MPI, unless the program has. Every rank must call it, on the thread that uses MPI. MPI can
    /// start only once in a process, so keep the job for as long as it is needed: once it has ended, this is an error.
    pub fn start() -> Result<Self, Ended> {
        if mpi::environment::is_finalized() {
            return Err(Ended);
        }
        let universe = mpi::initialize_with_threading(Threading::Funneled).map(|(universe, _)| universe);
        let ranks = SimpleCommunicator::world().duplicate();
        let machine = ranks.split_shared(ranks.rank());
        let local = (machine.rank() as usize, machine.size() as usize);
        Ok(Self { ranks, local, neighbours: local.1, _stays: PhantomData, _universe: universe })
    }

    /// As [`Device::open`], but `auto`, `cuda`, `rocm` and `wgpu` deal a machine's GPUs out among its ranks.
    pub fn open_device(&mut self, name: &str) -> tutte::Result<Device> {
        let lowercase = name.trim().to_lowercase();
        let is_auto = lowercase == "auto";
        let is_named =
            |backend: &&Backend| **backend != Backend::Cpu && (is_auto || backend.to_string() == lowercase);
        let gpus_of = |backend: &Backend| {
            backend.devices().unwrap_or_default().into_iter().filter(|gpu| !gpu.software).collect::<Vec<_>>()
        };
        for gpus in Backend::ALL.iter().filter(is_named).map(gpus_of).filter(|gpus| !gpus.is_empty()) {
            let dealt = Device::open(&gpus[self.local.0 % gpus.len()].id);
            if !is_auto || dealt.as_ref().is_ok_and(|gpu| gpu.supports(ElementType::I64)) {
                self.neighbours = self.local.1.div_ceil(gpus.len());
                return dealt;
            }
        }
        Device::open(name)
    }

    /// Fails on every rank if `outcome` is an error on any. Call it on all ranks after what each does alone,
    /// such as reading its input, so that none waits for one that has given up.
    pub fn agree<T>(&mut self, outcome: &Result<T, impl fmt::Display>) -> Result<(), RankFailure> {
        let failures =
            tutte::team::agree(self, outcome).unwrap_or_else(|error| vec![(self.rank(), error.to_string())]);
        failures.into_iter().next().map_or(Ok(()), |(rank, message)| Err(RankFailure { rank, message }))
    }

    /// MPI's own all-to-all would need all messages in one buffer, and counts that in 32 bits. MPI itself ends the job if a rank or a link is lost.
    fn pass(&self, mut messages: Vec<Vec<u32>>) -> Vec<Vec<u32>> {
        let own = std::mem::take(&mut messages[self.rank()]);
        let sent: Vec<_> = messages.iter().map(|message| message.len() as u64).collect();
        let mut lengths = vec![0u64; sent.len()];
        self.ranks.all_to_all_into(&sent[..], &mut lengths[..]);
        let mut received: Vec<_> = lengths.iter().map(|&length| vec![0; length as usize]).collect();
        let process = |rank: usize| self.ranks.process_at_rank(rank as Rank);
        mpi::request::scope(|scope| {
            let parts = messages
                .iter()
                .enumerate()
                .flat_map(|(to, all)| all.chunks(MOST_WORDS).map(move |part| (to, part)));
            let sending: Vec<_> = parts.map(|(to, part)| process(to).immediate_send(scope, part)).collect();
            // Each rank starts with another sender.
            for from in (0..sent.len()).map(|step| (self.rank() + step) % sent.len()) {
                for part in received[from].chunks_mut(MOST_WORDS) {
                    process(from).receive_into(part);
                }
            }
            sending.into_iter().for_each(|request| request.wait_without_status());
        });
        received[self.rank()] = own;
        received
    }
}

impl Team for Job {
    fn rank(&self) -> usize {
        self.ranks.rank() as usize
    }

    fn size(&self) -> usize {
        self.ranks.size() as usize
    }

    fn neighbours(&self) -> usize {
        self.neighbours
    }

    fn exchange(&mut self, messages: Vec<Vec<u32>>) -> Result<Vec<Vec<u32>>, String> {
        if messages.len() != self.size() {
            return Err(format!("there are {} messages for {} ranks", messages.len(), self.size()));
        }
        Ok(self.pass(messages))
    }

    fn all_gather(&mut self, words: &mut [u32], cuts: &[usize]) -> Result<(), String> {
        if cuts.len() != self.size() + 1
            || cuts[0] != 0
            || !cuts.is_sorted()
            || cuts[self.size()] != words.len()
        {
            return Err("the parts of a vector do not cover it".to_owned());
        }
        let rank = self.rank();
        for (start, window) in (0..).step_by(MOST_WORDS).zip(words.chunks_mut(MOST_WORDS)) {
            let within: Vec<_> =
                cuts.iter().map(|cut| cut.saturating_sub(start).min(window.len()) as Count).collect();
            let counts: Vec<_> = within.windows(2).map(|ends| ends[1] - ends[0]).collect();
            let own = window[within[rank] as usize..within[rank + 1] as usize].to_vec();
            let mut all = PartitionMut::new(window, &counts[..], &within[..counts.len()]);
            self.ranks.all_gather_varcount_into(&own[..], &mut all);
        }
        Ok(())
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.ranks.abort(101);
        }
    }
}

impl fmt::Debug for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Job(rank {} of {})", self.rank(), self.size())
    }
}
