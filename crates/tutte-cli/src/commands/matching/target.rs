//! The graph to search, with its labels in the pattern's numbers.

use anyhow::{Result, bail};
use tutte::{Device, Graph, MatchGraph, MatchLabels, Tensor};
use tutte_io::{Ids, Labelling, read_labels};

use super::Arguments;
use super::sought::Sought;
use crate::terminal::Terminal;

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
            let options = arguments.label_flags.over(arguments.input.table.shared());
            data.labels = Some(terminal.read(path, |path| read_labels(path, &data.ids, &options))?);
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
                if let Some(alike) = own.names().find(|own| own.to_lowercase() == name.to_lowercase()) {
                    bail!(
                        "the pattern has the label `{name}`, which {file} spells `{alike}`; case matters, so spell them alike"
                    );
                }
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
        let mut labels = MatchLabels::default();
        if let Some(edge_labels) = &mut edge_labels {
            let mut edges = edges.iter();
            edge_labels.retain(|_| edges.next().is_some_and(is_needed));
            labels = labels.edges_from_weights();
        }
        edges.retain(is_needed);
        if let Some(own) = self.labels.take() {
            labels = labels.vertices(&Tensor::from_slice(device, &own)?);
        }
        let (ends, vertices) = (
            Tensor::from_shape(device, &[edges.len(), 2], edges.as_flattened())?.transposed(),
            Some(self.ids.len()),
        );
        drop(edges);
        let graph = match edge_labels {
            Some(own) => Graph::from_weighted_edges(&ends, &Tensor::from_slice(device, &own)?, vertices)?,
            None => Graph::from_edges(&ends, vertices)?,
        };
        drop(ends);
        if self.directed {
            MatchGraph::directed(&graph, &labels)
        } else {
            MatchGraph::undirected(&graph, &labels)
        }
    }
}
