//! Removes the objects that no manifest names: what killed writers left, and what was replaced or removed.

use std::collections::HashMap;
use std::time::Duration;

use super::View;
use super::commit::RETIRED_FOR;
use super::listing::upload_of;
use crate::error::{Error, Result};

#[derive(Default)]
pub(crate) struct Swept {
    pub(crate) objects: usize,
    pub(crate) bytes: u64,
    /// Those that a reader or a writer may still need.
    pub(crate) waiting: usize,
}

impl View {
    /// Readers get `grace` after an object has left the manifest. Writers need no time: they see that there was a sweep, and upload again.
    pub(in crate::store) fn sweep(&self, grace: Duration) -> Result<Swept> {
        if grace > RETIRED_FOR {
            return Err(
                Error::new("--grace is over 7 days, the most that a store keeps track of").help("give a shorter time")
            );
        }
        let (bucket, objects) = (&self.remote.bucket, self.remote.bucket.list()?);
        // A pack that still holds a removed run is written again without it. So is one that was lost or cut.
        let (sizes, mut view) =
            (HashMap::<_, _>::from_iter(objects.iter().map(|it| (it.location.to_string(), it.size))), self.clone());
        for (pack, _) in self.packs().into_iter().filter(|(pack, bytes)| sizes.get(&pack.pack_key()) != Some(bytes)) {
            view = view
                .repack(&[pack])
                .or_else(|error| if error.kind == crate::ErrorKind::Damaged { Ok(view.clone()) } else { Err(error) })?;
        }
        // Every object in the list began before this. So it is named from here on, or never.
        let view = view.commit(|now| {
            now.sweeps += 1;
            Ok(())
        })?;
        let (named, now, mut swept, mut keys) = (view.listing().keys(), bucket.time()?, Swept::default(), Vec::new());
        for object in &objects {
            let key = object.location.to_string();
            let Some(upload) = upload_of(&key).filter(|_| !named.contains(&key)) else { continue };
            let since =
                view.listing().retired.get(upload).map_or(object.last_modified.timestamp(), |time| time.unwrap_or(now));
            if (now - since).max(0) < grace.as_secs() as i64 {
                swept.waiting += 1;
            } else {
                (swept.objects, swept.bytes) = (swept.objects + 1, swept.bytes + object.size);
                keys.push(key);
            }
        }
        bucket.delete(keys).map(|()| swept)
    }
}
