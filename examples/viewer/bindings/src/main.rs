//! Does what the `wasm-bindgen` program does. That has to be of the very version that the viewer links, and
//! here the lock file sees to it.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [wasm, folder] = &arguments[..] else {
        return Err("usage: viewer-bindings WASM OUT_DIR".into());
    };
    let mut bindings = wasm_bindgen_cli_support::Bindgen::new();
    Ok(bindings.input_path(wasm).web(true)?.remove_name_section(true).generate(folder)?)
}
