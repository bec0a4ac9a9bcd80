//! Rebuilds the crate when a header that it carries changes.

fn main() {
    println!("cargo::rerun-if-changed=include");
}
