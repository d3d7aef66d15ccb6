//! A graph or a grid as a search's kernels see it.

use std::f64::consts::SQRT_2;
use std::marker::PhantomData;

use cubecl::prelude::Int;
use tutte_kernels::algorithms::distances::edges::{EdgeLayout, SearchEdgesLaunch};
use tutte_kernels::algorithms::distances::heuristic::{Estimate, HeuristicLaunch};
use tutte_kernels::algorithms::distances::{CeilingsLaunch, Length, SearchInputsLaunch};
use tutte_kernels::graph::grid;

use super::keys::{Distance, Metric, weights_as};
use crate::device::{Buffer, Portable, run};
use crate::ops::{Csr, csr_arg, filled, find};
use crate::tensor::View;
use crate::{Device, ElementType, Error, Graph, Grid, Neighbours, Result};

/// The graph that a search runs on: edges with keys as weights, the metric, the limit and the heuristic.
#[derive(Clone)]
pub(crate) struct SearchGraph {
    /// Laid out as in [`SearchEdges`](tutte_kernels::algorithms::distances::edges::SearchEdges).
    pub offsets: Buffer,
    pub targets: Buffer,
    pub(super) weights: Option<Buffer>,
    pub layout: EdgeLayout,
    pub vertices: usize,
    /// The number of edges; for a grid, an upper bound.
    pub edges: usize,
    pub metric: Metric,
    pub limit: u64,
    /// The initial delta: the width of the first bucket.
    pub first_delta: u64,
    pub heuristic: Heuristic,
}

/// The fields of the kernels' [`Heuristic`](tutte_kernels::algorithms::distances::heuristic::Heuristic).
#[derive(Clone)]
pub(crate) struct Heuristic {
    pub estimate: Estimate,
    pub words: Option<Buffer>,
    pub stride: usize,
    pub scale: f32,
    pub drift: f32,
}

impl Heuristic {
    pub const NONE: Self = Self { estimate: Estimate::None, words: None, stride: 0, scale: 0.0, drift: 0.0 };
}

/// Weights as keys of `D`, and the initial delta. They are cached on their graph or grid.
struct CachedWeights<D>(Buffer, u64, PhantomData<D>);

impl<D: Distance> CachedWeights<D> {
    /// The initial delta is a typical weight, the median of a sample, times `sparseness`. A mean would let one huge
    /// weight, even out of reach, turn the whole search into a single bucket.
    fn new(weights: Buffer, sparseness: f64, metric: Metric) -> Result<Self> {
        const SAMPLE: usize = 1024;
        // An odd stride samples both directions of edges that are stored in pairs.
        let stride = (weights.len() / SAMPLE) | 1;
        let mut sample =
            View::strided(&weights, 0, weights.len().div_ceil(stride), stride).pack()?.to_f64()?;
        sample.retain(|&weight| weight > 0.0 && weight.is_finite());
        sample.sort_by(f64::total_cmp);
        let typical = sample.get(sample.len() / 2).copied().unwrap_or(1.0);
        let delta = D::saturating_from(typical * sparseness).key().clamp(1, metric.unreached - 1);
        Ok(Self(weights.reinterpreted(metric.key), delta, PhantomData))
    }
}

impl SearchGraph {
    pub fn hops(Csr { offsets, targets, .. }: Csr, limit: u64) -> Self {
        Self {
            vertices: offsets.len() - 1,
            edges: targets.len(),
            offsets,
            targets,
            weights: None,
            layout: EdgeLayout::Rows,
            metric: Metric::HOPS,
            limit,
            first_delta: 1,
            heuristic: Heuristic::NONE,
        }
    }

    /// For a graph that is searched once, whose weights are u32 or u64, or absent. Distances have their type.
    pub fn whole(graph: &Csr, limit: u64) -> Result<Self> {
        let unweighted = Self::hops(graph.clone(), limit);
        let Some(weights) = graph.weights.clone() else { return Ok(unweighted) };
        fn of<D: Distance>(unweighted: SearchGraph, weights: Buffer) -> Result<SearchGraph> {
            let metric = Metric::of::<D>(weights.device(), Some(D::TYPE))?;
            let CachedWeights(weights, first_delta, _) =
                CachedWeights::<D>::new(weights, unweighted.sparseness(), metric)?;
            Ok(SearchGraph { weights: Some(weights), metric, first_delta, ..unweighted })
        }
        if weights.element() == ElementType::U32 {
            of::<u32>(unweighted, weights)
        } else {
            of::<u64>(unweighted, weights)
        }
    }

    /// One over the mean degree. A typical weight times this is near the best delta, which then adapts.
    fn sparseness(&self) -> f64 {
        (self.vertices as f64 / self.edges.max(1) as f64).min(1.0)
    }

    /// `limit` is the key of the greatest distance wanted, in `D`.
    pub fn of_graph<D: Distance>(graph: &Graph, limit: u64) -> Result<Self> {
        let metric = Metric::of::<D>(graph.device(), graph.weight_type())?;
        let unweighted = Self::hops(graph.csr().clone(), metric.limit::<D>(limit));
        let Some(weights) = &graph.csr().weights else {
            return Ok(unweighted);
        };
        let sparseness = unweighted.sparseness();
        let kept =
            graph.derive(|_| CachedWeights::<D>::new(weights_as::<D>(weights)?, sparseness, metric))?;
        Ok(Self { weights: Some(kept.0.clone()), metric, first_delta: kept.1, ..unweighted })
    }

    pub fn of_grid<D: Distance>(grid: &Grid, limit: u64, reversed: bool) -> Result<Self> {
        let (device, cells) = (grid.device(), grid.costs.len());
        let metric = Metric::of::<D>(device, Some(grid.costs.element()))?;
        let diagonals = grid.neighbours() == Neighbours::Eight;
        if diagonals && metric.length != Length::Real {
            let what = "on a grid with diagonals, the distances";
            return Err(Error::WrongType { what, expected: ElementType::F32, found: D::TYPE });
        }
        let kept = grid.derived.get(device, || {
            let costs = weights_as::<D>(&grid.costs)?;
            if !diagonals {
                return CachedWeights::<D>::new(costs, 1.0, metric);
            }
            let (weights, factor) = (Buffer::new(device, D::TYPE, 2 * cells)?, D::TYPE.scalar(SQRT_2));
            run!(
                device,
                costs.tiles(),
                grid::add_diagonals(costs.arg(), factor, weights.arg(), device.shape(), costs.storage())
            )?;
            CachedWeights::<D>::new(weights, 1.0, metric)
        })?;
        Ok(Self {
            offsets: grid.moves.clone(),
            targets: grid.steps.clone(),
            weights: Some(kept.0.clone()),
            layout: EdgeLayout::Cells { diagonals, reversed },
            vertices: cells,
            edges: cells * if diagonals { 8 } else { 4 },
            metric,
            limit: metric.limit::<D>(limit),
            first_delta: kept.1,
            heuristic: Heuristic::NONE,
        })
    }

    pub fn device(&self) -> &Device {
        self.offsets.device()
    }

    /// A graph's rows, with keys as weights.
    pub fn csr(&self) -> Csr {
        Csr { offsets: self.offsets.clone(), targets: self.targets.clone(), weights: self.weights.clone() }
    }

    /// Whether the device can take an atomic minimum of keys.
    pub fn has_atomics(&self) -> bool {
        !self.metric.is_wide() || self.device().limits().wide_atomics
    }

    pub fn edges_arg<K: Int>(&self) -> SearchEdgesLaunch<K, Portable> {
        let csr = csr_arg(&self.offsets, &self.targets, self.weights.as_ref());
        SearchEdgesLaunch::new(csr, self.metric.length, self.layout)
    }

    pub fn ceilings(&self) -> CeilingsLaunch<Portable> {
        CeilingsLaunch::new(self.metric.too_far(), self.metric.scalar(self.limit))
    }

    pub fn inputs<K: Int>(&self) -> SearchInputsLaunch<K, Portable> {
        let Heuristic { estimate, words, stride, scale, drift } = &self.heuristic;
        let words = words.as_ref().map_or_else(|| self.offsets.empty_arg(), Buffer::arg);
        let heuristic =
            HeuristicLaunch::new(words, *stride as u32, *scale, *drift, *estimate, self.metric.is_wide());
        SearchInputsLaunch::new(self.edges_arg(), heuristic, self.ceilings())
    }

    /// `len` keys, all unreached.
    pub fn unreached_keys(&self, len: usize) -> Result<Buffer> {
        filled(self.device(), self.metric.key, len, self.metric.unreached)
    }

    /// The position of the first saturated key, whose distance the type cannot hold.
    pub fn first_too_far(&self, keys: &Buffer) -> Result<Option<usize>> {
        if self.metric.length == Length::Hop { Ok(None) } else { find(keys, self.metric.unreached - 1) }
    }
}
