//! The host's part of [`tutte_kernels::algorithms::communities`]: sweeps in which vertices vote, and merging them by label.

use cubecl::prelude::ArrayArg;
use tutte_kernels::algorithms::communities::tally::{
    self, BallotLaunch, CountsLaunch, Rule, Stage, TwoViewsLaunch,
};
use tutte_kernels::algorithms::communities::{self as kernels, MembershipLaunch, TURNS};

use crate::algorithms::analysis::scaled_weights;
use crate::device::{Buffer, Portable, run};
use crate::ops::{
    Csr, Worklist, concat, copy, csr_arg, exclusive_scan, filled, iota, run_offsets, sort_pairs, total, zeros,
};
use crate::tensor::View;
use crate::{Device, ElementType, Error, Graph, Result, Side, Tensor};

/// The most that whole weights add up to, before each is rounded up. Loops may double that, and it must fit a u32.
const TOTAL_WEIGHT: f64 = (1 << 30) as f64;

/// The same edges with whole weights in proportion to theirs, so that sums do not depend on their order. Weights that are whole
/// already keep their ratios exactly, unless they add up to over 2³⁰.
pub(super) fn quantized(graph: &Csr) -> Result<Csr> {
    Error::at_most("edges", graph.edges(), TOTAL_WEIGHT as usize - 1)?;
    let Some(weights) = &graph.weights else { return Ok(graph.clone()) };
    let (device, scaled) = (graph.device(), scaled_weights(weights)?.0);
    let factor = scaled.element().scalar((TOTAL_WEIGHT / total(&scaled)?.max(1.0)).log2().floor().exp2());
    let (whole, types) = (Buffer::indices(device, weights.len())?, [weights.storage(), scaled.storage()]);
    run!(
        device,
        whole.tiles(),
        kernels::quantize_weights(weights.arg(), scaled.arg(), factor, whole.arg(), device.shape(), types)
    )?;
    Ok(Csr { weights: Some(whole), ..graph.clone() })
}

/// About the most memory that finding communities takes.
pub(super) fn bytes(graph: &Graph, each_edge: usize) -> usize {
    each_edge * graph.edge_count() + (96 + 8 * row_workers(graph.device())) * graph.vertex_count()
}

/// The cubes that take whole rows, which only the CPU has.
fn row_workers(device: &Device) -> usize {
    device.cpu_or_gpu(device.host_threads(), 0)
}

/// The fields of the kernels' `Ballot`.
#[derive(Clone, Copy)]
pub(super) struct Ballot<'a> {
    pub graph: &'a Csr,
    pub rule: Rule,
    pub labels: &'a Buffer,
    pub bounds: Option<&'a Buffer>,
    /// The vertices' strengths, and the labels' totals.
    pub weighed: Option<[&'a Buffer; 2]>,
    pub penalty: f32,
    pub salt: u32,
}

impl<'a> Ballot<'a> {
    pub fn new(graph: &'a Csr, rule: Rule, labels: &'a Buffer) -> Self {
        Self { graph, rule, labels, bounds: None, weighed: None, penalty: 0.0, salt: 0 }
    }

    fn or_empty(&self, array: Option<&Buffer>) -> ArrayArg<Portable> {
        array.map_or_else(|| self.labels.empty_arg(), Buffer::arg)
    }

    fn weighed_arg(&self, which: usize) -> ArrayArg<Portable> {
        self.or_empty(self.weighed.map(|both| both[which]))
    }

    fn arg(&self) -> BallotLaunch<Portable> {
        let (bounds, weights) = (self.or_empty(self.bounds), self.or_empty(self.graph.weights.as_ref()));
        BallotLaunch::new(
            self.labels.arg(),
            bounds,
            weights,
            self.weighed_arg(0),
            self.weighed_arg(1),
            self.penalty,
            self.salt,
            self.rule,
        )
    }
}

/// Where votes are added up: the kernels' `Counts` for a cube of one unit, and else hash tables.
enum Tally {
    Counts { votes: Buffer, listed: Buffer },
    Tables(Buffer),
}

impl Tally {
    /// It is empty. Tables have room for the rows of so many `edges`.
    fn new(graph: &Csr, edges: impl FnOnce() -> Result<usize>) -> Result<Self> {
        let (device, cleared) = (graph.device(), |len| zeros(graph.device(), ElementType::U32, len));
        Ok(match row_workers(device) * (graph.vertices() + 1) {
            0 => Self::Tables(cleared(edges().map(|edges| 2 * (edges + edges / 2))?)?),
            len => Self::Counts { votes: cleared(len)?, listed: Buffer::indices(device, len)? },
        })
    }
}

fn counts_arg(votes: &Buffer, listed: &Buffer) -> CountsLaunch<Portable> {
    CountsLaunch::new(votes.arg(), listed.arg(), votes.len() / row_workers(votes.device()))
}

fn vote_in_tables(
    tables: &Buffer,
    stages: &[Stage],
    voters: &Worklist<'_>,
    ballot: &Ballot<'_>,
    winners: &Buffer,
) -> Result<()> {
    let (cubes, views) =
        (voters.scan(tables.len() / 3 + 1)?, |words: &Buffer| TwoViewsLaunch::new(words.arg(), words.arg()));
    stages.iter().try_for_each(|&stage| {
        run!(
            tables.device(),
            cubes,
            tally::vote_by_edges(voters.edges_arg(), ballot.arg(), views(tables), views(winners), stage)
        )
    })
}

/// Room to scan the degrees of a list of vertices, as a frontier.
struct Scan {
    starts: Buffer,
    counters: Buffer,
}

impl Scan {
    fn new(device: &Device, len: usize) -> Result<Self> {
        Ok(Self {
            starts: Buffer::indices(device, len + 2)?,
            counters: Buffer::from_slice(device, &[len as u32, 0, 0])?,
        })
    }

    fn of<'a>(&'a self, graph: &'a Csr, entries: &'a Buffer) -> Worklist<'a> {
        Worklist { graph, entries, width: 1, starts: &self.starts, counters: &self.counters, side: 0 }
    }
}

/// What the sweeps over one graph work in.
pub(super) struct Sweeper {
    tally: Tally,
    scan: Scan,
    /// For each block: a turn's vertex, its winner, its choice, and the vertex if it moved.
    entries: Buffer,
    winners: Buffer,
    choices: Buffer,
    movers: Buffer,
    is_awake: Buffer,
}

impl Sweeper {
    /// All vertices start awake.
    pub fn new(graph: &Csr) -> Result<Self> {
        let (device, blocks) = (graph.device(), graph.vertices().div_ceil(TURNS as usize));
        let list = |len| Buffer::indices(device, len);
        Ok(Self {
            tally: Tally::new(graph, || most_edges_of_a_turn(graph))?,
            scan: Scan::new(device, blocks)?,
            entries: list(blocks)?,
            winners: list(2 * blocks)?,
            choices: list(blocks)?,
            movers: list(blocks)?,
            is_awake: filled(device, ElementType::U32, graph.vertices(), 1)?,
        })
    }

    /// Lets each vertex vote once, writes the labels that change to `chosen`, and counts them.
    pub fn sweep(&self, ballot: &Ballot<'_>, chosen: &Buffer) -> Result<usize> {
        let device = chosen.device();
        device.exclusive(|| {
            let moves = zeros(device, ElementType::U32, 1)?;
            (0..TURNS).try_for_each(|turn| self.take_turn(ballot, turn, chosen, &moves))?;
            Ok(moves.to_vec::<u32>()?[0] as usize)
        })
    }

    fn take_turn(&self, ballot: &Ballot<'_>, turn: u32, chosen: &Buffer, moves: &Buffer) -> Result<()> {
        let Self { tally, scan, entries, winners, choices, movers, is_awake } = self;
        let (device, shape, graph) = (chosen.device(), chosen.device().shape(), &ballot.graph.unweighted());
        let tiles = entries.tiles();
        run!(
            device,
            tiles,
            kernels::deal_turn(ballot.arg(), turn, is_awake.arg(), entries.arg(), winners.arg(), shape)
        )?;
        match tally {
            Tally::Tables(tables) => {
                let stages = [Stage::Insert, Stage::Add, Stage::Score, Stage::Pick];
                vote_in_tables(tables, &stages, &scan.of(graph, entries), ballot, winners)
            }
            Tally::Counts { votes, listed } => run!(
                device,
                row_workers(device),
                tally::vote_by_rows(
                    graph.arg(),
                    ballot.arg(),
                    entries.arg(),
                    counts_arg(votes, listed),
                    winners.arg()
                )
            ),
        }?;
        run!(
            device,
            tiles,
            kernels::choose_labels(ballot.arg(), entries.arg(), winners.arg(), choices.arg(), shape)
        )?;
        let members = MembershipLaunch::new(chosen.arg(), ballot.weighed_arg(1), moves.arg());
        run!(
            device,
            tiles,
            kernels::apply_choices(
                entries.arg(),
                choices.arg(),
                ballot.weighed_arg(0),
                members,
                movers.arg(),
                ballot.rule,
                shape
            )
        )?;
        if ballot.rule == Rule::Move {
            let movers = scan.of(graph, movers);
            run!(
                device,
                movers.scan(graph.edges())?,
                kernels::wake_neighbours(movers.edges_arg(), chosen.arg(), is_awake.arg())
            )?;
        }
        Ok(())
    }
}

/// A turn has at most the longest row of each block.
fn most_edges_of_a_turn(graph: &Csr) -> Result<usize> {
    let (device, blocks) = (graph.device(), graph.vertices().div_ceil(TURNS as usize));
    let padding = zeros(device, ElementType::U32, blocks * TURNS as usize - graph.vertices())?;
    let degrees = Tensor::<u32>::new(
        concat(device, [&graph.out_degrees()?, &padding].into_iter())?,
        &[blocks, TURNS as usize],
    );
    Ok(degrees.max_axis(1)?.sum()?.to_scalar()? as usize)
}

/// Each of `count` labels' sum of its vertices' amounts.
pub(super) fn totals_by_label(labels: &Buffer, amounts: &Buffer, count: usize) -> Result<Buffer> {
    let (device, totals) = (labels.device(), zeros(labels.device(), ElementType::U32, count)?);
    run!(
        device,
        labels.tiles(),
        kernels::total_by_label(labels.arg(), amounts.arg(), totals.arg(), device.shape())
    )
    .map(|()| totals)
}

/// The graph whose vertices are the `count` labels, with the total weight of the edges between them. It has no loops.
pub(super) fn merged(graph: &Csr, labels: &Buffer, count: usize) -> Result<Csr> {
    let (device, rows) = (graph.device(), graph.unweighted());
    let bounds = totals_by_label(labels, &graph.out_degrees()?, count + 1)?;
    exclusive_scan(&bounds)?;
    let ballot = Ballot { bounds: Some(&bounds), ..Ballot::new(graph, Rule::Merge, labels) };
    let vertices = iota(device, graph.vertices())?;
    match Tally::new(graph, || Ok(graph.edges()))? {
        Tally::Tables(tables) => {
            let scan = Scan::new(device, vertices.len())?;
            vote_in_tables(
                &tables,
                &[Stage::Insert, Stage::Add],
                &scan.of(&rows, &vertices),
                &ballot,
                &labels.prefix(0),
            )?;
            let [keys, votes] =
                [0, 1].map(|word| Tensor::<u32>::of(View::strided(&tables, word, tables.len() / 2, 2)));
            let (filled, edges) = (votes.nonzero()?, Tensor::<u32>::vector(bounds.clone()));
            Ok(Csr {
                offsets: filled.searchsorted(&edges.add(&edges.div(2)?)?, Side::Left)?.buffer().clone(),
                targets: keys.gather(0, &filled)?.sub(1)?.buffer().clone(),
                weights: Some(votes.gather(0, &filled)?.buffer().clone()),
            })
        }
        Tally::Counts { votes, listed } => {
            let (sorted, members) = sort_pairs(copy(labels)?, vertices, count as u32)?;
            let (starts, counts) = (run_offsets(&sorted, count)?, counts_arg(&votes, &listed));
            let (targets, weights) =
                (Buffer::indices(device, graph.edges())?, zeros(device, ElementType::U32, graph.edges())?);
            run!(
                device,
                row_workers(device),
                tally::merge_by_rows(
                    rows.arg(),
                    ballot.arg(),
                    csr_arg(&starts, &members, None),
                    counts,
                    targets.arg(),
                    weights.arg()
                )
            )?;
            Csr { offsets: bounds.clone(), targets, weights: Some(weights.clone()) }.filtered(&weights)
        }
    }
}
