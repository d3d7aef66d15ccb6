//! The hash join in which a key of one word is its own hash, so that neither table is partitioned.
//!
//! That suits a small index whose keys are dense, as ids are: each bucket is then one key's run (a perfect hash), or just its
//! row if no key repeats. It also suits tables that are both sorted, since the probes then pass over the index once.

use tutte_kernels::algorithms::join::{NO_ROW, lookup, search};
use tutte_kernels::ops::number::Operation;

use super::coding::{Coding, Selection};
use super::index::{Buckets, Entries};
use super::runs::Runs;
use super::tuning::{BUCKETS_PER_ROW, CACHED_ROWS, GLANCED_KEYS, LEAST_GLANCING_PROBES};
use crate::device::{Buffer, run};
use crate::ops::{combine, copy, filled, first_descent, iota, run_offsets, sort_pairs, zeros};
use crate::tensor::View;
use crate::{ElementType, Result};

/// Finds each probe's run of partners, unless the tables are of neither kind.
pub(super) fn pair_up(coding: &Coding, probing: usize) -> Result<Option<Runs>> {
    let (device, rows, building) = (coding.device(), coding.rows(), 1 - probing);
    let is_plain = coding.words.len() == 1 && coding.tables.iter().all(|table| table.masks.is_empty());
    if !is_plain || rows[building] == 0 || rows[probing] < LEAST_GLANCING_PROBES {
        return Ok(None);
    }
    let looks_sorted = |side: usize| {
        let glance = coding.side(side, Selection::new(0..rows[side], rows[side].div_ceil(GLANCED_KEYS)))?;
        Result::Ok(glance.words.to_vec::<u32>()?.is_sorted())
    };
    let both_look_sorted = || Result::Ok(looks_sorted(building)? && looks_sorted(probing)?);
    let is_small = rows[building] <= CACHED_ROWS;
    if !is_small && !both_look_sorted()? {
        return Ok(None);
    }
    let (coding, greatest) = coding.counting_from_least(building)?;
    // A long bucket is searched in logarithmic time.
    let fits = |shift: &u32| ((greatest >> shift) as usize) < BUCKETS_PER_ROW * rows[building];
    let shift = (0..31).find(fits).unwrap_or(31);
    if is_small {
        if shift > 0 && !both_look_sorted()? {
            return Ok(None);
        }
        if shift == 0
            && let Some(runs) = look_up(&coding, probing, greatest)?
        {
            return Ok(Some(runs));
        }
    }
    let (build, order) = (coding.whole_side(building)?, iota(device, rows[building])?);
    let index = Entries::new(match is_small {
        true => sort_pairs(copy(&build.words)?, order, greatest)?,
        false if first_descent(&build.words)?.is_none() => (build.words.clone(), order),
        false => return Ok(None),
    });

    let mut numbers = View::vector(&index.leads);
    if shift > 0 {
        let width = filled(device, ElementType::U32, 1, 1 << shift)?;
        numbers = combine(&numbers, &View::vector(&width), Operation::Divide)?;
    }
    // The last bucket is empty, and takes the probes that are out of range.
    let buckets = Buckets { offsets: run_offsets(&numbers.buffer, (greatest >> shift) as usize + 2)?, shift };
    drop(numbers);
    let runs = Runs::new(rows, probing, rows[probing], [index.rows.prefix(0), index.rows.clone()])?;
    if shift == 0 {
        let (keys, shape) = (coding.first_word(probing)?, device.shape());
        run!(
            device,
            shape.tiles(rows[probing]),
            search::look_up_runs(keys, buckets.arg(), runs.arg(), shape)
        )?;
    } else {
        let probe = coding.whole_side(probing)?;
        let probes = Entries::new((probe.words.clone(), probe.list()));
        buckets.probe([(&probes, &probe), (&index, &build)], &runs)?;
    }
    Ok(Some(runs))
}

/// Looks up each probe's one partner, unless some key of the index, from 0 to `greatest`, repeats.
fn look_up(coding: &Coding, probing: usize, greatest: u32) -> Result<Option<Runs>> {
    let (device, rows, building) = (coding.device(), coding.rows(), 1 - probing);
    let (shape, found) = (device.shape(), zeros(device, ElementType::U32, 1)?);
    let table = filled(device, ElementType::U32, greatest as usize + 2, NO_ROW.into())?;
    let (keys, len) = (coding.first_word(building)?, rows[building]);
    run!(device, shape.tiles(len), lookup::enter_rows(keys, len, table.arg(), found.arg(), shape))?;
    if found.to_vec::<u32>()? != [0] {
        return Ok(None);
    }
    let (keys, partners) = (coding.first_word(probing)?, Buffer::indices(device, rows[probing])?);
    run!(
        device,
        partners.tiles(),
        lookup::look_up_rows(keys, table.arg(), partners.arg(), found.arg(), shape)
    )?;
    Runs::of_partners(rows, probing, partners, found.to_vec::<u32>()? != [0]).map(Some)
}
