//! Labels of vertices or of edges.

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use crate::error::Fault;
use crate::ids::composed;
use crate::table::cell_text;

/// A label, or none, for each vertex or each edge. Labels are text, numbered as they first appear. Their accents
/// are composed (NFC), so that both encodings are one label.
#[derive(Clone, Debug, Default)]
pub struct Labelling {
    names: IndexSet<Box<str>, RandomState>,
    labels: Vec<u32>,
}

impl Labelling {
    /// In place of a number, for an item that has no label.
    pub const NONE: u32 = u32::MAX;

    /// The number of each item's label.
    pub fn labels(&self) -> &[u32] {
        &self.labels
    }

    /// The labels, by their numbers.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.names.iter().map(|name| &**name)
    }

    /// The number of the label with this text.
    pub fn find(&self, name: &str) -> Option<u32> {
        self.names.get_index_of(&*composed(name)).map(|number| number as u32)
    }

    /// So many items without labels.
    pub(crate) fn blank(items: usize) -> Self {
        Self { labels: vec![Self::NONE; items], ..Self::default() }
    }

    /// Adds an item. An empty cell is no label.
    pub(crate) fn push(&mut self, cell: &[u8]) -> Result<(), Fault> {
        let label = self.number(cell_text(cell)?);
        self.labels.push(label);
        Ok(())
    }

    /// Adds an item with the label of an earlier one.
    pub(crate) fn repeat(&mut self, item: usize) {
        self.labels.push(self.labels[item]);
    }

    /// Labels an item, and returns whether that agrees with any label that it had.
    pub(crate) fn set(&mut self, item: usize, name: &str) -> bool {
        let label = self.number(name);
        label == Self::NONE || [Self::NONE, label].contains(&std::mem::replace(&mut self.labels[item], label))
    }

    pub(crate) fn append(&mut self, more: &Self) {
        let numbers: Vec<u32> = more.names().map(|name| self.number(name)).collect();
        self.labels
            .extend(more.labels.iter().map(|&label| *numbers.get(label as usize).unwrap_or(&Self::NONE)));
    }

    /// Itself, unless no item has a label.
    pub(crate) fn unless_blank(self) -> Option<Self> {
        (!self.names.is_empty()).then_some(self)
    }

    fn number(&mut self, name: &str) -> u32 {
        match name {
            "" => Self::NONE,
            _ => self.find(name).unwrap_or_else(|| self.names.insert_full(composed(name).into()).0 as u32),
        }
    }
}
