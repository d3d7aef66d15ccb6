//! For `peers.py`: `tutte-peers routes-maze|two-list SIZE` times a peer that is in Rust, and
//! `tutte-peers queries SIZE` prints the labelled queries as JSON.

mod two_list;

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use tutte_bench::{MazeQuestion, Size, labelled_queries};

use crate::two_list::two_list_peer;

const RUNS: usize = 3;
/// A peer that takes longer is run once.
const LONG_RUN: Duration = Duration::from_secs(4);
const USAGE: &str = "usage: tutte-peers routes-maze|two-list|queries tiny|small|full";

fn main() -> Result<(), Box<dyn Error>> {
    let words: Vec<_> = std::env::args().skip(1).collect();
    let [job, size] = &words[..] else {
        return Err(USAGE.into());
    };
    let size = Size::named(size).ok_or(USAGE)?;
    match job.as_str() {
        "routes-maze" => println!("{}", median_seconds(routes_peer(size)?)),
        "two-list" => println!("{}", median_seconds(two_list_peer(size))),
        "queries" => println!("{}", serde_json::to_string(&labelled_queries(size)?)?),
        _ => return Err(USAGE.into()),
    }
    Ok(())
}

/// A task in which the `pathfinding` crate's A* answers the pairs of `routes-maze`, on all cores.
fn routes_peer(size: Size) -> tutte_bench::Result<impl Fn() -> Vec<Option<u32>>> {
    let maze = MazeQuestion::new(size)?;
    Ok(move || {
        let search = |&[start, goal]: &[u32; 2]| {
            let (moves, estimate) =
                (|&cell: &u32| maze.moves_from(cell), |&cell: &u32| maze.octile(cell, goal));
            pathfinding::prelude::astar(&start, moves, estimate, |&cell| cell == goal).map(|(_, cost)| cost)
        };
        maze.pairs().par_iter().map(search).collect()
    })
}

fn median_seconds<T>(peer: impl Fn() -> T) -> f64 {
    let mut times = Vec::new();
    while times.len() < RUNS && times.first().is_none_or(|&first| first < LONG_RUN) {
        let started = Instant::now();
        black_box(peer());
        times.push(started.elapsed());
    }
    times.sort();
    times[times.len() / 2].as_secs_f64()
}
