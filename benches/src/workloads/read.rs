//! Reading a weighted edge list from a file and building its graph on the device.

use std::io::BufWriter;

use tempfile::NamedTempFile;
use tutte::{Device, Graph, Tensor};
use tutte_io::{Format, Ids, Layout, ReadOptions, Weights, read_graph, write_graph};

use super::{Input, Job, Prepared, SEED, Size};
use crate::{Result, rmat};

struct Reading {
    device: Device,
    file: NamedTempFile,
    /// The edges that were written, sorted.
    written: Vec<[u32; 3]>,
    answer: Option<(Graph, Ids)>,
}

impl Job for Reading {
    fn run(&mut self) -> Result<()> {
        self.answer = None;
        let data = read_graph(self.file.path(), Some(Format::Edges), &ReadOptions::default())?;
        let Some(Weights::U32(weights)) = &data.weights else {
            // With no answer, the check fails.
            return Ok(());
        };
        let weights = Tensor::from_slice(&self.device, weights)?;
        let edges =
            Tensor::from_shape(&self.device, &[data.edges.len(), 2], data.edges.as_flattened())?.transposed();
        self.answer = Some((Graph::from_weighted_edges(&edges, &weights, Some(data.ids.len()))?, data.ids));
        Ok(())
    }

    fn check(&self) -> Result<bool> {
        let Some((graph, ids)) = &self.answer else {
            return Ok(false);
        };
        let names: Vec<u32> =
            (0..ids.len()).map(|vertex| ids.name(vertex).parse().unwrap_or(u32::MAX)).collect();
        let (offsets, targets) = (graph.offsets()?.to_vec()?, graph.targets()?.to_vec()?);
        let weights =
            graph.weights::<u32>()?.map(|weights| weights.to_vec()).transpose()?.unwrap_or_default();
        let sources =
            offsets.windows(2).zip(&names).flat_map(|(ends, &name)| (ends[0]..ends[1]).map(move |_| name));
        let edges =
            sources.zip(targets).zip(weights).map(|((from, to), weight)| [from, names[to as usize], weight]);
        let mut edges: Vec<_> = edges.collect();
        edges.sort_unstable();
        Ok(edges == self.written)
    }
}

pub(super) fn prepare(device: &Device, size: Size) -> Result<Prepared> {
    let scale = size.bits([10, 17, 20]);
    let mut input = rmat(scale, 16, SEED)?;
    let file = NamedTempFile::new()?;
    write_graph(BufWriter::new(&file), Layout::Spaces, input.vertices, &input.edges)?;
    input.edges.sort_unstable();
    let (lines, bytes) = (input.edges.len() as u64, 8 * input.edges.len() as u64 + 4 * input.vertices as u64);
    let job = Reading { device: device.clone(), file, written: input.edges, answer: None };
    Ok(Prepared::new(
        device,
        job,
        Input { words: format!("R-MAT {scale}, {lines} lines"), bytes, work: (lines, "lines") },
    ))
}
