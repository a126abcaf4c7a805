//! Saving and streaming in the middle of a game, and loading that into other games.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, Cursor, Write};
use std::ops::RangeInclusive;
use std::rc::Rc;

use hecs::{Entity, World};
use recorder::hecs::WorldRecorder;
use recorder::{PlaybackController, Recorder};

use super::Game;
use super::cast::{Friends, Medal, Motor, Name, Pack, Pose};
use super::model::Frame;

/// A file that can be read while a stream writes it.
#[derive(Clone, Default)]
pub struct Disk(Rc<RefCell<Vec<u8>>>);

impl Write for Disk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Another run of the game, whose own entities have handles that the file has too.
struct Later {
    world: World,
    party: Friends,
    strangers: Vec<Entity>,
    playback: PlaybackController<(Recorder<Friends>, WorldRecorder)>,
}

/// What an entity with a name has. Its friends are named too, if they are there and have one.
type Look = (Option<Pose>, Option<Pack>, Option<Vec<Option<Name>>>, Option<Medal>);

impl Later {
    fn new(strangers: u8, window: Option<u64>) -> Self {
        let world = WorldRecorder::new().track::<Medal>().track::<Motor>().track::<Friends>();
        let world = world.track::<Pack>().track::<Pose>().track::<Name>();
        let mut playback =
            PlaybackController::new((Recorder::new(), world)).with_branches().unwrap();
        playback.register_events::<u32>();
        window.into_iter().for_each(|frames| playback.set_window(frames).unwrap());
        let mut world = World::new();
        let strangers = (0..strangers).map(|number| world.spawn((number,))).collect();
        Self { world, party: Friends::default(), strangers, playback }
    }

    fn names(&self, friends: &Friends) -> Vec<Option<Name>> {
        assert!(friends.0.iter().all(|it| !self.strangers.contains(it)), "a friend is a stranger");
        friends.0.iter().map(|&it| self.world.get::<&Name>(it).ok().map(|it| *it)).collect()
    }

    fn look(&self) -> BTreeMap<Name, Look> {
        type Tracked<'a> =
            (Option<&'a Pose>, Option<&'a Pack>, Option<&'a Friends>, Option<&'a Medal>);
        let mut named = self.world.query::<(&Name, Tracked<'_>)>();
        let looks = named.iter().map(|(name, (pose, pack, friends, medal))| {
            let friends = friends.map(|it| self.names(it));
            (*name, (pose.copied(), pack.cloned(), friends, medal.copied()))
        });
        for (number, &stranger) in (0_u8..).zip(&self.strangers) {
            assert_eq!(*self.world.get::<&u8>(stranger).unwrap(), number);
        }
        looks.collect()
    }

    fn seek(&mut self, frame: u64) {
        self.playback.seek((&mut self.party, &mut self.world), frame).unwrap();
    }
}

impl Game {
    pub fn start_stream(&mut self) {
        let disk = Disk::default();
        self.stream = Some((self.playback.stream(disk.clone()).unwrap(), disk));
    }

    pub fn check_stream(&mut self) {
        let Some((stream, disk)) = &mut self.stream else { return self.start_stream() };
        stream.flush().unwrap();
        let (file, range) = (disk.0.borrow().clone(), self.model.range().unwrap());
        // A window would go by the longest branch that the stream has had.
        let window = Some(range.end() - range.start() + 1).filter(|_| !self.keeps_branches);
        let mut later = Later::new(self.rng.u8(..4), window);
        let state = (&mut later.party, &mut later.world);
        assert!(later.playback.recover(state, Cursor::new(file)).unwrap().damage.is_some());
        assert!(window.is_none() || later.playback.range() == Some(range.clone()));
        self.assert_loaded(&mut later, range);
    }

    pub fn check_save(&mut self) {
        let (a, b) = (self.some_frame(), self.some_frame());
        let span = if self.rng.bool() { a.min(b)..=a.max(b) } else { self.model.range().unwrap() };
        let mut file = Vec::new();
        self.playback.save_span(&mut file, span.clone()).unwrap();

        let mut later = Later::new(self.rng.u8(..4), self.rng.bool().then_some(2000));
        later.playback.load((&mut later.party, &mut later.world), &file[..]).unwrap();
        assert_eq!(later.playback.range(), Some(span.clone()));
        self.assert_loaded(&mut later, span.clone());

        // It plays on from some frame, and is saved again.
        let resumed = self.rng.u64(span.clone());
        later.seek(resumed);
        later.playback.resume((&mut later.party, &mut later.world)).unwrap();
        later.world.spawn((Name(0), later.party.clone()));
        later.playback.update((&mut later.party, &mut later.world)).unwrap();
        let newest = later.look();
        for (name, (poses, start)) in &self.model.line.frames[&resumed].ghosts {
            let pose = poses[(resumed + 1 - start) as usize % poses.len()];
            assert!(newest.get(name).is_none_or(|it| it.0 == pose), "the loaded ghost {name:?}");
        }
        file.clear();
        later.playback.save(&mut file).unwrap();
        let mut last = Later::new(self.rng.u8(..4), None);
        last.playback.load((&mut last.party, &mut last.world), &file[..]).unwrap();
        assert_eq!(last.look(), newest);
        let frame = self.rng.u64(*span.start()..=resumed);
        last.seek(frame);
        self.assert_frame(&last, &self.model.line.frames[&frame]);
    }

    fn assert_loaded(&mut self, later: &mut Later, span: RangeInclusive<u64>) {
        assert_eq!(later.playback.range().unwrap().end(), span.end());
        let playhead = self.playback.frame().clamp(*span.start(), *span.end());
        assert_eq!(later.playback.frame(), playhead);
        let events = self.model.line.events.iter().filter(|(frame, _)| span.contains(frame));
        let loaded = later.playback.events().filter(|(frame, _)| frame >= span.start());
        assert!(loaded.eq(events.map(|(frame, number)| (*frame, number))));
        let bookmark = self.model.bookmark_on_line().filter(|frame| span.contains(frame));
        assert_eq!(
            later
                .playback
                .bookmarks()
                .next()
                .map(|(_, frame)| frame)
                .filter(|it| span.contains(it)),
            bookmark
        );
        for _ in 0..8 {
            let frame = self.rng.u64(span.clone());
            later.seek(frame);
            self.assert_frame(later, &self.model.line.frames[&frame]);
        }
        if Some(&span) != self.model.range().as_ref() {
            return assert_eq!(later.playback.branches().count(), 1);
        }
        assert_eq!(
            later.playback.branches().collect::<Vec<_>>(),
            self.playback.branches().collect::<Vec<_>>()
        );
        for (branch, line) in self.rng.choose_multiple(&self.model.others, 3) {
            let frame = self.rng.u64(line.fork(&self.model.line).unwrap()..=line.last());
            later.playback.switch((&mut later.party, &mut later.world), *branch, frame).unwrap();
            self.assert_frame(later, &line.frames[&frame]);
            let is_recorded = |it: &(u64, u32)| (*span.start()..=line.last()).contains(&it.0);
            let loaded = later.playback.events().map(|(frame, number)| (frame, *number));
            assert!(loaded.filter(is_recorded).eq(line.events.iter().copied().filter(is_recorded)));
            let bookmark = later.playback.bookmarks().next().map(|(_, frame)| frame);
            assert_eq!(bookmark.filter(|it| it >= span.start()), self.model.bookmark_on(line));
        }
        later
            .playback
            .switch((&mut later.party, &mut later.world), self.playback.branch(), playhead)
            .unwrap();
    }

    fn assert_frame(&self, later: &Later, then: &Frame) {
        let (frame, mut shown) = (later.playback.frame(), later.look());
        // What comes of one that has been immune depends on the way that the playhead took.
        let is_sure = |name| !self.model.ever_immune.contains(name);
        let assert_friends = |recorded: &Friends, shown: &[Option<Name>]| {
            assert_eq!(recorded.0.len(), shown.len());
            for (handle, shown) in recorded.0.iter().zip(shown) {
                match then.cast.iter().find(|(_, it)| it.handle == *handle) {
                    Some((name, _)) if !is_sure(name) => {
                        assert!(shown.is_none_or(|it| it == *name))
                    }
                    Some((name, actor)) => assert_eq!(*shown, actor.has_name.then_some(*name)),
                    None => {}
                }
            }
        };
        assert_friends(&then.party, &later.names(&later.party));
        for (name, actor) in then.cast.iter().filter(|(name, it)| it.has_name && is_sure(name)) {
            let (pose, pack, friends, medal) = shown.remove(name).expect("one is not loaded");
            assert_eq!((pose, &pack), (actor.pose, &actor.pack), "{name:?} in {frame}");
            assert!(!then.tracks_medals || medal == actor.medal, "{name:?} in {frame}");
            assert_eq!(friends.is_some(), actor.friends.is_some());
            actor.friends.iter().zip(friends).for_each(|(old, new)| assert_friends(old, &new));
        }
        assert!(shown.keys().all(|name| !is_sure(name)), "{shown:?} are not in {frame}");
    }
}
