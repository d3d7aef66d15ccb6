//! Collectives over a team (all-to-all, all-gather, all-reduce), which make its members fail and stop together.
//!
//! Every message ends in a status word that says whether its sender goes on. A member that stops makes one last
//! exchange, which the others receive as their next collective. Shared state changes only after an exchange, so all
//! members end with the same answer.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::Team;
use crate::call::{Interruption, Outcome, Stop};
use crate::{Error, Result};

const GOES_ON: u32 = 0;
const TIME_LIMIT: u32 = 1;
const CANCELLED: u32 = 2;
const FAILED: u32 = 3;
/// The sender waits in [`Communicator::agree`], having succeeded or failed.
const WAITS: u32 = 4;
const WAITS_FAILED: u32 = 5;

pub(crate) struct Communicator<'a> {
    pub team: &'a mut dyn Team,
    /// Whether all members know that the work has ended.
    ended: bool,
    pub bytes_sent: u64,
}

impl<'a> Communicator<'a> {
    pub fn new(team: &'a mut dyn Team) -> Result<Self> {
        if team.rank() >= team.size() {
            let value = team.rank() as f64;
            return Err(Error::BadArgument { name: "the rank", value, expected: "below the team's size" });
        }
        Ok(Self { team, ended: false, bytes_sent: 0 })
    }

    /// All-to-all: sends each member its message, and returns the message from each.
    pub fn exchange(&mut self, messages: Vec<Vec<u32>>) -> Outcome<Vec<Vec<u32>>> {
        self.send(messages, GOES_ON)
    }

    /// All-gather: returns every member's `message`, by rank.
    pub fn all_gather(&mut self, message: Vec<u32>) -> Outcome<Vec<Vec<u32>>> {
        self.exchange(vec![message; self.team.size()])
    }

    /// The same for as many numbers from each.
    pub fn all_gather_numbers<T: bytemuck::Pod>(&mut self, numbers: &[T]) -> Outcome<Vec<Vec<T>>> {
        let all = self.all_gather(bytemuck::pod_collect_to_vec(numbers))?;
        all.iter().try_for_each(|message| self.require_length(message, size_of_val(numbers) / 4))?;
        Ok(all.iter().map(|message| bytemuck::pod_collect_to_vec(message)).collect())
    }

    /// [`Team::all_gather`], once all are known to have come to it.
    pub fn all_gather_in_place(&mut self, words: &mut [u32], cuts: &[usize]) -> Outcome<()> {
        self.all_gather(Vec::new())?;
        self.team.all_gather(words, cuts).map_err(|reason| {
            self.ended = true;
            self.broken(&reason).into()
        })
    }

    /// Combines the members' numbers place by place.
    pub fn all_reduce<T: bytemuck::Pod>(&mut self, numbers: &[T], combine: fn(T, T) -> T) -> Outcome<Vec<T>> {
        let both = |one: Vec<T>, other: Vec<T>| one.iter().zip(other).map(|(&a, b)| combine(a, b)).collect();
        Ok(self.all_gather_numbers(numbers)?.into_iter().reduce(both).unwrap_or_default())
    }

    /// The same sums for a long vector, in place. Each member adds up a slice, so that it sends the vector only twice.
    pub fn all_reduce_long(&mut self, numbers: &mut [f64]) -> Outcome<()> {
        let (rank, size) = (self.team.rank(), self.team.size());
        let cuts: Vec<usize> = (0..=size).map(|member| 2 * (numbers.len() * member / size)).collect();
        let words: &mut [u32] = bytemuck::cast_slice_mut(numbers);
        let parts = self.exchange(cuts.windows(2).map(|ends| words[ends[0]..ends[1]].to_vec()).collect())?;
        let own = &mut numbers[cuts[rank] / 2..cuts[rank + 1] / 2];
        own.fill(0.0);
        for part in parts {
            self.require_length(&part, 2 * own.len())?;
            let terms = part.as_chunks::<2>().0.iter().map(|&words| bytemuck::cast::<_, f64>(words));
            own.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
        }
        self.all_gather_in_place(bytemuck::cast_slice_mut(numbers), &cuts)
    }

    pub fn all_reduce_sums(&mut self, numbers: &[i64]) -> Outcome<Vec<i64>> {
        self.all_reduce(numbers, |one, other| one + other)
    }

    pub fn all_reduce_sum(&mut self, number: i64) -> Outcome<i64> {
        Ok(self.all_reduce_sums(&[number])?[0])
    }

    pub fn all_reduce_min(&mut self, number: usize) -> Outcome<usize> {
        Ok(self.all_reduce(&[number as u64], u64::min)?[0] as usize)
    }

    /// Refuses members whose `value` is not that of rank 0. The refusal calls it their `what`.
    pub fn require_agreement(&mut self, what: &str, value: impl Hash) -> Outcome<()> {
        if self.team.size() == 1 {
            return Ok(());
        }
        let mut hasher = DefaultHasher::new();
        value.hash(&mut hasher);
        let all = self.all_gather_numbers(&[hasher.finish()])?;
        let Some(rank) = all.iter().position(|other| *other != all[0]) else { return Ok(()) };
        self.ended = true;
        Err(Error::MemberFailed { rank, reason: format!("its {what} are not those of rank 0") }.into())
    }

    /// Checks a message's length. Kernels index by what messages hold, and a [`Team`] is the caller's code.
    pub fn require_length(&self, message: &[u32], words: usize) -> Result<()> {
        if message.len() == words { Ok(()) } else { Err(self.broken("a message has the wrong length")) }
    }

    /// Tells the other members of the stop, unless they already know, and returns the outcome that all agree on.
    pub fn conclude(&mut self, stop: Stop) -> Result<Interruption> {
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
        ending
    }

    /// Ends a stage that may be interrupted, so that all members know how it went. They can go on after an interruption.
    pub fn settle<T>(&mut self, outcome: Outcome<T>) -> Outcome<T> {
        if self.team.size() == 1 {
            return outcome;
        }
        outcome.and_then(|value| self.all_gather(Vec::new()).map(|_| value)).or_else(|stop| {
            let why = self.conclude(stop)?;
            self.ended = false;
            Err(why.into())
        })
    }

    /// The same for a whole call, whose interruptions have been dealt with.
    pub fn finish<T>(&mut self, outcome: Outcome<T>) -> Result<T> {
        self.settle(outcome).map_err(Stop::into_error)
    }

    /// See [`super::conclude`].
    pub(super) fn tell(&mut self, failure: Option<String>) -> Outcome<()> {
        let (message, word) = failure.map_or((Vec::new(), GOES_ON), |text| (words_of(&text), FAILED));
        self.send(vec![message; self.team.size()], word).map(drop)
    }

    /// See [`super::agree`]. Those that come later only repeat what the first told them.
    pub(super) fn agree(&mut self, failure: Option<String>) -> Result<Vec<(usize, String)>> {
        let mut message = words_of(failure.as_deref().unwrap_or("it has ended its part of the work"));
        message.push(if failure.is_some() { WAITS_FAILED } else { WAITS });
        let mut failures = Vec::new();
        loop {
            let mut all = self.pass(vec![message.clone(); self.team.size()])?;
            let words: Vec<_> = all.iter_mut().map(|message| message.pop().unwrap_or(WAITS_FAILED)).collect();
            if failures.is_empty() {
                let failed = (0..words.len()).filter(|&rank| words[rank] == WAITS_FAILED);
                failures.extend(failed.map(|rank| (rank, text_of(&all[rank]))));
            }
            if words.iter().all(|&word| word >= WAITS) {
                return Ok(failures);
            }
        }
    }

    fn send(&mut self, mut messages: Vec<Vec<u32>>, word: u32) -> Outcome<Vec<Vec<u32>>> {
        if messages.len() != self.team.size() {
            return Err(self.broken("it has not one message for each member").into());
        }
        for message in &mut messages {
            message.reserve_exact(1);
            message.push(word);
        }
        self.ended = true;
        let mut received = self.pass(messages)?;
        let words: Vec<_> = received.iter_mut().map(|message| message.pop().unwrap_or(FAILED)).collect();
        let first = |wanted: fn(u32) -> bool| words.iter().position(|&word| wanted(word));
        if let Some(rank) = first(|word| word >= FAILED && word != WAITS).or(first(|word| word == WAITS)) {
            return Err(Error::MemberFailed { rank, reason: text_of(&received[rank]) }.into());
        } else if words.contains(&CANCELLED) {
            return Err(Stop::Interrupted(Interruption::Cancelled));
        } else if words.contains(&TIME_LIMIT) {
            return Err(Stop::Interrupted(Interruption::TimeLimit));
        }
        self.ended = false;
        Ok(received)
    }

    /// An exchange with no status word.
    pub fn pass(&mut self, messages: Vec<Vec<u32>>) -> Result<Vec<Vec<u32>>> {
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

    pub fn broken(&self, reason: &str) -> Error {
        Error::MemberFailed { rank: self.team.rank(), reason: reason.to_owned() }
    }
}

pub(crate) fn words_of(text: &str) -> Vec<u32> {
    text.chars().map(u32::from).collect()
}

pub(crate) fn text_of(words: &[u32]) -> String {
    words.iter().copied().filter_map(char::from_u32).collect()
}
