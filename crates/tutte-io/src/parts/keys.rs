//! Numbers the keys of a join alike on all members, with a dictionary that is spread over them.
//!
//! A key's hash puts it in a *bucket*, whose owner hears of it once from each member and numbers it. Bucket b belongs to member b mod P, and
//! its numbers follow those of the buckets before it.

use std::hash::{DefaultHasher, Hash, Hasher};

use foldhash::HashMap;
use indexmap::IndexSet;
use rayon::prelude::*;
use tutte::Team;

use super::members::Members;
use super::spellings::{spellings, table_of};
use crate::error::{Fault, Result};
use crate::ids::{Coded, Purpose, Side, Sort};
use crate::join::{Keyed, Numbering, key_words_by};
use crate::source::Part;
use crate::table::BATCH_ROWS;
use crate::{KeyWords, Table, key_words};

/// As [`key_words`], for the [parts](crate::read_table_part) that the members of a team have read. Words are equal where keys are, on any
/// two members. The call is [collective](tutte::team).
pub fn key_words_in(
    team: &mut dyn Team,
    tables: [&Table; 2],
    pairs: &[[usize; 2]],
    keep_spaces: bool,
) -> Result<[KeyWords; 2]> {
    if team.size() == 1 {
        return key_words(tables, pairs, keep_spaces);
    }
    Members::run(team, &tables[0].file, |members| key_words_by(members, tables, pairs, keep_spaces))
}

/// The buckets of text that a member numbers, in turn, since numbering takes several times the memory of the keys.
const TURNS: usize = 4;

/// The number of a key that is missing.
const MISSING: u32 = u32::MAX;

/// Keeps what a value feeds a hash, which tells unequal values apart.
#[derive(Default)]
struct Bytes(Vec<u8>);

impl Hasher for Bytes {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend(bytes);
    }

    fn finish(&self) -> u64 {
        // Unlike the faster hashes, this one is the same on every machine.
        let mut hasher = DefaultHasher::new();
        hasher.write(&self.0);
        hasher.finish()
    }
}

fn bytes_of(value: impl Hash) -> Bytes {
    let mut bytes = Bytes::default();
    value.hash(&mut bytes);
    bytes
}

fn bucket(key: &Bytes, buckets: usize) -> u32 {
    (key.finish() % buckets as u64) as u32
}

/// For each of a member's own codes, its key's bucket and its number there.
struct Numbered {
    buckets: Vec<u32>,
    numbers: Vec<u32>,
}

impl Numbered {
    fn new(buckets: Vec<u32>) -> Self {
        Self { numbers: vec![0; buckets.len()], buckets }
    }

    /// Sends the `answers` of this member as an owner, and takes those about the codes that it has `asked` of each.
    fn answer(
        &mut self,
        members: &mut Members<'_>,
        answers: Vec<Vec<u32>>,
        asked: &[Vec<u32>],
    ) -> Result<()> {
        for (codes, answers) in asked.iter().zip(members.exchange(answers)?) {
            if codes.len() != answers.len() {
                return Err(
                    members.fault(Fault::malformed("a rank did not number the keys that it was sent"))
                );
            }
            codes.iter().zip(answers).for_each(|(&code, number)| self.numbers[code as usize] = number);
        }
        Ok(())
    }

    /// Each side's words, from its rows' `codes`: one column, or two if all have more than 2³² keys. This member `owns` so many in each bucket.
    fn words(
        &self,
        members: &mut Members<'_>,
        owns: &[u64],
        codes: &[Vec<u32>],
    ) -> Result<[Vec<Vec<u32>>; 2]> {
        let owned = members.gather(owns)?;
        let of_turn = |turn: usize| owned.iter().map(move |counts| counts.get(turn).copied().unwrap_or(0));
        let counts = Vec::from_iter((0..owns.len()).flat_map(of_turn));
        let firsts = Vec::from_iter((0..counts.len()).map(|bucket| counts[..bucket].iter().sum::<u64>()));
        let number = |code: usize| firsts[self.buckets[code] as usize] + u64::from(self.numbers[code]);
        let shifts = if counts.iter().sum::<u64>() >> 32 == 0 { &[0][..] } else { &[32, 0] };
        let column = |codes: &[u32], shift: u32| {
            codes.par_iter().map(|&code| (number(code as usize) >> shift) as u32).collect()
        };
        Ok([0, 1].map(|side| shifts.iter().map(|&shift| column(&codes[side], shift)).collect()))
    }
}

fn agreed_sort(members: &mut Members<'_>, coded: &Coded<'_>) -> Result<Sort> {
    for sort in Sort::BY_VALUE {
        let fit = |start: usize| {
            let cells =
                Vec::from_iter((start..coded.len().min(start + BATCH_ROWS)).map(|code| coded.first(code)));
            sort.fit(&cells)
        };
        let mut fits = (0..coded.len()).step_by(BATCH_ROWS).map(fit);
        let any = fits.try_fold(false, |before, [all, any]| all.then_some(before || any));
        if members.all(any.is_some())? && !members.all(any == Some(false))? {
            return Ok(sort);
        }
    }
    Ok(Sort::Text)
}

/// One table's spellings in one turn's buckets.
struct Questions {
    /// This member's codes that it sent to each owner.
    asked: Vec<Vec<u32>>,
    /// What it was sent as an owner, how many by each member, and how many of the first are among the table's first rows.
    heard: Table,
    counts: Vec<usize>,
    compared: usize,
}

/// Sends the owners each spelling that a side's rows have, for each turn.
fn ask_owners(
    members: &mut Members<'_>,
    local: &Coded<'_>,
    side: &Side<'_>,
    codes: &[u32],
    buckets: &[u32],
) -> Result<Vec<Questions>> {
    let Part { rank, size } = members.part();
    let (mut is_listed, mut asked, mut early) =
        (vec![false; buckets.len()], vec![Vec::new(); TURNS * size], vec![0; TURNS * size]);
    for (row, &code) in codes.iter().enumerate() {
        if !std::mem::replace(&mut is_listed[code as usize], true) {
            let bucket = buckets[code as usize] as usize;
            asked[bucket].push(code);
            early[bucket] += u32::from(rank == 0 && row < side.compared);
        }
    }
    let turn = |(asked, early): (&mut [Vec<u32>], &[u32])| {
        let heard = members.exchange_arrays(|owner| Ok(spellings(local, &asked[owner])))?;
        let early = members.exchange(early.iter().map(|&count| vec![count]).collect())?;
        Ok(Questions {
            asked: asked.iter_mut().map(std::mem::take).collect(),
            counts: heard.iter().map(|arrays| arrays.iter().map(|array| array.len()).sum()).collect(),
            heard: table_of(heard.concat(), side.table),
            compared: early[0].first().map_or(0, |&count| count as usize),
        })
    };
    asked.chunks_mut(size).zip(early.chunks(size)).map(turn).collect()
}

impl Numbering for Members<'_> {
    fn is_first(&self) -> bool {
        self.part().rank == 0
    }

    fn union(&mut self, own: u64) -> Result<u64> {
        Ok(self.each(own)?.into_iter().fold(0, |bits, own| bits | own))
    }

    fn of_values<Value: Hash + Eq>(
        &mut self,
        sides: [impl ExactSizeIterator<Item = Value>; 2],
    ) -> Result<[Vec<Vec<u32>>; 2]> {
        let (size, mut values) =
            (self.part().size, IndexSet::<Value, foldhash::fast::RandomState>::default());
        let codes = sides.map(|side| Vec::from_iter(side.map(|value| values.insert_full(value).0 as u32)));
        let (mut messages, mut asked, mut owners) =
            (vec![Vec::new(); size], vec![Vec::new(); size], Vec::new());
        for (code, value) in (0..).zip(values) {
            let bytes = bytes_of(value);
            let owner = bucket(&bytes, size);
            messages[owner as usize].push(bytes.0.len() as u32);
            messages[owner as usize].extend(bytemuck::pod_collect_to_vec::<u8, u32>(&bytes.0));
            asked[owner as usize].push(code);
            owners.push(owner);
        }
        let (received, mut known) = (self.exchange(messages)?, HashMap::default());
        let mut answers = vec![Vec::new(); size];
        for (mut rest, answers) in received.iter().map(Vec::as_slice).zip(&mut answers) {
            while let Some(key) =
                rest.first().and_then(|&bytes| rest.split_off(..1 + bytes.div_ceil(4) as usize))
            {
                let next = known.len() as u32;
                answers.push(*known.entry(key).or_insert(next));
            }
        }
        let (mut numbered, owns) = (Numbered::new(owners), known.len() as u64);
        drop(known);
        drop(received);
        numbered.answer(self, answers, &asked)?;
        numbered.words(self, &[owns], &codes)
    }

    fn of_text(&mut self, sides: &[Side<'_>; 2]) -> Result<(Keyed, Sort)> {
        let (size, mut local) = (self.part().size, Coded::spelled(sides)?);
        let sort = agreed_sort(self, &local)?;
        let of_code = |code: usize| bucket(&bytes_of(local.kin(code, sort)), TURNS * size);
        let mut numbered = Numbered::new((0..local.len()).into_par_iter().map(of_code).collect());
        let mut ask =
            |side: usize| ask_owners(self, &local, &sides[side], &local.codes[side], &numbered.buckets);
        let (lefts, rights, own_codes) = (ask(0)?, ask(1)?, std::mem::take(&mut local.codes));
        drop(local);

        let (column, mut owns) = ([(0, "key")], Vec::new());
        for both in lefts.into_iter().zip(rights).map(<[Questions; 2]>::from) {
            let listed = |side: usize| Side {
                table: &both[side].heard,
                columns: &column,
                compared: both[side].compared,
                ..sides[side]
            };
            let owned = Coded::of_sort(&[listed(0), listed(1)], Purpose::Keys, Some(sort))?;
            for (questions, codes) in both.iter().zip(&owned.codes) {
                let mut codes =
                    codes.iter().map(|&code| if Some(code) == owned.missing { MISSING } else { code });
                let answers =
                    questions.counts.iter().map(|&count| codes.by_ref().take(count).collect()).collect();
                numbered.answer(self, answers, &questions.asked)?;
            }
            owns.push(owned.len() as u64);
        }
        let (mut words, has_missing) =
            (numbered.words(self, &owns, &own_codes)?, numbered.numbers.contains(&MISSING));
        let valid = |side: usize| {
            own_codes[side].iter().map(|&code| numbered.numbers[code as usize] != MISSING).collect()
        };
        Ok(([0, 1].map(|side| (std::mem::take(&mut words[side]), has_missing.then(|| valid(side)))), sort))
    }
}
