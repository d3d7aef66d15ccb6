//! DIMACS: `p sp n m` and then arcs `a from to weight`, or `p edge n m` and then undirected `e u v`.

use crate::error::{ErrorKind, Result, shown};
use crate::text::Text;
use crate::{GraphData, Ids, ReadOptions};

const COMMENTS: &[u8] = b"cC#%";

pub(crate) fn read(text: &mut Text<'_>, options: &ReadOptions) -> Result<GraphData> {
    let Some(mut line) = text.content(COMMENTS)? else {
        return Err(text.truncated("the line `p sp VERTICES ARCS`"));
    };
    if !line.word().is_some_and(|word| word.eq_ignore_ascii_case(b"p")) {
        return Err(line.malformed("the line `p sp VERTICES ARCS` must come first"));
    }
    let arcs = match &line.required("the kind of problem")?.to_ascii_lowercase()[..] {
        b"sp" => true,
        b"edge" | b"col" => false,
        other => {
            return Err(line.error(
                ErrorKind::Format,
                format!("the problem must be `sp` or `edge`, not {}", shown(other)),
            ));
        }
    };
    let (vertices, edges) = (line.vertex_count()?, line.edge_count()?);
    line.finish()?;

    let mark: &[u8] = if arcs { b"a" } else { b"e" };
    let mut graph = GraphData::new(Ids::range(1, vertices), arcs && !options.unweighted);
    while let Some(mut line) = text.content(COMMENTS)? {
        let word = line.required("the kind of line")?;
        if !word.eq_ignore_ascii_case(mark) {
            return Err(line.malformed(format!(
                "the line must start with {} or `c`, not {}",
                shown(mark),
                shown(word)
            )));
        }
        line.require_room("edges", graph.edges.len(), edges)?;
        let edge = [line.vertex(1, vertices)?, line.vertex(1, vertices)?];
        let weight = if arcs { line.weight(options)? } else { None };
        line.finish()?;
        graph.push(edge, weight).map_err(|fault| line.place(fault))?;
    }
    text.require_all("edges", graph.edges.len(), edges)?;
    if !arcs {
        graph.mirror().map_err(|fault| fault.at(&text.name, None))?;
    }
    Ok(graph)
}
