//! What readers tell each other.

use std::io::Cursor;
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_ipc::reader::StreamReader;
use arrow_ipc::writer::StreamWriter;
use arrow_schema::{ArrowError, Field, Schema};
use tutte::{Team, team};

use crate::error::{Error, ErrorKind, Fault, Result};
use crate::source::{Part, guarded};

pub(super) struct Members<'a> {
    team: &'a mut dyn Team,
    /// What errors are placed in.
    file: &'a str,
}

impl<'a> Members<'a> {
    /// Runs `work` on every member, so that it fails on all if it does on one.
    pub fn run<T>(
        team: &'a mut dyn Team,
        file: &'a str,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let mut members = Self { team, file };
        match work(&mut members) {
            Err(error) if error.kind == ErrorKind::Member => Err(error),
            outcome => {
                let others = team::conclude(members.team, &outcome);
                outcome.and_then(|value| others.map(|()| value).map_err(|error| members.heard(&error)))
            }
        }
    }

    pub fn part(&self) -> Part {
        Part { rank: self.team.rank(), size: self.team.size() }
    }

    fn heard(&self, error: &tutte::Error) -> Error {
        Fault(ErrorKind::Member, error.to_string()).at(self.file, None)
    }

    pub fn fault(&self, fault: Fault) -> Error {
        fault.at(self.file, None)
    }

    pub fn exchange(&mut self, messages: Vec<Vec<u32>>) -> Result<Vec<Vec<u32>>> {
        team::exchange(self.team, messages).map_err(|error| self.heard(&error))
    }

    /// Every member's list of numbers.
    pub fn gather<T: bytemuck::Pod>(&mut self, own: &[T]) -> Result<Vec<Vec<T>>> {
        let all = self.exchange(vec![bytemuck::pod_collect_to_vec(own); self.team.size()])?;
        Ok(all.iter().map(|words| bytemuck::pod_collect_to_vec(words)).collect())
    }

    /// Every member's one number.
    pub fn each(&mut self, own: u64) -> Result<Vec<u64>> {
        Ok(self.gather(&[own])?.iter().map(|numbers| numbers.first().copied().unwrap_or(0)).collect())
    }

    /// Waits for the message of a member that is known to be failing.
    pub fn hear_failure(&mut self) -> Result<()> {
        self.each(0).map(drop)
    }

    /// Whether it holds on every member.
    pub fn all(&mut self, own: bool) -> Result<bool> {
        Ok(!self.each(own.into())?.contains(&0))
    }

    /// Whether every member has found the same.
    pub fn are_unanimous(&mut self, finding: impl std::fmt::Debug) -> Result<bool> {
        let all = self.gather(&Vec::from_iter(format!("{finding:?}").chars().map(u32::from)))?;
        Ok(all.iter().all(|other| *other == all[0]))
    }

    /// Sends each member the arrays that `arrays_for` makes for it, and returns those from each.
    pub fn exchange_arrays(
        &mut self,
        mut arrays_for: impl FnMut(usize) -> Result<Vec<ArrayRef>>,
    ) -> Result<Vec<Vec<ArrayRef>>> {
        let (Part { rank, size }, mut own) = (self.part(), Vec::new());
        let mut message = |member: usize| match arrays_for(member)? {
            arrays if member == rank => {
                own = arrays;
                Ok(Vec::new())
            }
            arrays => guarded("a message", || encode(arrays)).map_err(|fault| self.fault(fault)),
        };
        let messages = (0..size).map(&mut message).collect::<Result<_>>()?;
        let received =
            self.exchange(messages)?.into_iter().map(|words| guarded("a message", || decode(&words)));
        let mut received = received.collect::<Result<Vec<_>, _>>().map_err(|fault| self.fault(fault))?;
        received[rank] = own;
        Ok(received)
    }
}

/// Each array as a stream of Arrow IPC, which is whole words.
fn encode(arrays: Vec<ArrayRef>) -> Result<Vec<u32>, ArrowError> {
    let mut bytes = Vec::new();
    for array in arrays {
        let schema = Arc::new(Schema::new([Arc::new(Field::new("", array.data_type().clone(), true))]));
        let mut writer = StreamWriter::try_new(&mut bytes, &schema)?;
        writer.write(&RecordBatch::try_new(schema, vec![array])?)?;
        writer.finish()?;
    }
    Ok(bytemuck::pod_collect_to_vec(&bytes))
}

fn decode(words: &[u32]) -> Result<Vec<ArrayRef>, ArrowError> {
    let (mut bytes, mut arrays) = (Cursor::new(bytemuck::cast_slice::<u32, u8>(words)), Vec::new());
    while bytes.position() < size_of_val(words) as u64 {
        for batch in StreamReader::try_new(&mut bytes, None)? {
            arrays.extend_from_slice(batch?.columns());
        }
    }
    Ok(arrays)
}
