#![allow(clippy::unnecessary_cast, reason = "each cast is tested from every type, its own too")]

use cubecl::prelude::*;
use half::{bf16, f16};

use crate::harness::{Data, ONE, WIDTHS, client, cubes, floats, identical, integers, operation};

operation!(integer_to_u8: Int [u8, u16, u32, u64, i8, i16, i32, i64] -> u8, integers, |a, b| { Vector::cast_from(a) }, a as u8);
operation!(float_to_u8: Float [f32, f64] -> u8, floats, |a, b| { Vector::cast_from(a) }, a as u8);
operation!(integer_to_u16: Int [u8, u16, u32, u64, i8, i16, i32, i64] -> u16, integers, |a, b| { Vector::cast_from(a) }, a as u16);
operation!(float_to_u16: Float [f32, f64] -> u16, floats, |a, b| { Vector::cast_from(a) }, a as u16);
operation!(integer_to_u32: Int [u8, u16, u32, u64, i8, i16, i32, i64] -> u32, integers, |a, b| { Vector::cast_from(a) }, a as u32);
operation!(float_to_u32: Float [f32, f64] -> u32, floats, |a, b| { Vector::cast_from(a) }, a as u32);
operation!(integer_to_u64: Int [u8, u16, u32, u64, i8, i16, i32, i64] -> u64, integers, |a, b| { Vector::cast_from(a) }, a as u64);
operation!(float_to_u64: Float [f32, f64] -> u64, floats, |a, b| { Vector::cast_from(a) }, a as u64);
operation!(integer_to_i8: Int [u8, u16, u32, u64, i8, i16, i32, i64] -> i8, integers, |a, b| { Vector::cast_from(a) }, a as i8);
operation!(float_to_i8: Float [f32, f64] -> i8, floats, |a, b| { Vector::cast_from(a) }, a as i8);
operation!(integer_to_i16: Int [u8, u16, u32, u64, i8, i16, i32, i64] -> i16, integers, |a, b| { Vector::cast_from(a) }, a as i16);
operation!(float_to_i16: Float [f32, f64] -> i16, floats, |a, b| { Vector::cast_from(a) }, a as i16);
operation!(integer_to_i32: Int [u8, u16, u32, u64, i8, i16, i32, i64] -> i32, integers, |a, b| { Vector::cast_from(a) }, a as i32);
operation!(float_to_i32: Float [f32, f64] -> i32, floats, |a, b| { Vector::cast_from(a) }, a as i32);
operation!(integer_to_i64: Int [u8, u16, u32, u64, i8, i16, i32, i64] -> i64, integers, |a, b| { Vector::cast_from(a) }, a as i64);
operation!(float_to_i64: Float [f32, f64] -> i64, floats, |a, b| { Vector::cast_from(a) }, a as i64);
operation!(integer_to_f32: Int [u8, u16, u32, u64, i8, i16, i32, i64] -> f32, integers, |a, b| { Vector::cast_from(a) }, a as f32);
operation!(float_to_f32: Float [f32, f64] -> f32, floats, |a, b| { Vector::cast_from(a) }, a as f32);
operation!(integer_to_f64: Int [u8, u16, u32, u64, i8, i16, i32, i64] -> f64, integers, |a, b| { Vector::cast_from(a) }, a as f64);
operation!(float_to_f64: Float [f32, f64] -> f64, floats, |a, b| { Vector::cast_from(a) }, a as f64);
operation!(integer_to_bool: Int [u8, u16, u32, u64, i8, i16, i32, i64] -> f32, integers, |a, b| { Vector::cast_from(Vector::<bool, N>::cast_from(a)) }, f32::from(a != 0));
operation!(float_to_bool: Float [f32, f64] -> i64, floats, |a, b| { Vector::cast_from(Vector::<bool, N>::cast_from(a)) }, i64::from(a != 0.0));
operation!(bits_of_f32: Float [f32] -> u32, floats, |a, b| { Vector::reinterpret(a) }, a.to_bits());
operation!(f64_of_bits: Int [u64] -> f64, integers, |a, b| { Vector::reinterpret(a) }, f64::from_bits(a));
operation!(float_to_f16: Float [f32, f64] -> f16, floats, |a, b| { Vector::cast_from(a) }, f16::from_f64(a as f64));
operation!(sum_in_f16: Float [f32] -> f16, floats, |a, b| { Vector::<f16, N>::cast_from(a) + Vector::<f16, N>::cast_from(b) }, f16::from_f32(a) + f16::from_f32(b));
operation!(float_to_bf16: Float [f32, f64] -> bf16, floats, |a, b| { Vector::cast_from(a) }, bf16::from_f64(a as f64));
operation!(sum_in_bf16: Float [f32] -> bf16, floats, |a, b| { Vector::<bf16, N>::cast_from(a) + Vector::<bf16, N>::cast_from(b) }, bf16::from_f32(a) + bf16::from_f32(b));

#[cube(launch)]
fn widen<Half: Float, N: Size>(input: &Array<Vector<Half, N>>, output: &mut Array<Vector<f32, N>>) {
    output[ABSOLUTE_POS] = Vector::cast_from(input[ABSOLUTE_POS]);
}

fn check_every_half<Half: Float + bytemuck::Pod + Into<f32>>() {
    let (client, _turn) = client();
    let halves: Vec<Half> = (0..=u16::MAX).map(bytemuck::cast).collect();
    for width in WIDTHS {
        let output = Data::zeros::<f32>(&client, halves.len());
        widen::launch::<Half, _>(
            &client,
            cubes(halves.len() / width),
            ONE,
            width,
            Data::new(&client, &halves).arg(),
            output.arg(),
        );
        for (&half, got) in halves.iter().zip(output.read::<f32>(&client)) {
            assert!(identical(got, half.into()), "{half:?} gave {got}");
        }
    }
}

#[test]
fn every_f16_and_bf16_loads_exactly() {
    check_every_half::<f16>();
    check_every_half::<bf16>();
}

#[cube(launch)]
fn split_words(input: &Array<u64>, output: &mut Array<Vector<u32, Const<2>>>) {
    output[0] = Vector::reinterpret(input[0]);
}

#[test]
fn a_reinterpretation_may_change_the_lanes() {
    let (client, _turn) = client();
    let output = Data::zeros::<u32>(&client, 2);
    split_words::launch(&client, cubes(1), ONE, Data::new(&client, &[5u64 << 32 | 9]).arg(), output.arg());
    assert_eq!(output.read::<u32>(&client), [9, 5]);
}
