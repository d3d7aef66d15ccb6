//! The flags that say where jumps land.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use tutte::{Device, ElementType, Graph, Seeds, Tensor};
use tutte_io::{Ids, Labelling, Places, read_seeds};

use crate::graph_input::GraphInput;
use crate::table_flags::file_flags;
use crate::terminal::Terminal;

file_flags!(FileFlags, "personalize");

#[derive(Args)]
pub struct SeedFlags {
    /// Make every jump land on this vertex; repeat it for several
    #[arg(long, value_name = "ID", allow_hyphen_values = true)]
    personalize: Vec<String>,
    /// The same from a table of `[set] vertex [weight]`; pagerank ranks each set on its own
    #[arg(long, value_name = "FILE", conflicts_with = "personalize")]
    personalize_file: Option<PathBuf>,
    #[command(flatten)]
    file_flags: FileFlags,
}

/// With no seeds, jumps land evenly.
pub struct Teleport {
    pub seeds: Vec<(u32, f64)>,
    pub sets: Option<Labelling>,
}

impl SeedFlags {
    pub fn read(&self, input: &GraphInput, ids: &Ids, terminal: &Terminal) -> Result<Teleport> {
        let Some(path) = &self.personalize_file else {
            let vertices =
                self.personalize.iter().map(|name| input.vertex(Places::Graph(ids), "--personalize", name));
            let mut vertices = vertices.collect::<Result<Vec<_>>>()?;
            vertices.sort_unstable();
            vertices.dedup();
            return Ok(Teleport {
                seeds: vertices.into_iter().map(|vertex| (vertex, 1.0)).collect(),
                sets: None,
            });
        };
        let data =
            terminal.read(path, |path| read_seeds(path, ids, &self.file_flags.over(input.table.shared())))?;
        let names: Vec<_> = data.sets.iter().flat_map(Labelling::names).collect();
        let mut has_weight = vec![false; names.len().max(1)];
        for (seed, &(_, weight)) in data.seeds.iter().enumerate() {
            has_weight[data.sets.as_ref().map_or(0, |sets| sets.labels()[seed] as usize)] |= weight > 0.0;
        }
        let empty = has_weight.iter().position(|has| !has);
        let whose = empty
            .and_then(|set| names.get(set))
            .map(|name| format!(" of the set `{name}`"))
            .unwrap_or_default();
        ensure!(empty.is_none(), "{}: the weights{whose} add up to zero", path.display());
        Ok(Teleport { seeds: data.seeds, sets: data.sets })
    }
}

impl Teleport {
    /// Gives `options` a weight for each vertex, if there are seeds: as f64 where the device has that.
    pub fn personalize<Options>(
        &self,
        graph: &Graph,
        options: Options,
        narrow: fn(Options, &Tensor<f32>) -> Options,
        wide: fn(Options, &Tensor<f64>) -> Options,
    ) -> tutte::Result<Options> {
        let (device, greatest) =
            (graph.device(), self.seeds.iter().map(|&(_, weight)| weight).fold(0.0, f64::max));
        if self.seeds.is_empty() {
            return Ok(options);
        }
        let mut weights = vec![0.0; graph.vertex_count()];
        self.seeds.iter().for_each(|&(vertex, weight)| weights[vertex as usize] += weight / greatest);
        if device.supports(ElementType::F64) {
            return Ok(wide(options, &Tensor::from_slice(device, &weights)?));
        }
        Ok(narrow(
            options,
            &Tensor::from_slice(device, &weights.iter().map(|&weight| weight as f32).collect::<Vec<_>>())?,
        ))
    }

    /// The sets, each scaled so that f32 holds its weights.
    pub fn in_sets(&self, sets: &Labelling, device: &Device) -> tutte::Result<Seeds> {
        let (listed, mut greatest) =
            (|| sets.labels().iter().zip(&self.seeds), vec![0.0; sets.names().len()]);
        listed().for_each(|(&set, &(_, weight))| greatest[set as usize] = weight.max(greatest[set as usize]));
        let weights: Vec<f32> =
            listed().map(|(&set, (_, weight))| (weight / greatest[set as usize]) as f32).collect();
        let pairs: Vec<u32> = listed().flat_map(|(&set, &(vertex, _))| [set, vertex]).collect();
        Seeds::weighted(
            &Tensor::from_shape(device, &[weights.len(), 2], &pairs)?.transposed(),
            &Tensor::from_slice(device, &weights)?,
        )
    }
}
