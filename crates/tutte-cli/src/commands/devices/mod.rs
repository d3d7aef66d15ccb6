//! `tutte devices`

mod check;

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use tutte::{Backend, DeviceInfo, Error};

use crate::Common;
use crate::output::{print, print_json, table};
use crate::terminal::{Terminal, printable};

#[derive(Args)]
pub struct Arguments {
    /// Run every algorithm on tiny input on each device, or on the one that is named, and print what a bug report needs
    #[arg(long)]
    check: bool,
}

#[derive(Serialize)]
struct Listed {
    id: String,
    name: String,
    backend: String,
    driver: String,
    software: bool,
}

impl From<DeviceInfo> for Listed {
    fn from(DeviceInfo { id, name, backend, driver, software, .. }: DeviceInfo) -> Self {
        Self { id, name, backend: backend.to_string(), driver, software }
    }
}

impl Listed {
    fn words(&self) -> String {
        printable(&self.name) + if self.software { ", software" } else { "" }
    }
}

/// A backend that has no device.
#[derive(Serialize)]
struct Unavailable {
    backend: String,
    reason: String,
}

#[derive(Default, Serialize)]
struct Listing {
    devices: Vec<Listed>,
    unavailable: Vec<Unavailable>,
}

impl Listing {
    fn of_all() -> Result<Self> {
        let mut all = Self::default();
        for backend in Backend::ALL {
            match backend.devices() {
                Ok(found) => all.devices.extend(found.into_iter().map(Listed::from)),
                Err(Error::Unavailable { reason, .. }) => {
                    all.unavailable.push(Unavailable { backend: backend.to_string(), reason })
                }
                Err(other) => return Err(other.into()),
            }
        }
        Ok(all)
    }
}

pub fn run(arguments: &Arguments, common: &Common, terminal: &Terminal) -> Result<()> {
    let listing = Listing::of_all()?;
    if arguments.check {
        return check::run(listing, common, terminal);
    } else if common.json {
        return print_json(&listing);
    }
    let found = listing.devices.iter().map(|device| vec![device.id.clone(), device.words()]);
    let missing = listing
        .unavailable
        .iter()
        .map(|one| vec![one.backend.clone(), format!("not available: {}", one.reason)]);
    print(|output| table(output, "ll", &found.chain(missing).collect::<Vec<_>>()))
}
