//! Tells the tests whether the real packages are there, so that those that need them can be ignored.

fn main() {
    println!("cargo::rustc-check-cfg=cfg(real_packages)");
    if std::path::Path::new("../shared/data").is_dir() {
        println!("cargo::rustc-cfg=real_packages");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
