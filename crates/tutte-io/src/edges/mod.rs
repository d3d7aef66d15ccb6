//! Edge lists: `from to [weight]` on each line, or a table whose header names the columns.
//!
//! The first rows decide the delimiter and the columns. The rest is parsed in pieces, in parallel,
//! and the pieces' ids are then numbered in order.

mod columns;
mod delimiter;
mod piece;

use std::path::Path;

use memchr::memchr;
use rayon::prelude::*;

use self::columns::Columns;
use self::piece::Piece;
use crate::error::{ErrorKind, Fault, Result, shown};
use crate::ids::{Id, Listed};
use crate::number::Decimals;
use crate::table::{BadRow, Delimiter, Rows};
use crate::text::{Text, line_end};
use crate::{DecimalMark, GraphData, Ids, ReadOptions};

const PIECE_BYTES: usize = 256 << 10;

/// The vertices in the `.v` file beside a `.e` file, if there is one.
pub(crate) fn vertices_beside(path: &Path) -> Result<Option<Listed>> {
    let unpacked = if path.extension().is_some_and(|extension| extension == "gz") {
        path.with_extension("")
    } else {
        path.into()
    };
    let beside = ["v", "v.gz"]
        .map(|extension| unpacked.with_extension(extension))
        .into_iter()
        .find(|path| path.exists());
    let (Some(path), Some("e")) = (beside, unpacked.extension().and_then(|extension| extension.to_str()))
    else {
        return Ok(None);
    };
    let mut text = Text::open(&path)?;
    let mut listed = Listed::default();
    while let Some(mut line) = text.content(b"#%")? {
        // Further words are the vertex's properties.
        let word = line.required("a vertex")?;
        let id = Id::of_cell(word).map_err(|fault| line.place(fault))?;
        if listed.find(id).is_some() {
            return Err(line.malformed(format!("vertex {} is listed twice", shown(word))));
        }
        listed.add(id).map_err(|fault| line.place(fault))?;
    }
    Ok(Some(listed))
}

pub(crate) fn read(text: &mut Text<'_>, listed: Option<Listed>, options: &ReadOptions) -> Result<GraphData> {
    let Some(columns) = find_columns(text, options)? else {
        let no_edges = || text.file_error(ErrorKind::Truncated, "the file has no edges");
        return listed.map(|listed| GraphData::new(listed.into(), false)).ok_or_else(no_edges);
    };
    let mut reader = Reader {
        graph: GraphData::new(Ids::range(0, 0), columns.weight.is_some()),
        closed: listed.is_some(),
        listed: listed.unwrap_or_default(),
        decimals: Decimals::new(options.decimal_mark),
    };
    let name = text.name.clone();
    loop {
        let first_line = text.lines + 1;
        let block = text.block()?;
        if block.is_empty() {
            break;
        }
        let parse = |piece| Piece::parse(piece, &columns, options.decimal_mark, usize::MAX);
        let pieces: Vec<Piece<'_>> = match cut(block)[..] {
            [whole] => vec![parse(whole)],
            ref several => several.par_iter().copied().map(parse).collect(),
        };
        let (mut bytes, mut lines, mut unclosed) = (0, 0, false);
        for piece in pieces {
            let line = first_line + lines;
            (bytes, lines, unclosed) = (bytes + piece.bytes, lines + piece.lines, piece.unclosed);
            reader.add(piece, line, &columns).map_err(|(line, fault)| fault.at(&name, line))?;
        }
        text.consume(bytes, lines);
        if unclosed && !text.extend()? {
            return Err(Fault::from(BadRow::Unclosed).at(&name, text.lines + 1));
        }
    }

    let Reader { mut graph, listed, decimals, .. } = reader;
    let usual =
        if columns.delimiter == Delimiter::Byte(b';') { DecimalMark::Comma } else { DecimalMark::Point };
    decimals.verdict(usual).map_err(|(line, fault)| fault.at(&name, line))?;
    graph.ids = listed.into();
    if graph.ids.is_empty() {
        return Err(text.file_error(ErrorKind::Truncated, "the file has a header but no edges"));
    }
    graph.notes = columns.notes;
    Ok(graph)
}

/// Reads up to the first edge, and returns nothing if the file has only comments.
fn find_columns(text: &mut Text<'_>, options: &ReadOptions) -> Result<Option<Columns>> {
    let name = text.name.clone();
    loop {
        let first_line = text.lines + 1;
        let block = text.block()?;
        let mut rows = Rows::new(block, Delimiter::Spaces);
        if matches!(rows.next(&mut Vec::new()), Ok(false)) {
            let (bytes, lines) = (rows.position, rows.lines);
            if bytes == 0 {
                return Ok(None);
            }
            text.consume(bytes, lines);
            continue;
        }
        let found = Columns::find(block, &name, options)
            .map_err(|(lines, fault)| fault.at(&name, first_line + lines))?;
        text.consume(found.bytes_before, found.lines_before);
        return Ok(Some(found));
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

struct Reader {
    graph: GraphData,
    listed: Listed,
    /// Whether a `.v` file listed all the vertices.
    closed: bool,
    decimals: Decimals,
}

impl Reader {
    fn add(&mut self, mut piece: Piece<'_>, first_line: u64, columns: &Columns) -> Result<(), (u64, Fault)> {
        // Each of the piece's texts is looked up once.
        let mut of_texts = vec![None; piece.texts.len()];
        for (index, ends) in piece.ends.iter().enumerate() {
            let mut vertex = |end| match piece.id(end) {
                (id, None) => self.vertex(id),
                (id, Some(text)) => of_texts[text]
                    .map_or_else(|| self.vertex(id).map(|vertex| *of_texts[text].insert(vertex)), Ok),
            };
            let edge = vertex(ends[0]).and_then(|from| Ok([from, vertex(ends[1])?]));
            let added = edge.and_then(|edge| self.graph.push(edge, None));
            added.map_err(|fault| (first_line + piece.line_of(index, columns), fault))?;
        }
        if let Some(fault) = piece.fault.take() {
            return Err((first_line + piece.lines, fault));
        }
        if let Some(weights) = &mut self.graph.weights {
            weights.append(piece.weights);
        }
        self.decimals.merge(piece.decimals, first_line);
        Ok(())
    }

    #[inline]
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
