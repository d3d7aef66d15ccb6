//! A team whose members are the threads of one process.

use std::sync::mpsc::{Receiver, Sender, channel};

use super::Team;
use crate::Device;

/// A member of a team of threads.
pub(crate) struct Threads {
    rank: usize,
    neighbours: usize,
    senders: Vec<Sender<Vec<u32>>>,
    receivers: Vec<Receiver<Vec<u32>>>,
}

impl Threads {
    pub fn for_devices(devices: &[&Device]) -> Vec<Self> {
        Self::linked(devices.iter().map(|device| devices.iter().filter(|other| *other == device).count()))
    }

    /// A member for each number of `neighbours`.
    pub fn linked(neighbours: impl Iterator<Item = usize>) -> Vec<Self> {
        let member =
            |(rank, neighbours)| Self { rank, neighbours, senders: Vec::new(), receivers: Vec::new() };
        let mut members: Vec<_> = neighbours.enumerate().map(member).collect();
        for from in 0..members.len() {
            for to in 0..members.len() {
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
