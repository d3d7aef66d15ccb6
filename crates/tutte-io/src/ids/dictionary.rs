//! A hash table in shards, which all cores fill with no lock. A wave of chunks looks its cells up side by side, and
//! then each shard takes the cells that it lacked.
//!
//! The table is its own, since a lookup's cost is its cache miss. Here a short key lies in its slot, and a run of
//! slots is touched before any is read, so that their misses overlap.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use rayon::prelude::*;

use super::intern::{Chunk, UNSEEN};
use super::value::whole;
use crate::error::Fault;
use crate::number::numeral;
use crate::table::Cell;

const SHARDS: usize = 64;
/// The chunks in a wave, for each core.
const WAVE: usize = 2;
/// The slots that are touched together.
const LOOKAHEAD: usize = 64;

/// The last byte of a key's words: the length of short text, or one of these. No key is all zeros.
const WHOLE: u64 = 16;
const SINGLE: u64 = 17;
const DOUBLE: u64 = 18;
const MISSING: u64 = 19;
/// The words hold only a hash, and the cell must be compared.
const LONG: u64 = 20;

type Words = [u64; 2];

#[inline(always)]
fn words(cell: Cell<'_>, hasher: &RandomState) -> Words {
    let (bits, tag) = match cell {
        Cell::Text(text) if let Some(whole) = numeral(text) => (whole as u64, WHOLE),
        Cell::Text(text) if (1..16).contains(&text.len()) => return packed(text.as_bytes()),
        Cell::Text(text) => (hasher.hash_one(text), LONG),
        _ if let Some(whole) = whole(cell) => (whole as u64, WHOLE),
        Cell::Single(real) => (real.to_bits().into(), SINGLE),
        Cell::Double(real) => (real.to_bits(), DOUBLE),
        Cell::Decimal(units, _) => (hasher.hash_one(units), LONG),
        _ => (0, MISSING),
    };
    [bits, tag << 56]
}

/// One to 15 bytes and their number, by loads that overlap.
#[inline(always)]
fn packed(bytes: &[u8]) -> Words {
    let [low, high] = match (bytes.first_chunk(), bytes.last_chunk(), bytes.first_chunk(), bytes.last_chunk())
    {
        (Some(first), Some(last), ..) => [u64::from_le_bytes(*first), u64::from_le_bytes(*last) >> 8],
        (.., Some(first), Some(last)) => {
            [u32::from_le_bytes(*first).into(), u32::from_le_bytes(*last).into()]
        }
        _ => [bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)), 0],
    };
    [low, high | (bytes.len() as u64) << 56]
}

/// A cell on its way to its slot. `at` is its position in its chunk.
#[derive(Clone, Copy)]
struct Probe<'a> {
    cell: Cell<'a>,
    words: Words,
    hash: u64,
    at: u32,
}

impl Probe<'_> {
    fn shard(&self) -> usize {
        (self.hash >> 58) as usize % SHARDS
    }
}

#[derive(Clone, Copy, Default)]
struct Slot {
    words: Words,
    /// Its value's place in the shard's `firsts`, and that of its cell in `longs`.
    place: u32,
    long: u32,
}

/// Open addressing with linear probing. At most half the slots are taken.
struct Shard<'a> {
    slots: Vec<Slot>,
    firsts: Vec<u32>,
    longs: Vec<Cell<'a>>,
}

impl<'a> Shard<'a> {
    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        hash as usize & (self.slots.len() - 1)
    }

    /// The place of a probe's value, or else the free slot for it.
    #[inline(always)]
    fn find(&self, probe: &Probe<'_>) -> Result<u32, usize> {
        let mut at = self.home(probe.hash);
        loop {
            let slot = &self.slots[at];
            if slot.words == probe.words
                && (probe.words[1] != LONG << 56 || self.longs[slot.long as usize] == probe.cell)
            {
                return Ok(slot.place);
            } else if slot.words[1] == 0 {
                return Err(at);
            }
            at = self.home(at as u64 + 1);
        }
    }

    /// The place of a probe's value, which is added if it is new.
    fn add(&mut self, probe: &Probe<'a>, position: u32, hasher: &RandomState) -> u32 {
        let place = self.find(probe).unwrap_or_else(|free| {
            self.slots[free] =
                Slot { words: probe.words, place: self.firsts.len() as u32, long: self.longs.len() as u32 };
            self.longs.extend((probe.words[1] == LONG << 56).then_some(probe.cell));
            self.firsts.push(position);
            self.slots[free].place
        });
        self.firsts[place as usize] = position.min(self.firsts[place as usize]);
        if 2 * self.firsts.len() > self.slots.len() {
            let larger = vec![Slot::default(); 2 * self.slots.len()];
            for slot in
                std::mem::replace(&mut self.slots, larger).into_iter().filter(|slot| slot.words[1] != 0)
            {
                let mut at = self.home(hash(slot.words, hasher));
                while self.slots[at].words[1] != 0 {
                    at = self.home(at as u64 + 1);
                }
                self.slots[at] = slot;
            }
        }
        place
    }
}

#[inline(always)]
fn hash([low, high]: Words, hasher: &RandomState) -> u64 {
    hasher.hash_one(u128::from(high) << 64 | u128::from(low))
}

fn code(shard: usize, place: u32) -> u32 {
    place.wrapping_mul(SHARDS as u32) + shard as u32
}

/// Writes the codes of the cells that the shards have, and puts the others in `misses`, by shard.
fn look_up<'a>(
    chunk: &'a impl Chunk,
    shards: &[Shard<'a>],
    hasher: &RandomState,
    codes: &mut [u32],
    misses: &mut [Vec<Probe<'a>>],
) {
    let mut flush = |probes: &mut Vec<Probe<'a>>| {
        let touch =
            |probe: &Probe<'_>| shards[probe.shard()].slots[shards[probe.shard()].home(probe.hash)].words[1];
        std::hint::black_box(probes.iter().fold(0, |bits, probe| bits ^ touch(probe)));
        for probe in &*probes {
            match shards[probe.shard()].find(probe) {
                Ok(place) => codes[probe.at as usize] = code(probe.shard(), place),
                Err(_) => misses[probe.shard()].push(*probe),
            }
        }
        probes.clear();
    };
    let (width, mut probes) = (chunk.width(), Vec::with_capacity(LOOKAHEAD));
    for column in 0..width {
        chunk.each_in(
            column,
            #[inline(always)]
            |row, cell| {
                let words = words(cell, hasher);
                probes.push(Probe {
                    cell,
                    words,
                    hash: hash(words, hasher),
                    at: (row * width + column) as u32,
                });
                if probes.len() == LOOKAHEAD {
                    flush(&mut probes);
                }
            },
        );
    }
    flush(&mut probes);
}

/// Gives each cell a code by its shard and its place there, and returns each such code's first position.
pub(super) fn encode<'a>(
    chunks: &'a [impl Chunk],
    starts: &[u32],
    outputs: &mut [&mut [u32]],
) -> Result<Vec<u32>, Fault> {
    let hasher = RandomState::default();
    let new_shard = |_| Shard { slots: vec![Slot::default(); 8], firsts: Vec::new(), longs: Vec::new() };
    let mut shards: Vec<Shard<'a>> = (0..SHARDS).map(new_shard).collect();
    let (most, mut done) = (WAVE * rayon::current_num_threads(), 0);
    // For each chunk of a wave and each shard. The memory is used again.
    let mut misses: Vec<Vec<Vec<Probe<'a>>>> = vec![vec![Vec::new(); SHARDS]; most.min(chunks.len())];
    while done < chunks.len() {
        // The first waves are short, as nearly all their cells are new.
        let wave = done..chunks.len().min(done + most.min(done + 1));
        let each = chunks[wave.clone()].par_iter().zip(&mut outputs[wave.clone()]).zip(&mut misses);
        each.with_max_len(1).for_each(|((chunk, codes), misses)| {
            misses.iter_mut().for_each(Vec::clear);
            look_up(chunk, &shards, &hasher, codes, misses);
        });
        let take = |(at, shard): (usize, &mut Shard<'a>)| {
            let of_chunk = |(misses, &start): (&Vec<Vec<Probe<'a>>>, &u32)| {
                misses[at]
                    .iter()
                    .map(|probe| (probe.at, code(at, shard.add(probe, start + probe.at, &hasher))))
                    .collect()
            };
            misses.iter().zip(&starts[wave.clone()]).map(of_chunk).collect::<Vec<Vec<(u32, u32)>>>()
        };
        let added: Vec<_> = shards.par_iter_mut().enumerate().map(take).collect();
        outputs[wave.clone()].par_iter_mut().enumerate().for_each(|(chunk, codes)| {
            added.iter().flat_map(|shard| &shard[chunk]).for_each(|&(at, code)| codes[at as usize] = code);
        });
        done = wave.end;
    }
    let longest = shards.iter().map(|shard| shard.firsts.len()).max().unwrap_or(0);
    if longest > UNSEEN as usize / SHARDS {
        return Err(Fault::limit("there are too many different ids or keys"));
    }
    let first = |code: usize| shards[code % SHARDS].firsts.get(code / SHARDS).copied().unwrap_or(UNSEEN);
    Ok((0..longest * SHARDS).into_par_iter().map(first).collect())
}
