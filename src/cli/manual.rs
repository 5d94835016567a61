//! `reenact manual`.

use std::fs;
use std::path::PathBuf;

use anyhow::Context;
use clap::CommandFactory;
use clap_complete::Shell;

use super::{Answer, Cli};

#[derive(clap::Args)]
pub struct Args {
    /// A `share` folder, such as ~/.local/share
    folder: PathBuf,
}

pub fn run(args: Args) -> anyhow::Result<Answer> {
    let write = || -> std::io::Result<()> {
        let place = |below: &str| {
            let folder = args.folder.join(below);
            fs::create_dir_all(&folder).map(|()| folder)
        };
        clap_mangen::generate_to(Cli::command(), place("man/man1")?)?;
        for (shell, folder) in [
            (Shell::Bash, "bash-completion/completions"),
            (Shell::Zsh, "zsh/vendor-completions"),
            (Shell::Fish, "fish/vendor_completions.d"),
        ] {
            clap_complete::generate_to(shell, &mut Cli::command(), "reenact", place(folder)?)?;
        }
        Ok(())
    };
    write().with_context(|| format!("cannot write in {}", args.folder.display()))?;
    Ok(Answer::Yes)
}
