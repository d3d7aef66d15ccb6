//! A graph prepared for matching.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use tutte_kernels::algorithms::matching::leaves;
use tutte_kernels::algorithms::matching::rows::{self, ArcsLaunch, REACH, WordRowsLaunch};

use crate::device::{Buffer, MAX_ELEMENTS, Portable, run};
use crate::ops::{
    Csr, DegreeOrder, csr_arg, exclusive_scan, gather, invert, read_at, read_indices, sort_pairs, zeros,
};
use crate::tensor::View;
use crate::{Device, ElementType, Error, Graph, Index, Result, Tensor};

/// The labels of a graph's vertices and edges. By default there are none.
#[derive(Clone, Default)]
pub struct MatchLabels {
    vertices: Option<View>,
    edges_from_weights: bool,
}

impl MatchLabels {
    /// A label for each vertex, from 0 to 2³² − 1.
    #[must_use]
    pub fn vertices<I: Index>(self, labels: &Tensor<I>) -> Self {
        Self { vertices: Some(labels.view()), ..self }
    }

    /// Takes the graph's weights, which must be of an integer type, as its edges' labels. Number them from
    /// 0: the greatest label times the vertices must stay below about 2³².
    #[must_use]
    pub fn edges_from_weights(self) -> Self {
        Self { edges_from_weights: true, ..self }
    }

    /// The vertices' labels as u32, and one more than the greatest.
    pub(super) fn of_vertices(&self, graph: &Graph) -> Result<Option<(Buffer, usize)>> {
        let read = |labels: &View| {
            labels.require_vector("the label tensor", graph.device(), graph.vertex_count())?;
            read_indices("the label of vertex", labels, 1 << 32)
        };
        self.vertices.as_ref().map(read).transpose()
    }

    /// The edges' labels as u32, and one more than the greatest.
    pub(super) fn of_edges(&self, graph: &Graph) -> Result<Option<(Buffer, usize)>> {
        let weights = match &graph.csr().weights {
            _ if !self.edges_from_weights => return Ok(None),
            None => return Err(Error::NoLabels { wanted: "edge labels are to come from weights" }),
            Some(weights) => weights,
        };
        if let found @ (ElementType::F32 | ElementType::F64) = weights.element() {
            return Err(Error::WrongType { what: "the edges' labels", expected: ElementType::U32, found });
        }
        let limit = (1 << 32) / (32 * set_words(graph.vertex_count())) - 1;
        read_indices("the label of edge", &View::strided(weights, 0, weights.len(), 1), limit).map(Some)
    }
}

impl fmt::Debug for MatchLabels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "MatchLabels(vertices: {}, edges: {})", self.vertices.is_some(), self.edges_from_weights)
    }
}

/// The words of a bitset of vertices, including the extra vertex that stands for self-loops.
fn set_words(vertices: usize) -> usize {
    vertices / 32 + 1
}

/// A graph with its labels, sorted for matching. Make it once for any number of patterns. It does not hold
/// on to the [`Graph`], and clones share its memory.
///
/// Parallel edges count as one, unless their labels differ.
#[derive(Clone)]
pub struct MatchGraph {
    offsets: Buffer,
    keys: Buffer,
    masks: Buffer,
    tables: Buffer,
    /// For each vertex in sorted order, its number in the caller's graph.
    pub(super) order: Buffer,
    /// Each label's range of vertices, in sorted order.
    pub(super) ranges: Option<Ranges>,
    /// One more than the greatest label of an edge.
    pub(super) edge_labels: Option<usize>,
    directed: bool,
}

impl MatchGraph {
    /// The most vertices that a graph may have.
    pub const MAX_VERTICES: usize = 1 << 30;

    /// Takes each edge to go both ways, whether it is listed once or twice.
    pub fn undirected(graph: &Graph, labels: &MatchLabels) -> Result<Self> {
        graph.device().exclusive(|| Self::new(graph, labels, false))
    }

    /// Keeps the edges' directions.
    pub fn directed(graph: &Graph, labels: &MatchLabels) -> Result<Self> {
        graph.device().exclusive(|| Self::new(graph, labels, true))
    }

    /// The number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.order.len()
    }

    /// Whether its edges have directions.
    pub fn is_directed(&self) -> bool {
        self.directed
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.order.device()
    }

    /// The bytes of device memory that the graph takes.
    pub fn bytes(&self) -> u64 {
        [&self.offsets, &self.keys, &self.masks, &self.tables, &self.order].map(Buffer::bytes).iter().sum()
    }

    pub(super) fn words(&self) -> usize {
        set_words(self.vertex_count())
    }

    /// Added to a vertex to give the row of its incoming edges.
    pub(super) fn inward(&self) -> u32 {
        if self.directed { self.vertex_count() as u32 + 1 } else { 0 }
    }

    /// Added to a word's key to select the edges with this label.
    pub(super) fn shift(&self, label: Option<u32>) -> u32 {
        label.map_or(0, |label| (label + 1) * self.words() as u32)
    }

    /// The bytes of its [`ranks`](Self::ranks), with those of their scan.
    pub(super) fn rank_bytes(&self) -> u64 {
        self.masks.bytes() / 8 * 9 + 2048
    }

    /// For each word, the number of set bits in all earlier words.
    pub(super) fn ranks(&self) -> Result<Buffer> {
        let (device, ranks) = (self.device(), Buffer::indices(self.device(), self.masks.len())?);
        run!(device, ranks.tiles(), leaves::count_bits(self.masks.arg(), ranks.arg(), device.shape()))?;
        exclusive_scan(&ranks).map(|()| ranks)
    }

    pub(super) fn rows(&self) -> WordRowsLaunch<Portable> {
        WordRowsLaunch::new(self.offsets.arg(), self.keys.arg(), self.masks.arg(), self.tables.arg())
    }

    fn new(graph: &Graph, labels: &MatchLabels, directed: bool) -> Result<Self> {
        let (device, csr, vertices) = (graph.device(), graph.csr(), graph.vertex_count());
        let copies = if labels.edges_from_weights { 4 } else { 2 };
        Error::at_most("vertices", vertices, Self::MAX_VERTICES)?;
        Error::at_most("edges", csr.edges(), MAX_ELEMENTS / copies - 1)?;
        let row_count = (vertices + 1) * (1 + usize::from(directed));
        device.require_memory(Csr::bytes_to_build(row_count, copies * csr.edges(), None))?;

        let (edge_labels, label_count) = labels.of_edges(graph)?.unzip();
        let (order, ranges) = sort_vertices(csr, labels.of_vertices(graph)?)?;
        let width = 32 * set_words(vertices);
        let [rows, bits] = [(); 2].map(|()| Buffer::indices(device, copies * csr.edges()));
        let (rows, bits, places) = (rows?, bits?, invert(&order)?);
        let arcs = ArcsLaunch::new(
            csr_arg(&csr.offsets, &csr.targets, edge_labels.as_ref()),
            places.arg(),
            if directed { vertices as u32 + 1 } else { 0 },
            width as u32,
        );
        run!(device, csr.targets.tiles(), rows::place_arcs(arcs, rows.arg(), bits.arg(), device.shape()))?;
        drop((edge_labels, places));
        let (bits, rows) = sort_pairs(bits, rows, (width * (label_count.unwrap_or(0) + 1) - 1) as u32)?;
        let [offsets, keys, masks, tables] = pack(&Csr::from_pairs(row_count, rows, bits, None)?)?;
        // A process that ends while a launch runs can crash in the driver, and a count may need no read.
        device.synchronize()?;
        Ok(Self { offsets, keys, masks, tables, order, ranges, edge_labels: label_count, directed })
    }
}

type Ranges = Arc<HashMap<u32, Range<u32>>>;

/// The vertices by label and then by falling degree.
fn sort_vertices(csr: &Csr, labels: Option<(Buffer, usize)>) -> Result<(Buffer, Option<Ranges>)> {
    let (device, degrees) = (csr.device(), csr.in_degrees()?);
    run!(device, degrees.tiles(), rows::add_row_lengths(csr.offsets.arg(), degrees.arg(), device.shape()))?;
    let order = DegreeOrder::new(&degrees, 2 * csr.edges())?.order;
    let Some((labels, past)) = labels else {
        return Ok((order, None));
    };
    let (sorted, order) = sort_pairs(gather(&labels, &order)?, order, past.saturating_sub(1) as u32)?;
    let mut end = 0;
    let range = |run: &[u32]| {
        end += run.len() as u32;
        (run[0], end - run.len() as u32..end)
    };
    Ok((order, Some(Arc::new(sorted.to_vec::<u32>()?.chunk_by(u32::eq).map(range).collect()))))
}

/// The offsets, keys, masks and tables of rows whose targets ascend.
fn pack(sorted: &Csr) -> Result<[Buffer; 4]> {
    let (Csr { offsets, targets: bits, .. }, device) = (sorted, sorted.device());
    let ranks = Buffer::indices(device, bits.len() + 1)?;
    run!(device, ranks.tiles(), rows::flag_words(offsets.arg(), bits.arg(), ranks.arg(), device.shape()))?;
    exclusive_scan(&ranks)?;
    let words = read_at::<u32>(&ranks, bits.len())? as usize;
    let cleared = |len: usize| zeros(device, ElementType::U32, len + 1);
    let (keys, masks, tables) = (cleared(words)?, cleared(words)?, cleared(REACH as usize * words)?);
    run!(
        device,
        bits.tiles(),
        rows::pack_words(
            offsets.arg(),
            bits.arg(),
            ranks.arg(),
            keys.arg(),
            masks.arg(),
            tables.arg(),
            device.shape()
        )
    )?;
    Ok([gather(&ranks, offsets)?, keys, masks, tables])
}

impl fmt::Debug for MatchGraph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "MatchGraph({} vertices on {})", self.vertex_count(), self.device().id())
    }
}
