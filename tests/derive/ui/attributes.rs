use recorder::{Recordable, Recorder};

#[derive(Recordable)]
#[record(skip, on_pause, bound = T)]
struct Misplaced {
    #[record(skpi)]
    misspelled: f32,
    #[record(on_resume = f)]
    for_the_type: f32,
    #[record(skip, skip)]
    twice: f32,
    #[record(skip = true)]
    with_a_value: f32,
    #[record(tolerance)]
    without_a_value: f32,
    #[record(tolerance = -1.0)]
    negative: f32,
    #[record(compare = "same")]
    quoted: f32,
    #[record(default)]
    not_skipped: f32,
    #[record(skip, resume_only)]
    skipped: f32,
    #[record(tolerance = 0.1, compare = same)]
    two_comparisons: f32,
    #[record(resume_only, blend = step)]
    never_blended: f32,
}

fn main() {
    // Adds no error of its own.
    Recorder::<Misplaced>::new();
}
