//! `--mpi`, under Open MPI on the loopback interface.

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::Folder;
use crate::shards::assert_same_answer;

/// `--timeout` turns a hang into a failure.
const MPIRUN: &str = "--allow-run-as-root --oversubscribe --timeout 300 --mca pml ob1 --mca btl self,tcp \
    --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1";

/// A job with a rank for each call.
fn mpirun(folder: &Folder, calls: &[&str]) -> Command {
    let mut mpirun = Command::new("mpirun");
    mpirun.args(MPIRUN.split_whitespace()).current_dir(&folder.0);
    for (rank, call) in calls.iter().enumerate() {
        let own = folder.command(&format!("{call} --mpi --json"));
        mpirun.args((rank > 0).then_some(":")).args(["-np", "1"]).arg(own.get_program()).args(own.get_args());
        mpirun.envs(own.get_envs().filter_map(|(name, value)| Some((name, value?))));
    }
    mpirun
}

#[track_caller]
fn answer(folder: &Folder, calls: &[&str]) -> Value {
    let output = mpirun(folder, calls).output().expect("mpirun is installed");
    assert!(output.status.success(), "{calls:?}: {output:?}");
    let answer: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(answer["shares"].as_array().unwrap().len(), calls.len());
    answer
}

#[track_caller]
fn assert_job_fails(folder: &Folder, calls: &[&str], code: i32, words: &str) {
    let output = mpirun(folder, calls).output().unwrap();
    let told = String::from_utf8_lossy(&output.stderr).matches(words).count();
    assert!(output.status.code() == Some(code) && output.stdout.is_empty() && told == 1, "{output:?}");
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
            let call = format!("multi-assign {input} --bound {bound} --rounds 12 --restarts 8");
            let alone = folder.json(&call);
            for ranks in 1..=3 {
                let shared = answer(&folder, &vec![call.as_str(); ranks]);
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
        ("costs.npy --memory-budget 1KB", "rank 1 failed: costs.npy: the memory budget"),
        ("costs.npy --seed 1", "rank 1 failed: its costs or options are not those of rank 0"),
        ("- --format npy", "rank 1 failed: with --mpi each rank reads the file"),
    ] {
        let usual = "multi-assign costs.npy";
        assert_job_fails(&folder, &[usual, &format!("multi-assign {odd_one}"), usual], 1, words);
    }
    folder.text("generate rmat --scale 6 --output graph.txt");
    for (odd_one, words) in [
        ("pagerank absent.txt", "rank 2 failed: absent.txt"),
        ("pagerank graph.txt --damping 0.5", "rank 2 failed: its options are not those of rank 0"),
        ("pagerank graph.txt --personalize nobody", "rank 2 failed: "),
        ("pagerank -", "rank 2 failed: -: each rank reads the file"),
    ] {
        let usual = "pagerank graph.txt --output ranks.csv";
        assert_job_fails(&folder, &[usual, usual, odd_one], 1, words);
        assert!(!folder.0.path().join("ranks.csv").exists());
    }
    assert_job_fails(
        &folder,
        &["distances graph.txt --from nobody"; 2],
        1,
        "error: graph.txt: there is no vertex `nobody`",
    );
    assert_job_fails(&folder, &["join graph.txt graph.txt --on 1 --output rows.csv"; 2], 2, "NAME.parquet");
    assert_job_fails(&folder, &["components graph.txt --output -"; 2], 2, "--output needs a file");
}

#[test]
fn one_to_four_ranks_give_one_devices_graph_answers() {
    let folder = Folder::with(&[("tiny.txt", "a b\nb c\nd d\n")]);
    folder.text("generate rmat --scale 14 --output graph.csv");
    folder.text("generate rmat --scale 12 --edge-factor 2 --output graph.parquet");
    // Its ids are text, in lines that make it longer than what every rank reads.
    let name = |id: &str| format!("vertex number {id}");
    let text = folder.read("graph.csv");
    let named = text
        .lines()
        .skip(1)
        .step_by(5)
        .map(|line| Vec::from_iter(line.split(',').take(2).map(name)).join(",") + "\n");
    fs::write(folder.0.path().join("named.csv"), "from,to\n".to_owned() + &String::from_iter(named)).unwrap();
    let source = |file: &str| folder.json(&format!("pagerank {file} --top 1"))["scores"][0]["vertex"].clone();
    let from = |file: &str| format!("distances {file} --from {}", source(file).as_str().unwrap());
    let calls = [
        "pagerank graph.csv".to_owned(),
        "pagerank named.csv --undirected".to_owned(),
        from("graph.csv"),
        from("graph.parquet") + " --reversed --simple min --method mask",
        "components named.csv".to_owned(),
        "components tiny.txt".to_owned(),
    ];
    for call in calls {
        let alone = folder.json(&call);
        (1..=4).for_each(|ranks| {
            assert_same_answer(&answer(&folder, &vec![call.as_str(); ranks]), &alone, &call)
        });
    }
}

/// Orders, of which a third are one customer's and some nobody's, and customers.
fn tables() -> Folder {
    let customer = |order: u32| match order % 21 {
        0 => String::new(),
        1..8 => "customer 0".to_owned(),
        _ => format!("customer {}", order.wrapping_mul(2_654_435_761) % 30_000),
    };
    let orders =
        (0..70_000).map(|order| format!("{order},{},what was ordered {}\n", customer(order), order % 7));
    let customers = (0..40_000).step_by(2).chain([0]).map(|id| format!("customer {id},town {}\n", id % 90));
    Folder::with(&[
        ("orders.csv", &format!("order,customer,item\n{}", String::from_iter(orders))),
        ("customers.csv", &format!("customer,town\n{}", String::from_iter(customers))),
        ("none.csv", "customer\nnobody at all\n"),
    ])
}

/// The rows of a table with a column of customers, in order.
fn rows_of(folder: &Folder, table: &str) -> Vec<String> {
    let text = folder.text(&format!("join {table} none.csv --on customer --how anti"));
    let mut rows = Vec::from_iter(text.lines().map(str::to_owned));
    rows.sort();
    rows
}

#[test]
fn one_to_four_ranks_write_one_devices_rows_of_every_kind_of_join() {
    let folder = tables();
    for how in ["inner", "left", "right", "full", "semi", "anti"] {
        let call = format!("join orders.csv customers.csv --on customer --how {how}");
        let alone = folder.json(&format!("{call} --output alone.parquet"));
        let expected = rows_of(&folder, "alone.parquet");
        // Each answer replaces one of more parts.
        for ranks in (1..=4).rev() {
            let shared = answer(&folder, &vec![&*format!("{call} --output shared.parquet"); ranks]);
            assert_eq!((&shared["rows"], &shared["status"]), (&alone["rows"], &alone["status"]));
            assert_eq!(folder.0.path().join("shared.parquet").read_dir().unwrap().count(), ranks);
            assert!(rows_of(&folder, "shared.parquet") == expected, "{how} on {ranks} ranks");
        }
        assert_eq!(answer(&folder, &[&*format!("{call} --count"); 3])["rows"], alone["rows"]);
    }
    fs::write(folder.0.path().join("shared.parquet/notes.txt"), "mine").unwrap();
    let call = "join orders.csv customers.csv --on customer --output shared.parquet";
    assert_job_fails(&folder, &[call; 2], 1, "the folder has `notes.txt`");
    folder.assert_fails(call, 1, "the output is a folder");
}

#[test]
fn one_ranks_time_limit_stops_all() {
    let folder = tables();
    let endless =
        "pagerank customers.csv --source-column 1 --target-column 2 --header yes --iterations 1000000000";
    assert_eq!(
        answer(&folder, &[endless, &format!("{endless} --time-limit 0.2"), endless])["status"],
        "time_limit"
    );
    let endless = "join orders.csv orders.csv --on item --output rows.parquet";
    assert_eq!(answer(&folder, &[endless, &format!("{endless} --time-limit 0.5")])["status"], "time_limit");
}

#[cfg(target_os = "linux")]
#[test]
fn a_rank_that_is_killed_leaves_no_output() {
    let folder = tables();
    let mut job = mpirun(&folder, &["join orders.csv orders.csv --on item --output rows.parquet"; 3]);
    let mut job = job.stderr(std::process::Stdio::null()).spawn().unwrap();
    let entries =
        |path: &std::path::Path| path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    // Each rank has begun its part.
    while entries(folder.0.path()).flat_map(|hidden| entries(&hidden.join("new"))).count() < 3 {
        assert!(job.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    let ranks = Command::new("pgrep").args(["-P", &job.id().to_string()]).output().unwrap().stdout;
    let last = String::from_utf8(ranks).unwrap().lines().last().unwrap().to_owned();
    assert!(Command::new("kill").args(["-KILL", &last]).status().unwrap().success());
    assert!(!job.wait().unwrap().success() && !folder.0.path().join("rows.parquet").exists());
}
