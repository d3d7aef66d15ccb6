//! All-reduces of vectors to which every shard contributes at every vertex.

use super::Sharding;
use crate::call::Outcome;
use crate::device::Buffer;
use crate::ops::read_indices;
use crate::tensor::View;
use crate::{ElementType, Result};

impl Sharding<'_> {
    /// The sum of each own shard's vector of floats and those of all others. It is added in f64.
    pub fn sum(&mut self, mut vectors: Vec<Buffer>) -> Outcome<Buffer> {
        if self.is_whole() {
            return Ok(vectors.remove(0));
        }
        let (float, mut sums) = (vectors[0].element(), vec![0.0; self.placement.vertices()]);
        for vector in vectors {
            sums.iter_mut().zip(vector.to_f64()?).for_each(|(sum, term)| *sum += term);
        }
        self.link.all_reduce_long(&mut sums)?;
        Ok(match float {
            ElementType::F64 => Buffer::from_slice(self.home(), &sums),
            _ => Buffer::from_slice(
                self.home(),
                &Vec::from_iter(sums.iter().map(|&sum| f32::MAX.min(sum as f32))),
            ),
        }?)
    }

    /// The roundings that [`sum`](Self::sum) adds.
    pub fn sum_roundings(&self, float: ElementType) -> usize {
        let additions = self.placement.shards() - 1;
        if float == ElementType::F64 { additions } else { additions.min(1) }
    }

    /// Merges vectors of vertices by a `join` for which neither order nor repeats matter. Members pass on what they have at
    /// doubling distances (dissemination), so each sends ⌈log₂ P⌉ vectors.
    pub fn merge(
        &mut self,
        vectors: Vec<Buffer>,
        join: impl Fn(&Buffer, &Buffer) -> Result<Buffer>,
    ) -> Outcome<Buffer> {
        let (home, rank, size) = (self.home().clone(), self.placement.rank, self.placement.members());
        let mut merged = vectors[0].clone();
        for vector in vectors.into_iter().skip(1) {
            merged = join(&merged, &vector.moved_to(&home)?)?;
        }
        for distance in (0..size.next_power_of_two().ilog2()).map(|step| 1 << step) {
            let mut messages = vec![Vec::new(); size];
            messages[(rank + distance) % size] = merged.to_vec()?;
            let theirs = self.link.exchange(messages)?.swap_remove((rank + size - distance) % size);
            self.link.require_length(&theirs, merged.len())?;
            let theirs = View::vector(&Buffer::from_slice(&home, &theirs)?);
            merged = join(&merged, &read_indices("another member's vertex at", &theirs, merged.len())?.0)?;
        }
        Ok(merged)
    }
}
