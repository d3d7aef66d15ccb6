//! CMD over a team: the shuffle after which each member can join its rows alone.
//!
//! The members pool a sample, and so cut the same [grid](super::grid). Keys that are *heavy* in the sample each form a group beside
//! the cells. Once all know every group's size, they [deal](super::deal) the groups out alike, and exchange the rows.

use super::coding::{Coding, EncodedKeys, Selection};
use super::deal::{Deal, heavy_keys};
use super::grid::{CellGrid, SAMPLES_PER_CELL, sample};
use super::memory::JoinMemoryPlan;
use super::{JoinKeys, JoinOptions, JoinStatus, join, payload};
use crate::call::{Call, Outcome, Stop};
use crate::device::Buffer;
use crate::ops::{gather, iota, put, rounded, run_offsets, sort_pairs};
use crate::team::Communicator;
use crate::tensor::View;
use crate::{Device, Element, ElementType, Result, Team, Tensor};

/// Cells are far smaller than a member's share, so that shares come out even. Every device can count the most.
const CELLS_PER_MEMBER: usize = 128;
const MOST_CELLS: usize = 2048;

/// One member's share of a join. The members' joins of their `left` and `right` keys are together the whole join.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct JoinShare {
    /// Its share of the left table.
    pub left: SharedTable,
    /// Its share of the right table.
    pub right: SharedTable,
    /// Whether the rows were dealt out. If not, the share is empty.
    pub status: JoinStatus,
}

/// One member's share of a table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SharedTable {
    /// The keys of the rows that it got, in a code that compares only with the other table's share. They come by the rank of their senders.
    pub keys: JoinKeys,
    /// For each member, the rows of this member's own table that went there. A row may go to none, or to all.
    pub sent: Vec<Vec<u32>>,
    /// The rows of this member's own table.
    rows: usize,
}

impl SharedTable {
    /// Sends a column of this member's own table where its rows went, and returns the column for the rows of [`keys`](Self::keys).
    pub fn carry<T: Element>(&self, team: &mut dyn Team, column: &Tensor<T>) -> Result<Tensor<T>> {
        let (mut link, device) = (Communicator::new(team)?, column.device());
        let mut carry = || -> Outcome<_> {
            column.view().require_vector("the column", device, self.rows)?;
            let values = column.view().pack()?;
            let message =
                |rows: &Vec<u32>| gather(&values, &Buffer::from_slice(device, rows)?)?.words()?.to_vec();
            let words = link.exchange(self.sent.iter().map(message).collect::<Result<_>>()?)?.concat();
            link.require_length(&words, self.keys.rows() * values.element().size() / 4)?;
            Ok(Tensor::of(rounded(
                View::vector(&Buffer::from_words(device, values.element(), &words)?),
                T::TYPE,
            )?))
        };
        let carried = carry();
        link.finish(carried)
    }
}

/// Deals out two tables whose rows the members of a team hold between them, so that each can then join its share alone.
///
/// Of the options, the kind must be the same on every member and in the join that follows. Rows that cannot be in the answer are not sent.
/// A key with very many rows is split: those of one table are spread, and the other's go to every member.
///
/// ```
/// use tutte::{Alone, Device, JoinKeys, JoinOptions, Tensor, gather_rows, join, share_join};
///
/// let (device, team, options) = (Device::auto()?, &mut Alone, JoinOptions::default());
/// let keys = |keys: &[u32]| JoinKeys::new(&Tensor::from_slice(&device, keys)?);
/// let share = share_join(team, &keys(&[7, 9])?, &keys(&[8, 7])?, &options)?;
/// let prices = share.right.carry(team, &Tensor::from_slice(&device, &[80, 70])?)?;
/// let rows = join(&share.left.keys, &share.right.keys, &options)?.rows;
/// assert_eq!(gather_rows(&prices, &rows.right, 0)?.to_vec()?, [70]);
/// # Ok::<(), tutte::Error>(())
/// ```
#[doc(alias = "shuffle", alias = "distributed join")]
pub fn share_join(
    team: &mut dyn Team,
    left: &JoinKeys,
    right: &JoinKeys,
    options: &JoinOptions,
) -> Result<JoinShare> {
    let (size, mut link) = (team.size(), Communicator::new(team)?);
    let shared = shuffle(&mut link, [left, right], options);
    let ([left, right], status) = match link.settle(shared) {
        Ok(tables) => (tables, JoinStatus::Complete),
        Err(Stop::Failed(error)) => return Err(error),
        Err(stop) => {
            let none = |keys: &JoinKeys| SharedTable {
                keys: JoinKeys {
                    columns: keys.columns.iter().map(|all| all.narrow(0, 0, 0)).collect(),
                    masks: vec![],
                },
                sent: vec![Vec::new(); size],
                rows: keys.rows(),
            };
            ([left, right].map(none), stop.into_interruption()?.into())
        }
    };
    Ok(JoinShare { left, right, status })
}

/// Some of a table's rows that are not null, and their keys, group after group.
struct Grouped {
    rows: Vec<u32>,
    words: Vec<u32>,
    offsets: Vec<u32>,
}

/// What puts a key in its group: a cell, or after those its place among the heavy keys.
struct Grouping {
    grid: CellGrid,
    heavy: JoinKeys,
}

fn shuffle(
    link: &mut Communicator<'_>,
    tables: [&JoinKeys; 2],
    options: &JoinOptions,
) -> Outcome<[SharedTable; 2]> {
    let call = Call::new(&options.control).with_memory_budget(options.memory_budget);
    let coding = agreed_coding(link, tables, options)?;
    let (device, width) = (coding.device(), coding.words.len());
    let most_rows = JoinMemoryPlan::new(&call, width, std::slice::from_ref(device))?.batch_rows();
    let grouping = Grouping::agreed(link, &coding)?;

    let (mut chunks, mut counts) = ([Vec::new(), Vec::new()], vec![[0u32; 2]; grouping.groups()]);
    for (side, rows) in coding.rows().into_iter().enumerate() {
        for start in (0..rows).step_by(most_rows) {
            call.poll((side as f64 + start as f64 / rows as f64) / 2.0, 0)?;
            let chunk = Selection::new(start..rows.min(start + most_rows), 1);
            let grouped = device.exclusive(|| grouping.group(coding.side(side, chunk)?, start))?;
            counts
                .iter_mut()
                .zip(grouped.offsets.windows(2))
                .for_each(|(all, ends)| all[side] += ends[1] - ends[0]);
            chunks[side].push(grouped);
        }
    }
    let deal =
        Deal::new(link.all_gather_numbers(&counts)?, grouping.grid.cells(), link.team.rank(), options.kind);
    let [left, right] = chunks;
    let mut exchange = |side: usize, chunks| {
        call.check()?;
        exchange(link, &deal, side, chunks, &coding, options.kind.singles(side) == Some(false))
    };
    Ok([exchange(0, left)?, exchange(1, right)?])
}

/// A coding in which equal keys have equal words on every member.
fn agreed_coding(
    link: &mut Communicator<'_>,
    tables: [&JoinKeys; 2],
    options: &JoinOptions,
) -> Outcome<Coding> {
    let mut coding = Coding::of_types(tables[0], tables[1], false)?;
    let types = tables.map(|keys| keys.columns.iter().map(View::element).collect::<Vec<ElementType>>());
    link.require_agreement("kind of join or types of keys", (types, options.kind as u32))?;
    let own = coding.device().exclusive(|| coding.extremes(&coding.tables))?;
    coding.narrow(link.all_reduce(&own, |one, other| [one[0].min(other[0]), one[1].max(other[1])])?);
    Ok(coding)
}

/// Keys that are rows of `width` words.
fn keys_of(words: &Buffer, width: usize) -> JoinKeys {
    let columns =
        (0..width).map(|word| View::strided(words, word.min(words.len()), words.len() / width, width));
    JoinKeys { columns: columns.collect(), masks: Vec::new() }
}

impl Grouping {
    fn agreed(link: &mut Communicator<'_>, coding: &Coding) -> Outcome<Self> {
        let (size, width, device) = (link.team.size(), coding.words.len(), coding.device());
        let cells = (CELLS_PER_MEMBER * size).min(MOST_CELLS);
        let rows = link.all_reduce_sum(coding.rows().iter().sum::<usize>() as i64)? as usize;
        let own = device.exclusive(|| sample(coding, rows, SAMPLES_PER_CELL * cells))?;
        let mut pooled = [Vec::new(), Vec::new()];
        for (pooled, own) in pooled.iter_mut().zip(own) {
            *pooled = link.all_gather(own)?.concat();
            link.require_length(pooled, pooled.len() / width * width)?;
        }
        let (heavy, light) = heavy_keys(&pooled, width, size);
        let heavy = keys_of(&Buffer::from_slice(device, &heavy)?, width);
        Ok(Self { grid: CellGrid::of_sample(coding, &light, cells)?, heavy })
    }

    fn groups(&self) -> usize {
        self.grid.cells() + self.heavy.rows()
    }

    /// Groups a chunk whose first row is `start`.
    fn group(&self, mut chunk: EncodedKeys, start: usize) -> Result<Grouped> {
        let (device, width, cells) = (&chunk.device().clone(), chunk.width, self.grid.cells());
        let (groups, _) = self.grid.place(&chunk, &iota(device, cells)?, cells)?;
        let (keys, has_nulls) =
            (View::new(chunk.words.clone(), &[chunk.rows(), width]), chunk.present.is_some());
        let rows = chunk.take_list()?;
        if self.heavy.rows() > 0 {
            let present = if has_nulls { payload::gathered(&keys, &rows, None)?.buffer } else { chunk.words };
            let present = keys_of(&present, width);
            let found = join(&present, &self.heavy, &JoinOptions::default())?.rows;
            put(found.right.add(cells as u32)?.buffer(), found.left.buffer(), &groups)?;
        }
        let (groups, rows) = sort_pairs(groups, rows, self.groups() as u32 - 1)?;
        let (offsets, words) =
            (run_offsets(&groups, self.groups())?.to_vec()?, payload::gathered(&keys, &rows, None)?);
        let mut rows = rows.to_vec::<u32>()?;
        rows.iter_mut().for_each(|row| *row += start as u32);
        Ok(Grouped { rows, words: words.buffer.to_vec()?, offsets })
    }
}

/// Sends one side's keys where the `deal` says. Null rows stay here, if the join `keeps_lone` rows.
fn exchange(
    link: &mut Communicator<'_>,
    deal: &Deal,
    side: usize,
    chunks: Vec<Grouped>,
    coding: &Coding,
    keeps_lone: bool,
) -> Outcome<SharedTable> {
    let (rank, size, width, rows) =
        (link.team.rank(), link.team.size(), coding.words.len(), coding.rows()[side]);
    let nulls = if keeps_lone { rows_but(rows, &chunks) } else { Vec::new() };
    let (mut sent, mut messages) = (vec![Vec::new(); size], vec![Vec::new(); size]);
    let mut passed = vec![0; deal.groups()];
    for Grouped { rows, words, offsets } in chunks {
        for (group, ends) in offsets.windows(2).enumerate() {
            let (first, count) = (ends[0] as usize, (ends[1] - ends[0]) as usize);
            for (member, part) in deal.destinations(side, group, passed[group], count) {
                sent[member].extend(&rows[first..][part.clone()]);
                messages[member].extend(&words[(first + part.start) * width..(first + part.end) * width]);
            }
            passed[group] += count;
        }
    }
    sent[rank].extend(&nulls);
    messages[rank].resize(sent[rank].len() * width, 0);
    let received = link.exchange(messages)?;
    received.iter().try_for_each(|words| link.require_length(words, words.len() / width * width))?;
    let own_end = received[..=rank].iter().map(Vec::len).sum::<usize>() / width;
    Ok(SharedTable {
        keys: upload(coding.device(), received, width, own_end - nulls.len()..own_end)?,
        sent,
        rows,
    })
}

/// The rows that are in no chunk.
fn rows_but(rows: usize, chunks: &[Grouped]) -> Vec<u32> {
    if chunks.iter().map(|chunk| chunk.rows.len()).sum::<usize>() == rows {
        return Vec::new();
    }
    let mut is_missing = vec![true; rows];
    chunks.iter().flat_map(|chunk| &chunk.rows).for_each(|&row| is_missing[row as usize] = false);
    (0..rows as u32).filter(|&row| is_missing[row as usize]).collect()
}

fn upload(
    device: &Device,
    received: Vec<Vec<u32>>,
    width: usize,
    nulls: std::ops::Range<usize>,
) -> Result<JoinKeys> {
    let keys = keys_of(&Buffer::from_slice(device, &{ received }.concat())?, width);
    JoinKeys::require_rows(keys.rows())?;
    if nulls.is_empty() {
        return Ok(keys);
    }
    let mut valid = vec![1u32; keys.rows()];
    valid[nulls].fill(0);
    keys.valid(&Tensor::from_slice(device, &valid)?)
}
