//! Symmetry breaking: a pattern's automorphisms, as the orbits of a stabiliser chain (Grochow and Kellis, 2007).
//!
//! The *orbit* of a level is where the symmetries that fix all earlier levels can take it. Of the mappings
//! that differ by a symmetry, exactly one gives each level the greatest vertex of its orbit. Symmetries
//! are found by colour refinement with backtracking. Colours are hashes, which only guide that search:
//! every symmetry is then verified.

use std::collections::HashMap;

use super::query::Query;
use crate::call::{Call, Interruption};

pub(super) struct Symmetry {
    /// For each level, the latest earlier one whose orbit holds it. The other such levels follow from it.
    pub below: Vec<Option<usize>>,
    /// The size of each level's orbit.
    pub orbits: Vec<usize>,
    /// Generators, each as the image of every level, from those that fix the most levels to those that fix the fewest.
    /// They are a strong generating set: those that fix a prefix of the levels generate every symmetry that does.
    pub generators: Vec<Vec<usize>>,
}

impl Symmetry {
    pub fn find(query: &Query, order: &[usize], call: &Call) -> Result<Self, Interruption> {
        let (shape, levels) = (Shape::new(query, order), order.len());
        // `fixed[level]` is the colouring once all earlier levels are fixed.
        let mut fixed = vec![shape.refined((0..levels).map(|level| shape.pair(level, level)).collect())];
        for level in 0..levels {
            let last = &fixed[level];
            fixed.push(if is_shared(last, level) { shape.fixing(last, level) } else { last.clone() });
        }
        // From the last level back, so that the symmetries found so far fix all that they must.
        let mut symmetry =
            Self { below: vec![None; levels], orbits: vec![1; levels], generators: Vec::new() };
        let mut classes: Vec<usize> = (0..levels).collect();
        for level in (0..levels).rev() {
            let colours = &fixed[level];
            let mut failed: Vec<usize> = Vec::new();
            for other in (level + 1..levels).filter(|&other| colours[other] == colours[level]) {
                if failed.iter().chain([&level]).any(|&known| classes[known] == classes[other]) {
                    continue;
                }
                match shape.find_automorphism(&fixed[level + 1], &shape.fixing(colours, other), call)? {
                    Some(images) => {
                        merge(&mut classes, &images);
                        symmetry.generators.push(images);
                    }
                    None => failed.push(other),
                }
            }
            for other in (level + 1..levels).filter(|&other| classes[other] == classes[level]) {
                symmetry.below[other].get_or_insert(level);
                symmetry.orbits[level] += 1;
            }
        }
        Ok(symmetry)
    }

    /// The number of symmetries, if 64 bits hold it.
    pub fn count(&self) -> Option<u64> {
        self.orbits.iter().try_fold(1u64, |product, &orbit| product.checked_mul(orbit as u64))
    }
}

fn is_shared(colours: &[u64], level: usize) -> bool {
    colours.iter().filter(|&&colour| colour == colours[level]).count() > 1
}

fn merge(classes: &mut [usize], images: &[usize]) {
    for (level, &image) in images.iter().enumerate() {
        let (kept, lost) = (classes[level], classes[image]);
        if kept != lost {
            classes.iter_mut().filter(|class| **class == lost).for_each(|class| *class = kept);
        }
    }
}

fn mix(a: u64, b: u64) -> u64 {
    fastrand::Rng::with_seed(fastrand::Rng::with_seed(a).u64(..) ^ b).u64(..)
}

fn sorted(colours: &[u64]) -> Vec<u64> {
    let mut sorted = colours.to_vec();
    sorted.sort_unstable();
    sorted
}

/// The pattern as an adjacency matrix over levels, with a number for each kind of connection.
struct Shape {
    /// The matrix, row by row. Its diagonal encodes labels and self-loops.
    pairs: Vec<u64>,
    /// For each level, the levels whose connection to it is not of the commonest kind. Refinement needs only these.
    distinguishing: Vec<Vec<usize>>,
}

impl Shape {
    fn new(query: &Query, order: &[usize]) -> Self {
        let mut kinds = HashMap::<_, (u64, usize)>::new();
        let mut pairs = Vec::with_capacity(order.len() * order.len());
        for &from in order {
            for &to in order {
                let links: Vec<_> =
                    query.between(from, to).iter().map(|link| (link.row, link.shift)).collect();
                let next = kinds.len() as u64;
                let (kind, count) =
                    kinds.entry(((from == to).then(|| query.labels[from]), links)).or_insert((next, 0));
                *count += 1;
                pairs.push(*kind);
            }
        }
        let commonest = kinds.values().max_by_key(|&&(kind, count)| (count, kind)).map(|&(kind, _)| kind);
        let distinguishing = |row: &[u64]| (0..row.len()).filter(|&to| Some(row[to]) != commonest).collect();
        Self { distinguishing: pairs.chunks(order.len()).map(distinguishing).collect(), pairs }
    }

    fn pair(&self, from: usize, to: usize) -> u64 {
        self.pairs[from * self.distinguishing.len() + to]
    }

    /// Colour refinement: mixes the neighbours' colours into each level's until no more classes split.
    fn refined(&self, mut colours: Vec<u64>) -> Vec<u64> {
        let different = |colours: &[u64]| sorted(colours).chunk_by(u64::eq).count();
        let mut before = different(&colours);
        loop {
            let next = |(from, distinguishing): (usize, &Vec<usize>)| {
                let around = distinguishing.iter().map(|&to| mix(colours[to], self.pair(from, to)));
                mix(colours[from], around.fold(0, u64::wrapping_add))
            };
            colours = self.distinguishing.iter().enumerate().map(next).collect();
            let after = different(&colours);
            if after <= std::mem::replace(&mut before, after) {
                return colours;
            }
        }
    }

    /// Gives `level` a colour of its own, and refines the colouring.
    fn fixing(&self, colours: &[u64], level: usize) -> Vec<u64> {
        let mut colours = colours.to_vec();
        colours[level] = mix(colours[level], 1);
        self.refined(colours)
    }

    /// Searches for a symmetry that maps the colouring `left` onto the colouring `right`.
    fn find_automorphism(
        &self,
        left: &[u64],
        right: &[u64],
        call: &Call,
    ) -> Result<Option<Vec<usize>>, Interruption> {
        call.check()?;
        if sorted(left) != sorted(right) {
            return Ok(None);
        }
        // Most symmetries move few levels, so first try the one that moves the fewest.
        let levels = left.len();
        let [from, to] = [left, right].map(|colours| {
            let mut moved: Vec<_> = (0..levels).filter(|&level| left[level] != right[level]).collect();
            moved.sort_by_key(|&level| colours[level]);
            moved
        });
        let mut images: Vec<_> = (0..levels).collect();
        from.iter().zip(&to).for_each(|(&level, &image)| images[level] = image);
        let is_kept = |a: usize| (0..levels).all(|b| self.pair(a, b) == self.pair(images[a], images[b]));
        if from.iter().copied().all(is_kept) {
            return Ok(Some(images));
        }
        let Some(open) = from.iter().copied().chain(0..levels).find(|&level| is_shared(left, level)) else {
            return Ok(None);
        };
        let narrowed = self.fixing(left, open);
        for image in (0..levels).filter(|&image| right[image] == left[open]) {
            if let Some(images) = self.find_automorphism(&narrowed, &self.fixing(right, image), call)? {
                return Ok(Some(images));
            }
        }
        Ok(None)
    }
}
