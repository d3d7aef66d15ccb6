//! A search of your own, as a kernel on Tutte's priority queue: the time that a forklift needs to reach
//! each stop, when turning takes time too. A state is a cell and a heading, so no graph is ever built.
//!
//! Run it with `cargo run --release --example forklift`.

use std::error::Error;

use tutte::kernel::cubecl::{self, prelude::*};
use tutte::kernel::{DeviceQueue, Queue, arg, launch, unit_share};
use tutte::{Device, Tensor};

const FLOOR: &str = include_str!("data/warehouse.txt");

/// The seconds for a quarter turn.
const TURN: u32 = 3;

/// Queues `state` if `time` is the soonest yet.
#[cube]
fn reach(state: u32, time: u32, soonest: &mut Array<Atomic<u32>>, queue: &mut DeviceQueue<u32>) {
    if time < soonest[state as usize].fetch_min(time) {
        queue.push(time, state);
    }
}

/// Takes every move from each state of the batch. State 4c + h is in cell c, heading east, south, west or north.
#[cube(launch)]
fn drive(seconds: &Array<u32>, width: u32, soonest: &mut Array<Atomic<u32>>, queue: &mut DeviceQueue<u32>) {
    for entry in unit_share(queue.batch_len()) {
        let time = queue.key(entry);
        let cell = queue.item(entry) / 4;
        let heading = queue.item(entry) % 4;
        reach(4 * cell + (heading + 1) % 4, time + TURN, soonest, queue);
        reach(4 * cell + (heading + 3) % 4, time + TURN, soonest, queue);
        // Past the left or the top edge, these wrap around to great numbers.
        let x = cell % width + u32::cast_from(heading == 0) - u32::cast_from(heading == 2);
        let y = cell / width + u32::cast_from(heading == 1) - u32::cast_from(heading == 3);
        if x < width && y < seconds.len() as u32 / width {
            let ahead = y * width + x;
            if seconds[ahead as usize] > 0 {
                reach(4 * ahead + heading, time + seconds[ahead as usize], soonest, queue);
            }
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", report(&Device::from_env()?)?);
    Ok(())
}

fn report(device: &Device) -> Result<String, Box<dyn Error>> {
    let cells: Vec<char> = FLOOR.lines().flat_map(str::chars).collect();
    let width = (cells.len() / FLOOR.lines().count()) as u32;
    let place = |stop: char| cells.iter().position(|&cell| cell == stop).ok_or("a stop is not on the floor");
    let seconds_to_enter = |cell: &char| match cell {
        '#' => 0u32,
        '~' => 4,
        _ => 1,
    };
    let seconds = Tensor::from_slice(device, &cells.iter().map(seconds_to_enter).collect::<Vec<_>>())?;

    // It starts at the dock, heading east.
    let (start, mut soonest) = (4 * place('D')?, vec![u32::MAX; 4 * cells.len()]);
    soonest[start] = 0;
    let soonest = Tensor::from_slice(device, &soonest)?;
    let mut queue = Queue::<u32>::new(device, soonest.len())?;
    queue.push(&Tensor::from_slice(device, &[0])?, &Tensor::from_slice(device, &[start as u32])?)?;
    // A wider pop gives the device more to do at once, though some states are then reached twice.
    while queue.pop(TURN)? > 0 {
        launch!(device, 4, drive(arg(&seconds), width, arg(&soonest), queue.arg()))?;
    }

    let (soonest, mut text) = (soonest.to_vec()?, String::new());
    for stop in ['A', 'B', 'C'] {
        let time = soonest[4 * place(stop)?..][..4].iter().min().ok_or("no heading")?;
        text += &format!("D to {stop}: {time} s\n");
    }
    Ok(text)
}

#[test]
fn the_output_is_as_the_snapshot() {
    let device = Device::open(&std::env::var("TUTTE_DEVICE").unwrap_or_else(|_| "cpu".to_owned())).unwrap();
    insta::with_settings!({snapshot_path => "../snapshots"}, { insta::assert_snapshot!("output", report(&device).unwrap()) });
}
