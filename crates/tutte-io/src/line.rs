//! The words of one line, for formats whose fields are separated by spaces.

use crate::ReadOptions;
use crate::error::{Error, ErrorKind, Fault, Result, shown};
use crate::graph::{MAX_EDGES, MAX_VERTICES};
use crate::number::{self, Number, digits};

#[derive(Clone)]
pub(crate) struct Line<'a> {
    rest: &'a [u8],
    file: &'a str,
    pub number: u64,
}

impl<'a> Line<'a> {
    pub fn new(text: &'a [u8], file: &'a str, number: u64) -> Self {
        Self { rest: text.trim_ascii(), file, number }
    }

    pub fn is_done(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn starts_with(&self, mark: u8) -> bool {
        self.rest.first() == Some(&mark)
    }

    /// Takes a tag such as `<NUMBER OF NODES>` from the line's start, and returns what is in it.
    pub fn tag(&mut self) -> Option<&'a [u8]> {
        let inner = self.rest.strip_prefix(b"<")?;
        let (tag, rest) = inner.split_at(memchr::memchr(b'>', inner)?);
        self.rest = rest[1..].trim_ascii_start();
        Some(tag)
    }

    #[inline]
    pub fn word(&mut self) -> Option<&'a [u8]> {
        let length = self.rest.iter().position(u8::is_ascii_whitespace).unwrap_or(self.rest.len());
        let (word, rest) = self.rest.split_at(length);
        self.rest = rest.trim_ascii_start();
        (length > 0).then_some(word)
    }

    #[inline]
    pub fn required(&mut self, what: &str) -> Result<&'a [u8]> {
        self.word().ok_or_else(|| self.malformed(format!("{what} is missing")))
    }

    /// A whole number that is not negative. One of over 18 digits is past every limit.
    #[inline]
    pub fn whole(&mut self, what: &str) -> Result<u64> {
        let word = self.required(what)?;
        match digits(word) {
            Some(value) => Ok(value),
            None if word.iter().all(u8::is_ascii_digit) => {
                Err(self.error(ErrorKind::Limit, format!("{what} {} is past the limit", shown(word))))
            }
            None => Err(self.malformed(format!("{what} must be a whole number from 0, not {}", shown(word)))),
        }
    }

    pub fn at_most(&mut self, what: &str, limit: usize) -> Result<usize> {
        match self.whole(what)? {
            count if count <= limit as u64 => Ok(count as usize),
            count => {
                Err(self.error(ErrorKind::Limit, format!("{what} is {count}, past the limit of {limit}")))
            }
        }
    }

    pub fn vertex_count(&mut self) -> Result<usize> {
        self.at_most("the number of vertices", MAX_VERTICES)
    }

    pub fn edge_count(&mut self) -> Result<usize> {
        self.at_most("the number of edges", MAX_EDGES)
    }

    /// One of `count` vertices, which the file numbers from `first`.
    #[inline]
    pub fn vertex(&mut self, first: u64, count: usize) -> Result<u32> {
        let id = self.whole("a vertex")?;
        match id.checked_sub(first) {
            Some(vertex) if vertex < count as u64 => Ok(vertex as u32),
            _ => Err(self.error(
                ErrorKind::OutOfRange,
                format!("vertex {id} is out of range: there are {count}, numbered from {first}"),
            )),
        }
    }

    /// The next word as a weight, or passed over if the options ignore weights.
    #[inline]
    pub fn weight(&mut self, options: &ReadOptions) -> Result<Option<Number>> {
        let word = self.required("the weight")?;
        if options.unweighted {
            return Ok(None);
        } else if let Some(whole) = digits(word) {
            return Ok(Some(Number::Whole(whole as i64)));
        }
        let weight = number::parse_word(word)
            .ok_or_else(|| Fault::malformed(format!("the weight {} is not a number", shown(word))));
        let spelled = || String::from_utf8_lossy(word).into_owned();
        options.weight_rule().check_edge(weight, spelled).map(Some).map_err(|fault| self.place(fault))
    }

    pub fn finish(&self) -> Result<()> {
        if self.is_done() {
            Ok(())
        } else {
            Err(self.malformed(format!("{} is more than this line should hold", shown(self.rest))))
        }
    }

    /// Refuses one more of `things` than the header declares.
    pub fn require_room(&self, things: &str, found: usize, declared: usize) -> Result<()> {
        if found >= declared {
            return Err(self
                .malformed(format!("there are more {things} than the {declared} that the header declares")));
        }
        Ok(())
    }

    pub fn malformed(&self, cause: impl Into<String>) -> Error {
        self.place(Fault::malformed(cause))
    }

    pub fn error(&self, kind: ErrorKind, cause: impl Into<String>) -> Error {
        self.place(Fault(kind, cause.into()))
    }

    pub fn place(&self, fault: Fault) -> Error {
        fault.at(self.file, self.number)
    }
}
