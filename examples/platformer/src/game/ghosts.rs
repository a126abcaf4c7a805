//! Ghosts: futures that the player abandoned on a switch, played again as clips.

use std::sync::Arc;

use hecs::Entity;
use recorder::Error;
use recorder::components::Transform2;
use recorder::file::{self, Metadata};
use recorder::hecs::Clip;
use recorder::world::Play;

use super::components::{Ghost, Name, Player, Size, Switch};
use super::physics::Body;
use super::scene::Scene;
use super::{Event, EventKind, Playback, player};

/// At most one clip for each switch.
///
/// A ghost is an ordinary entity, so a rewind past its start removes it. The clips are kept here,
/// outside time, to summon it again.
#[derive(Default)]
pub struct Ghosts {
    clips: Vec<(Ghost, Clip)>,
    /// The same, for a save.
    pub files: Vec<GhostFile>,
    next_serial: u32,
}

pub type GhostFile = (Ghost, Arc<[u8]>);

impl Ghosts {
    pub fn load(files: Vec<GhostFile>, playback: &Playback) -> Result<Self, file::Error> {
        let load = |(ghost, file): &GhostFile| {
            Ok((*ghost, playback.recorder().0.load_clip(&file[..], &Metadata::default())?.0))
        };
        let clips = files.iter().map(load).collect::<Result<_, file::Error>>()?;
        let next_serial = files.iter().map(|(ghost, _)| ghost.serial).max().unwrap_or(0);
        Ok(Self { clips, files, next_serial })
    }

    /// Copies the future that a resume is about to discard, if it ends on a switch.
    pub fn keep_future(&mut self, scene: &Scene, playback: &Playback) -> Result<(), Error> {
        let (recorder, now) = (&playback.recorder().0, playback.frame());
        let newest = playback.range().map_or(now, |range| *range.end());
        if !scene.room.leaves_ghosts || newest == now {
            return Ok(());
        }
        let last_place = recorder.get::<Transform2>(scene.player, newest)?;
        if let Some(switch) = last_place.and_then(|place| switch_under(scene, &place)) {
            let clip = recorder
                .clip(&[scene.player], now + 1..)?
                .without::<Player>()
                .without::<Body>()
                .without::<Name>();
            self.next_serial += 1;
            let ghost = Ghost { switch, serial: self.next_serial };
            self.clips.retain(|(older, _)| older.switch != switch);
            self.files.retain(|(older, _)| older.switch != switch);
            let mut file = Vec::new();
            // It fails only for a type that keeps the whole game from being saved.
            if clip.save(&mut file, &Metadata::default()).is_ok() {
                self.files.push((ghost, file.into()));
            }
            self.clips.push((ghost, clip));
        }
        Ok(())
    }

    /// Each ghost that starts after `frame`, with the frame in which it does.
    pub fn coming(&self, frame: u64) -> impl Iterator<Item = (Ghost, u64)> {
        let starts = self.clips.iter().map(|(ghost, clip)| (*ghost, *clip.frames().start()));
        starts.filter(move |&(_, start)| start > frame)
    }

    /// Removes ghosts whose clips were replaced, and spawns those whose time has come.
    pub fn summon(&self, scene: &mut Scene, playback: &mut Playback) -> Result<(), Error> {
        let frame = playback.frame() + 1;
        let recorder = &mut playback.recorder_mut().0;
        let present = scene.world.query_mut::<(Entity, &Ghost)>().into_iter();
        let present: Vec<_> = present.map(|(entity, &ghost)| (entity, ghost)).collect();

        for &(entity, ghost) in &present {
            if self.clips.iter().all(|(kept, _)| *kept != ghost) {
                recorder.despawn(&mut scene.world, entity)?;
            }
        }
        for (ghost, clip) in &self.clips {
            let (first, last) = clip.frames().into_inner();
            if frame >= first && present.iter().all(|(_, it)| it != ghost) {
                // The clip supplies the place and the animation. At its end, the ghost stays put.
                let entity = scene.world.spawn((Name("ghost".into()), *ghost));
                let play = Play::once().starting_at(frame.min(last));
                recorder.play_clip(&mut scene.world, clip, &[entity], play)?;
                scene.events.push(Event { kind: EventKind::Haunt, at: scene.player_area().center });
            }
        }
        Ok(())
    }
}

fn switch_under(scene: &Scene, place: &Transform2) -> Option<u8> {
    let mut switches = scene.world.query::<(&Switch, &Transform2, &Size)>();
    switches.iter().find_map(|(switch, transform, size)| {
        size.at(transform).overlaps(player::SIZE.at(place)).then_some(switch.index)
    })
}
