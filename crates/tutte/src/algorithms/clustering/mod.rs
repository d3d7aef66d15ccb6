//! Local clustering coefficients, from each vertex's triangles (Schank and Wagner's forward method, 2005).
//!
//! Vertices are numbered by falling degree, and each pair of neighbours becomes one edge towards the lesser number. No row is
//! then longer than the root of twice the edges, and each triangle is found once, by merging the rows of an edge's ends.

mod check;

use tutte_kernels::algorithms::clustering;

pub use self::check::check_clustering;
use crate::call::{Call, Outcome, Stop};
use crate::device::{Buffer, Paced, run};
use crate::ops::{Csr, DegreeOrder, gather, total, zeros};
use crate::{AnalysisOptions, ElementType, Error, Graph, Parallels, Result, SearchStatus, Tensor};

/// Each vertex's clustering coefficient.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Clustering {
    /// The share of the possible edges between a vertex's neighbours that exist. It is 0 with fewer than two neighbours.
    pub coefficients: Tensor<f32>,
    /// Their mean, over all vertices.
    pub average: f64,
    /// Whether the call ran to its end. If not, no coefficient is too high.
    pub status: SearchStatus,
}

/// The local clustering coefficient of each vertex. It sees no weights and no loops, and parallel edges as one.
///
/// In a directed graph it is LDBC Graphalytics': neighbours either way count, and each direction between two of them is an edge.
///
/// ```
/// use tutte::{AnalysisOptions, Device, Graph, Tensor, clustering};
///
/// // A square with one diagonal.
/// let edges = Tensor::from_shape(&Device::auto()?, &[2, 5], &[0u32, 1, 2, 3, 0, /* to */ 1, 2, 3, 0, 2])?;
/// let found = clustering(&Graph::from_edges(&edges, None)?.undirected()?, &AnalysisOptions::default())?;
/// assert!((found.average - (2.0 / 3.0 + 1.0) / 2.0).abs() < 1e-6);
/// # Ok::<(), tutte::Error>(())
/// ```
#[doc(alias = "lcc", alias = "local_transitivity")]
pub fn clustering(graph: &Graph, options: &AnalysisOptions) -> Result<Clustering> {
    let (call, device, vertices) = (options.call(), graph.device(), graph.vertex_count());
    let oriented = graph.derive(|_| Oriented::new(graph))?;
    let Oriented { rows, places, degrees, .. } = &*oriented;
    let _budget = call.reserve(device, 12 * vertices + 4 * rows.edges())?;
    let (links, owed) =
        (zeros(device, ElementType::U32, 2 * vertices)?, zeros(device, ElementType::U32, rows.edges())?);
    let status = Stop::status(oriented.count_links(&links, &owed, &call), SearchStatus::Complete)?;

    let (coefficients, shape) = (Buffer::new(device, ElementType::F32, vertices)?, device.shape());
    let directions = if rows.weights.is_some() { 1.0 } else { 2.0 };
    run!(device, owed.tiles(), clustering::pay_links(rows.targets.arg(), owed.arg(), links.arg(), shape))?;
    run!(
        device,
        coefficients.tiles(),
        clustering::divide_links(
            places.arg(),
            degrees.arg(),
            links.arg(),
            directions,
            coefficients.arg(),
            shape
        )
    )?;
    let average = total(&coefficients)? / vertices.max(1) as f64;
    Ok(Clustering { coefficients: Tensor::vector(coefficients), average, status })
}

/// A graph with one edge for each pair of neighbours.
struct Oriented {
    /// The weights count each pair's directions. An undirected graph has none.
    rows: Csr,
    /// Each vertex's number here, and the neighbours of each number.
    places: Buffer,
    degrees: Buffer,
    longest_row: usize,
}

impl Oriented {
    fn new(graph: &Graph) -> Result<Self> {
        let is_undirected = graph.is_undirected()?;
        let graph = if is_undirected { graph.unweighted() } else { graph.skeleton()? };
        let mut degrees = graph.out_degrees()?;
        if !is_undirected {
            degrees = degrees.maximum(&graph.in_degrees()?)?;
        }
        let places = Tensor::<u32>::vector(DegreeOrder::new(degrees.buffer(), graph.edge_count())?.places);
        let renamed = |ends: &Buffer| gather(places.buffer(), ends).map(Tensor::<u32>::vector);
        let (from, to) = (renamed(&graph.csr().sources()?)?, renamed(&graph.csr().targets)?);
        let (lesser, greater, directions) = if is_undirected {
            let kept = to.less(&from)?.nonzero()?;
            (to.gather(0, &kept)?, from.gather(0, &kept)?, None)
        } else {
            (from.minimum(&to)?, from.maximum(&to)?, Some(Tensor::full(graph.device(), from.shape(), 1u32)?))
        };
        drop((from, to));
        let [lesser, greater] = [lesser, greater].map(|ends| ends.buffer().clone());
        let reversed =
            Csr::from_pairs(graph.vertex_count(), lesser, greater, directions.as_ref().map(Tensor::buffer))?;
        let rows = Graph::new(reversed.into_transposed()?.join_parallels(Parallels::Sum)?);
        let lengths = rows.out_degrees()?;
        Ok(Self {
            places: places.buffer().clone(),
            degrees: lengths.add(&rows.in_degrees()?)?.buffer().clone(),
            longest_row: if lengths.is_empty() { 0 } else { lengths.max()?.to_scalar()? as usize },
            rows: rows.csr().clone(),
        })
    }

    fn count_links(&self, links: &Buffer, owed: &Buffer, call: &Call) -> Outcome<()> {
        let (device, edges, shape) = (links.device(), self.rows.edges(), links.device().uneven_shape());
        let most = device.limits().launch_budget as usize / 3;
        Error::at_most("neighbours of a higher degree", self.longest_row, most)?;
        let mut first = 0;
        while first < edges {
            call.poll(first as f64 / edges as f64, first as u64)?;
            let most = device.edges_per_poll() / self.longest_row as u64;
            let pace = device.pace(Paced::Intersect, 2 * self.longest_row, most.min((edges - first) as u64));
            let (len, steps) = (pace.steps as usize, zeros(device, ElementType::U32, 2)?);
            run!(
                device,
                shape.tiles(len),
                clustering::count_links(
                    self.rows.arg(),
                    first,
                    len,
                    links.arg(),
                    owed.arg(),
                    steps.arg(),
                    shape
                )
            )?;
            pace.finish_after(bytemuck::pod_read_unaligned(&steps.to_bytes()?));
            first += len;
        }
        call.report(1.0, edges as u64);
        Ok(())
    }
}
