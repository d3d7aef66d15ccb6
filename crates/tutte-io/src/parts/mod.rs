//! Files that the members of a [`Team`] read between them.
//!
//! A plain table is [cut](table) into ranges of lines or rows. Whatever only the whole file can settle makes every member read all of it and keep
//! its part, so the parts together are always what one reader gets.

mod graph;
mod join;
mod keys;
mod members;
mod spellings;
mod table;

pub use self::graph::read_graph_part;
pub use self::join::read_table_part;
pub use self::keys::key_words_in;
