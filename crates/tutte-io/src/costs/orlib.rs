//! OR-Library's assignment problems: n, and then n × n costs row by row, over any number of lines.

use super::{CostData, CostOptions, CostValues, MAX_COSTS};
use crate::error::{Fault, Result, shown};
use crate::number::parse_word;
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
            let cost = parse_word(word)
                .ok_or_else(|| Fault::malformed(format!("the cost {} is not a number", shown(word))));
            let spelled = || String::from_utf8_lossy(word);
            cost.and_then(|cost| data.push(Some(cost), spelled, options))
                .map_err(|fault| line.place(fault))?;
        }
    }
    let side = declared.ok_or_else(|| text.truncated("the number of rows"))?;
    text.require_all("costs", data.values.len(), side * side)?;
    Ok(CostData { shape: vec![side; 2], ..data })
}
