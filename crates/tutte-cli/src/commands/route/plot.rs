//! A picture of routes on their map or graph.

use std::collections::BTreeSet;

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;
use tutte_io::{Map, Positions};

use crate::file::OutputFile;
use crate::picture::{self, COLOURS, Drawing, Drawn, Picture};
use crate::terminal::Terminal;

/// The pixels of the longer side, and around it.
const SIDE: f64 = 1200.0;
const BORDER: i32 = 12;

/// More would hide each other and the map.
const MOST_PATHS: usize = 100;

const WALL: RGBColor = RGBColor(150, 156, 165);
const ROAD: RGBColor = RGBColor(190, 194, 200);

type Pixel = (i32, i32);

/// What lies under the paths, in pixels.
pub struct Scene {
    size: Pixel,
    /// Rectangles, and how much of each is blocked.
    walls: Vec<([Pixel; 2], f64)>,
    roads: BTreeSet<[Pixel; 2]>,
    place: Box<dyn Fn(u32) -> Pixel>,
}

impl Scene {
    pub fn of_map(map: &Map) -> Self {
        let (width, longer) = (map.width(), map.width().max(map.height()));
        // A square of `cells` × `cells` becomes one of `pixels` × `pixels`, as dark as it is blocked.
        let (cells, pixels) = (longer.div_ceil(SIDE as usize), (SIDE as usize / longer).clamp(1, 48));
        let pixel = move |x: usize, y: usize| ((x * pixels) as i32, (y * pixels) as i32);
        let mut walls = Vec::new();
        for (y, band) in map.open().chunks(width * cells).enumerate() {
            let mut blocked = vec![0; width.div_ceil(cells)];
            band.iter()
                .enumerate()
                .for_each(|(cell, &open)| blocked[cell % width / cells] += usize::from(!open));
            let mut x = 0;
            for run in blocked.chunk_by(|a, b| a == b) {
                let share = run[0] as f64 / (cells * cells) as f64;
                walls.extend((run[0] > 0).then_some(([pixel(x, y), pixel(x + run.len(), y + 1)], share)));
                x += run.len();
            }
        }
        let centre = move |cell: u32| {
            let (x, y) = pixel(cell as usize % width / cells, cell as usize / width / cells);
            (x + pixels as i32 / 2, y + pixels as i32 / 2)
        };
        let size = pixel(width.div_ceil(cells), map.height().div_ceil(cells));
        Self { size, walls, roads: BTreeSet::new(), place: Box::new(centre) }
    }

    /// y grows upwards.
    pub fn of_graph(edges: &[[u32; 2]], positions: &Positions) -> Self {
        // Halves, so that no difference overflows.
        let halves = |axis: usize| positions.points.iter().map(move |point| point[axis] / 2.0);
        let [left, bottom] = [0, 1].map(|axis| halves(axis).fold(f64::MAX, f64::min));
        let [right, top] = [0, 1].map(|axis| halves(axis).fold(f64::MIN, f64::max));
        let narrowing = if positions.lon_lat { (top + bottom).to_radians().cos().abs() } else { 1.0 };
        let extent = ((right - left) * narrowing).max(top - bottom).max(f64::MIN_POSITIVE);
        let pixel = |x: f64, y: f64| {
            (((x - left) * narrowing / extent * SIDE) as i32, ((top - y) / extent * SIDE) as i32)
        };
        let places: Vec<Pixel> = halves(0).zip(halves(1)).map(|(x, y)| pixel(x, y)).collect();
        let ends = edges.iter().map(|edge| edge.map(|vertex| places[vertex as usize]));
        let mut roads = BTreeSet::new();
        roads.extend(ends.map(|[a, b]| [a.min(b), a.max(b)]));
        Self {
            size: pixel(right, bottom),
            walls: Vec::new(),
            roads,
            place: Box::new(move |vertex| places[vertex as usize]),
        }
    }

    pub fn write(
        &self,
        file: &OutputFile<Picture>,
        pairs: &[[u32; 2]],
        paths: &[Vec<u32>],
        terminal: &Terminal,
    ) -> Result<()> {
        if pairs.len() > MOST_PATHS {
            terminal.warn(&format!("the plot shows the first {MOST_PATHS} of {} routes", pairs.len()));
        }
        let size = ((self.size.0 + 2 * BORDER) as u32, (self.size.1 + 2 * BORDER) as u32);
        picture::write(file, size, &Routes { scene: self, pairs, paths })
    }
}

struct Routes<'a> {
    scene: &'a Scene,
    pairs: &'a [[u32; 2]],
    paths: &'a [Vec<u32>],
}

impl Drawing for Routes<'_> {
    /// A route runs from a ring to a disc.
    fn draw<B: DrawingBackend>(&self, whole: &DrawingArea<B, Shift>) -> Drawn<B> {
        let Self { scene, pairs, paths } = *self;
        let at = |(x, y): Pixel| (x + BORDER, y + BORDER);
        let place = |vertex: u32| at((scene.place)(vertex));
        let routes = || pairs.iter().zip(paths).zip(COLOURS.iter().cycle()).take(MOST_PATHS);
        if scene.roads.is_empty() {
            whole.draw(&Rectangle::new([at((-1, -1)), at(scene.size)], WALL))?;
        }
        for (corners, share) in &scene.walls {
            whole.draw(&Rectangle::new(corners.map(at), WALL.mix(*share).filled()))?;
        }
        scene.roads.iter().try_for_each(|ends| whole.draw(&PathElement::new(ends.map(at), ROAD)))?;
        for ((_, path), colour) in routes() {
            let mut pixels: Vec<Pixel> = path.iter().map(|&vertex| place(vertex)).collect();
            pixels.dedup();
            whole.draw(&PathElement::new(pixels, colour.stroke_width(3)))?;
        }
        for ((&[start, goal], _), colour) in routes() {
            for (vertex, radius, colour) in [(goal, 7, colour), (start, 7, colour), (start, 4, &WHITE)] {
                whole.draw(&Circle::new(place(vertex), radius, colour.filled()))?;
            }
        }
        Ok(())
    }
}
