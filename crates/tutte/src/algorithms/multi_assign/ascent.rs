//! Lagrangian dual ascent over triples of sets, by message passing.
//!
//! Each pair has costs θ, and each chosen triple a matrix λ for each of its pairs. A solution always pays at least the
//! bound so far, plus its θ, plus its λ, and neither sum is ever negative. In a round, each triple absorbs its pairs' θ
//! and gives each back a third of its min-marginal: the least that the triple can cost with that match. Then the cost
//! of each pair's best matching is moved from θ to the bound.

use tutte_kernels::algorithms::multi_assign::ascent::{absorb_costs, release_costs, subtract_duals};

use super::plan::PairSchedule;
use super::solve::{Bounder, Round, Workspace};
use super::squares::{Matrix, Product, SquareMatrices};
use crate::Result;
use crate::call::Outcome;
use crate::device::{Buffer, run};
use crate::ops::fill;
use crate::team::Communicator;

pub(super) struct Ascent {
    costs: Buffer,
    layers: Vec<AscentLayer>,
    /// The bound so far, or `None` before the first round.
    bound: Option<i64>,
}

struct AscentLayer {
    triples: usize,
    multipliers: Buffer,
    /// The moves of matrices from the pairs' owners to the triples' owners.
    traffic: Transfers,
}

/// Matrices to be moved between two stacks that a team shares.
struct Transfers {
    /// The source and destination slots of the matrices that stay with this member.
    local: Vec<[u32; 2]>,
    /// For each member, the slots of the matrices sent to it, and of those received from it.
    outgoing: Vec<Vec<u32>>,
    incoming: Vec<Vec<u32>>,
}

impl Ascent {
    pub fn new(work: &Workspace<'_>, layers: usize) -> Result<Self> {
        let layer = |layer| {
            let (triples, traffic) = Transfers::to_layer(work.plan, layer);
            let multipliers = work.squares.allocate(3 * triples)?;
            fill(&multipliers, 0).map(|()| AscentLayer { triples, multipliers, traffic })
        };
        let costs = work.levels.write(work.squares, 0..work.plan.own().len())?;
        Ok(Self { costs, layers: (0..layers).map(layer).collect::<Result<_>>()?, bound: None })
    }
}

impl Bounder for Ascent {
    fn round(
        &mut self,
        work: &Workspace<'_>,
        communicator: &mut Communicator<'_>,
        _: i64,
    ) -> Outcome<Option<Round>> {
        let (squares, pairs) = (work.squares, work.plan.own().len());
        for layer in if self.bound.is_some() { &self.layers[..] } else { &[] } {
            let by_triple = squares.allocate(3 * layer.triples)?;
            layer.traffic.carry(squares, communicator, &self.costs, &by_triple)?;
            squares.device.exclusive(|| layer.share_out(squares, &by_triple))?;
            layer.traffic.reversed().carry(squares, communicator, &by_triple, &self.costs)?;
        }
        let (gain, mates) = squares.device.exclusive(|| {
            let solved = squares.solve(&self.costs, pairs, None)?;
            let [rows, columns] = [&solved.row_duals, &solved.column_duals].map(|duals| duals.buffer().arg());
            let (costs, shape) = (self.costs.arg(), squares.device.shape());
            run!(
                squares.device,
                squares.cubes(pairs),
                subtract_duals(squares.lanes, squares.frame(pairs), rows, columns, costs, shape)
            )?;
            Outcome::Ok((
                solved.costs.to_vec()?.iter().sum(),
                squares.download(solved.column_of_row.buffer())?,
            ))
        })?;
        let bound = self.bound.unwrap_or(0) + communicator.all_reduce_sum(gain)?;
        self.bound = Some(bound);
        Ok(Some(Round { bound, mates: Some(mates) }))
    }
}

impl AscentLayer {
    /// Absorbs the θ of each triple's pairs into λ, and replaces each θ with a third of its min-marginal.
    fn share_out(&self, squares: &SquareMatrices<'_>, costs: &Buffer) -> Outcome<()> {
        squares.call.check()?;
        let (device, lanes, shape) = (squares.device, squares.lanes, squares.device.shape());
        let (triples, transposes) = (&self.multipliers, squares.allocate(self.triples)?);
        let (frame, cubes) = (|| squares.frame(3 * self.triples), squares.cubes(3 * self.triples));
        run!(
            device,
            cubes,
            absorb_costs(lanes, frame(), costs.arg(), triples.arg(), transposes.arg(), shape)
        )?;
        for (base, left, left_is_transposed, right) in [
            (0, 2, false, Matrix::Alone(&transposes)),
            (1, 0, true, Matrix::OfThree(triples, 2)),
            (2, 0, false, Matrix::OfThree(triples, 1)),
        ] {
            let output = Matrix::OfThree(costs, base);
            let product = Product { triples, base, left, left_is_transposed, right, output, divisor: 3 };
            squares.multiply(self.triples, &product)?;
        }
        Ok(run!(device, cubes, release_costs(lanes, frame(), costs.arg(), triples.arg(), shape))?)
    }
}

impl Transfers {
    /// Returns the number of this member's triples in the layer, and the moves that bring them their pairs' matrices.
    fn to_layer(plan: &PairSchedule, layer: usize) -> (usize, Self) {
        let none = vec![Vec::new(); plan.shares.len()];
        let (mut traffic, mut triples) =
            (Self { local: Vec::new(), outgoing: none.clone(), incoming: none }, 0);
        for triple in plan.layer(layer) {
            let owner = plan.seat(triple[0]).rank;
            for (which, seat) in triple.map(|pair| plan.seat(pair)).into_iter().enumerate() {
                let (from, to) = (seat.slot as u32, (3 * triples + which) as u32);
                match (seat.rank == plan.rank, owner == plan.rank) {
                    (true, true) => traffic.local.push([from, to]),
                    (true, false) => traffic.outgoing[owner].push(from),
                    (false, true) => traffic.incoming[seat.rank].push(to),
                    (false, false) => {}
                }
            }
            triples += usize::from(owner == plan.rank);
        }
        (triples, traffic)
    }

    fn reversed(&self) -> Self {
        let local = self.local.iter().map(|&[from, to]| [to, from]).collect();
        Self { local, outgoing: self.incoming.clone(), incoming: self.outgoing.clone() }
    }

    fn carry(
        &self,
        squares: &SquareMatrices<'_>,
        communicator: &mut Communicator<'_>,
        from: &Buffer,
        to: &Buffer,
    ) -> Outcome<()> {
        squares.device.exclusive(|| squares.copy(&self.local, from, to))?;
        if communicator.team.size() == 1 {
            return Ok(());
        }
        let pack = |slots: &Vec<u32>| {
            if slots.is_empty() {
                return Ok(Vec::new());
            }
            let (moves, packed): (Vec<_>, _) = (
                slots.iter().zip(0..).map(|(&slot, place)| [slot, place]).collect(),
                squares.allocate(slots.len())?,
            );
            squares.copy(&moves, from, &packed).and_then(|()| squares.download(&packed))
        };
        let received = communicator.exchange(self.outgoing.iter().map(pack).collect::<Result<_>>()?)?;
        for (slots, message) in self.incoming.iter().zip(received).filter(|(slots, _)| !slots.is_empty()) {
            communicator.require_length(&message, slots.len() * squares.area())?;
            let moves: Vec<_> = slots.iter().zip(0..).map(|(&slot, place)| [place, slot]).collect();
            squares.copy(&moves, &squares.upload(&message)?, to)?;
        }
        Ok(())
    }
}
