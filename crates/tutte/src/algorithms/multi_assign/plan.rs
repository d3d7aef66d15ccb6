//! Work partitioning: which triples of sets a bound uses, and which member of a team owns each pair.
//!
//! *Layer* l is the triples p < q < r with p + q + r ≡ l modulo the number of sets. Two sets fix the third,
//! so no two of its triples share a pair, and together they cover nearly all pairs.

use tutte_kernels::algorithms::multi_assign::ELSEWHERE;

/// All pairs of sets, in the order of the cost tensor.
pub(super) fn pairs_of(sets: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..sets).flat_map(move |p| (p + 1..sets).map(move |q| [p, q]))
}

/// A triple's pairs pq, qr and pr.
pub(super) type Triple = [[usize; 2]; 3];

#[derive(Clone, Copy)]
pub(super) struct PairOwner {
    pub rank: usize,
    pub slot: usize,
}

pub(super) struct PairSchedule {
    pub sets: usize,
    pub rank: usize,
    /// Each member's pairs: those of its triples of layer 0, three by three, and then some that are in none.
    pub shares: Vec<Vec<[u32; 2]>>,
    /// The number of this member's triples in layer 0.
    pub triples: usize,
    seats: Vec<PairOwner>,
}

impl PairSchedule {
    pub fn new(sets: usize, rank: usize, members: usize) -> Self {
        let nobody = PairOwner { rank: members, slot: 0 };
        let (shares, seats) = (vec![Vec::new(); members], vec![nobody; sets * (sets - 1) / 2]);
        let mut plan = Self { sets, rank, shares, triples: 0, seats };
        let mut turns = (0..members).cycle();
        for (triple, member) in plan.layer(0).zip(&mut turns) {
            triple.into_iter().for_each(|pair| plan.give(pair, member));
            plan.triples += usize::from(member == rank);
        }
        let loose: Vec<_> = pairs_of(sets).filter(|&pair| plan.seat(pair).rank == members).collect();
        loose.into_iter().zip(turns).for_each(|(pair, member)| plan.give(pair, member));
        plan
    }

    fn give(&mut self, pair: [usize; 2], rank: usize) {
        let number = self.number(pair);
        self.seats[number] = PairOwner { rank, slot: self.shares[rank].len() };
        self.shares[rank].push(pair.map(|set| set as u32));
    }

    /// The number of layers that have triples.
    pub fn layers(&self) -> usize {
        if self.sets < 4 { self.sets - 2 } else { self.sets }
    }

    pub fn layer(&self, layer: usize) -> impl Iterator<Item = Triple> + use<> {
        let sets = self.sets;
        pairs_of(sets).filter_map(move |[p, q]| {
            let r = (layer + 2 * sets - p - q) % sets;
            (r > q).then_some([[p, q], [q, r], [p, r]])
        })
    }

    /// A pair's place in the cost tensor.
    pub fn number(&self, [p, q]: [usize; 2]) -> usize {
        p * (2 * self.sets - p - 3) / 2 + q - 1
    }

    pub fn seat(&self, pair: [usize; 2]) -> PairOwner {
        self.seats[self.number(pair)]
    }

    /// A triple belongs to the member that has its first pair.
    pub fn owns(&self, triple: &Triple) -> bool {
        self.seat(triple[0]).rank == self.rank
    }

    /// Whether this member owns any of the triple's pairs.
    pub fn touches(&self, triple: &Triple) -> bool {
        triple.iter().any(|&pair| self.seat(pair).rank == self.rank)
    }

    /// The pair's slot among this member's, or [`ELSEWHERE`].
    pub fn slot(&self, pair: [usize; 2]) -> u32 {
        let seat = self.seat(pair);
        if seat.rank == self.rank { seat.slot as u32 } else { ELSEWHERE }
    }

    pub fn own(&self) -> &[[u32; 2]] {
        &self.shares[self.rank]
    }
}
