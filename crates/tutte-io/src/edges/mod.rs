//! Edge lists: `from to [weight]` on each line, or a table whose header names the columns.
//!
//! The first rows decide the delimiter and the columns. The rest is parsed in pieces, in parallel,
//! and the ids that are new are then numbered in order.

mod beside;
mod columns;
mod delimiter;
mod doubts;
mod piece;

use memchr::memchr;
use rayon::prelude::*;

pub(crate) use self::beside::vertices_beside;
use self::columns::Columns;
use self::piece::{Piece, Stranger};
use crate::error::{ErrorKind, Fault, Result, shown};
use crate::ids::{Id, Listed, lookalikes};
use crate::number::Decimals;
use crate::table::{
    Cell, Delimiter, Row, Rows, names, remark_note, sample, seek_closing_quote, uncomment_header,
};
use crate::text::{Text, line_end};
use crate::{GraphData, Ids, Labelling, ReadOptions};

const PIECE_BYTES: usize = 256 << 10;

pub(crate) fn read(text: &mut Text<'_>, listed: Option<Listed>, options: &ReadOptions) -> Result<GraphData> {
    let Some(columns) = find_columns(text, options)? else {
        let no_edges = || text.file_error(ErrorKind::Truncated, "the file has no edges");
        let listed = listed.or(options.allow_empty.then(Listed::default));
        return listed.map(|listed| GraphData::new(listed.into(), false)).ok_or_else(no_edges);
    };
    let mut graph = GraphData::new(Ids::range(0, 0), columns.weight.is_some());
    graph.edge_labels = columns.label.map(|_| Labelling::default());
    let mut reader = Reader {
        closed: listed.is_some(),
        listed: listed.unwrap_or_default(),
        decimals: Decimals::new(options.decimal_mark),
        row_like_comment: None,
    };
    let name = text.name.clone();
    // The last block's pieces. They are copied to the graph while the next block is parsed.
    let mut pieces = Vec::new();
    loop {
        let first_line = text.lines + 1;
        let parse = |piece| Piece::parse(piece, &columns, &reader.listed, options.decimal_mark);
        let copy = || append(&mut graph, pieces);
        (_, pieces) = match cut(text.block()?)[..] {
            [] => break copy(),
            [whole] => (copy(), vec![parse(whole)]),
            ref several => rayon::join(copy, || several.par_iter().copied().map(parse).collect()),
        };
        let (mut bytes, mut lines) = (0, 0);
        for piece in &mut pieces {
            reader.settle(piece, first_line + lines).map_err(|(line, fault)| fault.at(&name, line))?;
            (bytes, lines) = (bytes + piece.bytes, lines + piece.lines);
        }
        let edges = pieces.iter().map(|piece| piece.edges.len()).sum();
        graph.reserve(edges).map_err(|fault| fault.at(&name, first_line))?;
        text.pass(bytes, lines, edges > 0)?;
        if pieces.iter().any(|piece| piece.unclosed) {
            seek_closing_quote(text, columns.delimiter.into())?;
        }
    }

    let Reader { listed, decimals, row_like_comment, .. } = reader;
    decimals.verdict(columns.delimiter.usual_mark(), &name)?;
    graph.notes = columns.notes;
    graph.notes.extend(doubts::odd_id(&listed).into_iter().chain(lookalikes(listed.texts(), "vertices")));
    graph.notes.extend(graph.edge_labels.as_ref().and_then(|labels| lookalikes(labels.names(), "labels")));
    graph.notes.extend(row_like_comment.map(remark_note));
    graph.ids = listed.into();
    if graph.ids.is_empty() && !options.allow_empty {
        return Err(text.file_error(ErrorKind::Truncated, "the file has a header but no edges"));
    }
    Ok(graph)
}

/// Reads up to the first edge, and returns nothing if the file has only comments.
fn find_columns(text: &mut Text<'_>, options: &ReadOptions) -> Result<Option<Columns>> {
    if options.header != Some(false) {
        uncomment_header(text, |cells| is_in_order(cells) == Some(false))?;
    }
    // One in the usual order says nothing, and need not have the rows' delimiter.
    if options.header != Some(true) && uncomment_header(text, |cells| is_in_order(cells) == Some(true))? {
        text.content(b"")?;
    }
    let name = text.name.clone();
    loop {
        let first_line = text.lines + 1;
        let block = text.block()?;
        if let Some(cause) = other_format(block) {
            return Err(Fault(ErrorKind::Format, cause.to_owned()).at(&name, None));
        }
        let mut rows = Rows::new(block, Delimiter::Spaces.into());
        if matches!(rows.next(&mut Vec::new()), Ok(false)) {
            let (bytes, lines) = (rows.position, rows.lines);
            if bytes == 0 {
                return Ok(None);
            }
            text.pass(bytes, lines, false)?;
            continue;
        }
        let found = Columns::find(block, &name, options)
            .map_err(|(lines, fault)| fault.at(&name, first_line + lines))?;
        text.consume(found.bytes_before, found.lines_before);
        return Ok(Some(found));
    }
}

/// If these are all names of an edge's parts, whether they are where they would be without a header.
fn is_in_order(cells: &[Cell<'_>]) -> Option<bool> {
    let columns =
        [names::SOURCE, names::TARGET, names::WEIGHT].map(|known| names::named(cells, known)).concat();
    (columns.len() == cells.len() && names::ends(cells).is_some()).then(|| columns.is_sorted())
}

/// Why the start of a file is no edge list, though it might parse as one.
fn other_format(start: &[u8]) -> Option<&'static str> {
    let is_problem_line = |row: &Row<'_>| {
        row.cells.len() == 4 && *row.cells[0] == *b"p" && row.is_numeric(2) && row.is_numeric(3)
    };
    if start.trim_ascii_start().get(..14).is_some_and(|banner| banner.eq_ignore_ascii_case(b"%%MatrixMarket"))
    {
        Some("this is a Matrix Market file; say --format mtx")
    } else {
        let rows = sample(start, Delimiter::Spaces);
        rows.iter()
            .find(|row| *row.cells[0] != *b"c")
            .filter(|row| is_problem_line(row))
            .map(|_| "this is a DIMACS file; say --format dimacs")
    }
}

/// Cuts a block at line ends. A quoted cell may hold a line end, so a block with quotes stays whole.
fn cut(block: &[u8]) -> Vec<&[u8]> {
    if memchr(b'"', block).is_some() {
        return vec![block];
    }
    let mut rest = block;
    let piece = || {
        let (_, length) = line_end(rest, PIECE_BYTES.min(rest.len()));
        rest.split_off(..length).filter(|piece| !piece.is_empty())
    };
    std::iter::from_fn(piece).collect()
}

fn append(graph: &mut GraphData, pieces: Vec<Piece>) {
    for piece in pieces {
        graph.edges.extend(piece.edges);
        if let Some(weights) = &mut graph.weights {
            weights.append(piece.weights);
        }
        if let Some(labels) = &mut graph.edge_labels {
            labels.append(&piece.labels);
        }
    }
}

/// What must see the pieces in order.
struct Reader {
    listed: Listed,
    /// Whether a `.v` file listed all the vertices.
    closed: bool,
    decimals: Decimals,
    row_like_comment: Option<u64>,
}

impl Reader {
    /// Numbers the piece's new ids, and reports its fault if it has one.
    fn settle(&mut self, piece: &mut Piece, first_line: u64) -> Result<(), (u64, Fault)> {
        for gap in &piece.gaps {
            let id = match gap.stranger {
                Stranger::Number(number) => Id::Number(number),
                Stranger::Text(index) => Id::Text(&piece.texts[index]),
            };
            piece.edges[gap.edge][gap.end] =
                self.vertex(id).map_err(|fault| (first_line + gap.lines, fault))?;
        }
        self.decimals.merge(std::mem::take(&mut piece.decimals), first_line);
        self.row_like_comment =
            self.row_like_comment.or(piece.row_like_comment.map(|lines| first_line + lines));
        piece.fault.take().map_or(Ok(()), |fault| Err((first_line + piece.lines, fault)))
    }

    fn vertex(&mut self, id: Id<'_>) -> Result<u32, Fault> {
        match (self.listed.find(id), id) {
            (Some(vertex), _) => Ok(vertex),
            (None, _) if !self.closed => self.listed.add(id),
            (None, Id::Number(number)) => Err(unlisted(&number.to_string())),
            (None, Id::Text(text)) => Err(unlisted(text)),
        }
    }
}

fn unlisted(name: &str) -> Fault {
    Fault(ErrorKind::OutOfRange, format!("vertex {} is not in the .v file", shown(name.as_bytes())))
}
