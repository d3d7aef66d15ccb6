//! Routes with their paths between random cells of a maze.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::f64::consts::SQRT_2;

use rayon::prelude::*;
use tutte::{Device, Grid, Neighbours, RouteOptions, Routes, Tensor, routes};
use tutte_io::Map;

use super::{Input, Job, Prepared, SEED, Size};
use crate::Result;
use crate::maze::{maze, random_pairs};
use crate::measure::timed;

/// The costs of this many pairs are checked against Dijkstra's. Every path is checked.
const SAMPLE: usize = 100;

/// A heap needs a total order, so searches on the host count in whole parts of a step. This many make √2 nearly whole.
const STRAIGHT: u32 = 2378;
const DIAGONAL: u32 = 3363;

/// The input of `routes-maze`.
pub struct MazeQuestion {
    map: Map,
    pairs: Vec<[u32; 2]>,
    /// For each cell, a bit for each of `steps` that can be taken, which saves the peer time.
    moves: Vec<u8>,
    steps: [(i32, u32); 8],
}

impl MazeQuestion {
    /// Generates it.
    pub fn new(size: Size) -> Result<Self> {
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

    /// The cells that one move reaches, and its cost in whole parts of a step.
    pub fn moves_from(&self, cell: u32) -> impl Iterator<Item = (u32, u32)> + use<'_> {
        let bits = self.moves[cell as usize];
        let allowed = self.steps.iter().enumerate().filter(move |(way, _)| bits >> way & 1 == 1);
        allowed.map(move |(_, &(step, cost))| (cell.wrapping_add_signed(step), cost))
    }

    /// The octile distance between two cells, which no path is shorter than.
    pub fn octile(&self, from: u32, to: u32) -> u32 {
        let width = self.map.width() as u32;
        let (x, y) = ((from % width).abs_diff(to % width), (from / width).abs_diff(to / width));
        STRAIGHT * x.abs_diff(y) + DIAGONAL * x.min(y)
    }

    /// The starts and the goals.
    pub fn pairs(&self) -> &[[u32; 2]] {
        &self.pairs
    }

    /// The least cost of a pair, by Dijkstra's algorithm.
    fn least_cost(&self, [start, goal]: [u32; 2]) -> Option<f64> {
        let (mut is_settled, mut heap) =
            (vec![false; self.moves.len()], BinaryHeap::from([(Reverse(0), start)]));
        while let Some((Reverse(cost), cell)) = heap.pop() {
            if cell == goal {
                return Some(f64::from(cost) / f64::from(STRAIGHT));
            } else if !std::mem::replace(&mut is_settled[cell as usize], true) {
                let open = self.moves_from(cell).filter(|&(next, _)| !is_settled[next as usize]);
                heap.extend(open.map(|(next, step)| (Reverse(cost + step), next)));
            }
        }
        None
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
    question: MazeQuestion,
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
        let least = question
            .pairs
            .par_iter()
            .zip(&costs)
            .take(SAMPLE)
            .all(|(&pair, &cost)| near(cost, question.least_cost(pair)));
        Ok(least && (0..question.pairs.len()).into_par_iter().all(leads))
    }
}

pub(super) fn prepare(device: &Device, size: Size) -> Result<Prepared> {
    let question = MazeQuestion::new(size)?;
    let MazeQuestion { map, pairs, .. } = &question;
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
