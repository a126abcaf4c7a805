//! Running and jumping.

use hecs::{Entity, World};
use rapier2d::prelude::*;
use recorder::components::{Animation, Light, Transform2};

use super::components::{Figure, Gait, Name, Player, Size, Solid};
use super::physics::{Body, GRAVITY, PLAYER_GROUPS};
use super::scene::Scene;
use super::{Area, DELTA, Event, EventKind, Input};

pub const SIZE: Size = Size([0.6, 1.3]);

const RUN_SPEED: f32 = 7.0;
const ACCELERATION: f32 = 60.0;
/// Low, so that a jump carries on by itself when play resumes in the middle of it.
const AIR_DRAG: f32 = 12.0;
const JUMP_SPEED: f32 = 14.0;
const FASTEST_FALL: f32 = 20.0;
/// A jump still counts this many ticks after leaving a ledge, or before landing.
const GRACE_TICKS: u8 = 6;

pub fn spawn(world: &mut World, physics: &mut PhysicsWorld, foot: [f32; 2]) -> Entity {
    // Round corners slide over the joints between floors and platforms.
    const CORNER: f32 = 0.1;
    let Area { center, size: [width, height] } = Area::standing_at(foot, SIZE.0);
    let body = RigidBodyBuilder::dynamic().translation(center.into()).lock_rotations();
    let shape = ColliderBuilder::round_cuboid(width / 2.0 - CORNER, height / 2.0 - CORNER, CORNER)
        .friction(0.0)
        .friction_combine_rule(CoefficientCombineRule::Min)
        .collision_groups(PLAYER_GROUPS);
    world.spawn((
        Name("player".into()),
        Player::default(),
        Transform2::at(center),
        Body(physics.insert(body.can_sleep(false), shape).0),
        Figure::new([animation(Gait::Idle)]),
        Light { color: [1.0, 0.8, 0.6], intensity: 0.7, range: 4.5, enabled: true },
    ))
}

pub fn control(scene: &mut Scene, input: Input) {
    let (area, floor) = (scene.player_area(), floor_velocity(scene));
    let players = scene.world.query_mut::<(&mut Player, &Body, &mut Transform2, &mut Figure)>();
    for (player, body, transform, figure) in players {
        let body = &mut scene.physics.bodies[body.0];
        let mut velocity = body.linvel();
        let floor = floor.filter(|floor| velocity.y < floor.y + 3.0);
        let carried = floor.unwrap_or_default();

        if floor.is_some() && player.airborne > GRACE_TICKS {
            scene.events.push(Event { kind: EventKind::Land, at: area.foot() });
        }
        player.airborne = if floor.is_some() { 0 } else { player.airborne.saturating_add(1) };
        let is_new_press = input.jump && !player.held_jump;
        player.jump_wish =
            if is_new_press { GRACE_TICKS } else { player.jump_wish.saturating_sub(1) };
        (player.held_jump, player.held_run) = (input.jump, input.run);

        let grip = if floor.is_some() || input.run != 0 { ACCELERATION } else { AIR_DRAG };
        let wanted = f32::from(input.run) * RUN_SPEED + carried.x;
        velocity.x += (wanted - velocity.x).clamp(-grip * DELTA, grip * DELTA);
        if player.jump_wish > 0 && player.airborne < GRACE_TICKS {
            velocity.y = JUMP_SPEED + carried.y.max(0.0);
            (player.jump_wish, player.airborne) = (0, GRACE_TICKS);
            scene.events.push(Event { kind: EventKind::Jump, at: area.foot() });
        } else if floor.is_none() && velocity.y > 0.0 && !input.jump {
            // Letting go cuts the jump short.
            velocity.y -= GRAVITY * DELTA;
        }
        body.set_linvel(velocity.with_y(velocity.y.max(-FASTEST_FALL)), true);

        if input.run != 0 {
            transform.scale[0] = f32::from(input.run);
        }
        let gait = match player.airborne {
            0 if input.run == 0 => Gait::Idle,
            0 => Gait::Run,
            _ if velocity.y > 0.0 => Gait::Rise,
            _ => Gait::Fall,
        };
        if figure.layers[0].animation.state != gait {
            figure.layers[0].cross_fade(animation(gait), 0.1);
        }
        figure.advance(DELTA);
    }
}

fn animation(gait: Gait) -> Animation<Gait> {
    Animation::looping(gait, if gait == Gait::Run { 0.4 } else { 2.0 })
}

/// The velocity of whatever is underfoot.
fn floor_velocity(scene: &Scene) -> Option<Vector> {
    let soles = Area { center: scene.player_area().foot(), size: [SIZE.0[0] - 0.1, 0.16] };
    let mut solids = scene.world.query::<(&Transform2, &Size, &Body)>().with::<&Solid>();
    let solid = solids.iter().find(|(transform, size, _)| size.at(transform).overlaps(soles));
    let is_on_rock = scene.room.terrain.rock().any(|strip| strip.overlaps(soles));
    let moving = solid.map(|(.., body)| scene.physics.bodies[body.0].linvel());
    is_on_rock.then_some(Vector::ZERO).or(moving)
}
