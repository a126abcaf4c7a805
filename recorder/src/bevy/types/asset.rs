//! The handles of assets, which a file has as what finds them again.

use alloc::string::{String, ToString};
use core::any::Any;

use bevy_asset::uuid::Uuid;
use bevy_asset::{Asset, AssetPath, AssetServer, Handle};

use crate::Recordable;
use crate::schema::{Schema, opaque};

#[derive(Recordable)]
enum Source {
    Path(String),
    Uuid(u128),
}

fn source<A: Asset>(handle: &Handle<A>) -> Result<Source, String> {
    match handle {
        Handle::Uuid(uuid, _) => Ok(Source::Uuid(uuid.as_u128())),
        Handle::Strong(_) => {
            handle.path().map(|path| Source::Path(path.to_string())).ok_or_else(|| {
                "nothing would find this asset again; load it from a path, or insert it under a \
             `uuid_handle!`"
                    .into()
            })
        }
    }
}

fn find<A: Asset>(source: Source, context: &dyn Any) -> Result<Handle<A>, String> {
    match source {
        Source::Uuid(uuid) => Ok(Uuid::from_u128(uuid).into()),
        Source::Path(path) => {
            let server =
                context.downcast_ref::<AssetServer>().ok_or("there is no `AssetServer`")?;
            let path = AssetPath::try_parse(&path)
                .map_err(|_| alloc::format!("{path:?} is no path of an asset"))?;
            Ok(server.load(path.into_owned()))
        }
    }
}

impl<A: Asset> Recordable for Handle<A> {
    fn schema() -> impl Schema<Self> {
        opaque().saved_as(source, find)
    }
}
