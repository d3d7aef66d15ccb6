//! Writes graphs whose vertices are numbered.

use std::io::{self, Write};

/// How to lay a graph out as text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// `from to weight`, with vertices from 0. Those without edges are lost.
    Spaces,
    /// The same with tabs.
    Tabs,
    /// The same with commas, under a header.
    Csv,
    /// Matrix Market, with vertices from 1.
    MatrixMarket,
    /// DIMACS, with vertices from 1.
    Dimacs,
}

/// Writes edges, each a source, a target and a weight, of a graph with the vertices `0..vertices`.
pub fn write_graph(
    mut output: impl Write,
    layout: Layout,
    vertices: usize,
    edges: &[[u32; 3]],
) -> io::Result<()> {
    let count = edges.len();
    let (header, start, separator, first) = match layout {
        Layout::Spaces => (String::new(), "", ' ', 0),
        // As a first row, `0 1 2` between tabs could be the names that pandas makes up.
        Layout::Tabs if edges.first() == Some(&[0, 1, 2]) => {
            ("source\ttarget\tweight\n".to_owned(), "", '\t', 0)
        }
        Layout::Tabs => (String::new(), "", '\t', 0),
        Layout::Csv => ("source,target,weight\n".to_owned(), "", ',', 0),
        Layout::MatrixMarket => (
            format!("%%MatrixMarket matrix coordinate integer general\n{vertices} {vertices} {count}\n"),
            "",
            ' ',
            1,
        ),
        Layout::Dimacs => (format!("p sp {vertices} {count}\n"), "a ", ' ', 1),
    };
    output.write_all(header.as_bytes())?;
    for &[from, to, weight] in edges {
        let (from, to) = (u64::from(from) + first, u64::from(to) + first);
        writeln!(output, "{start}{from}{separator}{to}{separator}{weight}")?;
    }
    output.flush()
}
