//! Numbers the keys of a join alike on all members, with a dictionary that is spread over them.
//!
//! Each key has an *owner*, chosen by its hash, which hears of it once from each member and numbers it. An owner's numbers follow
//! those of the members before it.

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

fn owner(key: &Bytes, members: usize) -> u32 {
    (key.finish() % members as u64) as u32
}

/// For each of a member's own codes, its key's number among its owner's.
struct Numbered {
    owners: Vec<u32>,
    numbers: Vec<u32>,
}

impl Numbered {
    fn new(owners: Vec<u32>) -> Self {
        Self { numbers: vec![0; owners.len()], owners }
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

    /// Each side's words, from its rows' `codes`: one column, or two if all have more than 2³² keys. This member `owns` so many.
    fn words(
        &self,
        members: &mut Members<'_>,
        owns: usize,
        codes: &[Vec<u32>],
    ) -> Result<[Vec<Vec<u32>>; 2]> {
        let counts = members.each(owns as u64)?;
        let firsts = Vec::from_iter((0..counts.len()).map(|owner| counts[..owner].iter().sum::<u64>()));
        let number = |code: usize| firsts[self.owners[code] as usize] + u64::from(self.numbers[code]);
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

impl Numbering for Members<'_> {
    fn is_first(&self) -> bool {
        self.part().rank == 0
    }

    fn holds_for_all(&mut self, own: bool) -> Result<bool> {
        self.all(own)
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
            let owner = owner(&bytes, size);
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
        let mut numbered = Numbered::new(owners);
        numbered.answer(self, answers, &asked)?;
        numbered.words(self, known.len(), &codes)
    }

    fn of_text(&mut self, sides: &[Side<'_>; 2]) -> Result<(Keyed, Sort)> {
        let (Part { rank, size }, mut local) = (self.part(), Coded::spelled(sides)?);
        let sort = agreed_sort(self, &local)?;
        let of_code = |code: usize| owner(&bytes_of(local.kin(code, sort)), size);
        let owners: Vec<u32> = (0..local.len()).into_par_iter().map(of_code).collect();

        let (mut asked, mut lists, mut senders, mut compared) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (side, codes) in sides.iter().zip(&local.codes) {
            let (mut is_listed, mut own, mut early) =
                (vec![false; owners.len()], vec![Vec::new(); size], vec![vec![0]; size]);
            for (row, &code) in codes.iter().enumerate() {
                if !std::mem::replace(&mut is_listed[code as usize], true) {
                    own[owners[code as usize] as usize].push(code);
                    early[owners[code as usize] as usize][0] += u32::from(rank == 0 && row < side.compared);
                }
            }
            let received = self.exchange_arrays(|owner| Ok(spellings(&local, &own[owner])))?;
            senders.push(Vec::from_iter(
                received.iter().map(|arrays| arrays.iter().map(|array| array.len()).sum::<usize>()),
            ));
            lists.push(table_of(received.concat(), side.table));
            compared.push(self.exchange(early)?[0].first().map_or(0, |&early| early as usize));
            asked.push(own);
        }

        let own_codes = std::mem::take(&mut local.codes);
        drop(local);

        let column = [(0, "key")];
        let listed = [0, 1].map(|side| Side {
            table: &lists[side],
            columns: &column,
            compared: compared[side],
            ..sides[side]
        });
        let owned = Coded::of_sort(&listed, Purpose::Keys, Some(sort))?;
        let mut numbered = Numbered::new(owners);
        for side in 0..2 {
            let mut codes = owned.codes[side]
                .iter()
                .map(|&code| if Some(code) == owned.missing { MISSING } else { code });
            let answers = senders[side].iter().map(|&count| codes.by_ref().take(count).collect()).collect();
            numbered.answer(self, answers, &asked[side])?;
        }
        let (mut words, has_missing) =
            (numbered.words(self, owned.len(), &own_codes)?, numbered.numbers.contains(&MISSING));
        let valid = |side: usize| {
            own_codes[side].iter().map(|&code| numbered.numbers[code as usize] != MISSING).collect()
        };
        Ok(([0, 1].map(|side| (std::mem::take(&mut words[side]), has_missing.then(|| valid(side)))), sort))
    }
}
