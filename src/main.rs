use std::process::ExitCode;

use cantabile::cli::Cli;
use clap::Parser;

fn main() -> ExitCode {
    // ONNX Runtime otherwise stores a device id and queues events for Microsoft as it loads, before its API can refuse.
    // SAFETY: no other thread exists yet.
    unsafe { std::env::set_var("ORT_DISABLE_TELEMETRY", "1") };
    match Cli::parse().run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
