//! `tutte modularity`

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use serde_json::json;
use tutte::{Rate, Tensor, Work, modularity};
use tutte_io::{Labelling, read_labels};

use super::communities::{COMMUNITIES, resolution};
use super::report::counted;
use super::{Run, WeightUse};
use crate::Common;
use crate::graph_input::{GraphForm, GraphInput};
use crate::output::{print, print_json, timed};
use crate::table_flags::{LabelFlags, further_flags};
use crate::terminal::Terminal;

#[derive(Args)]
#[command(allow_negative_numbers = true, after_help = further_flags(&["labels"]))]
pub struct Arguments {
    /// A table with each vertex and its community; by default the graph's own labels
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    #[command(flatten)]
    label_flags: LabelFlags,
    /// The factor on the weight that chance would put within communities
    #[arg(long, value_name = "R", default_value_t = 1.0, value_parser = resolution())]
    resolution: f64,
    #[command(flatten)]
    input: GraphInput,
    #[command(flatten)]
    form: GraphForm,
}

pub fn run(arguments: &Arguments, common: &Common, terminal: &Terminal) -> Result<()> {
    let Arguments { labels, label_flags, resolution, input, form } = arguments;
    let read = || {
        let mut data = input.read(terminal)?;
        if let Some(path) = labels {
            data.labels =
                Some(terminal.read(path, |path| {
                    read_labels(path, &data.ids, &label_flags.over(input.table.shared()))
                })?);
        }
        Ok(data)
    };
    let mut run = Run::start((common, terminal, input), read, WeightUse::Strengths, |data| {
        Work::on_edges(data.edges.len(), Rate::COMPONENTS)
    })?;
    let file = labels.as_ref().unwrap_or(&input.graph).display();
    let Some(labelling) = run.data.labels.take() else {
        bail!("{file} has no labels; give each vertex's community with --labels")
    };
    if let Some(vertex) = labelling.labels().iter().position(|&label| label == Labelling::NONE) {
        bail!("{file}: vertex `{}` has no label, and each needs a community", run.ids().name(vertex));
    }
    let graph = run.upload(|data, device| form.upload(data, device))?;
    let found = timed(&mut run.seconds.solve, || {
        modularity(&graph, &Tensor::from_slice(&run.device, labelling.labels())?, *resolution)
    })?;
    let (count, device) = (labelling.names().len(), run.device.id());
    terminal.clear();
    if common.json {
        return print_json(
            &json!({"count": count, "modularity": found, "device": device, "seconds": run.seconds}),
        );
    }
    print(|output| writeln!(output, "{}; modularity {found:.4}; on {device}", counted(count, COMMUNITIES)))
}
