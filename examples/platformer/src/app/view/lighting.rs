//! Light and shadow: a coarse light map, stretched over the room and multiplied into it.

use macroquad::miniquad::{BlendFactor, BlendState, BlendValue, Equation};
use macroquad::prelude::*;
use platformer::{COLUMNS, Game, ROWS, Terrain};
use recorder::components::{Light, Transform2};

use super::canvas::ROOM;

const CELLS_PER_TILE: usize = 2;
const WIDTH: usize = COLUMNS * CELLS_PER_TILE;
const HEIGHT: usize = ROWS * CELLS_PER_TILE;

const AMBIENT: Vec3 = vec3(0.56, 0.56, 0.68);
const PLAYBACK_FILTER: Vec3 = vec3(0.55, 1.05, 1.4);
const DEATH_FILTER: Vec3 = vec3(1.35, 0.6, 0.65);

const VERTEX_SHADER: &str = "#version 100
attribute vec3 position;
attribute vec2 texcoord;
varying mediump vec2 uv;
uniform mat4 Model;
uniform mat4 Projection;
void main() { gl_Position = Projection * Model * vec4(position, 1); uv = texcoord; }";

const FRAGMENT_SHADER: &str = "#version 100
varying mediump vec2 uv;
uniform sampler2D Texture;
void main() { gl_FragColor = texture2D(Texture, uv); }";

pub struct Lighting {
    map: Texture2D,
    multiply: Material,
}

impl Lighting {
    pub fn new() -> Result<Self, macroquad::Error> {
        // Twice the product, so that light can brighten as well as darken.
        let color_blend = Some(BlendState::new(
            Equation::Add,
            BlendFactor::Value(BlendValue::DestinationColor),
            BlendFactor::Value(BlendValue::SourceColor),
        ));
        let pipeline_params = PipelineParams { color_blend, ..PipelineParams::default() };
        let multiply = load_material(
            ShaderSource::Glsl { vertex: VERTEX_SHADER, fragment: FRAGMENT_SHADER },
            MaterialParams { pipeline_params, ..MaterialParams::default() },
        )?;
        let map = Texture2D::from_rgba8(WIDTH as u16, HEIGHT as u16, &[0; 4 * WIDTH * HEIGHT]);
        Ok(Self { map, multiply })
    }

    /// Lights what has been drawn so far. `tint` is how much it should look like playback.
    pub fn draw(&self, game: &Game, tint: f32) {
        let mut lights = game.world().query::<(&Transform2, &Light)>();
        let lights: Vec<_> = lights.iter().filter(|(_, light)| light.enabled).collect();
        let filter = if game.is_player_dead() { DEATH_FILTER } else { PLAYBACK_FILTER };
        let filter = Vec3::ONE.lerp(filter, tint);

        let mut pixels = Vec::with_capacity(4 * WIDTH * HEIGHT);
        for cell in 0..WIDTH * HEIGHT {
            let at =
                [cell % WIDTH, cell / WIDTH].map(|it| (it as f32 + 0.5) / CELLS_PER_TILE as f32);
            let mut sum = AMBIENT;
            for (transform, light) in &lights {
                let share = reach(&game.room().terrain, transform.translation, at, light.range);
                if share > 0.0 {
                    sum += Vec3::from(light.color) * light.intensity * share;
                }
            }
            let color = sum * filter * 127.0;
            pixels.extend([color.x as u8, color.y as u8, color.z as u8, u8::MAX]);
        }
        self.map.update_from_bytes(WIDTH as u32, HEIGHT as u32, &pixels);

        gl_use_material(&self.multiply);
        let params = DrawTextureParams { dest_size: Some(ROOM), ..DrawTextureParams::default() };
        draw_texture_ex(&self.map, 0.0, 0.0, WHITE, params);
        gl_use_default_material();
    }
}

/// The share of a light that arrives at `to`. Rock dims it gradually, so that edges catch some.
fn reach(terrain: &Terrain, from: [f32; 2], to: [f32; 2], range: f32) -> f32 {
    const STEP: f32 = 0.5;
    let (dx, dy) = (from[0] - to[0], from[1] - to[1]);
    let distance = (dx * dx + dy * dy).sqrt();
    let nearness = (1.0 - distance / range).max(0.0);
    let (mut share, mut walked) = (nearness * nearness, STEP);
    while walked < distance && share > 0.01 {
        let along = walked / distance;
        if terrain.is_rock((to[0] + dx * along) as i32, (to[1] + dy * along) as i32) {
            share *= 0.45;
        }
        walked += STEP;
    }
    share
}
