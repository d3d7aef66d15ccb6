//! `tutte join`

mod shared;
mod tables;
mod write;

use std::time::Duration;

use anyhow::Result;
use clap::{Args, ValueEnum};
use serde::Serialize;
use tutte::{
    Device, Error, JoinCount, JoinKeys, JoinKind, JoinMethod, JoinOptions, JoinStatus, JoinStream, Tensor,
    Work, count_join, stream_join,
};
use tutte_io::KeyWords;

use self::tables::{Input, Tables};
use crate::file::{KINDS, Kind, OutputFile};
use crate::output::{Seconds, print, print_json, timed};
use crate::ranks::{self, Ranks, Share};
use crate::terminal::Terminal;
use crate::{Common, devices, flags};

/// The rows that are written between two looks at the clock.
const PIECE_ROWS: usize = 1 << 15;

#[derive(Args)]
pub struct Arguments {
    /// Which rows to give
    #[arg(long, default_value = "inner")]
    how: How,
    /// Count the rows without making them
    #[arg(long, conflicts_with = "output")]
    count: bool,
    /// How to join; all methods give the same rows, and all but cmd give them in the left table's order
    #[arg(long, default_value = "auto")]
    method: Method,
    /// The most memory to take on each device, beside the keys, such as 8GiB; a larger join runs by cmd
    #[arg(long, value_name = "SIZE", value_parser = flags::bytes)]
    memory_budget: Option<u64>,
    /// Share the work between --device and these, by cmd
    #[arg(long, value_name = "DEVICE,…", value_delimiter = ',', value_parser = devices::parse_one)]
    also_on: Vec<String>,
    /// Share the work between the ranks of an MPI job, by cmd; each writes a part of the folder --output NAME.parquet
    #[arg(long, conflicts_with_all = ["also_on", "method"])]
    pub mpi: bool,
    /// Stop after so long, with the rows so far
    #[arg(long, value_name = "SECONDS", value_parser = flags::seconds)]
    time_limit: Option<Duration>,
    /// Write the rows to a .csv or .parquet file, or their places from 0 to a .npy file, where -1 is none
    #[arg(long, value_name = "FILE", value_parser = OutputFile::parser(KINDS))]
    output: Option<OutputFile<Kind>>,
    #[command(flatten)]
    input: Input,
}

#[derive(Clone, Copy, ValueEnum)]
enum How {
    /// Each pair of rows with equal keys
    Inner,
    /// Those, and the left rows that have no partner
    Left,
    /// Those, and the right rows that have no partner
    Right,
    /// Those, and the rows of both tables that have none
    #[value(alias = "outer")]
    Full,
    /// The left rows that have a partner
    Semi,
    /// The left rows that have none
    Anti,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Method {
    /// Hash, or cmd where that does not fit or there are several devices
    Auto,
    /// Partition both tables by a hash of the key
    Hash,
    /// Sort both tables
    SortMerge,
    /// Cut both tables into cells by ranges of keys, and join those in batches
    Cmd,
}

#[derive(Serialize)]
struct Answer<'a> {
    status: String,
    rows: u64,
    method: &'static str,
    device: &'a str,
    seconds: Seconds,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    shares: &'a [Share],
}

struct Joined {
    rows: u64,
    status: JoinStatus,
    method: JoinMethod,
    shares: Vec<Share>,
}

impl Arguments {
    fn options(&self) -> JoinOptions {
        let options = JoinOptions::default().piece_rows(PIECE_ROWS).kind(match self.how {
            How::Inner => JoinKind::Inner,
            How::Left => JoinKind::Left,
            How::Right => JoinKind::Right,
            How::Full => JoinKind::Full,
            How::Semi => JoinKind::Semi,
            How::Anti => JoinKind::Anti,
        });
        let options = self.memory_budget.into_iter().fold(options, JoinOptions::memory_budget);
        match self.method {
            Method::Auto => options,
            Method::Hash => options.method(JoinMethod::Hash),
            Method::SortMerge => options.method(JoinMethod::SortMerge),
            Method::Cmd => options.method(JoinMethod::Cmd),
        }
    }

    fn has_right_columns(&self) -> bool {
        !matches!(self.how, How::Semi | How::Anti)
    }

    /// In the left table's order, unless CMD is asked for or needed.
    fn stream(
        &self,
        [left, right]: &[JoinKeys; 2],
        options: JoinOptions,
        terminal: &Terminal,
    ) -> tutte::Result<JoinStream> {
        match stream_join(left, right, &options.clone().ordered(true)) {
            Err(
                Error::Conflict { .. }
                | Error::OverBudget { .. }
                | Error::OutOfMemory { .. }
                | Error::BufferTooLarge { .. },
            ) => {
                let stream = stream_join(left, right, &options)?;
                if self.method == Method::Auto {
                    terminal.warn("the join runs in batches, so its rows are not in the left table's order");
                }
                Ok(stream)
            }
            ordered => ordered,
        }
    }
}

fn upload(device: &Device, sides: &[KeyWords; 2]) -> tutte::Result<[JoinKeys; 2]> {
    let side = |words: &KeyWords| {
        let mut keys = JoinKeys::new(&Tensor::from_slice(device, &words.columns[0])?)?;
        for column in &words.columns[1..] {
            keys = keys.and(&Tensor::from_slice(device, column)?)?;
        }
        words.valid.iter().try_fold(keys, |keys, valid| keys.valid(&Tensor::from_slice(device, valid)?))
    };
    Ok([side(&sides[0])?, side(&sides[1])?])
}

pub fn run(arguments: &Arguments, common: &Common, terminal: &Terminal) -> Result<()> {
    if !arguments.also_on.is_empty() && matches!(arguments.method, Method::Hash | Method::SortMerge) {
        return Err(flags::WrongCall::because("--also-on needs --method cmd or auto"));
    }
    ranks::run(arguments.mpi, terminal, |ranks| join(arguments, ranks, common, terminal))
}

fn join(arguments: &Arguments, ranks: &mut Ranks, common: &Common, terminal: &Terminal) -> Result<()> {
    let prints_rows = arguments.output.is_none() && !arguments.count && !common.json;
    let folder = match arguments.mpi {
        true => shared::start(arguments, prints_rows, ranks)?,
        false => arguments.output.as_ref().map(OutputFile::require_writable).transpose().map(|_| None)?,
    };
    let mut seconds = Seconds::default();
    let (tables, words) = timed(&mut seconds.read, || Tables::read(ranks, &arguments.input, terminal))?;
    let gives_places = arguments.output.as_ref().is_some_and(|file| file.kind == Kind::Npy);
    let keeps_lone_rows = [
        matches!(arguments.how, How::Left | How::Full | How::Anti),
        matches!(arguments.how, How::Right | How::Full),
    ];
    tables.require_clear_rows(keeps_lone_rows.map(|keeps| keeps || gives_places))?;
    let (devices, keys) = timed(&mut seconds.upload, || {
        let names = std::iter::once(&common.device).chain(&arguments.also_on);
        let devices = names
            .map(|name| ranks.open(name, Work::joining(tables.rows()), terminal))
            .collect::<Result<Vec<_>>>()?;
        let keys = match upload(&devices[0], &words) {
            Err(Error::OutOfMemory { .. } | Error::BufferTooLarge { .. }) if cfg!(feature = "cpu") => {
                terminal.warn(&format!(
                    "the keys do not fit {}, so the CPU cuts them into batches for it",
                    devices[0].id()
                ));
                upload(&Device::cpu()?, &words)
            }
            keys => keys,
        };
        anyhow::Ok((devices, keys?))
    })?;
    drop(words);

    let Joined { rows, status, method, shares } = timed(&mut seconds.solve, || {
        if arguments.mpi {
            let columns =
                folder.as_ref().map(|_| tables.columns(arguments.has_right_columns())).transpose()?;
            drop(tables);
            crate::allocator::release_freed();
            return shared::join(arguments, keys, &devices[0], folder.zip(columns), ranks, terminal);
        }
        terminal.solve("joining", arguments.time_limit, |control| {
            let (options, shares) = (arguments.options().devices(&devices).control(control), Vec::new());
            if !prints_rows && arguments.output.is_none() {
                let JoinCount { rows, status, method, .. } = count_join(&keys[0], &keys[1], &options)?;
                return Ok(Joined { rows, status, method, shares });
            }
            let mut stream = arguments.stream(&keys, options, terminal)?;
            let rows = write::give(&mut stream, &tables, arguments, terminal)?;
            Ok(Joined {
                rows,
                status: stream.status().unwrap_or(JoinStatus::Cancelled),
                method: stream.method(),
                shares,
            })
        })
    })?;
    if !ranks.is_first() {
        return Ok(());
    }
    if status != JoinStatus::Complete {
        terminal.warn(&format!("the join stopped early, after {rows} rows; there may be more"));
    }
    terminal.clear();
    let method = match method {
        JoinMethod::Hash => "hash",
        JoinMethod::SortMerge => "sort-merge",
        _ => "cmd",
    };
    let device = devices[0].id();
    match () {
        () if common.json => {
            print_json(&Answer { status: status.to_string(), rows, method, device, seconds, shares: &shares })
        }
        () if prints_rows => Ok(()),
        () => print(|output| {
            let (plural, ending) = (
                if rows == 1 { "" } else { "s" },
                if status == JoinStatus::Complete { "" } else { ", before it stopped" },
            );
            writeln!(output, "{rows} row{plural}{ending} ({method}, on {device})")
        }),
    }
}
