//! `tutte join --mpi`: the ranks deal out the rows, and each joins its share and writes its part of a folder.

use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::json;
use tutte::{Device, JoinKeys, JoinMethod, JoinShare, JoinStatus, Team, count_join, share_join, stream_join};
use tutte_io::{JoinedColumns, JoinedWriter};

use super::{Arguments, Joined, write};
use crate::file::{Kind, OutputFile, discard_unfinished, note_unfinished_folder};
use crate::flags::WrongCall;
use crate::folder::OutputFolder;
use crate::ranks::Ranks;
use crate::terminal::Terminal;

/// From the best to the worst.
const STATUSES: [JoinStatus; 3] = [JoinStatus::Complete, JoinStatus::TimeLimit, JoinStatus::Cancelled];

/// Refuses an output that ranks cannot share, and starts the folder if there is one.
pub fn start<'a>(
    arguments: &'a Arguments,
    prints_rows: bool,
    ranks: &mut Ranks,
) -> Result<Option<OutputFolder<'a>>> {
    let is_folder = |file: &OutputFile<Kind>| file.kind == Kind::Parquet;
    if prints_rows || !arguments.output.as_ref().is_none_or(is_folder) {
        return Err(WrongCall::because(
            "with --mpi each rank writes a part of a folder, so say --output NAME.parquet or --count",
        ));
    }
    arguments.output.as_ref().map(|output| OutputFolder::new(ranks, output)).transpose()
}

pub fn join(
    arguments: &Arguments,
    keys: [JoinKeys; 2],
    device: &Device,
    output: Option<(OutputFolder<'_>, JoinedColumns)>,
    ranks: &mut Ranks,
    terminal: &Terminal,
) -> Result<Joined> {
    let limit = ranks.gather(&arguments.time_limit)?.into_iter().flatten().min().unwrap_or(Duration::MAX);
    let (started, (folder, mut columns)) = (Instant::now(), output.unzip());
    let (rows, status, held) = terminal.solve("joining", Some(limit), |control| {
        let (mut keys, mut dealt) = (keys, JoinStatus::Complete);
        if ranks.size() > 1 {
            let options = arguments.options().control(control.clone());
            let JoinShare { left, right, status, .. } = share_join(ranks, &keys[0], &keys[1], &options)?;
            (keys, dealt) = ([left.keys, right.keys], status);
            keys[0].device().release_memory()?;
            columns = columns.take().map(|own| own.exchange(ranks, [&left.sent, &right.sent])).transpose()?;
        }
        crate::allocator::release_freed();
        let control = control.time_limit(limit.saturating_sub(started.elapsed()));
        let options = arguments.options().devices(std::slice::from_ref(device)).control(control);
        let (rows, status) = if let (Some(folder), Some(columns)) = (&folder, columns) {
            let (mut stream, mut rows) = (stream_join(&keys[0], &keys[1], &options)?, 0);
            let written = folder.part.write(|part| {
                write::write_table(&mut stream, JoinedWriter::parquet(part, columns)?, &mut rows)
            });
            if terminal.was_interrupted() {
                // This is also how `mpirun` says that a rank is lost, and it kills the rest soon after.
                discard_unfinished();
                (rows, JoinStatus::Cancelled)
            } else {
                (written.map(|()| rows)?, stream.status().unwrap_or(JoinStatus::Cancelled))
            }
        } else {
            count_join(&keys[0], &keys[1], &options).map(|count| (count.rows, count.status))?
        };
        let status = if dealt == JoinStatus::Complete { status } else { dealt };
        anyhow::Ok((
            rows,
            status,
            json!({"left_rows": keys[0].rows(), "right_rows": keys[1].rows(), "rows": rows}),
        ))
    })?;
    // Every rank forgets the hidden folder before rank 0 can move an earlier answer there.
    note_unfinished_folder(None);
    let all = ranks.gather(&(rows, STATUSES.iter().position(|&known| known == status).unwrap_or(2)))?;
    let status = STATUSES[all.iter().map(|&(_, status)| status).max().unwrap_or(0)];
    match folder {
        Some(_) if status == JoinStatus::Cancelled => {
            terminal.warn("the output folder was not written, because of Ctrl-C")
        }
        Some(folder) => folder.finish()?,
        None => {}
    }
    let rows = all.iter().map(|&(rows, _)| rows).sum();
    Ok(Joined { rows, status, method: JoinMethod::Cmd, shares: ranks.shares(device, held)? })
}
