//! Label propagation (Raghavan, Albert and Kumara, 2007), in the synchronous form of LDBC Graphalytics.

use tutte_kernels::algorithms::communities::tally::Rule;

use super::Communities;
use super::voting::{self, Ballot, Sweeper, quantized};
use crate::algorithms::analysis::{call_options, least_members};
use crate::ops::{Csr, copy, iota};
use crate::{Control, Graph, IterationStatus, Result};

/// Options for [`label_propagation`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LabelPropagationOptions {
    iterations: u64,
    memory_budget: Option<u64>,
    control: Control,
}

call_options!(LabelPropagationOptions);

impl Default for LabelPropagationOptions {
    fn default() -> Self {
        Self { iterations: 10, memory_budget: None, control: Control::default() }
    }
}

impl LabelPropagationOptions {
    /// The most iterations. The default is 10. Labels may swing for ever, as those of two lone neighbours do.
    #[must_use]
    pub fn iterations(self, iterations: u64) -> Self {
        Self { iterations, ..self }
    }
}

/// Communities in which each vertex, all at once, keeps taking the label that most of its neighbours have.
///
/// A vertex's first label is its number, and the least label wins a tie. Each edge votes with its weight at both its ends, and
/// loops do not. The communities need not be connected. [`leiden`](crate::leiden()) finds far better ones.
///
/// ```
/// use tutte::{Device, Graph, LabelPropagationOptions, Tensor, label_propagation};
///
/// let triangles = Tensor::from_shape(&Device::auto()?, &[2, 6], &[0u32, 1, 2, 3, 4, 5, /* to */ 1, 2, 0, 4, 5, 3])?;
/// let found = label_propagation(&Graph::from_edges(&triangles, None)?, &LabelPropagationOptions::default())?;
/// assert_eq!(found.parts.labels.to_vec()?, [0, 0, 0, 1, 1, 1]);
/// # Ok::<(), tutte::Error>(())
/// ```
#[doc(alias = "cdlp", alias = "lpa")]
pub fn label_propagation(graph: &Graph, options: &LabelPropagationOptions) -> Result<Communities> {
    let call = options.call();
    let _budget = call.reserve(graph.device(), voting::bytes(graph, 48))?;
    let (mut labels, mut iterations) = (iota(graph.device(), graph.vertex_count())?, 0);
    let status = {
        let voters = voters(graph)?;
        let sweeper = Sweeper::new(&voters)?;
        loop {
            if iterations == options.iterations {
                break IterationStatus::IterationLimit;
            } else if let Err(why) = call.check() {
                break why.into();
            }
            let chosen = copy(&labels)?;
            let moves = sweeper.sweep(&Ballot::new(&voters, Rule::Commonest, &labels), &chosen)?;
            (labels, iterations) = (chosen, iterations + 1);
            call.report(
                if moves == 0 { 1.0 } else { iterations as f64 / options.iterations as f64 },
                iterations,
            );
            if moves == 0 {
                break IterationStatus::Converged;
            }
        }
    };
    Communities::new(graph, &least_members(&labels, labels.len())?, 1.0, iterations, status)
}

/// Each vertex's edges out and in, with their votes.
pub(super) fn voters(graph: &Graph) -> Result<Csr> {
    if graph.is_undirected()? {
        quantized(graph.csr())
    } else {
        quantized(&graph.csr().appended(graph.transpose()?.csr())?)
    }
}
