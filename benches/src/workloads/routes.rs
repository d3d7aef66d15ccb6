//! Routes with their paths between random cells of a maze, and the same by the `pathfinding` crate.

use std::collections::BTreeMap;
use std::f64::consts::SQRT_2;

use rayon::prelude::*;
use tutte::{Device, Grid, Neighbours, RouteOptions, Routes, Tensor, routes};
use tutte_io::Map;

use super::{Input, Job, Prepared, SEED, Size};
use crate::Result;
use crate::maze::{maze, random_pairs};
use crate::measure::timed;

/// The costs of this many pairs are checked against the peer's. Every path is checked.
const SAMPLE: usize = 100;

/// The peer needs a total order, so it counts in whole parts of a step. This many make √2 nearly whole.
const STRAIGHT: u32 = 2378;
const DIAGONAL: u32 = 3363;

struct Question {
    map: Map,
    pairs: Vec<[u32; 2]>,
    /// For each cell, a bit for each of `steps` that can be taken, which saves the peer time.
    moves: Vec<u8>,
    steps: [(i32, u32); 8],
}

impl Question {
    fn new(size: Size) -> Result<Self> {
        let (side, count) = (size.root(2, [32, 512, 512]) as _, size.pick(20, 200, 10_000));
        let map = maze(side, side, 4, SEED)?;
        let ways = [(0, -1), (-1, 0), (1, 0), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1)];
        let side = side as i32;
        let open =
            |x, y| (0..side).contains(&x) && (0..side).contains(&y) && map.open()[(y * side + x) as usize];
        let moves_of = |cell: i32| {
            let (x, y) = (cell % side, cell / side);
            let can = |&(dx, dy): &(i32, i32)| open(x + dx, y + dy) && open(x + dx, y) && open(x, y + dy);
            ways.iter().rev().fold(0, |bits, way| bits << 1 | u8::from(can(way)))
        };
        let moves = (0..side * side).map(moves_of).collect();
        let steps = ways.map(|(dx, dy)| (dy * side + dx, if dx * dy == 0 { STRAIGHT } else { DIAGONAL }));
        Ok(Self { pairs: random_pairs(&map, count, SEED), map, moves, steps })
    }

    fn moves_from(&self, cell: u32) -> impl Iterator<Item = (u32, u32)> + use<'_> {
        let bits = self.moves[cell as usize];
        let allowed = self.steps.iter().enumerate().filter(move |(way, _)| bits >> way & 1 == 1);
        allowed.map(move |(_, &(step, cost))| (cell.wrapping_add_signed(step), cost))
    }

    /// The peer's costs of the first pairs, on all cores.
    fn peer(&self, pairs: usize) -> Vec<Option<f64>> {
        let width = self.map.width() as u32;
        let search = |&[start, goal]: &[u32; 2]| {
            let octile = |&cell: &u32| {
                let (x, y) = ((cell % width).abs_diff(goal % width), (cell / width).abs_diff(goal / width));
                STRAIGHT * x.abs_diff(y) + DIAGONAL * x.min(y)
            };
            let found = pathfinding::prelude::astar(
                &start,
                |&cell| self.moves_from(cell),
                octile,
                |&cell| cell == goal,
            );
            found.map(|(_, cost)| f64::from(cost) / f64::from(STRAIGHT))
        };
        self.pairs[..pairs.min(self.pairs.len())].par_iter().map(search).collect()
    }

    /// The length of a path of allowed moves.
    fn length(&self, path: &[u32]) -> Option<f64> {
        let step = |ends: &[u32]| self.moves_from(ends[0]).find(|&(to, _)| to == ends[1]);
        path.windows(2)
            .map(|ends| step(ends).map(|(_, cost)| if cost == STRAIGHT { 1.0 } else { SQRT_2 }))
            .sum()
    }
}

struct Batch {
    question: Question,
    grid: Grid,
    pairs: Tensor<u32>,
    answer: Option<Routes<f32>>,
}

impl Job for Batch {
    fn run(&mut self) -> Result<()> {
        self.answer = None;
        self.answer = Some(routes(&self.grid, &self.pairs, &RouteOptions::default())?);
        Ok(())
    }

    fn check(&self) -> Result<bool> {
        let Some(Routes { costs, paths: Some(paths), .. }) = &self.answer else {
            return Ok(false);
        };
        let (costs, paths, question) = (costs.to_vec()?, paths.to_vecs()?, &self.question);
        // f32 sums of a few thousand steps are right to about four digits.
        let near = |cost: f32, want: Option<f64>| {
            want.is_some_and(|want| (f64::from(cost) - want).abs() <= 1e-4 * want)
        };
        let leads = |pair: usize| {
            let (path, [start, goal]) = (&paths[pair], &question.pairs[pair]);
            (path.first(), path.last()) == (Some(start), Some(goal))
                && near(costs[pair], question.length(path))
        };
        let least = question.peer(SAMPLE).into_iter().zip(&costs).all(|(want, &cost)| near(cost, want));
        Ok(least && (0..question.pairs.len()).into_par_iter().all(leads))
    }
}

pub(super) fn prepare(device: &Device, size: Size) -> Result<Prepared> {
    let question = Question::new(size)?;
    let Question { map, pairs, .. } = &question;
    let build = |map: &Map| {
        let costs: Vec<f32> = map.open().iter().map(|&open| f32::from(open)).collect();
        Ok(Grid::new(&Tensor::from_shape(device, &[map.height(), map.width()], &costs)?, Neighbours::Eight)?)
    };
    let ask = |pairs: &[[u32; 2]]| Tensor::from_shape(device, &[pairs.len(), 2], pairs.as_flattened());
    // As many pairs on a small maze launch the same kernels, so their time is that of compiling.
    let small = maze(8, 8, 4, SEED)?;
    let warm_up = ask(&random_pairs(&small, pairs.len(), SEED))?.transposed();
    let (_, compile) =
        timed(device, || Ok(routes::<f32, _>(&build(&small)?, &warm_up, &RouteOptions::default())?))?;
    let (grid, built) = timed(device, || build(map))?;

    let words = format!("{} pairs, maze {} × {}", pairs.len(), map.width(), map.height());
    let input = Input { words, bytes: 4 * map.open().len() as u64, work: (pairs.len() as u64, "routes") };
    let pairs = ask(pairs)?.transposed();
    let once = BTreeMap::from([("compile", compile), ("build", built)]);
    Ok(Prepared { once, ..Prepared::new(device, Batch { question, grid, pairs, answer: None }, input) })
}

/// A task in which the `pathfinding` crate's A* answers the workload's pairs, on all cores.
pub fn routes_peer(size: Size) -> Result<impl Fn() -> Vec<Option<f64>>> {
    let question = Question::new(size)?;
    Ok(move || question.peer(usize::MAX))
}
