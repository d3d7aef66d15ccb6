//! The pattern (query graph): the small graph to look for.

use crate::{Error, Result};

/// A small graph to look for in a large one. It lives on the host, and need not be connected.
///
/// A loop needs a loop in the graph. A repeated edge counts once, unless its labels differ: the graph
/// must then have an edge for each label. A vertex or an edge without a label matches any.
///
/// ```
/// use tutte::Pattern;
///
/// // A ring of three, of which the first has the label 7.
/// let ring = Pattern::directed(3, &[[0, 1], [1, 2], [2, 0]])?.vertex_labels([Some(7), None, None])?;
/// assert_eq!(ring.vertex_count(), 3);
/// # Ok::<(), tutte::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Pattern {
    pub(super) vertex_labels: Vec<Option<u32>>,
    pub(super) edges: Vec<[u32; 2]>,
    pub(super) edge_labels: Vec<Option<u32>>,
    directed: bool,
}

impl Pattern {
    /// The most vertices that a pattern may have.
    pub const MAX_VERTICES: usize = 512;

    /// The most distinct labelled edges that may meet at one vertex of a pattern.
    pub const MAX_LABELLED_EDGES: usize = 1024;

    /// A pattern on the vertices `0..vertices` whose edges go both ways.
    pub fn undirected(vertices: usize, edges: &[[u32; 2]]) -> Result<Self> {
        Self::new(vertices, edges.iter().copied(), false)
    }

    /// A pattern whose edges go from their first vertex to their second.
    pub fn directed(vertices: usize, edges: &[[u32; 2]]) -> Result<Self> {
        Self::new(vertices, edges.iter().copied(), true)
    }

    /// The complete graph on this many vertices.
    pub fn clique(vertices: usize) -> Result<Self> {
        Self::new(vertices, (0..vertices as u32).flat_map(|to| (0..to).map(move |from| [from, to])), false)
    }

    /// A ring of at least three vertices, in their order.
    pub fn cycle(vertices: usize) -> Result<Self> {
        if vertices < 3 {
            let value = vertices as f64;
            return Err(Error::BadArgument { name: "the length of a cycle", value, expected: "at least 3" });
        }
        let count = vertices as u32;
        Self::new(vertices, (0..count).map(|from| [from, (from + 1) % count]), false)
    }

    /// A path through this many vertices, in their order.
    pub fn path(vertices: usize) -> Result<Self> {
        Self::new(vertices, (1..vertices as u32).map(|to| [to - 1, to]), false)
    }

    /// A star: vertex 0 joined to each of the others. `vertices` includes the centre.
    pub fn star(vertices: usize) -> Result<Self> {
        Self::new(vertices, (1..vertices as u32).map(|to| [0, to]), false)
    }

    /// Three vertices, all joined.
    pub fn triangle() -> Self {
        Self::unlabelled(3, vec![[0, 1], [1, 2], [2, 0]], false)
    }

    /// The ring 0, 1, 2, 3 with an edge from 0 to 2.
    pub fn diamond() -> Self {
        Self::unlabelled(4, vec![[0, 1], [1, 2], [2, 3], [3, 0], [0, 2]], false)
    }

    /// The ring 0, 1, 2, 3 with a roof, 4, over 0 and 1.
    pub fn house() -> Self {
        Self::unlabelled(5, vec![[0, 1], [1, 2], [2, 3], [3, 0], [0, 4], [1, 4]], false)
    }

    /// Gives each vertex a label, or none.
    pub fn vertex_labels(self, labels: impl IntoIterator<Item: Into<Option<u32>>>) -> Result<Self> {
        let vertex_labels = one_each("the list of the pattern's vertex labels", labels, self.vertex_count())?;
        Ok(Self { vertex_labels, ..self })
    }

    /// Gives each edge a label, or none, in the order of [`edges`](Self::edges).
    pub fn edge_labels(self, labels: impl IntoIterator<Item: Into<Option<u32>>>) -> Result<Self> {
        let edge_labels = one_each("the list of the pattern's edge labels", labels, self.edges.len())?;
        let pattern = Self { edge_labels, ..self };
        let mut meeting = vec![0; pattern.vertex_count()];
        for (from, to, _) in pattern.arcs().into_iter().filter(|(.., label)| label.is_some()) {
            meeting[from] += 1;
            meeting[to] += usize::from(pattern.directed && from != to);
        }
        let most = meeting.into_iter().max().unwrap_or(0);
        Error::at_most("labelled edges at one vertex of the pattern", most, Self::MAX_LABELLED_EDGES)?;
        Ok(pattern)
    }

    /// The number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.vertex_labels.len()
    }

    /// The edges, as they were given.
    pub fn edges(&self) -> &[[u32; 2]] {
        &self.edges
    }

    /// Whether its edges have directions.
    pub fn is_directed(&self) -> bool {
        self.directed
    }

    /// Each edge with its label, sorted and without repeats, and both ways if it is undirected. An edge
    /// without a label is left out beside one that has a label, which asks for more.
    pub(super) fn arcs(&self) -> Vec<(usize, usize, Option<u32>)> {
        let mut arcs = Vec::new();
        for (&[from, to], &label) in self.edges.iter().zip(&self.edge_labels) {
            arcs.push((from as usize, to as usize, label));
            arcs.extend((!self.directed).then_some((to as usize, from as usize, label)));
        }
        arcs.sort_unstable_by(|a, b| b.cmp(a));
        arcs.dedup_by(|arc, kept| arc == kept || *arc == (kept.0, kept.1, None));
        arcs.reverse();
        arcs
    }

    fn new(vertices: usize, edges: impl Iterator<Item = [u32; 2]>, directed: bool) -> Result<Self> {
        Error::at_most("vertices in the pattern", vertices, Self::MAX_VERTICES)?;
        let within = |(position, edge): (usize, [u32; 2])| match edge[0].max(edge[1]) {
            end if (end as usize) < vertices => Ok(edge),
            end => Err(Error::OutOfRange {
                what: "an end of the pattern's edge",
                position,
                value: end.into(),
                limit: vertices as u64,
            }),
        };
        Ok(Self::unlabelled(vertices, edges.enumerate().map(within).collect::<Result<_>>()?, directed))
    }

    fn unlabelled(vertices: usize, edges: Vec<[u32; 2]>, directed: bool) -> Self {
        Self { vertex_labels: vec![None; vertices], edge_labels: vec![None; edges.len()], edges, directed }
    }
}

fn one_each(
    what: &'static str,
    labels: impl IntoIterator<Item: Into<Option<u32>>>,
    len: usize,
) -> Result<Vec<Option<u32>>> {
    let labels: Vec<_> = labels.into_iter().map(Into::into).take(len + 1).collect();
    if labels.len() != len {
        return Err(Error::Shape { what, expected: format!("[{len}]"), found: vec![labels.len()] });
    }
    Ok(labels)
}
