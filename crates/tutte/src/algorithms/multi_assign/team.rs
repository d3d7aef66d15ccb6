//! The transport between the ranks (threads or MPI processes) that share one multidimensional assignment.

use std::sync::mpsc::{Receiver, Sender, channel};

use crate::{Device, Error, Result};

/// One member's link to the others that share a call of [`multi_assign_in`](crate::multi_assign_in()).
/// The crate `tutte-mpi` has one for the ranks of an MPI job.
pub trait Team {
    /// This member's number, from 0.
    fn rank(&self) -> usize;

    /// The number of members.
    fn size(&self) -> usize;

    /// The number of members that draw on the same memory as this one's device, itself included.
    fn neighbours(&self) -> usize {
        1
    }

    /// All-to-all: sends `messages[r]` to the member of rank r, itself included, and returns the message from each.
    /// All members call it equally often. An error is the reason why the link failed.
    fn exchange(&mut self, messages: Vec<Vec<u32>>) -> Result<Vec<Vec<u32>>, String>;
}

/// A member of a team of threads.
pub(super) struct Threads {
    rank: usize,
    neighbours: usize,
    senders: Vec<Sender<Vec<u32>>>,
    receivers: Vec<Receiver<Vec<u32>>>,
}

impl Threads {
    pub fn for_devices(devices: &[&Device]) -> Vec<Self> {
        let mut members: Vec<_> = (devices.iter().enumerate())
            .map(|(rank, device)| {
                let neighbours = devices.iter().filter(|other| *other == device).count();
                Self { rank, neighbours, senders: Vec::new(), receivers: Vec::new() }
            })
            .collect();
        for from in 0..devices.len() {
            for to in 0..devices.len() {
                let (sender, receiver) = channel();
                members[from].senders.push(sender);
                members[to].receivers.push(receiver);
            }
        }
        members
    }
}

impl Team for Threads {
    fn rank(&self) -> usize {
        self.rank
    }

    fn size(&self) -> usize {
        self.senders.len()
    }

    fn neighbours(&self) -> usize {
        self.neighbours
    }

    fn exchange(&mut self, messages: Vec<Vec<u32>>) -> Result<Vec<Vec<u32>>, String> {
        let gone = || "another device's thread has ended".to_owned();
        for (sender, message) in self.senders.iter().zip(messages) {
            sender.send(message).map_err(|_| gone())?;
        }
        self.receivers.iter().map(|receiver| receiver.recv().map_err(|_| gone())).collect()
    }
}

/// Refuses a team whose rank is not below its size.
pub(super) fn validate(team: &dyn Team) -> Result<()> {
    if team.rank() < team.size() {
        return Ok(());
    }
    Err(Error::BadArgument { name: "the rank", value: team.rank() as f64, expected: "below the team's size" })
}
