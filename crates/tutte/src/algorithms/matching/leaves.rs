//! Closed-form counting of a pattern's leaves, the host's part: chooses the leaves and lists the formula's terms.
//! [`tutte_kernels::algorithms::matching::leaves`] defines classes, cells and factors.

use std::ops::Range;

use tutte_kernels::algorithms::matching::leaves::{MOST_CELLS, factor};

use super::MatchGraph;
use super::query::{Link, Query};

/// The most factors in the whole formula. Beyond this, the smaller classes are found by backtracking instead.
const MOST_FACTORS: usize = 512;

/// Rows are counted word by word if a leaf's label has no more vertices than this. `labelled-rmat18` takes a fifth
/// longer on the CPU if every query ranks the graph's words.
const FEW_CANDIDATES: usize = 2048;

/// The most words that a plan's table needs for the differences and the factors.
pub(super) const FORMULA_WORDS: usize = 2 * MOST_CELLS * MOST_CELLS + factor::LEN * MOST_FACTORS;

/// Vertices that have the same label and the same links, to at most one neighbour.
#[derive(Clone, Copy)]
pub(super) struct Class {
    /// The level of the class's first leaf.
    pub level: usize,
    pub leaves: usize,
}

/// The candidates that exactly these classes share, disregarding classes before the first of them.
pub(super) struct Cell {
    /// A bit for each class.
    pub classes: u32,
    /// The range of vertices whose label suits all these classes.
    pub range: Range<u32>,
}

pub(super) struct Leaves {
    /// Consecutive classes that end the matching order.
    pub classes: Vec<Class>,
    /// Single-class cells come first, since one that is too small shows early that the count is zero.
    pub cells: Vec<Cell>,
    pub factors: Vec<[u32; factor::LEN]>,
}

impl Leaves {
    /// Sorts the leaves at the end of `order` by class, with the largest last, and takes as many classes as it can.
    pub fn of(graph: &MatchGraph, query: &Query, order: &mut [usize]) -> Option<Self> {
        let is_free = |at: &usize| match query.links[order[*at]][..] {
            [] => true,
            [Link { other, .. }, ..] => {
                query.links[order[*at]].iter().all(|link| link.other == other)
                    && order[..*at].contains(&other)
            }
        };
        let mut first = order.len();
        let is_parent = |at: usize, later: &[usize]| {
            query.neighbours[order[at]].iter().any(|other| later.contains(other))
        };
        while first > 1 && is_free(&(first - 1)) && !is_parent(first - 1, &order[first..]) {
            first -= 1;
        }
        let kind = |vertex: &usize| (&query.links[*vertex], query.labels[*vertex]);
        order[first..].sort_by_key(kind);
        let mut groups: Vec<_> =
            order[first..].chunk_by(|a, b| kind(a) == kind(b)).map(<[usize]>::to_vec).collect();
        groups.sort_by_key(Vec::len);
        order[first..].copy_from_slice(&groups.concat());
        let class = |group: &Vec<usize>| {
            first += group.len();
            Class { level: first - group.len(), leaves: group.len() }
        };
        let classes: Vec<_> = groups.iter().map(class).collect();
        (classes.len().saturating_sub(MOST_CELLS)..classes.len())
            .find_map(|skipped| Self::with(graph, query, order, &classes[skipped..]))
            // A single last leaf gains only from ranks: backtracking already counts the last level word by word.
            .filter(|leaves| leaves.classes[0].level + 1 < order.len() || leaves.needs_ranks())
    }

    pub fn needs_ranks(&self) -> bool {
        self.cells.iter().any(|cell| cell.range.len() > FEW_CANDIDATES)
    }

    fn with(graph: &MatchGraph, query: &Query, order: &[usize], classes: &[Class]) -> Option<Self> {
        let mut cells: Vec<Cell> = Vec::new();
        for (number, class) in classes.iter().enumerate() {
            let own = &query.ranges[order[class.level]];
            let shared = |cell: &Cell| Cell {
                classes: cell.classes | 1 << number,
                range: cell.range.start.max(own.start)..cell.range.end.min(own.end),
            };
            cells.extend(cells.iter().map(shared).filter(|cell| !cell.range.is_empty()).collect::<Vec<_>>());
            cells.push(Cell { classes: 1 << number, range: own.clone() });
            (cells.len() <= MOST_CELLS).then_some(())?;
        }
        cells.sort_by_key(|cell| cell.classes.count_ones());

        // One unit goes through a whole row for a cell with several links, and must do so within a launch.
        let links = |cell: &Cell| {
            members(cell.classes).map(|class| query.links[order[classes[class].level]].len()).sum::<usize>()
        };
        let words = |cell: &Cell| if links(cell) > 1 { cell.range.len() } else { cell.range.len().min(FEW_CANDIDATES) } / 32 + 1;
        let tests: usize = cells.iter().map(|cell| words(cell) * links(cell)).sum();
        let most = graph.device().limits().launch_budget as usize / 4;
        (tests <= most && cells.len() * order.len() <= most / 8).then_some(())?;

        let mut leaves = Self { classes: classes.to_vec(), cells, factors: Vec::new() };
        leaves.add_terms(0, classes[0].leaves, 0, &mut Vec::new())?;
        let work: u32 = leaves.factors.iter().map(|factor| factor[factor::LEAVES]).sum();
        (work as usize <= most).then_some(leaves)
    }

    /// Adds a term for each way to distribute the remaining leaves over cells. `placed` holds the `[cell, count]` pairs
    /// so far; `left` leaves of `class` remain, for its cells from number `from` on.
    fn add_terms(
        &mut self,
        class: usize,
        left: usize,
        from: usize,
        placed: &mut Vec<[usize; 2]>,
    ) -> Option<()> {
        if left == 0 && class + 1 < self.classes.len() {
            return self.add_terms(class + 1, self.classes[class + 1].leaves, 0, placed);
        } else if left == 0 {
            for (at, &[cell, count]) in placed.iter().enumerate() {
                let own = self.cells[cell].classes;
                let is_within = |earlier: &&[usize; 2]| {
                    self.cells[earlier[0]].classes >> own.trailing_zeros() << own.trailing_zeros() == own
                };
                let used: usize = placed[..at].iter().filter(is_within).map(|earlier| earlier[1]).sum();
                let mut fields = [0; factor::LEN];
                (fields[factor::CELL], fields[factor::USED]) = (cell as u32, used as u32);
                (fields[factor::LEAVES], fields[factor::ENDS]) =
                    (count as u32, u32::from(at + 1 == placed.len()));
                self.factors.push(fields);
            }
            return (self.factors.len() <= MOST_FACTORS).then_some(());
        }
        let own: Vec<_> = (from..self.cells.len())
            .filter(|&cell| self.cells[cell].classes.trailing_zeros() == class as u32)
            .collect();
        for &cell in &own {
            // The last cell takes all that are left.
            for count in if Some(&cell) == own.last() { left } else { 1 }..=left {
                placed.push([cell, count]);
                self.add_terms(class, left - count, cell + 1, placed)?;
                placed.pop();
            }
        }
        Some(())
    }

    /// Inclusion-exclusion, as pairs of cells: subtracting the second's size from the first's turns the sizes of the
    /// classes' intersections into those of the cells.
    pub fn differences(&self) -> Vec<[u32; 2]> {
        let number =
            |classes: u32| self.cells.iter().position(|cell| cell.classes == classes).map(|cell| cell as u32);
        let without = |class: usize| {
            let cells = self.cells.iter().map(|cell| cell.classes);
            cells
                .filter(move |classes| {
                    classes >> class & 1 == 0 && (classes.trailing_zeros() as usize) < class
                })
                .filter_map(move |classes| Some([number(classes)?, number(classes | 1 << class)?]))
        };
        (0..self.classes.len()).flat_map(without).collect()
    }
}

/// The numbers of the classes in a bit mask.
pub(super) fn members(classes: u32) -> impl Iterator<Item = usize> {
    (0..u32::BITS as usize).filter(move |class| classes >> class & 1 == 1)
}
