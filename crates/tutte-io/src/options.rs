//! How to read a file, where it does not say.

/// The character between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

/// Options for reading a graph. All but the first two are for edge lists only.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Makes each listed edge go both ways. A loop stays one edge, and an undirected format is unchanged.
    pub undirected: bool,
    /// Ignores weights, whatever they are.
    pub unweighted: bool,
    /// The column of weights, by its name in the header or its position from 1.
    pub weight_column: Option<String>,
    /// The column of the edges' labels, named in the same way.
    pub label_column: Option<String>,
    /// Reads a list without edges as a graph without vertices. By default it is an error.
    pub allow_empty: bool,
    /// Whether there is a header row. By default it is recognised by its names.
    pub header: Option<bool>,
    /// What separates cells; a space stands for any run of spaces and tabs. By default the first rows decide.
    pub delimiter: Option<char>,
    /// The weights' decimal mark; the other mark then groups thousands. By default the values decide.
    pub decimal_mark: Option<DecimalMark>,
}

impl ReadOptions {
    pub(crate) fn names_columns(&self) -> bool {
        self.weight_column.is_some()
            || self.label_column.is_some()
            || self.header.is_some()
            || self.delimiter.is_some()
            || self.decimal_mark.is_some()
    }
}
