//! Peaks of memory. A device counts those over all threads, so each test here takes a process of its own.

use tutte::{
    AssignMethod, AssignOptions, CostMatrix, DistanceMatrixOptions, JoinKeys, JoinKind, JoinMethod,
    JoinOptions, KnapsackMethod, KnapsackOptions, MatchOptions, Pattern, RouteMethod, RouteOptions,
    SubsetSumOptions, Tensor, assign, count_matches, distance_matrix, knapsack, routes, stream_join,
    stream_matches, subset_sum,
};

use crate::knapsack::{hard, tight_budget};
use crate::matching::{least_budget, prepared, skewed};
use crate::routes::roads;
use crate::subset_sum::numbers;
use crate::support::{alone, device, edge_tensor, graph_of, has, noise, vector};

/// What allocation may round a call's few small buffers up by.
const SLACK: u64 = 4096;

/// The most bytes that `call` takes beside what was live before it, and beside its answer.
fn scratch_of<T>(call: impl FnOnce() -> T) -> u64 {
    device().reset_peak_memory();
    let _answer = call();
    let used = device().memory_use();
    used.peak - used.live
}

#[test]
fn searches_keep_to_their_budget() {
    alone("memory::searches_keep_to_their_budget", || {
        let ((edges, weights, _), vertices) = (roads(40), 1600);
        let graph = graph_of(vertices, &edges, Some(&weights));
        let ends: Vec<u32> = (0..24).map(|i| noise(i, vertices)).collect();
        let (pairs, ends) = (edge_tensor(ends.as_chunks().0), vector(&ends));
        let of_routes = |method, budget| {
            let options = RouteOptions::<f32>::default().method(method).memory_budget(budget);
            scratch_of(|| routes(&graph, &pairs, &options).unwrap())
        };
        let of_matrix = |method, budget| {
            let options = DistanceMatrixOptions::<f32>::default().method(method).memory_budget(budget);
            scratch_of(|| distance_matrix(&graph, &ends, &ends, &options).unwrap())
        };
        for scratch in [&of_routes as &dyn Fn(RouteMethod, u64) -> u64, &of_matrix] {
            // A budget must hold these back, or the test would show nothing.
            assert!(scratch(RouteMethod::Batched, 1 << 30) > 70_000 + SLACK);
            for (method, budget) in [(RouteMethod::Batched, 70_000), (RouteMethod::WholeDevice, 55_000)] {
                let taken = scratch(method, budget);
                assert!(taken <= budget + SLACK, "{method:?} took {taken} bytes of {budget}");
            }
        }
    });
}

#[test]
fn an_assignment_takes_no_copy_of_its_costs() {
    if !has::<i64>(&device()) {
        return;
    }
    alone("memory::an_assignment_takes_no_copy_of_its_costs", || {
        let costs: Vec<i32> = (0..2 * 100 * 150).map(|i| noise(i, 1000) as i32).collect();
        let tall = Tensor::from_shape(&device(), &[2, 150, 100], &costs).unwrap();
        let (matrix, bytes) = (CostMatrix::new(&tall).unwrap(), size_of_val(&costs[..]) as u64);
        for method in [AssignMethod::Batched, AssignMethod::WholeDevice] {
            let options = AssignOptions::default().method(method).maximize(true);
            let taken = scratch_of(|| assign(&matrix, &options).unwrap());
            assert!((1..=bytes / 4).contains(&taken), "{method:?} took {taken} bytes beside {bytes}");
        }
    });
}

#[test]
fn matching_keeps_to_its_budget() {
    alone("memory::matching_keeps_to_its_budget", || {
        let (graph, pattern) = (prepared(600, &skewed(600, 5000)), Pattern::diamond());
        let within = |budget| MatchOptions::default().memory_budget(budget);
        let stream = |budget| stream_matches(&graph, &pattern, &within(budget));
        let of_stream =
            |budget| scratch_of(|| stream(budget).unwrap().for_each(|piece| drop(piece.unwrap())));
        let of_count = |budget| scratch_of(|| count_matches(&graph, &pattern, &within(budget)).unwrap());
        assert!(of_stream(1 << 30) > 100_000 + SLACK);
        for (budget, taken) in
            [(100_000, of_stream(100_000)), (least_budget(stream), of_count(least_budget(stream)))]
        {
            assert!((1..=budget + SLACK).contains(&taken), "it took {taken} bytes of {budget}");
        }
    });
}

#[test]
fn knapsacks_and_subset_sums_keep_to_their_budget() {
    alone("memory::knapsacks_and_subset_sums_keep_to_their_budget", || {
        if !has::<i64>(&device()) {
            return;
        }
        let (items, numbers) = (hard(160, 200_000), numbers(30, 56));
        let (profits, weights): (Vec<_>, Vec<_>) = items.iter().copied().unzip();
        let (profits, weights, target) = (vector(&profits), vector(&weights), numbers[..15].iter().sum());
        let numbers = vector(&numbers);
        let of_knapsack = |method, budget| {
            let options = KnapsackOptions::default().method(method).memory_budget(budget);
            scratch_of(|| knapsack(&profits, &weights, 200_000, &options).unwrap())
        };
        let of_sum = |budget| {
            scratch_of(|| {
                subset_sum(&numbers, target, &SubsetSumOptions::default().memory_budget(budget)).unwrap()
            })
        };
        for (scratch, budget) in [
            (&of_sum as &dyn Fn(u64) -> u64, 100_000),
            (&|budget| of_knapsack(KnapsackMethod::Table, budget), 2_700_000),
            (&|budget| of_knapsack(KnapsackMethod::States, budget), tight_budget(&items, 200_000)),
        ] {
            let (free, taken) = (scratch(1 << 28), scratch(budget));
            assert!(
                free > budget && taken <= budget,
                "it took {taken} bytes of {budget}, and {free} of plenty"
            );
        }
    });
}

#[test]
fn joins_keep_to_their_budget() {
    alone("memory::joins_keep_to_their_budget", || {
        let rows = 60_000;
        let column = |salt, limit| vector(&(0..rows).map(|row| noise(row + salt, limit)).collect::<Vec<_>>());
        let narrow = [0, rows].map(|salt| JoinKeys::new(&column(salt, rows)).unwrap());
        // Every bucket of these is crowded, which takes the most memory.
        let wide = [(0, 1), (rows, 2000)].map(|(salt, sparse)| {
            let keys = JoinKeys::new(&column(salt, 15 * sparse)).unwrap().and(&column(salt + 1, 15)).unwrap();
            keys.valid(&column(salt + 2, 50 - usize::from(salt == 0) * 10)).unwrap()
        });
        // The first budget is a quarter of the keys' bytes.
        for (keys, budget, method) in [
            (&narrow, 120_000, JoinMethod::Cmd),
            (&wide, 400_000, JoinMethod::Cmd),
            (&wide, 8_900_000, JoinMethod::Hash),
        ] {
            let options = JoinOptions::default().kind(JoinKind::Full).memory_budget(budget);
            let taken = scratch_of(|| {
                let stream = stream_join(&keys[0], &keys[1], &options).unwrap();
                assert_eq!(stream.method(), method);
                assert!(stream.map(|piece| piece.unwrap().left.len()).sum::<usize>() > rows);
            });
            assert!(taken <= budget, "it took {taken} bytes of {budget}");
        }
    });
}
