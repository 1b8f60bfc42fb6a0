//! The build script of both crates. A flag in `.cargo/config.toml` would be lost to a user's `RUSTFLAGS`.

fn main() {
    println!("cargo::rerun-if-changed=../stack.rs");
    // Fitting and validation recurse, 512 levels at most, and the default stack is 1 MiB.
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32") {
        println!("cargo::rustc-link-arg=-zstack-size=4194304");
    }
}
