//! AMD's intrinsics for a thread's place in its launch, and the barrier.

use super::{Answer, Call};
use crate::lower::body::Body;
use wavelift_ir::{Axis, Named, Operation, Terminator};

impl<'a, 'm> Body<'a, 'm> {
    pub(super) fn amdgcn(&self, call: &Call<'m, '_>) -> Answer<'a> {
        let ["amdgcn", ref name @ ..] = call.name[..] else { return Ok(None) };
        let (out, data) = (self.out, self.kernel.launch_data);
        let result = match *name {
            ["workitem", "id", axis] if let Some(axis) = Axis::from_name(axis) => {
                out.value(Operation::ThreadId(axis), &[])
            }
            ["workgroup", "id", axis] if let Some(axis) = Axis::from_name(axis) => {
                out.value(Operation::BlockId(axis), &[])
            }
            ["kernarg", "segment", "ptr"] => self.launch_data(0).address,
            ["dispatch", "ptr"] => self.launch_data(data.dispatch()).address,
            ["implicitarg", "ptr"] => {
                self.launch_data(data.implicit(self.kernel.code_object_version)).address
            }
            ["s", "barrier"] => {
                self.pass(Terminator::Barrier);
                return Ok(Some(Vec::new()));
            }
            _ => return Ok(None),
        };
        Ok(Some(vec![result.into()]))
    }
}
