use std::process::Command;

fn main() {
    let folder = std::env::var("OUT_DIR").unwrap();
    let status = Command::new("jitc")
        .args(["aot", "../classify.mlir", "--name", "classify"])
        .args(["--output-dir", &folder])
        .status()
        .expect("the jitc command must be on the PATH");
    assert!(status.success());
    println!("cargo::rerun-if-changed=../classify.mlir");
    println!("cargo::rustc-link-search={folder}");
    println!("cargo::rustc-link-lib=static=classify");
}
