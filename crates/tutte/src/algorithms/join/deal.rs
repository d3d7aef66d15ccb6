//! Which member of a team joins each group of keys. Every member works it out alike, from the same counts.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use super::JoinKind;

/// A key is heavy if it has more than this part of one member's share of the rows, or of the pairs.
const HEAVY_PART: usize = 8;

/// Fewer rows than this in the sample tell too little.
const LEAST_SAMPLED: usize = 8;

/// Splits both tables' samples, of keys of `width` words, into the heavy keys, once each, and the rest.
pub(super) fn heavy_keys(samples: &[Vec<u32>; 2], width: usize, members: usize) -> (Vec<u32>, Vec<u32>) {
    let mut counts = BTreeMap::<&[u32], [usize; 2]>::new();
    for (side, sample) in samples.iter().enumerate() {
        sample.chunks(width).for_each(|key| counts.entry(key).or_default()[side] += 1);
    }
    let rows = (samples[0].len() + samples[1].len()) / width;
    let pairs: usize = counts.values().map(|[left, right]| left * right).sum();
    let (mut heavy, mut light) = (Vec::new(), Vec::new());
    for (key, [left, right]) in counts {
        let parts = HEAVY_PART * members;
        if left + right >= LEAST_SAMPLED && ((left + right) * parts > rows || left * right * parts > pairs) {
            heavy.extend(key);
        } else {
            light.extend(key.repeat(left + right));
        }
    }
    (heavy, light)
}

#[derive(Clone, Copy)]
enum Fate {
    /// One table has no row in it, so the other's have no partner. They stay where they are, if the join lists them.
    Unmatched,
    Whole(usize),
    /// A heavy key, whose rows of this side are spread so that every member gets some. The other side's then find a partner on each.
    Split(usize),
}

pub(super) struct Deal {
    fates: Vec<Fate>,
    /// Each group's rows of each side on the members before this one, and on all.
    before: Vec<[usize; 2]>,
    totals: Vec<[usize; 2]>,
    rank: usize,
    members: usize,
    kind: JoinKind,
}

impl Deal {
    /// `counts` has each member's rows of each side in each group. The groups past the `cells` are heavy keys.
    pub fn new(counts: Vec<Vec<[u32; 2]>>, cells: usize, rank: usize, kind: JoinKind) -> Self {
        let (members, groups) = (counts.len(), counts[0].len());
        let sums = |counts: &[Vec<[u32; 2]>]| {
            let sum =
                |group: usize| [0, 1].map(|side| counts.iter().map(|own| own[group][side] as usize).sum());
            (0..groups).map(sum).collect::<Vec<[usize; 2]>>()
        };
        let (before, totals) = (sums(&counts[..rank]), sums(&counts));
        // The largest group first, each to the member with the fewest rows so far.
        let mut order: Vec<usize> = (0..groups).filter(|&group| !totals[group].contains(&0)).collect();
        order.sort_by_key(|&group| Reverse(totals[group][0] + totals[group][1]));
        let (mut fates, mut loads) = (vec![Fate::Unmatched; groups], vec![0; members]);
        for group in order {
            let [left, right] = totals[group];
            // A left row of a semi join must be listed once.
            let spread = usize::from(kind.has_pairs() && right > left);
            fates[group] = if group >= cells && totals[group][spread] >= members {
                Fate::Split(spread)
            } else {
                let member = (0..members).min_by_key(|&member| loads[member]).unwrap_or(0);
                loads[member] += left + right;
                Fate::Whole(member)
            };
        }
        Self { fates, before, totals, rank, members, kind }
    }

    pub fn groups(&self) -> usize {
        self.fates.len()
    }

    /// Where `count` of this member's rows of a group go, which follow those `passed`: members, each with a range of them.
    pub fn destinations(
        &self,
        side: usize,
        group: usize,
        passed: usize,
        count: usize,
    ) -> Vec<(usize, Range<usize>)> {
        let everyone = 0..self.members;
        match self.fates[group] {
            Fate::Unmatched if self.kind.singles(side) == Some(false) => vec![(self.rank, 0..count)],
            Fate::Unmatched => Vec::new(),
            Fate::Whole(member) => vec![(member, 0..count)],
            Fate::Split(spread) if spread == side => {
                let (first, all) = (self.before[group][side] + passed, self.totals[group][side]);
                let start = |member: usize| (all * member / self.members).saturating_sub(first).min(count);
                everyone.map(|member| (member, start(member)..start(member + 1))).collect()
            }
            Fate::Split(_) if self.kind.has_pairs() => everyone.map(|member| (member, 0..count)).collect(),
            // One partner is enough.
            Fate::Split(_) => {
                everyone.map(|member| (member, 0..count.min(usize::from(passed == 0)))).collect()
            }
        }
    }
}
