//! Times the peers that are Rust crates, for `peers.py`: `tutte-peers routes-maze tiny|small|full`.

use std::hint::black_box;
use std::time::Instant;

use tutte_bench::{Size, routes_peer};

const RUNS: usize = 3;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let size = match std::env::args().skip(1).collect::<Vec<_>>().join(" ").as_str() {
        "routes-maze tiny" => Size::Tiny,
        "routes-maze small" => Size::Small,
        "routes-maze full" => Size::Full,
        _ => return Err("usage: tutte-peers routes-maze tiny|small|full".into()),
    };
    let peer = routes_peer(size)?;
    let mut times = [(); RUNS].map(|()| {
        let started = Instant::now();
        black_box(peer());
        started.elapsed()
    });
    times.sort();
    println!("{}", times[RUNS / 2].as_secs_f64());
    Ok(())
}
