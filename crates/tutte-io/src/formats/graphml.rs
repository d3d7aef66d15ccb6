//! GraphML. Its nodes and its edges become two tables, in which each of the edges' keys is a column.

use std::io::{BufReader, Read};

use indexmap::IndexMap;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::error::{ErrorKind, Fault, Result, shown};
use crate::source::{Input, advice};
use crate::table::Fields;
use crate::text::{MAX_LINE_BYTES, decoded};
use crate::{GraphData, MAX_EDGES, MAX_VERTICES, ReadOptions, edges};

/// Editors nest their drawings a dozen deep.
const MOST_DEPTH: usize = 256;
const MOST_KEYS: usize = 1000;
/// The first columns of the edges. The last is Gephi's, and so is honoured as that is.
const COLUMNS: [&str; 3] = ["source", "target", "type"];

/// Where the text that comes next belongs.
#[derive(Clone, Copy)]
enum Open {
    /// A key's default, or an edge's value for it, by the key's place.
    Default(usize),
    Data(usize),
}

#[derive(Default)]
struct Document {
    /// The default of each attribute that an edge may have, and each key's place among those. networkx declares a
    /// key for each type of an attribute's values.
    defaults: IndexMap<String, String>,
    keys: IndexMap<String, usize>,
    /// The attribute of the key that is open, if it is one of them.
    edge_key: Option<usize>,
    /// For each graph that is open, whether its edges are directed by default.
    graphs: Vec<bool>,
    has_graph: bool,
    nodes: Option<Fields>,
    edges: Option<Fields>,
    /// The cells of the edge that is open.
    edge: Option<Vec<String>>,
    open: Option<Open>,
    depth: usize,
}

fn attribute(element: &BytesStart<'_>, name: &str) -> Result<Option<String>, Fault> {
    let found = element.try_get_attribute(name).map_err(unreadable)?;
    found
        .map(|found| Ok(found.normalized_value(XmlVersion::default()).map_err(unreadable)?.into_owned()))
        .transpose()
}

fn required(element: &BytesStart<'_>, name: &str) -> Result<String, Fault> {
    attribute(element, name)?
        .ok_or_else(|| Fault::malformed(format!("{} lacks its `{name}`", shown(format!("<{}>", &**element)))))
}

fn unreadable(error: impl std::fmt::Display) -> Fault {
    Fault::malformed(format!("it cannot be read as GraphML: {:.300}", error.to_string()))
}

impl Document {
    fn start(&mut self, element: &BytesStart<'_>) -> Result<(), Fault> {
        self.depth += 1;
        match (element.local_name().as_ref(), self.depth) {
            ("graphml", 1) => {}
            (other, 1) => {
                return Err(Fault::format(format!(
                    "this is not GraphML, as it starts with {}",
                    shown(format!("<{other}>"))
                )));
            }
            (_, MOST_DEPTH) => {
                return Err(Fault::limit(format!(
                    "its elements are nested past the limit of {MOST_DEPTH} deep"
                )));
            }
            ("key", 2) => self.key(element)?,
            ("default", 3) if let Some(key) = self.edge_key => {
                self.defaults[key].clear();
                self.open = Some(Open::Default(key));
            }
            ("graph", depth) => {
                if depth == 2 && std::mem::replace(&mut self.has_graph, true) {
                    return Err(Fault::ambiguous("the file has several graphs; save the one that is meant"));
                }
                self.graphs.push(match &*required(element, "edgedefault")? {
                    "directed" => true,
                    "undirected" => false,
                    other => {
                        return Err(Fault::malformed(format!(
                            "the `edgedefault` {} is neither directed nor undirected",
                            shown(other)
                        )));
                    }
                });
            }
            ("node", _) if self.edge.is_none() => {
                self.nodes
                    .get_or_insert_with(|| Fields::new(vec!["id".to_owned()]))
                    .push([&*required(element, "id")?], None);
            }
            ("edge", _) => {
                let stated = attribute(element, "directed")?.map(|truth| ["true", "1"].contains(&&*truth));
                let is_directed = stated
                    .or(self.graphs.last().copied())
                    .ok_or_else(|| Fault::malformed("an edge is outside any graph"))?;
                let kind = if is_directed { "directed" } else { "undirected" };
                let cells = [required(element, "source")?, required(element, "target")?, kind.to_owned()];
                self.edge = Some(cells.into_iter().chain(self.defaults.values().cloned()).collect());
            }
            ("data", _) if let Some(cells) = &mut self.edge => {
                let key = required(element, "key")?;
                let key = self.keys.get(&key).copied().ok_or_else(|| {
                    Fault::malformed(format!(
                        "an edge has the key {}, which is not declared for edges",
                        shown(&key)
                    ))
                })?;
                cells[COLUMNS.len() + key].clear();
                self.open = Some(Open::Data(key));
            }
            ("hyperedge", _) => return Err(Fault::format("it has a hyperedge, which a graph cannot hold")),
            // What an editor draws is inside a value, and is not part of it.
            _ => self.open = None,
        }
        Ok(())
    }

    fn key(&mut self, element: &BytesStart<'_>) -> Result<(), Fault> {
        let is_for_edges =
            attribute(element, "for")?.is_none_or(|domain| ["edge", "all"].contains(&&*domain));
        if is_for_edges && self.has_graph {
            return Err(Fault::malformed("a key is declared after the graph"));
        } else if is_for_edges {
            let id = required(element, "id")?;
            let entry = self.defaults.entry(attribute(element, "attr.name")?.unwrap_or(id.clone()));
            self.edge_key = Some(entry.index());
            self.keys.insert(id, entry.index());
            entry.or_default();
        }
        if self.keys.len().max(self.defaults.len()) > MOST_KEYS {
            Err(Fault::limit(format!("its edges have more than the limit of {MOST_KEYS} keys")))
        } else {
            Ok(())
        }
    }

    fn text(&mut self, text: &str) -> Result<(), Fault> {
        let value = match (self.open, &mut self.edge) {
            (Some(Open::Default(key)), _) => &mut self.defaults[key],
            (Some(Open::Data(key)), Some(cells)) => &mut cells[COLUMNS.len() + key],
            _ => return Ok(()),
        };
        value.push_str(text);
        let most = if matches!(self.open, Some(Open::Default(_))) { 1 << 10 } else { MAX_LINE_BYTES };
        if value.len() > most {
            Err(Fault::limit(format!("a value is longer than the limit of {most} bytes")))
        } else {
            Ok(())
        }
    }

    fn end(&mut self, name: &str) -> Result<(), Fault> {
        (self.depth, self.open) = (self.depth - 1, None);
        match name {
            "graph" => _ = self.graphs.pop(),
            "key" => self.edge_key = None,
            "edge" if let Some(cells) = self.edge.take() => {
                let edges = self.edges.get_or_insert_with(|| Fields::new(names(&self.defaults)));
                edges.push(cells.iter().map(String::as_str), None);
            }
            _ => {}
        }
        let count = |fields: &Option<Fields>| fields.as_ref().map_or(0, |fields| fields.rows);
        if count(&self.nodes) > MAX_VERTICES || count(&self.edges) > MAX_EDGES {
            return Err(Fault::limit(format!(
                "there are more than {MAX_VERTICES} nodes or {MAX_EDGES} edges"
            )));
        }
        Ok(())
    }
}

/// The edges' columns.
fn names(defaults: &IndexMap<String, String>) -> Vec<String> {
    COLUMNS.map(str::to_owned).into_iter().chain(defaults.keys().cloned()).collect()
}

fn parse(mut input: impl Read, options: &ReadOptions) -> Result<Document, Fault> {
    let mut start = Vec::new();
    input.by_ref().take(1 << 12).read_to_end(&mut start)?;
    if let Some(fault) = advice(&start, options) {
        return Err(fault);
    }
    let input = start.chain(input).take(MAX_LINE_BYTES as u64);
    let mut reader = Reader::from_reader(BufReader::with_capacity(1 << 16, input));
    reader.config_mut().expand_empty_elements = true;
    let (mut document, mut buffer) = (Document::default(), Vec::new());
    loop {
        buffer.clear();
        let event = reader.read_event_into(&mut buffer);
        if reader.get_ref().get_ref().limit() == 0 {
            return Err(Fault::limit(format!(
                "it runs on for more than the limit of {} MiB with no node or edge",
                MAX_LINE_BYTES >> 20
            )));
        }
        match event.map_err(|error| match error {
            quick_xml::Error::Io(error) => std::io::Error::new(error.kind(), error.to_string()).into(),
            quick_xml::Error::Encoding(_) => unreadable(error)
                .advising(&format!("name its encoding, as in {} windows-1252", options.flag("encoding"))),
            other => unreadable(other),
        })? {
            Event::Start(element) => document.start(&element)?,
            Event::End(element) => {
                document.end(element.local_name().as_ref())?;
                if ["node", "edge"].contains(&element.local_name().as_ref()) {
                    reader.get_mut().get_mut().set_limit(MAX_LINE_BYTES as u64);
                }
            }
            Event::Text(text) => document.text(&text)?,
            Event::CData(text) => document.text(&text)?,
            Event::GeneralRef(name) => {
                document.text(&quick_xml::escape::unescape(&format!("&{};", &*name)).map_err(unreadable)?)?
            }
            Event::DocType(definition) if definition.contains("ENTITY") => {
                return Err(Fault::format(
                    "it defines entities, which are not expanded; save it without them",
                ));
            }
            Event::Eof if document.depth > 0 || !document.has_graph => {
                return Err(Fault(
                    ErrorKind::Truncated,
                    "the file is empty or truncated: it ends before a whole graph".to_owned(),
                ));
            }
            Event::Eof => return Ok(document),
            _ => {}
        }
    }
}

pub(crate) fn read(input: Input<'_>, options: &ReadOptions) -> Result<GraphData> {
    let name = input.name.clone();
    let Document { defaults, nodes, edges, .. } =
        parse(decoded(input, options), options).map_err(|fault| fault.at(&name, None))?;
    let mut options = options.clone();
    options.source_column.get_or_insert_with(|| "1".to_owned());
    options.target_column.get_or_insert_with(|| "2".to_owned());
    // The format says that ids are text.
    options.compare.get_or_insert(crate::Compare::Text);
    let nodes = nodes.map(|nodes| (nodes.finish(&name, &options), 0));
    edges::of_table(
        edges.unwrap_or_else(|| Fields::new(names(&defaults))).finish(&name, &options),
        nodes.as_ref(),
        &options,
    )
}
