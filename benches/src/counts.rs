//! Counts of small patterns on the host, by other methods than the library's, to check its counts.

use rayon::prelude::*;

use crate::Generated;
use crate::queries::Query;

/// Each vertex's neighbours, ascending.
pub(crate) type Lists = Vec<Vec<u32>>;

pub(crate) fn lists(input: &Generated) -> Lists {
    let mut lists = vec![Vec::new(); input.vertices];
    input.edges.iter().for_each(|&[from, to, _]| lists[from as usize].push(to));
    lists.par_iter_mut().for_each(|list| list.sort_unstable());
    lists
}

/// Adds up what `count` gives for each vertex. It gets a table of zeros for the vertices, and must leave it so.
fn over_vertices<const N: usize>(
    lists: &Lists,
    count: impl Fn(usize, &mut [u32]) -> [u64; N] + Sync,
) -> [u64; N] {
    let add = |a: [u64; N], b: [u64; N]| std::array::from_fn(|i| a[i] + b[i]);
    let parts = 8 * rayon::current_num_threads();
    let part = |first: usize| {
        let mut table = vec![0; lists.len()];
        (first..lists.len()).step_by(parts).map(|vertex| count(vertex, &mut table)).fold([0; N], add)
    };
    (0..parts).into_par_iter().map(part).reduce(|| [0; N], add)
}

/// The triangles and the 4-cliques: the edges and triangles among each vertex's neighbours of higher degree.
pub(crate) fn cliques(lists: &Lists) -> [u64; 2] {
    let rank = |vertex: usize| (lists[vertex].len(), vertex);
    let higher =
        |from: usize| lists[from].iter().copied().filter(|&to| rank(to as usize) > rank(from)).collect();
    let higher: Lists = (0..lists.len()).into_par_iter().map(higher).collect();
    over_vertices(lists, |vertex, places| {
        let around = &higher[vertex];
        let words = around.len().div_ceil(64);
        let (mut matrix, mut edges) = (vec![0u64; around.len() * words], Vec::new());
        around.iter().zip(1..).for_each(|(&other, place)| places[other as usize] = place);
        for (from, &other) in around.iter().enumerate() {
            for to in higher[other as usize]
                .iter()
                .filter_map(|&next| (places[next as usize] as usize).checked_sub(1))
            {
                matrix[from * words + to / 64] |= 1 << (to % 64);
                edges.push([from, to]);
            }
        }
        around.iter().for_each(|&other| places[other as usize] = 0);
        let shared = |ends: &[usize; 2]| {
            let [a, b] = ends.map(|end| &matrix[end * words..][..words]);
            a.iter().zip(b).map(|(a, b)| u64::from((a & b).count_ones())).sum::<u64>()
        };
        [edges.len() as u64, edges.iter().map(shared).sum()]
    })
}

/// The 4-cycles and the houses, from the triangles and 4-cycles on each edge (Pinar, Seshadhri and Vishal,
/// 2017). A triangle and a 4-cycle on one edge make a house, or else one of a diamond's four sides.
pub(crate) fn cycles_and_houses(lists: &Lists) -> [u64; 2] {
    let [sides, pairs, diamonds] = over_vertices(lists, |vertex, common| {
        let around = || lists[vertex].iter().map(|&other| other as usize);
        let beyond = |other: usize| lists[other].iter().map(|&far| far as usize).filter(|&far| far != vertex);
        around().flat_map(beyond).for_each(|far| common[far] += 1);
        let mut sums = [0; 3];
        for other in around().filter(|&other| (lists[other].len(), other) < (lists[vertex].len(), vertex)) {
            let triangles = u64::from(common[other]);
            let cycles: u64 = beyond(other).map(|far| u64::from(common[far] - 1)).sum();
            sums = [
                sums[0] + cycles,
                sums[1] + cycles * triangles,
                sums[2] + triangles * triangles.saturating_sub(1) / 2,
            ];
        }
        around().flat_map(beyond).for_each(|far| common[far] = 0);
        sums
    });
    [sides / 4, pairs - 4 * diamonds]
}

/// The mappings of each query, by plain backtracking.
pub(crate) fn mappings(lists: &Lists, labels: &[u32], queries: &[Query]) -> Vec<u64> {
    let mut by_label = lists.clone();
    by_label.par_iter_mut().for_each(|list| list.sort_by_key(|&other| labels[other as usize]));
    let count = |query: &Query| {
        // Each vertex's label, and its neighbours among the earlier ones, most closely tied first.
        let (mut order, mut steps) = (Vec::<u32>::new(), Vec::new());
        let joined = |a: u32, b: u32| query.edges.contains(&[a.min(b), a.max(b)]);
        let all = 0..query.labels.len() as u32;
        while let Some(next) = all.clone().filter(|next| !order.contains(next)).max_by_key(|&next| {
            (
                order.iter().filter(|&&other| joined(next, other)).count(),
                all.clone().filter(|&other| joined(next, other)).count(),
            )
        }) {
            steps.push((
                query.labels[next as usize],
                (0..order.len()).filter(|&at| joined(next, order[at])).collect(),
            ));
            order.push(next);
        }
        let roots =
            (0..lists.len() as u32).into_par_iter().filter(|&root| labels[root as usize] == steps[0].0);
        roots.map(|root| extensions(&by_label, labels, &steps, &mut vec![root])).sum::<u64>()
    };
    queries.par_iter().map(count).collect()
}

fn extensions(by_label: &Lists, labels: &[u32], steps: &[(u32, Vec<usize>)], image: &mut Vec<u32>) -> u64 {
    let Some((label, earlier)) = steps.get(image.len()) else {
        return 1;
    };
    let with_label = |&at: &usize| {
        let list = &by_label[image[at] as usize];
        let list = &list[list.partition_point(|&other| labels[other as usize] < *label)..];
        &list[..list.partition_point(|&other| labels[other as usize] == *label)]
    };
    let rows: Vec<&[u32]> = earlier.iter().map(with_label).collect();
    let mut found = 0;
    for next in rows[0] {
        if !image.contains(next) && rows[1..].iter().all(|row| row.binary_search(next).is_ok()) {
            image.push(*next);
            found += extensions(by_label, labels, steps, image);
            image.pop();
        }
    }
    found
}
