//! Finds ONNX Runtime's shared library, installing it on first use, and loads it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use ort::environment::Environment;

use super::{Device, ModelError};

const VERSION: &str = "1.32.0";
/// Only the package's C library is used, so any Python's pip may fetch the wheel that was built for this one.
const WHEEL_PYTHON: &str = "3.12";
const PIPS: [&[&str]; 5] =
    [&["python3", "-m", "pip"], &["python", "-m", "pip"], &["py", "-m", "pip"], &["pip3"], &["pip"]];
const REMEDY: &str =
    "Or set runtime_library (CANTABILE_RUNTIME_LIBRARY) to the path of an ONNX Runtime library, 1.31 or later.";

#[derive(Clone)]
pub struct Runtime {
    pub(super) environment: Environment,
    pub device: Device,
}

impl Runtime {
    /// Loads `library`, or else the pinned package under `cache`. Call it once in a process.
    pub fn load(library: Option<&Path>, cache: Option<&Path>, device: Device) -> Result<Self, ModelError> {
        let library = library.map_or_else(|| installed(cache, device), |library| Ok(library.to_owned()))?;
        let failed = |cause: &dyn std::fmt::Display| {
            let remedy = "Correct runtime_library or, if Cantabile installed this copy, delete its folder.";
            ModelError::Runtime(format!("cannot load ONNX Runtime from {}: {cause}. {remedy}", library.display()))
        };
        let path = std::path::absolute(&library).map_err(|cause| failed(&cause))?;
        let builder = ort::init_from(path).map_err(|cause| failed(&cause))?;
        Ok(Self { environment: builder.with_telemetry(false).build().map_err(|cause| failed(&cause))?, device })
    }
}

fn installed(cache: Option<&Path>, device: Device) -> Result<PathBuf, ModelError> {
    let package = match device {
        Device::Cpu => "onnxruntime",
        Device::Cuda => "onnxruntime-gpu",
    };
    let cache = cache.map(Path::to_owned).or_else(|| Some(dirs::cache_dir()?.join("cantabile"))).ok_or_else(|| {
        ModelError::Runtime(format!("this user has no cache folder for ONNX Runtime. Set cache_dir. {REMEDY}"))
    })?;
    let home = cache.join(format!("{package}-{VERSION}-{}", std::env::consts::ARCH));
    library_in(&home).or_else(|_| install(package, &cache, &home)).map_err(|cause| {
        ModelError::Runtime(format!(
            "cannot install {package} {VERSION} into {}: {cause}\n\
             Check that `python3 -m pip` can install packages and that the folder (cache_dir) is writable. {REMEDY}",
            cache.display()
        ))
    })
}

fn library_in(home: &Path) -> io::Result<PathBuf> {
    let is_library = |name: &str| name.starts_with("libonnxruntime.") || name == "onnxruntime.dll";
    let mut files = fs::read_dir(home.join("onnxruntime/capi"))?.flatten();
    let found = files.find(|file| file.file_name().to_str().is_some_and(is_library));
    found.map(|file| file.path()).ok_or_else(|| io::Error::other("the package holds no ONNX Runtime library"))
}

/// One process installs while the others wait, and the folder gets its name only when it is whole.
fn install(package: &str, cache: &Path, home: &Path) -> io::Result<PathBuf> {
    fs::create_dir_all(cache)?;
    let lock = File::create(cache.join("install.lock"))?;
    lock.lock()?;
    if let Ok(library) = library_in(home) {
        return Ok(library);
    }
    tracing::warn!("installing Microsoft's {package} {VERSION} with pip into {}; this happens once", home.display());
    let command = |words: &[&str]| {
        let mut command = Command::new(words[0]);
        // From the cache, so that a pip.py in the user's folder is not what runs.
        command.args(&words[1..]).current_dir(cache).stdin(Stdio::null());
        command
    };
    let works = |words: &&[&str]| command(words).arg("--version").output().is_ok_and(|output| output.status.success());
    let pip = PIPS.into_iter().find(works).ok_or_else(|| io::Error::other("pip was not found"))?;
    let unfinished = tempfile::tempdir_in(cache)?;
    let target = std::path::absolute(unfinished.path().join("package"))?;
    let output = command(pip)
        .args(["install", "--quiet", "--no-deps", "--no-compile", "--no-user", "--only-binary=:all:"])
        .args(["--python-version", WHEEL_PYTHON, &format!("{package}=={VERSION}"), "--target"])
        .arg(&target)
        .output()?;
    if !output.status.success() {
        return Err(io::Error::other(format!("pip failed:\n{}", String::from_utf8_lossy(&output.stderr).trim())));
    }
    if home.exists() {
        fs::remove_dir_all(home)?;
    }
    fs::rename(&target, home)?;
    library_in(home)
}
