//! Every call that takes two things refuses them if they are on two devices.

use tutte::*;

use super::jobs::Inputs;
use crate::support::{assert_refused, device, has};

/// Takes the first inputs, but for one thing from the second.
type Mixed = fn(&Inputs, &Inputs) -> Result<()>;

fn on<T: Element>(given: &Inputs, shape: &[usize], value: T) -> Result<Tensor<T>> {
    Tensor::from_shape(given.graph.device(), shape, &vec![value; shape.iter().product()])
}

fn keys(given: &Inputs) -> Result<JoinKeys> {
    JoinKeys::new(&given.ends)
}

fn usual<Options: Default>() -> Options {
    Options::default()
}

fn whole() -> RouteOptions<u32> {
    usual()
}

const SOLVERS: &[Mixed] = &[
    |a, b| Graph::from_weighted_edges(&a.pairs, &on(b, &[2], 1u32)?, None).map(drop),
    |a, b| Graph::from_csr(&on(a, &[1], 0u32)?, &on(b, &[0], 0u32)?).map(drop),
    |a, b| a.graph.unweighted().with_edges(&b.pairs, None).map(drop),
    |a, b| a.graph.with_weighted_edges(&a.pairs, &on(b, &[2], 1u32)?, None).map(drop),
    |a, b| a.graph.without_edges(&on(b, &[2, 0], 0u32)?).map(drop),
    |a, b| pagerank(&a.graph, &PageRankOptions::default().warm_start(&b.amounts)).map(drop),
    |a, b| pagerank(&a.graph, &PageRankOptions::default().personalization(&b.amounts)).map(drop),
    |a, b| Seeds::weighted(&a.pairs, &on(b, &[2], 1u32)?).map(drop),
    |a, b| local_pagerank(&a.graph, &b.ends, &usual()).map(drop),
    |a, b| distances::<u32, _>(&a.graph, &b.ends, &usual()).map(drop),
    |a, b| signed_distances::<i32, _>(&a.graph, &b.ends, &usual()).map(drop),
    |a, b| modularity(&a.graph, &b.ends, 1.0).map(drop),
    |a, b| routes(&a.grid, &b.pairs, &whole()).map(drop),
    |a, b| routes(&a.graph, &a.pairs, &whole().estimates(&on(b, &[8], 0)?)).map(drop),
    |a, b| Coordinates::planar(&a.graph, &on(b, &[8, 2], 0f32)?).map(drop),
    |a, b| distance_matrix::<u32, _>(&a.graph, &a.ends, &b.ends, &usual()).map(drop),
    |a, b| MatchGraph::undirected(&a.graph, &MatchLabels::default().vertices(&b.ends)).map(drop),
    |a, b| CostMatrix::euclidean(&a.costs, &b.costs).map(drop),
    |a, b| CostMatrix::new(&a.costs)?.forbid(&on(b, &[8, 8], 0u32)?).map(drop),
    |a, b| {
        let options = AssignOptions::default().warm_start(&on(a, &[8], 0f32)?, &on(b, &[8], 0f32)?);
        assign(&CostMatrix::new(&a.costs)?, &options).map(drop)
    },
    |a, b| knapsack(&a.ends, &b.amounts, 9, &usual()).map(drop),
    |a, b| bounded_knapsack(&a.ends, &a.amounts, &b.ends, 9, &usual()).map(drop),
    |a, b| CostMatrix::from_pairs(&a.pairs, &on(b, &[2], 1f32)?, &[8, 8]).map(drop),
    |a, b| {
        CostMatrix::from_csr(&on(a, &[2], 0u32)?, &on(b, &[0], 0u32)?, &on(a, &[0], 1f32)?, &[1, 1]).map(drop)
    },
    |a, b| CostMatrix::euclidean_within(&a.costs, &b.costs, 1.0).map(drop),
    |a, b| best_profits(&a.ends, &b.amounts, 9, &usual()).map(drop),
    |a, b| knapsack_batch(&a.pairs, &a.pairs, &on(b, &[2], 9)?, &usual()).map(drop),
    |a, b| transport(&CostMatrix::new(&on(a, &[8, 8], 1i32)?)?, &a.ends, &b.amounts, &usual()).map(drop),
    |a, b| keys(a)?.and(&b.ends).map(drop),
    |a, b| keys(a)?.valid(&b.ends).map(drop),
    |a, b| join(&keys(a)?, &keys(b)?, &usual()).map(drop),
    |a, b| gather_rows(&a.amounts, &b.ends, 0).map(drop),
    |a, b| crate::own_kernels::double(a.graph.device(), &on(b, &[1], 1.0)?).map(drop),
];

/// Each gets an answer of the second device to a question of the first.
const CHECKERS: &[Mixed] = &[
    |a, b| check_pagerank(&a.graph, &usual(), &on(b, &[8], 0f32)?).map(drop),
    |a, b| {
        let answer = distances::<u32, _>(&b.graph, &b.ends, &usual())?;
        check_distances(&a.graph, &a.ends, &usual(), &answer).map(drop)
    },
    |a, b| {
        let mut answer = routes(&a.graph, &a.pairs, &whole())?;
        answer.paths = routes(&b.graph, &b.pairs, &whole())?.paths;
        check_routes(&a.graph, &a.pairs, &whole(), &answer).map(drop)
    },
    |a, b| {
        let answer = distance_matrix::<u32, _>(&b.graph, &b.ends, &b.ends, &usual())?;
        check_distance_matrix(&a.graph, &a.ends, &a.ends, &usual(), &answer).map(drop)
    },
    |a, b| check_matches(&a.graph, &usual(), &Pattern::triangle(), &usual(), &on(b, &[1, 3], 0)?).map(drop),
    |a, b| {
        let answer = assign(&CostMatrix::new(&b.costs)?, &usual())?;
        check_assignment(&CostMatrix::new(&a.costs)?, &usual(), &answer).map(drop)
    },
    |a, b| {
        let answer =
            multi_assign(&MultiCosts::pairwise(&b.sets)?, &MultiOptions::default().rounds(0).restarts(0))?;
        check_multi_assignment(&MultiCosts::pairwise(&a.sets)?, &answer).map(drop)
    },
    |a, b| check_knapsack(&a.ends, &a.amounts, 9, &knapsack(&b.ends, &b.amounts, 9, &usual())?).map(drop),
    |a, b| check_subset_sum(&a.amounts, 31, &subset_sum(&b.amounts, 31, &usual())?).map(drop),
    |a, b| check_join(&keys(a)?, &keys(a)?, &usual(), &join(&keys(b)?, &keys(b)?, &usual())?).map(drop),
];

#[test]
fn tensors_of_two_devices_do_not_mix() {
    let others = Device::list().into_iter().filter(|info| info.id != device().id());
    let Some(other) = others.filter_map(|info| Device::open(&info.id).ok()).next() else {
        return eprintln!("skipped: there is only one device");
    };
    let [own, foreign] = [device(), other].map(|device| Inputs::new(&device, 8).unwrap());
    for (number, call) in SOLVERS.iter().chain(CHECKERS).enumerate() {
        match call(&own, &foreign) {
            Err(Error::WrongDevice { .. }) => match call(&own, &own) {
                Err(skip @ Error::UnsupportedType { .. }) if !has::<i64>(&device()) => {
                    eprintln!("skipped: {skip}")
                }
                alike => assert_eq!(alike, Ok(()), "call {number}"),
            },
            Err(skip @ Error::UnsupportedType { .. }) => eprintln!("skipped: {skip}"),
            other => panic!("call {number} gave {other:?}"),
        }
    }
}

/// The other threads would wait for the one that is held.
#[test]
fn work_is_not_shared_from_within_exclusive() {
    let (given, twice) = (Inputs::new(&device(), 8).unwrap(), [device(), device()]);
    let (keys, costs) = (keys(&given).unwrap(), MultiCosts::pairwise(&given.sets).unwrap());
    let spread = JoinOptions::default().devices(&twice);
    kernel::exclusive(&device(), || {
        assert_refused(count_join(&keys, &keys, &spread), "inside `kernel::exclusive`");
        assert_refused(
            multi_assign(&costs, &MultiOptions::default().also_on(&twice)),
            "inside `kernel::exclusive`",
        );
    });
    assert_eq!(
        count_join(&keys, &keys, &spread).unwrap().rows,
        count_join(&keys, &keys, &usual()).unwrap().rows
    );
}
