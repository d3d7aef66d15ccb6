//! A chart of the cost and the bound closing.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;
use tutte::MultiAssignment;

use super::report::{Amount, percent};
use crate::file::OutputFile;
use crate::picture::{self, COLOURS, Drawing, Drawn, FONT, Picture};

const SIZE: (u32, u32) = (1000, 620);

struct Chart {
    title: String,
    /// Each line's name, and the times at which it changes.
    lines: [(&'static str, Vec<(f64, f64)>); 2],
}

pub fn write<D: Amount>(file: &OutputFile<Picture>, answer: &MultiAssignment<D>) -> Result<()> {
    let costs = answer
        .history
        .iter()
        .filter_map(|then| Some((then.elapsed.as_secs_f64(), then.cost.unless_none()?.real())));
    // What is known before the pairwise bound is so low that it would flatten the rest.
    let known = answer.history.iter().filter(|then| Some(then.lower_bound) >= answer.pairwise_bound);
    let bounds = known.map(|then| (then.elapsed.as_secs_f64(), then.lower_bound.real()));
    let lines = [("cost", costs.collect()), ("lower bound", bounds.collect())];
    picture::write(file, SIZE, &Chart { title: format!("Gap {}", percent(answer.gap)), lines })
}

impl Drawing for Chart {
    fn draw<B: DrawingBackend>(&self, whole: &DrawingArea<B, Shift>) -> Drawn<B> {
        let points = || self.lines.iter().flat_map(|(_, points)| points);
        let end = 1.05 * points().fold(1e-6, |end, point| point.0.max(end));
        let (low, high) = points()
            .map(|point| (point.1, point.1))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .unwrap_or_default();
        // plotters never finishes choosing ticks for a range that is empty, or nearly.
        let margin = (0.05 * (high - low)).max(1e-5 * high.abs()).max(if high == 0.0 && low == 0.0 {
            1.0
        } else {
            1e-290
        });
        let mut chart = ChartBuilder::on(whole)
            .caption(&self.title, (FONT, 24))
            .margin(20)
            .x_label_area_size(50)
            .y_label_area_size(120)
            .build_cartesian_2d(0.0..end, low - margin..high + margin)?;
        let short = |value: &f64| match value.abs() {
            0.0 | 1e-6..1e9 => (*value as f32).to_string(),
            _ => format!("{value:.6e}"),
        };
        (chart.configure_mesh().max_light_lines(0).label_style((FONT, 16)).x_desc("seconds"))
            .x_label_formatter(&short)
            .y_label_formatter(&short)
            .draw()?;
        for ((name, points), colour) in self.lines.iter().zip(COLOURS) {
            let until = points.iter().skip(1).map(|point| point.0).chain([end]);
            let steps =
                points.iter().zip(until).flat_map(|(&(time, value), until)| [(time, value), (until, value)]);
            (chart.draw_series(LineSeries::new(steps, colour.stroke_width(3)))?.label(*name))
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(3)));
        }
        let mut legend = chart.configure_series_labels();
        legend.position(SeriesLabelPosition::LowerMiddle).label_font((FONT, 16)).draw()
    }
}
