//! Enumerates a pattern's automorphisms (symmetries) as *orders*: permutations of a match's columns. A search finds
//! each subgraph once, and a list of mappings repeats it in every order.
//!
//! Each symmetry is one product of a *transversal* for each level: a symmetry that fixes the earlier levels, for each
//! place in that level's orbit.

use std::ops::Range;

use super::symmetry::Symmetry;

pub(super) struct Orders {
    /// Column permutations by level, last level first. Levels are left out once the count passes 2⁶⁴, which no list of
    /// matches reaches.
    transversals: Vec<Vec<Vec<u32>>>,
    columns: usize,
}

impl Orders {
    /// Without a `symmetry`, the only order is the identity.
    pub fn new(order: &[usize], symmetry: Option<&Symmetry>) -> Self {
        let mut orders = Self { transversals: Vec::new(), columns: order.len() };
        let Some(symmetry) = symmetry else { return orders };
        for level in (0..order.len()).rev().filter(|&level| symmetry.orbits[level] > 1) {
            if orders.count() > u64::MAX.into() {
                break;
            }
            let fixes_earlier = |images: &&Vec<usize>| images[..level].iter().copied().eq(0..level);
            let generators: Vec<_> = symmetry.generators.iter().take_while(fixes_earlier).collect();
            let mut reached = vec![Vec::from_iter(0..order.len())];
            for known in 0..symmetry.orbits[level] {
                for images in &generators {
                    if reached.iter().all(|other| other[level] != images[reached[known][level]]) {
                        reached.push(reached[known].iter().map(|&image| images[image]).collect());
                    }
                }
            }
            let by_column = |images: &Vec<usize>| {
                let mut columns = vec![0; order.len()];
                order.iter().zip(images).for_each(|(&column, &image)| columns[column] = order[image] as u32);
                columns
            };
            orders.transversals.push(reached.iter().map(by_column).collect());
        }
        orders
    }

    pub fn count(&self) -> u128 {
        self.transversals.iter().map(|transversal| transversal.len() as u128).product()
    }

    /// The orders with these numbers, concatenated. Each gives the source column of every output column.
    pub fn table(&self, numbers: Range<u128>) -> Vec<u32> {
        let mut table = Vec::new();
        for mut number in numbers {
            let start = table.len();
            table.extend(0..self.columns as u32);
            for transversal in &self.transversals {
                let columns = &transversal[(number % transversal.len() as u128) as usize];
                table[start..].iter_mut().for_each(|column| *column = columns[*column as usize]);
                number /= transversal.len() as u128;
            }
        }
        table
    }
}
