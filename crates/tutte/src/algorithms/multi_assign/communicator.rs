//! Collectives over a team (all-to-all, all-gather, all-reduce), which make its members fail and stop together.
//!
//! Every message ends in a status word that says whether its sender goes on. A member that stops makes one last
//! exchange, which the others receive as their next collective. Shared state changes only after an exchange, so all
//! members end with the same answer.

use super::{DeviceShare, MultiStop, Team};
use crate::call::{Interruption, Outcome, Stop};
use crate::{Device, Error, Result};

const GOES_ON: u32 = 0;
const TIME_LIMIT: u32 = 1;
const CANCELLED: u32 = 2;
const FAILED: u32 = 3;

pub(super) struct Communicator<'a> {
    pub team: &'a mut dyn Team,
    /// Whether all members know that the work has ended.
    ended: bool,
    bytes_sent: u64,
}

impl<'a> Communicator<'a> {
    pub fn new(team: &'a mut dyn Team) -> Self {
        Self { team, ended: false, bytes_sent: 0 }
    }

    /// All-to-all: sends each member its message, and returns the message from each.
    pub fn exchange(&mut self, messages: Vec<Vec<u32>>) -> Outcome<Vec<Vec<u32>>> {
        self.send(messages, GOES_ON)
    }

    /// All-gather: returns every member's `message`, by rank.
    pub fn all_gather(&mut self, message: Vec<u32>) -> Outcome<Vec<Vec<u32>>> {
        self.exchange(vec![message; self.team.size()])
    }

    pub fn all_reduce_sums(&mut self, numbers: &[i64]) -> Outcome<Vec<i64>> {
        self.reduce(numbers, |one, other| one + other)
    }

    pub fn all_reduce_sum(&mut self, number: i64) -> Outcome<i64> {
        Ok(self.all_reduce_sums(&[number])?[0])
    }

    pub fn all_reduce_min(&mut self, number: usize) -> Outcome<usize> {
        Ok(self.reduce(&[number as i64], i64::min)?[0] as usize)
    }

    pub fn require_agreement(&mut self, fingerprint: u64) -> Outcome<()> {
        let all = self.all_gather(bytemuck::pod_collect_to_vec(&[fingerprint]))?;
        let Some(rank) = all.iter().position(|other| *other != all[0]) else { return Ok(()) };
        self.ended = true;
        Err(Error::MemberFailed { rank, reason: "its costs or options are not those of rank 0".to_owned() }
            .into())
    }

    /// Checks a message's length. Kernels index by what messages hold, and a [`Team`] is the caller's code.
    pub fn require_length(&self, message: &[u32], words: usize) -> Result<()> {
        if message.len() == words { Ok(()) } else { Err(self.broken("a message has the wrong length")) }
    }

    /// Checks that a message holds `count` matchings of `side` items, with every item in range.
    pub fn require_matchings(&self, message: &[u32], count: usize, side: usize) -> Result<()> {
        self.require_length(message, count * side)?;
        let is_sound = message.iter().all(|&item| (item as usize) < side);
        if is_sound { Ok(()) } else { Err(self.broken("a message names an item that no set has")) }
    }

    /// Tells the other members of the stop, unless they already know, and returns the outcome that all agree on.
    pub fn conclude(&mut self, stop: Stop) -> Result<MultiStop> {
        let mut ending = stop.into_interruption();
        if !self.ended {
            let (word, message) = match &ending {
                Ok(Interruption::TimeLimit) => (TIME_LIMIT, Vec::new()),
                Ok(Interruption::Cancelled) => (CANCELLED, Vec::new()),
                Err(error) => (FAILED, words_of(&error.to_string())),
            };
            match self.send(vec![message; self.team.size()], word) {
                Err(agreed) if word != FAILED => ending = agreed.into_interruption(),
                _ => {}
            }
        }
        ending.map(Into::into)
    }

    /// Gathers each member's statistics. This is the call's last exchange.
    pub fn shares(&mut self, device: &Device, pairs: usize) -> Result<Vec<DeviceShare>> {
        let mut message =
            bytemuck::pod_collect_to_vec(&[pairs as u64, self.bytes_sent, device.memory_use().peak]);
        message.extend(words_of(device.id()));
        let all = self.pass(vec![message; self.team.size()])?;
        let share = |message: &Vec<u32>| {
            let (numbers, id) = message.split_first_chunk::<6>()?;
            let [pairs, bytes_sent, peak_memory]: [u64; 3] = bytemuck::cast(*numbers);
            Some(DeviceShare { device: text_of(id), pairs: pairs as usize, bytes_sent, peak_memory })
        };
        all.iter().map(share).collect::<Option<_>>().ok_or_else(|| self.broken("a message was cut short"))
    }

    fn reduce(&mut self, numbers: &[i64], combine: fn(i64, i64) -> i64) -> Outcome<Vec<i64>> {
        let all = self.all_gather(bytemuck::pod_collect_to_vec(numbers))?;
        all.iter().try_for_each(|message| self.require_length(message, 2 * numbers.len()))?;
        let each = all.iter().map(|message| bytemuck::pod_collect_to_vec::<u32, i64>(message));
        let both =
            |one: Vec<i64>, other: Vec<i64>| one.iter().zip(other).map(|(&a, b)| combine(a, b)).collect();
        Ok(each.reduce(both).unwrap_or_default())
    }

    fn send(&mut self, mut messages: Vec<Vec<u32>>, word: u32) -> Outcome<Vec<Vec<u32>>> {
        messages.iter_mut().for_each(|message| message.push(word));
        self.ended = true;
        let mut received = self.pass(messages)?;
        let words: Vec<_> = received.iter_mut().map(|message| message.pop().unwrap_or(FAILED)).collect();
        if let Some(rank) = words.iter().position(|&word| word >= FAILED) {
            return Err(Error::MemberFailed { rank, reason: text_of(&received[rank]) }.into());
        } else if words.contains(&CANCELLED) {
            return Err(Stop::Interrupted(Interruption::Cancelled));
        } else if words.contains(&TIME_LIMIT) {
            return Err(Stop::Interrupted(Interruption::TimeLimit));
        }
        self.ended = false;
        Ok(received)
    }

    fn pass(&mut self, messages: Vec<Vec<u32>>) -> Result<Vec<Vec<u32>>> {
        if self.team.size() == 1 {
            return Ok(messages);
        }
        let words = messages.iter().map(Vec::len).sum::<usize>() - messages[self.team.rank()].len();
        self.bytes_sent += 4 * words as u64;
        match self.team.exchange(messages) {
            Ok(received) if received.len() == self.team.size() => Ok(received),
            Ok(_) => Err(self.broken("it did not get a message from each member")),
            Err(reason) => Err(self.broken(&reason)),
        }
    }

    fn broken(&self, reason: &str) -> Error {
        Error::MemberFailed { rank: self.team.rank(), reason: reason.to_owned() }
    }
}

fn words_of(text: &str) -> Vec<u32> {
    text.chars().map(u32::from).collect()
}

fn text_of(words: &[u32]) -> String {
    words.iter().copied().filter_map(char::from_u32).collect()
}
