//! Matrix Market's files as costs. In coordinate layout an absent pair is forbidden, and a stored zero is a cost.

use super::{CostData, CostOptions, CostValues, MAX_COSTS};
use crate::error::{ErrorKind, Result, shown, try_push};
use crate::formats::matrix_market::banner_words;
use crate::line::Line;
use crate::text::Text;
use crate::{MAX_EDGES, MAX_VERTICES};

/// What the first two lines say.
#[derive(Clone, Copy)]
struct Head {
    shape: [usize; 2],
    /// The entries of a matrix in coordinate layout.
    entries: Option<usize>,
    has_values: bool,
    is_symmetric: bool,
}

pub(super) fn read(text: &mut Text<'_>, options: &CostOptions) -> Result<CostData> {
    let head = head(text)?;
    match head.entries {
        Some(entries) => coordinates(text, head, entries, options),
        None => array(text, head, options),
    }
}

fn head(text: &mut Text<'_>) -> Result<Head> {
    let Some(mut line) = text.content(b"")? else { return Err(text.truncated("the `%%MatrixMarket` line")) };
    let words = banner_words(&mut line)?;
    let [layout, field, symmetry] = words.each_ref().map(Vec::as_slice);
    let is_listed = layout == b"coordinate";
    let has_values = matches!(field, b"real" | b"double" | b"integer" | b"unsigned-integer");
    for (word, is_taken) in [
        (layout, is_listed || layout == b"array"),
        (field, has_values || (is_listed && field == b"pattern")),
        (symmetry, matches!(symmetry, b"general" | b"symmetric")),
    ] {
        if !is_taken {
            let cause = format!(
                "a matrix that is {} is not read as costs; save it as `real` or `integer`, and `general`",
                shown(word)
            );
            return Err(line.error(ErrorKind::Format, cause));
        }
    }
    let Some(mut line) = text.content(b"%")? else { return Err(text.truncated("the line of sizes")) };
    let shape = [
        line.at_most("the number of rows", MAX_VERTICES)?,
        line.at_most("the number of columns", MAX_VERTICES)?,
    ];
    let entries = is_listed.then(|| line.at_most("the number of entries", MAX_EDGES)).transpose()?;
    line.finish()?;
    let is_symmetric = symmetry == b"symmetric";
    if is_symmetric && shape[0] != shape[1] {
        return Err(line.malformed("a symmetric matrix must be square"));
    } else if !is_listed && shape[0].saturating_mul(shape[1]) > MAX_COSTS {
        return Err(
            line.error(ErrorKind::Limit, format!("there are more than the limit of {MAX_COSTS} costs"))
        );
    }
    Ok(Head { shape, entries, has_values, is_symmetric })
}

fn index(line: &mut Line<'_>, what: &str, count: usize) -> Result<u32> {
    match line.whole(what)? {
        index if (1..=count as u64).contains(&index) => Ok(index as u32 - 1),
        index => Err(line.error(
            ErrorKind::OutOfRange,
            format!("{what} {index} is out of range: there are {count}, numbered from 1"),
        )),
    }
}

fn coordinates(text: &mut Text<'_>, head: Head, entries: usize, options: &CostOptions) -> Result<CostData> {
    let (mut data, mut pairs, mut lines, mut found) =
        (CostData::new(CostValues::I32(Vec::new())), Vec::new(), Vec::new(), 0);
    while let Some(mut line) = text.content(b"%")? {
        line.require_room("entries", found, entries)?;
        let [row, column] =
            [index(&mut line, "the row", head.shape[0])?, index(&mut line, "the column", head.shape[1])?];
        let word = if head.has_values { line.required("the cost")? } else { b"1" };
        line.finish()?;
        for &pair in &[[row, column], [column, row]][..=usize::from(head.is_symmetric && row != column)] {
            (data.push_word(word, options).and_then(|()| try_push(&mut pairs, pair)))
                .and_then(|()| try_push(&mut lines, line.number))
                .map_err(|fault| line.place(fault))?;
        }
        found += 1;
    }
    text.require_all("entries", found, entries)?;
    data.into_sparse(head.shape, &pairs, PartialEq::eq).map_err(|repeat| {
        let ([earlier, later], [row, column]) =
            (repeat.places, pairs[repeat.places[0]].map(|index| index + 1));
        repeat
            .fault(&format!("({row}, {column})"), &format!("line {}", lines[earlier]))
            .at(&text.name, lines[later])
    })
}

/// The file goes column by column, and has only the lower triangle of a symmetric matrix.
fn array(
    text: &mut Text<'_>,
    Head { shape: [rows, columns], is_symmetric, .. }: Head,
    options: &CostOptions,
) -> Result<CostData> {
    let (mut data, count) = (
        CostData::new(CostValues::I32(Vec::new())),
        if is_symmetric { rows * (rows + 1) / 2 } else { rows * columns },
    );
    while let Some(mut line) = text.content(b"%")? {
        while let Some(word) = line.word() {
            line.require_room("costs", data.values.len(), count)?;
            data.push_word(word, options).map_err(|fault| line.place(fault))?;
        }
    }
    text.require_all("costs", data.values.len(), count)?;
    let stored_at = |place: usize| {
        let (row, column) = (place / columns, place % columns);
        let (low, high) = (row.min(column), row.max(column));
        (if is_symmetric { low * rows - low * (low + 1) / 2 + high } else { column * rows + row }) as u32
    };
    let places: Vec<u32> = (0..rows * columns).map(stored_at).collect();
    let forbidden = (0..)
        .zip(&places)
        .filter(|(_, stored)| data.forbidden.binary_search(stored).is_ok())
        .map(|(place, _)| place);
    Ok(CostData {
        shape: vec![rows, columns],
        forbidden: forbidden.collect(),
        ..CostData::new(data.values.taken(&places))
    })
}
