//! Matrix Market's coordinate format. Entry (i, j) is an edge from i to j, even if it stores zero.

use crate::error::{ErrorKind, Result, shown};
use crate::line::Line;
use crate::text::Text;
use crate::{GraphData, Ids, ReadOptions};

struct Banner {
    /// The numbers after an entry's row and column.
    values: usize,
    symmetric: bool,
}

/// The first line's layout, field and symmetry, in lower case.
pub(crate) fn banner_words(line: &mut Line<'_>) -> Result<[Vec<u8>; 3]> {
    let words: Vec<Vec<u8>> =
        std::iter::from_fn(|| line.word()).take(6).map(<[u8]>::to_ascii_lowercase).collect();
    let words: Vec<&[u8]> = words.iter().map(Vec::as_slice).collect();
    let [b"%%matrixmarket" | b"%matrixmarket", b"matrix", layout, field, symmetry] = words[..] else {
        return Err(
            line.malformed("the first line must be like `%%MatrixMarket matrix coordinate real general`")
        );
    };
    Ok([layout, field, symmetry].map(<[u8]>::to_vec))
}

fn banner(mut line: Line<'_>, unweighted: bool) -> Result<Banner> {
    let words = banner_words(&mut line)?;
    let [layout, field, symmetry] = words.each_ref().map(Vec::as_slice);
    let refuse = |cause: String| Err(line.error(ErrorKind::Format, cause));
    if layout != b"coordinate" {
        return refuse(format!(
            "a matrix in {} layout does not say which entries are edges; save it in `coordinate` layout",
            shown(layout)
        ));
    }
    let values = match field {
        b"pattern" => 0,
        b"real" | b"double" | b"integer" | b"unsigned-integer" => 1,
        b"complex" if unweighted => 2,
        b"complex" => {
            return refuse("complex values cannot be weights; --unweighted ignores them".to_owned());
        }
        other => return refuse(format!("{} is not a Matrix Market field", shown(other))),
    };
    let symmetric = match symmetry {
        b"general" => false,
        b"skew-symmetric" if values > 0 && !unweighted => {
            return Err(line.error(
                ErrorKind::Weight,
                "a skew-symmetric matrix has negative weights; --unweighted ignores them",
            ));
        }
        b"symmetric" | b"hermitian" | b"skew-symmetric" => true,
        other => return refuse(format!("{} is not a Matrix Market symmetry", shown(other))),
    };
    Ok(Banner { values, symmetric })
}

pub(crate) fn read(text: &mut Text<'_>, options: &ReadOptions) -> Result<GraphData> {
    let Some(line) = text.content(b"")? else {
        return Err(text.truncated("the `%%MatrixMarket` line"));
    };
    let Banner { values, symmetric } = banner(line, options.unweighted)?;
    let Some(mut line) = text.content(b"%")? else {
        return Err(text.truncated("the line of sizes"));
    };
    let (rows, columns, entries) = (line.vertex_count()?, line.vertex_count()?, line.edge_count()?);
    line.finish()?;
    if rows != columns {
        return Err(line.error(
            ErrorKind::Format,
            format!("the matrix is {rows} × {columns}, but a graph's must be square"),
        ));
    }

    let mut graph = GraphData::new(Ids::range(1, rows), values == 1 && !options.unweighted);
    let mut triangles = [false; 2];
    while let Some(mut line) = text.content(b"%")? {
        line.require_room("entries", graph.edges.len(), entries)?;
        let edge = [line.vertex(1, rows)?, line.vertex(1, rows)?];
        let weight = (0..values).try_fold(None, |_, _| line.weight(options))?;
        line.finish()?;
        triangles[usize::from(edge[0] < edge[1])] |= edge[0] != edge[1];
        if symmetric && triangles == [true; 2] && !options.undirected {
            let cause = "a symmetric matrix lists one triangle, but this has entries in both; mark it `general` if it \
                         lists every edge both ways, or say --undirected if it lists each once";
            return Err(line.error(ErrorKind::Ambiguous, cause));
        }
        graph.push(edge, weight).map_err(|fault| line.place(fault))?;
    }
    text.require_all("entries", graph.edges.len(), entries)?;
    if symmetric {
        graph.mirror().map_err(|fault| fault.at(&text.name, None))?;
    }
    Ok(graph)
}
