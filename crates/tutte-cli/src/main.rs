//! The `tutte` command.

mod allocator;
mod commands;
mod cost_input;
mod devices;
mod environment;
mod file;
mod flags;
mod folder;
mod graph_input;
mod method;
mod network;
mod output;
mod panic;
mod per_vertex;
mod picture;
mod ranks;
mod rows;
mod search;
mod shards;
mod signals;
mod spreadsheet;
mod table_flags;
mod terminal;

use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser, Subcommand};

use crate::commands::analysis;
use crate::flags::WrongCall;
use crate::terminal::{INTERRUPTED, Terminal, printable};

/// Graph and combinatorial algorithms on any GPU, and on the CPU.
#[derive(Parser)]
#[command(name = "tutte", version)]
struct Call {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Command {
    /// List the devices, and say what to install for each backend that has none
    Devices(commands::devices::Arguments),
    /// Describe a graph on one screen: sizes, direction, components and degrees
    Summary(analysis::summary::Arguments),
    /// Find a graph's weak or strong components
    Components(analysis::structure::ComponentArguments),
    /// Find each vertex's core number
    Cores(analysis::VertexArguments),
    /// Find each vertex's clustering coefficient, and their average
    Clustering(analysis::VertexArguments),
    /// Find the spanning forest of the least weight, or of the greatest
    SpanningForest(analysis::forest::Arguments),
    /// Rank a graph's vertices by degree, betweenness, closeness, eigenvector, Katz or HITS scores
    Centrality(analysis::centrality::Arguments),
    /// Find communities, by Leiden or by label propagation
    Communities(analysis::communities::Arguments),
    /// Find the modularity of communities that a file gives
    Modularity(analysis::modularity::Arguments),
    /// Rank a graph's vertices by PageRank
    Pagerank(commands::pagerank::Arguments),
    /// Estimate a few vertices' PageRank, each with a confidence interval
    LocalPagerank(commands::pagerank::local::Arguments),
    /// Find each vertex's distance from the nearest of some sources
    Distances(commands::distances::Arguments),
    /// Find the shortest route between two vertices, or for many pairs
    Route(commands::route::Arguments),
    /// Find the distance from each of some sources to each of some targets
    Matrix(commands::matrix::Arguments),
    /// Count or list the places where a pattern occurs in a graph
    Match(commands::matching::Arguments),
    /// Pair a cost matrix's rows with its columns at the least total cost
    Assign(commands::assign::Arguments),
    /// Move supplies to demands or capacities at the least total cost
    Transport(commands::transport::Arguments),
    /// Group the items of several sets, one from each, and prove how far from the least cost that is
    MultiAssign(commands::multi_assign::Arguments),
    /// Choose the most profitable items that fit a capacity
    Knapsack(commands::knapsack::Arguments),
    /// Find some of a list's numbers that add up to a target
    SubsetSum(commands::subset_sum::Arguments),
    /// Join two tables on equal keys
    Join(commands::join::Arguments),
    /// Store any graph as Parquet or Arrow IPC, which opens far faster
    Convert(commands::convert::Arguments),
    /// Write a seeded R-MAT graph, grid, maze, cost matrix or views of points
    Generate(commands::generate::Arguments),
    /// Time the benchmark workloads and check their answers, or compare such reports
    Bench(commands::bench::Arguments),
    /// Print a script that completes this command's words in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// The flags of every subcommand.
#[derive(Args)]
#[command(next_help_heading = "Everywhere")]
struct Common {
    /// auto, cpu, cuda[:N], rocm[:N] or wgpu[:N]; auto is the best real GPU, but the CPU for small input; bench also takes all
    #[arg(long, global = true, env = "TUTTE_DEVICE", default_value = "auto", value_parser = devices::parse_name)]
    device: String,
    /// Let a GPU without f64, such as a Mac's, compute decimals in f32, which can change the answer
    #[arg(long, global = true)]
    allow_f32: bool,
    /// Print one JSON object instead of a table
    #[arg(long, global = true)]
    json: bool,
    /// Show no progress and no warnings
    #[arg(long, global = true)]
    quiet: bool,
    /// In CSV, put ' before each cell that a spreadsheet would run as a formula
    #[arg(long, global = true, value_name = "yes|no", num_args = 0..=1, require_equals = true)]
    #[arg(default_value = "yes", default_missing_value = "yes")]
    #[arg(value_parser = clap::builder::BoolishValueParser::new(), action = clap::ArgAction::Set)]
    #[arg(hide_possible_values = true)]
    escape_formulas: bool,
}

/// clap repeats a wrong argument as it is, and a shell's `*` may have made it from any file's name.
fn parse_call() -> Call {
    Call::try_parse().unwrap_or_else(|error| {
        if std::env::args_os()
            .any(|argument| argument.to_string_lossy().contains(terminal::steers_a_terminal))
        {
            error.to_string().lines().for_each(|line| terminal::say(&printable(line)));
            std::process::exit(error.exit_code());
        }
        error.exit()
    })
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    // It would panic at a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Call::command(), "tutte", &mut script);
    output::print(|output| output.write_all(&script))
}

fn main() -> ExitCode {
    let Call { command, common } = parse_call();
    if common.device == devices::ALL && !matches!(command, Command::Bench(_) | Command::Devices(_)) {
        Call::command().error(clap::error::ErrorKind::InvalidValue, "only bench takes --device all").exit();
    }
    let terminal = Terminal::new(common.quiet);
    devices::configure();
    if !common.escape_formulas {
        spreadsheet::keep_formulas();
    }
    // `bench` times the start, and a rank is dealt its device.
    let starts_early = match &command {
        Command::Pagerank(arguments) => !arguments.shards.mpi,
        Command::Distances(arguments) => !arguments.shards.mpi,
        Command::Components(arguments) => !arguments.shards.mpi,
        Command::Join(arguments) => !arguments.mpi,
        Command::Devices(_)
        | Command::Convert(_)
        | Command::Generate(_)
        | Command::Bench(_)
        | Command::MultiAssign(_)
        | Command::Completions { .. } => false,
        _ => true,
    };
    let run = || match command {
        Command::Devices(arguments) => commands::devices::run(&arguments, &common, &terminal),
        Command::Summary(arguments) => analysis::summary::run(&arguments, &common, &terminal),
        Command::Components(arguments) => analysis::structure::run_components(&arguments, &common, &terminal),
        Command::Cores(arguments) => analysis::structure::run_cores(&arguments, &common, &terminal),
        Command::Clustering(arguments) => analysis::structure::run_clustering(&arguments, &common, &terminal),
        Command::SpanningForest(arguments) => analysis::forest::run(&arguments, &common, &terminal),
        Command::Centrality(arguments) => analysis::centrality::run(&arguments, &common, &terminal),
        Command::Communities(arguments) => analysis::communities::run(&arguments, &common, &terminal),
        Command::Modularity(arguments) => analysis::modularity::run(&arguments, &common, &terminal),
        Command::Pagerank(arguments) => commands::pagerank::run(&arguments, &common, &terminal),
        Command::LocalPagerank(arguments) => commands::pagerank::local::run(&arguments, &common, &terminal),
        Command::Distances(arguments) => commands::distances::run(&arguments, &common, &terminal),
        Command::Route(arguments) => commands::route::run(&arguments, &common, &terminal),
        Command::Matrix(arguments) => commands::matrix::run(&arguments, &common, &terminal),
        Command::Match(arguments) => commands::matching::run(&arguments, &common, &terminal),
        Command::Assign(arguments) => commands::assign::run(&arguments, &common, &terminal),
        Command::Transport(arguments) => commands::transport::run(&arguments, &common, &terminal),
        Command::MultiAssign(arguments) => commands::multi_assign::run(&arguments, &common, &terminal),
        Command::Knapsack(arguments) => commands::knapsack::run(&arguments, &common, &terminal),
        Command::SubsetSum(arguments) => commands::subset_sum::run(&arguments, &common, &terminal),
        Command::Join(arguments) => commands::join::run(&arguments, &common, &terminal),
        Command::Convert(arguments) => commands::convert::run(&arguments, &common, &terminal),
        Command::Generate(arguments) => commands::generate::run(&arguments, &common, &terminal),
        Command::Bench(arguments) => commands::bench::run(&arguments, &common, &terminal),
        Command::Completions { shell } => print_completions(shell),
    };
    let outcome = panic::catching_panics(|| {
        if starts_early { devices::while_starting(&common.device, run) } else { run() }
    });
    terminal.clear();
    if outcome.is_ok() {
        spreadsheet::warn_of_formulas(&terminal);
    }
    match outcome {
        Ok(()) if terminal.was_interrupted() => ExitCode::from(INTERRUPTED),
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if output::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::say_error(&error);
            ExitCode::from(if error.is::<WrongCall>() { 2 } else { 1 })
        }
    }
}
