//! A chart of how many vertices have each degree: bars if the degrees are low, and else points on logarithmic axes.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;

use super::Degrees;
use crate::file::OutputFile;
use crate::picture::{self, COLOURS, Drawing, Drawn, FONT, Picture};

const SIZE: (u32, u32) = (1000, 620);

/// The greatest degree that bars can show.
const MOST_BARS: u32 = 40;

struct Chart<'a>(&'a [Degrees]);

pub fn write(file: &OutputFile<Picture>, degrees: &[Degrees]) -> Result<()> {
    picture::write(file, SIZE, &Chart(degrees))
}

/// Labels only whole numbers.
fn whole(value: &f64) -> String {
    if (value - value.round()).abs() < 1e-6 * value.abs().max(1.0) {
        format!("{:.0}", value.abs())
    } else {
        String::new()
    }
}

impl Drawing for Chart<'_> {
    fn draw<B: DrawingBackend>(&self, whole_area: &DrawingArea<B, Shift>) -> Drawn<B> {
        let points = || self.0.iter().flat_map(|degrees| &degrees.distribution);
        let (greatest, most) = points()
            .fold((1, 1), |(greatest, most), &(degree, count)| (degree.max(greatest), count.max(most)));
        let mut builder = ChartBuilder::on(whole_area);
        builder
            .caption("Degree distribution", (FONT, 24))
            .margin(20)
            .x_label_area_size(50)
            .y_label_area_size(100);
        let series = self.0.iter().zip([COLOURS[1], COLOURS[0]]);
        // The two kinds of chart have different types.
        macro_rules! finish {
            ($chart:ident, $series:expr) => {{
                let mut mesh = $chart.configure_mesh();
                mesh.max_light_lines(0).label_style((FONT, 16)).x_desc("degree").y_desc("vertices");
                mesh.x_label_formatter(&whole).y_label_formatter(&whole).draw()?;
                for (name, colour, shapes) in $series {
                    let swatch = move |(x, y)| {
                        Rectangle::new([(x, y - 5), (x + 10, y + 5)], RGBColor::filled(&colour))
                    };
                    $chart.draw_series(shapes)?.label(name).legend(swatch);
                }
                let mut legend = $chart.configure_series_labels();
                legend
                    .position(SeriesLabelPosition::UpperRight)
                    .background_style(WHITE.mix(0.9))
                    .label_font((FONT, 16))
                    .draw()
            }};
        }
        if greatest <= MOST_BARS {
            let mut chart =
                builder.build_cartesian_2d(-0.6..f64::from(greatest) + 0.6, 0.0..1.2 * f64::from(most))?;
            let width = 0.8 / self.0.len() as f64;
            let bars = series.enumerate().map(|(place, (degrees, colour))| {
                let bar = move |&(degree, count): &(u32, u32)| {
                    let left = f64::from(degree) - 0.4 + width * place as f64;
                    Rectangle::new([(left, 0.0), (left + width, count.into())], colour.filled())
                };
                (degrees.kind.to_owned(), colour, degrees.distribution.iter().map(bar))
            });
            return finish!(chart, bars);
        }
        let [across, up] = [greatest, most].map(|most| (0.8..1.5 * f64::from(most.max(10))).log_scale());
        let mut chart = builder.build_cartesian_2d(across, up)?;
        let dots = series.map(|(degrees, colour)| {
            let (name, shown) = match &degrees.distribution[..] {
                [(0, count), rest @ ..] => {
                    (format!("{} ({count} with none are not shown)", degrees.kind), rest)
                }
                all => (degrees.kind.to_owned(), all),
            };
            let dot = move |&(degree, count): &(u32, u32)| {
                Circle::new((f64::from(degree), f64::from(count)), 4, colour.mix(0.6).filled())
            };
            (name, colour, shown.iter().map(dot))
        });
        finish!(chart, dots)
    }
}
