//! Labels of vertices or of edges.

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use crate::ids::{composed, spellings};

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

    /// The number of the label with this text or, for a number or a truth value, with its value.
    pub fn find(&self, name: &str) -> Option<u32> {
        spellings(name).find_map(|name| self.names.get_index_of(&*name)).map(|number| number as u32)
    }

    pub(crate) fn new(names: IndexSet<Box<str>, RandomState>, labels: Vec<u32>) -> Self {
        Self { names, labels }
    }

    /// An item's label.
    pub(crate) fn name_of(&self, item: usize) -> Option<&str> {
        self.names.get_index(self.labels[item] as usize).map(|name| &**name)
    }

    /// The labels of these items, in their order.
    pub(crate) fn select(self, items: impl Iterator<Item = usize>) -> Self {
        Self { labels: items.map(|item| self.labels[item]).collect(), ..self }
    }

    /// So many items without labels.
    pub(crate) fn blank(items: usize) -> Self {
        Self { labels: vec![Self::NONE; items], ..Self::default() }
    }

    /// Adds an item. An empty name is no label.
    pub(crate) fn push(&mut self, name: &str) {
        let label = self.number(name);
        self.labels.push(label);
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

    /// Itself, unless no item has a label.
    pub(crate) fn unless_blank(self) -> Option<Self> {
        (!self.names.is_empty()).then_some(self)
    }

    fn number(&mut self, name: &str) -> u32 {
        match name {
            "" => Self::NONE,
            _ => {
                let name = composed(name);
                self.names.get_index_of(&*name).unwrap_or_else(|| self.names.insert_full(name.into()).0)
                    as u32
            }
        }
    }
}
