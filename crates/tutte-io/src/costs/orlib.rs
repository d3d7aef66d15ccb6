//! OR-Library's assignment problems: n, and then n × n costs row by row, over any number of lines.

use super::{CostData, CostOptions, CostValues, MAX_COSTS};
use crate::error::Result;
use crate::text::Text;

pub(super) fn read(text: &mut Text<'_>, options: &CostOptions) -> Result<CostData> {
    let (mut data, mut declared) = (CostData::new(CostValues::I32(Vec::new())), None);
    while let Some(mut line) = text.content(b"#%")? {
        let side = match declared {
            Some(side) => side,
            None => *declared.insert(line.at_most("the number of rows", MAX_COSTS.isqrt())?),
        };
        while let Some(word) = line.word() {
            line.require_room("costs", data.values.len(), side * side)?;
            data.push_word(word, options).map_err(|fault| line.place(fault))?;
        }
    }
    let side = declared.ok_or_else(|| text.truncated("the number of rows"))?;
    text.require_all("costs", data.values.len(), side * side)?;
    Ok(CostData { shape: vec![side; 2], ..data })
}
