//! Simulating the last few frames again, with other events.

use hecs::Entity;
use recorder::Direction;

use super::Game;
use super::cast::{Name, look_at};
use super::model::Moment;
use super::moves::simulate;

impl Game {
    pub fn roll_back(&mut self) {
        let (range, before) = (self.model.range().unwrap(), look_at(&self.world));
        let frame = range.end().saturating_sub(self.rng.u64(1..9)).max(*range.start());
        let (names, mut rng, mut seen) = (self.names, self.rng.fork(), Vec::new());
        let old: Vec<_> =
            self.model.line.events.iter().filter(|it| it.0 > frame).copied().collect();
        let (mut events, bookmark) = (Vec::new(), self.model.bookmark_on_line());
        call!(self.roll_back(frame, |(world, party), playback, next| {
            assert!(playback.is_rolling_back() && playback.frame() == next - 1);
            seen.push((look_at(world), party.clone(), playback.checksum().unwrap()));
            let name = Name(names + (next - frame) as u32);
            simulate(world, &mut playback.recorder_mut().0, name);
            world
                .query_mut::<Entity>()
                .into_iter()
                .for_each(|it| playback.recorder_mut().0.mark_changed(it));
            let again = old.iter().filter(|it| it.0 == next).map(|it| it.1);
            for number in again.chain([name.0]).filter(|_| rng.bool()) {
                playback.emit(number).unwrap();
                events.push((next, number));
            }
        }))
        .unwrap();
        self.names += 8;
        seen.push((look_at(&self.world), self.party.clone(), self.playback.checksum().unwrap()));

        let moment = Moment { frame, fraction: 0.0, is_paused: false };
        self.model.assert_shown(moment, &before, &seen[0].0);
        let line = self.model.line.clone();
        self.model.others.retain(|(_, other)| other.fork(&line) <= Some(frame));
        self.model.truncate_after(frame);
        (self.ghosts, self.recall) =
            (line.frames[&frame].ghosts.clone(), line.frames[&frame].recall.clone());
        self.teleports.clear();
        self.toggled.clear();
        for (next, (cast, party, checksum)) in (frame..).zip(seen).skip(1) {
            self.note_frame(next, (cast, party), checksum);
        }
        self.model.line.events.extend(&events);
        bookmark.into_iter().for_each(|frame| self.model.set_bookmark(frame));

        let cancelled =
            old.iter().rev().filter(|it| !events.contains(it)).map(|it| (*it, Direction::Backward));
        let new = events.iter().filter(|it| !old.contains(it)).map(|it| (*it, Direction::Forward));
        let notices = self.playback.take_crossed().map(|it| ((it.frame, it.event), it.direction));
        assert_eq!(notices.collect::<Vec<_>>(), cancelled.chain(new).collect::<Vec<_>>());
        // A window that has been shortened applies with the first frame.
        self.model.discard_before(*self.playback.range().unwrap().start());
        self.check_line();
    }
}
