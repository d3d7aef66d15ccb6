//! A multidimensional assignment that several devices share.

use std::sync::{Barrier, Mutex};
use std::time::Duration;

use tutte::{
    Control, Device, Error, MultiAssignment, MultiBound, MultiCosts, MultiOptions, MultiStop, Team, Total,
    multi_assign, multi_assign_in,
};

use crate::multi_assign::{BOUNDS, brief, computed, solved, stored, uniform, views};
use crate::support::{assert_refused, device};

fn assert_same_however_shared<D: Total + std::fmt::Debug>(costs: &MultiCosts<D>) {
    for bound in BOUNDS {
        let outcome = |helpers| {
            let found = solved(costs, &brief(bound).rounds(5).also_on(&vec![device(); helpers]));
            let pairs: Vec<_> = found.shares.iter().map(|share| share.pairs).collect();
            assert_eq!(
                (pairs.len(), pairs.iter().sum()),
                (helpers + 1, costs.sets() * (costs.sets() - 1) / 2)
            );
            assert!(pairs.iter().max().unwrap() - pairs.iter().min().unwrap() <= 3, "{pairs:?}");
            assert!(found.shares.iter().all(|share| (share.bytes_sent > 0) == (helpers > 0)));
            (found.cost, found.lower_bound, found.groups.to_vec().unwrap())
        };
        let alone = outcome(0);
        assert_eq!(outcome(1), alone, "{bound:?}");
        assert_eq!(outcome(2), alone, "{bound:?}");
    }
}

#[test]
fn sharing_stored_costs_changes_nothing() {
    assert_same_however_shared(&stored(&uniform(10, 9, 1000, 1)));
    // Some members have no pair at all.
    assert_same_however_shared(&stored(&uniform(3, 9, 1000, 1)));
}

#[test]
fn sharing_points_changes_nothing() {
    assert_same_however_shared(
        &computed(&views(7, 12, 2, 1)).sizes(&[12, 9, 11, 12, 0, 3, 12], 0.2).unwrap().most_groups(0),
    );
}

/// With a GPU under test, these are two kinds of device, which break ties differently.
#[test]
fn the_cpu_works_beside_the_device() {
    let (costs, cpu) = (computed(&views(8, 17, 2, 1)), [Device::open("cpu").unwrap()]);
    for bound in &BOUNDS[1..] {
        let (alone, shared) = (solved(&costs, &brief(*bound)), solved(&costs, &brief(*bound).also_on(&cpu)));
        let ids: Vec<_> = shared.shares.iter().map(|share| share.device.as_str()).collect();
        assert_eq!(ids, [device().id(), "cpu"]);
        assert!(shared.lower_bound <= alone.cost && shared.lower_bound > shared.pairwise_bound.unwrap());
        assert!((shared.lower_bound / alone.lower_bound - 1.0).abs() < 0.01, "{alone:?} {shared:?}");
    }
}

#[test]
fn a_further_device_that_fails_gives_its_own_error() {
    let options = brief(MultiBound::Ascent).also_on(&[device(), device().with_memory_limit(1)]);
    let refusal = multi_assign(&stored(&uniform(6, 9, 1000, 1)), &options).unwrap_err();
    assert!(matches!(refusal, Error::OutOfMemory { .. }), "{refusal}");
}

/// One of two members, which leave their messages on a table.
struct Partner<'a> {
    rank: usize,
    table: &'a (Mutex<[Vec<Vec<u32>>; 2]>, Barrier),
}

impl Team for Partner<'_> {
    fn rank(&self) -> usize {
        self.rank
    }

    fn size(&self) -> usize {
        2
    }

    fn exchange(&mut self, messages: Vec<Vec<u32>>) -> Result<Vec<Vec<u32>>, String> {
        let (table, barrier) = self.table;
        table.lock().unwrap()[self.rank] = messages;
        barrier.wait();
        let received = table.lock().unwrap().iter().map(|sent| sent[self.rank].clone()).collect();
        barrier.wait();
        Ok(received)
    }
}

fn in_pair(members: [(&MultiCosts<f64>, &MultiOptions); 2]) -> [tutte::Result<MultiAssignment<f64>>; 2] {
    let table = &(Mutex::default(), Barrier::new(2));
    std::thread::scope(|scope| {
        let start = |rank: usize| {
            scope.spawn(move || {
                multi_assign_in(&mut Partner { rank, table }, members[rank].0, members[rank].1)
            })
        };
        [0, 1].map(start).map(|member| member.join().unwrap())
    })
}

#[test]
fn members_fail_together() {
    let (mut points, options) = (views(5, 9, 2, 1), &brief(MultiBound::Ascent));
    let (good, other) = (&computed(&points), &computed(&views(5, 9, 2, 2)));
    for disagreeing in [(other, options), (good, &options.clone().seed(1))] {
        for outcome in in_pair([(good, options), disagreeing]) {
            assert_refused(outcome, "rank 1 failed: its costs or options are not those of rank 0");
        }
    }
    points[[1, 2, 0]] = f64::NAN;
    let [told, failed] = in_pair([(good, options), (&computed(&points), options)]);
    assert_refused(told, "rank 1 failed: the coordinate [1, 2, 0] is NaN");
    assert!(matches!(failed, Err(Error::NotFinite { .. })));
}

#[test]
fn members_stop_together_with_one_answer() {
    let costs = &stored(&uniform(6, 14, 1000, 1).mapv(|cost| cost as f64));
    for (bound, milliseconds) in BOUNDS[1..].iter().flat_map(|&bound| [0, 7, 60].map(|limit| (bound, limit)))
    {
        let endless = brief(bound).rounds(usize::MAX).restarts(usize::MAX);
        let limited =
            endless.clone().control(Control::default().time_limit(Duration::from_millis(milliseconds)));
        let [one, other] = in_pair([(costs, &endless), (costs, &limited)]).map(|outcome| {
            let found = outcome.unwrap();
            (found.stop, found.cost, found.lower_bound, found.groups.to_vec().unwrap())
        });
        assert_eq!((one.0, &one), (MultiStop::TimeLimit, &other));
    }
}
