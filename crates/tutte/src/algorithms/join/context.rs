//! What the stages of one join share.

use super::JoinKind;
use super::memory::JoinMemoryPlan;
use crate::Device;
use crate::call::Call;

pub(super) struct JoinContext {
    pub kind: JoinKind,
    pub is_ordered: bool,
    /// The devices that join cells.
    pub devices: Vec<Device>,
    pub memory: JoinMemoryPlan,
    pub call: Call,
}
