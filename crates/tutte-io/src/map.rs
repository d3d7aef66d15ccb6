//! Moving AI maps: `type octile`, `height H`, `width W`, `map`, and then the rows.

use std::f64::consts::SQRT_2;
use std::io::{self, Read, Write};
use std::path::Path;

use crate::error::{ErrorKind, Fault, Result, shown};
use crate::ids::Id;
use crate::number::Number;
use crate::source::Input;
use crate::text::Text;
use crate::{GraphData, Ids, ReadOptions, TableOptions};

/// The most cells that a map may have.
pub const MAX_CELLS: usize = (1 << 29) - 1;

/// Open and blocked cells. Cell (x, y) has the id `x,y` and the number `y × width + x`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Map {
    width: usize,
    open: Vec<bool>,
}

/// Reads a Moving AI map. A packed file is unpacked, and `-` is standard input.
pub fn read_map(path: &Path) -> Result<Map> {
    read(&mut Text::new(Input::open(path)?, &TableOptions::default()))
}

/// Reads a Moving AI map from text. Errors call it `name`.
pub fn parse_map(input: impl Read, name: &str) -> Result<Map> {
    read(&mut Text::new(Input::new(input, name), &TableOptions::default()))
}

pub(crate) fn read(text: &mut Text<'_>) -> Result<Map> {
    let (mut width, mut height) = (None, None);
    let (width, height) = loop {
        let Some(mut line) = text.content(b"#%")? else {
            return Err(text.truncated("the line `map`"));
        };
        let word = line.required("a keyword")?;
        match (&word.to_ascii_lowercase()[..], width, height) {
            (b"type", ..) if line.word().is_some_and(|kind| kind.eq_ignore_ascii_case(b"octile")) => {}
            (b"type", ..) => return Err(line.error(ErrorKind::Format, "the map's type must be `octile`")),
            (b"width", None, _) => width = Some(line.at_most("the width", MAX_CELLS)?),
            (b"height", _, None) => height = Some(line.at_most("the height", MAX_CELLS)?),
            (b"map", Some(width), Some(height)) if (1..=MAX_CELLS).contains(&(width * height)) => {
                break line.finish().map(|()| (width, height))?;
            }
            (b"map", Some(width), Some(height)) => {
                let cause = format!("the map is {width} × {height}, but must have 1 to {MAX_CELLS} cells");
                return Err(line.error(ErrorKind::Limit, cause));
            }
            _ => {
                let order = "`type`, `height` and `width`, once each, and then `map`";
                return Err(
                    line.malformed(format!("{} is out of place: a map starts with {order}", shown(word)))
                );
            }
        }
        line.finish()?;
    };

    let mut open = Vec::new();
    while let Some(mut line) = text.content(b"")? {
        line.require_room("rows", open.len() / width, height)?;
        let row = line.required("a row")?;
        if let Some(x) = row.iter().position(|cell| !b".GS@OTW".contains(cell)) {
            let known = "`.`, `G` and `S` are open, and `@`, `O`, `T` and `W` blocked";
            return Err(line.malformed(format!("the row has no known cell at {}; {known}", shown(&row[x..]))));
        }
        line.finish()?;
        if row.len() != width {
            return Err(line.malformed(format!("the row has {} cells, but the width is {width}", row.len())));
        }
        open.extend(row.iter().map(|cell| b".GS".contains(cell)));
    }
    text.require_all("rows", open.len() / width, height)?;
    Ok(Map { width, open })
}

impl Map {
    /// A map of whole rows of `width` cells, if `open` is that and within the limit.
    pub fn new(width: usize, open: Vec<bool>) -> Option<Self> {
        ((1..=MAX_CELLS).contains(&open.len()) && open.len().is_multiple_of(width))
            .then_some(Self { width, open })
    }

    /// The cells in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The rows.
    pub fn height(&self) -> usize {
        self.open.len() / self.width
    }

    /// Whether each cell is open, row by row.
    pub fn open(&self) -> &[bool] {
        &self.open
    }

    /// A cell's id.
    pub fn name(&self, cell: usize) -> String {
        format!("{},{}", cell % self.width, cell / self.width)
    }

    /// Writes it in the Moving AI format.
    pub fn write(&self, mut output: impl Write) -> io::Result<()> {
        writeln!(output, "type octile\nheight {}\nwidth {}\nmap", self.height(), self.width)?;
        for row in self.open.chunks(self.width) {
            writeln!(output, "{}", row.iter().map(|&open| if open { '.' } else { '@' }).collect::<String>())?;
        }
        output.flush()
    }

    /// The open cell with this id.
    pub(crate) fn find(&self, name: &str) -> Result<usize, Fault> {
        let inner = name.trim().strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(name);
        let position = inner.split_once(',').map(|(x, y)| [x, y].map(|number| number.trim().parse::<i128>()));
        let Some([Ok(x), Ok(y)]) = position else {
            return Err(Fault::malformed(format!(
                "{} is not a cell; write one as x,y",
                shown(name.as_bytes())
            )));
        };
        let (width, height) = (self.width, self.height());
        let cause = match (0..width as i128).contains(&x) && (0..height as i128).contains(&y) {
            true if self.open[y as usize * width + x as usize] => return Ok(y as usize * width + x as usize),
            true => format!("the cell `{x},{y}` is blocked"),
            false => format!(
                "the cell `{x},{y}` is off the map, which runs from 0,0 to {},{}",
                width - 1,
                height - 1
            ),
        };
        Err(Fault(ErrorKind::OutOfRange, cause))
    }

    /// The open cells, each joined to its eight neighbours where that cuts no corner.
    pub(crate) fn to_graph(&self, options: &ReadOptions) -> Result<GraphData, Fault> {
        let mut numbers = 0..;
        let vertices: Vec<Option<u32>> =
            self.open.iter().map(|&open| open.then(|| numbers.next())?).collect();
        let ids =
            (0..self.open.len()).filter(|&cell| self.open[cell]).map(|cell| Id::Text(self.name(cell).into()));
        let at = |x: usize, y: usize| {
            vertices
                .get(y * self.width + x.min(self.width - 1))
                .and_then(|&found| found.filter(|_| x < self.width))
        };
        let mut graph = GraphData::new(Ids::listed(ids)?, !options.unweighted);
        for (x, y) in (0..vertices.len()).map(|cell| (cell % self.width, cell / self.width)) {
            let corners = [at(x, y), at(x + 1, y), at(x, y + 1), at(x + 1, y + 1)];
            let diagonals: &[_] =
                if corners.contains(&None) { &[] } else { &[(0, 3, SQRT_2), (1, 2, SQRT_2)] };
            for &(from, to, weight) in [(0, 1, 1.0), (0, 2, 1.0)].iter().chain(diagonals) {
                if let (Some(from), Some(to)) = (corners[from], corners[to]) {
                    graph.push([from, to], Some(Number::Real(weight)))?;
                }
            }
        }
        graph.mirror()?;
        Ok(graph)
    }
}
