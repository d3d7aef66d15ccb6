//! What answers with a value for each vertex have in common.

use anyhow::{Result, bail};
use ndarray::Array1;
use tutte_io::Ids;

use crate::file::{Kind, OutputFile};
use crate::terminal::Terminal;

/// The vertices that a table shows unless `--top` says.
pub const TABLE_ROWS: usize = 20;

/// An array has no room for ids, so only their order can say whose each value is.
pub fn check_file(file: Option<&OutputFile<Kind>>, ids: &Ids, terminal: &Terminal) -> Result<()> {
    if !file.is_some_and(|file| matches!(file.kind, Kind::Npy)) {
        return Ok(());
    }
    let mut greatest = 0;
    for vertex in 0..ids.len() {
        let Some(number) = ids.number(vertex) else {
            bail!(
                "a .npy file cannot say whose each value is when ids are text, such as `{}`; write a .csv",
                ids.name(vertex)
            );
        };
        greatest = number.max(greatest);
    }
    if greatest > ids.len() as u64 - u64::from(ids.find("0").is_some()) {
        terminal
            .warn("the ids have gaps, so the .npy file has the values by ascending id and not at each id");
    }
    Ok(())
}

pub fn by_ascending_id<T: Copy>(values: &[T], ids: &Ids) -> Array1<T> {
    let mut vertices: Vec<usize> = (0..values.len()).collect();
    vertices.sort_by_key(|&vertex| ids.number(vertex));
    vertices.into_iter().map(|vertex| values[vertex]).collect()
}
