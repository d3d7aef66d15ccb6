//! The layouts of Pisinger's and of Jooken's instances.

use super::{Amount, Found, ItemOptions, MAX_ITEMS};
use crate::DecimalMark;
use crate::error::{Result, try_push};
use crate::line::Line;
use crate::table::{Cell, Numbers};
use crate::text::Text;

pub(super) fn read(text: &mut Text<'_>, is_jooken: bool, options: &ItemOptions) -> Result<Found> {
    let numbers = Numbers { mark: options.decimal_mark.unwrap_or(DecimalMark::Point) };
    let amount = |line: &mut Line<'_>, what: &str| {
        let word = String::from_utf8_lossy(line.required(&format!("the {what}"))?);
        Amount::read(what, Cell::Text(&word), numbers, what == "profit").map_err(|fault| line.place(fault))
    };
    let Some(mut line) = text.content(b"#%")? else {
        return Err(text.truncated("the number of items"));
    };
    let count = line.at_most("the number of items", MAX_ITEMS)?;
    let mut found = Found {
        capacity: (!is_jooken).then(|| amount(&mut line, "capacity")).transpose()?,
        ..Found::default()
    };
    line.finish()?;
    while let Some(mut line) = text.content(b"#%")? {
        if found.lines.len() < count {
            if is_jooken {
                line.required("the item's id")?;
            }
            for (amounts, what) in found.amounts.iter_mut().zip(["profit", "weight"]) {
                try_push(amounts, amount(&mut line, what)?).map_err(|fault| line.place(fault))?;
            }
            found.lines.push(line.number);
        } else if found.capacity.is_none() {
            found.capacity = Some(amount(&mut line, "capacity")?);
        } else {
            // One of Pisinger's may end with a solution, which is passed over.
            let words: Vec<_> = std::iter::from_fn(|| line.word()).collect();
            if is_jooken || words.len() != count || !words.iter().all(|word| matches!(*word, b"0" | b"1")) {
                line.require_room("items", count, count)?;
            }
        }
        line.finish()?;
    }
    text.require_all("items", found.lines.len(), count)?;
    if found.capacity.is_some() { Ok(found) } else { Err(text.truncated("the capacity")) }
}
