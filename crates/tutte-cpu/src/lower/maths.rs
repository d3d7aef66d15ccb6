//! Floating-point functions: an instruction where there is one, else a call to the host, in f64.

use std::f64::consts::PI;

use cranelift_codegen::ir::types::F64;
use cranelift_codegen::ir::{AbiParam, InstBuilder, Signature, Type, Value};
use cubecl_core::ir::{Arithmetic, ElemType, FloatKind, Variable};

use super::convert::working_type;
use super::pack::{Pack, Width};
use super::{Lowering, Result, unsupported};

/// A function of one or two f64 values with the C calling convention. A second argument may be unused.
type HostFunction = extern "C" fn(f64, f64) -> f64;

macro_rules! host {
    (|$a:ident| $body:expr) => {
        host!(|$a, _unused| $body)
    };
    (|$a:ident, $b:ident| $body:expr) => {{
        extern "C" fn function($a: f64, $b: f64) -> f64 {
            $body
        }
        function as HostFunction
    }};
}

fn host_function(operation: &Arithmetic) -> Option<([Variable; 2], HostFunction)> {
    use Arithmetic::*;
    Some(match operation {
        Exp(one) => ([one.input; 2], host!(|x| x.exp())),
        Log(one) => ([one.input; 2], host!(|x| x.ln())),
        Log1p(one) => ([one.input; 2], host!(|x| x.ln_1p())),
        Cos(one) => ([one.input; 2], host!(|x| x.cos())),
        Sin(one) => ([one.input; 2], host!(|x| x.sin())),
        Tan(one) => ([one.input; 2], host!(|x| x.tan())),
        Cosh(one) => ([one.input; 2], host!(|x| x.cosh())),
        Sinh(one) => ([one.input; 2], host!(|x| x.sinh())),
        Tanh(one) => ([one.input; 2], host!(|x| x.tanh())),
        ArcCos(one) => ([one.input; 2], host!(|x| x.acos())),
        ArcSin(one) => ([one.input; 2], host!(|x| x.asin())),
        ArcTan(one) => ([one.input; 2], host!(|x| x.atan())),
        ArcCosh(one) => ([one.input; 2], host!(|x| if x < 1.0 { f64::NAN } else { libm::acosh(x) })),
        ArcSinh(one) => ([one.input; 2], host!(|x| libm::asinh(x))),
        ArcTanh(one) => ([one.input; 2], host!(|x| libm::atanh(x))),
        Erf(one) => ([one.input; 2], host!(|x| libm::erf(x))),
        ArcTan2(both) => ([both.lhs, both.rhs], host!(|y, x| y.atan2(x))),
        Powf(both) | Powi(both) => ([both.lhs, both.rhs], host!(|x, power| x.powf(power))),
        Hypot(both) => ([both.lhs, both.rhs], host!(|x, y| x.hypot(y))),
        Rhypot(both) => ([both.lhs, both.rhs], host!(|x, y| x.hypot(y).recip())),
        Modulo(both) => ([both.lhs, both.rhs], host!(|x, y| x % y)),
        Remainder(both) => ([both.lhs, both.rhs], host!(|x, y| x - y * (x / y).floor())),
        _ => return None,
    })
}

impl Lowering<'_> {
    pub(super) fn maths(&mut self, operation: &Arithmetic, out: Variable) -> Result<Pack> {
        use Arithmetic::*;
        use Width::Simd;
        let (elem, lanes) = (working_type(out.elem_type()), out.vector_size());
        if !elem.is_float() {
            return unsupported(format_args!("{operation} on {elem}"));
        }
        if let Some(([a, b], function)) = host_function(operation) {
            let double = ElemType::Float(FloatKind::F64);
            let operands = [self.read_as(a, double, lanes)?, self.read_as(b, double, lanes)?];
            return self.map(Width::Lanes, double, operands, |this, both| {
                this.call_host(function as *const (), &both, F64)
            });
        }
        match operation {
            Sqrt(one) => self.unary(Simd, one.input, out, |this, x| this.builder.ins().sqrt(x)),
            Floor(one) => self.unary(Simd, one.input, out, |this, x| this.builder.ins().floor(x)),
            Ceil(one) => self.unary(Simd, one.input, out, |this, x| this.builder.ins().ceil(x)),
            Trunc(one) => self.unary(Simd, one.input, out, |this, x| this.builder.ins().trunc(x)),
            Round(one) => self.unary(Simd, one.input, out, |this, x| this.builder.ins().nearest(x)),
            Recip(one) => self.unary(Simd, one.input, out, Self::reciprocal),
            InverseSqrt(one) => self.unary(Simd, one.input, out, |this, x| {
                let root = this.builder.ins().sqrt(x);
                this.reciprocal(root)
            }),
            Degrees(one) => self.unary(Simd, one.input, out, |this, x| this.scale(x, 180.0 / PI)),
            Radians(one) => self.unary(Simd, one.input, out, |this, x| this.scale(x, PI / 180.0)),
            Magnitude(one) => self.magnitude(one.input),
            Normalize(one) => {
                let length = self.magnitude(one.input)?;
                let operands = [self.read_as(one.input, elem, lanes)?, self.convert(length, elem, lanes)?];
                self.map(Simd, elem, operands, |this, [x, length]| this.builder.ins().fdiv(x, length))
            }
            _ => unsupported(operation),
        }
    }

    fn reciprocal(&mut self, value: Value) -> Value {
        let one = self.float(self.type_of(value), 1.0);
        self.builder.ins().fdiv(one, value)
    }

    fn scale(&mut self, value: Value, factor: f64) -> Value {
        let factor = self.float(self.type_of(value), factor);
        self.builder.ins().fmul(value, factor)
    }

    fn magnitude(&mut self, vector: Variable) -> Result<Pack> {
        let squared = self.dot(vector, vector)?;
        Ok(Pack::scalar(working_type(vector.elem_type()), self.builder.ins().sqrt(squared)))
    }

    /// Calls an `extern "C"` function of this crate.
    pub(super) fn call_host(&mut self, function: *const (), arguments: &[Value], result: Type) -> Value {
        let mut signature = Signature::new(self.builder.func.signature.call_conv);
        signature.params.extend(arguments.iter().map(|&argument| AbiParam::new(self.type_of(argument))));
        signature.returns.push(AbiParam::new(result));
        let signature = self.builder.import_signature(signature);
        let address = self.integer(self.type_of(self.call), function as i64);
        let call = self.builder.ins().call_indirect(signature, address, arguments);
        self.builder.inst_results(call)[0]
    }
}
