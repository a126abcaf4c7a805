//! The player, the ghosts and the trail, posed from the recorded `Animator`.

use std::f32::consts::TAU;

use macroquad::prelude::*;
use platformer::Game;
use platformer::components::{Figure, Gait, Ghost, Player};
use recorder::components::Transform2;

use super::canvas::{glow, stroke};
use super::palette::{COAT, DANGER, GHOST, MOSS, NIGHT, PAPER, REWIND, mix};

/// Offsets from the middle of a figure that faces right.
#[derive(Clone, Copy, Default)]
struct Pose {
    feet: [Vec2; 2],
    hand: Vec2,
    head: Vec2,
    scarf_tip: Vec2,
}

impl Pose {
    fn of(gait: Gait, time: f32) -> Self {
        let (sin, cos) = (time * TAU).sin_cos();
        let (feet, hand, head, scarf_tip) = match gait {
            Gait::Idle => {
                let feet = [(-0.13, -0.58), (0.13, -0.58)];
                (feet, (0.02, -0.22), (0.0, 0.4 + 0.02 * sin), (-0.36 + 0.04 * cos, -0.2))
            }
            Gait::Run => {
                let foot = |side: f32| (0.33 * side * sin, -0.58 + 0.2 * (side * cos).max(0.0));
                let head = (0.1, 0.38 + 0.06 * sin.abs());
                ([foot(1.0), foot(-1.0)], (0.28 * sin, -0.12), head, (-0.78, 0.22 + 0.12 * cos))
            }
            Gait::Rise => ([(-0.22, -0.6), (0.22, -0.38)], (0.34, 0.2), (0.05, 0.46), (-0.5, -0.3)),
            Gait::Fall => ([(-0.25, -0.45), (0.2, -0.58)], (-0.36, 0.2), (0.0, 0.4), (-0.5, 0.7)),
        };
        let feet = feet.map(Vec2::from);
        Self { feet, hand: hand.into(), head: head.into(), scarf_tip: scarf_tip.into() }
    }

    fn blended(figure: &Figure) -> Self {
        figure.layers[0].weights().fold(Self::default(), |sum, (animation, weight)| {
            let pose = Self::of(animation.state, animation.time);
            Self {
                feet: [0, 1].map(|side| sum.feet[side] + pose.feet[side] * weight),
                hand: sum.hand + pose.hand * weight,
                head: sum.head + pose.head * weight,
                scarf_tip: sum.scarf_tip + pose.scarf_tip * weight,
            }
        })
    }
}

/// `tint` is how much it should look like playback.
pub fn draw_all(game: &Game, tint: f32) {
    if game.playback().is_playback() {
        for (index, (transform, figure)) in game.afterimages().iter().enumerate() {
            let alpha = tint * 0.4 / (1.0 + 0.5 * index as f32);
            draw(transform, figure, |_| REWIND.with_alpha(alpha));
        }
    }
    for (transform, figure, _) in &mut game.world().query::<(&Transform2, &Figure, &Ghost)>() {
        glow(transform.translation.into(), 1.3, GHOST.with_alpha(0.3));
        draw(transform, figure, |color| mix(color, GHOST, 0.7).with_alpha(0.8));
    }
    for (transform, figure, player) in &mut game.world().query::<(&Transform2, &Figure, &Player)>()
    {
        draw(
            transform,
            figure,
            |color| if player.is_dead { mix(color, DANGER, 0.7) } else { color },
        );
    }
}

fn draw(transform: &Transform2, figure: &Figure, dye: impl Fn(Color) -> Color) {
    let pose = Pose::blended(figure);
    let place = |offset| Vec2::from(transform.translation) + offset * Vec2::from(transform.scale);
    let (neck, head) = (pose.head - vec2(0.02, 0.24), place(pose.head));
    let hem = |side: f32| place(vec2(0.33 * side, -0.32));

    for foot in pose.feet {
        stroke(place(vec2(0.3 * foot.x, -0.25)), place(foot), 0.14, dye(mix(PAPER, NIGHT, 0.25)));
    }
    draw_triangle(place(neck + 0.09), place(neck - 0.09), place(pose.scarf_tip), dye(MOSS));
    draw_triangle(hem(-1.0), hem(1.0), place(pose.head + vec2(0.0, 0.1)), dye(COAT));
    stroke(place(neck - vec2(0.0, 0.1)), place(pose.hand), 0.12, dye(mix(COAT, NIGHT, 0.3)));

    let hood =
        [vec2(0.0, 0.29), vec2(-0.2, -0.15), vec2(-0.48, 0.26)].map(|it| place(pose.head + it));
    draw_triangle(hood[0], hood[1], hood[2], dye(COAT));
    draw_circle(head.x, head.y, 0.29, dye(COAT));
    let face = place(pose.head + vec2(0.08, -0.02));
    draw_circle(face.x, face.y, 0.2, dye(PAPER));
    for eye in [0.06, 0.19] {
        let eye = place(pose.head + vec2(eye, -0.06));
        draw_rectangle(eye.x - 0.027, eye.y, 0.054, 0.11, dye(NIGHT));
    }
    stroke(place(neck - vec2(0.14, 0.02)), place(neck + vec2(0.14, -0.03)), 0.12, dye(MOSS));
}
