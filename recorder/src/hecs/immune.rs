/// Puts an entity outside time: it is not recorded, and no seek touches it.
///
/// Give it to the camera and the UI, or add and remove it during play. Seeking to a frame at which
/// an entity was immune leaves it as it is, and one that is despawned stays gone if the last update or seek
/// found it immune.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Immune;
