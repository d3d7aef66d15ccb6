//! A chart of how many times as fast as the base each device is, with a bar for each workload.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::compare::{Comparison, Row};
use super::report::three_digits;
use crate::file::OutputFile;
use crate::picture::{self, COLOURS, Drawing, Drawn, FONT, Picture};
use crate::terminal::printable;

/// In pixels: the whole width, the ends of the axis, a bar's height and a line of text's.
const WIDTH: i32 = 960;
const AXIS: [i32; 2] = [330, 880];
const BAR: i32 = 14;
const LINE: i32 = 24;

struct Chart<'a> {
    comparison: &'a Comparison,
    /// Those with something to compare.
    rows: Vec<&'a Row>,
}

pub fn write(file: &OutputFile<Picture>, comparison: &Comparison) -> Result<()> {
    let rows = comparison.rows.iter().filter(|row| row.ratios[1..].iter().any(Option::is_some)).collect();
    let chart = Chart { comparison, rows };
    picture::write(file, (WIDTH as u32, (chart.top_of(chart.rows.len()) + 2 * LINE) as u32), &chart)
}

impl Chart<'_> {
    /// Where a row's bars begin, under the title and the legend.
    fn top_of(&self, row: usize) -> i32 {
        let bars = self.comparison.columns.len() as i32 - 1;
        LINE * (bars + 2) + row as i32 * (BAR * bars + BAR / 2)
    }
}

impl Drawing for Chart<'_> {
    fn draw<B: DrawingBackend>(&self, whole: &DrawingArea<B, Shift>) -> Drawn<B> {
        let text = |words: &str, size: i32, side: HPos, at: (i32, i32)| {
            whole.draw_text(words, &TextStyle::from((FONT, size)).pos(Pos::new(side, VPos::Center)), at)
        };
        let colour = |column: usize| COLOURS[(column - 1) % COLOURS.len()].filled();
        text(&format!("Times as fast as {}", self.comparison.label(0)), 20, HPos::Left, (LINE, LINE))?;
        for column in 1..self.comparison.columns.len() {
            let y = LINE * (column as i32 + 1);
            whole.draw(&Rectangle::new([(LINE, y - BAR / 2), (2 * LINE, y + BAR / 2)], colour(column)))?;
            text(&self.comparison.label(column), 16, HPos::Left, (2 * LINE + 8, y))?;
        }

        // The axis is logarithmic, so that twice as fast and half as fast look alike.
        let powers = self.rows.iter().flat_map(|row| row.ratios.iter().flatten()).map(|ratio| -ratio.log10());
        let (low, high) = powers.fold((-0.1, 0.1), |(low, high), power| (power.min(low), power.max(high)));
        let x = |power: f64| AXIS[0] + (f64::from(AXIS[1] - AXIS[0]) * (power - low) / (high - low)) as i32;
        let (top, bottom) = (self.top_of(0), self.top_of(self.rows.len()));
        for power in low.ceil() as i32..=high.floor() as i32 {
            let x = x(power.into());
            whole.draw(&PathElement::new(
                [(x, top), (x, bottom)],
                BLACK.mix(if power == 0 { 1.0 } else { 0.15 }),
            ))?;
            text(&format!("{}×", 10f64.powi(power) as f32), 14, HPos::Center, (x, bottom + BAR))?;
        }
        for (at, row) in self.rows.iter().enumerate() {
            let middle = (self.top_of(at) + self.top_of(at + 1)) / 2 - BAR / 4;
            text(&printable(&row.workload), 16, HPos::Left, (LINE, middle))?;
            for (column, ratio) in
                row.ratios.iter().enumerate().skip(1).filter_map(|(column, &ratio)| Some((column, ratio?)))
            {
                let (y, end) = (self.top_of(at) + BAR * (column as i32 - 1), x(-ratio.log10()));
                whole.draw(&Rectangle::new(
                    [(x(0.0).min(end), y), (x(0.0).max(end), y + BAR - 2)],
                    colour(column),
                ))?;
                let (side, margin) = if ratio > 1.0 { (HPos::Right, -4) } else { (HPos::Left, 4) };
                text(&three_digits(ratio.recip()), 13, side, (end + margin, y + BAR / 2))?;
            }
        }
        Ok(())
    }
}
