//! Text that may be shared, and so is cloned instead of copied.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::sync::Arc;
use core::any::Any;
use core::borrow::Borrow;
use core::fmt::Debug;

use super::context::Writer;
use super::opaque::{Opaque, Sameness, print};
use super::recordable::{Recordable, Schema};
use super::saving::{Proxy, SaveRule, ruled};
use super::shared::{Contents, shared};
use super::text::{self, Text};

/// A file has it as any other text, of which `make` gets a copy.
fn saved<T: Borrow<str> + Clone + Send + Sync + 'static>(
    schema: impl Schema<T>,
    make: impl Fn(String) -> Result<T, &'static str> + Copy + Send + Sync + 'static,
) -> impl Schema<T> {
    ruled(schema, move |shapes| {
        let export = |text: &T, words: &mut [u32], writer: &mut Writer<'_>| {
            text::store(text.borrow(), (words, 0), writer);
            Ok(())
        };
        let import = move |text, _: &dyn Any| Ok(make(text)?);
        Some(SaveRule::Proxy(Proxy::new(shapes, (Text, export), import).shared::<T>()))
    })
}

fn cloned<T: Clone + PartialEq + Debug + Send + Sync + 'static>() -> impl Schema<T> {
    Opaque::new(T::eq, Sameness::Measured, print::<T>())
}

impl Recordable for &'static str {
    #[inline]
    fn schema() -> impl Schema<Self> {
        saved(cloned(), intern)
    }
}

impl Recordable for Cow<'static, str> {
    #[inline]
    fn schema() -> impl Schema<Self> {
        let owned = |text: &Self| if let Cow::Owned(text) = text { text.len() } else { 0 };
        saved(cloned().size(owned), |text| Ok(text.into()))
    }
}

impl Recordable for Arc<str> {
    #[inline]
    fn schema() -> impl Schema<Self> {
        saved(shared(Contents::TEXT, Some(Arc::eq), print::<Self>()), |text| Ok(text.into()))
    }
}

/// Leaks each text once, however often it is loaded.
#[cfg(feature = "file")]
fn intern(text: String) -> Result<&'static str, &'static str> {
    use alloc::collections::BTreeSet;
    use std::sync::{Mutex, PoisonError};

    const MOST_BYTES: usize = 64 << 20;
    static INTERNED: Mutex<(BTreeSet<&str>, usize)> = Mutex::new((BTreeSet::new(), 0));

    let (texts, bytes) = &mut *INTERNED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = texts.get(&*text) {
        return Ok(known);
    }
    let all = *bytes + text.len() + 2 * size_of::<&str>();
    if all > MOST_BYTES {
        return Err("this process has loaded 64 MiB of different `&'static str`s; use a `String`");
    }
    let text = &*alloc::boxed::Box::leak(text.into_boxed_str());
    texts.insert(text);
    *bytes = all;
    Ok(text)
}

#[cfg(not(feature = "file"))]
fn intern(_: String) -> Result<&'static str, &'static str> {
    Err("loading needs the feature `file`")
}
