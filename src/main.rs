//! The `lagno` program.

fn main() -> std::process::ExitCode {
    lagno::main(std::env::args_os().collect()).into()
}
