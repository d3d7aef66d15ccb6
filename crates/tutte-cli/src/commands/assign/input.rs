//! The costs as they were read, which give a matching its labels and its total.

use std::fmt::Display;
use std::str::FromStr;

use anyhow::Result;
use ndarray::ArrayViewD;
use ndarray_npy::WriteNpyExt;
use serde::Serialize;
use tutte::Element;
use tutte_io::CellType::{Text, Whole};
use tutte_io::CostData;

use crate::file::{Kind, OutputFile};
use crate::rows::{cell_type, write_rows};

/// A type of costs that the command can read and give.
pub trait Amount: Element + Display + FromStr + Serialize {
    /// Whether it is what the library gives for a total past the type's range.
    fn is_saturated(self) -> bool;
    fn wide_sum<D>(costs: impl Iterator<Item = Self>) -> Sum<D>;
}

macro_rules! amounts {
    ($($amount:ty => $kind:ident($wide:ty)),*) => {$(
        impl Amount for $amount {
            fn is_saturated(self) -> bool {
                self == Self::MAX || self == Self::MIN
            }

            fn wide_sum<D>(costs: impl Iterator<Item = Self>) -> Sum<D> {
                Sum::$kind(costs.map(<$wide>::from).sum())
            }
        }
    )*};
}

amounts!(i32 => Whole(i128), i64 => Whole(i128), f32 => Real(f64), f64 => Real(f64));

/// A total, in a wider type if its own is too narrow.
#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
pub enum Sum<D> {
    Own(D),
    Whole(i128),
    Real(f64),
}

impl<D: Display> Display for Sum<D> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Own(total) => total.fmt(f),
            Self::Whole(total) => total.fmt(f),
            Self::Real(total) => write!(f, "{total:e}"),
        }
    }
}

/// Each pair's labels, for the sides that have any.
pub type PairLabels<'a> = Option<Vec<[Option<&'a str>; 2]>>;

#[derive(Clone, Copy)]
pub struct Input<'a, W> {
    pub data: &'a CostData,
    pub values: &'a [W],
}

impl<'a, W: Amount> Input<'a, W> {
    pub fn is_batch(&self) -> bool {
        self.data.shape.len() == 3
    }

    pub fn sides(&self) -> [usize; 2] {
        [2, 1].map(|back| self.data.shape[self.data.shape.len() - back])
    }

    /// The library's total for these pairs or, if that is saturated, their sum in a wider type.
    pub fn total<D: Amount>(&self, problem: usize, pairs: &[[usize; 2]], total: D) -> Sum<D> {
        match total.is_saturated() {
            true => W::wide_sum(
                pairs.iter().filter_map(|&pair| Some(self.values[self.data.place(problem, pair)?])),
            ),
            false => Sum::Own(total),
        }
    }

    fn label(&self, side: usize, index: usize) -> Option<&'a str> {
        self.data.labels[side].as_ref().map(|labels| labels[index].as_str())
    }

    /// A row's or a column's label, or else its number.
    pub fn name(&self, side: usize, index: usize) -> String {
        self.label(side, index).map_or_else(|| index.to_string(), str::to_owned)
    }

    pub fn labels(&self, pairs: &[[usize; 2]]) -> PairLabels<'a> {
        let of_pair = |&[row, column]: &[usize; 2]| [self.label(0, row), self.label(1, column)];
        self.data.labels.iter().any(Option::is_some).then(|| pairs.iter().map(of_pair).collect())
    }

    /// A pair's row and column, by their labels where there are any, and its cost.
    pub fn cells(&self, problem: usize, pair: [usize; 2]) -> [String; 3] {
        let [row, column] = [0, 1].map(|side| self.name(side, pair[side]));
        let cost = self.data.place(problem, pair).map(|place| self.values[place].to_string());
        [row, column, cost.unwrap_or_default()]
    }

    /// Writes each row's column as an array of this `shape`, or else a table of the `matchings`.
    /// Each of those has its problem, its rank if they are `ranked`, and its pairs.
    pub fn write<'p>(
        &self,
        file: &OutputFile<Kind>,
        (shape, column_of_row): (&[usize], &[i32]),
        ranked: bool,
        matchings: impl Iterator<Item = (usize, usize, &'p [[usize; 2]])>,
    ) -> Result<()> {
        let [row, column] =
            self.data.labels.each_ref().map(|labels| if labels.is_some() { Text } else { Whole });
        let is_written = [self.is_batch(), ranked];
        let leading = ["problem", "rank"].into_iter().zip(is_written).filter(|(_, is_written)| *is_written);
        let columns = leading.map(|(name, _)| (name, Whole)).chain([
            ("row", row),
            ("column", column),
            ("cost", cell_type::<W>()),
        ]);
        let rows = matchings.flat_map(|(problem, rank, pairs)| {
            let leading = [problem, rank].into_iter().zip(is_written).filter(|(_, is_written)| *is_written);
            let leading = leading.map(|(number, _)| number.to_string());
            pairs
                .iter()
                .map(move |&pair| leading.clone().chain(self.cells(problem, pair)).collect::<Vec<_>>())
        });
        file.write(|output| match file.kind {
            Kind::Npy => Ok(ArrayViewD::from_shape(shape, column_of_row)?.write_npy(output)?),
            kind => write_rows(kind, output, &columns.collect::<Vec<_>>(), rows),
        })
    }
}
