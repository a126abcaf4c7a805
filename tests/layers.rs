//! The imports of the library, against the layers that docs/architecture.md draws.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// Lowest first. Each may import from those before it, and from its own.
const LAYERS: [&str; 9] = [
    "bit_set bits branch buffer cells checksum clock container direction error findings frame_log handles index items memory \
     pages prefetch retention settled simd slack status varint replacement",
    "shape track",
    "heap",
    "schema",
    "format stream file inspect",
    "timeline",
    "values",
    "controller value_recorder world timestep",
    "tape ggrs egui",
];

/// These may import only what a user could.
const ADAPTERS: &str =
    "avian bevy bevy_physics bevy_rapier bevy_shared components conformance hecs kira rapier";
/// Themselves adapters, so that a user could copy them.
const SHARED: &str = "bevy_physics bevy_shared";
const PUBLIC_MODULES: &str = "bevy components file inspect schema schema::blend tape world";

type Module = Vec<String>;

fn read_modules(folder: &Path, parent: &Module, found: &mut BTreeMap<Module, String>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let own = (name != "mod" && name != "lib").then(|| name.to_string());
        let module: Module = parent.iter().cloned().chain(own).collect();
        if path.is_dir() {
            read_modules(&path, &module, found);
        } else if path.extension().unwrap() == "rs" {
            let text = fs::read_to_string(&path).unwrap();
            let lines = text.lines().take_while(|line| *line != "mod tests {");
            let code: Vec<_> = lines.map(|line| line.split("//").next().unwrap()).collect();
            found.insert(module, code.join("\n"));
        }
    }
}

/// Each file but the crate's root, with the others that it names.
fn imports() -> BTreeMap<Module, BTreeSet<Module>> {
    let (folder, mut modules) = (Path::new("recorder/src"), BTreeMap::new());
    read_modules(folder, &Module::new(), &mut modules);
    modules.extend(
        ["avian", "bevy_rapier", "rapier"].map(|folder| (vec![folder.into()], String::new())),
    );
    let resolve = |from: &Module, path: &str| {
        let mut module = from.clone();
        for segment in path.split("::") {
            match segment {
                "crate" => module.clear(),
                "super" => _ = module.pop(),
                "self" => {}
                _ if modules.contains_key(&[&module[..], &[segment.into()]].concat()) => {
                    module.push(segment.into());
                }
                _ => break,
            }
        }
        module
    };
    let named = |(module, code): (&Module, &String)| {
        let paths = code.split(|it: char| !it.is_alphanumeric() && it != '_' && it != ':');
        let targets = paths.filter(|path| path.contains("::")).map(|path| resolve(module, path));
        (module.clone(), targets.filter(|target| target != module).collect())
    };
    modules.iter().filter(|(module, _)| !module.is_empty()).map(named).collect()
}

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}

#[test]
fn no_layer_imports_from_one_above_it_and_adapters_import_only_what_is_public() {
    let layer = |name: &String| LAYERS.iter().position(|layer| lists(layer, name));
    let mut wrong = Vec::new();
    for (module, targets) in imports() {
        let is_allowed = |target: &Module| match (layer(&module[0]), target.first()) {
            (_, Some(top)) if *top == module[0] => true,
            // The panel drives the plugin as a game would.
            _ if module == ["egui", "bevy"] && *target == ["bevy"] => true,
            (Some(own), top) => top.and_then(layer).is_some_and(|other| other <= own),
            (None, top) => {
                assert!(lists(ADAPTERS, &module[0]), "{module:?} is in no layer");
                top.is_none_or(|top| lists(SHARED, top))
                    || lists(PUBLIC_MODULES, &target.join("::"))
            }
        };
        let refused = targets.iter().filter(|target| !is_allowed(target));
        wrong.extend(refused.map(|target| format!("{module:?} imports {target:?}")));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn no_files_import_one_another_in_a_cycle() {
    let mut left = imports();
    assert!(left.values().map(BTreeSet::len).sum::<usize>() > 500, "the imports were not found");
    // A file is on a cycle only if it both imports and is imported by files that are left.
    let is_off = |left: &BTreeMap<Module, BTreeSet<Module>>, module: &Module| {
        !left[module].iter().any(|target| left.contains_key(target))
            || !left.values().any(|targets| targets.contains(module))
    };
    while let Some(module) = left.keys().find(|module| is_off(&left, module)).cloned() {
        left.remove(&module);
    }
    assert!(left.is_empty(), "{:?}", left.keys());
}
