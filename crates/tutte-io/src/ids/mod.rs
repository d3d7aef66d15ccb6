//! Ids, labels and keys: when two cells are the same, and the number that each gets.

mod coded;
mod dictionary;
mod fractions;
mod intern;
mod loose;
mod marks;
mod slips;
mod stamp;
mod value;

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::sync::OnceLock;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;

pub(crate) use self::coded::{Coded, Purpose, Side};
pub(crate) use self::fractions::Fractions;
use self::loose::Comparison;
pub(crate) use self::loose::Notation;
pub(crate) use self::marks::{doubt_of_mark, possible_marks};
pub(crate) use self::stamp::{DateNotation, has_zone, in_iso_notation, leading_date};
pub(crate) use self::value::{Id, Sort, composed};
use crate::error::Fault;
use crate::graph::MAX_VERTICES;
use crate::table::{Cell, trimmed};
use crate::{Compare, TableOptions};

/// Each vertex's id, and the way back.
#[derive(Clone, Debug)]
pub struct Ids {
    kind: Kind,
    comparison: Comparison,
}

#[derive(Clone, Debug)]
enum Kind {
    /// `first`, `first + 1` and so on, which takes no memory however many a header declares.
    Range {
        first: i64,
        len: usize,
    },
    Listed(Box<Listed>),
}

#[derive(Clone, Debug, Default)]
struct Listed {
    entries: Vec<Entry>,
    /// The ids that are not whole numbers, end to end.
    text: String,
    /// The vertices by their ids. Most commands look none up, so it is made at the first need.
    index: OnceLock<(RandomState, HashTable<u32>)>,
    /// The same by their values, where ids such as `2.50` or `TRUE` have other spellings.
    by_value: OnceLock<(Sort, HashMap<Id<'static>, u32>)>,
}

#[derive(Clone, Copy, Debug)]
enum Entry {
    Whole(i64),
    Text { start: usize, len: u32 },
}

impl Listed {
    fn id(&self, vertex: usize) -> Id<'_> {
        match self.entries[vertex] {
            Entry::Whole(whole) => Id::Whole(whole),
            Entry::Text { start, len } => Id::Text(self.text[start..][..len as usize].into()),
        }
    }

    fn find(&self, id: &Id<'_>) -> Option<usize> {
        let (hasher, index) = self.index.get_or_init(|| {
            let (hasher, mut index) = (RandomState::default(), HashTable::with_capacity(self.entries.len()));
            let hash = |&vertex: &u32| hasher.hash_one(self.id(vertex as usize));
            (0..self.entries.len() as u32)
                .for_each(|vertex| _ = index.insert_unique(hash(&vertex), vertex, hash));
            (hasher, index)
        });
        index
            .find(hasher.hash_one(id), |&vertex| self.id(vertex as usize) == *id)
            .map(|&vertex| vertex as usize)
    }

    fn find_by_value(&self, cell: Cell<'_>, comparison: Comparison) -> Option<usize> {
        let (sort, index) = self.by_value.get_or_init(|| {
            let ids: Vec<_> = (0..self.entries.len()).map(|vertex| self.id(vertex)).collect();
            let is_asked = comparison.compare == Some(Compare::Value);
            let sort = Sort::of(&ids.iter().map(Id::cell).collect::<Vec<_>>());
            let has_value = |id: &Id<'_>| (is_asked || sort != Sort::Text) && matches!(id, Id::Text(_));
            let value =
                |(id, vertex): (&Id<'_>, _)| Some((comparison.value(sort, id.cell())?.into_owned(), vertex));
            (sort, ids.iter().zip(0..).filter(|(id, _)| has_value(id)).filter_map(value).collect())
        });
        index.get(&comparison.value(*sort, cell)?.into_owned()).map(|&vertex| vertex as usize)
    }
}

impl Ids {
    pub(crate) fn range(first: i64, len: usize) -> Self {
        Self { kind: Kind::Range { first, len }, comparison: Comparison::default() }
    }

    /// Vertices with these ids, which are all different.
    pub(crate) fn listed<'a>(ids: impl IntoIterator<Item = Id<'a>>) -> Result<Self, Fault> {
        let (mut listed, ids) = (Listed::default(), ids.into_iter());
        listed.entries.try_reserve(ids.size_hint().0)?;
        for id in ids {
            listed.entries.push(match id {
                Id::Whole(whole) => Entry::Whole(whole),
                Id::Text(text) => {
                    listed.text.push_str(&text);
                    Entry::Text { start: listed.text.len() - text.len(), len: text.len() as u32 }
                }
            });
        }
        if listed.entries.len() > MAX_VERTICES {
            return Err(Fault::limit(format!("there are more than {MAX_VERTICES} vertices")));
        }
        Ok(Self { kind: Kind::Listed(Box::new(listed)), comparison: Comparison::default() })
    }

    /// Has ids be looked up as these options compare them.
    pub(crate) fn compare_as(&mut self, options: &TableOptions) {
        self.comparison = Comparison::of(options);
        if let Kind::Listed(listed) = &mut self.kind {
            listed.by_value.take();
        }
    }

    /// The number of vertices.
    pub fn len(&self) -> usize {
        match &self.kind {
            Kind::Range { len, .. } => *len,
            Kind::Listed(listed) => listed.entries.len(),
        }
    }

    /// Whether there are no vertices.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub(crate) fn id(&self, vertex: usize) -> Id<'_> {
        assert!(vertex < self.len(), "vertex {vertex} of {}", self.len());
        match &self.kind {
            Kind::Range { first, .. } => Id::Whole(first + vertex as i64),
            Kind::Listed(listed) => listed.id(vertex),
        }
    }

    /// A vertex's id. It panics, as indexing does, if there is no such vertex.
    pub fn name(&self, vertex: usize) -> String {
        self.id(vertex).into_text().into_owned()
    }

    /// A vertex's id, if it is a whole number from 0 that fits 63 bits.
    pub fn number(&self, vertex: usize) -> Option<u64> {
        match (vertex < self.len()).then(|| self.id(vertex))? {
            Id::Whole(whole) => whole.try_into().ok(),
            Id::Text(_) => None,
        }
    }

    /// Every vertex's id, if all are whole numbers that fit 64 bits with their sign.
    pub fn wholes(&self) -> Option<Vec<i64>> {
        (0..self.len())
            .map(|vertex| if let Id::Whole(whole) = self.id(vertex) { Some(whole) } else { None })
            .collect()
    }

    /// Vertices with these names, which are all different, for reading a file that refers to them.
    pub fn from_names<'a>(names: impl IntoIterator<Item = &'a str>) -> crate::Result<Self> {
        Self::listed(names.into_iter().map(Id::of_text)).map_err(|fault| fault.at("the ids", None))
    }

    /// The vertex with this id. Accents may be encoded in the other way. Unless the file was read with [`Compare::Text`], a number,
    /// a truth value or an instant may be spelled otherwise than there. Only with [`Compare::Value`] does `3.10` find `3.1`.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.look_up(Cell::Text(trimmed(name)), None).ok().flatten()
    }

    /// Whether text is a vertex's id, or would be refused as it could be one.
    pub(crate) fn may_name(&self, name: &str) -> bool {
        !matches!(self.look_up(Cell::Text(trimmed(name)), None), Ok(None))
    }

    /// The vertex that a cell names. It is a fault if it only might be that vertex. The cell's own table may say how to `compare`.
    pub(crate) fn look_up(&self, cell: Cell<'_>, compare: Option<Compare>) -> Result<Option<usize>, Fault> {
        let compare = compare.or(self.comparison.compare);
        let spelled = Sort::Text.value(cell).and_then(|id| self.with_id(&id));
        if spelled.is_some() || compare == Some(Compare::Text) {
            return Ok(spelled);
        }
        let as_whole =
            self.comparison.value(Sort::Number, cell).filter(|value| matches!(value, Id::Whole(_)));
        let plain = as_whole.or_else(|| Sort::Text.value(value::unescaped(cell)));
        let found = match (cell, plain.and_then(|id| self.with_id(&id)), &self.kind) {
            // `1,200` has two values until the mark is stated.
            (Cell::Text(text), ..)
                if self.comparison.mark.is_none()
                    && text.contains(',')
                    && possible_marks(text) == [true; 2] =>
            {
                None
            }
            (_, None, Kind::Listed(listed)) => listed.find_by_value(cell, self.comparison),
            (_, found, _) => return Ok(found),
        };
        if let Some(vertex) = found.filter(|_| compare.is_none()) {
            fractions::refuse_respelled(cell, self.id(vertex).cell())?;
        }
        Ok(found)
    }

    fn with_id(&self, id: &Id<'_>) -> Option<usize> {
        match (&self.kind, id) {
            (Kind::Listed(listed), id) => listed.find(id),
            (&Kind::Range { first, len }, Id::Whole(whole)) => {
                usize::try_from(whole.checked_sub(first)?).ok().filter(|&vertex| vertex < len)
            }
            (Kind::Range { .. }, Id::Text(_)) => None,
        }
    }
}

/// The text of a name that no file's column has, such as a label in a pattern, for each way to spell it.
pub(crate) fn spellings(name: &str) -> impl Iterator<Item = Cow<'_, str>> {
    [Sort::Text, Sort::Number, Sort::Truth]
        .into_iter()
        .filter_map(|sort| Some(sort.value(Cell::Text(name))?.into_text()))
}
