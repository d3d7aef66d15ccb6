//! METIS: `n m [fmt [ncon]]`, then a line of neighbours for each vertex. An empty line is a vertex
//! with none, and each edge is listed at both its ends.

use crate::error::{ErrorKind, Fault, Result, shown, try_push};
use crate::line::Line;
use crate::text::Text;
use crate::{GraphData, Ids, ReadOptions};

struct Header {
    vertices: usize,
    edges: usize,
    /// The numbers that start each line: the vertex's size and weights.
    leading: u64,
    edge_weights: bool,
}

fn header(mut line: Line<'_>) -> Result<Header> {
    let (vertices, edges) = (line.vertex_count(), line.edge_count());
    let vertices = vertices.map_err(|mut error| {
        if error.cause.ends_with("`t`") {
            error.cause += "; for a file that starts `t n m`, say --format labelled";
        }
        error
    })?;
    let flags = line.word().unwrap_or(b"0");
    if flags.len() > 3 || !flags.iter().all(|flag| b"01".contains(flag)) {
        return Err(line.malformed(format!(
            "the header's third field must be up to three binary digits, not {}",
            shown(flags)
        )));
    }
    let flag = |place: usize| flags.iter().rev().nth(place) == Some(&b'1');
    let vertex_weights = if line.is_done() { 1 } else { line.whole("the number of vertex weights")?.max(1) };
    line.finish()?;
    let leading = u64::from(flag(2)) + u64::from(flag(1)) * vertex_weights;
    Ok(Header { vertices, edges: edges?, leading, edge_weights: flag(0) })
}

pub(crate) fn read(text: &mut Text<'_>, options: &ReadOptions) -> Result<GraphData> {
    let Some(line) = text.content(b"%")? else {
        return Err(text.truncated("the header"));
    };
    let Header { vertices, edges, leading, edge_weights } = header(line)?;
    let header_line = text.lines;
    let mut graph = GraphData::new(Ids::range(1, vertices), edge_weights && !options.unweighted);
    graph.directed = false;
    let mut lines = Vec::new();
    let skips_blanks = |found: usize| found == vertices || leading > 0;
    while let Some(mut line) =
        text.line_unless(|first| first.map_or(skips_blanks(lines.len()), |first| first == b'%'))?
    {
        line.require_room("lines of neighbours (an empty one counts)", lines.len(), vertices)?;
        (0..leading).try_for_each(|_| line.whole("the vertex's weight").map(drop))?;
        while !line.is_done() {
            let neighbour = line.vertex(1, vertices)?;
            let weight = if edge_weights { line.weight(options)? } else { None };
            graph.push([lines.len() as u32, neighbour], weight).map_err(|fault| line.place(fault))?;
        }
        try_push(&mut lines, line.number).map_err(|fault| line.place(fault))?;
    }

    let loops = graph.edges.iter().filter(|[from, to]| from == to).count();
    let complete = [graph.edges.len(), graph.edges.len() + loops].contains(&(2 * edges));
    // A last vertex with no neighbours has an empty line, which a file with no final newline lacks.
    text.require_all("vertices", lines.len() + usize::from(complete && leading == 0), vertices)?;
    if let Some([from, to]) = one_way_edge(&graph) {
        let cause = format!(
            "vertex {} lists {}, which does not list it back as often or with the same weight",
            from + 1,
            to + 1
        );
        return Err(Fault::malformed(cause).at(&text.name, lines[from as usize]));
    }
    if !complete {
        let cause =
            format!("the header declares {edges} edges, but {} are listed", (graph.edges.len() + loops) / 2);
        return Err(Fault(ErrorKind::Malformed, cause).at(&text.name, header_line));
    }
    Ok(graph)
}

/// An edge that its target does not list in return.
fn one_way_edge(graph: &GraphData) -> Option<[u32; 2]> {
    let weight = |edge| graph.weights.as_ref().map_or(0, |weights| weights.get(edge).real().to_bits());
    let sorted = |upward: bool| {
        let edges =
            graph.edges.iter().enumerate().filter(|(_, [from, to])| from != to && (from < to) == upward);
        let mut keys: Vec<_> =
            edges.map(|(edge, &[from, to])| (from.min(to), from.max(to), weight(edge))).collect();
        keys.sort_unstable();
        keys
    };
    let (up, down) = (sorted(true), sorted(false));
    let same = up.iter().zip(&down).take_while(|(up, down)| up == down).count();
    match (up.get(same), down.get(same)) {
        (Some(up), down) if down.is_none_or(|down| up < down) => Some([up.0, up.1]),
        (_, down) => down.map(|down| [down.1, down.0]),
    }
}
