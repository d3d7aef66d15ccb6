//! Records the compiler, the target and the commit, for the reports of `tutte bench`.

use std::env::var;
use std::path::Path;
use std::process::Command;

/// The folders whose change makes another program. A packaged crate lacks them, and has no commit.
const SOURCES: [&str; 3] = ["../../kernels", "../../crates", "../../benches"];

fn output_of(program: &str, arguments: &[&str]) -> Option<String> {
    let output =
        Command::new(program).args(arguments).output().ok().filter(|output| output.status.success())?;
    String::from_utf8(output.stdout).ok()
}

fn main() {
    let is_checkout = Path::new("../../.git").exists() && Path::new(SOURCES[0]).exists();
    let watched = if is_checkout { &SOURCES[..] } else { &["build.rs"] };
    watched.iter().for_each(|path| println!("cargo::rerun-if-changed={path}"));
    let facts = [
        ("RUSTC", var("RUSTC").ok().and_then(|rustc| output_of(&rustc, &["--version"]))),
        ("TARGET", var("TARGET").ok()),
        ("PROFILE", var("PROFILE").ok()),
        ("COMMIT", is_checkout.then(|| output_of("git", &["describe", "--always", "--dirty"])).flatten()),
    ];
    for (name, value) in facts.iter().filter_map(|(name, value)| Some((name, value.as_ref()?))) {
        println!("cargo::rustc-env=TUTTE_BUILD_{name}={}", value.trim());
    }
}
