//! `t n m`, then `v id label degree` for each vertex and `e u v` for each undirected edge.

use crate::error::{Fault, Result, shown};
use crate::text::Text;
use crate::{GraphData, Ids};

pub(crate) fn read(text: &mut Text<'_>) -> Result<GraphData> {
    let Some(mut line) = text.content(b"#%")? else {
        return Err(text.truncated("the line `t VERTICES EDGES`"));
    };
    if !matches!(line.word(), Some(b"t" | b"T")) {
        return Err(line.malformed("the line `t VERTICES EDGES` must come first"));
    }
    let (vertices, edges) = (line.vertex_count()?, line.edge_count()?);
    line.finish()?;

    let mut graph = GraphData::new(Ids::range(0, vertices), false);
    let mut labels = Vec::new();
    while let Some(mut line) = text.content(b"#%")? {
        // What ends a line is not needed: a vertex's degree, or an edge's label.
        let last = match line.required("the kind of line")? {
            b"v" | b"V" => {
                line.require_room("vertices", labels.len(), vertices)?;
                let (vertex, label) =
                    (line.vertex(0, vertices)?, line.at_most("the label", u32::MAX as usize)?);
                labels.push((vertex, line.number, label as u32));
                "the degree"
            }
            b"e" | b"E" => {
                line.require_room("edges", graph.edges.len(), edges)?;
                let edge = [line.vertex(0, vertices)?, line.vertex(0, vertices)?];
                graph.push(edge, None).map_err(|fault| line.place(fault))?;
                "the edge's label"
            }
            other => {
                return Err(
                    line.malformed(format!("the line must start with `v` or `e`, not {}", shown(other)))
                );
            }
        };
        if !line.is_done() {
            line.whole(last)?;
        }
        line.finish()?;
    }
    text.require_all("vertices", labels.len(), vertices)?;
    text.require_all("edges", graph.edges.len(), edges)?;

    labels.sort_unstable();
    if let Some(&[_, (vertex, line, _)]) = labels.array_windows().find(|[a, b]| a.0 == b.0) {
        return Err(Fault::malformed(format!("vertex {vertex} is listed twice")).at(&text.name, line));
    }
    graph.labels = Some(labels.into_iter().map(|(.., label)| label).collect());
    graph.mirror();
    Ok(graph)
}
