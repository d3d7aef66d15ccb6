//! The names by which a header marks its columns.

use unicode_normalization::UnicodeNormalization;

use super::{Form, Kind, Role, Roles};
use crate::error::{Fault, listing, shown};
use crate::number::is_numeric;

/// No column's name is longer, and a role's is among so many first columns.
const LONGEST: usize = 200;
const MOST_COLUMNS: usize = 2000;
/// What may follow the name of a column of ids, as in `FromNodeId`, and of numbers, as in `distance_km`.
const AFTER_IDS: &str = "id node nodeid vertex vertexid name";
const AFTER_NUMBERS: &str = "s m km cm mm mi ft px meter meters metre metres mile miles sec secs seconds ms min mins minutes h hours \
                             g kg t lb lbs oz l eur usd gbp chf cents int long float double coord";
/// What follows `from` and `to` in names that are not an edge's ends.
const NOT_ENDS: &str = "date time day year timestamp at lat lon lng latitude longitude";
/// Whole names of columns that only number the rows, and last words of those that identify something.
const ROW_NUMBERS: &str =
    "id index idx no nr row rowid key level0 edgeid linkid arcid eid fid gid oid objectid osmid";
const ID_WORDS: &str = "id ids index idx no nr key uid sku code ean";

pub(super) fn is_among(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

/// A name's letters and digits in lower case, without a unit in brackets.
pub(crate) fn plain(name: &str) -> String {
    let name = if name.len() > LONGEST { "" } else { name.split(['(', '[']).next().unwrap_or_default() };
    name.nfkc().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether a column with this name only numbers the rows.
pub(crate) fn is_row_number(name: &str) -> bool {
    name.trim() == "#" || is_among(&plain(name), ROW_NUMBERS)
}

/// Whether a column with this name identifies something, so that its numbers measure nothing.
pub(crate) fn is_id_name(name: &str) -> bool {
    let last =
        name.trim().rsplit(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty()).unwrap_or_default();
    let is_camel_case =
        |id| last.strip_suffix(id).is_some_and(|stem: &str| stem.ends_with(char::is_lowercase));
    is_row_number(name) || is_among(&plain(last), ID_WORDS) || is_camel_case("Id") || is_camel_case("ID")
}

/// Whether a cell is a duration such as `0:05:00`, or a number with its unit, such as `5 min`.
pub(crate) fn is_measure(cell: &str) -> bool {
    let rest = cell.trim_start_matches(|c: char| c.is_ascii_digit() || ".,:".contains(c));
    let (number, unit) = (&cell[..cell.len() - rest.len()], rest.split_whitespace().next());
    number.starts_with(|c: char| c.is_ascii_digit())
        && unit.map_or(number.contains(':'), |unit| {
            is_among(unit, AFTER_NUMBERS) || is_among(unit, "% day days")
        })
}

/// Whether names only count their columns, as `0, 1`, `V1, V2` and `column_0, column_1` do.
pub(crate) fn are_generated(names: &[impl AsRef<str>]) -> bool {
    let numbered = |name: &str| {
        let name = plain(name);
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        Some((stem.to_owned(), name[stem.len()..].parse::<usize>().ok()?))
    };
    let first = names.first().and_then(|name| numbered(name.as_ref())).filter(|&(_, first)| first <= 1);
    first.is_some_and(|(stem, first)| {
        names
            .iter()
            .zip(first..)
            .all(|(name, number)| numbered(name.as_ref()) == Some((stem.clone(), number)))
    })
}

/// Whether a user who types `wanted` may mean this name: case, spaces around it and how accents are encoded aside.
fn is_called(name: &str, wanted: &str) -> bool {
    let folded = |text: &str| text.trim().trim_matches(['"', '\u{feff}']).to_lowercase();
    name.len() <= 4 * wanted.len() + LONGEST && folded(name).nfc().eq(folded(wanted).nfc())
}

/// The place of the `thing` that a user named, or numbered from 1. There are `count`, and `names` may be none.
pub(crate) fn chosen(
    thing: &str,
    names: &[impl AsRef<str>],
    count: usize,
    wanted: &str,
) -> Result<usize, Fault> {
    let those = |is_it: fn(&str, &str) -> bool| {
        (0..names.len()).filter(move |&at| is_it(names[at].as_ref(), wanted)).collect()
    };
    let position = wanted.trim().parse::<usize>().ok().and_then(|position| position.checked_sub(1));
    let found: [Vec<usize>; 3] = [
        those(|name, wanted| name == wanted),
        those(is_called),
        position.into_iter().filter(|&at| at < count).collect(),
    ];
    let wanted = shown(wanted);
    let known = match found.iter().find(|found| !found.is_empty()).map(Vec::as_slice) {
        Some(&[only]) => return Ok(only),
        Some(&[first, second, ..]) => {
            let both = format!("both {thing} {} and {thing} {}", first + 1, second + 1);
            return Err(Fault::ambiguous(format!("{both} are called {wanted}; give a position")));
        }
        _ if names.is_empty() => format!("numbered 1 to {count}"),
        _ => listing(names),
    };
    Err(Fault::malformed(format!("there is no {thing} {wanted}; the {thing}s are {known}")))
}

impl Role {
    /// What follows one of this rank's names in a [`plain`] name.
    fn rests<'n>(&self, rank: usize, name: &'n str) -> impl Iterator<Item = &'n str> {
        self.names
            .get(rank)
            .into_iter()
            .flat_map(|names| names.split(' '))
            .filter_map(move |known| name.strip_prefix(known))
    }

    fn is_named(&self, rank: usize, name: &str) -> bool {
        let endings = if self.kind == Kind::Number { AFTER_NUMBERS } else { AFTER_IDS };
        self.rests(rank, name).any(|rest| rest.is_empty() || is_among(rest, endings))
    }

    fn is_end(&self) -> bool {
        !self.is_optional && matches!(self.kind, Kind::Id | Kind::Vertex)
    }
}

/// The roles that some names give their columns.
pub(super) struct Named {
    pub columns: Vec<Option<usize>>,
    /// The rank of each role's name.
    pub ranks: Vec<usize>,
    /// A role that two columns claim, and those columns.
    pub rivals: Option<(usize, [usize; 2])>,
    /// The order with the most roles named, and whether that is all that it needs.
    pub order: &'static [usize],
    pub is_complete: bool,
}

/// What a row's cells say if they are taken for names.
pub(crate) struct Naming {
    /// Whether that makes it a header: it names all that the reader needs, or a column that a flag named.
    pub is_complete: bool,
    /// Whether it has some role's name that is a word, and not a letter.
    pub has_word: bool,
    /// How many roles it names, and whether those stand where they would without a header.
    pub columns: usize,
    pub is_in_order: bool,
}

impl Roles<'_> {
    /// The columns of the roles that flags gave by name, and of the others by their usual names.
    pub(super) fn by_name(&self, names: &[impl AsRef<str>]) -> Named {
        let given = |(_, given): &(Role, Option<&str>)| {
            chosen("column", names, 0, given.filter(|given| !is_numeric(given))?).ok()
        };
        self.name_the_rest(names, self.roles.iter().map(given).collect(), &[])
    }

    /// Gives the roles without a column those of `names` that are not `barred`.
    pub(super) fn name_the_rest(
        &self,
        names: &[impl AsRef<str>],
        columns: Vec<Option<usize>>,
        barred: &[usize],
    ) -> Named {
        let mut plains: Vec<String> =
            names.iter().take(MOST_COLUMNS).map(|name| plain(name.as_ref())).collect();
        let claim = |plains: &mut Vec<String>, column: usize| plains.get_mut(column).map(String::clear);
        columns.iter().flatten().chain(barred).for_each(|&column| _ = claim(&mut plains, column));
        let mut found =
            Named { ranks: vec![0; columns.len()], columns, rivals: None, order: &[], is_complete: false };
        let open = |found: &Named| {
            (0..self.roles.len())
                .filter(|&at| found.columns[at].is_none() && self.roles[at].1.is_none())
                .collect::<Vec<_>>()
        };
        let matching = |plains: &[String], at: usize, rank: usize| {
            (0..plains.len())
                .filter(|&column| self.roles[at].0.is_named(rank, &plains[column]))
                .collect::<Vec<_>>()
        };
        let take =
            |found: &mut Named, plains: &mut Vec<String>, at: usize, rank: usize, columns: &[usize]| {
                (found.columns[at], found.ranks[at]) = (Some(columns[0]), rank);
                found.rivals = found.rivals.or(columns.first_chunk().map(|&both| (at, both)));
                claim(plains, columns[0]);
            };
        // An edge's ends are named as a pair, so `u,v` wins over a lone `source`.
        if let [from, to] =
            open(&found).into_iter().filter(|&at| self.roles[at].0.is_end()).collect::<Vec<_>>()[..]
        {
            let ranks = 0..self.roles[from].0.names.len();
            let exact = ranks.map(|rank| (rank, [from, to].map(|at| matching(&plains, at, rank))));
            let pair = exact
                .chain([(0, self.ends_alike(&plains, [from, to]))])
                .find(|(_, both)| both.iter().all(|columns| !columns.is_empty()));
            for (at, (rank, columns)) in [from, to]
                .into_iter()
                .zip(pair.into_iter().flat_map(|(rank, both)| both.map(|columns| (rank, columns))))
            {
                take(&mut found, &mut plains, at, rank, &columns);
            }
        }
        for at in open(&found) {
            let mut ranked =
                (0..self.roles[at].0.names.len()).map(|rank| (rank, matching(&plains, at, rank)));
            if let Some((rank, columns)) = ranked.find(|(_, columns)| !columns.is_empty()) {
                take(&mut found, &mut plains, at, rank, &columns);
            }
        }
        let has = |role: &usize| found.columns[*role].is_some();
        let is_complete =
            |order: &[usize]| order.iter().all(|role| has(role) || self.roles[*role].0.is_optional);
        let best = self
            .orders
            .iter()
            .rev()
            .max_by_key(|order| (is_complete(order), order.iter().filter(|role| has(role)).count()));
        let (order, is_complete) = best.map_or((&[][..], false), |order| (*order, is_complete(order)));
        Named { order, is_complete, ..found }
    }

    /// The columns of two ends whose names go on alike, as `from_station` and `to_station` do. `src_1` and `dst_1`
    /// may well be an edge.
    fn ends_alike(&self, plains: &[String], ends: [usize; 2]) -> [Vec<usize>; 2] {
        let is_word = |rest: &&str| {
            rest.len() > 1 && rest.chars().all(char::is_alphabetic) && !is_among(rest, NOT_ENDS)
        };
        let rests =
            |end: usize, column: usize| self.roles[ends[end]].0.rests(0, &plains[column]).filter(is_word);
        let all = [0, 1].map(|end| {
            (0..plains.len()).flat_map(|column| rests(end, column)).collect::<foldhash::HashSet<_>>()
        });
        [0, 1].map(|end| {
            (0..plains.len())
                .filter(|&column| rests(end, column).any(|rest| all[1 - end].contains(rest)))
                .collect()
        })
    }

    pub fn naming(&self, cells: &[impl AsRef<str>]) -> Naming {
        let is_given = |given: &str| cells.iter().any(|cell| is_called(cell.as_ref(), given));
        let mut given =
            self.roles.iter().filter_map(|(_, given)| given.filter(|given| !is_numeric(given))).peekable();
        let has_given = given.peek().is_some() && given.all(is_given);
        let named = self.by_name(cells);
        let columns = || named.columns.iter().flatten();
        // `Total,1280` and `source,sink,3` have the names, but their numbers make them rows.
        let has_numbers = |order: &[usize]| order.iter().any(|&role| self.roles[role].0.kind == Kind::Number);
        let has_first_name =
            named.columns.iter().zip(&named.ranks).any(|(column, &rank)| column.is_some() && rank == 0);
        let is_row = self.orders_of(cells).any(has_numbers)
            || (!has_first_name
                && columns().count() < 2
                && cells.iter().any(|cell| is_numeric(cell.as_ref())));
        Naming {
            is_complete: has_given || (named.is_complete && !is_row && self.form != Form::Matrix),
            has_word: columns().any(|&column| plain(cells[column].as_ref()).len() > 1)
                || (self.form == Form::Matrix && cells.iter().any(|cell| is_id_name(cell.as_ref()))),
            columns: columns().count(),
            is_in_order: named
                .order
                .iter()
                .enumerate()
                .all(|(place, &role)| named.columns[role].is_none_or(|column| column == place)),
        }
    }
}
