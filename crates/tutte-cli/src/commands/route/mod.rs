//! `tutte route`

mod plot;
mod report;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use clap::{ArgGroup, Args, ValueEnum};
use tutte::{Coordinates, Error, Graph, RouteOptions, Tensor, routes};
use tutte_io::{Ids, Positions, read_coordinates, read_pairs};

use self::plot::Scene;
use self::report::Found;
use crate::Common;
use crate::file::{KINDS, Kind, OutputFile};
use crate::graph_input::{GraphForm, GraphInput};
use crate::network::{BatchFlags, HostNetwork, Uploaded};
use crate::output::{Seconds, timed};
use crate::picture::{PICTURES, Picture};
use crate::search::{Cost, Limits, Search};
use crate::table_flags::{file_flags, further_flags};
use crate::terminal::Terminal;

file_flags!(PairFlags, "pairs");
file_flags!(CoordinateFlags, "coordinates");

#[derive(Args)]
#[command(allow_negative_numbers = true, after_help = further_flags(&["pairs", "coordinates"]), group = ArgGroup::new("asked").required(true).args(["from", "pairs"]))]
pub struct Arguments {
    /// The start; on a map, x,y
    #[arg(long, value_name = "ID", requires = "to", allow_hyphen_values = true)]
    from: Option<String>,
    /// The goal
    #[arg(long, value_name = "ID", requires = "from", allow_hyphen_values = true)]
    to: Option<String>,
    /// A file with `from to` on each line, or a Moving AI .scen file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["from", "to"])]
    pairs: Option<PathBuf>,
    /// Find only the costs
    #[arg(long, conflicts_with = "plot")]
    no_paths: bool,
    /// The vertices' positions, which guide the search: a DIMACS .co file, or a table of id, x and y
    #[arg(long, value_name = "FILE")]
    coordinates: Option<PathBuf>,
    /// What the coordinates are; planar unless a header says lon and lat. The routes are the same
    #[arg(long, requires = "coordinates")]
    units: Option<Units>,
    /// Draw the map, or the graph by its coordinates, and the paths in a .png or .svg file
    #[arg(long, value_name = "FILE", value_parser = OutputFile::parser(PICTURES))]
    plot: Option<OutputFile<Picture>>,
    /// Write the routes to a .csv or .parquet file, or their costs to a .npy file, where no route is the type's greatest value or infinity
    #[arg(long, value_name = "FILE", value_parser = OutputFile::parser(KINDS))]
    output: Option<OutputFile<Kind>>,
    #[command(flatten)]
    pair_flags: PairFlags,
    #[command(flatten)]
    coordinate_flags: CoordinateFlags,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    batch: BatchFlags,
    #[command(flatten)]
    input: GraphInput,
    #[command(flatten)]
    form: GraphForm,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Units {
    Planar,
    /// Longitude and latitude
    Degrees,
    /// The same in millionths, as in DIMACS's road networks
    Microdegrees,
}

pub fn run(arguments: &Arguments, common: &Common, terminal: &Terminal) -> Result<()> {
    arguments.output.as_ref().map(OutputFile::require_writable).transpose()?;
    arguments.plot.as_ref().map(OutputFile::require_writable).transpose()?;
    let in_file = || arguments.input.graph.display().to_string();
    let mut seconds = Seconds::default();
    let (mut host_network, pairs, positions) = timed(&mut seconds.read, || read(arguments, terminal))?;
    let scene = match (&arguments.plot, &host_network, &positions) {
        (None, ..) => None,
        (_, HostNetwork::Map(map), _) => Some(Scene::of_map(map)),
        (_, HostNetwork::Graph(data), Some(positions)) => Some(Scene::of_graph(&data.edges, positions)),
        _ => bail!("{}: --plot needs a graph with --coordinates, or a map without --unweighted", in_file()),
    };

    let counting = host_network.counting();
    let uploaded =
        timed(&mut seconds.upload, || host_network.upload(&arguments.form, common, pairs.len(), terminal))
            .with_context(in_file)?;
    let coordinates = match (&uploaded, &host_network, positions.zip(arguments.coordinates.as_ref())) {
        (Uploaded::Graph(graph), HostNetwork::Graph(data), Some((positions, file))) => {
            timed(&mut seconds.upload, || guide(graph, &data.ids, &positions, file, terminal))?
        }
        _ => None,
    };
    let (device, places) = (uploaded.device(), host_network.places());
    let mut routing = Routing {
        arguments,
        common,
        terminal,
        host_network: &host_network,
        uploaded: &uploaded,
        pairs,
        coordinates,
        scene,
        seconds,
    };
    counting.run(&mut routing, device, places).with_context(in_file)?
}

fn read(
    arguments: &Arguments,
    terminal: &Terminal,
) -> Result<(HostNetwork, Vec<[u32; 2]>, Option<Positions>)> {
    let host_network = HostNetwork::read(&arguments.input, terminal)?;
    let shared = || arguments.input.table.shared();
    let end = |flag, id: &Option<String>| {
        arguments.input.vertex(host_network.places(), flag, id.as_deref().unwrap_or_default())
    };
    let pairs = match &arguments.pairs {
        Some(file) => terminal.read(file, |file| {
            read_pairs(file, host_network.places(), &arguments.pair_flags.over(shared()))
        })?,
        None => vec![[end("--from", &arguments.from)?, end("--to", &arguments.to)?]],
    };
    let mut positions = match (&arguments.coordinates, &host_network) {
        (None, _) => None,
        (Some(file), HostNetwork::Graph(data)) => Some(terminal.read(file, |file| {
            read_coordinates(file, &data.ids, &arguments.coordinate_flags.over(shared()))
        })?),
        (Some(_), HostNetwork::Map(_)) => {
            bail!("{}: a map takes no --coordinates", arguments.input.graph.display())
        }
    };
    if let (Some(positions), Some(units)) = (&mut positions, arguments.units) {
        positions.lon_lat = units != Units::Planar;
        if units == Units::Microdegrees {
            positions.points.as_flattened_mut().iter_mut().for_each(|angle| *angle /= 1e6);
        }
    }
    Ok((host_network, pairs, positions))
}

fn guide(
    graph: &Graph,
    ids: &Ids,
    positions: &Positions,
    file: &Path,
    terminal: &Terminal,
) -> Result<Option<Coordinates>> {
    let (device, shape, points) = (graph.device(), [ids.len(), 2], positions.points.as_flattened());
    fn of<T: tutte::Element>(graph: &Graph, points: &Tensor<T>, lon_lat: bool) -> tutte::Result<Coordinates> {
        if lon_lat { Coordinates::lon_lat(graph, points) } else { Coordinates::planar(graph, points) }
    }
    let made = if device.supports(tutte::ElementType::F64) {
        of(graph, &Tensor::from_shape(device, &shape, points)?, positions.lon_lat)
    } else {
        let narrow: Vec<f32> = points.iter().map(|&value| value as f32).collect();
        of(graph, &Tensor::from_shape(device, &shape, &narrow)?, positions.lon_lat)
    };
    let coordinates = made.map_err(|error| match error {
        Error::Position { vertex, position: [x, y], expected, .. } => {
            anyhow!(
                "{}: vertex `{}` is at {x}, {y}, which is not {expected}; see --units",
                file.display(),
                ids.name(vertex)
            )
        }
        other => other.into(),
    })?;
    if !coordinates.is_useful() {
        terminal.warn("an edge of no weight, or next to none, joins two places, so the coordinates cannot speed the search up");
    }
    Ok(Some(coordinates))
}

struct Routing<'a> {
    arguments: &'a Arguments,
    common: &'a Common,
    terminal: &'a Terminal,
    host_network: &'a HostNetwork,
    uploaded: &'a Uploaded,
    pairs: Vec<[u32; 2]>,
    coordinates: Option<Coordinates>,
    scene: Option<Scene>,
    seconds: Seconds,
}

impl Search for Routing<'_> {
    fn answer<D: Cost>(&mut self) -> tutte::Result<Result<()>> {
        let Self { arguments, terminal, host_network, uploaded, pairs, .. } = self;
        let mut options =
            RouteOptions::<D>::default().paths(!arguments.no_paths).max_distance(arguments.limits.distance());
        if let Some(coordinates) = &self.coordinates {
            options = options.coordinates(coordinates);
        }
        if let Some(method) = arguments.batch.method.chosen() {
            options = options.method(method);
        }
        if let Some(bytes) = arguments.batch.memory_budget {
            options = options.memory_budget(bytes);
        }
        let found = arguments.limits.search(terminal, &mut self.seconds, |control| {
            let asked =
                Tensor::from_shape(uploaded.device(), &[pairs.len(), 2], pairs.as_flattened())?.transposed();
            Found::new(
                &routes(uploaded.network(), &asked, &options.control(control))?,
                pairs,
                host_network.places(),
            )
        })?;

        let mut give = || {
            terminal
                .unless_interrupted(arguments.output.as_ref())
                .map(|file| found.write(file))
                .transpose()?;
            if let Some((file, scene)) =
                terminal.unless_interrupted(arguments.plot.as_ref()).zip(self.scene.as_ref())
            {
                scene.write(file, found.pairs, found.paths.as_deref().unwrap_or_default(), terminal)?;
            }
            terminal.clear();
            match self.common.json {
                true => found.print_json(uploaded.device(), std::mem::take(&mut self.seconds)),
                false => found.print_table(uploaded.device()),
            }
        };
        Ok(give())
    }
}
