//! Gives the library the soname and symbol versions that HIP programs ask for.

use std::env;

fn main() {
    let folder = env::var("CARGO_MANIFEST_DIR").expect("cargo sets it");
    let script = format!("--version-script={folder}/versions.map");
    // The runtime's threads outlive a `dlclose`, so its code must too.
    for argument in ["-soname=libamdhip64.so.5", "-znodelete", &script] {
        println!("cargo::rustc-cdylib-link-arg=-Xlinker");
        println!("cargo::rustc-cdylib-link-arg={argument}");
    }
    println!("cargo::rerun-if-changed=versions.map");
}
