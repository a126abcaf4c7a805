//! The motion recorder's methods for a recall.

use alloc::vec::Vec;
use core::ops::RangeBounds;

use super::adapter::Attachment;
use super::engine::*;
use super::motion::{MotionRecorder, living};
use super::part::Part;
use super::physics::Physics;
use crate::Error;

impl<P: Physics> MotionRecorder<P> {
    /// Has `bodies` go through their own past `frames` again while the world steps on, as
    /// [`WorldRecorder::recall`](crate::world::WorldRecorder::recall) says. Their colliders and joints come and go with them. Between updates a dynamic one
    /// is kinematic, and so pushes and carries. It is let go with the velocities of its past.
    ///
    /// # Errors
    /// As there.
    pub fn recall(
        &mut self,
        mut physics: P::State<'_>,
        bodies: &[RigidBodyHandle],
        frames: impl RangeBounds<u64>,
        speed: impl Into<f64>,
    ) -> Result<(), Error> {
        let (recorder, mut attached) = (&mut self.parts.0, Vec::new());
        self.physics.lend(&mut physics, |world| {
            let stays = |end| bodies.contains(&end) || living(world, end).is_ok();
            for &body in bodies {
                let first = recorder.adapter().blueprints.colliders(body);
                let colliders = world.bodies.get(body).map_or(first, RigidBody::colliders);
                let joints = world
                    .impulse_joints
                    .attached_joints(body)
                    .filter(|it| stays(it.0) && stays(it.1));
                attached.extend(
                    colliders.iter().map(|&it| Part::from(it)).chain(joints.map(|it| it.2.into())),
                );
            }
        });
        // No frame has those that have only just been added.
        let newest = self.position.unwrap_or(0.0) as u64;
        attached.retain(|&part| recorder.get::<Attachment>(part, newest).is_ok());
        let members: Vec<_> = bodies.iter().map(|&it| it.into()).chain(attached).collect();
        recorder.recall(&members, frames, speed)
    }

    /// As [`WorldRecorder::set_recall_speed`](crate::world::WorldRecorder::set_recall_speed).
    ///
    /// # Errors
    /// As there.
    pub fn set_recall_speed(
        &mut self,
        body: RigidBodyHandle,
        speed: impl Into<f64>,
    ) -> Result<(), Error> {
        self.parts.0.set_recall_speed(body.into(), speed)
    }

    /// As [`WorldRecorder::end_recall`](crate::world::WorldRecorder::end_recall).
    ///
    /// # Errors
    /// As there.
    pub fn end_recall(
        &mut self,
        mut physics: P::State<'_>,
        body: RigidBodyHandle,
    ) -> Result<(), Error> {
        self.parts.0.end_recall(body.into())?;
        self.physics.lend(&mut physics, |world| self.driven.drive(world, self.parts.0.recalled()));
        Ok(())
    }

    /// As [`WorldRecorder::is_recalled`](crate::world::WorldRecorder::is_recalled).
    #[must_use]
    pub fn is_recalled(&self, body: RigidBodyHandle) -> bool {
        self.parts.0.is_recalled(body.into())
    }
}
