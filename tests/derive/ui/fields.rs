use recorder::Recordable;

#[derive(Clone)]
struct OnlyClone;

struct Texture;

#[derive(Recordable)]
struct Incomparable {
    value: OnlyClone,
}

#[derive(Recordable)]
struct Unrevivable {
    #[record(skip)]
    texture: Texture,
}

#[derive(Recordable)]
struct NoNumber {
    #[record(tolerance = 0.1)]
    name: String,
}

#[derive(Recordable)]
struct Nested {
    textures: Vec<Option<(u8, Texture)>>,
    shared: std::rc::Rc<u8>,
    #[record(always, resume_only)]
    always: Texture,
    #[record(skip, default)]
    made: Texture,
}

#[derive(Recordable)]
#[record(on_pause = |_: u8| ())]
struct WrongFunctions {
    #[record(blend = angle)]
    turns: i32,
}

#[derive(Recordable)]
struct MoreWrongFunctions {
    #[record(blend = quaternion)]
    rotation: [f32; 3],
    #[record(compare = |a: &u8| *a == 0, size = |_| 0)]
    count: u8,
    #[record(with = 7)]
    other: u8,
}

fn main() {
    recorder::Recorder::<Incomparable>::new();
}
