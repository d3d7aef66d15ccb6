//! `tutte multi-assign`

mod input;
mod plot;
mod report;
mod tracks;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::{Args, ValueEnum};
use tutte::{Device, MultiBound, MultiCosts, MultiOptions, Team, Work, multi_assign, multi_assign_in};
use tutte_io::SetFormat;

use self::input::{Costs, Input};
use self::report::{Amount, Grouped};
use crate::file::{KINDS, Kind, OutputFile};
use crate::flags::{bytes, number, seconds};
use crate::output::timed;
use crate::picture::{PICTURES, Picture};
use crate::ranks::{self, Ranks};
use crate::table_flags::{FormatName, TableFlags};
use crate::terminal::Terminal;
use crate::{Common, devices};

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Arguments {
    /// A file of pairwise costs or of points; a packed one is unpacked, and - is standard input
    costs: PathBuf,
    /// csv, parquet, arrow, xlsx, npy, npz or pairwise, where the extension does not say
    #[arg(long, value_name = "NAME", value_parser = FormatName::<SetFormat>::parse)]
    format: Option<FormatName<SetFormat>>,
    /// Read a .npy file as points, by set, item and axis
    #[arg(long)]
    points: bool,
    /// Let a group lack a set; each of its items then pays X for each set that it lacks
    #[arg(long, value_name = "X", value_parser = |text: &str| number(|price| price >= 0.0, "0 or more")(text).map(|_| text.to_owned()))]
    price: Option<String>,
    /// The items of each set, where an array or a file of costs is padded
    #[arg(long, value_name = "N,N,…", value_delimiter = ',', requires = "price")]
    sizes: Option<Vec<usize>>,
    /// Let the search form at most N groups, or the three largest sets' items; by default as many as it needs
    #[arg(long, value_name = "N", requires = "price")]
    most_groups: Option<usize>,
    /// For a long video of points: only sets at most N apart have to do with each other
    #[arg(long, value_name = "N", requires_all = ["price", "radius"], value_parser = clap::value_parser!(u32).range(1..=64))]
    #[arg(conflicts_with_all = ["most_groups", "bound", "rounds", "also_on", "mpi"])]
    horizon: Option<u32>,
    /// Within the horizon, points that are further apart than R may not share a group
    #[arg(long, value_name = "R", requires = "horizon", value_parser = number(|radius| radius > 0.0, "finite and above 0"))]
    radius: Option<f64>,
    /// The lower bound; auto is the first that fits the memory budget of the ascent, for points the subgradient, and streaming
    #[arg(long, default_value = "auto")]
    bound: BoundFlag,
    /// Stop once (cost − bound) ÷ cost is at most X, such as 0.01 or 1%
    #[arg(long, value_name = "X", default_value = "0", value_parser = crate::flags::part(|gap| gap >= 0.0, "0 or more"))]
    gap: f64,
    /// Give the bound N rounds; by default it goes on until it stalls
    #[arg(long, value_name = "N")]
    rounds: Option<usize>,
    /// Start the search afresh N times; by default from 4 for large input to 256 for small, and none with a horizon
    #[arg(long, value_name = "N")]
    restarts: Option<usize>,
    /// Seed the restarts
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Stop solving after this long, with the best so far, as Ctrl-C does
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    /// The most memory to take on each device, such as 8GiB; by default half of what is free
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    memory_budget: Option<u64>,
    /// Share the work equally between --device and these
    #[arg(long, value_name = "DEVICE,…", value_delimiter = ',', value_parser = devices::parse_one)]
    also_on: Vec<String>,
    /// Share the work between the ranks of an MPI job; rank 0 gives the answer
    #[arg(long, conflicts_with = "also_on")]
    mpi: bool,
    /// Write the groups to a .csv or .parquet file, or to a .npy file, where -1 is none
    #[arg(long, value_name = "FILE", value_parser = OutputFile::parser(KINDS))]
    output: Option<OutputFile<Kind>>,
    /// Draw the cost and the bound over time, to a .png or .svg file
    #[arg(long, value_name = "FILE", value_parser = OutputFile::parser(PICTURES))]
    plot: Option<OutputFile<Picture>>,
    /// A table's column that says which set each point is in, by name or by position from 1
    #[arg(long, value_name = "COLUMN")]
    set_column: Option<String>,
    /// Its column of the points' labels
    #[arg(long, value_name = "COLUMN")]
    label_column: Option<String>,
    /// Its columns of coordinates, or rest for all the others
    #[arg(long, value_name = "COLUMN,…", value_delimiter = ',')]
    coordinate_columns: Vec<String>,
    #[command(flatten)]
    table: TableFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum BoundFlag {
    Auto,
    Pairwise,
    Subgradient,
    Ascent,
    Streaming,
}

impl Arguments {
    fn options(&self) -> MultiOptions {
        let bound = match self.bound {
            BoundFlag::Auto => None,
            BoundFlag::Pairwise => Some(MultiBound::Pairwise),
            BoundFlag::Subgradient => Some(MultiBound::Subgradient),
            BoundFlag::Ascent => Some(MultiBound::Ascent),
            BoundFlag::Streaming => Some(MultiBound::Streaming),
        };
        let mut options = MultiOptions::default().gap(self.gap).seed(self.seed);
        options = bound.into_iter().fold(options, MultiOptions::bound);
        options = self.rounds.into_iter().fold(options, MultiOptions::rounds);
        options = self.restarts.into_iter().fold(options, MultiOptions::restarts);
        self.memory_budget.into_iter().fold(options, MultiOptions::memory_budget)
    }

    fn require_writable(&self) -> Result<()> {
        self.output.as_ref().map(OutputFile::require_writable).transpose()?;
        self.plot.as_ref().map(OutputFile::require_writable).transpose().map(drop)
    }
}

pub fn run(arguments: &Arguments, common: &Common, terminal: &Terminal) -> Result<()> {
    let call = Call { arguments, common, terminal };
    if arguments.mpi {
        return ranks::run(true, terminal, |ranks| call.share(ranks));
    }
    arguments.require_writable()?;
    // Whoever names further devices has enough work for a GPU.
    let work =
        |costs: usize| if arguments.also_on.is_empty() { Work::grouping(costs) } else { Work::ENDLESS };
    let (mut input, costs) = Input::read(call, |costs| devices::open(&common.device, work(costs), terminal))?;
    input.notes.iter().for_each(|note| terminal.warn(note));
    let helpers: Vec<Device> = timed(&mut input.seconds.upload, || {
        arguments
            .also_on
            .iter()
            .map(|name| devices::open(name, Work::ENDLESS, terminal))
            .collect::<Result<_>>()
    })?;
    call.solve(input, &costs, arguments.options().also_on(&helpers), None)
}

#[derive(Clone, Copy)]
struct Call<'a> {
    arguments: &'a Arguments,
    common: &'a Common,
    terminal: &'a Terminal,
}

impl Call<'_> {
    /// Runs as one of the ranks of a job, each of which reads the whole file.
    fn share(self, ranks: &mut Ranks) -> Result<()> {
        if self.arguments.costs == Path::new("-") {
            bail!("with --mpi each rank reads the file, so it cannot be standard input");
        } else if ranks.is_first() {
            self.arguments.require_writable()?;
        }
        let (input, costs) =
            Input::read(self, |_| ranks.open(&self.common.device, Work::ENDLESS, self.terminal))?;
        input.notes.iter().for_each(|note| self.terminal.warn(note));
        self.solve(input, &costs, self.arguments.options(), Some(ranks))
    }

    fn solve(
        self,
        input: Input,
        costs: &Costs,
        options: MultiOptions,
        team: Option<&mut dyn Team>,
    ) -> Result<()> {
        match costs {
            Costs::Whole(costs) => self.solve_in_its_type(input, costs, options, team),
            Costs::Real(costs) => self.solve_in_its_type(input, costs, options, team),
        }
    }

    fn solve_in_its_type<D: Amount>(
        self,
        mut input: Input,
        costs: &MultiCosts<D>,
        options: MultiOptions,
        team: Option<&mut dyn Team>,
    ) -> Result<()> {
        let Self { arguments, terminal, .. } = self;
        let is_silent = team.as_ref().is_some_and(|team| team.rank() > 0);
        let answer = timed(&mut input.seconds.solve, || {
            terminal.solve("grouping", arguments.time_limit, |control| match team {
                Some(team) => multi_assign_in(team, costs, &options.control(control)),
                None => multi_assign(costs, &options.control(control)),
            })
        });
        let answer = answer.with_context(|| arguments.costs.display().to_string())?;
        if is_silent {
            return Ok(());
        }
        let grouped = Grouped::new(&answer, &input)?;
        if arguments.price.is_some() && arguments.horizon.is_none() && grouped.needs_room() {
            let most = answer.most_groups;
            let remedy = if arguments.most_groups.is_some() { "--most-groups" } else { "--memory-budget" };
            terminal.warn(&format!(
                "the search had room for {most} groups and used it all; {remedy} gives it more"
            ));
        } else if arguments.output.is_some() && !grouped.is_solved() {
            terminal.warn("the output file has no groups, since none were found without a forbidden pair");
        }
        // An answer that Ctrl-C cut short is whole and bounded, so it is written too, but over no earlier file.
        let wanted = |exists: bool| !exists || terminal.unless_interrupted(Some(())).is_some();
        arguments
            .output
            .iter()
            .filter(|file| wanted(file.exists()))
            .try_for_each(|file| grouped.write(file))?;
        arguments
            .plot
            .iter()
            .filter(|file| wanted(file.exists()))
            .try_for_each(|file| plot::write(file, &answer))?;
        terminal.clear();
        if self.common.json { grouped.print_json() } else { grouped.print_table() }
    }
}
