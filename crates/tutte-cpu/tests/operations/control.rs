use cubecl::prelude::*;

use crate::harness::{Cpu, Data, ONE, client, cubes};

#[cube]
fn branches(n: u32) -> u32 {
    let mut result = 0u32;
    if n < 5 {
        result = 1;
    } else if n > 30 && n != 35 {
        result = 2;
    } else if !(n == 7 || n == 9) {
        result += n;
    }
    result
}

#[cube]
fn cases(n: u32) -> u32 {
    match n {
        0 => n + 10,
        3 | 5 => n * 20,
        _ => n + 1,
    }
}

#[cube]
fn ranges_empty_and_inclusive(n: u32) -> u32 {
    let mut sum = 0u32;
    for i in 10..n {
        for j in i..=20 {
            sum += i * j;
        }
    }
    sum
}

#[cube]
fn signed_range(n: u32) -> u32 {
    let mut sum = 1000i32;
    for i in -5..n as i32 - 10 {
        sum += i;
    }
    sum as u32
}

#[cube]
fn collatz_steps(n: u32) -> u32 {
    let mut value = n;
    let mut steps = 0u32;
    while value > 1 {
        if value & 1 == 0 {
            value /= 2;
        } else {
            value = 3 * value + 1;
        }
        steps += 1;
    }
    steps
}

#[cube]
fn breaks_leave_the_inner_loop(n: u32) -> u32 {
    let mut sum = 0u32;
    let mut round = 0u32;
    loop {
        round += 1;
        if round > n {
            break;
        }
        for i in 0..n {
            if i * i > round {
                break;
            }
            sum += i;
        }
        if sum > 200 {
            sum += 1000;
            break;
        }
    }
    sum + round
}

#[cube(launch)]
fn each_function(output: &mut Array<u32>) {
    let n = ABSOLUTE_POS as u32;
    output[6 * ABSOLUTE_POS] = branches(n);
    output[6 * ABSOLUTE_POS + 1] = cases(n);
    output[6 * ABSOLUTE_POS + 2] = ranges_empty_and_inclusive(n);
    output[6 * ABSOLUTE_POS + 3] = signed_range(n);
    output[6 * ABSOLUTE_POS + 4] = collatz_steps(n);
    output[6 * ABSOLUTE_POS + 5] = breaks_leave_the_inner_loop(n);
}

/// A `#[cube]` function is plain Rust too, so each is its own reference.
#[test]
fn branches_and_loops_agree_with_rust() {
    let (client, _turn) = client();
    let output = Data::zeros::<u32>(&client, 6 * 40);
    each_function::launch(&client, cubes(40), ONE, output.arg());
    let functions = [
        branches,
        cases,
        ranges_empty_and_inclusive,
        signed_range,
        collatz_steps,
        breaks_leave_the_inner_loop,
    ];
    let expected = (0..40).flat_map(|n| functions.map(|function| function(n)));
    assert_eq!(output.read::<u32>(&client), expected.collect::<Vec<_>>());
}

#[cube(launch)]
fn stepped_until(output: &mut Array<u32>, stop: u32) {
    for i in range_stepped(1u32, ABSOLUTE_POS as u32, 3u32) {
        if i == stop {
            terminate!();
        }
        output[ABSOLUTE_POS] += i;
    }
    output[ABSOLUTE_POS] += 100;
}

#[test]
fn terminating_ends_one_cube_only() {
    let (client, _turn) = client();
    let output = Data::zeros::<u32>(&client, 200);
    stepped_until::launch(&client, cubes(200), ONE, output.arg(), 7);
    let expected = (0..200).map(|n| if n > 7 { 5 } else { 100 + (1..n).step_by(3).sum::<u32>() });
    assert_eq!(output.read::<u32>(&client), expected.collect::<Vec<_>>());
}

#[cube(launch)]
fn positions(output: &mut Array<u32>) {
    let at = 4 * CUBE_POS;
    output[at] = CUBE_POS_X + 100 * CUBE_POS_Y + 10_000 * ABSOLUTE_POS_Z;
    output[at + 1] = CUBE_COUNT_X + 100 * CUBE_COUNT_Y + 10_000 * CUBE_COUNT_Z;
    output[at + 2] = (CUBE_COUNT + ABSOLUTE_POS) as u32;
    output[at + 3] = CUBE_DIM + PLANE_DIM + UNIT_POS + UNIT_POS_PLANE;
}

#[test]
fn every_cube_of_a_grid_knows_its_place() {
    let (client, _turn) = client();
    let grid = Data::new(&client, &[7u32, 11, 13]);
    for count in [CubeCount::new_3d(7, 11, 13), CubeCount::Dynamic(grid.0.binding())] {
        let output = Data::zeros::<u32>(&client, 4 * 1001);
        positions::launch::<Cpu>(&client, count, ONE, output.arg());
        let expected =
            (0..1001).flat_map(|i| [i % 7 + 100 * (i / 7 % 11) + 10_000 * (i / 77), 131_107, 1001 + i, 2]);
        assert_eq!(output.read::<u32>(&client), expected.collect::<Vec<u32>>());
    }
}

#[cube(launch)]
fn planes(output: &mut Array<u32>, own: u32) {
    sync_cube();
    output[0] = plane_sum(own) + plane_inclusive_sum(own) + plane_prod(own) + plane_inclusive_prod(own);
    output[1] = plane_min(own) + plane_max(own) + plane_broadcast(own, 0u32) + plane_shuffle(own, 0u32);
    output[2] = plane_shuffle_xor(own, 0u32) + plane_shuffle_up(own, 0u32) + plane_shuffle_down(own, 0u32);
    output[3] = plane_exclusive_sum(own);
    output[4] = plane_exclusive_prod(own);
    output[5] = u32::cast_from(plane_elect() && plane_all(own > 1) && !plane_any(own > 9));
    output[6] = plane_ballot(own > 1)[0] + 10 * plane_ballot(own > 1)[1] + 100 * plane_ballot(own > 9)[0];
}

#[test]
fn a_plane_has_one_lane() {
    let (client, _turn) = client();
    let output = Data::new(&client, &[99u32; 7]);
    planes::launch(&client, cubes(1), ONE, output.arg(), 5);
    assert_eq!(output.read::<u32>(&client), [20, 20, 15, 0, 1, 1, 1]);
}
