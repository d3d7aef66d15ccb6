//! Starts and goals: a table, or a Moving AI scenario.

use std::path::Path;

use super::{MAX_LISTED, Noted, Places};
use crate::TableOptions;
use crate::edges::{SOURCE, TARGET};
use crate::error::{ErrorKind, Fault, Result, try_push};
use crate::roles::{Kind, Role};
use crate::source::Input;
use crate::table::Cell;
use crate::text::Text;

/// The ends, and for a map each one's x and y.
const ROLES: [Role; 6] = [
    Role::new("from", Kind::Vertex, SOURCE),
    Role::new("to", Kind::Vertex, TARGET),
    Role::new(
        "from-x",
        Kind::Number,
        &["startx xstart fromx xfrom sourcex srcx originx sx xs x0", "x", "x1"],
    ),
    Role::new(
        "from-y",
        Kind::Number,
        &["starty ystart fromy yfrom sourcey srcy originy sy ys y0", "y", "y1"],
    ),
    Role::new(
        "to-x",
        Kind::Number,
        &["goalx xgoal tox xto targetx dstx destx endx xend gx xg tx xt ex xe x2", "x1"],
    ),
    Role::new(
        "to-y",
        Kind::Number,
        &["goaly ygoal toy yto targety dsty desty endy yend gy yg ty yt ey ye y2", "y1"],
    ),
];

/// Reads `from to` on each line, a table whose header names those columns, or a Moving AI scenario.
/// For a map, a line may also be the four numbers `x y x y`.
pub fn read_pairs(path: &Path, places: Places<'_>, options: &TableOptions) -> Result<Noted<Vec<[u32; 2]>>> {
    let mut input = Input::open(path)?;
    let mut lines = input.first_words(2)?.into_iter();
    let has_version = lines.next().is_some_and(|words| words[0].eq_ignore_ascii_case("version"));
    if input.extension == "scen" || (has_version && lines.next().is_some_and(|words| words.len() >= 9)) {
        return Ok(Noted { data: scenario(&mut Text::new(input, options), places)?, notes: Vec::new() });
    }
    let (table, columns) = match places {
        Places::Graph(_) => places.read(input, "pairs", &ROLES[..2], &[&[0, 1]], options)?,
        Places::Map(_) => places.read(input, "pairs", &ROLES, &[&[0, 1], &[2, 3, 4, 5]], options)?,
    };
    let end = |end: usize| match columns.of[..2] {
        [Some(_), Some(_)] => places.in_columns(&table, &[columns.required(end)]),
        _ => places.in_columns(&table, &[2, 3].map(|x| columns.required(x + 2 * end))),
    };
    let (starts, goals) = match (end(0), end(1)) {
        (Err(one), Err(other)) => return Err(std::cmp::min_by_key(one, other, |error| error.line)),
        (starts, goals) => (starts?, goals?),
    };
    Ok(Noted { data: starts.into_iter().zip(goals).map(Into::into).collect(), notes: table.notes })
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
                let cell = |x: &[u8], y: &[u8]| {
                    places.of_cell(Cell::Text(&String::from_utf8_lossy(&[x, b",", y].concat())), None)
                };
                require_size(places, [width, height]).and_then(|()| Ok([cell(x, y)?, cell(to_x, to_y)?]))
            }
            _ => {
                Err(Fault::malformed(format!("a scenario's line has 9 fields, but this has {}", words.len())))
            }
        };
        if pairs.len() == MAX_LISTED {
            return Err(
                line.place(Fault::limit(format!("there are more than the limit of {MAX_LISTED} pairs")))
            );
        }
        pair.and_then(|pair| try_push(&mut pairs, pair)).map_err(|fault| line.place(fault))?;
    }
    if pairs.is_empty() {
        Err(text.file_error(ErrorKind::Truncated, "the file has no pairs"))
    } else {
        Ok(pairs)
    }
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
