//! Each change brings a pack of its own, and packs are joined so that they stay few.

use std::collections::BTreeMap;

use super::View;
use super::bucket::Content;
use super::listing::{Listed, Token};
use crate::error::Result;
use crate::model::tables::COMMON_TABLES;

/// A pack this large is left alone.
const FULL_BYTES: u64 = 32 << 20;
const MOST_OPEN_PACKS: usize = 8;

/// Every report reads the common tables. Another file that is large holds raw events, which few do.
pub(super) fn is_worth_packing(table: &str, bytes: u64) -> bool {
    bytes <= if COMMON_TABLES.iter().any(|it| it.name == table) { 1 << 20 } else { 64 << 10 }
}

impl View {
    /// Uploads a pack of these runs, and tells each of its place there.
    pub(super) fn pack(&self, runs: &mut [Listed]) -> Result<()> {
        let (pack, mut content) = (Token::random()?, Vec::new());
        for run in runs.iter_mut() {
            (run.pack, run.offset) = (pack.clone(), content.len() as u64);
            for file in run.packed() {
                content.extend(self.bytes(&file.table.0, &run.run_id)?);
            }
        }
        self.remote.bucket.upload(vec![(pack.pack_key(), Content::Bytes(content.into()))])
    }

    /// The bytes of each that some run still needs.
    pub(super) fn packs(&self) -> BTreeMap<&Token, u64> {
        let mut packs = BTreeMap::new();
        self.listing().runs.iter().for_each(|run| *packs.entry(&run.pack).or_default() += run.packed_bytes());
        packs
    }

    /// The smallest are joined, with each next one that is not much larger. So a run is copied only a few times.
    pub(super) fn join_packs(&self) -> Result<()> {
        let mut open = Vec::from_iter(self.packs().into_iter().filter(|(_, bytes)| *bytes < FULL_BYTES));
        if open.len() <= MOST_OPEN_PACKS {
            return Ok(());
        }
        open.sort_by_key(|(_, bytes)| *bytes);
        let (mut joined, mut sum) = (Vec::new(), 0);
        for (pack, bytes) in open {
            if sum >= FULL_BYTES || (joined.len() >= 2 && bytes > 2 * sum) {
                break;
            }
            joined.push(pack);
            sum += bytes;
        }
        self.repack(&joined).map(drop)
    }

    pub(super) fn repack(&self, packs: &[&Token]) -> Result<Self> {
        let mut runs = Vec::from_iter(self.listing().runs.iter().filter(|run| packs.contains(&&run.pack)).cloned());
        self.prefetch(&Vec::from_iter(runs.iter().map(|run| run.run_id.clone())))?;
        self.pack(&mut runs)?;
        self.commit(|now| {
            // Another writer may have changed a run meanwhile, or joined its pack to others.
            for run in now.runs.iter_mut().filter(|run| self.listing().run(&run.run_id) == Some(run)) {
                if let Ok(at) = runs.binary_search_by(|it| it.run_id.cmp(&run.run_id)) {
                    run.clone_from(&runs[at]);
                }
            }
            self.check_not_swept(now)
        })
    }
}
