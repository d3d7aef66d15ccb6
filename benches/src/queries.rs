//! Labelled queries, made as is usual for subgraph matching: the subgraphs that random walks induce.

use crate::counts::Lists;
use crate::generate::random;

/// A pattern whose vertices are in the order of its walk, so each is joined to an earlier one.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Query {
    /// Each vertex's label.
    pub labels: Vec<u32>,
    /// Each undirected edge, once.
    pub edges: Vec<[u32; 2]>,
}

/// Labels for a graph's vertices, and queries that it has matches for.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Queries {
    /// Each vertex's label.
    pub labels: Vec<u32>,
    /// The patterns.
    pub queries: Vec<Query>,
}

const VERTICES: usize = 12;

/// A query has at least so many edges, which is an average degree of three. Sparser ones are nearly trees,
/// and have more matches than any program could check.
const EDGES: usize = 18;

/// `count` queries on a graph whose vertices have one of so many `kinds` of label, drawn evenly.
pub(crate) fn queries(lists: &Lists, kinds: u32, count: usize, seed: u64) -> Queries {
    let mut draws = 0;
    let mut below = |limit: usize| {
        draws += 1;
        (random(!seed, draws) % limit as u64) as usize
    };
    let labels: Vec<u32> = lists.iter().map(|_| below(kinds as usize) as u32).collect();
    let walk = || {
        let (mut here, mut seen) = (below(lists.len()) as u32, Vec::new());
        // A walk in a small component is given up.
        for _ in 0..4 * VERTICES {
            let list = &lists[here as usize];
            here = *list.get(below(list.len().max(1)))?;
            if seen.len() < VERTICES && !seen.contains(&here) {
                seen.push(here);
            }
        }
        let pairs = (0..seen.len() as u32).flat_map(|to| (0..to).map(move |from| [from, to]));
        let is_edge = |&[from, to]: &[u32; 2]| {
            lists[seen[from as usize] as usize].binary_search(&seen[to as usize]).is_ok()
        };
        let edges: Vec<_> = pairs.filter(is_edge).collect();
        let labels = seen.iter().map(|&vertex| labels[vertex as usize]).collect();
        (seen.len() == VERTICES && edges.len() >= EDGES).then_some(Query { labels, edges })
    };
    let queries = std::iter::repeat_with(walk).flatten().take(count).collect();
    Queries { labels, queries }
}
