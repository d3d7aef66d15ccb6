//! Atomics. Those on shared memory are plain loads and stores, since a cube has one unit.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{AtomicRmwOp, InstBuilder, MemFlagsData, Value};
use cubecl_core::ir::{AtomicOp, ElemType, Variable};

use super::arithmetic::Extreme;
use super::memory::Pointer;
use super::pack::lane_type;
use super::{Lowering, Result, unsupported};

const ALIGNED: MemFlagsData = MemFlagsData::trusted();

impl Lowering<'_> {
    pub(super) fn atomic(&mut self, operation: &AtomicOp, out: Variable) -> Result<()> {
        let elem = out.elem_type();
        if elem.size() < 4 || out.vector_size() > 1 {
            return unsupported(format_args!("atomics on {}", out.ty));
        }
        let ty = lane_type(elem)?;
        let signed = elem.is_signed_int();
        let (kind, operands) = match operation {
            AtomicOp::Load(load) => {
                let address = self.pointer(load.input)?.address;
                let bits = self.builder.ins().atomic_load(ty.as_int(), ALIGNED, address);
                let value = self.bitcast(ty, bits);
                return self.write_scalar(out, elem, value);
            }
            AtomicOp::Store(store) => {
                // GPU atomics are relaxed, and an aligned store is that without a fence.
                let address = self.pointer(out)?.address;
                let value = self.read_scalar(store.input, elem)?;
                self.builder.ins().store(ALIGNED, value, address, 0);
                return Ok(());
            }
            AtomicOp::CompareAndSwap(swap) => {
                let address = self.pointer(swap.input)?.address;
                let (expected, new) = (self.read_scalar(swap.cmp, elem)?, self.read_scalar(swap.val, elem)?);
                let old = self.builder.ins().atomic_cas(ALIGNED, address, expected, new);
                return self.write_scalar(out, elem, old);
            }
            AtomicOp::Swap(operands) => (AtomicRmwOp::Xchg, operands),
            AtomicOp::Add(operands) => (AtomicRmwOp::Add, operands),
            AtomicOp::Sub(operands) => (AtomicRmwOp::Sub, operands),
            AtomicOp::And(operands) => (AtomicRmwOp::And, operands),
            AtomicOp::Or(operands) => (AtomicRmwOp::Or, operands),
            AtomicOp::Xor(operands) => (AtomicRmwOp::Xor, operands),
            AtomicOp::Max(operands) => (if signed { AtomicRmwOp::Smax } else { AtomicRmwOp::Umax }, operands),
            AtomicOp::Min(operands) => (if signed { AtomicRmwOp::Smin } else { AtomicRmwOp::Umin }, operands),
        };
        let Pointer { address, global } = self.pointer(operands.lhs)?;
        let value = self.read_scalar(operands.rhs, elem)?;
        let old = if !global {
            let old = self.builder.ins().load(ty, ALIGNED, address, 0);
            let new = self.updated(kind, elem, old, value);
            self.builder.ins().store(ALIGNED, new, address, 0);
            old
        } else if elem.is_float()
            || matches!(operation, AtomicOp::Min(_) | AtomicOp::Max(_) | AtomicOp::And(_) | AtomicOp::Or(_))
        {
            self.update_if_changed(kind, elem, address, value)
        } else {
            self.builder.ins().atomic_rmw(ty, ALIGNED, kind, address, value)
        };
        self.write_scalar(out, elem, old)
    }

    fn updated(&mut self, kind: AtomicRmwOp, elem: ElemType, old: Value, value: Value) -> Value {
        match kind {
            AtomicRmwOp::Add => self.add(elem, old, value),
            AtomicRmwOp::Sub => self.subtract(elem, old, value),
            AtomicRmwOp::And => self.builder.ins().band(old, value),
            AtomicRmwOp::Or => self.builder.ins().bor(old, value),
            AtomicRmwOp::Xor => self.builder.ins().bxor(old, value),
            AtomicRmwOp::Smax | AtomicRmwOp::Umax => self.extreme(Extreme::Max, elem, old, value),
            AtomicRmwOp::Smin | AtomicRmwOp::Umin => self.extreme(Extreme::Min, elem, old, value),
            AtomicRmwOp::Xchg | AtomicRmwOp::Nand => value,
        }
    }

    /// Compares and swaps the bits until no other thread got in between. An update that changes nothing only reads, so
    /// threads can go on sharing the cache line.
    fn update_if_changed(
        &mut self,
        kind: AtomicRmwOp,
        elem: ElemType,
        address: Value,
        value: Value,
    ) -> Value {
        let ty = self.type_of(value);
        let [retry, swap, done] = self.blocks();
        self.builder.ins().jump(retry, &[]);
        self.builder.switch_to_block(retry);
        let bits = self.builder.ins().atomic_load(ty.as_int(), ALIGNED, address);
        let old = self.bitcast(ty, bits);
        let new = self.updated(kind, elem, old, value);
        let new = self.bitcast(ty.as_int(), new);
        let is_unchanged = self.builder.ins().icmp(IntCC::Equal, new, bits);
        self.builder.ins().brif(is_unchanged, done, &[], swap, &[]);
        self.builder.switch_to_block(swap);
        let found = self.builder.ins().atomic_cas(ALIGNED, address, bits, new);
        let swapped = self.builder.ins().icmp(IntCC::Equal, found, bits);
        self.builder.ins().brif(swapped, done, &[], retry, &[]);
        self.builder.switch_to_block(done);
        old
    }
}
