//! Seeded mazes, and queries on them.

use tutte_io::{MAX_CELLS, Map};

use crate::generate::random;
use crate::{Error, Result};

/// One step in this many branches from a random room, and not the newest. That gives paths about as
/// long as those of the Moving AI mazes (Sturtevant, 2012).
const BRANCH_EVERY: u64 = 20;

/// A maze with one way between any two rooms, whose corridors are `corridor` cells wide and whose walls
/// are one. The last rooms to the right and at the bottom may be cut short.
pub fn maze(width: u32, height: u32, corridor: u32, seed: u64) -> Result<Map> {
    let (width, height, pitch) = (width as usize, height as usize, corridor as usize + 1);
    let wrong_size = || {
        let rule = format!("a maze has 2 × 2 to {MAX_CELLS} cells, and corridors at least 1 wide");
        let kind = if width * height > MAX_CELLS { Error::TooLarge } else { Error::Invalid };
        kind(format!("{rule}; this would be {width} × {height}, with corridors of {corridor}"))
    };
    if width.min(height).min(pitch) < 2 || width * height > MAX_CELLS {
        return Err(wrong_size());
    }
    let [columns, rows] = [width, height].map(|side| (side - 1).div_ceil(pitch));
    let mut open = vec![false; width * height];
    let mut join = |a: usize, b: usize| {
        let span = |a: usize, b: usize, side: usize| a.min(b) * pitch + 1..((a.max(b) + 1) * pitch).min(side);
        for y in span(a / columns, b / columns, height) {
            open[y * width..][span(a % columns, b % columns, width)].fill(true);
        }
    };

    let mut draws = (0..).map(|place| random(seed, place));
    let mut below = |limit: usize| draws.next().unwrap_or_default() as usize % limit;
    let (mut joined, mut growing) = (vec![false; columns * rows], vec![0]);
    joined[0] = true;
    join(0, 0);
    while !growing.is_empty() {
        if below(BRANCH_EVERY as usize) == 0 {
            let (chosen, newest) = (below(growing.len()), growing.len() - 1);
            growing.swap(chosen, newest);
        }
        let room = growing[growing.len() - 1];
        let (x, y) = (room % columns, room / columns);
        let beside = [
            (x > 0, -1),
            (x + 1 < columns, 1),
            (y > 0, -(columns as isize)),
            (y + 1 < rows, columns as isize),
        ];
        let beside =
            beside.into_iter().filter(|&(exists, _)| exists).map(|(_, step)| room.wrapping_add_signed(step));
        let new: Vec<usize> = beside.filter(|&next| !joined[next]).collect();
        if new.is_empty() {
            growing.pop();
            continue;
        }
        let next = new[below(new.len())];
        joined[next] = true;
        join(room, next);
        growing.push(next);
    }
    Map::new(width, open).ok_or_else(wrong_size)
}

/// Pairs of open cells, drawn evenly. The map must have some.
pub(crate) fn random_pairs(map: &Map, count: usize, seed: u64) -> Vec<[u32; 2]> {
    let cells: Vec<u32> = (0..).zip(map.open()).filter(|(_, open)| **open).map(|(cell, _)| cell).collect();
    let draw = |place: usize| cells[random(!seed, place as u64) as usize % cells.len()];
    (0..count).map(|pair| [draw(2 * pair), draw(2 * pair + 1)]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_maze_is_a_seeded_tree_of_rooms() {
        // 4 × 3 rooms of 16 cells, and 11 doors of 4.
        let map = maze(21, 16, 4, 1).unwrap();
        assert_eq!(map.open().iter().filter(|&&open| open).count(), 12 * 16 + 11 * 4);
        assert_eq!(map, maze(21, 16, 4, 1).unwrap());
        assert_ne!(map, maze(21, 16, 4, 2).unwrap());
        assert!(
            maze(1, 9, 4, 1).is_err() && maze(9, 9, 0, 1).is_err() && maze(u32::MAX, u32::MAX, 4, 1).is_err()
        );
    }
}
