use cubecl::prelude::*;

use crate::harness::{Data, ONE, client, cubes, integers};

/// Each update of `cells[at]` from `a` by `b`, with the old and the new value.
#[cube]
fn each_update<T: Int>(cell: &Atomic<T>, a: T, b: T, output: &mut Array<T>) {
    #[unroll]
    for update in 0..9usize {
        cell.store(a);
        let old = match comptime!(update) {
            0 => cell.fetch_add(b),
            1 => cell.fetch_sub(b),
            2 => cell.fetch_min(b),
            3 => cell.fetch_max(b),
            4 => cell.fetch_and(b),
            5 => cell.fetch_or(b),
            6 => cell.fetch_xor(b),
            7 => cell.swap(b),
            _ => cell.compare_exchange_weak(b, !b),
        };
        output[18 * ABSOLUTE_POS + 2 * update] = old;
        output[18 * ABSOLUTE_POS + 2 * update + 1] = cell.load();
    }
}

#[cube(launch)]
fn updates<T: Int>(
    pairs: &Array<T>,
    cells: &mut Array<Atomic<T>>,
    output: &mut Array<T>,
    #[comptime] shared: bool,
) {
    let a = pairs[2 * ABSOLUTE_POS];
    let b = pairs[2 * ABSOLUTE_POS + 1];
    if shared {
        let own = SharedMemory::<Atomic<T>>::new(3usize);
        each_update::<T>(&own[2], a, b, output);
    } else {
        each_update::<T>(&cells[ABSOLUTE_POS], a, b, output);
    }
}

macro_rules! check_updates {
    ($($ty:ident),+) => {$(for shared in [false, true] {
        let (client, _turn) = client();
        let pairs: Vec<[$ty; 2]> = integers!($ty).iter().flat_map(|&a| integers!($ty).map(|b| [a, b])).collect();
        let (input, cells) = (Data::new(&client, pairs.as_flattened()), Data::zeros::<$ty>(&client, pairs.len()));
        let output = Data::zeros::<$ty>(&client, 18 * pairs.len());
        updates::launch::<$ty, _>(&client, cubes(pairs.len()), ONE, input.arg(), cells.arg(), output.arg(), shared);
        for (&[a, b], got) in pairs.iter().zip(output.read::<$ty>(&client).chunks(18)) {
            let swapped = if a == b { !b } else { a };
            let new = [a.wrapping_add(b), a.wrapping_sub(b), Ord::min(a, b), Ord::max(a, b), a & b, a | b, a ^ b, b, swapped];
            assert_eq!(got, new.map(|new| [a, new]).as_flattened(), "{a} and {b}, shared: {shared}");
        }
    })+};
}

#[test]
fn each_update_returns_the_old_value_and_stores_the_new() {
    check_updates!(u32, i32, u64, i64);
}

#[cube(launch)]
fn contend(counter: &mut Array<Atomic<u32>>, floats: &mut Array<Atomic<f32>>, taken: &mut Array<u32>) {
    let ticket = counter[0].fetch_add(1u32) as usize;
    taken[ticket] += 1;
    floats[0].fetch_add(1.0f32);
    floats[1].fetch_max(ABSOLUTE_POS as f32);
    floats[2].fetch_min(-(ABSOLUTE_POS as f32));
}

#[test]
fn no_update_is_lost_between_threads() {
    let (client, _turn) = client();
    let count = 1 << 20;
    let [counter, floats, taken] = [1, 3, count].map(|len| Data::zeros::<u32>(&client, len));
    contend::launch(&client, cubes(count), ONE, counter.arg(), floats.arg(), taken.arg());
    assert!(taken.read::<u32>(&client).iter().all(|&times| times == 1));
    assert_eq!(floats.read::<f32>(&client), [count as f32, count as f32 - 1.0, 1.0 - count as f32]);
}

#[cube(launch)]
fn follow(before: &Array<u32>, after: &mut Array<u32>) {
    after[ABSOLUTE_POS] = before[before.len() - 1 - ABSOLUTE_POS] + 1;
}

/// The pauses let the helpers fall asleep, so that some come too late for a launch.
#[test]
fn each_launch_sees_all_of_the_one_before() {
    let (client, _turn) = client();
    for count in [2, 3000, 50_000] {
        let sides = [count; 2].map(|len| Data::zeros::<u32>(&client, len));
        for round in 0..600 {
            follow::launch(&client, cubes(count), ONE, sides[round % 2].arg(), sides[1 - round % 2].arg());
            if round % 50 == 0 {
                assert_eq!(sides[1].read::<u32>(&client)[0] as usize, round + 1);
                std::thread::sleep(std::time::Duration::from_millis(1));
            }
        }
        assert_eq!(sides[0].read::<u32>(&client), vec![600; count]);
    }
}

#[cube(launch)]
fn raise_until_zero(slots: &mut Array<Atomic<u32>>) {
    let mut at = 0usize;
    loop {
        let slot = &slots[at];
        if slot.load() == 0 {
            break;
        }
        slot.fetch_add(1u32);
        at += 1;
    }
}

#[test]
fn an_atomic_named_in_a_loops_test_moves_with_the_loop() {
    let (client, _turn) = client();
    let slots = Data::new(&client, &[10u32, 20, 30, 0]);
    raise_until_zero::launch(&client, cubes(1), ONE, slots.arg());
    assert_eq!(slots.read::<u32>(&client), [11, 21, 31, 0]);
}
