//! The host loop of Murty's method. Each round splits the best few solutions of every problem at once.
//!
//! [The kernel](tutte_kernels::algorithms::assign::murty) defines a solution's children.

use std::sync::Arc;

use tutte_kernels::algorithms::assign::murty::{
    self, FREE, LINKS, NO_PAIR, ParentsLaunch, SAVED, WorkersLaunch, head,
};

use super::super::tuning::{FIRST_SPLITS, MURTY_WORDS, SPLIT_GROWTH, murty_workers};
use super::reduced::PrunedProblem;
use crate::call::{Call, Outcome};
use crate::device::{Buffer, Paced, run};
use crate::ops::{Csr, zeros};
use crate::{Device, ElementType, Error, Result};

/// A solution, with the constraints of the part that it is the best of.
struct Node {
    gap: u64,
    /// As the kernel's `lines`, `FIRST_CHILD` and `LAST_FLAGGED`.
    line: Vec<u32>,
    first_child: usize,
    last_flagged: usize,
}

/// One of a problem's best solutions so far.
struct Entry {
    gap: u64,
    /// The solution, or its parent until the `child` has been made.
    node: Arc<Node>,
    child: Option<usize>,
    /// Whether its children have been sought.
    is_split: bool,
}

/// A parent for the kernel: its problem, and its first child to search.
struct Task<'a> {
    problem: usize,
    node: &'a Node,
    first_child: usize,
    cap: u64,
}

/// The search for the `count` best solutions of each problem.
pub(super) struct Murty<'a> {
    problems: &'a [PrunedProblem],
    count: usize,
    /// The rows and the columns that every problem is padded to.
    rows: usize,
    columns: usize,
    pairs: Csr,
    losses: Buffer,
    /// The number of each problem's first pair, and every pair's column.
    starts: Vec<u32>,
    targets: Vec<u32>,
    /// Each problem's entries by ascending gap. Ties stay in the order in which they were found.
    lists: Vec<Vec<Entry>>,
}

impl<'a> Murty<'a> {
    /// Some problem must have a row.
    pub fn new(device: &Device, problems: &'a [PrunedProblem], count: usize) -> Result<Self> {
        let most = |len: fn(&PrunedProblem) -> usize| problems.iter().map(len).max().unwrap_or(0);
        let (rows, columns) = (most(|pruned| pruned.ends.len()), most(|pruned| pruned.losses.len()));
        Error::at_most("pairs", problems.iter().map(|pruned| pruned.targets.len()).sum(), i32::MAX as usize)?;
        let (mut offsets, mut starts) = (vec![0u32], Vec::new());
        let (mut targets, mut weights, mut losses) = (Vec::new(), Vec::new(), Vec::new());
        for (problem, pruned) in problems.iter().enumerate() {
            let start = targets.len() as u32;
            starts.push(start);
            targets.extend_from_slice(&pruned.targets);
            weights.extend_from_slice(&pruned.weights);
            offsets.extend(pruned.ends.iter().map(|end| start + end));
            offsets.resize((problem + 1) * rows + 1, targets.len() as u32);
            losses.extend_from_slice(&pruned.losses);
            losses.resize((problem + 1) * columns, 0);
        }
        let pairs = Csr {
            offsets: Buffer::from_slice(device, &offsets)?,
            targets: Buffer::from_slice(device, &targets)?,
            weights: Some(Buffer::from_slice(device, &weights)?),
        };
        let losses = Buffer::from_slice(device, &losses)?;
        let mut search =
            Self { problems, count, rows, columns, pairs, losses, starts, targets, lists: Vec::new() };
        for (pruned, &start) in problems.iter().zip(&search.starts) {
            let mut pairs = Vec::from_iter(pruned.optimum.iter().map(|pair| start + pair));
            pairs.resize(rows, NO_PAIR);
            let first_child = if pruned.losses.len() > pruned.ends.len() { 0 } else { rows };
            let node =
                Arc::new(Node { gap: 0, line: search.line_of(&pairs), first_child, last_flagged: rows - 1 });
            search.lists.push(vec![Entry { gap: 0, node, child: None, is_split: false }]);
        }
        Ok(search)
    }

    /// Splits solutions until each problem's best are known.
    pub fn run(&mut self, call: &Call) -> Outcome<()> {
        let at_once = (MURTY_WORDS / (5 * self.rows + self.columns)).max(1);
        let mut splits = FIRST_SPLITS;
        loop {
            let mut has_split = false;
            let mut chosen = Vec::new();
            for problem in 0..self.lists.len() {
                let open = self.lists[problem].iter().enumerate().filter(|(_, entry)| !entry.is_split);
                chosen.extend(open.take(splits.min(at_once)).map(|(place, _)| (problem, place)));
                if !chosen.is_empty() && (chosen.len() >= at_once || problem + 1 == self.lists.len()) {
                    self.pairs.device().clone().exclusive(|| self.split(&chosen, call))?;
                    chosen.clear();
                    has_split = true;
                }
            }
            if !has_split {
                return Ok(());
            }
            splits = splits.saturating_mul(SPLIT_GROWTH);
        }
    }

    /// The solutions of a problem that are proved to be its best, as their pairs in the whole graph.
    pub fn proved(&self, problem: usize) -> Vec<Vec<u32>> {
        let (pruned, list) = (&self.problems[problem], &self.lists[problem]);
        let original = |pair: &u32| pruned.originals[(pair - self.starts[problem]) as usize];
        let proved = list.iter().take_while(|entry| entry.is_split).count().max(1);
        list[..proved]
            .iter()
            .map(|entry| entry.node.line[..pruned.ends.len()].iter().map(original).collect())
            .collect()
    }

    /// The least gap that is of no use to a problem.
    fn cap(&self, problem: usize) -> u64 {
        self.lists[problem].get(self.count - 1).map_or(self.problems[problem].top + 1, |last| last.gap)
    }

    /// Makes the solutions at these places of the lists, and adds their children. A stop leaves the lists as they were.
    fn split(&mut self, chosen: &[(usize, usize)], call: &Call) -> Outcome<()> {
        let nodes = self.make(chosen, call)?;
        let tasks = chosen.iter().zip(&nodes).map(|(&(problem, _), node)| Task {
            problem,
            node,
            first_child: node.first_child,
            cap: self.cap(problem),
        });
        let (parents, tasks): (Vec<_>, Vec<_>) =
            nodes.iter().zip(tasks).filter(|(_, task)| task.node.gap < task.cap).unzip();
        let children = tasks.iter().map(|task| 2 * self.rows - task.first_child).max().unwrap_or(1);
        let gaps = self.search(&tasks, children, false, call)?.to_vec::<u64>()?;

        for (&(problem, place), node) in chosen.iter().zip(&nodes) {
            self.lists[problem][place] =
                Entry { gap: node.gap, node: node.clone(), child: None, is_split: true };
        }
        for ((parent, task), gaps) in parents.into_iter().zip(&tasks).zip(gaps.chunks(children)) {
            let found = gaps.iter().zip(task.first_child..).filter(|(gap, _)| **gap < task.cap);
            let entry =
                |(&gap, child)| Entry { gap, node: parent.clone(), child: Some(child), is_split: false };
            self.lists[task.problem].extend(found.map(entry));
        }
        for own in tasks.chunk_by(|one, other| one.problem == other.problem) {
            self.lists[own[0].problem].sort_by_key(|entry| entry.gap);
            self.lists[own[0].problem].truncate(self.count);
        }
        Ok(())
    }

    /// The solutions at these places of the lists. Only a child's gap was kept, so its search is repeated.
    fn make(&self, chosen: &[(usize, usize)], call: &Call) -> Outcome<Vec<Arc<Node>>> {
        let entries = chosen.iter().map(|&(problem, place)| (problem, &self.lists[problem][place]));
        let tasks: Vec<_> = entries
            .clone()
            .filter_map(|(problem, entry)| {
                Some(Task { problem, node: &entry.node, first_child: entry.child?, cap: entry.gap + 1 })
            })
            .collect();
        let lines = self.search(&tasks, 1, true, call)?.to_vec::<u32>()?;
        let mut lines = lines.chunks(self.rows + self.columns);
        let made =
            entries.map(|(_, entry)| match entry.child.and_then(|child| Some((child, lines.next()?))) {
                Some((child, line)) => {
                    Arc::new(self.child(&entry.node, child, &line[..self.rows], entry.gap))
                }
                None => entry.node.clone(),
            });
        Ok(made.collect())
    }

    /// The child of `parent` whose best solution has these pairs.
    fn child(&self, parent: &Node, child: usize, pairs: &[u32], gap: u64) -> Node {
        let (rows, mut line) = (self.rows, self.line_of(pairs));
        if child <= parent.last_flagged {
            line[rows..]
                .iter_mut()
                .zip(&parent.line[rows..])
                .for_each(|(word, inherited)| *word |= inherited & 1);
        }
        let (flagged, first_child, last_flagged) =
            if child < rows { (0..=child, 0, rows - 1) } else { (child - rows..=child - rows, child, child) };
        for &pair in &parent.line[flagged] {
            line[rows + self.targets[pair as usize] as usize] |= 1;
        }
        Node { gap, line, first_child, last_flagged }
    }

    /// The line of a solution with these pairs, and with no flags.
    fn line_of(&self, pairs: &[u32]) -> Vec<u32> {
        let mut line = pairs.to_vec();
        line.resize(self.rows + self.columns, FREE << 1);
        for (row, &pair) in (0u32..).zip(pairs).filter(|(_, pair)| **pair != NO_PAIR) {
            line[self.rows + self.targets[pair as usize] as usize] = row << 1;
        }
        line
    }

    /// Searches so many children of each task. Returns their gaps or, if it `applies` them, their lines.
    fn search(&self, tasks: &[Task<'_>], children: usize, applies: bool, call: &Call) -> Outcome<Buffer> {
        let device = self.pairs.device();
        let (mut heads, mut lines) = (vec![0u64; tasks.len() * head::LEN], Vec::new());
        for (task, words) in tasks.iter().zip(heads.chunks_mut(head::LEN)) {
            words[head::GAP] = task.node.gap;
            words[head::CAP] = task.cap;
            words[head::PROBLEM] = task.problem as u64;
            words[head::FIRST_CHILD] = task.first_child as u64;
            words[head::LAST_FLAGGED] = task.node.last_flagged as u64;
            lines.extend_from_slice(&task.node.line);
        }
        let mut later_costs = vec![0u64; tasks.len() * self.rows];
        for (task, sums) in tasks.iter().zip(later_costs.chunks_mut(self.rows)) {
            let (pruned, start) = (&self.problems[task.problem], self.starts[task.problem]);
            for row in (1..pruned.ends.len()).rev() {
                sums[row - 1] = sums[row] + pruned.weights[(task.node.line[row] - start) as usize];
            }
        }
        let (heads, lines) = (Buffer::from_slice(device, &heads)?, Buffer::from_slice(device, &lines)?);
        let later_costs = Buffer::from_slice(device, &later_costs)?;
        let gaps = Buffer::new(device, ElementType::U64, tasks.len() * children)?;
        let count = murty_workers(device, self.rows).min(gaps.len());
        let (places, shape) = (count * self.rows, device.shape_of(1));
        let (labels, links) =
            (Buffer::new(device, ElementType::U64, places)?, Buffer::indices(device, places * LINKS)?);
        let (marks, saved) =
            (zeros(device, ElementType::U32, places)?, zeros(device, ElementType::U32, count * SAVED)?);
        let mut is_finished = tasks.is_empty();
        while !is_finished {
            call.check()?;
            let is_unfinished = zeros(device, ElementType::U32, 1)?;
            let pace = device.pace(Paced::Augment, count, device.wave_budget().into());
            let parents = ParentsLaunch::new(
                heads.arg(),
                lines.arg(),
                later_costs.arg(),
                self.losses.arg(),
                self.rows,
                self.columns,
                children,
            );
            let workers = WorkersLaunch::new(
                labels.arg(),
                marks.arg(),
                links.arg(),
                saved.arg(),
                is_unfinished.arg(),
                pace.steps as u32,
            );
            run!(
                device,
                shape.tiles(count),
                murty::search_children(self.pairs.arg(), parents, workers, gaps.arg(), applies.into(), shape)
            )?;
            is_finished = is_unfinished.to_vec::<u32>()? == [0];
            pace.finish(usize::from(!is_finished));
        }
        Ok(if applies { lines } else { gaps })
    }
}
