fn main() -> std::process::ExitCode {
    kindwalk::__main()
}
