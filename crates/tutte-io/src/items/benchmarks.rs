//! The layouts of Pisinger's and of Jooken's instances.

use super::{Amount, Found, MAX_ITEMS};
use crate::error::Result;
use crate::line::Line;
use crate::text::Text;

pub(super) fn read(text: &mut Text<'_>, is_jooken: bool, found: &mut Found) -> Result<()> {
    let Some(mut line) = text.content(b"#%")? else {
        return Err(text.truncated("the number of items"));
    };
    let count = line.at_most("the number of items", MAX_ITEMS)?;
    if !is_jooken {
        capacity(&mut line, found)?;
    }
    line.finish()?;

    while let Some(mut line) = text.content(b"#%")? {
        if found.lines.len() < count {
            if is_jooken {
                line.required("the item's id")?;
            }
            let item = [line.required("the profit")?, line.required("the weight")?];
            found.push(item, line.number).map_err(|fault| line.place(fault))?;
        } else if found.capacity.is_none() {
            capacity(&mut line, found)?;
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
    found.capacity.map(drop).ok_or_else(|| text.truncated("the capacity"))
}

fn capacity(line: &mut Line<'_>, found: &mut Found) -> Result<()> {
    let amount =
        Amount::read("capacity", line.required("the capacity")?, line.number, &mut found.marks, false);
    found.capacity = Some(amount.map_err(|fault| line.place(fault))?);
    Ok(())
}
