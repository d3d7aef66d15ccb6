//! For `peers.py`: `tutte-peers routes-maze SIZE` times a peer that is a Rust crate, and
//! `tutte-peers queries SIZE` prints the labelled queries as JSON.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use tutte_bench::{Size, labelled_queries, routes_peer};

const RUNS: usize = 3;
const USAGE: &str = "usage: tutte-peers routes-maze|queries tiny|small|full";

fn main() -> Result<(), Box<dyn Error>> {
    let words: Vec<_> = std::env::args().skip(1).collect();
    let [job, size] = &words[..] else {
        return Err(USAGE.into());
    };
    let size = match size.as_str() {
        "tiny" => Size::Tiny,
        "small" => Size::Small,
        "full" => Size::Full,
        _ => return Err(USAGE.into()),
    };
    match job.as_str() {
        "routes-maze" => println!("{}", routes_seconds(size)?),
        "queries" => println!("{}", serde_json::to_string(&labelled_queries(size)?)?),
        _ => return Err(USAGE.into()),
    }
    Ok(())
}

fn routes_seconds(size: Size) -> tutte_bench::Result<f64> {
    let peer = routes_peer(size)?;
    let mut times = [(); RUNS].map(|()| {
        let started = Instant::now();
        black_box(peer());
        started.elapsed()
    });
    times.sort();
    Ok(times[RUNS / 2].as_secs_f64())
}
