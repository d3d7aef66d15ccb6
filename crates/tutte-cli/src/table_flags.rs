//! The flags that say how to read a table: those of a command's main file, and a set for each further file.

use std::str::FromStr;

use clap::Args;
use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use tutte_io::{Compare, DecimalMark, Encoding, TableFormat, TableOptions};

/// The value of `--format`: a format of tables, or one of a reader's own.
#[derive(Clone, Copy)]
pub enum FormatName<F> {
    Table(TableFormat),
    Own(F),
}

impl<F: FromStr<Err = tutte_io::Error> + Copy> FormatName<F> {
    pub fn parse(name: &str) -> Result<Self, String> {
        name.parse().map(Self::Table).or_else(|_| parsed(name).map(Self::Own))
    }

    /// Puts a format of tables in the options, and returns any other.
    pub fn apply(stated: Option<Self>, options: &mut TableOptions) -> Option<F> {
        match stated? {
            Self::Table(format) => options.format = Some(format),
            Self::Own(format) => return Some(format),
        }
        None
    }
}

pub fn parsed<T: FromStr<Err = tutte_io::Error>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|error: tutte_io::Error| error.cause)
}

pub fn delimiter(name: &str) -> Result<char, &'static str> {
    match (name, name.parse::<char>()) {
        ("tab" | "\\t" | "\t", _) => Ok('\t'),
        ("space" | " ", _) => Ok(' '),
        (_, Ok(mark)) if mark.is_ascii_punctuation() && mark != '"' => Ok(mark),
        _ => Err("use one punctuation mark, tab or space"),
    }
}

pub fn role_and_column(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(role, column)| (role.to_owned(), column.to_owned()))
        .ok_or("write ROLE=COLUMN, as in vertex=2")
}

fn decimal_mark() -> impl TypedValueParser<Value = DecimalMark> {
    PossibleValuesParser::new(["point", "comma"])
        .map(|name| if name == "comma" { DecimalMark::Comma } else { DecimalMark::Point })
}

fn compare() -> impl TypedValueParser<Value = Compare> {
    PossibleValuesParser::new(["text", "value"])
        .map(|name| if name == "text" { Compare::Text } else { Compare::Value })
}

#[derive(Args)]
#[command(next_help_heading = "Reading a table")]
pub struct TableFlags {
    /// Whether there is a header row, where the first rows do not say
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    header: Option<bool>,
    /// The same as --header no
    #[arg(long, conflicts_with = "header")]
    no_header: bool,
    /// What separates the cells, where the first rows do not say: a character, tab or space
    #[arg(long, value_name = "CHARACTER", value_parser = delimiter)]
    delimiter: Option<char>,
    /// Quotes are plain characters
    #[arg(long)]
    literal_quotes: bool,
    /// The sheet of a workbook that has several, by name or by position from 1
    #[arg(long, value_name = "SHEET")]
    sheet: Option<String>,
    /// Leave this column out, by name or by position from 1; repeat it for several
    #[arg(long, value_name = "COLUMN")]
    ignore_column: Vec<String>,
    /// Whether the last row, or a matrix's last column, holds totals and is to be left out
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    totals: Option<bool>,
    /// The encoding of every file of text, such as windows-1252; by default UTF-8, or what a byte-order mark says
    #[arg(long, value_name = "LABEL", value_parser = parsed::<Encoding>)]
    encoding: Option<Encoding>,
    /// The text that means a missing value in every table, beside an empty cell; once it is given, NA is a name
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub null: Option<String>,
    /// The decimal mark in every table, where the values do not say
    #[arg(long, value_name = "MARK", value_parser = decimal_mark())]
    decimal: Option<DecimalMark>,
    /// Compare ids and keys as they are spelled, or numbers, dates and times among them by value, whatever their zeros and marks
    #[arg(long, value_name = "HOW", value_parser = compare())]
    compare: Option<Compare>,
}

impl TableFlags {
    /// The options that hold for every file of a call.
    pub fn shared(&self) -> TableOptions {
        let mut options = TableOptions::default();
        (options.encoding, options.null) = (self.encoding, self.null.clone());
        (options.decimal_mark, options.compare) = (self.decimal, self.compare);
        options
    }

    /// Those of the main file.
    pub fn options(&self) -> TableOptions {
        let mut options = self.shared();
        options.header = self.header.or(self.no_header.then_some(false));
        (options.delimiter, options.literal_quotes) = (self.delimiter, self.literal_quotes);
        (options.sheet, options.totals) = (self.sheet.clone(), self.totals);
        options.ignored_columns.clone_from(&self.ignore_column);
        options
    }
}

/// Declares the flags of a further file: `--PREFIX-header` and so on. The help names them once, and errors name
/// the one that is needed.
macro_rules! file_flags {
    ($name:ident, $prefix:literal) => {
        $crate::table_flags::file_flags!($name, $prefix, tutte_io::TableFormat, $crate::table_flags::parsed::<tutte_io::TableFormat>);
    };
    ($name:ident, $prefix:literal, $format:ty, $parse_format:expr) => {
        #[derive(clap::Args)]
        pub struct $name {
            #[arg(id = concat!($prefix, "-format"), long = concat!($prefix, "-format"), hide = true)]
            #[arg(value_parser = $parse_format)]
            pub format: Option<$format>,
            #[arg(id = concat!($prefix, "-header"), long = concat!($prefix, "-header"), hide = true)]
            #[arg(value_parser = clap::builder::BoolishValueParser::new())]
            pub header: Option<bool>,
            #[arg(id = concat!($prefix, "-delimiter"), long = concat!($prefix, "-delimiter"), hide = true)]
            #[arg(value_parser = $crate::table_flags::delimiter)]
            delimiter: Option<char>,
            #[arg(id = concat!($prefix, "-literal-quotes"), long = concat!($prefix, "-literal-quotes"), hide = true)]
            literal_quotes: bool,
            #[arg(id = concat!($prefix, "-sheet"), long = concat!($prefix, "-sheet"), hide = true)]
            sheet: Option<String>,
            #[arg(id = concat!($prefix, "-column"), long = concat!($prefix, "-column"), hide = true)]
            #[arg(value_parser = $crate::table_flags::role_and_column)]
            columns: Vec<(String, String)>,
            #[arg(id = concat!($prefix, "-ignore-column"), long = concat!($prefix, "-ignore-column"), hide = true)]
            ignored: Vec<String>,
            #[arg(id = concat!($prefix, "-totals"), long = concat!($prefix, "-totals"), hide = true)]
            #[arg(value_parser = clap::builder::BoolishValueParser::new())]
            totals: Option<bool>,
            #[arg(id = concat!($prefix, "-encoding"), long = concat!($prefix, "-encoding"), hide = true)]
            #[arg(value_parser = $crate::table_flags::parsed::<tutte_io::Encoding>)]
            encoding: Option<tutte_io::Encoding>,
        }

        impl $name {
            /// The file's options: these flags, over those that it shares.
            pub fn over(&self, mut options: tutte_io::TableOptions) -> tutte_io::TableOptions {
                options.format = $crate::table_flags::AnyFormat::of_tables(self.format);
                (options.header, options.delimiter) = (self.header.or(options.header), self.delimiter.or(options.delimiter));
                (options.totals, options.encoding) = (self.totals.or(options.totals), self.encoding.or(options.encoding));
                options.literal_quotes |= self.literal_quotes;
                options.sheet = self.sheet.clone().or(options.sheet);
                options.columns.clone_from(&self.columns);
                options.ignored_columns.extend(self.ignored.iter().cloned());
                options.flag_prefix = concat!($prefix, "-");
                options
            }
        }
    };
}
pub(crate) use file_flags;

/// A flag's value that may be a format of tables.
pub trait AnyFormat: Sized {
    fn of_tables(stated: Option<Self>) -> Option<TableFormat>;
}

impl AnyFormat for TableFormat {
    fn of_tables(stated: Option<Self>) -> Option<TableFormat> {
        stated
    }
}

impl<F> AnyFormat for FormatName<F> {
    fn of_tables(stated: Option<Self>) -> Option<TableFormat> {
        if let Self::Table(format) = stated? { Some(format) } else { None }
    }
}

/// What a command's help says of the flags of its further files, which have these prefixes.
pub fn further_flags(prefixes: &[&str]) -> String {
    let flags = "format, header, delimiter, literal-quotes, sheet, ignore-column, totals, encoding and column ROLE=COLUMN";
    let prefixes: Vec<_> = prefixes.iter().map(|prefix| format!("--{prefix}-")).collect();
    format!(
        "Flags for reading one file alone start with {}, and go on with:\n{flags}.",
        prefixes.join(" or ")
    )
}

file_flags!(LabelFlags, "labels");
