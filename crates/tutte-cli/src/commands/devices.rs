//! `tutte devices`

use anyhow::Result;
use serde_json::json;
use tutte::{Backend, Error};

use crate::Common;
use crate::output::{print, print_json, table};

pub fn run(common: &Common) -> Result<()> {
    let (mut devices, mut missing) = (Vec::new(), Vec::new());
    for backend in Backend::ALL {
        match backend.devices() {
            Ok(found) => devices.extend(found),
            Err(Error::Unavailable { reason, .. }) => missing.push((backend.to_string(), reason)),
            Err(other) => return Err(other.into()),
        }
    }
    if common.json {
        let devices = devices.iter().map(|info| {
            json!({"id": info.id, "name": info.name, "backend": info.backend.to_string(), "driver": info.driver, "software": info.software})
        });
        let missing = missing.iter().map(|(backend, reason)| json!({"backend": backend, "reason": reason}));
        return print_json(
            &json!({"devices": devices.collect::<Vec<_>>(), "unavailable": missing.collect::<Vec<_>>()}),
        );
    }
    let found = devices
        .into_iter()
        .map(|info| vec![info.id, info.name + if info.software { ", software" } else { "" }]);
    let missing =
        missing.into_iter().map(|(backend, reason)| vec![backend, format!("not available: {reason}")]);
    print(|output| table(output, "ll", &found.chain(missing).collect::<Vec<_>>()))
}
