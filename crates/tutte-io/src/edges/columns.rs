//! Finds an edge list's header, if it has one, and the columns to read.

use super::delimiter::{candidates, guess};
use super::doubts;
use crate::ReadOptions;
use crate::error::{ErrorKind, Fault, shown};
use crate::number::looks_numeric;
use crate::table::names::{self, SOURCE, TARGET, WEIGHT, named};
use crate::table::{Cell, Delimiter, Row, TITLE_ROWS, listing, sample};

const SAY_HEADER: &str = "say --header yes or --header no";

/// A fault, and the lines before its row.
pub(super) type Found<T> = Result<T, (u64, Fault)>;

pub(super) struct Columns {
    pub delimiter: Delimiter,
    pub source: usize,
    pub target: usize,
    pub weight: Option<usize>,
    pub label: Option<usize>,
    header: Option<Vec<Vec<u8>>>,
    /// The cells that the header or the first row has, and that any row may have.
    pub width: usize,
    widths: std::ops::RangeInclusive<usize>,
    /// What comes before the first edge.
    pub bytes_before: usize,
    pub lines_before: u64,
    pub notes: Vec<String>,
}

pub(super) fn ambiguous<T>(row: &Row<'_>, cause: String) -> Found<T> {
    Err((row.lines, Fault(ErrorKind::Ambiguous, cause)))
}

impl Columns {
    /// `text` starts at or before the file's first row.
    pub fn find(text: &[u8], file: &str, options: &ReadOptions) -> Found<Self> {
        let candidates = candidates(file, options).map_err(|fault| (0, fault))?;
        for &delimiter in candidates.iter().filter(|_| options.header != Some(false)) {
            let rows = sample(text, delimiter);
            for (at, row) in rows.iter().enumerate().take(TITLE_ROWS) {
                // A title such as "Flights from Oslo to Rome" has the names, but not the rows' width.
                let fits = rows.get(at + 1).is_none_or(|next| next.cells.len() == row.cells.len());
                if let Some(ends) = names::ends(&row.cells)
                    && (delimiter != Delimiter::Spaces || fits || row.cells.len() <= 3)
                {
                    return Self::by_name(delimiter, &rows, at, ends, options);
                }
            }
        }
        let delimiter = guess(text, file, &candidates)?;
        Self::by_position(delimiter, &sample(text, delimiter), options)
    }

    fn by_name(
        delimiter: Delimiter,
        rows: &[Row<'_>],
        at: usize,
        ends: [Vec<usize>; 2],
        options: &ReadOptions,
    ) -> Found<Self> {
        let header = &rows[at];
        let only = |columns: &[usize], role, remedy| {
            names::only(&header.cells, columns, role, remedy).map_err(|fault| (header.lines, fault))
        };
        let source = only(&ends[0], "source", "rename one")?.unwrap_or(0);
        let target = only(&ends[1], "target", "rename one")?.unwrap_or(1);
        let weight = match &options.weight_column {
            _ if options.unweighted => None,
            Some(column) => Some(chosen(column, header, true)?),
            None => only(&named(&header.cells, WEIGHT), "weight", "choose with --weight")?,
        };

        let is_edge = |row: &&Row<'_>| {
            let filled =
                [source, target].iter().all(|&end| row.cells.get(end).is_some_and(|cell| !cell.is_empty()));
            row.cells.len() == header.cells.len()
                && filled
                && weight.is_none_or(|column| row.is_numeric(column))
        };
        if let (Some(row), None) = (rows[..at].iter().find(is_edge), options.header) {
            let (title, header) = (listing(&row.cells), listing(&header.cells));
            return ambiguous(
                row,
                format!("{title} could be an edge, or a title above the header {header}; {SAY_HEADER}"),
            );
        }
        let mut columns = Self::below(delimiter, header, [source, target], weight);
        columns.set_label(labels(options, header, true)?, header)?;
        columns.notes.extend(doubts::titles(&rows[..at]));
        if weight.is_none() && !options.unweighted {
            columns.notes.extend(doubts::unused_numbers(header, [source, target], &rows[at + 1..]));
        }
        Ok(columns)
    }

    fn by_position(delimiter: Delimiter, rows: &[Row<'_>], options: &ReadOptions) -> Found<Self> {
        let mut columns = Self {
            delimiter,
            source: 0,
            target: 1,
            weight: None,
            label: None,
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
        if first.cells.len() < 2 && !rest.is_empty() && !first.is_numeric(0) && options.header != Some(false)
        {
            // One cell of text is no edge, so it is a title, or a spreadsheet's `sep=;`.
            let mut columns = Self::by_position(delimiter, rest, options)?;
            (columns.bytes_before, columns.lines_before) =
                first.end.max((columns.bytes_before, columns.lines_before));
            columns.notes.extend(doubts::titles(&rows[..1]));
            return Ok(columns);
        }
        if first.cells[0].is_empty() && first.cells.len() > 2 && options.header != Some(false) {
            let cause = "has no name for its first column, as if that numbered the rows; call the ends source and target";
            return ambiguous(first, format!("the header {} {cause}", listing(&first.cells)));
        }
        let names_labels = labels(options, first, false).is_err() && labels(options, first, true).is_ok();
        let is_header = options.header.or(names_labels.then_some(true));
        let is_header = is_header.map_or_else(|| heads_unnamed(first, rest), Ok)?;
        let label = labels(options, first, is_header)?;
        let model = if is_header { rest.first().unwrap_or(first) } else { first };
        let width = model.cells.len();
        columns.weight = match &options.weight_column {
            _ if options.unweighted => None,
            Some(column) => Some(chosen(column, first, is_header)?),
            None if width > 3 => {
                let found = format!(
                    "there are {width} cells ({}) and no header that names source and target",
                    listing(&model.cells)
                );
                return ambiguous(model, found + "; choose the weights with --weight N, or say --unweighted");
            }
            None => (width == 3 && label != Some(2)).then_some(2),
        };
        if is_header {
            require_usual_order(first)?;
            columns = Self::below(delimiter, first, [0, 1], columns.weight);
        } else if options.header.is_none() {
            columns.notes.extend(doubts::unnamed_header(first, rest));
        }
        columns.set_label(label, first)?;
        if !options.unweighted {
            let may_lack_label = label.is_some() && columns.weight.is_none();
            columns.widths = if may_lack_label { 2 } else { width.max(2) }..=width.max(2);
        } else if delimiter == Delimiter::Spaces && !is_header && label.is_none() {
            columns.notes.extend(doubts::dropped_words(rows));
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
            label: None,
            header: Some(header.cells.iter().map(|cell| cell.to_vec()).collect()),
            width: header.cells.len(),
            widths: needed..=header.cells.len().max(needed),
            bytes_before: header.end.0,
            lines_before: header.end.1,
            notes: Vec::new(),
        }
    }

    fn set_label(&mut self, label: Option<usize>, first: &Row<'_>) -> Found<()> {
        if let Some(column) = label.filter(|column| [self.source, self.target].contains(column)) {
            return ambiguous(
                first,
                format!("column {} has an end of each edge, and not its label", column + 1),
            );
        }
        self.label = label;
        Ok(())
    }

    /// The cells of a row, if they are just the source, the target and perhaps a weight, in that order.
    pub fn plain_width(&self) -> Option<usize> {
        let numeric_header = self.header.as_ref().is_some_and(|header| looks_numeric(&header[0]));
        let in_order = (self.source, self.target) == (0, 1)
            && self.label.is_none()
            && self.weight.is_none_or(|column| column == 2 && self.width == 3);
        (in_order && !numeric_header && self.widths.contains(&self.width)).then_some(self.width)
    }

    /// Whether a row repeats the header, as it does in files that were joined end to end.
    #[inline]
    pub fn is_header(&self, cells: &[Cell<'_>]) -> bool {
        let same = |(name, cell): (&Vec<u8>, &Cell<'_>)| {
            name.eq_ignore_ascii_case(cell.strip_prefix("\u{feff}".as_bytes()).unwrap_or(cell))
        };
        self.header
            .as_ref()
            .is_some_and(|header| header.len() == cells.len() && header.iter().zip(cells).all(same))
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

/// Whether a first row that does not name both ends is a header.
fn heads_unnamed(first: &Row<'_>, rest: &[Row<'_>]) -> Found<bool> {
    let text_above_numbers = |column| {
        column < first.cells.len()
            && !first.is_numeric(column)
            && !rest.is_empty()
            && rest.iter().all(|row| row.is_numeric(column))
    };
    let has = |names| !named(&first.cells, names).is_empty();
    if first.cells.len() == 2 && has(WEIGHT) && (has(SOURCE) || has(TARGET)) {
        let row = listing(&first.cells);
        return ambiguous(
            first,
            format!(
                "the header {row} names only one end of an edge; if it is an edge itself, say --header no"
            ),
        );
    }
    let text_ids = !first.is_numeric(0) && !first.is_numeric(1);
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
                "{row} could be a header or an edge; name the columns source and target, or {SAY_HEADER}"
            ),
        );
    }
    Ok(false)
}

/// Refuses to read by position a header in which a known name stands elsewhere.
fn require_usual_order(header: &Row<'_>) -> Found<()> {
    let misplaced = |(place, names): (usize, &[&str])| {
        named(&header.cells, names).into_iter().find(|&column| column.min(2) != place)
    };
    let Some(column) = [SOURCE, TARGET, WEIGHT].into_iter().enumerate().find_map(misplaced) else {
        return Ok(());
    };
    let name = shown(&header.cells[column]);
    ambiguous(
        header,
        format!(
            "{name} is column {}, but the header does not name both ends; call them source and target",
            column + 1
        ),
    )
}

fn labels(options: &ReadOptions, first: &Row<'_>, is_header: bool) -> Found<Option<usize>> {
    options.label_column.as_ref().map(|column| chosen(column, first, is_header)).transpose()
}

fn chosen(column: &str, first: &Row<'_>, is_header: bool) -> Found<usize> {
    names::chosen(&first.cells, is_header, column).map_err(|fault| (first.lines, fault))
}
