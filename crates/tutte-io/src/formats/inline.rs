//! A small graph on one line, such as `a:shop->b, b-[wire]->c`.

use indexmap::IndexSet;
use unicode_normalization::char::is_combining_mark;

use crate::error::{Fault, Result, shown};
use crate::ids::Id;
use crate::{GraphData, Ids, Labelling};

/// Reads a graph that is written as chains of edges, between commas or on lines of their own: `a->b->c, c->a`.
///
/// An edge is `-` or `--` if the graph is undirected, and otherwise `->`, `<-` or `<->`. `a:shop` gives a
/// vertex a label, and `-[wire]->` an edge. A chain may be one vertex. Names and labels with more than
/// letters, digits and `_` go in double quotes. Errors call the text `name`.
pub fn parse_inline(text: &str, name: &str) -> Result<GraphData> {
    let mut parser = Parser { rest: text, ..Parser::default() };
    parser.chains().map_err(|fault| fault.at(name, None))?;
    let Parser { listed, edges, labels, edge_labels, directed, .. } = parser;
    let mut graph = GraphData::new(Ids::listed(listed).map_err(|fault| fault.at(name, None))?, false);
    (graph.edges, graph.labels, graph.edge_labels) =
        (edges, labels.unless_blank(), edge_labels.unless_blank());
    if directed != Some(true) {
        graph.mirror().map_err(|fault| fault.at(name, None))?;
    }
    Ok(graph)
}

#[derive(Default)]
struct Parser<'a> {
    rest: &'a str,
    listed: IndexSet<Id<'a>>,
    edges: Vec<[u32; 2]>,
    labels: Labelling,
    edge_labels: Labelling,
    directed: Option<bool>,
}

impl<'a> Parser<'a> {
    fn chains(&mut self) -> Result<(), Fault> {
        while !self.rest.trim().is_empty() {
            self.rest = self.rest.trim_start();
            let mut from = self.vertex()?;
            while !(self.take(",") || self.take(";") || self.take("\n") || self.rest.is_empty()) {
                from = self.edge(from)?;
            }
        }
        Ok(())
    }

    fn vertex(&mut self) -> Result<u32, Fault> {
        let name = self.word("a vertex")?;
        let (vertex, is_new) = self.listed.insert_full(Id::of_text(name));
        if is_new {
            self.labels.push("");
        }
        if self.take(":") {
            let label = self.word("a label")?;
            if !self.labels.set(vertex, label) {
                return Err(Fault::malformed(format!("vertex {} has two labels", shown(name.as_bytes()))));
            }
        }
        Ok(vertex as u32)
    }

    /// Reads an edge and the vertex at its end, which it returns.
    fn edge(&mut self, from: u32) -> Result<u32, Fault> {
        let back = self.take("<");
        self.require("-", "an edge, such as `-` or `->`, or a comma")?;
        let mut label = "";
        if self.take("[") {
            label = self.word("a label")?;
            self.require("]", "`]`")?;
        }
        self.take("-");
        let ahead = self.take(">");
        if *self.directed.get_or_insert(back || ahead) != (back || ahead) {
            return Err(Fault::malformed(
                "some edges have arrows and some have none; write `<->` for both ways",
            ));
        }
        let to = self.vertex()?;
        for (edge, is_there) in [([from, to], ahead || !back), ([to, from], back)] {
            if is_there {
                self.edges.push(edge);
                self.edge_labels.push(label);
            }
        }
        Ok(to)
    }

    fn word(&mut self, what: &str) -> Result<&'a str, Fault> {
        let is_quoted = self.take("\"");
        let ends = |c: char| {
            if is_quoted { c == '"' } else { !(c.is_alphanumeric() || c == '_' || is_combining_mark(c)) }
        };
        let (word, rest) = self.rest.split_at(self.rest.find(ends).unwrap_or(self.rest.len()));
        if word.trim().is_empty() {
            return Err(self.expected(what));
        }
        self.rest = rest;
        if is_quoted {
            self.require("\"", "a closing quote")?;
        }
        Ok(word.trim())
    }

    /// Passes over spaces, and over `mark` if that comes next.
    fn take(&mut self, mark: &str) -> bool {
        self.rest = self.rest.trim_start_matches(|c: char| c.is_whitespace() && c != '\n');
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn require(&mut self, mark: &str, what: &str) -> Result<(), Fault> {
        if self.take(mark) { Ok(()) } else { Err(self.expected(what)) }
    }

    fn expected(&self, what: &str) -> Fault {
        Fault::malformed(match self.rest {
            "" => format!("{what} must come at the end; a shell needs quotes around `>`"),
            rest => format!("{what} must come before {}", shown(rest.as_bytes())),
        })
    }
}
