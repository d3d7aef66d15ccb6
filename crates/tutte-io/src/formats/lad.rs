//! LAD: the number of vertices, then for each its degree and its neighbours, from 0. The graph is
//! undirected, and an edge may be listed at one end or at both.

use crate::error::Result;
use crate::graph::MAX_EDGES;
use crate::text::Text;
use crate::{GraphData, Ids};

pub(crate) fn read(text: &mut Text<'_>) -> Result<GraphData> {
    let Some(mut line) = text.content(b"#%")? else {
        return Err(text.truncated("the number of vertices"));
    };
    let vertices = line.vertex_count()?;
    line.finish()?;

    let mut graph = GraphData::new(Ids::range(0, vertices), false);
    let mut listed = 0;
    while let Some(mut line) = text.content(b"#%")? {
        line.require_room("vertices", listed, vertices)?;
        let degree = line.at_most("the degree", MAX_EDGES)?;
        for found in 0..degree {
            if line.is_done() {
                return Err(line.malformed(format!("the degree is {degree}, but {found} neighbours follow")));
            }
            let (vertex, neighbour) = (listed as u32, line.vertex(0, vertices)?);
            graph
                .push([vertex.min(neighbour), vertex.max(neighbour)], None)
                .map_err(|fault| line.place(fault))?;
        }
        line.finish()?;
        listed += 1;
    }
    text.require_all("vertices", listed, vertices)?;
    graph.edges.sort_unstable();
    graph.edges.dedup();
    graph.mirror().map_err(|fault| fault.at(&text.name, None))?;
    Ok(graph)
}
