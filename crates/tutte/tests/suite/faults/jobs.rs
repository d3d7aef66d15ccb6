//! A small call of every algorithm and method, whose answer is the same whatever memory it has.

use tutte::ndarray::s;
use tutte::*;

use crate::support::noise;

pub struct Inputs {
    pub graph: Graph,
    pub grid: Grid,
    /// Vertices, which also serve as keys and as weights.
    pub ends: Tensor<u32>,
    pub amounts: Tensor<u32>,
    pub pairs: Tensor<u32>,
    pub costs: Tensor<f32>,
    pub sets: Tensor<i32>,
}

impl Inputs {
    /// `size` is at least 8.
    pub fn new(device: &Device, size: usize) -> Result<Self> {
        let numbers = |len, salt, limit| (0..len).map(|at| noise(at + salt, limit)).collect::<Vec<_>>();
        let edges = Tensor::from_shape(device, &[2, 4 * size], &numbers(8 * size, 0, size))?;
        let weights = Tensor::from_slice(device, &numbers(4 * size, 1, 9))?;
        let costs: Vec<_> = numbers(size * size, 2, 1000).into_iter().map(|cost| cost as f32).collect();
        let sets: Vec<_> = numbers(27, 3, 100).into_iter().map(|cost| cost as i32).collect();
        Ok(Self {
            graph: Graph::from_weighted_edges(&edges, &weights, Some(size))?,
            grid: Grid::new(
                &Tensor::from_shape(device, &[size, 3], &vec![1u32; 3 * size])?,
                Neighbours::Four,
            )?,
            ends: Tensor::from_slice(device, &numbers(8, 4, size))?,
            amounts: Tensor::from_slice(device, &[31, 41, 59, 26, 53, 58, 97, 93])?,
            pairs: Tensor::from_shape(device, &[2, 2], &[0, 1, 5, 7])?,
            costs: Tensor::from_shape(device, &[size, size], &costs)?,
            sets: Tensor::from_shape(device, &[3, 3, 3], &sets)?,
        })
    }
}

pub type Job = fn(&Inputs, Control) -> Result<String>;

fn shown<T: Element>(tensor: &Tensor<T>) -> Result<String> {
    Ok(format!("{:.3?}", tensor.to_vec()?))
}

fn distances_by(method: DistanceMethod, given: &Inputs, control: Control) -> Result<String> {
    let options = DistanceOptions::<u32>::default().method(method).predecessors(true).control(control);
    shown(&distances(&given.graph, &given.ends, &options)?.distances)
}

fn routes_by(method: RouteMethod, network: &dyn Network, given: &Inputs, control: Control) -> Result<String> {
    let found =
        routes(network, &given.pairs, &RouteOptions::<u32>::default().method(method).control(control))?;
    Ok(shown(&found.costs)? + &found.paths.map_or(Ok(String::new()), |paths| shown(&paths.vertices))?)
}

fn assign_by(method: AssignMethod, given: &Inputs, control: Control) -> Result<String> {
    shown(
        &assign(&CostMatrix::new(&given.costs)?, &AssignOptions::default().method(method).control(control))?
            .costs,
    )
}

fn multi_by(bound: MultiBound, given: &Inputs, control: Control) -> Result<String> {
    let options = MultiOptions::default().bound(bound).rounds(1).restarts(1).control(control);
    shown(&multi_assign(&MultiCosts::pairwise(&given.sets)?, &options)?.groups)
}

fn knapsack_by(method: KnapsackMethod, given: &Inputs, control: Control) -> Result<String> {
    let options = KnapsackOptions::default().method(method).control(control);
    Ok(knapsack(&given.ends, &given.amounts, 200, &options)?.profit.to_string())
}

fn subset_by(method: SubsetSumMethod, given: &Inputs, control: Control) -> Result<String> {
    let options = SubsetSumOptions::default().method(method).control(control);
    Ok(format!("{:?}", subset_sum(&given.amounts, 31 + 26 + 97, &options)?.status))
}

fn join_by(method: JoinMethod, given: &Inputs, control: Control) -> Result<String> {
    let (keys, options) =
        (JoinKeys::new(&given.ends)?, JoinOptions::default().method(method).control(control));
    let mut rows = join(&keys, &keys, &options.kind(JoinKind::Full))?.rows.left.to_vec()?;
    rows.sort_unstable();
    Ok(format!("{rows:?}"))
}

pub const JOBS: &[(&str, Job)] = &[
    ("pagerank", |given, control| {
        shown(&pagerank(&given.graph, &PageRankOptions::default().control(control))?.scores)
    }),
    ("a batch of pageranks", |given, control| {
        let options = PageRankBatchOptions::default().iterations(3).control(control);
        shown(&pagerank_batch(&given.graph, &Seeds::new(&given.pairs)?, &options)?.scores)
    }),
    ("local pagerank", |given, control| {
        let options = LocalPageRankOptions::default().method(LocalPageRankMethod::Walks).relative_error(0.5);
        let one = Tensor::from_slice(given.graph.device(), &[0u32])?;
        Ok(format!("{:?}", local_pagerank(&given.graph, &one, &options.control(control))?.status))
    }),
    ("an edit", |given, _| {
        shown(
            &given
                .graph
                .unweighted()
                .with_edges(&given.pairs, None)?
                .without_edges(&given.pairs)?
                .offsets()?,
        )
    }),
    ("operators", |given, _| {
        let graph = given.graph.undirected()?.simple(tutte::Parallels::Min)?;
        let paths = graph.spmv(tutte::PlusTimes, &graph.out_degrees()?, None)?;
        shown(
            &paths
                .scatter_add(0, &given.ends, 1)?
                .cumsum(0)?
                .top_k(0, 3)?
                .values
                .cast::<f32>()?
                .unique()?
                .values,
        )
    }),
    ("components", |given, control| {
        shown(&strong_components(&given.graph, &AnalysisOptions::default().control(control))?.parts.labels)
    }),
    ("cores", |given, control| {
        shown(&cores(&given.graph.undirected()?, &AnalysisOptions::default().control(control))?.cores)
    }),
    ("clustering", |given, control| {
        shown(&clustering(&given.graph, &AnalysisOptions::default().control(control))?.coefficients)
    }),
    ("a forest", |given, control| {
        shown(&spanning_forest(&given.graph.undirected()?, &ForestOptions::default().control(control))?.edges)
    }),
    ("betweenness", |given, control| {
        shown(
            &betweenness(
                &given.graph.unweighted(),
                &PathCentralityOptions::default().samples(3).control(control),
            )?
            .scores,
        )
    }),
    ("hits", |given, control| {
        shown(&hits(&given.graph, &SpectralOptions::default().iterations(2).control(control))?.hubs)
    }),
    ("leiden", |given, control| {
        shown(
            &leiden(&given.graph.undirected()?, &LeidenOptions::default().iterations(1).control(control))?
                .parts
                .labels,
        )
    }),
    ("negative weights", |given, control| {
        let found = signed_distances::<i32, _>(
            &given.graph,
            &given.ends,
            &AnalysisOptions::default().control(control),
        )?;
        found.distances.as_ref().map_or(Ok(String::new()), shown)
    }),
    ("near-far", |given, control| distances_by(DistanceMethod::NearFar, given, control)),
    ("mask", |given, control| distances_by(DistanceMethod::Mask, given, control)),
    ("routes on a grid", |given, control| routes_by(RouteMethod::Batched, &given.grid, given, control)),
    ("routes on a graph", |given, control| routes_by(RouteMethod::WholeDevice, &given.graph, given, control)),
    ("a matrix", |given, control| {
        let options = DistanceMatrixOptions::<u32>::default().control(control);
        shown(&distance_matrix(&given.graph, &given.ends, &given.ends, &options)?.distances)
    }),
    ("matching", |given, control| {
        let graph = MatchGraph::undirected(&given.graph, &MatchLabels::default())?;
        let options = MatchOptions::default().distinct(true).control(control);
        Ok(find_matches(&graph, &Pattern::triangle(), &options)?.vertices.len().to_string())
    }),
    ("a batched assignment", |given, control| assign_by(AssignMethod::Batched, given, control)),
    ("a whole assignment", |given, control| assign_by(AssignMethod::WholeDevice, given, control)),
    ("a sparse assignment", |given, control| {
        let costs = CostMatrix::euclidean_within(
            &given.costs.slice(s![.., ..2])?,
            &given.costs.slice(s![.., 2..4])?,
            300.0,
        )?;
        shown(&assign(&costs, &AssignOptions::default().partial(true).control(control))?.costs)
    }),
    ("the best assignments", |given, control| {
        let costs = CostMatrix::new(&given.costs.slice(s![..6, ..8])?)?;
        shown(&best_assignments(&costs, 20, &AssignOptions::default().control(control))?.costs)
    }),
    ("a transport", |given, control| {
        let (costs, options) =
            (CostMatrix::new(&given.costs.slice(s![..8, ..8])?)?, TransportOptions::default());
        shown(&transport(&costs, &given.amounts, &given.ends, &options.control(control))?.costs)
    }),
    ("a gated multidimensional assignment", |given, control| {
        let candidates = CostMatrix::from_pairs(&given.pairs, &given.amounts.slice(s![..2])?, &[8, 8])?;
        let costs = MultiCosts::gated(&candidates, &[4, 4], 50, 1)?;
        shown(&multi_assign(&costs, &MultiOptions::default().control(control))?.group_of_item)
    }),
    ("a bipartite matching", |given, control| {
        shown(
            &bipartite_matching(&given.pairs, [8, 8], &BipartiteOptions::default().control(control))?
                .column_of_row,
        )
    }),
    ("a bounded knapsack", |given, control| {
        let options = KnapsackOptions::default().control(control);
        Ok(bounded_knapsack(&given.ends, &given.amounts, &given.ends, 500, &options)?.profit.to_string())
    }),
    ("ascent", |given, control| multi_by(MultiBound::Ascent, given, control)),
    ("subgradient", |given, control| multi_by(MultiBound::Subgradient, given, control)),
    ("streaming", |given, control| multi_by(MultiBound::Streaming, given, control)),
    ("two lists", |given, control| knapsack_by(KnapsackMethod::TwoList, given, control)),
    ("a table", |given, control| knapsack_by(KnapsackMethod::Table, given, control)),
    ("states", |given, control| knapsack_by(KnapsackMethod::States, given, control)),
    ("two lists of sums", |given, control| subset_by(SubsetSumMethod::TwoList, given, control)),
    ("four lists of sums", |given, control| subset_by(SubsetSumMethod::FourList, given, control)),
    ("a hash join", |given, control| join_by(JoinMethod::Hash, given, control)),
    ("a sort-merge join", |given, control| join_by(JoinMethod::SortMerge, given, control)),
    ("a join by CMD", |given, control| join_by(JoinMethod::Cmd, given, control)),
];
