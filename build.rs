//! `sql/` is compiled into the binary, so a new or changed file there must cause a rebuild.

fn main() {
    println!("cargo::rerun-if-changed=sql");
}
