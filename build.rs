//! Names the build, since a stored summary holds only for the code that worked it out.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

fn main() {
    let mut hasher = DefaultHasher::new();
    for source in ["sql", "src", "Cargo.lock"].map(Path::new).into_iter().filter(|source| source.exists()) {
        println!("cargo::rerun-if-changed={}", source.display());
        hash_files(source, &mut hasher);
    }
    println!("cargo::rustc-env=VAISQL_BUILD={:016x}", hasher.finish());
    // It is compiled into the binary, as `sql` is.
    println!("cargo::rerun-if-changed=fixtures/demo");
}

fn hash_files(path: &Path, hasher: &mut DefaultHasher) {
    path.file_name().map(|name| name.to_string_lossy()).hash(hasher);
    let Ok(entries) = fs::read_dir(path) else { return fs::read(path).ok().hash(hasher) };
    let mut paths = Vec::from_iter(entries.flatten().map(|entry| entry.path()));
    paths.sort();
    paths.iter().for_each(|path| hash_files(path, hasher));
}
