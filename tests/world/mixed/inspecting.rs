//! Asking a running game and its files what the model knows.

use std::collections::BTreeMap;

use recorder::inspect::{self, Recording, Summary, Value};

use super::Game;
use super::cast::Actor;
use super::model::{Frame, Line};

impl Game {
    pub fn check_inspection(&mut self) {
        // With dice of its own, a seed plays the same game with and without this.
        let mut rng = self.rng.clone();
        let branches: Vec<_> =
            self.playback.branches().map(|it| (it.id, it.fork, it.last)).collect();
        let mut file = Vec::new();
        let recording = match rng.u8(..12) {
            0 => return self.playback.stop_inspecting(),
            1 => {
                self.playback.save(&mut file).unwrap();
                let summary = Summary::read(&file[..]).unwrap();
                assert!(summary.branches().eq(self.playback.branches()));
                &Recording::read(&file[..]).unwrap()
            }
            _ => self.playback.inspect().unwrap(),
        };
        let summary = recording.summary();
        assert_eq!(summary.range(), self.model.range());
        assert_eq!(
            summary.branches().map(|it| (it.id, it.fork, it.last)).collect::<Vec<_>>(),
            branches
        );
        let bookmark = summary.bookmarks().find(|it| it.1 == summary.branch()).map(|it| it.2);
        assert_eq!(bookmark, self.model.bookmark_on_line());

        let other = rng
            .choice(&self.model.others)
            .map(|(id, line)| (recording.line_of(*id).unwrap(), line));
        for (line, model) in [(recording.line(), &self.model.line)].into_iter().chain(other) {
            let range = line.range().unwrap();
            let events =
                line.events(..).unwrap().map(|(frame, _, it)| (frame, it.as_f64().unwrap() as u32));
            assert!(events.eq(model.events.iter().copied().filter(|it| range.contains(&it.0))));
            let number = rng.u64(range);
            assert_frame(line.frame(number).unwrap(), &model.frames[&number]);
            assert_series(line, model, number, &mut rng);
        }
        if let Some((line, model)) = other {
            let first = recording.line().first_difference(line).unwrap().map(|it| it.0);
            let mut common =
                *line.range().unwrap().start()..=model.last().min(self.model.line.last());
            let differs = |&it: &u64| {
                recording.line().frame(it).unwrap().diff(line.frame(it).unwrap()).next().is_some()
            };
            assert_eq!(first, common.find(differs));
            assert!(first.is_none() || first > model.fork(&self.model.line));
        }
    }
}

fn is_shown(actor: &Actor, frame: &Frame) -> bool {
    !actor.is_immune && actor.is_tracked(frame.tracks_medals)
}

fn assert_frame(frame: inspect::Frame<'_>, model: &Frame) {
    let cast = model.cast.iter().filter(|(_, it)| is_shown(it, model));
    let found: BTreeMap<_, _> = cast
        .map(|(name, it)| (frame.by_handle(it.handle.to_bits()).unwrap(), (name, it)))
        .collect();
    assert_eq!(frame.entities().count(), found.len() + 1, "with the party");
    for (&entity, (name, actor)) in &found {
        let get = |path| frame.get(entity, path).ok().flatten();
        assert_eq!(get("Name.0"), actor.has_name.then_some(Value::Integer(name.0.into())));
        assert_eq!(get("Pose.x"), actor.pose.map(|it| Value::F32(it.x)));
        assert_eq!(get("Pack.title"), actor.pack.as_ref().map(|it| Value::Text(it.title.clone())));
        let list = |queue: &std::collections::VecDeque<u16>| {
            Value::List(queue.iter().map(|&it| Value::Integer(it.into())).collect())
        };
        assert_eq!(get("Pack.queue"), actor.pack.as_ref().map(|it| list(&it.queue)));
        assert_eq!(
            get("Pack.pockets").map(|it| it.parts().count()),
            actor.pack.as_ref().map(|it| it.pockets.len())
        );
        let friends = get("Friends.0");
        assert_eq!(
            friends.as_ref().map(|it| it.parts().count()),
            actor.friends.as_ref().map(|it| it.0.len())
        );
        for (handle, (_, shown)) in
            actor.friends.iter().flat_map(|it| &it.0).zip(friends.iter().flat_map(Value::parts))
        {
            let friend = found.iter().find(|(_, (_, it))| it.handle == *handle);
            assert!(
                friend.is_none_or(|(&friend, _)| *shown == Value::Entity(friend)),
                "{shown} is not {friend:?}"
            );
        }
    }
}

/// Follows one of the entities of a frame.
fn assert_series(line: inspect::Line<'_>, model: &Line, number: u64, rng: &mut fastrand::Rng) {
    let frame = &model.frames[&number];
    let Some((name, actor)) = rng.choice(&frame.cast).filter(|(_, it)| is_shown(it, frame)) else {
        return;
    };
    let entity = line.frame(number).unwrap().by_handle(actor.handle.to_bits()).unwrap();
    let x =
        |frame: &Frame| Some(Value::F32(frame.cast.get(name).filter(|it| !it.is_immune)?.pose?.x));
    let mut changes: Vec<_> =
        model.frames.iter().map(|(&number, frame)| (number, x(frame))).collect();
    changes.dedup_by(|next, last| next.1 == last.1);
    assert_eq!(line.series(entity, "Pose.x", ..).unwrap().collect::<Vec<_>>(), changes, "{name:?}");
    let mut frames = changes.iter().skip(1).map(|it| it.0);
    assert_eq!(
        line.last_change(entity, "Pose.x", number),
        Ok(frames.clone().rfind(|&it| it <= number))
    );
    assert_eq!(line.next_change(entity, "Pose.x", number), Ok(frames.find(|&it| it > number)));
    assert!(line.lifetime(entity).unwrap().contains(&number));
}
