//! Ctrl-C, and the signals that act as it does.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::Child;

use nix::sys::signal::{SigHandler, Signal, kill, signal};
use nix::unistd::Pid;
use serde_json::Value;

use crate::{Folder, IMPORTS};

fn send(child: &Child, signal: Signal) {
    kill(Pid::from_raw(child.id() as i32), signal).unwrap();
}

/// Starts a join that would write for hours, and returns once it has begun its file.
fn start_writing(folder: &Folder, at_hang_up: SigHandler) -> Child {
    fs::write(folder.0.path().join("t.csv"), "k\n".repeat(200_000)).unwrap();
    let mut command = folder.command("join t.csv t.csv --on k --output out.csv");
    // SAFETY: `signal` may be called after a fork, and the callers' handlers run no code.
    unsafe { command.pre_exec(move || Ok(signal(Signal::SIGHUP, at_hang_up).map(drop)?)) };
    let mut child = command.spawn().unwrap();
    while folder.temporary_file().is_none() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    child
}

/// A signal that comes before the solve ends the command at once, so later ones are tried too.
#[test]
fn ctrl_c_ends_with_130_and_leaves_the_output_file() {
    let folder = Folder::with(&[("imports.csv", IMPORTS), ("out.csv", "earlier")]);
    let interrupt_after = |milliseconds| {
        let child = folder
            .command("pagerank imports.csv --iterations 1000000000000 --json --output out.csv")
            .spawn()
            .unwrap();
        std::thread::sleep(std::time::Duration::from_millis(milliseconds));
        send(&child, Signal::SIGINT);
        child.wait_with_output().unwrap()
    };
    let output = (0..7)
        .map(|attempt| interrupt_after(300 << attempt))
        .find(|output| !output.stdout.is_empty())
        .unwrap();
    assert_eq!(output.status.code(), Some(130));
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["status"], "cancelled");
    assert_eq!(folder.read("out.csv"), "earlier");
}

#[test]
fn a_benchmark_that_is_stopped_keeps_its_results() {
    let folder = Folder::with(&[]);
    let call = "bench pagerank-rmat22 upload --size tiny --output own.json";
    let mut child = folder.command(call).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.starts_with("pagerank-rmat22") && line.ends_with("yes")));
    send(&child, Signal::SIGKILL);
    child.wait().unwrap();
    let report: Value = serde_json::from_str(&folder.read("own.json")).unwrap();
    assert_eq!(report["results"][0]["workload"], "pagerank-rmat22");
    assert!(report["complete"] == false || report["results"][1]["workload"] == "upload");
}

#[test]
fn ctrl_c_says_how_far_a_benchmark_came() {
    let folder = Folder::with(&[]);
    let call = "bench assign-30x30 multi-assign-500x500 cliques4-rmat20 --device cpu --output own.json";
    let mut child = folder.command(call).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.starts_with("assign-30x30")));
    send(&child, Signal::SIGINT);
    let said = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
    assert!(said.contains("of 3 workloads; the output file has their results"), "{said}");
    let compared = folder.command("bench compare own.json own.json").output().unwrap();
    assert!(String::from_utf8(compared.stderr).unwrap().contains("own.json: its run was stopped"));
}

#[test]
fn a_signal_while_writing_leaves_the_earlier_file_and_no_other() {
    let folder = Folder::with(&[("out.csv", "earlier")]);
    for signal in [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP] {
        let mut child = start_writing(&folder, SigHandler::SigDfl);
        send(&child, signal);
        assert_eq!(child.wait().unwrap().code(), Some(130), "{signal}");
        assert_eq!(folder.read("out.csv"), "earlier");
        folder.assert_no_temporary_file();
    }
}

/// A blocked signal reaches no handler, such as the one that NVRTC installs while it compiles.
#[cfg(target_os = "linux")]
#[test]
fn signals_are_kept_from_the_drivers_and_nohup_is_respected() {
    let folder = Folder::with(&[]);
    let mut child = start_writing(&folder, SigHandler::SigIgn);
    let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    send(&child, Signal::SIGTERM);
    assert_eq!(child.wait().unwrap().code(), Some(130));
    let has = |set: &str, signal: Signal| {
        let mask = status.lines().find_map(|line| line.strip_prefix(set)).unwrap().trim();
        u64::from_str_radix(mask, 16).unwrap() >> (signal as u32 - 1) & 1 == 1
    };
    assert!(has("SigBlk:", Signal::SIGINT) && has("SigBlk:", Signal::SIGTERM), "{status}");
    assert!(has("SigIgn:", Signal::SIGHUP), "{status}");
}
