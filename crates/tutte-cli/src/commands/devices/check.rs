//! `tutte devices --check`

use std::io::{self, Write};

use anyhow::{Result, bail};
use serde::Serialize;
use serde_json::{Value, json};
use tutte::{Device, ElementType};
use tutte_bench::WORKLOADS;

use super::{Listed, Listing, Unavailable};
use crate::output::{print, print_json, table, timed};
use crate::terminal::{Terminal, printable};
use crate::{Common, devices, environment};

/// Each algorithm, and the workload that runs it.
const ALGORITHMS: [(&str, &str); 27] = [
    ("pagerank", "pagerank-weighted-rmat22"),
    ("pagerank, many seeds", "personalized-rmat20"),
    ("local-pagerank", "local-pagerank-directed24"),
    ("distances, unweighted", "bfs-rmat22"),
    ("distances", "sssp-rmat22"),
    ("distances, negative", "bellman-ford-directed22"),
    ("components", "components-rmat22"),
    ("components, strong", "strong-components-directed22"),
    ("cores", "cores-rmat22"),
    ("clustering", "clustering-rmat20"),
    ("spanning-forest", "spanning-forest-rmat22"),
    ("centrality, betweenness", "betweenness-rmat22"),
    ("centrality, closeness", "closeness-rmat22"),
    ("centrality, iterated", "hits-directed22"),
    ("communities, Leiden", "communities-planted22"),
    ("communities, propagated", "label-propagation-rmat20"),
    ("route", "routes-maze"),
    ("match", "labelled-rmat18"),
    ("assign, floats", "assign-208x300"),
    ("assign, whole numbers", "assign-uniform4096"),
    ("assign, sparse", "assign-gated"),
    ("assign, the k best", "assign-best200"),
    ("transport", "transport-depots"),
    ("multi-assign", "multi-assign-500x500"),
    ("knapsack", "knapsack-groups"),
    ("subset-sum", "subset-sum-54"),
    ("join", "join-64m"),
];

#[derive(Serialize)]
struct Report {
    build: Value,
    host: Value,
    devices: Vec<Checked>,
    unavailable: Vec<Unavailable>,
}

#[derive(Serialize)]
struct Checked {
    #[serde(flatten)]
    device: Listed,
    /// Null if it does not open.
    limits: Value,
    checks: Vec<Check>,
}

#[derive(Serialize)]
struct Check {
    name: &'static str,
    status: Status,
    reason: Option<String>,
    seconds: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    /// The device lacks a type that the algorithm needs, or the memory.
    Skipped,
    Wrong,
    Failed,
}

impl Check {
    fn of(name: &'static str, passes: impl FnOnce() -> tutte_bench::Result<bool>) -> Self {
        let mut seconds = 0.0;
        let (status, reason) = match timed(&mut seconds, passes) {
            Ok(true) => (Status::Ok, None),
            Ok(false) => (Status::Wrong, Some("the answer fails its check".to_owned())),
            Err(error) if error.is_beyond_the_device() => (Status::Skipped, Some(error.to_string())),
            Err(error) => (Status::Failed, Some(error.to_string())),
        };
        Self { name, status, reason, seconds }
    }

    fn is_fault(&self) -> bool {
        matches!(self.status, Status::Wrong | Status::Failed)
    }
}

fn limits(device: &Device) -> Value {
    let limits = device.limits();
    let types = ElementType::ALL.iter().filter(|&&element| device.supports(element)).map(ToString::to_string);
    json!({
        "types": types.collect::<Vec<_>>().join(" "),
        "units": limits.units,
        "plane": limits.plane,
        "shared_memory": limits.shared_memory,
        "memory": limits.memory,
        "largest_buffer": limits.memory.unwrap_or(u64::MAX).min(limits.largest_buffer),
        "wide_atomics": limits.wide_atomics,
        "watchdog": limits.watchdog,
    })
}

fn checked(listed: Listed, terminal: &Terminal) -> Checked {
    terminal.stage(&format!("opening {}", listed.id));
    let mut opened = None;
    let mut checks = vec![Check::of("open", || {
        opened = Some(Device::open(&listed.id)?);
        Ok(true)
    })];
    for (name, wanted) in ALGORITHMS {
        let Some(device) = opened.as_ref().filter(|_| !terminal.was_interrupted()) else { break };
        terminal.stage(&format!("{name} on {}", listed.id));
        let workload = WORKLOADS.iter().find(|workload| workload.name == wanted).expect("each is a workload");
        checks.push(Check::of(name, || workload.passes_on(device)));
    }
    Checked { device: listed, limits: opened.as_ref().map_or(Value::Null, limits), checks }
}

/// An object's fields on one line.
fn line(facts: &Value) -> String {
    let fields = facts.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    let words = fields.map(|(name, value)| {
        format!("{name}: {}", value.as_str().map_or_else(|| value.to_string(), printable))
    });
    words.collect::<Vec<_>>().join("; ")
}

impl Report {
    fn write(&self, output: &mut dyn Write) -> io::Result<()> {
        writeln!(output, "{}\n{}", line(&self.build), line(&self.host))?;
        for Unavailable { backend, reason } in &self.unavailable {
            writeln!(output, "{backend} is not available: {reason}")?;
        }
        for Checked { device, limits, checks } in &self.devices {
            writeln!(output, "\n{}: {}; {}", device.id, device.words(), printable(&device.driver))?;
            if !limits.is_null() {
                writeln!(output, "{}", line(limits))?;
            }
            let row = |Check { name, status, reason, seconds }: &Check| {
                let reason = reason.as_deref().map(|reason| format!(": {}", printable(reason)));
                let status = format!("{status:?}").to_lowercase() + &reason.unwrap_or_default();
                vec![format!("  {name}"), format!("{seconds:.2} s"), status]
            };
            table(output, "lrl", &checks.iter().map(row).collect::<Vec<_>>())?;
        }
        Ok(())
    }
}

pub(super) fn run(listing: Listing, common: &Common, terminal: &Terminal) -> Result<()> {
    let Listing { devices: mut listed, unavailable } = listing;
    if !["auto", devices::ALL].contains(&common.device.as_str()) {
        let is_named =
            |device: &Listed| [common.device.clone(), format!("{}:0", common.device)].contains(&device.id);
        listed.retain(is_named);
        if listed.is_empty() {
            listed.push(Device::open(&common.device)?.info().clone().into());
        }
    }
    let devices = listed.into_iter().map(|device| checked(device, terminal)).collect();
    let report = Report { build: environment::build(), host: environment::host(), devices, unavailable };
    terminal.clear();
    if common.json { print_json(&report) } else { print(|output| report.write(output)) }?;
    let faulty = report.devices.iter().filter(|device| device.checks.iter().any(Check::is_fault));
    match &faulty.map(|faulty| faulty.device.id.as_str()).collect::<Vec<_>>()[..] {
        [] => Ok(()),
        ids => bail!("the check failed on {}", ids.join(" and ")),
    }
}

#[test]
fn a_wrong_answer_or_a_failure_is_a_fault_and_a_skip_is_not() {
    use tutte_bench::Error::{Invalid, TooLarge};

    let outcomes = [Ok(true), Err(TooLarge(String::new())), Ok(false), Err(Invalid(String::new()))];
    assert_eq!(outcomes.map(|outcome| Check::of("any", || outcome).is_fault()), [false, false, true, true]);
}
