//! A last row or column that is the sum of the others, and stands apart by its label.

use super::names::is_among;
use super::{Columns, Form, Kind, Roles, shape};
use crate::error::{Fault, Result, shown};
use crate::number::is_numeric;
use crate::table::{Cell, Numbers, Table};

/// What spreadsheets and people call totals. A label that is not here is still caught by its sum.
const WORDS: &str = "total totals subtotal grandtotal sum sums summe gesamt gesamtsumme gesamtergebnis \
    insgesamt zwischensumme totale totaal eindtotaal totalt totalsum totaux somme suma soma somma summa razem \
    ogółem celkem spolu összesen yhteensä toplam ukupno skupaj kokku σύνολο итого итог всего разом всього \
    укупно общо סהכ المجموع الإجمالي कुल รวม jumlah tổng 合计 合計 总计 總計 総計 小计 小計 합계 총계 \
    average avg mittelwert durchschnitt moyenne promedio";
/// What may stand beside one of those.
const QUALIFIERS: &str = "grand sub overall général general geral generale complessivo общий genel";
/// A table of items is searched for subtotals if it has no more rows than people sum by hand.
const MOST_SEARCHED: usize = 100_000;

fn says_total(label: &str) -> bool {
    let label = if label.len() < 100 { label.to_lowercase() } else { String::new() };
    let mut words =
        label.split(|c: char| c.is_whitespace() || ":-_.*=".contains(c)).filter(|word| !word.is_empty());
    words.clone().any(|word| is_among(word, WORDS))
        && words.all(|word| is_among(word, WORDS) || is_among(word, QUALIFIERS))
}

/// Whether a number is the sum of others, which are not all zero.
pub(crate) fn is_sum(last: f64, others: impl Iterator<Item = f64>) -> bool {
    let (sum, size) = others.fold((0.0, 0.0), |(sum, size), other| (sum + other, size + other.abs()));
    size > 0.0
        && size.is_finite()
        && (sum - last).abs()
            <= 1e-9 * size + if last.fract() == 0.0 { 0.0 } else { 0.005f64.min(1e-3 * size) }
}

/// A table's last row, or a matrix's last column.
pub(crate) struct Last<'a> {
    /// Its label and those of some before it, if there are labels.
    pub label: Option<&'a str>,
    pub earlier: &'a [String],
    /// How many come before it, and how many numbers it has.
    pub others: usize,
    pub numbers: usize,
    /// Whether each is a thing of its own, as items and workers are, so that one more goes unnoticed.
    pub is_itemised: bool,
}

impl Last<'_> {
    /// `sums` says of each of its numbers whether it is the sum of those before.
    pub fn is_totals<Sums: Iterator<Item = bool>>(&self, sums: impl FnOnce() -> Sums) -> bool {
        let Self { label, earlier, others, numbers, is_itemised } = *self;

        // A sum by chance is the less likely, the more numbers there are.
        let enough = match label {
            _ if others == 0 || numbers == 0 => return false,
            Some(label) if says_total(label) => return is_itemised || sums().any(|is_sum| is_sum),
            Some(label) if label.eq_ignore_ascii_case("all") && is_itemised => return others > 1,
            Some(label)
                if earlier
                    .iter()
                    .any(|other| shape(other) == shape(label) && other.is_empty() == label.is_empty()) =>
            {
                false
            }
            Some("") => others >= 3 || (is_itemised && others >= 2),
            Some(_) if earlier.iter().all(|other| is_numeric(other)) => others >= 2,
            Some(label) => {
                (is_itemised || label.split_whitespace().any(says_total))
                    && (others >= 3 || (others >= 2 && numbers >= 3))
            }
            None => is_itemised && others >= 3 && numbers >= 2,
        };
        enough && sums().all(|is_sum| is_sum)
    }

    pub fn refusal(&self, what: &str, flag: &str) -> Fault {
        let label = self
            .label
            .filter(|label| !label.is_empty())
            .map(|label| format!(", {},", shown(label)))
            .unwrap_or_default();
        Fault::ambiguous(format!(
            "the last {what}{label} seems to hold totals; say {flag} yes to leave it out, or {flag} no to keep it"
        ))
    }
}

/// A table's last row, as far as it bears on totals.
pub(crate) struct LastRow {
    /// The columns that may label it, and those in which it has numbers.
    labels: Vec<usize>,
    pub numbers: Vec<usize>,
    label: Option<String>,
    earlier: Vec<String>,
    others: usize,
    is_itemised: bool,
}

impl LastRow {
    /// The table has rows.
    pub fn of(table: &Table, roles: &Roles<'_>, columns: &Columns) -> Self {
        let last = table.rows() - 1;
        let of_kind = |is_it: fn(Kind) -> bool| {
            let own = roles.roles.iter().zip(&columns.of).filter(move |((role, _), _)| is_it(role.kind));
            own.filter_map(|(_, column)| *column)
        };
        let cell = |column: usize| table.texts(column, last..last + 1).remove(0);
        let others = columns.others.iter().take(64).copied();
        let mut labels: Vec<usize> = of_kind(|kind| kind != Kind::Number).collect();
        labels.extend(
            others.clone().chain(table.index.iter().copied()).filter(|&column| !is_numeric(&cell(column))),
        );
        let mut numbers: Vec<usize> = of_kind(|kind| kind == Kind::Number).collect();
        if numbers.is_empty() {
            numbers.extend(others);
        }
        numbers.retain(|&column| is_numeric(&cell(column)));
        let label =
            labels.iter().copied().find(|&column| says_total(&cell(column))).or(labels.first().copied());
        Self {
            label: label.map(cell),
            earlier: label
                .map(|column| table.texts(column, last.saturating_sub(20)..last))
                .unwrap_or_default(),
            labels,
            numbers,
            others: last,
            is_itemised: roles.form == Form::Records && !roles.starts_with_id(),
        }
    }

    fn last(&self) -> Last<'_> {
        let &Self { others, is_itemised, .. } = self;
        Last {
            label: self.label.as_deref(),
            earlier: &self.earlier,
            others,
            numbers: self.numbers.len(),
            is_itemised,
        }
    }

    pub fn is_totals(&self, is_summed: impl Fn(&usize) -> bool) -> bool {
        self.last().is_totals(|| self.numbers.iter().map(is_summed))
    }
}

/// A column's numbers, with zero for any other cell. There are none if their spelling is in doubt.
pub(crate) fn numbers_in(table: &Table, column: usize) -> Vec<f64> {
    let Ok(reader) = Numbers::of(table, &[column]) else { return Vec::new() };
    let number = |cell: Cell<'_>| reader.read(cell, "").ok().flatten().map_or(0.0, |number| number.real());
    table.map_rows(&[column], |view, row| Ok(number(view.cell(row, 0)))).unwrap_or_default()
}

/// Leaves out a last row that was stated to be totals, and refuses one that seems to be.
pub(crate) fn settle_last_row(table: &mut Table, roles: &Roles<'_>, columns: &Columns) -> Result<()> {
    let (stated, flag) = (table.options.totals, table.options.flag("totals"));
    if stated == Some(true) {
        table.truncate(table.rows().saturating_sub(1));
    }
    let Some(last) = table.rows().checked_sub(1).filter(|_| stated != Some(false)) else { return Ok(()) };
    let row = LastRow::of(table, roles, columns);
    let is_summed = |&column: &usize| {
        let all = numbers_in(table, column);
        all.split_last().is_some_and(|(&last, others)| is_sum(last, others.iter().copied()))
    };
    if stated.is_none() && row.is_totals(is_summed) {
        return Err(table.fault_at(last, row.last().refusal("row", &flag)));
    }
    for &column in row.labels.iter().filter(|_| row.is_itemised && last < MOST_SEARCHED) {
        let labels = table.texts(column, 0..last + 1);
        if let Some((row, fault)) = find_subtotal(&labels, "row", &flag) {
            return Err(table.fault_at(row, fault));
        }
    }
    Ok(())
}

/// The first of some labels that is called a total, with its refusal.
pub(crate) fn find_subtotal(labels: &[String], what: &str, flag: &str) -> Option<(usize, Fault)> {
    // A spreadsheet calls its groups' sums `North Total` and `South Total`.
    let ends_so = |&at: &usize| labels[at].rsplit_once(' ').is_some_and(|(_, last)| says_total(last));
    let mut groups = (0..labels.len()).filter(ends_so);
    let at = labels.iter().position(|label| says_total(label)).filter(|_| labels.len() > 1);
    let at = at.or_else(|| groups.next().filter(|_| groups.next().is_some()))?;
    let cause = format!(
        "the {what} {} seems to hold totals; remove it, or say {flag} no to keep it",
        shown(&labels[at])
    );
    Some((at, Fault::ambiguous(cause)))
}
