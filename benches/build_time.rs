//! The time that it takes to build a game with 40 tracked types, against one that gives the same
//! types to serde_json. It writes both into a new project, and builds on one core.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

const TYPES: usize = 40;
const FIELD_TYPES: &str =
    "f32,f32,u8,i32,bool,String,[f32; 2],[f32; 3],Option<u32>,Vec<u16>,Stance,Range";

/// A program whose types derive `derive`, and whose `main` ends in `uses`.
fn program(derive: &str, uses: &str) -> String {
    let (mut rng, choices) = (fastrand::Rng::with_seed(1), Vec::from_iter(FIELD_TYPES.split(',')));
    let mut types = vec![
        "enum Stance { #[default] Up, Down(u8), Going { to: [f32; 2] } }".to_string(),
        "struct Range { low: i32, high: i32 }".to_string(),
    ];
    for number in 0..TYPES {
        let len = rng.usize(1..8);
        let field = |at| format!("field_{at}: {},", choices[rng.usize(..choices.len())]);
        types.push(format!("struct Type{number} {{ {} }}", String::from_iter((0..len).map(field))));
    }
    let with_derive = |it| format!("#[derive({derive}, Clone, Default, PartialEq)] {it}\n");
    let types = String::from_iter(types.iter().map(with_derive));
    let spawns = for_each_type("world.spawn((TYPE::default(),));");
    format!("{types} fn main() {{ let mut world = hecs::World::new(); {spawns} {uses} }}")
}

fn for_each_type(code: &str) -> String {
    (0..TYPES).map(|number| code.replace("TYPE", &format!("Type{number}"))).collect()
}

fn seconds_to_build(project: &Path, profile: &str, source: &str) -> f64 {
    fs::write(project.join("src/main.rs"), source).unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "--jobs", "1", "--profile", profile]);
    let start = Instant::now();
    assert!(cargo.current_dir(project).env("CARGO_INCREMENTAL", "0").status().unwrap().success());
    start.elapsed().as_secs_f64()
}

fn main() {
    let project = Path::new(env!("CARGO_TARGET_TMPDIR")).join("build-time");
    let library = Path::new(env!("CARGO_MANIFEST_DIR")).join("recorder");
    fs::create_dir_all(project.join("src")).unwrap();
    let manifest = format!(
        "[workspace]\n[package]\nname = 'game'\nedition = '2024'\n[dependencies]\n\
         recorder.path = {library:?}\nhecs = '0.11.2'\nserde_json = '1'\n\
         serde = {{ version = '1', features = ['derive'] }}\n"
    );
    fs::write(project.join("Cargo.toml"), manifest).unwrap();

    let tracked = format!(
        "let recorder = recorder::hecs::WorldRecorder::new(){};
        let mut playback = recorder::PlaybackController::new(recorder);
        playback.update(&mut world).unwrap();
        playback.seek(&mut world, 0).unwrap();
        playback.resume(&mut world).unwrap();",
        for_each_type(".track::<TYPE>()")
    );
    let serialized = for_each_type(
        "for value in world.query_mut::<&mut TYPE>() {
            let json = serde_json::to_vec(value).unwrap();
            *value = serde_json::from_slice(&json).unwrap();
        }",
    );
    let programs = [
        program("recorder::Recordable", &tracked),
        program("serde::Serialize, serde::Deserialize", &serialized),
    ];
    println!("\nbuilding a game with {TYPES} component types, best of three");
    for profile in ["dev", "release"] {
        // This builds the dependencies.
        seconds_to_build(&project, profile, "fn main() {}");
        let rounds =
            [(); 3].map(|()| programs.each_ref().map(|it| seconds_to_build(&project, profile, it)));
        let [ours, theirs] =
            [0, 1].map(|at| rounds.iter().map(|it| it[at]).fold(f64::MAX, f64::min));
        println!(
            "  {profile}: {ours:.1} s tracked, {theirs:.1} s with serde_json: {:.2}x",
            ours / theirs
        );
    }
}
