//! Graphs on which parallel analyses break.

use proptest::prelude::*;
use tutte::{Element, Graph, Tensor};

use crate::support::{edge_tensor, graph_of, is_slow, noise, vector};

/// A graph as lists, with loops and parallel edges.
#[derive(Clone, Debug)]
pub struct Listed {
    pub vertices: usize,
    pub edges: Vec<[u32; 2]>,
}

impl Listed {
    pub fn of(vertices: u32, edges: impl IntoIterator<Item = [u32; 2]>) -> Self {
        Self { vertices: vertices as usize, edges: edges.into_iter().collect() }
    }

    pub fn directed(&self) -> Graph {
        graph_of(self.vertices, &self.edges, None)
    }

    pub fn undirected(&self) -> Graph {
        self.directed().undirected().unwrap()
    }

    /// With a weight for each edge, made from a fixed random number below `kinds`.
    pub fn weighted<W: Element>(&self, kinds: usize, weight: impl Fn(u32) -> W) -> Graph {
        Graph::from_weighted_edges(
            &edge_tensor(&self.edges),
            &self.weights(kinds, weight),
            Some(self.vertices),
        )
        .unwrap()
    }

    pub fn weights<W: Element>(&self, kinds: usize, weight: impl Fn(u32) -> W) -> Tensor<W> {
        vector(&Vec::from_iter((0..self.edges.len()).map(|edge| weight(noise(edge + 77, kinds)))))
    }

    /// The same graph with its vertices in a random order.
    pub fn shuffled(&self) -> Self {
        let mut names = Vec::from_iter(0..self.vertices as u32);
        names.sort_by_key(|&vertex| noise(vertex as usize, 1 << 30));
        Self { edges: self.edges.iter().map(|ends| ends.map(|end| names[end as usize])).collect(), ..*self }
    }
}

/// From sparse graphs with many components to dense ones.
pub fn random_graphs() -> impl Strategy<Value = Listed> {
    (1..60u32, prop::sample::select(&[1, 2, 3, 12][..])).prop_flat_map(|(vertices, degree)| {
        let edges = prop::collection::vec([0..vertices, 0..vertices], 0..=vertices as usize * degree);
        edges.prop_map(move |edges| Listed::of(vertices, edges))
    })
}

/// A size, which is less on a slow device.
pub fn large(size: u32) -> u32 {
    if is_slow() { size / 16 } else { size }
}

pub fn path(vertices: u32) -> Listed {
    Listed::of(vertices, (1..vertices).map(|to| [to - 1, to]))
}

pub fn star(vertices: u32) -> Listed {
    Listed::of(vertices, (0..vertices).map(|leaf| [vertices / 2, leaf]))
}

/// Directed cycles of three, each of which leads to the next if they are `chained`.
pub fn triangles(count: u32, chained: bool) -> Listed {
    let links = (3..3 * count).step_by(3).filter(|_| chained).map(|to| [to - 1, to]);
    Listed::of(3 * count, (0..3 * count).map(|from| [from, from - from % 3 + (from + 1) % 3]).chain(links))
}

pub fn grid(side: u32) -> Listed {
    let right = (0..side * side).filter(|cell| cell % side + 1 < side).map(|cell| [cell, cell + 1]);
    Listed::of(side * side, right.chain((0..side * (side - 1)).map(|cell| [cell, cell + side])))
}

/// A graph with hubs, and `degree` edges for each vertex.
pub fn skewed(vertices: u32, degree: usize) -> Listed {
    let end = |at: usize| noise(2 * at, 1 + noise(2 * at + 1, vertices as usize) as usize).pow(2) / vertices;
    Listed::of(vertices, (0..degree * vertices as usize).map(|edge| [end(2 * edge), end(2 * edge + 1)]))
        .shuffled()
}

/// Graphs of about so many vertices, and the smallest.
pub fn hard_graphs(size: u32) -> Vec<(&'static str, Listed)> {
    vec![
        ("no vertices", Listed::of(0, [])),
        ("a loop", Listed::of(1, [[0, 0]])),
        ("a pair", path(2)),
        ("no edges", Listed::of(size, [])),
        ("a path", path(size)),
        ("a shuffled path", path(size).shuffled()),
        ("a star", star(size)),
        ("triangles", triangles(size / 3, false).shuffled()),
        ("a chain of triangles", triangles(size / 3, true)),
        ("a grid", grid(size.isqrt())),
        ("hubs", skewed(size, 12)),
    ]
}

/// A copy with one element changed.
pub fn changed<T: Element>(tensor: &Tensor<T>, place: u32, value: T) -> Tensor<T> {
    tensor.scatter(0, &vector(&[place]), value).unwrap()
}
