//! The answer to a sparse assignment, from the matching of the graph that was solved.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::roles::Role;
use super::{Optimum, Proof};
use crate::algorithms::assign::solve::{SolveOptions, Solved};
use crate::costs::{self, Number};
use crate::device::Buffer;
use crate::device::threads::tabulate;
use crate::{AssignStatus, Error, NO_VERTEX, Result, UNMATCHED};

/// Each place's mate and dual, worked out as they are uploaded.
pub(super) struct SparseAnswer<'a> {
    optimum: &'a Optimum,
    question: &'a SolveOptions,
    /// What is added to each place's dual, if any roles were swapped.
    shifts: Vec<Number>,
}

impl<'a> SparseAnswer<'a> {
    pub fn new(optimum: &'a Optimum, question: &'a SolveOptions) -> Self {
        Self { optimum, question, shifts: Vec::new() }
    }

    fn mate(&self, place: usize) -> i32 {
        let Optimum { pairs, oriented, matched, .. } = self.optimum;
        let mate = matched.mates.get(oriented.vertices[place] as usize);
        // An exit has no place.
        let place = mate.and_then(|&mate| oriented.places.get(mate as usize));
        place.map_or(UNMATCHED, |&place| pairs.locate(place as usize).own as i32)
    }

    /// The dual for the costs as they are minimised.
    fn dual(&self, place: usize) -> Number {
        let (vertex, zero) = (self.optimum.oriented.vertices[place], Number::zero(self.question.total));
        let own = match &self.optimum.proof {
            Proof::Duals(duals) if vertex != NO_VERTEX => duals.rounded(vertex as usize, zero),
            _ => zero,
        };
        self.shifts.get(place).map_or(own, |&shift| own + shift)
    }

    /// Joins the duals of the part whose roles were swapped with the rest. Its optional places rise, and its required ones fall, by the
    /// least that makes the pairs between the parts feasible and gives the unmatched the greatest duals.
    pub fn separate(&mut self) -> Result<()> {
        let (Optimum { pairs, roles, swapped, .. }, zero) = (self.optimum, Number::zero(self.question.total));
        let [problems, rows, _] = pairs.stacked();
        let mut shifts = vec![zero; problems];
        let mut require = |problem: usize, shift: Number| {
            if shift > shifts[problem] {
                shifts[problem] = shift;
            }
        };
        let duals = Vec::from_iter((0..roles.len()).map(|place| self.dual(place)));
        for place in (0..roles.len()).filter(|&place| roles[place] == Role::Required) {
            require(pairs.locate(place).problem, duals[place]);
        }
        let ends = pairs.rows.to_vec::<u32>()?.into_iter().zip(pairs.columns.to_vec::<u32>()?);
        for ((row, column), cost) in ends.zip(costs::download(&pairs.values)?) {
            let (row, column) = (row as usize, problems * rows + column as usize);
            if roles[row] == Role::Required && roles[column] == Role::Required {
                require(row / rows, duals[row] + duals[column] - cost.negated_if(self.question.maximize));
            }
        }
        self.shifts = vec![zero; roles.len()];
        for &place in swapped {
            self.shifts[place] =
                shifts[pairs.locate(place).problem].negated_if(roles[place] == Role::Required);
        }
        Ok(())
    }

    fn totals(&self) -> Vec<Number> {
        let Optimum { pairs, oriented, matched, .. } = self.optimum;
        let mut totals = vec![Number::zero(self.question.total); pairs.stacked()[0]];
        let rows = oriented.places.iter().zip(&matched.mates).take(oriented.graph.row_count);
        for ((&place, &mate), &cost) in rows.filter(|(_, mate)| **mate != NO_VERTEX).zip(&matched.paid) {
            if (mate as usize) < oriented.places.len() {
                let problem = if totals.len() == 1 { 0 } else { pairs.locate(place as usize).problem };
                totals[problem] = totals[problem] + cost;
            }
        }
        totals
    }

    /// Uploads so many numbers for each problem. Unless they may saturate, it refuses one that is past its type's range.
    fn upload(
        &self,
        what: &'static str,
        each: usize,
        number: impl Fn(usize) -> Number + Sync,
    ) -> Result<Buffer> {
        let (pairs, element, first_bad) =
            (&self.optimum.pairs, self.question.total, AtomicUsize::new(usize::MAX));
        let uploaded = costs::upload_each(pairs.device(), element, pairs.stacked()[0] * each, |place| {
            let number = number(place);
            if !self.question.saturate && !number.fits(element) {
                first_bad.fetch_min(place, Relaxed);
            }
            number
        });
        match first_bad.into_inner() {
            usize::MAX => uploaded,
            place => Err(Error::TotalRange {
                what,
                problem: (pairs.shape.len() == 3).then_some(place / each),
                element,
            }),
        }
    }

    pub fn finish(&self) -> Result<Solved> {
        let Optimum { pairs, proof, .. } = self.optimum;
        let (device, [problems, rows, columns], totals) = (pairs.device(), pairs.stacked(), self.totals());
        let status =
            if let Proof::Stopped(why) = proof { AssignStatus::from(*why) } else { AssignStatus::Optimal };
        let mates = |first: usize, each: usize| {
            Buffer::from_slice(device, &tabulate(problems * each, |place| self.mate(first + place)))
        };
        let dual = |place: usize| self.dual(place).negated_if(self.question.maximize);
        Ok(Solved {
            totals: self.upload("the best total cost", 1, |problem| totals[problem])?,
            duals: [
                self.upload("a row's dual", rows, dual)?,
                self.upload("a column's dual", columns, |place| dual(problems * rows + place))?,
            ],
            mates: [mates(0, rows)?, mates(problems * rows, columns)?],
            statuses: Buffer::from_slice(device, &self.optimum.status_codes(status))?,
        })
    }
}
