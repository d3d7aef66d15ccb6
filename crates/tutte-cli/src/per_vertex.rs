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

/// The vertices in the order of an array's values.
pub fn id_order(ids: &Ids) -> Vec<usize> {
    // The ids are sorted with their vertices, since looking one up for each comparison would miss the cache.
    let mut numbered: Vec<_> =
        (0..ids.len()).map(|vertex| (ids.number(vertex).unwrap_or(u64::MAX), vertex)).collect();
    numbered.sort_unstable();
    numbered.into_iter().map(|(_, vertex)| vertex).collect()
}

pub fn by_ascending_id<T: Copy>(values: &[T], ids: &Ids) -> Array1<T> {
    id_order(ids).into_iter().map(|vertex| values[vertex]).collect()
}
