//! Failures: each names its cause at the next read, and leaves the server usable.

use cubecl::prelude::*;

use crate::harness::{Client, Data, ONE, client, cubes};

#[track_caller]
fn assert_fails(client: &Client, data: &Data, words: &str) {
    let message = client.read_one(data.0.clone()).unwrap_err().to_string();
    assert!(message.contains(words), "no `{words}` in: {message}");
    assert!(client.read_one(data.0.clone()).is_ok());
}

#[cube(launch, launch_unchecked)]
fn touch(plain: &mut Array<u32>, atomic: &mut Array<Atomic<u32>>, index: usize, #[comptime] what: u32) {
    let mut shared = SharedMemory::<u32>::new(4usize);
    let mut local = Array::<u32>::new(4usize);
    if comptime!(what == 0) {
        plain[0] = plain[index];
    } else if comptime!(what == 1) {
        plain[index] = 1u32;
    } else if comptime!(what == 2) {
        atomic[index].fetch_add(1u32);
    } else if comptime!(what == 3) {
        shared[index] = 1u32;
    } else {
        local[index] = 1u32;
    }
}

#[test]
fn a_checked_launch_names_the_kernel_the_array_and_the_index() {
    let (client, _turn) = client();
    let data = Data::zeros::<u32>(&client, 4);
    for (what, array) in
        (0..).zip(["buffer 0 of length 4", "buffer 0", "buffer 1", "shared array", "local array"])
    {
        touch::launch(&client, cubes(1), ONE, data.arg(), data.arg(), 3, what);
        assert!(client.flush().is_ok());
        for index in [4, u32::MAX as usize] {
            touch::launch(&client, cubes(1000), ONE, data.arg(), data.arg(), index, what);
            assert_fails(
                &client,
                &data,
                &format!("kernel `touch`: index {index} is out of bounds for {array}"),
            );
        }
    }
}

#[test]
fn an_unchecked_launch_and_an_empty_one_do_what_they_say() {
    let (client, _turn) = client();
    let data = Data::zeros::<u32>(&client, 4);
    touch::launch(&client, cubes(0), ONE, data.arg(), data.arg(), 1, 2);
    // SAFETY: the index is within the array.
    unsafe { touch::launch_unchecked(&client, cubes(500), ONE, data.arg(), data.arg(), 2, 2) };
    assert_eq!(data.read::<u32>(&client), [0, 0, 500, 0]);
}

#[cube(launch)]
fn prints(output: &mut Array<u32>) {
    let value = output[0];
    debug_print!("%d", value);
}

#[cube(launch)]
fn panics(output: &mut Array<u32>, #[comptime] divisor: u32) {
    output[0] = comptime!(1u32.checked_div(divisor).expect("planted"));
}

#[test]
fn what_cannot_run_is_refused_by_name() {
    let (client, _turn) = client();
    let data = Data::zeros::<u32>(&client, 4);
    prints::launch(&client, cubes(1), ONE, data.arg());
    assert_fails(&client, &data, "kernel `prints`: the CPU runtime does not support `debug_print`");
    panics::launch(&client, cubes(1), ONE, data.arg(), 0);
    assert_fails(&client, &data, "planted");
    touch::launch(&client, cubes(1), CubeDim::new_1d(32), data.arg(), data.arg(), 0, 0);
    assert_fails(&client, &data, "Requested 32 units, max units is 1");
    drop(client.empty(1 << 60));
    assert_fails(&client, &data, "can't allocate");
}
