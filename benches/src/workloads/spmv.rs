//! The plus-times product of a weighted graph and a vector of f32, both in their own order.

use std::sync::Arc;

use rayon::prelude::*;
use tutte::{Device, Graph, PlusTimes, Tensor};

use super::load::{described, load, shared_rmat};
use super::{Job, Prepared, SEED, Size};
use crate::generate::{mesh, random, uniform};
use crate::{Result, grid};

/// The products of one run, which waits for the device only once.
const PRODUCTS: u32 = 20;

#[derive(Clone, Copy)]
pub(super) enum Matrix {
    Rmat,
    Uniform,
    Mesh,
    Grid,
}

struct Product {
    graph: Graph,
    x: Tensor<f32>,
    y: Option<Tensor<f32>>,
}

impl Job for Product {
    fn run(&mut self) -> Result<()> {
        for _ in 0..PRODUCTS {
            self.y = None;
            self.y = Some(self.graph.spmv(PlusTimes, &self.x, None)?);
        }
        Ok(())
    }

    fn check(&self) -> Result<bool> {
        let (Some(y), Some(weights)) = (&self.y, self.graph.weights::<u32>()?) else {
            return Ok(false);
        };
        let (offsets, targets) = (self.graph.offsets()?.to_vec()?, self.graph.targets()?.to_vec()?);
        let (weights, x, y) = (weights.to_vec()?, self.x.to_vec()?, y.to_vec()?);
        let term =
            |edge: u32| f64::from(weights[edge as usize]) * f64::from(x[targets[edge as usize] as usize]);
        Ok(y.len() == x.len()
            && offsets.par_windows(2).zip(y).all(|(row, found)| {
                let sum: f64 = (row[0]..row[1]).map(term).sum();
                (f64::from(found) - sum).abs() <= 1e-5 * sum
            }))
    }

    /// The graph, and both vectors.
    fn traffic(&self) -> Option<u64> {
        Some(self.graph.bytes() + 8 * self.x.len() as u64)
    }
}

pub(super) fn prepare(device: &Device, size: Size, matrix: Matrix) -> Result<Prepared> {
    let scale = size.bits([10, 19, 22]);
    let [cube, square] =
        [size.root(3, [10, 80, 160]), size.root(2, [32, 1024, 4096])].map(|side| side as u32);
    let (name, generated) = match matrix {
        Matrix::Rmat => (format!("R-MAT {scale}"), shared_rmat(scale)?),
        Matrix::Uniform => (format!("uniform {scale}"), Arc::new(uniform(scale, SEED)?)),
        Matrix::Mesh => (format!("mesh {cube}³"), Arc::new(mesh(cube, SEED)?)),
        Matrix::Grid => (format!("grid {square} × {square}"), Arc::new(grid(square, square, SEED)?)),
    };
    let first_call = |graph: &Graph| {
        Ok(graph.spmv(PlusTimes, &Tensor::<f32>::zeros(device, &[graph.vertex_count()])?, None).map(drop)?)
    };
    let (graph, once) = load(device, &generated, true, first_call)?;
    let x: Vec<f32> =
        (0..graph.vertex_count() as u64).map(|place| (random(SEED, place) >> 40) as f32).collect();
    let (input, x) = (described(&name, &graph), Tensor::from_slice(device, &x)?);
    Ok(Prepared { units: PRODUCTS, once, ..Prepared::new(device, Product { graph, x, y: None }, input) })
}
