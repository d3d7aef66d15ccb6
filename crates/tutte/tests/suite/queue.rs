//! The priority queues, as a user's kernels see them.

use tutte::kernel::cubecl::{self, prelude::*};
use tutte::kernel::{
    CubeQueue, CubeShape, DeviceQueue, Queue, arg, cube_queue_len, cube_shape, launch, sync_memory,
    unit_share,
};
use tutte::{Element, Error, Tensor};

use crate::support::{assert_refused, device, has, noise, observed_device, vector};

/// Notes each item's batch and key, and pushes item i + `parents` with the key of i plus `later`.
#[cube(launch)]
fn note_batch<K: Int>(
    queue: &mut DeviceQueue<K>,
    number: u32,
    parents: u32,
    later: u32,
    batches: &mut Array<Atomic<u32>>,
    keys: &mut Array<K>,
) {
    for entry in unit_share(queue.batch_len()) {
        let item = queue.item(entry);
        batches[item as usize].fetch_add(number);
        keys[item as usize] = queue.key(entry);
        if item < parents {
            queue.push(queue.key(entry) + K::cast_from(later), item + parents);
        }
    }
}

/// The batch, from 1, in which each entry leaves a queue whose threshold moves only when nothing is below it.
fn model(keys: &[u64], width: u64, later: u64) -> Vec<u32> {
    let mut waiting: Vec<(u64, usize)> = keys.iter().copied().zip(0..).collect();
    let (mut batches, mut threshold) = (vec![0; 2 * keys.len()], 0);
    for number in 1.. {
        let Some(&(least, _)) = waiting.iter().min() else { break };
        threshold = if least < threshold { threshold } else { least + width };
        for (key, item) in waiting.extract_if(.., |(key, _)| *key < threshold).collect::<Vec<_>>() {
            batches[item] = number;
            waiting.extend((item < keys.len()).then_some((key + later, item + keys.len())));
        }
    }
    batches
}

fn drain_device_queue<K: Element + Int + Into<u64> + From<u32> + TryFrom<u64, Error: std::fmt::Debug>>(
    first: u64,
) {
    let device = observed_device();
    for (count, spread, width) in [(0, 1, 1), (1, 1, 1), (300, 1, 5), (257, 40, 1), (5000, 1000, 64)] {
        let keys: Vec<u64> = (0..count).map(|i| first + u64::from(noise(i, spread))).collect();
        let typed: Vec<K> = keys.iter().map(|&key| K::try_from(key).unwrap()).collect();
        let mut queue = Queue::<K>::new(&device, count).unwrap();
        queue.push(&vector(&typed), &vector(&(0..count as u32).collect::<Vec<_>>())).unwrap();
        let (batches, seen) =
            (vector(&vec![0u32; 2 * count]), Tensor::<K>::zeros(&device, &[2 * count]).unwrap());
        let expected = model(&keys, width.into(), 20);
        for number in 1..expected.iter().max().unwrap_or(&0) + 3 {
            let size = expected.iter().filter(|&&batch| batch == number).count();
            match number % 2 {
                0 => queue.pop_unseen(<K as From<u32>>::from(width)).unwrap(),
                _ => assert_eq!(queue.pop(<K as From<u32>>::from(width)).unwrap(), size),
            }
            launch!(
                &device,
                3,
                note_batch::<K>(queue.arg(), number, count as u32, 20, arg(&batches), arg(&seen))
            )
            .unwrap();
        }
        assert_eq!(batches.to_vec().unwrap(), expected);
        assert_eq!(seen.to_vec().unwrap()[..count], typed);
    }
}

#[test]
fn the_device_queue_pops_batches_of_the_least_keys() {
    drain_device_queue::<u32>(7);
    if device().limits().wide_atomics {
        drain_device_queue::<u64>(u64::from(u32::MAX) - 10);
    } else {
        assert_refused(Queue::<u64>::new(&device(), 1), "no 64-bit atomics");
    }
}

#[test]
fn the_device_queue_takes_the_greatest_key_and_reports_overflow() {
    let mut queue = Queue::<u32>::new(&device(), 3).unwrap();
    queue.push(&vector(&[u32::MAX, 0, u32::MAX]), &vector(&[1, 2, 3])).unwrap();
    assert_eq!([0, 9, 9].map(|width| queue.pop(width).unwrap()), [1, 2, 0]);
    assert_refused(queue.push(&vector(&[1, 2]), &vector(&[1])), "item tensor");
    // Once among the near entries, and once in the far pile.
    for mut queue in [queue, Queue::new(&device(), 3).unwrap()] {
        queue.push(&vector(&[5; 700]), &vector(&[0; 700])).unwrap();
        for _ in 0..4 {
            assert!(matches!(queue.pop(1), Err(Error::QueueOverflow { capacity: 3, .. })));
        }
    }
}

/// As `note_batch`, for all of a cube's batches. Each cube has its own part of `batches`, and sets the
/// last place of that if it overflows.
#[cube(launch)]
fn drain<K: Int>(
    keys: &Array<K>,
    width: u32,
    later: u32,
    batches: &mut Array<Atomic<u32>>,
    #[comptime] storage_len: usize,
    #[comptime] shape: CubeShape,
) {
    let mut storage = SharedMemory::<K>::new(storage_len);
    let mut queue = CubeQueue::<K>::new(storage.to_slice_mut(), shape);
    let parents = keys.len() as u32;
    let own = CUBE_POS * (2 * keys.len() + 1);
    for item in range_stepped(UNIT_POS, parents, CUBE_DIM) {
        queue.push(keys[item as usize], item);
    }
    let mut number = 1u32;
    while queue.pop(K::cast_from(width)) > 0 {
        for entry in range_stepped(UNIT_POS, queue.batch_len(), CUBE_DIM) {
            let item = queue.item(entry);
            batches[own + item as usize].fetch_add(number);
            if item < parents {
                queue.push(queue.key(entry) + K::cast_from(later), item + parents);
            }
        }
        number += 1;
    }
    sync_memory();
    batches[own + 2 * keys.len()].store(u32::cast_from(queue.overflowed()));
}

#[test]
fn a_cubes_queue_pops_the_same_batches_within_one_launch() {
    let device = observed_device();
    let (shape, len) = (cube_shape(&device), cube_queue_len(600));
    for (count, spread, width) in
        [(0, 1, 1), (1, 1, 1), (300, 1, 50), (257, 40, 1), (300, 1000, 64), (601, 9, 1)]
    {
        let keys: Vec<u32> = (0..count).map(|i| noise(i, spread)).collect();
        let wide: Vec<u64> = keys.iter().map(|&key| u64::from(key) + u64::from(u32::MAX - 10)).collect();
        let expected = [model(&wide, width.into(), 20), vec![0]].concat().repeat(2);
        let [narrow_batches, wide_batches] = [(); 2].map(|()| vector(&vec![0u32; expected.len()]));
        launch!(&device, 2, drain::<u32>(arg(&vector(&keys)), width, 20, arg(&narrow_batches), len, shape))
            .unwrap();
        let mut found = vec![narrow_batches];
        if has::<u64>(&device) && count > 257 {
            launch!(&device, 2, drain::<u64>(arg(&vector(&wide)), width, 20, arg(&wide_batches), len, shape))
                .unwrap();
            found.push(wide_batches);
        }
        for batches in found.iter().map(|batches| batches.to_vec().unwrap()) {
            assert!(
                if count > 600 { batches[2 * count] == 1 } else { batches == expected },
                "{count}: {batches:?}"
            );
        }
    }
}
