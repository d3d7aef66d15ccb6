//! The bounds checks that cubecl leaves out of a checked kernel on a GPU.
//!
//! cubecl checks only buffers, and clamps an index to the last element even if there is none. This pass also clamps the
//! indices of shared, local and constant arrays and of vectors' lanes, and keeps those of empty buffers at zero, where
//! an allocation has padding.

use cubecl::ir::{
    Arithmetic, BinaryOperator, Branch, Instruction, Metadata, Operation, Operator, Scope, Variable,
    VariableKind,
};

/// Clamps every index in `scope`. An access that cannot be checked becomes an error in the kernel's definition.
pub(super) fn clamp_indices(scope: &mut Scope) {
    for mut instruction in std::mem::take(&mut scope.instructions) {
        match (&mut instruction.operation, instruction.out) {
            (Operation::Operator(Operator::Index(read)), _) => {
                read.index = clamped(scope, read.list, read.index, read.vector_size);
            }
            (Operation::Operator(Operator::IndexAssign(write)), Some(list)) => {
                write.index = clamped(scope, list, write.index, write.vector_size);
            }
            (Operation::Operator(Operator::CopyMemory(_) | Operator::CopyMemoryBulk(_)), _) => {
                scope.push_error("a checked launch cannot check `copy` or `copy_bulk`; assign by index");
            }
            (Operation::Branch(branch), _) => inner_scopes(branch).into_iter().for_each(clamp_indices),
            _ => {}
        }
        scope.instructions.push(instruction);
    }
}

fn inner_scopes(branch: &mut Branch) -> Vec<&mut Scope> {
    match branch {
        Branch::If(branch) => vec![&mut branch.scope],
        Branch::IfElse(branch) => vec![&mut branch.scope_if, &mut branch.scope_else],
        Branch::Switch(branch) => {
            branch.cases.iter_mut().map(|(_, scope)| scope).chain([&mut branch.scope_default]).collect()
        }
        Branch::RangeLoop(branch) => vec![&mut branch.scope],
        Branch::Loop(branch) => vec![&mut branch.scope],
        Branch::Return | Branch::Break | Branch::Unreachable => Vec::new(),
    }
}

/// `lanes` is the size of the vectors that `list` is read as, or zero for its own.
fn clamped(scope: &mut Scope, list: Variable, index: Variable, lanes: usize) -> Variable {
    let constant = |value: usize| Variable::constant((value as u64).into(), index.ty);
    if lanes > list.vector_size() {
        scope.push_error("a checked launch cannot check an array that is read as wider vectors");
        return index;
    }
    let most = match list.kind {
        // cubecl then skips a write at the length, and clamps a read.
        VariableKind::GlobalInputArray(_) | VariableKind::GlobalOutputArray(_) => {
            let length = *scope.create_local(index.ty);
            scope.register(Instruction::new(Metadata::BufferLength { var: list }, length));
            length
        }
        VariableKind::SharedArray { length, .. }
        | VariableKind::LocalArray { length, .. }
        | VariableKind::ConstantArray { length, .. } => {
            let parts = list.vector_size().checked_div(lanes).unwrap_or(1);
            constant((length * parts).saturating_sub(1))
        }
        VariableKind::Matrix { .. } => return index,
        _ => constant(list.vector_size() - 1),
    };
    if let (Some(index), Some(most)) = (index.as_const(), most.as_const()) {
        return constant(index.as_usize().min(most.as_usize()));
    }
    let least = *scope.create_local(index.ty);
    scope.register(Instruction::new(Arithmetic::Min(BinaryOperator { lhs: index, rhs: most }), least));
    least
}
