//! Writes a drawing as a PNG or an SVG file.

use std::io::Write;

use anyhow::{Result, anyhow};
use plotters::coord::Shift;
use plotters::prelude::*;

use crate::file::OutputFile;

#[derive(Clone, Copy)]
pub enum Picture {
    Png,
    Svg,
}

pub const PICTURES: &[(&str, Picture)] = &[("png", Picture::Png), ("svg", Picture::Svg)];

/// Okabe and Ito's colours, which the colour-blind can tell apart.
pub const COLOURS: [RGBColor; 6] = [
    RGBColor(213, 94, 0),
    RGBColor(0, 114, 178),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];

pub const FONT: &str = "sans-serif";

pub type Drawn<B> = Result<(), DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;

pub trait Drawing {
    fn draw<B: DrawingBackend>(&self, whole: &DrawingArea<B, Shift>) -> Drawn<B>;
}

pub fn write(file: &OutputFile<Picture>, size: (u32, u32), drawing: &impl Drawing) -> Result<()> {
    // A cluster's nodes seldom have fonts.
    plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular())
        .map_err(|_| anyhow!("the built-in font is damaged"))?;
    file.write(|output| match file.kind {
        Picture::Svg => {
            let mut text = String::new();
            paint(SVGBackend::with_string(&mut text, size), drawing)?;
            Ok(output.write_all(text.as_bytes())?)
        }
        Picture::Png => {
            let mut pixels = vec![0; 3 * (size.0 * size.1) as usize];
            paint(BitMapBackend::with_buffer(&mut pixels, size), drawing)?;
            let mut encoder = png::Encoder::new(output, size.0, size.1);
            encoder.set_color(png::ColorType::Rgb);
            let mut writer = encoder.write_header()?;
            writer.write_image_data(&pixels)?;
            Ok(writer.finish()?)
        }
    })
}

fn paint(backend: impl DrawingBackend, drawing: &impl Drawing) -> Result<()> {
    let whole = backend.into_drawing_area();
    let painted = whole.fill(&WHITE).and_then(|()| drawing.draw(&whole)).and_then(|()| whole.present());
    painted.map_err(|error| anyhow!("drawing failed: {error}"))
}
