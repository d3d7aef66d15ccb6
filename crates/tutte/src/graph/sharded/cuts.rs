//! Chooses the ranges of targets, so that devices get equal work and no shard outgrows a buffer.

use super::ShardOptions;
use crate::Device;
use crate::call::Outcome;
use crate::device::threads::share_out;
use crate::ops::Placement;
use crate::team::Communicator;

/// Targets are counted in at most so many buckets, whose counts stay in the cache. Shards start where buckets do.
const BUCKETS_LOG: u32 = 18;

/// The edges that a thread takes at a time.
pub(super) const PIECE_EDGES: usize = 1 << 20;

/// Building a shard takes four times its memory, so a larger share is cut though it would fit a buffer.
const ROOMY_EDGES: usize = 1 << 28;

/// The most edges of one graph: a pair of vertices, or a weight, takes up to 8 bytes.
pub(super) fn buffer_edges(device: &Device) -> usize {
    (device.largest_indexed() / 8) as usize
}

pub(super) struct Cuts {
    pub placement: Placement,
    /// The edges of the whole team.
    pub edges: usize,
    /// A vertex's bucket is its number shifted by this.
    shift: u32,
    shard_of_bucket: Vec<u32>,
}

impl Cuts {
    /// Every target is below `vertices`.
    pub fn agreed(
        link: &mut Communicator<'_>,
        edges: &[[u32; 2]],
        vertices: usize,
        options: &ShardOptions,
    ) -> Outcome<Self> {
        let shift = vertices.next_power_of_two().ilog2().saturating_sub(BUCKETS_LOG);
        let mut counts = count_targets(edges, vertices.div_ceil(1 << shift), shift);
        link.all_reduce_long(&mut counts)?;
        let total: f64 = counts.iter().sum();
        // A vertex costs about as much as an edge.
        let work = running_sums(counts.iter().map(|count| count + f64::from(1u32 << shift)));

        let capacity = |device: &Device| {
            let roomy = (buffer_edges(device) / 8 * 7).min(ROOMY_EDGES.max(4 * vertices));
            options.most_edges.unwrap_or(roomy).clamp(1, u32::MAX as usize) as u32
        };
        let capacities = link.all_gather(options.devices.iter().map(capacity).collect())?;
        if capacities.iter().any(|member| member.is_empty() || member.contains(&0)) {
            return Err(link.broken("a member names no device").into());
        }
        let shares = equal_parts(&work, 0..counts.len(), capacities.iter().map(Vec::len).sum());
        let (entering, mut shares) = (running_sums(counts.iter().copied()), shares.windows(2));
        let (mut starts, mut firsts, mut devices) = (Vec::new(), Vec::new(), Vec::new());
        for (rank, member) in capacities.iter().enumerate() {
            firsts.push(starts.len());
            for ((named, &capacity), share) in member.iter().enumerate().zip(shares.by_ref()) {
                let wanted =
                    ((entering[share[1]] - entering[share[0]]) / f64::from(capacity)).ceil() as usize;
                let parts = wanted.min(share[1] - share[0]).max(1);
                starts.extend(&equal_parts(&entering, share[0]..share[1], parts)[..parts]);
                if rank == link.team.rank() {
                    devices.extend(std::iter::repeat_n(options.devices[named].clone(), parts));
                }
            }
        }
        firsts.push(starts.len());
        let shard_of = |bucket: usize| starts.partition_point(|&start| start <= bucket) as u32 - 1;
        let cuts =
            starts.iter().map(|&start: &usize| vertices.min(start << shift)).chain([vertices]).collect();
        Ok(Self {
            placement: Placement { cuts, firsts, rank: link.team.rank(), devices },
            edges: total as usize,
            shift,
            shard_of_bucket: (0..counts.len()).map(shard_of).collect(),
        })
    }

    #[inline]
    pub fn shard_of(&self, target: u32) -> usize {
        self.shard_of_bucket[(target >> self.shift) as usize] as usize
    }
}

fn count_targets(edges: &[[u32; 2]], buckets: usize, shift: u32) -> Vec<f64> {
    let counted = share_out(edges.chunks(PIECE_EDGES), |pieces| {
        let mut counts = vec![0u64; buckets];
        pieces.flatten().for_each(|[_, target]| counts[(target >> shift) as usize] += 1);
        counts
    });
    (0..buckets).map(|bucket| counted.iter().map(|counts| counts[bucket]).sum::<u64>() as f64).collect()
}

/// The sum before each term, and then of all.
fn running_sums(terms: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut sums = vec![0.0];
    terms.for_each(|term| sums.push(sums[sums.len() - 1] + term));
    sums
}

/// Where each of so many `parts` of some buckets starts, and then their end, so that the parts add about equally to the `sums`.
fn equal_parts(sums: &[f64], buckets: std::ops::Range<usize>, parts: usize) -> Vec<usize> {
    let (low, high) = (sums[buckets.start], sums[buckets.end]);
    let start = |part: usize| {
        let wanted = low + (high - low) * part as f64 / parts as f64;
        buckets.start + sums[buckets.clone()].partition_point(|&sum| sum < wanted)
    };
    (0..parts).map(start).chain([buckets.end]).collect()
}
