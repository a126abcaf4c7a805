//! Colors, in each of their spaces.

use bevy_color::{
    Color, Hsla, Hsva, Hwba, Laba, Lcha, LinearRgba, Mix, Okhsla, Okhsva, Okhwba, Oklaba, Oklcha,
    Srgba, Xyza,
};

use crate::Recordable;
use crate::schema::{Schema, via};

/// Each is blended as Bevy mixes it, so a hue goes the short way round.
fn mixed<T: Mix + Copy + PartialEq>(from: &T, to: &T, fraction: f32) -> T {
    if from == to { *from } else { from.mix(to, fraction) }
}

#[derive(Recordable)]
struct Channels {
    space: Space,
    channels: [f32; 4],
}

macro_rules! spaces {
    ($($T:ident($a:ident, $b:ident, $c:ident),)*) => {
        #[derive(Recordable, Clone, Copy, PartialEq)]
        enum Space {
            $($T,)*
        }

        impl From<&Color> for Channels {
            fn from(color: &Color) -> Self {
                match color {
                    $(Color::$T(it) => Self { space: Space::$T, channels: [it.$a, it.$b, it.$c, it.alpha] },)*
                }
            }
        }

        impl Channels {
            const fn into_color(self) -> Color {
                let [a, b, c, alpha] = self.channels;
                match self.space {
                    $(Space::$T => Color::$T($T { $a: a, $b: b, $c: c, alpha }),)*
                }
            }
        }

        $(impl Recordable for $T {
            #[inline]
            fn schema() -> impl Schema<Self> {
                let build = |[a, b, c, alpha]: [f32; 4]| Self { $a: a, $b: b, $c: c, alpha };
                via(|it: &Self| [it.$a, it.$b, it.$c, it.alpha], build).blend(mixed)
            }
        })*
    };
}

spaces! {
    Srgba(red, green, blue),
    LinearRgba(red, green, blue),
    Hsla(hue, saturation, lightness),
    Hsva(hue, saturation, value),
    Hwba(hue, whiteness, blackness),
    Laba(lightness, a, b),
    Lcha(lightness, chroma, hue),
    Oklaba(lightness, a, b),
    Oklcha(lightness, chroma, hue),
    Xyza(x, y, z),
    Okhsla(hue, saturation, lightness),
    Okhsva(hue, saturation, value),
    Okhwba(hue, whiteness, blackness),
}

impl Recordable for Color {
    #[inline]
    fn schema() -> impl Schema<Self> {
        via(|it: &Self| Channels::from(it), Channels::into_color).blend(mixed)
    }
}
