//! Compressed sparse rows on a device, and their rearrangements.

use cubecl::prelude::Numeric;
use tutte_kernels::ops::csr::{self, CsrLaunch};
use tutte_kernels::ops::number::Operation;

use super::{copy, exclusive_scan, gather, invert, iota, nonzero, reduce_segments, sort_pairs, zeros};
use crate::device::{Buffer, Portable, run};
use crate::{Device, ElementType, Result};

/// Valid rows: offsets rise from zero to the number of targets, and each target is a row.
#[derive(Clone)]
pub(crate) struct Csr {
    pub offsets: Buffer,
    pub targets: Buffer,
    pub weights: Option<Buffer>,
}

/// Rows as a kernel's argument.
pub(crate) fn csr_arg<W: Numeric>(
    offsets: &Buffer,
    targets: &Buffer,
    weights: Option<&Buffer>,
) -> CsrLaunch<W, Portable> {
    CsrLaunch::new(
        offsets.arg(),
        targets.arg(),
        weights.map_or_else(|| offsets.empty_arg(), Buffer::arg),
        weights.is_some(),
    )
}

/// Where the run of each of `count` keys starts among `sorted` ones, and then their end.
pub(crate) fn run_offsets(sorted: &Buffer, count: usize) -> Result<Buffer> {
    let device = sorted.device();
    let offsets = zeros(device, ElementType::U32, count + 1)?;
    run!(device, sorted.tiles(), csr::count_runs(sorted.arg(), offsets.arg(), device.shape()))?;
    exclusive_scan(&offsets).map(|()| offsets)
}

/// Downloads where each of a few rows starts and ends.
pub(crate) fn row_spans(offsets: &Buffer, rows: &[u32]) -> Result<Vec<[u32; 2]>> {
    let places: Vec<u32> = rows.iter().flat_map(|&row| [row, row + 1]).collect();
    Ok(gather(offsets, &Buffer::from_slice(offsets.device(), &places)?)?
        .to_vec::<u32>()?
        .as_chunks()
        .0
        .to_vec())
}

pub(super) fn row_lengths(offsets: &Buffer) -> Result<Buffer> {
    let device = offsets.device();
    let lengths = Buffer::indices(device, offsets.len() - 1)?;
    run!(device, lengths.tiles(), csr::row_lengths(offsets.arg(), lengths.arg(), device.shape()))?;
    Ok(lengths)
}

/// Vertices from the greatest degree to the least; equal degrees keep their order.
#[derive(Clone)]
pub(crate) struct DegreeOrder {
    /// The vertex in each place.
    pub order: Buffer,
    /// Each vertex's place.
    pub places: Buffer,
}

impl DegreeOrder {
    /// `degrees` add up to `edges`.
    pub fn new(degrees: &Buffer, edges: usize) -> Result<Self> {
        let device = degrees.device();
        let keys = Buffer::indices(device, degrees.len())?;
        run!(
            device,
            keys.tiles(),
            csr::descending_keys(degrees.arg(), edges as u32, keys.arg(), device.shape())
        )?;
        let (_, order) = sort_pairs(keys, iota(device, degrees.len())?, edges as u32)?;
        Ok(Self { places: invert(&order)?, order })
    }
}

impl Csr {
    /// The most memory that [`from_pairs`](Self::from_pairs) takes, its `sources` and `targets` included.
    pub fn bytes_to_build(vertices: usize, edges: usize, weight: Option<ElementType>) -> u64 {
        let per_edge = 17 + weight.map_or(0, |weight| 4 + weight.size() as u64);
        4 * (vertices as u64 + 1) + per_edge * edges as u64
    }

    /// Groups edges by source, keeping their order. It overwrites `sources` and `targets`.
    pub fn from_pairs(
        vertices: usize,
        sources: Buffer,
        targets: Buffer,
        weights: Option<&Buffer>,
    ) -> Result<Self> {
        let device = &sources.device().clone();
        let last = vertices.saturating_sub(1) as u32;
        let (sources, targets, weights) = match weights {
            None => sort_pairs(sources, targets, last).map(|(sources, targets)| (sources, targets, None))?,
            Some(weights) => {
                let (sources, origins) = sort_pairs(sources, iota(device, targets.len())?, last)?;
                (sources, gather(&targets, &origins)?, Some(gather(weights, &origins)?))
            }
        };
        Ok(Self { offsets: run_offsets(&sources, vertices)?, targets, weights })
    }

    pub fn arg<W: Numeric>(&self) -> CsrLaunch<W, Portable> {
        csr_arg(&self.offsets, &self.targets, self.weights.as_ref())
    }

    pub fn unweighted(&self) -> Self {
        Self { weights: None, ..self.clone() }
    }

    pub fn device(&self) -> &Device {
        self.offsets.device()
    }

    pub fn vertices(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn edges(&self) -> usize {
        self.targets.len()
    }

    pub fn bytes(&self) -> u64 {
        self.offsets.bytes() + self.targets.bytes() + self.weights.as_ref().map_or(0, Buffer::bytes)
    }

    pub fn out_degrees(&self) -> Result<Buffer> {
        row_lengths(&self.offsets)
    }

    /// In an undirected graph with u32 weights or none, the weight of the ends of edges at each vertex. A loop has two.
    pub fn edge_ends(&self) -> Result<Buffer> {
        let sum = |weights| reduce_segments(weights, &self.offsets, Operation::Add);
        let (device, ends) = (self.device(), self.weights.as_ref().map_or_else(|| self.out_degrees(), sum)?);
        run!(device, self.targets.tiles(), csr::add_loops(self.arg(), ends.arg(), device.shape()))
            .map(|()| ends)
    }

    /// Each edge's source.
    pub fn sources(&self) -> Result<Buffer> {
        let device = self.device();
        let sources = Buffer::indices(device, self.edges())?;
        run!(device, sources.tiles(), csr::expand_rows(self.offsets.arg(), sources.arg(), device.shape()))?;
        Ok(sources)
    }

    pub fn in_degrees(&self) -> Result<Buffer> {
        let device = self.device();
        let degrees = zeros(device, ElementType::U32, self.vertices())?;
        run!(
            device,
            self.targets.tiles(),
            csr::count_keys(self.targets.arg(), degrees.arg(), device.shape())
        )?;
        Ok(degrees)
    }

    /// The edges whose flag is not zero.
    pub fn filtered(&self, flags: &Buffer) -> Result<Self> {
        let kept = nonzero(flags)?;
        let weights = self.weights.as_ref().map(|weights| gather(weights, &kept.positions)).transpose()?;
        Ok(Self {
            offsets: gather(&kept.ranks, &self.offsets)?,
            targets: gather(&self.targets, &kept.positions)?,
            weights,
        })
    }

    /// A copy with every edge reversed, in which each row's targets ascend.
    pub fn transposed(&self) -> Result<Self> {
        Self { targets: copy(&self.targets)?, ..self.clone() }.into_transposed()
    }

    /// Reverses every edge; each row's targets ascend. It overwrites `self.targets`.
    pub fn into_transposed(self) -> Result<Self> {
        let sources = self.sources()?;
        Self::from_pairs(self.vertices(), self.targets, sources, self.weights.as_ref())
    }

    /// The offsets of the rows taken in `order`, and where each of their edges is now.
    fn rows_in_order(&self, order: &Buffer) -> Result<(Buffer, Buffer)> {
        let (device, degrees) = (self.device(), self.out_degrees()?);
        let offsets = Buffer::indices(device, self.offsets.len())?;
        run!(
            device,
            offsets.tiles(),
            csr::ordered_lengths(degrees.arg(), order.arg(), offsets.arg(), device.shape())
        )?;
        exclusive_scan(&offsets)?;
        let origins = Buffer::indices(device, self.edges())?;
        run!(
            device,
            origins.tiles(),
            csr::edge_origins(self.offsets.arg(), order.arg(), offsets.arg(), origins.arg(), device.shape())
        )?;
        Ok((offsets, origins))
    }

    /// The same graph with each vertex renamed to its place.
    pub fn relabelled(&self, by: &DegreeOrder) -> Result<Self> {
        let (offsets, origins) = self.rows_in_order(&by.order)?;
        let targets = gather(&by.places, &gather(&self.targets, &origins)?)?;
        let weights = self.weights.as_ref().map(|weights| gather(weights, &origins)).transpose()?;
        Ok(Self { offsets, targets, weights })
    }
}
