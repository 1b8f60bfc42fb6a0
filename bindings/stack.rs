//! Sets the stack size for both binding crates. A flag in `.cargo/config.toml` would be overridden by `RUSTFLAGS`.

fn main() {
    println!("cargo::rerun-if-changed=../stack.rs");
    // Fitting and validation recurse up to 512 levels deep, so raise the stack from its default of 1 MiB.
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32") {
        println!("cargo::rustc-link-arg=-zstack-size=4194304");
    }
}
