//! Links detections into tracks, a window of frames at a time, although some are missed and some spurious.
//!
//! `cargo run --release --example tracking [DETECTIONS [TRACKS]]` reads and writes MOTChallenge's text
//! format. Without a file it takes a made-up scene of four walkers, two of whom cross.

use std::collections::BTreeMap;
use std::error::Error;

use ndarray::Array3;
use tutte::{Device, MultiCosts, MultiOptions, multi_assign};

const SCENE: &str = include_str!("data/detections.txt");

/// The frames that are solved together. The next window starts half-way through them.
const WINDOW: usize = 12;

/// Two detections are worth linking if they are less than twice this apart, as [`apart`] measures.
const PRICE: f64 = 0.15;

/// What is seen less often than this in a window is taken for spurious.
const LEAST_SIGHTINGS: usize = 4;

#[derive(Clone, Copy)]
struct Detection {
    frame: u32,
    /// Left, top, width and height.
    bounds: [f64; 4],
    track: Option<usize>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let paths: Vec<_> = std::env::args_os().skip(1).collect();
    let mut frames = read(&paths.first().map_or(Ok(SCENE.to_owned()), std::fs::read_to_string)?)?;
    print!("{}", report(&Device::from_env()?, &mut frames)?);
    if let Some(path) = paths.get(1) {
        let mut writer = csv::Writer::from_path(path)?;
        for Detection { frame, bounds, track } in with_gaps_filled(&frames) {
            track.map(|track| writer.serialize((frame, track + 1, bounds, [1, -1, -1, -1]))).transpose()?;
        }
        writer.flush()?;
    }
    Ok(())
}

/// The detections of each frame that has any.
fn read(text: &str) -> Result<Vec<Vec<Detection>>, Box<dyn Error>> {
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).trim(csv::Trim::All).from_reader(text.as_bytes());
    let mut frames = BTreeMap::<u32, Vec<_>>::new();
    for row in reader.deserialize() {
        let (frame, _id, bounds): (u32, f64, [f64; 4]) = row.map_err(|error| error.to_string())?;
        frames.entry(frame).or_default().push(Detection { frame, bounds, track: None });
    }
    Ok(frames.into_values().collect())
}

/// The detections by frame, and a box on the straight line between two of one track for each frame that missed it.
fn with_gaps_filled(frames: &[Vec<Detection>]) -> Vec<Detection> {
    let (mut all, mut latest) = (Vec::new(), BTreeMap::new());
    for &next in frames.iter().flatten().filter(|detection| detection.track.is_some()) {
        let last = latest.insert(next.track, next).unwrap_or(next);
        all.extend((last.frame + 1..next.frame.min(last.frame + WINDOW as u32)).map(|frame| {
            let part = f64::from(frame - last.frame) / f64::from(next.frame - last.frame);
            let bounds =
                std::array::from_fn(|at| last.bounds[at] + part * (next.bounds[at] - last.bounds[at]));
            Detection { frame, bounds, ..next }
        }));
        all.push(next);
    }
    all.sort_by_key(|detection| detection.frame);
    all
}

/// How far a box has moved and grown, in its own heights. More is forgiven the longer that took.
fn apart(one: &Detection, other: &Detection) -> f64 {
    let [[x, y, height], [other_x, other_y, other_height]] = [one.bounds, other.bounds]
        .map(|[left, top, width, height]| [left + width / 2.0, top + height / 2.0, height]);
    let moved = (x - other_x).hypot(y - other_y).hypot(height - other_height);
    moved / height.max(other_height).max(1.0) / (1.0 + 0.1 * f64::from(other.frame - one.frame))
}

fn costs(device: &Device, window: &[Vec<Detection>]) -> tutte::Result<MultiCosts<f64>> {
    let sizes: Vec<_> = window.iter().map(Vec::len).collect();
    let most = sizes.iter().copied().max().unwrap_or(0);
    let pairs: Vec<_> = (0..window.len()).flat_map(|p| (p + 1..window.len()).map(move |q| [p, q])).collect();
    let costs = Array3::from_shape_fn([pairs.len(), most, most], |(pair, i, j)| {
        let [one, other] = pairs[pair].map(|frame| &window[frame]);
        one.get(i).zip(other.get(j)).map_or(0.0, |(one, other)| apart(one, other))
    });
    Ok(MultiCosts::pairwise_on_host(device, &costs)?.sizes(&sizes, PRICE)?.most_groups(3 * most))
}

fn report(device: &Device, frames: &mut [Vec<Detection>]) -> Result<String, Box<dyn Error>> {
    let (mut tracks, count, options) = (0, frames.len(), MultiOptions::default().gap(1e-3).restarts(16));
    let mut worst_gap = 0.0f64;
    for first in (0..count.saturating_sub(WINDOW / 2).max(1)).step_by(WINDOW / 2).filter(|_| count > 1) {
        let window = &mut frames[first..count.min(first + WINDOW)];
        let found = multi_assign(&costs(device, window)?, &options)?;
        worst_gap = worst_gap.max(found.gap);
        for group in found.groups.to_vec()?.chunks(window.len()) {
            let present = |(frame, &item): (usize, &i32)| Some((frame, usize::try_from(item).ok()?));
            let seen: Vec<_> = group.iter().enumerate().filter_map(present).collect();
            if seen.len() < LEAST_SIGHTINGS {
                continue;
            }
            // It carries on the track of its latest detection that has one.
            let track =
                seen.iter().rev().find_map(|&(frame, item)| window[frame][item].track).unwrap_or(tracks);
            tracks = tracks.max(track + 1);
            for (frame, item) in seen {
                if window[frame].iter().all(|other| other.track != Some(track)) {
                    window[frame][item].track.get_or_insert(track);
                }
            }
        }
    }

    let of_track = |track| frames.iter().flatten().filter(move |detection| detection.track == track);
    let mut text = String::new();
    for seen in (0..tracks).map(|track| of_track(Some(track)).collect::<Vec<_>>()) {
        if let [first, .., last] = seen[..] {
            let (frames, [from, to]) =
                (format!("{} to {}", first.frame, last.frame), [first, last].map(|end| end.bounds[0]));
            text +=
                &format!("frames {frames:<8} {:>3} detections, from x = {from:.0} to {to:.0}\n", seen.len());
        }
    }
    let spurious = of_track(None).count();
    let missed = with_gaps_filled(frames).len() + spurious - frames.iter().flatten().count();
    text += &format!("{spurious} detections are spurious, and {missed} that were missed are filled in\n");
    Ok(text + &format!("each window is proved within {}% of its best\n", (100.0 * worst_gap).ceil().max(1.0)))
}

#[test]
fn the_output_is_as_the_snapshot() {
    let device = Device::open(&std::env::var("TUTTE_DEVICE").unwrap_or_else(|_| "cpu".to_owned())).unwrap();
    let text = report(&device, &mut read(SCENE).unwrap()).unwrap();
    insta::with_settings!({snapshot_path => "../snapshots"}, { insta::assert_snapshot!("output", text) });
}
