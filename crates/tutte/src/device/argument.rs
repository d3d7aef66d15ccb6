//! Checking a user's tensor against the kernel that it is passed to.
//!
//! cubecl's arguments have no element type, and no place for one. So the type is stored as a *tag* in the high bits of
//! the buffer's stream number when the argument is made, and the launch removes it.

use cubecl::ir::ElemType;
use cubecl::server::{Binding, Handle};

use crate::{ElementType, Error, Result};

const SHIFT: u32 = 56;
const STRIDED: u64 = 1 << 7;

/// Tags a tensor's buffer. `is_strided` says that the kernel would read it in the wrong order.
pub(crate) fn tagged(mut handle: Handle, element: ElementType, is_strided: bool) -> Handle {
    handle.stream.value |= ((element as u64 + 1) | if is_strided { STRIDED } else { 0 }) << SHIFT;
    handle
}

/// Removes the tags, and returns each with its argument's position.
pub(super) fn take_tags(buffers: &mut [Binding]) -> Vec<(usize, u64)> {
    let take = |buffer: &mut Binding| {
        let tag = buffer.stream.value >> SHIFT;
        buffer.stream.value ^= tag << SHIFT;
        tag
    };
    buffers.iter_mut().map(take).enumerate().filter(|&(_, tag)| tag != 0).collect()
}

/// Refuses a tagged argument that is strided or of the wrong type. `declared` has each kernel array's element type.
pub(super) fn check(kernel: &'static str, tags: &[(usize, u64)], declared: &[ElemType]) -> Result<()> {
    for &(position, tag) in tags {
        let (element, wanted) = (ElementType::ALL[(tag & !STRIDED) as usize - 1], declared[position]);
        let reason = if element.storage().elem_type() != wanted {
            format!("it is a tensor of {element}, but the kernel takes an array of {wanted}")
        } else if tag & STRIDED != 0 {
            "its elements are not stored row by row from the start of its buffer; pass its `contiguous` copy"
                .to_owned()
        } else {
            continue;
        };
        return Err(Error::KernelArgument { kernel, position, reason });
    }
    Ok(())
}
