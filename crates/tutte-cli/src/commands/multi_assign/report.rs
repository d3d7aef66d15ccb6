//! A multidimensional assignment as a table, as JSON and as a file.

use std::fmt::Display;

use anyhow::Result;
use ndarray::Array2;
use ndarray_npy::WriteNpyExt;
use serde::Serialize;
use serde_json::{Value, json};
use tutte::{MultiAssignment, MultiBound, MultiStatus, MultiStop, Total};

use super::input::Input;
use super::tracks::Tracks;
use crate::file::{Kind, OutputFile};
use crate::output::{Seconds, print, print_json, table};
use crate::per_vertex::TABLE_ROWS;
use crate::rows::write_rows;
use crate::terminal::printable;
use tutte_io::CellType::{Text, Whole};

const TABLE_SETS: usize = 12;

/// A type of totals that the command can give.
pub trait Amount: Total + Display + Serialize {
    fn real(self) -> f64;

    /// None for what stands in for the cost while there is no solution.
    fn unless_none(self) -> Option<Self>;
}

impl Amount for i64 {
    fn real(self) -> f64 {
        self as f64
    }

    fn unless_none(self) -> Option<Self> {
        (self < Self::MAX).then_some(self)
    }
}

impl Amount for f64 {
    fn real(self) -> f64 {
        self
    }

    fn unless_none(self) -> Option<Self> {
        self.is_finite().then_some(self)
    }
}

pub struct Grouped<'a, D: Total> {
    answer: &'a MultiAssignment<D>,
    input: &'a Input,
    groups: Array2<i32>,
    /// With a horizon, these are told in place of the groups.
    tracks: Option<Tracks>,
}

#[derive(Serialize)]
struct Answer<'a, D> {
    status: String,
    cost: Option<D>,
    lower_bound: D,
    gap: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    groups: Option<Vec<Vec<Option<usize>>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tracks: Option<&'a [Vec<[usize; 2]>]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sets: Option<&'a [String]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    labels: Option<Vec<Vec<Option<&'a str>>>>,
    bound: &'static str,
    pairwise_bound: Option<D>,
    stop: String,
    history: Vec<Value>,
    shares: Vec<Value>,
    device: &'a str,
    seconds: &'a Seconds,
}

impl<'a, D: Amount> Grouped<'a, D> {
    pub fn new(answer: &'a MultiAssignment<D>, input: &'a Input) -> Result<Self> {
        let groups = answer.groups.to_ndarray()?;
        Ok(Self {
            answer,
            input,
            tracks: input.timeline.as_ref().map(|timeline| Tracks::new(&groups, timeline)),
            groups,
        })
    }

    /// Whether a solution with more groups than the search could form might be better.
    pub fn needs_room(&self) -> bool {
        let (groups, items) = (self.groups.nrows(), self.groups.iter().filter(|&&item| item >= 0).count());
        let (status, stop) = (self.answer.status, self.answer.stop);
        status == MultiStatus::Feasible
            && stop == MultiStop::Finished
            && groups >= self.answer.most_groups
            && groups < items
    }

    pub fn is_solved(&self) -> bool {
        matches!(self.answer.status, MultiStatus::Optimal | MultiStatus::Feasible)
    }

    fn bound(&self) -> &'static str {
        match self.answer.bound {
            MultiBound::Pairwise => "pairwise",
            MultiBound::Subgradient => "subgradient",
            MultiBound::Ascent => "ascent",
            _ => "streaming",
        }
    }

    /// Each group's items, as `show` gives a set's item.
    fn each<T>(&self, show: impl Fn(usize, usize) -> T) -> impl Iterator<Item = Vec<Option<T>>> {
        let shown = move |(set, &item): (usize, &i32)| Some(show(set, usize::try_from(item).ok()?));
        self.groups.rows().into_iter().map(move |group| group.iter().enumerate().map(&shown).collect())
    }

    /// By their labels, where there are any.
    fn rows(&self) -> impl Iterator<Item = Vec<Option<String>>> {
        self.each(|set, item| self.input.item_name(set, item))
    }

    fn header(&self) -> Vec<String> {
        let numbered = || (0..self.groups.ncols()).map(|set| format!("set {set}")).collect();
        self.input.set_names.clone().unwrap_or_else(numbered)
    }

    pub fn print_json(&self) -> Result<()> {
        let Self { answer, input, .. } = *self;
        let history = answer.history.iter().map(|then| {
            json!({"seconds": then.elapsed.as_secs_f64(), "cost": then.cost.unless_none(), "lower_bound": then.lower_bound})
        });
        let shares = answer.shares.iter().map(|share| {
            json!({"device": share.device, "pairs": share.pairs, "bytes_sent": share.bytes_sent, "peak_memory": share.peak_memory})
        });
        print_json(&Answer {
            status: answer.status.to_string(),
            cost: answer.cost.unless_none(),
            lower_bound: answer.lower_bound,
            gap: answer.gap,
            groups: self.tracks.is_none().then(|| self.each(|_, item| item).collect()),
            tracks: self.tracks.as_ref().map(|tracks| &tracks.0[..]),
            sets: input.set_names.as_deref(),
            labels: input.labels.as_ref().map(|labels| match &self.tracks {
                Some(Tracks(all)) => all
                    .iter()
                    .map(|track| track.iter().map(|&[set, item]| Some(labels[set][item].as_str())).collect())
                    .collect(),
                None => self.each(|set, item| labels[set][item].as_str()).collect(),
            }),
            bound: self.bound(),
            pairwise_bound: answer.pairwise_bound,
            stop: answer.stop.to_string(),
            history: history.collect(),
            shares: shares.collect(),
            device: answer.groups.device().id(),
            seconds: &input.seconds,
        })
    }

    pub fn print_table(&self) -> Result<()> {
        let (answer, (groups, sets)) = (self.answer, self.groups.dim());
        let shown = |cells: Vec<Option<String>>| {
            cells
                .iter()
                .take(TABLE_SETS)
                .map(|cell| cell.as_deref().map_or("-".to_owned(), printable))
                .collect()
        };
        let header = self.header().into_iter().map(Some).collect();
        let (groups, lines) = match &self.tracks {
            Some(tracks) => (tracks.0.len(), tracks.lines(self.input)),
            None => (groups, [header].into_iter().chain(self.rows().take(TABLE_ROWS)).map(shown).collect()),
        };
        let devices: Vec<_> = answer.shares.iter().map(|share| share.device.as_str()).collect();
        print(|output| {
            if groups > 0 {
                table(output, &"r".repeat(lines[0].len()), &lines)?;
                writeln!(output)?;
            }
            match answer.status {
                MultiStatus::Infeasible => write!(
                    output,
                    "infeasible: forbidden pairs rule out every grouping, and --price lets items stay out"
                )?,
                _ if !self.is_solved() => write!(
                    output,
                    "unknown: no grouping without a forbidden pair was found, and --price lets items stay out"
                )?,
                _ => write!(output, "{}: cost {}", answer.status, answer.cost)?,
            }
            if answer.status == MultiStatus::Feasible {
                write!(
                    output,
                    "; lower bound {} ({}); gap {}",
                    answer.lower_bound,
                    self.bound(),
                    percent(answer.gap)
                )?;
            }
            match answer.stop {
                MultiStop::TimeLimit => write!(output, "; stopped at the time limit")?,
                MultiStop::Cancelled => write!(output, "; stopped by Ctrl-C")?,
                _ => {}
            }
            match devices.len() {
                ..=4 => write!(output, "; on {}", devices.join(", "))?,
                many => write!(output, "; on {many} devices")?,
            }
            if groups > TABLE_ROWS || sets > TABLE_SETS {
                write!(output, "; --json and --output give all {groups} groups of {sets} sets")?;
            }
            writeln!(output)
        })
    }

    pub fn write(&self, file: &OutputFile<Kind>) -> Result<()> {
        if let Some(tracks) = &self.tracks {
            return tracks.write(file, self.input);
        }
        file.write(|output| match file.kind {
            Kind::Npy => Ok(self.groups.write_npy(output)?),
            kind => {
                let (names, cells) = (self.header(), if self.input.labels.is_some() { Text } else { Whole });
                write_rows(
                    kind,
                    output,
                    &names.iter().map(|name| (name.as_str(), cells)).collect::<Vec<_>>(),
                    self.rows(),
                )
            }
        })
    }
}

/// Rounded up, so that it stays true.
pub fn percent(gap: f64) -> String {
    if gap.is_finite() { format!("{:.2}%", (1e4 * gap).ceil() / 100.0) } else { "undefined".to_owned() }
}
