//! The number of sets, the items in each, and then a matrix for each pair of sets.

use super::SetData;
use crate::error::{ErrorKind, Fault, Result, shown};
use crate::line::Line;
use crate::number::{Number, overflowed, parse_word};
use crate::text::Text;
use crate::{CostValues, MAX_COSTS};

pub(super) fn read(text: &mut Text<'_>) -> Result<SetData> {
    let (mut sets, mut shape, mut values) = (None, None::<[usize; 3]>, CostValues::I32(Vec::new()));
    while let Some(mut line) = text.content(b"#%")? {
        let sets = match sets {
            Some(sets) => sets,
            None => *sets.insert(set_count(&mut line)?),
        };
        if shape.is_none() && !line.is_done() {
            shape = Some(shape_of(sets, &mut line)?);
        }
        let declared = shape.map_or(0, |shape| shape.iter().product());
        while let Some(word) = line.word() {
            line.require_room("costs", values.len(), declared)?;
            cost(word).and_then(|cost| values.push(cost)).map_err(|fault| line.place(fault))?;
        }
    }
    let sets = sets.ok_or_else(|| text.truncated("the number of sets"))?;
    let shape = shape.ok_or_else(|| text.truncated("the number of items in a set"))?;
    let ([pairs, items, _], found) = (shape, values.len());
    if found < pairs * items * items {
        let expected =
            format!("{sets} sets of {items} need {pairs} × {items} × {items} = {}", pairs * items * items);
        return Err(text.file_error(
            ErrorKind::Truncated,
            format!("the file is truncated: it has {found} costs, but {expected}"),
        ));
    }
    Ok(SetData::new(false, shape, values))
}

fn set_count(line: &mut Line<'_>) -> Result<usize> {
    match line.at_most("the number of sets", MAX_COSTS.isqrt())? {
        sets @ ..2 => {
            Err(line.malformed(format!("the number of sets is {sets}, but there must be at least two")))
        }
        sets => Ok(sets),
    }
}

fn shape_of(sets: usize, line: &mut Line<'_>) -> Result<[usize; 3]> {
    let pairs = sets * (sets - 1) / 2;
    let items =
        line.at_most(&format!("the number of items in each of {sets} sets"), (MAX_COSTS / pairs).isqrt())?;
    Ok([pairs, items, items])
}

fn cost(word: &[u8]) -> Result<Number, Fault> {
    let (kind, problem) = match parse_word(word) {
        None => (ErrorKind::Malformed, "is not a number"),
        Some(number) if overflowed(number, word) => (ErrorKind::Weight, "is too large"),
        Some(number) if number.real().is_nan() => (ErrorKind::Weight, "is NaN"),
        Some(number) if number.real() == f64::NEG_INFINITY => {
            (ErrorKind::Weight, "is -inf; only +inf forbids a pair")
        }
        Some(number) => return Ok(number),
    };
    Err(Fault(kind, format!("the cost {} {problem}", shown(word))))
}
