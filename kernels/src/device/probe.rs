//! The kernel that shows, when a device opens, that it can compile and run one.

use cubecl::prelude::*;

#[cube(launch_unchecked)]
pub fn invert_word(word: &mut Array<u32>) {
    if ABSOLUTE_POS == 0 {
        word[0] = !word[0];
    }
}
