//! A second world that shows any moment, while the game goes on.

use hecs::{Entity, World};
use recorder::hecs::View;

use super::Game;
use super::cast::{Friends, Medal, Name, Pack, Pose, look_at};

#[derive(Default)]
pub struct Cinema {
    view: View,
    world: World,
    /// The game's own entities there, which have a tracked component too.
    seats: Vec<Entity>,
}

/// Given to each entity that comes bare.
struct Costume;

const SEAT: Pose = Pose { x: -1.0, steps: 0, flags: [true; 3] };

impl Game {
    pub fn check_view(&mut self) {
        let (first, last) = self.model.range().unwrap().into_inner();
        let near = self.cinema.view.position().filter(|_| self.rng.u8(..4) > 0);
        let far = self.some_frame() as f64;
        let position = near.unwrap_or(far) + f64::from(self.rng.i8(-6..=6)) / 4.0;
        let (position, before) = (position.clamp(first as f64, last as f64), look_at(&self.world));
        let Cinema { view, world, seats } = &mut self.cinema;
        if seats.len() < 3 && self.rng.u8(..8) == 0 {
            seats.push(world.spawn((SEAT,)));
        }
        self.playback.recorder_mut().0.show(view, world, position).unwrap();
        assert_eq!(look_at(&self.world), before);
        view.take_bare().for_each(|entity| world.insert_one(entity, Costume).unwrap());
        assert!(seats.iter().all(|&seat| *world.get::<&Pose>(seat).unwrap() == SEAT));

        let frames = &self.model.line.frames;
        let (frame, next) = (&frames[&(position as u64)], frames.get(&(position as u64 + 1)));
        let shown = || {
            frame.cast.iter().filter(|(_, it)| !it.is_immune && it.is_tracked(frame.tracks_medals))
        };
        let name_of = |handle: &Entity| {
            shown()
                .find(|(_, it)| it.handle == *handle)
                .map(|(name, it)| it.has_name.then_some(*name))
        };
        let mut expected: Vec<_> = shown()
            .map(|(&name, it)| {
                let friends =
                    it.friends.as_ref().map(|it| it.0.iter().map(name_of).collect::<Vec<_>>());
                let pose = frame.pose_towards(next, name, position.fract() as f32);
                (
                    it.has_name.then_some(name),
                    pose,
                    it.pack.clone(),
                    friends,
                    it.medal.filter(|_| frame.tracks_medals),
                )
            })
            .collect();
        type Tracked<'a> = (
            Option<&'a Name>,
            Option<&'a Pose>,
            Option<&'a Pack>,
            Option<&'a Friends>,
            Option<&'a Medal>,
        );
        let name_of =
            |handle: &Entity| world.entity(*handle).ok().map(|it| it.get::<&Name>().map(|it| *it));
        for (name, pose, pack, friends, medal) in
            world.query::<Tracked<'_>>().with::<&Costume>().iter()
        {
            let friends = friends.map(|it| it.0.iter().map(name_of).collect());
            let found = (
                name.copied(),
                pose.copied(),
                pack.cloned(),
                friends,
                medal.copied().filter(|_| frame.tracks_medals),
            );
            let index = expected.iter().position(|it| *it == found);
            expected.swap_remove(
                index.unwrap_or_else(|| panic!("{found:?} is not in {expected:?} at {position}")),
            );
        }
        assert!(expected.is_empty() && world.len() as usize == shown().count() + seats.len());

        let recorder = &self.playback.recorder().0;
        for (name, actor) in
            shown().filter(|(_, it)| it.has_name).filter_map(|(name, _)| before.get_key_value(name))
        {
            let double = recorder.double_of(view, actor.handle).unwrap();
            assert_eq!(
                (*world.get::<&Name>(double).unwrap(), recorder.original_of(view, double)),
                (*name, Some(actor.handle))
            );
        }
    }
}
