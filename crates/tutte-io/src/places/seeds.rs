//! Seeds for personalised PageRank: a table of sets, vertices and weights.

use std::path::Path;

use super::{Noted, Places, VERTEX, partial_sense, push_within_limit, unless_empty};
use crate::error::{ErrorKind, Fault, Result};
use crate::ids::lookalikes;
use crate::number::{Decimals, looks_numeric};
use crate::table::{Cell, Comments, Dialect, WHOLE_SENSE, each_row, listing, names, open_table, sample};
use crate::text::Text;
use crate::{DecimalMark, Ids, Labelling};

const SET: &[&str] = &["set", "seedset", "group", "query", "user", "topic"];
const SEED: &[&str] = &["seed", "item"];

/// Seeds as a file gave them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SeedData {
    /// Each seed's vertex and weight.
    pub seeds: Vec<(u32, f64)>,
    /// Each seed's set, unless they are all one set.
    pub sets: Option<Labelling>,
}

#[derive(Clone, Copy)]
struct Columns {
    set: Option<usize>,
    vertex: usize,
    weight: Option<usize>,
    width: usize,
}

const ALONE: Columns = Columns { set: None, vertex: 0, weight: None, width: 1 };
const WEIGHTED: Columns = Columns { weight: Some(1), width: 2, ..ALONE };
const IN_SETS: Columns = Columns { set: Some(0), vertex: 1, weight: None, width: 2 };
const WEIGHTED_IN_SETS: Columns = Columns { weight: Some(2), width: 3, ..IN_SETS };

impl Columns {
    fn of_header(cells: &[Cell<'_>]) -> Option<Self> {
        let first = |known: &[&str]| names::first(cells, known);
        let vertex = first(&VERTEX[1..3]).or_else(|| first(SEED)).or_else(|| first(VERTEX))?;
        Some(Self { set: first(SET), vertex, weight: first(&["weight"]), width: cells.len() })
    }

    fn suit(&self, cells: &[Cell<'_>], places: Places<'_>) -> bool {
        cells.len() == self.width
            && places.of_cell(&cells[self.vertex]).is_ok()
            && self.weight.is_none_or(|weight| looks_numeric(&cells[weight]))
    }

    /// The layout of the first rows. It is no vote, since one unknown vertex would then tip a file into the other.
    fn of_rows(text: &[u8], dialect: Dialect<'_>, places: Places<'_>) -> Result<Self, Fault> {
        let rows = sample(text, dialect);
        let could_be = |columns: Self| rows.iter().any(|row| columns.suit(&row.cells, places));
        let has_fraction = rows.iter().any(|row| {
            let cells = &row.cells;
            WEIGHTED.suit(cells, places)
                && !IN_SETS.suit(cells, places)
                && cells[1].iter().any(|byte| b".,".contains(byte))
        });
        let as_wide = |width: &usize| rows.iter().filter(|row| row.cells.len() == *width).count();
        match rows.iter().rev().map(|row| row.cells.len()).max_by_key(as_wide).unwrap_or(1) {
            2 if could_be(WEIGHTED) && could_be(IN_SETS) && !has_fraction => Err(Fault(
                ErrorKind::Ambiguous,
                "the rows could be `set vertex` or `vertex weight`; add a header with those names".to_owned(),
            )),
            2 if could_be(WEIGHTED) => Ok(WEIGHTED),
            2 => Ok(IN_SETS),
            1 => Ok(ALONE),
            _ => Ok(WEIGHTED_IN_SETS),
        }
    }
}

/// Reads `[set] vertex [weight]` on each line, or a table whose header names those columns and no others.
pub fn read_seeds(path: &Path, ids: &Ids, decimal_mark: Option<DecimalMark>) -> Result<Noted<SeedData>> {
    let (mut text, places) = (Text::open(path)?, Places::Graph(ids));
    let sense = |cells: &[Cell<'_>]| {
        let is_seed =
            [ALONE, WEIGHTED, IN_SETS, WEIGHTED_IN_SETS].iter().any(|columns| columns.suit(cells, places));
        if is_seed { WHOLE_SENSE } else { partial_sense(cells, places) }
    };
    let (is_vertex, name) = (places.knows(), text.name.clone());
    let (mut dialect, named) =
        open_table(&mut text, Comments::Unless(&is_vertex), sense, Columns::of_header)?;
    let columns = match named {
        Some(named) if 1 + named.set.iter().chain(&named.weight).count() < named.width => {
            let cause =
                "the header has a column that is none of `set`, `vertex` and `weight`; rename or remove it";
            return Err(Fault(ErrorKind::Ambiguous, cause.to_owned()).at(&name, text.lines));
        }
        Some(named) => named,
        None => Columns::of_rows(text.block()?, dialect, places).map_err(|fault| fault.at(&name, None))?,
    };
    let (mut seeds, mut sets, mut decimals) =
        (Vec::new(), columns.set.map(|_| Labelling::default()), Decimals::new(decimal_mark));
    if columns.vertex > 0 {
        // A set may be called `#1`.
        dialect.comments = Comments::Spaced;
    }
    each_row(&mut text, dialect, |cells, line| {
        if cells.len() != columns.width || cells.iter().any(|cell| cell.is_empty()) {
            let (width, row) = (columns.width, listing(cells));
            return Err(Fault::malformed(format!(
                "each row needs {width} of `[set] vertex [weight]`; this is {row}"
            )));
        }
        sets.iter_mut().zip(columns.set).try_for_each(|(sets, set)| sets.push(&cells[set]))?;
        let weight = columns.weight.map(|weight| decimals.seed_weight(&cells[weight], line)).transpose()?;
        push_within_limit(
            &mut seeds,
            (places.of_cell(&cells[columns.vertex])?, weight.map_or(1.0, |weight| weight.real())),
        )
    })?;
    decimals.verdict(dialect.delimiter.usual_mark(), &name)?;
    text.notes.extend(sets.as_ref().and_then(|sets| lookalikes(sets.names(), "sets")));
    Ok(Noted::new(SeedData { seeds: unless_empty(seeds, &text, "seeds")?, sets }, text))
}
