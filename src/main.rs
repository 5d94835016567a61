//! The `reenact` command.

mod cli;

fn main() -> std::process::ExitCode {
    // SAFETY: no other thread has started.
    unsafe { std::env::set_var(reenact::vision::NO_TELEMETRY, "1") };
    cli::run()
}
