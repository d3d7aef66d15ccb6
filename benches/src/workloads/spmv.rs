//! The plus-times product of a weighted graph and a vector of f32, both in their own order.

use rayon::prelude::*;
use tutte::{Device, Graph, PlusTimes, Tensor};

use super::load::{Family, described, load};
use super::{Job, Prepared, SEED, Size};
use crate::Result;
use crate::generate::random;

/// The products of one run, which waits for the device only once.
const PRODUCTS: u32 = 20;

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

pub(super) fn prepare(device: &Device, size: Size, family: Family) -> Result<Prepared> {
    let (name, generated) = family.generate(size)?;
    let first_call = |graph: &Graph| {
        Ok(graph.spmv(PlusTimes, &Tensor::<f32>::zeros(device, &[graph.vertex_count()])?, None).map(drop)?)
    };
    let (graph, once) = load(device, &generated, true, first_call)?;
    let x: Vec<f32> =
        (0..graph.vertex_count() as u64).map(|place| (random(SEED, place) >> 40) as f32).collect();
    let (input, x) = (described(&name, &graph), Tensor::from_slice(device, &x)?);
    Ok(Prepared { units: PRODUCTS, once, ..Prepared::new(device, Product { graph, x, y: None }, input) })
}
