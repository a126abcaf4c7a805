//! Seeded random play with branches, commits, rollbacks, recalls and a view, against a tree of snapshots.

use alloc::vec::Vec;

use super::failure::Rule;
use super::fixture::{Entity, Fixture, World};
use super::game::{Outcome, Playback, create};
use super::random::{Player, stands_alone};
use super::snapshot::{self, Body, Flag, Name, Snapshot, Targets};
use crate::world::View;
use crate::{Branch, Error};

struct Timelines<F: Fixture> {
    player: Player<F>,
    /// The branches that are not current, each with all its frames.
    others: Vec<Other<F>>,
    view: View<F::Adapter>,
    second_world: World<F>,
}

struct Other<F: Fixture> {
    branch: Branch,
    frames: Vec<Snapshot<Entity<F>>>,
}

pub(super) fn play<F: Fixture<Adapter: Default>>(player: Player<F>, longest_run: u64) -> Outcome {
    let mut this = Timelines::new(player)?;
    for _ in 0..12 {
        for _ in 0..=this.player.below(longest_run) {
            this.player.act_a_little()?;
            this.record(|playback, world| playback.update(world))?;
        }
        this.check_branches()?;
        match this.player.below(3) {
            0 => this.roll_back()?,
            1 => this.recall()?,
            _ => this.drop_branch()?,
        }
        for _ in 0..=this.player.below(5) {
            this.check_view()?;
            if this.player.below(2) == 0 { this.switch() } else { this.player.scrub() }?;
        }
        this.go_on()?;
    }
    Ok(())
}

/// Shows enough newcomers at once for [batches](crate::world::Adapter::begin_batch).
pub(super) fn view_crowds<F: Fixture<Adapter: Default>>(player: Player<F>) -> Outcome {
    let mut this = Timelines::new(player)?;
    for _ in 0..2 {
        let (game, mut last) = (&mut this.player.game, None);
        for index in 0..600 {
            let (entity, _) = game.spawn();
            let targets = Targets(Vec::from_iter(last.replace(entity)));
            F::set(&mut game.world, entity, (index % 2 == 0).then_some(targets));
            F::set(&mut game.world, entity, (index % 3 == 0).then_some(Flag));
        }
        game.record()?;
    }
    [0, 1, 0, 1].into_iter().try_for_each(|frame| this.check_view_of(frame))
}

impl<F: Fixture> Timelines<F> {
    fn new(mut player: Player<F>) -> Outcome<Self>
    where
        F::Adapter: Default,
    {
        player.game.call(|playback, _| playback.keep_branches())?;
        let (second_world, mut unused) = create::<F>();
        let view = View::with_adapter(core::mem::take(unused.adapter_mut()));
        Ok(Self { player, others: Vec::new(), view, second_world })
    }

    fn first(&self) -> u64 {
        self.player.game.playback.range().map_or(0, |range| *range.start())
    }

    /// One of the last `reach` frames before `end`, as far as they are kept.
    fn some_frame(&mut self, end: usize, reach: u64) -> u64 {
        (end as u64 - 1).saturating_sub(self.player.below(reach)).max(self.first())
    }

    /// Makes a call that records a frame. It may change only those who can be in a recall.
    fn record(
        &mut self,
        call: impl FnOnce(&mut Playback<F>, &mut World<F>) -> Result<(), Error>,
    ) -> Outcome {
        let game = &mut self.player.game;
        let mut expected = game.snapshot();
        game.call(call)?;
        let found = game.snapshot();
        expected.actors.retain(|name, _| !stands_alone(*name));
        expected.actors.extend(found.actors.clone().into_iter().filter(|it| stands_alone(it.0)));
        game.check_actors(&found, &found, &expected)?;
        game.frames.push(found);
        game.check_unchanged()
    }

    /// Forgets the branches that lack `frame` of the current one.
    fn keep_those_with(&mut self, frame: u64) {
        let taken = |frames: &[Snapshot<_>]| frames.get(frame as usize).map(|it| it.serial);
        self.others.retain(|other| taken(&other.frames) == taken(&self.player.game.frames));
    }

    fn check_branches(&mut self) -> Outcome {
        self.keep_those_with(self.first());
        let game = &self.player.game;
        let others = self.others.iter().map(|it| (it.branch, it.frames.len()));
        let mut expected: Vec<_> =
            others.chain([(game.playback.branch(), game.frames.len())]).collect();
        expected.sort_unstable();
        let found = game.playback.branches().map(|it| (it.id, it.last as usize + 1)).collect();
        game.expect(Rule::Control, "the branches and their lengths", found, expected)
    }

    fn some_other(&mut self) -> Option<Other<F>> {
        let index = self.player.below(self.others.len() as u64) as usize;
        (index < self.others.len()).then(|| self.others.remove(index))
    }

    fn switch(&mut self) -> Outcome {
        let Some(Other { branch, frames }) = self.some_other() else { return self.player.scrub() };
        let (frame, game) = (self.some_frame(frames.len(), 20), &mut self.player.game);
        let frames = core::mem::replace(&mut game.frames, frames);
        self.others.push(Other { branch: game.playback.branch(), frames });
        game.restore(frame, |playback, world| playback.switch(world, branch, frame))
    }

    fn drop_branch(&mut self) -> Outcome {
        let Some(Other { branch, .. }) = self.some_other() else { return Ok(()) };
        self.player.game.call(|playback, _| playback.drop_branch(branch))?;
        self.check_branches()
    }

    /// Leaves playback, by a resume or a commit.
    fn go_on(&mut self) -> Outcome {
        let game = &self.player.game;
        let left = Other { branch: game.playback.branch(), frames: game.frames.clone() };
        if self.player.below(2) == 0 {
            self.player.resume()?;
        } else {
            self.player.act_a_little()?;
            let game = &mut self.player.game;
            game.frames.truncate(game.playback.frame() as usize + 1);
            self.record(|playback, world| playback.commit(world))?;
        }
        self.others.extend(Some(left).filter(|it| it.branch != self.player.game.playback.branch()));
        self.check_branches()
    }

    /// Simulates the last few frames again, with other bodies and a new actor in each.
    fn roll_back(&mut self) -> Outcome {
        let frame = self.some_frame(self.player.game.frames.len(), 9);
        self.keep_those_with(self.first());
        let lost = self.player.game.frames.get(frame as usize + 1).map(|it| it.serial);
        self.others.retain(|other| {
            lost.is_none() || other.frames.get(frame as usize + 1).map(|it| it.serial) != lost
        });
        let (game, mut seen) = (&mut self.player.game, Vec::new());
        let before = game.snapshot();
        let mut names = [(); 9].map(|()| game.next_name()).into_iter();
        game.call(|playback, world| {
            playback.roll_back(world, frame, |world, _, frame| {
                let last = snapshot::take::<F>(world, &[]);
                for actor in last.actors.values() {
                    F::set(world, actor.handle, Some(Body::new(frame as u32)));
                }
                let entity = F::spawn(world);
                F::set(world, entity, names.next());
                seen.push(last);
            })
        })?;
        seen.push(game.snapshot());
        game.frames.truncate(frame as usize + 1);
        game.check_actors(&before, &seen[0], &game.frames[frame as usize])?;
        game.forget_sprites_but_of(&seen[0]);
        for snapshot in seen.into_iter().skip(1) {
            let serial = game.next_serial();
            game.frames.push(Snapshot { serial, ..snapshot });
        }
        game.check_unchanged()?;
        self.check_branches()
    }

    /// Takes an actor backward from now, if need be to before its birth.
    fn recall(&mut self) -> Outcome {
        let (end, now) = (self.player.game.frames.len(), self.player.game.snapshot());
        let start = self.some_frame(end, 12);
        let Some((&name, actor)) = now.actors.iter().rfind(|(name, _)| stands_alone(**name)) else {
            return Ok(());
        };
        let members = [actor.handle];
        self.player
            .game
            .call(|playback, _| playback.recorder_mut().recall(&members, start.., -1))?;
        for frame in (start as usize..(end - 1).max(start as usize + 1)).rev() {
            self.record(|playback, world| playback.update(world))?;
            let game = &mut self.player.game;
            let (found, mut expected) = (game.snapshot(), game.snapshot());
            expected.actors.remove(&name);
            expected
                .actors
                .extend(game.frames[frame].actors.get(&name).map(|it| (name, it.clone())));
            game.check_actors(&found, &found, &expected)?;
        }
        let game = &self.player.game;
        let is_recalled = game.playback.recorder().is_recalled(actor.handle);
        game.expect(Rule::Control, "a recall goes on after its last frame", is_recalled, false)?;
        self.check_branches()
    }

    fn check_view(&mut self) -> Outcome {
        let frame = self.some_frame(self.player.game.frames.len(), 30);
        self.check_view_of(frame)
    }

    fn check_view_of(&mut self, frame: u64) -> Outcome {
        let (game, view, second) = (&mut self.player.game, &mut self.view, &mut self.second_world);
        let before = game.snapshot();
        game.call(|playback, _| playback.recorder_mut().show(view, second, frame as f64))?;
        let (after, shown) = (game.snapshot(), snapshot::take::<F>(second, &[]));
        game.check_actors(&before, &after, &before)?;
        game.check_actors(&shown, &shown, &game.frames[frame as usize])?;
        let name_in_view =
            |handle| F::get::<Name>(second, game.playback.recorder().double_of(view, handle)?);
        after.actors.iter().try_for_each(|(name, actor)| {
            let expected = shown.actors.contains_key(name).then_some(*name);
            game.expect(
                Rule::Handles,
                "the double of an actor",
                name_in_view(actor.handle),
                expected,
            )
        })
    }
}
