//! Finds an edge list's header, if it has one, and the columns to read.

use super::delimiter::{CANDIDATES, Row, guess, sample};
use crate::ReadOptions;
use crate::error::{ErrorKind, Fault, shown};
use crate::number::looks_numeric;
use crate::table::{Cell, Delimiter};

const SOURCE: &[&str] = &["source", "from", "src"];
const TARGET: &[&str] = &["target", "to", "dst"];
const WEIGHT: &[&str] = &["weight", "cost", "length", "distance"];

/// What may follow one of the names above, as in `FromNodeId` or `source_id`.
const SUFFIXES: &[&str] = &["", "id", "node", "nodeid", "vertex"];

/// How far down a header is looked for.
const TITLE_ROWS: usize = 20;

/// A fault, and the lines before its row.
type Found<T> = Result<T, (u64, Fault)>;

pub(super) struct Columns {
    pub delimiter: Delimiter,
    pub source: usize,
    pub target: usize,
    pub weight: Option<usize>,
    header: Option<Vec<Vec<u8>>>,
    /// The cells that the header or the first row has, and that any row may have.
    width: usize,
    widths: std::ops::RangeInclusive<usize>,
    /// What comes before the first edge.
    pub bytes_before: usize,
    pub lines_before: u64,
    pub notes: Vec<String>,
}

/// The columns that have one of `names`, whatever their case, spacing or unit in brackets.
fn named(cells: &[Cell<'_>], names: &[&str]) -> Vec<usize> {
    let matches = |cell: &[u8]| {
        let letters =
            cell.iter().take_while(|byte| !b"([".contains(byte)).filter(|byte| !b" _-.".contains(byte));
        let name = String::from_utf8_lossy(&letters.copied().collect::<Vec<_>>()).trim().to_lowercase();
        names.iter().any(|known| name.strip_prefix(known).is_some_and(|rest| SUFFIXES.contains(&rest)))
    };
    (0..cells.len()).filter(|&column| matches(&cells[column])).collect()
}

fn names_both_ends(row: &Row<'_>) -> bool {
    !named(&row.cells, SOURCE).is_empty() && !named(&row.cells, TARGET).is_empty()
}

fn listing(cells: &[Cell<'_>]) -> String {
    cells.iter().take(12).map(|cell| shown(cell)).collect::<Vec<_>>().join(", ")
}

fn ambiguous<T>(row: &Row<'_>, cause: String) -> Found<T> {
    Err((row.lines, Fault(ErrorKind::Ambiguous, cause)))
}

impl Columns {
    /// `text` starts at or before the file's first row.
    pub fn find(text: &[u8], file: &str, options: &ReadOptions) -> Found<Self> {
        if options.header != Some(false) {
            for delimiter in CANDIDATES {
                let rows = sample(text, delimiter);
                // A title such as "Flights from Oslo to Rome" has the names, but not the rows' width.
                let heads = |at: &usize| {
                    let fits = rows.get(at + 1).is_none_or(|next| next.cells.len() == rows[*at].cells.len());
                    names_both_ends(&rows[*at])
                        && (delimiter != Delimiter::Spaces || fits || rows[*at].cells.len() <= 3)
                };
                if let Some(at) = (0..rows.len().min(TITLE_ROWS)).find(heads) {
                    return Self::by_name(delimiter, &rows, at, options);
                }
            }
        }
        let delimiter = guess(text, file);
        Self::by_position(delimiter, &sample(text, delimiter), options)
    }

    fn by_name(delimiter: Delimiter, rows: &[Row<'_>], at: usize, options: &ReadOptions) -> Found<Self> {
        let header = &rows[at];
        let only = |names: &[&str], role: &str, remedy: &str| match named(&header.cells, names)[..] {
            [] => Ok(None),
            [column] => Ok(Some(column)),
            [a, b, ..] => ambiguous(
                header,
                format!(
                    "both {} and {} could be the {role}; {remedy}",
                    shown(&header.cells[a]),
                    shown(&header.cells[b])
                ),
            ),
        };
        let source = only(SOURCE, "source", "rename one")?.unwrap_or(0);
        let target = only(TARGET, "target", "rename one")?.unwrap_or(1);
        let weight = match &options.weight_column {
            _ if options.unweighted => None,
            Some(column) => Some(chosen(column, header, true)?),
            None => only(WEIGHT, "weight", "choose with --weight")?,
        };
        let mut columns = Self::below(delimiter, header, [source, target], weight);

        let is_edge = |row: &&Row<'_>| {
            let filled = |column: usize| row.cells.get(column).filter(|cell| !cell.is_empty());
            let weighed = weight.is_none_or(|column| filled(column).is_some_and(|cell| looks_numeric(cell)));
            row.cells.len() == header.cells.len()
                && filled(source).is_some()
                && filled(target).is_some()
                && weighed
        };
        if let (Some(row), None) = (rows[..at].iter().find(is_edge), options.header) {
            let (title, header) = (listing(&row.cells), listing(&header.cells));
            return ambiguous(
                row,
                format!(
                    "{title} could be an edge, or a title above the header {header}; say --header yes or --header no"
                ),
            );
        }
        let holds_numbers = |&column: &usize| {
            let numeric = |row: &Row<'_>| row.cells.get(column).is_some_and(|cell| looks_numeric(cell));
            column > source.max(target) && rows.len() > at + 1 && rows[at + 1..].iter().all(numeric)
        };
        if let (None, false, Some(unused)) =
            (weight, options.unweighted, (0..header.cells.len()).find(holds_numbers))
        {
            columns.notes.push(format!(
                "the column {} is not used; --weight would make it the weights",
                shown(&header.cells[unused])
            ));
        }
        Ok(columns)
    }

    fn by_position(delimiter: Delimiter, rows: &[Row<'_>], options: &ReadOptions) -> Found<Self> {
        let mut columns = Self {
            delimiter,
            source: 0,
            target: 1,
            weight: None,
            header: None,
            width: rows.first().map_or(0, |row| row.cells.len()),
            widths: 2..=usize::MAX,
            bytes_before: 0,
            lines_before: 0,
            notes: Vec::new(),
        };
        // The first row cannot be split. Parsing it will say why.
        let Some((first, rest)) = rows.split_first() else {
            return Ok(columns);
        };
        if first.cells.len() < 2
            && !rest.is_empty()
            && !looks_numeric(&first.cells[0])
            && options.header != Some(false)
        {
            // One cell of text is no edge, so it is a title, or a spreadsheet's `sep=;`.
            let mut columns = Self::by_position(delimiter, rest, options)?;
            (columns.bytes_before, columns.lines_before) =
                first.end.max((columns.bytes_before, columns.lines_before));
            columns.notes.push(format!("{} was taken for a title", shown(&first.cells[0])));
            return Ok(columns);
        }
        let is_header = options.header.map_or_else(|| heads_unnamed(first, rest), Ok)?;
        let model = if is_header { rest.first().unwrap_or(first) } else { first };
        let width = model.cells.len();
        columns.weight = match &options.weight_column {
            _ if options.unweighted => None,
            Some(column) => Some(chosen(column, first, is_header)?),
            None if width > 3 => {
                let cause = format!(
                    "there are {width} cells ({}) and no header that names source and target; choose the weights with --weight N, or say --unweighted",
                    listing(&model.cells)
                );
                return ambiguous(model, cause);
            }
            None => (width == 3).then_some(2),
        };
        if is_header {
            columns = Self::below(delimiter, first, [0, 1], columns.weight);
        }
        if !options.unweighted {
            columns.widths = width.max(2)..=width.max(2);
        }
        Ok(columns)
    }

    fn below(
        delimiter: Delimiter,
        header: &Row<'_>,
        [source, target]: [usize; 2],
        weight: Option<usize>,
    ) -> Self {
        let needed = source.max(target) + 1;
        Self {
            delimiter,
            source,
            target,
            weight,
            header: Some(header.cells.iter().map(|cell| cell.to_vec()).collect()),
            width: header.cells.len(),
            widths: needed..=header.cells.len().max(needed),
            bytes_before: header.end.0,
            lines_before: header.end.1,
            notes: Vec::new(),
        }
    }

    /// The cells of a row, if they are just the source, the target and perhaps a weight, in that order.
    pub fn plain_width(&self) -> Option<usize> {
        let numeric_header = self.header.as_ref().is_some_and(|header| looks_numeric(&header[0]));
        let in_order = (self.source, self.target) == (0, 1)
            && self.weight.is_none_or(|column| column == 2 && self.width == 3);
        (in_order && !numeric_header && self.widths.contains(&self.width)).then_some(self.width)
    }

    /// Whether a row repeats the header, as it does in files that were joined end to end.
    #[inline]
    pub fn is_header(&self, cells: &[Cell<'_>]) -> bool {
        self.header
            .as_ref()
            .is_some_and(|header| header.iter().map(Vec::as_slice).eq(cells.iter().map(|cell| &**cell)))
    }

    #[inline]
    pub fn check_width(&self, cells: &[Cell<'_>]) -> Result<(), Fault> {
        if self.widths.contains(&cells.len()) {
            return Ok(());
        }
        let expected = match (cells.len(), &self.header) {
            (1, _) => "an edge needs a source and a target".to_owned(),
            (_, Some(header)) => format!("the header has {}", header.len()),
            (_, None) => format!("the first edge has {}", self.widths.start()),
        };
        let plural = if cells.len() == 1 { "" } else { "s" };
        Err(Fault::malformed(format!(
            "the row has {} cell{plural} ({}), but {expected}",
            cells.len(),
            listing(cells)
        )))
    }
}

/// Whether a first row without the known names is a header.
fn heads_unnamed(first: &Row<'_>, rest: &[Row<'_>]) -> Found<bool> {
    let numeric =
        |row: &Row<'_>, column: usize| row.cells.get(column).is_some_and(|cell| looks_numeric(cell));
    let text_above_numbers = |column| {
        column < first.cells.len()
            && !numeric(first, column)
            && !rest.is_empty()
            && rest.iter().all(|row| numeric(row, column))
    };
    let text_ids = !numeric(first, 0) && !numeric(first, 1);
    if text_ids
        && text_above_numbers(2)
        && (!named(&first.cells[2..3], WEIGHT).is_empty() || text_above_numbers(0))
    {
        return Ok(true);
    }
    if text_ids && ((text_above_numbers(0) && text_above_numbers(1)) || text_above_numbers(2)) {
        let row = listing(&first.cells);
        return ambiguous(
            first,
            format!(
                "{row} could be a header or an edge; name the columns source and target, or say --header yes or --header no"
            ),
        );
    }
    Ok(false)
}

/// The column that the user named or numbered.
fn chosen(column: &str, first: &Row<'_>, is_header: bool) -> Found<usize> {
    let same = |cell: &Cell<'_>| String::from_utf8_lossy(cell).to_lowercase() == column.trim().to_lowercase();
    let by_name = first.cells.iter().position(same).filter(|_| is_header);
    let by_position =
        column.parse::<usize>().ok().filter(|position| (1..=first.cells.len()).contains(position));
    by_name.or(by_position.map(|position| position - 1)).ok_or_else(|| {
        let known =
            if is_header { listing(&first.cells) } else { format!("numbered 1 to {}", first.cells.len()) };
        (
            first.lines,
            Fault::malformed(format!(
                "there is no column {}; the columns are {known}",
                shown(column.as_bytes())
            )),
        )
    })
}
