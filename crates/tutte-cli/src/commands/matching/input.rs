//! The pattern and the graph, from flags and files, with their labels in the same numbers.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use tutte::{Device, Labels, MatchGraph, Pattern, Tensor};
use tutte_io::{
    Format, GraphData, Ids, Labelling, ReadOptions, Weights, parse_inline, read_graph, read_labels,
};

use super::Arguments;
use crate::graph_input::upload;
use crate::terminal::Terminal;

const NAMES: &str = "triangle, diamond, house, clique:K, cycle:K, path:K or star:K";

/// The pattern.
pub struct Sought {
    pub pattern: Pattern,
    /// What its vertices are called.
    pub names: Vec<String>,
    labels: Option<Labelling>,
    edge_labels: Option<Labelling>,
    is_file: bool,
}

impl Sought {
    pub fn read(arguments: &Arguments, terminal: &Terminal) -> Result<Self> {
        let (text, path) = (arguments.pattern.trim(), Path::new(&arguments.pattern));
        let in_flag = || format!("--pattern {text}");
        let named = named(text).with_context(in_flag)?;
        // A name with an extension or a folder is a file even if there is none, so that the message says so.
        let is_like_a_file = path.extension().is_some() || text.contains('/');
        let is_drawn = text.contains(['>', '<', ':', ',', '[']);
        let is_file = named.is_none() && (text == "-" || path.exists() || (is_like_a_file && !is_drawn));
        ensure!(is_file || arguments.pattern_format.is_none(), "--pattern-format is for a pattern in a file");
        let mut data = match named {
            // Through the same reader as the others, so that --pattern-labels can name its vertices.
            Some(pattern) => parse_inline(&spelled(&pattern), "--pattern")?,
            None if is_file => read_file(arguments, path)?,
            None => inline(text)?,
        };
        data.notes.iter().for_each(|note| terminal.warn(&format!("{text}: {note}")));
        let build = if data.directed { Pattern::directed } else { Pattern::undirected };
        let mut pattern = build(data.ids.len(), &data.edges).with_context(in_flag)?;
        if let Some(path) = &arguments.pattern_labels {
            ensure!(data.labels.is_none(), "--pattern-labels: the pattern has vertex labels of its own");
            data.labels = Some(read_labels(path, &data.ids)?);
        }
        if let Some(labels) = &data.labels {
            pattern = pattern.vertex_labels(numbers(labels))?;
        }
        if let Some(labels) = &data.edge_labels {
            pattern = pattern.edge_labels(numbers(labels)).with_context(in_flag)?;
        }
        let names = (0..data.ids.len()).map(|vertex| data.ids.name(vertex)).collect();
        Ok(Self { pattern, names, labels: data.labels, edge_labels: data.edge_labels, is_file })
    }
}

fn numbers(labelling: &Labelling) -> impl Iterator<Item = Option<u32>> {
    labelling.labels().iter().map(|&label| (label != Labelling::NONE).then_some(label))
}

/// A named pattern as text. Its vertices are 1, 2 and so on.
fn spelled(pattern: &Pattern) -> String {
    let vertices = (1..=pattern.vertex_count()).map(|vertex| format!("{vertex},"));
    vertices.chain(pattern.edges().iter().map(|[from, to]| format!("{}-{},", from + 1, to + 1))).collect()
}

fn named(text: &str) -> Result<Option<Pattern>> {
    let text = text.to_lowercase();
    let (name, size) = text.split_once(':').unwrap_or((&text, ""));
    let family = match (name.trim(), size) {
        ("triangle", "") => return Ok(Some(Pattern::triangle())),
        ("diamond", "") => return Ok(Some(Pattern::diamond())),
        ("house", "") => return Ok(Some(Pattern::house())),
        _ if size.contains(['>', '<', ',']) => return Ok(None),
        ("clique", _) => Pattern::clique,
        ("cycle", _) => Pattern::cycle,
        ("path", _) => Pattern::path,
        ("star", _) => Pattern::star,
        _ => return Ok(None),
    };
    let Ok(size) = size.trim().parse() else {
        bail!("give its number of vertices, as in {name}:4");
    };
    Ok(Some(family(size)?))
}

fn inline(text: &str) -> Result<GraphData> {
    // `4-cycle` would be an edge, and a misspelt name a vertex.
    let is_family = |word: &str| ["clique", "cycle", "path", "star"].contains(&word.to_lowercase().as_str());
    let words: Vec<_> = text.split('-').collect();
    let is_misnamed = match words[..] {
        [word] => !word.is_empty() && !word.contains([':', ',', ';']),
        [first, second] => is_family(first) || is_family(second),
        _ => false,
    };
    ensure!(
        !is_misnamed,
        "--pattern {text}: there is no such file or name; use {NAMES}, or edges such as 'a->b,b->c' in quotes"
    );
    Ok(parse_inline(text, "--pattern")?)
}

fn read_file(arguments: &Arguments, path: &Path) -> Result<GraphData> {
    ensure!(
        path != "-" || arguments.input.graph != path,
        "the graph and the pattern cannot both be standard input"
    );
    let format = arguments.pattern_format.or(arguments.input.format);
    let mut options = ReadOptions::default();
    (options.undirected, options.unweighted, options.allow_empty) = (arguments.input.undirected, true, true);
    if format.or(Format::of_path(path).ok()) == Some(Format::Edges) {
        options.label_column.clone_from(&arguments.edge_labels);
    }
    Ok(read_graph(path, format, &options)?)
}

/// The graph, with only the labels that the pattern asks about.
pub struct Target {
    pub ids: Ids,
    edges: Vec<[u32; 2]>,
    labels: Option<Vec<u32>>,
    edge_labels: Option<Vec<u32>>,
    directed: bool,
}

impl Target {
    pub fn read(arguments: &Arguments, sought: &mut Sought, terminal: &Terminal) -> Result<Self> {
        let file = arguments.input.graph.display();
        let mut data = arguments.input.read_labelled(arguments.edge_labels.as_deref(), terminal)?;
        match (sought.pattern.is_directed(), data.directed) {
            _ if sought.pattern.edges().is_empty() => {}
            (false, true) => bail!("the pattern is undirected, but {file} is directed; say --undirected"),
            (true, false) => {
                let remedy = if sought.is_file { "say --undirected" } else { "write its edges as a-b" };
                bail!("the pattern is directed, but {file} is undirected; {remedy}")
            }
            _ => {}
        }
        if let Some(path) = &arguments.labels {
            data.labels = Some(read_labels(path, &data.ids)?);
        }
        // Programs that write the `labelled` format put 0 on every edge that has no label.
        let is_filler = |labels: &mut Labelling| sought.is_file && labels.names().eq(["0"]);
        if data.edge_labels.is_none()
            && arguments.edge_labels.is_none()
            && sought.edge_labels.take_if(is_filler).is_some()
        {
            sought.pattern = sought.pattern.clone().edge_labels(vec![None; sought.pattern.edges().len()])?;
        }
        let translate = |what: &str,
                         flag: &str,
                         is_given: bool,
                         own: Option<Labelling>,
                         wanted: &Option<Labelling>| {
            let (own, wanted) = match (own, wanted) {
                (Some(own), Some(wanted)) => (own, wanted),
                (None, Some(_)) => {
                    bail!("the pattern has {what} labels, but {file} has none; give them with {flag}")
                }
                (_, None) if is_given => {
                    terminal.warn(&format!("{flag} changes nothing, as the pattern has no {what} labels"));
                    return Ok(None);
                }
                (_, None) => return Ok(None),
            };
            if let Some(name) = wanted.names().find(|name| own.find(name).is_none()) {
                terminal.warn(&format!("no {what} of {file} has the label `{name}`"));
            }
            let other = wanted.names().len() as u32;
            let numbers: Vec<u32> = own.names().map(|name| wanted.find(name).unwrap_or(other)).collect();
            Ok(Some(
                own.labels().iter().map(|&label| *numbers.get(label as usize).unwrap_or(&other)).collect(),
            ))
        };
        let Arguments { labels, edge_labels, .. } = arguments;
        Ok(Self {
            labels: translate("vertex", "--labels", labels.is_some(), data.labels, &sought.labels)?,
            edge_labels: translate(
                "edge",
                "--edge-labels",
                edge_labels.is_some(),
                data.edge_labels,
                &sought.edge_labels,
            )?,
            ids: data.ids,
            edges: data.edges,
            directed: data.directed,
        })
    }

    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    /// Moves all but the ids to the device.
    pub fn upload(&mut self, device: &Device) -> tutte::Result<MatchGraph> {
        let (mut edges, mut edge_labels) = (std::mem::take(&mut self.edges), self.edge_labels.take());
        // An undirected edge was read both ways, and one is enough.
        let is_needed = |&[from, to]: &[u32; 2]| self.directed || from <= to;
        let mut labels = Labels::default();
        if let Some(edge_labels) = &mut edge_labels {
            let mut edges = edges.iter();
            edge_labels.retain(|_| edges.next().is_some_and(is_needed));
            labels = labels.edges_from_weights();
        }
        edges.retain(is_needed);
        if let Some(own) = self.labels.take() {
            labels = labels.vertices(&Tensor::from_slice(device, &own)?);
        }
        let graph = upload(device, self.ids.len(), edges, edge_labels.map(Weights::U32))?;
        if self.directed {
            MatchGraph::directed(&graph, &labels)
        } else {
            MatchGraph::undirected(&graph, &labels)
        }
    }
}
