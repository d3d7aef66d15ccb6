//! `tutte distances --negative-weights`

use std::collections::HashMap;

use anyhow::{Result, anyhow};
use serde_json::json;
use tutte::{
    AnalysisOptions, Device, ElementType, Error, SearchStatus, SignedDistance, SignedGraph, Tensor, Work,
    signed_distances,
};
use tutte_io::{GraphData, Weights};

use super::Answering;
use super::report::{Length, Reached};
use crate::devices;
use crate::output::{print, print_json, table, timed};
use crate::terminal::printable;

const METHOD: &str = "bellman-ford";

/// The inner result is that of giving the answer.
pub(super) fn search(mut answering: Answering<'_>, data: &GraphData, sources: &[u32]) -> Result<Result<()>> {
    let (Answering { arguments, common, terminal, .. }, is_real) =
        (&answering, matches!(data.weights, Some(Weights::F64(_))));
    terminal.stage("building the graph");
    let mut upload = 0.0;
    let graph = timed(&mut upload, || {
        let device = devices::open_precise(
            common,
            Work::searching(data.edges.len(), 16),
            |_| is_real,
            |_| true,
            terminal,
        )?;
        let graph = data.to_signed_graph(&device)?;
        anyhow::Ok(if arguments.reversed { graph.transpose()? } else { graph })
    })?;
    answering.seconds.upload = upload;
    let answer =
        match (is_real, graph.device().supports(if is_real { ElementType::F64 } else { ElementType::I64 })) {
            (true, true) => answer::<f64>,
            (true, false) => answer::<f32>,
            (false, true) => answer::<i64>,
            (false, false) => answer::<i32>,
        };
    answer(answering, data, &graph, sources).map_err(|error| match error {
        Error::TooFar { vertex, element, .. } => {
            anyhow!("the distance of vertex `{}` is past what {element} can hold", data.ids.name(vertex))
        }
        other => other.into(),
    })
}

fn answer<D: SignedDistance + Length>(
    mut answering: Answering<'_>,
    data: &GraphData,
    graph: &SignedGraph,
    sources: &[u32],
) -> tutte::Result<Result<()>> {
    let (Answering { arguments, terminal, seconds, .. }, device) = (&mut answering, graph.device());
    let found = arguments.limits.search(terminal, seconds, |control| {
        signed_distances::<D, _>(
            graph,
            &Tensor::from_slice(device, sources)?,
            &AnalysisOptions::default().control(control),
        )
    })?;
    if let Some(distances) = &found.distances {
        let reached =
            Reached::new(distances, found.predecessors.as_ref(), D::UNREACHED, found.status, METHOD)?;
        return Ok(answering.give(&reached, device));
    }
    let mut cycle = found.negative_cycle.as_ref().map(Tensor::to_vec).transpose()?;
    if let Some(cycle) = cycle.as_mut().filter(|_| arguments.reversed) {
        cycle[1..].reverse();
    }
    Ok(answering.give_no_distances(data, cycle.as_deref(), found.status, device))
}

impl Answering<'_> {
    /// Prints the negative cycle, or that the search was stopped.
    fn give_no_distances(
        &self,
        data: &GraphData,
        cycle: Option<&[u32]>,
        status: SearchStatus,
        device: &Device,
    ) -> Result<()> {
        if self.arguments.output.is_some() {
            self.terminal.warn("the output file was not written, because there are no distances");
        }
        self.terminal.clear();
        let names =
            cycle.map(|cycle| Vec::from_iter(cycle.iter().map(|&vertex| self.ids.name(vertex as usize))));
        let weights = cycle.map(|cycle| lightest_steps(data, cycle));
        let weight = weights.as_ref().map(|weights| weights.iter().sum::<f64>());
        if self.common.json {
            return print_json(&json!({
                "status": if cycle.is_some() { "negative_cycle".to_owned() } else { status.to_string() },
                "method": METHOD,
                "negative_cycle": names,
                "cycle_weight": weight,
                "reached": 0,
                "device": device.id(),
                "seconds": self.seconds,
                "vertices": [],
            }));
        }
        let (Some(names), Some(weights), Some(weight)) = (names, weights, weight) else {
            return print(|output| writeln!(output, "The search stopped early, so there are no distances."));
        };
        let step = |(place, weight): (usize, &f64)| {
            vec![printable(&names[place]), printable(&names[(place + 1) % names.len()]), weight.to_string()]
        };
        let steps = weights.iter().enumerate().take(self.arguments.top.unwrap_or(usize::MAX)).map(step);
        let lines =
            Vec::from_iter([["from", "to", "weight"].map(str::to_owned).to_vec()].into_iter().chain(steps));
        print(|output| {
            table(output, "llr", &lines)?;
            writeln!(
                output,
                "\nThere are no shortest distances: this cycle weighs {}; on {}",
                weight as f32,
                device.id()
            )
        })
    }
}

/// The least weight from each vertex of a cycle to the next.
fn lightest_steps(data: &GraphData, cycle: &[u32]) -> Vec<f64> {
    let places: HashMap<_, _> =
        (0..cycle.len()).map(|place| ([cycle[place], cycle[(place + 1) % cycle.len()]], place)).collect();
    let mut least = vec![f64::INFINITY; cycle.len()];
    for (edge, weight) in
        data.edges.iter().zip(data.weights.clone().map(Weights::into_reals).unwrap_or_default())
    {
        if let Some(&place) = places.get(edge) {
            least[place] = least[place].min(weight);
        }
    }
    least
}
