//! Any adapter that says how its handles are saved can be saved.

use recorder::conformance::Fixture;
use recorder::schema::{Schema, opaque};
use recorder::world::Adapter;
use recorder::{PlaybackController, Recordable};

type Entity<F> = <<F as Fixture>::Adapter as Adapter>::Entity;

/// A handle of another crate, as a number.
pub trait Bits: Copy + PartialEq + Send + Sync + 'static {
    fn to_bits(&self) -> u64;
    fn from_bits(bits: u64) -> Option<Self>;
}

#[derive(Recordable, Clone)]
struct Link<E: Bits> {
    born: u8,
    #[record(with = opaque().saved_as(|it: &E| Ok(it.to_bits()), |it, _| E::from_bits(it).ok_or("no handle".into())))]
    older: E,
}

/// Each frame has five entities, of which each links to the one before.
pub fn check<F: Fixture<Adapter: Adapter<Entity: Bits>>>() {
    let [(mut world, mut playback), (mut later_world, mut later)] = [(); 2].map(|()| {
        let (mut world, mut recorder) = F::create();
        F::track::<Link<Entity<F>>>(&mut world, &mut recorder);
        (world, PlaybackController::new(recorder))
    });
    let (mut chain, mut file) = (vec![F::spawn(&mut world)], Vec::new());
    for born in 0..30 {
        let (older, new) = (chain[chain.len() - 1], F::spawn(&mut world));
        F::set(&mut world, new, Some(Link { born, older }));
        chain.push(new);
        (chain.len() > 5).then(|| F::despawn(&mut world, chain.remove(0)));
        playback.update(&mut world).unwrap();
    }
    playback.save(&mut file).unwrap();

    let (outsider, stranger) = (F::spawn_outsider(&mut later_world), F::spawn(&mut later_world));
    later.load(&mut later_world, &file[..]).unwrap();
    for frame in [29, 7, 8, 20] {
        later.seek(&mut later_world, frame.into()).unwrap();
        let entities = F::entities(&mut later_world);
        let link =
            |it| entities.contains(&it).then(|| F::get::<Link<Entity<F>>>(&later_world, it))?;
        let mut links: Vec<_> = entities.iter().filter_map(|&it| link(it)).collect();
        links.sort_by_key(|it| it.born);
        assert!(links.iter().map(|it| it.born).eq(frame - 4..=frame));
        assert!(links[1..].iter().all(|it| link(it.older).unwrap().born == it.born - 1));
        assert!(!entities.contains(&links[0].older));
        assert!(entities.contains(&outsider) && entities.contains(&stranger));
    }
}
