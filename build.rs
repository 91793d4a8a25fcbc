//! These folders are compiled into the binary, so a new or changed file in one must cause a rebuild.

fn main() {
    println!("cargo::rerun-if-changed=sql");
    println!("cargo::rerun-if-changed=fixtures/demo");
}
