//! The answer to a sparse assignment, from the matching of the graph that was solved.

use super::roles::Role;
use super::{Optimum, Proof};
use crate::algorithms::assign::answers::Answers;
use crate::algorithms::assign::solve::{SolveOptions, Solved};
use crate::costs::{self, Location, Number, Pairs};
use crate::{AssignStatus, NO_VERTEX, Result};

/// The answer so far. Its duals are those of the costs as they are minimised.
pub(super) struct SparseAnswer<'a> {
    pairs: &'a Pairs,
    question: &'a SolveOptions,
    answers: Answers,
}

impl<'a> SparseAnswer<'a> {
    pub fn new(optimum: &'a Optimum, question: &'a SolveOptions) -> Self {
        let (Optimum { pairs, oriented, matched, proof, .. }, zero) = (optimum, Number::zero(question.total));
        let (places, mut answers) = (&oriented.places, Answers::blank(pairs.stacked(), zero));
        let status =
            if let Proof::Stopped(why) = proof { AssignStatus::from(*why) } else { AssignStatus::Optimal };
        answers.statuses = optimum.status_codes(status);
        let matched_rows = places
            .iter()
            .zip(&matched.mates)
            .take(oriented.graph.row_count)
            .filter(|(_, mate)| **mate != NO_VERTEX);
        for ((&place, &mate), &cost) in matched_rows.zip(&matched.paid) {
            let Some(&mate) = places.get(mate as usize) else { continue };
            let (one, other) = (pairs.locate(place as usize), pairs.locate(mate as usize));
            answers.mates[one.side][one.index] = other.own as i32;
            answers.mates[other.side][other.index] = one.own as i32;
            answers.totals[one.problem] = answers.totals[one.problem] + cost;
        }
        let mut answer = Self { pairs, question, answers };
        if let Proof::Duals(duals) = proof {
            for (vertex, &place) in places.iter().enumerate() {
                *answer.dual(place as usize) = duals.rounded(vertex, zero);
            }
        }
        answer
    }

    fn dual(&mut self, place: usize) -> &mut Number {
        let Location { side, index, .. } = self.pairs.locate(place);
        &mut self.answers.duals[side][index]
    }

    /// Joins the duals of the part whose `roles` were `swapped` with the rest. Its optional places rise, and its required ones fall, by the
    /// least that makes the pairs between the parts feasible and gives the unmatched the greatest duals.
    pub fn separate(&mut self, roles: &[Role], swapped: &[usize]) -> Result<()> {
        let [problems, rows, _] = self.pairs.stacked();
        let mut shifts = vec![Number::zero(self.question.total); problems];
        let mut require = |problem: usize, shift: Number| {
            if shift > shifts[problem] {
                shifts[problem] = shift;
            }
        };
        let duals = self.answers.duals.concat();
        for place in (0..roles.len()).filter(|&place| roles[place] == Role::Required) {
            require(self.pairs.locate(place).problem, duals[place]);
        }
        let ends = self.pairs.rows.to_vec::<u32>()?.into_iter().zip(self.pairs.columns.to_vec::<u32>()?);
        for ((row, column), cost) in ends.zip(costs::download(&self.pairs.values)?) {
            let (row, column) = (row as usize, problems * rows + column as usize);
            if roles[row] == Role::Required && roles[column] == Role::Required {
                require(row / rows, duals[row] + duals[column] - cost.negated_if(self.question.maximize));
            }
        }
        for &place in swapped {
            *self.dual(place) = duals[place]
                + shifts[self.pairs.locate(place).problem].negated_if(roles[place] == Role::Required);
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Solved> {
        self.answers
            .duals
            .iter_mut()
            .flatten()
            .for_each(|dual| *dual = dual.negated_if(self.question.maximize));
        self.answers.upload(self.pairs.device(), &self.pairs.shape, self.question)
    }
}
