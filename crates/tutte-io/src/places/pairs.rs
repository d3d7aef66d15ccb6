//! Starts and goals: a table, or a Moving AI scenario.

use std::path::Path;

use super::{Noted, Places, partial_sense, push_within_limit, unless_empty};
use crate::error::{Fault, Result};
use crate::format::extension;
use crate::table::{Cell, Comments, Delimiter, WHOLE_SENSE, each_row, listing, names, open_table, sample};
use crate::text::Text;

/// Reads `from to` on each line, a table whose header names those columns, or a Moving AI scenario.
/// For a map, a line may also be the four numbers `x y x y`.
pub fn read_pairs(path: &Path, places: Places<'_>) -> Result<Noted<Vec<[u32; 2]>>> {
    let mut text = Text::open(path)?;
    let words = sample(text.block()?, Delimiter::Spaces);
    let has_version = words.first().is_some_and(|row| row.cells[0].eq_ignore_ascii_case(b"version"));
    let looks_like_scenario = has_version && words.get(1).is_some_and(|row| row.cells.len() >= 9);
    let is_scenario = looks_like_scenario || extension(&text.name) == "scen";
    let pairs = if is_scenario { scenario(&mut text, places) } else { table(&mut text, places) }?;
    Ok(Noted::new(unless_empty(pairs, &text, "pairs")?, text))
}

/// Each line has a bucket, the map's name, its width and height, two cells as x and y, and a length.
fn scenario(text: &mut Text<'_>, places: Places<'_>) -> Result<Vec<[u32; 2]>> {
    let mut pairs = Vec::new();
    while let Some(mut line) = text.content(b"#%")? {
        let words: Vec<_> = std::iter::from_fn(|| line.word()).take(100).collect();
        // The map's name may have spaces in it.
        let pair = match words[..] {
            [first, ..] if first.eq_ignore_ascii_case(b"version") => continue,
            [_, _, .., width, height, x, y, to_x, to_y, _] => {
                require_size(places, [width, height]).and_then(|()| of_numbers(places, [x, y, to_x, to_y]))
            }
            _ => {
                Err(Fault::malformed(format!("a scenario's line has 9 fields, but this has {}", words.len())))
            }
        };
        pair.and_then(|pair| push_within_limit(&mut pairs, pair)).map_err(|fault| line.place(fault))?;
    }
    Ok(pairs)
}

fn require_size(places: Places<'_>, size: [&[u8]; 2]) -> Result<(), Fault> {
    let Places::Map(map) = places else {
        return Ok(());
    };
    let ([width, height], own) = (size.map(String::from_utf8_lossy), (map.width(), map.height()));
    if (width.parse(), height.parse()) != (Ok(own.0), Ok(own.1)) {
        let cause =
            format!("it is for a map of {width:.20} × {height:.20}, but this one is {} × {}", own.0, own.1);
        return Err(Fault::malformed(cause));
    }
    Ok(())
}

fn of_numbers(places: Places<'_>, [x, y, to_x, to_y]: [&[u8]; 4]) -> Result<[u32; 2], Fault> {
    Ok([places.of_cell(&[x, b",", y].concat())?, places.of_cell(&[to_x, b",", to_y].concat())?])
}

/// What a header says.
#[derive(Clone, Copy)]
enum Header {
    /// The columns of the start and the goal, and how many there are.
    Ends([usize; 2], usize),
    /// x, y, x and y, of the start and then the goal.
    Numbers,
}

fn header(cells: &[Cell<'_>], places: Places<'_>) -> Option<Header> {
    let (starts, goals) = ([names::SOURCE, &["start"]].concat(), [names::TARGET, &["goal", "end"]].concat());
    let names_cell = |at: usize, axis: char, known: &[&str], short: &[&str]| {
        let name = names::plain(&cells[at]);
        name.strip_prefix(axis)
            .or(name.strip_suffix(axis))
            .is_some_and(|rest| known.contains(&rest) || short.contains(&rest))
    };
    let names_pair = |at: usize, known: &[&str], short: &[&str]| {
        names_cell(at, 'x', known, short) && names_cell(at + 1, 'y', known, short)
    };
    if matches!(places, Places::Map(_))
        && cells.len() == 4
        && names_pair(0, &starts, &["", "0", "1", "s"])
        && names_pair(2, &goals, &["", "1", "2", "g", "t", "e"])
    {
        return Some(Header::Numbers);
    }
    let only = |[starts, goals]: [Vec<usize>; 2]| {
        Some([*starts.first()?, *goals.first()?]).filter(|_| starts.len() + goals.len() == 2)
    };
    let ends = only([names::named(cells, &starts), names::named(cells, &goals)])
        .or_else(|| only(names::ends(cells)?))?;
    // With a vertex in it, the row may be a pair with a slip in the other cell.
    ends.iter().all(|&end| places.of_cell(&cells[end]).is_err()).then_some(Header::Ends(ends, cells.len()))
}

fn pair(cells: &[Cell<'_>], header: Option<Header>, places: Places<'_>) -> Result<[u32; 2], Fault> {
    match (cells, header, places) {
        (_, Some(Header::Ends([start, goal], width)), _)
            if (start.max(goal) + 1..=width).contains(&cells.len()) =>
        {
            Ok([places.of_cell(&cells[start])?, places.of_cell(&cells[goal])?])
        }
        ([start, goal], None, _) => Ok([places.of_cell(start)?, places.of_cell(goal)?]),
        // Cells such as `3,4` that were not quoted in a file with commas.
        ([x, y, to_x, to_y], None | Some(Header::Numbers | Header::Ends([0, 1], 2)), Places::Map(_)) => {
            of_numbers(places, [x, y, to_x, to_y])
        }
        (_, Some(_), _) => {
            Err(Fault::malformed(format!("the cells {} do not fit the header", listing(cells))))
        }
        (_, None, _) => Err(Fault::malformed(format!(
            "a line must be a start and a goal, unless a header names `from` and `to`; this is {}",
            listing(cells)
        ))),
    }
}

fn table(text: &mut Text<'_>, places: Places<'_>) -> Result<Vec<[u32; 2]>> {
    let sense = |cells: &[Cell<'_>]| {
        pair(cells, None, places).map_or_else(|_| partial_sense(cells, places), |_| WHOLE_SENSE)
    };
    let is_vertex = places.knows();
    let (dialect, named) =
        open_table(text, Comments::Unless(&is_vertex), sense, |cells| header(cells, places))?;
    let mut pairs = Vec::new();
    each_row(text, dialect, |cells, _| push_within_limit(&mut pairs, pair(cells, named, places)?))?;
    Ok(pairs)
}
