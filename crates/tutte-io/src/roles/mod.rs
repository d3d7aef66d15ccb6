//! What a reader wants of a table. It declares its roles, and each gets its column by a flag, by a name, or by its
//! position where nothing else is possible.

mod assign;
mod labels;
mod names;
pub(crate) mod totals;

pub(crate) use self::assign::Columns;
pub(crate) use self::labels::{count_from, is_label, shape, stand_above};
pub(crate) use self::names::{are_generated, chosen, is_id_name, is_measure, is_row_number, plain};
use crate::TableOptions;
use crate::error::{Fault, Result};
use crate::number::{is_missing_number, is_numeric};
use crate::source::Input;
use crate::table::Table;

/// What a role's cells are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    /// Ids, of whatever the file says.
    Id,
    /// Ids of vertices that are known already.
    Vertex,
    Number,
    /// Text that may be missing.
    Label,
}

/// A part that a column can play.
#[derive(Clone, Copy)]
pub(crate) struct Role {
    /// What messages call it.
    pub name: &'static str,
    pub kind: Kind,
    /// Its flag, or none for `--…column NAME=COLUMN`.
    pub flag: Option<&'static str>,
    /// The names that a header may give it, by rank. Each entry lists those of one rank between spaces.
    pub names: &'static [&'static str],
    pub is_optional: bool,
}

impl Role {
    pub const fn new(name: &'static str, kind: Kind, names: &'static [&'static str]) -> Self {
        Self { name, kind, flag: None, names, is_optional: false }
    }

    pub const fn flag(self, flag: &'static str) -> Self {
        Self { flag: Some(flag), ..self }
    }

    pub const fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    /// How a user gives it a column.
    pub fn advice(&self, options: &TableOptions) -> String {
        self.flag.map_or_else(
            || format!("{} {}=COLUMN", options.flag("column"), self.name),
            |flag| format!("--{flag} COLUMN"),
        )
    }
}

/// How a reader takes a table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Form {
    /// By roles. Without a header, each column has one.
    Records,
    /// The same, but further columns may follow those.
    Open,
    /// As a block of numbers, perhaps with labels above it and to its left.
    Matrix,
    /// Whole, with each cell as it is, to join.
    Verbatim,
}

/// A reader's declaration.
pub(crate) struct Roles<'a> {
    pub form: Form,
    /// Each role, and the column that the user gave it.
    pub roles: Vec<(Role, Option<&'a str>)>,
    /// The roles that a table's columns may have, by their places in `roles`, in the order of a table with no header.
    pub orders: &'static [&'static [usize]],
    /// What the rows are, and how many there may be. For a matrix that counts cells.
    pub things: &'static str,
    pub most: usize,
    /// Whether text is a vertex.
    pub knows: Option<&'a (dyn Fn(&str) -> bool + Sync)>,
    /// Whether the reader looks at a column with this [`plain`] name, though it has no role.
    pub also_reads: fn(&str) -> bool,
    /// The fault of text that starts as another format does, given its first comment and what follows the comments.
    pub other_format: fn(&str, &str) -> Option<Fault>,
    /// Whether rows with no header may be longer than the first.
    pub is_ragged: bool,
    pub allows_empty: bool,
    /// Whether no flag can say that there is a header, so that only the roles' names make one.
    pub has_no_header_flag: bool,
    /// Whether the caller knows how many rows there are, so that a lone 0 above them need not be asked about.
    pub counts_rows: bool,
}

impl<'a> Roles<'a> {
    /// Records of these roles, which have the columns that `options` give them.
    pub fn new(
        things: &'static str,
        most: usize,
        roles: &[Role],
        orders: &'static [&'static [usize]],
        options: &'a TableOptions,
    ) -> Self {
        let given = |role: &Role| {
            options.columns.iter().rfind(|(name, _)| name == role.name).map(|(_, column)| column.as_str())
        };
        Self {
            form: Form::Records,
            roles: roles.iter().map(|role| (*role, given(role))).collect(),
            orders,
            things,
            most,
            knows: None,
            also_reads: |_| false,
            other_format: |_, _| None,
            is_ragged: false,
            allows_empty: false,
            has_no_header_flag: false,
            counts_rows: false,
        }
    }

    /// Gives the first roles the columns that their flags named.
    pub fn given(mut self, columns: impl IntoIterator<Item = &'a Option<String>>) -> Self {
        self.roles.iter_mut().zip(columns).for_each(|((_, own), column)| *own = column.as_deref().or(*own));
        self
    }

    /// Reads a table, finds each role's column, and leaves out or refuses a row of totals.
    pub fn read(&self, input: Input<'_>, options: &TableOptions) -> Result<(Table, Columns)> {
        self.apply(Table::read(input, self, options)?)
    }

    /// The same for a table that has been read.
    pub fn apply(&self, mut table: Table) -> Result<(Table, Columns)> {
        table.require_rows(self.things)?;
        let columns = self.columns_of(&table)?;
        totals::settle_last_row(&mut table, self, &columns)?;
        table.require_rows(self.things)?;
        Ok((table, columns))
    }

    /// Finds each role's column.
    pub fn columns_of(&self, table: &Table) -> Result<Columns> {
        Columns::of(table, self).map_err(|fault| table.fault(fault))
    }

    /// Refuses a table of this size, if it is past the limit.
    pub fn require_room(&self, rows: usize, width: usize) -> Result<(), Fault> {
        // A matrix may have a row and a column of labels beside its cells.
        let count =
            if self.form == Form::Matrix { rows.saturating_mul(width.saturating_sub(1)) } else { rows };
        if count > self.most {
            return Err(Fault::limit(format!(
                "there are more than the limit of {} {}",
                self.most, self.things
            )));
        }
        Ok(())
    }

    /// Whether a cell could be of this kind.
    fn suits(&self, kind: Kind, cell: &str) -> bool {
        match kind {
            Kind::Id | Kind::Label => !cell.is_empty(),
            Kind::Vertex => self.knows.is_some_and(|knows| knows(cell)),
            Kind::Number => is_numeric(cell) || is_missing_number(cell),
        }
    }

    /// The orders in which these cells could be a row of a table with no header.
    fn orders_of<S: AsRef<str>>(&self, cells: &[S]) -> impl Iterator<Item = &'static [usize]> {
        let suits = move |order: &&[usize]| {
            let may_go_on = self.form == Form::Open
                && cells
                    .get(order.len())
                    .is_some_and(|next| self.is_ragged || next.as_ref().starts_with('{'));
            (order.len() == cells.len() || may_go_on)
                && order
                    .iter()
                    .zip(cells)
                    .all(|(&role, cell)| self.suits(self.roles[role].0.kind, cell.as_ref()))
        };
        self.orders.iter().copied().filter(suits)
    }

    /// Whether these cells could be a row of a table with no header.
    pub fn fits(&self, cells: &[impl AsRef<str>]) -> bool {
        match self.form {
            Form::Matrix => {
                cells.len() > 1
                    && cells[1..]
                        .iter()
                        .take(64)
                        .all(|cell| cell.as_ref().is_empty() || self.suits(Kind::Number, cell.as_ref()))
            }
            _ => self.orders_of(cells).next().is_some(),
        }
    }

    /// Whether they could be such a row by naming vertices that there are.
    pub fn knows_all(&self, cells: &[impl AsRef<str>]) -> bool {
        self.orders_of(cells).any(|order| order.iter().any(|&role| self.roles[role].0.kind == Kind::Vertex))
    }

    /// Whether `cells` could be a row below a header of these names.
    pub fn could_be_below(&self, names: &[impl AsRef<str>], cells: &[impl AsRef<str>]) -> bool {
        let columns = self.by_name(names).columns.into_iter().zip(&self.roles);
        let mut needed = columns
            .filter_map(|(column, (role, _))| Some((column?, role.kind)))
            .filter(|&(_, kind)| kind != Kind::Label);
        needed.all(|(column, kind)| cells.get(column).is_some_and(|cell| self.suits(kind, cell.as_ref())))
    }

    pub fn takes_one_column(&self) -> bool {
        self.form != Form::Open && self.orders.iter().any(|order| order.len() == 1)
    }

    pub fn starts_with_id(&self) -> bool {
        self.orders
            .first()
            .is_some_and(|order| matches!(self.roles[order[0]].0.kind, Kind::Id | Kind::Vertex))
    }

    /// How a user says whether there is a header.
    pub fn header_advice(&self, options: &TableOptions) -> String {
        match self.form {
            Form::Matrix => SAY_LABELS.to_owned(),
            _ if self.has_no_header_flag => "start a title with `# `".to_owned(),
            _ => format!("say {0} yes or {0} no", options.flag("header")),
        }
    }

    /// Which columns of a table with these names may be needed. Only long lists are worth thinning.
    pub fn needed(&self, names: &[String], may_be_numbers: impl Fn(usize) -> bool) -> Vec<bool> {
        if self.form != Form::Open || !self.naming(names).is_complete {
            return vec![true; names.len()];
        }
        let named = self.by_name(names);
        let is_in_doubt = named.rivals.is_some()
            || self.roles.iter().any(|(_, given)| given.is_some_and(|given| given.parse::<usize>().is_ok()));
        let lacks = |wanted: Kind| {
            self.roles
                .iter()
                .zip(&named.columns)
                .any(|((role, _), column)| role.kind == wanted && column.is_none())
        };
        let is_needed = |column: usize| {
            is_in_doubt
                || !named.is_complete
                || named.columns.contains(&Some(column))
                || (self.also_reads)(&plain(&names[column]))
                || (lacks(Kind::Number) && may_be_numbers(column))
        };
        (0..names.len()).map(is_needed).collect()
    }
}

/// The advice on a matrix whose first row or column is in doubt.
pub(crate) const SAY_LABELS: &str = "say what has labels with --labels none, rows, columns or both";

/// The [`other_format`](Roles::other_format) of a list of numbers.
pub(crate) fn numbers_on_one_line(_: &str, start: &str) -> Option<Fault> {
    let cells: Vec<_> =
        start.trim().split([',', ';', '\t', ' ']).filter(|cell| !cell.is_empty()).take(99).collect();
    (cells.len() > 3 && cells.iter().all(|cell| is_numeric(cell)) && !start.trim().contains(['\n', '\r']))
        .then(|| Fault::format("the numbers are on one line; write each on a line of its own"))
}
