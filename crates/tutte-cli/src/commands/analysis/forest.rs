//! `tutte spanning-forest`

use anyhow::Result;
use clap::Args;
use serde_json::{Number, json};
use tutte::{Element, ElementType, ForestOptions, Rate, SpanningForest, Work, spanning_forest};
use tutte_io::CellType::{Real, Text, Whole};

use super::report::{Findings, VERTICES, counted};
use super::{Allowance, Run, WeightUse, options};
use crate::Common;
use crate::file::{KINDS, Kind, OutputFile};
use crate::graph_input::GraphInput;
use crate::output::Streamed;
use crate::per_vertex::TABLE_ROWS;
use crate::rows::write_rows;
use crate::terminal::{Terminal, printable};

#[derive(Args)]
pub struct Arguments {
    /// Find the forest of the greatest weight
    #[arg(long)]
    maximum: bool,
    /// Print only K edges; by default a table has 20, and JSON all
    #[arg(long, value_name = "K")]
    top: Option<usize>,
    /// Write every edge to a .csv or .parquet file, which can be read as a graph
    #[arg(long, value_name = "FILE", value_parser = OutputFile::parser(&KINDS[..2]))]
    output: Option<OutputFile<Kind>>,
    #[command(flatten)]
    allowance: Allowance,
    #[command(flatten)]
    input: GraphInput,
}

const COLUMNS: [&str; 3] = ["from", "to", "weight"];

pub fn run(arguments: &Arguments, common: &Common, terminal: &Terminal) -> Result<()> {
    let Arguments { maximum, top, output, allowance, input } = arguments;
    output.as_ref().map(OutputFile::require_writable).transpose()?;
    let read = || input.read_signed(terminal);
    let mut run = Run::start((common, terminal, input), read, WeightUse::Lengths, |data| {
        Work::on_edges(data.edges.len(), Rate::FOREST)
    })?;
    let graph = run.upload(|data, device| data.to_signed_graph(device))?;
    let (forest, ends, weights) = run.solve("growing the forest", allowance, |allowed| {
        let forest = spanning_forest(&graph, &options!(ForestOptions, allowed).maximum(*maximum))?;
        let (ends, weights) = (forest.edges.to_vec()?, weights_of(&forest)?);
        Ok((forest, ends, weights))
    })?;

    let (ids, (from, to)) = (run.ids(), ends.split_at(weights.len()));
    let rows = |most: usize| {
        (0..weights.len())
            .take(most)
            .map(|edge| (ids.name(from[edge] as usize), ids.name(to[edge] as usize), &weights[edge]))
    };
    let whole_total = weights.iter().map(Number::as_i128).sum::<Option<i128>>();
    if let Some(file) = terminal.unless_interrupted(output.as_ref()) {
        let columns = Vec::from_iter(COLUMNS.into_iter().zip([
            Text,
            Text,
            if whole_total.is_some() { Whole } else { Real },
        ]));
        file.write(|output| write_rows(file.kind, output, &columns, rows(usize::MAX)))?;
    }
    let (weight, trees) = (
        whole_total.and_then(Number::from_i128).map_or(json!(forest.weight), Into::into),
        ids.len() - weights.len(),
    );
    let [edges, in_trees] = [counted(weights.len(), ["edge", "edges"]), counted(trees, ["tree", "trees"])];
    let words =
        format!("{edges} of weight {weight}, which join {} in {in_trees}", counted(ids.len(), VERTICES));
    let findings = Findings {
        status: forest.status.to_string(),
        fields: json!({"weight": weight, "trees": trees}),
        words,
    };
    run.print(&findings, ("edges", Streamed(|| rows(top.unwrap_or(usize::MAX)))), "llr", || {
        let lines = rows(top.unwrap_or(TABLE_ROWS))
            .map(|(from, to, weight)| vec![printable(&from), printable(&to), weight.to_string()]);
        [COLUMNS.map(str::to_owned).to_vec()].into_iter().chain(lines).collect()
    })
}

/// The weights, in whichever type they have.
fn weights_of(forest: &SpanningForest) -> tutte::Result<Vec<Number>> {
    fn read<W: Element + Into<serde_json::Value>>(forest: &SpanningForest) -> tutte::Result<Vec<Number>> {
        let Some(weights) = forest.weights::<W>()? else { return Ok(vec![1.into(); forest.positions.len()]) };
        Ok(weights.to_vec()?.into_iter().filter_map(|weight| weight.into().as_number().cloned()).collect())
    }
    match forest.weight_type() {
        Some(ElementType::I32) => read::<i32>(forest),
        Some(ElementType::I64) => read::<i64>(forest),
        Some(ElementType::F32) => read::<f32>(forest),
        Some(ElementType::F64) => read::<f64>(forest),
        _ => read::<u32>(forest),
    }
}
