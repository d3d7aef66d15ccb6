//! Dictionary encoding on all cores: equal cells get one code, and codes count up in the order in which values first appear.
//!
//! Whole numbers in a narrow range index a table, and other cells go through the [`dictionary`]. Either way each
//! value's first position is noted, and sorting those gives the codes.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicUsize};

use rayon::prelude::*;

use super::dictionary;
use super::value::{Id, whole};
use crate::error::Fault;
use crate::table::{Cell, View};

/// The first position of a value that has none.
pub(super) const UNSEEN: u32 = u32::MAX;

/// Rows of cells, from which one core makes codes. A cell's position counts row after row.
pub(super) trait Chunk: Sync {
    fn width(&self) -> usize;
    /// Gives `take` each cell of a column, with its row.
    fn each_in<'a>(&'a self, column: usize, take: impl FnMut(usize, Cell<'a>));
    /// A column, if it is a plain array.
    fn plain(&self, _column: usize) -> Option<&[i32]> {
        None
    }
}

impl Chunk for View<'_> {
    fn width(&self) -> usize {
        self.width
    }

    #[inline(always)]
    fn each_in<'a>(&'a self, column: usize, take: impl FnMut(usize, Cell<'a>)) {
        View::each_in(self, column, take);
    }

    fn plain(&self, column: usize) -> Option<&[i32]> {
        self.narrow_wholes(column)
    }
}

impl Chunk for &[Option<Id<'_>>] {
    fn width(&self) -> usize {
        1
    }

    fn each_in<'a>(&'a self, _: usize, mut take: impl FnMut(usize, Cell<'a>)) {
        self.iter().enumerate().for_each(|(row, id)| take(row, id.as_ref().map_or(Cell::Missing, Id::cell)));
    }
}

/// Writes each chunk's codes into its output, and returns each code's first position among all the cells.
pub(super) fn intern(chunks: &[impl Chunk], mut outputs: Vec<&mut [u32]>) -> Result<Vec<u32>, Fault> {
    let (mut starts, mut cells) = (Vec::new(), 0);
    for output in &outputs {
        starts.push(cells as u32);
        cells += output.len();
    }
    if cells >= UNSEEN as usize {
        return Err(Fault::limit(format!("there are more than {} ids or keys", UNSEEN - 1)));
    }
    let span = chunks
        .par_iter()
        .map(span)
        .try_reduce(|| [i64::MAX, i64::MIN], |a, b| Some([a[0].min(b[0]), a[1].max(b[1])]));
    // A table with gaps is still quicker than the dictionary, while it is not large.
    let widest = cells.max((8 * cells).clamp(1 << 12, 1 << 25));
    let size = |[least, greatest]: [i64; 2]| {
        usize::try_from(greatest.checked_sub(least)?).ok().filter(|&size| size < widest)
    };
    let Some((least, size)) = span.and_then(|span| Some((span[0], size(span)? + 1))) else {
        let (ranks, firsts) = rank(dictionary::encode(chunks, &starts, &mut outputs)?);
        outputs
            .par_iter_mut()
            .for_each(|codes| codes.iter_mut().for_each(|code| *code = ranks[*code as usize]));
        return Ok(firsts);
    };
    let place = |cell: Cell<'_>| whole(cell).map_or(0, |id| id.wrapping_sub(least) as usize);
    let (firsts, next): (Vec<_>, _) =
        ((0..size).into_par_iter().map(|_| AtomicU32::new(UNSEEN)).collect(), AtomicUsize::new(0));
    // Taking the chunks in order leaves few first positions to correct, and so few writes to share between cores.
    (0..chunks.len()).into_par_iter().with_max_len(1).map(|_| next.fetch_add(1, Relaxed)).for_each(|at| {
        let (width, firsts) = (chunks[at].width(), &firsts[..]);
        for column in 0..width {
            let start = starts[at] + column as u32;
            chunks[at].each_in(
                column,
                #[inline(always)]
                |row, cell| {
                    let (first, position) = (&firsts[place(cell)], start + (row * width) as u32);
                    if first.load(Relaxed) > position {
                        first.fetch_min(position, Relaxed);
                    }
                },
            );
        }
    });
    let (ranks, firsts) = rank(firsts.into_iter().map(AtomicU32::into_inner).collect());
    chunks.par_iter().zip(outputs).for_each(|(chunk, codes)| {
        let (width, ranks) = (chunk.width(), &ranks[..]);
        (0..width).for_each(|column| {
            chunk.each_in(
                column,
                #[inline(always)]
                |row, cell| codes[row * width + column] = ranks[place(cell)],
            )
        });
    });
    Ok(firsts)
}

/// Given some values' first positions, returns each value's rank by those, and the positions in that order.
fn rank(firsts: Vec<u32>) -> (Vec<u32>, Vec<u32>) {
    let seen = firsts.par_iter().enumerate().filter(|&(_, &first)| first != UNSEEN);
    let mut order: Vec<u64> = seen.map(|(value, &first)| u64::from(first) << 32 | value as u64).collect();
    order.par_sort_unstable();
    let ranks: Vec<AtomicU32> = firsts.into_iter().map(AtomicU32::new).collect();
    order
        .par_iter()
        .enumerate()
        .for_each(|(rank, &pair)| ranks[pair as u32 as usize].store(rank as u32, Relaxed));
    (
        ranks.into_iter().map(AtomicU32::into_inner).collect(),
        order.par_iter().map(|pair| (pair >> 32) as u32).collect(),
    )
}

/// The least and the greatest of a chunk's cells, if all are whole numbers.
fn span(chunk: &impl Chunk) -> Option<[i64; 2]> {
    (0..chunk.width()).try_fold([i64::MAX, i64::MIN], |[mut least, mut greatest], column| {
        if let Some(ids) = chunk.plain(column) {
            let [low, high] =
                ids.iter().fold([i32::MAX, i32::MIN], |[low, high], &id| [low.min(id), high.max(id)]);
            return Some([least.min(low.into()), greatest.max(high.into())]);
        }
        let mut are_whole = true;
        chunk.each_in(
            column,
            #[inline(always)]
            |_, cell| match whole(cell) {
                Some(id) => (least, greatest) = (least.min(id), greatest.max(id)),
                None => are_whole = false,
            },
        );
        are_whole.then_some([least, greatest])
    })
}
