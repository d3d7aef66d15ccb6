//! Columns of ids as codes. Cells are first numbered as they are spelled, and only their different spellings are
//! then compared by value.

use std::borrow::Cow;
use std::ops::Range;

use rayon::prelude::*;

use super::intern::intern;
use super::loose::Comparison;
use super::value::{Id, Sort, unescaped, whole};
use super::{Ids, fractions, loose, marks, slips};
use crate::error::{Error, Fault, Result, shown};
use crate::memory::{parts_of, zeroed};
use crate::table::{BATCH_ROWS, Cell, Spaces, Table, View};
use crate::{Compare, DecimalMark, Labelling};

/// Columns of one table whose cells are ids of the same things, each with what messages call it.
#[derive(Clone, Copy)]
pub(crate) struct Side<'t> {
    pub table: &'t Table,
    pub columns: &'t [(usize, &'static str)],
    pub spaces: Spaces,
    /// The first cells among which slips of case are sought.
    pub compared: usize,
    /// Whether the whole table's fractions [may be codes](super::Fractions::may_be_codes).
    pub may_be_codes: bool,
}

impl<'t> Side<'t> {
    pub fn new(table: &'t Table, columns: &'t [(usize, &'static str)]) -> Self {
        Self { table, columns, spaces: Spaces::Trimmed, compared: slips::COMPARED_KEYS, may_be_codes: false }
    }

    fn is_exact(&self) -> bool {
        self.columns.iter().all(|&(column, _)| self.table.has_exact_text(column))
    }
}

/// What ids are for, which decides the slips of typing that could change an answer unseen.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// Vertices, labels and sets.
    Ids,
    /// The keys of a join, where only a difference between the sides counts.
    Keys,
    /// Names that the answer shows side by side.
    Shown,
}

pub(crate) struct Coded<'t> {
    /// For each side, the code of each cell, row after row. Codes count up as values first appear.
    pub codes: Vec<Vec<u32>>,
    /// The code of the cells that are missing, if there are any.
    pub missing: Option<u32>,
    pub sort: Sort,
    /// Whether the cells are a data frame's text, of which no two spellings are one id.
    is_exact: bool,
    pub(super) sides: Vec<Side<'t>>,
    /// Each batch's side, the position of its first cell among all, and its first row.
    places: Vec<(usize, usize, usize)>,
    /// Each code's first position, and its cell there.
    firsts: Vec<u32>,
    spellings: Vec<Spellings>,
}

/// The first cells of up to [`SPELLINGS`] codes, copied together, as they are looked at again and again.
#[derive(Default)]
struct Spellings {
    /// Each is a cell that is not text, or else a range of `text`.
    cells: Vec<Result<Cell<'static>, Range<usize>>>,
    text: String,
    /// Whether one was escaped, and so may be there twice.
    has_escapes: bool,
}

const SPELLINGS: usize = 1 << 12;

impl Spellings {
    fn push(&mut self, cell: Cell<'_>) {
        self.cells.push(match cell {
            Cell::Missing => Ok(Cell::Missing),
            Cell::Whole(whole) => Ok(Cell::Whole(whole)),
            Cell::Single(real) => Ok(Cell::Single(real)),
            Cell::Double(real) => Ok(Cell::Double(real)),
            Cell::Decimal(units, scale) => Ok(Cell::Decimal(units, scale)),
            Cell::Text(text) => {
                self.text.push_str(text);
                Err(self.text.len() - text.len()..self.text.len())
            }
        });
    }
}

impl<'t> Coded<'t> {
    /// Numbers the ids of all the sides together. The first side's options say how they compare.
    pub fn of(sides: &[Side<'t>], purpose: Purpose) -> Result<Self> {
        Self::of_sort(sides, purpose, None)
    }

    /// The same for some of the ids, where the `sort` of all may be known.
    pub fn of_sort(sides: &[Side<'t>], purpose: Purpose, sort: Option<Sort>) -> Result<Self> {
        let (mut coded, chunks) = Self::by_spelling(sides)?;
        if coded.is_exact {
            coded.find_missing();
        } else if !coded.each_first(|cell| matches!(cell, Cell::Whole(_))).all(|is_whole| is_whole) {
            coded.merge_spellings(&chunks, sort, purpose)?;
            slips::refuse(&coded, purpose)?;
        }
        Ok(coded)
    }

    /// Numbers the cells as they are spelled, for one who has only some of them.
    pub fn spelled(sides: &[Side<'t>]) -> Result<Self> {
        let (mut coded, _) = Self::by_spelling(sides)?;
        coded.find_missing();
        slips::refuse_rounded(&coded).map(|()| coded)
    }

    fn find_missing(&mut self) {
        self.missing =
            self.each_first(|cell| cell).position_any(|cell| cell == Cell::Missing).map(|code| code as u32);
    }

    /// What a code has in common with all that could be the same id of this `sort`, or a slip for it.
    pub fn kin(&self, code: usize, sort: Sort) -> Option<Id<'_>> {
        let sort = if self.compare() == Some(Compare::Text) { Sort::Text } else { sort };
        self.value(sort, self.first(code)).map(slips::kin)
    }

    fn by_spelling(sides: &[Side<'t>]) -> Result<(Self, Vec<View<'t>>)> {
        let (mut chunks, mut places, mut cells) = (Vec::new(), Vec::new(), 0);
        let is_exact = sides.iter().all(Side::is_exact);
        for (at, side) in sides.iter().enumerate() {
            for mut view in
                side.table.views(&side.columns.iter().map(|&(column, _)| column).collect::<Vec<_>>())
            {
                view.spaces = if is_exact { Spaces::Exact } else { side.spaces };
                places.push((at, cells, view.start));
                cells += view.rows * view.width;
                chunks.push(view);
            }
        }
        let mut codes: Vec<Vec<u32>> =
            sides.iter().map(|side| zeroed(side.table.rows() * side.columns.len())).collect();
        let lengths =
            |side: Side<'t>| side.table.batches.iter().map(move |batch| batch.rows * side.columns.len());
        let outputs = codes.iter_mut().zip(sides).flat_map(|(codes, &side)| parts_of(codes, lengths(side)));
        let firsts = intern(&chunks, outputs.collect()).map_err(|fault| sides[0].table.fault(fault))?;
        let mut coded = Self {
            codes,
            missing: None,
            sort: if is_exact { Sort::Text } else { Sort::Number },
            is_exact,
            sides: sides.to_vec(),
            places,
            firsts,
            spellings: Vec::new(),
        };
        coded.copy_spellings(&chunks);
        Ok((coded, chunks))
    }

    pub fn len(&self) -> usize {
        self.firsts.len()
    }

    pub(super) fn compare(&self) -> Option<Compare> {
        self.sides[0].table.options.compare
    }

    pub(super) fn stated_mark(&self) -> Option<DecimalMark> {
        self.sides[0].table.options.decimal_mark
    }

    /// The value by which a cell compares, or none if it is missing.
    fn value<'c>(&self, sort: Sort, cell: Cell<'c>) -> Option<Id<'c>> {
        Comparison::of(&self.sides[0].table.options).value(sort, cell)
    }

    /// The chunk, the row and the column in which a code first appears.
    fn place(&self, code: usize) -> (usize, usize, usize) {
        let position = self.firsts[code] as usize;
        let chunk = self.places.partition_point(|&(_, start, _)| start <= position) - 1;
        let (at, width) = (position - self.places[chunk].1, self.sides[self.places[chunk].0].columns.len());
        (chunk, at / width, at % width)
    }

    /// What Tutte escaped in a table of text is copied as it was before.
    fn copy_spellings(&mut self, chunks: &[View<'_>]) {
        let copy = |codes: Vec<usize>| {
            let mut copies = Spellings::default();
            for (chunk, row, column) in codes.into_iter().map(|code| self.place(code)) {
                let cell = chunks[chunk].cell(row, column);
                let meant = if self.sides[self.places[chunk].0].table.is_delimited()
                    && self.compare() != Some(Compare::Text)
                {
                    unescaped(cell)
                } else {
                    cell
                };
                copies.has_escapes |= matches!(cell, Cell::Text(_)) && meant != cell;
                copies.push(meant);
            }
            copies
        };
        self.spellings = (0..self.len()).into_par_iter().chunks(SPELLINGS).map(copy).collect();
    }

    /// A code's first cell.
    #[inline]
    pub fn first(&self, code: usize) -> Cell<'_> {
        let Spellings { cells, text, .. } = &self.spellings[code / SPELLINGS];
        cells[code % SPELLINGS].clone().unwrap_or_else(|range| Cell::Text(&text[range]))
    }

    pub(super) fn each_first<'s, T: Send>(
        &'s self,
        read: impl Fn(Cell<'s>) -> T + Send + Sync,
    ) -> impl IndexedParallelIterator<Item = T> {
        (0..self.len()).into_par_iter().with_min_len(1 << 12).map(move |code| read(self.first(code)))
    }

    pub(super) fn table_of(&self, code: usize) -> &'t Table {
        self.sides[self.places[self.place(code).0].0].table
    }

    /// Places a fault where a code first appears. `fault` is given what its column is called.
    pub fn fault_at(&self, code: usize, fault: impl FnOnce(&str) -> Fault) -> Error {
        let (chunk, row, column) = self.place(code);
        let side = self.sides[self.places[chunk].0];
        side.table.fault_at(self.places[chunk].2 + row, fault(side.columns[column].1))
    }

    /// Gives one code to the spellings of one value.
    fn merge_spellings(&mut self, chunks: &[View<'_>], sort: Option<Sort>, purpose: Purpose) -> Result<()> {
        let cells: Vec<Cell<'_>> = self.each_first(|cell| cell).collect();
        let (compare, sort) = (self.compare(), sort.unwrap_or_else(|| Sort::of(&cells)));
        // Where both tables could have stored numbers, text such as `3.10` is a code.
        let are_codes = sort == Sort::Number && self.sides.iter().all(|side| side.spaces == Spaces::Exact);
        let sort = if compare == Some(Compare::Text) || are_codes { Sort::Text } else { sort };
        let has_numbers = compare.map_or(sort == Sort::Number, |compare| compare == Compare::Value);
        if has_numbers {
            marks::refuse_grouped(self, purpose)?;
        }
        let may_group =
            has_numbers && self.sides.iter().any(|side| marks::groups_by_points(side.table, purpose));
        let value = |(code, &cell)| match cell {
            Cell::Text(text)
                if may_group
                    && marks::groups_by_points(self.table_of(code), purpose)
                    && let [_, Some(grouped)] = loose::numbers(text, None) =>
            {
                Some(grouped)
            }
            _ => self.value(sort, cell),
        };
        let is_value = |cell: &Cell<'_>| match *cell {
            Cell::Text(text) => {
                sort == Sort::Text
                    && compare != Some(Compare::Value)
                    && matches!(super::composed(text), Cow::Borrowed(_))
            }
            other => other == Cell::Missing || whole(other).is_some(),
        };
        let mut missing =
            cells.par_iter().position_any(|&cell| cell == Cell::Missing).map(|code| code as u32);
        if self.spellings.iter().any(|copies| copies.has_escapes) || !cells.par_iter().all(is_value) {
            let values: Vec<Option<Id<'_>>> = cells.par_iter().enumerate().map(value).collect();
            let (parts, mut merged) = (values.chunks(BATCH_ROWS).collect::<Vec<_>>(), vec![0; values.len()]);
            let kept = intern(&parts, merged.chunks_mut(BATCH_ROWS).collect())
                .map_err(|fault| self.sides[0].table.fault(fault))?;
            missing = values.par_iter().position_any(Option::is_none).map(|code| merged[code]);
            if kept.len() < merged.len() {
                if sort == Sort::Number && compare.is_none() {
                    fractions::refuse_padded(self, &merged)?;
                } else if compare == Some(Compare::Value) {
                    marks::refuse_currencies(self, &merged)?;
                }
                self.firsts = kept.iter().map(|&code| self.firsts[code as usize]).collect();
                self.codes.par_iter_mut().flatten().for_each(|code| *code = merged[*code as usize]);
                self.copy_spellings(chunks);
            }
        }
        (self.sort, self.missing) = (sort, missing);
        Ok(())
    }

    /// A code's id: a whole number as it prints, and anything else as it was first spelled.
    pub fn id(&self, code: usize) -> Id<'_> {
        match (self.first(code), self.sort) {
            (Cell::Whole(whole), _) => Id::Whole(whole),
            (Cell::Text(text), _) if self.is_exact => Id::Text(text.into()),
            (cell, sort) => {
                let value = self
                    .value(sort, cell)
                    .filter(|value| sort == Sort::Truth || matches!(value, Id::Whole(_)));
                value.or_else(|| Sort::Text.value(cell)).unwrap_or(Id::Text("".into()))
            }
        }
    }

    /// Refuses a missing id.
    pub fn require_all(&self) -> Result<()> {
        let Some(code) = self.missing.map(|code| code as usize) else { return Ok(()) };
        let spelled = Some(self.first(code))
            .filter(|&cell| cell != Cell::Missing)
            .map(|cell| format!(" ({})", shown(&*cell.text())));
        Err(self.fault_at(code, |what| {
            Fault::malformed(format!("the {what} is missing{}", spelled.unwrap_or_default()))
        }))
    }

    pub fn ids(&self) -> Result<Ids> {
        self.require_all()?;
        let ids: Vec<_> =
            (0..self.len()).into_par_iter().with_min_len(1 << 12).map(|code| self.id(code)).collect();
        Ids::listed(ids).map_err(|fault| self.sides[0].table.fault(fault))
    }

    /// The first side's cells as labels. A missing one is no label.
    pub fn into_labelling(mut self) -> Labelling {
        let (mut labels, missing) = (std::mem::take(&mut self.codes[0]), self.missing.unwrap_or(u32::MAX));
        let names = (0..self.len())
            .filter(|&code| code != missing as usize)
            .map(|code| self.id(code).into_text().into());
        let renumbered =
            |code: u32| if code == missing { Labelling::NONE } else { code - u32::from(code > missing) };
        labels.par_iter_mut().for_each(|code| *code = renumbered(*code));
        Labelling::new(names.collect(), labels)
    }
}
