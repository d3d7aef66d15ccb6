//! The teleport distribution, which is also where forward walks start.

use tutte_kernels::algorithms::pagerank::walks::StartsLaunch;

use super::walk_graph::WalkGraph;
use crate::algorithms::pagerank::weight_range::WeightRange;
use crate::device::{Buffer, Portable};
use crate::ops::{gather, nonzero, read_weights};
use crate::tensor::View;
use crate::{ElementType, Result};

pub(super) struct Teleport {
    /// Each vertex's weight, unless they are all 1; and their sum.
    pub weights: Option<Buffer>,
    pub total: f64,
    /// The probability of teleporting to a vertex that is not dangling, and to one where walks start.
    pub live_share: f64,
    pub walked_share: f64,
    /// The kernels' `Starts` explains these.
    table: Buffer,
    count: usize,
}

impl Teleport {
    pub fn new(walk_graph: &WalkGraph, personalization: Option<&View>, is_reordered: bool) -> Result<Self> {
        let Some(view) = personalization else {
            let (live, total) = (&walk_graph.live.positions, walk_graph.out_weights.len() as f64);
            let (table, count) =
                (live.prefix(if is_reordered { live.len() } else { 0 }), walk_graph.storing(is_reordered));
            let (live_share, walked_share) = (live.len() as f64 / total, count as f64 / total);
            return Ok(Self { weights: None, total, live_share, walked_share, table, count });
        };
        let range = WeightRange::of(ElementType::F32);
        let weights = range.cast(&read_weights("personalization entry", view)?)?;
        let seeds = nonzero(&weights)?.positions;
        let [own, out_weights] =
            [&weights, &walk_graph.out_weights].map(|values| gather(values, &seeds)?.to_f64());
        let (own, out_weights) = (own?, out_weights?);
        let total = range.check_total("the personalization's entries", own.iter().sum())?;
        let all = seeds.to_vec::<u32>()?.into_iter().zip(own).zip(out_weights);
        let live_share = all.clone().filter(|&(_, out)| out > 0.0).map(|((_, own), _)| own / total).sum();
        let starts: Vec<_> =
            all.filter(|&(_, out)| out > 0.0 || !is_reordered).map(|(seed, _)| seed).collect();
        let table = Buffer::from_slice(walk_graph.device(), &aliases(&starts))?;
        let walked_share = if is_reordered { live_share } else { 1.0 };
        Ok(Self { weights: Some(weights), total, live_share, walked_share, table, count: starts.len() })
    }

    pub fn starts_arg(&self) -> StartsLaunch<Portable> {
        StartsLaunch::new(self.table.arg(), self.count as u32)
    }
}

/// Walker's alias table, built as Vose (1991) does.
fn aliases(seeds: &[(u32, f64)]) -> Vec<u32> {
    let mean = seeds.iter().map(|(_, weight)| weight).sum::<f64>() / seeds.len() as f64;
    let (vertices, mut shares): (Vec<u32>, Vec<f64>) =
        seeds.iter().map(|&(vertex, weight)| (vertex, weight / mean)).unzip();
    let (mut light, mut heavy): (Vec<_>, Vec<_>) = (0..seeds.len()).partition(|&at| shares[at] < 1.0);
    let mut others = vertices.clone();
    while let (Some(short), Some(&long)) = (light.pop(), heavy.last()) {
        others[short] = vertices[long];
        shares[long] -= 1.0 - shares[short];
        light.extend(heavy.pop_if(|&mut long| shares[long] < 1.0));
    }
    let stays = shares.iter().map(|share| (share * 2f64.powi(32)) as u32).collect();
    [vertices, stays, others].concat()
}

#[test]
fn an_alias_table_gives_each_seed_its_share() {
    let seeds = [(4, 1.0), (5, 6.0), (6, 0.5), (7, 2.5)];
    let (table, mut shares) = (aliases(&seeds), [0.0; 8]);
    for at in 0..4 {
        let stays = f64::from(table[4 + at]) / 2f64.powi(32);
        shares[table[at] as usize] += stays / 4.0;
        shares[table[8 + at] as usize] += (1.0 - stays) / 4.0;
    }
    assert!(
        seeds.iter().all(|&(vertex, weight)| (shares[vertex as usize] - weight / 10.0).abs() < 1e-9),
        "{shares:?}"
    );
}
