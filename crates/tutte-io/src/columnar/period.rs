//! Columns of pandas' periods, which are stored as their numbers from 1970.

use arrow_array::temporal_conversions::date32_to_datetime;
use arrow_schema::Field;

/// How long each period of a column is. Quarters and years are the calendar's.
#[derive(PartialEq)]
pub(crate) enum Period {
    Day,
    Month,
    Quarter,
    Year,
    /// Any other, with pandas' name for its frequency.
    Other(String),
}

impl Period {
    pub fn of(field: &Field) -> Option<Self> {
        let notes = field
            .extension_type_metadata()
            .filter(|_| field.extension_type_name() == Some("pandas.period"))?;
        Some(match serde_json::from_str::<serde_json::Value>(notes).ok()?["freq"].as_str()? {
            "D" => Self::Day,
            "M" => Self::Month,
            "Q-DEC" => Self::Quarter,
            "Y-DEC" | "A-DEC" => Self::Year,
            other => Self::Other(other.to_owned()),
        })
    }

    /// A period as pandas prints it. One of another frequency is its number and that frequency.
    pub(super) fn text(&self, number: i64) -> String {
        let of_year = |parts: i128| {
            (1970 + i128::from(number).div_euclid(parts), i128::from(number).rem_euclid(parts) + 1)
        };
        match self {
            Self::Day => {
                let day = number.try_into().ok().and_then(date32_to_datetime);
                day.map_or_else(|| format!("{number} D"), |day| day.date().to_string())
            }
            Self::Month => format!("{}-{:02}", of_year(12).0, of_year(12).1),
            Self::Quarter => format!("{}Q{}", of_year(4).0, of_year(4).1),
            Self::Year => of_year(1).0.to_string(),
            Self::Other(frequency) => format!("{number} {frequency}"),
        }
    }
}
