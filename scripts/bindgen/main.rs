//! Runs wasm-bindgen for `scripts/build-wasm.js`. Its own command takes minutes to compile, mostly for a test runner.

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [binary, folder, name, flags @ ..] = &arguments[..] else {
        return Err("usage: llmend-bindgen BINARY FOLDER NAME [--names]".into());
    };
    // Function names are half the file, and only a profiler wants them.
    let keeps_names = flags == ["--names"];
    Ok(Bindgen::new()
        .input_path(binary)
        .out_name(name)
        .web(true)?
        .typescript(true)
        .remove_name_section(!keeps_names)
        .remove_producers_section(true)
        .generate(folder)?)
}
