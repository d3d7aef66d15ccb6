//! The names that a file gives its vertices.

use std::borrow::Cow;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use unicode_normalization::UnicodeNormalization;

use crate::error::{ErrorKind, Fault, shown};
use crate::graph::MAX_VERTICES;
use crate::number::digits;
use crate::table::cell_text;

/// How many text ids are looked at for slips of typing, which are a matter of small files.
pub(crate) const COMPARED_IDS: usize = 50_000;

const ABSENT: u32 = u32::MAX;

/// Marks a stored key as the index of a text and not a number.
const TEXT: u64 = 1 << 63;

/// An id. Ids are text, so `01` is not `1`; those spelled as plain numbers are only stored as such.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Id<'a> {
    Number(u64),
    Text(&'a str),
}

impl<'a> Id<'a> {
    #[inline]
    pub fn number(cell: &[u8]) -> Option<u64> {
        digits(cell).filter(|_| cell[0] != b'0' || cell.len() == 1)
    }

    pub fn of_text(text: &'a str) -> Self {
        Self::number(text.as_bytes()).map_or(Self::Text(text), Self::Number)
    }

    #[inline]
    pub fn of_cell(cell: &'a [u8]) -> Result<Self, Fault> {
        if let Some(number) = Self::number(cell) {
            return Ok(Self::Number(number));
        }
        match cell_text(cell)? {
            "" => Err(Fault::malformed("a vertex's id is empty")),
            trimmed => Ok(Self::of_text(trimmed)),
        }
    }
}

/// Text with its accents encoded in the usual one of their two ways.
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfc().collect::<String>().into() }
}

/// What is left of an id without its case, its spacing, a final stop and the way that its letters are encoded.
pub(crate) fn loosely(id: &str) -> String {
    id.trim_end_matches('.').nfkc().flat_map(char::to_lowercase).filter(|c| !c.is_whitespace()).collect()
}

/// A note on two of these `things` that differ only in that.
pub(crate) fn lookalikes<'a>(names: impl Iterator<Item = &'a str>, things: &str) -> Option<String> {
    let mut seen = HashMap::default();
    let pair = names.take(COMPARED_IDS).find_map(|name| Some([seen.insert(loosely(name), name)?, name]))?;
    let [first, second] = pair.map(|name| shown(name.as_bytes()));
    Some(format!("{first} and {second} look alike but are spelled differently, so they are two {things}"))
}

/// Each vertex's id, and the way back.
#[derive(Clone, Debug)]
pub struct Ids(Kind);

#[derive(Clone, Debug)]
enum Kind {
    /// `first`, `first + 1` and so on, which takes no memory however many a header declares.
    Range {
        first: u64,
        len: usize,
    },
    Listed(Box<Listed>),
}

/// Ids numbered in the order in which they first appear.
#[derive(Clone, Debug, Default)]
pub(crate) struct Listed {
    keys: Vec<u64>,
    /// The vertices of small numbers, by number. Looking one up is most of the cost of reading.
    dense: Vec<u32>,
    sparse: HashMap<u64, u32>,
    texts: IndexSet<Box<str>, RandomState>,
    text_vertices: Vec<u32>,
}

impl Listed {
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// The ids that are not plain numbers.
    pub fn texts(&self) -> impl ExactSizeIterator<Item = &str> {
        self.texts.iter().map(|text| &**text)
    }

    /// The vertex of a number, if it is known and small enough for the table.
    #[inline]
    pub fn small_number(&self, number: u64) -> Option<u32> {
        self.dense.get(number as usize).copied().filter(|&vertex| vertex != ABSENT)
    }

    pub fn find(&self, id: Id<'_>) -> Option<u32> {
        match id {
            Id::Number(number) => self.small_number(number).or_else(|| self.sparse.get(&number).copied()),
            Id::Text(text) => self.texts.get_index_of(text).map(|index| self.text_vertices[index]),
        }
    }

    /// Makes `id`, which must be new, the next vertex.
    pub fn add(&mut self, id: Id<'_>) -> Result<u32, Fault> {
        if self.keys.len() == MAX_VERTICES {
            return Err(Fault(ErrorKind::Limit, format!("there are more than {MAX_VERTICES} vertices")));
        }
        let vertex = self.keys.len() as u32;
        self.keys.try_reserve(1)?;
        match id {
            Id::Number(number) => {
                self.keys.push(number);
                self.add_number(number, vertex);
            }
            Id::Text(text) => {
                self.texts.try_reserve(1).map_err(|_| Fault::no_memory())?;
                self.keys.push(TEXT | self.texts.len() as u64);
                self.texts.insert(text.into());
                self.text_vertices.push(vertex);
            }
        }
        Ok(vertex)
    }

    /// The table grows only in proportion to the vertices, so one large id costs nothing.
    fn add_number(&mut self, number: u64, vertex: u32) {
        if number >= self.dense.len() as u64 && number < 32 * self.keys.len() as u64 + (1 << 16) {
            self.dense.resize((number as usize + 1).next_power_of_two(), ABSENT);
            self.sparse.retain(|&number, vertex| {
                self.dense.get_mut(number as usize).map(|slot| *slot = *vertex).is_none()
            });
        }
        match self.dense.get_mut(number as usize) {
            Some(slot) => *slot = vertex,
            None => drop(self.sparse.insert(number, vertex)),
        }
    }
}

impl From<Listed> for Ids {
    fn from(listed: Listed) -> Self {
        Self(Kind::Listed(Box::new(listed)))
    }
}

impl Ids {
    pub(crate) fn range(first: u64, len: usize) -> Self {
        Self(Kind::Range { first, len })
    }

    /// The number of vertices.
    pub fn len(&self) -> usize {
        match &self.0 {
            Kind::Range { len, .. } => *len,
            Kind::Listed(listed) => listed.keys.len(),
        }
    }

    /// Whether there are no vertices.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A vertex's id. It panics, as indexing does, if there is no such vertex.
    pub fn name(&self, vertex: usize) -> String {
        assert!(vertex < self.len(), "vertex {vertex} of {}", self.len());
        match &self.0 {
            Kind::Range { first, .. } => (first + vertex as u64).to_string(),
            Kind::Listed(listed) => match listed.keys[vertex] {
                key if key & TEXT != 0 => listed.texts[(key ^ TEXT) as usize].to_string(),
                number => number.to_string(),
            },
        }
    }

    /// A vertex's id, if it is a plain number of up to 18 digits.
    pub fn number(&self, vertex: usize) -> Option<u64> {
        match &self.0 {
            Kind::Range { first, len } => (vertex < *len).then(|| first + vertex as u64),
            Kind::Listed(listed) => listed.keys.get(vertex).copied().filter(|key| key & TEXT == 0),
        }
    }

    /// The vertex with this id or, failing that, with the same id but its accents encoded in the other way.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.of_id(Id::of_text(name.trim()))
    }

    pub(crate) fn of_id(&self, id: Id<'_>) -> Option<usize> {
        match (&self.0, id) {
            (Kind::Listed(listed), Id::Text(text)) if !text.is_ascii() => {
                let find = |form: &str| listed.find(Id::Text(form));
                let found = find(text).or_else(|| find(&composed(text)));
                found.or_else(|| find(&text.nfd().collect::<String>())).map(|vertex| vertex as usize)
            }
            (Kind::Listed(listed), id) => listed.find(id).map(|vertex| vertex as usize),
            (Kind::Range { first, len }, Id::Number(number)) => number
                .checked_sub(*first)
                .filter(|&vertex| vertex < *len as u64)
                .map(|vertex| vertex as usize),
            (Kind::Range { .. }, Id::Text(_)) => None,
        }
    }
}
