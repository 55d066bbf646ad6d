//! The `lagno` program.

fn main() -> std::process::ExitCode {
    lagno::main()
}
