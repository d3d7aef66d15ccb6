//! Branches and loops. Loops are rotated, so an iteration takes one jump and not two.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder};
use cubecl_core::ir::{Branch, ElemType, Instruction, Operation, RangeLoop, Scope, Switch, Variable};

use super::logic::integer_order;
use super::{Lowering, Result, unsupported};

impl Lowering<'_> {
    pub(super) fn scope(&mut self, scope: &Scope) -> Result<()> {
        self.constant_arrays(scope)?;
        self.instructions(&scope.instructions)
    }

    fn instructions(&mut self, instructions: &[Instruction]) -> Result<()> {
        instructions.iter().try_for_each(|instruction| self.instruction(instruction))
    }

    pub(super) fn branch(&mut self, branch: &Branch) -> Result<()> {
        match branch {
            Branch::If(branch) => self.choose(branch.cond, &branch.scope, None),
            Branch::IfElse(branch) => self.choose(branch.cond, &branch.scope_if, Some(&branch.scope_else)),
            Branch::Switch(switch) => self.switch(switch),
            Branch::RangeLoop(range) => self.range_loop(range),
            Branch::Loop(repeat) => self.plain_loop(&repeat.scope),
            Branch::Return | Branch::Unreachable => {
                self.leave(self.next_cube);
                Ok(())
            }
            Branch::Break => match self.loop_exits.last() {
                Some(&exit) => {
                    self.leave(exit);
                    Ok(())
                }
                None => unsupported("break outside a loop"),
            },
        }
    }

    /// Jumps away. Whatever follows in the same scope lands in a block that nothing reaches.
    fn leave(&mut self, target: Block) {
        let unreachable = self.builder.create_block();
        self.jump_and_continue(target, unreachable);
    }

    fn jump_and_continue(&mut self, target: Block, next: Block) {
        self.builder.ins().jump(target, &[]);
        self.builder.switch_to_block(next);
    }

    pub(super) fn blocks<const N: usize>(&mut self) -> [Block; N] {
        [(); N].map(|()| self.builder.create_block())
    }

    fn choose(&mut self, condition: Variable, then: &Scope, otherwise: Option<&Scope>) -> Result<()> {
        let condition = self.read_scalar(condition, ElemType::Bool)?;
        let [yes, no, after] = self.blocks();
        self.builder.ins().brif(condition, yes, &[], no, &[]);
        self.builder.switch_to_block(yes);
        self.scope(then)?;
        self.jump_and_continue(after, no);
        if let Some(otherwise) = otherwise {
            self.scope(otherwise)?;
        }
        self.jump_and_continue(after, after);
        Ok(())
    }

    fn switch(&mut self, switch: &Switch) -> Result<()> {
        let elem = switch.value.elem_type();
        let value = self.read_scalar(switch.value, elem)?;
        let [after] = self.blocks();
        for (case, scope) in &switch.cases {
            let case = self.read_scalar(*case, elem)?;
            let equal = self.builder.ins().icmp(IntCC::Equal, value, case);
            let [yes, no] = self.blocks();
            self.builder.ins().brif(equal, yes, &[], no, &[]);
            self.builder.switch_to_block(yes);
            self.scope(scope)?;
            self.jump_and_continue(after, no);
        }
        self.scope(&switch.scope_default)?;
        self.jump_and_continue(after, after);
        Ok(())
    }

    fn range_loop(&mut self, range: &RangeLoop) -> Result<()> {
        let elem = range.i.elem_type();
        let order = if range.inclusive { IntCC::SignedLessThanOrEqual } else { IntCC::SignedLessThan };
        let [body, after] = self.blocks();
        let test = |this: &mut Self, counter| {
            this.write_scalar(range.i, elem, counter)?;
            let end = this.read_scalar(range.end, elem)?;
            let more = this.builder.ins().icmp(integer_order(elem, order), counter, end);
            this.builder.ins().brif(more, body, &[], after, &[]);
            Ok(())
        };
        let start = self.read_scalar(range.start, elem)?;
        test(self, start)?;

        self.builder.switch_to_block(body);
        self.loop_exits.push(after);
        self.scope(&range.scope)?;
        self.loop_exits.pop();
        let counter = self.read_scalar(range.i, elem)?;
        let next = match range.step {
            Some(step) => {
                let step = self.read_scalar(step, elem)?;
                self.builder.ins().iadd(counter, step)
            }
            None => self.builder.ins().iadd_imm_u(counter, 1),
        };
        test(self, next)?;
        self.builder.switch_to_block(after);
        Ok(())
    }

    /// A `while` arrives as a loop that opens with its test and a `break`. That opening is emitted
    /// twice: before the loop and at its foot.
    fn plain_loop(&mut self, scope: &Scope) -> Result<()> {
        self.constant_arrays(scope)?;
        let all = &scope.instructions[..];
        let first_branch = all.iter().position(|each| matches!(each.operation, Operation::Branch(_)));
        let (test, stop, rest) = match first_branch.and_then(|at| Some((at, breaks_if(&all[at])?))) {
            Some((at, stop)) => (&all[..at], Some(stop), &all[at + 1..]),
            None => (&all[..0], None, all),
        };
        let [body, after] = self.blocks();
        let enter = |this: &mut Self| {
            this.instructions(test)?;
            match stop {
                Some(stop) => {
                    let stop = this.read_scalar(stop, ElemType::Bool)?;
                    this.builder.ins().brif(stop, after, &[], body, &[])
                }
                None => this.builder.ins().jump(body, &[]),
            };
            Ok(())
        };
        enter(self)?;
        self.builder.switch_to_block(body);
        self.loop_exits.push(after);
        self.instructions(rest)?;
        self.loop_exits.pop();
        enter(self)?;
        self.builder.switch_to_block(after);
        Ok(())
    }
}

/// The condition of `if condition { break }`.
fn breaks_if(instruction: &Instruction) -> Option<Variable> {
    let Operation::Branch(Branch::If(branch)) = &instruction.operation else {
        return None;
    };
    let first = branch.scope.instructions.first()?;
    matches!(first.operation, Operation::Branch(Branch::Break)).then_some(branch.cond)
}
