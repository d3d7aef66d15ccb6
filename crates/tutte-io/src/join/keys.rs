//! Turns the key columns of two tables into 32-bit words that are equal just where the keys are.
//!
//! Whole numbers keep their bits. Any other value gets its number in a dictionary that both tables share.

use arrow_schema::DataType;
use rayon::prelude::*;

use super::numbering::{self, Numbering};
use super::{notations, typed};
use crate::Compare;
use crate::columnar::Period;
use crate::error::Result;
use crate::ids::{Fractions, Side, Sort};
use crate::memory::concat;
use crate::table::{Cell, Origin, Spaces, Table, View};

/// One table's keys.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KeyWords {
    /// One or two columns of words for each key column.
    pub columns: Vec<Vec<u32>>,
    /// Zero for each row with a null in its key, if there is such a row.
    pub valid: Option<Vec<u32>>,
}

/// For each side, the words of one key column, and which rows have a key if some lack one.
pub(crate) type Keyed = [(Vec<Vec<u32>>, Option<Vec<bool>>); 2];

/// The keys of columns that are whole numbers throughout, if they are.
fn whole_keys(views: &[Vec<View<'_>>; 2], numbering: &mut impl Numbering) -> Result<Option<Keyed>> {
    let fits = |view: &View<'_>| match view.narrow_wholes(0) {
        Some(_) => Some(true),
        None => view.cells().try_fold(true, |fits, cell| match cell {
            Cell::Whole(whole) => Some(fits && i32::try_from(whole).is_ok()),
            other => (other == Cell::Missing).then_some(fits),
        }),
    };
    let are_narrow =
        views.par_iter().flatten().map(fits).try_reduce(|| true, |one, other| Some(one && other));
    if !numbering.holds_for_all(are_narrow.is_some())? {
        return Ok(None);
    }
    let are_narrow = numbering.holds_for_all(are_narrow == Some(true))?;
    Ok(Some(views.each_ref().map(|views| {
        let word = |cell: Cell<'_>, shift: u32| {
            if let Cell::Whole(whole) = cell { (whole >> shift) as u32 } else { 0 }
        };
        let words = |&shift: &u32| {
            concat(
                views,
                |view| view.rows,
                |view, words| view.each_in(0, |row, cell| words[row] = word(cell, shift)),
            )
        };
        let has_missing = views
            .par_iter()
            .any(|view| view.narrow_wholes(0).is_none() && view.cells().any(|cell| cell == Cell::Missing));
        let valid = has_missing
            .then(|| views.iter().flat_map(View::cells).map(|cell| cell != Cell::Missing).collect());
        (if are_narrow { &[0][..] } else { &[32, 0] }.iter().map(words).collect(), valid)
    })))
}

/// The keys of two columns of text.
fn text_keys(
    tables: [&Table; 2],
    pair: [usize; 2],
    spaces: Spaces,
    numbering: &mut impl Numbering,
) -> Result<Keyed> {
    let columns = pair.map(|column| [(column, "key")]);
    let mut sides = [0, 1].map(|side| Side { spaces, ..Side::new(tables[side], &columns[side]) });
    for (side, column) in sides.iter_mut().zip(pair) {
        let Fractions(own) = Fractions::of(side.table, column);
        side.may_be_codes = Fractions(numbering.union(own)?).may_be_codes();
    }
    let (keyed, sort) = numbering.of_text(&sides)?;
    if sort == Sort::Text && tables[0].options.compare != Some(Compare::Text) {
        notations::refuse_two(tables, pair, numbering)?;
    }
    Ok(keyed)
}

/// The keys of the left table and of the right, given the places of each pair of columns to compare.
///
/// Numbers, truth values and instants compare by value, whatever their types and spellings, and NaN equals NaN.
/// Text is read as the other column's type. Spaces around it count only with `keep_spaces`, or between binary tables.
pub fn key_words(tables: [&Table; 2], pairs: &[[usize; 2]], keep_spaces: bool) -> Result<[KeyWords; 2]> {
    key_words_by(&mut numbering::Whole, tables, pairs, keep_spaces)
}

pub(crate) fn key_words_by(
    numbering: &mut impl Numbering,
    tables: [&Table; 2],
    pairs: &[[usize; 2]],
    keep_spaces: bool,
) -> Result<[KeyWords; 2]> {
    let mut sides = [(); 2].map(|()| KeyWords { columns: Vec::new(), valid: None });
    let spaces = match tables.map(|table| &table.origin) {
        [Origin::Typed(_), Origin::Typed(_)] => Spaces::Exact,
        _ if keep_spaces || !tables.iter().any(|table| table.is_delimited()) => Spaces::Kept,
        _ => Spaces::Trimmed,
    };
    for &pair in pairs {
        tables[0].require_column(pair[0]).and_then(|()| tables[1].require_column(pair[1]))?;
        let fields = [0, 1].map(|side| match &tables[side].origin {
            Origin::Typed(schema) => Some(schema.field(pair[side])),
            _ => None,
        });
        typed::require_like_periods(tables, fields.map(|field| Period::of(field?)))?;
        let stored = fields.map(|field| {
            field.map(|field| Period::of(field).map_or(field.data_type(), |_| &DataType::LargeUtf8))
        });
        let all_are = |is_it: fn(&DataType) -> bool| stored.iter().flatten().all(|stored| is_it(stored));
        let wholes = all_are(DataType::is_integer)
            .then(|| whole_keys(&[0, 1].map(|side| tables[side].views(&[pair[side]])), numbering));
        let keyed = match wholes.transpose()?.flatten() {
            Some(keyed) => keyed,
            None if all_are(|stored| *stored == DataType::LargeUtf8) => {
                text_keys(tables, pair, spaces, numbering)?
            }
            None => typed::keys(tables, pair, numbering)?,
        };
        for (side, (words, has_key)) in sides.iter_mut().zip(keyed) {
            side.columns.extend(words);
            if let Some(has_key) = has_key.filter(|has_key| has_key.contains(&false)) {
                let valid = side.valid.get_or_insert_with(|| vec![1; has_key.len()]);
                valid.iter_mut().zip(has_key).for_each(|(valid, has_key)| *valid &= u32::from(has_key));
            }
        }
    }
    Ok(sides)
}
