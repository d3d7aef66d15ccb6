//! Splits a table's rows into batches. One wave of pieces is split on all cores while the next is read.
//!
//! A quoted cell may hold a line end, so a piece may start inside one. Each is split as if it did not; where the
//! piece before it then ends in an open quote, it is split again from that row on.

use rayon::prelude::*;

use super::layout::Layout;
use super::rows::{BadRow, Delimiter, Field, Rows, extent};
use crate::TableOptions;
use crate::error::{Error, Fault, Result, listing};
use crate::memory::zeroed;
use crate::number::is_numeric;
use crate::roles::{Form, Roles};
use crate::source::require_table_size;
use crate::table::{Batch, Builder, Cells, Lines, trimmed};
use crate::text::{MAX_LINE_BYTES, Text, as_text, endless_blanks, line_end};

const PIECE_BYTES: usize = 1 << 20;
/// Waves grow up to so many pieces for each core.
const PIECES_PER_CORE: usize = 4;
/// The plain rows that are split before they are stored.
const PLAIN_ROWS: usize = 128;

/// What some lines gave.
struct Piece {
    builders: Vec<Builder>,
    rows: usize,
    /// The rows' lines, from 0 at the piece's start.
    row_lines: Lines,
    /// The first line that had only empty cells, and how many of the last rows are blank lines that were kept.
    empty_line: Option<u64>,
    last_blanks: usize,
    /// What was split: all, or what comes before the row that stopped it.
    bytes: usize,
    lines: u64,
    /// Why it stopped. An open quote has no fault, as later text may close it.
    stop: Option<Option<Fault>>,
}

struct Splitter<'a> {
    layout: &'a Layout,
    form: Form,
    options: &'a TableOptions,
}

/// Returns the batches, the number of lines, and the first line that had only empty cells.
pub(super) fn read(
    text: &mut Text<'_>,
    layout: &Layout,
    roles: &Roles<'_>,
    options: &TableOptions,
) -> Result<(Vec<Batch>, u64, Option<u64>)> {
    let splitter = Splitter { layout, form: roles.form, options };
    let mut found = Found { name: text.name.clone(), lines: text.lines, ..Found::default() };
    let most = PIECES_PER_CORE * PIECE_BYTES * rayon::current_num_threads();
    let (mut wave, mut next) = (Wave::default(), Wave::default());
    wave.read(text, 0);
    while wave.length > 0 {
        let (blocks, mut pieces) = (wave.blocks(), Vec::new());
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| {
                blocks
                    .par_iter()
                    .with_max_len(1)
                    .map(|block| splitter.split(block))
                    .collect_into_vec(&mut pieces)
            });
            next.read(text, if text.is_finished() { 0 } else { (4 * wave.length).min(most) });
        });
        for (block, piece) in blocks.iter().zip(pieces) {
            found.add(block, piece, &splitter)?;
            roles
                .require_room(found.rows, layout.width)
                .map_err(|fault| fault.at(&found.name, found.lines))?;
        }
        std::mem::swap(&mut wave, &mut next);
    }
    if let Some(error) = wave.error {
        // The reader ran ahead of the count of lines.
        return Err(Error { line: error.line.map(|_| found.lines + 1), ..error });
    } else if !found.open.is_empty() {
        return Err(BadRow::Unclosed.fault(layout.dialect, options).at(&found.name, found.lines + 1));
    }
    while let (1.., Some(batch)) = (found.last_blanks, found.batches.iter_mut().rfind(|batch| batch.rows > 0))
    {
        let blanks = found.last_blanks.min(batch.rows);
        (batch.rows, found.last_blanks) = (batch.rows - blanks, found.last_blanks - blanks);
    }
    Ok((found.batches, found.lines, found.empty_line))
}

/// Some whole lines, at the start of memory that is used again.
#[derive(Default)]
struct Wave {
    buffer: Vec<u8>,
    length: usize,
    /// What ended the file in their place.
    error: Option<Error>,
}

impl Wave {
    /// Reads at least the lines that `text` holds, and up to so many bytes.
    fn read(&mut self, text: &mut Text<'_>, bytes: usize) {
        if self.buffer.len() < bytes {
            self.buffer = zeroed(bytes);
        }
        (self.length, self.error) =
            text.take_lines(&mut self.buffer).map_or_else(|error| (0, Some(error)), |length| (length, None));
    }

    /// Its lines, cut into pieces.
    fn blocks(&self) -> Vec<&[u8]> {
        let mut rest = &self.buffer[..self.length];
        let piece = || {
            rest.split_off(..line_end(rest, PIECE_BYTES.min(rest.len())).1).filter(|piece| !piece.is_empty())
        };
        std::iter::from_fn(piece).collect()
    }
}

/// The table so far.
#[derive(Default)]
struct Found {
    name: String,
    batches: Vec<Batch>,
    rows: usize,
    lines: u64,
    bytes: usize,
    /// The bytes since the last piece that had a row.
    idle: usize,
    /// The text from the start of a row whose quote is open.
    open: Vec<u8>,
    empty_line: Option<u64>,
    last_blanks: usize,
}

impl Found {
    fn add(&mut self, block: &[u8], split: (Piece, Cells), splitter: &Splitter<'_>) -> Result<()> {
        let mut joined = std::mem::take(&mut self.open);
        let (block, (mut piece, cells)) = if joined.is_empty() {
            (block, split)
        } else if joined.len() + block.len() > MAX_LINE_BYTES {
            return Err(BadRow::Unclosed
                .fault(splitter.layout.dialect, splitter.options)
                .at(&self.name, self.lines + 1));
        } else {
            joined.extend(block);
            if memchr::memchr(b'"', block).is_none() {
                self.open = joined;
                return Ok(());
            }
            (&joined[..], splitter.split(&joined))
        };
        let first_line = self.lines + 1;
        self.lines += piece.lines;
        match piece.stop {
            Some(Some(fault)) => return Err(fault.at(&self.name, self.lines + 1)),
            Some(None) => self.open = block[piece.bytes..].to_vec(),
            None => {}
        }
        let has_content = piece.rows > piece.last_blanks;
        self.idle = if has_content { 0 } else { self.idle + piece.bytes };
        self.last_blanks = piece.last_blanks + if has_content { 0 } else { self.last_blanks };
        self.empty_line = self.empty_line.or(piece.empty_line.map(|line| first_line + line));
        (self.rows, self.bytes) = (self.rows + piece.rows, self.bytes + piece.bytes);
        piece.row_lines.shift(first_line);
        self.batches.push(Batch { start: 0, rows: piece.rows, cells, lines: piece.row_lines });
        let within =
            if self.idle > MAX_LINE_BYTES { Err(endless_blanks()) } else { require_table_size(self.bytes) };
        within.map_err(|fault| fault.at(&self.name, self.lines))
    }
}

impl Splitter<'_> {
    /// Splits whole lines, up to a bad row.
    fn split(&self, block: &[u8]) -> (Piece, Cells) {
        let Layout { width, needed, .. } = self.layout;
        // No row is shorter than its delimiters, or than a cell and a line end.
        let room = (memchr::memchr_iter(b'\n', block).count() + 1).min(block.len() / (*width).max(2) + 1);
        let column = |column: usize| {
            if needed.get(column) == Some(&false) { Builder::skipping() } else { Builder::new(room) }
        };
        let is_by_row = self.form == Form::Matrix;
        let mut piece = Piece {
            builders: if is_by_row {
                vec![Builder::new(room * width)]
            } else {
                (0..*width).map(column).collect()
            },
            rows: 0,
            row_lines: Lines::default(),
            empty_line: None,
            last_blanks: 0,
            bytes: 0,
            lines: 0,
            stop: None,
        };
        match as_text(block, self.options) {
            Ok(text) => self.fill(&mut piece, Rows::new(text, self.layout.dialect)),
            Err((lines, fault)) => (piece.lines, piece.stop) = (lines, Some(Some(fault))),
        }
        let mut arrays: Vec<_> = piece.builders.drain(..).map(Builder::finish).collect();
        (piece, if is_by_row { Cells::ByRow(arrays.remove(0), *width) } else { Cells::ByColumn(arrays) })
    }

    fn fill(&self, piece: &mut Piece, mut rows: Rows<'_>) {
        let names = self.layout.names.as_deref().unwrap_or_default();
        let has_shortcut =
            self.form != Form::Matrix && self.layout.numeric.iter().all(|&is_numeric| is_numeric);
        let null = self.options.null.as_deref().filter(|_| self.form == Form::Verbatim).unwrap_or_default();
        let plain_width = if has_shortcut && null.is_empty() { self.layout.width } else { 0 };
        // Files that were appended to each other repeat their header.
        let may_repeat = self.form != Form::Verbatim && names.len() > 1 && !is_numeric(&names[0]);
        let is_header = |cells: &[Field<'_>]| {
            cells.len() == names.len()
                && names
                    .iter()
                    .zip(cells)
                    .rev()
                    .all(|(name, cell)| name.eq_ignore_ascii_case(cell.trim_start_matches('\u{feff}')))
        };
        let mixes_spacing = has_shortcut
            && self.form != Form::Verbatim
            && self.layout.dialect.delimiter == Delimiter::Byte(b'\t');
        let mut cells = Vec::new();
        loop {
            match plain_width {
                2 => piece.add_plain_rows::<2>(&mut rows),
                3 => piece.add_plain_rows::<3>(&mut rows),
                4 => piece.add_plain_rows::<4>(&mut rows),
                _ => {}
            }
            (piece.bytes, piece.lines) = (rows.position, rows.lines);
            if rows.is_done() {
                return;
            }
            let marked = rows.marked().filter(|_| self.form != Form::Verbatim);
            let added = match marked.map_or(Ok(false), |line| self.layout.is_comment(line)) {
                Err(fault) => Err(Some(fault)),
                Ok(true) => {
                    rows.skip_line();
                    Ok(())
                }
                Ok(false) => match rows.next(&mut cells) {
                    Err(BadRow::Unclosed) => Err(None),
                    Err(bad) => Err(Some(bad.fault(self.layout.dialect, self.options))),
                    Ok(()) if may_repeat && is_header(&cells) || self.layout.dialect.is_rule(&cells) => {
                        Ok(())
                    }
                    Ok(()) if mixes_spacing && let Some(words) = self.words(&cells) => {
                        self.add_row(piece, &words, null).map_err(Some)
                    }
                    Ok(()) => self.add_row(piece, &cells, null).map_err(Some),
                },
            };
            if let Err(stop) = added {
                return piece.stop = Some(stop);
            }
        }
    }

    /// The numbers of a row that has a space in place of a tab, if they make it whole.
    fn words<'c>(&self, cells: &'c [Field<'_>]) -> Option<Vec<Field<'c>>> {
        if cells.len() >= self.layout.width {
            return None;
        }
        let words: Vec<Field<'c>> = cells
            .iter()
            .flat_map(|cell| cell.split_whitespace())
            .take(self.layout.width + 1)
            .map(Field::from)
            .collect();
        (words.len() == self.layout.width && words.iter().all(|word| is_numeric(word))).then_some(words)
    }

    #[inline]
    fn add_row(&self, piece: &mut Piece, cells: &[Field<'_>], null: &str) -> Result<(), Fault> {
        let (width, is_verbatim) = (self.layout.width, self.form == Form::Verbatim);
        let filled = extent(cells);
        // `""` is how programs write a lone empty cell.
        if filled == 0 && !(width == 1 && cells.len() == 1) {
            let could_be_row = cells.len() == width || (width == 1 && is_verbatim);
            if !(could_be_row && self.options.keep_empty_rows == Some(true)) {
                piece.empty_line = piece.empty_line.or(could_be_row.then_some(piece.lines));
                return Ok(());
            }
        } else if filled > width
            || (cells.len() < width && matches!(self.form, Form::Matrix | Form::Verbatim))
        {
            return Err(self.misfit(cells));
        }
        for column in 0..width {
            let cell = cells.get(column).map(|cell| &**cell).filter(|cell| *cell != null);
            piece.builders[if self.form == Form::Matrix { 0 } else { column }].push(cell);
        }
        piece.row_lines.push(piece.rows, piece.lines);
        piece.rows += 1;
        piece.last_blanks = if cells.is_empty() { piece.last_blanks + 1 } else { 0 };
        Ok(())
    }

    #[cold]
    fn misfit(&self, cells: &[Field<'_>]) -> Fault {
        let (count, width) = (cells.len(), self.layout.width);
        let model = if self.layout.names.is_some() { "the header" } else { "the first row" };
        let advice = match self.layout.dialect.delimiter.as_char() {
            _ if count < width => "",
            Some(' ') => "; quote cells that have spaces",
            _ => "; quote cells that have the separator in them",
        };
        let (plural, row) =
            (if count == 1 { "" } else { "s" }, listing(cells.iter().map(|cell| trimmed(cell))));
        Fault::malformed(format!("the row has {count} cell{plural} ({row}), but {model} has {width}{advice}"))
    }
}

impl Piece {
    /// Takes rows for as long as they are `N` plain numbers, as nearly all rows of large files are.
    fn add_plain_rows<const N: usize>(&mut self, rows: &mut Rows<'_>) {
        let mut first = [[0; N]];
        if rows.next_plain(&mut first) == 0 {
            return;
        }
        self.row_lines.push(self.rows, rows.lines - 1);
        let (mut plain, mut count) = ([first[0]; PLAIN_ROWS], 1);
        while count > 0 {
            for (column, builder) in self.builders.iter_mut().enumerate().take(N) {
                builder.extend(plain[..count].iter().map(|numbers| numbers[column]));
            }
            self.rows += count;
            count = rows.next_plain(&mut plain);
        }
    }
}
