//! Routes on grids against a serial Dijkstra over their listed edges.

use proptest::prelude::*;
use tutte::{
    DistanceMatrixOptions, Element, Grid, Neighbours, RouteMethod, RouteOptions, Tensor,
    check_distance_matrix, distance_matrix, route,
};

use crate::distances::{Exact, dijkstra};
use crate::routes::{METHODS, check_ways};
use crate::support::{assert_refused, device, has, is_slow, noise, observed_device, seeded, vector};

fn grid_of<W: Element>(width: usize, costs: &[W], neighbours: Neighbours) -> tutte::Result<Grid> {
    Grid::new(
        &Tensor::from_shape(&observed_device(), &[costs.len() / width, width], costs).unwrap(),
        neighbours,
    )
}

/// A cost of zero blocks its cell. `diagonal` gives a diagonal move's cost, if there are such moves.
fn check<D: Exact>(width: usize, costs: &[D], picks: &[[usize; 2]], diagonal: Option<fn(D) -> D>) {
    let open: Vec<u32> =
        (0..costs.len() as u32).filter(|&cell| costs[cell as usize] != D::default()).collect();
    if open.is_empty() || !has::<D>(&device()) {
        return;
    }
    let (mut edges, mut weights) = (Vec::new(), Vec::new());
    for (from, way) in open.iter().flat_map(|&from| (0..9).map(move |way| (from as usize, way))) {
        let (x, y) = (from % width, from / width);
        let (to_x, to_y) = ((x + way % 3).wrapping_sub(1), (y + way / 3).wrapping_sub(1));
        let cost = |x: usize, y: usize| {
            costs.chunks(width).nth(y)?.get(x).copied().filter(|&cost| cost != D::default())
        };
        let weight = match cost(x, to_y).and(cost(to_x, y)).and(cost(to_x, to_y)) {
            Some(cost) if to_x != x && to_y != y => diagonal.map(|longer| longer(cost)),
            straight => straight,
        };
        edges.extend(weight.map(|_| [from as u32, (to_y * width + to_x) as u32]));
        weights.extend(weight);
    }
    let pairs: Vec<_> = picks.iter().map(|pick| pick.map(|end| open[end % open.len()])).collect();
    let least = |&[start, goal]: &[u32; 2]| {
        dijkstra(costs.len(), &edges, &weights, &[start], D::UNREACHED)[goal as usize]
    };

    let grid =
        grid_of(width, costs, if diagonal.is_some() { Neighbours::Eight } else { Neighbours::Four }).unwrap();
    let whole_works = size_of::<D>() == 4 || device().limits().wide_atomics;
    let methods = METHODS.into_iter().filter(|&method| whole_works || method == RouteMethod::Batched);
    let mut ways: Vec<_> = methods.map(|method| RouteOptions::default().method(method)).collect();
    ways.push(RouteOptions::default().estimates(&vector(&vec![D::default(); costs.len()])));
    check_ways(&grid, &pairs, &pairs.iter().map(least).collect::<Vec<_>>(), &ways);
    if !whole_works {
        let options = RouteOptions::<D>::default().method(RouteMethod::WholeDevice);
        assert_refused(route(&grid, open[0], open[0], &options), "no 64-bit atomics");
    }

    let (sources, targets, options) =
        (vector(pairs.as_flattened()), vector(&pairs[0][1..]), DistanceMatrixOptions::<D>::default());
    let answer = distance_matrix(&grid, &sources, &targets, &options).unwrap();
    // With fewer targets than sources, floats are added from the target on.
    let back: Vec<_> = edges.iter().map(|&[from, to]| [to, from]).collect();
    let to_goal = dijkstra(costs.len(), &back, &weights, &pairs[0][1..], D::UNREACHED);
    assert_eq!(answer.distances.to_vec().unwrap()[0], to_goal[pairs[0][0] as usize]);
    assert_eq!(check_distance_matrix(&grid, &sources, &targets, &options, &answer).unwrap(), None);
}

fn check_kind(kind: u32, width: usize, costs: &[u32], picks: &[[usize; 2]]) {
    fn scaled<D: Exact>(costs: &[u32], unit: f64) -> Vec<D> {
        costs.iter().map(|&cost| D::saturating_from(unit * f64::from(cost))).collect()
    }
    match kind {
        0 => check::<u32>(width, costs, picks, None),
        1 => check::<u64>(width, &scaled(costs, 3e9), picks, None),
        2 => check::<f32>(width, &scaled(costs, 0.3), picks, Some(|cost| cost * std::f32::consts::SQRT_2)),
        _ => check::<f64>(width, &scaled(costs, 0.3), picks, Some(|cost| cost * std::f64::consts::SQRT_2)),
    }
}

proptest! {
    #![proptest_config(seeded(if is_slow() { 8 } else { 120 }))]

    #[test]
    fn any_grid_in_any_type(
        width in 1usize..14,
        costs in prop::collection::vec(prop_oneof![1 => Just(0), 3 => Just(2), 1 => 1u32..9], 14..150),
        picks in prop::collection::vec([0usize..150, 0usize..150], 1..4),
        kind in 0u32..4,
    ) {
        check_kind(kind, width, &costs[..costs.len() / width * width], &picks);
    }
}

#[test]
fn open_and_cluttered_maps_with_many_ties() {
    let side = if is_slow() { 40 } else { 150 };
    for kind in 0..4 {
        let cluttered: Vec<u32> = (0..side * side).map(|cell| u32::from(noise(cell, 4) > 0)).collect();
        for costs in [cluttered, vec![1; side * side]] {
            check_kind(kind, side, &costs, &[[3, side * side * 7 / 10], [side * side / 2, 9]]);
        }
    }
}

#[test]
fn infinity_and_zero_block_and_bad_cells_are_named() {
    let usual = RouteOptions::<f32>::default();
    for wall in [0.0, -0.0, f32::INFINITY] {
        let grid = grid_of(2, &[1.0, wall, 1.0, 1.0], Neighbours::Eight).unwrap();
        let found = route(&grid, 0, 3, &usual).unwrap();
        assert_eq!((found.cost, found.path), (Some(2.0), Some(vec![0, 2, 3])));
        assert_refused(route(&grid, 1, 0, &usual), "start 0 is the cell 1,0, which is blocked");
        assert_refused(route(&grid, 0, 1, &usual), "goal 0 is the cell 1,0");
        assert_refused(grid.cell(2, 0), "the cell 2,0 is off the map");
        assert_refused(route(&grid, 4, 0, &usual), "start 0 is 4");
    }
    if has::<f64>(&device()) {
        let grid = grid_of(3, &[1.0, f64::INFINITY, 1.0], Neighbours::Four).unwrap();
        assert_eq!(route(&grid, 0, 2, &usual).unwrap().cost, None);
    }
    assert_refused(grid_of(2, &[1.0, 1.0, f32::NAN, 1.0], Neighbours::Four), "[1, 0] is NaN");
    assert_refused(grid_of(2, &[1.0, f32::NEG_INFINITY], Neighbours::Four), "negative");
    assert_refused(grid_of(2, &[1, -1], Neighbours::Four), "[0, 1] is negative");
    assert_refused(Grid::new(&vector(&[1u32]), Neighbours::Four), "[height, width]");
    assert_refused(
        route(&grid_of(2, &[1u32; 4], Neighbours::Eight).unwrap(), 0, 3, &RouteOptions::<u32>::default()),
        "diagonals",
    );
    assert_refused(route(&grid_of::<u32>(2, &[], Neighbours::Four).unwrap(), 0, 0, &usual), "start 0 is 0");
}
