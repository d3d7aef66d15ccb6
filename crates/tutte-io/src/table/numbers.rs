//! Cells as numbers. The columns' values together decide what a point and a comma mean.

use std::borrow::Cow;

use rayon::prelude::*;

use super::{Cell, MIXED_MARKS, Table, View};
use crate::DecimalMark;
use crate::error::{Fault, Result, shown};
use crate::number::{
    EITHER_MARK, Number, currency, is_bare, is_missing_number, numeral, parse, readings, undressed,
};

/// The columns of a matrix whose first cells are looked at.
const SAMPLED_COLUMNS: usize = 32;

/// A value that bears on how numbers are spelled, and its row.
type Witness = Option<(usize, String)>;

/// What some cells show of that.
#[derive(Default)]
struct Evidence {
    /// For the point and then the comma: a value that is a number only if that is the decimal mark.
    proofs: [Witness; 2],
    /// For each of them: a value such as `1,200`, which is a number either way.
    doubts: [Witness; 2],
    /// A value with a currency sign, and one with another sign.
    currencies: [Witness; 2],
    /// A fraction that may be one of a workbook's number cells.
    number_cell: Witness,
}

impl Evidence {
    fn of(table: &Table, view: &View<'_>) -> Self {
        let mut found = Self::default();
        for (at, cell) in view.cells().enumerate() {
            let Cell::Text(text) = cell else { continue };
            let witness = || (view.start + at / view.width, text.to_owned());
            let slot = match readings(text) {
                [None, None] => continue,
                _ if table.mark_of_number_cell(text).is_some() => Some(&mut found.number_cell),
                [Some(_), None] => Some(&mut found.proofs[0]),
                [None, Some(_)] => Some(&mut found.proofs[1]),
                _ => text.contains(['.', ',']).then(|| &mut found.doubts[usize::from(text.contains(','))]),
            };
            slot.map(|slot| slot.get_or_insert_with(witness));
            found.add_currency(currency(text).map(|_| witness()));
        }
        found
    }

    fn add_currency(&mut self, witness: Witness) {
        let sign = |witness: &Witness| witness.as_ref().map(|(_, text)| currency(text));
        let slot = usize::from(self.currencies[0].is_some());
        if self.currencies[slot].is_none() && sign(&witness) != sign(&self.currencies[0]) {
            self.currencies[slot] = witness;
        }
    }

    fn followed_by(mut self, later: Self) -> Self {
        let (own, theirs) =
            (self.proofs.iter_mut().chain(&mut self.doubts), later.proofs.into_iter().chain(later.doubts));
        own.zip(theirs).for_each(|(own, theirs)| *own = own.take().or(theirs));
        self.number_cell = self.number_cell.or(later.number_cell);
        later.currencies.into_iter().for_each(|witness| self.add_currency(witness));
        self
    }

    /// The decimal mark. A stated one that was meant for another file yields to a proof of the other.
    fn verdict(
        self,
        stated: Option<DecimalMark>,
        may_yield: bool,
        doubts_points: bool,
    ) -> Result<DecimalMark, (usize, Fault)> {
        if let [Some((_, one)), Some((row, other))] = &self.currencies {
            let cause = format!("the values {} and {} are in different currencies", shown(one), shown(other));
            return Err((*row, Fault::malformed(cause)));
        }
        let [point_doubt, comma_doubt] = self.doubts;
        let (row, problem) = match (stated, self.proofs) {
            (Some(mark), [point, comma]) if !may_yield || point.is_some() == comma.is_some() => {
                return Ok(mark);
            }
            (_, [Some((_, point)), Some((row, comma))]) => {
                let [point, comma] = [point, comma].map(shown);
                let advice = "say --decimal point or --decimal comma";
                (row, format!("the values {point} and {comma} have different decimal marks; {advice}"))
            }
            (_, [Some(_), None]) => return Ok(DecimalMark::Point),
            (_, [None, Some(_)]) => return Ok(DecimalMark::Comma),
            _ => match comma_doubt.or(point_doubt.filter(|_| doubts_points)) {
                Some((row, text)) => (row, format!("the value {} {EITHER_MARK}", shown(text))),
                None => return Ok(DecimalMark::Point),
            },
        };
        Err((row, Fault::ambiguous(problem)))
    }
}

/// Whether the point in a cell such as `1.200` seems to group thousands: money has no three decimals, and what writes
/// a fraction's last zeros would not write `350` beside it.
fn seem_grouped(cells: &[String]) -> bool {
    let mut doubtful =
        cells.iter().filter(|cell| cell.contains('.') && readings(cell).iter().all(Option::is_some));
    let has_whole = cells.iter().any(|cell| numeral(cell).is_some_and(|whole| whole != 0));
    doubtful.any(|cell| currency(cell).is_some() || (cell.ends_with('0') && has_whole))
}

/// The first cells of each of the first columns.
fn samples(table: &Table, columns: &[usize]) -> impl Iterator<Item = Vec<String>> {
    columns.iter().take(SAMPLED_COLUMNS).map(|&column| table.sample(column))
}

/// Reads the cells of some columns as numbers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Numbers {
    pub mark: DecimalMark,
}

impl Numbers {
    /// Settles the decimal mark of these columns.
    pub fn of(table: &Table, columns: &[usize]) -> Result<Self> {
        Ok(Self::with_currency(table, columns)?.0)
    }

    /// Settles the decimal mark of columns that all hold one quantity, so that `350` in one puts `1.200` in another in doubt.
    pub fn of_matrix(table: &Table, columns: &[usize]) -> Result<Self> {
        let cells = Vec::from_iter(samples(table, columns).flatten());
        Ok(Self::settled(table, columns, seem_grouped(&cells))?.0)
    }

    /// Settles the decimal mark of these columns, and gives the currency that they name, if any.
    pub fn with_currency(table: &Table, columns: &[usize]) -> Result<(Self, Option<String>)> {
        Self::settled(table, columns, samples(table, columns).any(|cells| seem_grouped(&cells)))
    }

    fn settled(table: &Table, columns: &[usize], seem_grouped: bool) -> Result<(Self, Option<String>)> {
        let stated = table.options.decimal_mark;
        let may_yield = stated.is_some() && !table.options.flag_prefix.is_empty();
        // Spreadsheets write semicolons where the comma is decimal, and then even `1.200` is in doubt.
        let doubts_points = table.delimiter() == Some(';') || seem_grouped;
        let view = |batch| View::new(table, batch, columns);
        let needs_survey = |view: View<'_>| {
            let has_digit = |text: &str| text.bytes().any(|byte| byte.is_ascii_digit());
            let is_dressed = |cell| matches!(cell, Cell::Text(text) if !is_bare(text) && has_digit(text));
            view.has_text() && (doubts_points || may_yield || view.cells().any(is_dressed))
        };
        let mut evidence = Evidence::default();
        if table.batches.par_iter().map(view).any(needs_survey) {
            let each = table.batches.par_iter().map(|batch| Evidence::of(table, &view(batch)));
            evidence = each.reduce(Evidence::default, Evidence::followed_by);
        }
        let sign = evidence.currencies[0].as_ref().and_then(|(_, text)| Some(currency(text)?.to_string()));
        let number_cell = evidence.number_cell.take();
        let mark = evidence
            .verdict(stated, may_yield, doubts_points)
            .map_err(|(row, fault)| table.fault_at(row, fault))?;
        if let Some((row, text)) =
            number_cell.filter(|(_, text)| table.mark_of_number_cell(text) != Some(mark))
        {
            return Err(
                table.fault_at(row, Fault::ambiguous(format!("the value {} {MIXED_MARKS}", shown(text))))
            );
        }
        Ok((Self { mark }, sign))
    }

    /// A cell's number, or none if it is missing. An error calls it `what`.
    #[inline]
    pub fn read(self, cell: Cell<'_>, what: &str) -> Result<Option<Number>, Fault> {
        Ok(Some(match cell {
            Cell::Missing => return Ok(None),
            Cell::Whole(whole) => Number::Whole(whole),
            Cell::Single(real) => Number::Real(real.into()),
            Cell::Double(real) => Number::Real(real),
            Cell::Decimal(units, scale) => of_decimal(units, scale),
            Cell::Text(text) => match undressed(text, self.mark).and_then(|plain| parse(&plain)) {
                Some(number) => number,
                None if is_missing_number(text) => return Ok(None),
                None => return Err(Fault::malformed(format!("the {what} {} is not a number", shown(text)))),
            },
        }))
    }

    /// The same for a number that must be there.
    #[inline]
    pub fn require(self, cell: Cell<'_>, what: &str) -> Result<Number, Fault> {
        self.read(cell, what)?.ok_or_else(|| missing(cell, what))
    }

    /// The same for one that must be finite too.
    pub fn finite(self, cell: Cell<'_>, what: &str) -> Result<f64, Fault> {
        let problem = match self.require(cell, what)?.real() {
            value if value.is_nan() => "is NaN",
            value if value.is_infinite() => "is infinite",
            value => return Ok(value),
        };
        Err(Fault(crate::ErrorKind::Weight, format!("the {what} {} {problem}", shown(&*cell.text()))))
    }

    /// The digits of a finite number, with a decimal point.
    pub fn spelled<'a>(self, cell: Cell<'a>, what: &str) -> Result<Cow<'a, str>, Fault> {
        self.finite(cell, what)?;
        Ok(if let Cell::Text(text) = cell {
            undressed(text, self.mark).unwrap_or_default()
        } else {
            cell.text()
        })
    }
}

fn missing(cell: Cell<'_>, what: &str) -> Fault {
    let spelled = if cell == Cell::Missing { String::new() } else { format!(" ({})", shown(&*cell.text())) };
    Fault::malformed(format!("the {what} is missing{spelled}"))
}

/// A decimal as a whole number if it is one that fits.
pub(crate) fn of_decimal(units: i128, scale: i8) -> Number {
    let unit = 10i128.pow(u32::from(scale.unsigned_abs()).min(38));
    let whole = if scale < 0 { units.checked_mul(unit) } else { (units % unit == 0).then(|| units / unit) };
    let real = || if scale < 0 { units as f64 * unit as f64 } else { units as f64 / unit as f64 };
    whole.and_then(|whole| whole.try_into().ok()).map_or_else(|| Number::Real(real()), Number::Whole)
}
