//! What `tutte bench` found, as JSON and as a table.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value;
use tutte_bench::{Bench, Measurement, Size};

use super::stored::VERSION;
use crate::environment;
use crate::terminal::printable;

#[derive(Serialize)]
pub struct Report {
    version: u32,
    build: Value,
    host: Value,
    /// An id, or `all`.
    pub device: String,
    /// Whether every workload that was asked for has had its turn.
    pub complete: bool,
    devices: Vec<Measured>,
    pub results: Vec<Measurement>,
    pub skipped: Vec<Omission>,
    pub failed: Vec<Omission>,
}

#[derive(Serialize)]
struct Measured {
    id: String,
    name: String,
    backend: String,
    driver: String,
    software: bool,
    memory: Option<u64>,
    #[serde(flatten)]
    size: Size,
    start: f64,
    copy_bandwidth: f64,
}

/// A workload that has no result on a device, or a device that has none at all.
#[derive(Serialize)]
pub struct Omission {
    pub workload: Option<String>,
    pub device: String,
    pub reason: String,
}

impl Omission {
    fn sentence(&self, verb: &str) -> String {
        let workload = self.workload.as_ref().map(|name| format!("{name} on ")).unwrap_or_default();
        format!("{workload}{} {verb}: {}", self.device, self.reason)
    }
}

impl Report {
    pub fn new(device: &str) -> Self {
        Self {
            version: VERSION,
            build: environment::build(),
            host: environment::host(),
            device: device.to_owned(),
            complete: false,
            devices: Vec::new(),
            results: Vec::new(),
            skipped: Vec::new(),
            failed: Vec::new(),
        }
    }

    pub fn describe(&mut self, bench: &Bench, start: f64) {
        let info = bench.device().info().clone();
        self.devices.push(Measured {
            id: info.id,
            name: info.name,
            backend: info.backend.to_string(),
            driver: info.driver,
            software: info.software,
            memory: bench.device().limits().memory,
            size: bench.size(),
            start,
            copy_bandwidth: bench.copy_bandwidth(),
        });
    }

    pub fn record(&mut self, workload: &str, device: &str, outcome: tutte_bench::Result<Measurement>) {
        match outcome {
            Ok(result) => self.results.push(result),
            Err(error) => {
                let list = if error.is_beyond_the_device() { &mut self.skipped } else { &mut self.failed };
                let (workload, device) = (Some(workload.to_owned()), device.to_owned());
                list.push(Omission { workload, device, reason: error.to_string() });
            }
        }
    }

    /// A wrong answer or a failure, in words.
    pub fn first_fault(&self) -> Option<String> {
        let wrong = self.results.iter().find(|result| !result.checked);
        let wrong =
            wrong.map(|result| format!("{} gave a wrong answer on {}", result.workload, result.device));
        wrong.or_else(|| Some(self.failed.first()?.sentence("failed")))
    }
}

/// The table of a report, which is printed as its results come.
pub struct Table {
    /// The widths of the workloads' names, and of the devices' ids if there are several.
    name_width: usize,
    device_width: Option<usize>,
    /// The results that have been printed.
    printed: usize,
}

impl Table {
    /// Prints the devices and the header, for workloads with these names.
    pub fn start<'a>(
        report: &Report,
        names: impl Iterator<Item = &'a str>,
        output: &mut dyn Write,
    ) -> io::Result<Self> {
        for Measured { id, name, driver, start, copy_bandwidth, .. } in &report.devices {
            let (start, bandwidth) = (milliseconds(*start), copy_bandwidth / 1e9);
            writeln!(output, "{id}: {name}; {driver}; starts in {start} ms, copies {bandwidth:.0} GB/s")?;
        }
        let ids = report.devices.iter().map(|device| device.id.len());
        let table = Self {
            name_width: names.map(|name| printable(name).chars().count()).fold("workload".len(), usize::max),
            device_width: (ids.len() > 1).then(|| ids.fold("device".len(), usize::max)),
            printed: 0,
        };
        let header = ["ms", "per", "spread", "per second", "of copy", "MiB", "once, ms", "checked"];
        table.line(output, ["workload", "device"], header.map(str::to_owned)).map(|()| table)
    }

    fn line(&self, output: &mut dyn Write, [name, device]: [&str; 2], cells: [String; 8]) -> io::Result<()> {
        write!(output, "{:1$}", printable(name), self.name_width)?;
        self.device_width.iter().try_for_each(|&width| write!(output, "  {device:width$}"))?;
        let [time, unit, spread, rate, share, memory, once, checked] = cells;
        writeln!(
            output,
            "  {time:>7}  {unit:9}  {spread:>6}  {rate:16}  {share:>7}  {memory:>6}  {once:>8}  {checked}"
        )
    }

    /// Prints the results that are new.
    pub fn update(&mut self, report: &Report, output: &mut dyn Write) -> io::Result<()> {
        for result in &report.results[std::mem::replace(&mut self.printed, report.results.len())..] {
            self.line(output, [&result.workload, &result.device], cells(result))?;
            for (name, part) in &result.quality {
                writeln!(output, "  {name}: {:.2}%", 100.0 * part)?;
            }
            for (way, &seconds) in &result.beside {
                writeln!(output, "  {way}: {} ms", milliseconds(seconds))?;
            }
        }
        Ok(())
    }

    /// Prints what has no result.
    pub fn finish(self, report: &Report, output: &mut dyn Write) -> io::Result<()> {
        let skipped = report.skipped.iter().map(|omission| omission.sentence("was skipped"));
        let failed = report.failed.iter().map(|omission| omission.sentence("failed"));
        skipped.chain(failed).try_for_each(|line| writeln!(output, "{}", printable(&line)))
    }
}

/// At least three digits.
pub fn three_digits(value: f64) -> String {
    format!("{value:.*}", (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize)
}

pub fn milliseconds(seconds: f64) -> String {
    three_digits(1e3 * seconds)
}

fn cells(result: &Measurement) -> [String; 8] {
    let thousands = (result.throughput.log10() / 3.0).clamp(0.0, 4.0) as usize;
    let rate = three_digits(result.throughput / 1e3f64.powi(thousands as i32));
    [
        milliseconds(result.seconds),
        result.unit.to_owned(),
        match result.runs {
            1 => String::new(),
            _ => format!("{:.0}%", 100.0 * (result.slowest - result.fastest) / result.seconds),
        },
        format!("{rate}{} {}", ["", "k", "M", "G", "T"][thousands], result.counting),
        result.bandwidth_share.map(|share| format!("{:.0}%", 100.0 * share)).unwrap_or_default(),
        result.bytes.get("solving").map_or(0, |bytes| bytes.div_ceil(1 << 20)).to_string(),
        format!("{:.0}", 1e3 * result.once.values().fold(0.0, |sum, seconds| sum + seconds)),
        if result.checked { "yes" } else { "NO" }.to_owned(),
    ]
}

#[test]
fn a_wrong_answer_or_a_failure_is_a_fault_and_a_skip_is_not() {
    let bench = Bench::new(&tutte::Device::cpu().unwrap(), Size::TINY).unwrap();
    let mut report = Report::new("cpu");
    report.record("own", "cpu", bench.measure_knapsack("own", &[3, 4], &[2, 3], 4));
    report.record("large", "cpu", Err(tutte_bench::Error::TooLarge("no room".to_owned())));
    assert_eq!((report.first_fault(), report.skipped.len()), (None, 1));
    report.record("bad", "cpu", bench.measure_knapsack("bad", &[3], &[-2], 4));
    assert!(report.first_fault().unwrap().starts_with("bad on cpu failed"));
    report.results[0].checked = false;
    assert_eq!(report.first_fault().unwrap(), "own gave a wrong answer on cpu");
}
