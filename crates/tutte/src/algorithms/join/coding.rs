//! Key encoding: both tables' keys become rows of 32-bit words. Words that never vary are left out, so small numbers in
//! 64-bit columns cost no more than 32-bit ones.

use std::ops::Range;

use cubecl::prelude::SequenceArg;
use tutte_kernels::algorithms::join::keys::{self, KeysLaunch, WordLaunch};

use super::JoinKeys;
use crate::device::{Buffer, Portable, run};
use crate::ops::{filled, iota, nonzero, zeros};
use crate::tensor::View;
use crate::{Device, ElementType, Result};

/// The words of a value that is widened to 96 bits, which hold both an i64 and a u64.
#[derive(Clone, Copy, PartialEq)]
enum WordPart {
    Sign,
    High,
    Low,
}

#[derive(Clone, Copy)]
pub(super) struct Word {
    pub column: usize,
    part: WordPart,
    flip: u32,
    least: u32,
    /// The greatest value of this word in any row, after subtracting `least`.
    pub greatest: u32,
}

/// Evenly spaced rows of a table.
#[derive(Clone, Copy)]
pub(super) struct Selection {
    start: usize,
    step: usize,
    len: usize,
}

impl Selection {
    pub fn new(rows: Range<usize>, step: usize) -> Self {
        Self { start: rows.start, step, len: rows.len().div_ceil(step) }
    }
}

fn is_signed(element: ElementType) -> bool {
    matches!(element, ElementType::I32 | ElementType::I64)
}

impl Word {
    const PLAIN: Self = Self { column: 0, part: WordPart::Low, flip: 0, least: 0, greatest: u32::MAX };

    /// The fewest words that hold both types. The words keep the values' order only if `is_sorted`.
    fn of_column(column: usize, types: [ElementType; 2], is_sorted: bool) -> impl Iterator<Item = Self> {
        let signed = types.into_iter().any(is_signed);
        let (parts, flip): (&[WordPart], u32) = match types {
            [left, right] if left == right && left.size() == 4 => (&[WordPart::Low], 1 << 31),
            _ if signed && types.contains(&ElementType::U64) => {
                (&[WordPart::Sign, WordPart::High, WordPart::Low], u32::MAX)
            }
            _ => (&[WordPart::High, WordPart::Low], 1 << 31),
        };
        let flips = [if signed && is_sorted { flip } else { 0 }, 0, 0];
        parts.iter().zip(flips).map(move |(&part, flip)| Self { column, part, flip, ..Self::PLAIN })
    }

    fn arg(self, column: &View, rows: Selection) -> Result<WordLaunch<Portable>> {
        let element = column.buffer.element();
        let size = element.size() / 4;
        let is_stored = self.part == WordPart::Low || (self.part == WordPart::High && size == 2);
        let half = if self.part == WordPart::Low { 0 } else { size - 1 };
        Ok(WordLaunch::new(
            column.buffer.words()?.arg(),
            (column.start + rows.start * column.strides[0]) * size + half,
            if rows.len > 1 { rows.step * column.strides[0] * size } else { 0 },
            u32::from(!is_stored),
            if is_stored || is_signed(element) { u32::MAX } else { 0 },
            self.flip,
            self.least,
        ))
    }
}

pub(super) struct Coding {
    pub tables: [JoinKeys; 2],
    pub words: Vec<Word>,
}

/// The encoded keys of some rows of one table, numbered from 0.
#[derive(Clone)]
pub(super) struct EncodedKeys {
    pub words: Buffer,
    pub width: usize,
    /// The rows that are not null. `None` if the table has no mask.
    pub present: Option<Buffer>,
}

impl Coding {
    pub fn new(left: &JoinKeys, right: &JoinKeys, is_sorted: bool) -> Result<Self> {
        let mut coding = Self::of_types(left, right, is_sorted)?;
        if is_sorted || coding.words.len() > 1 {
            coding.narrow(left.device().exclusive(|| coding.extremes(&coding.tables))?);
        }
        Ok(coding)
    }

    /// A coding that depends on the columns' types alone.
    pub fn of_types(left: &JoinKeys, right: &JoinKeys, is_sorted: bool) -> Result<Self> {
        left.require_partner(right)?;
        let types = |column: usize| [left, right].map(|keys| keys.columns[column].buffer.element());
        let words =
            (0..left.columns.len()).flat_map(|column| Word::of_column(column, types(column), is_sorted));
        Ok(Self { tables: [left.clone(), right.clone()], words: words.collect() })
    }

    pub fn device(&self) -> &Device {
        self.tables[0].device()
    }

    pub fn rows(&self) -> [usize; 2] {
        self.tables.each_ref().map(JoinKeys::rows)
    }

    /// Calls `launch` with the place of each column's first word, and all its words.
    fn each_column(
        &self,
        table: &JoinKeys,
        rows: Selection,
        launch: impl Fn(usize, SequenceArg<Portable, keys::Word>) -> Result<()>,
    ) -> Result<()> {
        let mut place = 0;
        for own in self.words.chunk_by(|one, next| one.column == next.column) {
            let mut words = SequenceArg::new();
            for word in own {
                words.push(word.arg(&table.columns[word.column], rows)?);
            }
            launch(place, words)?;
            place += own.len();
        }
        Ok(())
    }

    /// The least and the greatest value of each word in these tables.
    pub fn extremes(&self, tables: &[JoinKeys]) -> Result<Vec<[u32; 2]>> {
        let device = self.device();
        let (shape, extremes) = (device.shape(), zeros(device, ElementType::U32, 2 * self.words.len())?);
        for table in tables {
            let rows = table.rows();
            self.each_column(table, Selection::new(0..rows, 1), |place, words| {
                run!(
                    device,
                    shape.tiles(rows),
                    keys::survey_words(words, rows, extremes.arg(), 2 * place, shape)
                )
            })?;
        }
        let found = extremes.to_vec::<u32>()?;
        Ok(found.as_chunks().0.iter().map(|&[greatest, complement]| [!complement, greatest]).collect())
    }

    /// For keys of one word: a coding in which a side's least key is 0, and then its greatest. Lesser keys of the other side wrap.
    pub fn counting_from_least(&self, side: usize) -> Result<(Self, u32)> {
        let ([least, greatest], word) = (self.extremes(&self.tables[side..=side])?[0], self.words[0]);
        let word = Word { least: word.least + least, greatest: u32::MAX, ..word };
        Ok((Self { tables: self.tables.clone(), words: vec![word] }, greatest - least))
    }

    /// The first word of a side's keys, as a kernel reads it from the column.
    pub fn first_word(&self, side: usize) -> Result<WordLaunch<Portable>> {
        let (table, word) = (&self.tables[side], self.words[0]);
        word.arg(&table.columns[word.column], Selection::new(0..table.rows(), 1))
    }

    /// Counts each word from its least value, and leaves out those that never vary.
    pub fn narrow(&mut self, extremes: Vec<[u32; 2]>) {
        for (word, [least, greatest]) in self.words.iter_mut().zip(extremes) {
            (word.least, word.greatest) = (least, greatest.saturating_sub(least));
        }
        let first = self.words[0];
        self.words.retain(|word| word.greatest > 0);
        if self.words.is_empty() {
            self.words.push(first);
        }
    }

    /// Both whole tables, in words that need not order as the keys do.
    pub fn unordered_sides(&self) -> Result<[EncodedKeys; 2]> {
        // The halves of one 64-bit column serve as they are stored.
        let first = &self.tables[0].columns[0];
        let is_stored = |table: &JoinKeys| {
            let [column] = &table.columns[..] else { return false };
            column.element() == first.element() && column.is_contiguous() && table.masks.is_empty()
        };
        let are_stored = self.words.len() == 2 && self.tables.iter().all(is_stored);
        let side = |side: usize| match (are_stored, self.rows()[side]) {
            (true, rows) => {
                let words = self.tables[side].columns[0].buffer.prefix(rows).words()?;
                Ok(EncodedKeys { words, width: 2, present: None })
            }
            (false, _) => self.whole_side(side),
        };
        Ok([side(0)?, side(1)?])
    }

    pub fn whole_side(&self, side: usize) -> Result<EncodedKeys> {
        self.side(side, Selection::new(0..self.tables[side].rows(), 1))
    }

    pub fn side(&self, side: usize, rows: Selection) -> Result<EncodedKeys> {
        let (table, device) = (&self.tables[side], self.device());
        let (shape, width) = (device.shape(), self.words.len());
        let tiles = shape.tiles(rows.len);
        let mut present = None;
        if !table.masks.is_empty() {
            let flags = filled(device, ElementType::U32, rows.len, 1)?;
            for mask in &table.masks {
                let valid = Word::PLAIN.arg(mask, rows)?;
                run!(device, tiles, keys::clear_nulls(valid, flags.arg(), shape))?;
            }
            present = Some(nonzero(&flags)?.positions);
        }
        if let [Word { column, part: WordPart::Low, flip: 0, least: 0, .. }] = self.words[..]
            && let View { buffer, start: 0, strides, .. } = &table.columns[column]
            && (buffer.element().size(), strides[0], rows.start, rows.step) == (4, 1, 0, 1)
        {
            return Ok(EncodedKeys { words: buffer.words()?.prefix(rows.len), width, present });
        }
        let coded = EncodedKeys { words: Buffer::indices(device, rows.len * width)?, width, present };
        self.each_column(table, rows, |place, words| {
            run!(device, tiles, keys::encode_words(words, place, coded.arg(), shape))
        })?;
        Ok(coded)
    }
}

impl EncodedKeys {
    pub fn device(&self) -> &Device {
        self.words.device()
    }

    /// The number of rows, including nulls.
    pub fn rows(&self) -> usize {
        self.words.len() / self.width
    }

    /// The number of rows that are not null.
    pub fn len(&self) -> usize {
        self.present.as_ref().map_or(self.rows(), Buffer::len)
    }

    /// The non-null rows as kernels take them: an empty list stands for all rows.
    pub fn list(&self) -> Buffer {
        self.present.clone().unwrap_or_else(|| self.words.prefix(0))
    }

    /// Takes the non-null rows as an explicit list, which the caller may overwrite.
    pub fn take_list(&mut self) -> Result<Buffer> {
        self.present.take().map_or_else(|| iota(self.device(), self.rows()), Ok)
    }

    pub fn arg(&self) -> KeysLaunch<Portable> {
        KeysLaunch::new(self.words.arg(), self.width)
    }
}
