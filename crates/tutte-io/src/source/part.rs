//! One of several readers' parts of a file. Each reads the file's *head* too, so that all see the same first rows.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use crate::text::{MAX_LINE_BYTES, line_end};

/// The head of a text file. It holds the block from which the layout is found.
const HEAD_BYTES: u64 = 2 << 20;

/// The head of any other table: more rows than are searched for slips of typing.
pub(crate) const HEAD_ROWS: usize = 10_001;

#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub rank: usize,
    pub size: usize,
}

impl Part {
    /// Nothing but the head.
    pub const HEAD: Self = Self { rank: 0, size: usize::MAX };

    /// Its share of so many bytes or rows.
    pub fn of(self, all: u64) -> Range<u64> {
        let start = |rank: usize| (u128::from(all) * rank as u128 / self.size as u128) as u64;
        start(self.rank)..start(self.rank + 1)
    }

    /// The head of a text, and then the lines that start in this part.
    pub fn of_lines(self, mut file: File) -> io::Result<impl Read> {
        let own = self.of(file.metadata()?.len());
        let head = next_line(&mut file, HEAD_BYTES)?;
        let [start, end] = [own.start, own.end].map(|at| next_line(&mut file, at.max(HEAD_BYTES)));
        let (start, end, mut first) = (start?, end?, Vec::new());
        file.rewind()?;
        file.by_ref().take(head).read_to_end(&mut first)?;
        file.seek(SeekFrom::Start(start))?;
        Ok(io::Cursor::new(first).chain(file.take(end.saturating_sub(start))))
    }
}

/// Where the first line after this position starts, or else the file's end.
fn next_line(file: &mut File, from: u64) -> io::Result<u64> {
    let from = file.seek(SeekFrom::Start(from.min(file.metadata()?.len())))?;
    let mut text = Vec::new();
    loop {
        let more = file.by_ref().take((1 << 16).max(text.len() as u64)).read_to_end(&mut text)?;
        let (_, next) = line_end(&text, 0);
        // A CR at the very end may be half of a CRLF.
        if next < text.len() || more == 0 {
            return Ok(from + next as u64);
        } else if text.len() > MAX_LINE_BYTES {
            let cause = format!("a line is longer than the limit of {} MiB", MAX_LINE_BYTES >> 20);
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
        }
    }
}
