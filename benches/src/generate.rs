//! Seeded graphs. A seed gives the same graph on every machine and with any number of threads.

use rayon::prelude::*;
use tutte_io::{MAX_EDGES, MAX_VERTICES};

use crate::{Error, Result};

/// An undirected graph with weights from 1 to 255.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Generated {
    /// The vertices are `0..vertices`; some may have no edges.
    pub vertices: usize,
    /// Source, target and weight. Each edge is here both ways, one after the other.
    pub edges: Vec<[u32; 3]>,
}

/// The output of SplitMix64 (Steele, Lea and Flood, 2014) at any place in the stream of `seed`.
pub(crate) fn random(seed: u64, place: u64) -> u64 {
    let state = seed.wrapping_add(place.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let mixed = (state ^ (state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ (mixed >> 31)
}

fn both_ways(seed: u64, from: u32, to: u32) -> [[u32; 3]; 2] {
    let weight = 1 + (random(seed, u64::from(from) << 32 | u64::from(to)) % 255) as u32;
    [[from, to, weight], [to, from, weight]]
}

/// Refuses a graph that no reader would take, or whose edges this machine cannot hold.
fn check_size(vertices: u128, edges: u128) -> Result<()> {
    if vertices > MAX_VERTICES as u128 || edges > MAX_EDGES as u128 {
        let limits = format!("the limits are {MAX_VERTICES} and {MAX_EDGES}");
        return Err(Error::TooLarge(format!(
            "the graph would have {vertices} vertices and up to {edges} edges; {limits}"
        )));
    }
    require_host_memory(4 * vertices as u64 + 16 * edges as u64)
}

pub(crate) fn require_host_memory(bytes: u64) -> Result<()> {
    tutte::Device::cpu()
        .map_or(Ok(()), |host| host.require_memory(bytes))
        .map_err(|error| Error::TooLarge(error.to_string()))
}

/// A graph on 2^`scale` vertices with 16 edges for each, whose ends are drawn evenly.
pub(crate) fn uniform(scale: u32, seed: u64) -> Result<Generated> {
    let vertices = 1usize << scale;
    check_size(vertices as u128, 32 * vertices as u128)?;
    let [edge_seed, weight_seed] = [0, 2].map(|stream| random(seed, stream));
    let draw = |edge: usize| {
        let bits = random(edge_seed, edge as u64);
        both_ways(weight_seed, bits as u32 >> (32 - scale), (bits >> (64 - scale)) as u32)
    };
    Ok(Generated {
        vertices,
        edges: (0..16 * vertices).into_par_iter().map(draw).collect::<Vec<_>>().into_flattened(),
    })
}

/// The numbers below `count`, in a random order.
fn shuffled(count: u32, seed: u64) -> Vec<u32> {
    let mut ids: Vec<u32> = (0..count).collect();
    for last in (1..ids.len()).rev() {
        ids.swap(last, (random(seed, last as u64) % (last as u64 + 1)) as usize);
    }
    ids
}

/// A graph on 2^`scale` vertices in blocks of 256. Each draws 12 neighbours in its block and 4 anywhere; ids are shuffled, and loops and repeats dropped.
pub(crate) fn planted(scale: u32, seed: u64) -> Result<Generated> {
    check_size(1 << scale, 32 << scale)?;
    let [edge_seed, id_seed, weight_seed] = [0, 1, 2].map(|stream| random(seed, stream));
    let ids = shuffled(1 << scale, id_seed);
    let draw = |edge: usize| {
        let (from, anywhere) = (edge / 16, random(edge_seed, edge as u64) as usize % ids.len());
        both_ways(
            weight_seed,
            ids[from],
            ids[if edge % 16 < 12 { from / 256 * 256 + anywhere % 256 } else { anywhere }],
        )
    };
    let mut edges = (0..16 * ids.len()).into_par_iter().map(draw).collect::<Vec<_>>();
    edges.iter_mut().for_each(|ways| ways.sort_unstable());
    edges.par_sort_unstable();
    edges.dedup();
    edges.retain(|[[from, to, _], _]| from != to);
    Ok(Generated { vertices: ids.len(), edges: edges.into_flattened() })
}

/// A cube of `side`³ cells in their natural order, each joined to its six neighbours.
pub(crate) fn mesh(side: u32, seed: u64) -> Result<Generated> {
    let (vertices, weight_seed) = (side.pow(3), random(seed, 2));
    check_size(vertices.into(), 6 * u128::from(vertices))?;
    let onward = |cell: u32| {
        let steps = [1, side, side * side].into_iter().filter(move |step| cell / step % side + 1 < side);
        steps.flat_map(move |step| both_ways(weight_seed, cell, cell + step))
    };
    Ok(Generated { vertices: vertices as usize, edges: (0..vertices).flat_map(onward).collect() })
}

/// An R-MAT graph (Chakrabarti, Zhan and Faloutsos, 2004) on 2^`scale` vertices, with `edge_factor`
/// edges drawn for each: a = 0.57, b = c = 0.19, ids shuffled, loops and repeats dropped.
pub fn rmat(scale: u32, edge_factor: u32, seed: u64) -> Result<Generated> {
    let vertices = 1u128 << scale.min(64);
    check_size(vertices, 2 * vertices * u128::from(edge_factor))?;
    let [edge_seed, id_seed, weight_seed] = [0, 1, 2].map(|stream| random(seed, stream));
    let ids = shuffled(vertices as u32, id_seed);

    let [a, ab, abc] = [0.57, 0.76, 0.95].map(|share| (share * 65536.0) as u16);
    let draw = |edge: u64| {
        let (mut row, mut column, mut bits) = (0, 0, 0);
        for level in 0..u64::from(scale) {
            bits = if level % 4 == 0 { random(edge_seed, 8 * edge + level / 4) } else { bits >> 16 };
            let quadrant = [a, ab, abc].iter().filter(|&&edge| bits as u16 >= edge).count();
            (row, column) = (2 * row + quadrant / 2, 2 * column + quadrant % 2);
        }
        u64::from(ids[row].min(ids[column])) << 32 | u64::from(ids[row].max(ids[column]))
    };
    let mut pairs: Vec<u64> =
        (0..ids.len() * edge_factor as usize).into_par_iter().map(|edge| draw(edge as u64)).collect();
    pairs.par_sort_unstable();
    pairs.dedup();
    pairs.retain(|&pair| (pair >> 32) as u32 != pair as u32);
    let edges: Vec<_> =
        pairs.par_iter().map(|&pair| both_ways(weight_seed, (pair >> 32) as u32, pair as u32)).collect();
    Ok(Generated { vertices: ids.len(), edges: edges.into_flattened() })
}

/// A grid whose cell (x, y) is the vertex `y × width + x`, joined to its four neighbours.
pub fn grid(width: u32, height: u32, seed: u64) -> Result<Generated> {
    let vertices = u128::from(width) * u128::from(height);
    check_size(vertices, 4 * vertices)?;
    let weight_seed = random(seed, 2);
    let mut edges = Vec::with_capacity(4 * vertices as usize);
    for cell in 0..vertices as u32 {
        if cell % width + 1 < width {
            edges.extend(both_ways(weight_seed, cell, cell + 1));
        }
        if cell / width + 1 < height {
            edges.extend(both_ways(weight_seed, cell, cell + width));
        }
    }
    Ok(Generated { vertices: vertices as usize, edges })
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn rmat_is_simple_symmetric_skewed_and_seeded() {
        let graph = rmat(10, 16, 1).unwrap();
        let distinct: HashSet<_> = graph.edges.iter().map(|&[from, to, _]| (from, to)).collect();
        let weighted: HashSet<_> = graph.edges.iter().collect();
        assert_eq!((graph.vertices, distinct.len()), (1024, graph.edges.len()));
        for &[from, to, weight] in &graph.edges {
            assert!(
                from != to
                    && from < 1024
                    && (1..=255).contains(&weight)
                    && weighted.contains(&[to, from, weight])
            );
        }
        let greatest =
            (0..1024).map(|v| graph.edges.iter().filter(|edge| edge[0] == v).count()).max().unwrap();
        assert!(
            (19_000..23_000).contains(&graph.edges.len()) && greatest > 400,
            "{} {greatest}",
            graph.edges.len()
        );
        assert_eq!(graph, rmat(10, 16, 1).unwrap());
        assert_ne!(graph, rmat(10, 16, 2).unwrap());
    }

    #[test]
    fn a_grid_joins_four_neighbours() {
        let ends: Vec<_> =
            grid(3, 2, 1).unwrap().edges.iter().step_by(2).map(|&[from, to, _]| (from, to)).collect();
        assert_eq!(ends, [(0, 1), (0, 3), (1, 2), (1, 4), (2, 5), (3, 4), (4, 5)]);
        assert!(grid(0, 5, 1).unwrap().edges.is_empty());
    }

    #[test]
    fn sizes_past_the_limits_are_refused() {
        for refused in
            [rmat(31, 1, 1), rmat(u32::MAX, u32::MAX, 1), rmat(27, 16, 1), grid(u32::MAX, u32::MAX, 1)]
        {
            assert!(matches!(refused, Err(Error::TooLarge(_))));
        }
    }
}
