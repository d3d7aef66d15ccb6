//! The answer to a sparse assignment, from the matching of the graph that was solved.

use super::roles::{Oriented, Role};
use super::rounds::{Matched, Proof};
use crate::algorithms::assign::answers::Answers;
use crate::algorithms::assign::solve::{SolveOptions, Solved};
use crate::costs::{self, Number, Pairs};
use crate::{AssignStatus, NO_VERTEX, Result};

/// The answer so far. Its duals are those of the costs as they are minimised.
pub(super) struct SparseAnswer<'a> {
    pairs: &'a Pairs,
    question: &'a SolveOptions,
    answers: Answers,
    pub is_stopped: bool,
}

/// Where a place is.
struct Location {
    /// 0 for a row and 1 for a column.
    side: usize,
    /// Its index among that side's of the whole batch, and of its own problem.
    index: usize,
    own: usize,
    problem: usize,
}

impl<'a> SparseAnswer<'a> {
    pub fn new(pairs: &'a Pairs, question: &'a SolveOptions) -> Self {
        let mut answers = Answers::blank(pairs.stacked(), Number::zero(question.total));
        answers.statuses.fill(AssignStatus::Optimal as u32);
        Self { pairs, question, answers, is_stopped: false }
    }

    fn locate(&self, place: usize) -> Location {
        let [problems, rows, columns] = self.pairs.stacked();
        let (side, index, len) =
            place.checked_sub(problems * rows).map_or((0, place, rows), |index| (1, index, columns));
        Location { side, index, own: index % len, problem: index / len }
    }

    fn dual(&mut self, place: usize) -> &mut Number {
        let Location { side, index, .. } = self.locate(place);
        &mut self.answers.duals[side][index]
    }

    /// Marks the problem that has this place.
    pub fn set_infeasible(&mut self, place: usize) {
        let problem = self.locate(place).problem;
        self.answers.statuses[problem] = AssignStatus::Infeasible as u32;
    }

    pub fn is_infeasible(&self, place: usize) -> bool {
        self.answers.statuses[self.locate(place).problem] == AssignStatus::Infeasible as u32
    }

    pub fn record(&mut self, Oriented { graph, places, .. }: &Oriented, matched: &Matched, proof: Proof) {
        let matched_rows =
            places.iter().zip(&matched.mates).take(graph.row_count).filter(|(_, mate)| **mate != NO_VERTEX);
        for ((&place, &mate), &cost) in matched_rows.zip(&matched.paid) {
            let Some(&mate) = places.get(mate as usize) else { continue };
            let (one, other) = (self.locate(place as usize), self.locate(mate as usize));
            self.answers.mates[one.side][one.index] = other.own as i32;
            self.answers.mates[other.side][other.index] = one.own as i32;
            self.answers.totals[one.problem] = self.answers.totals[one.problem] + cost;
        }
        if let Proof::Stopped(why) = proof {
            let open =
                self.answers.statuses.iter_mut().filter(|status| **status == AssignStatus::Optimal as u32);
            open.for_each(|status| *status = AssignStatus::from(why) as u32);
            self.is_stopped = true;
        } else if let Proof::Duals(duals) = proof {
            places.iter().zip(duals).for_each(|(&place, dual)| *self.dual(place as usize) = dual);
        }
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
            require(self.locate(place).problem, duals[place]);
        }
        let ends = self.pairs.rows.to_vec::<u32>()?.into_iter().zip(self.pairs.columns.to_vec::<u32>()?);
        for ((row, column), cost) in ends.zip(costs::download(&self.pairs.values)?) {
            let (row, column) = (row as usize, problems * rows + column as usize);
            if roles[row] == Role::Required && roles[column] == Role::Required {
                require(row / rows, duals[row] + duals[column] - cost.negated_if(self.question.maximize));
            }
        }
        for &place in swapped {
            *self.dual(place) =
                duals[place] + shifts[self.locate(place).problem].negated_if(roles[place] == Role::Required);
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
