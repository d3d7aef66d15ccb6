//! Operators on one long vector: a sort, the greatest hundred, and running sums.

use rayon::prelude::*;
use tutte::{Device, Element, Sorted, Tensor};

use super::{Input, Job, Prepared, SEED, Size};
use crate::Result;
use crate::generate::{random, require_host_memory};

const TOP: usize = 100;

struct Operator<T: Element, A> {
    values: Vec<T>,
    tensor: Tensor<T>,
    apply: fn(&Tensor<T>) -> tutte::Result<A>,
    is_right: fn(&[T], &A) -> Result<bool>,
    /// The bytes that any program must move for each element.
    moved: u64,
    answer: Option<A>,
}

impl<T: Element, A> Job for Operator<T, A> {
    fn run(&mut self) -> Result<()> {
        self.answer = None;
        self.answer = Some((self.apply)(&self.tensor)?);
        Ok(())
    }

    fn check(&self) -> Result<bool> {
        self.answer.as_ref().map_or(Ok(false), |answer| (self.is_right)(&self.values, answer))
    }

    fn traffic(&self) -> Option<u64> {
        Some(self.moved * self.values.len() as u64)
    }
}

fn prepare<T: Element, A: 'static>(
    device: &Device,
    size: Size,
    value: fn(u64) -> T,
    apply: fn(&Tensor<T>) -> tutte::Result<A>,
    is_right: fn(&[T], &A) -> Result<bool>,
    moved: u64,
) -> Result<Prepared> {
    let len = 1usize << size.bits([17, 23, 27]);
    require_host_memory(12 * len as u64)?;
    let values: Vec<T> = (0..len).into_par_iter().map(|place| value(random(SEED, place as u64))).collect();
    let input = Input {
        words: format!("{len} of {}", T::TYPE),
        bytes: 4 * len as u64,
        work: (len as u64, "elements"),
    };
    let tensor = Tensor::from_slice(device, &values)?;
    Ok(Prepared::new(device, Operator { values, tensor, apply, is_right, moved, answer: None }, input))
}

/// The values and their indices, if each value is the one at its index.
fn read<T: Element + PartialEq>(all: &[T], answer: &Sorted<T>) -> Result<Option<(Vec<T>, Vec<u32>)>> {
    let (values, indices) = (answer.values.to_vec()?, answer.indices.to_vec()?);
    let agree = values.par_iter().zip(&indices).all(|(value, &index)| all.get(index as usize) == Some(value));
    Ok(agree.then_some((values, indices)))
}

fn fraction(bits: u64) -> f32 {
    (bits >> 40) as f32 / (1 << 24) as f32
}

pub(super) fn sort(device: &Device, size: Size) -> Result<Prepared> {
    // Pairs that strictly ascend differ, so their indices are a permutation.
    let is_right = |all: &[i32], answer: &Sorted<i32>| {
        Ok(read(all, answer)?.is_some_and(|(values, indices)| {
            let ascends = |at: usize| (values[at - 1], indices[at - 1]) < (values[at], indices[at]);
            values.len() == all.len() && (1..values.len()).into_par_iter().all(ascends)
        }))
    };
    prepare(device, size, |bits| bits as i32, |keys| keys.sort_with_indices(0), is_right, 12)
}

pub(super) fn top_k(device: &Device, size: Size) -> Result<Prepared> {
    let is_right = |all: &[f32], answer: &Sorted<f32>| {
        Ok(read(all, answer)?.is_some_and(|(values, indices)| {
            let rank = |at: usize| (-values[at], indices[at]);
            let is_among = |&(index, value): &(usize, &f32)| (-value, index as u32) <= rank(TOP - 1);
            values.len() == TOP
                && (1..TOP).all(|at| rank(at - 1) < rank(at))
                && all.par_iter().enumerate().filter(is_among).count() == TOP
        }))
    };
    prepare(device, size, fraction, |scores| scores.top_k(0, TOP), is_right, 4)
}

pub(super) fn cumsum(device: &Device, size: Size) -> Result<Prepared> {
    let is_right = |all: &[f32], answer: &Tensor<f32>| {
        let (sums, mut total) = (answer.to_vec()?, 0.0);
        let is_near = |(&value, &sum): (&f32, &f32)| {
            total += f64::from(value);
            (f64::from(sum) - total).abs() <= 1e-5 * total
        };
        Ok(sums.len() == all.len() && all.iter().zip(&sums).all(is_near))
    };
    prepare(device, size, fraction, |terms| terms.cumsum(0), is_right, 8)
}
