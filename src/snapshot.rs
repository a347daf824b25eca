//! A model's files as they were first read, so that an edit during a long study cannot mix two models in it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Context;
use cpss_compiler::{Files, Stream};
use cpss_study::Fingerprint;
use sha2::{Digest, Sha256};

use crate::disk::Disk;

/// A file's size and when it was last written.
type Stamp = (u64, Option<SystemTime>);

#[derive(Default)]
pub struct Snapshot {
    /// In the order of reading, since that matters and their paths do not.
    texts: RefCell<Vec<(PathBuf, String)>>,
    /// Maps are too large to copy, so a change to one is an error. Each has its place in the order of opening.
    maps: RefCell<BTreeMap<PathBuf, (usize, Stamp)>>,
    /// Every path that was asked for, as it was just before. A missing file has no stamp.
    asked: RefCell<BTreeMap<PathBuf, Option<Stamp>>>,
}

fn stamp(path: &Path) -> io::Result<Stamp> {
    fs::metadata(path).map(|metadata| (metadata.len(), metadata.modified().ok()))
}

impl Files for Snapshot {
    fn read(&self, path: &Path) -> io::Result<String> {
        if let Some((_, text)) = self.texts.borrow().iter().find(|(known, _)| known == path) {
            return Ok(text.clone());
        }
        self.remember(path);
        let text = Disk.read(path)?;
        self.texts.borrow_mut().push((path.to_owned(), text.clone()));
        Ok(text)
    }

    fn open(&self, path: &Path) -> io::Result<Stream> {
        self.remember(path);
        self.check_is_unchanged(path)?;
        Disk.open(path)
    }

    fn identify(&self, path: &Path) -> PathBuf {
        Disk.identify(path)
    }

    fn version(&self, _path: &Path) -> Option<u64> {
        Some(0)
    }
}

impl Snapshot {
    fn remember(&self, path: &Path) {
        self.asked.borrow_mut().entry(path.to_owned()).or_insert_with(|| stamp(path).ok());
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.asked.borrow().keys().cloned().collect()
    }

    pub fn has_changed(&self) -> bool {
        self.asked.borrow().iter().any(|(path, then)| stamp(path).ok() != *then)
    }

    fn check_is_unchanged(&self, path: &Path) -> io::Result<()> {
        let (stamp, mut maps) = (stamp(path)?, self.maps.borrow_mut());
        let position = maps.len();
        let (_, first_stamp) = *maps.entry(path.to_owned()).or_insert((position, stamp));
        if first_stamp == stamp { Ok(()) } else { Err(io::Error::other("it has changed since this command started")) }
    }

    /// Of all that has been read so far.
    pub fn fingerprint(&self) -> anyhow::Result<Fingerprint> {
        let mut whole = Sha256::new();
        self.texts.borrow().iter().for_each(|(_, text)| whole.update(Sha256::digest(text)));
        let maps: BTreeMap<usize, PathBuf> =
            self.maps.borrow().iter().map(|(path, (position, _))| (*position, path.clone())).collect();
        for path in maps.values() {
            let mut map = Sha256::new();
            let hashed = File::open(path).and_then(|mut file| io::copy(&mut file, &mut map));
            hashed
                .and_then(|_| self.check_is_unchanged(path))
                .with_context(|| format!("cannot read {}", path.display()))?;
            whole.update(map.finalize());
        }
        Ok(whole.finalize().into())
    }
}
