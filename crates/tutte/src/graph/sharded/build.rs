//! Sends each edge to the shard of its target, and builds the shards.

use super::cuts::{Cuts, PIECE_EDGES};
use super::{ShardOptions, ShardedGraph};
use crate::call::Outcome;
use crate::device::Buffer;
use crate::device::threads::share_out;
use crate::graph::build::{WEIGHT, from_edges};
use crate::graph::{Derived, Graph};
use crate::ops::read_weights;
use crate::team::Communicator;
use crate::tensor::View;
use crate::{Element, ElementType, Error, Result, Team};

/// Weights on the host, of 4 or 8 bytes.
struct HostWeights {
    element: ElementType,
    words: Vec<u32>,
}

impl ShardedGraph {
    /// Builds a graph from the `[source, target]` pairs that the members hold between them, in any shares. They are on the host, since
    /// they need not fit a buffer, and are freed as they are sent. Every member gives the same number of `vertices`.
    pub fn from_edges(
        team: &mut dyn Team,
        edges: Vec<[u32; 2]>,
        vertices: usize,
        options: &ShardOptions,
    ) -> Result<Self> {
        let mut link = Communicator::new(team)?;
        let built = distribute(&mut link, edges, None, vertices, options);
        link.finish(built)
    }

    /// As [`from_edges`](Self::from_edges), with a weight for each edge. Their type is the same on every member.
    pub fn from_weighted_edges<W: Element>(
        team: &mut dyn Team,
        edges: Vec<[u32; 2]>,
        weights: Vec<W>,
        vertices: usize,
        options: &ShardOptions,
    ) -> Result<Self> {
        let mut link = Communicator::new(team)?;
        let built = validated(weights, edges.len(), options)
            .map_err(Into::into)
            .and_then(|weights| distribute(&mut link, edges, Some(weights), vertices, options));
        link.finish(built)
    }
}

/// Checks weights a piece at a time, while a fault can still be placed in the caller's list.
fn validated<W: Element>(weights: Vec<W>, edges: usize, options: &ShardOptions) -> Result<HostWeights> {
    const PIECE: usize = 1 << 22;
    if weights.len() != edges {
        let (name, value) = ("the number of weights", weights.len() as f64);
        return Err(Error::BadArgument { name, value, expected: "the number of edges" });
    }
    let element = W::TYPE.widened();
    let mut words = vec![0; edges * element.size() / 4];
    let pieces = weights.chunks(PIECE).zip(words.chunks_mut(PIECE * element.size() / 4));
    for (first, (piece, words)) in (0..).step_by(PIECE).zip(pieces) {
        let mut read = read_weights(WEIGHT, &View::vector(&Buffer::from_slice(&options.devices[0], piece)?));
        if let Err(Error::Weight { position, .. }) = &mut read {
            position.iter_mut().for_each(|edge| *edge += first);
        }
        read?.read_words(words)?;
    }
    Ok(HostWeights { element, words })
}

/// The graph with every edge reversed.
pub(super) fn transposed(link: &mut Communicator<'_>, graph: &ShardedGraph) -> Outcome<ShardedGraph> {
    let mut edges = Vec::with_capacity(graph.shards.iter().map(Graph::edge_count).sum());
    let mut weights = graph.weight_type().map(|element| HostWeights { element, words: Vec::new() });
    for csr in graph.shards.iter().map(Graph::csr) {
        let (sources, targets) = (csr.sources()?.to_vec::<u32>()?, csr.targets.to_vec::<u32>()?);
        edges.extend(targets.into_iter().zip(sources).map(<[u32; 2]>::from));
        if let (Some(all), Some(own)) = (&mut weights, &csr.weights) {
            all.words.extend(own.words()?.to_vec::<u32>()?);
        }
    }
    distribute(link, edges, weights, graph.vertex_count(), &graph.options)
}

fn distribute(
    link: &mut Communicator<'_>,
    edges: Vec<[u32; 2]>,
    weights: Option<HostWeights>,
    vertices: usize,
    options: &ShardOptions,
) -> Outcome<ShardedGraph> {
    let element = weights.as_ref().map(|weights| weights.element);
    Error::at_most("vertices", vertices, Graph::MAX_VERTICES)?;
    require_ends(&edges, vertices)?;
    link.require_agreement("number of vertices and type of weights", (vertices, element))?;
    let cuts = Cuts::agreed(link, &edges, vertices, options)?;

    // The ends go first, and then the weights, so that only one of them is held twice.
    let words = element.map_or(0, |element| element.size() / 4);
    let routed_weights =
        weights.map(|weights| route(&cuts, &edges, words, |edge| &weights.words[edge * words..][..words]));
    let routed_ends = route(&cuts, &edges, 2, |edge| &edges[edge]);
    drop(edges);
    let ends = deliver(link, &cuts, routed_ends)?;
    let mut weights =
        routed_weights.map(|routed| deliver(link, &cuts, routed)).transpose()?.map(Vec::into_iter);

    let Cuts { placement, edges, .. } = cuts;
    let received =
        ends.into_iter().map(|ends| (ends, weights.as_mut().and_then(Iterator::next).zip(element)));
    let shards = placement.each_of(received, |own, (ends, weights)| {
        let (device, targets) = (&placement.devices[own], placement.targets(own));
        if !ends.len().is_multiple_of(2) || ends.chunks(2).any(|edge| !targets.contains(&(edge[1] as usize)))
        {
            let reason = "it was sent an edge that is not its own".to_owned();
            return Err(Error::MemberFailed { rank: placement.rank, reason }.into());
        }
        let pairs = View::new(Buffer::from_slice(device, &ends)?, &[ends.len() / 2, 2]).moved(0, 1);
        drop(ends);
        let weights =
            weights.map(|(words, element)| Buffer::from_words(device, element, &words)).transpose()?;
        Ok(Graph::new(from_edges(&pairs, weights.as_ref().map(View::vector).as_ref(), Some(vertices))?))
    })?;
    Ok(ShardedGraph { placement, shards, edges, options: options.clone(), derived: Derived::default() })
}

fn require_ends(edges: &[[u32; 2]], vertices: usize) -> Result<()> {
    let ends = edges.as_flattened();
    if ends.iter().copied().max().is_none_or(|greatest| (greatest as usize) < vertices) {
        return Ok(());
    }
    let at = ends.iter().position(|&end| end as usize >= vertices).unwrap_or(0);
    let what = ["the source of edge", "the target of edge"][at % 2];
    Err(Error::OutOfRange { what, position: at / 2, value: ends[at].into(), limit: vertices as u64 })
}

/// For each shard of the team, the `width` words of each edge that belongs there, in their order.
fn route<'a>(
    cuts: &Cuts,
    edges: &[[u32; 2]],
    width: usize,
    words_of: impl Fn(usize) -> &'a [u32] + Sync,
) -> Vec<Vec<u32>> {
    let (shards, pieces) = (cuts.placement.shards(), edges.chunks(PIECE_EDGES));
    let mut counts = vec![vec![0; shards]; pieces.len()];
    share_out(pieces.clone().zip(&mut counts), |pieces| {
        for (piece, counts) in pieces {
            piece.iter().for_each(|&[_, target]| counts[cuts.shard_of(target)] += width);
        }
    });
    let total = |shard: usize| counts.iter().map(|counts| counts[shard]).sum();
    let mut routed: Vec<Vec<u32>> = (0..shards).map(|shard| vec![0; total(shard)]).collect();
    let mut rests: Vec<&mut [u32]> = routed.iter_mut().map(Vec::as_mut_slice).collect();
    let mut room = |counts: &Vec<usize>| {
        Vec::from_iter(rests.iter_mut().zip(counts).filter_map(|(rest, &count)| rest.split_off_mut(..count)))
    };
    let rooms: Vec<_> = counts.iter().map(&mut room).collect();
    share_out(pieces.zip(rooms).enumerate(), |pieces| {
        for (number, (piece, mut rooms)) in pieces {
            let mut filled = vec![0; shards];
            for (edge, &[_, target]) in (number * PIECE_EDGES..).zip(piece) {
                let (shard, words) = (cuts.shard_of(target), words_of(edge));
                // These are one or two words, for which a call of `memcpy` is slow.
                rooms[shard][filled[shard]] = words[0];
                rooms[shard][filled[shard] + width - 1] = words[width - 1];
                filled[shard] += width;
            }
        }
    });
    routed
}

/// Sends each shard's words to its member, and returns those of each own shard, by the rank of their senders.
fn deliver(link: &mut Communicator<'_>, cuts: &Cuts, mut routed: Vec<Vec<u32>>) -> Outcome<Vec<Vec<u32>>> {
    let members = || cuts.placement.firsts.windows(2).map(|shards| shards[0]..shards[1]);
    let mut received = Vec::new();
    for nth in 0..members().map(|shards| shards.len()).max().unwrap_or(0) {
        let mut take = |shard: usize| std::mem::take(&mut routed[shard]);
        let messages =
            members().map(|mut shards| shards.nth(nth).map(&mut take).unwrap_or_default()).collect();
        let join = |mut all: Vec<u32>, next: Vec<u32>| {
            all.reserve_exact(next.len());
            all.extend(next);
            all
        };
        received.extend(link.exchange(messages)?.into_iter().reduce(join));
    }
    received.truncate(cuts.placement.devices.len());
    Ok(received)
}
