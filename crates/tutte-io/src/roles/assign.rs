//! Gives each role its column.

use super::names::{Named, are_generated, chosen, is_id_name, is_row_number};
use super::{Form, Kind, Roles};
use crate::error::{Fault, Result, listing, shown};
use crate::number::{is_numeric, numeral};
use crate::table::Table;

/// The columns of a table, by what they are for.
#[derive(Default)]
pub(crate) struct Columns {
    /// Each role's column.
    pub of: Vec<Option<usize>>,
    /// For each role, whether a flag or its first name chose the column, and whether its position did.
    pub is_sure: Vec<bool>,
    pub is_by_position: Vec<bool>,
    /// The columns that have no role, but for an index and those that the user left out.
    pub others: Vec<usize>,
}

impl Columns {
    pub(super) fn of(table: &Table, roles: &Roles<'_>) -> Result<Self, Fault> {
        if let Some((unknown, _)) = table
            .options
            .columns
            .iter()
            .find(|(name, _)| roles.roles.iter().all(|(role, _)| role.name != name))
        {
            let known = listing(roles.roles.iter().map(|(role, _)| role.name));
            return Err(Fault::format(format!("there is no role {}; the roles are {known}", shown(unknown))));
        }
        let given =
            roles.roles.iter().map(|(_, given)| given.map(|given| table.column_called(given)).transpose());
        let given = given.collect::<Result<Vec<_>, _>>()?;
        for (at, column) in given.iter().enumerate().filter_map(|(at, column)| Some((at, (*column)?))) {
            // One column may well be both a profit and a weight.
            let kind = |at: usize| roles.roles[at].0.kind;
            if let Some(other) = (0..at).find(|&other| {
                given[other] == Some(column) && (kind(other) == Kind::Id || kind(at) == Kind::Id)
            }) {
                let [one, other] = [other, at].map(|at| roles.roles[at].0.name);
                return Err(Fault::format(format!(
                    "the column {} cannot be both the {one} and the {other}",
                    shown(&*table.name(column))
                )));
            }
        }
        let barred = [table.ignored_columns()?, table.index.clone()].concat();
        let data = || (0..table.width).filter(|column| !barred.contains(column));
        let is_named = table.has_header
            && !are_generated(&data().map(|column| &table.names[column]).collect::<Vec<_>>());
        let named =
            roles.name_the_rest(if table.has_header { &table.names } else { &[] }, given.clone(), &barred);
        let free: Vec<usize> = data().filter(|&column| !named.columns.contains(&Some(column))).collect();
        if let Some((at, both)) = named
            .rivals
            .filter(|&(at, _)| roles.roles[at].0.kind != Kind::Label || !roles.roles[at].0.is_optional)
        {
            let (role, [one, other]) = (roles.roles[at].0, both.map(|column| shown(&*table.name(column))));
            let advice = role.advice(&table.options);
            return Err(Fault::ambiguous(format!(
                "both {one} and {other} could be the {}; choose with {advice}",
                role.name
            )));
        }
        let finder = Finder { table, roles, named: &named, given: &given };
        let is_named =
            is_named || (table.has_header && named.is_complete && given.iter().all(Option::is_none));
        let placed = if is_named { finder.by_elimination(&free)? } else { finder.in_order(&free)? };
        let mut found = Self {
            is_sure: named
                .columns
                .iter()
                .zip(&named.ranks)
                .map(|(column, &rank)| column.is_some() && rank == 0)
                .collect(),
            is_by_position: vec![false; given.len()],
            others: free.into_iter().filter(|column| placed.iter().all(|(_, own)| own != column)).collect(),
            of: named.columns,
        };
        for (role, column) in placed {
            (found.of[role], found.is_by_position[role]) = (Some(column), true);
        }
        Ok(found)
    }

    /// The column of a role that is not optional.
    pub fn required(&self, role: usize) -> usize {
        self.of[role].unwrap_or_default()
    }

    /// The other columns that hold numbers, and so could change an answer. Ids measure nothing.
    pub fn other_numbers(&self, table: &Table) -> Vec<usize> {
        let measures = |&column: &usize| {
            !(table.has_header && is_id_name(&table.names[column])) && table.is_numeric(column) == Some(true)
        };
        self.others.iter().copied().filter(measures).collect()
    }

    /// Refuses the first of some columns, since it `could_be` something. `advice` says how to use it.
    pub fn refuse(
        table: &Table,
        columns: &[usize],
        could_be: &str,
        advice: impl Fn(&str) -> String,
    ) -> Result<()> {
        let Some(&column) = columns.first() else { return Ok(()) };
        let (name, flag) = (table.argument(column), table.options.flag("ignore-column"));
        let all: Vec<_> =
            columns.iter().take(20).map(|&column| format!("{flag} {}", table.argument(column))).collect();
        let (column, advice, all) = (shown(&*table.name(column)), advice(&name), all.join(" "));
        Err(table.fault(Fault::ambiguous(format!(
            "the column {column} could be {could_be}; {advice}, or say {all}"
        ))))
    }
}

impl Table {
    /// The column that a user named, or numbered from 1.
    pub(crate) fn column_called(&self, wanted: &str) -> Result<usize, Fault> {
        chosen("column", if self.has_header { &self.names } else { &[] }, self.width, wanted)
    }

    pub(crate) fn ignored_columns(&self) -> Result<Vec<usize>, Fault> {
        self.options.ignored_columns.iter().map(|ignored| self.column_called(ignored)).collect()
    }

    /// How a user names a column in a flag: by a name that a shell leaves alone, or else by its position.
    pub(crate) fn argument(&self, column: usize) -> String {
        let name = self.name(column);
        let is_safe = name.chars().all(|c| c.is_alphanumeric() || c == '_')
            && self.column_called(&name).ok() == Some(column);
        if is_safe { name.into_owned() } else { (column + 1).to_string() }
    }
}

/// Finds the columns of the roles that no flag or name has placed.
struct Finder<'a> {
    table: &'a Table,
    roles: &'a Roles<'a>,
    named: &'a Named,
    given: &'a [Option<usize>],
}

impl Finder<'_> {
    fn unplaced(&self, order: &[usize]) -> Vec<usize> {
        order.iter().copied().filter(|&role| self.named.columns[role].is_none()).collect()
    }

    fn kind(&self, role: usize) -> Kind {
        self.roles.roles[role].0.kind
    }

    /// Whether a column's first cells could be a role's.
    fn suits(&self, role: usize, column: usize) -> bool {
        match (self.kind(role), self.roles.knows) {
            (Kind::Number, _) => self.table.is_numeric(column) == Some(true),
            (Kind::Vertex, Some(knows)) => {
                let (known, unknown): (Vec<_>, Vec<_>) =
                    self.table.sample(column).into_iter().partition(|cell| knows(cell));
                // One unknown vertex is a slip, but a fraction is a weight.
                !known.is_empty() && !unknown.iter().any(|cell| is_numeric(cell) && numeral(cell).is_none())
            }
            _ => true,
        }
    }

    fn refusal(&self, lacking: &[usize], cause: String) -> Fault {
        let advice: Vec<_> =
            lacking.iter().map(|&role| self.roles.roles[role].0.advice(&self.table.options)).collect();
        Fault::ambiguous(format!("{cause}; say {}", advice.join(" and ")))
    }

    fn role_names(&self, roles: &[usize], between: &str) -> String {
        roles.iter().map(|&role| self.roles.roles[role].0.name).collect::<Vec<_>>().join(between)
    }

    /// For a table whose columns have no names: they are one of the reader's orders.
    fn in_order(&self, free: &[usize]) -> Result<Vec<(usize, usize)>, Fault> {
        let Roles { orders, roles, form, .. } = self.roles;
        let is_needed = |role: &usize| !roles[*role].0.is_optional;
        // Once a flag has moved a role, the columns that are left need not be the optional ones.
        let is_moved = |order: &[usize]| {
            order
                .iter()
                .enumerate()
                .any(|(place, &role)| self.given[role].is_some_and(|column| column != place))
        };
        let is_possible = |order: &&[usize]| {
            let unplaced = self.unplaced(order);
            unplaced.len() == free.len() && (!is_moved(order) || unplaced.iter().all(is_needed))
        };
        let place =
            |order: &[usize]| self.unplaced(order).into_iter().zip(free.iter().copied()).collect::<Vec<_>>();
        let mut possible: Vec<_> = orders.iter().copied().filter(is_possible).collect();
        possible.dedup_by_key(|order| self.unplaced(order));
        let suited: Vec<_> = possible
            .iter()
            .filter(|order| place(order).iter().all(|&(role, column)| self.suits(role, column)))
            .collect();
        let needed: Vec<usize> = self.unplaced(orders[0]).into_iter().filter(is_needed).collect();
        match (&suited[..], possible.first()) {
            ([one, other, ..], _) => {
                let [one, other] = [one, other].map(|order| self.role_names(order, " "));
                Err(self.refusal(
                    &needed,
                    format!("the rows could be `{one}` or `{other}`, and no header says which"),
                ))
            }
            (&[order], _) | (_, Some(order)) => Ok(place(order)),
            _ if needed.is_empty()
                || (*form == Form::Open && free.len() >= needed.len() && !is_moved(orders[0])) =>
            {
                Ok(needed.into_iter().zip(free.iter().copied()).collect())
            }
            _ => {
                let shapes: Vec<_> =
                    orders.iter().map(|order| format!("`{}`", self.role_names(order, " "))).collect();
                let (count, first) = (
                    self.table.width,
                    listing((0..self.table.width).flat_map(|column| self.table.texts(column, 0..1))),
                );
                let cause = format!(
                    "the rows have {count} cell{} ({first}), but without names they must be {}{}",
                    if count == 1 { "" } else { "s" },
                    shapes.join(" or "),
                    if self.given.iter().any(Option::is_some) { ", and a column has one role" } else { "" }
                );
                Err(if free.len() < needed.len() {
                    Fault::malformed(cause)
                } else {
                    self.refusal(&needed, cause)
                })
            }
        }
    }

    /// For a table with names: the roles that lack one take the columns that are left, if nothing else is possible.
    fn by_elimination(&self, free: &[usize]) -> Result<Vec<(usize, usize)>, Fault> {
        let Self { table, roles, named, .. } = *self;
        let mut lacking = self.unplaced(named.order);
        lacking.retain(|&role| !roles.roles[role].0.is_optional);
        let unsure = |lacking: &[usize]| {
            let cause = format!(
                "the header {} does not say which column is the {}",
                listing(&table.names),
                self.role_names(lacking, " and which the ")
            );
            Err(self.refusal(lacking, cause))
        };
        // Ends with their last names, such as `start` and `end`, may be times that follow the real ends.
        let has_weak_name = |&role: &usize| {
            self.kind(role) == Kind::Id
                && named.ranks[role] > 1
                && named.ranks[role] + 1 == roles.roles[role].0.names.len()
        };
        let weak: Vec<usize> = named.order.iter().copied().filter(has_weak_name).collect();
        let follows_two = |role: usize| {
            free.iter()
                .filter(|&&column| Some(column) < named.columns[role] && !is_row_number(&table.names[column]))
                .count()
                > 1
        };
        if weak.len() == 2 && follows_two(weak[0]) {
            return unsure(&weak);
        }
        let Some(&first) = lacking.first() else { return Ok(Vec::new()) };
        let mut left: Vec<usize> = free
            .iter()
            .copied()
            .filter(|&column| lacking.iter().any(|&role| self.suits(role, column)))
            .collect();
        // Row numbers that are vertices too may be the very ones that are meant.
        let is_one_vertex = self.kind(first) == Kind::Vertex && lacking.len() == 1;
        if (left.len() > lacking.len() && !is_one_vertex) || self.kind(first) == Kind::Number {
            let is_spare: fn(&str) -> bool =
                if self.kind(first) == Kind::Number { is_id_name } else { is_row_number };
            left.retain(|&column| !is_spare(&table.names[column]));
        }
        // Ids stand first, and are text or are named as ids or as a pair; what follows them is numbers.
        let is_pair = left.len() > 2 && are_generated(&[&table.names[left[0]], &table.names[left[1]]]);
        let holds_ids = |(place, &column): (usize, &usize)| {
            (is_pair && place < 2)
                || is_id_name(&table.names[column])
                || table.is_numeric(column) == Some(false)
        };
        if self.kind(first) == Kind::Id
            && left.iter().enumerate().all(|column| holds_ids(column) == (column.0 < lacking.len()))
        {
            left.truncate(lacking.len());
        }
        if left.is_empty() && self.kind(first) == Kind::Vertex {
            left.extend(table.index.first().filter(|&&index| self.suits(first, index)));
        }
        let placed: Vec<_> = lacking.iter().copied().zip(left.iter().copied()).collect();
        let column = |role: &usize| {
            named.columns[*role].or(placed.iter().find(|(own, _)| own == role).map(|&(_, column)| column))
        };
        let is_bound = |role: &&usize| {
            self.given[**role].is_none()
                && (self.kind(**role) == Kind::Number || !roles.roles[**role].0.is_optional)
        };
        let longest = roles
            .orders
            .iter()
            .filter(|order| order.contains(&first))
            .max_by_key(|order| order.len())
            .unwrap_or(&named.order);
        let is_in_order = is_one_vertex || longest.iter().filter(is_bound).filter_map(column).is_sorted();
        let numbers = lacking.iter().filter(|&&role| self.kind(role) == Kind::Number).count();
        if left.len() == lacking.len() && is_in_order && numbers < 2 { Ok(placed) } else { unsure(&lacking) }
    }
}
