//! Finds the library in `JITC_LIB_DIR`, or else through pkg-config.

use std::env;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

fn ask_pkg_config() -> Option<PathBuf> {
    let program = env::var_os("PKG_CONFIG").unwrap_or("pkg-config".into());
    let output = Command::new(program).args(["--variable=libdir", "jitc"]).output().ok()?;
    let folder = String::from_utf8(output.stdout).ok()?;
    output.status.success().then(|| folder.trim().replace("\\ ", " ").into())
}

fn main() -> ExitCode {
    for name in ["JITC_LIB_DIR", "PKG_CONFIG", "PKG_CONFIG_PATH"] {
        println!("cargo::rerun-if-env-changed={name}");
    }
    let Some(folder) = env::var_os("JITC_LIB_DIR").map(PathBuf::from).or_else(ask_pkg_config)
    else {
        eprintln!(
            "jitc was not found. Install it, add the folder of jitc.pc to PKG_CONFIG_PATH, \
             or set JITC_LIB_DIR to the folder of libjitc.so."
        );
        return ExitCode::FAILURE;
    };
    if !folder.join("libjitc.so").exists() {
        eprintln!("There is no libjitc.so in {}.", folder.display());
        return ExitCode::FAILURE;
    }
    println!("cargo::rustc-link-search=native={}", folder.display());
    // A crate cannot tell its users' programs where to find a shared library.
    let archive = folder.join("libjitc.a");
    if archive.exists() {
        println!("cargo::rerun-if-changed={}", archive.display());
        println!("cargo::rustc-link-lib=static:-bundle=jitc");
    } else {
        println!("cargo::rustc-link-lib=dylib=jitc");
    }
    ExitCode::SUCCESS
}
