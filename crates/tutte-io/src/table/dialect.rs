//! How a table is written, and how much of it counts.

use crate::DecimalMark;
use crate::error::{ErrorKind, Fault};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Delimiter {
    /// Any run of spaces and tabs.
    Spaces,
    Byte(u8),
}

impl Delimiter {
    /// The one that was `stated`, or else all of `usual`. A space stands for any run of spaces and tabs.
    pub fn candidates(stated: Option<char>, usual: &[u8]) -> Result<Vec<Self>, Fault> {
        let of = |&byte: &u8| if byte == b' ' { Self::Spaces } else { Self::Byte(byte) };
        match stated {
            None => Ok(usual.iter().map(of).collect()),
            Some(mark @ ('\t' | ' '..='~')) if !mark.is_alphanumeric() && mark != '"' => {
                Ok(vec![of(&(mark as u8))])
            }
            Some(mark) => Err(Fault(ErrorKind::Format, format!("{mark:?} cannot be a delimiter"))),
        }
    }

    /// Spreadsheets write semicolons where the comma is taken.
    pub fn usual_mark(self) -> DecimalMark {
        if self == Self::Byte(b';') { DecimalMark::Comma } else { DecimalMark::Point }
    }

    pub fn as_char(self) -> char {
        if let Self::Byte(byte) = self { byte.into() } else { ' ' }
    }
}

/// Which of the lines that start with `#` or `%` are comments.
#[derive(Clone, Copy)]
pub(crate) enum Comments<'a> {
    /// All but a spreadsheet's `#,source,target`.
    All,
    /// Those with a space after the mark, or no delimiter. `#N/A,1,2` is a row, whose loss would renumber the rest.
    Spaced,
    /// Those whose first cell is not one that this knows, as it may know a hashtag for a vertex.
    Unless(&'a dyn Fn(&[u8]) -> bool),
    None,
}

/// What a row keeps.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keeps {
    /// Its cells up to the last that is filled, without the spaces around them. Rows with none are passed over.
    Content,
    /// Its empty cells too. Only a line with no delimiter can be blank.
    EmptyCells,
    /// Its empty cells, and the spaces in those that are not quoted. A blank line is a row of no cells.
    Everything,
}

#[derive(Clone, Copy)]
pub(crate) struct Dialect<'a> {
    pub delimiter: Delimiter,
    pub comments: Comments<'a>,
    pub keeps: Keeps,
    pub has_quotes: bool,
    pub most_cells: usize,
}

impl From<Delimiter> for Dialect<'_> {
    fn from(delimiter: Delimiter) -> Self {
        Comments::All.with(delimiter)
    }
}

impl<'a> Comments<'a> {
    pub fn with(self, delimiter: Delimiter) -> Dialect<'a> {
        Dialect {
            delimiter,
            comments: self,
            keeps: Keeps::Content,
            has_quotes: true,
            most_cells: super::MAX_COLUMNS,
        }
    }
}
