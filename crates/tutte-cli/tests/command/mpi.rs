//! `tutte multi-assign --mpi`, under Open MPI on the loopback interface.

use std::process::{Command, Output};

use serde_json::Value;

use crate::Folder;

/// `--timeout` turns a hang into a failure.
const MPIRUN: &str = "--allow-run-as-root --oversubscribe --timeout 300 --mca pml ob1 --mca btl self,tcp \
    --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1";

/// A job with a rank for each call.
fn job(folder: &Folder, calls: &[&str]) -> Output {
    let mut mpirun = Command::new("mpirun");
    mpirun.args(MPIRUN.split_whitespace()).current_dir(&folder.0);
    for (rank, call) in calls.iter().enumerate() {
        let own = folder.command(&format!("multi-assign {call} --mpi --json"));
        mpirun.args((rank > 0).then_some(":")).args(["-np", "1"]).arg(own.get_program()).args(own.get_args());
        mpirun.envs(own.get_envs().filter_map(|(name, value)| Some((name, value?))));
    }
    mpirun.output().expect("mpirun is installed")
}

fn inputs() -> Folder {
    let folder = Folder::with(&[]);
    folder.text("generate views --sets 11 --items 20 --output views.npy");
    folder.text("generate costs --kind whole --problems 28 --rows 14 --output costs.npy");
    folder
}

#[test]
fn one_two_and_three_ranks_give_the_same_answer_and_bound() {
    let folder = inputs();
    for input in ["views.npy --points", "costs.npy"] {
        for bound in ["subgradient", "ascent", "streaming"] {
            let call = format!("{input} --bound {bound} --rounds 12 --restarts 8");
            let alone = folder.json(&format!("multi-assign {call}"));
            for ranks in 1..=3 {
                let output = job(&folder, &vec![call.as_str(); ranks]);
                assert!(output.status.success(), "{call}: {output:?}");
                let shared: Value = serde_json::from_slice(&output.stdout).unwrap();
                assert_eq!(shared["shares"].as_array().unwrap().len(), ranks);
                for field in ["cost", "lower_bound", "pairwise_bound", "groups"] {
                    assert_eq!(shared[field], alone[field], "{field} of {call} on {ranks} ranks");
                }
            }
        }
    }
}

#[test]
fn a_rank_that_fails_ends_the_job_with_its_message() {
    let folder = inputs();
    for (odd_one, words) in [
        ("absent.npy", "rank 1 failed: absent.npy"),
        ("costs.npy --memory-budget 1KB", "rank 1 failed: the memory budget"),
        ("costs.npy --seed 1", "rank 1 failed: its costs or options are not those of rank 0"),
        ("- --format npy", "rank 1 failed: with --mpi each rank reads the file"),
    ] {
        let output = job(&folder, &["costs.npy", odd_one, "costs.npy"]);
        let told = String::from_utf8_lossy(&output.stderr).matches(words).count();
        assert!(output.status.code() == Some(1) && output.stdout.is_empty() && told == 1, "{output:?}");
    }
}
