//! `t n m`, then `v id label degree` for each vertex and `e u v [label]` for each undirected edge.

use crate::error::{Fault, Result, shown};
use crate::text::Text;
use crate::{GraphData, Ids, Labelling};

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
    let (mut labels, mut edge_labels) = (Vec::new(), Labelling::default());
    while let Some(mut line) = text.content(b"#%")? {
        match line.required("the kind of line")? {
            b"v" | b"V" => {
                line.require_room("vertices", labels.len(), vertices)?;
                let (vertex, label) =
                    (line.vertex(0, vertices)?, line.at_most("the label", u32::MAX as usize)?);
                labels.push((vertex, line.number, label as u32));
                if !line.is_done() {
                    line.whole("the degree")?;
                }
            }
            b"e" | b"E" => {
                line.require_room("edges", graph.edges.len(), edges)?;
                let edge = [line.vertex(0, vertices)?, line.vertex(0, vertices)?];
                graph.push(edge, None).map_err(|fault| line.place(fault))?;
                let label = (!line.is_done()).then(|| line.whole("the edge's label")).transpose()?;
                let label = label.map(|label| label.to_string()).unwrap_or_default();
                edge_labels.push(&label);
            }
            other => {
                return Err(
                    line.malformed(format!("the line must start with `v` or `e`, not {}", shown(other)))
                );
            }
        }
        line.finish()?;
    }
    text.require_all("vertices", labels.len(), vertices)?;
    text.require_all("edges", graph.edges.len(), edges)?;

    labels.sort_unstable();
    if let Some(&[_, (vertex, line, _)]) = labels.array_windows().find(|[a, b]| a.0 == b.0) {
        return Err(Fault::malformed(format!("vertex {vertex} is listed twice")).at(&text.name, line));
    }
    let mut labelling = Labelling::blank(vertices);
    for (vertex, _, label) in labels {
        labelling.set(vertex as usize, &label.to_string());
    }
    (graph.labels, graph.edge_labels) = (Some(labelling), edge_labels.unless_blank());
    graph.mirror().map_err(|fault| fault.at(&text.name, None))?;
    Ok(graph)
}
